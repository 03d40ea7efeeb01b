"""The rows that a picture shows: all of them, or a sample that keeps every class."""

from dataclasses import dataclass

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.dataset import Dataset

MOST_DRAWN = 2_000
_RARE_CLASS_FLOOR = 20


@dataclass(frozen=True, eq=False)
class Points:
    """Training rows, then test rows. `rows` numbers them in that same order."""

    X: Array
    y: Array
    is_test: Array
    rows: Array
    total: int

    @classmethod
    def at(cls, data: Dataset, rows: Array) -> "Points":
        is_test = rows >= len(data)
        X, y = data.X[rows[~is_test]], data.y[rows[~is_test]]
        if data.test:
            held = rows[is_test] - len(data)
            X, y = np.concatenate([X, data.test.X[held]]), np.concatenate([y, data.test.y[held]])
        return cls(X, y, is_test, rows, len(data) + len(data.test or ()))

    @classmethod
    def sample(cls, data: Dataset, most: int = MOST_DRAWN) -> "Points":
        groups = data.groups()
        if data.test:
            groups += [group + len(data) for group in data.test.groups()]
        return cls.at(data, thin(groups, most))

    def __len__(self) -> int:
        return len(self.X)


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
