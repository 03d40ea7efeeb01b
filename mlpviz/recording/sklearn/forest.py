"""The adapter for scikit-learn's random forests and extra trees.

A forest's own `predict` spends longer on checks and on handing out its trees than on a few thousand
rows. One picture asks it many times, so here the trees are asked directly.
"""

from typing import Any

import numpy as np
from sklearn import ensemble

from mlpviz.base.arrays import Array
from mlpviz.data.dataset import Dataset
from mlpviz.recording.adapter import Observation
from mlpviz.recording.plain_adapters import FunctionAdapter, agreeing
from mlpviz.recording.rows import as_fitted

_FORESTS = {
    "classification": (ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier),
    "regression": (ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor),
}
# From here on, a forest that has several jobs is faster by itself, and a grid is worth thinning.
_MANY_ROWS = 5_000


def is_forest(model: Any, data: Dataset) -> bool:
    """A subclass may predict in its own way, so it does not count."""
    return (
        type(model) in _FORESTS[data.task.name]
        and getattr(model, "n_outputs_", None) == 1
        and model.n_features_in_ == data.X.shape[1]
    )


class ForestAdapter(FunctionAdapter):
    """The adapter for a fitted forest, whose answer is the mean of its trees' answers."""

    def _observe(self, model: Any, X: Array, wanted: str) -> Observation:
        is_parallel = model.n_jobs not in (None, 1) and len(X) >= _MANY_ROWS
        if is_parallel or (rows := self._plain_rows(model, X)) is None:
            return super()._observe(model, X, wanted)
        trees = [own.tree_ for own in model.estimators_]
        distinct, copies = _distinct(rows, trees)
        total = trees[0].predict(distinct)
        for tree in trees[1:]:
            total += tree.predict(distinct)
        mean = total.reshape(len(distinct), -1)[copies] / len(trees)
        if not self.classes():
            return Observation(mean)
        return agreeing(Observation(mean, "softmax"), lambda own: mean[own].argmax(axis=1))

    def _plain_rows(self, model: Any, X: Array) -> Array | None:
        """The rows as trees take them. Rows with text or gaps are left to the forest itself."""
        try:
            rows = np.asarray(as_fitted(model, X, self._data), dtype=np.float32)
        except (TypeError, ValueError):
            return None
        return rows if np.isfinite(rows).all() else None


def _distinct(rows: Array, trees: list[Any]) -> tuple[Array, Array | slice]:
    """Rows that no split separates get the same answer. Give one of each group, and the groups."""
    if len(rows) < _MANY_ROWS or rows.shape[1] != 2:
        return rows, slice(None)
    features = np.concatenate([tree.feature for tree in trees])
    splits = np.concatenate([tree.threshold for tree in trees])
    across, up = (np.sort(splits[features == n]).searchsorted(rows[:, n]) for n in (0, 1))
    _, firsts, copies = np.unique(up * len(splits) + across, True, True)
    return rows[firsts], copies
