"""From a path, standard input or a data frame to a Dataset."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from mlpviz.base import limits, words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.files import expanded, reading
from mlpviz.base.progress import log
from mlpviz.base.settings import DataSettings, parsed
from mlpviz.data.dataset import Dataset
from mlpviz.data.labels import Label
from mlpviz.data.table.cells import tidy
from mlpviz.data.table.choice import Choice, choose, same_columns
from mlpviz.data.table.delimited import read_text
from mlpviz.data.table.table import Table, pack
from mlpviz.data.table.values import examples
from mlpviz.data.table.workbook import WORKBOOK_OPENINGS, cell_text, read_workbook

STANDARD_INPUT = "-"


def read_table(
    source: Any,
    *,
    features: Sequence[str | int] | str | int | None = None,
    label: str | int | None = None,
    task: str | None = None,
    classes: Sequence[Label] | str | None = None,
    test: Any = None,
    holdout: float | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    seed: int = 0,
) -> Dataset:
    """Read a text table or a workbook, standard input ("-"), or a pandas or Polars frame.

    `features` and `label` are column names, in any case, or numbers from 1. Without them the
    label is taken where it is plain, and the features are the other columns of numbers, IDs
    apart. `classes` keeps only those labels. Test rows come from a second table, `test`, or
    from a `holdout` share of each class, which `seed` picks.
    """
    settings = DataSettings.of(
        {"features": features, "label": label, "task": task, "classes": classes}
        | {"test": test, "holdout": holdout, "encoding": encoding, "sheet": sheet}
    )
    seed = parsed("seed", seed)
    _refuse_conflicts(source, settings)
    choice = choose(open_table(source, settings.encoding, settings.sheet), settings)
    data = Dataset(
        *examples(choice, settings),
        task="classification" if settings.classes else settings.task,
        feature_names=_feature_names(choice),
        label_name=choice.label.name,
        name=stem(source),
    )
    if settings.test is not None:
        table = open_table(settings.test, settings.encoding, settings.sheet, role="test")
        data.test = Dataset(
            *examples(same_columns(choice, table), settings, data.classes),
            task=settings.task,
            classes=data.classes,
            feature_names=data.feature_names,
            label_name=data.label_name,
            name=data.name,
        )
    elif settings.holdout is not None:
        data = data.with_holdout(settings.holdout, seed)
    log.info(_summary(choice, data))
    return data


def _refuse_conflicts(source: object, settings: DataSettings) -> None:
    if settings.test is not None and settings.holdout is not None:
        raise MlpvizError(f"Give {option('test')} or {option('holdout')}, not both.")
    if settings.classes and settings.task == "regression":
        raise MlpvizError(f"Regression has no classes. Drop {option('classes')}.")
    if is_standard_input(source) and is_standard_input(settings.test):
        raise MlpvizError(f"Standard input holds one table. Give {option('test')} a file.")


def _feature_names(choice: Choice) -> list[str]:
    """Headings, made different where they repeat. Without one, column 3 is x3."""
    uses = Counter(column.heading for column in choice.features)
    return [
        f"{c.heading} ({c.number})"
        if c.heading and uses[c.heading] > 1
        else c.heading or f"x{c.number}"
        for c in choice.features
    ]


def _summary(choice: Choice, data: Dataset) -> str:
    table = choice.label.table
    rows = words.count(len(data) + len(data.test or ()), "row")
    if data.test:
        rows += f" ({len(data):,} to train on, {len(data.test):,} to test)"
    kind = "regression" if data.is_regression else f"{len(data.classes)} classes"
    parts = [
        f"{table.name}: {rows}",
        f"features {listing(column.name for column in choice.features)}",
        f"label {choice.label.name} ({kind})",
    ]
    if choice.left_out:
        reasons = (f"{column.name} ({why})" for column, why in choice.left_out.items())
        parts.append(f"left out {listing(reasons)}")
    if table.title_lines:
        parts.append(f"skipped {words.count(table.title_lines, table.row_word)} above the table")
    return "; ".join(parts) + "."


def is_standard_input(source: object) -> bool:
    return isinstance(source, str) and source == STANDARD_INPUT


def stem(source: object) -> str:
    """A name for the data that gives away no folder."""
    is_file = isinstance(source, str | os.PathLike) and not is_standard_input(source)
    return Path(source).stem if is_file else ""  # type: ignore[arg-type]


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
