"""A chain of dense layers, put together one operation at a time from scalings and activations.

Each step gives a new chain, or None where the operation has no place in a Network.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.task import Task
from mlpviz.network.activations import activation
from mlpviz.network.inputs import InputMap
from mlpviz.network.network import Network
from mlpviz.recording.affine import Affine

_identity = lru_cache(InputMap.identity)
# Exact in float32, and long enough to show a clamp far from zero.
_HALF = np.array([2**-10, 0.25, 0.75, 1.5, 2.5, 4, 8, 32, 4096])
RAMP = np.concatenate([-_HALF[::-1], _HALF]).reshape(-1, 1)

_NAMES = ("linear", "relu", "leaky_relu", "tanh", "sigmoid", "step", "gelu", "silu", "sine")


class DenseLayer(NamedTuple):
    """One layer of a chain."""

    weights: Array  # (in, out)
    bias: Array
    activation: str = "linear"


class Chain(NamedTuple):
    """Dense layers so far. `loose` is a scaling after an activation, to be folded into the next.

    `is_rescaled` says that the units of some layer had gains of their own, as with BatchNorm.
    """

    inputs: Affine | None = None
    layers: tuple[DenseLayer, ...] = ()
    loose: Affine | None = None
    is_rescaled: bool = False

    def dense(self, weights: Array, bias: Array | None = None) -> Chain:
        bias = np.zeros(weights.shape[1]) if bias is None else bias
        if self.loose is not None:
            weights, bias = self.loose.into(weights, bias)
        return self._replace(layers=(*self.layers, DenseLayer(weights, bias)), loose=None)

    def scaled(self, gain: Any, shift: Any) -> Chain:
        """Each unit times its gain, plus its shift: a bias, or batch normalisation."""
        if not self.layers:
            return Chain((self.inputs or Affine()).then(gain, shift))
        weights, bias, activation = self.layers[-1]
        gains_differ = bool(np.ptp(gain) > 1e-6 * np.abs(gain).max())
        chain = self._replace(is_rescaled=self.is_rescaled or gains_differ)
        if activation != "linear":
            return chain._replace(loose=(self.loose or Affine()).then(gain, shift))
        return chain._ending(DenseLayer(weights * gain, bias * gain + shift))

    def activated(self, name: str) -> Chain | None:
        if name == "linear":
            return self
        if not self.layers or self.layers[-1].activation != "linear":
            return None
        weights, bias, _ = self.layers[-1]
        return self._ending(DenseLayer(weights, bias, name))

    def behind(self, scaler: Affine) -> Chain:
        """The chain fed through a scaler. Call it once the layers are complete."""
        if self.inputs is not None and self.inputs.mixes:
            return self._folded().behind(scaler)
        own = self.inputs or Affine()
        return self._replace(inputs=scaler.then(own.gain, own.shift))

    def network(self, task: Task, kind: str, order: list[int] | None = None) -> Network | None:
        """The finished network, for outputs of this kind and this column for each class."""
        if not self.layers or self.loose is not None:
            return None
        weights, bias, last = self.layers[-1]
        if last == "linear" and kind == "probabilities":
            last = "clip"
        elif last == "log_sigmoid" or (last == "linear" and kind != "values"):
            last = "sigmoid" if len(bias) == 1 else "softmax"
        if order is not None and len(bias) == 1:
            weights, bias = -weights, (last == "clip") - bias
        elif order is not None:
            weights, bias = weights[:, order], bias[order]
        chain = self._ending(DenseLayer(weights, bias, last))
        if chain.inputs is not None and (chain.inputs.mixes or not np.all(chain.inputs.gain)):
            chain = chain._folded()
        matrices, biases, activations = zip(*chain.layers, strict=True)
        return Network(matrices, biases, activations, chain._input_map(), task=task)

    def _input_map(self) -> InputMap:
        if self.inputs is None:
            return _identity(len(self.layers[0].weights))
        scale = np.ones(len(self.layers[0].weights)) / self.inputs.gain
        return InputMap(0.0 - self.inputs.shift * scale, scale, (), self.inputs.coding)

    def _folded(self) -> Chain:
        weights, bias, activation = self.layers[0]
        first = DenseLayer(*(self.inputs or Affine()).into(weights, bias), activation)
        coding = self.inputs.coding if self.inputs else None
        inputs = Affine(coding=coding) if coding else None
        return self._replace(inputs=inputs, layers=(first, *self.layers[1:]))

    def _ending(self, last: DenseLayer) -> Chain:
        return self._replace(layers=(*self.layers[:-1], last), loose=None)


def identify_activation(z: Array, a: Array) -> str | None:
    """The activation that turns the sums z into the values a, if a Network knows it.

    `log_sigmoid` is named too, since a model may end in it.
    """

    def fits(name: str, values: Array) -> bool:
        return np.allclose(values, activation(name).value(z), rtol=1e-6, atol=1e-6)

    if z.shape != a.shape or not np.isfinite(z).all():
        return None
    lowest = z.argmin()
    leak = np.nan_to_num(a.flat[lowest] / z.flat[lowest]) if z.flat[lowest] < 0 else 0.0
    for name in (*_NAMES, f"leaky_relu:{leak:.7g}"):
        if fits(name, a):
            return activation(name).name
    return "log_sigmoid" if (a <= 1e-6).all() and fits("sigmoid", np.exp(a)) else None


def identify_on_ramp(values: Array) -> str | None:
    """The activation that gives these values for RAMP."""
    return _named(values.astype(np.float64).tobytes()) if values.shape == RAMP.shape else None


@lru_cache(maxsize=256)
def _named(values: bytes) -> str | None:
    return identify_activation(RAMP, np.frombuffer(values).reshape(RAMP.shape))
