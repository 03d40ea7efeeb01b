"""Turn rows of numbers back into the named columns that a user's model was fitted on."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.coding import spelled
from mlpviz.data.dataset import Dataset

Columns = dict[str, Array]


def data_frame(columns: Columns, estimator: Any) -> Any:
    """The columns as a pandas or a Polars frame, whichever the estimator takes.

    If the user has imported neither library, the result is an array.
    """
    builders = [build for library, build in _BUILDERS.items() if library in sys.modules]
    if not builders:
        return np.column_stack(list(columns.values()))
    if len(builders) > 1:
        # An estimator does not say which library its frame came from, so each one is tried.
        first_row = {name: column[:1] for name, column in columns.items()}
        builders = [next((b for b in builders if _accepts(estimator, b(first_row))), builders[0])]
    return builders[0](columns)


def original_column(X: Array, index: int, data: Dataset) -> Array:
    """One column of X, with each category and each gap written as in the user's own frame."""
    cells = data.cells.get(data.feature_names[index]) or {}
    column = spelled(X[:, index], data.categories[index], cells)
    if any(cell is None for cell in cells.values()):
        # An encoder treats None and NaN as different categories.
        column = np.where(np.isnan(X[:, index]), np.array(None), column)
    return column


def _accepts(estimator: Any, frame: Any) -> bool:
    try:
        (estimator.transform if hasattr(estimator, "transform") else estimator.predict)(frame)
    except Exception:  # The user's own steps can raise any kind of error.
        return False
    return True


def _pandas_frame(columns: Columns) -> Any:
    pandas = sys.modules["pandas"]

    def series(column: Array) -> Any:
        # Without the type `object`, pandas would turn None into NaN.
        has_none = column.dtype == object and any(cell is None for cell in column)
        return pandas.Series(column, dtype=object) if has_none else column

    return pandas.DataFrame({name: series(column) for name, column in columns.items()})


def _polars_frame(columns: Columns) -> Any:
    def values(column: Array) -> Any:
        if column.dtype != object:
            return column
        # Polars finds the type of a list's cells, and marks a gap with None.
        return [None if cell != cell else cell for cell in column.tolist()]

    frame = {name: values(column) for name, column in columns.items()}
    return sys.modules["polars"].DataFrame(frame, nan_to_null=True)


_BUILDERS: dict[str, Callable[[Columns], Any]] = {"pandas": _pandas_frame, "polars": _polars_frame}
