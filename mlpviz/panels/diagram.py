"""The network as nodes and edges."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, cycle, pairwise
from typing import Literal, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.contours import Grid, joined
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts import nodes
from mlpviz.panels.parts.axes import cover_between_bands
from mlpviz.panels.parts.edges import (
    SQUARE_CORNERS,
    BoxedLabels,
    Edges,
    label_places,
    sign_words,
)
from mlpviz.panels.parts.firing import firing_washes
from mlpviz.panels.parts.nodes import LABEL_HEIGHT, NodeLayout, NodeRoom
from mlpviz.panels.parts.printed_weights import decimal_places, number_text, symbol
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.look import Look
from mlpviz.style.slot import BADGES, LINES, POINTS, Box, Slot
from mlpviz.style.washes import wash_pixels

_MOST_NODES = 12
_LABELLED_EDGES, _MOST_LABELLED_EDGES = 16, 64  # By default, and when the user asks for labels.
_NODE_SHARES = (0.8, 0.46)  # Of the height of a node's row, and of the width of its column.
_LEAST_ROW = 1.7  # In small text sizes, as are the next four.
_LEAST_NAMED_ROW = 3.2
_LEAST_LABELLED_RADIUS = 0.75  # A smaller node has a bar for its bias, and no numbers on its edges.
_BAR_HEIGHT = 0.35
_KEY_HEIGHT = 1.4
_ROOMY_CELL = (13, 5.5)  # With more text sizes than this across and down for a node, text grows.
_MOST_GROWTH = 1.35
_TEXT_SPAN = (1.7, 1.3)  # The greatest width and size of text in a node, in radii.
_BAR_REACH = 1.2  # The length of the longest bias's bar, in radii.
_WEIGHT_LETTERS = "wvuts"  # For each layer in turn.


@dataclass(frozen=True)
class Diagram(BasePanel):
    """The network as nodes and edges, with its weights and biases.

    A wider edge has a larger weight. This panel needs no data. Its name is "diagram".

    Parameters
    ----------
    edge_labels
        What to write on the edges: the weights as "numbers", their "symbols", or "none".
        By default, the Scene's setting is used.
    node_maps
        Whether each node holds a small map of where its neuron fires.
        By default, the Scene's setting is used.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Diagram(edge_labels="symbols")])
    """

    edge_labels: Literal["numbers", "symbols", "none"] | None = None
    node_maps: bool | None = None

    name, alt = "diagram", "a diagram of the weights"
    needs_data = False

    def check(self, view: View) -> None:
        view.sequence.require_weights("The diagram panel")
        if self.uses_plane(view) and not view.plane_is_faithful:
            raise MlpvizError(
                "No flat slice agrees well with this model, so maps in the nodes would mislead. "
                f"Remove {option('node_maps')}, or choose a slice with {option('plane')}."
            )

    def uses_plane(self, view: View) -> bool:
        return bool(self.option("node_maps", view))

    def caption(self, view: View) -> str:
        if self.option("edge_labels", view) == "symbols":
            return "Each neuron weighs its inputs, adds its bias b, and applies its activation."
        positive, negative = sign_words(view.theme)
        return f"{positive.title()} weights are positive, {negative} negative. Thicker is larger."

    def notes(self, views: Sequence[View]) -> list[str]:
        is_folded = any(view.has_data and view.sequence.objective.is_rescaled for view in views)
        notes = ["Scalings such as BatchNorm are folded into the weights"] if is_folded else []
        if views[0].task.target_count > 1:
            notes.append("The weights into each output are in that output's own unit")
        return notes

    def details(self, views: Sequence[View]) -> list[str]:
        details = ["Each neuron's bias is under its node."]
        if any((view.frame(-1).network.input_map.scale != 1).any() for view in views):
            details.append(
                "Any numbers are in the data's units. Without them, an edge's width allows for the "
                "spread of its input."
            )
        return details

    def mount(self, slot: Slot, view: View) -> Update:
        options = self.option("edge_labels", view), self.uses_plane(view)
        positive, negative = sign_words(view.theme)
        signs = [f"{positive}: positive, {negative}: negative", f"{negative}: negative"]
        inner = slot.under_title("Network", notes=() if options[0] == "symbols" else signs)
        plan = _Plan(view, inner.box, slot.look, *options)
        if plan.key:
            look, box = slot.look, inner.box
            plan = _Plan(view, box.inset(bottom=_KEY_HEIGHT * look.small), look, *options)
            key = look.elided(plan.key, box.width, look.small)
            slot.write(box.left, box.bottom - 0.25 * look.small, key, look.small, look.theme.muted)

        layout = plan.layout
        ax = layout.axes(slot, self.name)
        nodes.write_headings(ax, slot, layout, view.final.activations)
        slot = replace(slot, look=plan.look)
        updates = [_mount_edges(ax, plan)]
        nodes.draw_discs(ax, plan.look, layout, with_neurons=not plan.has_maps)
        if plan.has_maps:
            updates.append(_mount_maps(ax, slot, view, layout))
        _write_names(ax, slot, plan)
        return combined([*updates, _mount_numbers(ax, slot, plan)])


class _Plan:
    """What a diagram has room for in a box, and where that goes."""

    def __init__(
        self, view: View, box: Box, look: Look, edge_labels: str | None, has_maps: bool
    ) -> None:
        self.view, self.edge_labels, self.has_maps = view, edge_labels, has_maps
        network, units = view.frame(-1).network, _shown_units(view, box, look)
        cell = box.width / (len(units) - 1), nodes.row_height(box, look, units)
        growth = min(np.divide(cell, _ROOMY_CELL)) / look.text
        self.look = look = look.scaled(float(np.clip(growth, 1, _MOST_GROWTH)))
        self._decimals = decimal_places(view)
        self._samples = [view.frame(position) for position in view.sample_positions()]
        inputs = [nodes.input_names(view, network)[unit] for unit in units[0]]
        outputs = [nodes.output_names(view, network)[unit] for unit in units[-1]]
        neurons = [(layer, unit) for layer, shown in enumerate(units[1:]) for unit in shown]
        given = {neuron: name for neuron in neurons if (name := view.given_name(neuron))}

        # A first layout has every name outside its node. It shows what could go inside.
        row = nodes.row_height(box, look, units)
        left, right = (
            nodes.name_lines(names, look, box, row if len(names) > 1 else box.height)
            for names in (inputs, outputs)
        )
        above = LABEL_HEIGHT * look.small if given and row >= _LEAST_NAMED_ROW * look.small else 0
        room = NodeRoom(*_NODE_SHARES, left, right, above, LABEL_HEIGHT * look.small)
        self.layout = nodes.place_nodes(box, look, units, network.sizes, room)
        self.bias_word, width = self._choose_bias_word()
        room = room._replace(under_width=width)
        if self.bias_word is None:
            room = room._replace(under=_BAR_HEIGHT * look.small)

        self.inside: dict[tuple[int, int], str] = {}  # By column and unit.
        if not has_maps:
            hidden = enumerate(units[1:-1], 1)
            self.inside = {(column, unit): str(unit + 1) for column, own in hidden for unit in own}
        if self._fit_inside(list(given.values())):
            self.inside |= {(layer + 1, unit): name for (layer, unit), name in given.items()}
            room = room._replace(above=0)
        if self._fit_inside(inputs):
            self.inside |= {(0, unit): name for unit, name in zip(units[0], inputs, strict=True)}
            room = room._replace(left=[])
        last = len(units) - 1
        if self._fit_inside(outputs) and not any(column == last for column, _ in self.inside):
            self.inside |= {(last, u): name for u, name in zip(units[-1], outputs, strict=True)}
            room = room._replace(right=[])
        self.layout = nodes.place_nodes(box, look, units, network.sizes, room)
        self.names_above = nodes.names_above(look, self.layout, given)
        self.edge_places = self._place_edge_labels()

    @property
    def is_labelled(self) -> Array:
        """For each edge, whether it has a label."""
        return np.asarray(~np.isnan(self.edge_places[:, 0]))

    @property
    def key(self) -> str:
        """What a reader could not tell from the picture."""
        parts, count = [], int(self.is_labelled.sum())
        if self.bias_word is None and self.edge_labels != "symbols":
            parts.append("Bars show the biases")
        if self.edge_labels in ("numbers", "symbols") and count < self.layout.edge_count:
            parts.append(f"{count} of {self.layout.edge_count} labels fit")
        return "  ·  ".join(parts)

    def text_size(self, text: str) -> float:
        """The largest size at which this text fits in a node."""
        width, size = np.multiply(_TEXT_SPAN, self.layout.radius)
        return int(min(self.look.text, size, width / (self.look.width(text, 1, bold=True) or 1)))

    def weight_texts(self, frame: Frame) -> list[str]:
        layout = self.layout
        if self.edge_labels == "symbols":
            return [
                symbol(letter, i + 1, j + 1) if after.total > 1 else symbol(letter, i + 1)
                for letter, (before, after) in zip(cycle(_WEIGHT_LETTERS), pairwise(layout.columns))
                for i in before.units
                for j in after.units
            ]
        weights = layout.weights(frame.network.unscaled())
        return list(map(number_text, weights, layout.of_edges(self._decimals[0])))

    def bias_texts(self, frame: Frame, word: str) -> list[str]:
        layout, biases = self.layout, frame.network.unscaled().biases
        if self.edge_labels == "symbols":
            return [
                symbol("b", unit + 1) if layout.columns[layer + 1].total > 1 else "b"
                for layer, unit in layout.neurons
            ]
        return [
            f"{word} {number_text(biases[layer][unit], self._decimals[1][layer])}"
            for layer, unit in layout.neurons
        ]

    def _fit_inside(self, names: Sequence[str]) -> bool:
        """A bare number stays outside, or it would be read as a neuron's number."""
        return not self.has_maps and all(
            self.text_size(name) >= self.look.small and not name.isdigit() for name in names
        )

    def _choose_bias_word(self) -> tuple[str | None, float]:
        """The word before a bias's number, or None for bars, and the width of the widest label."""
        look, layout = self.look, self.layout
        if self.edge_labels != "none" and layout.radius >= _LEAST_LABELLED_RADIUS * look.small:
            for word in ("bias", "b"):
                texts = {text for frame in self._samples for text in self.bias_texts(frame, word)}
                width = max(look.width(text, look.small) for text in texts) + look.small / 2
                if width <= 0.75 * layout.spacing:
                    return word, width
        return None, 0

    def _place_edge_labels(self) -> Array:
        """A place for each edge, or NaN. Unless the user asked, all have a label or none has."""
        look, layout, count = self.look, self.layout, self.layout.edge_count
        nowhere, is_asked = np.full((count, 2), np.nan), self.edge_labels is not None
        is_crowded = count > _LABELLED_EDGES or self.bias_word is None
        if self.edge_labels == "none" or (is_crowded and not is_asked):
            return nowhere
        if count > _MOST_LABELLED_EDGES:
            raise MlpvizError(
                f"{count} edges are too many to label: the limit is {_MOST_LABELLED_EDGES}. "
                f"Remove {option('edge_labels')}."
            )
        texts = {text for frame in self._samples for text in self.weight_texts(frame)}
        others = [box for _, box in self.names_above]
        if self.has_maps:
            others += nodes.rim_numbers(look, layout).values()
        places = label_places(layout, np.ones(count, bool), texts, look, others)
        return places if is_asked or not np.isnan(places).any() else nowhere


def _shown_units(view: View, box: Box, look: Look) -> list[list[int]]:
    """For each column, as many of the units that matter most as there is room for."""
    network = view.frame(-1).network
    rows = (box.height / look.small - nodes.HEADING_HEIGHT) / _LEAST_ROW
    most = int(np.clip(rows, 2, _MOST_NODES))
    strongest = np.argsort(-np.linalg.norm(network.weights[0], axis=1), kind="stable")
    return [
        sorted(strongest[:most].tolist()),
        *(view.most_influential(layer, most) for layer in range(len(network.hidden))),
        list(range(min(network.sizes[-1], most))),
    ]


def _write_names(ax: Axes, slot: Slot, plan: _Plan) -> None:
    layout = plan.layout
    nodes.write_side_names(ax, slot, layout)
    nodes.write_names_above(ax, slot, plan.names_above)
    if plan.has_maps:
        nodes.write_rim_numbers(ax, slot, layout)
    for index, column in enumerate(layout.columns):
        names = [plan.inside.get((index, unit), "") for unit in column.units]
        size = min(map(plan.text_size, names))
        for name, (x, y) in zip(names, column.centres, strict=True):
            if name and size >= slot.look.smallest:
                slot.write_centred(x, y, name, size=size, bold=index > 0, ax=ax)


def _mount_edges(ax: Axes, plan: _Plan) -> Update:
    layout, view = plan.layout, plan.view
    edges = Edges(ax, plan.look, layout)
    if plan.edge_labels == "symbols":
        return lambda frame: None

    def weights(frame: Frame) -> Array:
        """Widths follow the printed numbers. Without those, they allow for each input's spread."""
        return layout.weights(frame.network.unscaled() if plan.is_labelled.any() else frame.network)

    largest = max(np.abs(weights(view.frame(at))).max() for at in view.sample_positions())
    return lambda frame: edges.show(weights(frame), largest)


def _mount_numbers(ax: Axes, slot: Slot, plan: _Plan) -> Update:
    """The labels on the edges, and each bias as a label or a bar."""
    layout, theme, is_labelled = plan.layout, slot.look.theme, plan.is_labelled
    updates: list[Update] = []
    if is_labelled.any():
        weights = BoxedLabels(ax, slot, plan.edge_places[is_labelled], theme.ink)
        updates.append(
            lambda frame: weights.show(list(compress(plan.weight_texts(frame), is_labelled)))
        )
    if word := plan.bias_word:
        biases = BoxedLabels(ax, slot, layout.under_neurons, theme.muted)
        updates.append(lambda frame: biases.show(plan.bias_texts(frame, word)))
    if plan.edge_labels == "symbols":  # They are the same in every frame.
        combined(updates)(plan.view.frame(-1))
        return lambda frame: None
    return combined(updates if word else [*updates, _mount_bias_bars(ax, plan.view, layout)])


def _mount_bias_bars(ax: Axes, view: View, layout: NodeLayout) -> Update:
    def biases(frame: Frame) -> Array:
        in_data_units = frame.network.unscaled().biases
        return np.array([in_data_units[layer][unit] for layer, unit in layout.neurons])

    largest = max(np.abs(biases(view.frame(p))).max() for p in view.sample_positions()) or 1.0
    starts, width = layout.under_neurons, max(0.55 * layout.room.under, 1.5)
    below_zero, above_zero = (
        ax.plot([], [], color=shade, lw=width, solid_capstyle="butt", zorder=BADGES)[0]
        for shade in (view.theme.negative, view.theme.positive)
    )

    def update(frame: Frame) -> None:
        shares = np.clip(biases(frame) / largest, -1, 1)
        ends = starts + np.outer(shares, (_BAR_REACH * layout.radius, 0))
        bars = np.stack([starts, ends], axis=1)
        below_zero.set_data(joined(list(bars[shares < 0])).T)
        above_zero.set_data(joined(list(bars[shares > 0])).T)

    return update


def _mount_maps(ax: Axes, slot: Slot, view: View, layout: NodeLayout) -> Update:
    """Each node holds what its neuron does across the plane."""
    radius, theme, side = layout.radius, view.theme, max(round(2 * layout.radius), 2)
    shape = (side, side) if view.final.has_steps else (side // 2 + 1, side // 2 + 1)
    squares = [centre + radius * SQUARE_CORNERS for centre in layout.neuron_centres]
    frames = PolyCollection(squares, facecolors="none", edgecolors=[theme.quiet], zorder=LINES)
    frames.set_linewidth(max(slot.look.unit, 1))
    ax.add_collection(frames, autolim=False)
    images = {
        (layer, unit): ax.imshow(
            np.zeros((*shape, 4), np.uint8), origin="lower", aspect="auto", interpolation="nearest",
            extent=(x - radius, x + radius, y + radius, y - radius), zorder=POINTS,
        )
        for layer, column in enumerate(layout.columns[1:])
        for unit, (x, y) in zip(column.units, column.centres, strict=True)
    }  # fmt: skip
    for image in images.values():
        cover_between_bands(ax, view, image.get_extent())

    def update(frame: Frame) -> None:
        field = frame.field(shape)
        for (layer, unit), image in images.items():
            if layer < len(view.final.hidden):
                pixels = wash_pixels(firing_washes(frame, field, (layer, unit)), theme.background)
            elif len(layout.columns[-1].units) == 1:
                pixels = wash_pixels(view.targets.washes(field), theme.background)
            else:
                ramp = color.ramp(theme.background, view.swatches[unit].tint)
                pixels = ramp[color.level(field.outputs[:, unit])]
            image.set_data(color.unpacked(pixels.reshape(cast(Grid, field.mesh).shape)))

    return update
