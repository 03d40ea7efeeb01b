"""The parts that a network adds up, each as a network of its own."""

import copy
from collections.abc import Sequence

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.network.losses import loss_named
from mlpviz.network.network import Network


def score_weights(network: Network, of: int = 0) -> tuple[Array, float]:
    """The last hidden layer's weights in one score, and its bias.

    It is the score of class `of`; with two classes, the second one's lead over the first.
    """
    weights, biases = network.weights[-1], network.biases[-1]
    if len(biases) == 2:
        return weights[:, 1] - weights[:, 0], float(biases[1] - biases[0])
    return weights[:, of], float(biases[of]) - (0.5 if network.activations[-1] == "clip" else 0)


def weighted_sum(
    network: Network, layer: int, units: Sequence[int], weights: Array, bias: float = 0
) -> Network:
    """These neurons of a hidden layer (counted from 0), added up. Its two classes are the signs."""
    return Network(
        [*network.weights[:layer], network.weights[layer][:, units], np.reshape(weights, (-1, 1))],
        [*network.biases[:layer], network.biases[layer][[*units]], [bias]],
        [*network.activations[: layer + 1], "sigmoid"],
        network.input_map,
    )


def with_shares(network: Network, shares: Array) -> Network:
    """With each neuron of the last hidden layer at a share of its onward weights."""
    partial = copy.copy(network)  # A film's frames share the other layers.
    partial.weights = (*network.weights[:-1], network.weights[-1] * shares[:, None])
    return partial


def most_useful_first(network: Network, X: Array, y: Array) -> list[int]:
    """The last hidden layer's neurons, by how much the loss rises without each."""
    whole, weights, last = network.forward(X), network.weights[-1], len(network.weights) - 1
    loss = loss_named(None, network.task)

    def loss_without(unit: int) -> float:
        part = np.outer(whole.values[-2][:, unit], weights[unit])
        outputs = network.read_out(network.forward_from(last, whole.sums[-1] - part))
        return loss.value(outputs, y, network.activations[-1])

    return sorted(range(len(weights)), key=loss_without, reverse=True)
