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
    last = columns[-1]
    raise _ask(table, candidates, last if last.is_numeric and last not in candidates else None)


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
    if width <= 3 and len(texts) == 1:
        # In `sex,age,bought` the text and the flag are equally likely.
        lone_flag = rivals and _is_flag(last) and sum(map(_is_flag, columns)) == 1
        return None if lone_flag and len(last.table) > _FEW else texts[0]
    if last in candidates:
        if names.says_bookkeeping(last.heading) and len(candidates) > 1:
            return None
        if rivals:  # a closing yes or no outranks other columns of two values, such as sex
            return last if _is_flag(last) and all(len(c.distinct) == 2 for c in rivals) else None
        outranked = first in candidates and len(first.distinct) <= _FEW < len(last.distinct)
        return None if outranked and last.is_numeric else last
    if not last.is_numeric and not last.has_units:
        # One class, or too many. Dataset says so, unless another column is as likely.
        return None if texts else last
    if texts == [first] or (candidates == [first] and _is_flag_or_sorted(first)):
        return first
    if len(last.distinct) == 1 and width <= 3:
        return last
    return None if candidates else last


def _could_be_classes(column: Column) -> bool:
    count, rows = len(column.distinct), len(column.table)
    if not 2 <= count <= limits.CLASSES.most or column.has_units:
        return False
    return not looks_continuous(column.distinct, rows)


def _is_free_text(column: Column, is_last: bool) -> bool:
    """Names, dates and remarks: text that seldom repeats."""
    if column.is_numeric or column.has_units:
        return False
    count, rows = len(column.distinct), len(column.table)
    return count > max(rows / 2, _FEW) or (count == rows > 3 and not is_last)


def _is_flag(column: Column) -> bool:
    return len(column.distinct) == 2 and set(column.distinct.tolist()) in _FLAGS


def _is_flag_or_sorted(column: Column) -> bool:
    """A first column of numbers is more often a count, unless the rows are grouped by it."""
    values = column.values[np.isfinite(column.values)]
    grouped = len(column.distinct) <= len(values) / 2 and bool((np.diff(values) >= 0).all())
    return _is_flag(column) or grouped


def _ask(table: Table, candidates: list[Column], measured: Column | None) -> MlpvizError:
    """`measured` is a last column that would suit regression."""
    ends = (table.columns[0], table.columns[-1])
    ranked = sorted(candidates, key=lambda c: (c.is_numeric, c not in ends, len(c.distinct) > _FEW))
    offers = [(option("label", c.handle), _preview(c)) for c in ranked[:_MOST_OFFERED]]
    if measured and len(measured.distinct) > 1:
        command = f"{option('label', measured.handle)} {option('task', 'regression')}"
        offers.append((command, _preview(measured)))
    pad = max(len(command) for command, _ in offers)
    lines = [f"  {command:<{pad}}   {preview}" for command, preview in offers]
    if len(ranked) > _MOST_OFFERED:
        lines.append(f"  or another of the {len(table.columns):,} columns")
    return MlpvizError(
        f"It is not plain which column of {table.name} to predict. Add one of:\n" + "\n".join(lines)
    )


def _preview(column: Column) -> str:
    if column.is_numeric:
        values = [f"{value:g}" for value in column.distinct[:4]]
    else:
        known = set(column.distinct)
        values = sorted({text for text in column.spellings[0] if text.casefold() in known})[:4]
    more = ", …" if len(column.distinct) > len(values) else ""
    return f"{len(column.distinct):,} values: {listing(values)}{more}"
