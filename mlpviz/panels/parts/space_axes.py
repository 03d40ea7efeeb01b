"""The ticks and names of a floor and of the heights above it, which follow the camera."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import BREAK
from mlpviz.geometry.planes import UNIT_SQUARE
from mlpviz.panels.parts.axes import empty_line
from mlpviz.panels.parts.framing import ScreenMap
from mlpviz.panels.view import View, display_name
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import UNDERLINE, Slot, reword
from mlpviz.style.ticks import Ticks, named_ticks, round_ticks, spaced_ticks

_EDGE_SHARE = 0.36  # A near edge of the floor takes about this share of the panel's shorter side.
_NAME_SHARES = (0.34, 0.42)  # Its name is no longer than these shares of the width and the height.
_TICK_LENGTH = 0.25  # In small text sizes, as are the next six.
_ASCENT, _DESCENT = 0.8, 0.25
_LABEL_GAP = 0.5
_NAME_GAP = 0.7
_EDGE_PITCH, _UPRIGHT_PITCH = 1.5, 1.1  # The least distances between two ticks.


def upward_ticks(low: float, high: float) -> Ticks:
    return round_ticks(low, high if high > low else low + 1, 5)


class SpaceAxes:
    """Ticks along the floor's two near edges, and on an upright axis at its leftmost corner."""

    def __init__(
        self,
        ax: Axes,
        slot: Slot,
        view: View,
        floor: float,
        ends: tuple[float, float],
        wordings: list[str],
    ) -> None:
        look, plane, muted = slot.look, view.plane, view.theme.muted
        self._ax, self._slot, self._floor, self._ends = ax, slot, floor, ends
        self._figure_size = slot.figure.bbox.size
        self._limits, length = np.reshape(plane.limits, (2, 2)), _EDGE_SHARE * min(ax.bbox.size)
        self._ticks = [
            named_ticks(names, (low, high), length, look, first)
            if names
            else spaced_ticks(low, high, 1.5 * length, look, form=form)
            for (low, high), names, first, form in zip(
                self._limits.tolist(),
                plane.categories,
                plane.first_bands,
                view.axis_formats,
                strict=True,
            )
        ]
        self._ticks.append(upward_ticks(*ends))
        room = min(np.multiply(_NAME_SHARES, ax.bbox.size))
        names = [display_name(label) for label in plane.labels]
        names = [
            look.fitting([name], room, look.small)
            or look.elided(name.split(":")[0], room, look.small)
            for name in names
        ]
        self._names = [slot.write(0, 0, label, look.small, muted, ax=ax) for label in names]
        name = look.fitting(wordings, 2 * length, look.small)
        name = name or look.elided(wordings[-1], 2 * length, look.small)
        upright = {"rotation": 90, "rotation_mode": "anchor"}
        self._title = slot.write(0, 0, name, look.small, muted, False, "center", ax, **upright)
        self._labels = [
            [slot.write(0, 0, label, look.small, muted, ax=ax) for label in ticks.labels]
            for ticks in self._ticks
        ]
        self._lines = empty_line(ax, view.theme.quiet, max(look.unit, 0.8), UNDERLINE, label="axes")

    def place(self, screen: ScreenMap) -> None:
        corners = screen.level(UNIT_SQUARE, self._floor)[:, :2]
        marks = [*self._place_edge(screen, corners, 0), *self._place_edge(screen, corners, 1)]
        self._lines.set_data(np.array([*marks, *self._place_upright(screen, corners)]).T)
        self._clear_crowded_ticks()

    def _clear_crowded_ticks(self) -> None:
        """Remove each tick's label that touches a name or an earlier label."""
        taken = list(map(self._extent, self._names))
        for label in (label for labels in self._labels for label in labels if label.get_text()):
            left, bottom, right, top = own = self._extent(label)
            if any(
                left < x1 and x0 < right and bottom < y1 and y0 < top for x0, y0, x1, y1 in taken
            ):
                reword(label, "")
            else:
                taken.append(own)

    def _extent(self, label: Text) -> tuple[float, float, float, float]:
        """The left, bottom, right and top of level words, in pixels."""
        look, (across, up) = self._slot.look, label.get_position()
        left, baseline = across * self._figure_size[0], up * self._figure_size[1]
        width = look.width(label.get_text(), look.small)
        return left, baseline - _DESCENT * look.small, left + width, baseline + _ASCENT * look.small

    def _place_edge(self, screen: ScreenMap, corners: Array, axis: int) -> list[Array]:
        """Set the words along one of the floor's near edges, and give the line of its ticks."""
        look, ticks, nearest = self._slot.look, self._ticks[axis], corners[:, 1].argmin()
        low, high = self._limits[axis]
        shares = [*(np.array(ticks.places) - low) / (high - low), 0, 1, 0.5]
        places = np.tile(UNIT_SQUARE[nearest], (len(shares), 1))
        places[:, axis] = shares
        *marks, start, end, middle = screen.level(places, self._floor)[:, :2]
        length = np.hypot(*(end - start))
        outward = np.array([end[1] - start[1], start[0] - end[0]]) / length
        outward *= np.sign(outward @ (middle - corners.mean(axis=0)))
        # An edge that points at the viewer has no room for its numbers.
        has_room, line = length > _EDGE_PITCH * look.small * (len(marks) + 1), []
        for label, text, mark in zip(self._labels[axis], ticks.labels, marks, strict=True):
            is_clear = np.hypot(*(mark - corners[nearest])) > look.small
            reword(label, text if has_room and is_clear else "")
            self._put(label, mark + _LABEL_GAP * look.small * outward, outward)
            line += [mark, mark + _TICK_LENGTH * look.small * outward, BREAK[0]]
        taken = np.abs(outward) @ (ticks.widest(look), look.small)
        self._put(self._names[axis], middle + (taken + _NAME_GAP * look.small) * outward, outward)
        return line

    def _place_upright(self, screen: ScreenMap, corners: Array) -> list[Array]:
        look, ticks, leftmost = self._slot.look, self._ticks[2], UNIT_SQUARE[corners[:, 0].argmin()]
        points = np.array([(*leftmost, z) for z in (*ticks.places, self._floor, *self._ends)])
        *marks, foot, lowest, top = screen(points)[:, :2]
        is_upright = top[1] - lowest[1] > 1.5 * look.small  # Not from straight above.
        self._title.set_visible(is_upright)
        last, line = -np.inf if is_upright else np.inf, []
        for label, text, mark in zip(self._labels[2], ticks.labels, marks, strict=True):
            has_room = mark[1] - last > _UPRIGHT_PITCH * look.small
            reword(label, text if has_room else "")
            last = mark[1] if has_room else last
            self._put(label, mark - (_LABEL_GAP * look.small, 0), np.array([-1, 0]))
            line += [mark, mark - (_TICK_LENGTH * look.small, 0), BREAK[0]]
        left = top[0] - ticks.widest(look) - (_LABEL_GAP + _NAME_GAP) * look.small
        highest = self._ax.bbox.height - look.width(self._title.get_text(), look.small) / 2
        self._move(self._title, left, min((top[1] + lowest[1]) / 2, highest))
        return [*line, foot, top]

    def _put(self, label: Text, place: Array, outward: Array) -> None:
        """Set words beside a place, on its `outward` side, and within the axes."""
        size, box = float(label.get_fontsize()), self._ax.bbox
        width = self._slot.look.width(label.get_text(), size)
        across, up = np.clip(1.8 * outward, -1, 1)
        wanted = place[0] + (across - 1) * width / 2
        left = np.clip(wanted, 0, max(box.width - width, 0))
        # Words that are pushed inward slide down along their edge, and not across it.
        drop = abs((wanted - left) * outward[0] / outward[1]) if outward[1] < -0.3 else 0
        baseline = place[1] - drop + (up - 1) * HALF_DIGIT * size
        baseline = np.clip(baseline, _DESCENT * size, box.height - _ASCENT * size)
        self._move(label, left, baseline)

    def _move(self, label: Text, left: float, baseline: float) -> None:
        box, height = self._ax.bbox, self._slot.figure.bbox.height
        label.set_position(
            self._slot.fraction(round(box.x0 + left), round(height - box.y0 - baseline))
        )
