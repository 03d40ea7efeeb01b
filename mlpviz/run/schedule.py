"""When a snapshot is due, and which snapshots are kept."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.dataset import Dataset
from mlpviz.data.points import DrawnPoints
from mlpviz.network.network import MOST_DOUBLES, decide
from mlpviz.run.snapshot import Snapshot

DEFAULT_FRAMES = 120
_WHOLE_EPOCHS_FROM = 20
SLACK = 1e-9  # 0.1 + 0.2 is the epoch 0.3.
_PROBE_ROWS, _PROBE_VALUES = 400, 4_096
_LARGE_STRIDE = 4  # Large networks are compared on only one in this many of those rows.
# The share of the frames that follow the clock, so that a plateau is seen to last.
_CLOCK_SHARE = 0.2


@dataclass(frozen=True)
class Schedule:
    """The rule for a run's snapshots. Trainers, recorders and experiments all ask it.

    It takes the multiples of `every`; or the given `epochs`; or else candidates, from which
    `frames` are chosen afterwards. The end may not be known, so candidates lie apart in proportion
    to the time gone by, and `spacing` times as far once there are enough. The `required` epochs are
    always taken and kept.
    """

    every: float | None = None
    frames: int = DEFAULT_FRAMES
    required: Sequence[float] = ()
    epochs: Sequence[float] = ()
    last_epoch: float | None = None
    spacing: float = 1

    @classmethod
    def of(cls, every: float | None, frames: int | None, **others: Any) -> Schedule:
        if every is not None and frames is not None:
            raise MlpvizError(f"Give {option('every')} or {option('frames')}, not both.")
        limits.FRAMES.check(frames or 0)
        return cls(every, frames or DEFAULT_FRAMES, **others)

    @property
    def keeps_all(self) -> bool:
        return self.every is not None or bool(self.epochs)

    def due_after(self, epoch: float, first: float, taken: int) -> float:
        """The next epoch for a snapshot, when `taken` have been, from `first` to `epoch`."""
        if self.every is not None:
            due = next_multiple(epoch, self.every)
        elif self.epochs:
            later = bisect_right(self.epochs, epoch + SLACK)
            due = self.epochs[later] if later < len(self.epochs) else math.inf
        else:
            spacing = self.spacing if taken >= self.frames else 1
            due = epoch + (epoch - first) * spacing / self.frames
            # Later captions read better in whole epochs, if enough are left to make up the frames.
            enough = self.last_epoch is not None and taken + self.last_epoch - epoch >= self.frames
            if due > _WHOLE_EPOCHS_FROM and enough:
                due = max(math.floor(due), math.floor(epoch) + 1)
        return min([due, *(later for later in self.required if later > epoch + SLACK)])

    def looks_inside(self, epochs: float) -> bool:
        """Whether, in a run of this length, whole epochs are too few for its snapshots."""
        return self.frames > epochs + 1 if self.every is None else self.every != round(self.every)

    def shared(self, count: int, last_epoch: int, steps_per_epoch: int) -> Schedule:
        """About `count` candidates at fixed epochs, dense at the start, for runs to share.

        A schedule that has fixed epochs already gets no more candidates than frames.
        """
        count = min(count, self.frames - 1) if self.epochs else count
        epochs = [0.0]
        for remaining in range(count, 0, -1):
            if (now := epochs[-1]) < last_epoch:
                start = max(now, 1 / steps_per_epoch)
                wanted = start * (last_epoch / start) ** (1 / remaining)
                parts = steps_per_epoch if wanted < _WHOLE_EPOCHS_FROM else 1
                epochs.append(
                    max(round(wanted * parts), math.floor(now * parts + 1e-6) + 1) / parts
                )
        return replace(self, epochs=epochs)


def next_multiple(epoch: float, every: float) -> float:
    return (math.floor(epoch / every + SLACK) + 1) * every


def snapshot_count(epochs: float, every: float) -> int:
    """Both ends included. A tiny `every` gives a huge count, never an infinite one."""
    return math.ceil(min(epochs / every, 2**53)) + 1


def cumulative_change(
    epochs: Sequence[float], snapshots: Sequence[Snapshot], data: Dataset
) -> Array:
    """How much of the picture's change has happened by each snapshot, from 0 to 1."""
    is_large = snapshots[-1].stored_values > MOST_DOUBLES
    probes = _probes(data)[:: _LARGE_STRIDE if is_large else 1]
    outputs = [snapshot.probe_outputs(probes) for snapshot in snapshots]
    if data.task.target_count > 1:  # Each target counts equally, whatever its unit.
        scale = data.task.scaling(data.y)[1]
        outputs = [(own / scale).reshape(-1, 1) for own in outputs]
    return _paced(epochs, np.array([_distance(*pair) for pair in pairwise(outputs)]))


def logged_change(epochs: Sequence[float], values: Iterable[Any]) -> Array:
    """The same for one logged array or number, which has a value at each epoch."""
    samples = [_sample_of(np.ravel(own)) for own in values]
    motion = np.array([np.abs(after - before).mean() for before, after in pairwise(samples)])
    return _paced(epochs, np.nan_to_num(motion, posinf=0))


def _sample_of(values: Array) -> Array:
    """The places are random, since every n-th value could miss a whole column."""
    if len(values) > _PROBE_VALUES:
        values = values[_probe_places(len(values))]
    return values.astype(np.float64)


@lru_cache(16)
def _probe_places(count: int) -> Array:
    return np.sort(np.random.default_rng(0).integers(count, size=_PROBE_VALUES))


def _paced(epochs: Sequence[float], motion: Array) -> Array:
    # Small steps count for a little more, so that jitter does not outweigh steady progress.
    motion = motion**0.8
    clock = np.diff(epochs)
    steps = _CLOCK_SHARE * clock / clock.sum() + (1 - _CLOCK_SHARE) * motion / (motion.sum() or 1)
    change = np.concatenate([[0], np.cumsum(steps)])
    return np.asarray(change / change[-1])


def evenly(change: Array, count: int) -> list[int]:
    """Exactly `count` positions at near-equal distances, with the first and the last."""
    last = len(change) - 1
    if count > last:
        return list(range(last + 1))
    if count == 1:
        return [last]
    # A gap longer than a stride cannot be split, so it counts as one stride.
    gaps = np.maximum(np.diff(change), 1e-12)
    descending = np.sort(gaps)[::-1]
    remaining = np.cumsum(descending[::-1])[::-1][: count - 1]
    stride = (remaining / np.arange(count - 1, 0, -1)).min()
    marks = np.concatenate([[0], np.cumsum(np.minimum(gaps, stride))])
    chosen = [0]
    for frame, goal in enumerate(np.linspace(0, marks[-1], count)[1:], 1):
        nearest = int(np.abs(marks - goal).argmin())
        chosen.append(min(max(nearest, chosen[-1] + 1), last - (count - 1 - frame)))
    return chosen


def including(chosen: list[int], epochs: Sequence[float], required: Sequence[float]) -> list[int]:
    """The positions with those of the required epochs, each in place of its nearest neighbour."""
    needed = {int(np.abs(np.subtract(epochs, epoch)).argmin()) for epoch in required}
    spare = set(chosen[1:-1]) - needed
    kept = set(chosen) - spare
    for position in sorted(needed - kept):
        if spare:
            spare.remove(min(spare, key=lambda other: abs(other - position)))
    return sorted(kept | needed | spare)


def _probes(data: Dataset) -> Array:
    """Rows, and places between them: the boundary mostly moves where there are no rows."""
    points = DrawnPoints.sample(data, _PROBE_ROWS)
    rows = points.X[~data.far_rows(points.X, points.y)]
    rng = np.random.default_rng(0)
    if rows.shape[1] <= 2:
        return rng.uniform(rows.min(axis=0), rows.max(axis=0), (_PROBE_ROWS, rows.shape[1]))
    return rows


def _distance(before: Array, after: Array) -> float:
    shading = float(np.abs(after - before).sum(axis=1).mean())
    if before.shape[1] == 1:
        return shading
    return shading + float(np.mean(decide(before) != decide(after)))
