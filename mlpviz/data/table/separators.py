"""Lines split into cells, by whichever separator turns the most of them into numbers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from mlpviz.base.errors import MlpvizError
from mlpviz.data.table.cells import Row, filled
from mlpviz.data.table.numbers import is_number

SPACE, WIDE_GAP = " ", "  "
# The first wins a tie, since a comma may be a decimal mark and a space part of a name.
_SEPARATORS = (";", "\t", "|", ",", SPACE, WIDE_GAP)
_SAMPLED_LINES, _SAMPLED_CELLS, _BLOCK = 300, 40, 1 << 20

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_GAP = re.compile(r"\s{2,}|\t")


class Dialect(NamedTuple):
    separator: str
    width: int


def find_dialect(text: str) -> Dialect:
    opening = next(_blocks(text), "").split("\n")
    lines = [line for line in opening if line.strip()]
    uncommented = (line for line in lines if not line.startswith(("# ", "% ")))
    sample = list(islice(uncommented, _SAMPLED_LINES))
    trials = [_trial(sample, separator) for separator in _SEPARATORS]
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
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield text[start:end]
        start = end


def _trial(sample: list[str], separator: str) -> tuple[float, Dialect]:
    """Rows of one width each score the share of their cells that are numbers."""
    scores: Counter[int] = Counter()
    for line in sample:
        cells = _split_line(line, separator)
        if len(cells) > 1:
            shown = filled(cells[:_SAMPLED_CELLS])
            scores[len(cells)] += 1 + 10_000 * sum(map(is_number, shown)) // max(len(shown), 1)
    width, score = scores.most_common(1)[0] if scores else (1, 0)
    return score, Dialect(separator, width)


def _split_line(line: str, separator: str) -> list[str]:
    if separator == SPACE:
        return [quoted or word for quoted, word in _WORD.findall(line)]
    if separator == WIDE_GAP:
        return _GAP.split(line.strip())
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []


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
    reader = csv.reader(lines, delimiter=dialect.separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if reader.line_num > number and _swallows_rows(cells, dialect):
                break
            yield number, cells
            number = reader.line_num + 1
        else:
            return
    except csv.Error:
        pass  # the one complaint of a lenient reader is a cell that never ends
    raise MlpvizError(
        f"{name}, line {number}: a cell runs on without end. Close its quote, or remove it."
    )


def _swallows_rows(cells: list[str], dialect: Dialect) -> bool:
    inner = (line.split(dialect.separator) for cell in cells for line in cell.split("\n")[1:])
    return any(len(row) == dialect.width and any(map(is_number, row)) for row in inner)
