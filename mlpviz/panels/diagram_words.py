"""The words in a diagram: names, weights and biases."""

import math
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.look.look import SMALLEST_TEXT
from mlpviz.look.slot import BADGES, Slot
from mlpviz.panels.diagram_layout import Wiring, label_places
from mlpviz.panels.frame import Frame
from mlpviz.panels.mesh import joined
from mlpviz.panels.panel import Update
from mlpviz.panels.parts.plated import Plated
from mlpviz.panels.view import SUBSCRIPTS, View

_DECIMALS = 2
_LABELLED_EDGES = 16
_MOST_LABELLED_EDGES = 64


def write_names(ax: Axes, slot: Slot, view: View, wiring: Wiring) -> None:
    """Inputs and outputs beside their nodes, neurons inside theirs, and each layer's kind below."""
    look, size, reach = slot.look, slot.look.small, wiring.radius + slot.look.small / 2
    first, last = wiring.columns[0], wiring.columns[-1]
    for column, across, align in ((first, -reach, "right"), (last, reach, "left")):
        for (x, y), name in zip(column.centres, column.names, strict=True):
            slot.write(x + across, y + 0.36 * size, name, size, align=align, ax=ax)
    for layer, column in enumerate(wiring.columns[1:]):
        for centre, unit in zip(column.centres, column.units, strict=True):
            number = "" if column is last or view.picture.node_maps else str(unit + 1)
            _name_node(
                ax, slot, view, wiring.radius, centre, view.given_name((layer, unit)) or number
            )

    lowest = max(column.centres[-1, 1] for column in wiring.columns) + wiring.radius
    baseline = lowest + (2.7 if has_bias_numbers(slot, view, wiring) else 1.6) * size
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


def _name_node(ax: Axes, slot: Slot, view: View, radius: float, centre: Array, name: str) -> None:
    look, (x, y) = slot.look, centre
    size = min(look.text, 1.7 * radius / (look.width(name, 1, bold=True) or 1), 1.3 * radius) // 1
    if size >= SMALLEST_TEXT and not view.picture.node_maps:
        slot.write_centred(x, y, name, size=size, bold=True, ax=ax)
    elif not name.isdigit():
        slot.write(
            x, y - radius - 0.3 * look.small, name, look.small, bold=True, align="center", ax=ax
        )


def has_bias_numbers(slot: Slot, view: View, wiring: Wiring) -> bool:
    has_room = wiring.pitch - 2 * wiring.radius >= 1.35 * slot.look.small
    return has_room and view.picture.edge_labels != "none"


def mount_edge_labels(ax: Axes, slot: Slot, view: View, wiring: Wiring) -> Update:
    look, count = slot.look, wiring.edge_count
    has_room = (
        wiring.spacing - 2 * wiring.radius > 4.4 * look.small and wiring.pitch > 4.2 * look.small
    )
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
    decimals = wiring.of_edges(_decimals(view)[0])

    def numbers(frame: Frame) -> list[str]:
        return list(map(_number, wiring.weights(frame.network.unscaled()), decimals))

    widest = 0.0 if kind == "symbols" else max(map(look.width, numbers(view.frame(-1)))) / look.text
    room = (max(widest + 0.5, 3.2) * size, 1.3 * size)
    places = label_places(wiring.edges(), wiring.radius, room, _bias_places(slot, wiring))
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
    return lambda frame: labels.show(numbers(frame))


def mount_biases(ax: Axes, slot: Slot, view: View, wiring: Wiring) -> Update:
    """Beneath each node as a number or, in a crowded diagram, as a short bar."""
    look, radius = slot.look, wiring.radius
    nodes = [
        (layer, unit, centre)
        for layer, column in enumerate(wiring.columns[1:])
        for unit, centre in zip(column.units, column.centres, strict=True)
    ]
    if not has_bias_numbers(slot, view, wiring):
        return _mount_bias_bars(ax, slot, view, radius, nodes)
    places = _bias_places(slot, wiring)
    labels = Plated(ax, slot, places, look.small, view.theme.muted)
    if view.picture.edge_labels == "symbols":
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


def _bias_places(slot: Slot, wiring: Wiring) -> Array:
    centres = np.concatenate([column.centres for column in wiring.columns[1:]])
    return np.asarray(centres + np.array([0, wiring.radius + 0.8 * slot.look.small]))


def _mount_bias_bars(
    ax: Axes, slot: Slot, view: View, radius: float, nodes: list[tuple[int, int, Array]]
) -> Update:
    def biases(frame: Frame) -> Array:
        in_axis_units = frame.network.unscaled().biases
        return np.array([in_axis_units[layer][unit] for layer, unit, _ in nodes])

    reach = max(np.abs(biases(view.frame(p))).max() for p in view.survey()) or 1.0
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
    network, X = view.frame(-1).network, view.points.X[~view.is_far]
    inputs = [network.input_map.derive(X), *network.forward(X).values[:-1]]
    biases = [_DECIMALS] * len(inputs)
    if view.data.is_regression and view.has_data:
        biases[-1] -= round(math.log10(np.ptp(view.target_range) / 3))
    extra = [
        np.log10(np.where(a.any(axis=0), np.abs(a).max(axis=0) / 3, 1)).round() for a in inputs
    ]
    extra[1:] = [np.maximum(digits, 0) for digits in extra[1:]]
    weights = [
        np.broadcast_to(places + digits[:, None], matrix.shape).astype(int)
        for places, digits, matrix in zip(biases, extra, network.weights, strict=True)
    ]
    return weights, biases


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
