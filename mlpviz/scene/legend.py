"""A key to the points, for what a panel has no room to name where it is."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.lines import Line2D

from mlpviz.base import words
from mlpviz.panels import View
from mlpviz.panels.parts.dots import dot_style, mistake_styles
from mlpviz.style import color
from mlpviz.style.look import SMALLEST_TEXT, Look
from mlpviz.style.slot import Box, Slot
from mlpviz.style.wrapping import wrap

EVERYTHING = frozenset({"classes", "marks"})
_ROW_HEIGHT = 1.45  # In text sizes, as are the next four.
_MARK = 1.05
_SPACE = 1.0
_BAR = 7.0
_RAISED = 0.45  # It belongs with the header, so it takes up some of the gap under that.
_MOST_ROWS = 3


class _Entry(NamedTuple):
    """One item of a legend."""

    name: str
    marks: list[dict[str, Any]] | None  # None stands for the colour bar, which follows the name.
    width: float


class Legend:
    """A legend of these `parts`: "classes", "marks" or both. It is measured when it is made."""

    def __init__(
        self, view: View, look: Look, room: float, parts: Collection[str], mistakes: bool = False
    ) -> None:
        self._view, self._parts, self._mistakes = view, frozenset(parts), mistakes
        self.size = max(round(0.92 * look.text), SMALLEST_TEXT)
        while True:
            # An entry's width includes the space after it, which the last of a row does not need.
            entries = self._entries(look, room)
            self.rows = wrap(entries, lambda entry: entry.width, room + _SPACE * self.size)
            if len(self.rows) <= _MOST_ROWS or self.size <= SMALLEST_TEXT:
                break
            self.size = max(round(self.size * 0.85), SMALLEST_TEXT)

    @property
    def height(self) -> float:
        return len(self.rows) * _ROW_HEIGHT * self.size

    def below(self, slot: Slot) -> Slot:
        """What is left of a slot that has this legend along its top."""
        top = self.height - 0.2 * self.size if self.rows else 0
        return replace(slot, box=slot.box.inset(top=top), legend=self._parts)

    def draw_above(self, slot: Slot) -> Slot:
        """Draw it along the top of a slot, and give the rest."""
        self.draw(slot, slot.box.left, slot.box.top + (1 - _RAISED) * self.size)
        return self.below(slot)

    def draw(self, slot: Slot, left: float, baseline: float) -> None:
        size = self.size
        for row in self.rows:
            x = left
            for name, marks, width in row:
                if marks is None:
                    start = x + width - (_BAR + 0.4) * size
                    self._draw_bar(
                        slot, Box(start, baseline - 0.65 * size, _BAR * size, 0.65 * size)
                    )
                for style in marks or ():
                    across, up = slot.fraction(x + 0.35 * size, baseline - 0.3 * size)
                    slot.figure.add_artist(Line2D([across], [up], **style))
                slot.write(x + (_MARK * size if marks else 0), baseline, name, size)
                x += width
            baseline += _ROW_HEIGHT * size

    def _entries(self, look: Look, room: float) -> list[_Entry]:
        view, size, theme = self._view, self.size, look.theme
        longest = min(room - 2 * size, (22 if len(view.class_names) < 12 else 8) * size)

        def entry(name: str, marks: list[dict[str, Any]] | None) -> _Entry:
            name = look.elided(name, longest, size)
            extra = _BAR + 0.8 if marks is None else _SPACE + (_MARK if marks else 0)
            return _Entry(name, marks, look.width(name, size) + extra * size)

        entries = []
        if "classes" in self._parts:
            word = "class " if view.has_numbered_classes and len(view.class_names) <= 4 else ""
            names = view.brief_class_names(int(longest / size / 0.5))
            for index in view.class_order:
                mark = dot_style(view.swatches[index], theme, 0.66 * size)
                entries.append(entry(word + names[index], [mark]))
            if bar := view.targets.color_bar:
                label = look.elided(bar.label, longest / 2, size)
                label += " (log scale)" if bar.form.is_log else ""
                low, high = (bar.form.with_unit(words.rounded(end)) for end in (bar.low, bar.high))
                entries += [entry(f"{label}   {low}", None), entry(high, [])]
        if "marks" in self._parts and view.shows("points"):
            plain = view.targets.plain_swatch
            if view.data.test and view.picture.hollow:
                entries.append(entry("test", [dot_style(plain, theme, 0.6 * size, hollow=True)]))
            if self._mistakes and view.shows("mistakes") and (name := view.targets.words.wrong):
                pale = replace(plain, color=theme.quiet)
                entries.append(entry(name, [*mistake_styles(pale, look, 0.48 * size)]))
        return entries

    def _draw_bar(self, slot: Slot, box: Box) -> None:
        ax = slot.blank_axes("scale", box)
        pixels = color.unpacked(color.ramp(*self._view.targets.scale_colors)[np.newaxis])
        ax.imshow(pixels, aspect="auto")
        ax.set_axis_off()
