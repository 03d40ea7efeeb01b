"""Whether a run learned: it must beat guessing on its training rows, and on held-out rows too."""

from collections.abc import Sequence
from typing import NamedTuple

from mlpviz.base import words
from mlpviz.data.dataset import Dataset
from mlpviz.run.estimate import Estimate
from mlpviz.run.guessing import LEAST_GAIN, Standing, guess_for
from mlpviz.run.snapshot import Snapshot

LEARNED = "learned"
STUCK, NEVER_PREDICTED = "stuck", "class never predicted"  # These fail on the training rows.
OVERFITTED, UNPROVEN = "overfitted", "unproven"  # These fit them, and fail on held-out rows.
_WIDE_LEAD = 0.15


class Verdict(NamedTuple):
    """Whether a run learned, as `run.verdict`.

    Attributes
    ----------
    kind : str
        One of "learned", "stuck", "class never predicted", "overfitted" and "unproven".
    score : float
        The final accuracy or R² on the training rows.
    training : Standing
        How that score compares with guessing. Its `baseline` is the score of the guess.
    commonest : int
        The position of the commonest class in `data.classes`.
    never_predicted : tuple of int
        The positions of the classes that are the answer for no training row.
    is_undecided : bool
        Whether the likeliest classes are almost tied on every row.
    cause : str
        For a run that failed, a fault in its layers, if one was found.
    is_improving : bool
        Whether a run that failed ended with its loss still falling.
    is_dated : bool
        Whether the rows are in date order, so that the held-out rows are the latest ones.

    Examples
    --------
    >>> mv.train(mv.datasets.load("moons"), epochs=50).verdict.kind
    'learned'
    """

    kind: str
    score: float
    training: Standing
    commonest: int = -1
    never_predicted: tuple[int, ...] = ()
    is_undecided: bool = False
    cause: str = ""
    is_improving: bool = False
    is_dated: bool = False

    @property
    def fits_training_rows(self) -> bool:
        return self.kind not in (STUCK, NEVER_PREDICTED)

    @property
    def word(self) -> str:
        if self.kind == OVERFITTED and self.is_dated:  # The trend may simply have changed.
            return "unable to forecast"
        return f"{STUCK} so far" if self.kind == STUCK and self.is_improving else self.kind

    def text(self, class_names: Sequence[str], who: str = "The model") -> str:
        """In short sentences, which start with `who`."""
        if self.kind == NEVER_PREDICTED:
            state = f"never predicts {classes_phrase(self.never_predicted, class_names)}"
        else:
            state = f"{'has' if self.word in (LEARNED, OVERFITTED) else 'is'} {self.word}"
        sentences = [f"{who} {state}.", self._evidence(class_names)]
        if self.cause:
            sentences.append(f"{words.capitalised(self.cause)}.")
        if self.is_improving:
            sentences.append("Its loss is still falling.")
        return " ".join(sentences)

    def _evidence(self, class_names: Sequence[str]) -> str:
        guess = classes_phrase([self.commonest], class_names) if class_names else "the mean"
        if self.kind == OVERFITTED:
            rows = "the latest rows" if self.is_dated else "new rows"
            guess = "their mean" if self.is_dated and not class_names else guess
            return f"On {rows} it is little or no better than always guessing {guess}."
        if self.kind == UNPROVEN:
            return f"On new rows it is better than always guessing {guess}, but that may be luck."
        if self.is_undecided and self.kind == STUCK:
            return "It is undecided on every row."
        if self.training.beats_guessing and self.kind == STUCK:
            return "Training hardly changed its loss."
        if self.training.least_recall:
            recall = words.percent(self.training.least_recall)
            return f"It finds at least {recall} of every class in the training rows."
        if self.commonest in self.never_predicted:
            guess = "one class"
        if class_names:
            guess += f" ({words.percent(self.training.baseline)})"
        beats = self.training.beats_guessing
        degree = "" if beats else "little " if self.score > self.training.baseline else "no "
        if not beats and self.score > self.training.baseline + _WIDE_LEAD:
            degree = "not clearly "  # Its rows are too few, or it is undecided on most of them.
        return f"On the training rows it is {degree}better than always guessing {guess}."


def classes_phrase(classes: Sequence[int], class_names: Sequence[str]) -> str:
    """As in "fraud", "class 3 or 8" or "12 of 50 classes"."""
    if len(classes) > 3:
        return f"{len(classes)} of {len(class_names)} classes"
    names = (class_names[index] for index in classes)
    *earlier, last = (f'"{name}"' if ":" in name else name for name in names)
    listed = f"{', '.join(earlier)} or {last}" if earlier else last
    return listed if last[:1].isalpha() or ":" in last else f"class {listed}"


def judge(
    snapshot: Snapshot,
    data: Dataset,
    metrics: dict[str, float],
    estimate: Estimate | None,
    is_untrained: bool,
) -> Verdict:
    """The verdict on a run's last snapshot, whose reading is `metrics`.

    Random weights can beat guessing by luck, so a model that `is_untrained` is stuck at any score.
    """
    guess = guess_for(data)
    training, test = (
        guess.on_training_rows(snapshot, metrics),
        guess.on_test_rows(snapshot, metrics),
    )
    verdict = Verdict(
        LEARNED, metrics[data.task.score.key], *training, is_dated=bool(data.date_name)
    )
    if verdict.never_predicted and not verdict.is_undecided:
        return verdict._replace(kind=NEVER_PREDICTED)
    if is_untrained or not verdict.training.beats_guessing:
        return verdict._replace(kind=STUCK)
    return verdict._replace(kind=_kind_on_new_rows([held for held in (test, estimate) if held]))


def _kind_on_new_rows(held_out: Sequence[Standing | Estimate]) -> str:
    """The test rows come first, and then cross-validation. Either may be absent."""
    if held_out and held_out[0].gain < LEAST_GAIN:
        return OVERFITTED
    # A few test rows cannot rule out luck. Cross-validation has more rows, and may.
    if held_out and not any(held.beats_guessing for held in held_out):
        return UNPROVEN
    return LEARNED
