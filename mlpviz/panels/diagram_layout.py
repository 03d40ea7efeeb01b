"""Where a diagram's nodes go, and which of a wide layer's are shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.look.box import Box
from mlpviz.look.look import Look
from mlpviz.network.network import Network
from mlpviz.panels.view import SUBSCRIPTS, View, display_name

_MOST_NODES = 12
_PRETTY = str.maketrans({"1": "₁", "2": "₂", "*": ""})


@dataclass(frozen=True, eq=False)
class Column:
    """The shown units of one layer, and their centres in pixels."""

    units: list[int]
    total: int
    centres: Array  # (units, 2)
    names: list[str]


@dataclass(frozen=True, eq=False)
class Wiring:
    columns: list[Column]
    radius: float
    pitch: float  # The least distance between two nodes of a column.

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


def wire(view: View, box: Box, look: Look) -> Wiring:
    network = view.frame(-1).network
    footer = 2.2 * look.small
    most = int(np.clip((box.height - footer) / (1.5 * look.small), 2, _MOST_NODES))
    strongest = np.argsort(-np.linalg.norm(network.weights[0], axis=1), kind="stable")
    units = [
        sorted(strongest[:most].tolist()),
        *(view.most_influential(layer, most) for layer in range(len(network.hidden))),
        list(range(min(network.sizes[-1], most))),
    ]
    names = _names(view, network, units)
    room = min(box.width / 5, 7 * look.small)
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
        columns.append(Column(shown, total, np.column_stack([np.full(len(ys), x), ys]), labels))
    return Wiring(columns, radius, pitch)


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


def _names(view: View, network: Network, units: list[list[int]]) -> list[list[str]]:
    terms = [term.replace("^2", "²").translate(_PRETTY) for term in network.input_map.terms]
    inputs = terms or [display_name(name) for name in view.data.feature_names]
    if view.data.image_shape:
        inputs = [f"x{index + 1}".translate(SUBSCRIPTS) for index in range(len(inputs))]
    names = view.class_names
    is_plain = network.sizes[-1] == 1 and (not names or names[1].isdigit())
    outputs = [view.data.label_name] if is_plain else names[-network.sizes[-1] :]
    hidden = [[view.given_name((n, unit)) for unit in shown] for n, shown in enumerate(units[1:-1])]
    return [[inputs[unit] for unit in units[0]], *hidden, [outputs[unit] for unit in units[-1]]]
