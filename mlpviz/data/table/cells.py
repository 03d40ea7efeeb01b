"""What one cell or one row of text says, before any column is understood."""

import re
import unicodedata

Row = tuple[int, list[str]]  # the line in the file, and its cells

# Labels have a shorter list than numbers: None, Na and - are fair names for a class.
LABEL_GAPS = frozenset(
    ["", "?", "NA", "na", "N/A", "n/a", "<NA>", "NaN", "nan", "NAN", "NaT", "NULL", "null", "\\N"]
) | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
_NUMBER_GAPS = {gap.casefold() for gap in LABEL_GAPS} | {"none", "missing", "n.a."}
_NUMBER_GAPS |= {"-", "--", "–", "—", ".", ".."}

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\u200b\ufeff]")
_RULE = re.compile(r"```.*|[-=_+|: ]*(?:---|===|:-|-:)[-=_+|: ]*")


def tidy(cell: str) -> str:
    """The text as it looks on a screen, without padding or the quotes that csv leaves."""
    text = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] in "'\"" else text


def fold(cell: str) -> str:
    """One key for spellings that differ only in case, character width or a closing full stop."""
    text = unicodedata.normalize("NFKC", tidy(cell)).casefold()
    return text.removesuffix(".") or text


def is_gap(cell: str) -> bool:
    """Whether this cell, among numbers, stands for a missing one."""
    return tidy(cell).casefold() in _NUMBER_GAPS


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
