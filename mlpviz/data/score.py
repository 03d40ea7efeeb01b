"""The scores, accuracy, R² and PSNR: how each is computed, and how it is written."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import HUGE, Array
from mlpviz.data.columns import deviations

_LEAST_COLOR_ERROR = 1e-10  # An exact picture scores 100 dB, and not infinity.


class Score(ABC):
    """A measure of how good predictions are. Higher is better."""

    key: str  # Its name in `run.metrics`.
    name: str  # Its name in a sentence.
    needs_name: bool  # Whether a value means nothing to a reader without the name before it.
    can_be_perfect: bool  # Whether a good model can be expected to reach 1.
    poor_below: float  # Under this value, a larger network is worth a try.

    @property
    def test_key(self) -> str:
        """The name in `run.metrics` of the score on the test rows."""
        return f"test_{self.key}"

    @abstractmethod
    def of(self, predictions: Array, y: Array) -> float:
        """The score of these predictions, where `y` holds the right answers."""

    def of_each_row(self, predictions: Array, y: Array) -> Array:
        """A value for each row, whose mean is the score. A score that is no mean has none."""
        raise NotImplementedError

    @abstractmethod
    def text(self, value: float) -> str:
        """The value alone, as in "82.5%" or "0.913"."""

    @abstractmethod
    def change_text(self, change: float) -> str:
        """The difference between two values, as in "2.5 points"."""

    @abstractmethod
    def large_texts(self, values: Sequence[float]) -> list[str]:
        """The values of a film's frames for its header, all with equally many decimals."""

    @abstractmethod
    def labels(self, rows: str, brief: str) -> list[str]:
        """What follows a large value: wordings for these rows, from the fullest to `brief`."""

    def rough_text(self, value: float) -> str:
        """The value of an estimate, which is less exact."""
        return self.text(value)

    def figure_text(self, value: float) -> str:
        """The value as a figure shows it, where there is little room."""
        return self.text(value)

    def full_text(self, value: float, rows: int) -> str:
        """The value, with any detail about the rows that it was measured on."""
        return self.text(value)

    def made_clear(self, text: str) -> str:
        """A written value, with the score's name before it if the value needs that."""
        return f"{self.name} {text}" if self.needs_name else text


class Accuracy(Score):
    """The share of the rows that get the right class."""

    key = name = "accuracy"
    needs_name, can_be_perfect, poor_below = False, True, 0.75

    def of(self, predictions: Array, y: Array) -> float:
        return int(np.count_nonzero(predictions == y)) / len(y) if len(y) else math.nan

    def of_each_row(self, predictions: Array, y: Array) -> Array:
        return np.asarray(predictions == y, dtype=np.float64)

    def text(self, value: float) -> str:
        return words.percent(value)

    def change_text(self, change: float) -> str:
        return f"{100 * change:z.1f} points"

    def large_texts(self, values: Sequence[float]) -> list[str]:
        texts = list(map(self.text, values))
        whole = [text.replace(".0%", "%") for text in texts]
        return texts if any("." in text for text in whole) else whole

    def labels(self, rows: str, brief: str) -> list[str]:
        return [f"of {rows} right", f"on {rows}", brief]

    def full_text(self, value: float, rows: int) -> str:
        return f"{self.text(value)} ({round(value * rows):,} of {rows:,})"


class RSquared(Score):
    """The share of the variance that is explained. Constant targets count as a variance of 1."""

    key, name = "r2", "R²"
    # Noise in the targets keeps R² low for any network, so no value counts as poor.
    needs_name, can_be_perfect, poor_below = True, False, -math.inf

    def of(self, predictions: Array, y: Array) -> float:
        errors = np.clip(predictions - y, -HUGE, HUGE)
        variance = float(deviations(y[:, None])[0]) ** 2
        return max(1 - float(np.mean(errors**2)) / variance, -HUGE)

    def of_each_row(self, predictions: Array, y: Array) -> Array:
        return np.asarray(1 - ((predictions - y) / deviations(y[:, None])) ** 2)

    def text(self, value: float) -> str:
        """It reads 1.000 only when the fit is exact."""
        return f"{1 if value >= 1 else min(value, 0.999):z.3f}"

    def change_text(self, change: float) -> str:
        return f"{change:z.3f}"

    def rough_text(self, value: float) -> str:
        return f"{value if value >= 1 else min(value, 0.99):z.2f}"  # Only an exact fit reads 1.00.

    def large_texts(self, values: Sequence[float]) -> list[str]:
        texts = (self.rough_text(value) if value > -10 else "< -10" for value in values)
        return [text.replace("-", "−") for text in texts]

    def labels(self, rows: str, brief: str) -> list[str]:
        return [f"{self.name} on {rows}", f"{self.name}, {brief}"]

    def figure_text(self, value: float) -> str:
        return (self.text(value) if value > -10 else "< -10").replace("-", "−")


class MeanRSquared(RSquared):
    """The mean of the R² of several outputs, so that each counts equally, whatever its unit."""

    name = "mean R²"

    def of(self, predictions: Array, y: Array) -> float:
        return float(np.mean(list(map(R_SQUARED.of, predictions.T, y.T))))

    def of_each_row(self, predictions: Array, y: Array) -> Array:
        return np.asarray(np.mean(list(map(R_SQUARED.of_each_row, predictions.T, y.T)), axis=0))


class PooledRSquared(RSquared):
    """The R² of several outputs that share a unit. One that hardly varies counts for little."""

    def of(self, predictions: Array, y: Array) -> float:
        means = y.mean(axis=0)
        return super().of((predictions - means).ravel(), (y - means).ravel())


class PSNR(Score):
    """The peak signal-to-noise ratio of colours from 0 to 1, in decibels: -10 log₁₀ of the MSE."""

    key, name = "psnr", "PSNR"
    needs_name, can_be_perfect, poor_below = True, False, -math.inf

    def of(self, predictions: Array, y: Array) -> float:
        errors = np.clip(predictions - y, -HUGE, HUGE)
        return -10 * math.log10(max(float(np.mean(errors**2)), _LEAST_COLOR_ERROR))

    def text(self, value: float) -> str:
        return f"{value:z.1f} dB"

    def change_text(self, change: float) -> str:
        return self.text(change)

    def figure_text(self, value: float) -> str:
        return self.text(value).replace("-", "−")

    def large_texts(self, values: Sequence[float]) -> list[str]:
        return list(map(self.figure_text, values))

    def labels(self, rows: str, brief: str) -> list[str]:
        if brief == "training":
            return ["PSNR, higher is closer", "PSNR"]
        return [f"PSNR on {brief} pixels", f"PSNR, {brief}"]


ACCURACY, R_SQUARED, MEAN_R_SQUARED = Accuracy(), RSquared(), MeanRSquared()
POOLED_R_SQUARED, PEAK_RATIO = PooledRSquared(), PSNR()
