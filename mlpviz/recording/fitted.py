"""Call a scikit-learn style method with rows in the form that its owner was fitted on."""

import copy
import sys
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.columns import to_numpy
from mlpviz.data.dataset import Dataset
from mlpviz.recording.feeding import row_shapes

Form = tuple[tuple[int, ...], bool]  # The shape of one row, and whether rows come as a tensor.


def as_fitted(estimator: Any, X: Array, names: list[str]) -> Any:
    """A data frame with the estimator's own columns, if it knows columns by name."""
    known = [str(name) for name in getattr(estimator, "feature_names_in_", ())]
    if len(known) != X.shape[1]:
        return X
    if known != names and sorted(known) == sorted(names):
        X = X[:, [names.index(name) for name in known]]
    if "pandas" in sys.modules:
        return sys.modules["pandas"].DataFrame(X, columns=known)
    if "polars" in sys.modules:
        return sys.modules["polars"].DataFrame(X, schema=known, orient="row")
    return X


def forms_for(data: Dataset) -> list[Form]:
    return list(product(row_shapes(data), (False, True) if "torch" in sys.modules else (False,)))


def in_form(form: Form, owner: Any, X: Array, names: list[str]) -> Any:
    """A copy of the rows, which the user's code may change."""
    rows = as_fitted(owner, X.copy(), names)
    if isinstance(rows, np.ndarray):
        rows = rows.reshape(len(X), *form[0])
    return sys.modules["torch"].tensor(rows) if form[1] else rows


def copied(model: Any) -> Any:
    """A copy is safe from later fitting, but not every object has one."""
    try:
        return copy.deepcopy(model)
    except Exception:
        return model


def as_floats(values: Any) -> Array:
    if hasattr(values, "detach"):
        values = values.detach().cpu().double()
    return np.array(to_numpy(values), dtype=np.float64)


def where_defined(function: Callable[[Array], Array], X: Array, rows: Array) -> Array:
    """The function's values, and NaN beyond the rows' range if it refuses to go there."""
    try:
        return function(X)
    except ValueError:
        inside = ((rows.min(axis=0) <= X) & (rows.max(axis=0) >= X)).all(axis=1)
        values = function(np.where(inside[:, None], X, rows[0]))
        values[~inside] = np.nan
        return values
