"""A line above the panels that says whose scores they show, and what those are."""

from collections.abc import Mapping, Sequence

from mlpviz.base import words
from mlpviz.data.score import Score
from mlpviz.run.ensemble import Ensemble
from mlpviz.scene.composition import Show
from mlpviz.style.measures import LINE_HEIGHT
from mlpviz.style.slot import Slot, reword

_BETWEEN = "  ·  "
_BELOW = 0.3  # In text sizes.


def mount_score_line(slot: Slot, frames: Sequence[Sequence[str]]) -> tuple[Slot, Show]:
    """Write it along the top of the slot, and give the rest.

    Each frame has equally many wordings, from the fullest to the shortest. All use the same one.
    """
    look, box = slot.look, slot.box
    if not frames:
        return slot, lambda position: None
    choices = list(zip(*frames, strict=True))
    fitting = (own for own in choices if all(look.width(t, look.small) <= box.width for t in own))
    texts = next(fitting, [look.elided(text, box.width, look.small) for text in choices[-1]])
    line = slot.write(box.left, box.top + 0.7 * look.small, size=look.small)
    rest = slot.at(box.inset(top=LINE_HEIGHT * look.small + _BELOW * look.text))
    return rest, lambda position: reword(line, texts[position])


def scores_text(reading: Mapping[str, float], score: Score, rows: str, is_brief: bool) -> str:
    """As in "loss 0.120, accuracy 95.0%", for the "test" or the "training" rows."""
    prefix = "test_" if rows == "test" else ""
    own = f"{score.name} {score.figure_text(reading[prefix + score.key])}"
    return own if is_brief else f"loss {words.short(reading[prefix + 'loss'])}, {own}"


def network_wordings(name: str, reading: Mapping[str, float], score: Score) -> list[str]:
    """For one network, on its training rows and on any test rows."""
    parts = ["training", "test"] if "test_loss" in reading else ["training"]

    def said(shown: Sequence[str], is_brief: bool) -> str:
        texts = (f"{rows} {scores_text(reading, score, rows, is_brief)}" for rows in shown)
        return f"{name}: {_BETWEEN.join(texts)}"

    return [said(parts, False), said(parts[-1:], False), said(parts[-1:], True), name]


def ensemble_wordings(ensemble: Ensemble, epoch: float) -> list[str]:
    """For an ensemble beside its typical member, on the test rows if there are any."""
    score, rows = ensemble.run.data.task.score, "test" if ensemble.run.data.test else "training"
    readings = ensemble.run.metrics.at(epoch), ensemble.typical.at(epoch)
    full, their_full = (scores_text(reading, score, rows, False) for reading in readings)
    key = score.test_key if rows == "test" else score.key
    value, theirs = (score.figure_text(reading[key]) for reading in readings)
    brief = f"{score.name} {value}"
    counted = f"Ensemble of {ensemble.size}"
    return [
        f"{counted}: {rows} {full}{_BETWEEN}Typical (median) member: {their_full}",
        f"Ensemble: {rows} {full}{_BETWEEN}Typical member: {their_full}",
        f"{counted}: {rows} {brief}{_BETWEEN}Typical member: {theirs}",
        f"Ensemble: {rows} {brief}, typical member {theirs}",
        f"Ensemble {score.made_clear(value)}, typical member {theirs}",
    ]
