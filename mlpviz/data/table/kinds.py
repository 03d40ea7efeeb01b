"""What kind of values a column holds: numbers, categories, or something that is no feature."""

from collections import Counter

import numpy as np

from mlpviz.data.table.cells import is_gap, is_number, says_id, says_split, unit_of
from mlpviz.data.table.classes import has_few_words
from mlpviz.data.table.dates import holds_numbered_dates
from mlpviz.data.table.table import Column

NUMBERS, CATEGORIES = "numbers", "categories"
FEW = 12
_MOST_CATEGORIES = 50  # For a column that nobody named.
_SERIAL_FROM = 100_000
TINY_TABLE = 16  # In so few rows, as in a truth table, any column repeats itself by chance.
_SHORTEST_COUNT = 5


def kind_of_column(column: Column) -> str:
    """NUMBERS, CATEGORIES, or else what it holds in their place."""
    if column.is_boolean or (column.declared and len(column.distinct) <= _MOST_CATEGORIES):
        return CATEGORIES
    if column.has_units or (column.is_numeric and has_few_words(column)):
        return NUMBERS  # Units and typos are refused later, by line.
    values = {text for text in column.spellings[0] if not is_gap(text)}
    count, rows = len(values if column.is_numeric else column.distinct), len(column.table)
    if count <= min(rows / 2, FEW) or (
        count <= min(rows / 5, _MOST_CATEGORIES) and not column.is_numeric
    ):
        return CATEGORIES
    if not column.is_numeric:
        return "names, dates or free text"
    words = [text for text in values if not is_number(text)]
    unit, uses = Counter(map(unit_of, words)).most_common(1)[0] if words else ("", 0)
    return NUMBERS if len(words) <= 3 or (unit and uses > 0.8 * len(words)) else "codes"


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
    if not column.is_numeric or (column.distinct % 1).any():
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
