"""The places and names of a diagram's nodes, and labels on its edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from mlpviz.base.arrays import Array
from mlpviz.network.network import Network
from mlpviz.panels.view import SUBSCRIPTS, View, display_name
from mlpviz.style.color import Color
from mlpviz.style.slot import BADGES, Slot, reword
from mlpviz.style.text import one_line

_PRETTY = str.maketrans({"1": "₁", "2": "₂", "*": ""})
SQUARE_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


@dataclass(frozen=True, eq=False)
class NodeColumn:
    """The shown units of one layer, and their centres in pixels."""

    units: list[int]
    total: int
    centres: Array  # (units, 2)
    names: list[str]


@dataclass(frozen=True, eq=False)
class NodeLayout:
    """The places of a diagram's nodes, and what is shown on them and between them."""

    columns: list[NodeColumn]
    radius: float
    pitch: float  # The least distance between two nodes of a column.
    edge_labels: str | None
    node_maps: bool

    @property
    def edge_count(self) -> int:
        return sum(len(a.units) * len(b.units) for a, b in pairwise(self.columns))

    @property
    def spacing(self) -> float:
        return float(self.columns[1].centres[0, 0] - self.columns[0].centres[0, 0])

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


def label_places(edges: Array, radius: float, size: tuple[float, float], avoid: Array) -> Array:
    """A place on each edge for its label, clear of other labels, other edges and `avoid`."""
    places = list(avoid)
    for index, (start, end) in enumerate(edges):
        clear = (radius + 0.6 * size[0]) / np.linalg.norm(end - start)
        along = np.linspace(min(clear, 0.5), max(1 - clear, 0.5), 25)[:, None]
        options = start + along * (end - start)
        others = np.delete(edges, index, axis=0)
        runs = others[:, 1] - others[:, 0]
        reach = np.clip(((options[:, None] - others[:, 0]) * runs).sum(2) / (runs**2).sum(1), 0, 1)
        gaps = np.linalg.norm(options[:, None] - others[:, 0] - reach[..., None] * runs, axis=2)
        merit = np.minimum(gaps.min(axis=1, initial=np.inf) / size[0], 0.9) - 0.3 * abs(
            along[:, 0] - 0.5
        )
        for taken in places:
            merit -= 5 * np.maximum(1.05 - (np.abs(options - taken) / size).max(axis=1), 0)
        places.append(options[merit.argmax()])
    return np.array(places[len(avoid) :])


def node_names(view: View, network: Network, units: list[list[int]]) -> list[list[str]]:
    terms = [term.replace("^2", "²").translate(_PRETTY) for term in network.input_map.terms]
    inputs = terms or [display_name(name) for name in view.names.features]
    if (coding := network.input_map.coding) and not terms:
        inputs = [one_line(f"{name} = {value}" if value else name) for name, value in coding.inputs]
    if view.has_data and view.data.image_shape:
        inputs = [f"x{index + 1}".translate(SUBSCRIPTS) for index in range(len(inputs))]
    names = view.brief_class_names(15)
    is_plain = network.sizes[-1] == 1 and (not names or names[1].isdigit())
    outputs = [view.names.label] if is_plain else names[-network.sizes[-1] :]
    hidden = [[view.given_name((n, unit)) for unit in shown] for n, shown in enumerate(units[1:-1])]
    return [[inputs[unit] for unit in units[0]], *hidden, [outputs[unit] for unit in units[-1]]]


class BoxedLabels:
    """Labels on small boxes of background, so that they can lie over lines.

    The axes' units must be the figure's pixels.
    """

    def __init__(self, ax: Axes, slot: Slot, places: Array, size: float, color: Color) -> None:
        self._places, self._look, self._size = places, slot.look, size
        shade = (*slot.look.theme.background, 0.92)
        self._boxes = PolyCollection([], facecolors=[shade], linewidths=0, zorder=BADGES)
        ax.add_collection(self._boxes, autolim=False)
        self._labels = [slot.write_centred(x, y, size=size, color=color, ax=ax) for x, y in places]

    def show(self, texts: Sequence[str]) -> None:
        boxes, size = [], self._size
        for label, place, text in zip(self._labels, self._places, texts, strict=True):
            reword(label, text)
            boxes += bool(text) * [
                place
                + SQUARE_CORNERS * (self._look.width(text, size) / 2 + 0.28 * size, 0.58 * size)
            ]
        self._boxes.set_verts(boxes)
