"""Where a morph draws things at each stage, which is input space or one hidden layer.

Places are in the unit square, which is the morph's panel.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import NO_LINE, Area, grid_lines
from mlpviz.geometry.fields import Field
from mlpviz.geometry.projections import Projection
from mlpviz.panels import View
from mlpviz.panels.hidden_space import keeps_a_sheet, layer_space

_MARGIN = 0.09
_FIELD_SHAPE = (120, 120)
_NUDGE = 1e-7  # Far less than a pixel, and enough that two different rows are never on one spot.
_LEAST_SPAN = 1e-6  # As a share of the places' size.
# The eight ways to turn or mirror a square.
_TURNS = [np.diag(signs)[::order] for signs in product((1, -1), repeat=2) for order in (1, -1)]

Track = list[Array]  # The places of the same things at each stage.


class Move(NamedTuple):
    """A moment of the film: the stage that is being left, and the share of the way to the next."""

    stage: int
    share: float

    def along(self, track: Sequence[Array]) -> Array:
        before, after = track[self.stage : self.stage + 2]
        return np.asarray(before + self.share * (after - before))


class ShadedSheet(NamedTuple):
    """A plane with each class's area, the boundary and a mesh, and the stages that show it."""

    areas: list[tuple[Track, Array]]  # With the path codes of each area's outline.
    boundary: Track
    mesh: Track
    is_shown: list[bool]


class Stages:
    """The tracks of the points, and of the sheets under them."""

    def __init__(self, view: View) -> None:
        self._view, self._frame, depth = view, view.frame(-1), len(view.hidden)
        self._spaces = [layer_space(view, layer, has_cube=False) for layer in range(depth)]
        self._fits = [self._fit(view.places)]
        self.points = [self._fits[0](view.places)]
        for space in self._spaces:
            places = _with_gaps_of(view.places, space.project(self._frame.values(space.layer)))
            # Of the ways to turn a layer's view, the best is that in which the points move least.
            turned = [self._fit(places, turn) for turn in _TURNS]
            fit = min(
                turned, key=lambda own: float(np.nansum((own(places) - self.points[-1]) ** 2))
            )
            self._fits.append(fit)
            self.points.append(fit(places))

        # Equal rows share one track. All others are kept apart, so that piles never come or go.
        rows = np.nan_to_num(np.column_stack([view.points.X, view.places]))
        _, firsts, kinds = np.unique(rows, axis=0, return_index=True, return_inverse=True)
        nudges = _NUDGE * np.random.default_rng(0).random((len(firsts), 2))
        self.points = [(places[firsts] + nudges)[kinds.ravel()] for places in self.points]

        is_carried = [view.has_grid, *(keeps_a_sheet(view, layer) for layer in range(depth))]
        self.sheets = [self._input_sheet(is_carried)] if view.has_grid else []
        if not is_carried[-1] and (field := self._spaces[-1].answers(self._frame, _FIELD_SHAPE)):
            self.sheets.append(self._last_sheet(field))

    def fit_at(self, move: Move) -> Projection:
        """The view follows the points, which would otherwise shrink on their way."""
        return self._fit(move.along(self.points))

    def _fit(self, places: Array, turn: Array = _TURNS[0]) -> Projection:
        """The map that makes the points at these places fill the unit square."""
        usual = places[~self._view.is_far]
        low, high = np.nanmin(usual, axis=0), np.nanmax(usual, axis=0)
        # Points that lie on one line are not pulled apart.
        span = np.where(high - low > _LEAST_SPAN * np.abs(high), high - low, 1)
        matrix = np.diag((1 - 2 * _MARGIN) / span) @ turn
        return Projection((low + high) / 2 - np.full(2, 0.5) @ np.linalg.inv(matrix), matrix)

    def _input_sheet(self, is_shown: list[bool]) -> ShadedSheet:
        """Input space itself, carried through the layers."""
        view = self._view

        def carried(places: Array) -> Track:
            if not len(places):
                return [places] * len(self._fits)
            values = self._frame.network.forward(view.plane.lift(np.nan_to_num(places))).values
            flat = [
                _with_gaps_of(places, space.project(values[space.layer])) for space in self._spaces
            ]
            return [fit(own) for fit, own in zip(self._fits, [places, *flat], strict=True)]

        field = self._frame.field(_FIELD_SHAPE, exact=False)
        areas = [(carried(area.vertices), area.codes) for area in self._areas(field)]
        boundary, mesh = view.targets.boundary(field), grid_lines(view.plane.limits)
        return ShadedSheet(areas, carried(boundary), carried(mesh), is_shown)

    def _last_sheet(self, field: Field) -> ShadedSheet:
        """The last layer's own plane, in which the output's boundary is straight."""
        count = len(self._fits)

        def fixed(places: Array) -> Track:
            return [self._fits[-1](places)] * count

        areas = [(fixed(area.vertices), area.codes) for area in self._areas(field)]
        is_shown = [stage == count - 1 for stage in range(count)]
        return ShadedSheet(
            areas, fixed(self._view.targets.boundary(field)), fixed(NO_LINE), is_shown
        )

    def _areas(self, field: Field) -> list[Area]:
        """One for each class. A regression has none."""
        return field.regions() if self._view.targets.has_boundary else []


def _with_gaps_of(original: Array, places: Array) -> Array:
    return np.where(np.isnan(original), np.nan, places)
