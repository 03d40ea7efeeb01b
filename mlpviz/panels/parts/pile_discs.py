"""A pile of points as a disc, sliced by class, with its count and a rim where it is wrong."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import joined
from mlpviz.geometry.piles import Piles, arcs, wedges_of
from mlpviz.panels.parts.axes import empty_line
from mlpviz.style.color import Color
from mlpviz.style.look import SMALLEST_TEXT
from mlpviz.style.slot import BADGES, LINES, POINTS, Slot, reword

_USUAL_HOLE, _LARGEST_HOLE = 0.6, 0.76  # The share of the radius that a count may take.


class PileDiscs:
    """The discs of a panel's piles. `groups` gives each point's place in `colors`.

    `edges` has an outline for each of those colours. A `faint` disc has no count.
    """

    def __init__(
        self,
        ax: Axes,
        slot: Slot,
        groups: Array,
        weights: Array,
        colors: Sequence[Color],
        edges: Sequence[Color],
        dot: float,
        faint: bool,
    ) -> None:
        self._ax, self._slot, self._groups, self._weights = ax, slot, groups, weights
        self._colors, self._edges, self._faint = np.array(colors), np.array(edges), faint
        self._to_data = Affine2D(ax.transData.get_matrix()).inverted()
        # A line across a disc would pass for a rim.
        theme, above = slot.look.theme, POINTS if faint else LINES + 0.2
        self._discs = PolyCollection([], linewidths=0, zorder=above, label="piles")
        self._holes = PolyCollection([], linewidths=0, zorder=BADGES - 0.1)
        self._holes.set_facecolor(theme.background)
        for collection in (self._discs, self._holes):
            ax.add_collection(collection, autolim=False)
            collection.set(snap=False, clip_on=faint)
        self._rim_width = float(np.clip(0.28 * dot, 1.5, 4.5 * max(slot.look.unit, 0.5)))
        self._rims = empty_line(
            ax, theme.ink, self._rim_width, LINES + 0.3, solid_capstyle="butt", label="wrong share"
        )
        self._rims.set_clip_on(False)
        self._counts: list[Text] = []

    def show(self, piles: Piles) -> None:
        self._piles = piles
        self._wedges = wedges = wedges_of(piles, self._groups, self._weights)
        centres, radii = piles.centres[wedges.piles], piles.radii[wedges.piles]
        edges = arcs(centres, radii, wedges.starts, wedges.sweeps)
        shapes = np.concatenate([centres[:, None], edges], axis=1)
        colors = self._colors[wedges.groups]
        if not self._faint:
            # A larger disc under each pile parts it from the shading and from other piles.
            backs = _circles(piles.centres, piles.radii + 1)
            shapes = np.concatenate([np.concatenate([backs[:, :1], backs], axis=1), shapes])
            plain = self._edges[wedges.groups[np.unique(wedges.piles, return_index=True)[1]]]
            order = np.argsort(np.append(np.arange(len(backs)), wedges.piles), kind="stable")
            shapes, colors = shapes[order], np.concatenate([plain, colors])[order]
            self._write_counts(piles)
        self._discs.set_verts(list(self._in_data_units(shapes)))
        self._discs.set(facecolor=colors, alpha=0.62 if self._faint else None)

    def mark_wrong(self, wrong: Array) -> None:
        piles, wedges = self._piles, self._wedges
        rows = (self._weights * wrong)[piles.owners >= 0]
        shares = np.bincount(wedges.of_point, rows, len(wedges.piles)) / piles.counts[wedges.piles]
        some = shares > 0
        centres, radii = piles.centres[wedges.piles[some]], piles.radii[wedges.piles[some]]
        # One wrong row among thousands still gets a mark.
        sweeps = np.maximum(shares[some], 0.25 / radii)
        rims = arcs(centres, radii + 1.5 + self._rim_width / 2, wedges.starts[some], sweeps)
        self._rims.set_data(joined(list(self._in_data_units(rims))).T)

    def _write_counts(self, piles: Piles) -> None:
        """In each pile that has room for its count, and whose middle no smaller pile covers."""
        slot, look = self._slot, self._slot.look
        holes: list[tuple[float, float, float]] = []
        for index in np.flatnonzero(_LARGEST_HOLE * piles.radii > 0.5 * SMALLEST_TEXT).tolist():
            (x, y), radius = piles.centres[index], piles.radii[index]
            text = count_text(round(piles.counts[index]))
            reach = np.hypot(look.width(text, 1), 0.73) / 2  # From the middle, at size 1.
            size = np.clip(_USUAL_HOLE * radius // reach, SMALLEST_TEXT, look.text)
            hole = max(size * reach + 1, 0.45 * radius)
            gaps = np.hypot(*(piles.centres - (x, y)).T) - piles.radii
            if hole > _LARGEST_HOLE * radius or (gaps[index + 1 :] < 0.8 * hole).any():
                continue
            if len(holes) == len(self._counts):
                self._counts.append(slot.write_centred(0, 0, ax=self._ax))
            label = self._counts[len(holes)]
            label.set_fontsize(size)
            reword(label, text)
            slot.centre(label, x, slot.figure.bbox.height - y)
            holes.append((x, y, hole))
        for label in self._counts[len(holes) :]:
            reword(label, "")
        found = np.reshape(holes, (-1, 3))
        self._holes.set_verts(list(self._in_data_units(_circles(found[:, :2], found[:, 2]))))

    def _in_data_units(self, pixels: Array) -> Array:
        return np.asarray(self._to_data.transform(pixels.reshape(-1, 2))).reshape(pixels.shape)


def _circles(centres: Array, radii: Array) -> Array:
    return arcs(centres, radii, np.zeros(len(radii)), np.ones(len(radii)))


def count_text(count: int) -> str:
    return f"{count:,}" if count < 10_000 else f"{count / 1000:,.0f}k"
