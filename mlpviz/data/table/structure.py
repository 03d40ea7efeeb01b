"""Rows of cells gathered into a Table: where its header is, and which rows are not data."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, zip_longest
from statistics import median_low

import numpy as np

from mlpviz.base import limits, words
from mlpviz.base.errors import MlpvizError, listing
from mlpviz.base.progress import log
from mlpviz.data.table.cells import (
    Row,
    filled,
    fold,
    is_blank,
    is_comment,
    is_gap,
    is_number,
    reach,
    says_class,
    says_id,
    says_label,
    tidy,
)
from mlpviz.data.table.headers import joined_headings
from mlpviz.data.table.table import Table, pack
from mlpviz.data.table.units import has_sign, shared_unit, without_unit

_OPENING_ROWS = 300
_FOOTER_ROWS = 20
_RECURRING = 3
_ROWS_FOR_A_CATEGORY = 4  # In a column of categories, a value comes this often on average.
# Rows are packed in small batches: that bounds memory, and spares the garbage collector.
_BATCH_ROWS = 256
_DOUBTFUL_STARTS = frozenset(["", *"#%/`=_+:|"]) | {"--"}
_SUMMARY = re.compile(
    r"\s*(?:(?:grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|median|std|count)\s*:?\s*",
    re.IGNORECASE,
)
_CLASS_LIKE = ("average", "mean", "median")
_NOT_FEATURES = 2  # a label and an ID may come on top of the feature columns


def gather(
    rows: Iterable[Row], height: int, name: str, row_word: str, separator: str = ""
) -> Table:
    """`height` counts the rows that are not empty, so that too many are refused at once."""
    rows = iter(rows)
    opening = _opening(rows)
    layout = find_layout(opening, name, row_word, aligned=separator.startswith(" "))
    first = layout.headings[0] if layout.headings else None
    has_id = first is None or not first or says_id(first)
    check_table_size(height - layout.start, layout.needed, has_id)

    where = f"{name}, {row_word}"
    pieces: list[list[str]] = [[] for _ in range(layout.width)]
    lines = []
    body = _without_remarks(chain(opening[layout.start :], rows), layout.width)
    for batch in _batches(body, layout, where):
        numbers, cells = zip(*batch, strict=True)
        if set(map(len, cells)) != {layout.width}:
            cells = tuple(_fitted(row, layout, separator, where) for row in batch)
        lines.append(np.array(numbers))
        for piece, column in zip(pieces, zip(*cells, strict=True), strict=True):
            piece.append(pack(column))
    if not lines:
        raise MlpvizError(f"{name} has no rows of data. Give one row for each point.")
    contents = ["\n".join(pieces.pop(0)) for _ in range(layout.width)]
    return Table(
        name, layout.headings, contents, np.concatenate(lines), row_word, separator, layout.titles
    )


def _opening(rows: Iterator[Row]) -> list[Row]:
    """The first rows that are not blank, however many comments come before them."""
    opening: list[Row] = []
    uncommented = 0
    for row in rows:
        if not is_blank(row[1]):
            opening.append(row)
            uncommented += not row[1][0].startswith(("# ", "% "))
        if uncommented == _OPENING_ROWS:
            break
    return opening


def _without_remarks(rows: Iterable[Row], width: int) -> Iterator[Row]:
    for row in rows:
        cells = row[1]
        first = cells[0].lstrip() if cells else ""
        # For nearly every row, the first two letters show that it is data.
        doubtful = first[:1] in _DOUBTFUL_STARTS or first[:2] in _DOUBTFUL_STARTS
        if not doubtful or not (is_blank(cells) or is_comment(cells, width)):
            yield row


def _batches(rows: Iterator[Row], layout: TableLayout, where: str) -> Iterator[list[Row]]:
    """The last rows are held back until it is known whether they are a footer."""
    held: list[Row] = []
    while batch := list(islice(rows, _BATCH_ROWS)):
        if len(batch) >= _FOOTER_ROWS and held:
            yield held
            held = []
        held += batch
    end = len(held)
    while end > max(len(held) - _FOOTER_ROWS, 0) and _is_footer(held[:end], layout):
        end -= 1
    if footer := held[end:]:
        log.warning(
            f"{where} {listing(line for line, _ in footer)}: left out "
            f"{words.count(len(footer), 'row')} of totals or notes below the table."
        )
    if end:
        yield held[:end]


def _is_footer(rows: list[Row], layout: TableLayout) -> bool:
    """Whether the last of these rows is a note or a summary."""
    cells = rows[-1][1]
    for index, cell in enumerate(cells):
        if _SUMMARY.fullmatch(cell):
            # A class may be called "average", but then it recurs, or sits in a full row.
            recurs = any(other[index : index + 1] == [cell] for _, other in rows[:-1])
            is_full = len(filled(cells)) >= layout.needed and index not in layout.numeric
            return not recurs and (not is_full or cell.strip().casefold() not in _CLASS_LIKE)
    text = filled(cells)
    if not text or is_number(text[0]) or has_sign(text[0]) or is_gap(text[0]):
        return False
    if len(cells) == layout.width and any(
        cells[0] in other[:1] for _, other in rows[:-1] if cells[0]
    ):
        return False  # A category beside blank tick boxes.
    return len(text) == 1 or (len(cells) != layout.width and sum(map(is_number, text)) < 2)


def _fitted(row: Row, layout: TableLayout, separator: str, where: str) -> list[str]:
    line, cells = row
    if separator == "\t" and reach(cells) > layout.width:
        cells = filled(cells)  # tabs doubled to line the columns up
    if len(cells) < layout.needed or reach(cells) > layout.width:
        raise MlpvizError(
            f"{where} {line} has {words.count(reach(cells), 'cell')} where the other rows have "
            f"{layout.needed}. Correct or remove it: write NA for a missing value, and put quotes "
            "around a cell that holds the separator."
        )
    return cells[: layout.width] + [""] * (layout.width - len(cells))


@dataclass(frozen=True)
class TableLayout:
    """Where a table lies among its opening rows.

    The first `titles` rows are above it, and data begins at `start`. A row has `width` cells, of
    which those from `needed` on are only trailing separators.
    """

    headings: list[str] | None
    titles: int
    start: int
    width: int
    needed: int
    numeric: list[int]


def find_layout(rows: list[Row], name: str, row_word: str, aligned: bool) -> TableLayout:
    """`rows` holds no blank ones."""
    if not rows:
        raise MlpvizError(f"{name} is empty. Give a table with one row for each point.")
    rows = _without_units(rows)
    lines = [cells for _, cells in rows]
    shape = _Shape([cells for cells in lines if any(map(is_number, cells))])
    # A year in a title or a page number does not make a table of numbers.
    if not shape.telling or len(shape.rows) < len(lines) / 10:
        shape = next((found for found in (_TextShape(lines), shape) if found.telling), shape)
    if not shape.telling:
        raise _no_table(lines, name)
    first_whole = next((i for i, (_, cells) in enumerate(rows) if shape.is_whole(cells)), 0)
    found = {
        index: headings
        for index in range(first_whole + 1)
        if (headings := shape.as_headings(rows[index][1]))
    }
    # Under a header, a row with a typo for its only number is data, as its categories show.
    top = min(found, default=0)
    first_whole = next((i for i in found if i > top and shape.is_familiar(lines[i])), first_whole)
    found = {i: headings for i, headings in found.items() if i == top or i < first_whole}
    if not found:
        start = next(i for i, (_, cells) in enumerate(rows) if shape.could_be_data(cells))
        if start and not aligned and rows[start - 1][0] + 1 == rows[start][0]:
            _refuse_unfit_header(rows[start - 1], shape.width, f"{name}, {row_word}")
        return TableLayout(None, start, start, shape.width, shape.needed, shape.numeric)

    def merit(index: int) -> tuple[bool, int, int]:
        """Group names above and units below repeat or leave gaps; a title stands further off."""
        line, cells = rows[index]
        return not is_comment(cells, shape.width), len(set(filled(found[index]))), line - index

    header = max(found, key=merit)
    start = header + 1
    while start < first_whole and shape.is_wordy(rows[start][1]):
        start += 1
    headings, top = found[header], header
    below = [row for row in rows[header + 1 : start] if not is_comment(row[1], shape.width)]
    if below:
        headings = joined_headings(headings, shape.padded(below[0][1]), prefers_upper=True)
    elif (
        header
        and rows[header - 1][0] + 1 == rows[header][0]
        and shape.names_groups(lines[header - 1])
    ):
        headings = joined_headings(shape.padded(lines[header - 1]), headings, prefers_upper=False)
        top -= headings != found[header]
    elif start < len(rows) and shape.completes(headings, lines[start]):
        raise MlpvizError(
            f"{name}, {row_word} {rows[start][0]} may be a second row of the header, or may be "
            "data. Give every column a name in the first row, and remove any second header row."
        )
    for line, _ in below[headings != found[header] :]:
        log.warning(f"{name}: left out {row_word} {line}, under the header: it has no numbers.")
    if all(map(is_number, filled(found[header]))):
        log.warning(
            f"{name}: {row_word} {rows[header][0]} numbers the columns, so it is the header."
        )
    return TableLayout(headings, top, start, shape.width, shape.needed, shape.numeric)


def _without_units(rows: list[Row]) -> list[Row]:
    """So that a column of $2.39 counts as numbers. A heading such as 25% over plain ones stays."""
    columns = zip_longest(*(cells for _, cells in rows), fillvalue="")
    units = {}
    for index, column in enumerate(columns):
        words = [cell for cell in column if not is_number(cell)]
        if len(words) > len(column) / 2 and (form := shared_unit(Counter(words[1:]))).unit:
            units[index] = form
    return [
        (line, [without_unit(c, units[i]) if i in units else c for i, c in enumerate(cells)])
        for line, cells in rows
    ]


def _refuse_unfit_header(row: Row, width: int, where: str) -> None:
    line, cells = row
    words = filled(cells)
    if len(cells) == width or len(words) < 2 or is_comment(cells, width):
        return
    if not any(map(is_number, words)):
        raise MlpvizError(
            f"{where} {line} has {len(words)} names, but the rows under it have {width} cells. "
            "Give each column one name, and put quotes around cells that hold the separator."
        )


class _Shape:
    """The shape of the rows of data: how wide, and in which columns they hold numbers."""

    def __init__(self, rows: list[list[str]]) -> None:
        counted = [cells for cells in rows if len(cells) > 1]
        self.width = Counter(map(len, counted)).most_common(1)[0][0] if counted else 0
        self.rows = [c for c in counted if len(c) == self.width and not is_comment(c, self.width)]
        self.columns = list(zip(*self.rows, strict=True))
        self.numeric = [i for i, column in enumerate(self.columns) if _mostly_numbers(column)]
        self.telling = self.numeric  # The columns by which data is told from a header.
        self.needed = max(map(reach, self.rows), default=0)
        self.usually_filled = median_low([len(filled(cells)) for cells in self.rows] or [0])

    def is_whole(self, cells: list[str]) -> bool:
        """Whether this is beyond doubt a row of data."""
        full = len(filled(cells)) >= self.usually_filled
        is_odd = bool(self._strange(cells)) or self.is_wordy(cells)
        return full and self.could_be_data(cells) and not is_odd

    def could_be_data(self, cells: list[str]) -> bool:
        if is_comment(cells, self.width) or len(cells) < 2:
            return False
        fits = len(cells) == self.width
        if self._strange(cells):
            return fits and bool(self._usual(cells))
        return fits or bool(self._usual(cells))

    def is_wordy(self, cells: list[str]) -> bool:
        """Whether it has no numbers where they are usual, and words that the data does not."""
        return not self._usual(cells) and (bool(self._strange(cells)) or self._is_novel(cells))

    def is_familiar(self, cells: list[str]) -> bool:
        return self._share_of_novel(cells) == 0

    def names_groups(self, cells: list[str]) -> bool:
        """Whether this row, just above the header, could name groups of its columns."""
        names = filled(cells)
        is_remark = is_comment(cells, self.width) or any(map(is_number, names))
        return len(names) > 1 and len(cells) == self.width and not is_remark

    def completes(self, headings: list[str], cells: list[str]) -> bool:
        """Whether this row with numbers may name the columns that a header leaves blank."""
        cells = self.padded(cells)
        unnamed = [i for i in range(1, self.needed) if not headings[i]]
        if not unnamed or not all(cells[i] for i in unnamed):
            return False
        alone = [i for i in range(self.needed) if i not in unnamed and i + 1 not in unnamed]
        return self._is_novel(cells) or (bool(alone) and not any(cells[i] for i in alone))

    def padded(self, cells: list[str]) -> list[str]:
        return [tidy(cell) for cell in cells[: self.width]] + [""] * (self.width - len(cells))

    def as_headings(self, cells: list[str]) -> list[str] | None:
        """A heading for each column, if this row could be the header."""
        if reach(cells) > self.width:
            return None
        if len(cells) == self.needed - 1 and self._starts_with_row_names():
            cells = ["", *cells]  # R and pandas write no heading over the row names
        if len(cells) < self.needed or len(filled(cells)) <= self.usually_filled / 2:
            return None
        headings = self.padded(cells)
        headings[0] = re.sub(r"^(?:#|//) ?(?!of )(?=\w)", "", headings[0])
        is_header = self.is_wordy(headings) or self._is_numbered_header(headings)
        return headings if is_header else None

    def _is_numbered_header(self, headings: list[str]) -> bool:
        """Headings may be numbers, as in `0,1,label` or `region,2023,2024`."""
        if any(says_label(text) or says_class(text) for text in headings):
            return not self._has_recurring_word(headings)
        counts = [text for text in headings if is_number(text)]
        if len(counts) < 2 or not counts[0].isdecimal() or self._has_recurring_word(headings):
            return False
        if counts != [str(int(counts[0]) + step) for step in range(len(counts))]:
            return False
        if self._strange(headings) or len(counts) > 7:
            return True
        below = [cells[index] for cells in self.rows[1:] for index in self.numeric]
        fractions = sum(bool(re.search(r"[.,]\d\d", cell)) for cell in below)
        return (counts[0] == "0" or len(counts[0]) == 4) and fractions > len(below) / 3

    def _has_recurring_word(self, headings: list[str]) -> bool:
        return any(
            text and not is_number(text) and list(map(tidy, column)).count(text) > 1
            for text, column in zip(headings, self.columns, strict=True)
        )

    def _starts_with_row_names(self) -> bool:
        first = [cell.strip() for cell in self.columns[0]]
        measured = any(is_number(cell) and not cell.isdecimal() for cell in first)
        return self.needed > 2 and len(set(first)) == len(first) and not measured

    @cached_property
    def _categories(self) -> dict[int, Counter[str]]:
        """How often each word comes, in the columns where a few words recur."""
        texts = set(range(self.width)) - set(self.numeric)
        uses = {i: Counter(map(_pattern_of, filled(list(self.columns[i])))) for i in texts}
        return {i: n for i, n in uses.items() if 0 < _ROWS_FOR_A_CATEGORY * len(n) <= n.total()}

    def _share_of_novel(self, cells: list[str]) -> float:
        """Of its words in the columns of categories, the share that are none of them, or NaN."""
        present = [i for i in self._categories if i < len(cells) and _is_word(cells[i])]
        novel = [i for i in present if self._categories[i][_pattern_of(cells[i])] < 2]
        return len(novel) / len(present) if present else math.nan

    def _is_novel(self, cells: list[str]) -> bool:
        return self._share_of_novel(cells) > 0.5

    def _usual(self, cells: list[str]) -> list[int]:
        return [i for i in self.numeric if i < len(cells) and is_number(cells[i])]

    def _strange(self, cells: list[str]) -> list[int]:
        """Words among numbers, unless they recur there, as 5more does among 2, 3 and 4."""
        found = (i for i in self.numeric if i < len(cells) and _is_word(cells[i]))
        return [i for i in found if self.columns[i].count(cells[i]) < _RECURRING]


class _TextShape(_Shape):
    """The shape of a table without numbers. Its data has cells that recur, and its header none."""

    def __init__(self, rows: list[list[str]]) -> None:
        super().__init__(rows)
        self._uses = [Counter(map(fold, column)) for column in self.columns]
        self.telling = [
            i
            for i, uses in enumerate(self._uses)
            if 1 < len(uses.keys() - {""}) <= 1 + len(self.rows) / 2
        ]
        if len(self.telling) < 2:
            self.telling = []

    def _usual(self, cells: list[str]) -> list[int]:
        present = [i for i in self.telling if i < len(cells) and not is_gap(cells[i])]
        recurring = [i for i in present if self._uses[i][fold(cells[i])] > 1]
        # A heading may also be one of its column's values, as "smoker" is.
        return recurring if len(recurring) > len(present) / 2 else []

    def _strange(self, cells: list[str]) -> list[int]:
        present = [i for i in self.telling if i < len(cells) and not is_gap(cells[i])]
        return [] if self._usual(cells) else present


def _is_word(cell: str) -> bool:
    return not is_number(cell) and not is_gap(cell)


def _pattern_of(cell: str) -> str:
    """All dates that are written in one way have the same pattern."""
    return re.sub(r"\d+", "0", fold(cell))


def _mostly_numbers(column: tuple[str, ...]) -> bool:
    others = [cell for cell in column if not is_number(cell)]
    return len(column) - len(others) >= max(sum(not is_gap(cell) for cell in others), 1)


def _no_table(rows: list[list[str]], name: str) -> MlpvizError:
    if len(rows) == 1:
        return MlpvizError(f"{name} has no rows of data. Give one row for each point.")
    if all(len(cells) < 2 for cells in rows):
        return MlpvizError(
            f"{name} has only one column. Give at least a feature and a label, separated by "
            "commas, semicolons, tabs, pipes or spaces."
        )
    return MlpvizError(f"{name} has no columns of numbers or categories. Is it a table?")


def check_table_size(rows: int, width: int, has_id: bool = True) -> None:
    features = width - _NOT_FEATURES + (not has_id)
    limits.ROWS.check(rows)
    limits.COLUMNS.check(features)
    limits.CELLS.check(rows * features)


def check_size_so_far(rows: int, width: int) -> None:
    """For a file that is still being read. `rows` is an estimate, so it is given some slack."""
    features = width - _NOT_FEATURES
    if features > limits.COLUMNS.most:
        limits.COLUMNS.check(width - 1)
    for limit, count in ((limits.ROWS, rows), (limits.CELLS, rows * features)):
        if count > 1.002 * limit.most:
            raise MlpvizError(
                f"The table is past the limit of {limit.most:,} {limit.unit}. {limit.remedy}"
            )
