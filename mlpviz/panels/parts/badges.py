"""The first layer's lines across the main panel, each with its neuron's number."""

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.look.slot import BADGES, UNDERLINE, Slot, reword
from mlpviz.network.network import Network
from mlpviz.panels.frame import Frame
from mlpviz.panels.mesh import joined
from mlpviz.panels.parts.firing import threshold
from mlpviz.panels.parts.lines import empty_line
from mlpviz.panels.view import View

MOST_LINES = 6
_STRAIGHT_GRID = (2, 2)  # A first-layer line is straight, so the corners fix it.
_CURVED_GRID = (60, 80)


def shows_lines(view: View) -> bool:
    hidden = view.final.hidden
    is_few = bool(hidden) and hidden[0] <= MOST_LINES and view.final.activations[0] != "sine"
    return is_few and view.picture.lines and not view.is_curve


class NumberedLines:
    def __init__(self, ax: Axes, slot: Slot, view: View) -> None:
        look, theme = slot.look, view.theme
        self._ax, self._slot = ax, slot
        self._units = [u for u in range(view.available[0]) if not view.is_removed((0, u))]
        straight = isinstance(view.final, Network) and view.final.input_map.is_affine
        self._shape = _STRAIGHT_GRID if straight else _CURVED_GRID
        self._diameter = 1.55 * look.small
        width, dashes = max(1.7 * look.unit, 1), (7 * look.unit + 1, 5 * look.unit + 1)
        self._lines = empty_line(ax, theme.muted, width, UNDERLINE, dashes=dashes)
        (self._discs,) = ax.plot(
            [],
            [],
            "o",
            markersize=self._diameter,
            markerfacecolor=theme.background,
            markeredgecolor=theme.muted,
            markeredgewidth=max(1.5 * look.unit, 1),
            zorder=BADGES,
        )
        has_room = min(ax.bbox.size) > 7 * self._diameter
        self._numbers = {
            unit: slot.write_centred(0, 0, size=look.small, bold=True, ax=ax)
            for unit in self._units
            if has_room
        }

    def show(self, frame: Frame) -> None:
        field = frame.field(self._shape, neurons=True)
        lines = {unit: threshold(frame, field, (0, unit)) for unit in self._units}
        self._lines.set_data(joined(list(lines.values())).T)
        to_pixels, height = self._ax.transData, self._slot.figure.bbox.height
        taken: list[Array] = []
        for unit, number in self._numbers.items():
            place = self._free_place(to_pixels.transform(lines[unit]), taken)
            reword(number, "" if place is None else str(unit + 1))
            if place is not None:
                self._slot.centre(number, place[0], height - place[1])
                taken.append(place)
        self._discs.set_data(to_pixels.inverted().transform(np.reshape(taken, (-1, 2))).T)

    def _free_place(self, line: Array, taken: list[Array]) -> Array | None:
        """The first place along the line that is clear of the panel's edge and of other numbers."""
        breaks = np.flatnonzero(np.isnan(line[:, 0]))
        line = line[: breaks[0]] if len(breaks) else line
        if len(line) < 2:
            return None
        along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(line, axis=0).T))])
        steps = np.arange(0, along[-1], 3.0)
        places = np.column_stack([np.interp(steps, along, axis) for axis in line.T]).round()
        low, high = self._ax.bbox.padded(-0.8 * self._diameter).get_points()
        free = ((places >= low) & (places <= high)).all(axis=1)
        for other in taken:
            free &= np.hypot(*(places - other).T) > 1.12 * self._diameter
        return places[free.argmax()] if free.any() else None
