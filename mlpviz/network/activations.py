"""Activation functions a = f(z), each with its slope da/dz."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, unknown


@dataclass(frozen=True)
class Activation:
    """An activation function. `slope(z, a)` also takes the value, often the quicker way."""

    name: str
    value: Callable[[Array], Array]
    slope: Callable[[Array, Array], Array]
    bounds: tuple[float, float] | None = None
    piecewise_linear: bool = False
    leak: float = 0.0

    @property
    def family(self) -> str:
        return self.name.partition(":")[0]


def sigmoid(z: Array) -> Array:
    """1 / (1 + e^-z). Where e^-z overflows, that rightly comes to 0."""
    with np.errstate(over="ignore"):
        a: Array = np.exp(-z)
    a += 1
    return np.reciprocal(a, out=a)


def tanh(z: Array) -> Array:
    """2 sigmoid(2z) - 1. In double precision that is twice as fast as NumPy's own."""
    if z.dtype == np.float32:
        return np.tanh(z)
    a = sigmoid(z + z)
    a += a
    a -= 1
    return a


def softmax(z: Array) -> Array:
    z = np.asfortranarray(z)  # Sums along short rows are slow otherwise.
    exps: Array = np.exp(z - z.max(axis=1, keepdims=True))
    exps /= exps.sum(axis=1, keepdims=True)
    return exps


def _normal_cdf(z: Array) -> Array:
    from scipy.special import ndtr

    return np.asarray(ndtr(z))


def _gelu_slope(z: Array, a: Array) -> Array:
    return np.asarray(_normal_cdf(z) + z * np.exp(-0.5 * z * z) / math.sqrt(2 * math.pi))


def _leaky_relu(name: str, leak: float) -> Activation:
    return Activation(
        name,
        lambda z: np.where(z > 0, z, leak * z),
        lambda z, a: np.where(z > 0, 1.0, leak),
        piecewise_linear=True,
        leak=leak,
    )


_KNOWN = {
    activation.name: activation
    for activation in (
        Activation("sigmoid", sigmoid, lambda z, a: a * (1 - a), bounds=(0, 1)),
        Activation("tanh", tanh, lambda z, a: 1 - a * a, bounds=(-1, 1)),
        Activation("relu", lambda z: np.maximum(z, 0), lambda z, a: z > 0, piecewise_linear=True),
        _leaky_relu("leaky_relu", 0.01),
        Activation("gelu", lambda z: z * _normal_cdf(z), _gelu_slope),
        Activation("silu", lambda z: z * sigmoid(z), lambda z, a: a + sigmoid(z) * (1 - a)),
        Activation("sine", np.sin, lambda z, a: np.cos(z), bounds=(-1, 1)),
        Activation("linear", lambda z: z, lambda z, a: np.ones_like(z), piecewise_linear=True),
        # A step unit fires at or above 0.
        Activation(
            "step", lambda z: (z >= 0).astype(z.dtype), lambda z, a: np.zeros_like(z), (0, 1)
        ),
        # A linear output that is trained towards 0 and 1, read as a probability.
        Activation("clip", lambda z: np.clip(z, 0, 1), lambda z, a: (z > 0) & (z < 1), (0, 1)),
        # Softmax is only ever last, where the loss supplies the gradient.
        Activation("softmax", softmax, lambda z, a: np.ones_like(z), bounds=(0, 1)),
    )
}
_ALIASES = {
    "identity": "linear",
    "leakyrelu": "leaky_relu",
    "logistic": "sigmoid",
    "sin": "sine",
    "swish": "silu",
}


@cache
def activation(name: str) -> Activation:
    """Look one up by name. `leaky_relu:0.2` sets the slope below zero."""
    family, _, leak = name.strip().lower().partition(":")
    family = family.replace("-", "_").replace(" ", "_")
    family = _ALIASES.get(family, family)
    if family not in _KNOWN or (leak and family != "leaky_relu"):
        raise unknown("activation", name, _KNOWN)
    if not leak:
        return _KNOWN[family]
    try:
        if math.isfinite(float(leak)):
            return _leaky_relu(f"leaky_relu:{float(leak)!r}", float(leak))
    except ValueError:
        pass
    raise MlpvizError(f"The slope in {name!r} must be a number, as in leaky_relu:0.2.")
