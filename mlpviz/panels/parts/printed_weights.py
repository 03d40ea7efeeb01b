"""A diagram's numbers, with enough digits for a reader to work out a neuron by hand."""

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.network.activations import activation
from mlpviz.network.network import Network
from mlpviz.panels.view import SUBSCRIPTS, View

_DECIMALS = 2
_REACH = 3  # The largest usual size of a standardised value. It needs just `_DECIMALS`.
_PLAIN = (1e-5, 1e7)  # Outside these sizes, a number has too many zeros to write out.
_MOST_DIGITS = 7


def decimal_places(view: View) -> tuple[list[Array], list[int]]:
    """Decimal places for each weight, and for each layer's biases, so that sums work out by hand.

    A weight needs more of them the larger the values that it multiplies.
    """
    network = view.frame(-1).network
    sizes = _sizes_on_rows(network, view) if view.has_data else _expected_sizes(network)
    biases = [_DECIMALS] * len(sizes)
    if view.has_data:
        biases[-1] -= view.targets.magnitude
    extra = [np.log10(np.where(size, size / _REACH, 1)).round() for size in sizes]
    extra[1:] = [np.maximum(digits, 0) for digits in extra[1:]]
    weights = [
        np.broadcast_to(places + digits[:, None], matrix.shape).astype(int)
        for places, digits, matrix in zip(biases, extra, network.weights, strict=True)
    ]
    return weights, biases


def _sizes_on_rows(network: Network, view: View) -> list[Array]:
    """For each layer, the largest size of each value that goes into it."""
    X = view.points.X[~view.is_far]
    inputs = [network.input_map.derive(X), *network.forward(X).values[:-1]]
    return [np.abs(values).max(axis=0) for values in inputs]


def _expected_sizes(network: Network) -> list[Array]:
    """The same without rows, from the mean and spread that the inputs were scaled for."""
    sizes = [np.abs(network.input_map.center) + _REACH * network.input_map.scale]
    values = np.full(network.sizes[0], _REACH)
    for weights, biases, name in zip(
        network.weights[:-1], network.biases, network.activations, strict=False
    ):
        sums = np.abs(biases) + np.sqrt(values**2 @ weights**2)
        values = np.minimum(sums, 1) if activation(name).bounds else sums
        sizes.append(values)
    return sizes


def number_text(value: float, decimals: int) -> str:
    """Weights that were set by hand, such as 1 or 0.5, keep their short form."""
    is_short = value == round(value, 1)
    rounded = float(value) if is_short else round(float(value), int(decimals))
    if is_short or not _PLAIN[0] <= abs(rounded) < _PLAIN[1]:
        return words.rounded(rounded, _MOST_DIGITS)
    return f"{rounded:,.{max(decimals, 0)}f}".replace("-", "−")


def symbol(letter: str, *indices: int) -> str:
    """A letter with subscripts, such as w₂₃."""
    joint = "," if max(indices, default=0) > 9 else ""
    return letter + joint.join(map(str, indices)).translate(SUBSCRIPTS)
