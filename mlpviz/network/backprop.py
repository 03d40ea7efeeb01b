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
    weights: Sequence[Array],
    biases: Sequence[Array],
    activations: Sequence[Activation],
    X: Array,
    masks: Sequence[Array] = (),
) -> Pass:
    """With dropout, each hidden layer's values are multiplied by its mask."""
    result, a = Pass([], []), X
    for layer, (W, b, f) in enumerate(zip(weights, biases, activations, strict=True)):
        z = a @ W + b  # (rows, out)
        a = f.value(z) * masks[layer] if layer < len(masks) else f.value(z)
        result.sums.append(z)
        result.values.append(a)
    return result


def deltas(
    weights: Sequence[Array],
    activations: Sequence[Activation],
    result: Pass,
    delta: Array,
    masks: Sequence[Array] = (),
) -> list[Array]:
    """Carry the output layer's delta back. It gives every layer's, each of shape (rows, units)."""
    found = [delta]
    for layer in reversed(range(len(weights) - 1)):
        f, z = activations[layer], result.sums[layer]
        slopes = (
            f.slope(z, f.value(z)) * masks[layer] if masks else f.slope(z, result.values[layer])
        )
        found.insert(0, (found[0] @ weights[layer + 1].T) * slopes)
    return found


def backward(
    weights: Sequence[Array],
    activations: Sequence[Activation],
    X: Array,
    result: Pass,
    delta: Array,
    masks: Sequence[Array] = (),
) -> Gradients:
    """The gradients that follow from the output layer's delta, after a forward pass over X."""
    found, inputs = deltas(weights, activations, result, delta, masks), [X, *result.values[:-1]]
    return Gradients(
        [a.T @ own for a, own in zip(inputs, found, strict=True)],  # (in, out)
        [own.sum(axis=0) for own in found],  # (out,)
    )
