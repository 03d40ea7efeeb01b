"""The network as nodes and edges."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.contours import NO_LINE, Grid, joined
from mlpviz.network.activations import activation
from mlpviz.network.network import Network
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.axes import cover_between_bands, limited_axes
from mlpviz.panels.parts.firing import firing_washes, tints
from mlpviz.panels.parts.nodes import (
    SQUARE_CORNERS,
    BoxedLabels,
    NodeColumn,
    NodeLayout,
    label_places,
    node_names,
)
from mlpviz.panels.view import SUBSCRIPTS, Frame, View
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.look import SMALLEST_TEXT, Look
from mlpviz.style.slot import BADGES, LINES, POINTS, UNDERLINE, Box, Slot
from mlpviz.style.washes import wash_pixels

_MOST_NODES = 12
_DECIMALS = 2
_REACH = 3  # The largest usual size of a standardised value. It needs just `_DECIMALS`.
_LABELLED_EDGES = 16
_MOST_LABELLED_EDGES = 64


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
                "No flat slice shows this model faithfully, so maps in the nodes would mislead. "
                f"Drop {option('node_maps')}, or choose a slice with {option('plane')}."
            )

    def uses_plane(self, view: View) -> bool:
        return bool(self.option("node_maps", view))

    def caption(self, view: View) -> str:
        if self.option("edge_labels", view) == "symbols":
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

    def notes(self, views: Sequence[View]) -> list[str]:
        is_folded = any(view.has_data and view.sequence.objective.is_rescaled for view in views)
        return ["Scalings such as BatchNorm are folded into the weights."] if is_folded else []

    def mount(self, slot: Slot, view: View) -> Update:
        outer, box = slot, slot.box.inset(top=slot.title_height).snapped()
        ax = limited_axes(slot, self.name, box, (box.left, box.right, box.bottom, box.top))
        ax.set_axis_off()
        # A network of few nodes has room for larger words.
        options = self.option("edge_labels", view), self.uses_plane(view)
        room = _wire(view, box, slot.look, *options).pitch / (8 * slot.look.text)
        spacing = box.width / len(view.final.activations) / (14 * slot.look.text)
        slot = replace(slot, look=slot.look.scaled(float(np.clip(min(room, spacing), 1, 1.7))))
        wiring = _wire(view, box, slot.look, *options)
        outer.under_title("Network", notes=_key(slot, view, wiring))
        _write_names(ax, slot, view, wiring)
        nodes = _mount_maps if wiring.node_maps else _mount_discs
        parts = (_mount_edges, nodes, _mount_edge_labels, _mount_biases)
        return combined([part(ax, slot, view, wiring) for part in parts])


def _key(slot: Slot, view: View, wiring: NodeLayout) -> list[str]:
    """What the caption would say, for a figure of many panels."""
    if wiring.edge_labels == "symbols":
        return ["b: bias"]
    negative = _negative_edges(view)
    bias = "b: bias" if _has_bias_numbers(slot, wiring) else "bars: biases"
    return [f"{negative}: negative, {bias}", f"{negative}: negative", f"{negative} < 0"]


def _negative_edges(view: View) -> str:
    return "dashed" if view.theme.name == "print" else view.theme.negative_name


def _mount_edges(ax: Axes, slot: Slot, view: View, wiring: NodeLayout) -> Update:
    theme, symbolic = view.theme, wiring.edge_labels == "symbols"
    hidden = (0.4 if wiring.node_maps else 0.9) * wiring.radius  # Under each end's node.
    edges = LineCollection(list(wiring.edges(hidden)), zorder=UNDERLINE, snap=False)
    ax.add_collection(edges, autolim=False)
    reach = (
        max(np.abs(wiring.weights(view.frame(p).network)).max() for p in view.sample_positions())
        or 1.0
    )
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


def _mount_discs(ax: Axes, slot: Slot, view: View, wiring: NodeLayout) -> Update:
    """A neuron of the last hidden layer takes the colour of the class that it votes for."""
    theme, (first, *hidden, last) = view.theme, wiring.columns
    style: dict[str, Any] = {
        "markersize": 2 * wiring.radius,
        "markeredgecolor": theme.ink,
        "markeredgewidth": min(2 * slot.look.unit, wiring.radius / 5),
        "zorder": LINES,
    }

    def discs(shade: Color, columns: Sequence[NodeColumn] = ()) -> Line2D:
        centres = np.concatenate([NO_LINE, *(column.centres for column in columns)])
        return ax.plot(*centres.T, "o", markerfacecolor=shade, **style)[0]

    has_votes = bool(hidden) and view.has_data and wiring.edge_labels != "symbols"
    discs(theme.background, [first, last])
    discs(theme.neutral, hidden[:-1] if has_votes else hidden)
    if not has_votes:
        return lambda frame: None
    shades = dict.fromkeys([theme.neutral, *(swatch.tint for swatch in view.swatches)])
    voters, groups = hidden[-1], {shade: discs(shade) for shade in shades}

    def update(frame: Frame) -> None:
        found = [tints(frame, (len(hidden) - 1, unit))[1] for unit in voters.units]
        for shade, group in groups.items():
            group.set_data(voters.centres[[own == shade for own in found]].T)

    return update


def _mount_maps(ax: Axes, slot: Slot, view: View, wiring: NodeLayout) -> Update:
    """Each node holds what its neuron does across the plane."""
    radius, theme, side = wiring.radius, view.theme, max(round(2 * wiring.radius), 2)
    shape = (side, side) if view.final.has_steps else (side // 2 + 1, side // 2 + 1)
    square = radius * SQUARE_CORNERS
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
    for image in images.values():
        cover_between_bands(ax, view, image.get_extent())

    def update(frame: Frame) -> None:
        field = frame.field(shape)
        for (layer, unit), image in images.items():
            if layer < len(view.final.hidden):
                pixels = wash_pixels(firing_washes(frame, field, (layer, unit)), theme.background)
            elif len(wiring.columns[-1].units) == 1:
                pixels = wash_pixels(view.targets.washes(field), theme.background)
            else:
                ramp = color.ramp(theme.background, view.swatches[unit].tint)
                pixels = ramp[color.level(field.outputs[:, unit])]
            image.set_data(color.unpacked(pixels.reshape(cast(Grid, field.mesh).shape)))

    return update


def _wire(view: View, box: Box, look: Look, edge_labels: str | None, node_maps: bool) -> NodeLayout:
    network = view.frame(-1).network
    footer = 2.2 * look.small
    most = int(np.clip((box.height - footer) / (1.5 * look.small), 2, _MOST_NODES))
    strongest = np.argsort(-np.linalg.norm(network.weights[0], axis=1), kind="stable")
    units = [
        sorted(strongest[:most].tolist()),
        *(view.most_influential(layer, most) for layer in range(len(network.hidden))),
        list(range(min(network.sizes[-1], most))),
    ]
    names = node_names(view, network, units)
    room = min(box.width / 5, 7 * look.small)
    if network.input_map.has_categories:
        room = min(box.width / 3, 14 * look.small)
    for side in (0, -1):
        names[side] = [look.elided(name, room, look.small) for name in names[side]]
    left, right = (max(look.width(n, look.small) for n in names[side]) for side in (0, -1))

    pitch = (box.height - footer) / max(map(len, units))
    across = (box.width - left - right) / len(units)
    radius = max(min(0.3 * pitch, 0.23 * across, 2.6 * look.text), 2)
    pitch = min(pitch, max(9 * radius, 1.1 * across))
    inset = radius + 0.6 * look.small
    xs = np.linspace(box.left + left + inset, box.right - right - inset, len(units))
    middle = box.top + (box.height - footer) / 2
    columns = []
    for x, shown, total, labels in zip(xs, units, network.sizes, names, strict=True):
        # Shorter columns spread out a little, which opens the fans of edges.
        step = pitch * (max(map(len, units)) / len(shown)) ** 0.6
        ys = middle + (np.arange(len(shown)) - (len(shown) - 1) / 2) * step
        columns.append(NodeColumn(shown, total, np.column_stack([np.full(len(ys), x), ys]), labels))
    return NodeLayout(columns, radius, pitch, edge_labels, node_maps)


def _write_names(ax: Axes, slot: Slot, view: View, wiring: NodeLayout) -> None:
    """Inputs and outputs beside their nodes, neurons inside theirs, and each layer's kind below."""
    look, size, reach = slot.look, slot.look.small, wiring.radius + slot.look.small / 2
    first, last = wiring.columns[0], wiring.columns[-1]
    for column, across, align in ((first, -reach, "right"), (last, reach, "left")):
        for (x, y), name in zip(column.centres, column.names, strict=True):
            slot.write(x + across, y + 0.36 * size, name, size, align=align, ax=ax)
    for layer, column in enumerate(wiring.columns[1:]):
        for centre, unit in zip(column.centres, column.units, strict=True):
            number = "" if column is last or wiring.node_maps else str(unit + 1)
            _name_node(ax, slot, wiring, centre, view.given_name((layer, unit)) or number)

    lowest = max(column.centres[-1, 1] for column in wiring.columns) + wiring.radius
    baseline = lowest + (2.7 if _has_bias_numbers(slot, wiring) else 1.6) * size
    kinds = ["inputs", *(n.partition(":")[0].replace("_", " ") for n in view.final.activations)]
    for column, kind in zip(wiring.columns, kinds, strict=True):
        share = f"{len(column.units)} of {column.total:,}"
        shares = [f"{share} {kind}", share, f"of {column.total:,}"]
        note = look.fitting(
            shares if len(column.units) < column.total else [kind], wiring.spacing - size, size
        )
        slot.write(
            column.centres[0, 0], baseline, note, size, view.theme.muted, align="center", ax=ax
        )


def _name_node(ax: Axes, slot: Slot, wiring: NodeLayout, centre: Array, name: str) -> None:
    look, radius, (x, y) = slot.look, wiring.radius, centre
    size = min(look.text, 1.7 * radius / (look.width(name, 1, bold=True) or 1), 1.3 * radius) // 1
    if size >= SMALLEST_TEXT and not wiring.node_maps:
        slot.write_centred(x, y, name, size=size, bold=True, ax=ax)
    elif not name.isdigit():
        slot.write(
            x, y - radius - 0.3 * look.small, name, look.small, bold=True, align="center", ax=ax
        )


def _has_bias_numbers(slot: Slot, wiring: NodeLayout) -> bool:
    has_room = wiring.pitch - 2 * wiring.radius >= 1.35 * slot.look.small
    return has_room and wiring.edge_labels != "none"


def _mount_edge_labels(ax: Axes, slot: Slot, view: View, wiring: NodeLayout) -> Update:
    look, count = slot.look, wiring.edge_count
    has_room = (
        wiring.spacing - 2 * wiring.radius > 4.4 * look.small and wiring.pitch > 4.2 * look.small
    )
    kind = wiring.edge_labels or ("numbers" if has_room and count <= _LABELLED_EDGES else "none")
    if kind == "none":
        return lambda frame: None
    if count > _MOST_LABELLED_EDGES:
        raise MlpvizError(
            f"{count} edges are too many to label: the limit is {_MOST_LABELLED_EDGES}. "
            f"Drop {option('edge_labels')}."
        )
    size = look.text if wiring.radius > 2 * look.text else look.small
    decimals = wiring.of_edges(_decimals(view)[0])

    def numbers(frame: Frame) -> list[str]:
        return list(map(_number, wiring.weights(frame.network.unscaled()), decimals))

    widest = 0.0 if kind == "symbols" else max(map(look.width, numbers(view.frame(-1)))) / look.text
    room = (max(widest + 0.5, 3.2) * size, 1.3 * size)
    places = label_places(wiring.edges(), wiring.radius, room, _bias_places(slot, wiring))
    labels = BoxedLabels(ax, slot, places, size, view.theme.ink)
    symbols = [
        _symbol("wvuts"[layer % 5], *[i + 1, j + 1][: 1 + (after.total > 1)])
        for layer, (before, after) in enumerate(pairwise(wiring.columns))
        for i in before.units
        for j in after.units
    ]
    if kind == "symbols":
        labels.show(symbols)
        return lambda frame: None
    return lambda frame: labels.show(numbers(frame))


def _mount_biases(ax: Axes, slot: Slot, view: View, wiring: NodeLayout) -> Update:
    """Beneath each node as a number or, in a crowded diagram, as a short bar."""
    look, radius = slot.look, wiring.radius
    nodes = [
        (layer, unit, centre)
        for layer, column in enumerate(wiring.columns[1:])
        for unit, centre in zip(column.units, column.centres, strict=True)
    ]
    if not _has_bias_numbers(slot, wiring):
        return _mount_bias_bars(ax, slot, view, radius, nodes)
    places = _bias_places(slot, wiring)
    labels = BoxedLabels(ax, slot, places, look.small, view.theme.muted)
    if wiring.edge_labels == "symbols":
        is_alone = [column.total == 1 for column in wiring.columns[1:]]
        labels.show(
            ["b" if is_alone[layer] else _symbol("b", unit + 1) for layer, unit, _ in nodes]
        )
        return lambda frame: None
    decimals = _decimals(view)[1]

    def update(frame: Frame) -> None:
        biases = frame.network.unscaled().biases
        labels.show([f"b {_number(biases[n][unit], decimals[n])}" for n, unit, _ in nodes])

    return update


def _bias_places(slot: Slot, wiring: NodeLayout) -> Array:
    centres = np.concatenate([column.centres for column in wiring.columns[1:]])
    return np.asarray(centres + np.array([0, wiring.radius + 0.8 * slot.look.small]))


def _mount_bias_bars(
    ax: Axes, slot: Slot, view: View, radius: float, nodes: list[tuple[int, int, Array]]
) -> Update:
    def biases(frame: Frame) -> Array:
        in_axis_units = frame.network.unscaled().biases
        return np.array([in_axis_units[layer][unit] for layer, unit, _ in nodes])

    reach = max(np.abs(biases(view.frame(p))).max() for p in view.sample_positions()) or 1.0
    starts = np.array([centre for _, _, centre in nodes]) + np.array([0, 1.3 * radius])
    width = max(radius / 4, 1.5)
    below_zero, above_zero = (
        ax.plot([], [], color=shade, linewidth=width, solid_capstyle="butt", zorder=BADGES)[0]
        for shade in (view.theme.negative, view.theme.positive)
    )

    def update(frame: Frame) -> None:
        shares = np.clip(biases(frame) / reach, -1, 1)
        bars = np.stack([starts, starts + np.outer(shares, (1.2 * radius, 0))], axis=1)
        below_zero.set_data(joined(list(bars[shares < 0])).T)
        above_zero.set_data(joined(list(bars[shares > 0])).T)

    return update


def _decimals(view: View) -> tuple[list[Array], list[int]]:
    """Decimal places for each weight, and for each layer's biases, so that sums work out by hand.

    A weight needs more of them the larger the values that it multiplies.
    """
    network = view.frame(-1).network
    sizes = _sizes_on_rows(network, view) if view.has_data else _expected_sizes(network)
    biases = [_DECIMALS] * len(sizes)
    if view.has_data:
        biases[-1] -= view.targets.magnitude
    extra = [np.log10(np.where(size, size / _REACH, 1)).round() for size in sizes]
    extra[1:] = [np.maximum(digits, 0) for digits in extra[1:]]
    weights = [
        np.broadcast_to(places + digits[:, None], matrix.shape).astype(int)
        for places, digits, matrix in zip(biases, extra, network.weights, strict=True)
    ]
    return weights, biases


def _sizes_on_rows(network: Network, view: View) -> list[Array]:
    """For each layer, the largest size of each value that goes into it."""
    X = view.points.X[~view.is_far]
    inputs = [network.input_map.derive(X), *network.forward(X).values[:-1]]
    return [np.abs(values).max(axis=0) for values in inputs]


def _expected_sizes(network: Network) -> list[Array]:
    """The same without rows, from the mean and spread that the inputs were scaled for."""
    sizes = [np.abs(network.input_map.center) + _REACH * network.input_map.scale]
    values = np.full(network.sizes[0], _REACH)
    for weights, biases, name in zip(
        network.weights[:-1], network.biases, network.activations, strict=False
    ):
        sums = np.abs(biases) + np.sqrt(values**2 @ weights**2)
        values = np.minimum(sums, 1) if activation(name).bounds else sums
        sizes.append(values)
    return sizes


def _number(value: float, decimals: int) -> str:
    """Weights that were set by hand keep their short form."""
    rounded = round(float(value), int(decimals))
    if 0 < abs(rounded) < 1e-3:
        text = np.format_float_scientific(rounded, trim="-")
    elif abs(rounded) < 1e7 and rounded and value != round(value, 1):
        text = f"{rounded:.{max(decimals, 0)}f}"
    else:
        text = f"{value if value == round(value, 1) else rounded:z.7g}"
    return text.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e").replace("-", "−")


def _symbol(letter: str, *indices: int) -> str:
    joint = "," if max(indices, default=0) > 9 else ""
    return letter + joint.join(map(str, indices)).translate(SUBSCRIPTS)
