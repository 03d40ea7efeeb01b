"""For a numeric target: which charts to draw, of which rows, against which column."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.panels.table.columns import ranked_columns
from mlpviz.panels.table.lanes import Lanes, lanes_of, same_rows, split_of
from mlpviz.panels.view import View
from mlpviz.run.importance import correlations, importance

_MOST_FACETS = 3  # Unless the user chose the columns.
_SECOND_SHARE = 0.1  # A second column must matter at least this much, compared with the first.
_TRIED_COLUMNS = 4


class Facet(NamedTuple):
    """One chart: these points against this column."""

    titles: Sequence[str]  # Three wordings, from the fullest to the shortest.
    points: Array
    column: int


def facets_of(view: View, group_by: Sequence[str] | None) -> list[Facet]:
    """A chart for each value of a leading column with few values, or else one for each of two.

    Runs on the same rows share their charts.
    """
    first = same_rows(view)[0]
    return first.cached(("facets", group_by), lambda: _choose(first, group_by))


def of_all_rows(view: View, columns: Sequence[int]) -> list[Facet]:
    return [Facet(["", "", ""], np.arange(len(view.points)), column) for column in columns]


def _choose(view: View, group_by: Sequence[str] | None) -> list[Facet]:
    columns, amounts = ranked_columns(view)
    if group_by:
        grouped = list(map(view.data.feature_index, group_by))
        others = [column for column in columns if column not in grouped] or columns
        return _of_lanes(view, lanes_of(view, group_by), others[:1])
    leading = columns[: np.count_nonzero(amounts[:2] >= _SECOND_SHARE * amounts[0])]
    for column in leading if len(columns) > 1 else ():
        split = split_of(view, column, _MOST_FACETS)
        if not split.has_ranges:
            lanes = Lanes.of([split], len(view.points))
            if 1 < len(lanes.groups) <= _MOST_FACETS:
                return _of_lanes(view, lanes, [c for c in columns if c != column][:_TRIED_COLUMNS])
    return of_all_rows(view, leading)


def _of_lanes(view: View, lanes: Lanes, columns: list[int]) -> list[Facet]:
    """Each lane against whichever of these columns matters most within it."""
    facets = []
    for lane in range(len(lanes.groups)):
        points = np.flatnonzero(lanes.of_points == lane)
        if view.final.network:
            amounts = importance(view.final.outputs, view.points.X[points], columns)
        else:  # Sampled values cannot answer for new rows.
            amounts = correlations(
                view.points.X[points][:, columns], view.frame(-1).outputs[points]
            )
        values = [lanes.label(lane, level) for level in range(len(lanes.splits))]
        named = [f"{split.name}: {own}" for split, own in zip(lanes.splits, values, strict=True)]
        # A bare number says nothing without its column's name.
        clear = [
            own if any(map(str.isalpha, own)) else full
            for own, full in zip(values, named, strict=True)
        ]
        titles = [", ".join(parts) for parts in (named, clear, values)]
        facets.append(Facet(titles, points, columns[amounts.argmax()]))
    return facets
