"""Every public name is in the reference, explains its parameters, and has a working example."""

import doctest
import inspect
import pydoc
import re
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

import mlpviz as mv

REFERENCE = (Path(__file__).parents[1] / "docs" / "api.md").read_text("utf-8")
ENTRIES = re.findall(r"^\.\. auto\w+:: ([\w.]+)(\(\))?\n(?: +:members: (.*))?", REFERENCE, re.M)
NAMES = [name for name, _, _ in ENTRIES]
MEMBERS = [f"{name}.{member}" for name, _, own in ENTRIES for member in re.findall(r"\w+", own)]
# The reference writes () after a class that only mlpviz makes, to leave out its parameters.
MADE_FOR_THE_USER = {name for name, brackets, _ in ENTRIES if brackets}
MODULES = {mv: dir(mv), mv.datasets: mv.datasets.__all__, mv.panels: mv.panels.__all__}
PUBLIC = [getattr(module, name) for module, names in MODULES.items() for name in names]


def named(name):
    return attrgetter(name.removeprefix("mlpviz."))(mv)


def section(subject, heading):
    """The entries under a heading of a NumPy-style docstring: each name with its explanation."""
    text = inspect.cleandoc(subject.__doc__) + "\n"
    found = re.search(rf"^{heading}\n-+\n(.*?)(?=^\w+\n-+$|\Z)", text, re.M | re.S)
    entries = re.findall(r"^(\S.*?)(?: : .*)?\n((?: +.*\n)*)", found[1] if found else "", re.M)
    return {name.strip("*"): about for names, about in entries for name in names.split(", ")}


def parameters(subject):
    if not callable(subject) or (inspect.isclass(subject) and issubclass(subject, Exception)):
        return set()
    return set(inspect.signature(subject).parameters) - {"self"}


def test_the_reference_has_every_public_name():
    listed = [named(name) for name in NAMES]
    assert [subject for subject in PUBLIC if callable(subject) and subject not in listed] == []


@pytest.mark.parametrize("name", NAMES + MEMBERS)
def test_each_parameter_is_explained(name):
    subject = named(name)
    assert subject.__doc__
    if name in MADE_FOR_THE_USER:
        return
    explained = section(subject, "Parameters")
    assert set(explained) == parameters(subject)
    assert [own for own, about in explained.items() if not about.strip()] == []


@pytest.mark.parametrize("name", NAMES + MEMBERS)
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.cleandoc(named(name).__doc__)
    test = doctest.DocTestParser().get_doctest(text, {"mv": mv, "np": np}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(test)
    assert not failed
    assert attempted or name in MEMBERS


@pytest.mark.parametrize("name", ["Scene", "Story", "Playground", "Recorder", "Trainer"])
def test_help_shows_no_internals(name):
    subject = getattr(mv, name)
    assert subject.__bases__ == (object,)
    shown = [member for member in dir(subject) if not member.startswith("_")]
    assert [member for member in shown if f"mlpviz.{name}.{member}" not in MEMBERS] == []
    assert "**settings" not in pydoc.plain(pydoc.render_doc(subject))
