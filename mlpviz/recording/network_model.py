"""The adapter for mlpviz's own networks, which never change."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from mlpviz.base.arrays import Array
from mlpviz.network.network import Network
from mlpviz.recording.affine import Affine
from mlpviz.recording.chain import Chain, Layer
from mlpviz.recording.model import Hidden, Observation, Observer


class NetworkModel:
    framework = "mlpviz"

    def __init__(self, network: Network) -> None:
        self.network = network

    def remember(self) -> Network:
        return self.network

    def lend(self, state: Any = None) -> AbstractContextManager[Observer]:
        return nullcontext(self._observe)

    def has_finite_weights(self) -> bool:
        return True

    def classes(self) -> None:
        return None

    def _observe(self, X: Array, wanted: str) -> Observation:
        network, inputs = self.network, self.network.input_map
        result = network.forward(X)
        layers = tuple(map(Layer, network.weights, network.biases, network.activations))
        scaling = Affine(1 / inputs.scale, -inputs.center / inputs.scale)
        chain = None if inputs.terms else Chain(scaling, layers)
        hidden = list(map(Hidden, result.sums[:-1], network.activations))
        return Observation(network.read_out(result), "softmax", chain, hidden)
