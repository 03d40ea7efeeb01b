"""Names beside places that move, each where it covers no other."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.panels.parts.axes import empty_line
from mlpviz.style.color import Color
from mlpviz.style.slot import BADGES, Slot, reword

_HEIGHT, _PADDING = 1.15, 0.45  # In the size of the labels' text.
_LONGEST = 0.4  # As a share of the plot's width.
_TURNS = np.exp(1j * np.radians([0, 40, -40, 80, -80, 130, -130, 180]))


class MovingLabels:
    """Bold names on axes that count in pixels. With `plates`, each is framed in its colour."""

    def __init__(
        self, ax: Axes, slot: Slot, names: Sequence[str], size: float, plates: Sequence[Color] = ()
    ) -> None:
        look, theme = slot.look, slot.look.theme
        self._slot, self._corner = slot, (ax.bbox.x0, slot.figure.bbox.height - ax.bbox.y0)
        self._names = [look.elided(name, _LONGEST * ax.bbox.width, size, True) for name in names]
        widths = [look.width(name, size, bold=True) + _PADDING * size for name in self._names]
        self._rim = max(round(2.6 * look.unit), 2) if plates else 0
        self.halves = np.column_stack([widths, [_HEIGHT * size] * len(names)]) / 2 + self._rim
        self._texts = [slot.write_centred(0, 0, size=size, bold=True, ax=ax) for _ in names]
        # A box is a short, thick line, which the renderer draws quickly.
        inner, style = 2 * round(_HEIGHT * size / 2), {"solid_capstyle": "butt"}
        self._plates = [
            empty_line(ax, color, inner + 2 * self._rim, BADGES, **style) for color in plates
        ]
        self._insides = empty_line(ax, theme.background, inner, BADGES, **style)

    def show(self, places: Array, outward: Array, gap: float, room: Array) -> int:
        """Put each name `gap` from its place, if possible in the direction `outward`.

        `room` has the lowest and the highest corner that names may reach. A place that is NaN gets
        no name. The result is the number of other names for which there was no room.
        """
        turned = np.exp(1j * np.arctan2(outward[:, 1], outward[:, 0]))[:, None] * _TURNS
        ways = np.stack([turned.real, turned.imag], axis=-1)
        to_edge = 1 / (np.abs(ways) / self.halves[:, None]).max(axis=2, keepdims=True)
        steps = [0 * ways[:, :1], *(ways * (n * to_edge + gap) for n in (2.1, 4.2))]
        if not self._plates:
            steps = [ways * (to_edge + gap)]
        halves = self.halves[:, None]
        choices = places[:, None] + np.concatenate(steps, axis=1)
        choices = np.clip(choices, room[0] + halves, room[1] - halves).round()
        allowed = np.isfinite(choices[..., 0]) & (2 * halves <= room[1] - room[0]).all(axis=2)
        covers = np.zeros_like(allowed)
        if not self._plates:
            covers = (np.abs(choices[:, :, None] - places) < halves[:, None]).all(3).any(2)
        chosen, merits = np.full((len(places), 2), np.nan), allowed * (2 - covers)
        for index, (text, half) in enumerate(zip(self._texts, self.halves, strict=True)):
            best = merits[index].argmax()
            reword(text, self._names[index] if merits[index, best] else "")
            if merits[index, best]:
                x, y = chosen[index] = choices[index, best].tolist()
                self._slot.centre(text, self._corner[0] + x, self._corner[1] - y)
                is_apart = np.abs(choices - chosen[index]) >= halves + half
                merits *= is_apart[..., 0] | is_apart[..., 1]
        if self._plates:
            self._show_plates(chosen)
        return int((np.isnan(chosen[:, 0]) & np.isfinite(places[:, 0])).sum())

    def _show_plates(self, middles: Array) -> None:
        x, y = middles.T[..., None]
        reach, sides = self.halves[:, :1].round(), np.array([-1, 1, np.nan])
        for line, across, up in zip(self._plates, x + reach * sides, y + 0 * sides, strict=True):
            line.set_data(across, up)
        self._insides.set_data((x + (reach - self._rim) * sides).ravel(), (y + 0 * sides).ravel())
