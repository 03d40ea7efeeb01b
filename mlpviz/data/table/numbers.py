"""Numbers written with a decimal point or a decimal comma, and with or without thousands marks."""

import math
import re
from functools import lru_cache

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.table.cells import is_gap, tidy

BAD = math.inf  # a cell that is neither a number nor a gap; gaps are NaN
OTHER_MARK = {".": ",", ",": "."}
_BLOCK = 512


def _pattern(decimal: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{OTHER_MARK[decimal]} \xa0\u202f'’]\d{{3}})+)"
    fraction = r"\.\d*" if decimal == "." else r",\d+"
    return rf"[-+−]?(?:{whole}(?:{fraction})?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


_PAD = r"[^\S\n]*"
_POINT_NUMBER = re.compile(_pattern("."))
_ANY_NUMBER = re.compile(rf"\s*'?(?:{_pattern('.')}|{_pattern(',')})'?\s*")
_ONLY_WITH = {
    mark: re.compile(rf"^{_PAD}(?!{_pattern(other)}{_PAD}$){_pattern(mark)}{_PAD}$", re.MULTILINE)
    for mark, other in OTHER_MARK.items()
}
_TWO_READINGS = {
    mark: re.compile(rf"^{_PAD}[-+−]?[1-9]\d{{0,2}}[{mark}]\d{{3}}{_PAD}$", re.MULTILINE)
    for mark in OTHER_MARK
}
_WITH_UNIT = re.compile(rf"\s*([$€£¥]?) ?(?:{_pattern('.')}|{_pattern(',')})\s*(\D{{0,8}}?)\s*")


def is_number(cell: str) -> bool:
    return _ANY_NUMBER.fullmatch(cell) is not None


def unit_of(cell: str) -> str:
    """The unit typed beside a number, as in `$12` or `12 kg`; otherwise nothing."""
    match = _WITH_UNIT.fullmatch(cell)
    return match[1] + match[2] if match else ""


def proven_mark(text: str) -> str | None:
    """The decimal mark of cells, one to a line, judged by those that read only one way."""
    seen = [
        mark
        for mark in OTHER_MARK
        if (mark in text or OTHER_MARK[mark] in text) and _ONLY_WITH[mark].search(text)
    ]
    if len(seen) == 2:
        return max(seen, key=lambda mark: sum(1 for _ in _ONLY_WITH[mark].finditer(text)))
    return seen[0] if seen else None


def first_with_two_readings(text: str, mark: str) -> int | None:
    """The row of the first cell like 1,234, which is either near one or over a thousand."""
    match = _TWO_READINGS[mark].search(text) if mark in text else None
    return text.count("\n", 0, match.start()) if match else None


def parse(text: str, decimal: str) -> Array:
    """One value for each line: its number, NaN for a gap, or BAD."""
    if decimal == ",":
        text = text.translate(str.maketrans(OTHER_MARK))
    cells = text.split("\n")
    values = np.empty(len(cells))
    # float() is quick and reads nearly every block, but it would take 1_2 for twelve.
    quick = _parse_cell if "_" in text else float
    for start in range(0, len(cells), _BLOCK):
        block = cells[start : start + _BLOCK]
        try:
            values[start : start + _BLOCK] = list(map(quick, block))
        except ValueError:
            values[start : start + _BLOCK] = [_parse_cell(cell, decimal) for cell in block]
    return values


@lru_cache(maxsize=4096)
def _parse_cell(cell: str, decimal: str = ".") -> float:
    try:
        return BAD if "_" in cell else float(cell)
    except ValueError:
        text = tidy(cell)
    if _POINT_NUMBER.fullmatch(text):
        return float(re.sub("[, '’]", "", text).replace("−", "-"))
    as_typed = text.translate(str.maketrans(OTHER_MARK)) if decimal == "," else text
    return math.nan if is_gap(as_typed) else BAD
