"""The network that a training starts from: the given weights, or a seeded draw."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.settings import TrainingSettings
from mlpviz.data.dataset import Dataset
from mlpviz.network.activations import activation
from mlpviz.network.inputs import InputMap
from mlpviz.network.network import Network, check_size
from mlpviz.run.run import check_fit


def given_network(data: Dataset, asked: TrainingSettings) -> Network:
    network = asked.weights
    if isinstance(network, str):
        network = Network.load(network)
    if not isinstance(network, Network):
        raise MlpvizError(f"{option('weights')} takes a Network or a JSON file; got {network!r}.")
    for name in ("init_std", "inputs", "output_activation"):
        if getattr(asked, name) is not None:
            raise MlpvizError(f"{option('weights')} already fixes the start. Drop {option(name)}.")
    if asked.hidden is not None and list(asked.hidden) != network.hidden:
        raise MlpvizError(
            f"The given weights have hidden layers of {network.hidden}. Drop {option('hidden')}."
        )
    if asked.activation:
        last = network.activations[-1]
        # A step output goes with step neurons, so a change of neurons changes it too.
        if last == "step" and "step" not in asked.activation:
            last = "sigmoid"
        names = _activations(asked.activation, len(network.hidden), last)
        network = Network(network.weights, network.biases, names, network.input_map)
    check_fit(network, data)
    return network


def new_network(data: Dataset, asked: TrainingSettings, suggested: TrainingSettings) -> Network:
    hidden = asked.hidden if asked.hidden is not None else suggested.hidden or _hidden(data)
    terms = [term.lower().replace(" ", "") for term in asked.inputs or ()]
    input_map = InputMap.identity(data.X.shape[1], terms)
    input_map.derive(data.X[:1])
    classes = len(data.classes)
    sizes = [len(input_map.center), *hidden, classes if classes > 2 else 1]
    check_size(sizes)
    if asked.scale:
        far = data.far_rows(data.X, data.y)
        usual = data.X[~far] if far.any() else data.X
        input_map = InputMap.standardising(usual, terms, together=bool(data.image_shape))
    last = "linear" if data.is_regression else "softmax" if classes > 2 else "sigmoid"
    if asked.output_activation and classes != 2:
        raise MlpvizError(f"{option('output_activation')} is for two classes. Drop it.")
    last = asked.output_activation or last
    names = _activations(asked.activation or ("tanh",), len(hidden), last)

    weights, biases = [], []
    for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
        # One stream for each layer, drawn neuron by neuron: networks of different shapes then
        # start alike as far as they can.
        draws = np.random.default_rng([asked.seed, layer + 1]).normal(size=(outputs, inputs + 1)).T
        if asked.init_std is not None:
            spreads = (asked.init_std, asked.init_std)
        elif layer == len(hidden):
            spreads = (0.1 / math.sqrt(inputs), 0.0)  # The film opens undecided.
        else:
            gain = 1.0 if activation(names[layer]).bounds else math.sqrt(2)
            if layer == 0 and data.image_shape:
                gain /= 4  # Starting noise would hide the strokes in the weights' pictures.
            spreads = (gain / math.sqrt(inputs), 0.5 if layer == 0 else 0.1)
        weights.append(draws[1:] * spreads[0])
        biases.append(draws[0] * spreads[1])
    network = Network(weights, biases, names, input_map)
    check_fit(network, data)
    return network


def _activations(names: Sequence[str], depth: int, last: str) -> list[str]:
    """One name serves every hidden layer."""
    checked = [activation(name).name for name in names]
    if len(checked) == 1:
        return checked * depth + [last]
    if len(checked) != depth:
        raise MlpvizError(
            f"{option('activation')} names {len(checked)} functions for {depth} hidden layers. "
            "Give one for all, or one for each."
        )
    return [*checked, last]


def _hidden(data: Dataset) -> tuple[int, ...]:
    if data.X.shape[1] > 30 or len(data.classes) > 12:
        return (32,)
    return (16,) if len(data.classes) > 4 else (8,)
