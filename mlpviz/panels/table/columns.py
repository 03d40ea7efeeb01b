"""Which of a table's columns matter most, and what the figure calls them."""

import re
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.panels.view import View, display_name
from mlpviz.run.importance import correlations

_LINKS = ("of", "in", "the", "per", "at", "to", "and", "for", "on")  # No name ends with one.
_MOST_TRIED = 100
_MOST_COMPARED_NAMES = 200


class RankedColumns(NamedTuple):
    """Columns from the most to the least important, with a measure of how much each matters."""

    columns: list[int]
    amounts: Array


def ranked_columns(view: View) -> RankedColumns:
    """For the last snapshot. In a very wide table, only the likeliest columns are tried.

    Where importance is not known, the columns are ranked by their correlation with the outputs.
    """

    def rank() -> RankedColumns:
        rough = correlations(view.points.X, view.frame(-1).outputs)
        tried = np.sort(np.argsort(-rough, kind="stable")[:_MOST_TRIED]).tolist()
        measured = view.final.importance(view.points, tried, view.row_counts)
        amounts = rough[tried] if measured is None else np.nan_to_num(measured)
        order = np.argsort(-amounts, kind="stable")
        return RankedColumns([tried[n] for n in order], amounts[order])

    return view.cached("ranked columns", rank)


def column_name(view: View, column: int) -> str:
    return display_name(view.data.feature_names[column])


def short_names(view: View, column: int) -> list[str]:
    """A column's name, and then shorter forms of it that no other column shares."""

    if view.data.X.shape[1] > _MOST_COMPARED_NAMES:
        return [column_name(view, column)]

    def words_of(name: str) -> list[str]:
        return re.sub(r"\s+\(.*?\)", "", name).replace("_", " ").split()

    own = words_of(name := column_name(view, column))
    others = [words_of(other) for n, other in enumerate(view.data.feature_names) if n != column]
    lengths = [n for n in range(len(own), 0, -1) if all(other[:n] != own[:n] for other in others)]
    # A first word alone can mislead, as "volatile" does for "volatile acidity".
    lengths = [n for n in lengths if n == len(own) or (n > 1 and own[n - 1] not in _LINKS)]
    return [name, *(" ".join(own[:n]) for n in lengths)]
