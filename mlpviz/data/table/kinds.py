"""What kind of values a column holds: numbers, categories, or something that is no feature."""

import re

import numpy as np

from mlpviz.data.table.cells import is_gap, says_id, says_split
from mlpviz.data.table.classes import has_few_words
from mlpviz.data.table.dates import holds_numbered_dates
from mlpviz.data.table.table import Column
from mlpviz.data.table.units import is_sign

NUMBERS, CATEGORIES = "numbers", "categories"
FEW = 12
_MOST_CATEGORIES = 50  # For a column that nobody named.
_SERIAL_FROM = 100_000
TINY_TABLE = 16  # In so few rows, as in a truth table, any column repeats itself by chance.
_SHORTEST_COUNT = 5
_MOST_STRAY_WORDS = 3
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d_])[\w/ #-]+")


def kind_of_column(column: Column) -> str:
    """NUMBERS, CATEGORIES, or else what it holds in their place."""
    is_declared = bool(column.declared) and len(column.distinct) <= _MOST_CATEGORIES
    if column.is_boolean or column.is_tick_box or is_declared:
        return CATEGORIES
    words = _stray_words(column) if column.is_numeric else set()
    are_codes = _are_codes(column, words)
    if column.is_numeric and has_few_words(column) and not are_codes:
        return NUMBERS  # Typos are refused later, by line.
    values = {text for text in column.spellings[0] if not is_gap(text)}
    count, rows = len(values if column.is_numeric else column.distinct), len(column.table)
    if count <= min(rows / 2, FEW) or (
        count <= min(rows / 5, _MOST_CATEGORIES) and not column.is_numeric
    ):
        return CATEGORIES
    if not column.is_numeric:
        return "names, dates or free text"
    if are_codes or len(words) > _MOST_STRAY_WORDS:
        return "codes or mixed units" if column.form.unit else "codes"
    return NUMBERS


def _stray_words(column: Column) -> set[str]:
    """The cells that are neither numbers nor gaps."""
    rows = np.isinf(column.values)
    if not rows.any():
        return set()
    spellings, codes = column.spellings
    return {spellings[code] for code in np.unique(codes[rows])}


def _are_codes(column: Column, words: set[str]) -> bool:
    """Whether the strays show codes and not typos: C536 among 537, or 12B among 12A and 14A."""
    if not words or is_sign(column.form):
        return False
    codes = sum(bool(_CODE.fullmatch(word)) for word in words)
    if (column.distinct % 1).any():
        return codes > _MOST_STRAY_WORDS
    return codes > 1 or bool(column.form.unit)


def is_id(column: Column) -> bool:
    if column.is_numeric and (column.distinct % 1).any():
        return False
    if column.heading or column.number > 1:
        return says_id(column.heading)
    if column.table.headings is not None:
        return True
    # With no header to go by, it takes long numbers that seldom repeat, beside several features.
    is_unique = len(column.distinct) >= max(0.9 * len(column.table), FEW)
    is_serial = column.is_numeric and is_unique and np.median(column.distinct) >= _SERIAL_FROM
    return bool(is_serial and len(column.table.columns) > 3)


def counts_rows(column: Column) -> bool:
    """Whole numbers that never repeat and follow one another, from any start, up or down.

    Rows may have been deleted, or sorted in another way, since they were counted. Years are dates.
    """
    if not column.is_numeric or column.form.unit or (column.distinct % 1).any():
        return False
    values = column.values[np.isfinite(column.values)]
    if len(column.distinct) < max(len(values), 0.9 * len(column.table), _SHORTEST_COUNT):
        return False
    steps = np.diff(values)
    is_in_order = (steps > 0).all() or (steps < 0).all()
    share_of_ones = (np.diff(column.distinct) == 1).mean()
    if len(values) <= TINY_TABLE:
        counts = is_in_order and share_of_ones == 1
    else:
        counts = share_of_ones >= (0.3 if is_in_order else 0.7)
    return bool(counts) and not holds_numbered_dates(column)


def marks_a_split(column: Column) -> bool:
    return says_split(column.heading) and len(column.distinct) <= FEW
