"""One snapshot's values across a plane, and the lines and regions that they trace."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from mlpviz.base.arrays import Array
from mlpviz.data.plane import Plane, stretched
from mlpviz.network.network import top_two, undecided
from mlpviz.panels.mesh import NO_AREA, NO_LINE, Cells, Grid, joined


class Values(NamedTuple):
    """Arrays with one row for each place."""

    sums: list[Array]  # For each hidden layer, (places, units).
    outputs: Array  # (places, classes) probabilities, or (places, 1) values.
    scores: Array  # Ranks the classes as `outputs` does, but never flattens out.


class Field:
    """Values at each of `mesh.places`. Lines and areas are in the plane's units.

    `probe` gives the values anywhere, where the grid alone would misplace the boundary.
    """

    def __init__(
        self,
        plane: Plane,
        mesh: Grid | Cells,
        values: Values,
        probe: Callable[[Array], Values] | None = None,
    ) -> None:
        self.plane, self.mesh, self._probe = plane, mesh, probe
        self.sums, self.outputs, self._scores = values

    def outline(self, values: Array) -> Array:
        """Where the values cross 0, with NaN between the pieces."""
        return self._in_units(self.mesh.outline(values))

    def area(self, values: Array) -> Path:
        """Where the values are above 0."""
        path = self.mesh.area(values)
        return Path(self._in_units(np.asarray(path.vertices)), path.codes)

    def boundary(self) -> Array:
        """The line between the classes. The first class's edges are all some other's too."""
        if self._is_undecided:
            return NO_LINE
        lines = [self.mesh.outline(lead) for lead in self._leads[1:]]
        return self._in_units(joined(self._sharpened(lines, first_class=1)))

    def regions(self) -> list[Path]:
        """Where each class wins."""
        if self._is_undecided:
            return [NO_AREA] * self.outputs.shape[1]
        paths = [self.mesh.area(lead) for lead in self._leads]
        edges = self._sharpened([np.asarray(path.vertices) for path in paths], first_class=0)
        return [Path(self._in_units(edge), p.codes) for edge, p in zip(edges, paths, strict=True)]

    @cached_property
    def _is_undecided(self) -> bool:
        """Where no class leads anywhere, a boundary would only trace rounding errors."""
        return bool(undecided(self.outputs[::97]).all() and undecided(self.outputs).all())

    @cached_property
    def _leads(self) -> Array:
        return _leads_in(self._scores)

    def _sharpened(self, lines: list[Array], first_class: int) -> list[Array]:
        """Each class's line, with its points moved to where the class truly takes the lead."""
        probe, lengths = self._probe, [len(line) for line in lines]
        if probe is None or not isinstance(self.mesh, Grid) or not sum(lengths):
            return lines
        owners = np.repeat(np.arange(len(lines)) + first_class, lengths)

        def lead_at(places: Array, which: Array) -> Array:
            return np.asarray(
                _leads_in(probe(places).scores)[owners[which], np.arange(len(places))]
            )

        return np.split(self.mesh.refined(np.concatenate(lines), lead_at), np.cumsum(lengths)[:-1])

    def _in_units(self, unit_places: Array) -> Array:
        return stretched(unit_places, self.plane.limits)


def _leads_in(scores: Array) -> Array:
    """(classes, places): how far each class is ahead of its best rival."""
    rows = scores.T
    if len(rows) == 2:
        return np.asarray(rows - rows[::-1])
    best, second = top_two(rows)
    return np.asarray(rows - np.where(rows == best, second, best))
