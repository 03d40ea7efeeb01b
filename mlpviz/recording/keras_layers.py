"""Read the layers that ran in one forward pass of a Keras model."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import keras
import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.recording.chain import Chain
from mlpviz.recording.curves import RAMP, name_of, name_on_ramp
from mlpviz.recording.fitted import as_floats
from mlpviz.recording.model import Hidden

_ACTIVATIONS = ("Activation", "ReLU", "LeakyReLU", "Softmax", "Lambda")
_SCALINGS = ("BatchNormalization", "Normalization", "Rescaling")
_ENDINGS = ("softmax", "log_sigmoid")


class Call(NamedTuple):
    layer: Any
    inputs: Any
    result: Any


class Step(NamedTuple):
    """A `dense` layer, a `scaling`, an `activation` (with its name), or some `other` operation."""

    kind: str
    layer: Any = None
    inputs: Any = None
    name: str | None = None


def read(
    inputs: Any, calls: list[Call], result: Any, wanted: str
) -> tuple[Chain | None, list[Hidden], str | None]:
    """The chain if there is one, the hidden layers, and the last activation."""
    chain = Chain() if "chain" in wanted else None
    layers: list[Hidden] = []
    ending: str | None = "linear"
    for kind, layer, given, name in _steps(inputs, calls, result):
        if kind == "dense":
            weights = numbers(layer.kernel)
            bias = numbers(layer.bias) if layer.use_bias else np.zeros(weights.shape[1])
            chain = chain and chain.dense(weights, bias)
            if wanted == "hidden":
                values = numbers(given)
                layers.append(Hidden((values @ weights + bias).reshape(len(values), -1)))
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


def numbers(tensor: Any) -> Array:
    return as_floats(tensor if hasattr(tensor, "detach") else keras.ops.convert_to_numpy(tensor))


def _steps(inputs: Any, calls: list[Call], result: Any) -> Iterator[Step]:
    previous = inputs
    for layer, given, made in calls:
        yield from _between(previous, given)
        kind = type(layer).__name__
        if isinstance(layer, keras.layers.Dense):
            yield Step("dense", layer, given)
            yield from _activation(layer.activation, None)
        elif kind in _SCALINGS:
            yield Step("scaling", layer, given)
        elif kind in _ACTIVATIONS:
            function = layer.activation if kind == "Activation" else layer
            yield from _activation(function, given)
        else:
            yield from _between(given, made, layer)
        previous = made
    yield from _between(previous, result)


def _activation(function: Any, inputs: Any) -> Iterator[Step]:
    name: str | None = "softmax"
    softmaxes = (keras.activations.softmax, keras.activations.log_softmax)
    if function not in softmaxes and not isinstance(function, keras.layers.Softmax):
        try:
            ramp = keras.ops.convert_to_tensor(RAMP, "float32")
            name = name_on_ramp(numbers(getattr(function, "call", function)(ramp)))
        except Exception:  # A Lambda may need the real shape, and then it is no activation.
            name = None
    if name != "linear":
        yield Step("activation" if name else "other", None, inputs, name)


def _between(before: Any, after: Any, layer: Any = None) -> Iterator[Step]:
    """What was done outside any known layer, judged by the values that went in and came out."""
    if before is after:
        return
    name = None
    if keras.ops.is_tensor(before) and keras.ops.is_tensor(after) and len(after.shape):
        z, a = numbers(before), numbers(after)
        name = name_of(z.reshape(len(z), -1), a.reshape(len(a), -1))
    if name != "linear":
        yield Step("activation" if name else "other", layer, before, name)


def _activated(layer: Hidden, inputs: Any, name: str) -> Hidden:
    """An activation that stands apart sees the sums after any normalisation."""
    sums = layer.sums if inputs is None else numbers(inputs).reshape(len(layer.sums), -1)
    return Hidden(sums, name) if sums.shape == layer.sums.shape else layer


def _scaling(layer: Any, inputs: Any) -> tuple[Array, Array]:
    """Each unit's gain and shift. The long stride keeps float32 rounding out of the gain."""
    stride = 2.0**20 if layer.compute_dtype in ("float32", "float64") else 2.0**4
    probe = np.zeros((2, *inputs.shape[1:]))
    probe[1] = stride
    result = layer.call(keras.ops.convert_to_tensor(probe, layer.compute_dtype))
    shift, moved = numbers(result).reshape(2, -1)
    return (moved - shift) / stride, shift
