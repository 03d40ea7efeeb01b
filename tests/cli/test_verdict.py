"""Title, alt text, closing line and info agree on whether a run learned."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import mlpviz as mv
from tests.cli.shell import run
from tests.drawing import axes_of, line_of, still, words_of


def write_rare_class():
    X = np.random.default_rng(0).normal(size=(600, 2))
    rows = [f"{a},{b},{'ok' if index > 5 else 'fraud'}" for index, (a, b) in enumerate(X)]
    Path("rare.csv").write_text("\n".join(["a,b,label", *rows]))


@pytest.mark.parametrize(
    ("source", "kind", "title", "phrase"),
    [
        (
            "xor --hidden none",
            "stuck",
            "is stuck trying to classify the xor data",
            "is stuck. It is undecided on every row.",
        ),
        (
            "xor --hidden 2",
            "stuck",
            "are stuck trying to classify",
            "no better than always guessing class 0",
        ),
        ("rare.csv", "class never predicted", "never predict fraud", "never predicts fraud"),
        (
            "wave --epochs 1",
            "stuck",
            "are still trying to fit the wave data",
            "than always guessing the mean. Its loss is still falling",
        ),
    ],
)
def test_a_failure_is_called_one_everywhere(source, kind, title, phrase):
    write_rare_class()
    closing_lines = run(f"render {source} --frames 2 -o a.png -o run.npz").stdout.splitlines()[:2]
    scene = mv.Scene(mv.load("run.npz"))
    shown = words_of(scene.figure())
    assert title in shown
    assert "learn" not in shown + scene.alt
    assert ("so far" in shown) == ("--epochs" in source)
    assert all(phrase in text for text in (*closing_lines, shown, scene.alt))
    assert not any(";" in line or ".." in line for line in closing_lines)
    assert phrase in run("info run.npz").stdout
    assert json.loads(run("info run.npz --json").stdout)["verdict"] == kind


def test_success_is_still_called_learning():
    assert run("train xor -o run.npz").stdout.endswith("100% (4 of 4)\n")
    assert "6 neurons learn to classify the xor data" in mv.Scene(mv.load("run.npz")).alt
    assert "has learned. On the training rows it is better than" in run("info run.npz").stdout


@pytest.mark.parametrize(
    ("source", "remedy"),
    [
        ("xor --hidden 2", "another seed"),
        ("xor --hidden none", "a hidden layer"),
        ("circles --epochs 2", "more epochs"),
        ("circles --hidden none --epochs 2", "a hidden layer"),
        ("circles --init-std 0 --batch-size full", "a random start"),
    ],
)
def test_the_advice_works_when_followed(source, remedy):
    advice = run(f"train {source} -o a.npz").stdout
    flags = re.search(rf"Try {remedy}: with (.*) it reaches", advice)[1]
    kept = re.sub(r"--hidden none|--epochs \d+", "", source)
    run(f"train {kept} {flags} -o b.npz")
    assert mv.load("b.npz").verdict.kind == "learned"


def test_the_advice_passes_over_a_change_that_barely_helps():
    line = run("train spirals --hidden 2 -o a.npz").stdout
    before, after = map(float, re.findall(r"train accuracy ([\d.]+)%", line))
    assert after > before + 20


def test_relus_that_die_at_the_default_rate_are_an_unlucky_start():
    line = run("train spirals --hidden 7,7,2 --activation relu -o a.npz").stdout
    assert "Try another seed" in line
    assert "falling" not in line


@pytest.mark.parametrize("shading", ["soft", "hard"])
def test_an_undecided_network_has_no_boundary(shading):
    def boundary(size):
        weights = [np.eye(2), [[size], [size]]]
        made = still(mv.datasets.load("xor"), weights, [[0, 0], [-size]], ["linear", "sigmoid"])
        figure = mv.Scene(made, panels="decision,hidden-space", shading=shading).figure()
        return [len(line_of(ax, "boundary")) for ax in axes_of(figure).values()]

    assert boundary(1e-6) == [0, 0]
    assert min(boundary(0.1)) > 0


def test_a_comparison_says_which_run_is_stuck():
    line = run("compare xor --vary hidden=none --vary hidden=6 --frames 2 -o a.svg").stdout
    assert "no hidden layer: stuck" in line
    assert "2 networks train to classify the xor data" in Path("a.svg").read_text()
