"""Cross-validation: train on each fold, and score the rows that were held out."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.machine import blas_threads, one_blas_thread
from mlpviz.base.settings import TrainingSettings
from mlpviz.data.columns import deviations
from mlpviz.data.dataset import Dataset
from mlpviz.network.losses import balanced_weights
from mlpviz.network.network import Network, decide
from mlpviz.run.guessing import Standing, standing
from mlpviz.training.plan import make_plan

FOLDS = 4


@dataclass(frozen=True)
class Validation:
    """One model's results on the folds. `outputs` has a row for every held-out row."""

    folds: list[Dataset]
    outputs: Array
    training_score: float = 0.0  # The mean over the folds, on their own training rows.
    is_balanced: bool = False  # Whether each class counts equally when models are compared.

    @property
    def y(self) -> Array:
        return np.concatenate([fold.parts[1].y for fold in self.folds])

    @property
    def score(self) -> float:
        """The held-out accuracy, or R²."""
        return float(row_scores(self.outputs, self.y).mean())

    @property
    def merits(self) -> Array:
        """What each held-out row adds to the score by which models are compared."""
        scores = row_scores(self.outputs, self.y)
        return scores * balanced_weights(self.y) if self.is_balanced else scores

    @property
    def squared_error(self) -> float:
        width = self.outputs.shape[1]
        targets = self.y[:, None] if width == 1 else np.eye(width)[self.y]
        return float(np.mean((self.outputs - targets) ** 2))

    def recalls(self) -> Array:
        """For each class, the share of its held-out rows that are found. NaN if it has none."""
        count = self.outputs.shape[1]
        found = np.bincount(self.y, decide(self.outputs) == self.y, minlength=count)
        sizes = np.bincount(self.y, minlength=count)
        return np.asarray(found / np.where(sizes, sizes, np.nan))

    def standing(self) -> Standing:
        X = np.concatenate([fold.parts[1].X for fold in self.folds])
        return standing(self.outputs, X, self.y, self.folds[0])

    def matches(self, other: "Validation", tolerance: float) -> bool:
        """Whether it is behind the other by no more than a standard error, or the tolerance."""
        behind = other.merits - self.merits
        return bool(behind.mean() <= max(behind.std() / math.sqrt(len(behind)), tolerance))


def validate(folds: list[Dataset], settings: TrainingSettings) -> Validation | None:
    """Train a network on each fold. None if there is no fold, or if a training diverges."""
    workers = ThreadPoolExecutor(blas_threads(), "mlpviz-folds")
    try:
        with one_blas_thread():
            results = workers.map(partial(trained, settings, beside_others=True), folds)
            networks = [network for network in results if network]
    finally:
        workers.shutdown(cancel_futures=True)
    if not folds or len(networks) < len(folds):
        return None
    pairs = list(zip(networks, folds, strict=True))
    outputs = np.concatenate([network.outputs(fold.parts[1].X) for network, fold in pairs])
    fits = [training_score(network, fold) for network, fold in pairs]
    return Validation(folds, outputs, float(np.mean(fits)), settings.class_weight == "balanced")


def trained(
    settings: TrainingSettings, data: Dataset, beside_others: bool = False
) -> Network | None:
    """The network at the end of a training that records nothing. None if it diverges."""
    from mlpviz.training.fast.descent import Descent

    descent = Descent(data, make_plan(data, settings), beside_others)
    last = descent.plan.epochs * descent.steps_per_epoch
    while descent.step < last and not descent.diverged and not descent.solved:
        descent.advance(last)
    return None if descent.diverged else descent.network()


def training_score(network: Network, data: Dataset) -> float:
    return float(row_scores(network.outputs(data.X), data.y).mean())


def row_scores(outputs: Array, y: Array) -> Array:
    """A score for each row. Their mean is the accuracy or, for a single output, R²."""
    if outputs.shape[1] > 1:
        return np.asarray(decide(outputs) == y, dtype=float)
    return np.asarray(1 - ((outputs[:, 0] - y) / deviations(y[:, None])) ** 2)
