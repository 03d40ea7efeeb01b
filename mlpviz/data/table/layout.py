"""Where the header is and where the data starts, judged from a table's opening rows."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import median_low

from mlpviz.base.errors import MlpvizError
from mlpviz.base.progress import log
from mlpviz.data.table import names
from mlpviz.data.table.cells import Row, filled, is_comment, is_gap, reach, tidy
from mlpviz.data.table.numbers import is_number, unit_of


@dataclass(frozen=True)
class Layout:
    """Of the opening rows, the first `titles` are above the table and data begins at `start`.

    A row has `width` cells, of which those from `needed` on are only trailing separators.
    """

    headings: list[str] | None
    titles: int
    start: int
    width: int
    needed: int
    numeric: list[int]


def find_layout(rows: list[Row], name: str, row_word: str, aligned: bool) -> Layout:
    """`rows` holds no blank ones."""
    shape = _Shape([cells for _, cells in rows], name)
    first_whole = next((i for i, (_, cells) in enumerate(rows) if shape.is_whole(cells)), 0)
    found = {
        index: headings
        for index in range(first_whole + 1)
        if (headings := shape.as_headings(rows[index][1]))
    }
    if not found:
        start = next(i for i, (_, cells) in enumerate(rows) if shape.could_be_data(cells))
        if start and not aligned and rows[start - 1][0] + 1 == rows[start][0]:
            _refuse_unfit_header(rows[start - 1], shape.width, f"{name}, {row_word}")
        return Layout(None, start, start, shape.width, shape.needed, shape.numeric)

    def merit(index: int) -> tuple[bool, int, int]:
        """Group names above and units below repeat or leave gaps; a title stands further off."""
        line, cells = rows[index]
        return not is_comment(cells, shape.width), len(set(filled(found[index]))), line - index

    header = max(found, key=merit)
    start = header + 1
    while start < first_whole and shape.is_wordy(rows[start][1]):
        line, cells = rows[start]
        if not is_comment(cells, shape.width):
            log.warning(f"{name}: left out {row_word} {line}, under the header: it has no numbers.")
        start += 1
    if all(map(is_number, filled(found[header]))):
        log.warning(
            f"{name}: {row_word} {rows[header][0]} counts the columns, so it is the header."
        )
    return Layout(found[header], header, start, shape.width, shape.needed, shape.numeric)


def _refuse_unfit_header(row: Row, width: int, where: str) -> None:
    line, cells = row
    words = filled(cells)
    if len(cells) == width or len(words) < 2 or is_comment(cells, width):
        return
    if not any(map(is_number, words)):
        raise MlpvizError(
            f"{where} {line} has {len(words)} names, but the rows under it have {width} cells. "
            "Give each column one name, and put quotes round cells that hold the separator."
        )


class _Shape:
    """What the rows of data look like: how wide, and in which columns they hold numbers."""

    def __init__(self, rows: list[list[str]], name: str) -> None:
        if not rows:
            raise MlpvizError(f"{name} is empty. Give a table with one row for each point.")
        counted = [cells for cells in rows if len(cells) > 1 and any(map(is_number, cells))]
        self.width = Counter(map(len, counted)).most_common(1)[0][0] if counted else 0
        self.rows = [c for c in counted if len(c) == self.width and not is_comment(c, self.width)]
        self.columns = list(zip(*self.rows, strict=True))
        self.numeric = [i for i, column in enumerate(self.columns) if _mostly_numbers(column)]
        if not self.numeric:
            raise _no_table(rows, name)
        self.needed = max(map(reach, self.rows))
        self.usually_filled = median_low(len(filled(cells)) for cells in self.rows)

    def is_whole(self, cells: list[str]) -> bool:
        """Whether this is beyond doubt a row of data."""
        full = len(filled(cells)) >= self.usually_filled
        return full and self.could_be_data(cells) and not self._words(cells)

    def could_be_data(self, cells: list[str]) -> bool:
        if is_comment(cells, self.width) or len(cells) < 2:
            return False
        fits = len(cells) == self.width
        if self._words(cells):
            return fits and bool(self._numbers(cells))
        return fits or bool(self._numbers(cells))

    def is_wordy(self, cells: list[str]) -> bool:
        return bool(self._words(cells)) and not self._numbers(cells)

    def as_headings(self, cells: list[str]) -> list[str] | None:
        """A heading for each column, if this row could be the header."""
        if reach(cells) > self.width:
            return None
        if len(cells) == self.needed - 1 and self._starts_with_row_names():
            cells = ["", *cells]  # R and pandas write no heading over the row names
        if len(cells) < self.needed or len(filled(cells)) <= self.usually_filled / 2:
            return None
        headings = [tidy(cell) for cell in cells[: self.width]] + [""] * (self.width - len(cells))
        headings[0] = re.sub(r"^(?:#|//) ?(?!of )(?=\w)", "", headings[0])
        is_header = self.is_wordy(headings) or self._is_numbered_header(headings)
        return headings if is_header else None

    def _is_numbered_header(self, headings: list[str]) -> bool:
        """Headings may be numbers, as in `0,1,label` or `region,2023,2024`."""
        if any(names.says_label(text) or names.says_class(text) for text in headings):
            return not self._has_recurring_word(headings)
        counts = [text for text in headings if is_number(text)]
        if len(counts) < 2 or not counts[0].isdecimal() or self._has_recurring_word(headings):
            return False
        if counts != [str(int(counts[0]) + step) for step in range(len(counts))]:
            return False
        if self._words(headings) or len(counts) > 7:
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

    def _numbers(self, cells: list[str]) -> list[int]:
        return [i for i in self.numeric if i < len(cells) and is_number(cells[i])]

    def _words(self, cells: list[str]) -> list[int]:
        return [i for i in self.numeric if i < len(cells) and _is_word(cells[i])]


def _is_word(cell: str) -> bool:
    return not is_number(cell) and not is_gap(cell)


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
    unit = next((cell.strip() for cell in rows[-1] if unit_of(cell)), None)
    remedy = f"Remove the units from cells like {unit!r}." if unit else "Features must be numbers."
    return MlpvizError(f"{name} has no column of numbers. {remedy}")
