"""The points as a hidden layer sees them, where the output's boundary is straight."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.camera import Camera
from mlpviz.geometry.contours import grid_lines
from mlpviz.geometry.fields import evaluate_on_plane, grid_shape, rough_values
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
from mlpviz.panels.parts.dots import Dots, Mistakes
from mlpviz.panels.parts.shading import OutputShading
from mlpviz.panels.view import Frame, View
from mlpviz.style.slot import LINES, Slot
from mlpviz.style.ticks import round_ticks, spaced_ticks

_MOST_WALLED_CLASSES = 10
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
        if not 0 < (self.layer or depth) <= depth:
            raise MlpvizError(
                f"There is no hidden layer {self.layer or 1} to show: this model has {depth}. "
                f"Change {option('panels')}."
            )

    def caption(self, view: View) -> str:
        layer = self._index(view)
        units, which = view.final.known_widths[layer], f"layer {layer + 1}"
        if len(view.final.hidden) == 1:
            which = "the hidden layer"
        if units > 3:
            total = view.final.hidden[layer]
            share = f"{units} of the {total:,}" if units < total else f"the {total:,}"
            return f"Each point sits at {share} values it takes in {which}, in one fixed flat view."
        is_last = layer == len(view.final.hidden) - 1 and view.targets.has_boundary
        cut = ("threshold", "straight line", "flat cut")[units - 1]
        ending = f", where a {cut} divides classes" if is_last else ""
        return f"Each point sits at the values it takes in {which}{ending}."

    def mount(self, slot: Slot, view: View) -> Update:
        layer = self._index(view)
        space = layer_space(view, layer)
        ax = _axes(slot, view, layer, space)
        has_weights = view.final.network is not None
        updates = [_mount_points(ax, slot, view, layer, space)]
        if has_weights and view.has_grid:
            updates.append(_mount_grid(ax, slot, view, layer, space))
        if space.units == 3:
            updates.append(_mount_cube(ax, slot, view, layer, space))
        if has_weights and space.exact:
            shading = self.option("shading", view)
            updates.append(_mount_region(ax, slot, view, layer, space, shading))
        elif has_weights and layer == len(view.final.hidden) - 1 and view.targets.has_boundary:
            mount_boundary = _mount_walls if space.units == 3 else _mount_cut
            updates.append(mount_boundary(ax, slot, view, space))
        return combined(updates)

    def _index(self, view: View) -> int:
        return (self.layer or len(view.final.hidden)) - 1


def _axes(slot: Slot, view: View, layer: int, space: LayerSpace) -> Axes:
    title = "Hidden space" if len(view.final.hidden) == 1 else f"Hidden space {layer + 1}"
    look, limits = slot.look, space.limits
    if not space.exact or slot.bare:
        total = view.final.hidden[layer]
        notes = [f"{total:,} neurons, one flat view", "projected"] if space.units > 3 else []
        box = slot.under_title(title, notes=notes).box
        return limited_axes(slot, HiddenSpace.name, box, limits)
    whole = view.final.has_steps
    up = round_ticks(*limits[2:], 5, whole)
    left, below = margins(slot, up)
    box = slot.under_title(title, left).box.inset(left, bottom=below)
    ax = limited_axes(slot, HiddenSpace.name, box, limits, ticks=True)
    names = [_unit_name(view, layer, unit) for unit in range(2)]
    annotate(ax, slot, (spaced_ticks(*limits[:2], box.width, look, whole), up), names)
    ax.yaxis.set_visible(space.units == 2)
    return ax


def _unit_name(view: View, layer: int, unit: int) -> str:
    return view.given_name((layer, unit)) or f"neuron {unit + 1}"


def _mount_points(ax: Axes, slot: Slot, view: View, layer: int, space: LayerSpace) -> Update:
    count = len(view.points)
    # One neuron fills only one axis, so the points fan out along the other.
    fan = np.random.default_rng(0).uniform((0, -0.9), (0, 0.9), (count, 2)) * (space.units == 1)
    dots = Dots(ax, slot.look, view, space.project(view.frame(-1).values(layer)) + fan, rounds=5)
    mistakes = Mistakes(ax, slot.look, dots)

    def update(frame: Frame) -> None:
        dots.move(space.seen_in(frame)(frame.values(layer)) + fan)
        mistakes.show(frame.wrong)

    return update


def _mount_grid(ax: Axes, slot: Slot, view: View, layer: int, space: LayerSpace) -> Update:
    """Input space's square grid, as the layer bends it."""
    places, line = grid_lines(view.slice.plane.limits), grid_line(ax, slot)
    breaks, inputs = np.isnan(places[:, :1]), view.plane.lift(np.nan_to_num(places))
    line.set_visible(space.units > 1)

    def update(frame: Frame) -> None:
        bent = space.seen_in(frame)(rough_values(frame.network, inputs, layer))
        line.set_data(np.where(breaks, np.nan, bent).T)

    return update


def _mount_region(
    ax: Axes, slot: Slot, view: View, layer: int, space: LayerSpace, style: str
) -> Update:
    """With one or two neurons the panel is the layer's whole space, so the rest acts on it."""
    basis = space.project.matrix.T
    plane = Plane(np.zeros(space.units), basis, basis.T, space.limits, ("", ""))
    shading, line = OutputShading(ax, view, style), boundary_line(ax, slot)
    shape = grid_shape(view.final.network, *ax.bbox.size)

    def update(frame: Frame) -> None:
        whole, rest = frame.network, slice(layer + 1, None)
        layers = whole.weights[rest], whole.biases[rest], whole.activations[rest]
        onward = Network(*layers, task=whole.task)
        field = evaluate_on_plane(onward, plane, shape)
        shading.show(field)
        if view.targets.has_boundary:
            line.set_data(field.boundary().T)

    return update


def _mount_cube(ax: Axes, slot: Slot, view: View, layer: int, space: LayerSpace) -> Update:
    look, low, high, muted = slot.look, space.low, space.high, view.theme.muted
    edges = empty_line(ax, muted, max(look.unit, 0.8), 0)
    middles = np.array([(0.5, a, b) for a in (0, 1) for b in (0, 1)])
    names = [
        look.elided(_unit_name(view, layer, n), ax.bbox.width / 3, look.small) for n in range(3)
    ]
    labels = [slot.write(0, 0, name, look.small, muted, align="center", ax=ax) for name in names]
    labels[2].set(rotation=90, rotation_mode="anchor")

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
            across, down = (-0.45 * look.small, 0) if unit == 2 else (outward, 1.6 * look.small)
            label.set_position(
                slot.fraction(round(x + across), round(slot.figure.bbox.height - y + down))
            )

    place(space.project)
    return lambda frame: place(space.seen_in(frame)) if view.picture.orbit else None


def _mount_walls(ax: Axes, slot: Slot, view: View, space: LayerSpace) -> Update:
    walls = PolyCollection([], linewidths=2.4 * slot.look.unit, zorder=LINES)
    walls.set(facecolor=(*view.theme.ink, 0.1), edgecolor=view.theme.ink)
    ax.add_collection(walls, autolim=False)

    def update(frame: Frame) -> None:
        weights, biases = frame.network.weights[-1], frame.network.biases[-1]
        if len(biases) <= _MOST_WALLED_CLASSES:
            found = dividing_walls(weights, biases, space.low, space.high)
            walls.set_verts(
                [space.seen_in(frame)(wall) for wall in found if not frame.is_undecided]
            )

    return update


def _mount_cut(ax: Axes, slot: Slot, view: View, space: LayerSpace) -> Update:
    """A projection shows the boundary as a line only while it looks along it, as at the end."""
    line, layer = boundary_line(ax, slot), len(view.final.hidden) - 1
    across: Array = space.project.matrix[:, 0]

    def update(frame: Frame) -> None:
        direction, biases = output_direction(view, layer, frame.position), frame.network.biases[-1]
        line.set_data([], [])
        if direction is None or frame.is_undecided:
            return
        if direction @ across > (1 - 1e-9) * np.linalg.norm(direction):
            offset = biases[-1] - (biases[0] if len(biases) == 2 else 0)
            x = -(space.project.origin @ direction + offset) / (direction @ across)
            line.set_data([x, x], space.limits[2:])

    return update


@dataclass(frozen=True, eq=False)
class LayerSpace:
    """A layer's coordinates laid out on a flat panel, the same way for the whole run.

    `low` and `high` bound each unit's values. `exact` means that nothing is projected away.
    """

    project: Projection
    limits: Limits
    low: Array
    high: Array
    exact: bool
    camera: Camera | None = None  # For three units, unless the user chose one.

    def seen_in(self, frame: Frame) -> Projection:
        if self.camera is None:
            return self.project
        return cube_view(self.low, self.high, frame.view.camera_at(frame.position, self.camera))

    @property
    def units(self) -> int:
        return len(self.low)


def layer_space(view: View, layer: int) -> LayerSpace:
    return view.cached(("layer space", layer), lambda: _fit(view, layer))


def output_direction(view: View, layer: int, position: int = -1) -> Array | None:
    """The weights from this layer to the output, where they come down to one direction."""
    network = view.sequence.snapshots[position].network
    if network is None or layer != len(network.hidden) - 1:
        return None
    weights = network.weights[-1]
    if weights.shape[1] > 2:
        return None
    return np.asarray(weights[:, 0] if weights.shape[1] == 1 else weights[:, 1] - weights[:, 0])


def _fit(view: View, layer: int) -> LayerSpace:
    affordable = _LIMITS_WORK // (len(view.points) * view.final.stored_values)
    positions = view.sample_positions(max(affordable, 8))
    final = view.frame(-1)
    usual, direction = ~view.is_far, output_direction(view, layer)
    values = final.values(layer)[usual].astype(np.float64)
    units, bounds = values.shape[1], activation(view.final.activations[layer]).bounds

    if units <= 3:
        project = Projection(np.zeros(units), np.eye(units))
    elif direction is not None:
        project = along_direction(values, direction)
    elif not view.targets.has_boundary:
        origin = values.mean(axis=0)
        project = Projection(origin, principal_directions(values - origin, 2))
    else:
        project = keeping_answers(values, final.outputs[usual])

    if units <= 3 and bounds:
        low, high = np.full(units, float(bounds[0])), np.full(units, float(bounds[1]))
    else:
        taken = (
            project(view.sequence.snapshots[position].rough_values(view.points, layer)[usual])
            for position in positions
        )
        extremes = np.concatenate([(places.min(axis=0), places.max(axis=0)) for places in taken])
        low, high = extremes.min(axis=0), extremes.max(axis=0)
        high = np.where(high - low > 1e-9, high, low + 1)

    corners, margin = np.array([low, high]), 0.25 if "step" in view.final.activations else 0.06
    camera = edge_on_camera(low, high, direction) if units == 3 else None
    if units == 1:
        project = Projection(np.zeros(1), np.array([[1.0, 0.0]]))
        corners = np.column_stack([corners, (-1, 1)])
    elif units == 3:
        project, *later = (cube_view(low, high, turned) for turned in view.cameras(camera))
        box = low + CUBE_CORNERS * (high - low)
        corners, margin = np.concatenate([seen(box) for seen in (project, *later)]), 0.1
    (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
    across, up = margin * (right - left), margin * (top - bottom)
    limits = (left - across, right + across, bottom - up, top + up)
    if units > 3:
        low, high = values.min(axis=0), values.max(axis=0)
    return LayerSpace(project, limits, low, high, units <= 2, camera)
