"""Cross-validation: train on each fold, and score the rows that were held out."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.machine import blas_threads, one_blas_thread
from mlpviz.base.settings import TrainingSettings
from mlpviz.data.dataset import Dataset
from mlpviz.data.task import Task
from mlpviz.network.losses import balanced_weights
from mlpviz.network.network import Network, decide
from mlpviz.run.guessing import Standing, guess_for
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
    def task(self) -> Task:
        return self.folds[0].task

    @property
    def y(self) -> Array:
        return np.concatenate([fold.parts[1].y for fold in self.folds])

    @property
    def score(self) -> float:
        """The held-out accuracy, or R²."""
        return self.task.score.of(decide(self.outputs, self.task), self.y)

    @property
    def merits(self) -> Array:
        """What each held-out row adds to the score by which models are compared."""
        scores = self.task.score.of_each_row(decide(self.outputs, self.task), self.y)
        return scores * balanced_weights(self.y) if self.is_balanced else scores

    @property
    def squared_error(self) -> float:
        errors = self.outputs - self.task.encoded(self.y)
        return float(np.mean((errors / self.task.scaling(self.y)[1]) ** 2))

    def recalls(self) -> Array:
        """For each class, the share of its held-out rows that are found. NaN if it has none."""
        found = self.task.recalls(decide(self.outputs, self.task), self.y)
        return np.array([found.get(k, np.nan) for k in range(self.task.class_count)])

    def standing(self) -> Standing:
        X = np.concatenate([fold.parts[1].X for fold in self.folds])
        return guess_for(self.folds[0]).standing(self.outputs, X, self.y)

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
    return data.task.score.of(network.predict(data.X), data.y)
