"""The top of a figure: a title, one sentence on how to read the picture, and one large score."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mlpviz.style.color import Color
from mlpviz.style.measures import DIGIT_HEIGHT, LINE_HEIGHT
from mlpviz.style.slot import Slot, reword

_TITLE_SIZES = (1.92, 1.7, 1.5, 1.3)  # In text sizes, as are the next three.
_SENTENCE_SIZES = (1.1, 1.0, 0.9)
_SCORE_GAP = 1.7
_BELOW = 1.2  # From the last baseline to the panels.
_TITLE_LINE_HEIGHT = 1.12
_MOST_TITLE_LINES = 3
_SCORE_SHARE = 0.36  # The most of the width that the score's label may take.
_HINT_SHARE = 0.15  # A hint is left out if it would take the header past this share of the page.


class LargeScore(NamedTuple):
    """A frame's score. `labels` say which rows it is for, from the fullest wording down."""

    value: str
    labels: Sequence[str]


class Header(NamedTuple):
    """The words of a header. `scores` has one entry for each frame, or none.

    `remarks` are sentences that a reader must not miss. The `hint` only says how to read the
    picture, so a small figure does without it.
    """

    title: str
    remarks: str = ""
    hint: str = ""
    scores: Sequence[LargeScore] = ()


def mount_header(slot: Slot, header: Header) -> tuple[float, Callable[[int], None]]:
    """Write the header, and give its height and the function that sets it to a frame."""
    look, box, scores, gap = slot.look, slot.box, header.scores, _SCORE_GAP * slot.look.text
    label_size = max(round(0.9 * look.text), look.smallest)
    labels = {
        wordings: look.fitting(wordings, _SCORE_SHARE * box.width, label_size) or wordings[-1]
        for wordings in {tuple(score.labels) for score in scores}
    }
    # The widths are those of the widest frame, so that nothing moves in a film.
    value_width = max((look.width(text, 1, True) for text in {s.value for s in scores}), default=0)
    label_width = max((look.width(text, label_size) for text in labels.values()), default=0)

    def beside(width: float) -> float:
        return box.width - width - gap if scores else box.width

    sizes = [round(look.text * share) for share in _TITLE_SIZES]
    value_sizes = {size: max(size, sizes[-2]) for size in sizes}
    fitting = [
        size
        for size in sizes
        if look.width(header.title, size, True) <= beside(value_sizes[size] * value_width)
    ]
    size = fitting[0] if fitting else sizes[-1]
    value_size = value_sizes[size]
    beside_score = beside(max(value_size * value_width, label_width))
    first = box.top + DIGIT_HEIGHT * (value_size if scores else size)
    drop = 0.25 * size + 1.15 * look.text  # From the title's baseline to that of the next line.
    room = box.width if fitting else beside_score
    lines = look.wrapped(header.title, room, size, bold=True, most=_MOST_TITLE_LINES)
    baselines = [first + _TITLE_LINE_HEIGHT * size * index for index in range(len(lines))]
    for line, baseline in zip(lines, baselines, strict=True):
        slot.write(box.left, baseline, line, size, bold=True)

    # Under a title of one line, the first sentence is beside the score's label.
    start = baselines[-1] + drop if lines else box.top + look.text
    room = box.width if len(lines) > 1 else beside_score
    lowest = max(first + drop if scores else 0, box.top + _HINT_SHARE * box.height)
    baselines += _write_sentences(
        slot.at(box._replace(width=room)), header, start, lowest, 0.72 * size
    )
    if not scores:
        height = baselines[-1] + _BELOW * look.text - box.top if baselines else 0
        return height, lambda position: None

    value = slot.write(box.right, first, size=value_size, bold=True, align="right")
    label = slot.write(box.right, first + drop, "", label_size, look.theme.muted, align="right")

    def show(position: int) -> None:
        reword(value, scores[position].value)
        reword(label, labels[tuple(scores[position].labels)])

    return max([*baselines, first + drop]) + _BELOW * look.text - box.top, show


def _write_sentences(
    slot: Slot, header: Header, start: float, lowest: float, largest: float
) -> list[float]:
    """Write from the baseline `start` down, and give the baselines. No hint goes below `lowest`."""
    look, theme = slot.look, slot.look.theme

    def lines_at(size: float) -> list[tuple[str, Color]]:
        remarks, hint = (
            look.wrapped(t, slot.box.width, size) for t in (header.remarks, header.hint)
        )
        if start + LINE_HEIGHT * size * (len(remarks) + len(hint) - 1) > lowest + 1:
            hint = []
        return [(line, theme.ink) for line in remarks] + [(line, theme.muted) for line in hint]

    def merit(size: float) -> tuple[bool, int]:
        lines = lines_at(size)
        return any(shade == theme.muted for _, shade in lines), -len(lines)

    size = max(
        (max(round(min(look.text * s, largest)), look.smallest) for s in _SENTENCE_SIZES), key=merit
    )
    baselines = []
    for index, (line, shade) in enumerate(lines_at(size)):
        baselines.append(start + LINE_HEIGHT * size * index)
        slot.write(slot.box.left, baselines[-1], line, size, shade)
    return baselines
