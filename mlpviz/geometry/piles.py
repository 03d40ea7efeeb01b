"""Points that lie on one spot, and the outlines of rings that overlap. All measures are pixels."""

from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array

_SAME_SPOT = 1e-4
_NEARLY_SAME_SPOT = 0.25  # In dots.
_LEAST_SHARE = 0.04  # Of all rows, for points that nearly coincide to count as a pile.
_SMALLEST_PILE = 1.3  # In dots.
_PILE_REACH = 1.7  # In radii. Another pile this near would overlap by much.
_GROWTH_STEPS = 3
_RING = np.exp(2j * np.pi * np.linspace(0, 1, 25))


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
    pixels, weights = np.where(room[:, None] >= 0, pixels, -1e4), weights * (room >= 0)
    spots, counts = _cells(pixels, weights, _SAME_SPOT)
    near, near_counts = _cells(pixels, weights, _NEARLY_SAME_SPOT * dot)
    is_dense = near_counts[near] >= max(1.5, _LEAST_SHARE * weights.sum())
    sizes = np.where(is_dense, near_counts[near], counts[spots])
    is_piled, owners = sizes > 1.5, np.full(len(pixels), -1)
    if not is_piled.any():
        return Piles(owners, np.empty((0, 2)), np.empty(0), np.empty(0))

    keys = np.where(is_dense, -1 - near, spots)
    seeds = np.flatnonzero(is_piled)[np.unique(keys[is_piled], return_index=True)[1]]
    seeds = seeds[np.argsort(-sizes[seeds], kind="stable")]
    # Piles keep clear of each other and of the edge, unless that leaves them too small to read.
    gaps = _nearest_gaps(pixels[seeds])
    least = dot * (2 if gaps.min() > np.median(gaps) / 2 else 3.6)  # On a lattice, or scattered.
    by_edge = (1.7 * room[seeds] * np.sqrt(sizes[seeds[0]] / sizes[seeds])).min()
    largest = min(max(min(0.8 * float(np.median(gaps)), by_edge), least), largest)

    # A pile takes in whatever it would cover, and grows by that.
    places, reaches = pixels @ (1, 1j), np.where(is_piled, _PILE_REACH, 1)
    grown = sizes[seeds]
    for _ in range(_GROWTH_STEPS):
        owners[:], kept = -1, list[int]()
        for index, radius in enumerate(_radii(grown, dot, largest)):
            if owners[seeds[index]] < 0:
                is_covered = np.abs(places - places[seeds[index]]) < radius * reaches
                owners[(owners < 0) & is_covered] = len(kept)
                kept.append(index)
        counts = np.bincount(owners[owners >= 0], weights[owners >= 0])
        if np.allclose(counts, grown[kept]):
            break
        grown[kept] = counts
    return Piles(owners, pixels[seeds[kept]], counts, _radii(counts, dot, largest))


def wedges_of(piles: Piles, groups: Array, weights: Array) -> Wedges:
    piled, span = piles.owners >= 0, groups.max() + 1
    keys, of_point = np.unique(piles.owners[piled] * span + groups[piled], return_inverse=True)
    owners, found = np.divmod(keys, span)
    sweeps = np.bincount(of_point, weights[piled]) / piles.counts[owners]
    return Wedges(of_point, owners, found, sweeps.cumsum() - sweeps - owners, sweeps)


def arcs(radii: Array, starts: Array, sweeps: Array) -> Array:
    """The (arcs, points, 2) places along arcs around the origin, clockwise from the top."""
    angles = 2 * np.pi * (starts[:, None] + sweeps[:, None] * np.linspace(0, 1, 41))
    offsets = np.stack([np.sin(angles), np.cos(angles)], axis=-1)
    return np.asarray(radii[:, None, None] * offsets)


def joined_rings(centres: Array, radius: float) -> tuple[Array, Array]:
    """Which rings touch no other, and one line round the rest, without the parts that overlap."""
    if len(centres) < 2:
        return np.arange(len(centres)), np.empty((0, 2))
    # A ring almost on top of another adds nothing to their outline.
    kept = np.unique(np.round(centres / (0.4 * radius)) @ (1, 1e6), return_index=True)[1]
    corner = centres.min(axis=0) - radius - 2
    width, height = (centres.max(axis=0) + radius + 3 - corner).astype(int)
    middles, reach = (centres[kept] - corner) @ (1, 1j), int(radius)

    def indices(places: Array) -> Array:
        return np.asarray(places.imag.round() * width + places.real.round(), dtype=np.intp)

    across, up = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    disc = (up * width + across)[np.hypot(across, up) < radius - 1.45]
    covered = np.zeros(width * height, dtype=bool)
    covered[indices(middles)[:, None] + disc] = True
    rings = middles[:, None] + radius * _RING
    hidden = covered[indices(rings)]
    touching = hidden.any(axis=1)
    rings = np.where(hidden, np.nan, rings)[touching & ~hidden.all(axis=1)]
    line = np.column_stack([rings, np.full(len(rings), np.nan)]).ravel()
    return np.sort(kept[~touching]), np.column_stack([line.real, line.imag]) + corner


def _cells(pixels: Array, weights: Array, side: float) -> tuple[Array, Array]:
    """Each point's cell in a grid, and the rows in each cell."""
    across, up = np.round(pixels / side).astype(np.int64).T
    cells = np.unique(across * 2**30 + up, return_inverse=True)[1]
    return cells, np.bincount(cells, weights)


def _nearest_gaps(centres: Array) -> Array:
    """The distance from each of the largest piles to its nearest neighbour."""
    gaps = np.abs((centres[:200, None] - centres) @ (1, 1j))
    return np.asarray(np.where(gaps > 0, gaps, 1e9).min(axis=1))


def _radii(counts: Array, dot: float, largest: float) -> Array:
    """Areas go with the counts, above a least size."""
    per_row = min(dot, largest / np.sqrt(counts.max()))
    return np.asarray(np.maximum(per_row * np.sqrt(counts), _SMALLEST_PILE * dot) / 2)
