"""What surrounds the panels: a header above, a progress bar below, and notes under a panel."""

import math
from collections.abc import Callable, Sequence

from mlpviz.panels.base import combined
from mlpviz.scene.header import Header, mount_header
from mlpviz.scene.progress import Progress, mount_progress
from mlpviz.style.look import Look
from mlpviz.style.measures import LINE_HEIGHT
from mlpviz.style.slot import Box, Slot
from mlpviz.style.wrapping import wrap

_MARGIN = 48 / 1080  # As a share of the figure's size.
_BETWEEN_NOTES = "  ·  "
_ABOVE_NOTES = 0.25  # In text sizes.


def page_box(size: tuple[int, int]) -> Box:
    """The figure without its margins. The bottom of the box is the baseline of the clock."""
    margin = round(_MARGIN * min(math.sqrt(size[0] * size[1]), size[0], 1.2 * size[1]))
    return Box(0, 0, *size).inset(margin, round(0.95 * margin), margin, round(0.6 * margin))


def mount_decorations(
    slot: Slot, header: Header, progress: Progress | None
) -> tuple[Slot, Callable[[int], None]]:
    """Draw the header and the foot, and give the slot between them and their update function."""
    top, show_header = mount_header(slot, header)
    if progress is None:
        return slot.at(slot.box.inset(top=top, bottom=0.3 * slot.box.left)), show_header
    bottom, show_progress = mount_progress(slot, progress)
    return slot.at(slot.box.inset(top=top, bottom=bottom)), combined([show_header, show_progress])


def note_lines(notes: Sequence[str], look: Look, room: float) -> list[str]:
    """The notes side by side. A note is only broken if it is too long for a line of its own."""

    def width(note: str) -> float:
        return look.width(note, look.small)

    def split(note: str) -> list[str]:
        return look.wrapped(note, room, look.small)

    gap = width(f"|{_BETWEEN_NOTES}|") - width("||")
    return [_BETWEEN_NOTES.join(line) for line in wrap(notes, width, room, gap, split)]


def notes_height(notes: Sequence[str], look: Look, room: float) -> float:
    lines = len(note_lines(notes, look, room))
    return _ABOVE_NOTES * look.text + lines * LINE_HEIGHT * look.small if lines else 0


def write_notes(slot: Slot, notes: Sequence[str]) -> None:
    """Write them from the top of the slot down."""
    look, box = slot.look, slot.box
    for index, line in enumerate(note_lines(notes, look, box.width)):
        baseline = box.top + _ABOVE_NOTES * look.text + (1 + index * LINE_HEIGHT) * look.small
        slot.write(box.left, baseline, line, look.small, look.theme.muted)


def above_notes(slot: Slot, notes: Sequence[str]) -> Slot:
    """Write notes along the bottom of a slot, and give the rest of it."""
    rest = slot.box.inset(bottom=notes_height(notes, slot.look, slot.box.width))
    write_notes(slot.at(slot.box.inset(top=rest.height)), notes)
    return slot.at(rest)
