"""A path, standard input or a data frame, opened as a Table."""

import os
import sys
from pathlib import Path
from typing import Any, BinaryIO

from mlpviz.base.errors import MlpvizError
from mlpviz.base.files import expanded, reading
from mlpviz.base.words import decoded
from mlpviz.data.table.frame import is_frame, read_frame
from mlpviz.data.table.table import Table
from mlpviz.data.table.text import read_text
from mlpviz.data.table.workbook import WORKBOOK_OPENINGS, read_workbook

STANDARD_INPUT = "-"


def is_standard_input(source: object) -> bool:
    return isinstance(source, str) and source == STANDARD_INPUT


def stem(source: object) -> str:
    """A name for the data that gives away no folder."""
    is_file = isinstance(source, str | os.PathLike) and not is_standard_input(source)
    return decoded(Path(source).stem) if is_file else ""  # type: ignore[arg-type]


def open_table(source: Any, encoding: str | None, sheet: str | None, role: str = "") -> Table:
    """`role` tells one nameless frame from another in messages."""
    if is_frame(source):
        return read_frame(source, f"the {role} frame" if role else "the data frame")
    if not isinstance(source, str | os.PathLike):
        raise MlpvizError(
            f"A table is a file's path or a pandas or Polars DataFrame; got "
            f"{type(source).__name__}. For arrays, use mlpviz.Dataset(X, y)."
        )
    if is_standard_input(source):
        if sys.stdin is None or sys.stdin.isatty():
            raise MlpvizError("Nothing is piped in. Pipe a table to -, or give a file's path.")
        return _read(sys.stdin.buffer, "standard input", encoding, sheet)
    if os.path.isdir(expanded(source)):  # noqa: PTH112 (Path.is_dir raises on a long name)
        raise MlpvizError(f"{source} is a folder. Give the path of one table inside it.")
    with reading(source) as stream:
        return _read(stream, Path(source).name, encoding, sheet)


def _read(stream: BinaryIO, name: str, encoding: str | None, sheet: str | None) -> Table:
    opening = stream.read(4)
    if opening in WORKBOOK_OPENINGS:
        return read_workbook(opening + stream.read(), name, sheet)
    return read_text(opening, stream, name, encoding)
