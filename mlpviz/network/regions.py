"""The exact linear pieces of a network of ReLU, leaky ReLU or step neurons, on a plane."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.network.activations import activation

_FIRST_ROOM = 4_096  # Cells. The room grows eightfold until they fit.
_SLANT = (0.754877666, 0.569840291)  # No two edges of a tidy pattern line up along this.


class Regions:
    """Convex polygons that tile a rectangle. `polygons` has the corners of each, anticlockwise.

    `corners` holds them all in one array, piece i from row `starts[i]`, with the rectangle as the
    unit square. Columns after the first two hold values that are linear on each piece. An edge has
    the number of the corner at which it starts.
    """

    def __init__(
        self, corners: Array, starts: Array, limits: Sequence[float] = (0, 1, 0, 1)
    ) -> None:
        self.corners, self.starts, self.limits = corners, starts, limits

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __repr__(self) -> str:
        return f"<Regions: {len(self):,} linear {'piece' if len(self) == 1 else 'pieces'}>"

    @cached_property
    def polygons(self) -> list[Array]:
        """The triangles first, and so on: rows of one array are the quickest arrays to make."""
        from mlpviz.network.cutting import by_corner_count

        places, tally = by_corner_count(self.corners, self.starts, *map(float, self.limits))
        polygons: list[Array] = []
        for count, many in enumerate(tally.tolist()):
            polygons.extend(places[: count * many].reshape(many, count, 2))
            places = places[count * many :]
        return polygons

    @cached_property
    def centres(self) -> Array:
        totals = np.add.reduceat(self.corners[:, :2], self.starts[:-1])
        return np.asarray(totals / np.diff(self.starts)[:, None])

    @cached_property
    def owners(self) -> Array:
        """The polygon of each edge."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @cached_property
    def following(self) -> Array:
        """The next edge of the same polygon."""
        following = np.arange(1, len(self.corners) + 1)
        following[self.starts[1:] - 1] = self.starts[:-1]
        return following

    @cached_property
    def twins(self) -> Array:
        """The same edge in the neighbouring polygon, or -1 on the border."""
        from mlpviz.network.cutting import twin_edges

        along = self.corners[:, :2] @ _SLANT
        middles = along + along[self.following]
        return twin_edges(middles, np.argsort(middles))

    def by_winner(self, scores: Array) -> tuple[Regions, Array, Array]:
        """Cut where the largest of these scores at the corners changes.

        It gives the parts, the winner on each, and the piece that each came from.
        """
        from mlpviz.network.cutting import cut_by_winner

        corners, own = np.hstack([self.corners, scores]), self.corners.shape[1]
        room = 2 * len(corners) + 8 * scores.shape[1]
        while True:
            kept = np.empty((room, corners.shape[1]))
            starts, origins = np.empty(room + 1, np.int64), np.empty((room, 2), np.int64)
            if (count := cut_by_winner(corners, self.starts, own, kept, starts, origins)) >= 0:
                parts = Regions(kept[: starts[count], :own], starts[: count + 1], self.limits)
                return parts, origins[:count, 0], origins[:count, 1]
            room *= 4


def up_to_step(activations: Sequence[str]) -> Sequence[str]:
    """The layers that can cut the plane. Behind a step layer, any are constant on each piece."""
    return activations[: activations.index("step") + 1] if "step" in activations else activations


def is_piecewise(activations: Sequence[str]) -> bool:
    """Whether these layers are linear on each piece."""
    names = {*up_to_step(activations)} - {"step"}
    return all(activation(name).piecewise_linear for name in names)


def linear_regions(
    layers: Sequence[tuple[Array, Array]],
    activations: Sequence[str],
    limits: Sequence[float],
    most: int,
) -> Regions | None:
    """The pieces of the unit square, or None if there are more than `most`.

    `layers` are weights and biases, and the first takes a place in the square. If there
    is one more layer than `activations`, the corners get its sums, unless it follows a step.
    """
    from mlpviz.network.cutting import cut_square

    activations = up_to_step(activations)
    layers = layers[: len(activations) + ("step" not in activations)]
    sizes = [2, *(len(biases) for _, biases in layers), 0]
    sizes = sizes[: len(activations) + 2]
    leaks = np.array([1.0 if name == "linear" else activation(name).leak for name in activations])
    given = np.concatenate(list(chain(*layers)), axis=None), np.array(sizes), leaks
    room = min(max(_FIRST_ROOM, sum(sizes) ** 2), most)
    while True:
        corners, starts = np.empty((4 * room, 2 + sizes[-1])), np.empty(room + 1, np.int64)
        if (count := cut_square(*given, corners, starts)) >= 0:
            return Regions(corners[: starts[count]], starts[: count + 1], limits)
        if room == most:
            return None
        room = min(8 * room, most)
