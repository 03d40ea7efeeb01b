"""Evaluate many small networks of one shape in one pass: an ensemble, or a run's snapshots."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import DTypeLike

from mlpviz.base.arrays import Array
from mlpviz.geometry.fields import scores_from
from mlpviz.network.activations import activation
from mlpviz.network.backprop import Pass
from mlpviz.network.network import Network

# For larger networks the arithmetic takes the time, and not the calls, so stacking gains nothing.
_MOST_PARAMETERS = 2_000
_MOST_FEATURES = 16
_MOST_ROWS = 1_000
_BLOCK_VALUES = 250_000  # A layer's values for one block of rows stay in the processor's cache.
_RISING = ("sigmoid", "tanh", "softmax", "linear")  # Their sums rank the classes.


def stackable(networks: Sequence[Network | None]) -> list[Network]:
    """The networks if they are small and of one shape, and otherwise none."""
    known = [network for network in networks if network]
    kinds = {(*own.sizes, *own.activations, *own.input_map.terms) for own in known}
    if len(known) < len(networks) or len(kinds) != 1:
        return []
    first = known[0]
    is_small = first.parameter_count <= _MOST_PARAMETERS and first.features <= _MOST_FEATURES
    is_plain = first.activations[-1] in _RISING and "step" not in first.activations
    return known if is_small and is_plain and not first.input_map.has_categories else []


def outputs_of_each(networks: Sequence[Network], X: Array) -> Iterator[Array]:
    """Each network's (rows, outputs) answers in turn, in bounded memory."""
    if len(X) > _MOST_ROWS or not stackable(networks):
        yield from (network.outputs(X) for network in networks)
        return
    count = _BLOCK_VALUES // len(X)
    for start in range(0, len(networks), count):
        yield from stacked_answers(networks[start : start + count], X)[0]


def stacked_answers(
    networks: Sequence[Network], X: Array, precision: DTypeLike = np.float64
) -> tuple[Array, Array]:
    """Two (networks, rows, outputs) arrays: the outputs, and scores that rank them."""
    first, count = networks[0], len(networks)
    # Each network may standardise its inputs differently. That is folded into its first layer.
    centers = np.array([own.input_map.center for own in networks])
    scales = np.array([own.input_map.scale for own in networks])
    weights, biases = (
        [np.array(layer) for layer in zip(*parts, strict=True)]
        for parts in ([own.weights for own in networks], [own.biases for own in networks])
    )
    weights[0] = weights[0] * (scales[0] / scales)[:, :, None]
    biases[0] = biases[0] + np.einsum("ni,niu->nu", (centers[0] - centers) / scales[0], weights[0])
    layers = [
        (W.transpose(0, 2, 1).astype(precision), b[:, :, None].astype(precision), activation(name))
        for W, b, name in zip(weights, biases, first.activations, strict=True)
    ]

    inputs = first.input_map(X).T.astype(precision)
    sums = np.empty((first.sizes[-1], count, len(X)), precision)
    block = max(_BLOCK_VALUES // (count * max(first.sizes)), 1)
    for start in range(0, len(X), block):
        a = inputs[:, start : start + block]
        for W, b, f in layers[:-1]:
            z = W @ a  # (networks, units, rows)
            z += b
            a = f.value(z)
        sums[:, :, start : start + block] = (layers[-1][0] @ a + layers[-1][1]).swapaxes(0, 1)

    z = sums.reshape(len(sums), -1).T  # The rows of one network after those of another.
    outputs = first.read_out(Pass([z], [layers[-1][2].value(z)]))
    return outputs.reshape(count, len(X), -1), scores_from(z, first).reshape(count, len(X), -1)
