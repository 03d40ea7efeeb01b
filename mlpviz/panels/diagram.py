"""The network as nodes and edges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D

from mlpviz.base.errors import MlpvizError, option
from mlpviz.look import color
from mlpviz.look.color import Color
from mlpviz.look.slot import LINES, POINTS, UNDERLINE, Slot
from mlpviz.panels.diagram_layout import Column, Wiring, wire
from mlpviz.panels.diagram_words import (
    has_bias_numbers,
    mount_biases,
    mount_edge_labels,
    write_names,
)
from mlpviz.panels.frame import Frame
from mlpviz.panels.mesh import NO_LINE
from mlpviz.panels.panel import Standard, Update, together
from mlpviz.panels.parts.firing import firing_pixels, tint
from mlpviz.panels.parts.plane_axes import limited_axes
from mlpviz.panels.parts.plated import SQUARE
from mlpviz.panels.parts.shading import OutputColors
from mlpviz.panels.sweeping import has_steps
from mlpviz.panels.view import View


@dataclass(frozen=True)
class Diagram(Standard):
    name = "diagram"
    needs_data = False

    def check(self, view: View) -> None:
        view.run.weighted("The diagram panel")
        if view.picture.node_maps and not view.plane_is_telling:
            raise MlpvizError(
                "No flat slice shows this model faithfully, so maps in the nodes would mislead. "
                f"Drop {option('node_maps')}, or choose a slice with {option('plane')}."
            )

    def caption(self, view: View) -> str:
        if view.picture.edge_labels == "symbols":
            return "Each neuron weighs its inputs, adds its bias b, and applies its activation."
        negative = _negative_edges(view)
        scaled = (view.frame(-1).network.input_map.scale != 1).any()
        ending = (
            " Numbers are in the data's units; widths allow for each input's spread."
            if scaled
            else ""
        )
        edges = f"Thicker edges weigh more, {negative} ones subtract"
        return f"{edges}, and biases are under the nodes.{ending}"

    def mount(self, slot: Slot, view: View) -> Update:
        outer, box = slot, slot.box.inset(top=slot.title_height).snapped()
        ax = limited_axes(slot, self.name, box, (box.left, box.right, box.bottom, box.top))
        ax.set_axis_off()
        # A network of few nodes has room for larger words.
        room = wire(view, box, slot.look).pitch / (8 * slot.look.text)
        spacing = box.width / len(view.final.activations) / (14 * slot.look.text)
        slot = replace(slot, look=slot.look.scaled(float(np.clip(min(room, spacing), 1, 1.7))))
        wiring = wire(view, box, slot.look)
        outer.under_title("Network", notes=_key(view, has_bias_numbers(slot, view, wiring)))
        write_names(ax, slot, view, wiring)
        nodes = _mount_maps if view.picture.node_maps else _mount_discs
        parts = (_mount_edges, nodes, mount_edge_labels, mount_biases)
        return together([part(ax, slot, view, wiring) for part in parts])


def _key(view: View, biases_are_numbers: bool) -> list[str]:
    """What the caption would say, for a figure of many panels."""
    if view.picture.edge_labels == "symbols":
        return ["b: bias"]
    negative = _negative_edges(view)
    bias = "b: bias" if biases_are_numbers else "bars: biases"
    return [f"{negative}: negative, {bias}", f"{negative}: negative", f"{negative} < 0"]


def _negative_edges(view: View) -> str:
    return "dashed" if view.theme.name == "print" else view.theme.negative_name


def _mount_edges(ax: Axes, slot: Slot, view: View, wiring: Wiring) -> Update:
    theme, symbolic = view.theme, view.picture.edge_labels == "symbols"
    hidden = (0.4 if view.picture.node_maps else 0.9) * wiring.radius  # Under each end's node.
    edges = LineCollection(list(wiring.edges(hidden)), zorder=UNDERLINE, snap=False)
    ax.add_collection(edges, autolim=False)
    reach = max(np.abs(wiring.weights(view.frame(p).network)).max() for p in view.survey()) or 1.0
    widest = min(7 * slot.look.unit, wiring.radius / 2.5) * min(1, 6 / wiring.edge_count**0.5)
    faintest = 0.35 if wiring.edge_count < 40 else 0.1
    if symbolic:
        edges.set(color=theme.muted, linewidth=2 * slot.look.unit)
        return lambda frame: None

    def update(frame: Frame) -> None:
        weights = wiring.weights(frame.network)
        shares = np.minimum(np.abs(weights) / reach, 1)
        shades = np.where(weights[:, None] < 0, theme.negative, theme.positive)
        alphas = np.where(weights, faintest + (1 - faintest) * shares**0.8, 0.08)
        edges.set(color=np.column_stack([shades, alphas]), linewidth=0.8 + shares * widest)
        if theme.name == "print":
            edges.set(linestyle=["--" if weight < 0 else "-" for weight in weights])

    return update


def _mount_discs(ax: Axes, slot: Slot, view: View, wiring: Wiring) -> Update:
    """A neuron of the last hidden layer takes the colour of the class that it votes for."""
    theme, (first, *hidden, last) = view.theme, wiring.columns
    style: dict[str, Any] = {
        "markersize": 2 * wiring.radius,
        "markeredgecolor": theme.ink,
        "markeredgewidth": min(2 * slot.look.unit, wiring.radius / 5),
        "zorder": LINES,
    }

    def discs(shade: Color, columns: Sequence[Column] = ()) -> Line2D:
        centres = np.concatenate([NO_LINE, *(column.centres for column in columns)])
        return ax.plot(*centres.T, "o", markerfacecolor=shade, **style)[0]

    has_votes = bool(hidden) and view.has_data and view.picture.edge_labels != "symbols"
    discs(theme.background, [first, last])
    discs(theme.neutral, hidden[:-1] if has_votes else hidden)
    if not has_votes:
        return lambda frame: None
    shades = dict.fromkeys([theme.neutral, *(swatch.tint for swatch in view.swatches)])
    voters, parties = hidden[-1], {shade: discs(shade) for shade in shades}

    def update(frame: Frame) -> None:
        tints = [tint(frame, (len(hidden) - 1, unit)) for unit in voters.units]
        for shade, party in parties.items():
            party.set_data(voters.centres[[found == shade for found in tints]].T)

    return update


def _mount_maps(ax: Axes, slot: Slot, view: View, wiring: Wiring) -> Update:
    """Each node holds what its neuron does across the plane."""
    radius, theme, side = wiring.radius, view.theme, max(round(2 * wiring.radius), 2)
    shape = (side, side) if has_steps(view.final) else (side // 2 + 1, side // 2 + 1)
    square = radius * SQUARE
    frames = [centre + square for column in wiring.columns[1:] for centre in column.centres]
    outline: dict[str, Any] = {
        "edgecolors": [theme.ink],
        "linewidths": max(1.5 * slot.look.unit, 1),
    }
    ax.add_collection(
        PolyCollection(frames, facecolors="none", zorder=LINES, **outline), autolim=False
    )
    x, y = wiring.columns[0].centres.T
    ax.scatter(x, y, s=radius**2, color=theme.background, zorder=LINES, **outline)
    images = {
        (layer, unit): ax.imshow(
            np.zeros((*shape, 4), np.uint8), origin="lower", aspect="auto", interpolation="nearest",
            extent=(x - radius, x + radius, y + radius, y - radius), zorder=POINTS,
        )
        for layer, column in enumerate(wiring.columns[1:])
        for unit, (x, y) in zip(column.units, column.centres, strict=True)
    }  # fmt: skip
    output_colors = OutputColors(view)

    def update(frame: Frame) -> None:
        field = frame.field(shape, exact=False)
        for (layer, unit), image in images.items():
            if layer < len(view.final.hidden):
                pixels = firing_pixels(frame, field, (layer, unit))
            elif len(wiring.columns[-1].units) == 1:
                pixels = output_colors(field)
            else:
                ramp = color.ramp(theme.background, view.swatches[unit].tint)
                pixels = ramp[color.level(field.outputs[:, unit])]
            image.set_data(color.unpacked(pixels.reshape(shape)))

    return update
