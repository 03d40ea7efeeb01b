"""Choose the plane through input space that agrees best with a model."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.coding import typical
from mlpviz.data.points import DrawnPoints
from mlpviz.geometry import planes
from mlpviz.geometry.planes import Plane
from mlpviz.network.network import decide
from mlpviz.run.rows_only import plane_refusal
from mlpviz.run.sequence import SnapshotSequence

FAITHFUL = 0.85
_NEARLY_EVERY_ROW = 0.95
_FEWEST_VALUES = 10  # An axis with fewer puts the rows on a few stripes.
_TRIED_COLUMNS = 5
_SPREAD_WEIGHT = 0.1  # The agreement that is worth giving up to part piled points.
_AMPLE_VALUES = 20
_LEAST_MATCHING = 0.15  # The share of the rows that a slice should still show.
# For numbers, as shares of their range: the same answer, and one that looks the same.
_NEAR, _CLOSE = 0.1, 0.03
_ALL = slice(None)


class Slice(NamedTuple):
    """A plane, and the share of points whose place on it gets their own answer.

    The share is taken for each predicted class, and the lowest counts.
    """

    plane: Plane
    agreement: float


def choose_slice(
    sequence: SnapshotSequence, points: DrawnPoints, asked: tuple[str, ...] | None
) -> Slice:
    data, final = sequence.data, sequence.snapshots[-1]
    if final.rows_only and asked:
        raise plane_refusal("A plane", f"Remove {option('plane')}.")
    if final.fixed_plane:
        if asked and not _is_same(planes.plane_named(data, asked), final.fixed_plane):
            raise MlpvizError(
                "This run holds values sampled on one plane, so it cannot show another. "
                f"Remove {option('plane')} here, and give it to the recorder."
            )
        candidates = [final.fixed_plane]
    elif asked:
        candidates = [planes.plane_named(data, asked)]
    elif data.X.shape[1] <= 2:
        return Slice(planes.input_plane(data), 1.0)
    else:
        # On a tie the earlier wins, and two real columns are the easiest to read.
        pairs = [] if data.image_shape else combinations(_influential_columns(sequence, points), 2)
        candidates = [planes.column_plane(data, *pair) for pair in pairs]
        if len(planes.numeric_columns(data)) >= 2:
            candidates += [planes.lda_plane(data), planes.pca_plane(data)]
    if data.X.shape[1] > 2 and not (final.fixed_plane or data.image_shape):
        candidates = [planes.with_whole_bands(plane, data) for plane in candidates]
    slices = [Slice(plane, agreement(sequence, plane, points)) for plane in candidates]

    def merit(candidate: Slice) -> tuple[bool, bool, float]:
        spread = _spread(candidate.plane.project(points.X))
        spread -= points.filled_in(candidate.plane.reader).mean()
        is_faithful = candidate.agreement >= FAITHFUL
        return (
            is_faithful and is_plain(sequence, candidate.plane, points),
            is_faithful,
            candidate.agreement + _SPREAD_WEIGHT * spread,
        )

    return max(slices, key=merit)


def may_be_plain(sequence: SnapshotSequence, points: DrawnPoints) -> bool:
    """A quick test on the drawn points alone, which spares most tables the search for a plane."""
    final, data = sequence.snapshots[-1], sequence.data
    if final.fixed_plane:
        return True
    pairs = zip(points.X.T, data.categories, strict=True)
    usual = np.tile([typical(values, categories) for values, categories in pairs], (len(points), 1))
    answers = final.predict(points.X)
    for pair in map(list, combinations(_influential_columns(sequence, points), 2)):
        shown = usual.copy()
        shown[:, pair] = points.X[:, pair]
        if final.task.agreement(answers, final.predict(shown), points.y, _NEAR) >= FAITHFUL:
            return True
    return False


def is_plain(sequence: SnapshotSequence, plane: Plane, points: DrawnPoints) -> bool:
    """Whether two named columns of numbers show what the model does to nearly every row."""
    if plane.has_bands or (np.count_nonzero(plane.reader, axis=0) > 1).any():
        return False
    if any(len(np.unique(axis)) < _FEWEST_VALUES for axis in plane.project(points.X).T):
        return False
    placed = 1 - points.filled_in(plane.reader).mean()
    return bool(placed * agreement(sequence, plane, points, tolerance=_CLOSE) >= _NEARLY_EVERY_ROW)


def matched_columns(
    sequence: SnapshotSequence, chosen: Slice, points: DrawnPoints, asked: list[int]
) -> list[int]:
    """The columns of categories in which a row must match a slice, to be drawn on it.

    Those that the user held always count. Unless the slice is true to nearly every row anyway, so
    do the others, from the most important down, for as long as enough rows are left.
    """
    plane, categories = chosen.plane, sequence.data.categories
    matched = [column for column in asked if categories[column]]
    is_held = [
        bool(own) and not plane.reader[column].any() for column, own in enumerate(categories)
    ]
    others = np.setdiff1d(np.flatnonzero(is_held), matched).tolist()
    if not others or is_plain(sequence, plane, points):
        return matched
    changes = sequence.snapshots[-1].importance(points, others)
    for index in range(len(others)) if changes is None else np.argsort(-changes, kind="stable"):
        trial = [*matched, others[index]]
        matches = (points.X[:, trial] == plane.origin[trial]).all(axis=1)
        if matches.mean() < _LEAST_MATCHING:
            break
        # A column that only repeats an axis would leave a single band of it.
        if all(np.ptp(axis) for axis in plane.project(points.X[matches]).T):
            matched = trial
    return matched


def agreement(
    sequence: SnapshotSequence,
    plane: Plane,
    points: DrawnPoints,
    rows: Array | slice = _ALL,
    tolerance: float = _NEAR,
) -> float:
    """The share of these points that get the same answer on the plane as off it, in the end."""
    model = sequence.snapshots[-1]
    if model.rows_only:
        return 0.0
    if not plane.description:
        return 1.0
    shown = decide(model.outputs_at(plane, plane.project(points.X)), model.task)
    values = [decide(model.at_points(points)[1], model.task)[rows], shown[rows], points.y[rows]]
    if sequence.data.target_format.is_log:  # They are compared on the scale that is drawn.
        values = [np.log(np.maximum(own, points.y.min())) for own in values]
    return model.task.agreement(values[0], values[1], values[2], tolerance)


def _is_same(first: Plane, second: Plane) -> bool:
    return (first.labels, first.description) == (second.labels, second.description)


def _spread(places: Array) -> float:
    """From 0 where each axis has one value, to 1 where both have enough to keep points apart."""
    counts = [len(np.unique(axis.astype(np.float32))) for axis in places.T]
    return float(np.mean(np.log(np.minimum(counts, _AMPLE_VALUES))) / np.log(_AMPLE_VALUES))


def _influential_columns(sequence: SnapshotSequence, points: DrawnPoints) -> list[int]:
    """The columns whose shuffling changes the model's outputs most."""
    final, X = sequence.snapshots[-1], points.X[:: max(len(points) // 200, 1)].copy()
    usual, order = final.outputs(X), np.random.default_rng(0).permutation(len(X))
    changes = []
    for column in range(X.shape[1]):
        kept = X[:, column].copy()
        X[:, column] = kept[order]
        changes.append(np.abs(final.outputs(X) - usual).mean())
        X[:, column] = kept
    return sorted(np.argsort(changes)[-_TRIED_COLUMNS:].tolist())
