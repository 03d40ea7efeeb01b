"""The points of a plot on the user's Axes. Every mark keeps its shape when the layout changes."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform

from mlpviz.base.arrays import Array
from mlpviz.geometry.piles import Piles, arcs, find_piles, wedges_of
from mlpviz.panels import Frame
from mlpviz.panels.parts.dots import dot_style, interleaved
from mlpviz.panels.parts.pile_discs import count_text
from mlpviz.style import color
from mlpviz.style.slot import BADGES, LINES, POINTS
from mlpviz.style.theme import Swatch

_SMALLEST_COUNT = 6  # In points, as are all measures here.


def draw_points(ax: Axes, frame: Frame) -> list[Line2D]:
    """Draw the points, and give the legend's entries for them."""
    view, points, theme = frame.view, frame.view.points, frame.view.theme
    places, per_pixel = view.places, 72 / ax.figure.dpi
    spots, sides = (
        (ax.transData.transform(places) - ax.bbox.min) * per_pixel,
        np.multiply(ax.bbox.size, per_pixel),
    )
    room = np.minimum(spots, sides - spots).min(axis=1) + 1e-6
    crowding = min(0.07 * np.prod(sides) ** 0.5 / len(places) ** 0.22 / 6, 1.3)
    size = matplotlib.rcParams["lines.markersize"] * max(crowding, 0.4)
    piles = find_piles(spots, points.weights, room, size, 0.18 * sides.min())
    is_single = (room >= 0) & (piles.owners < 0)

    shades, swatches = view.targets.point_groups()
    groups = 2 * shades.astype(int) + (points.is_test & view.picture.hollow)
    for group, rows in interleaved(groups, 3):
        style = dot_style(swatches[group // 2], theme, size, bool(group % 2))
        ax.plot(*places[rows[is_single[rows]]].T, zorder=POINTS, gid="points", **style)
    ring: dict[str, Any] = {"linestyle": "none", "marker": "o", "markerfacecolor": "none"}
    ring |= {"markersize": 1.45 * size + 2, "markeredgecolor": theme.ink, "markeredgewidth": 0.8}
    if frame.wrong.any():
        ax.plot(*places[frame.wrong & is_single].T, zorder=LINES, gid="wrong", **ring)
    if len(piles.counts):
        centres = ax.transData.inverted().transform(piles.centres / per_pixel + ax.bbox.min)
        _draw_piles(ax, frame, piles, centres, groups, swatches)

    keys = [
        Line2D([], [], label=name, **dot_style(s, theme, 6))
        for name, s in view.targets.named_swatches()
    ]
    if view.data.test and view.picture.hollow:
        plain = view.targets.plain_swatch
        keys.append(Line2D([], [], label="test", **dot_style(plain, theme, 6, hollow=True)))
    return keys + ([Line2D([], [], label="wrong", **ring)] if frame.wrong.any() else [])


def _draw_piles(
    ax: Axes, frame: Frame, piles: Piles, centres: Array, groups: Array, swatches: list[Swatch]
) -> None:
    theme, weights = frame.view.theme, frame.view.points.weights
    wedges = wedges_of(piles, groups, weights)
    radii, middles = piles.radii[wedges.piles], np.zeros((len(wedges.piles), 2))

    def add(shapes: Array, offsets: Array, **style: Any) -> None:
        marks = PathCollection(
            list(map(Path, shapes)), [1], offsets=offsets, offset_transform=ax.transData
        )
        marks.set(transform=IdentityTransform(), zorder=LINES + 0.2, **style)
        ax.add_collection(marks, autolim=False)

    edges = arcs(middles, radii, wedges.starts, wedges.sweeps)
    shades = [
        color.mix(swatches[g // 2].color, theme.background, g % 2 * 0.55) for g in wedges.groups
    ]
    slices = np.concatenate([middles[:, None], edges], axis=1)
    add(slices, centres[wedges.piles], facecolor=shades, linewidth=0, gid="piles")
    if swatches[0].edge:  # In a regression, the shading around a disc may have the same colour.
        add(
            edges,
            centres[wedges.piles],
            facecolor="none",
            linewidth=0.8,
            edgecolor=[swatches[g // 2].edge for g in wedges.groups],
        )
    wrong = np.bincount(wedges.of_point, (weights * frame.wrong)[piles.owners >= 0], len(radii))
    if (some := wrong > 0).any():
        sweeps = np.maximum(wrong / piles.counts[wedges.piles], 0.25 / radii)
        rims = arcs(middles, radii + 1.5, wedges.starts, sweeps)
        add(rims[some], centres[wedges.piles[some]], facecolor="none", edgecolor=theme.ink)
    for (x, y), radius, count in zip(centres, piles.radii, piles.counts, strict=True):
        text = count_text(round(count))
        if (size := min(1.5 * radius / (1 + 0.6 * len(text)), 9)) >= _SMALLEST_COUNT:
            hole = {"boxstyle": "circle,pad=0.1", "facecolor": theme.background, "linewidth": 0}
            label = ax.text(x, y, text, ha="center", va="center", size=size, bbox=hole)
            label.set(color=theme.ink, zorder=BADGES)
