"""A pile of rows as one large mark, with its count, and an outline where it is wrong."""

from collections.abc import Sequence
from functools import cache
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.markers import MarkerStyle
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform

from mlpviz.base.arrays import Array
from mlpviz.geometry.piles import Piles, arcs, wedges_of
from mlpviz.style.color import Color, contrast
from mlpviz.style.look import Look
from mlpviz.style.measures import DIGIT_HEIGHT
from mlpviz.style.slot import BADGES, LINES, POINTS, reword
from mlpviz.style.text import BOLD, DPI
from mlpviz.style.theme import Swatch

FAINT_OPACITY = 0.62
_COUNT_REACH = 0.7  # How far a count may reach from the middle of a disc, as a share of its radius.
_OUTLINE_WIDTH = 1
_RIM_GAP = 1  # Between a disc and its rim.
_OUTLINE_POINTS = 121
_SHORTEST_RIM = 0.25  # Divided by the radius, it is a share of a turn: an arc of about 1.5 pixels.


def data_to_points(ax: Axes) -> Transform:
    """Where data lies on the figure as it stands, in points. In a Scene, a point is a pixel."""
    return cast(Transform, (ax.transData + Affine2D().scale(DPI / ax.figure.dpi)).frozen())


class PileDiscs:
    """The discs of a panel's piles. `groups` gives each point's index in `swatches`.

    A pile of one class has that class's marker shape. A pile of several is round, with a slice for
    each. A `faint` disc has no count.

    Like a marker, each disc has its centre in data units and its shape in points. So it stays
    round and in its place if the axes are resized or zoomed afterwards.
    """

    def __init__(
        self,
        ax: Axes,
        look: Look,
        groups: Array,
        weights: Array,
        swatches: Sequence[Swatch],
        dot: float,
        faint: bool,
    ) -> None:
        self._ax, self._look, self._groups, self._weights = ax, look, groups, weights
        self._colors, self._faint = np.array([swatch.color for swatch in swatches]), faint
        self._edges = np.array([swatch.edge or look.theme.background for swatch in swatches])
        self._markers = np.array([_outline(s.marker) * s.marker_scale for s in swatches])
        self._to_data = data_to_points(ax).inverted()
        # Single points lie on top, so that a disc hides no row that it does not count.
        self._discs = self._shapes(linewidths=0, zorder=POINTS - 0.1, label="piles")
        self._discs.set_clip_on(faint)
        self._rim_width = float(np.clip(0.2 * dot, 1.2, 3.5 * max(look.unit, 0.5)))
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
        commonest = wedges.groups[np.lexsort((-wedges.sweeps, owners))][
            np.unique(owners, return_index=True)[1]
        ]
        is_pure = np.bincount(owners) == 1
        self._outlines = np.where(is_pure[:, None], self._markers[commonest], _outline("o"))
        shapes = _slices(self._arcs(owners, 0, wedges.starts, wedges.sweeps))
        if not self._faint:
            # A larger disc under each pile separates it from the shading and from other piles.
            every = np.arange(len(piles.counts))
            backs = _slices(self._arcs(every, _OUTLINE_WIDTH, np.zeros(1), np.ones(1)))
            back_colors, owners = self._edges[commonest], np.append(every, owners)
            order = np.argsort(owners, kind="stable")
            shapes = np.concatenate([backs, shapes])[order]
            colors, owners = np.concatenate([back_colors, colors])[order], owners[order]
            self._write_counts(piles, commonest)
        self._place(self._discs, shapes, piles.centres[owners])
        self._discs.set(facecolor=colors, alpha=FAINT_OPACITY if self._faint else None)

    def mark_wrong(self, wrong: Array) -> None:
        """Draw a rim along each slice, as long as the share of the pile that is wrong in it."""
        piles, wedges = self._piles, self._wedges
        rows = (self._weights * wrong)[piles.owners >= 0]
        shares = np.bincount(wedges.of_point, rows, len(wedges.piles)) / piles.counts[wedges.piles]
        some = shares > 0
        owners = wedges.piles[some]
        # One wrong row among thousands still gets a mark.
        sweeps = np.maximum(shares[some], _SHORTEST_RIM / piles.radii[owners])
        rims = self._arcs(owners, _RIM_GAP + self._rim_width / 2, wedges.starts[some], sweeps)
        self._place(self._rims, rims, piles.centres[owners], closed=False)

    def _arcs(self, owners: Array, beyond: float, starts: Array, sweeps: Array) -> Array:
        """Parts of these piles' outlines, moved outwards by `beyond`."""
        outlines = self._outlines[owners]
        radii = self._piles.radii[owners] + beyond / np.abs(outlines).min(axis=1)
        return arcs(outlines * radii[:, None], starts, sweeps)

    def _write_counts(self, piles: Piles, groups: Array) -> None:
        """Write the count in each pile that has room for it, unless a smaller pile covers it."""
        look, written = self._look, 0
        rooms = piles.radii * np.minimum(np.abs(self._outlines).min(axis=1) * 1.1, _COUNT_REACH)
        for index in np.flatnonzero(rooms > look.smallest / 3).tolist():
            centre, text = piles.centres[index], _count_text(round(piles.counts[index]))
            reach = np.hypot(look.width(text, 1, True), DIGIT_HEIGHT) / 2  # To a corner, at size 1.
            size = min(rooms[index] // reach, look.text)
            gaps = np.hypot(*(piles.centres - centre).T) - piles.radii
            if size < look.smallest or (gaps[index + 1 :] < size * reach).any():
                continue
            if written == len(self._counts):
                style: dict[str, Any] = {"ha": "center", "va": "baseline", "weight": BOLD}
                self._counts.append(self._ax.text(0, 0, "", zorder=BADGES + 1, **style))
            self._counts[written].set_color(_count_color(look, tuple(self._colors[groups[index]])))
            self._write(self._counts[written], text, size, centre)
            written += 1
        for label in self._counts[written:]:
            reword(label, "")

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


@cache
def _outline(marker: str) -> Array:
    """Evenly spaced places around a marker whose radius is 1, clockwise, as x + iy."""
    if marker == "o":
        return np.asarray(1j * np.exp(-2j * np.pi * np.linspace(0, 1, _OUTLINE_POINTS)))
    style = MarkerStyle(marker)
    corners = np.asarray(style.get_path().to_polygons(style.get_transform())[0]) @ (2, 2j)
    corners = corners[::-1] - corners[:-1].mean()
    along = np.append(0, np.abs(np.diff(corners)).cumsum())
    return np.asarray(np.interp(np.linspace(0, along[-1], _OUTLINE_POINTS), along, corners))


def _count_color(look: Look, disc: Color) -> Color:
    """The background's colour where that can be read on the disc, since it suits every slice."""
    theme = look.theme
    return theme.background if contrast(theme.background, disc) > 3 else theme.against(disc)


def _slices(edges: Array) -> Array:
    """Each arc with the centre put before it, which makes it the outline of a slice."""
    return np.concatenate([np.zeros((len(edges), 1, 2)), edges], axis=1)


def _count_text(count: int) -> str:
    return f"{count:,}" if count < 10_000 else f"{count / 1000:,.0f}k"
