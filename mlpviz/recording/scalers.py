"""The user's scalers, between the Dataset's units and the model's."""

import warnings
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.dataset import Dataset
from mlpviz.recording.adapter import Observation
from mlpviz.recording.affine import Affine, Transform, affine_of
from mlpviz.recording.rows import (
    InputForm,
    InputFormSearch,
    as_floats,
    call_in_form,
    copied,
    forms_for,
    where_defined,
)


def check_scaler(name: str, scale: Any) -> None:
    if scale is not None and (
        isinstance(scale, type) or not (hasattr(scale, "transform") or callable(scale))
    ):
        raise MlpvizError(
            f"{name} must be a fitted scaler with transform, or a function from the Dataset's "
            f"values to the model's; got {scale!r}."
        )


class Scaler:
    """The scaler of the inputs. `affine` is that as numbers, or None if it is not affine."""

    def __init__(self, scale: Any, data: Dataset, places: Array) -> None:
        self._scale, self._data = copied(scale), data
        remedy = "Fit the scaler first, on the Dataset's columns."
        self._forms = InputFormSearch(forms_for(data), remedy, "scaler")
        self._transform(data.X[:8])
        self.affine = affine_of(self._transform, places, data.coding)

    def __call__(self, X: Array, exactly: bool = False) -> Array:
        """`affine` is quicker, but it may turn a 3 into 2.9999. With `exactly` it is not used."""
        if self.affine and not (self.affine.coding or exactly):
            return self.affine(X)
        return where_defined(self._transform, X, self._data.X)

    def _transform(self, X: Array) -> Array:
        def attempt(form: InputForm) -> Observation:
            function = getattr(self._scale, "transform", self._scale)
            scaled = as_floats(call_in_form(function, form, self._scale, X, self._data))
            return Observation(scaled.reshape(len(scaled), -1))

        return self._forms.feed(X, attempt).outputs


class TargetScaler:
    """The way back from scaled targets. `affine` is that as numbers, if it can be."""

    def __init__(self, scale: Any, data: Dataset) -> None:
        if not data.task.allows("target_scale"):
            raise MlpvizError("target_scale is only for a regression. Remove it.")
        self._scale = copied(scale)
        targets = np.quantile(data.task.encoded(data.y), np.linspace(0, 1, 9), axis=0)
        forward = _on_a_column(getattr(self._scale, "transform", self._scale))
        try:
            scaled = forward(targets)
        except Exception as failure:  # Each library refuses in its own way.
            raise MlpvizError(
                f"target_scale failed on a column of targets ({failure}). Fit it first, on y."
            ) from failure
        if hasattr(scale, "inverse_transform"):
            line = affine_of(_on_a_column(self._scale.inverse_transform), scaled)
            self.affine = None if line and line.mixes else line
        elif (line := affine_of(forward, targets)) and not line.mixes and line.gain.all():
            self.affine = Affine(1 / line.gain, -line.shift / line.gain)
        else:
            raise MlpvizError(
                "A function as target_scale must have the form a * y + b. Give any other "
                "function with its inverse, as in FunctionTransformer(np.log, np.exp)."
            )

    def __call__(self, outputs: Array) -> Array:
        return (self.affine or _on_a_column(self._scale.inverse_transform))(outputs)

    def undone(self, seen: Observation) -> Observation:
        """The observation in the targets' own units."""
        line, chain = self.affine, seen.chain
        if chain and line:  # A gain for each target is no sign of BatchNorm.
            chain = chain.scaled(line.gain, line.shift)._replace(is_rescaled=chain.is_rescaled)
        else:
            chain = None
        return seen._replace(outputs=self(seen.outputs.reshape(len(seen.outputs), -1)), chain=chain)


def _on_a_column(function: Any) -> Transform:
    def apply(column: Array) -> Array:
        is_finite = np.isfinite(column)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "X does not have valid feature names")
            result = as_floats(function(np.where(is_finite, column, 0))).reshape(column.shape)
        return np.where(is_finite, result, np.nan)

    return apply
