"""What one cell, heading or row of text says: a number, a gap, a role or nothing."""

import math
import re
import unicodedata
from functools import lru_cache

import numpy as np

from mlpviz.base.arrays import Array

Row = tuple[int, list[str]]  # the line in the file, and its cells

# Labels have a shorter list than numbers: None, Na and - are fair names for a class.
LABEL_GAPS = frozenset(
    ["", "?", "NA", "na", "N/A", "n/a", "<NA>", "NaN", "nan", "NAN", "NaT", "NULL", "null", "\\N"]
) | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "."}
NUMBER_GAPS = {gap.casefold() for gap in LABEL_GAPS} | {"none", "missing", "n.a."}
NUMBER_GAPS |= {"-", "--", "–", "—", ".."}

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\u200b\ufeff]")
_RULE = re.compile(r"```.*|[-=_+|: ]*(?:---|===|:-|-:)[-=_+|: ]*")
BAD = math.inf  # a cell that is neither a number nor a gap; gaps are NaN
OTHER_MARK = {".": ",", ",": "."}
_BLOCK = 512
_THREE_DECIMALS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_ID = re.compile(
    r"(?i:#|index|idx|row(?:[ _.]?(?:names?|no|num|number))?|unnamed: ?\d+|\.\.\.\d+|level_0"
    r"|(?:s|sr|sl|serial)?[ _.]*(?:no|nr)\.?|uu?id|(?:user|customer|patient|sample)id"
    r"|(?:.*[ _.-])?id|id[ _.-].*)|.*[a-z]I[dD]"
)
_LABEL = re.compile(r"(?:class[ _.]?)?(?:labels?|target)(?:[ _.]?id)?", re.IGNORECASE)
_CLASS = re.compile(r"class(?:es|[ _.]?(?:id|name))?|outcome", re.IGNORECASE)
_BACKGROUND = re.compile(r"year|month|day|week|date|time|batch|sex|gender", re.IGNORECASE)
_SPLIT = re.compile(
    r"(?:is[ _.]?)?(?:train(?:ing)?|valid|validation)|is[ _.]?test|split|fold", re.I
)


def tidy(cell: str) -> str:
    """The text as it looks on a screen, without padding or the quotes that csv leaves."""
    text = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())
    if len(text) > 1 and text[0] == text[-1] in "'\"":
        return text[1:-1].strip()
    # An apostrophe before a sign only keeps a spreadsheet from running the text as a formula.
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


def cell_text(value: object) -> str:
    """A typed cell as text that reads back as the same value."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if not isinstance(value, float):
        return "" if value is None else str(value).replace("\0", "")
    text = repr(float(value)).removesuffix(".0")
    # A real 1.234 must not be taken for a thousand and more, whatever the text cells say.
    return text + "0" if _THREE_DECIMALS.fullmatch(text) else text


def fold(cell: str) -> str:
    """One key for spellings that differ only in case, character width or a closing full stop."""
    text = unicodedata.normalize("NFKC", tidy(cell)).casefold()
    return text.removesuffix(".") or text


def is_gap(cell: str) -> bool:
    """Whether this cell, among numbers, stands for a missing one."""
    return tidy(cell).casefold() in NUMBER_GAPS


def filled(cells: list[str]) -> list[str]:
    return [cell for cell in map(str.strip, cells) if cell]


def reach(cells: list[str]) -> int:
    """The length of a row without its trailing separators."""
    length = len(cells)
    while length and not cells[length - 1].strip():
        length -= 1
    return length


def is_blank(cells: list[str]) -> bool:
    """Whether a row is empty, or only a ruled line or a code fence."""
    return all(_RULE.fullmatch(cell) for cell in filled(cells))


def is_comment(cells: list[str], width: int) -> bool:
    """`#N/A` and `#12` start rows of data, so a full row needs a space after its mark."""
    first = cells[0].lstrip()
    if first.startswith(("# ", "% ", "//")):
        return True
    return first.startswith(("#", "%")) and (len(cells) != width or len(filled(cells)) == 1)


def _pattern(decimal: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{OTHER_MARK[decimal]} \xa0\u202f'’]\d{{3}})+)"
    fraction = r"\.\d*" if decimal == "." else r",\d+"
    return rf"[-+−]?(?:{whole}(?:{fraction})?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


_PAD = r"[^\S\n]*"
_POINT_NUMBER = re.compile(_pattern("."))
NUMBER = f"{_pattern('.')}|{_pattern(',')}"
_ANY_NUMBER = re.compile(rf"\s*'?(?:{NUMBER})'?\s*")
_ONLY_WITH = {
    mark: re.compile(rf"^{_PAD}(?!{_pattern(other)}{_PAD}$){_pattern(mark)}{_PAD}$", re.MULTILINE)
    for mark, other in OTHER_MARK.items()
}
# A cell can show its decimal mark without having one, as 1,234,567 does. This is a quick test.
_GROUPED = {mark: re.compile(rf"[{mark}]\d{{3}}[{mark} \xa0\u202f'’]") for mark in OTHER_MARK}
_TWO_READINGS = {
    mark: re.compile(rf"^{_PAD}[-+−]?[1-9]\d{{0,2}}[{mark}]\d{{3}}{_PAD}$", re.MULTILINE)
    for mark in OTHER_MARK
}


def is_number(cell: str) -> bool:
    return _ANY_NUMBER.fullmatch(cell) is not None


def find_decimal_mark(text: str) -> str | None:
    """The decimal mark of cells, one to a line, judged by those that read only one way."""
    seen = [
        mark
        for mark, other in OTHER_MARK.items()
        if (mark in text or _GROUPED[other].search(text)) and _ONLY_WITH[mark].search(text)
    ]
    if len(seen) == 2:
        return max(seen, key=lambda mark: sum(1 for _ in _ONLY_WITH[mark].finditer(text)))
    return seen[0] if seen else None


def first_with_two_readings(text: str, mark: str) -> int | None:
    """The row of the first cell like 1,234, which is either near one or over a thousand."""
    match = _TWO_READINGS[mark].search(text) if mark in text else None
    return text.count("\n", 0, match.start()) if match else None


def parse_numbers(text: str, decimal: str) -> Array:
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


def says_id(heading: str) -> bool:
    return _ID.fullmatch(heading) is not None


def says_label(heading: str) -> bool:
    return _LABEL.fullmatch(heading) is not None


def says_class(heading: str) -> bool:
    """Weaker than `says_label`: a passenger's class is a feature."""
    return _CLASS.fullmatch(heading) is not None


def says_background(heading: str) -> bool:
    """Columns that have few values, and are seldom what to predict."""
    return _BACKGROUND.fullmatch(heading) is not None


def says_split(heading: str) -> bool:
    return _SPLIT.fullmatch(heading) is not None
