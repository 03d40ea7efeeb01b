"""The plot that Points and Arrows draw on: ticks, fixed points, trails, and what is left out.

Its axes count in pixels. Limits that follow the rows then move only the marks, and the renderer
keeps the rest.
"""

import numpy as np
from matplotlib.lines import Line2D

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.panels.arrays.cloud import Cloud
from mlpviz.panels.arrays.key import KeyEntry
from mlpviz.panels.arrays.moving_labels import MovingLabels
from mlpviz.panels.arrays.reading import at
from mlpviz.panels.parts.axes import empty_line, limited_axes
from mlpviz.style.color import Color, mix
from mlpviz.style.slot import FIELD, UNDERLINE, Slot, reword
from mlpviz.style.theme import Theme
from mlpviz.style.ticks import round_ticks

_TICKS_FROM = 11  # The least width and height of a plot, in text sizes.
_MOST_TICKS = 6
_EDGE = 0.35  # Between words and the edge of the plot, in small text sizes.
_MOST_UNEQUAL = 8  # Axes whose spans differ by more than this factor get scales of their own.
_FAR = 1e6  # In pixels. Places further away are drawn as if they were here.


def grey_of(theme: Theme) -> Color:
    return mix(theme.neutral, theme.quiet, 0.12)


def behind_key(behind: dict[str, Array], theme: Theme) -> list[KeyEntry]:
    return [KeyEntry(name, [grey_of(theme)], "o") for name in behind]


class CloudAxes:
    """The plot of a cloud, in a whole slot. `mark` is the radius of a row's mark, in pixels."""

    def __init__(self, slot: Slot, label: str, cloud: Cloud, mark: float) -> None:
        look, theme, box = slot.look, slot.look.theme, slot.box.snapped()
        self._slot, self._cloud, self._mark = slot.at(box), cloud, mark
        self.ax = ax = limited_axes(slot, label, box, (0, box.width, 0, box.height))
        # It has a frame and no shade. A shade would double the time that a frame takes to draw.
        ax.spines[:].set_zorder(FIELD)
        self._size = np.array([box.width, box.height])
        self._has_ticks = not slot.bare and min(self._size) >= _TICKS_FROM * look.text
        size = look.text if len(cloud.labels) <= 12 and self._has_ticks else look.small
        self._labels = MovingLabels(ax, slot, cloud.labels, size) if cloud.labels else None

        row = (1 + _EDGE) * look.small
        self.room = np.array([(0, row if self._has_ticks else 0), self._size - (0, row)], float)
        self._fit()
        if self._has_ticks:
            # The ticks that fit depend on the scale, and the scale on the room that they take.
            some = np.unique(np.linspace(0, len(cloud.limits) - 1, 12).astype(int))
            widest = max(
                look.width(text, look.small) for p in some for _, text in self._ticks(p, 1)
            )
            self.room[0, 0] = min(widest + 2 * _EDGE * look.small, box.width / 3)
            self._fit()
        count = (_MOST_TICKS + 1) * self._has_ticks
        self._tick_texts = [
            [slot.write(0, 0, "", look.small, theme.muted, False, side, ax) for _ in range(count)]
            for side in ("center", "left")
        ]
        self._grid = empty_line(
            ax, mix(theme.background, theme.rule, 0.5), max(look.unit, 1), FIELD
        )
        crowd = sum(map(len, cloud.behind.values()))
        self._behind = self.dots(grey_of(theme), 1.7 * dot_size(slot, max(crowd, 400)), FIELD + 0.5)
        self._trails = [
            empty_line(ax, mix(theme.background, color, 0.5), max(1.5 * look.unit, 1), UNDERLINE)
            for color in (cloud.coloring.colors if cloud.trail else ())
        ]
        corner = box.right - _EDGE * look.small, box.top + 1.1 * look.small
        self._left_out = slot.write(*corner, "", look.small, theme.muted, align="right", ax=ax)
        self._show_limits(0)

    def dots(self, color: Color, size: float, zorder: float, marker: str = "o") -> Line2D:
        style = {"linestyle": "none", "marker": marker, "markersize": size, "markeredgewidth": 0}
        return empty_line(self.ax, color, 0, zorder, **style)

    def pixels(self, places: Array, position: int) -> Array:
        """Where places lie on the plot, under the limits of this frame."""
        moved = (places - at(self._centres, position)) * at(self._scales, position)
        return np.asarray(moved.clip(-_FAR, _FAR) + self.room.mean(axis=0))

    def show(self, position: int, centre: Array | None = None) -> tuple[Array, Array]:
        """Update all but the rows' own marks. Give their pixels, and which are on the plot.

        Labels lie on the side away from `centre`, which is by default the middle of the rows.
        """
        cloud = self._cloud
        if len(cloud.limits) > 1:
            self._show_limits(position)
        pixels = self.pixels(at(cloud.places, position), position)
        inside = np.asarray(((pixels >= 0) & (pixels <= self._size)).all(axis=1))
        self._show_trails(position)
        hidden = 0
        if self._labels:
            outward = pixels - (pixels.mean(axis=0) if centre is None else centre)
            named = np.where(inside[:, None], pixels, np.nan)
            hidden = self._labels.show(named, outward, 1.3 * self._mark, self.room)
        self._say_left_out(len(inside) - int(inside.sum()), hidden)
        return pixels, inside

    def _say_left_out(self, outside: int, hidden: int) -> None:
        long = [f"{words.count(outside, 'lies', 'lie')} outside"] if outside else []
        long += [f"{words.count(hidden, 'label')} hidden"] if hidden else []
        look, short = self._slot.look, f"{outside + hidden:,} hidden"
        room = self._size[0] - 2 * _EDGE * look.small
        reword(self._left_out, look.fitting([", ".join(long), short], room, look.small))

    def _fit(self) -> None:
        """Choose each frame's centre and its pixels for each unit."""
        limits, room = self._cloud.limits, self.room[1] - self.room[0]
        margin = np.full(2, self._mark + 0.02 * room.min())
        if self._labels:
            margin += np.minimum(2 * self._labels.halves.max(axis=0), 0.15 * room)
        room = np.maximum(room - 2 * margin, 1)
        self._centres, spans = limits.mean(axis=2), np.diff(limits)[..., 0]
        # A span too small for its numbers to tell apart is one spot, which needs some room too.
        sizes = np.abs(self._centres).max(axis=1, keepdims=True)
        is_flat = spans <= 1e-9 * sizes + 1e-100
        widest = np.where(is_flat, 0, spans).max(axis=1, keepdims=True)
        spans = np.where(is_flat, np.where(widest, widest, np.maximum(sizes, 1)), spans)
        self._scales = room / spans
        if spans[-1].max() <= _MOST_UNEQUAL * spans[-1].min():
            self._scales = self._scales.min(axis=1, keepdims=True).repeat(2, axis=1)

    def _ticks(self, position: int, axis: int) -> list[tuple[float, str]]:
        """The pixel and the text of each tick. Both axes get about the same distance apart."""
        look, (low, high) = self._slot.look, self.room[:, axis]
        centre, scale = at(self._centres, position)[axis], at(self._scales, position)[axis]
        half, longest = (high - low) / 2 / scale, max(self.room[1] - self.room[0]) / 2 / scale
        reach = min(longest, 1.5 * half)
        ticks = round_ticks(centre - reach, centre + reach, _MOST_TICKS)
        ticks = ticks.between(centre - half, centre + half)
        pixels = (np.array(ticks.places) - centre) * scale + (low + high) / 2
        needed = (look.small if axis else ticks.widest(look)) + 0.3 * look.small
        stride = int(needed / np.diff(pixels).min(initial=np.inf)) + 1
        return list(zip(pixels.tolist(), ticks.labels, strict=True))[::stride] or [(-_FAR, "")]

    def _show_limits(self, position: int) -> None:
        slot, look, box = self._slot, self._slot.look, self._slot.box
        for places in self._cloud.behind.values():
            self._behind.set_data(*self.pixels(places, position).T)
        if not self._has_ticks:
            return
        edge, grid = _EDGE * look.small, [(np.nan, np.nan)]
        for axis, texts in enumerate(self._tick_texts):
            low, high = self.room[:, axis]
            ticks = iter(self._ticks(position, axis))
            for text in texts:
                pixel, label = next(ticks, (-_FAR, ""))
                half = (look.small if axis else look.width(label, look.small)) / 2
                if not low + half <= pixel <= high - half:
                    reword(text, "")
                    continue
                reword(text, label)
                if axis:
                    slot.centre(text, box.left + edge, box.bottom - pixel)
                    ends = [(self.room[0, 0], pixel), (box.width, pixel)]
                else:
                    slot.centre(text, box.left + pixel, box.bottom - 2 * edge)
                    ends = [(pixel, self.room[0, 1]), (pixel, box.height)]
                grid += [*ends, (np.nan, np.nan)]
        self._grid.set_data(*np.transpose(grid))

    def _show_trails(self, position: int) -> None:
        cloud = self._cloud
        if not self._trails:
            return
        last = position % len(cloud.places)
        past = cloud.places[max(last - cloud.trail, 0) : last + 1, cloud.trailed]
        breaks = np.full((1, len(cloud.trailed), 2), np.nan)
        paths = np.concatenate([self.pixels(past, position), breaks]).swapaxes(0, 1)
        groups = at(cloud.coloring.groups, position)[cloud.trailed]
        for group, line in enumerate(self._trails):
            line.set_data(*paths[groups == group].reshape(-1, 2).T)


def dot_size(slot: Slot, count: int) -> float:
    """The diameter of each of this many dots, in pixels."""
    side = float(np.sqrt(slot.box.width * slot.box.height))
    return float(np.clip(0.27 * side / np.sqrt(count or 1), 2.5, max(14 * slot.look.unit, 2.5)))
