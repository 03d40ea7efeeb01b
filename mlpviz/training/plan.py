"""A training's plan: its starting network, and the settings that the user left open."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.settings import TrainingSettings
from mlpviz.data.dataset import Dataset
from mlpviz.data.task import PerTarget
from mlpviz.network.activations import activation
from mlpviz.network.inputs import InputMap
from mlpviz.network.losses import loss_named
from mlpviz.network.network import Network, check_size
from mlpviz.run.sequence import check_fit
from mlpviz.training.optimizers import rate_factor

_RATES = {"adam": 0.01, "momentum": 0.03, "sgd": 0.2, "rmsprop": 0.005, "perceptron": 1.0}
_PERCEPTRON_EPOCHS = 50
ACTIVATION_COST = 25  # In multiply-adds.
_REACH = 1.7  # How far evenly spread data goes, in deviations.
_STEPS = 2_500
_LARGEST_BATCH = 256
_MOST_DOUBLES = 20_000  # With more parameters, large steps are taken in single precision.
_STRIPE_FREQUENCY = 0.3  # The deviation of a photo's first weights, in radians for each pixel.
_LARGEST = 1e50  # Squares of squares, summed over every row, must stay finite.


@dataclass(frozen=True)
class Plan:
    """Everything that decides a training. A regression learns (y - center) / scale."""

    start: Network
    optimizer: str
    lr: float
    batch_size: int | str
    loss: str
    weight_decay: float
    l1: float
    epochs: int
    until_solved: int
    shuffle: bool
    seed: int
    precision: str
    schedule: str
    dropout: float
    class_weight: str
    target_center: PerTarget = 0.0
    target_scale: PerTarget = 1.0

    def steps_per_epoch(self, rows: int) -> int:
        return _steps_per_epoch(rows, self.batch_size)

    def rates(self, epochs: Array) -> Array:
        """The learning rate in use at each of these moments."""
        whole = np.minimum(np.floor(epochs), max(self.epochs - 1, 0))
        return self.lr * rate_factor(self.schedule, whole, max(self.epochs, 1))

    @property
    def row_cost(self) -> int:
        """Roughly, the multiply-adds of one row."""
        return self.start.parameter_count + ACTIVATION_COST * sum(self.start.sizes[1:])

    def cost(self, rows: int) -> int:
        """The same for the whole training."""
        return self.epochs * rows * self.row_cost

    def in_target_units(self, network: Network) -> Network:
        """Let the last layer undo the standardising of a regression's targets."""
        return network.with_outputs_scaled(self.target_scale, self.target_center)

    def settings(self, asked: TrainingSettings) -> dict[str, Any]:
        """What a run remembers of how it was made."""
        chosen = {f.name: getattr(self, f.name) for f in fields(self) if f.name in asked.names()}
        # Runs that use none of these say nothing of them.
        for name, unused in (("schedule", "constant"), ("dropout", 0), ("class_weight", "none")):
            if chosen[name] == unused:
                del chosen[name]
        shape = {"hidden": self.start.hidden, "activation": list(self.start.activations[:-1])}
        kept = {
            name: getattr(asked, name)
            for name in ("scale", "init", "init_std", "output_activation", "every", "frames")
        }
        kept |= {"inputs": list(self.start.input_map.terms), "until_solved": asked.until_solved}
        if asked.weights is not None:
            kept |= {"weights": "given", "scale": None}
        merged = shape | chosen | kept
        return {k: v for k, v in merged.items() if v is not None and (v != [] or k == "hidden")}


def make_plan(data: Dataset, asked: TrainingSettings) -> Plan:
    _check_magnitudes(data)
    given = asked.weights is not None
    suggested, is_perceptron = TrainingSettings.of(data.suggested), asked.optimizer == "perceptron"
    if is_perceptron:
        _check_perceptron(data, asked)
        suggested = TrainingSettings(hidden=(), batch_size=1, epochs=_PERCEPTRON_EPOCHS)
    start = given_network(data, asked) if given else new_network(data, asked, suggested)
    batch_size = asked.batch_size or suggested.batch_size or usual_batch_size(data)
    epochs = asked.epochs
    if epochs is None and given and not asked.until_solved:
        epochs = 0
    elif epochs is None:
        epochs = (suggested.epochs or usual_epochs(data, batch_size)) * (
            20 if asked.until_solved else 1
        )
    if epochs:
        check_trainable(start, asked.optimizer)
    if asked.dropout and not start.hidden:
        raise MlpvizError(f"{option('dropout')} switches off hidden neurons, and there are none.")
    task = data.task
    if asked.class_weight == "balanced" and not task.allows("class_weight"):
        raise MlpvizError(f"{option('class_weight')} is for classes, and this is a {task.name}.")
    loss_named(asked.loss, task)
    if asked.until_solved and not task.allows("until_solved"):
        raise MlpvizError(
            f"{option('until_solved')} is for classes, and this is a {task.name}. Remove it."
        )
    if asked.cross_validate and data.photo:
        raise MlpvizError(
            f"{option('cross_validate', True)} is for tables. To test on pixels that the network "
            f"never saw, use {option('holdout', 0.2)}."
        )
    usual_rate = (asked.optimizer == "adam" and suggested.lr) or _RATES[asked.optimizer]
    usual_loss = "mistakes" if is_perceptron else task.losses[0]
    center, scale = task.scaling(data.y) if asked.scale and not given else (0.0, 1.0)
    return Plan(
        start=start,
        optimizer=asked.optimizer,
        lr=asked.lr or (usual_rate if is_perceptron else _rate(usual_rate, start)),
        batch_size=batch_size,
        loss=asked.loss or usual_loss,
        weight_decay=asked.weight_decay or 0.0,
        l1=asked.l1,
        epochs=epochs,
        until_solved=asked.until_solved or 0,
        shuffle=asked.shuffle,
        seed=asked.seed,
        precision=asked.precision
        or suggested.precision
        or ("single" if start.parameter_count > _MOST_DOUBLES else "double"),
        schedule=asked.schedule or suggested.schedule or "constant",
        dropout=asked.dropout,
        class_weight=asked.class_weight or "none",
        target_center=center,
        target_scale=scale,
    )


def usual_settings(network: Network) -> dict[str, Any]:
    """How this network would be trained on a small table, if no setting were given."""
    plain = {"class_weight": "none", "shuffle": True, "weight_decay": 0, "l1": 0, "dropout": 0}
    if network.is_perceptron:
        rule = {"optimizer": "perceptron", "loss": "mistakes", "batch_size": 1}
        return plain | rule | {"lr": _RATES["perceptron"]}
    rule = {"optimizer": "adam", "loss": network.task.losses[0], "batch_size": "full"}
    return plain | rule | {"lr": _rate(_RATES["adam"], network)}


def _check_magnitudes(data: Dataset) -> None:
    for part in data.parts:
        targets = part.y.reshape(len(part), -1)
        for values, names in ((part.X, data.feature_names), (targets, data.target_names)):
            if max(values.max(), -values.min()) > _LARGEST:
                row, column = np.argwhere(np.abs(values) > _LARGEST)[0]
                raise MlpvizError(
                    f"Column {names[column]!r} holds {values[row, column]:g}, past the limit of "
                    f"{_LARGEST:g}. Rescale it, or remove such rows if it means a missing value."
                )


def _check_perceptron(data: Dataset, asked: TrainingSettings) -> None:
    rule = option("optimizer", "perceptron")
    if not data.task.allows("classes"):
        raise MlpvizError(f"{rule} is for two classes, and this is a {data.task.name}.")
    if len(data.classes) != 2:
        raise MlpvizError(f"{rule} separates two classes. Choose two with {option('classes')}.")
    for name in ("hidden", "loss", "output_activation"):
        if getattr(asked, name):
            raise MlpvizError(
                f"{rule} trains one step neuron by its own rule. Remove {option(name)}."
            )


def check_trainable(network: Network, optimizer: str) -> None:
    if optimizer == "perceptron":
        if not network.is_perceptron:
            raise MlpvizError("The perceptron rule needs weights of one step neuron.")
    elif "step" in network.activations:
        raise MlpvizError(
            "Step neurons cannot be trained: a step is flat on both sides, so every gradient is "
            f"zero. Train with {option('activation', 'sigmoid')}, or draw given weights as they "
            f"are, without {option('epochs')}."
        )
    network.trained_activations()


def usual_batch_size(data: Dataset) -> int | str:
    """A small table is taken whole: its film is steadier, and fine detail is not lost in noise."""
    return "full" if len(data) <= _LARGEST_BATCH else min(max(32, len(data) // 100), _LARGEST_BATCH)


def _steps_per_epoch(rows: int, batch_size: int | str) -> int:
    return 1 if batch_size == "full" else math.ceil(rows / int(batch_size))


def usual_epochs(data: Dataset, batch_size: int | str, length: int = 1) -> int:
    """About a fixed number of steps, or `length` times as many."""
    wanted = (
        length * _STEPS / _steps_per_epoch(len(data), batch_size) / (2 if data.image_shape else 1)
    )
    return min(max(int(float(f"{wanted:.1g}")), 3), 1000 * length)


def _rate(usual: float, network: Network) -> float:
    """A wide layer sums the changes of many weights, so it needs a lower rate."""
    rate = usual * min(1.0, math.sqrt(24 / max(network.sizes[:-1])))
    return float(f"{rate:.1g}")


def given_network(data: Dataset, asked: TrainingSettings) -> Network:
    network: Network = asked.weights
    for name in ("init", "init_std", "inputs", "output_activation"):
        if getattr(asked, name) is not None:
            raise MlpvizError(
                f"{option('weights')} already gives the starting network. Remove {option(name)}."
            )
    if asked.hidden is not None and list(asked.hidden) != network.hidden:
        raise MlpvizError(
            f"The given weights have hidden layers of {network.hidden}. Remove {option('hidden')}."
        )
    network = network.matched_to(data.classes)
    if asked.activation:
        last = network.activations[-1]
        # A step output goes with step neurons, so a change of neurons changes it too.
        if last == "step" and "step" not in asked.activation:
            last = "sigmoid"
        names = _activations(asked.activation, len(network.hidden), last)
        network = Network(
            network.weights, network.biases, names, network.input_map, task=network.task
        )
    check_fit(network, data)
    return network.matched_to(data.classes)


def new_network(data: Dataset, asked: TrainingSettings, suggested: TrainingSettings) -> Network:
    hidden = asked.hidden if asked.hidden is not None else suggested.hidden
    hidden = usual_hidden(data) if hidden is None else hidden
    if asked.init and asked.init_std is not None:
        raise MlpvizError(f"Give {option('init')} or {option('init_std')}, not both.")
    terms = [term.lower().replace(" ", "") for term in asked.inputs or ()]
    input_map = InputMap.identity(data.X.shape[1], terms, data.coding)
    limits.CELLS.check(len(data) * len(input_map.center))
    input_map.derive(data.X[:1])
    width, last = data.task.output_layer
    sizes = [len(input_map.center), *hidden, width]
    check_size(sizes)
    if asked.scale:
        far = data.far_rows(data.X, data.y)
        usual = data.X[~far] if far.any() else data.X
        input_map = input_map.standardised(usual, together=bool(data.image_shape or data.photo))
    if asked.output_activation and len(data.classes) != 2:
        raise MlpvizError(f"{option('output_activation')} is for two classes. Remove it.")
    last = "step" if asked.optimizer == "perceptron" else asked.output_activation or last
    names = _activations(asked.activation or suggested.activation or ("tanh",), len(hidden), last)

    weights, biases = [], []
    for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
        # One stream for each layer, drawn neuron by neuron: networks of different shapes then
        # start alike as far as they can.
        draws = np.random.default_rng([asked.seed, layer + 1]).normal(size=(outputs, inputs + 1)).T
        if asked.init_std is not None:
            spreads = (asked.init_std, asked.init_std)
        elif asked.init:
            spreads = (math.sqrt(2 / (inputs + outputs if asked.init == "xavier" else inputs)), 0.0)
        elif last == "step":
            spreads = (0.0, 0.0)
        elif layer == len(hidden):
            spreads = (0.1 / math.sqrt(inputs), 0.0)  # The first outputs are nearly tied.
        else:
            gain = 1.0 if activation(names[layer]).bounds else math.sqrt(2)
            if layer == 0 and data.image_shape:
                gain /= 4  # Starting noise would hide the strokes in the weights' pictures.
            spreads = (gain / math.sqrt(inputs), 0.5 if layer == 0 else 0.1)
        weights.append(draws[1:] * spreads[0])
        biases.append(draws[0] * spreads[1])
    is_start_open = bool(hidden) and not asked.init and asked.init_std is None
    if data.formula and is_start_open and asked.scale:
        _spread_first_layer(weights, biases, names[0])
    if data.photo and is_start_open:
        _start_for_photo(weights, biases, names, input_map.scale / data.photo.pixel_side)
    if input_map.has_categories:
        # A category that only test rows have is never trained, so it must not add noise.
        weights[0][np.ptp(input_map.derive(data.X), axis=0) == 0] = 0
    network = Network(weights, biases, names, input_map, task=data.task)
    check_fit(network, data)
    return network.matched_to(data.classes)


def _spread_first_layer(weights: list[Array], biases: list[Array], name: str) -> None:
    """Space the first layer's lines evenly, facing outward, and the steeper the more they are.

    This is after Nguyen and Widrow. The usual start puts too few ReLUs near the ends of the range.
    """
    inputs, count = weights[0].shape
    steepness = 0.75 * count ** (1 / inputs)
    if inputs == 1:
        places = _REACH * (2 * (np.arange(count) + 0.5 + 0.2 * np.tanh(biases[0])) / count - 1)
        directions = np.where(places < 0, -1.0, 1.0)[None]
    else:
        places = _REACH * (np.arange(count) + 0.5) / count
        directions = weights[0] / np.linalg.norm(weights[0], axis=0)
    weights[0], biases[0] = steepness * directions, -steepness * np.abs(places)
    if not activation(name).bounds:
        weights[1] = weights[1] / steepness


def _start_for_photo(
    weights: list[Array], biases: list[Array], names: Sequence[str], pixels: Array
) -> None:
    """Start sine neurons as stripes of every width down to a few pixels, after Sitzmann et al.

    `pixels` says how many pixels one unit of each input spans.
    """
    if names[0] == "sine":
        weights[0] *= _STRIPE_FREQUENCY * math.sqrt(len(pixels)) * pixels[:, None]
        biases[0] *= 2 * math.pi
    for layer in range(1, len(names) - 1):
        if names[layer] == "sine":
            weights[layer] *= math.sqrt(2)
    # The three outputs start alike, so a grey picture is never painted in colours.
    weights[-1][:] = weights[-1][:, :1]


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


def usual_hidden(data: Dataset) -> tuple[int, ...]:
    if data.X.shape[1] > 30 or len(data.classes) > 12:
        return (32,)
    return (16,) if len(data.classes) > 4 else (8,)
