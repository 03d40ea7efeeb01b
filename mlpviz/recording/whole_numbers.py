"""Find out whether a model takes whole numbers, as one with an Embedding does.

Such a model has no answer between two rows, and a number past the end of its table is an error.
On a graphics card that error also ends the user's training. So the model is first asked about
real rows, and then about rows that differ from those as little as possible.
"""

from collections.abc import Callable

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.dataset import Dataset
from mlpviz.data.points import DrawnPoints
from mlpviz.recording.adapter import Observation
from mlpviz.run.importance import spread_rows

_ROWS = 16
_MOST_GROUPS = 128  # In a wider table, neighbouring columns are tried together.
_FRACTION = 0.4  # It is lost whether a model rounds its numbers or cuts them off.
# A model of another kind, such as a decision tree, may ignore fractions and still answer anywhere.
_NETWORK_FRAMEWORKS = ("PyTorch", "Keras", "JAX")

# Takes rows, and gives what the model does with them, with its hidden layers.
Look = Callable[[Array], Observation]


def takes_whole_numbers(
    look: Look, framework: str, data: Dataset, points: DrawnPoints, places: Array
) -> bool:
    """Whether the model can be asked only about real rows. `places` are where it would be asked."""
    is_whole = ((points.X.round() == points.X) | points.filled).all(axis=0)
    if not is_whole.any():
        return False
    if look(points.X[spread_rows(len(points), len(places))]).needs_integers:
        return True
    # A plane never leaves the categories of a column, so those need no care.
    columns = np.flatnonzero(is_whole & [not found for found in data.categories])
    if not len(columns):
        return False

    rows, with_fractions, with_others = _trial_rows(points, columns)
    usual = look(rows)
    try:
        ignores_fractions = np.asarray(~_changed(usual, look(with_fractions)).any(axis=1))
    except MlpvizError:
        return True
    if not ignores_fractions.any():
        return False
    # A large number has no room for a fraction, in the precision that the model works in.
    is_small = np.abs(rows) * usual.rounding < _FRACTION / 2
    had_fractions = ((with_fractions != rows) & is_small).reshape(len(ignores_fractions), -1)
    if framework in _NETWORK_FRAMEWORKS and usual.ending != "step":
        matters = _changed(usual, look(with_others)).mean(axis=1) > 0.5
        if (ignores_fractions & had_fractions.any(axis=1) & matters).any():
            return True
    try:
        look(places)
    except MlpvizError:
        return True
    return False


def _trial_rows(points: DrawnPoints, columns: Array) -> tuple[Array, Array, Array]:
    """Real rows, once for each group of columns, and two copies in which that group is changed.

    One copy has a fraction added. The other has the next value that occurs in the column.
    """
    groups = np.array_split(columns, min(len(columns), _MOST_GROUPS))
    sample = points.X[spread_rows(len(points), _ROWS)]
    rows, with_fractions, with_others = (np.tile(sample, (len(groups), 1)) for _ in range(3))
    for number, group in enumerate(groups):
        part = slice(number * _ROWS, (number + 1) * _ROWS)
        for column in group:
            own, found = sample[:, column], np.unique(points.X[:, column])
            with_fractions[part, column] += np.where(own < 0, -_FRACTION, _FRACTION)
            with_others[part, column] = found[np.searchsorted(found, own, "right") % len(found)]
    return rows, with_fractions, with_others


def _changed(before: Observation, after: Observation) -> Array:
    """For each group and row, whether any value differs.

    The hidden layers count too, because a last layer that starts at zero hides every change.
    """
    first, second = (
        np.hstack([seen.outputs, *(layer.sums for layer in seen.hidden)])
        for seen in (before, after)
    )
    if first.shape != second.shape:  # The model chose other layers for these rows.
        return np.ones((len(first) // _ROWS, _ROWS), dtype=bool)
    return np.asarray((first != second).any(axis=1).reshape(-1, _ROWS))
