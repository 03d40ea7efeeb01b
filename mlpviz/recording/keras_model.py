"""The adapter for Keras 3 models, on any back end."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import keras
import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.dataset import Dataset
from mlpviz.recording import attributes, keras_layers
from mlpviz.recording.feeding import Feeder, among_results, row_shapes
from mlpviz.recording.keras_layers import Call, numbers
from mlpviz.recording.model import Observation, Observer
from mlpviz.recording.randomness import RandomStatesKept

_REMEDY = "Give the Dataset the rows that you pass to fit."
_ROUNDING = {"float16": 2.0**-10, "bfloat16": 2.0**-7, "float64": 2.0**-52}


class KerasModel:
    framework = "Keras"

    def __init__(self, model: Any, data: Dataset) -> None:
        self._model, self._data = model, data
        declared = getattr(model, "input_shape", None)
        fixed = isinstance(declared, tuple) and None not in declared[1:]
        self._feeder = Feeder([declared[1:]] if fixed else row_shapes(data), _REMEDY)  # type: ignore[index]

    def remember(self) -> Any:
        values = [(weight, numbers(weight.value)) for weight in self._model.weights]
        namespaces = [vars(layer) for layer in _layers(self._model)]
        return values, namespaces, [names.copy() for names in namespaces]

    @contextmanager
    def lend(self, state: Any = None) -> Iterator[Observer]:
        values, namespaces, contents = state or ((), (), ())
        with RandomStatesKept(), _without_gradients():
            if not self._model.built:  # Its first call makes the weights, which must stay.
                self._model(self._data.X[:1], training=False)
            with (
                attributes.contents_kept(namespaces, contents),
                attributes.contents_kept(_holdings(self._model)),
                keras.StatelessScope(values),  # Drops every update to a variable.
            ):
                yield self._observe

    def has_finite_weights(self) -> bool:
        return all(np.isfinite(numbers(weight.value)).all() for weight in self._model.weights)

    def classes(self) -> None:
        return None

    def _observe(self, X: Array, wanted: str) -> Observation:
        leaves = [layer for layer in _layers(self._model) if len(_layers(layer)) == 1]

        def attempt(shape: tuple[int, ...]) -> Observation:
            inputs = keras.ops.convert_to_tensor(X.reshape(len(X), *shape), self._model.dtype)
            with _calls_of(leaves) as calls:
                result = self._model(inputs, training=False)
            if isinstance(result, list | tuple | dict):
                result = among_results(result, self._data)[0]
            chain, hidden, ending = keras_layers.read(inputs, calls, result, wanted)
            rounding = max(_ROUNDING.get(layer.compute_dtype, 2.0**-23) for layer in leaves)
            return Observation(numbers(result), ending, chain, hidden, rounding)

        return self._feeder.feed(X, attempt)


@contextmanager
def _calls_of(layers: list[Any]) -> Iterator[list[Call]]:
    """The layers in the order in which they really run, which is not always the declared one."""
    calls: list[Call] = []

    def watched(layer: Any, call: Any) -> Any:
        def watching(*args: Any, **kwargs: Any) -> Any:
            result = call(*args, **kwargs)
            calls.append(Call(layer, args[0] if args else None, result))
            return result

        return watching

    with attributes.contents_kept([vars(layer) for layer in layers]):
        for layer in layers:
            vars(layer)["call"] = watched(layer, layer.call)
        yield calls


def _layers(layer: Any) -> list[Any]:
    return list(layer._flatten_layers())


def _holdings(model: Any) -> list[Any]:
    namespaces = [vars(layer) for layer in _layers(model)]
    containers: dict[int, Any] = {}
    public = [value for names in namespaces for key, value in names.items() if key[0] != "_"]
    attributes.search(public, containers, {})
    # Each call clears the losses that layers have added, and adds its own.
    losses = [
        names[key] for names in namespaces for key in ("_losses", "_loss_ids") if key in names
    ]
    return [*namespaces, *containers.values(), *losses]


def _without_gradients() -> Any:
    if keras.backend.backend() != "torch":
        return nullcontext()
    import torch

    return torch.no_grad()
