"""A table's columns as the figure speaks of them: which matter most, and what they are called."""

import re
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.panels.view import View, display_name

_LINKS = ("of", "in", "the", "per", "at", "to", "and", "for", "on")  # No name ends with one.
_MOST_TRIED = 100
_MOST_COMPARED_NAMES = 200


class RankedColumns(NamedTuple):
    """Columns from the most to the least important, with a measure of how much each matters."""

    columns: list[int]
    amounts: Array
    is_measured: bool  # If not, they are ranked by their correlation with the outputs.


def ranked_columns(view: View) -> RankedColumns:
    """For the last snapshot. In a very wide table, only the likeliest columns are tried."""

    def rank() -> RankedColumns:
        X, outputs = view.points.X, view.frame(-1).outputs
        centred = [part - part.mean(axis=0) for part in (X, np.nan_to_num(outputs))]
        columns, answers = (
            part / np.maximum(np.linalg.norm(part, axis=0), 1e-300) for part in centred
        )
        correlations = np.abs(columns.T @ answers).max(axis=1)
        tried = np.sort(np.argsort(-correlations, kind="stable")[:_MOST_TRIED]).tolist()
        measured = view.final.importance(view.points, tried)
        amounts = correlations[tried] if measured is None else np.nan_to_num(measured)
        order = np.argsort(-amounts, kind="stable")
        return RankedColumns([tried[n] for n in order], amounts[order], measured is not None)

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
