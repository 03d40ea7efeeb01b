"""Where a network's nodes stand, and the words around them. The diagram and a step share this.

All lengths are in the figure's pixels, measured from its top left.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.network.network import Network
from mlpviz.panels.parts.axes import limited_axes
from mlpviz.panels.view import SUBSCRIPTS, View, display_name
from mlpviz.style.color import mix
from mlpviz.style.look import Look
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import LINES, Box, Slot, circle_diameter
from mlpviz.style.text import one_line

HEADING_HEIGHT = 1.8  # In small text sizes, as are the next five.
LABEL_HEIGHT = 1.45  # Of a label above or under a node.
_NAME_LINE = 1.2
_NAME_GAP = 0.5
_LONGEST_NAME = 12
_NUMBERED_FROM = 1.4  # The least radius of a node that has room for a circled number on its rim.
_NAME_SHARE = 0.22  # The most of the width that the names on one side may take.
_BRIEF_NAMES = (24, 16, 8)  # In letters.
_MOST_NAME_LINES = 3
_LARGEST_RADIUS = 2.3  # In text sizes.
_SMALLEST_RADIUS = 2
_TALLEST = 1.5  # The greatest height of a column, in widths of the whole picture.
_SHORT_COLUMN = 0.6  # A column with half the gaps between nodes is 0.5 ** 0.6 times as tall.
_RIM = (0.82, -0.74)  # The place of a circled number, in radii from the node's centre.
_RING_WIDTH = 1.8  # In `Look.unit`.
_INPUT_SHADE = 0.65
_PRETTY = str.maketrans({"1": "₁", "2": "₂", "*": ""})

Lines = list[list[str]]  # For each node of a column, the lines of text beside it.


class NodeRoom(NamedTuple):
    """What each node needs around it, and how large it should be."""

    height_share: float  # The most of its row's free height that a node may fill.
    width_share: float  # The same for its column's width.
    left: Lines  # Beside the first column.
    right: Lines  # Beside the last column.
    above: float = 0
    under: float = 0
    under_width: float = 0


@dataclass(frozen=True, eq=False)
class NodeColumn:
    """The units of one layer that are shown, and their centres."""

    units: list[int]
    total: int
    centres: Array  # (units, 2)


@dataclass(frozen=True, eq=False)
class NodeLayout:
    """The places of the nodes in a box."""

    box: Box
    room: NodeRoom
    columns: list[NodeColumn]
    radius: float
    name_offsets: tuple[float, float]  # From a node's centre to its name, on the left and right.

    @property
    def edge_count(self) -> int:
        return sum(len(a.units) * len(b.units) for a, b in pairwise(self.columns))

    @property
    def spacing(self) -> float:
        """The distance from one column to the next."""
        return float(self.columns[1].centres[0, 0] - self.columns[0].centres[0, 0])

    @property
    def neurons(self) -> list[tuple[int, int]]:
        """The layer and the unit of every node but the inputs."""
        return [(n, unit) for n, column in enumerate(self.columns[1:]) for unit in column.units]

    @property
    def neuron_centres(self) -> Array:
        return np.concatenate([column.centres for column in self.columns[1:]])

    @property
    def under_neurons(self) -> Array:
        """The centre of the label under each neuron."""
        return np.asarray(self.neuron_centres + np.array([0, self.radius + 0.6 * self.room.under]))

    def edges(self, short_by: float = 0) -> Array:
        """(edges, 2, 2) ends, in the order of `weights`, that far from the nodes' centres."""
        ends = np.array(
            [(p, q) for a, b in pairwise(self.columns) for p in a.centres for q in b.centres]
        )
        inward = ends[:, ::-1] - ends
        lengths = np.linalg.norm(inward, axis=2, keepdims=True)
        return np.asarray(ends + inward * short_by / np.maximum(lengths, 2 * short_by + 1e-9))

    def weights(self, network: Network) -> Array:
        return self.of_edges(network.weights)

    def of_edges(self, matrices: Sequence[Array]) -> Array:
        """From a value for each of the network's weights, those of the edges that are shown."""
        pairs = zip(matrices, pairwise(self.columns), strict=True)
        return np.concatenate([w[np.ix_(a.units, b.units)].ravel() for w, (a, b) in pairs])

    def axes(self, slot: Slot, label: str) -> Axes:
        """Axes over the box, whose units are the figure's pixels."""
        box = self.box
        ax = limited_axes(slot, label, box, (box.left, box.right, box.bottom, box.top))
        ax.set_axis_off()
        return ax


def row_height(box: Box, look: Look, units: Sequence[Sequence[int]]) -> float:
    """The height that each node of the fullest column has for itself and its labels."""
    return (box.height - HEADING_HEIGHT * look.small) / max(map(len, units))


def place_nodes(
    box: Box, look: Look, units: list[list[int]], totals: Sequence[int], room: NodeRoom
) -> NodeLayout:
    """Spread the nodes so that they and their words just fill the box."""
    box, gap, rows = box.snapped(), _NAME_GAP * look.small, max(map(len, units))
    left_width, right_width = (_width(lines, look) for lines in (room.left, room.right))
    across = (box.width - left_width - right_width) / len(units)
    free = row_height(box, look, units) - room.above - room.under
    diameter = min(room.height_share * free, room.width_share * across)
    radius = float(np.clip(diameter / 2, _SMALLEST_RADIUS, _LARGEST_RADIUS * look.text))
    rim = radius + _RING_WIDTH * look.unit

    # A name that reaches below its node stands clear of the label there.
    half_label = max(rim, room.under_width / 2)
    is_tall = _height(room.right, look) / 2 > radius + gap / 2
    offsets = radius + gap, (half_label if is_tall else radius) + gap
    left = offsets[0] + left_width if left_width else rim
    right = max(offsets[1] + right_width if right_width else 0, half_label)
    xs = np.linspace(box.left + left, box.right - right, len(units))

    stacked = [names for names in (room.left, room.right) if len(names) > 1]
    half_name = max((_height(names, look) / 2 for names in stacked), default=0)
    top = box.top + HEADING_HEIGHT * look.small + max(rim + room.above, half_name)
    bottom = box.bottom - max(rim + room.under, half_name)
    tallest, columns = min(bottom - top, _TALLEST * box.width), []
    for x, shown, total in zip(xs, units, totals, strict=True):
        half = tallest / 2 * ((len(shown) - 1) / max(rows - 1, 1)) ** _SHORT_COLUMN
        ys = (top + bottom) / 2 + np.linspace(-half, half, len(shown))
        columns.append(NodeColumn(shown, total, np.column_stack([np.full(len(ys), x), ys])))
    return NodeLayout(box, room, columns, radius, offsets)


def _width(names: Lines, look: Look) -> float:
    return max((look.width(line, look.small) for lines in names for line in lines), default=0)


def _height(names: Lines, look: Look) -> float:
    return max(map(len, names), default=0) * _NAME_LINE * look.small


def input_names(view: View, network: Network) -> list[str]:
    terms = [term.replace("^2", "²").translate(_PRETTY) for term in network.input_map.terms]
    if view.has_data and view.data.image_shape:
        return [f"x{index + 1}".translate(SUBSCRIPTS) for index in range(network.sizes[0])]
    if (coding := network.input_map.coding) and not terms:
        return [one_line(f"{name} = {value}" if value else name) for name, value in coding.inputs]
    return terms or [display_name(name) for name in view.names.features]


def output_names(view: View, network: Network) -> list[str]:
    """A single output stands for the second of two classes, or for the target."""
    if (count := network.task.target_count) > 1:
        numbered = [f"y{number}" for number in range(1, count + 1)]
        return list(map(one_line, view.data.target_names if view.has_data else numbered))
    names = view.brief_class_names(15)
    is_plain = network.sizes[-1] == 1 and (not names or names[1].isdigit())
    return [view.names.label] if is_plain else names[-network.sizes[-1] :]


def name_lines(names: Sequence[str], look: Look, box: Box, height: float) -> Lines:
    """Names for one side of the box, each broken or shortened to fit in that height."""
    room, size = min(_NAME_SHARE * box.width, _LONGEST_NAME * look.small), look.small
    most = int(np.clip(0.85 * height / (_NAME_LINE * size), 1, _MOST_NAME_LINES))

    def lines(name: str) -> list[str]:
        shortened = " ".join(look.elided(word, room, size) for word in name.split())
        return look.wrapped(shortened, room, size, most=most)

    # Names that would be cut short lose their asides first, and then the words that they share.
    for letters in (max(map(len, names), default=0), *_BRIEF_NAMES):
        found = list(map(lines, words.brief_names(names, letters)))
        if "…" not in "".join(line for own in found for line in own):
            return found
    return list(map(lines, names))


def write_side_names(ax: Axes, slot: Slot, layout: NodeLayout, with_note: bool = False) -> None:
    """Name the inputs and outputs. `with_note` says that an output's last line is a note."""
    size, theme, (left, right) = slot.look.small, slot.look.theme, layout.name_offsets
    sides = (
        (layout.columns[0], layout.room.left, -left, "right"),
        (layout.columns[-1], layout.room.right, right, "left"),
    )
    for column, names, offset, align in sides:
        for (x, y), lines in zip(column.centres, names, strict=False):
            for row, line in enumerate(lines):
                baseline = y + ((row - (len(lines) - 1) / 2) * _NAME_LINE + HALF_DIGIT) * size
                is_note = with_note and align == "left" and row == len(lines) - 1
                shade = theme.muted if is_note else theme.ink
                slot.write(x + offset, baseline, line, size, shade, align=align, ax=ax)


def write_headings(
    ax: Axes, slot: Slot, layout: NodeLayout, activations: Sequence[str], inputs: str = "inputs"
) -> None:
    """Above each column, say what its nodes are, and how many of them are left out."""
    look, box, last = slot.look, layout.box, layout.columns[-1]
    size, reach = look.small, (layout.spacing - look.small) / 2
    highest = min(column.centres[0, 1] for column in layout.columns) - layout.radius
    baseline = max(highest - layout.room.above - (HEADING_HEIGHT - 0.8) * size, box.top + size / 2)
    kinds = [name.partition(":")[0].replace("_", " ") for name in activations]
    for column, kind in zip(layout.columns, ["", *kinds], strict=True):
        noun = ("output" if column is last else "neuron") + ("s" if column.total > 1 else "")
        wordings = [f"{kind} {noun}", kind] if kind else [inputs, inputs.split()[0]]
        if len(column.units) < column.total:
            share = f"{len(column.units)} of {column.total:,}"
            wordings = [*(f"{share} {own}" for own in wordings), share, f"of {column.total:,}"]
        x = column.centres[0, 0]
        start = box.left if column is layout.columns[0] else x - reach
        end = box.right if column is last else x + reach
        text = look.fitting(wordings, end - start, size)
        half = look.width(text, size) / 2
        middle = min(max(x, start + half), end - half)
        slot.write(middle, baseline, text, size, look.theme.muted, align="center", ax=ax)


def draw_discs(ax: Axes, look: Look, layout: NodeLayout, with_neurons: bool = True) -> None:
    """A neuron is a ring. An input is not a neuron, so it is a plain grey disc."""
    theme, style = look.theme, disc_style(look, layout.radius)
    (inputs,) = ax.plot(*layout.columns[0].centres.T, label="inputs", **style)
    grey = mix(theme.background, theme.neutral, _INPUT_SHADE)
    inputs.set(markerfacecolor=grey, markeredgewidth=0)
    if with_neurons:
        for neuron, centre in zip(layout.neurons, layout.neuron_centres, strict=True):
            ax.plot(*centre, label=node_label(*neuron), **style)


def node_label(layer: int, unit: int) -> str:
    """The label of a neuron's disc, by which a caption's pointer finds it."""
    return f"node-{layer + 1}-{unit + 1}"


def disc_style(look: Look, radius: float) -> dict[str, Any]:
    return {
        "linestyle": "none",
        "marker": "o",
        "markersize": 2 * radius,
        "markerfacecolor": look.theme.background,
        "markeredgecolor": look.theme.ink,
        "markeredgewidth": max(min(_RING_WIDTH * look.unit, radius / 6), 0.9),
        "zorder": LINES,
        "clip_on": False,
    }


def rim_numbers(look: Look, layout: NodeLayout) -> dict[tuple[int, int], Box]:
    """For nodes that hold something else: the place of each hidden neuron's circled number."""
    places = {}
    for (layer, unit), centre in zip(layout.neurons, layout.neuron_centres, strict=True):
        side = circle_diameter(look, layout.columns[layer + 1].total, look.small)
        has_room = layout.radius >= max(_NUMBERED_FROM * look.small, 0.9 * side)
        if has_room and layer < len(layout.columns) - 2:
            x, y = centre + np.multiply(_RIM, layout.radius)
            places[layer, unit] = centred_box(x, y, side, side)
    return places


def write_rim_numbers(ax: Axes, slot: Slot, layout: NodeLayout) -> None:
    for (_, unit), box in rim_numbers(slot.look, layout).items():
        x, y = box.left + box.width / 2, box.top + box.height / 2
        slot.circle_number(x, y, unit + 1, slot.look.small, ax)


def names_above(
    look: Look, layout: NodeLayout, names: dict[tuple[int, int], str]
) -> list[tuple[str, Box]]:
    """The users' names for neurons, shortened to fit above their nodes, and their places."""
    found, size = [], look.small
    for neuron, (x, y) in zip(layout.neurons, layout.neuron_centres, strict=True):
        if layout.room.above and names.get(neuron):
            room = min(layout.spacing - size, 2 * (layout.box.right - x))
            if neuron[0] == len(layout.columns) - 2:  # An output has words on its right too.
                room = min(room, 2 * layout.name_offsets[1])
            name = look.elided(names[neuron], room, size, bold=True)
            middle = y - layout.radius - 0.6 * layout.room.above
            found.append((name, centred_box(x, middle, look.width(name, size, True), size)))
    return found


def write_names_above(ax: Axes, slot: Slot, names: Sequence[tuple[str, Box]]) -> None:
    for name, box in names:
        x, y = box.left + box.width / 2, box.top + box.height / 2
        slot.write_centred(x, y, name, size=slot.look.small, bold=True, ax=ax)


def centred_box(x: float, y: float, width: float, height: float) -> Box:
    return Box(x - width / 2, y - height / 2, width, height)
