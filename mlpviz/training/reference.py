"""The whole of training, in plain NumPy: forward, loss, backward, step.

`mlpviz.train` does the same arithmetic faster, in `fast/`. The tests hold it to this loop, and this
loop to PyTorch.
"""

from collections.abc import Iterator

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.network import backprop
from mlpviz.network.losses import LossFunction
from mlpviz.network.network import Network
from mlpviz.training.dropout import Dropout
from mlpviz.training.optimizers import Optimizer, rate_factor


def reference_steps(
    start: Network,
    X: Array,
    y: Array,
    loss: LossFunction,
    optimizer: Optimizer,
    epochs: int,
    batch_size: int,
    shuffler: np.random.Generator | None = None,
    weight_decay: float = 0.0,
    l1: float = 0.0,
    schedule: str = "constant",
    dropout: Dropout | None = None,
    row_weights: Array | None = None,
) -> Iterator[tuple[float, Network]]:
    """Train, and yield each batch's loss with the network after its step."""
    network, activations, depth = start, start.trained_activations(), len(start.weights)
    inputs = start.input_map(X)  # Derived and standardised.
    for rate in optimizer.lr * rate_factor(schedule, np.arange(epochs), epochs):
        optimizer.lr = rate
        order = shuffler.permutation(len(X)) if shuffler else np.arange(len(X))
        for first in range(0, len(X), batch_size):
            rows = order[first : first + batch_size]
            x, target = inputs[rows], y[rows]

            # Forward: every layer's sums and values.
            masks = dropout.by_layer(dropout.masks(len(rows))) if dropout else []
            result = backprop.forward(network.weights, network.biases, activations, x, masks)

            # Loss: how wrong the outputs are, and its slope in the output layer's sums.
            value = loss.value(network.read_out(result), target, network.activations[-1])
            delta = loss.delta(activations[-1], result.sums[-1], result.values[-1], target)
            delta = delta / len(rows) * (1 if row_weights is None else row_weights[rows, None])

            # Backward: the slope of the mean loss in every weight and bias.
            found = backprop.backward(network.weights, activations, x, result, delta, masks)

            # Step: against the gradient, to which the penalties add their own.
            parameters = [*network.weights, *network.biases]
            gradients = [
                g + weight_decay * p + l1 * np.sign(p)
                for p, g in zip(parameters, [*found.weights, *found.biases], strict=True)
            ]
            moved = optimizer.step(parameters, gradients)
            network = start.with_layers(moved[:depth], moved[depth:])
            yield value, network
