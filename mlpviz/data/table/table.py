"""A table as columns, each of which is parsed only if it is asked for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, unknown
from mlpviz.base.progress import log
from mlpviz.data.table.cells import (
    LABEL_GAPS,
    OTHER_MARK,
    find_decimal_mark,
    first_with_two_readings,
    fold,
    is_gap,
    is_number,
    parse_numbers,
    tidy,
    unit_of,
)

_SAMPLED_CELLS = 500
_FLAGS = ({0, 1}, {-1, 1}, {"no", "yes"}, {"n", "y"}, {"false", "true"})
_FEWEST_WITH_UNITS = 5  # 1st, 2nd or 1 star, 2 star are names of classes


def pack(cells: Sequence[str]) -> str:
    """Cells one to a line. A single string takes a tenth of the memory of a list of them."""
    text = "\n".join(cells)
    if text.count("\n") >= len(cells):
        text = "\n".join(cell.replace("\n", " ") for cell in cells)
    return text


@dataclass(eq=False)
class Table:
    """A table's headings and columns.

    `contents` holds each column as packed text, or as the numbers of a data frame. `lines` gives
    each row's place in its source, which messages call a `row_word`.
    """

    name: str
    headings: list[str] | None
    contents: Sequence[str | Array]
    lines: Array
    row_word: str = "line"
    separator: str = ""
    title_lines: int = 0
    # The categories that its source lists, by column number.
    declared: dict[int, tuple[str, ...]] = field(default_factory=dict)
    # For LIBSVM, the index that the file gives to column 1. Such a file does not write zeros, so
    # columns of zeros at either end are not there at all.
    first_index: int | None = None
    # The index of a pandas frame, by heading. It may hold dates, but it is never a feature.
    index_contents: dict[str, str | Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def columns(self) -> list[Column]:
        headings = self.headings or [""] * len(self.contents)
        return [
            Column(self, index + 1, heading, content)
            for index, (heading, content) in enumerate(zip(headings, self.contents, strict=True))
        ]

    @cached_property
    def index(self) -> list[Column]:
        return [Column(self, 0, *pair) for pair in self.index_contents.items()]

    @cached_property
    def decimal_mark(self) -> str | None:
        """The mark on which all the columns that prove one agree."""
        marks = {column.proven_mark for column in self.columns} - {None}
        return marks.pop() if len(marks) == 1 else None

    @cached_property
    def one_hot(self) -> dict[Column, list[Column]]:
        """Flags such as kind_ash and kind_elm, one set in each row, as a column of names."""
        groups: dict[str, list[Column]] = {}
        for column in self.columns:
            match = re.match(r".+?[_=:. ](?=.)", column.heading)
            if match and column.is_numeric and set(column.distinct[:3].tolist()) <= {0, 1}:
                groups.setdefault(match[0], []).append(column)
        merged = {}
        for stem, flags in groups.items():
            values = np.array([flag.values for flag in flags])
            if len(flags) > 1 and (values.sum(axis=0) == 1).all():
                names = np.array([flag.heading.removeprefix(stem) for flag in flags])
                content = pack(names[values.argmax(axis=0)].tolist())
                merged[Column(self, flags[-1].number, stem[:-1], content)] = flags
        return merged

    def named(self, name: str) -> list[Column]:
        """The columns with this heading: exactly, or else apart from case and spacing."""
        for key in (tidy, fold, lambda text: re.sub(r"[\s_.-]", "", fold(text))):
            found = [c for c in self.columns if c.heading and key(c.heading) == key(name)]
            if found:
                return found
        return [column for column in self.one_hot if name and fold(column.heading) == fold(name)]

    def find(self, name: str) -> Column:
        """The column with this heading, or with this number from 1."""
        found = self.named(name)
        if len(found) > 1:
            raise MlpvizError(
                f"{self.name} has {len(found)} columns named {name!r}. Give the number of one: "
                f"{' or '.join(str(column.number) for column in found)}."
            )
        if found:
            return found[0]
        number = re.fullmatch(r"\s*(?:column )?(\d{1,9})\s*", name) or (
            not self.headings and re.fullmatch(r"x(\d{1,9})", name)
        )
        if number and 0 < int(number[1]) <= len(self.columns):
            return self.columns[int(number[1]) - 1]
        if number or not self.headings:
            header = "" if self.headings else "no header and "
            raise MlpvizError(
                f"There is no column {name!r}: {self.name} has {header}{len(self.columns)} "
                f"columns. Give a number from 1 to {len(self.columns)}."
            )
        raise unknown("column", name, filter(None, self.headings))

    def place(self, row: int) -> str:
        return f"{self.name}, {self.row_word} {self.lines[row]}"


@dataclass(eq=False)
class Column:
    """One column of a table. Its number counts from 1."""

    table: Table
    number: int
    heading: str
    content: str | Array

    @property
    def name(self) -> str:
        return self.heading or f"column {self.number}"

    @property
    def handle(self) -> str | int:
        """What to type to choose this column."""
        typeable = "," not in self.heading and self.table.named(self.heading) == [self]
        return self.heading if typeable else self.number

    @cached_property
    def proven_mark(self) -> str | None:
        return find_decimal_mark(self.content) if isinstance(self.content, str) else None

    @cached_property
    def decimal_mark(self) -> str | None:
        """None where neither this column nor the others tell."""
        if not isinstance(self.content, str) or not re.search("[.,]", self.content):
            return "."
        return self.proven_mark or self.table.decimal_mark

    @cached_property
    def values(self) -> Array:
        """A number for each row: NaN for a gap, and infinite for a cell that is no number."""
        if isinstance(self.content, str):
            return parse_numbers(self.content, self.decimal_mark or ".")
        return self.content.astype(np.float64, copy=False)

    @cached_property
    def sample(self) -> Counter[str]:
        """Cells from top to bottom, without gaps: enough to tell numbers from text."""
        if not isinstance(self.content, str):
            return Counter(map(str, self.content[~np.isnan(self.content)][:1].tolist()))
        cells = self.content.split("\n")
        for step in (len(cells) // _SAMPLED_CELLS + 1, 1):
            counts = Counter(cells[::step])
            if sample := Counter({cell: n for cell, n in counts.items() if not is_gap(cell)}):
                break
        return sample

    @property
    def is_empty(self) -> bool:
        return not self.sample

    @cached_property
    def is_numeric(self) -> bool:
        """Mostly numbers, so that the rest are mistakes and not a reason to skip the column."""
        if self.is_empty or not isinstance(self.content, str):
            return not self.is_empty
        counted = sum(n for cell, n in self.sample.items() if is_number(tidy(cell)))
        return counted >= self.sample.total() / 2

    @property
    def declared(self) -> tuple[str, ...]:
        return self.table.declared.get(self.number, ())

    @property
    def is_boolean(self) -> bool:
        return not isinstance(self.content, str) and self.content.dtype.kind == "b"

    @cached_property
    def is_flag(self) -> bool:
        """Whether it says yes or no, in any usual spelling."""
        return len(self.distinct) == 2 and set(self.distinct.tolist()) in _FLAGS

    @cached_property
    def gaps(self) -> Array:
        if self.is_numeric:
            return np.asarray(np.isnan(self.values))
        spellings, codes = self.spellings
        return np.asarray(np.array([text in LABEL_GAPS for text in spellings])[codes])

    @cached_property
    def has_units(self) -> bool:
        """Whether these are measurements with one unit typed into most of the cells."""
        if self.is_numeric or self.is_empty:
            return False
        unit, count = Counter(map(unit_of, self.sample)).most_common(1)[0]
        return bool(unit) and count > max(len(self.sample) / 2, _FEWEST_WITH_UNITS)

    @cached_property
    def spellings(self) -> tuple[list[str], Array]:
        """The distinct cells, tidied, and each row's index into them."""
        if not isinstance(self.content, str):
            found, codes = np.unique(self.content, return_inverse=True)
            return [str(value) for value in found.tolist()], codes
        cells = self.content.split("\n")
        index = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        return list(map(tidy, index)), np.fromiter(map(index.__getitem__, cells), np.int32)

    @cached_property
    def distinct(self) -> Array:
        """The different values, without gaps."""
        if self.is_numeric:
            return np.unique(self.values[np.isfinite(self.values)])
        found = set(self.content.split("\n")) if isinstance(self.content, str) else set()
        if len(found) <= _SAMPLED_CELLS:  # more could not be classes, however they are spelled
            found = {fold(cell) for cell in found if tidy(cell) not in LABEL_GAPS}
        return np.array(list(found), dtype=object)

    def cell(self, row: int) -> str:
        if isinstance(self.content, str):
            text = tidy(self.content.split("\n", row + 1)[row])
            return text if len(text) <= 40 else text[:39] + "…"
        return str(self.content[row])

    def quote(self, row: int) -> str:
        """Where a cell is and what it says, to open a message."""
        heading = f" ({self.heading})" if self.heading else ""
        return f"{self.table.place(row)}, column {self.number}{heading}: {self.cell(row)!r}"


def measurements(column: Column, way_out: str) -> Array:
    """The values, with NaN for gaps. `way_out` is how to do without this column."""
    if column.is_empty:
        raise MlpvizError(
            f"{column.name!r} in {column.table.name} has no values. Fill it in, or {way_out}."
        )
    bad = np.flatnonzero(np.isinf(column.values))
    if len(bad) and not column.is_numeric and not column.has_units:
        raise MlpvizError(
            f"{column.quote(bad[0])} is text, like most of its column, and numbers are needed "
            f"here. Correct the column, or {way_out}."
        )
    if len(bad):
        more = f", nor are {words.count(len(bad) - 1, 'more cell')} below" if len(bad) > 1 else ""
        remedy = "Remove the units" if column.has_units else "Correct it, leave it blank"
        raise MlpvizError(f"{column.quote(bad[0])} is not a number{more}. {remedy}, or {way_out}.")
    if isinstance(column.content, str):
        _check_marks(column, column.content)
    return column.values


def _check_marks(column: Column, text: str) -> None:
    """Never take the mark in 1,234 for thousands without saying so."""
    if column.decimal_mark:
        row = first_with_two_readings(text, OTHER_MARK[column.decimal_mark])
        if row is not None:
            log.warning(
                f"{column.quote(row)} is read as {column.values[row]:.0f}, since other cells "
                f"show that the decimal mark is {column.decimal_mark!r}."
            )
        return
    # A lone point is a decimal point, except in the files of countries that write a comma.
    for mark in ",." if column.table.separator == ";" else ",":
        row = first_with_two_readings(text, mark)
        if row is not None:
            cell = column.cell(row)
            small = float(cell.replace(mark, ".").replace("−", "-"))
            raise MlpvizError(
                f"{column.quote(row)} could be {cell.replace(mark, '')} or "
                f"{small:g}, and no other cell tells which. Save the table without "
                f"thousands marks, or if these are decimals, write one as {cell}0."
            )
