"""Cells that the user declares to be gaps, with the setting `na_values`."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.table.cells import fold, is_number, parse_numbers
from mlpviz.data.table.table import Column, Table


def without_gap_codes(table: Table, codes: Sequence[str]) -> Table:
    """The table with these cells blank. Numbers match by value, and text regardless of case."""
    numbers = [_number(code) for code in codes if is_number(code)]
    texts = {fold(code) for code in codes if not is_number(code)}
    contents = [_blanked(column, numbers, texts) for column in table.columns]
    # A column of "yes" and "unknown" has gaps afterwards, and must not be taken for a tick box.
    changed = (c.number for c in table.columns if contents[c.number - 1] is not c.content)
    return replace(table, contents=contents, with_gap_codes=frozenset(changed))


def _number(code: str) -> float:
    return float(parse_numbers(code, "," if re.fullmatch(r"[^.,]*,\d\d?", code) else ".")[0])


def _blanked(column: Column, numbers: list[float], texts: set[str]) -> str | Array:
    content = column.content
    if isinstance(content, str):
        cells = content.split("\n")
        found = np.isin(column.values, numbers) if numbers else np.zeros(len(cells), dtype=bool)
        if texts:
            spellings = {cell for cell in set(cells) if not is_number(cell) and fold(cell) in texts}
            found |= [cell in spellings for cell in cells]
        for row in np.flatnonzero(found):
            cells[row] = ""
        return "\n".join(cells) if found.any() else content
    if column.is_boolean:
        return content
    numbers = numbers + [float(text) for text in texts & {"inf", "-inf"}]
    # A Python number is compared in the column's own precision, so -99.9 matches in float32 too.
    with np.errstate(over="ignore"):
        found = np.any([content == number for number in numbers], axis=0)
    return np.where(found, np.nan, content) if found.any() else content
