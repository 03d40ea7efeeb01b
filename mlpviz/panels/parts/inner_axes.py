"""Ticks along the inside of a shaded plane's edges, with each axis named at its far end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.number_format import PLAIN, NumberFormat
from mlpviz.geometry.planes import Limits
from mlpviz.style.look import Look
from mlpviz.style.slot import Box, Slot
from mlpviz.style.ticks import Ticks, format_ticks, spaced_ticks

_TICKS_FROM = (10, 7)  # The least width and height of a plane, in text sizes.
_LONGEST_INNER_NAME = 2.2  # In text sizes, as are the next three.
_TICK_LENGTH = 0.32
_TICK_ROW = 1.35  # The height that inner ticks take along the bottom.
_NAME_ROW = 1.3  # The height that an axis's name takes outside the plane.


class InnerAxes(NamedTuple):
    """The two axes of a plane. With `whole`, the ticks are whole numbers."""

    look: Look
    limits: Limits
    names: Sequence[str]
    whole: bool = False
    formats: tuple[NumberFormat, NumberFormat] = (PLAIN, PLAIN)

    def plane_in(self, box: Box) -> Box:
        """Long names go outside the plane, in a row above it and a row below."""
        row = 0 if self._has_short_names else _NAME_ROW * self.look.text
        return box.inset(top=row, bottom=row)

    def margins(self, box: Box) -> tuple[float, float]:
        """How far the words reach into a plane in this box, from the left and from the bottom."""
        look, (_, up) = self.look, self._ticks(box)
        name = look.width(self.names[1], look.small) if self._has_short_names else 0
        return max(up.widest(look), name) + 2 * _TICK_LENGTH * look.text, _TICK_ROW * look.text

    def draw(self, ax: Axes, slot: Slot, box: Box) -> None:
        look, (width, height) = self.look, ax.bbox.size
        length, gap = _TICK_LENGTH * look.text, 0.2 * look.text
        ax.tick_params(
            direction="in", length=length, width=max(round(look.unit), 1), pad=-length - gap
        )
        ax.yaxis.set_tick_params(length=0, pad=-length - gap)  # It would read as a minus sign.
        for axis, ticks in zip((ax.xaxis, ax.yaxis), self._ticks(box), strict=True):
            ticks.put_on(axis, look)
        for label in ax.get_xticklabels():
            label.set_verticalalignment("baseline")
        for label in ax.get_yticklabels():
            label.set_horizontalalignment("left")

        across, up = self.names
        inset = length + gap
        places = (width - inset, inset), (inset, height - inset - 0.65 * look.small)
        if not self._has_short_names:
            room = width - 1.2 * look.small
            across, up = look.elided(across, room, look.small), look.elided(up, room, look.small)
            below, above = -1.1 * look.small, height + 0.45 * look.small
            places = (room, below), (1.1 * look.small, above)
            bottom, style = slot.figure.bbox.height - ax.bbox.y0, (look.small, look.theme.muted)
            slot.write(ax.bbox.x1, bottom - below, "→", *style, align="right", ax=ax)
            slot.write(ax.bbox.x0, bottom - above, "↑", *style, ax=ax)
        named = zip((ax.xaxis, ax.yaxis), (across, up), places, ("right", "left"), strict=True)
        for axis, name, (x, y), align in named:
            axis.set_label_text(name, rotation=0, ha=align, va="baseline", fontsize=look.small)
            axis.set_label_coords(x / width, y / height)

    @property
    def _has_short_names(self) -> bool:
        return all(self.look.width(name, 1) <= _LONGEST_INNER_NAME for name in self.names)

    def _ticks(self, box: Box) -> tuple[Ticks, Ticks]:
        """Those whose labels keep clear of each other's axis, of the names and of the edges."""
        look, limits = self.look, self.limits
        if (np.array(box[2:]) < np.multiply(_TICKS_FROM, look.text)).any():
            return Ticks([], []), Ticks([], [])
        is_named, row = self._has_short_names, _TICK_ROW * look.text
        most = min(int(box.height / look.text / 1.8), 6)
        up = format_ticks(*limits[2:], most, self.formats[1], self.whole)
        top = box.height - (row if is_named else 0) - 0.6 * look.small
        up = up.between(*np.interp((row + 0.4 * look.small, top), (0, box.height), limits[2:]))
        across = spaced_ticks(*limits[:2], box.width, look, self.whole, self.formats[0])
        name = look.width(self.names[0], look.small) + look.text if is_named else 0
        half = across.widest(look) / 2 + 0.3 * look.text
        ends = np.interp((half, box.width - name - half), (0, box.width), limits[:2])
        return across.between(*ends), up
