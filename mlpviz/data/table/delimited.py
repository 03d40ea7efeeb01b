"""Tables saved as text: CSV, TSV and columns aligned with spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import median_low
from typing import IO, NamedTuple

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError
from mlpviz.data.table.cells import Row, filled, is_number
from mlpviz.data.table.structure import check_size_so_far, gather
from mlpviz.data.table.table import Table
from mlpviz.data.table.units import has_sign, split_amount

_BLOCK_BYTES = 1 << 22
_EMPTY_LINE = re.compile(r"\n(?=\n)")
SPACE, WIDE_GAP = " ", "  "
# The first wins a tie, since a comma may be a decimal mark and a space part of a name.
_SEPARATORS = (";", "\t", "|", ",", SPACE, WIDE_GAP)
_SAMPLED_LINES, _SAMPLED_CELLS, _BLOCK_LETTERS = 300, 40, 1 << 20

_END = "\0"  # A line after the last. Only a quote that is never closed takes it into a cell.
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_GAP = re.compile(r"\s{2,}|\t")


def read_text(text: str, name: str) -> Table:
    height = (
        text.count("\n") + (not text.endswith("\n")) - sum(1 for _ in _EMPTY_LINE.finditer(text))
    )
    usual_limit = csv.field_size_limit(len(text) + len(_END))  # One cell may hold a long document.
    try:
        dialect = find_dialect(text)
        check_size_so_far(0, dialect.width)
        return gather(split_rows(text, dialect, name), height, name, "line", dialect.separator)
    finally:
        csv.field_size_limit(usual_limit)


def read_within_limits(opening: bytes, stream: IO[bytes]) -> bytes:
    """All the bytes, unless their lines show on the way that there are far too many."""
    blocks = [opening + stream.read(_BLOCK_BYTES)]
    if len(blocks[0]) < _BLOCK_BYTES:
        return blocks[0]
    sample = blocks[0].split(b"\n")
    rows = [line for line in sample if line.strip(b"\r\0 ")] or sample
    width = 1 + median_low(max(map(row.count, b",;\t|")) for row in rows[:_SAMPLED_LINES])
    lines, rows_per_line = len(sample), len(rows) / len(sample)
    while block := stream.read(_BLOCK_BYTES):
        blocks.append(block)
        limits.BYTES.check(len(blocks) * _BLOCK_BYTES)
        lines += block.count(b"\n")
        check_size_so_far(round(lines * rows_per_line), width)
    return b"".join(blocks)


class Dialect(NamedTuple):
    """How a text table's lines split into cells."""

    separator: str
    width: int


def find_dialect(text: str) -> Dialect:
    opening = next(_blocks(text), "").split("\n")
    lines = [line for line in opening if line.strip()]
    uncommented = (line for line in lines if not line.startswith(("# ", "% ")))
    sample = list(islice(uncommented, _SAMPLED_LINES))
    widths = {mark: [len(_split_line(line, mark)) for line in sample] for mark in _SEPARATORS[:4]}
    separators: Iterable[str] = _SEPARATORS
    # If one mark splits every line alike, the first line is no title, and must be split too.
    if any(len(set(counts)) == 1 and counts[0] > 1 for counts in widths.values()):
        separators = [mark for mark in _SEPARATORS if len(_split_line(sample[0], mark)) > 1]
    trials = [_trial(sample, separator) for separator in separators]
    return max(trials, key=lambda trial: trial[0])[1]


def split_rows(text: str, dialect: Dialect, name: str) -> Iterator[Row]:
    lines = (line for block in _blocks(text) for line in io.StringIO(block))
    if dialect.separator in (SPACE, WIDE_GAP):
        return _aligned_rows(lines, dialect)
    return _delimited_rows(lines, dialect, name)


def _blocks(text: str) -> Iterator[str]:
    """Whole lines, a block at a time: StringIO would copy all the text at four bytes a letter."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_LETTERS) + 1 or len(text)
        yield text[start:end]
        start = end


def _trial(sample: list[str], separator: str) -> tuple[float, Dialect]:
    """Rows of one width each score by their numbers, weighted by the share of cells that those are.

    Any table has spaces between words, so the other separators start with a higher score.
    """
    start = 1 if separator in (SPACE, WIDE_GAP) else 5_000
    # Split at its commas, "1,5 2,5 cat" would seem to end in a number with the unit "cat".
    has_unit = has_sign if separator in (",", SPACE) else split_amount
    scores: Counter[int] = Counter()
    for line in sample:
        cells = _split_line(line, separator)
        if len(cells) > 1:
            shown = filled(cells[:_SAMPLED_CELLS])
            numbers = sum(is_number(cell) or bool(has_unit(cell)) for cell in shown)
            scores[len(cells)] += start + 10_000 * numbers**2 // max(len(shown), 1)
    width, score = scores.most_common(1)[0] if scores else (1, 0)
    return score, Dialect(separator, width)


def _split_line(line: str, separator: str) -> list[str]:
    if separator == SPACE:
        return [quoted or word for quoted, word in _WORD.findall(line)]
    if separator == WIDE_GAP:
        return _GAP.split(line.strip())
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _aligned_rows(lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        cells = line.split()
        # Names may hold single spaces, and a long number may narrow a gap to one.
        if len(cells) != dialect.width or '"' in line:
            words = _split_line(line, SPACE)
            if words[:1] in (["#"], ["%"]):
                words[:2] = [" ".join(words[:2])]
            phrases = _split_line(line, WIDE_GAP)
            nearer = abs(len(phrases) - dialect.width) < abs(len(words) - dialect.width)
            cells = phrases if nearer else words
        elif cells[0] in ("#", "%"):
            cells = [line]
        yield number, cells


def _delimited_rows(lines: Iterable[str], dialect: Dialect, name: str) -> Iterator[Row]:
    reader = csv.reader(chain(lines, [_END]), delimiter=dialect.separator, skipinitialspace=True)
    number = 1
    for cells in reader:
        if cells == [_END]:
            return
        if reader.line_num > number and (_END in cells[-1] or _swallows_rows(cells, dialect)):
            break
        yield number, cells
        number = reader.line_num + 1
    raise MlpvizError(
        f"{name}, line {number}: a quotation mark is never closed. Close it, or remove it."
    )


def _swallows_rows(cells: list[str], dialect: Dialect) -> bool:
    inner = (line.split(dialect.separator) for cell in cells for line in cell.split("\n")[1:])
    return any(len(row) == dialect.width and any(map(is_number, row)) for row in inner)
