"""The settings in which runs differ, in words."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mlpviz.base import words
from mlpviz.base.settings import PATH_SETTINGS

# These say how a run was watched or how it ended, not how it was trained.
_NOT_COMPARED = ("every", "frames", "diverged_at", "best_epoch", "unit", "changed_at")
# These are facts about a recorded model, not settings.
OF_THE_MODEL = ("parameters", "output", "rescaled_layers")


def differences(runs: Sequence[Mapping[str, Any]]) -> list[list[str]]:
    """For each run's settings, a phrase for every one that is not the same in all."""
    names = dict.fromkeys(
        name for run in runs for name in run if name not in (*_NOT_COMPARED, *OF_THE_MODEL)
    )
    found: list[list[str]] = [[] for _ in runs]
    for name in names:
        phrases = [spoken(name, run[name]) if name in run else "" for run in runs]
        # A network without a hidden layer has no activation to differ in.
        if len(set(phrases) - ({""} if name == "activation" else set())) > 1:
            for own, phrase in zip(found, phrases, strict=True):
                own += filter(None, [phrase])
    return found


def spoken(name: str, value: Any) -> str:
    """A setting as a heading shows it."""
    if name == "hidden" and value is not None:
        return words.neurons(value) if value else "no hidden layer"
    if name == "optimizer" and value == "perceptron":
        return "perceptron rule"
    return f"{name.replace('_', ' ')} {spoken_value(name, value)}"


def spoken_value(name: str, value: Any) -> str:
    if isinstance(value, list | tuple):
        is_uniform = name == "activation" and len(set(value)) == 1
        return ", ".join(map(str, value[:1] if is_uniform else value)) or "none"
    if name in PATH_SETTINGS:
        return Path(value).name if isinstance(value, str) else "given"
    if isinstance(value, bool):
        return "on" if value else "off"
    return words.rounded(value, 6) if isinstance(value, float) else str(value)


def unstated(names: Sequence[str], runs: Sequence[Mapping[str, Any]]) -> list[str]:
    """For each run, the differing settings that its name does not state."""
    return [
        ", ".join(phrase for phrase in phrases if f"{phrase}," not in f"{name},")
        for name, phrases in zip(names, differences(runs), strict=True)
    ]
