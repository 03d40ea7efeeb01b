"""For classes: each row is a dot, stacked in its lane by the chance that the model gives it."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import listing
from mlpviz.panels.base import Update
from mlpviz.panels.parts.dots import empty_dots
from mlpviz.panels.parts.wash_map import SideBySide
from mlpviz.panels.table.lane_chart import BINS, LaneChart, height_for, label_width
from mlpviz.panels.table.lanes import Lanes, has_many_small_classes, lanes_of, same_rows
from mlpviz.panels.view import Frame, View
from mlpviz.style.look import Look
from mlpviz.style.slot import Slot
from mlpviz.style.theme import Swatch
from mlpviz.style.washes import wash_colors

_DOT = 0.86  # Its diameter, as a share of the pitch.
_FEWEST_DOTS = 20  # Of any class that has as many rows.
_LEAST_PITCH = 0.24  # In text sizes. With smaller dots, a second column costs more than it shows.
# A lane has room for its tallest stack of the last frame. Earlier stacks can be taller, and past
# this many times that height their dots overlap.
_EXTRA_ROOM = 1.15


def rows_per_dot(view: View) -> Array:
    """For each class. One that would have next to no dots gets a scale of its own."""
    usual = math.ceil(view.points.total / len(view.points))
    rows = np.bincount(view.points.y, view.row_counts, len(view.class_names)).round()
    return np.asarray(np.minimum(usual, np.maximum(np.ceil(rows / _FEWEST_DOTS), 1)), dtype=int)


def dot_colors(view: View) -> tuple[Array, list[Swatch]]:
    """The number of each point's colour, and the colours: one for each class, or one for all."""
    if has_many_small_classes(view):
        theme = view.theme
        swatch = Swatch(theme.positive, theme.tint(theme.negative), theme.ink, "o", 1)
        return np.zeros(len(view.points), dtype=int), [swatch]
    return view.points.y, view.swatches


class DotCounts:
    """How many dots each stack has in a frame."""

    def __init__(self, view: View, lanes: Lanes) -> None:
        self._view, self._lanes = view, lanes
        self._dots = view.row_counts / rows_per_dot(view)[view.points.y]

    def at(self, frame: Frame) -> Array:
        """The (lanes, bins, 2 × colours) counts: the right rows of each colour, then the wrong."""
        y, classes = self._view.points.y, len(self._view.class_names)
        chances = np.nan_to_num(frame.outputs[np.arange(len(y)), 1 if classes == 2 else y])
        bins = (chances * BINS).astype(int).clip(0, BINS - 1)
        if classes == 2:  # A chance of exactly a half goes to the side of the model's answer.
            bins = np.where(frame.predictions, bins.clip(BINS // 2), bins.clip(0, BINS // 2 - 1))
        colors, swatches = dot_colors(self._view)
        shape = len(self._lanes.groups), BINS, 2 * len(swatches)
        cells = np.ravel_multi_index(
            (self._lanes.of_points, bins, colors + len(swatches) * frame.wrong), shape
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


class DotStacks:
    """The rows as dots, in ten bins of chance along each lane."""

    def __init__(self, view: View, group_by: Sequence[str] | None) -> None:
        self._view, self._lanes, self._is_chosen = view, lanes_of(view, group_by), bool(group_by)
        self._is_binary = len(view.class_names) == 2

    def caption(self) -> str:
        each, total = rows_per_dot(self._view).max(), self._view.points.total
        subject = f"one of {total:,} rows" if each == 1 else f"about {each:,} of {total:,} rows"
        if self._is_binary:
            return f"Each dot is {subject}, in the colour of its true class."
        return f"Each dot is {subject}. The further right, the better the answer."

    def notes(self) -> list[str]:
        view, notes = self._view, []
        each = rows_per_dot(view).tolist()
        rare = [
            f"{own} for {view.class_phrase(k)}" for k, own in enumerate(each) if own < max(each)
        ]
        if max(each) > 1:
            but = f", but {listing(rare, 3)}" if rare else ""
            notes.append(f"1 dot is about {max(each):,} rows{but}")
        if self._outlines_mistakes:
            notes.append("Outlined dots are wrong")
        return notes

    def detail(self) -> str:
        if has_many_small_classes(self._view) and not self._is_chosen:
            return "The training rows and the test rows each have a lane."
        names = " and ".join(split.name for split in self._lanes.splits)
        return f"The rows are grouped by {names or 'their true class'}."

    def needs_legend(self, slot: Slot) -> bool:
        """Without one, the classes are named in their colours, on their sides or on their lanes."""
        if has_many_small_classes(self._view):
            return False
        has_own_lanes = self._with_room(slot).are_classes
        return self._view.theme.name == "print" or not (self._is_binary or has_own_lanes)

    def label_width(self, look: Look) -> float:
        return label_width(self._view, look, self._lanes)

    def least_height(self, look: Look) -> float:
        return height_for(self._lanes, look) if self._is_chosen else 0

    def mount(self, slot: Slot, label: str) -> Update:
        view, theme = self._view, self._view.theme
        lanes, chart = self._fitting(slot)
        dropped = [
            own.name for own in self._lanes.splits if own.name not in [s.name for s in lanes.splits]
        ]
        ax, counts = chart.draw(label, dropped if self._is_chosen else []), DotCounts(view, lanes)
        ground, sides = SideBySide(ax), [theme.faint, theme.faint]
        if self._is_binary:
            sides = [wash_colors(swatch.tint, theme.background)[1] for swatch in view.swatches]
        size, lines = _DOT * chart.pitch, []
        for kind, swatch in product(("points", "wrong"), dot_colors(view)[1]):
            lines.append(empty_dots(ax, view, swatch.color, size, swatch.marker, label=kind))
            if kind == "wrong" and self._outlines_mistakes:
                edge = max(0.17 * size, 0.7)
                lines[-1].set(markersize=size - edge / 2, markerfacecolor=swatch.tint)
                lines[-1].set(markeredgecolor=theme.ink, markeredgewidth=edge)
        width, height = ax.bbox.size

        def update(frame: Frame) -> None:
            ground.show(width / 2, *sides)
            found = counts.at(frame)
            across, down = _dot_places(found.sum(axis=2), chart, width)
            kinds = np.repeat(np.arange(found.size) % len(lines), found.ravel())
            for kind, line in enumerate(lines):
                line.set_data(across[kinds == kind], height - down[kinds == kind])

        return update

    @property
    def _outlines_mistakes(self) -> bool:
        """With two classes, a dot's side already says whether it is wrong."""
        return not self._is_binary and self._view.shows("mistakes")

    def _with_room(self, slot: Slot) -> Lanes:
        lanes = self._lanes
        while lanes.splits and height_for(lanes, slot.look) > slot.box.height + 1:
            lanes = lanes.at_most(len(lanes.groups) - 1)
        return lanes

    def _fitting(self, slot: Slot) -> tuple[Lanes, LaneChart]:
        """Lanes that the user chose are kept, even where that makes the dots small."""

        def chart_for(lanes: Lanes) -> LaneChart:
            tallest = [DotCounts(peer, lanes).tallest() for peer in same_rows(self._view)]
            return LaneChart(slot, self._view, lanes, np.max(tallest, axis=0))

        lanes = self._with_room(slot)
        chart = chart_for(lanes)
        if lanes.splits[1:] and not self._is_chosen and chart.pitch < _LEAST_PITCH * slot.look.text:
            lanes = lanes.at_most(len(lanes.groups) - 1)
            chart = chart_for(lanes)
        return lanes, chart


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
