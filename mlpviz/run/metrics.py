"""Loss and accuracy, measured on the real rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.columns import deviations
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network, decide
from mlpviz.run.pacing import latest
from mlpviz.run.sampled import Sampled

_LEAST_PROBABILITY = 1e-15
_LARGEST_ERROR = 1e100
_SQUARED = ("squared", "half-squared")


class Metrics(Mapping[str, Array]):
    """Series such as `metrics["loss"]` over `metrics.epochs`, which include every snapshot's.

    Classification has `loss` and `accuracy`, regression has `loss` and `r2`, and with test rows
    each has a twin such as `test_loss`. The loss leaves out any penalty on the weights.
    """

    def __init__(self, epochs: Sequence[float] | Array, series: Mapping[str, Array]) -> None:
        self.epochs = np.asarray(epochs, dtype=np.float64)
        self._series = dict(series)

    @classmethod
    def from_readings(cls, readings: Mapping[float, Mapping[str, float]]) -> Metrics:
        epochs = sorted(readings)
        names = readings[epochs[0]]
        return cls(epochs, {name: np.array([readings[e][name] for e in epochs]) for name in names})

    def at(self, epoch: float) -> dict[str, float]:
        """The reading at an epoch, or the last one before it."""
        index = int(latest(self.epochs, epoch))
        return {name: float(values[index]) for name, values in self._series.items()}

    def __getitem__(self, name: str) -> Array:
        return self._series[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._series)

    def __len__(self) -> int:
        return len(self._series)

    def __repr__(self) -> str:
        return f"<Metrics {', '.join(self)} at {len(self.epochs):,} epochs>"


def metric_names(data: Dataset) -> list[str]:
    names = ["loss", "r2" if data.is_regression else "accuracy"]
    return names + [f"test_{name}" for name in names if data.test]


def measure(
    outputs: Callable[[Array], Array], data: Dataset, loss: str | None = None
) -> dict[str, float]:
    """One reading of a model, given as its function from points to outputs."""
    reading = _score(outputs(data.X), data, loss)
    if data.test:
        held_out = _score(outputs(data.test.X), data.test, loss)
        reading |= {f"test_{name}": value for name, value in held_out.items()}
    return reading


def measure_snapshot(
    snapshot: Network | Sampled, data: Dataset, loss: str | None
) -> dict[str, float]:
    """A tanh output is trained towards ±1, so its errors are twice those of its probabilities."""
    reading = measure(snapshot.outputs, data, loss)
    if isinstance(snapshot, Network) and snapshot.activations[-1] == "tanh" and loss in _SQUARED:
        reading |= {name: 4 * value for name, value in reading.items() if name.endswith("loss")}
    return reading


def r_squared(mean_squared_error: float, y: Array) -> float:
    """The share of the variance that is explained. Constant targets count as a variance of 1."""
    variance = float(deviations(y[:, None])[0]) ** 2
    return max(1 - mean_squared_error / variance, -_LARGEST_ERROR)


def _score(outputs: Array, part: Dataset, loss: str | None) -> dict[str, float]:
    factor = 0.5 if loss == "half-squared" else 1.0
    if part.is_regression:
        errors = np.clip(outputs[:, 0] - part.y, -_LARGEST_ERROR, _LARGEST_ERROR)
        error = float(np.mean(errors**2))
        return {"loss": factor * error, "r2": r_squared(error, part.y)}
    accuracy = float(np.mean(decide(outputs) == part.y))
    right = outputs[np.arange(len(outputs)), part.y].astype(np.float64)
    if loss not in _SQUARED:
        losses = -np.log(np.clip(right, _LEAST_PROBABILITY, 1))
    elif outputs.shape[1] == 2:
        losses = (1 - right) ** 2
    else:
        losses = (outputs**2).sum(axis=1) - 2 * right + 1
    return {"loss": factor * float(losses.mean()) + 0.0, "accuracy": accuracy}
