"""What surrounds the panels: title, readout, legend and time bar above, and notes below."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from matplotlib.patches import Rectangle

from mlpviz.look.box import Box
from mlpviz.look.look import Look
from mlpviz.look.slot import Slot, reword
from mlpviz.panels.panel import together
from mlpviz.scene.legend import ROW_HEIGHT, Legend

_TITLE_SIZES = (1.5, 1.35, 1.2, 1.08)
_LINE_HEIGHT = 1.35
_CAPTION_FROM = 34  # A figure narrower than this many text sizes drops the built-in caption.

Readout = Sequence[Sequence[str]]  # For each frame, its fields.


@dataclass
class Trim:
    """The words around the panels.

    `readouts` are alternatives from the fullest to the shortest. `notes` say what is left out, and
    are never dropped; `caption` only explains. `times` runs from 0 to 1 over the frames.
    """

    title: str
    readouts: Sequence[Readout] = ()
    legend: Callable[[float], Legend] | None = None
    times: Sequence[float] = ()
    notes: list[str] = field(default_factory=list)
    caption: str = ""


def page(size: tuple[int, int], look: Look) -> Box:
    margin = round(0.8 * look.text)
    return Box(0, 0, *size).inset(margin, 0.75 * margin, 1.5 * margin, 0.8 * margin)


def mount_trim(slot: Slot, trim: Trim, indent: float) -> tuple[Box, Callable[[int], None]]:
    """Draw the trim, and give the box that is left and the function that updates it."""
    look, box = slot.look, slot.box.inset(indent)
    top = _write_title(slot, box, trim.title)
    top, show_readout = _mount_readout(slot, box, top, trim)
    top, show_time = _mount_time_bar(slot, box, top, trim.times)

    caption = trim.caption if slot.box.width >= _CAPTION_FROM * look.text else ""
    for size in (round((look.small + look.text) / 2), look.small):
        paragraphs = (caption, " ".join(trim.notes))
        lines = [line for text in paragraphs for line in look.wrapped(text, box.width, size)]
        if len(lines) < 2:
            break
    foot = len(lines) * _LINE_HEIGHT * size
    for index, line in enumerate(lines):
        baseline = box.bottom - foot + (index + 0.85) * _LINE_HEIGHT * size
        slot.write(box.left, baseline, line, size, look.theme.muted)

    show = together([show_readout, show_time])
    return slot.box.inset(top=top - box.top, bottom=foot + 0.5 * size * bool(lines)), show


def _write_title(slot: Slot, box: Box, title: str) -> float:
    look = slot.look
    sizes = [round(look.text * share) for share in _TITLE_SIZES]
    size = next((s for s in sizes if look.width(title, s, bold=True) <= box.width), sizes[-1])
    lines = look.wrapped(title, box.width, size, bold=True, most=3)
    for index, line in enumerate(lines):
        slot.write(box.left, box.top + (1.05 + 1.25 * index) * size, line, size, bold=True)
    return box.top + (1.25 * len(lines) + 0.3 * bool(lines)) * size


def _mount_readout(
    slot: Slot, box: Box, top: float, trim: Trim
) -> tuple[float, Callable[[int], None]]:
    """The readout and the legend share a line if they can. Each field keeps its place."""
    look = slot.look
    legend, gap = trim.legend(box.width) if trim.legend else None, 1.15 * look.text
    measured = [
        (readout, [max(map(look.width, set(texts))) + gap for texts in zip(*readout, strict=True)])
        for readout in trim.readouts or [[[]]]
    ]
    beside = box.width - (legend.width if legend else 0)
    sharing = [pair for pair in measured[:2] if sum(pair[1]) <= beside]
    shares_line = bool(sharing and legend and len(legend.rows) == 1 and trim.readouts)
    fitting = [pair for pair in measured if sum(pair[1]) - gap <= box.width]
    readout, widths = sharing[0] if shares_line else (fitting or measured[-1:])[0]

    baseline = top + 1.05 * look.text
    labels = [
        slot.write(box.left + sum(widths[:index]), baseline, color=look.theme.muted)
        for index in range(len(widths))
    ]
    top += ROW_HEIGHT * look.text * bool(labels)
    if legend and shares_line:
        legend.draw(slot, box.right - legend.width, baseline)
    elif legend:
        legend.draw(slot, box.left, top + 1.05 * legend.size)
        top += legend.height

    def show(position: int) -> None:
        for index, label in enumerate(labels):
            reword(label, readout[position][index])

    return top, show


def _mount_time_bar(
    slot: Slot, box: Box, top: float, times: Sequence[float]
) -> tuple[float, Callable[[int], None]]:
    look, theme = slot.look, slot.look.theme
    top += 0.25 * look.text
    if len(times) < 2:
        return top + 0.2 * look.text, lambda position: None
    thickness = max(round(4.5 * look.unit), 2)
    left, bottom = slot.fraction(round(box.left), round(top) + thickness)
    right, upper = slot.fraction(round(box.right), round(top))
    track, bar = (
        Rectangle((left, bottom), right - left, upper - bottom, facecolor=shade, linewidth=0)
        for shade in ((*theme.rule, 0.6), theme.muted)
    )
    slot.figure.add_artist(track)
    slot.figure.add_artist(bar)
    return top + thickness + 0.3 * look.text, lambda at: bar.set_width(times[at] * (right - left))
