"""Show the settings behind a function's `**settings` in its signature and its docstring."""

import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import Field, fields
from typing import Any, TypeVar

from mlpviz.base.settings import DECLARED

Documented = TypeVar("Documented", bound=Callable[..., Any])

_SETTINGS_ENTRY = re.compile(r"^\*\*settings\n(?: +.*\n)*", re.MULTILINE)
_WIDTH = 88


def _declarations(*options: type) -> dict[str, Field[Any]]:
    """Every setting, then the fields of these dataclasses, which replace a setting of that name."""
    last = {declared.name: declared for each in options for declared in fields(each)}
    return {name: declared for name, declared in DECLARED.items() if name not in last} | last


def keyword_type(declared: Field[Any]) -> str:
    """The type that a setting's Python keyword takes, as source code."""
    own = declared.metadata["typed"] or str(declared.type).removesuffix(" | None")
    return f"{own} | None" if declared.default is None and own != "Any" else own


def keyword_help(declared: Field[Any]) -> str:
    """A setting's line of help, worded for Python and not for a flag."""
    text: str = re.sub(
        r"--([a-z-]+)", lambda flag: f"`{flag[1].replace('-', '_')}`", declared.metadata["help"]
    )
    if isinstance(declared.default, bool):  # The help describes the opposite of the default.
        return f"If {not declared.default}, {text[0].lower()}{text[1:]}"
    return text


def with_settings(keywords: type, *options: type) -> Callable[[Documented], Documented]:
    """Decorate a function or a class whose `**settings` are the keys of this TypedDict.

    `help()`, notebooks and the API reference then show each setting as a keyword of its own. In
    the docstring, they replace the entry `**settings` of the Parameters section. `options` are
    dataclasses that declare the keys which are not in base/settings.py.
    """

    def describe(subject: Documented) -> Documented:
        function: Any = vars(subject)["__init__"] if inspect.isclass(subject) else subject
        signature = inspect.signature(function)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        settings = [
            declared
            for name, declared in _declarations(*options).items()
            if name in keywords.__annotations__ and name not in signature.parameters
        ]
        added = [
            inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default)
            for each in settings
        ]
        function.__signature__ = signature.replace(parameters=own + added)
        entries = "".join(map(_entry, settings))
        text = inspect.cleandoc(subject.__doc__ or "") + "\n"
        subject.__doc__ = _SETTINGS_ENTRY.sub(lambda _: entries, text)
        return subject

    return describe


def _entry(declared: Field[Any]) -> str:
    """One setting's entry in a Parameters section."""
    kind = keyword_type(declared).removesuffix(" | None")
    default = "optional" if declared.default is None else f"default {declared.default!r}"
    explanation = textwrap.fill(keyword_help(declared), _WIDTH, break_on_hyphens=False)
    return f"{declared.name} : {kind}, {default}\n{textwrap.indent(explanation, '    ')}\n"
