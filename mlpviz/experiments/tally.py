"""From single trainings to the counts that a sweep reports."""

import math
import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np

from mlpviz.base import words
from mlpviz.data.score import Score
from mlpviz.run.run import Run

_Z = statistics.NormalDist().inv_cdf(0.975)


class Trial(NamedTuple):
    """One training of a sweep. `solved_at` is the epoch from which the target held, if it did."""

    variant: int
    seed: int
    score: float
    solved_at: float | None
    diverged: bool
    run: Run | None


class Tally(TypedDict):
    """The counts for one setting. `accuracy` is the mean final training accuracy, or R²."""

    settings: dict[str, Any]
    seeds: int
    solved: int
    interval: list[float]
    median_epochs: float | None
    accuracy: float | None
    diverged: int
    solved_seeds: list[int]


def final_score(run: Run, target: float) -> tuple[float, float | None]:
    """The final score, and the epoch from which it stayed on target."""
    scores = run.metrics[run.data.task.score.key]
    missed = np.flatnonzero(scores < target - 1e-12)
    if run.stopped == "diverged" or len(scores) - 1 in missed:
        return float(scores[-1]), None
    if run.stopped == "solved" and target == 1:
        return 1.0, run.epochs[-1] - run.settings["until_solved"] + 1
    return float(scores[-1]), float(run.metrics.epochs[missed[-1] + 1 if len(missed) else 0])


def tally(varied: dict[str, Any], trials: Sequence[Trial]) -> Tally:
    solved = {trial.seed: trial.solved_at for trial in trials if trial.solved_at is not None}
    return Tally(
        settings={k: list(v) if isinstance(v, tuple) else v for k, v in varied.items()},
        seeds=len(trials),
        solved=len(solved),
        interval=wilson(len(solved), len(trials)),
        median_epochs=statistics.median(solved.values()) if solved else None,
        accuracy=statistics.fmean(trial.score for trial in trials) if trials else None,
        diverged=sum(trial.diverged for trial in trials),
        solved_seeds=sorted(solved),
    )


def wilson(successes: int, tries: int) -> list[float]:
    """A 95% interval for a share, which stays honest at 0 and at all."""
    if not tries:
        return [0.0, 1.0]
    middle = (successes + _Z**2 / 2) / (tries + _Z**2)
    spread = _Z * math.sqrt(successes * (tries - successes) / tries + _Z**2 / 4) / (tries + _Z**2)
    return [middle - spread if successes else 0.0, middle + spread if successes < tries else 1.0]


def tally_table(names: Sequence[str], tallies: Sequence[Tally], score: Score) -> str:
    rows = [
        (
            "Setting",
            "Solved",
            "95% interval",
            "Median epochs",
            f"Mean {score.name.removeprefix('mean ')}",
            "",
        )
    ]
    for name, found in zip(names, tallies, strict=True):
        (low, high), epochs, mean = found["interval"], found["median_epochs"], found["accuracy"]
        rows.append(
            (
                words.escaped(name) or "as given",
                f"{found['solved']:,} of {found['seeds']:,}",
                f"{low:.0%} to {high:.0%}",
                "-"
                if epochs is None
                else words.epoch_text(epochs if epochs < 10 else round(epochs)),
                "-" if mean is None else score.text(mean),
                f"{found['diverged']:,} diverged" if found["diverged"] else "",
            )
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "   ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    )
