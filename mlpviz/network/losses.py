"""The losses, each beside its gradient.

`value` is the mean over the rows. It takes the model's outputs: (rows, classes) probabilities, or
(rows, targets) values for a regression. `delta` is each row's dLoss/dz, for the output layer's sums
z and values a.
"""

from dataclasses import dataclass

import numpy as np

from mlpviz.base.arrays import HUGE, Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.task import Task
from mlpviz.network.activations import Activation

_LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class CrossEntropy:
    """-log p, where p is the probability given to the true class."""

    def value(self, outputs: Array, y: Array, output_activation: str = "") -> float:
        p = outputs[np.arange(len(outputs)), y].astype(np.float64)
        return float(np.mean(-np.log(np.clip(p, _LEAST_PROBABILITY, 1)))) + 0.0

    def delta(self, f: Activation, z: Array, a: Array, y: Array) -> Array:
        """The logarithm's slope cancels that of the sigmoid or softmax, and leaves the error."""
        return _errors(f, a, y)


@dataclass(frozen=True)
class SquaredError:
    """factor × (a - target)², summed over the output neurons."""

    factor: float = 1.0

    def value(self, outputs: Array, y: Array, output_activation: str = "") -> float:
        if outputs.shape[1] == 1 or y.ndim == 2:
            errors = np.clip(outputs - y.reshape(outputs.shape), -HUGE, HUGE)
        elif outputs.shape[1] == 2:  # One neuron gives both probabilities.
            errors = outputs[:, 1:] - y[:, None]
        else:
            errors = outputs - (y[:, None] == np.arange(outputs.shape[1]))
        if output_activation == "tanh":  # It runs from -1 to 1, twice as far as a probability.
            errors = 2 * errors
        return self.factor * float(np.mean((errors**2).sum(axis=1)))

    def delta(self, f: Activation, z: Array, a: Array, y: Array) -> Array:
        by_a = 2 * self.factor * _errors(f, a, y)  # dLoss/da
        if f.name == "softmax":  # Every sum moves every output.
            return np.asarray(a * (by_a - (by_a * a).sum(axis=1, keepdims=True)))
        return np.asarray(by_a * f.slope(z, a))


@dataclass(frozen=True)
class Mistakes:
    """The perceptron's: the share of wrong rows. That has no slope, so the rule supplies one."""

    def value(self, outputs: Array, y: Array, output_activation: str = "") -> float:
        return float(np.mean((outputs[:, 1] >= outputs[:, 0]) != y))

    def delta(self, f: Activation, z: Array, a: Array, y: Array) -> Array:
        """A row on the wrong side, or on the line, pulls with its sign. The others do nothing."""
        sign = 2.0 * y[:, None] - 1
        return np.asarray(-sign * (sign * z <= 0), dtype=z.dtype)


LossFunction = CrossEntropy | SquaredError | Mistakes
_LOSSES: dict[str, LossFunction] = {
    "cross-entropy": CrossEntropy(),
    "squared": SquaredError(),
    "half-squared": SquaredError(0.5),
    "mistakes": Mistakes(),
}


def loss_named(name: str | None, task: Task) -> LossFunction:
    """Without a name, the usual one for the task."""
    if name == "cross-entropy" and name not in task.losses:
        raise MlpvizError(
            f"{option('loss', name)} is for classes, and this is a {task.name}. Remove it."
        )
    loss = _LOSSES.get(str(name), _LOSSES[task.losses[0]])
    if isinstance(loss, SquaredError):  # Several targets share it, as in PyTorch's MSELoss.
        return SquaredError(loss.factor / task.target_count)
    return loss


def balanced_weights(y: Array) -> Array:
    """A weight for each row, such that every class counts equally and the mean is 1."""
    _, classes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    return np.asarray(len(y) / len(sizes) / sizes[classes])


def _errors(f: Activation, a: Array, y: Array) -> Array:
    """a - target. Each class's neuron aims at 1 for its rows, else at 0 (tanh: -1)."""
    is_one_each = a.shape[1] == 1 or y.ndim == 2  # Whether y has a value for each neuron.
    target = y.reshape(a.shape) if is_one_each else y[:, None] == np.arange(a.shape[1])
    return np.asarray(
        np.subtract(a, 2.0 * target - 1 if f.name == "tanh" else target, dtype=a.dtype)
    )
