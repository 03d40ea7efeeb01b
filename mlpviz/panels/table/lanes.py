"""Group the rows into lanes, by the values of one or two columns."""

import math
from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.number_format import NumberFormat, date_of, year_of
from mlpviz.panels.table.columns import column_name, ranked_columns
from mlpviz.panels.view import View
from mlpviz.style.look import Look
from mlpviz.style.text import one_line

_FEW_VALUES = 7  # A column with at most this many values gets a lane for each.
_MOST_LANES, _MOST_CATEGORIES, _TRIED_COLUMNS = 10, 8, 5
_SECOND_SHARE = 0.15  # A second column must matter at least this much, compared with the first.
_SMALL_CLASS = 50  # In rows.
_UNKNOWN = "(not given)"


class Split(NamedTuple):
    """The groups of one column: their labels, and the group of each point."""

    name: str
    labels: list[str]
    of_points: Array
    has_ranges: bool = False
    is_second: bool = False  # Of two columns, it is the one to leave out for lack of room.


class Lanes(NamedTuple):
    """The lanes that hold any points, from the top down.

    `splits` has no, one or two columns. `groups` has each lane's group in each of them.
    """

    splits: list[Split]
    groups: list[tuple[int, ...]]
    of_points: Array

    @classmethod
    def of(cls, splits: Sequence[Split], count: int) -> "Lanes":
        if not splits:
            return cls([], [()], np.zeros(count, int))
        codes = np.column_stack([split.of_points for split in splits])
        groups, of_points = np.unique(codes, axis=0, return_inverse=True)
        return cls(list(splits), list(map(tuple, groups.tolist())), of_points.ravel())

    def label(self, lane: int, level: int) -> str:
        return self.splits[level].labels[self.groups[lane][level]]

    @property
    def are_classes(self) -> bool:
        return bool(self.splits) and not self.splits[0].name

    def labels(self, view: View, look: Look, room: float, size: float, may_name: bool) -> list[str]:
        """Each lane's label by its last column, in the fullest wording that fits for all.

        With `may_name`, that wording has the column's name before the value.
        """
        if not self.splits:
            return [""]
        values = [self.label(lane, -1) for lane in range(len(self.groups))]
        forms = [[f"{self.splits[-1].name}: {own}" for own in values]] if may_name else []
        forms.append(values)
        if self.are_classes:
            classes = [view.class_order[index] for (index,) in self.groups]
            forms = [list(map(view.class_phrase, classes))]
            forms += [[view.brief_class_names(most)[k] for k in classes] for most in (18, 1)]
        for form in forms:
            if all(look.width(text, size, self.are_classes) <= room for text in form):
                return form
        return [look.elided(text, room, size, self.are_classes) for text in forms[-1]]

    def starts_group(self, lane: int) -> bool:
        """Whether it is the first lane with its value of the first of two columns."""
        return not lane or (
            len(self.splits) > 1 and self.groups[lane][0] != self.groups[lane - 1][0]
        )

    def at_most(self, count: float) -> "Lanes":
        """These lanes, or else those of the first column alone, or else a single lane."""
        if len(self.groups) <= count or not self.splits:
            return self
        kept = [split for split in self.splits if not split.is_second] if self.splits[1:] else []
        return Lanes.of(kept, len(self.of_points)).at_most(count)


def lanes_of(view: View, group_by: Sequence[str] | None) -> Lanes:
    """By the columns that were asked for, or else by those that the model relies on most.

    With more than two classes, each true class is a lane, unless they are many and small. Runs on
    the same rows share their lanes.
    """
    first = same_rows(view)[0]
    return first.cached(("lanes", group_by), lambda: _choose(first, group_by))


def has_many_small_classes(view: View) -> bool:
    """Whether a lane and a colour for each class would say less than training against test rows."""
    classes, points = len(view.class_names), view.points
    is_many = classes > _MOST_LANES and points.total <= _SMALL_CLASS * classes
    return is_many and bool(points.is_test.any())


def _choose(view: View, group_by: Sequence[str] | None) -> Lanes:
    count = len(view.points)
    if group_by:
        columns = list(map(view.data.feature_index, group_by))
        return Lanes.of(_splits(view, columns, ranges=4 if len(columns) == 1 else 3), count)
    if has_many_small_classes(view):
        return Lanes.of([Split("rows", ["training", "test"], view.points.is_test * 1)], count)
    if len(view.class_names) > 2:
        names = [view.class_names[index] for index in view.class_order]
        return Lanes.of([Split("", names, np.argsort(view.class_order)[view.points.y])], count)
    columns, amounts = ranked_columns(view)
    mattering = np.count_nonzero(amounts[:_TRIED_COLUMNS] > _SECOND_SHARE * amounts[0])
    for second, ranges in product(columns[1:mattering], (3, 2)):
        splits = sorted(_splits(view, [columns[0], second], ranges), key=lambda s: len(s.labels))
        lanes, (few, many) = Lanes.of(splits, count), (len(split.labels) for split in splits)
        # If many pairs of values never occur, the two columns say nearly the same.
        if few > 1 and 0.75 * few * many < len(lanes.groups) <= _MOST_LANES:
            return lanes
    return Lanes.of([split_of(view, columns[0], 4)], count)


def _splits(view: View, columns: Sequence[int], ranges: int) -> list[Split]:
    return [split_of(view, c, ranges)._replace(is_second=n > 0) for n, c in enumerate(columns)]


def same_rows(view: View) -> list[View]:
    """The views of a comparison that draw the same points as this one."""
    own = view.points
    return [
        peer
        for peer in view.peers
        if np.array_equal(peer.points.X, own.X) and np.array_equal(peer.points.y, own.y)
    ]


def split_of(view: View, column: int, ranges: int) -> Split:
    """A group for each of a column's few values, or for each of about that many ranges."""
    values, is_gap = view.points.X[:, column], view.points.filled[:, column]
    categories, form = view.data.categories[column], view.data.formats[column]
    is_gap = is_gap & ~is_gap.all()
    found, counts = np.unique(values[~is_gap], return_counts=True)
    if has_ranges := len(found) > _FEW_VALUES and not categories:
        cuts = _round_cuts(values[~is_gap], ranges, form)
        is_whole = bool((found.round() == found).all()) and not form.is_date
        labels = _range_labels(cuts, found[0], is_whole, form)
        of_points = np.searchsorted(cuts, values, side="right")
    else:
        kept = found
        if len(found) > _MOST_CATEGORIES:  # The rarer ones share a group.
            kept = np.sort(found[np.argsort(-counts, kind="stable")[: _MOST_CATEGORIES - 1]])
        labels = [one_line(categories[int(v)]) if categories else _text(form, v) for v in kept]
        labels += ["the others"] if len(kept) < len(found) else []
        of_points = np.where(np.isin(values, kept), np.searchsorted(kept, values), len(kept))
    if is_gap.any():
        of_points = np.where(is_gap, len(labels), of_points)
        labels.append(_UNKNOWN)
    return Split(column_name(view, column), labels, of_points, has_ranges)


def _round_cuts(values: Array, ranges: int, form: NumberFormat) -> list[float]:
    """Round numbers that cut the values into ranges of about equally many rows."""
    lowest = values.min()
    cuts = np.quantile(values, np.arange(1, ranges) / ranges)
    if cuts[-1] == lowest:  # Nearly all rows have one value, so the others make one range.
        cuts = values[values > lowest].min(keepdims=True)
    half_gap = np.diff(np.unique([lowest, *cuts])).min() / 2
    power = 10.0 ** math.floor(math.log10(half_gap))
    step = max(power * lead for lead in (1, 2, 5) if power * lead <= half_gap * 1.001)
    step = max(step, 1) if (values.round() == values).all() else step
    rounded = np.round(cuts / step) * step
    if form.is_date and step < 1:  # A tenth of a year is not round, but midnight is.
        rounded = np.array(
            [year_of(date_of(cut).replace(hour=0, minute=0, second=0)) for cut in cuts]
        )
    rounded = np.where((rounded > lowest) & (len(cuts) > 1), rounded, cuts)
    return [cut for cut in np.unique(rounded).tolist() if cut > lowest]


def _range_labels(
    cuts: list[float], lowest: float, is_whole: bool, form: NumberFormat
) -> list[str]:
    """A range includes its lower end. Whole numbers are written with their own last value."""

    def between(low: float, high: float) -> str:
        last = math.ceil(high) - 1 if is_whole else high
        return _text(form, low) if last == low else f"{_text(form, low)} to {_text(form, last)}"

    first = f"{'before' if form.is_date else 'under'} {_text(form, cuts[0])}"
    if is_whole and cuts[0] == lowest + 1:
        first = _text(form, lowest)
    last = f"from {_text(form, cuts[-1])}" if form.is_date else f"{_text(form, cuts[-1])} or more"
    return [first, *(between(*ends) for ends in pairwise(cuts)), last]


def _text(form: NumberFormat, value: float) -> str:
    """A value with all its digits, since the ends of a narrow range differ only in the last."""
    if form.is_date or value == round(value):
        return form.text(value)
    return form.with_unit(words.rounded(value, 9))
