"""A chosen column as numbers, with every doubt about it raised by line."""

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.base.progress import log
from mlpviz.data.table.numbers import OTHER_MARK, first_with_two_readings
from mlpviz.data.table.table import Column


def measurements(column: Column, way_out: str) -> Array:
    """The values, with NaN for gaps. `way_out` is how to do without this column."""
    if column.is_empty:
        raise MlpvizError(
            f"{column.name!r} in {column.table.name} has no values. Fill it in, or {way_out}."
        )
    bad = np.flatnonzero(np.isinf(column.values))
    if len(bad) and not column.is_numeric and not column.has_units:
        raise MlpvizError(
            f"{column.quote(bad[0])} is text, like most of its column, and numbers are needed "
            f"here. Encode the column as numbers, or {way_out}."
        )
    if len(bad):
        more = f", nor are {words.count(len(bad) - 1, 'more cell')} below" if len(bad) > 1 else ""
        remedy = "Remove the units" if column.has_units else "Correct it, leave it blank"
        raise MlpvizError(f"{column.quote(bad[0])} is not a number{more}. {remedy}, or {way_out}.")
    if isinstance(column.content, str):
        _check_marks(column, column.content)
    return column.values


def _check_marks(column: Column, text: str) -> None:
    """Never take the mark in 1,234 for thousands without saying so."""
    if column.decimal_mark:
        row = first_with_two_readings(text, OTHER_MARK[column.decimal_mark])
        if row is not None:
            log.warning(
                f"{column.quote(row)} is read as {column.values[row]:.0f}, since other cells "
                f"show that the decimal mark is {column.decimal_mark!r}."
            )
        return
    # A lone point is a decimal point, except in the files of countries that write a comma.
    for mark in ",." if column.table.separator == ";" else ",":
        row = first_with_two_readings(text, mark)
        if row is not None:
            cell = column.cell(row)
            small = float(cell.replace(mark, ".").replace("−", "-"))
            raise MlpvizError(
                f"{column.quote(row)} could be {cell.replace(mark, '')} or "
                f"{small:g}, and no other cell tells which. Save the table without "
                f"thousands marks, or if these are decimals, write one as {cell}0."
            )
