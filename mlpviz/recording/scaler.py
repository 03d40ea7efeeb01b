"""The user's own scaler, which stands between the Dataset's units and the model's."""

from typing import Any

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.dataset import Dataset
from mlpviz.recording.affine import affine_of
from mlpviz.recording.feeding import Feeder
from mlpviz.recording.fitted import Form, as_floats, copied, forms_for, in_form, where_defined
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
        self._scale, self._data = copied(scale), data
        remedy = "Fit the scaler first, on the Dataset's columns."
        self._feeder = Feeder(forms_for(data), remedy, "scaler")
        self._transform(data.X[:8])
        self.affine = affine_of(self._transform, places)

    def __call__(self, X: Array) -> Array:
        return self.affine(X) if self.affine else where_defined(self._transform, X, self._data.X)

    def _transform(self, X: Array) -> Array:
        def attempt(form: Form) -> Observation:
            rows = in_form(form, self._scale, X, self._data.feature_names)
            scaled = as_floats(getattr(self._scale, "transform", self._scale)(rows))
            return Observation(scaled.reshape(len(scaled), -1))

        return self._feeder.feed(X, attempt).outputs
