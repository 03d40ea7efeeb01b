"""The user's own scaler, which stands between the Dataset's units and the model's."""

import copy
import sys
from contextlib import suppress
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.dataset import Dataset
from mlpviz.recording.affine import affine_of
from mlpviz.recording.feeding import Feeder, row_shapes
from mlpviz.recording.fitted import as_fitted, as_floats, where_defined
from mlpviz.recording.model import Observation


def check_scaler(scale: Any) -> None:
    if scale is not None and (
        isinstance(scale, type) or not (hasattr(scale, "transform") or callable(scale))
    ):
        raise MlpvizError(
            f"{option('scale')} must be a fitted scaler with transform, or a function from raw "
            f"rows to the model's inputs; got {scale!r}."
        )


class Scaler:
    """`affine` is the scaler as numbers, or None if it bends."""

    def __init__(self, scale: Any, data: Dataset, places: Array) -> None:
        self._scale, self._data = scale, data
        with suppress(
            Exception
        ):  # A copy is safe from a later refit, but not every object has one.
            self._scale = copy.deepcopy(scale)
        as_tensor = (False, True) if "torch" in sys.modules else (False,)
        forms = [(shape, tensor) for shape in row_shapes(data) for tensor in as_tensor]
        self._feeder = Feeder(forms, "Fit the scaler first, on the Dataset's columns.", "scaler")
        self._transform(data.X[:8])
        self.affine = affine_of(self._transform, places)

    def __call__(self, X: Array) -> Array:
        return self.affine(X) if self.affine else where_defined(self._transform, X, self._data.X)

    def _transform(self, X: Array) -> Array:
        def attempt(form: tuple[tuple[int, ...], bool]) -> Observation:
            rows = as_fitted(self._scale, X.copy(), self._data.feature_names)
            if isinstance(rows, np.ndarray):
                rows = rows.reshape(len(X), *form[0])
            rows = sys.modules["torch"].tensor(rows) if form[1] else rows
            scaled = as_floats(getattr(self._scale, "transform", self._scale)(rows))
            return Observation(scaled.reshape(len(scaled), -1))

        return self._feeder.feed(X, attempt).outputs
