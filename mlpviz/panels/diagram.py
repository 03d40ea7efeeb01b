"""The network as nodes and edges."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.look import color
from mlpviz.look.look import SMALLEST_TEXT
from mlpviz.look.slot import BADGES, LINES, POINTS, UNDERLINE, Slot
from mlpviz.panels.diagram_layout import Wiring, label_places, wire
from mlpviz.panels.frame import Frame
from mlpviz.panels.panel import Standard, Update, together
from mlpviz.panels.parts.firing import firing_pixels, tint
from mlpviz.panels.parts.plane_axes import limited_axes
from mlpviz.panels.parts.plated import SQUARE, Plated
from mlpviz.panels.parts.shading import OutputColors
from mlpviz.panels.sweeping import has_steps
from mlpviz.panels.view import View

_LABELLED_EDGES = 16
_MOST_LABELLED_EDGES = 64
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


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
        negative = view.theme.negative_name
        scaled = (view.frame(-1).network.input_map.scale != 1).any()
        ending = " Inputs are standardised." if scaled else ""
        return f"Thicker edges weigh more, {negative} ones subtract, and b is the bias.{ending}"

    def mount(self, slot: Slot, view: View) -> Update:
        box = slot.under_title("Network").box.snapped()
        ax = limited_axes(slot, self.name, box, (box.left, box.right, box.bottom, box.top))
        ax.set_axis_off()
        # A network of few nodes has room for larger words.
        room = wire(view, box, slot.look).pitch / (8 * slot.look.text)
        spacing = box.width / len(view.final.activations) / (14 * slot.look.text)
        slot = replace(slot, look=slot.look.scaled(float(np.clip(min(room, spacing), 1, 1.7))))
        wiring = wire(view, box, slot.look)
        _write_names(ax, slot, view, wiring)
        nodes = _mount_maps if view.picture.node_maps else _mount_discs
        parts = (_mount_edges, nodes, _mount_edge_labels, _mount_biases)
        return together([part(ax, slot, view, wiring) for part in parts])


def _number(value: float) -> str:
    digits = 2 if abs(value) < 1 else 1 if abs(value) < 100 else 0
    text = f"{value:z.{digits}f}" if abs(value) < 1e5 else f"{value:.0e}"
    is_round = value == round(value, 1) and abs(value) < 1e5
    return (f"{value:zg}" if is_round else text).replace("-", "−")


def _symbol(letter: str, *indices: int) -> str:
    joint = "," if max(indices, default=0) > 9 else ""
    return letter + joint.join(map(str, indices)).translate(_SUBSCRIPTS)


def _write_names(ax: Axes, slot: Slot, view: View, wiring: Wiring) -> None:
    look, radius, columns = slot.look, wiring.radius, wiring.columns
    size, activations = look.small, view.final.activations
    room = columns[1].centres[0, 0] - columns[0].centres[0, 0] - size / 2
    foot = max(column.centres[-1, 1] for column in columns) + min(
        wiring.pitch / 2, radius + 2 * size
    )
    for index, column in enumerate(columns):
        for (x, y), name, unit in zip(column.centres, column.names, column.units, strict=True):
            if index in (0, len(columns) - 1):
                side, align = (1, "left") if index else (-1, "right")
                slot.write(
                    x + side * (radius + size / 2), y + 0.36 * size, name, size, align=align, ax=ax
                )
            if index == 0:
                continue
            inside = view.given_name((index - 1, unit)) or (
                str(unit + 1) if index < len(columns) - 1 else ""
            )
            fitting = (
                min(
                    look.text, 1.65 * radius / (look.width(inside, 1, bold=True) or 1), 1.3 * radius
                )
                // 1
            )
            if view.picture.node_maps and view.given_name((index - 1, unit)):
                slot.write(
                    x, y - radius - 0.3 * size, inside, size, bold=True, align="center", ax=ax
                )
            elif fitting >= SMALLEST_TEXT and not view.picture.node_maps:
                slot.write_centred(x, y, inside, size=fitting, bold=True, ax=ax)
        kind = activations[index - 1].partition(":")[0].replace("_", " ") if index else "inputs"
        share = f"{len(column.units)} of {column.total:,}"
        notes = [f"{share} {kind}", share, f"{len(column.units)}/{column.total}"]
        note = look.fitting(notes if len(column.units) < column.total else [kind], room, size)
        slot.write(
            column.centres[0, 0],
            foot + 1.15 * size,
            note,
            size,
            view.theme.muted,
            align="center",
            ax=ax,
        )


def _mount_edges(ax: Axes, slot: Slot, view: View, wiring: Wiring) -> Update:
    theme, symbolic = view.theme, view.picture.edge_labels == "symbols"
    edges = LineCollection(list(wiring.edges()), zorder=UNDERLINE, snap=False)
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

    return update


def _mount_discs(ax: Axes, slot: Slot, view: View, wiring: Wiring) -> Update:
    theme = view.theme
    x, y = np.concatenate([column.centres for column in wiring.columns]).T
    discs = ax.scatter(
        x,
        y,
        s=(2 * wiring.radius) ** 2,
        edgecolors=[theme.ink],
        linewidths=min(2 * slot.look.unit, wiring.radius / 5),
        zorder=LINES,
    )

    def update(frame: Frame) -> None:
        shades = [theme.background] * len(wiring.columns[0].units)
        for layer, column in enumerate(wiring.columns[1:-1]):
            plain = view.picture.edge_labels == "symbols" or not view.has_data
            shades += [
                theme.neutral if plain else tint(frame, (layer, unit)) for unit in column.units
            ]
        discs.set_facecolor([*shades, *[theme.background] * len(wiring.columns[-1].units)])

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


def _mount_edge_labels(ax: Axes, slot: Slot, view: View, wiring: Wiring) -> Update:
    look, count = slot.look, wiring.edge_count
    spacing = wiring.columns[1].centres[0, 0] - wiring.columns[0].centres[0, 0]
    has_room = spacing - 2 * wiring.radius > 4.4 * look.small and wiring.pitch > 3.5 * look.small
    kind = view.picture.edge_labels or (
        "numbers" if has_room and count <= _LABELLED_EDGES else "none"
    )
    if kind == "none":
        return lambda frame: None
    if count > _MOST_LABELLED_EDGES:
        raise MlpvizError(
            f"{count} edges are too many to label: the limit is {_MOST_LABELLED_EDGES}. "
            f"Drop {option('edge_labels')}."
        )
    size = look.text if wiring.radius > 2 * look.text else look.small
    places = label_places(wiring.edges(), wiring.radius, (3 * size, 1.3 * size))
    labels = Plated(ax, slot, places, size, view.theme.ink)
    symbols = [
        _symbol("wvuts"[layer % 5], *[i + 1, j + 1][: 1 + (after.total > 1)])
        for layer, (before, after) in enumerate(pairwise(wiring.columns))
        for i in before.units
        for j in after.units
    ]
    if kind == "symbols":
        labels.show(symbols)
        return lambda frame: None
    return lambda frame: labels.show([_number(weight) for weight in wiring.weights(frame.network)])


def _mount_biases(ax: Axes, slot: Slot, view: View, wiring: Wiring) -> Update:
    """Beneath each node as a number or, in a crowded diagram, as a short bar inside it."""
    look, radius = slot.look, wiring.radius
    nodes = [
        (layer, unit, centre)
        for layer, column in enumerate(wiring.columns[1:])
        for unit, centre in zip(column.units, column.centres, strict=True)
    ]
    if wiring.pitch - 2 * radius < 1.35 * look.small or view.picture.edge_labels == "none":
        return _mount_bias_bars(ax, slot, view, radius, nodes)
    places = np.array([centre for _, _, centre in nodes]) + np.array([0, radius + 0.8 * look.small])
    labels = Plated(ax, slot, places, look.small, view.theme.muted)
    if view.picture.edge_labels == "symbols":
        is_alone = [column.total == 1 for column in wiring.columns[1:]]
        labels.show(
            ["b" if is_alone[layer] else _symbol("b", unit + 1) for layer, unit, _ in nodes]
        )
        return lambda frame: None
    return lambda frame: labels.show(
        [f"b {_number(frame.network.biases[layer][unit])}" for layer, unit, _ in nodes]
    )


def _mount_bias_bars(
    ax: Axes, slot: Slot, view: View, radius: float, nodes: list[tuple[int, int, Array]]
) -> Update:
    def biases(frame: Frame) -> Array:
        return np.array([frame.network.biases[layer][unit] for layer, unit, _ in nodes])

    reach = max(np.abs(biases(view.frame(p))).max() for p in view.survey()) or 1.0
    starts = np.array([centre for _, _, centre in nodes]) + np.array([0, 1.3 * radius])
    bars = LineCollection([], linewidths=max(radius / 4, 1.5), zorder=BADGES, capstyle="butt")
    ax.add_collection(bars, autolim=False)

    def update(frame: Frame) -> None:
        shares = np.clip(biases(frame) / reach, -1, 1)
        bars.set_segments(list(np.stack([starts, starts + np.outer(shares, (1.2 * radius, 0))], 1)))
        bars.set(color=np.where(shares[:, None] < 0, view.theme.negative, view.theme.positive))

    return update
