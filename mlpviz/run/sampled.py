"""A snapshot without weights: what a model gave on the plotted plane and at the drawn points."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.dataset import Dataset
from mlpviz.data.plane import Plane, input_plane, lda_plane, plane_named
from mlpviz.data.points import Points
from mlpviz.network.network import as_rows, decide

# Takes points in the user's units. Gives (rows, classes) probabilities or (rows, 1) values, and
# each hidden layer's (rows, units) sums, whose sign says whether a unit fires.
Probe = Callable[[Array], tuple[Array, Sequence[Array]]]

OUTPUT_GRID = (128, 160)
NEURON_GRID = (48, 64)
KEPT_NEURONS = 64
_BLOCK_ROWS = 4_096
_HALF_MAX = float(np.finfo(np.float16).max)


@dataclass(frozen=True, eq=False)
class Sites:
    """Where every snapshot of a run is sampled."""

    plane: Plane
    points: Points

    @classmethod
    def of(cls, data: Dataset, plane: tuple[str, ...] | None = None) -> Sites:
        if plane:
            return cls(plane_named(data, plane), Points.drawn(data))
        chosen = lda_plane(data) if data.X.shape[1] > 2 else input_plane(data)
        return cls(chosen, Points.drawn(data))

    @cached_property
    def row_numbers(self) -> dict[bytes, int]:
        return {row.tobytes(): number for number, row in enumerate(self.points.X)}


@dataclass(frozen=True, eq=False)
class Sampled:
    """`hidden` has the layers' true widths; the arrays keep only their first few neurons."""

    sites: Sites
    hidden: list[int]
    activations: tuple[str, ...]  # One for each hidden layer; "linear" where it is not known.
    grid_outputs: Array  # (rows, columns, outputs)
    point_outputs: Array  # (points, outputs)
    grid_sums: Array  # (rows, columns, kept neurons), layer after layer
    point_sums: Array  # (points, kept neurons)

    @classmethod
    def capture(
        cls,
        probe: Probe,
        sites: Sites,
        activations: Sequence[str] = (),
        outputs: Callable[[Array], Array] | None = None,
    ) -> Sampled:
        """`outputs` is a cheaper way to the probe's first result, if there is one."""
        plane = sites.plane
        ask = outputs or (lambda X: probe(X)[0])
        point_outputs, point_sums = probe(sites.points.X)
        hidden = [sums.shape[1] for sums in point_sums]
        grid_outputs = in_blocks(lambda places: ask(plane.lift(places)), plane.grid(OUTPUT_GRID))
        grid_sums = probe(plane.lift(plane.grid(NEURON_GRID)))[1] if hidden else []

        def packed(layers: Sequence[Array], rows: int) -> Array:
            parts = [sums[:, :n] for sums, n in zip(layers, kept_widths(hidden), strict=True)]
            joined = np.hstack([np.empty((rows, 0)), *parts])
            return np.asarray(np.clip(joined, -_HALF_MAX, _HALF_MAX), dtype=np.float16)

        return cls(
            sites,
            hidden,
            tuple(activations) or ("linear",) * len(hidden),
            np.array(grid_outputs, dtype=np.float32).reshape(*OUTPUT_GRID, -1),
            np.array(point_outputs, dtype=np.float32),
            packed(grid_sums, NEURON_GRID[0] * NEURON_GRID[1]).reshape(*NEURON_GRID, -1),
            packed(point_sums, len(sites.points)),
        )

    @property
    def features(self) -> int:
        return len(self.sites.plane.origin)

    @property
    def class_count(self) -> int:
        return 0 if self.point_outputs.shape[1] == 1 else int(self.point_outputs.shape[1])

    @property
    def parameter_count(self) -> int:
        """The number of stored values, which stands in for weights where memory is counted."""
        arrays = (self.grid_outputs, self.point_outputs, self.grid_sums, self.point_sums)
        return sum(array.nbytes for array in arrays) // 8

    def by_layer(self, sums: Array) -> list[Array]:
        """Split `grid_sums` or `point_sums` into the layers."""
        ends = np.cumsum(kept_widths(self.hidden), dtype=int)
        return np.split(sums.astype(np.float32), ends, axis=-1)[:-1]

    def outputs(self, X: Any) -> Array:
        """The recorded outputs. They exist only for the recorded rows, and are never guessed."""
        numbers = [self.sites.row_numbers.get(row.tobytes()) for row in as_rows(X, self.features)]
        if None in numbers:
            raise MlpvizError(
                "This snapshot holds sampled values, not weights, so it knows only the "
                f"{len(self.sites.points):,} rows that are drawn. Ask your own model for others."
            )
        return np.asarray(self.point_outputs[np.array(numbers, dtype=int)], dtype=np.float64)

    predict_proba = outputs

    def predict(self, X: Any) -> Array:
        return decide(self.outputs(X))

    def __repr__(self) -> str:
        return f"<Sampled values at {len(self.sites.points):,} points and on a grid>"


def in_blocks(function: Callable[[Array], Array], rows: Array) -> Array:
    """Ask about a few rows at a time, so that wide data and wide layers fit in memory."""
    starts = range(0, len(rows), _BLOCK_ROWS)
    return np.concatenate([function(rows[start : start + _BLOCK_ROWS]) for start in starts])


def kept_widths(hidden: Sequence[int]) -> list[int]:
    return [min(width, max(KEPT_NEURONS // len(hidden), 1)) for width in hidden]
