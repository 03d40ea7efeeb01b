"""Backpropagation for a batch of rows, in matrix form. Large steps run here, on BLAS.

With z = a_before @ W + b and a = f(z), let delta be dLoss/dz for each row. Then

    dLoss/dW     = a_before.T @ delta
    dLoss/db     = delta summed over the rows
    delta_before = (delta @ W.T) * f'(z_before)
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.network.activations import Activation
from mlpviz.training import squashing

# The factor on (a - target) that each loss gives. Cross-entropy, marked 0, needs no slope.
SQUARED_FACTOR = {"cross-entropy": 0.0, "squared": 2.0, "half-squared": 1.0}


class Layer(NamedTuple):
    weights: Array  # (in, out)
    biases: Array  # (out,)


def layers_in(flat: Array, sizes: Sequence[int]) -> list[Layer]:
    """Views into one flat vector, which holds each layer's weights and then its biases."""
    layers, start = [], 0
    for inputs, outputs in pairwise(sizes):
        block = flat[start : start + (inputs + 1) * outputs].reshape(inputs + 1, outputs)
        layers.append(Layer(block[:-1], block[-1]))
        start += block.size
    return layers


def backpropagate(
    layers: Sequence[Layer],
    activations: Sequence[Activation],
    X: Array,
    y: Array,
    loss: str,
    gradients: Sequence[Layer],
) -> None:
    """Write the gradient of the loss, summed over the rows, into `gradients`."""
    sums, values = [], [X]
    for (weights, biases), activation in zip(layers, activations, strict=True):
        z = values[-1] @ weights  # (rows, out)
        sums.append(z)
        values.append(_fire(activation, z, biases))

    delta = output_delta(activations[-1], sums[-1], values[-1], y, loss)
    for index in reversed(range(len(layers))):
        np.matmul(values[index].T, delta, out=gradients[index].weights)
        np.matmul(np.ones(len(delta), delta.dtype), delta, out=gradients[index].biases)
        if index:
            delta = delta @ layers[index].weights.T  # (rows, in)
            _scale_by_slope(activations[index - 1], delta, sums[index - 1], values[index])


def _fire(activation: Activation, z: Array, biases: Array) -> Array:
    """f(z + b). It leaves z + b in z, unless the slope can be had from the values alone."""
    if activation.name in squashing.NAMES:
        squashing.squash(z, biases, activation.name == "tanh")
        return z
    z += biases
    return activation.value(z)


def _scale_by_slope(activation: Activation, delta: Array, z: Array, a: Array) -> None:
    if activation.name in squashing.NAMES:
        squashing.scale_by_slope(delta, a, activation.name == "tanh")
    else:
        delta *= activation.slope(z, a)


def output_delta(activation: Activation, z: Array, a: Array, y: Array, loss: str) -> Array:
    """dLoss/dz at the output. Under cross-entropy the slope cancels, leaving a - target."""
    target = y[:, None] if a.shape[1] == 1 else y[:, None] == np.arange(a.shape[1])
    error = np.subtract(a, 2.0 * target - 1 if activation.name == "tanh" else target, dtype=a.dtype)
    if not SQUARED_FACTOR[loss]:
        return np.asarray(error)
    error *= SQUARED_FACTOR[loss]
    if activation.name == "softmax":
        error -= (error * a).sum(axis=1, keepdims=True)
        return np.asarray(error * a)
    return np.asarray(error * activation.slope(z, a))
