"""One first-layer neuron of a table: the real rows at its value, on both sides of its threshold."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.data.points import thin
from mlpviz.geometry.planes import Limits
from mlpviz.network.activations import activation
from mlpviz.network.contributions import score_weights
from mlpviz.panels.parts.axes import empty_line, limited_axes
from mlpviz.panels.parts.dots import empty_dots, interleaved
from mlpviz.panels.parts.firing import is_linear, tints
from mlpviz.panels.parts.neuron_tile import tile_label
from mlpviz.panels.parts.wash_map import SideBySide
from mlpviz.panels.table import margins
from mlpviz.panels.table.column_axis import ColumnAxis
from mlpviz.panels.table.columns import ranked_columns, short_names
from mlpviz.panels.table.dot_stacks import dot_colors
from mlpviz.panels.table.inputs import inputs_of, leading_inputs
from mlpviz.panels.table.lanes import lanes_of
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import LINES, UNDERLINE, Slot
from mlpviz.style.ticks import Ticks, round_ticks

_SAMPLED_FROM, _SAMPLE = 900, 600  # More rows would only hide each other in a small tile.
_PALENESS = 0.5  # Of a tile's two sides, beside the full tints.
_LEAST_LANE, _TICK_PITCH, _UPRIGHT_TICK_PITCH = 0.95, 2.6, 1.5  # In small text sizes.


def has_votes(view: View) -> bool:
    """Whether each neuron adds one number to the answer. The tiles then show that number."""
    return bool(view.final.network) and len(view.hidden) == 1 and len(view.class_names) <= 2


def quantity(view: View) -> str:
    return "vote" if has_votes(view) else "value"


def tile_points(view: View) -> Array:
    """The points of a tile: a sample of a large table, without far rows."""

    def choose() -> Array:
        kept, y = np.flatnonzero(~view.is_far), view.points.y
        groups = [kept[y[kept] == index] for index in range(len(view.class_names))] or [kept]
        return kept if len(kept) <= _SAMPLED_FROM else thin(groups, _SAMPLE)

    return view.cached("tile points", choose)


def shared_ends(view: View, units: Sequence[int], is_symmetric: bool) -> tuple[float, float]:
    """The ends of the axis that these neurons' tiles share through the film."""
    frames = [view.frame(position) for position in view.sample_positions()]
    places = np.nan_to_num([_places(frame, unit)[0] for frame in frames for unit in units])
    low, high = min(places.min(), 0), max(places.max(), 0)
    if is_symmetric:
        low, high = min(low, -high), max(-low, high)
    spare = 0.07 * (high - low) or 1
    return low - spare, high + spare


def _places(frame: Frame, unit: int) -> tuple[Array, float]:
    """Where a tile's points lie along its axis, and where the neuron's threshold does."""
    view, name = frame.view, frame.snapshot.activations[0]
    gain = score_weights(frame.network)[0][unit] if has_votes(view) else 1
    threshold = 0.5 if name == "step" else float(activation(name).value(np.zeros(1))[0])
    return gain * frame.values(0)[tile_points(view), unit], gain * threshold


class Tile(ABC):
    """A neuron's tile in a slot. With a `margin`, it is the first, and writes the labels there."""

    is_upright: bool  # Whether the neuron's value runs up the tile.

    def __init__(
        self, slot: Slot, view: View, unit: int, ends: tuple[float, float], margin: float
    ) -> None:
        self._slot, self._view, self._unit, self._ends = slot, view, unit, ends
        self._points, look = tile_points(view), slot.look
        self.ax: Axes = limited_axes(slot, tile_label((0, unit)), slot.box, self._limits())
        self.ax.set_axis_off()
        self._ground, width = SideBySide(self.ax, self.is_upright), max(2.2 * look.unit, 1.2)
        self._line = empty_line(
            self.ax, look.theme.ink, width, LINES, dashes=(3.2 * width, 2.4 * width)
        )
        self._line.set_visible(view.shows("lines") and not is_linear(view, 0))
        room = slot.box.width * slot.box.height / len(self._points)
        self._mount(margin, float(np.clip(0.7 * room**0.5, 2, 5.5 * look.unit)))

    def show(self, frame: Frame) -> None:
        view, theme = self._view, self._view.theme
        places, threshold = _places(frame, self._unit)
        edge, sides = threshold, tints(frame, (0, self._unit))
        if has_votes(view):
            edge, sides = 0, view.targets.sign_tints
        below, above = (
            side if side == theme.faint else color.mix(side, theme.background, _PALENESS)
            for side in sides
        )
        self._ground.show(edge, below, above)
        if self.is_upright:
            self._line.set_data(self.ax.get_xlim(), [threshold, threshold])
        else:
            self._line.set_data([threshold, threshold], self.ax.get_ylim())
        self._move(places)

    def _ticks(self, most: float) -> Ticks:
        places, labels, _ = round_ticks(*self._ends, int(most))
        if has_votes(self._view):
            labels = [
                f"+{text}" if at > 0 else text for at, text in zip(places, labels, strict=True)
            ]
        return Ticks(places, labels)

    @abstractmethod
    def _limits(self) -> Limits:
        """Choose what goes along the tile's other axis, and give the limits of both."""

    @abstractmethod
    def _mount(self, margin: float, dot: float) -> None:
        """Write the labels, and make the dots with this diameter."""

    @abstractmethod
    def _move(self, places: Array) -> None:
        """Put the dots at these values of the neuron."""


class LaneTile(Tile):
    """For classes: the value runs across, and the rows are spread out within their lanes."""

    is_upright = False

    def _limits(self) -> Limits:
        most = self._slot.box.height / (_LEAST_LANE * self._slot.look.small)
        lanes = lanes_of(self._view, self._view.picture.group_by)
        # The first column is the one that the panel above has too, however small that is.
        self._lanes = lanes.at_most(min(most, len(lanes.groups) - 1) if lanes.splits[1:] else most)
        return (*self._ends, len(self._lanes.groups), 0)

    def _mount(self, margin: float, dot: float) -> None:
        slot, view, lanes = self._slot, self._view, self._lanes
        for lane in range(1, len(lanes.groups)):
            self.ax.axhline(lane, color=view.theme.background, linewidth=1, zorder=UNDERLINE)
        ticks = self._ticks(slot.box.width / (_TICK_PITCH * slot.look.small))
        margins.write_ticks_below(slot, ticks, self._ends)
        if margin:
            self._write_lanes(margin)
        spread = np.random.default_rng(0).uniform(0.17, 0.83, len(self._points))
        self._heights, self._batches = lanes.of_points[self._points] + spread, []
        colors, swatches = dot_colors(view)
        for index, own in interleaved(colors[self._points], 2):
            swatch = swatches[index]
            dots = empty_dots(self.ax, view, swatch.color, dot, swatch.marker, alpha=0.7)
            self._batches.append((dots, own))

    def _move(self, places: Array) -> None:
        for dots, own in self._batches:
            dots.set_data(places[own], self._heights[own])

    def _write_lanes(self, margin: float) -> None:
        slot, lanes, look, box = self._slot, self._lanes, self._slot.look, self._slot.box
        right, room = box.left - margins.LABEL_GAP * look.text, margins.label_room(look, margin)
        name, muted = look.fitting([quantity(self._view)], room, look.small), look.theme.muted
        slot.write(right, margins.ticks_baseline(slot), name, look.small, muted, align="right")
        pitch = box.height / len(lanes.groups)
        size = float(np.clip(int(pitch / 1.15), look.smallest, look.small))
        for lane, label in enumerate(lanes.labels(self._view, look, room, size, may_name=True)):
            baseline = box.top + pitch * (lane + 0.5) + HALF_DIGIT * size
            slot.write(right, baseline, label, size, muted, align="right")


class ColumnTile(Tile):
    """For numbers: the value runs up, against the column that the neuron responds to most."""

    is_upright = True

    def _limits(self) -> Limits:
        view, columns = self._view, ranked_columns(self._view).columns[:1]
        if view.final.network:
            columns = [inputs_of(view)[index].column for index in leading_inputs(view, self._unit)]
        # A column of many values shows more of the neuron's shape.
        self._column = min(columns, key=lambda column: ColumnAxis(view, column).is_discrete)
        self._axis = ColumnAxis(view, self._column)
        return (*self._axis.limits, *self._ends)

    def _mount(self, margin: float, dot: float) -> None:
        slot, view, look, box = self._slot, self._view, self._slot.look, self._slot.box
        name = margins.first_fitting(look, short_names(view, self._column), box.width, look.small)
        slot.write(box.right, margins.ticks_baseline(slot), name, look.small, align="right")
        before = box.right - look.width(name, look.small) - 0.4 * look.text
        margins.write_ticks_below(
            slot, self._axis.ticks(box.width, look), self._axis.limits, before
        )
        ticks = self._ticks(box.height / (_UPRIGHT_TICK_PITCH * look.small))
        if has_votes(view) and 0 in ticks.places:
            ticks.labels[ticks.places.index(0)] = "adds 0"
        margins.write_ticks_beside(slot, ticks, self._ends, margin)
        self._across = self._axis.places[self._points]
        self._sides = [
            empty_dots(self.ax, view, own, dot, alpha=0.7) for own in view.targets.sign_colors
        ]

    def _move(self, places: Array) -> None:
        for dots, own in zip(self._sides, (places < 0, places >= 0), strict=True):
            dots.set_data(self._across[own], places[own])
