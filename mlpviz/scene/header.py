"""The top of a figure: a title, one sentence on how to read the picture, and one large score."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mlpviz.style.look import Look
from mlpviz.style.measures import DIGIT_HEIGHT, LINE_HEIGHT
from mlpviz.style.slot import Slot, reword

_TITLE_SIZES = (1.92, 1.7, 1.5, 1.3)  # In text sizes, as are the next three.
_SENTENCE_SIZES = (1.1, 1.0, 0.9)
_SCORE_GAP = 1.7
_BELOW = 1.2  # From the last baseline to the panels.
_TITLE_LINE_HEIGHT = 1.12
_MOST_TITLE_LINES = 3
_SCORE_SHARE = 0.36  # The most of the width that the score's label may take.
_HINT_SHARE = 0.16  # A hint is left out if it would make the header taller than this share.


class LargeScore(NamedTuple):
    """A frame's score. `labels` say which rows it is for, from the fullest wording down."""

    value: str
    labels: Sequence[str]


def mount_header(
    slot: Slot, title: str, sentence: str, is_hint: bool, scores: Sequence[LargeScore]
) -> tuple[float, Callable[[int], None]]:
    """Write the header, and give its height and the function that sets it to a frame.

    A sentence that `is_hint` only explains, so a small figure does without it.
    """
    look, box = slot.look, slot.box
    label_size = max(round(0.9 * look.text), look.smallest)
    fitting = {
        labels: look.fitting(labels, _SCORE_SHARE * box.width, label_size) or labels[-1]
        for labels in {tuple(score.labels) for score in scores}
    }
    values, gap = {score.value for score in scores}, _SCORE_GAP * look.text
    label_width = max((look.width(text, label_size) + gap for text in fitting.values()), default=0)

    def beside_value(size: float) -> float:
        return box.width - max((look.width(text, size, True) + gap for text in values), default=0)

    sizes = [round(look.text * share) for share in _TITLE_SIZES]
    size = next((s for s in sizes if look.width(title, s, True) <= beside_value(s)), sizes[-1])
    score_size = max(size, sizes[2])
    room = beside_value(score_size)
    if look.width(title, size, True) > room:  # Its second line is beside the label.
        room = min(room, box.width - label_width)
    lines = look.wrapped(title, room, size, bold=True, most=_MOST_TITLE_LINES)
    first = box.top + DIGIT_HEIGHT * (score_size if scores else size)
    baseline = first - _TITLE_LINE_HEIGHT * size
    for line in lines:
        baseline += _TITLE_LINE_HEIGHT * size
        slot.write(box.left, baseline, line, size, bold=True)

    # Below a title of one line, the sentence and the label share a baseline.
    drop = 0.25 * size + 1.15 * look.text
    label_baseline = first + drop
    room = box.width if len(lines) > 1 else box.width - label_width
    if not lines:
        room = min(room, beside_value(score_size))
    start = baseline + drop if lines else box.top + look.text
    baseline = baseline if lines else box.top - _BELOW * look.text
    sentence_size, sentence_lines = _fitted_sentence(look, sentence, room)
    last = start + LINE_HEIGHT * sentence_size * (len(sentence_lines) - 1)
    if not is_hint or last <= max(label_baseline + 1, box.top + _HINT_SHARE * box.height):
        for index, line in enumerate(sentence_lines):
            baseline = start + LINE_HEIGHT * sentence_size * index
            slot.write(box.left, baseline, line, sentence_size, look.theme.muted)
    if not scores:
        return baseline + _BELOW * look.text - box.top, lambda position: None

    value = slot.write(box.right, first, size=score_size, bold=True, align="right")
    label = slot.write(box.right, label_baseline, "", label_size, look.theme.muted, align="right")

    def show(position: int) -> None:
        reword(value, scores[position].value)
        reword(label, fitting[tuple(scores[position].labels)])

    return max(baseline, label_baseline) + _BELOW * look.text - box.top, show


def _fitted_sentence(look: Look, sentence: str, room: float) -> tuple[float, list[str]]:
    """The largest size that needs no more lines than the smallest, and those lines."""
    sizes = [max(round(look.text * share), look.smallest) for share in _SENTENCE_SIZES]
    options = [(size, look.wrapped(sentence, room, size)) for size in sizes]
    return min(options, key=lambda option: len(option[1]))
