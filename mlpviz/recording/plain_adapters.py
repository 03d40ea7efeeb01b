"""The adapters that need no framework: for functions and predictors, and for a Network."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.columns import to_numpy
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network, decide
from mlpviz.recording.adapter import (
    HiddenLayer,
    InputForm,
    InputFormSearch,
    Observation,
    Observer,
    among_results,
    as_floats,
    copied,
    forms_for,
    in_form,
)
from mlpviz.recording.chain import Affine, Chain, DenseLayer
from mlpviz.recording.probabilities import kind_of, read_as
from mlpviz.recording.side_effects import random_states_kept

_REMEDY = "It must take an array of shape (rows, features) and give one result for each row."
_LEAD = 1.05  # Just enough not to count as undecided.
_ENDINGS = {"predict_proba": "softmax", "decision_function": "linear"}


class FunctionAdapter:
    """The adapter for functions, and for objects with `predict_proba`.

    A function's state cannot be copied, so its outputs at `places` are kept, to detect a change.
    """

    framework = "Python"

    def __init__(self, model: Any, data: Dataset, places: Array) -> None:
        self._model, self._data, self._places = model, data, places
        names = (
            ("predict", "__call__") if data.is_regression else (*_ENDINGS, "__call__", "predict")
        )
        self._method = next((name for name in names if hasattr(model, name)), "")
        if not self._method or isinstance(model, type):
            given = f"the class {model.__name__}" if self._method else type(model).__name__
            raise MlpvizError(
                f"Cannot record {given}. Call rec(epoch, model) with a PyTorch or Keras model, a "
                f"fitted scikit-learn model, an object with {names[0]}, or a function from rows "
                "to predictions."
            )
        if type(model).__module__.startswith("sklearn."):
            self.framework = "scikit-learn"
        self._forms = InputFormSearch(forms_for(data), _REMEDY)
        self._labels = self.classes() or data.classes

    def copy_state(self) -> tuple[Any, Array]:
        twin = copied(self._model)
        with _without_side_effects():
            return twin, self._observe(self._model, self._places, "").outputs

    @contextmanager
    def eval_mode(self, state: Any = None) -> Iterator[Observer | None]:
        model, earlier = state or (self._model, None)
        observe = partial(self._observe, model)
        with _without_side_effects():
            lost = earlier is not None and not np.array_equal(
                observe(self._places, "").outputs, earlier, equal_nan=True
            )
            yield None if lost else observe

    def has_finite_weights(self) -> bool:
        return True

    def classes(self) -> list[Any] | None:
        labels = getattr(getattr(self._model, "__self__", self._model), "classes_", None)
        return None if labels is None else list(np.asarray(labels).tolist())

    def _observe(self, model: Any, X: Array, wanted: str) -> Observation:
        def attempt(form: InputForm) -> Observation:
            owner = getattr(model, "__self__", model)
            rows = in_form(form, owner, X, self._data)
            if form[1]:
                rows = rows.to(sys.modules["torch"].get_default_dtype())
            result = getattr(model, self._method)(rows)
            if isinstance(result, tuple | dict):
                result = among_results(result, self._data)[0]
            ending = _ENDINGS.get(self._method) or _ENDINGS.get(getattr(model, "__name__", ""))
            if (chosen := self._class_indices(result)) is not None:
                return Observation(np.eye(len(self._labels))[chosen], "softmax")
            seen = Observation(as_floats(result), ending)
            if ending and hasattr(owner, "predict") and hasattr(owner, "classes_"):
                chosen = self._class_indices(
                    owner.predict(in_form(form, owner, X, self._data)), True
                )
            return seen if chosen is None else _agreeing(seen, chosen)

        return self._forms.feed(X, attempt)

    def _class_indices(self, result: Any, are_labels: bool = False) -> Array | None:
        """Each row's output column, if the result is labels and not scores."""
        name = getattr(self._model, "__name__", self._method)
        if self._data.is_regression or hasattr(result, "detach"):
            return None
        values = to_numpy(result).squeeze()
        if values.ndim > 1:
            return None
        found, inverse = np.unique(values.reshape(-1), return_inverse=True)
        # A 0 or a 1 could be a probability too.
        are_labels |= name == "predict" or found.dtype.kind != "f" or bool((found > 1).any())
        if not are_labels or not set(found.tolist()) <= set(self._labels):
            return None
        return np.array([self._labels.index(label) for label in found.tolist()])[inverse]


def _agreeing(seen: Observation, chosen: Array) -> Observation:
    """A model's own `predict` settles ties and thresholds. There, its choice leads by a little."""
    columns = seen.outputs.reshape(len(chosen), -1)
    shares = read_as(kind_of(columns, seen.ending) or "logits", columns)
    rows = np.flatnonzero(decide(shares) != chosen)
    if chosen.max() >= shares.shape[1]:
        return seen
    shares[rows, chosen[rows]] = _LEAD * shares[rows].max(axis=1)
    return Observation(shares / shares.sum(axis=1, keepdims=True), "softmax")


@contextmanager
def _without_side_effects() -> Iterator[None]:
    """Any PyTorch module that the function calls is put in eval mode, as a recorded module is."""
    with ExitStack() as undo:
        undo.enter_context(random_states_kept())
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
