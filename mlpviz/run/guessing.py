"""Whether predictions are better than guessing. The rule is the same for every set of rows."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.dataset import Dataset
from mlpviz.data.score import R_SQUARED
from mlpviz.data.splits import identical_rows
from mlpviz.data.task import Classification, Regression, Task
from mlpviz.network.network import decide, undecided
from mlpviz.run.snapshot import Snapshot

LEAST_GAIN = 0.1  # The share of the guess's errors that a model must put right.
# With few rows, luck gains more than that. So the gain must pass so many standard errors too,
# unless it is beyond doubt by its size.
_STANDARD_ERRORS, _CLEAR_GAIN = 3, 0.55
_LOPSIDED = 0.75  # The commonest class's share, past which each class's recall counts too.
_FEWEST_IN_A_CLASS = 5  # The recall of fewer rows says too little.
_MANY_ROWS = 20_000  # Past this, luck hardly matters, and copies of rows are not looked for.


class Standing(NamedTuple):
    """How a model does on some rows, beside always giving the commonest class or the mean."""

    gain: float  # The share of the guess's errors that it puts right.
    beats_guessing: bool  # Whether that gain is large enough, and more than luck would give.
    baseline: float = 0.0  # The guess's accuracy, or its R².
    # Not 0 only if the model beats guessing by finding a rare class, and not by its accuracy.
    least_recall: float = 0.0


class TrainingResult(NamedTuple):
    """How a model does on its training rows. Classes are indices."""

    standing: Standing
    commonest: int = -1
    never_predicted: tuple[int, ...] = ()
    is_undecided: bool = False


class Guess(ABC):
    """The best answer to give without looking at the features of the training `data`.

    `reading` is the snapshot's own entry in the run's metrics.
    """

    def __init__(self, data: Dataset) -> None:
        self.data = data

    @abstractmethod
    def standing(self, outputs: Array, X: Array, y: Array) -> Standing:
        """Judge a model's outputs for the rows X and y."""

    @abstractmethod
    def on_training_rows(self, snapshot: Snapshot, reading: Mapping[str, float]) -> TrainingResult:
        """Judge a snapshot on the training rows."""

    @abstractmethod
    def on_test_rows(self, snapshot: Snapshot, reading: Mapping[str, float]) -> Standing | None:
        """Judge a snapshot on the test rows, if there are any."""


class CommonestClass(Guess):
    """Always answer with the class that has the most training rows."""

    def standing(self, outputs: Array, X: Array, y: Array) -> Standing:
        return _standing_of_classes(outputs, X, y, self.data)

    def on_training_rows(self, snapshot: Snapshot, reading: Mapping[str, float]) -> TrainingResult:
        X, y = snapshot.known_rows(self.data, test=False, most=len(self.data))
        outputs, sizes = snapshot.outputs(X), np.bincount(self.data.y)
        missing = tuple(np.setdiff1d(np.flatnonzero(sizes), decide(outputs)).tolist())
        # A snapshot without weights knows only some rows, so the guess is scored on all of them.
        found = self.standing(outputs, X, y)._replace(baseline=float(sizes.max() / len(self.data)))
        return TrainingResult(found, int(sizes.argmax()), missing, bool(undecided(outputs).all()))

    def on_test_rows(self, snapshot: Snapshot, reading: Mapping[str, float]) -> Standing | None:
        if not self.data.test:
            return None
        X, y = snapshot.known_rows(self.data, test=True, most=len(self.data.test))
        return self.standing(snapshot.outputs(X), X, y) if len(y) else None


class MeanTarget(Guess):
    """Always answer with the mean of the targets."""

    def standing(self, outputs: Array, X: Array, y: Array) -> Standing:
        task = self.data.task
        return _standing_of_r2(task.score.of(decide(outputs, task), y), len(y))

    def on_training_rows(self, snapshot: Snapshot, reading: Mapping[str, float]) -> TrainingResult:
        return TrainingResult(_standing_of_r2(reading[R_SQUARED.key], len(self.data)))

    def on_test_rows(self, snapshot: Snapshot, reading: Mapping[str, float]) -> Standing | None:
        test = self.data.test
        return _standing_of_r2(reading[R_SQUARED.test_key], len(test)) if test else None


_GUESSES: dict[type[Task], type[Guess]] = {Classification: CommonestClass, Regression: MeanTarget}


def guess_for(data: Dataset) -> Guess:
    return _GUESSES[type(data.task)](data)


def _standing_of_classes(outputs: Array, X: Array, y: Array, data: Dataset) -> Standing:
    # A row that is right only by a tie is no sign of learning.
    is_right = (decide(outputs) == y) & ~undecided(outputs)
    class_sizes = np.bincount(data.y)
    baseline = float(np.mean(y == class_sizes.argmax()))
    # The copies of a row are right or wrong together, so they count as one row of evidence.
    copies = len(y) / len(np.unique(identical_rows(X))) if len(y) <= _MANY_ROWS else 1
    error = math.sqrt(baseline * (1 - baseline) * copies / len(y))
    gain, beats = _compare(float(is_right.mean()), baseline, error)
    if beats or class_sizes.max() <= _LOPSIDED * len(data):
        return Standing(gain, beats, baseline)

    # A model that finds a rare class gives up accuracy for it. So count each class equally too.
    classes, sizes = np.unique(y, return_counts=True)
    recalls = np.bincount(y, is_right)[classes] / sizes
    error = 0.5 * math.sqrt(copies * (1 / sizes).sum()) / len(classes)
    even_gain, beats = _compare(float(recalls.mean()), 1 / len(classes), error)
    if beats and recalls.min() > 0 and sizes.min() >= _FEWEST_IN_A_CLASS:
        return Standing(even_gain, True, baseline, float(recalls.min()))
    return Standing(max(gain, even_gain), False, baseline)


def _standing_of_r2(r2: float, rows: int) -> Standing:
    """R² is itself the share of the mean's squared error that a model puts right."""
    # Luck gives a correlation with a standard error of 1 / √rows, and R² is about its square.
    return Standing(r2, bool(r2 >= np.clip(_STANDARD_ERRORS**2 / rows, LEAST_GAIN, _CLEAR_GAIN)))


def _compare(score: float, baseline: float, standard_error: float) -> tuple[float, bool]:
    """The gain of a score over the baseline, and whether it beats it."""
    errors = 1 - baseline
    if not errors:  # The rows are all of one class, so even a perfect score proves nothing.
        return 2 * score - 1, False
    needed = np.clip(_STANDARD_ERRORS * standard_error / errors, LEAST_GAIN, _CLEAR_GAIN)
    gain = (score - baseline) / errors
    return gain, bool(gain > needed)
