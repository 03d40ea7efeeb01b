"""Write mlpviz/keywords.py from the settings' declarations. Run it after changing a setting."""

import subprocess
import sys
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

from mlpviz.base import settings
from mlpviz.base.settings import DECLARED
from mlpviz.base.signatures import keyword_help, keyword_type
from mlpviz.recording.probabilities import KINDS
from mlpviz.recording.trained import ModelOptions

TARGET = Path(__file__).parents[1] / "mlpviz" / "keywords.py"
_OPENING = f'''"""The settings as Python keywords, for editors and type checkers.

This file is written by scripts/write_keywords.py from the declarations in base/settings.py.
Do not edit it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypedDict

if TYPE_CHECKING:
    from mlpviz import Network, Panel
    from mlpviz.base.files import PathLike


class FittedScaler(Protocol):
    """An object such as scikit-learn's StandardScaler."""

    def transform(self, X: Any, /) -> Any: ...


Scaling = FittedScaler | Callable[[Any], Any]
OutputKind = Literal{list(KINDS)}
TaskName = {DECLARED["task"].metadata["typed"]}
LossName = {DECLARED["loss"].metadata["typed"]}
Columns = {DECLARED["features"].metadata["typed"]}
'''
_LOOK = [name for name in settings.PLAYGROUND_PICTURE if name != "title"]
_NOT_SHARED = ["title", "say"]  # A story has a title of its own, and captions belong to a chapter.


def _declared(names: Iterable[str], without: Sequence[str] = ()) -> list[Field[Any]]:
    return [DECLARED[name] for name in names if name not in without]


# Each class's name before "Keywords", its docstring, its base classes and its own keywords.
_CLASSES: list[tuple[str, str, list[str], Sequence[Field[Any]]]] = [
    ("Narrowing", "The rows and columns to keep.", [], _declared(settings.NARROWING)),
    (
        "BuiltIn",
        "The keywords of `datasets.load`.",
        ["Narrowing"],
        _declared(["task", *settings.GENERATOR_SETTINGS]),
    ),
    ("Training", "The keywords of `train`.", [], _declared(settings.TrainingSettings.names())),
    ("Model", "How a trained model is fed and read.", [], fields(ModelOptions)),
    ("Look", "The picture settings that stories and playgrounds share.", [], _declared(_LOOK)),
    (
        "Story",
        "The keywords of `Story`.",
        ["Look"],
        _declared(settings.PictureSettings.names(), without=_LOOK + _NOT_SHARED),
    ),
    ("Picture", "All the picture settings.", ["Story"], _declared(_NOT_SHARED)),
    ("Scene", "The keywords of `Scene`.", ["Picture", "Model"], []),
    ("Output", "The keywords of `save`.", [], _declared(settings.OutputSettings.names())),
    ("Step", "The keywords of `step`.", ["Scene"], _declared(settings.StepSettings.names())),
    ("Plot", "The keywords of `plot`.", ["Model"], _declared(settings.PLOT_PICTURE)),
    (
        "Playground",
        "The keywords of `Playground`.",
        ["Look", "Model"],
        _declared(["title", *settings.PlaygroundSettings.names()]),
    ),
    ("Compare", "The keywords of `compare`.", ["Picture", "Training", "Narrowing"], []),
    (
        "Sweep",
        "The keywords of `sweep`.",
        ["Training", "Narrowing"],
        _declared(settings.SweepSettings.names()),
    ),
]


def module_text() -> str:
    parts = [_OPENING]
    for name, about, bases, keywords in _CLASSES:
        parents = ", ".join(f"{base}Keywords" for base in bases) or "TypedDict"
        lines = [f"class {name}Keywords({parents}, total=False):", f'    """{about}"""', ""]
        for declared in keywords:
            lines.append(f"    {declared.name}: {keyword_type(declared)}")
            described = f'"""{keyword_help(declared)}"""'
            lines.append(textwrap.indent(textwrap.fill(described, 92), " " * 4))
        parts.append("\n".join(lines))
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(TARGET)]
    formatted = subprocess.run(
        command, input="\n\n".join(parts).encode(), capture_output=True, check=True
    )
    return formatted.stdout.decode()


if __name__ == "__main__":
    TARGET.write_text(module_text(), encoding="utf-8")
