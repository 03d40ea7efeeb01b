"""A chain of dense layers, put together one operation at a time.

Each step gives a new chain, or None where the operation has no place in a Network.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.network.inputs import InputMap
from mlpviz.network.network import Network
from mlpviz.recording.affine import Affine

_identity = lru_cache(InputMap.identity)


class Layer(NamedTuple):
    weights: Array  # (in, out)
    bias: Array
    activation: str = "linear"


class Chain(NamedTuple):
    """`loose` is a scaling that follows an activation and waits for a layer to fold into."""

    inputs: Affine | None = None
    layers: tuple[Layer, ...] = ()
    loose: Affine | None = None

    def dense(self, weights: Array, bias: Array | None = None) -> Chain:
        bias = np.zeros(weights.shape[1]) if bias is None else bias
        if self.loose is not None:
            weights, bias = self.loose.into(weights, bias)
        return Chain(self.inputs, (*self.layers, Layer(weights, bias)))

    def scaled(self, gain: Any, shift: Any) -> Chain:
        """Each unit times its gain, plus its shift: a bias, or batch normalisation."""
        if not self.layers:
            return Chain((self.inputs or Affine()).then(gain, shift))
        weights, bias, activation = self.layers[-1]
        if activation != "linear":
            return self._replace(loose=(self.loose or Affine()).then(gain, shift))
        return self._ending(Layer(weights * gain, bias * gain + shift))

    def activated(self, name: str) -> Chain | None:
        if name == "linear":
            return self
        if not self.layers or self.layers[-1].activation != "linear":
            return None
        weights, bias, _ = self.layers[-1]
        return self._ending(Layer(weights, bias, name))

    def behind(self, scaler: Affine) -> Chain:
        """The chain fed through a scaler. Call it once the layers are complete."""
        if self.inputs is not None and self.inputs.mixes:
            return self._folded().behind(scaler)
        return self._replace(inputs=scaler.then(*(self.inputs or Affine())))

    def network(self, regression: bool, order: list[int] | None = None) -> Network | None:
        """The finished network. `order` gives the model's column for each class of the data."""
        if not self.layers or self.loose is not None:
            return None
        weights, bias, last = self.layers[-1]
        if last == "log_sigmoid" or (last == "linear" and not regression):
            last = "sigmoid" if len(bias) == 1 else "softmax"
        if order is not None and len(bias) == 1:
            weights, bias = -weights, -bias
        elif order is not None:
            weights, bias = weights[:, order], bias[order]
        chain = self._ending(Layer(weights, bias, last))
        if chain.inputs is not None and (chain.inputs.mixes or not np.all(chain.inputs.gain)):
            chain = chain._folded()
        matrices, biases, activations = zip(*chain.layers, strict=True)
        return Network(matrices, biases, activations, chain._input_map())

    def _input_map(self) -> InputMap:
        if self.inputs is None:
            return _identity(len(self.layers[0].weights))
        scale = np.ones(len(self.layers[0].weights)) / self.inputs.gain
        return InputMap(0.0 - self.inputs.shift * scale, scale)

    def _folded(self) -> Chain:
        weights, bias, activation = self.layers[0]
        first = Layer(*(self.inputs or Affine()).into(weights, bias), activation)
        return Chain(None, (first, *self.layers[1:]), self.loose)

    def _ending(self, last: Layer) -> Chain:
        return Chain(self.inputs, (*self.layers[:-1], last))
