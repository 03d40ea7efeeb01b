"""The Dataset for a model and the X and y that it is fitted on."""

from typing import Any

import numpy as np

from mlpviz.data import labels
from mlpviz.data.coding import CodedRows
from mlpviz.data.columns import to_numpy
from mlpviz.data.dataset import Dataset
from mlpviz.data.loaders import is_loader, loader_rows
from mlpviz.network.network import Network

_TASKS = {"regressor": "regression", "classifier": "classification"}


def dataset_for(model: Any, X: Any, y: Any, test: Any = None, **about: Any) -> Dataset:
    """The task is the model's own, if it knows. An array may have gaps, for an imputer to fill."""
    X, y = loader_rows(X) if y is None and is_loader(X) else (X, y)
    if isinstance(test, tuple | list) and len(test) == 2:
        test = _allowing_gaps(test[0]), test[1]
    about["task"] = about.get("task") or _task_of(model, y)
    # Some rows may lack one of the model's classes.
    known = to_numpy(getattr(getattr(model, "__self__", model), "classes_", ()))
    may_lack = "classes" not in about and y is not None and known.ndim == 1 and known.size
    if may_lack and set(to_numpy(y).ravel().tolist()) < set(known.tolist()):
        about["classes"] = known.tolist()
    return Dataset(_allowing_gaps(X), y, test=test, **about)


def _task_of(model: Any, y: Any) -> str | None:
    if isinstance(model, Network):
        return model.task.name
    owner = getattr(model, "__self__", model)
    if hasattr(owner, "__sklearn_tags__") and not isinstance(owner, type):
        return _TASKS.get(owner.__sklearn_tags__().estimator_type)
    targets = to_numpy(y)
    is_continuous = targets.dtype.kind in "iuf" and labels.looks_continuous(
        np.unique(targets), targets.size
    )
    return "regression" if is_continuous else None


def _allowing_gaps(X: Any) -> Any:
    is_table = isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind == "f"
    return CodedRows(X, [()] * X.shape[1]) if is_table and np.isnan(X).any() else X
