"""For classes: each row is a dot, stacked in its lane by the chance that the model gives it."""

import math
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.panels.base import Update
from mlpviz.panels.parts.wash_map import SideBySide
from mlpviz.panels.table.lane_chart import BINS, LaneChart, most_lanes
from mlpviz.panels.table.lanes import Lanes, same_rows
from mlpviz.panels.view import Frame, View
from mlpviz.style.slot import POINTS, Slot
from mlpviz.style.theme import Swatch
from mlpviz.style.washes import wash_colors

_DOT = 0.86  # Its diameter, as a share of the pitch.
_LEAST_PITCH = 0.24  # In text sizes. With smaller dots, a second column costs more than it shows.
# A lane has room for its tallest stack of the last frame. Earlier stacks can be taller, and past
# this many times that height their dots overlap.
_EXTRA_ROOM = 1.15


def rows_per_dot(view: View) -> int:
    return math.ceil(view.points.total / len(view.points))


class DotCounts:
    """How many dots each stack has in a frame."""

    def __init__(self, view: View, lanes: Lanes) -> None:
        self._view, self._lanes, y = view, lanes, view.points.y
        # A sample draws more of a rare class than its share, so each of those points counts less.
        every_y = np.concatenate([part.y for part in view.data.parts]).astype(int)
        classes = len(view.class_names)
        drawn = np.bincount(y, view.points.weights, classes)
        rows = (
            view.points.weights
            * (np.bincount(every_y, minlength=classes) / np.maximum(drawn, 1))[y]
        )
        self._dots = rows / rows_per_dot(view)

    def at(self, frame: Frame) -> Array:
        """The (lanes, bins, 2 × classes) counts: each class's right rows, then each one's wrong."""
        y, classes = self._view.points.y, len(self._view.class_names)
        chances = np.nan_to_num(frame.outputs[np.arange(len(y)), 1 if classes == 2 else y])
        bins = (chances * BINS).astype(int).clip(0, BINS - 1)
        if classes == 2:  # A chance of exactly a half goes to the side of the model's answer.
            bins = np.where(frame.predictions, bins.clip(BINS // 2), bins.clip(0, BINS // 2 - 1))
        shape = len(self._lanes.groups), BINS, 2 * classes
        cells = np.ravel_multi_index(
            (self._lanes.of_points, bins, y + classes * frame.wrong), shape
        )
        counts = np.bincount(cells, self._dots, math.prod(shape)).reshape(shape)
        return np.asarray(counts + 0.5, dtype=int)

    def tallest(self) -> Array:
        """For each lane, the most dots that one stack must have room for."""
        *earlier, last = (
            self.at(self._view.frame(position)).sum(axis=2).max(axis=1)
            for position in self._view.sample_positions(12)
        )
        return np.asarray(np.minimum(np.max([*earlier, last], axis=0), _EXTRA_ROOM * last))


def mount_dot_stacks(slot: Slot, view: View, lanes: Lanes, are_chosen: bool, label: str) -> Update:
    """Lanes that `are_chosen` by the user are kept, even where that makes the dots small."""

    def chart_for(own: Lanes) -> LaneChart:
        tallest = np.max([DotCounts(peer, own).tallest() for peer in same_rows(view)], axis=0)
        return LaneChart(slot, view, own, tallest)

    lanes = lanes.at_most(most_lanes(slot) / (1.5 if lanes.splits[1:] else 1))
    chart = chart_for(lanes)
    if lanes.splits[1:] and not are_chosen and chart.pitch < _LEAST_PITCH * slot.look.text:
        chart = chart_for(lanes := lanes.at_most(len(lanes.groups) - 1))
    ax, counts, theme = chart.draw(label), DotCounts(view, lanes), view.theme
    ground, sides = SideBySide(ax), [theme.faint, theme.faint]
    if len(view.class_names) == 2:
        sides = [wash_colors(swatch.tint, theme.background)[1] for swatch in view.swatches]
    lines = [
        ax.plot([], [], **_dot_style(view, swatch, _DOT * chart.pitch, is_wrong))[0]
        for is_wrong in (False, True)
        for swatch in view.swatches
    ]
    width, height = ax.bbox.size

    def update(frame: Frame) -> None:
        ground.show(width / 2, *sides)
        found = counts.at(frame)
        across, down = _dot_places(found.sum(axis=2), chart, width)
        kinds = np.repeat(np.arange(found.size) % len(lines), found.ravel())
        for kind, line in enumerate(lines):
            line.set_data(across[kinds == kind], height - down[kinds == kind])

    return update


def _dot_places(counts: Array, chart: LaneChart, width: float) -> tuple[Array, Array]:
    """The places of the dots of (lanes, bins) stacks. Each is filled row by row from its floor."""
    sizes = counts.ravel()
    stacks = np.repeat(np.arange(len(sizes)), sizes)
    numbers = np.arange(len(stacks)) - (sizes.cumsum() - sizes)[stacks]
    (row, seat), (lane, place) = np.divmod(numbers, chart.across), np.divmod(stacks, BINS)
    middle = (np.minimum(sizes, chart.across)[stacks] - 1) / 2
    gaps = np.maximum(np.ceil(sizes / chart.across)[stacks] - 1, 1)
    rise = np.clip((chart.heights[lane] - chart.pitch) / gaps, 0, chart.pitch)
    across = (place + 0.5) * width / BINS + (seat - middle) * chart.pitch
    return across, chart.floors[lane] - chart.pitch / 2 - row * rise


def _dot_style(view: View, swatch: Swatch, size: float, is_wrong: bool) -> dict[str, Any]:
    style = {"linestyle": "none", "marker": "o", "markersize": size, "markeredgewidth": 0}
    if view.theme.name == "print":  # It has no colours to tell the classes apart.
        style |= {"marker": swatch.marker, "markersize": size * swatch.marker_scale}
    # With two classes, a dot's side already says whether it is wrong.
    if is_wrong and len(view.class_names) > 2 and view.shows("mistakes"):
        edge = max(0.17 * size, 0.7)
        style |= {"markersize": size - edge / 2, "markerfacecolor": swatch.tint}
        style |= {"markeredgecolor": view.theme.ink, "markeredgewidth": edge}
    style |= {"color": swatch.color, "zorder": POINTS, "visible": view.shows("points")}
    return style | {"label": "wrong" if is_wrong else "points", "snap": False}
