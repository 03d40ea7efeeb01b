"""The adapters that need no framework: for functions and predictors, and for a Network."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network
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
from mlpviz.recording.side_effects import random_states_kept

_REMEDY = "It must take an array of shape (rows, features) and give one result for each row."
_ENDINGS = {"predict_proba": "softmax", "decision_function": "linear"}


class FunctionAdapter:
    """The adapter for functions, and for objects with `predict_proba`.

    A function's state cannot be copied, so its outputs at `places` are kept, to detect a change.
    """

    framework = "Python"

    def __init__(self, model: Any, data: Dataset, places: Array) -> None:
        self._model, self._data, self._places = model, data, places
        names = ("predict", "__call__") if data.is_regression else (*_ENDINGS, "__call__")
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
            rows = in_form(form, getattr(model, "__self__", model), X, self._data.feature_names)
            if form[1]:
                rows = rows.to(sys.modules["torch"].get_default_dtype())
            result = getattr(model, self._method)(rows)
            if isinstance(result, tuple | dict):
                result = among_results(result, self._data)[0]
            ending = _ENDINGS.get(self._method) or _ENDINGS.get(getattr(model, "__name__", ""))
            return Observation(as_floats(result), ending)

        return self._forms.feed(X, attempt)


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
