"""Rows that lie on exactly one spot. All measures are pixels."""

from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array

_SAME_SPOT = 1e-9  # As a share of a pixel, it allows for rounding errors alone.
_SMALLEST_PILE = 1.3  # In dots.
_ARC_POINTS = 61  # The corners of a triangle, a square or a star all fall on these.


class Piles(NamedTuple):
    """The piles of a panel, in drawing order. `owners` has each point's pile, or -1."""

    owners: Array
    centres: Array  # (piles, 2)
    counts: Array
    radii: Array


class Wedges(NamedTuple):
    """The wedges of all piles, one for each group of points. Angles are shares of a turn."""

    of_point: Array  # Each piled point's wedge.
    piles: Array
    groups: Array
    starts: Array
    sweeps: Array


def find_piles(pixels: Array, weights: Array, room: Array, dot: float, largest: float) -> Piles:
    """Each point stands for `weights` rows, and lies `room` inside the panel's edge.

    `dot` and `largest` are the diameters of a single point and of the largest pile.
    """
    is_inside, owners = room >= 0, np.full(len(pixels), -1)
    keys = np.round(pixels[is_inside] / _SAME_SPOT) @ (1, 1j)
    _, firsts, spots = np.unique(keys, return_index=True, return_inverse=True)
    sizes = np.bincount(spots, weights[is_inside])
    piled = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1.5)]
    if not len(piled):
        return Piles(owners, np.empty((0, 2)), np.empty(0), np.empty(0))
    ranks = np.full(len(sizes), -1)
    ranks[piled] = np.arange(len(piled))
    owners[is_inside] = ranks[spots]
    places, counts = pixels[is_inside][firsts], sizes[piled]

    # Piles keep clear of each other and of the edge, unless that leaves them too small to read.
    gaps = _nearest_gaps(places[piled])
    least = dot * (2 if gaps.min() > np.median(gaps) / 2 else 3.6)  # On a lattice, or scattered.
    by_edge = (1.7 * room[is_inside][firsts][piled] * np.sqrt(counts[0] / counts)).min()
    largest = min(max(min(0.8 * float(np.median(gaps)), by_edge), least), largest)
    return Piles(owners, places[piled], counts, _radii(counts, dot, largest))


def wedges_of(piles: Piles, groups: Array, weights: Array) -> Wedges:
    piled, span = piles.owners >= 0, groups.max() + 1
    keys, of_point = np.unique(piles.owners[piled] * span + groups[piled], return_inverse=True)
    owners, found = np.divmod(keys, span)
    sweeps = np.bincount(of_point, weights[piled]) / piles.counts[owners]
    return Wedges(of_point, owners, found, sweeps.cumsum() - sweeps - owners, sweeps)


def arcs(outlines: Array, starts: Array, sweeps: Array) -> Array:
    """The (arcs, points, 2) places along a part of each outline, as shares of its length.

    `outlines` has a row of evenly spaced places, as x + iy, for each closed outline.
    """
    last = outlines.shape[1] - 1
    along = (starts[:, None] + sweeps[:, None] * np.linspace(0, 1, _ARC_POINTS)).clip(0, 1) * last
    before = np.minimum(along.astype(int), last - 1)
    first, second = (np.take_along_axis(outlines, before + step, axis=1) for step in (0, 1))
    places = first + (second - first) * (along - before)
    return np.stack([places.real, places.imag], axis=-1)


def _nearest_gaps(centres: Array) -> Array:
    """The distance from each of the largest piles to its nearest neighbour."""
    gaps = np.abs((centres[:200, None] - centres) @ (1, 1j))
    return np.asarray(np.where(gaps > 0, gaps, 1e9).min(axis=1))


def _radii(counts: Array, dot: float, largest: float) -> Array:
    """Areas go with the counts, above a least size."""
    per_row = min(dot, largest / np.sqrt(counts.max()))
    return np.asarray(np.maximum(per_row * np.sqrt(counts), _SMALLEST_PILE * dot) / 2)
