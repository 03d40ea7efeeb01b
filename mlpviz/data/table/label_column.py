"""The label column where the table makes it plain. Anywhere else the user is asked."""

import numpy as np

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.settings import DataSettings
from mlpviz.data.labels import looks_continuous
from mlpviz.data.table import names
from mlpviz.data.table.cells import fold
from mlpviz.data.table.classes import holds_classes
from mlpviz.data.table.table import Column, Table

_FEW = 12
_MOST_OFFERED = 8
_FLAGS = ({0, 1}, {-1, 1}, {"no", "yes"}, {"n", "y"}, {"false", "true"})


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
        if columns[-1].is_numeric and not names.says_bookkeeping(columns[-1].heading):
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
        [column for column in columns if names.says_label(column.heading)],
        [column for column in {first, last} if names.says_class(column.heading)],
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
        if names.says_bookkeeping(last.heading) and len(candidates) > 1:
            return None
        if rivals:  # a closing yes or no outranks other columns of two values, such as sex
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
        return names.says_remark(column.heading)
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
