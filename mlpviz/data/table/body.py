"""Rows of cells gathered into a Table's columns, without comments, notes and totals."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, listing
from mlpviz.base.progress import log
from mlpviz.data.table import names
from mlpviz.data.table.cells import Row, filled, is_blank, is_comment, is_gap, reach
from mlpviz.data.table.layout import Layout, find_layout
from mlpviz.data.table.numbers import is_number
from mlpviz.data.table.size import check_size
from mlpviz.data.table.table import Table, pack

_OPENING_ROWS = 300
_FOOTER_ROWS = 20
# Rows are packed in small batches: that bounds memory, and spares the garbage collector.
_BATCH_ROWS = 256
_DOUBTFUL_STARTS = frozenset(["", *"#%/`=_+:|"]) | {"--"}
_SUMMARY = re.compile(
    r"\s*(?:(?:grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|median|std|count)\s*:?\s*",
    re.IGNORECASE,
)
_CLASS_LIKE = ("average", "mean", "median")


def gather(
    rows: Iterable[Row], height: int, name: str, row_word: str, separator: str = ""
) -> Table:
    """`height` counts the rows that are not empty, so that too many are refused at once."""
    rows = iter(rows)
    opening = _opening(rows)
    layout = find_layout(opening, name, row_word, aligned=separator.startswith(" "))
    first = layout.headings[0] if layout.headings else None
    has_id = first is None or not first or names.says_id(first)
    check_size(height - layout.start, layout.needed, has_id)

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
        # Nearly every row is cleared by its first two letters.
        doubtful = first[:1] in _DOUBTFUL_STARTS or first[:2] in _DOUBTFUL_STARTS
        if not doubtful or not (is_blank(cells) or is_comment(cells, width)):
            yield row


def _batches(rows: Iterator[Row], layout: Layout, where: str) -> Iterator[list[Row]]:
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


def _is_footer(rows: list[Row], layout: Layout) -> bool:
    """Whether the last of these rows is a note or a summary."""
    cells = rows[-1][1]
    for index, cell in enumerate(cells):
        if _SUMMARY.fullmatch(cell):
            # A class may be called "average", but then it recurs, or sits in a full row.
            recurs = any(other[index : index + 1] == [cell] for _, other in rows[:-1])
            is_full = len(filled(cells)) >= layout.needed and index not in layout.numeric
            return not recurs and (not is_full or cell.strip().casefold() not in _CLASS_LIKE)
    text = filled(cells)
    if not text or is_number(text[0]) or is_gap(text[0]):
        return False
    return len(text) == 1 or (len(cells) != layout.width and sum(map(is_number, text)) < 2)


def _fitted(row: Row, layout: Layout, separator: str, where: str) -> list[str]:
    line, cells = row
    if separator == "\t" and reach(cells) > layout.width:
        cells = filled(cells)  # tabs doubled to line the columns up
    if len(cells) < layout.needed or reach(cells) > layout.width:
        raise MlpvizError(
            f"{where} {line} has {words.count(reach(cells), 'cell')} where the other rows have "
            f"{layout.needed}. Mend or remove it: write NA for a missing value, and put quotes "
            "round a cell that holds the separator."
        )
    return cells[: layout.width] + [""] * (layout.width - len(cells))
