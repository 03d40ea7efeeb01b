"""Backpropagation, in matrix form.

Going forward, each layer turns the values a of the layer before into sums z = a @ W + b and values
f(z). Going backward, let delta be dLoss/dz for each row. Then, by the chain rule,

    dLoss/dW     = a_before.T @ delta
    dLoss/db     = delta summed over the rows
    delta_before = (delta @ W.T) * f'(z_before)
"""

from collections.abc import Sequence
from typing import NamedTuple

from mlpviz.base.arrays import Array
from mlpviz.network.activations import Activation


class Pass(NamedTuple):
    """Every layer's sums z and values a, each of shape (rows, units). The output layer is last."""

    sums: list[Array]
    values: list[Array]


class Gradients(NamedTuple):
    """The loss's slope in every weight and bias, shaped like them."""

    weights: list[Array]
    biases: list[Array]


def forward(
    weights: Sequence[Array], biases: Sequence[Array], activations: Sequence[Activation], X: Array
) -> Pass:
    result, a = Pass([], []), X
    for W, b, f in zip(weights, biases, activations, strict=True):
        z = a @ W + b  # (rows, out)
        a = f.value(z)
        result.sums.append(z)
        result.values.append(a)
    return result


def backward(
    weights: Sequence[Array],
    activations: Sequence[Activation],
    X: Array,
    result: Pass,
    delta: Array,
) -> Gradients:
    """Carry the output layer's delta back through the layers of a forward pass over X."""
    gradients, inputs = Gradients([], []), [X, *result.values[:-1]]
    for layer in reversed(range(len(weights))):
        gradients.weights.insert(0, inputs[layer].T @ delta)  # (in, out)
        gradients.biases.insert(0, delta.sum(axis=0))  # (out,)
        if layer > 0:
            slopes = activations[layer - 1].slope(result.sums[layer - 1], inputs[layer])
            delta = (delta @ weights[layer].T) * slopes  # (rows, in)
    return gradients
