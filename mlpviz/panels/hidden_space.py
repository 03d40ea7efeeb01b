"""The points as a hidden layer sees them, where the output's boundary is straight."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.plane import Plane
from mlpviz.look.slot import LINES, Slot
from mlpviz.look.ticks import round_ticks, spaced_ticks
from mlpviz.network.network import Network
from mlpviz.panels.cube import cube_edges, dividing_walls
from mlpviz.panels.decision import boundary_line
from mlpviz.panels.frame import Frame
from mlpviz.panels.layer_space import LayerSpace, layer_space, output_direction
from mlpviz.panels.panel import Standard, Update, together
from mlpviz.panels.parts.bent_grid import grid_line, grid_places
from mlpviz.panels.parts.dots import Dots, Rings
from mlpviz.panels.parts.plane_axes import annotate, limited_axes, margins
from mlpviz.panels.parts.shading import OutputShading
from mlpviz.panels.sweeping import grid_shape, has_steps, rough_values, sweep
from mlpviz.panels.view import View

_MOST_WALLED_CLASSES = 10


@dataclass(frozen=True)
class HiddenSpace(Standard):
    """`layer` counts from 1, and is the last hidden layer unless given."""

    layer: int | None = None

    name = "hidden-space"
    shows_points = rings_wrong = True

    def check(self, view: View) -> None:
        depth = len(view.final.hidden)
        if not 0 < (self.layer or depth) <= depth:
            raise MlpvizError(
                f"There is no hidden layer {self.layer or 1} to show: this model has {depth}. "
                f"Change {option('panels')}."
            )

    def caption(self, view: View) -> str:
        layer = self._index(view)
        units, which = view.available[layer], f"layer {layer + 1}"
        if len(view.final.hidden) == 1:
            which = "the hidden layer"
        if units > 3:
            total = view.final.hidden[layer]
            share = f"{units} of the {total:,}" if units < total else f"the {total:,}"
            return f"Each point sits at {share} values it takes in {which}, in one fixed flat view."
        is_last = layer == len(view.final.hidden) - 1 and not view.data.is_regression
        cut = ("threshold", "straight line", "flat cut")[units - 1]
        ending = f", where a {cut} divides classes" if is_last else ""
        return f"Each point sits at the values it takes in {which}{ending}."

    def mount(self, slot: Slot, view: View) -> Update:
        layer = self._index(view)
        space = layer_space(view, layer)
        ax = _axes(slot, view, layer, space)
        is_weighted = isinstance(view.final, Network)
        updates = [_mount_points(ax, slot, view, layer, space)]
        if is_weighted and not view.plane.description and not has_steps(view.final):
            updates.append(_mount_grid(ax, slot, view, layer, space))
        if space.units == 3:
            _draw_cube(ax, slot, view, layer, space)
        if is_weighted and space.exact:
            updates.append(_mount_region(ax, slot, view, layer, space))
        elif is_weighted and layer == len(view.final.hidden) - 1 and view.final.class_count:
            updates.append(
                (_mount_walls if space.units == 3 else _mount_cut)(ax, slot, view, space)
            )
        return together(updates)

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
    whole = has_steps(view.final)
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
    dots = Dots(ax, slot, view, space.project(view.frame(-1).values(layer)) + fan, rounds=5)
    rings = Rings(ax, slot.look, dots)

    def update(frame: Frame) -> None:
        dots.move(space.project(frame.values(layer)) + fan)
        rings.show(frame.wrong)

    return update


def _mount_grid(ax: Axes, slot: Slot, view: View, layer: int, space: LayerSpace) -> Update:
    """Input space's square grid, as the layer bends it."""
    places, line = grid_places(view.slice.plane.limits), grid_line(ax, slot)
    breaks, inputs = np.isnan(places[:, :1]), view.plane.lift(np.nan_to_num(places))
    line.set_visible(space.units > 1)

    def update(frame: Frame) -> None:
        bent = space.project(rough_values(frame.network, inputs, layer))
        line.set_data(np.where(breaks, np.nan, bent).T)

    return update


def _mount_region(ax: Axes, slot: Slot, view: View, layer: int, space: LayerSpace) -> Update:
    """With one or two neurons the panel is the layer's whole space, so the rest acts on it."""
    basis = space.project.matrix.T
    plane = Plane(np.zeros(space.units), basis, basis.T, space.limits, ("", ""))
    shading, line = OutputShading(ax, view), boundary_line(ax, slot)
    shape = grid_shape(view.final, *ax.bbox.size)

    def update(frame: Frame) -> None:
        whole, rest = frame.network, slice(layer + 1, None)
        onward = Network(whole.weights[rest], whole.biases[rest], whole.activations[rest])
        field = sweep(onward, plane, shape)
        shading.show(field)
        if onward.class_count:
            line.set_data(field.boundary().T)

    return update


def _draw_cube(ax: Axes, slot: Slot, view: View, layer: int, space: LayerSpace) -> None:
    look, low, high = slot.look, space.low, space.high
    edges = space.project(cube_edges(low, high))
    ax.plot(*edges.T, color=view.theme.muted, linewidth=max(look.unit, 0.8), zorder=0, snap=False)
    middles = np.array([(0.5, a, b) for a in (0, 1) for b in (0, 1)])
    for unit in range(3):
        # Name each direction on its outermost edge: the lowest, or for the upright the leftmost.
        along = space.project(low + np.roll(middles, unit, axis=1) * (high - low))
        x, y = ax.transData.transform(along[along[:, int(unit < 2)].argmin()])
        name = look.elided(_unit_name(view, layer, unit), ax.bbox.width / 3, look.small)
        y = slot.figure.bbox.height - y
        style: dict[str, Any] = {"size": look.small, "color": view.theme.muted, "ax": ax}
        if unit == 2:
            slot.write(x - 0.45 * look.small, y, name, rotation=90, rotation_mode="anchor",
                       align="center", **style)  # fmt: skip
        else:
            outward = np.sign(x - ax.bbox.x0 - ax.bbox.width / 2) * look.width(name, look.small) / 3
            slot.write(x + outward, y + 1.6 * look.small, name, align="center", **style)


def _mount_walls(ax: Axes, slot: Slot, view: View, space: LayerSpace) -> Update:
    ink = view.theme.ink
    walls = PolyCollection(
        [],
        facecolors=[(*ink, 0.1)],
        edgecolors=[ink],
        linewidths=2.4 * slot.look.unit,
        zorder=LINES,
    )
    ax.add_collection(walls, autolim=False)

    def update(frame: Frame) -> None:
        weights, biases = frame.network.weights[-1], frame.network.biases[-1]
        if len(biases) <= _MOST_WALLED_CLASSES:
            found = dividing_walls(weights, biases, space.low, space.high)
            walls.set_verts([space.project(wall) for wall in found if not frame.is_undecided])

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
