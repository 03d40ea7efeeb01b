"""From single trainings to the counts and the mean scores that a sweep reports."""

import math
import statistics
from collections.abc import Callable, Sequence
from typing import Any, TypedDict

from mlpviz.base import words
from mlpviz.data.score import Score
from mlpviz.experiments.trial import Trial

_Z = statistics.NormalDist().inv_cdf(0.975)


class Tally(TypedDict):
    """The counts and the mean final scores of one setting. For a regression, accuracy is R²."""

    settings: dict[str, Any]
    seeds: int
    solved: int | None
    interval: list[float] | None
    median_epochs: float | None
    accuracy: float | None
    loss: float | None
    test_accuracy: float | None
    test_loss: float | None
    diverged: int
    solved_seeds: list[int]


def tally(varied: dict[str, Any], trials: Sequence[Trial], score: Score, has_target: bool) -> Tally:
    solved = {trial.seed: trial.solved_at for trial in trials if trial.solved_at is not None}
    readings = [trial.reading for trial in trials if not trial.diverged_at]

    def mean(key: str) -> float | None:
        values = [reading[key] for reading in readings if key in reading]
        return statistics.fmean(values) if values else None

    return Tally(
        settings={k: list(v) if isinstance(v, tuple) else v for k, v in varied.items()},
        seeds=len(trials),
        solved=len(solved) if has_target else None,
        interval=wilson(len(solved), len(trials)) if has_target else None,
        median_epochs=statistics.median(solved.values()) if solved else None,
        accuracy=mean(score.key),
        loss=mean("loss"),
        test_accuracy=mean(score.test_key),
        test_loss=mean("test_loss"),
        diverged=len(trials) - len(readings),
        solved_seeds=sorted(solved),
    )


def wilson(successes: int, tries: int) -> list[float]:
    """Wilson's 95% interval for a share, which is also valid at 0% and at 100%."""
    if not tries:
        return [0.0, 1.0]
    middle = (successes + _Z**2 / 2) / (tries + _Z**2)
    spread = _Z * math.sqrt(successes * (tries - successes) / tries + _Z**2 / 4) / (tries + _Z**2)
    return [middle - spread if successes else 0.0, middle + spread if successes < tries else 1.0]


def tally_table(names: Sequence[str], tallies: Sequence[Tally], score: Score) -> str:
    """A column for test rows, or for the seeds that solve it, is left out if there are none."""

    def cells(values: Sequence[Any], text: Callable[[Any], str]) -> list[str]:
        return ["-" if value is None else text(value) for value in values]

    def epochs_text(epochs: float) -> str:
        return words.epoch_text(epochs if epochs < 10 else round(epochs))

    name = score.name.removeprefix("mean ")
    columns = {"Setting": [words.escaped(own) or "as given" for own in names]}
    if tallies[0]["solved"] is None:
        columns["Seeds"] = [f"{own['seeds']:,}" for own in tallies]
    else:
        intervals = [own["interval"] for own in tallies]
        columns["Solved"] = [f"{own['solved']:,} of {own['seeds']:,}" for own in tallies]
        columns["95% interval"] = cells(intervals, lambda ends: "{:.0%} to {:.0%}".format(*ends))
        columns["Median epochs"] = cells([own["median_epochs"] for own in tallies], epochs_text)
    columns[f"Mean {name}"] = cells([own["accuracy"] for own in tallies], score.text)
    columns["Loss"] = cells([own["loss"] for own in tallies], words.short)
    if any(own["test_loss"] is not None for own in tallies):
        columns[f"Test {name}"] = cells([own["test_accuracy"] for own in tallies], score.text)
        columns["Test loss"] = cells([own["test_loss"] for own in tallies], words.short)
    columns[""] = [f"{own['diverged']:,} diverged" if own["diverged"] else "" for own in tallies]
    widths = [max(map(len, [heading, *own])) for heading, own in columns.items()]
    return "\n".join(
        "   ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in [tuple(columns), *zip(*columns.values(), strict=True)]
    )
