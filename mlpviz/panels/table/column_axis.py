"""One column of a table along a horizontal axis."""

import numpy as np

from mlpviz.geometry.planes import padded
from mlpviz.panels.view import View
from mlpviz.style.look import Look
from mlpviz.style.ticks import Ticks, named_ticks, spaced_ticks

SPREAD = 0.3  # How far the points of one value are spread to each side, as a share of a step.
_FEW_VALUES = 12


class ColumnAxis:
    """The axis's `limits`, and the `places` of the points. A gap or a far row has no place.

    If the column `is_discrete`, with categories or a few values, the points of each are spread out.
    """

    def __init__(self, view: View, column: int) -> None:
        self.values = view.points.X[:, column]
        self.categories, self._form = view.data.categories[column], view.data.formats[column]
        is_left_out = view.points.filled[:, column] | view.is_far
        found = np.unique(self.values if is_left_out.all() else self.values[~is_left_out])
        self.is_discrete = bool(self.categories) or len(found) <= _FEW_VALUES
        self.limits, places = padded(found), self.values
        if self.is_discrete:
            step = np.diff(found).min() if len(found) > 1 else 1
            self.limits = found[0] - step / 2, found[-1] + step / 2
            places = places + step * np.random.default_rng(0).uniform(-SPREAD, SPREAD, len(places))
        self.places = np.where(is_left_out, np.nan, places)

    def ticks(self, length: float, look: Look) -> Ticks:
        if self.categories:
            return named_ticks(self.categories, self.limits, length, look)
        is_whole = bool((self.values.round() == self.values).all())
        return spaced_ticks(*self.limits, length, look, is_whole, self._form)
