"""What a run was trained to minimise, as a function of the weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.dataset import Dataset
from mlpviz.data.points import thin
from mlpviz.network import backprop
from mlpviz.network.backprop import Gradients
from mlpviz.network.losses import balanced_weights, loss_named
from mlpviz.network.network import Network

_MOST_ROWS = 2_000


class Objective:
    """The mean loss of the training rows, or of a sample, without dropout or any penalty.

    A regression's snapshots answer in the targets' units. If it learned standardised targets,
    `as_trained` gives the weights that it really had, and the loss is of those.

    A model with BatchNorm `is_rescaled`. Its snapshots predict as it does, but it was trained with
    other weights and with each batch's statistics, so they say nothing about its gradients or about
    which neurons were idle in training.
    """

    def __init__(self, data: Dataset, settings: Mapping[str, Any], most: int = _MOST_ROWS) -> None:
        rows = thin(data.groups(), most)
        self.loss = loss_named(settings.get("loss"), data.task)
        self.scales_targets = data.task.allows("target_scale") and bool(
            settings.get("scale") or settings.get("scaled_targets")
        )
        self.is_rescaled = bool(settings.get("rescaled_layers"))
        self.center, self.scale = data.task.scaling(data.y) if self.scales_targets else (0.0, 1.0)
        self.X, self.y = data.X[rows], self.targets(data.y[rows])
        self.is_sample, self.is_weighted = len(rows) < len(data), "class_weight" in settings
        self._weights = balanced_weights(self.y) if self.is_weighted else np.ones(len(rows))
        self._groups = [self.y == label for label in np.unique(self.y)] if self.is_weighted else []

    def require_real_gradients(self, who: str) -> None:
        if self.is_rescaled:
            raise MlpvizError(
                f"{who} needs the weights as they were trained. This model rescales the values in "
                "its layers, as BatchNorm does, and the run holds only the combined weights, whose "
                "gradients are different. Use other panels, or record a model without BatchNorm."
            )

    def targets(self, y: Array) -> Array:
        return (y - self.center) / self.scale if self.scales_targets else y

    def as_trained(self, network: Network) -> Network:
        return network.with_outputs_scaled(1 / self.scale, -self.center / self.scale)

    def in_target_units(self, network: Network) -> Network:
        return network.with_outputs_scaled(self.scale, self.center)

    def value(self, outputs: Array, output_activation: str) -> float:
        """From the outputs for `X` of a network as it was trained."""
        if not self._groups:
            return self.loss.value(outputs, self.y, output_activation)
        means = [self.loss.value(outputs[g], self.y[g], output_activation) for g in self._groups]
        return float(np.mean(means))

    def gradients(self, snapshot: Network) -> Gradients:
        network = self.as_trained(snapshot)
        with np.errstate(all="ignore"):
            inputs, result, delta = self._forward(network, slice(None))
            delta = delta * self._weights[:, None] / len(inputs)
            activations = network.trained_activations()
            return backprop.backward(network.weights, activations, inputs, result, delta)

    def errors(self, snapshot: Network, rows: slice) -> list[Array]:
        """Each layer's dLoss/dz, for each of these rows."""
        network = self.as_trained(snapshot)
        with np.errstate(all="ignore"):
            _, result, delta = self._forward(network, rows)
            return backprop.deltas(network.weights, network.trained_activations(), result, delta)

    def _forward(self, network: Network, rows: slice) -> tuple[Array, backprop.Pass, Array]:
        """The inputs, the forward pass and the output layer's delta."""
        inputs, activations = network.input_map(self.X[rows]), network.trained_activations()
        result = backprop.forward(network.weights, network.biases, activations, inputs)
        delta = self.loss.delta(activations[-1], result.sums[-1], result.values[-1], self.y[rows])
        return inputs, result, delta
