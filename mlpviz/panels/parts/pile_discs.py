"""A pile of points as a disc, sliced by class, with its count and a rim where it is wrong."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform

from mlpviz.base.arrays import Array
from mlpviz.geometry.piles import Piles, arcs, wedges_of
from mlpviz.style.color import Color
from mlpviz.style.look import Look
from mlpviz.style.measures import DIGIT_HEIGHT
from mlpviz.style.slot import BADGES, LINES, POINTS, reword
from mlpviz.style.text import DPI

FAINT_OPACITY = 0.62
# The hole that holds a disc's count, as a share of the disc's radius.
_SMALLEST_HOLE, _USUAL_HOLE, _LARGEST_HOLE = 0.45, 0.6, 0.76
_OUTLINE_WIDTH = 1
_RIM_GAP = 1.5  # Between a disc and its rim.
_SHORTEST_RIM = 0.25  # Divided by the radius, it is a share of a turn: an arc of about 1.5 pixels.


def data_to_points(ax: Axes) -> Transform:
    """Where data lies on the figure as it stands, in points. In a Scene, a point is a pixel."""
    return cast(Transform, (ax.transData + Affine2D().scale(DPI / ax.figure.dpi)).frozen())


class PileDiscs:
    """The discs of a panel's piles. `groups` gives each point's index in `colors`.

    `edges` has an outline for each of those colours. A `faint` disc has no count.

    Like a marker, each disc has its centre in data units and its shape in points. So it stays
    round and in its place if the axes are resized or zoomed afterwards.
    """

    def __init__(
        self,
        ax: Axes,
        look: Look,
        groups: Array,
        weights: Array,
        colors: Sequence[Color],
        edges: Sequence[Color],
        dot: float,
        faint: bool,
    ) -> None:
        self._ax, self._look, self._groups, self._weights = ax, look, groups, weights
        self._colors, self._edges, self._faint = np.array(colors), np.array(edges), faint
        self._to_data = data_to_points(ax).inverted()
        # Discs lie above the lines, because a line across a disc would look like a rim.
        above = POINTS if faint else LINES + 0.2
        self._discs = self._shapes(linewidths=0, zorder=above, label="piles")
        self._discs.set_clip_on(faint)
        self._holes = self._shapes(
            linewidths=0, facecolors=[look.theme.background], zorder=BADGES - 0.1
        )
        self._rim_width = float(np.clip(0.28 * dot, 1.5, 4.5 * max(look.unit, 0.5)))
        self._rims = self._shapes(
            linewidths=self._rim_width,
            facecolors="none",
            edgecolors=[look.theme.ink],
            capstyle="butt",
            zorder=LINES + 0.3,
            label="wrong share",
        )
        self._counts: list[Text] = []

    def show(self, piles: Piles) -> None:
        self._piles = piles
        self._wedges = wedges = wedges_of(piles, self._groups, self._weights)
        owners, colors = wedges.piles, self._colors[wedges.groups]
        shapes = _slices(arcs(piles.radii[owners], wedges.starts, wedges.sweeps))
        if not self._faint:
            # A larger disc under each pile separates it from the shading and from other piles.
            backs = _slices(_circles(piles.radii + _OUTLINE_WIDTH))
            back_colors = self._edges[wedges.groups[np.unique(owners, return_index=True)[1]]]
            owners = np.append(np.arange(len(backs)), owners)
            order = np.argsort(owners, kind="stable")
            shapes = np.concatenate([backs, shapes])[order]
            colors, owners = np.concatenate([back_colors, colors])[order], owners[order]
            self._write_counts(piles)
        self._place(self._discs, shapes, piles.centres[owners])
        self._discs.set(facecolor=colors, alpha=FAINT_OPACITY if self._faint else None)

    def mark_wrong(self, wrong: Array) -> None:
        """Draw a rim along each slice, as long as the share of the pile that is wrong in it."""
        piles, wedges = self._piles, self._wedges
        rows = (self._weights * wrong)[piles.owners >= 0]
        shares = np.bincount(wedges.of_point, rows, len(wedges.piles)) / piles.counts[wedges.piles]
        some = shares > 0
        centres, radii = piles.centres[wedges.piles[some]], piles.radii[wedges.piles[some]]
        # One wrong row among thousands still gets a mark.
        sweeps = np.maximum(shares[some], _SHORTEST_RIM / radii)
        rims = arcs(radii + _RIM_GAP + self._rim_width / 2, wedges.starts[some], sweeps)
        self._place(self._rims, rims, centres, closed=False)

    def _write_counts(self, piles: Piles) -> None:
        """Write the count in each pile that has room for it, unless a smaller pile covers it."""
        look = self._look
        counted, holes = list[int](), list[float]()
        for index in np.flatnonzero(_LARGEST_HOLE * piles.radii > look.smallest / 2).tolist():
            centre, radius = piles.centres[index], piles.radii[index]
            text = _count_text(round(piles.counts[index]))
            reach = np.hypot(look.width(text, 1), DIGIT_HEIGHT) / 2  # To its corner, at size 1.
            size = np.clip(_USUAL_HOLE * radius // reach, look.smallest, look.text)
            hole = max(size * reach + 1, _SMALLEST_HOLE * radius)
            gaps = np.hypot(*(piles.centres - centre).T) - piles.radii
            if hole > _LARGEST_HOLE * radius or (gaps[index + 1 :] < 0.8 * hole).any():
                continue
            if len(holes) == len(self._counts):
                style: dict[str, Any] = {"ha": "center", "va": "baseline", "color": look.theme.ink}
                self._counts.append(self._ax.text(0, 0, "", zorder=BADGES + 1, **style))
            self._write(self._counts[len(holes)], text, size, centre)
            counted.append(index)
            holes.append(hole)
        for label in self._counts[len(holes) :]:
            reword(label, "")
        self._place(self._holes, _circles(np.array(holes)), piles.centres[counted])

    def _write(self, label: Text, text: str, size: float, centre: Array) -> None:
        """The text starts at the pile's centre, and is shifted to a baseline on a whole pixel."""
        ax = self._ax
        across, up = (np.round(centre - (0, size * DIGIT_HEIGHT / 2)) - centre) / DPI
        label.set_transform(ax.transData + ScaledTranslation(across, up, ax.figure.dpi_scale_trans))
        label.set_position(tuple(self._to_data.transform(centre)))
        label.set_fontsize(size)
        reword(label, text)

    def _shapes(self, **style: Any) -> PolyCollection:
        """An empty collection whose shapes are in points, around offsets in data units."""
        ax = self._ax
        shapes = PolyCollection(
            [], offsets=np.empty((0, 2)), offset_transform=ax.transData, **style
        )
        shapes.set_transform(Affine2D().scale(1 / DPI) + ax.figure.dpi_scale_trans)
        ax.add_collection(shapes, autolim=False)
        shapes.set(snap=False, clip_on=False)
        return shapes

    def _place(
        self, collection: PolyCollection, shapes: Array, centres: Array, closed: bool = True
    ) -> None:
        collection.set_verts(list(shapes), closed)
        collection.set_offsets(self._to_data.transform(centres))


def _circles(radii: Array) -> Array:
    return arcs(radii, np.zeros(len(radii)), np.ones(len(radii)))


def _slices(edges: Array) -> Array:
    """Each arc with the centre put before it, which makes it the outline of a slice."""
    return np.concatenate([np.zeros((len(edges), 1, 2)), edges], axis=1)


def _count_text(count: int) -> str:
    return f"{count:,}" if count < 10_000 else f"{count / 1000:,.0f}k"
