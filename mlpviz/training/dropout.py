"""Dropout: for each row of a step, some hidden neurons are switched off."""

from collections.abc import Sequence

import numpy as np

from mlpviz.base.arrays import Array


class Dropout:
    """The seeded masks of one training. They are the same however many rows are asked at a time."""

    def __init__(self, share: float, hidden: Sequence[int], seed: int) -> None:
        self._share, self._ends = share, np.cumsum(hidden)
        self._rng = np.random.default_rng([seed, 0, 1])

    def masks(self, rows: int) -> Array:
        """(rows, hidden neurons): 0 for one that is off. The rest grow, so that the mean stays."""
        return (self._rng.random((rows, self._ends[-1])) >= self._share) / (1 - self._share)

    def by_layer(self, masks: Array) -> list[Array]:
        return np.split(masks, self._ends[:-1], axis=1)
