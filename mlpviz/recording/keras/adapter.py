"""The adapter for Keras 3 models, on any back end."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import dropwhile
from typing import Any, NamedTuple

import keras
import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.random_states import random_states_kept
from mlpviz.data.dataset import Dataset
from mlpviz.recording.adapter import HiddenLayer, Observation, Observer
from mlpviz.recording.affine import affine_of
from mlpviz.recording.chain import RAMP, Chain, identify_activation, identify_on_ramp
from mlpviz.recording.keras.inputs import InputMaker, input_search
from mlpviz.recording.rows import among_results, as_floats
from mlpviz.recording.side_effects import contents_kept, find_containers

_ROUNDING = {"float16": 2.0**-10, "bfloat16": 2.0**-7, "float64": 2.0**-52}
_ACTIVATIONS = ("Activation", "ReLU", "LeakyReLU", "Softmax", "Lambda")
_SCALINGS = ("BatchNormalization", "Normalization", "Rescaling")
_ENDINGS = ("softmax", "log_sigmoid")


class KerasAdapter:
    """The adapter for Keras models."""

    framework = "Keras"

    def __init__(self, model: Any, data: Dataset) -> None:
        self.model, self._data = model, data
        self._forms = input_search(model, data)

    def copy_state(self) -> Any:
        values = [(weight, keras_numbers(weight.value)) for weight in self.model.weights]
        namespaces = [vars(layer) for layer in _layers(self.model)]
        return values, namespaces, [names.copy() for names in namespaces]

    @contextmanager
    def eval_mode(self, state: Any = None) -> Iterator[Observer]:
        values, namespaces, contents = state or ((), (), ())
        with random_states_kept(), _without_gradients():
            if not self.model.built:  # Its first call makes the weights, which must stay.
                self._forms.feed(self._data.X[:2], partial(self._build, self._data.X[:2]))
                # Now that it is built, the model can say which type its input has.
                self._forms = input_search(self.model, self._data)
            with (
                contents_kept(namespaces, contents),
                contents_kept(_holdings(self.model)),
                keras.StatelessScope(values),  # Drops every update to a variable.
            ):
                _use_full_precision(self.model)
                yield self._observe

    def has_finite_weights(self) -> bool:
        return all(np.isfinite(keras_numbers(weight.value)).all() for weight in self.model.weights)

    def classes(self) -> None:
        return None

    def inputs_for(self, X: Array) -> Any:
        """The rows in the form that the model has accepted before."""
        return self._forms.found(X)

    def _build(self, X: Array, make_inputs: InputMaker) -> Observation:
        return Observation(keras_numbers(self._predictions(make_inputs(X))))

    def _predictions(self, inputs: Any) -> Any:
        result = self.model(inputs, training=False)
        is_several = isinstance(result, list | tuple | dict)
        return among_results(result, self._data)[0] if is_several else result

    def _observe(self, X: Array, wanted: str) -> Observation:
        parts = leaves(self.model)

        def run(inputs: Any) -> tuple[list[LayerCall], Any]:
            with calls_of(parts) as calls:
                return calls, self._predictions(inputs)

        def chain_to_first_dense(make_inputs: InputMaker) -> Chain | None:
            """What the model does to its columns on the way, if that is only to scale and join."""

            def dense_inputs(rows: Array) -> Array:
                calls, _ = run(make_inputs(rows))
                return keras_numbers(_from_first_dense(calls)[0].inputs).reshape(len(rows), -1)

            coding = self._data.coding if any(self._data.categories) else None
            found = affine_of(dense_inputs, X, coding)
            return None if found is None else Chain(found)

        def attempt(make_inputs: InputMaker) -> Observation:
            inputs = make_inputs(X)
            calls, result = run(inputs)
            first, *others = keras.tree.flatten(inputs)
            chain = Chain() if "chain" in wanted else None
            if others and (later := _from_first_dense(calls)):
                # Several inputs are followed from the place where they have become one tensor.
                first, calls = later[0].inputs, later
                chain = chain and chain_to_first_dense(make_inputs)
            chain, hidden, ending = _read_calls(first, calls, result, wanted, chain)
            types = [keras.backend.standardize_dtype(first.dtype)]
            types += [layer.compute_dtype for layer in parts]
            rounding = max(_ROUNDING.get(name, 2.0**-23) for name in types)
            seen = Observation(keras_numbers(result), ending, chain, hidden, rounding)
            has_norm = any(isinstance(layer, keras.layers.BatchNormalization) for layer in parts)
            return seen._replace(has_batch_norm=has_norm)

        return self._forms.feed(X, attempt)


def _use_full_precision(model: Any) -> None:
    """Make layers of mixed precision compute in the type of their weights.

    In 16 bits, rounding would hide which activation or scaling a layer applies.
    """
    for layer in _layers(model):
        if layer.dtype_policy.name.startswith("mixed_"):
            layer.dtype_policy = layer.variable_dtype


def _from_first_dense(calls: list[LayerCall]) -> list[LayerCall]:
    return list(dropwhile(lambda call: not isinstance(call.layer, keras.layers.Dense), calls))


@contextmanager
def calls_of(layers: list[Any]) -> Iterator[list[LayerCall]]:
    """The layers in the order in which they really run, which is not always the declared one."""
    calls: list[LayerCall] = []

    def watched(layer: Any, call: Any) -> Any:
        def watching(*args: Any, **kwargs: Any) -> Any:
            result = call(*args, **kwargs)
            calls.append(LayerCall(layer, args[0] if args else None, result))
            return result

        return watching

    with contents_kept([vars(layer) for layer in layers]):
        for layer in layers:
            vars(layer)["call"] = watched(layer, layer.call)
        yield calls


def _layers(layer: Any) -> list[Any]:
    return list(layer._flatten_layers())


def leaves(model: Any) -> list[Any]:
    """The layers that hold no other layers."""
    return [layer for layer in _layers(model) if len(_layers(layer)) == 1]


def _holdings(model: Any) -> list[Any]:
    namespaces = [vars(layer) for layer in _layers(model)]
    containers: dict[int, Any] = {}
    public = [value for names in namespaces for key, value in names.items() if key[0] != "_"]
    find_containers(public, containers, {})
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


class LayerCall(NamedTuple):
    """One call of a Keras layer."""

    layer: Any
    inputs: Any
    result: Any


class LayerStep(NamedTuple):
    """A `dense` layer, a `scaling`, an `activation` (with its name), or some `other` operation."""

    kind: str
    layer: Any = None
    inputs: Any = None
    name: str | None = None


def _read_calls(
    inputs: Any, calls: list[LayerCall], result: Any, wanted: str, chain: Chain | None
) -> tuple[Chain | None, list[HiddenLayer], str | None]:
    """The chain, continued through these calls; the hidden layers; and the last activation."""
    layers: list[HiddenLayer] = []
    ending: str | None = "linear"
    for kind, layer, given, name in _steps(inputs, calls, result):
        if kind == "dense":
            weights = keras_numbers(layer.kernel)
            bias = keras_numbers(layer.bias) if layer.use_bias else np.zeros(weights.shape[1])
            chain = chain and chain.dense(weights, bias)
            if wanted == "hidden":
                values = keras_numbers(given)
                layers.append(HiddenLayer((values @ weights + bias).reshape(len(values), -1)))
            ending = "linear"
        elif kind == "activation" and name:
            chain = chain and chain.activated(name)
            if layers and layers[-1].activation == "linear" and name not in _ENDINGS:
                layers[-1] = _activated(layers[-1], given, name)
            ending = name
        elif kind == "scaling":
            chain = chain and chain.scaled(*_scaling(layer, given))
            ending = ending if ending == "linear" else None
        else:
            adds = isinstance(layer, keras.layers.Add) and ending == "linear"
            chain, ending = None, "linear" if adds else None
    return chain, layers[:-1], ending


def keras_numbers(tensor: Any) -> Array:
    return as_floats(tensor if hasattr(tensor, "detach") else keras.ops.convert_to_numpy(tensor))


def _steps(inputs: Any, calls: list[LayerCall], result: Any) -> Iterator[LayerStep]:
    previous = inputs
    for layer, given, made in calls:
        yield from _between(previous, given)
        kind = type(layer).__name__
        if isinstance(layer, keras.layers.Dense):
            yield LayerStep("dense", layer, given)
            yield from _activation(layer.activation, None)
        elif kind in _SCALINGS:
            yield LayerStep("scaling", layer, given)
        elif kind in _ACTIVATIONS:
            function = layer.activation if kind == "Activation" else layer
            yield from _activation(function, given)
        else:
            yield from _between(given, made, layer)
        previous = made
    yield from _between(previous, result)


def _activation(function: Any, inputs: Any) -> Iterator[LayerStep]:
    name: str | None = "softmax"
    softmaxes = (keras.activations.softmax, keras.activations.log_softmax)
    if function not in softmaxes and not isinstance(function, keras.layers.Softmax):
        try:
            ramp = keras.ops.convert_to_tensor(RAMP, "float32")
            name = identify_on_ramp(keras_numbers(getattr(function, "call", function)(ramp)))
        except Exception:  # A Lambda may need the real shape, and then it is no activation.
            name = None
    if name != "linear":
        yield LayerStep("activation" if name else "other", None, inputs, name)


def _between(before: Any, after: Any, layer: Any = None) -> Iterator[LayerStep]:
    """What was done outside any known layer, judged by the values that went in and came out."""
    if before is after:
        return
    name = None
    if keras.ops.is_tensor(before) and keras.ops.is_tensor(after) and len(after.shape):
        # A layer casts its input to its own type, and that rounding is not an operation.
        rounded = keras.ops.cast(before, after.dtype) if _is_float(after) else before
        z, a = keras_numbers(rounded), keras_numbers(after)
        name = identify_activation(z.reshape(len(z), -1), a.reshape(len(a), -1))
    if name != "linear":
        yield LayerStep("activation" if name else "other", layer, before, name)


def _is_float(tensor: Any) -> bool:
    return bool(keras.backend.is_float_dtype(tensor.dtype))


def _activated(layer: HiddenLayer, inputs: Any, name: str) -> HiddenLayer:
    """An activation that stands apart sees the sums after any normalisation."""
    sums = layer.sums if inputs is None else keras_numbers(inputs).reshape(len(layer.sums), -1)
    return HiddenLayer(sums, name) if sums.shape == layer.sums.shape else layer


def _scaling(layer: Any, inputs: Any) -> tuple[Array, Array]:
    """Each unit's gain and shift. The long stride keeps float32 rounding out of the gain."""
    stride = 2.0**20 if layer.compute_dtype in ("float32", "float64") else 2.0**4
    probe = np.zeros((2, *inputs.shape[1:]))
    probe[1] = stride
    result = layer.call(keras.ops.convert_to_tensor(probe, layer.compute_dtype))
    shift, moved = keras_numbers(result).reshape(2, -1)
    return (moved - shift) / stride, shift
