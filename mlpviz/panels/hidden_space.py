"""The points as a hidden layer sees them, where the output's boundary is straight."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.camera import Camera
from mlpviz.geometry.contours import NO_LINE, grid_lines
from mlpviz.geometry.fields import Field, evaluate_on_plane, grid_shape, rough_values
from mlpviz.geometry.planes import Limits, Plane, principal_directions
from mlpviz.geometry.projections import (
    CUBE_CORNERS,
    Projection,
    along_direction,
    cube_edges,
    cube_view,
    dividing_walls,
    edge_on_camera,
    keeping_answers,
)
from mlpviz.network.activations import activation
from mlpviz.network.network import Network
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.axes import (
    annotate,
    boundary_line,
    empty_line,
    grid_line,
    limited_axes,
    margins,
)
from mlpviz.panels.parts.dots import Dots, WrongDots, spot_count
from mlpviz.panels.parts.inner_axes import InnerAxes
from mlpviz.panels.parts.plane_labels import FIELD_SHAPE, PlaneLabels, Space
from mlpviz.panels.parts.shading import OutputShading
from mlpviz.panels.view import Frame, View
from mlpviz.style.slot import LINES, Box, Slot
from mlpviz.style.ticks import Ticks, round_ticks, spaced_ticks

_MOST_WALLED_CLASSES = 10
_FAN = 0.9  # How far up and down the points of a single neuron are spread.
_MARGIN, _STEP_MARGIN = 0.1, 0.25  # As shares of the range of the values.
_CUBE_NAMES = 1.6  # From a cube's lower edge down to its name, in small text sizes.
_UPWARD_TICKS = 5
_WALL_WIDTH, _WALL_OPACITY = 2.4, 0.1
_LIMITS_WORK = 400_000_000  # Frames × points × parameters, spent on finding the limits.


@dataclass(frozen=True)
class HiddenSpace(BasePanel):
    """The data points, placed by the values that one hidden layer gives them.

    This shows how the layer moves the classes apart. A layer of up to three neurons is drawn
    exactly, and a wider one is projected to two dimensions. The name of this panel is
    "hidden-space", and "hidden-space-1" stands for `HiddenSpace(1)`.

    Parameters
    ----------
    layer
        The hidden layer to show, counting from 1. The default is the last one.
    shading
        With "soft", the colour is stronger where the network is more confident.
        With "hard", it is flat. By default, the Scene's setting is used.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.HiddenSpace(layer=1)])
    """

    layer: int | None = None
    shading: Literal["soft", "hard"] | None = None

    name, alt = "hidden-space", "the points as a hidden layer sees them"
    shows_points = marks_mistakes = has_camera = True

    @classmethod
    def named(cls, name: str) -> Self | None:
        match = re.fullmatch(r"hidden-space(?:-([1-9]\d?))?", name)
        return cls(int(match[1]) if match[1] else None) if match else None

    def check(self, view: View) -> None:
        depth = len(view.final.hidden)
        if not depth or (self.layer is not None and not 0 < self.layer <= depth):
            raise MlpvizError(
                f"There is no hidden layer {1 if self.layer is None else self.layer} to show: this "
                f"model has {depth}. Layers count from 1. Change {option('panels')}."
            )

    def caption(self, view: View) -> str:
        layer = self._index(view)
        units, which = view.final.known_widths[layer], f"layer {layer + 1}"
        if len(view.hidden) == 1:
            which = "the hidden layer"
        if units > 3 or layer < len(view.hidden) - 1 or not view.targets.has_boundary:
            return f"The points as {which} sees them."
        shape = "flat" if units == 3 else "straight"
        return f"The points as {which} sees them. Here a boundary is {shape}."

    def notes(self, views: Sequence[View]) -> list[str]:
        notes = []
        for view in (view for view in views if self._index(view) in range(len(view.hidden))):
            units, total = (
                widths[self._index(view)] for widths in (view.final.known_widths, view.hidden)
            )
            if units > 3:
                share = f"{units:,} of " if units < total else ""
                notes.append(f"A flat view of {share}{total:,} neurons")
        return notes

    def details(self, views: Sequence[View]) -> list[str]:
        details = ["In hidden space, each point sits at the values that the layer gives it."]
        if _has_mesh(views[0], self._index(views[0])):
            details.append("The mesh is a square grid in input space, as the layer bends it.")
        return details

    def needs_legend(self, slot: Slot, view: View) -> set[str]:
        labels = _labels(slot, view, self._index(view))
        if labels is None:
            return super().needs_legend(slot, view)
        return labels.missing | ({"marks"} if slot.titled else set())

    def mount(self, slot: Slot, view: View) -> Update:
        layer = self._index(view)
        space = layer_space(view, layer)
        ax = _axes(slot, view, layer, space)
        updates = [_mount_points(ax, slot, view, space)]
        if _has_mesh(view, layer):
            updates.append(_mount_mesh(ax, slot, view, space))
        if space.units == 3:
            updates.append(_mount_cube(ax, slot, view, layer, space))
        if view.final.network and space.units != 3:
            shading = self.option("shading", view)
            updates.append(_mount_region(ax, slot, view, space, shading))
        elif view.final.network and layer == len(view.hidden) - 1 and view.targets.has_boundary:
            updates.append(_mount_walls(ax, slot, view, space))
        if labels := _labels(slot, view, layer):
            # Beside other panels, the count of mistakes would be written twice.
            explained = slot.legend | ({"marks"} if slot.titled else set())
            updates.append(labels.mount(ax, replace(slot, legend=explained))[0])
        return combined(updates)

    def _index(self, view: View) -> int:
        return (self.layer or len(view.final.hidden)) - 1


def _inner_axes(slot: Slot, view: View, layer: int) -> InnerAxes | None:
    """Ticks go inside where two neurons are the axes, and pale washes are behind them."""
    space = layer_space(view, layer)
    if slot.bare or space.units != 2 or not view.targets.has_boundary:
        return None
    # Piles form along the edges, where they would cover the ticks. Steps have a wider margin.
    if not view.final.has_steps and spot_count(space.places(view.frame(-1))) < len(view.points):
        return None
    names = [_unit_name(view, layer, unit) for unit in range(2)]
    return InnerAxes(slot.look, space.limits, names, view.final.has_steps)


def _box(slot: Slot, view: View, layer: int) -> Box:
    """The part of the slot that is left for the points."""
    box, space = slot.box.inset(top=slot.title_height), layer_space(view, layer)
    if inner := _inner_axes(slot, view, layer):
        return inner.plane_in(box)
    if space.camera:
        return box.inset(slot.look.small / 2, bottom=_CUBE_NAMES * slot.look.small)
    if space.units > 2:
        return box
    left, below = margins(slot, _upward_ticks(view, space))
    return box.inset(left if space.units == 2 else 0, bottom=below)


def _upward_ticks(view: View, space: LayerSpace) -> Ticks:
    return round_ticks(*space.limits[2:], _UPWARD_TICKS, view.final.has_steps)


def _axes(slot: Slot, view: View, layer: int, space: LayerSpace) -> Axes:
    box, has_ticks = _box(slot, view, layer), space.units <= 2 and not slot.bare
    slot.under_title("Hidden space" if len(view.hidden) == 1 else f"Hidden space {layer + 1}")
    ax = limited_axes(slot, HiddenSpace.name, box, space.limits, has_ticks)
    ax.spines[:].set_visible(False)
    # Where nothing may be shaded, a pale ground shows how far the plane goes.
    if space.units > 3 or not (space.camera or view.final.network):
        ax.set_facecolor(view.theme.faint)
    if inner := _inner_axes(slot, view, layer):
        inner.draw(ax, slot, box)
    elif has_ticks:
        across = spaced_ticks(*space.limits[:2], box.width, slot.look, view.final.has_steps)
        names = [_unit_name(view, layer, unit) for unit in range(2)]
        annotate(ax, slot, (across, _upward_ticks(view, space)), names)
        ax.yaxis.set_visible(space.units == 2)
    return ax


def _labels(slot: Slot, view: View, layer: int) -> PlaneLabels | None:
    """Names for the classes, except in a cube, where they could not say how deep they lie."""
    if layer not in range(len(view.hidden)) or not view.targets.has_boundary:
        return None
    space, box, inner = (
        layer_space(view, layer),
        _box(slot, view, layer),
        _inner_axes(slot, view, layer),
    )
    if space.units == 3:
        return None

    def field(position: int) -> Field | None:
        return space.answers(view.frame(position), FIELD_SHAPE)

    places, taken = space.places(view.frame(-1)), inner.margins(box) if inner else (0, 0)
    labelled = Space(f"layer {layer}", box, space.limits, places, field, taken)
    return PlaneLabels(slot, view, with_model=True, space=labelled)


def _unit_name(view: View, layer: int, unit: int) -> str:
    return view.given_name((layer, unit)) or f"neuron {unit + 1}"


def _mount_points(ax: Axes, slot: Slot, view: View, space: LayerSpace) -> Update:
    dots = Dots(ax, slot.look, view, space.places(view.frame(-1)), rounds=7)
    mistakes = WrongDots(ax, slot.look, dots)

    def update(frame: Frame) -> None:
        dots.move(space.places(frame))
        mistakes.show(frame.wrong)

    return update


def keeps_a_sheet(view: View, layer: int) -> bool:
    """Whether input space is still one sheet in a layer. In a wide layer, it looks crumpled."""
    return view.has_grid and max(view.hidden[: layer + 1], default=0) <= 2


def _has_mesh(view: View, layer: int) -> bool:
    is_wanted = view.shows("lines") and view.final.network is not None
    return is_wanted and keeps_a_sheet(view, layer) and set(view.hidden[: layer + 1]) == {2}


def _mount_mesh(ax: Axes, slot: Slot, view: View, space: LayerSpace) -> Update:
    """Input space's square grid, as the layer bends it."""
    places, line = grid_lines(view.slice.plane.limits), grid_line(ax, slot)
    breaks, inputs = np.isnan(places[:, :1]), view.plane.lift(np.nan_to_num(places))

    def update(frame: Frame) -> None:
        bent = space.seen_in(frame)(rough_values(frame.network, inputs, space.layer))
        line.set_data(np.where(breaks, np.nan, bent).T)

    return update


def _mount_region(ax: Axes, slot: Slot, view: View, space: LayerSpace, style: str) -> Update:
    """The shading and the boundary, in those frames in which they are true."""
    shading, line = OutputShading(ax, view, style), boundary_line(ax, slot)
    shape = grid_shape(view.final.network, *ax.bbox.size)
    line.set_visible(view.shows("boundary"))

    def update(frame: Frame) -> None:
        field = space.answers(frame, shape)
        shading.set_visible(field is not None)
        if field:
            shading.show(field)
        line.set_data((view.targets.boundary(field) if field else NO_LINE).T)

    return update


def _mount_cube(ax: Axes, slot: Slot, view: View, layer: int, space: LayerSpace) -> Update:
    look, low, high, muted = slot.look, space.low, space.high, view.theme.muted
    edges = empty_line(ax, view.theme.quiet, max(look.unit, 0.8), 0)
    middles = np.array([(0.5, a, b) for a in (0, 1) for b in (0, 1)])
    names = [
        look.elided(_unit_name(view, layer, n), ax.bbox.width / 3, look.small) for n in range(3)
    ]
    labels = [slot.write(0, 0, name, look.small, muted, align="center", ax=ax) for name in names]
    labels[2].set(rotation=90, rotation_mode="anchor")
    for label in labels:
        label.set_visible(view.shows("axes"))

    def place(project: Projection) -> None:
        edges.set_data(project(cube_edges(low, high)).T)
        for unit, label in enumerate(labels):
            # Each direction is named on its outermost edge: the lowest, or the leftmost upright.
            along = project(low + np.roll(middles, unit, axis=1) * (high - low))
            x, y = ax.transData.transform(along[along[:, int(unit < 2)].argmin()])
            outward = (
                np.sign(x - ax.bbox.x0 - ax.bbox.width / 2)
                * look.width(names[unit], look.small)
                / 3
            )
            across, down = (
                (-0.45 * look.small, 0) if unit == 2 else (outward, _CUBE_NAMES * look.small)
            )
            label.set_position(
                slot.fraction(round(x + across), round(slot.figure.bbox.height - y + down))
            )

    place(space.project)
    return lambda frame: place(space.seen_in(frame)) if view.picture.orbit else None


def _mount_walls(ax: Axes, slot: Slot, view: View, space: LayerSpace) -> Update:
    walls = PolyCollection([], linewidths=_WALL_WIDTH * slot.look.unit, zorder=LINES)
    walls.set(facecolor=(*view.theme.ink, _WALL_OPACITY), edgecolor=view.theme.ink)
    walls.set_visible(view.shows("boundary"))
    ax.add_collection(walls, autolim=False)

    def update(frame: Frame) -> None:
        weights, biases = frame.network.weights[-1], frame.network.biases[-1]
        if len(biases) <= _MOST_WALLED_CLASSES:
            found = dividing_walls(weights, biases, space.low, space.high)
            walls.set_verts(
                [space.seen_in(frame)(wall) for wall in found if not frame.is_undecided]
            )

    return update


@dataclass(frozen=True, eq=False)
class LayerSpace:
    """A layer's coordinates laid out on a flat panel, the same way for the whole run.

    `low` and `high` bound each unit's values.
    """

    layer: int
    project: Projection
    limits: Limits
    low: Array
    high: Array
    camera: Camera | None = None  # For three units, unless the user chose one.

    def seen_in(self, frame: Frame) -> Projection:
        if self.camera is None:
            return self.project
        return cube_view(self.low, self.high, frame.view.camera_at(frame.position, self.camera))

    def places(self, frame: Frame) -> Array:
        """Where the points are. One neuron fills only one axis, so they fan out along the other."""
        places = self.seen_in(frame)(frame.values(self.layer))
        if self.units == 1:
            places[:, 1] = np.random.default_rng(0).uniform(-_FAN, _FAN, len(places))
        return places

    def answers(self, frame: Frame, shape: tuple[int, int]) -> Field | None:
        """What the rest of the network answers at each place, if the place alone decides that.

        It does for one or two neurons. In a flat view of more, it does only while the view's
        horizontal axis follows the output's weights, as it does in the last snapshot.
        """
        whole, rest, basis = (
            frame.snapshot.network,
            slice(self.layer + 1, None),
            self.project.matrix.T,
        )
        if whole is None:
            return None
        if self.units > 2:
            direction, across = output_direction(frame.view, self.layer, frame.position), basis[0]
            if self.camera or direction is None or not frame.view.targets.has_boundary:
                return None
            if direction @ across <= (1 - 1e-9) * np.linalg.norm(direction):
                return None
            basis = np.array([across, np.zeros_like(across)])
        onward = Network(
            whole.weights[rest], whole.biases[rest], whole.activations[rest], task=whole.task
        )
        plane = Plane(self.project.origin, basis, self.project.matrix, self.limits, ("", ""))
        return evaluate_on_plane(onward, plane, shape)

    @property
    def units(self) -> int:
        return len(self.low)


def layer_space(view: View, layer: int, has_cube: bool = True) -> LayerSpace:
    """Without `has_cube`, three neurons get a flat view, as more than three always do."""
    is_cube = has_cube and view.final.known_widths[layer] == 3
    return view.cached(("layer space", layer, is_cube), lambda: _fit(view, layer, is_cube))


def output_direction(view: View, layer: int, position: int = -1) -> Array | None:
    """The weights from this layer to the output, where they come down to one direction."""
    network = view.sequence.snapshots[position].network
    if network is None or layer != len(network.hidden) - 1:
        return None
    weights = network.weights[-1]
    if weights.shape[1] > 2:
        return None
    return np.asarray(weights[:, 0] if weights.shape[1] == 1 else weights[:, 1] - weights[:, 0])


def _fit(view: View, layer: int, is_cube: bool) -> LayerSpace:
    affordable = _LIMITS_WORK // (len(view.points) * view.final.stored_values)
    positions = view.sample_positions(max(affordable, 8))
    final = view.frame(-1)
    usual, direction = ~view.is_far, output_direction(view, layer)
    values = final.values(layer)[usual].astype(np.float64)
    units, bounds = values.shape[1], activation(view.final.activations[layer]).bounds

    is_flattened = units > 2 and not is_cube
    if not is_flattened:
        project = Projection(np.zeros(units), np.eye(units))
    elif direction is not None:
        project = along_direction(values, direction)
    elif not view.targets.has_boundary:
        origin = values.mean(axis=0)
        project = Projection(origin, principal_directions(values - origin, 2))
    else:
        project = keeping_answers(values, final.outputs[usual])

    if bounds and not is_flattened:
        low, high = np.full(units, float(bounds[0])), np.full(units, float(bounds[1]))
    else:
        taken = (
            project(view.sequence.snapshots[position].rough_values(view.points, layer)[usual])
            for position in positions
        )
        extremes = np.concatenate([(places.min(axis=0), places.max(axis=0)) for places in taken])
        low, high = extremes.min(axis=0), extremes.max(axis=0)
        high = np.where(high - low > 1e-9, high, low + 1)

    corners, margin = np.array([low, high]), _STEP_MARGIN if view.final.has_steps else _MARGIN
    camera = edge_on_camera(low, high, direction) if is_cube else None
    if units == 1:
        project = Projection(np.zeros(1), np.array([[1.0, 0.0]]))
        corners = np.column_stack([corners, (-1, 1)])
    elif is_cube:
        project, *later = (cube_view(low, high, turned) for turned in view.cameras(camera))
        box = low + CUBE_CORNERS * (high - low)
        corners, margin = np.concatenate([seen(box) for seen in (project, *later)]), _MARGIN
    (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
    across, up = margin * (right - left), margin * (top - bottom)
    limits = (left - across, right + across, bottom - up, top + up)
    if is_flattened:
        low, high = values.min(axis=0), values.max(axis=0)
    return LayerSpace(layer, project, limits, low, high, camera)
