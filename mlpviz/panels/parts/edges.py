"""The edges between a network's nodes, and the labels on them."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from mlpviz.base.arrays import Array
from mlpviz.panels.parts.nodes import NodeLayout, centred_box
from mlpviz.style.color import Color
from mlpviz.style.look import Look
from mlpviz.style.slot import BADGES, UNDERLINE, Box, Slot, reword
from mlpviz.style.theme import Theme

SQUARE_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_PLAIN_WIDTH, _WIDEST = 1.5, 7  # In `Look.unit`.
_THINNEST = 0.8  # In pixels.
_FEW_EDGES = 36  # With more, edges grow thinner, and the weak ones fainter.
_WEAK_OPACITY, _CROWDED_OPACITY, _ZERO_OPACITY = 0.35, 0.1, 0.08
_LABEL_PADDING = (0.25, 0.58)  # In its text size: beside a label, and from its middle to its top.
_TRIED_PLACES = 33  # Along each edge.
_CLEAR = 2.6  # In text sizes. A label this far from other edges cannot be taken for theirs.
_CENTRE_PULL = 0.3  # How much a label prefers the middle of its edge to a clear place.


def sign_words(theme: Theme) -> tuple[str, str]:
    """How a positive edge looks, and how a negative one looks."""
    return ("solid", "dashed") if theme.name == "print" else ("blue", "orange")


class Edges:
    """A line for each weight. Until it is given weights, all are grey and equally wide."""

    def __init__(self, ax: Axes, look: Look, layout: NodeLayout) -> None:
        self._theme, is_crowded = look.theme, layout.edge_count > _FEW_EDGES
        self._widest = min(_WIDEST * look.unit, layout.radius / 3)
        self._widest *= min((_FEW_EDGES / layout.edge_count) ** 0.5, 1)
        self._faintest = _CROWDED_OPACITY if is_crowded else _WEAK_OPACITY
        self._lines = LineCollection(
            list(layout.edges(layout.radius / 2)),
            colors=[look.theme.muted],
            linewidths=max(_PLAIN_WIDTH * look.unit, 1),
            zorder=UNDERLINE,
            snap=False,
        )
        ax.add_collection(self._lines, autolim=False)

    def show(self, weights: Array, largest: float) -> None:
        """A weight of size `largest` gets the widest and strongest line."""
        theme, shares = self._theme, np.minimum(np.abs(weights) / (largest or 1), 1)
        shades = np.where(weights[:, None] < 0, theme.negative, theme.positive)
        opacities = self._faintest + (1 - self._faintest) * shares**0.8
        colors = np.column_stack([shades, np.where(weights, opacities, _ZERO_OPACITY)])
        self._lines.set(color=colors, linewidth=_THINNEST + shares * self._widest)
        if theme.name == "print":
            self._lines.set(linestyle=["--" if weight < 0 else "-" for weight in weights])


def label_places(
    layout: NodeLayout, wanted: Array, texts: Iterable[str], look: Look, others: Sequence[Box]
) -> Array:
    """For each `wanted` edge in turn, a place that suits any of these texts. The rest get NaN.

    A label never touches a node, a node's label, one of the `others` or an earlier label: an edge
    without such a place gets NaN too. It also keeps away from other edges where it can.
    """
    widest = max(look.width(text, look.small) for text in texts)
    size = np.array([widest, 0]) + np.multiply(_LABEL_PADDING, 2 * look.small)
    room, side, edges = layout.room, 2 * layout.radius, layout.edges()
    taken = [centred_box(x, y, side, side) for own in layout.columns for x, y in own.centres]
    taken += [centred_box(x, y, room.under_width, room.under) for x, y in layout.under_neurons]
    taken += others
    places, along = np.full((len(edges), 2), np.nan), np.linspace(0, 1, _TRIED_PLACES)
    for index in np.flatnonzero(wanted):
        start, end = edges[index]
        options = start + along[:, None] * (end - start)
        boxes = np.array(taken)
        centres, reaches = boxes[:, :2] + boxes[:, 2:] / 2, (boxes[:, 2:] + size) / 2
        is_free = (np.abs(options[:, None] - centres) >= reaches).any(axis=2).all(axis=1)
        if is_free.any():
            gaps = _distances(options, np.delete(edges, index, axis=0))
            merits = np.minimum(gaps / (_CLEAR * look.small), 1) - _CENTRE_PULL * np.abs(
                along - 0.5
            )
            x, y = places[index] = options[np.where(is_free, merits, -np.inf).argmax()]
            taken.append(centred_box(x, y, size[0], size[1]))
    return places


def _distances(places: Array, edges: Array) -> Array:
    """From each place to the nearest of these edges."""
    offsets, runs = places[:, None] - edges[:, 0], edges[:, 1] - edges[:, 0]
    along = np.clip((offsets * runs).sum(axis=2) / (runs**2).sum(axis=1), 0, 1)
    gaps = np.linalg.norm(offsets - along[..., None] * runs, axis=2)
    return np.asarray(gaps.min(axis=1, initial=np.inf))


class BoxedLabels:
    """Small labels on boxes of background, so that they can lie over lines.

    The axes' units must be the figure's pixels.
    """

    def __init__(self, ax: Axes, slot: Slot, places: Array, color: Color) -> None:
        self._places, self._look, size = places, slot.look, slot.look.small
        shade = (*slot.look.theme.background, 0.92)
        self._boxes = PolyCollection([], facecolors=[shade], linewidths=0, zorder=BADGES)
        ax.add_collection(self._boxes, autolim=False)
        self._labels = [slot.write_centred(x, y, size=size, color=color, ax=ax) for x, y in places]

    def show(self, texts: Sequence[str]) -> None:
        boxes, size = [], self._look.small
        beside, half_height = np.multiply(_LABEL_PADDING, size)
        for label, place, text in zip(self._labels, self._places, texts, strict=True):
            reword(label, text)
            if text:
                half_width = self._look.width(text, size) / 2 + beside
                boxes.append(place + SQUARE_CORNERS * (half_width, half_height))
        self._boxes.set_verts(boxes)
