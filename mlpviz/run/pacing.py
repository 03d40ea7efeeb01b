"""When snapshots fall: at multiples of an epoch, or where the picture has moved evenly."""

import math
from collections.abc import Sequence

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.dataset import Dataset
from mlpviz.data.points import Points
from mlpviz.network.network import Network, decide
from mlpviz.run.sampled import Sampled

SLACK = 1e-9  # 0.1 + 0.2 is the epoch 0.3.
_PROBE_ROWS = 400
# The share of the frames that follow the clock, so that a plateau is seen to last.
_CLOCK_SHARE = 0.2


def check_one_pace(every: float | None, frames: int | None) -> None:
    if every is not None and frames is not None:
        raise MlpvizError(f"Give {option('every')} or {option('frames')}, not both.")


def next_multiple(epoch: float, every: float) -> float:
    return (math.floor(epoch / every + SLACK) + 1) * every


def snapshot_count(epochs: float, every: float) -> int:
    """Both ends included. A tiny `every` gives a huge count, never an infinite one."""
    return math.ceil(min(epochs / every, 2**53)) + 1


def latest(epochs: Sequence[float] | Array, moments: float | Sequence[float] | Array) -> Array:
    """For each moment, the position of the last epoch up to it, or else of the first."""
    return np.asarray(np.maximum(np.searchsorted(epochs, moments, side="right") - 1, 0))


def journey(epochs: Sequence[float], models: Sequence[Network | Sampled], data: Dataset) -> Array:
    """How far the picture has come at each snapshot, rising from 0 to 1."""
    probes = _probes(data)
    outputs = [
        model.outputs(probes) if isinstance(model, Network) else _grid_sample(model)
        for model in models
    ]
    motion = np.array([_distance(outputs[i], outputs[i + 1]) for i in range(len(outputs) - 1)])
    # Small steps count for a little more, so that jitter does not outbid steady progress.
    motion = motion**0.8
    clock = np.diff(epochs)
    steps = _CLOCK_SHARE * clock / clock.sum() + (1 - _CLOCK_SHARE) * motion / (motion.sum() or 1)
    travelled = np.concatenate([[0], np.cumsum(steps)])
    return np.asarray(travelled / travelled[-1])


def evenly(travelled: Array, count: int) -> list[int]:
    """Exactly `count` positions at near-equal distances, with the first and the last."""
    last = len(travelled) - 1
    if count > last:
        return list(range(last + 1))
    if count == 1:
        return [last]
    # A gap longer than a stride cannot be split, so it counts as one stride.
    gaps = np.maximum(np.diff(travelled), 1e-12)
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
    points = Points.sample(data, _PROBE_ROWS)
    rows = points.X[~data.far_rows(points.X, points.y)]
    rng = np.random.default_rng(0)
    if rows.shape[1] <= 2:
        return rng.uniform(rows.min(axis=0), rows.max(axis=0), (_PROBE_ROWS, rows.shape[1]))
    return rows


def _grid_sample(model: Sampled) -> Array:
    return model.grid_outputs[::6, ::6].reshape(-1, model.grid_outputs.shape[-1])


def _distance(before: Array, after: Array) -> float:
    shading = float(np.abs(after - before).sum(axis=1).mean())
    if before.shape[1] == 1:
        return shading
    return shading + float(np.mean(decide(before) != decide(after)))
