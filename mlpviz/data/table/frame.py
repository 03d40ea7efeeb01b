"""Tables held by pandas or Polars, read without importing either."""

from typing import Any

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.table.cells import tidy
from mlpviz.data.table.table import Table, pack
from mlpviz.data.table.workbook import cell_text


def is_frame(source: object) -> bool:
    return (hasattr(source, "iloc") and hasattr(source, "columns")) or hasattr(
        source, "get_columns"
    )


def read_frame(frame: Any, name: str) -> Table:
    rows, width = frame.shape
    if not rows or not width:
        raise MlpvizError(f"There are no rows of data in {name}. Give one row for each point.")
    limits.ROWS.check(rows)
    # By position, because pandas lets two columns share a name.
    series = [frame.iloc[:, i] for i in range(width)] if hasattr(frame, "iloc") else frame
    headings = [tidy(str(heading)) for heading in frame.columns]
    contents = [_content(column) for column in series]
    return Table(name, headings, contents, np.arange(1, rows + 1), "row")


def _content(series: Any) -> str | Array:
    values = np.asarray(series.to_numpy())
    if values.dtype.kind in "biuf" and values.ndim == 1:
        return values
    return pack(["" if cell is None else cell_text(cell) for cell in series.to_list()])
