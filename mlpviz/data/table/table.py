"""A table as columns, each of which is parsed only if it is asked for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, unknown
from mlpviz.base.number_format import PLAIN, NumberFormat
from mlpviz.base.progress import log
from mlpviz.data.coding import BLANK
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
)
from mlpviz.data.table.units import is_money, shared_unit, without_unit

_SAMPLED_CELLS = 500
_FLAGS = ({0, 1}, {-1, 1}, {"no", "yes"}, {"n", "y"}, {"false", "true"})
_OPENING_LETTERS = 2000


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
    # The numbers of the columns in which a code for a gap has been blanked.
    with_gap_codes: frozenset[int] = frozenset()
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
    # For a column of a test table, the same column of the training table. It is read alike.
    model: Column | None = None

    @property
    def name(self) -> str:
        return self.heading or f"column {self.number}"

    @property
    def handle(self) -> str | int:
        """What to type to choose this column."""
        typeable = "," not in self.heading and self.table.named(self.heading) == [self]
        return self.heading if typeable else self.number

    @cached_property
    def form(self) -> NumberFormat:
        """The unit that is typed into its cells, if there is one."""
        if self.model:
            return self.model.form
        return shared_unit(self.sample) if isinstance(self.content, str) else PLAIN

    @cached_property
    def digits(self) -> str:
        """The cells without their unit. It is empty for the numbers of a data frame."""
        text = self.content if isinstance(self.content, str) else ""
        if not self.form.unit:
            return text
        cells = text.split("\n")
        bare = {cell: without_unit(cell, self.form) for cell in set(cells)}
        return "\n".join(map(bare.__getitem__, cells))

    @cached_property
    def proven_mark(self) -> str | None:
        return find_decimal_mark(self.digits)

    @cached_property
    def decimal_mark(self) -> str | None:
        """None where neither this column nor the others tell."""
        if not re.search("[.,]", self.digits):
            return "."
        return self.proven_mark or self.table.decimal_mark

    @cached_property
    def values(self) -> Array:
        """A number for each row: NaN for a gap, and infinite for a cell that is no number."""
        if isinstance(self.content, str):
            return parse_numbers(self.digits, self.decimal_mark or ".")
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
        if self.is_empty or self.is_tick_box:
            return False
        if self.form.unit or not isinstance(self.content, str):
            return True
        counted = sum(n for cell, n in self.sample.items() if is_number(tidy(cell)))
        return counted >= self.sample.total() / 2

    @property
    def declared(self) -> tuple[str, ...]:
        return self.table.declared.get(self.number, ())

    @cached_property
    def is_tick_box(self) -> bool:
        """Whether it holds one word, or the number 1, and is blank in the other rows."""
        if self.model:
            return self.model.is_tick_box
        if self.number in self.table.with_gap_codes:
            return False
        if not isinstance(self.content, str):
            blank = np.isnan(self.content)
            return bool(blank.any() and not blank.all() and (self.content[~blank] == 1).all())
        opening = self.content[:_OPENING_LETTERS].split("\n")[:-1]
        if len(_words_among(opening)) > 1:  # This spares most columns a look at every cell.
            return False
        cells = set(self.content.split("\n"))
        word, *others = _words_among(cells) or {""}
        is_word = word in ("1", "1.0") or not is_number(word)
        return bool(word) and is_word and not others and "" in map(tidy, cells)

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
    def spellings(self) -> tuple[list[str], Array]:
        """The distinct cells, tidied, and each row's index into them."""
        if isinstance(self.content, str):
            cells = self.content.split("\n")
        elif self.is_tick_box:
            cells = np.where(np.isnan(self.content), "", "1").tolist()
        else:
            found, codes = np.unique(self.content, return_inverse=True)
            return [str(value) for value in found.tolist()], codes
        index = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        blank = BLANK if self.is_tick_box else ""
        spellings = [tidy(cell) or blank for cell in index]
        return spellings, np.fromiter(map(index.__getitem__, cells), np.int32)

    @cached_property
    def distinct(self) -> Array:
        """The different values, without gaps."""
        if self.is_numeric:
            return np.unique(self.values[np.isfinite(self.values)])
        found = set(self.content.split("\n")) if isinstance(self.content, str) else set()
        found = set(self.spellings[0]) if self.is_tick_box else found
        if len(found) <= _SAMPLED_CELLS:  # more could not be classes, however they are spelled
            found = _words_among(found)
        return np.array(list(found), dtype=object)

    def read_like(self, model: Column) -> Column:
        """A test table's few rows may not show that this is a tick box, or has a unit."""
        return replace(self, model=model)

    def cell(self, row: int) -> str:
        if isinstance(self.content, str):
            text = tidy(self.content.split("\n", row + 1)[row])
            return text if len(text) <= 40 else text[:39] + "…"
        return str(self.content[row])

    def quote(self, row: int) -> str:
        """Where a cell is and what it says, to open a message."""
        heading = f" ({self.heading})" if self.heading else ""
        return f"{self.table.place(row)}, column {self.number}{heading}: {self.cell(row)!r}"


def _words_among(cells: Iterable[str]) -> set[str]:
    return {fold(cell) for cell in set(cells) if tidy(cell) not in LABEL_GAPS}


def measurements(column: Column, way_out: str) -> Array:
    """The values, with NaN for gaps. `way_out` is how to do without this column."""
    if column.is_empty:
        raise MlpvizError(
            f"{column.name!r} in {column.table.name} has no values. Fill it in, or {way_out}."
        )
    bad = np.flatnonzero(np.isinf(column.values))
    if len(bad) and not column.is_numeric:
        raise MlpvizError(
            f"{column.quote(bad[0])} is text, like most of its column, and numbers are needed "
            f"here. Correct the column, or {way_out}."
        )
    if len(bad):
        more = f", nor are {words.count(len(bad) - 1, 'more cell')} below" if len(bad) > 1 else ""
        kind = f"a number in {column.form.unit}" if column.form.unit else "a number"
        raise MlpvizError(
            f"{column.quote(bad[0])} is not {kind}{more}. Correct it, leave it blank, or {way_out}."
        )
    if column.form.unit == "%":
        _check_percent_signs(column)
    _check_marks(column)
    return column.values


def _check_percent_signs(column: Column) -> None:
    """Among percentages, 0.12 could be 12% or 0.12%."""
    spellings, codes = column.spellings
    is_bare = np.array(["%" not in text for text in spellings])[codes] & (abs(column.values) > 0)
    if is_bare.any():
        raise MlpvizError(
            f"{column.quote(int(is_bare.argmax()))} has no % sign, and other values of "
            f"{column.name!r} have one. Write them all in the same way."
        )


def _check_marks(column: Column) -> None:
    """Never take the mark in 1,234 for thousands without saying so, except in $1,234."""
    text, form = column.digits, column.form
    # These are the ways of countries that write a decimal comma.
    may_use_comma = column.table.separator == ";" or "€" in form.prefix
    may_use_comma |= is_money(form) and not form.prefix
    if form.prefix and column.decimal_mark != "," and not may_use_comma:
        return
    if column.decimal_mark:
        row = first_with_two_readings(text, OTHER_MARK[column.decimal_mark])
        if row is not None:
            log.warning(
                f"{column.quote(row)} is read as {column.values[row]:.0f}, since other cells "
                f"show that the decimal mark is {column.decimal_mark!r}."
            )
        return
    for mark in ",." if may_use_comma else ",":  # Elsewhere a lone point is a decimal point.
        row = first_with_two_readings(text, mark)
        if row is not None:
            cell = without_unit(column.cell(row), form)
            small = float(cell.replace(mark, ".").replace("−", "-"))
            raise MlpvizError(
                f"{column.quote(row)} could be {cell.replace(mark, '')} or "
                f"{small:g}, and no other cell tells which. Save the table without "
                f"thousands separators. If these are decimals, write one of them as {cell}0."
            )
