"""A table's columns as the figure speaks of them: which matter most, and what they are called."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.panels.view import View, display_name
from mlpviz.style.look import Look
from mlpviz.style.slot import Box, Slot

WIDEST_LABELS = 0.26  # As a share of the width, for the labels on the left of a panel.
LABEL_GAP = 0.55  # Between those labels and the panel, in text sizes.
_MOST_TRIED = 100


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

    def words_of(name: str) -> list[str]:
        return re.sub(r"\s+\(.*?\)", "", name).replace("_", " ").split()

    own = words_of(name := column_name(view, column))
    others = [words_of(other) for n, other in enumerate(view.data.feature_names) if n != column]
    lengths = [n for n in range(len(own), 0, -1) if all(other[:n] != own[:n] for other in others)]
    # A first word alone can mislead, as "volatile" does for "volatile acidity".
    return [name, *(" ".join(own[:n]) for n in lengths if n >= min(len(own), 2))]


def first_fitting(
    look: Look, wordings: Sequence[str], room: float, size: float, bold: bool = False
) -> str:
    """The first wording that fits, or else the last one cut short."""
    return look.fitting(wordings, room, size, bold) or look.elided(wordings[-1], room, size, bold)


def fitted_name(look: Look, name: str, room: float, size: float, bold: bool = False) -> str:
    """A name that is too long first loses any part in brackets, such as its unit."""
    return first_fitting(look, [name, re.sub(r"\s+\(.*?\)", "", name)], room, size, bold)


def beside_labels(slot: Slot, wanted: float) -> tuple[Box, float]:
    """The box for a panel's marks, and the width on its left for labels.

    Panels that are stacked have been given one margin, so that their marks line up.
    """
    if slot.margin:
        return slot.box, slot.margin
    margin = min(wanted, WIDEST_LABELS * slot.box.width)
    return slot.box.inset(margin), margin


def gap_notes(view: View) -> list[str]:
    count = view.data.filled_rows()
    return [f"Gaps filled in {words.count(count, 'row')}"] if count else []
