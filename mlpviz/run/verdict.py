"""Whether a run learned, judged on its training rows against always giving the commonest answer."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlpviz.base import words
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import decide, undecided
from mlpviz.run.snapshot import Snapshot

LEARNED, STUCK, NEVER_PREDICTED = "learned", "stuck", "class never predicted"
_LOPSIDED = 0.75  # The commonest class's share.
_LEAST_GAIN = 0.1  # The share of the guess's errors that a model must put right.
# With few rows, luck gains more than that. So the gain must pass so many standard errors too,
# unless it is beyond doubt by its size.
_STANDARD_ERRORS, _CLEAR_GAIN = 3, 0.55


class Verdict(NamedTuple):
    """Whether a run learned. `score` and `baseline` are accuracies, or R²; classes are indices."""

    kind: str
    score: float
    baseline: float
    beats_baseline: bool
    commonest: int = -1
    never_predicted: tuple[int, ...] = ()
    is_undecided: bool = False
    cause: str = ""
    least_recall: float = 0.0  # Only if it is the classes' recalls that show it has learned.
    is_improving: bool = False  # Whether a run that failed ended with its loss still falling.

    @property
    def word(self) -> str:
        return f"{STUCK} so far" if self.kind == STUCK and self.is_improving else self.kind

    @property
    def gain(self) -> float:
        """The share of the guess's errors that it puts right."""
        return (self.score - self.baseline) / max(1 - self.baseline, 1e-9)

    def text(self, class_names: Sequence[str]) -> str:
        """As in "stuck: no better than always guessing cat (50.0%)"."""
        if self.least_recall:
            return (
                f"{self.kind}: it finds at least {words.percent(self.least_recall)} of every class"
            )
        guess = "the mean"
        if class_names:
            guess = (
                f"{classes_phrase([self.commonest], class_names)} ({words.percent(self.baseline)})"
            )
        degree = "" if self.beats_baseline else "little " if self.score > self.baseline else "no "
        comparison = f"{degree}better than always guessing {guess}"
        cause = f"; {self.cause}" if self.cause else ""
        cause += "; its loss is still falling" * self.is_improving
        if self.kind == NEVER_PREDICTED:
            joint = "though" if self.beats_baseline else "and"
            missing = classes_phrase(self.never_predicted, class_names)
            return f"never predicts {missing}, {joint} is {comparison}{cause}"
        return (
            f"{self.word}: {'undecided on every row' if self.is_undecided else comparison}{cause}"
        )


def classes_phrase(classes: Sequence[int], class_names: Sequence[str]) -> str:
    """As in "fraud", "class 3 or 8" or "12 of 50 classes"."""
    if len(classes) > 3:
        return f"{len(classes)} of {len(class_names)} classes"
    *earlier, last = (class_names[index] for index in classes)
    listed = f"{', '.join(earlier)} or {last}" if earlier else last
    return listed if last[:1].isalpha() else f"class {listed}"


def judge(snapshot: Snapshot, data: Dataset, metrics: dict[str, float]) -> Verdict:
    if data.is_regression:
        learned = metrics["r2"] >= _LEAST_GAIN
        return Verdict(LEARNED if learned else STUCK, metrics["r2"], 0.0, learned)
    X, y = snapshot.known_rows(data, test=False, most=len(data))
    outputs = snapshot.outputs(X)
    predictions, guesses = decide(outputs), undecided(outputs)
    sizes = np.bincount(data.y, minlength=len(data.classes))
    baseline = float(sizes.max() / len(data))
    # A row that is right only by a tie is no sign of learning.
    score = metrics["accuracy"] - float(np.mean(guesses & (predictions == y)))
    luck = _STANDARD_ERRORS * math.sqrt(baseline * (1 - baseline) / len(data))
    errors = 1 - baseline
    beats = bool(score - baseline > np.clip(luck, _LEAST_GAIN * errors, _CLEAR_GAIN * errors))
    missing = tuple(np.setdiff1d(np.flatnonzero(sizes), predictions).tolist())
    # A model that finds a rare class may trade accuracy for it. Then each class counts equally.
    recalls = (
        np.bincount(y, (predictions == y) & ~guesses)[np.unique(y)] / np.bincount(y)[np.unique(y)]
    )
    beats |= bool(baseline > _LOPSIDED and recalls.min() > 0.6 and sizes[sizes > 0].min() >= 5)
    trades = beats and score <= baseline
    kind = STUCK if guesses.all() else NEVER_PREDICTED if missing else LEARNED if beats else STUCK
    commonest, is_undecided = int(sizes.argmax()), bool(guesses.all())
    found = Verdict(kind, metrics["accuracy"], baseline, beats, commonest, missing, is_undecided)
    return found._replace(least_recall=float(recalls.min())) if trades else found
