"""The key to the points: classes, or the scale of a regression."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.lines import Line2D

from mlpviz.look import color
from mlpviz.look.box import Box
from mlpviz.look.look import SMALLEST_TEXT, Look
from mlpviz.look.slot import Slot
from mlpviz.look.theme import Swatch
from mlpviz.panels import View
from mlpviz.panels.parts.dots import dot_style, ring_style

ROW_HEIGHT = 1.5  # In text sizes, as are the next three.
_MARK = 1.25
_SPACE = 0.95
_BAR = 6.0
_MOST_ROWS = 3


class Entry(NamedTuple):
    name: str
    style: dict[str, Any] | None  # None marks the colour bar, which follows the name.
    width: float


class Legend:
    """Measured when made, so that the header can leave room for it."""

    def __init__(self, view: View, look: Look, room: float, wrong: bool) -> None:
        self._view, self.size = view, look.text
        while True:
            self.rows = _wrapped(self._entries(look, room, wrong), room + _SPACE * self.size)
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
                slot.write(x + bool(style) * _MARK * size, baseline, name, size)
                x += width
            baseline += ROW_HEIGHT * size

    def _entries(self, look: Look, room: float, wrong: bool) -> list[Entry]:
        view, size, theme = self._view, self.size, look.theme
        longest = min(room - 2 * size, (22 if len(view.class_names) < 12 else 8) * size)

        def entry(name: str, style: dict[str, Any] | None) -> Entry:
            name = look.elided(name, longest, size)
            extra = _BAR + 0.9 if style is None else _SPACE + bool(style) * _MARK
            return Entry(name, style, look.width(name, size) + extra * size)

        word = "class " * (view.has_numbered_classes and len(view.class_names) <= 4)
        pairs = zip(view.class_names, view.swatches, strict=True)
        entries = [
            entry(word + name, dot_style(swatch, look, 0.72 * size)) for name, swatch in pairs
        ]
        if view.data.is_regression and not view.is_curve:
            low, high = (f"{float(f'{end:.3g}'):,g}".replace("-", "−") for end in view.target_range)
            label = look.elided(view.data.label_name, longest / 2, size)
            entries = [entry(f"{label}  {low}", None), entry(high, {})]
        if view.data.test and view.picture.hollow:
            edge = theme.muted if view.data.is_regression and not view.is_curve else None
            plain = Swatch(theme.muted, theme.muted, theme.muted, "o", 1, edge)
            entries.append(entry("test", dot_style(plain, look, 0.58 * size, hollow=True)))
        if wrong and not view.data.is_regression:
            entries.append(
                entry("wrong", ring_style(look, 0.45 * size) | {"markersize": 0.85 * size})
            )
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
        pixels = color.unpacked(color.ramp(*self._view.scale_colors)[np.newaxis])
        ax.imshow(pixels, aspect="auto")
        ax.set_axis_off()


def _wrapped(entries: list[Entry], room: float) -> list[list[Entry]]:
    rows: list[list[Entry]] = []
    for entry in entries:
        if not rows or sum(other.width for other in rows[-1]) + entry.width > room:
            rows.append([])
        rows[-1].append(entry)
    return rows
