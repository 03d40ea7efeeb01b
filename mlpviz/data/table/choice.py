"""Which columns are the label and the features. Where the label is not plain, the user is asked."""

from dataclasses import dataclass

import numpy as np

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.settings import DataSettings
from mlpviz.data.labels import looks_continuous
from mlpviz.data.table.cells import (
    fold,
    says_bookkeeping,
    says_class,
    says_id,
    says_label,
    says_remark,
)
from mlpviz.data.table.classes import holds_classes
from mlpviz.data.table.table import Column, Table

_SHORTEST_COUNT = 5
_FEW = 12
_MOST_OFFERED = 8
_FLAGS = ({0, 1}, {-1, 1}, {"no", "yes"}, {"n", "y"}, {"false", "true"})


@dataclass(frozen=True)
class Choice:
    """The chosen columns, and the reason for each that the default left out."""

    features: list[Column]
    label: Column
    left_out: dict[Column, str]


def choose(table: Table, settings: DataSettings) -> Choice:
    features = [table.find(name) for name in settings.features or ()]
    for index, column in enumerate(features):
        if column in features[:index]:
            raise MlpvizError(f"{option('features')} names {column.name!r} twice. Name it once.")
    if settings.label is not None:
        label = table.find(settings.label)
    else:
        rest = [c for c in table.columns if c not in features and not c.is_empty]
        usable = [column for column in rest if not _is_id(column) or _is_class_id(column)]
        label = plain_label(table, usable, settings)
    if label in features:
        raise MlpvizError(
            f"{label.name!r} is both a feature and the label. Take it out of {option('features')}."
        )
    choice = Choice(features, label, {}) if features else _default_features(table, label)
    limits.COLUMNS.check(len(choice.features))
    limits.CELLS.check(len(choice.features) * len(table))
    return choice


def same_columns(choice: Choice, test: Table) -> Choice:
    """By name where both tables have a header, and otherwise by position."""
    training, chosen = choice.label.table, [*choice.features, choice.label]
    if training.headings and test.headings:
        found = [_namesake(column, test) for column in chosen]
    else:
        own, theirs = ([c for c in t.columns if not c.is_empty] for t in (training, test))
        if len(test.columns) == len(training.columns):
            own, theirs = training.columns, test.columns
        elif len(theirs) == len(chosen):
            own = sorted(chosen, key=lambda column: column.number)
        if len(theirs) != len(own):
            raise MlpvizError(
                f"{test.name} has {len(theirs)} columns and {training.name} has {len(own)}. "
                "Give both the same columns, or give both a header."
            )
        found = [theirs[own.index(column)] for column in chosen]
    return Choice(found[:-1], found[-1], {})


def _namesake(column: Column, test: Table) -> Column:
    found = test.named(column.heading)
    if len(found) == 1:
        return found[0]
    # Blank and repeated headings can only be told apart by their place.
    in_place = test.columns[column.number - 1 : column.number]
    if in_place and in_place[0].heading == column.heading:
        return in_place[0]
    raise MlpvizError(
        f"{test.name} needs one column named {column.name!r}, as in {column.table.name}. "
        f"It has {listing(other.name for other in test.columns)}. Rename or add the column."
    )


def _default_features(table: Table, label: Column) -> Choice:
    features, left_out = [], {}
    for column in table.columns:
        if column is label or (column.is_empty and not column.heading):
            continue
        if column.is_empty:
            left_out[column] = "empty"
        elif _is_id(column):
            left_out[column] = "IDs"
        elif column.is_numeric or column.has_units:  # the units are refused later, by line
            features.append(column)
        else:
            left_out[column] = "text"
    if len(features) > 2 and _counts_rows(features[0]):
        left_out[features.pop(0)] = "row numbers"
    if not features:
        raise MlpvizError(
            f"{table.name} has no column of numbers to predict {label.name!r} from. "
            f"Add one, or name the columns with {option('features')} and {option('label')}."
        )
    return Choice(features, label, left_out)


def _is_id(column: Column) -> bool:
    if column.heading:
        return says_id(column.heading) and not _has_fractions(column)
    if column.table.headings is None or column.number > 1:
        return False
    return not _has_fractions(column)


def _is_class_id(column: Column) -> bool:
    """`species_id` is no feature, but its values repeat, so it may be the label."""
    is_last = column is column.table.columns[-1]
    named = is_last or says_label(column.heading) or says_class(column.heading)
    return named and len(column.distinct) <= len(column.table) / 2


def _has_fractions(column: Column) -> bool:
    return column.is_numeric and bool((column.distinct % 1).any())


def _counts_rows(column: Column) -> bool:
    values = column.values
    counts = bool((values == values[0] + np.arange(len(values))).all()) and values[0] in (0, 1)
    return column.number == 1 and len(values) >= _SHORTEST_COUNT and counts


def plain_label(table: Table, columns: list[Column], settings: DataSettings) -> Column:
    """`columns` are those that are left: neither empty, nor IDs, nor named as features."""
    if not columns:
        raise MlpvizError(
            f"{table.name} has no column left for the label. Name one with {option('label')}."
        )
    if named := _named_label(columns):
        return named
    columns = [c for c in columns if not _is_free_text(c, c is columns[-1])] or columns
    if len(columns) == 1:
        return columns[0]
    if settings.task == "regression":
        if columns[-1].is_numeric and not says_bookkeeping(columns[-1].heading):
            return columns[-1]
        raise _ask(table, [column for column in columns if column.is_numeric] or columns, None)
    if settings.classes:
        holders = [column for column in columns if holds_classes(column, settings.classes)]
        if len(holders) == 1:
            return holders[0]
    candidates = [column for column in columns if _could_be_classes(column)]
    width = len(columns) + len(settings.features or ())
    if found := _plain_classes(columns, candidates, width):
        return found
    raise _ask(table, candidates, None if columns[-1] in candidates else columns[-1])


def _named_label(columns: list[Column]) -> Column | None:
    first, last = columns[0], columns[-1]
    has_x = any(fold(column.heading) == "x" for column in first.table.columns)
    for found in (
        [column for column in columns if says_label(column.heading)],
        [column for column in {first, last} if says_class(column.heading)],
        [column for column in {first, last} if fold(column.heading) == "y" and not has_x],
    ):
        if len(found) == 1:
            return found[0]
    return None


def _plain_classes(columns: list[Column], candidates: list[Column], width: int) -> Column | None:
    first, last = columns[0], columns[-1]
    texts = [column for column in candidates if not column.is_numeric]
    rivals = [column for column in texts if column is not last]
    if len(last.distinct) == 1:  # one class, which Dataset refuses, or else a remark
        return None if texts or (candidates and width > 3) else last
    if width <= 3 and len(texts) == 1:
        # In `sex,age,bought` the text and the flag are equally likely.
        return None if rivals and _is_lone_flag(last, columns) else texts[0]
    if last in candidates:
        if says_bookkeeping(last.heading) and len(candidates) > 1:
            return None
        if rivals:  # A closing yes or no outranks other columns of two values, such as sex.
            return last if _is_flag(last) and all(len(c.distinct) == 2 for c in rivals) else None
        if last.is_numeric:
            outranked = first in candidates and len(first.distinct) <= _FEW < len(last.distinct)
        else:
            outranked = len(last.distinct) == 2 and _is_lone_flag(first, columns)
        return None if outranked else last
    if not last.is_numeric and not last.has_units:  # too many classes, which is said later
        return None if texts else last
    if texts == [first] or (candidates == [first] and _is_flag_or_sorted(first)):
        return first
    return None if candidates else last


def _could_be_classes(column: Column) -> bool:
    count, rows = len(column.distinct), len(column.table)
    if not 2 <= count <= limits.CLASSES.most or column.has_units:
        return False
    return not looks_continuous(column.distinct, rows)


def _is_free_text(column: Column, is_last: bool) -> bool:
    """Names, dates and remarks: text that seldom repeats, or one note on every row."""
    if column.is_numeric or column.has_units:
        return False
    count, rows = len(column.distinct), len(column.table)
    if count == 1:
        return says_remark(column.heading)
    return count > max(rows / 2, _FEW) or (count == rows > 3 and not is_last)


def _is_flag(column: Column) -> bool:
    return len(column.distinct) == 2 and set(column.distinct.tolist()) in _FLAGS


def _is_lone_flag(column: Column, columns: list[Column]) -> bool:
    """A yes or no among measurements, in a table too long for that to be chance."""
    flags = [other for other in columns if other.is_numeric and _is_flag(other)]
    return flags == [column] and len(column.table) > _FEW


def _is_flag_or_sorted(column: Column) -> bool:
    """A first column of numbers is more often a count, unless the rows are grouped by it."""
    values = column.values[np.isfinite(column.values)]
    grouped = len(column.distinct) <= len(values) / 2 and bool((values[1:] >= values[:-1]).all())
    return _is_flag(column) or grouped


def _ask(table: Table, candidates: list[Column], last: Column | None) -> MlpvizError:
    """`last` is a last column that is no candidate: the user may well have meant it."""
    ends = (table.columns[0], table.columns[-1])
    ranked = sorted(candidates, key=lambda c: (c.is_numeric, c not in ends, len(c.distinct) > _FEW))
    offers = [(option("label", c.handle), _preview(c)) for c in ranked[:_MOST_OFFERED]]
    cause = f"It is not plain which column of {table.name} to predict"
    if last and len(last.distinct) == 1:
        cause += f": {last.name!r} holds only one class"
    elif last and last.is_numeric:
        command = f"{option('label', last.handle)} {option('task', 'regression')}"
        offers.append((command, _preview(last)))
    pad = max(len(command) for command, _ in offers)
    lines = [f"  {command:<{pad}}   {preview}" for command, preview in offers]
    if len(ranked) > _MOST_OFFERED:
        lines.append(f"  or another of the {len(table.columns):,} columns")
    return MlpvizError("\n".join([f"{cause}. Add one of:", *lines]))


def _preview(column: Column) -> str:
    if column.is_numeric:
        values = [f"{value:g}" for value in column.distinct[:4]]
    else:
        known = set(column.distinct)
        values = sorted({text for text in column.spellings[0] if fold(text) in known})[:4]
    more = ", …" if len(column.distinct) > len(values) else ""
    return f"{len(column.distinct):,} values: {listing(values)}{more}"
