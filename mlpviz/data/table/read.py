"""From a path, standard input or a data frame to a Dataset."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.files import expanded, reading
from mlpviz.base.number_format import PLAIN
from mlpviz.base.progress import log
from mlpviz.base.settings import DataSettings, parsed
from mlpviz.data.dataset import Dataset
from mlpviz.data.labels import Label
from mlpviz.data.table.choice import Choice, choose, same_columns
from mlpviz.data.table.dates import DateOrder, date_order, in_date_order, order_of
from mlpviz.data.table.formats import read_stream
from mlpviz.data.table.gap_codes import without_gap_codes
from mlpviz.data.table.marked_rows import marked_test_rows
from mlpviz.data.table.table import Column, Table
from mlpviz.data.table.typed import is_frame, read_frame
from mlpviz.data.table.values import Examples, examples
from mlpviz.data.targets import check_targets
from mlpviz.keywords import Columns, TaskName

STANDARD_INPUT = "-"


def read_table(
    source: Any,
    *,
    features: Columns | None = None,
    label: str | int | Sequence[str | int] | None = None,
    task: TaskName | None = None,
    classes: Iterable[Label] | str | None = None,
    test: Any = None,
    holdout: float | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    na_values: Iterable[str | float] | str | float | None = None,
    keep_outliers: bool = False,
    seed: int = 0,
) -> Dataset:
    """Read a table as a Dataset.

    Without `test` or `holdout`, a column named split that says train or test in every row gives the
    test rows.

    Parameters
    ----------
    source : path or data frame
        A file such as a CSV file or a workbook, "-" for standard input, or a pandas or Polars
        frame.
    features : list of str or int, optional
        The input columns, each by its name or by its number, counted from 1. The default is all the
        other columns of numbers or categories.
    label : str, int or list, optional
        The column to predict. You can leave it out if one column is clearly the label. Several
        columns of numbers, as a list or as "a,b", make a regression with an output for each.
    task : {"classification", "regression"}, optional
        Whether to predict a class or a number. By default the labels decide.
    classes : list, optional
        Keep only the rows with these labels.
    test : path or data frame, optional
        A second table, which holds the test rows.
    holdout : float, optional
        The share of each class to set aside as test rows. If the rows are in the order of a date
        column, the latest rows are set aside instead.
    encoding : str, optional
        The file's text encoding, if it is not UTF-8, UTF-16 or Windows-1252.
    sheet : str or int, optional
        The sheet of a workbook, by its name or number. The default is the largest visible one.
    na_values : list, optional
        Cells that stand for a missing value in any column, such as -999 or "unknown".
    keep_outliers : bool, default False
        If True, outliers among a regression's targets are accepted. Otherwise they stop the read.
    seed : int, default 0
        The random seed that picks the rows for `holdout`.

    Returns
    -------
    Dataset
        The rows of the table.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("pets.csv").write_text("mass,height,kind\\n4,25,cat\\n30,60,dog\\n5,23,cat\\n")
    >>> mv.read_table("pets.csv", label="kind").feature_names
    ['mass', 'height']
    """
    settings = DataSettings.of(
        {"features": features, "label": label, "task": task, "classes": classes}
        | {"test": test, "holdout": holdout, "encoding": encoding, "sheet": sheet}
        | {"na_values": na_values, "keep_outliers": keep_outliers}
    )
    return table_data(source, settings, parsed("seed", seed))


def table_data(
    source: Any, settings: DataSettings, seed: int = 0, uses_marks: bool = True
) -> Dataset:
    """`read_table` for checked settings. Without `uses_marks`, a column `split` is ignored."""
    _refuse_conflicts(source, settings)
    choice = choose(_table(source, settings), settings)
    training = examples(choice, settings)
    task = "regression" if choice.is_regression else settings.task
    about: dict[str, Any] = {
        "task": "classification" if settings.classes else task,
        "feature_names": _feature_names(choice),
        "label_name": [label.name for label in choice.labels],
        "name": stem(source),
        "keep_outliers": choice.is_regression,  # They are asked about below, by their cells.
    }
    data = Dataset(training.rows, training.labels, **about)
    parts = [(choice.labels, training)]
    if settings.test is not None:
        same = same_columns(choice, _table(settings.test, settings, role="test"))
        test = examples(same, settings, data.classes)
        data = Dataset(training.rows, training.labels, test=(test.rows, test.labels), **about)
        parts.append((same.labels, test))
    if choice.is_regression:
        for index in range(len(choice.labels)):
            columns = [
                (labels[index], part._replace(labels=data.task.columns(part.labels)[index]))
                for labels, part in parts
            ]
            _check_targets(columns, settings)
    data = _described(data, choice)
    if order := _date_order(choice, training):
        data = data.with_dates(order.column.name, order.ranks)
    if settings.holdout is not None:
        data = data.with_holdout(settings.holdout, seed)
    elif uses_marks and not data.test:
        marked = marked_test_rows(choice, training.kept)
        data = data if marked is None else data.split(marked)
    log.info(_summary(choice, data, order))
    return data


def _described(data: Dataset, choice: Choice) -> Dataset:
    """With the table's units, and with its categories in order."""
    declared = [
        column.declared or in_date_order(column, found) if found else ()
        for column, found in zip(choice.features, data.categories, strict=True)
    ]
    units = [
        replace(label.form if data.is_regression else PLAIN, is_log=found.is_log)
        for label, found in zip(choice.labels, data.target_formats, strict=True)
    ]
    return data.with_ordered_categories(declared).with_formats(
        [form or PLAIN for form in choice.forms], *units
    )


def _date_order(choice: Choice, training: Examples) -> DateOrder | None:
    """A date that is a feature gives the order, however the rows are sorted."""
    for column, form, values in zip(choice.features, choice.forms, training.rows.X.T, strict=True):
        if form and form.is_date:
            return order_of(column, values)
    table = choice.label.table
    others = [column for column in [*table.columns, *table.index] if column not in choice.labels]
    return date_order(others, training.kept)


def _refuse_conflicts(source: object, settings: DataSettings) -> None:
    if settings.test is not None and settings.holdout is not None:
        raise MlpvizError(f"Give {option('test')} or {option('holdout')}, not both.")
    if settings.classes and settings.task == "regression":
        raise MlpvizError(f"Regression has no classes. Remove {option('classes')}.")
    if is_standard_input(source) and is_standard_input(settings.test):
        raise MlpvizError(f"Standard input holds one table. Give {option('test')} a file.")


def _table(source: Any, settings: DataSettings, role: str = "") -> Table:
    table = _open_table(source, settings.encoding, settings.sheet, role)
    return without_gap_codes(table, settings.na_values) if settings.na_values else table


def _check_targets(parts: list[tuple[Column, Examples]], settings: DataSettings) -> None:
    """`parts` has the label column and the rows of the training table, and of any test table."""
    training_rows = len(parts[0][1].labels)

    def quote(row: int) -> str:
        (label, part), start = (parts[0], 0) if row < training_rows else (parts[1], training_rows)
        return label.quote(np.flatnonzero(part.kept)[row - start])

    def remedy(code: str) -> str:
        return f"give {option('na_values', [*(settings.na_values or ()), code])}"

    targets = np.concatenate([part.labels for _, part in parts])
    check_targets(targets, training_rows, quote, remedy, settings.keep_outliers)


def _feature_names(choice: Choice) -> list[str]:
    """Headings, made different where they repeat. Without one, column 3 is x3."""
    uses = Counter(column.heading for column in choice.features)
    return [
        f"{c.heading} ({c.number})"
        if c.heading and uses[c.heading] > 1
        else c.heading or f"x{c.number}"
        for c in choice.features
    ]


def _summary(choice: Choice, data: Dataset, order: DateOrder | None) -> str:
    table = choice.label.table
    rows = words.count(len(data) + len(data.test or ()), "row")
    if data.test:
        rows += f" ({len(data):,} to train on, {len(data.test):,} to test)"
    kind = data.task.summary()
    features = [
        f"{column.name} ({len(found)} categories)" if found else column.name
        for column, found in zip(choice.features, data.categories, strict=True)
    ]
    parts = [
        f"{table.name}: {rows}",
        f"features {listing(features, 20)}",
        f"label{'s' if choice.labels[1:] else ''} {listing(data.target_names, 20)} ({kind})",
    ]
    if choice.left_out:
        reasons = (f"{column.name} ({why})" for column, why in choice.left_out.items())
        parts.append(f"left out {listing(reasons)}")
    if order:
        parts.append(f"in the order of {order.column.name}, so any rows held out are the latest")
    if table.title_lines:
        parts.append(f"skipped {words.count(table.title_lines, table.row_word)} above the table")
    return "; ".join(parts) + "."


def is_standard_input(source: object) -> bool:
    return isinstance(source, str) and source == STANDARD_INPUT


def stem(source: object) -> str:
    """A name for the data that gives away no folder."""
    is_file = isinstance(source, str | os.PathLike) and not is_standard_input(source)
    name = Path(source).name if is_file else ""  # type: ignore[arg-type]
    return Path(re.sub(r"(?i)\.(gz|zip)$", "", name)).stem


def _open_table(source: Any, encoding: str | None, sheet: str | None, role: str) -> Table:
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
        return read_stream(sys.stdin.buffer, "standard input", encoding, sheet)
    if os.path.isdir(expanded(source)):  # noqa: PTH112 (Path.is_dir raises on a long name)
        raise MlpvizError(f"{source} is a folder. Give the path of one table inside it.")
    with reading(source) as stream:
        return read_stream(stream, Path(source).name, encoding, sheet)
