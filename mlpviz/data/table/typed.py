"""Tables whose cells come with their types: data frames, records and arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.progress import log
from mlpviz.data.coding import declared_order
from mlpviz.data.columns import is_missing
from mlpviz.data.table.cells import cell_text, tidy
from mlpviz.data.table.structure import check_table_size
from mlpviz.data.table.table import Table, pack

_ARRAY_PAIRS = (("x", "y"), ("x_train", "y_train"), ("data", "target"), ("data", "labels"))


def is_frame(source: object) -> bool:
    is_pandas = hasattr(source, "iloc") and hasattr(source, "columns")
    return is_pandas or hasattr(source, "get_columns")


def read_frame(frame: Any, name: str) -> Table:
    limits.ROWS.check(frame.shape[0])
    is_pandas = hasattr(frame, "iloc")
    # By position, because pandas lets two columns share a name.
    series = [frame.iloc[:, i] for i in range(frame.shape[1])] if is_pandas else frame
    declared = {n: declared_order(dtype) for n, dtype in enumerate(frame.dtypes, 1)}
    arrays = [(np.asarray(column.to_numpy()), column) for column in series]
    columns = [
        values if _is_numbers(values) and not declared[number] else column.to_list()
        for number, (values, column) in enumerate(arrays, 1)
    ]
    levels = map(frame.index.get_level_values, range(frame.index.nlevels)) if is_pandas else ()
    index = {str(level.name or "the index"): _content(level.to_numpy()) for level in levels}
    table = from_columns(name, list(frame.columns), columns)
    return replace(table, declared=declared, index_contents=index)


def from_arrow(arrow: Any, name: str) -> Table:
    """A pyarrow table. pandas notes in it which columns were its index, and which categorical."""
    notes = arrow.schema.pandas_metadata or {}
    levels = [key for key in notes.get("index_columns", ()) if isinstance(key, str)]
    kinds = {note.get("field_name"): note["pandas_type"] for note in notes.get("columns", ())}
    headings, columns, declared, index = [], [], {}, {}
    for key, column in zip(arrow.column_names, arrow.columns, strict=True):
        is_coded = hasattr(column.type, "ordered")
        is_declared = kinds.get(key) == "categorical" or (is_coded and column.type.ordered)
        # to_numpy() would turn the gaps among categories into one of the categories.
        cells = column.to_pylist() if is_coded or is_declared else column.to_numpy()
        if key in levels:
            index["the index" if key.startswith("__index_level_") else key] = _content(cells)
            continue
        headings.append(key)
        columns.append(cells)
        if is_declared and is_coded:
            declared[len(columns)] = tuple(map(str, column.combine_chunks().dictionary.to_pylist()))
        elif is_declared:  # Parquet keeps the list of categories only if they are text.
            declared[len(columns)] = tuple(map(cell_text, sorted(set(cells) - {None})))
    return replace(from_columns(name, headings, columns), declared=declared, index_contents=index)


def from_columns(name: str, headings: Sequence[object] | None, columns: Sequence[Any]) -> Table:
    """Each column is an array or a list, with None for a gap."""
    if not len(columns) or not len(columns[0]):
        raise MlpvizError(f"There are no rows of data in {name}. Give one row for each point.")
    check_table_size(len(columns[0]), len(columns))
    contents = list(map(_content, columns))
    named = None if headings is None else [tidy(str(heading)) for heading in headings]
    return Table(name, named, contents, np.arange(1, len(columns[0]) + 1), "row")


def from_records(records: object, name: str) -> Table:
    if not isinstance(records, list) or not all(isinstance(row, dict) for row in records):
        raise MlpvizError(
            f'{name} is JSON, but not a list of records such as [{{"width": 5.3, "kind": "ash"}}]. '
            "Save it in that form, or as CSV."
        )
    keys = list(dict.fromkeys(key for record in records for key in record))
    check_table_size(len(records), len(keys))
    return from_columns(name, keys, [[record.get(key) for record in records] for key in keys])


def from_array(array: Array, name: str) -> Table:
    if array.dtype.names and array.ndim == 1:
        return from_columns(name, array.dtype.names, [array[key] for key in array.dtype.names])
    if array.ndim != 2:
        raise MlpvizError(
            f"{name} holds an array of shape {array.shape}, and a table needs rows and columns, "
            "the label among them. Or save the arrays X and y in one .npz file."
        )
    return from_columns(name, None, list(array.T))


def from_arrays(arrays: Mapping[str, Array], name: str) -> Table:
    """The arrays X and y, or one table, or arrays of one length side by side."""
    found = {key: _by_rows(array) for key, array in arrays.items() if array.size > 1}
    folded = {key.casefold(): key for key in found}
    pair = next((pair for pair in _ARRAY_PAIRS if folded.keys() >= set(pair)), None)
    chosen = [folded[key] for key in pair] if pair else list(found)
    if len(chosen) == 1:
        return from_array(arrays[chosen[0]], name)
    if len({len(found[key]) for key in chosen}) != 1:
        shapes = listing(f"{key} {array.shape}" for key, array in arrays.items()) or "no arrays"
        raise MlpvizError(f"{name} holds {shapes}. Save one row for each point, as X and y.")
    if others := [key for key in found if key not in chosen]:
        log.warning(
            f"{name}: read {' and '.join(chosen)}, and not {listing(others)}. Test rows go in a "
            f"file of their own, given as {option('test')}."
        )
    headings, columns = [], []
    for key in chosen:
        stem, width = "xy"[chosen.index(key)] if pair else key, found[key].shape[1]
        mark = "" if stem in ("x", "X") else "_"
        headings += (
            [stem] if width == 1 and mark else [f"{stem}{mark}{n + 1}" for n in range(width)]
        )
        columns += list(found[key].T)
    return from_columns(name, headings, columns)


def _by_rows(array: Array) -> Array:
    """MATLAB keeps a vector as a matrix of one row, and images have an extra axis."""
    array = array.squeeze()
    return array.reshape(len(array), -1)


def _content(column: Any) -> str | Array:
    return (
        column
        if _is_numbers(column)
        else pack(["" if is_missing(c) else cell_text(c) for c in column])
    )


def _is_numbers(column: object) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "biuf" and column.ndim == 1
