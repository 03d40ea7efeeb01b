"""The adapter for models that can only be asked: functions, and objects with `predict_proba`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.dataset import Dataset
from mlpviz.recording.feeding import Feeder, among_results
from mlpviz.recording.fitted import Form, as_floats, copied, forms_for, in_form
from mlpviz.recording.model import Observation, Observer
from mlpviz.recording.randomness import RandomStatesKept

_REMEDY = "It must take an array of shape (rows, features) and give one result for each row."
_ENDINGS = {"predict_proba": "softmax", "decision_function": "linear"}


class FunctionModel:
    """A function's state cannot be copied, so its outputs at `places` stand witness to it."""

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
        self._feeder = Feeder(forms_for(data), _REMEDY)

    def remember(self) -> tuple[Any, Array]:
        twin = copied(self._model)
        with _undisturbed():
            return twin, self._observe(self._model, self._places, "").outputs

    @contextmanager
    def lend(self, state: Any = None) -> Iterator[Observer | None]:
        model, witness = state or (self._model, None)
        observe = partial(self._observe, model)
        with _undisturbed():
            lost = witness is not None and not np.array_equal(
                observe(self._places, "").outputs, witness, equal_nan=True
            )
            yield None if lost else observe

    def has_finite_weights(self) -> bool:
        return True

    def classes(self) -> list[Any] | None:
        labels = getattr(getattr(self._model, "__self__", self._model), "classes_", None)
        return None if labels is None else list(np.asarray(labels).tolist())

    def _observe(self, model: Any, X: Array, wanted: str) -> Observation:
        def attempt(form: Form) -> Observation:
            rows = in_form(form, getattr(model, "__self__", model), X, self._data.feature_names)
            if form[1]:
                rows = rows.to(sys.modules["torch"].get_default_dtype())
            result = getattr(model, self._method)(rows)
            if isinstance(result, tuple | dict):
                result = among_results(result, self._data)[0]
            ending = _ENDINGS.get(self._method) or _ENDINGS.get(getattr(model, "__name__", ""))
            return Observation(as_floats(result), ending)

        return self._feeder.feed(X, attempt)


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Any PyTorch module that the function calls is lent, just as a recorded module is."""
    with ExitStack() as undo:
        undo.enter_context(RandomStatesKept())
        if "torch" in sys.modules:
            from mlpviz.recording.torch_state import lending_on_call

            undo.enter_context(lending_on_call())
        yield
