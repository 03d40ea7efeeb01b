"""The adapters that need no framework: for functions and predictors, and for a Network."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.base.random_states import random_states_kept
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network, decide, top_two
from mlpviz.recording.adapter import HiddenLayer, Observation, Observer
from mlpviz.recording.affine import Affine
from mlpviz.recording.chain import Chain, DenseLayer
from mlpviz.recording.conventions import conventions_for
from mlpviz.recording.probabilities import kind_of, read_as
from mlpviz.recording.rows import (
    InputForm,
    InputFormSearch,
    as_floats,
    call_in_form,
    copied,
    forms_for,
    integer_forms_for,
)
from mlpviz.recording.side_effects import contents_kept
from mlpviz.recording.unsupervised import groups_of

_REMEDY = "It must take an array of shape (rows, features) and give one result for each row."
_CLOSEST_ROWS, _MANY_ROWS = 256, 2_000
_TIED = 1e-6
_LEAD = 1.05  # Just enough not to count as undecided.
_ENDINGS = {"predict_proba": "softmax", "decision_function": "linear"}


class FunctionAdapter:
    """The adapter for functions, and for objects with `predict_proba`.

    A function's state cannot be copied, so its outputs at `places` are kept, to detect a change.
    A model that has `groups`, outliers or clusters, is observed in its own terms.
    """

    framework = "Python"

    def __init__(self, model: Any, data: Dataset, places: Array) -> None:
        if _scores_pairs(model, data):
            model = _owner(model).predict
        self._model, self._data, self._places = model, data, places
        self.groups = groups_of(model, data)
        names = conventions_for(data.task).methods
        self._method = next((name for name in names if hasattr(model, name)), "")
        if not self._method or isinstance(model, type):
            given = f"the class {model.__name__}" if self._method else type(model).__name__
            raise MlpvizError(
                f"Cannot record {given}. Give a PyTorch, Keras, Flax or Equinox model, a fitted "
                f"scikit-learn model, an object with {names[0]}, or a function from rows to "
                "predictions."
            )
        if type(_owner(model)).__module__.startswith("sklearn."):
            self.framework = "scikit-learn"
        self._forms = InputFormSearch(
            forms_for(data), _REMEDY, integer_forms=integer_forms_for(data)
        )
        self._labels = self.classes() or data.classes

    def copy_state(self) -> tuple[Any, Array]:
        twin = copied(self._model)
        with _without_side_effects(self._model):
            return twin, self._observe(self._model, self._places, "").outputs

    @contextmanager
    def eval_mode(self, state: Any = None) -> Iterator[Observer | None]:
        model, earlier = state or (self._model, None)
        observe = partial(self._observe, model)
        with _without_side_effects(model):
            lost = earlier is not None and not np.array_equal(
                observe(self._places, "").outputs, earlier, equal_nan=True
            )
            yield None if lost else observe

    def has_finite_weights(self) -> bool:
        return True

    def classes(self) -> list[Any] | None:
        labels = getattr(_owner(self._model), "classes_", None)
        return None if labels is None else list(np.asarray(labels).tolist())

    def _observe(self, model: Any, X: Array, wanted: str) -> Observation:
        def attempt(form: InputForm) -> Observation:
            call = partial(call_in_form, form=form, owner=_owner(model), X=X, data=self._data)
            result = call(getattr(model, self._method))
            if self.groups:
                return Observation(as_floats(result))
            ending = _ENDINGS.get(self._method) or _ENDINGS.get(getattr(model, "__name__", ""))
            if (chosen := self._class_indices(result)) is not None:
                return Observation(np.eye(len(self._labels))[chosen], "softmax")
            seen = Observation(as_floats(result), ending, rounding=_rounding_of(result))
            if not (ending and hasattr(_owner(model), "predict") and self.classes()):
                return seen
            predict = _owner(model).predict
            return agreeing(seen, lambda rows: self._class_indices(call(predict, X=X[rows]), True))

        return self._forms.feed(X, attempt)

    def _class_indices(self, result: Array, are_labels: bool = False) -> Array | None:
        """Each row's output column, if the result is labels and not scores."""
        values = result.squeeze()
        if not conventions_for(self._data.task).gives_labels or values.ndim > 1:
            return None
        found, inverse = np.unique(values.reshape(-1), return_inverse=True)
        # A 0 or a 1 could be a probability too.
        are_labels |= getattr(self._model, "__name__", self._method) == "predict"
        are_labels |= found.dtype.kind != "f" or bool((found > 1).any())
        if not are_labels or not set(found.tolist()) <= set(self._labels):
            return None
        return np.array([self._labels.index(label) for label in found.tolist()])[inverse]


def _owner(model: Any) -> Any:
    """The object behind a method."""
    return getattr(model, "__self__", model)


def _scores_pairs(model: Any, data: Dataset) -> bool:
    """Whether it would be asked for one-against-one scores, which are not one for each class."""
    owner = _owner(model)
    fitted = getattr(owner, "best_estimator_", owner)
    if len(data.classes) < 3 or not hasattr(fitted, "get_params") or isinstance(fitted, type):
        return False
    usual = "predict_proba" if hasattr(model, "predict_proba") else "decision_function"
    return getattr(model, "__name__", usual) == "decision_function" and any(
        name.endswith("decision_function_shape") and value == "ovo"
        for name, value in fitted.get_params().items()
    )


def _rounding_of(result: Array) -> float:
    return float(np.finfo(result.dtype if result.dtype.kind == "f" else float).eps)


def agreeing(seen: Observation, predict: Callable[[Array], Array | None]) -> Observation:
    """A model's own `predict` settles ties and thresholds. There, its choice leads by a little.

    Of very many rows it gets the closest calls first, and the rest only if it differs beyond ties.
    """
    columns = seen.outputs.reshape(len(seen.outputs), -1)
    shares = read_as(kind_of(columns, seen.ending) or "logits", columns)
    leads = np.subtract(*top_two(shares.T))
    first = len(leads) if len(leads) <= _MANY_ROWS else _CLOSEST_ROWS + (leads < _TIED).sum()
    for rows in filter(len, np.split(np.argsort(leads), [first])):
        chosen = predict(rows)
        if chosen is None or chosen.max() >= shares.shape[1]:
            return seen
        differs = decide(shares[rows]) != chosen
        shares[rows[differs], chosen[differs]] = _LEAD * shares[rows[differs]].max(axis=1)
        if (leads[rows[differs]] < _TIED).all():
            break
    return Observation(shares / shares.sum(axis=1, keepdims=True), "softmax")


@contextmanager
def _without_side_effects(model: Any) -> Iterator[None]:
    """Any PyTorch module that the function calls is put in eval mode, as a recorded module is."""
    with ExitStack() as undo:
        undo.enter_context(random_states_kept())
        # A hand-written forward pass keeps its values on `self`, for the backward pass.
        if type(namespace := getattr(_owner(model), "__dict__", None)) is dict:
            held = [value for value in namespace.values() if type(value) in (dict, list)]
            undo.enter_context(contents_kept([namespace, *held]))
        if "torch" in sys.modules:
            from mlpviz.recording.torch.state import eval_mode_on_call

            undo.enter_context(eval_mode_on_call())
        yield


class NetworkAdapter:
    """The adapter for mlpviz's own networks, which never change."""

    framework = "mlpviz"

    def __init__(self, network: Network) -> None:
        self.network = network

    def copy_state(self) -> Network:
        return self.network

    def eval_mode(self, state: Any = None) -> AbstractContextManager[Observer]:
        return nullcontext(self._observe)

    def has_finite_weights(self) -> bool:
        return True

    def classes(self) -> None:
        return None

    def _observe(self, X: Array, wanted: str) -> Observation:
        network, inputs = self.network, self.network.input_map
        result = network.forward(X)
        layers = tuple(map(DenseLayer, network.weights, network.biases, network.activations))
        scaling = Affine(1 / inputs.scale, -inputs.center / inputs.scale)
        chain = None if inputs.terms or inputs.has_categories else Chain(scaling, layers)
        hidden = list(map(HiddenLayer, result.sums[:-1], network.activations))
        return Observation(network.read_out(result), "softmax", chain, hidden)
