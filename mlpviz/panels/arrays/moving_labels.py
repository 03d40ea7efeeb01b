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
        self._rim = rim_width = max(round(2.6 * look.unit), 2) if plates else 0
        self.halves = np.column_stack([widths, [_HEIGHT * size] * len(names)]) / 2 + rim_width
        self._texts = [slot.write_centred(0, 0, size=size, bold=True, ax=ax) for _ in names]
        self._plates = [
            [
                (
                    empty_line(
                        ax,
                        own,
                        2 * (round(_HEIGHT * size / 2) + rim),
                        BADGES,
                        solid_capstyle="butt",
                    ),
                    rim,
                )
                for own, rim in ((color, rim_width), (theme.background, 0))
            ]
            for color in plates
        ]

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
        hidden = 0
        for index, (text, half) in enumerate(zip(self._texts, self.halves, strict=True)):
            best = int(np.argmax(allowed[index] * (2 - covers[index])))
            is_shown, (x, y) = allowed[index, best], choices[index, best]
            reword(text, self._names[index] if is_shown else "")
            for line, rim in self._plates[index] if self._plates else ():
                reach = round(half[0]) - self._rim + rim
                ends = [x - reach, x + reach], [y, y]
                line.set_data(*(ends if is_shown else ([], [])))
            if is_shown:
                self._slot.centre(text, self._corner[0] + x, self._corner[1] - y)
                allowed &= (np.abs(choices - (x, y)) >= halves + half).any(axis=2)
            else:
                hidden += bool(self._names[index] and np.isfinite(places[index, 0]))
        return hidden
