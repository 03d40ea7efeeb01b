"""The adapter for scikit-learn's multilayer perceptrons, alone or at the end of a Pipeline."""

import copy
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.base.random_states import random_states_kept
from mlpviz.data.dataset import Dataset
from mlpviz.network.activations import activation
from mlpviz.recording.adapter import HiddenLayer, Observation, Observer
from mlpviz.recording.affine import Affine, affine_of
from mlpviz.recording.chain import Chain, DenseLayer
from mlpviz.recording.rows import InputFormSearch, as_fitted, as_floats, where_defined
from mlpviz.recording.scalers import TargetScaler

_REMEDY = "Give the Dataset the columns that you fit on. Every step must accept any number in them."


def split(estimator: Any) -> tuple[list[Any], Any]:
    """The transformers, and the final estimator."""
    if isinstance(estimator, TransformedTargetRegressor):
        return split(getattr(estimator, "regressor_", estimator.regressor))
    if not isinstance(estimator, Pipeline):
        return [], estimator
    steps, last = split(estimator.steps[-1][1])
    # This leaves out "passthrough", and samplers, which act only during a fit.
    return [step for _, step in estimator.steps[:-1] if hasattr(step, "transform")] + steps, last


def target_transformer(estimator: Any) -> Any:
    """The fitted transformer of the targets, if there is one."""
    if isinstance(estimator, Pipeline):
        return target_transformer(estimator.steps[-1][1])
    is_wrapped = isinstance(estimator, TransformedTargetRegressor)
    return getattr(estimator, "transformer_", None) if is_wrapped else None


def is_mlp(estimator: Any) -> bool:
    return isinstance(split(estimator)[1], MLPClassifier | MLPRegressor)


class SklearnAdapter:
    """The adapter for an MLP. `settled` says that its transformers will not change any more."""

    framework = "scikit-learn"

    def __init__(self, estimator: Any, data: Dataset, settled: bool = False) -> None:
        self._estimator, self._data, self._settled = estimator, data, settled
        self._forms = InputFormSearch([None], _REMEDY)
        self._scaler: list[Affine | None] = []
        self._targets: TargetScaler | None = None
        self._current: Any = None

    @property
    def mlp(self) -> Any:
        return split(self._estimator)[1]

    def copy_state(self) -> tuple[list[Any], Any]:
        steps, mlp = self._parts()
        twin = copy.copy(mlp)
        twin.coefs_ = [matrix.copy() for matrix in mlp.coefs_]  # Training changes them in place.
        twin.intercepts_ = [bias.copy() for bias in mlp.intercepts_]
        return steps if self._settled else copy.deepcopy(steps), twin

    @contextmanager
    def eval_mode(self, state: Any = None) -> Iterator[Observer]:
        steps, self._current = state or self._parts()
        with random_states_kept():
            yield partial(self._observe, steps, self._current)

    def has_finite_weights(self) -> bool:
        return all(np.isfinite(a).all() for a in self._current.coefs_ + self._current.intercepts_)

    def classes(self) -> list[Any] | None:
        labels = getattr(self._current, "classes_", None)
        return None if labels is None else list(labels.tolist())

    def _parts(self) -> tuple[list[Any], Any]:
        steps, mlp = split(self._estimator)
        if not hasattr(mlp, "coefs_"):
            raise MlpvizError(
                f"This {type(mlp).__name__} has no weights yet. Call the recorder after the first "
                "partial_fit, or let mlpviz.record_fit run the whole fit."
            )
        task = "regression" if isinstance(mlp, MLPRegressor) else "classification"
        if task != self._data.task.name:
            raise MlpvizError(f"{type(mlp).__name__} needs Dataset(X, y, task={task!r}).")
        return steps, mlp

    def _observe(self, steps: list[Any], mlp: Any, X: Array, wanted: str) -> Observation:
        def transform(X: Array) -> Array:
            rows = as_fitted(steps[0] if steps else mlp, X.copy(), self._data)
            for step in steps:
                rows = step.transform(rows)
            return as_floats(rows)

        def attempt(_: None) -> Observation:
            inputs = where_defined(transform, X, self._data.X)
            defined = np.isfinite(inputs).all(axis=1)
            inputs[~defined] = 0
            outputs = _predict(mlp, inputs)
            outputs[~defined] = np.nan
            name = activation(mlp.activation).name
            pairs = zip(mlp.coefs_, mlp.intercepts_, strict=True)
            layers = [DenseLayer(matrix, bias, name) for matrix, bias in pairs]
            hidden = list(_hidden(layers[:-1], inputs)) if wanted == "hidden" else []
            chain = None
            if "chain" in wanted and mlp.out_activation_ != "exp":
                if not (self._settled and self._scaler):
                    self._scaler = [affine_of(transform, X, self._data.coding if steps else None)]
                layers[-1] = layers[-1]._replace(activation=activation(mlp.out_activation_).name)
                if scaler := self._scaler[0]:
                    unmoved = not steps and not scaler.mixes
                    chain = Chain(None if unmoved else scaler, tuple(layers))
            return Observation(outputs, "softmax", chain, hidden)

        seen = self._forms.feed(X, attempt)
        if (transformer := target_transformer(self._estimator)) is None:
            return seen
        if self._targets is None or not self._settled:
            self._targets = TargetScaler(transformer, self._data)
        return self._targets.undone(seen)


def _predict(mlp: Any, inputs: Array) -> Array:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        method = mlp.predict if isinstance(mlp, MLPRegressor) else mlp.predict_proba
        return as_floats(method(inputs))


def _hidden(layers: list[DenseLayer], values: Array) -> Iterator[HiddenLayer]:
    for weights, bias, name in layers:
        sums = values @ weights + bias
        yield HiddenLayer(sums, name)
        values = activation(name).value(sums)
