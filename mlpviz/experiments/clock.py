"""Snapshots of several runs at the same epochs, so that their frames line up."""

import math
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from mlpviz.base import limits
from mlpviz.data.dataset import Dataset
from mlpviz.run import pacing
from mlpviz.run.reel import DEFAULT_FRAMES, Reel
from mlpviz.run.run import Diverged, Run
from mlpviz.training.callbacks import WHOLE_EPOCHS_FROM
from mlpviz.training.train import record, reel_for
from mlpviz.training.trainer import Trainer

_SPARE_VALUES = 64_000_000


class _ClockedReel(Reel):
    """Keeps a snapshot at each of the given epochs."""

    def __init__(self, data: Dataset, clock: Sequence[float], required: Sequence[float]) -> None:
        super().__init__(data, every=1, required=required)
        self._clock = [*clock, math.inf]

    def _paced_after(self, epoch: float) -> float:
        return self._clock[bisect_right(self._clock, epoch + 1e-9)]


def shared_clock(trainers: Sequence[Trainer], runs: int) -> list[float] | None:
    """Candidate epochs for this many runs, dense at the start. None if `every` sets them."""
    asked, size = trainers[0].asked, max(t.plan.start.parameter_count for t in trainers)
    for trainer in trainers:
        reel_for(trainer)
    last, frames = max(t.plan.epochs for t in trainers), asked.frames or DEFAULT_FRAMES
    if asked.every is not None:
        limits.STORED_VALUES.check(runs * size * pacing.snapshot_count(last, asked.every))
        return None
    count = min(
        max(frames, min(4 * frames, _SPARE_VALUES // (size * runs))), limits.FRAMES.most - 1
    )
    limits.STORED_VALUES.check(runs * size * count)
    # Runs whose epochs have different numbers of steps meet only at whole epochs.
    steps = {t.plan.steps_per_epoch(len(t.data)) for t in trainers}
    grain = steps.pop() if len(steps) == 1 else 1
    clock = [0.0]
    for remaining in range(count, 0, -1):
        now = clock[-1]
        if now < last:
            wanted = max(now, 1 / grain) * (last / max(now, 1 / grain)) ** (1 / remaining)
            fine = grain if wanted < WHOLE_EPOCHS_FROM else 1
            clock.append(max(round(wanted * fine), math.floor(now * fine + 1e-6) + 1) / fine)
    return clock


def train_by_clock(
    trainer: Trainer, clock: Sequence[float] | None, quiet: bool, required: Sequence[float] = ()
) -> Run:
    """In an experiment, a run that diverges is a result."""
    reel = (
        reel_for(trainer, required)
        if clock is None
        else _ClockedReel(trainer.data, clock, required)
    )
    try:
        return record(trainer, reel, [], quiet)
    except Diverged as failure:
        assert failure.run
        return failure.run


def thinned_together(runs: Sequence[Run], frames: int, required: Sequence[float] = ()) -> list[Run]:
    """Keep the epochs between which the runs, taken together, move evenly, and each run's end."""
    timeline = np.array(sorted({epoch for run in runs for epoch in run.epochs}))
    moving = [run for run in runs if len(run) > 1]
    if len(timeline) <= frames or not moving:
        return list(runs)
    journeys = [
        np.interp(timeline, run.epochs, pacing.journey(run.epochs, run.networks, run.data))
        for run in moving
    ]
    even = pacing.evenly(np.mean(journeys, axis=0), frames)
    chosen = timeline[pacing.including(even, timeline.tolist(), required)]

    def shown(run: Run) -> list[int]:
        return sorted({*pacing.latest(run.epochs, chosen).tolist(), len(run) - 1})

    return [run.keeping(shown(run)) for run in runs]
