"""What surrounds the panels: title, readout, legend and time bar above, and notes below."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from matplotlib.lines import Line2D

from mlpviz.panels import View
from mlpviz.panels.base import combined
from mlpviz.panels.parts.dots import dot_style, ring_style
from mlpviz.style import color
from mlpviz.style.look import SMALLEST_TEXT, Look, is_upright
from mlpviz.style.slot import Box, Slot, reword
from mlpviz.style.wrapping import wrap

_TITLE_SIZES = (1.5, 1.35, 1.2, 1.08)
_LINE_HEIGHT = 1.35
_WIDE_FROM = 34  # In text sizes. A narrower figure drops the indent; a small one, its caption.

Readout = Sequence[Sequence[str]]  # For each frame, its fields.
ROW_HEIGHT = 1.5  # In text sizes, as are the next three.
_MARK = 1.25
_SPACE = 0.95
_BAR = 6.0
_MOST_ROWS = 3


@dataclass
class Decorations:
    """The words around the panels.

    `readouts` are alternatives from the fullest to the shortest. `notes` say what is left out, and
    are never dropped; `caption` only explains. `times` fills the bar, as a player's scrubber moves.
    """

    title: str
    readouts: Sequence[Readout] = ()
    legend: Callable[[float], Legend] | None = None
    times: Sequence[float] = ()
    notes: list[str] = field(default_factory=list)
    caption: str = ""


def page_box(size: tuple[int, int], look: Look) -> Box:
    margin = round(0.8 * look.text)
    right = margin if is_upright(size) else 1.5 * margin
    return Box(0, 0, *size).inset(margin, 0.75 * margin, right, 0.8 * margin)


def mount_decorations(
    slot: Slot, decorations: Decorations, indent: float
) -> tuple[Box, Callable[[int], None]]:
    """Draw the decorations, and give the box that is left and the function that updates it."""
    look, is_wide = slot.look, slot.box.width >= _WIDE_FROM * slot.look.text
    box = slot.box.inset(indent if is_wide else 0)
    top = _write_title(slot, box, decorations.title)
    top, show_readout = _mount_readout(slot, box, top, decorations)
    top, show_time = _mount_time_bar(slot, box, top, decorations.times)

    caption = decorations.caption if is_wide or look.text > SMALLEST_TEXT else ""
    for size in (round((look.small + look.text) / 2), look.small):
        paragraphs = (caption, " ".join(decorations.notes))
        lines = [line for text in paragraphs for line in look.wrapped(text, box.width, size)]
        if len(lines) < 2:
            break
    foot = len(lines) * _LINE_HEIGHT * size
    for index, line in enumerate(lines):
        baseline = box.bottom - foot + (index + 0.85) * _LINE_HEIGHT * size
        slot.write(box.left, baseline, line, size, look.theme.muted)

    show = combined([show_readout, show_time])
    return slot.box.inset(top=top - box.top, bottom=foot + 0.5 * size if lines else 0), show


def _write_title(slot: Slot, box: Box, title: str) -> float:
    look = slot.look
    sizes = [round(look.text * share) for share in _TITLE_SIZES]
    size = next((s for s in sizes if look.width(title, s, bold=True) <= box.width), sizes[-1])
    lines = look.wrapped(title, box.width, size, bold=True, most=3)
    for index, line in enumerate(lines):
        slot.write(box.left, box.top + (1.05 + 1.25 * index) * size, line, size, bold=True)
    return box.top + ((1.25 * len(lines) + 0.3) * size if lines else 0)


def _mount_readout(
    slot: Slot, box: Box, top: float, decorations: Decorations
) -> tuple[float, Callable[[int], None]]:
    """The readout and the legend share a line if they can. Each field keeps its place."""
    look = slot.look
    legend, gap = decorations.legend(box.width) if decorations.legend else None, 1.15 * look.text
    measured = [
        (readout, [max(map(look.width, set(texts))) + gap for texts in zip(*readout, strict=True)])
        for readout in decorations.readouts or [[[]]]
    ]
    beside = box.width - (legend.width if legend else 0)
    sharing = [pair for pair in measured[:2] if sum(pair[1]) <= beside]
    shares_line = bool(sharing and legend and len(legend.rows) == 1 and decorations.readouts)
    fitting = [pair for pair in measured if sum(pair[1]) - gap <= box.width]
    readout, widths = sharing[0] if shares_line else (fitting or measured[-1:])[0]

    baseline = top + 1.05 * look.text
    labels = [
        slot.write(box.left + sum(widths[:index]), baseline, color=look.theme.muted)
        for index in range(len(widths))
    ]
    top += ROW_HEIGHT * look.text if labels else 0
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
    left, middle = slot.fraction(round(box.left), round(top) + thickness / 2)
    right, _ = slot.fraction(round(box.right), 0)
    # Lines, because the renderer moves those many times faster than rectangles.
    track, bar = (
        Line2D([left, right], [middle] * 2, color=shade, lw=thickness, solid_capstyle="butt")
        for shade in ((*theme.rule, 0.6), theme.muted)
    )
    for line in (track, bar):
        slot.figure.add_artist(line).set_snap(False)

    def show(position: int) -> None:
        bar.set_xdata([left, left + times[position] * (right - left)])

    return top + thickness + 0.3 * look.text, show


class _Entry(NamedTuple):
    """One item of a legend."""

    name: str
    style: dict[str, Any] | None  # None marks the colour bar, which follows the name.
    width: float


class Legend:
    """The key to the points. It is measured when made, so that the header can leave room for it."""

    def __init__(self, view: View, look: Look, room: float, wrong: bool) -> None:
        self._view, self.size = view, look.text
        while True:
            # An entry's width includes the space after it, which the last of a row does not need.
            entries = self._entries(look, room, wrong)
            self.rows = wrap(entries, lambda entry: entry.width, room + _SPACE * self.size)
            if len(self.rows) <= _MOST_ROWS or self.size <= SMALLEST_TEXT:
                break
            self.size = max(round(self.size * 0.85), SMALLEST_TEXT)

    @property
    def width(self) -> float:
        return max((sum(e.width for e in row) - _SPACE * self.size for row in self.rows), default=0)

    @property
    def height(self) -> float:
        return len(self.rows) * ROW_HEIGHT * self.size

    def draw(self, slot: Slot, left: float, baseline: float) -> None:
        size = self.size
        for row in self.rows:
            x = left
            for name, style, width in row:
                if style is None:
                    start = x + width - (_BAR + 0.5) * size
                    self._draw_bar(slot, Box(start, baseline - 0.7 * size, _BAR * size, 0.7 * size))
                elif style:
                    self._draw_mark(slot, x + 0.4 * size, baseline - 0.34 * size, style)
                slot.write(x + (_MARK * size if style else 0), baseline, name, size)
                x += width
            baseline += ROW_HEIGHT * size

    def _entries(self, look: Look, room: float, wrong: bool) -> list[_Entry]:
        view, size, theme = self._view, self.size, look.theme
        longest = min(room - 2 * size, (22 if len(view.class_names) < 12 else 8) * size)

        def entry(name: str, style: dict[str, Any] | None) -> _Entry:
            name = look.elided(name, longest, size)
            extra = _BAR + 0.9 if style is None else _SPACE + (_MARK if style else 0)
            return _Entry(name, style, look.width(name, size) + extra * size)

        word = "class " if view.has_numbered_classes and len(view.class_names) <= 4 else ""
        names = view.brief_class_names(int(longest / size / 0.58))
        entries = [
            entry(word + names[k], dot_style(view.swatches[k], theme, 0.72 * size))
            for k in view.class_order
        ]
        if bar := view.targets.color_bar:
            low, high = (
                f"{float(f'{end:.3g}'):,g}".replace("-", "−") for end in (bar.low, bar.high)
            )
            label = look.elided(bar.label, longest / 2, size)
            entries = [entry(f"{label}  {low}", None), entry(high, {})]
        if view.data.test and view.picture.hollow:
            plain = view.targets.plain_swatch
            entries.append(entry("test", dot_style(plain, theme, 0.58 * size, hollow=True)))
        if wrong and (name := view.targets.words.wrong):
            entries.append(entry(name, ring_style(look, 0.45 * size) | {"markersize": 0.85 * size}))
        return entries

    def _draw_mark(self, slot: Slot, x: float, y: float, style: dict[str, Any]) -> None:
        across, up = slot.fraction(x, y)
        slot.figure.add_artist(Line2D([across], [up], **style))
        if style.get("markerfacecolor") == "none":  # A ring goes round a point.
            dot = Line2D([across], [up], marker="o", markersize=0.36 * self.size, markeredgewidth=0)
            dot.set_color(slot.look.theme.muted)
            slot.figure.add_artist(dot)

    def _draw_bar(self, slot: Slot, box: Box) -> None:
        ax = slot.blank_axes("scale", box)
        pixels = color.unpacked(color.ramp(*self._view.targets.scale_colors)[np.newaxis])
        ax.imshow(pixels, aspect="auto")
        ax.set_axis_off()
