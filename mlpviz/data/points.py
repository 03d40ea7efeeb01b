"""The rows that a picture shows: all of them, or a sample that keeps every class."""

from dataclasses import dataclass, replace

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.dataset import Dataset

MOST_DRAWN = 2_000
_RARE_CLASS_FLOOR = 20


@dataclass(frozen=True, eq=False)
class DrawnPoints:
    """The rows that a figure draws. It is `view.points`.

    These are all the rows of a small dataset, or a sample of a large one that keeps every class.
    Training rows come first, then test rows. `len(points)` is their number.

    Parameters
    ----------
    X
        The (points, features) array of inputs, in the data's own units.
    y
        The index of each point's class, or its target in a regression.
    is_test
        For each point, whether it is a test row.
    rows
        Each point's row number in the data. Test rows are numbered after the training rows.
    total
        The number of rows in the data, drawn or not.
    weights
        How many rows each point stands for. It is 1, unless the data repeats its rows and the
        sample includes every distinct one.
    filled
        For each value in `X`, whether it was missing and has been filled in.

    Examples
    --------
    >>> class ClassSizes:
    ...     def mount(self, slot, view):
    ...         training_classes = view.points.y[~view.points.is_test]
    ...         slot.axes("sizes").bar(view.class_names, np.bincount(training_classes))
    ...         return lambda frame: None
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> figure = mv.Scene(run, panels=[ClassSizes()], size=(400, 400)).figure()
    """

    X: Array
    y: Array
    is_test: Array
    rows: Array
    total: int
    weights: Array
    filled: Array

    @classmethod
    def at(cls, data: Dataset, rows: Array) -> "DrawnPoints":
        is_test = rows >= len(data)
        picks = zip(data.parts, (rows[~is_test], rows[is_test] - len(data)), strict=False)
        parts = [part.with_rows(own) for part, own in picks]
        X, y = np.concatenate([p.X for p in parts]), np.concatenate([p.y for p in parts])
        filled = np.concatenate([part.filled_mask() for part in parts])
        total = len(data) + len(data.test or ())
        return cls(X, y, is_test, rows, total, np.ones(len(rows)), filled)

    @classmethod
    def sample(cls, data: Dataset, most: int = MOST_DRAWN) -> "DrawnPoints":
        groups = data.groups()
        if data.test:
            groups += [group + len(data) for group in data.test.groups()]
        return cls.at(data, thin(groups, most))

    @classmethod
    def drawn(cls, data: Dataset, rows: Array | None = None) -> "DrawnPoints":
        """The points of a figure: these rows, or a sample with every distinct row if they fit."""
        points = cls.sample(data) if rows is None else cls.at(data, rows)
        kinds = _distinct_rows(data) if len(points) < points.total else None
        if kinds is None:
            return points
        if rows is None:
            firsts = np.unique(kinds, return_index=True)[1]
            others = np.random.default_rng(0).permutation(np.setdiff1d(points.rows, firsts))
            points = cls.at(data, np.union1d(firsts, others[: MOST_DRAWN - len(firsts)]))
        own, sizes = kinds[points.rows], np.bincount(kinds)
        copies = np.bincount(own, minlength=len(sizes))
        return replace(points, weights=sizes[own] / copies[own]) if copies.all() else points

    @property
    def is_complete(self) -> bool:
        """Whether every row is drawn, by itself or as part of a pile."""
        return bool(round(self.weights.sum()) == self.total)

    @property
    def with_gaps(self) -> Array:
        """`X` with NaN in place of the values that were filled in."""
        return np.where(self.filled, np.nan, self.X)

    def filled_in(self, reader: Array) -> Array:
        """Which points have a position that depends on a filled value. See `Plane.reader`."""
        return np.asarray(self.filled[:, reader.any(axis=1)].any(axis=1))

    def __len__(self) -> int:
        return len(self.X)


def _distinct_rows(data: Dataset) -> Array | None:
    """For each row, a number that it shares with its repeats. None if too many are distinct."""

    def numbered(X: Array, y: Array, is_test: Array) -> Array:
        table = np.ascontiguousarray(np.column_stack([X, y, is_test]))
        return np.unique(table.view(f"V{table.strides[0]}").ravel(), return_inverse=True)[1]

    trial = DrawnPoints.sample(data, 2 * MOST_DRAWN)  # This spares most data a full sort.
    if numbered(trial.X, trial.y, trial.is_test).max() >= MOST_DRAWN:
        return None
    X = np.concatenate([part.coded_rows().X for part in data.parts])
    y = np.concatenate([part.y for part in data.parts])
    kinds = numbered(X, y, np.arange(trial.total) >= len(data))
    return kinds if kinds.max() < MOST_DRAWN else None


def thin(groups: list[Array], most: int) -> Array:
    """At most `most` of the row numbers, in proportion to the groups but sparing small ones."""
    sizes = np.array([len(group) for group in groups])
    if sizes.sum() > most:
        floors = np.minimum(sizes, min(_RARE_CLASS_FLOOR, most // len(groups)))
        spare = np.cumsum(sizes - floors) * (most - floors.sum()) / (sizes - floors).sum()
        quotas = floors + np.diff(np.round(spare), prepend=0).astype(int)
        rng = np.random.default_rng(0)
        groups = [
            rng.choice(g, quota, replace=False) for g, quota in zip(groups, quotas, strict=True)
        ]
    return np.sort(np.concatenate(groups))
