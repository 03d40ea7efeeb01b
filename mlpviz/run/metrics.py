"""Loss and accuracy, measured on the real rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.dataset import Dataset
from mlpviz.network.losses import loss_named
from mlpviz.network.network import decide

_SAMPLED_FROM, _SAMPLE_ROWS = 50_000, 20_000
_SCORES = ("accuracy", "r2", "psnr", "test_accuracy", "test_r2", "test_psnr")


class Metrics(Mapping[str, Array]):
    """The loss and the score of a run over time, as `run.metrics`. It reads like a dictionary.

    Classification has "loss" and "accuracy", and regression has "loss" and "r2". A photo also has
    "psnr". With test rows there are also series such as "test_loss". The loss leaves out any
    penalty on the weights.

    If you log a "loss" of your own, the measured one becomes "measured_loss". If you log an
    "accuracy", yours becomes "logged_accuracy". A run without a model has only your own series,
    under your own names.

    Attributes
    ----------
    epochs : array
        The epoch of each reading. These include the epoch of every snapshot.
    measured : dict of arrays
        The series that mlpviz measured, by name.
    sample_rows : int
        If this is not 0, all readings but the last were taken on a fixed sample of that many rows.
    logged : dict of arrays
        Your own series, with NaN where there is no value.

    Examples
    --------
    >>> metrics = mv.train(mv.datasets.load("xor"), epochs=10).metrics
    >>> len(metrics["loss"]) == len(metrics.epochs)
    True
    """

    def __init__(
        self,
        epochs: Sequence[float] | Array,
        measured: Mapping[str, Array],
        sample_rows: int = 0,
        logged: Mapping[str, Array] | None = None,
    ) -> None:
        self.sample_rows = sample_rows
        self.epochs = np.asarray(epochs, dtype=np.float64)
        self.measured, self.logged = dict(measured), dict(logged or {})
        self._series = dict(measured)
        for name, values in self.logged.items():
            if name in measured and name.endswith("loss"):
                self._series[f"measured_{name}"] = measured[name]
            self._series[f"logged_{name}" if measured and name in _SCORES else name] = values

    @classmethod
    def from_readings(
        cls, readings: Mapping[float, Mapping[str, float]], sample_rows: int = 0
    ) -> Metrics:
        epochs = sorted(readings)
        names = readings[epochs[0]]
        series = {name: np.array([readings[e][name] for e in epochs]) for name in names}
        return cls(epochs, series, sample_rows)

    def with_logged(self, logged: Mapping[str, Array]) -> Metrics:
        return Metrics(self.epochs, self.measured, self.sample_rows, logged)

    def held_out_twin(self, name: str) -> str | None:
        """The name of the same series on other rows, if there is one.

        The twin of a logged series is the logged one, or else the one that mlpviz measured.
        """
        own = name.removeprefix("logged_")
        is_logged = own in self.logged and self[name] is self.logged[own]
        for kind, stem in [(self.logged, own.removeprefix("train_"))] * is_logged + [
            (self.measured, name)
        ]:
            for twin in (f"test_{stem}", f"val_{stem}"):
                for key in (twin, f"logged_{twin}"):
                    if twin in kind and self._series.get(key) is kind[twin]:
                        return key
        return None

    def missing_from(self, name: str) -> float | None:
        """The first epoch from which a series is NaN to the end, if it ends so."""
        after = np.flatnonzero(~np.isnan(self[name]))[-1] + 1
        return float(self.epochs[after]) if after < len(self.epochs) else None

    def at(self, epoch: float) -> dict[str, float]:
        """Return the value of every series at one epoch, by name.

        Parameters
        ----------
        epoch : float
            The epoch. If it has no reading, the last reading before it is used.
        """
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


def scored_sample(data: Dataset) -> Dataset:
    """The rows on which a run is followed: all of them, unless they are very many."""
    if len(data) <= _SAMPLED_FROM or data.photo:  # Every pixel is painted anyway.
        return data
    sample, *held = (part.sample(_SAMPLE_ROWS) for part in data.parts)
    sample.test = held[0] if held else None
    return sample


def metric_names(data: Dataset) -> list[str]:
    names = ["loss", *(score.key for score in data.task.scores)]
    return names + [f"test_{name}" for name in names if data.test]


def measure(
    outputs: Iterable[Array], data: Dataset, loss: str | None = None, output_activation: str = ""
) -> dict[str, float]:
    """One reading of a model, from its outputs for the training rows and any test rows."""
    function, reading = loss_named(loss, data.task), []
    for part, found in zip(data.parts, outputs, strict=True):
        scores = (score.of(decide(found, data.task), part.y) for score in data.task.scores)
        reading += [function.value(found, part.y, output_activation), *scores]
    return dict(zip(metric_names(data), reading, strict=True))


def latest(epochs: Sequence[float] | Array, moments: float | Sequence[float] | Array) -> Array:
    """For each moment, the position of the last epoch up to it, or else of the first."""
    if epochs[-1] < epochs[0]:  # The clock counts down.
        epochs, moments = np.negative(epochs), np.negative(moments)
    return np.asarray(np.maximum(np.searchsorted(epochs, moments, side="right") - 1, 0))
