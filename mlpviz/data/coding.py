"""Categories and gaps: between a table's own values and the numbers that a network takes.

In a row of numbers, a category is its position in its feature's list, and a gap is NaN until it is
filled.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing
from mlpviz.base.number_format import year_of
from mlpviz.base.progress import log
from mlpviz.data.columns import column_names, is_missing, to_numpy

Categories = tuple[str, ...]  # Empty for a feature of numbers.
BLANK = "(blank)"  # The category of a tick box that is not ticked.
_BOOLEAN = ("False", "True")
_MOST_CODES = 12
_TIME = re.compile("date|time|duration|period", re.IGNORECASE)  # The names of such column types.


class CodedRows(NamedTuple):
    """Rows of numbers that may have gaps, and each feature's categories."""

    X: Array
    categories: list[Categories]

    def in_terms_of(self, known: Sequence[Categories], names: Sequence[str]) -> CodedRows:
        """With the categories numbered as in other rows. New ones follow the known."""
        X, merged = self.X.copy(), []
        for column, (own, theirs) in enumerate(zip(self.categories, known, strict=True)):
            if own and not theirs:
                raise MlpvizError(
                    f"{names[column]!r} holds text, and held numbers in the training rows. "
                    "Give both the same kind of values."
                )
            new = (name for name in own if code_of(name, theirs) is None and name != BLANK)
            merged.append(theirs + tuple(new))
            if theirs and not own:
                X[:, column] = _as_positions(X[:, column], theirs, names[column])
            if own:
                codes = np.array([*(code_of(name, merged[-1]) for name in own), None], dtype=float)
                X[:, column] = codes[np.nan_to_num(X[:, column], nan=-1).astype(int)]
            if BLANK in theirs:
                X[np.isnan(X[:, column]), column] = theirs.index(BLANK)
        return CodedRows(X, merged)


def _as_positions(values: Array, categories: Categories, name: str) -> Array:
    """Numbers in place of categories are their positions, or the 5 in a category such as 5%."""
    amounts = [re.fullmatch(r"[$€£¥]?(-?\d+\.?\d*) ?[%€]?", text) for text in categories]
    has_units = all(amounts) and not all(match and match[0] == match[1] for match in amounts)
    numbers = [float(match[1]) for match in amounts if match] if has_units else range(len(amounts))
    matches = values[:, None] == np.array(numbers)
    if not (matches.any(axis=1) | np.isnan(values)).all():
        raise MlpvizError(
            f"{name!r} holds {listing(categories)} in the training rows, and numbers "
            "here. Give both the same kind of values."
        )
    return np.where(np.isnan(values), np.nan, matches.argmax(axis=1))


def coded_frame(frame: Any, are_text: Sequence[bool]) -> CodedRows:
    """A frame's columns of text or of True and False become categories, as do those marked so."""
    raw, names = to_numpy(frame), column_names(frame) or []
    if times := [n for n, kind in zip(names, frame.dtypes, strict=False) if _TIME.match(str(kind))]:
        raise MlpvizError(
            f"The column {times[0]!r} holds dates or times. Turn it into numbers, or read the "
            "whole data frame with mv.read_table(frame, label=...), which understands dates."
        )
    if any(hasattr(dtype, "ordered") for dtype in frame.dtypes):
        raw = to_numpy(frame.astype(object))  # Or whole numbers would turn into floats.
    if raw.dtype.kind not in "OUb" and not any(are_text):
        return CodedRows(raw, [()] * raw.shape[1])
    X, categories = np.empty(raw.shape), []
    for column, (name, dtype) in enumerate(zip(names, frame.dtypes, strict=True)):
        cells = [None if _is_gap(cell) else cell for cell in raw[:, column].tolist()]
        is_text = any(are_text[column : column + 1])
        X[:, column], found = _coded_column(cells, name, is_text, declared_order(dtype))
        categories.append(found)
    return CodedRows(X, categories)


def declared_order(dtype: Any) -> Categories:
    """The categories of a pandas Categorical or a Polars Enum."""
    is_declared = hasattr(dtype, "ordered") or type(dtype).__name__ == "Enum"
    return tuple(map(str, dtype.categories)) if is_declared else ()


def _is_gap(cell: object) -> bool:
    return is_missing(cell) or (isinstance(cell, str) and not cell.strip())


def _coded_column(
    cells: list[Any], name: str, is_text: bool, declared: Categories
) -> tuple[Array, Categories]:
    if {type(cell) for cell in cells if cell is not None} == {bool}:
        return np.array(cells, dtype=np.float64), _BOOLEAN
    with suppress(TypeError, ValueError, OverflowError):
        if not (is_text or declared or _are_codes(cells)):
            return np.array(cells, dtype=np.float64), ()
    uses = Counter(str(cell) for cell in cells if cell is not None)
    commonest: dict[str, str] = {}
    named = {
        text: commonest.setdefault(text.strip().casefold(), text) for text, _ in uses.most_common()
    }
    check_category_count(name, len(commonest))
    is_tick_box = len(commonest) == 1 and None in cells and len(declared) < 2
    found = (BLANK, *commonest.values()) if is_tick_box else in_order(commonest.values())
    codes = {text: found.index(category) for text, category in named.items()}
    blank = 0 if is_tick_box else np.nan
    return np.array([blank if cell is None else codes[str(cell)] for cell in cells]), found


def _are_codes(cells: list[Any]) -> bool:
    """Numbers that were made text on purpose: a few, each used often."""
    known = [cell for cell in cells if cell is not None]
    is_text = bool(known) and all(isinstance(cell, str) for cell in known)
    return is_text and len(set(known)) <= min(_MOST_CODES, len(known) / 4)


def cells_of(frame: Any, categories: Sequence[Categories]) -> dict[str, dict[str, Any] | None]:
    """By column, each category as the frame holds it; None for text that was read as numbers."""
    found: dict[str, dict[str, Any] | None] = {}
    for label, own in zip(frame.columns, categories, strict=True):
        column = frame[label]
        if own and hasattr(column, "unique"):
            found[str(label)] = {
                BLANK if BLANK in own and _is_gap(cell) else str(cell): cell
                for cell in list(column.unique())
            }
        elif any(isinstance(cell, str) for cell in to_numpy(column[:20]).tolist()):
            found[str(label)] = None
    return found


def check_category_count(name: str, count: int) -> None:
    if count > limits.CATEGORIES.most:
        raise MlpvizError(
            f"{name!r} has {count:,} different values that are not numbers, past the limit of "
            f"{limits.CATEGORIES.most} {limits.CATEGORIES.unit}. {limits.CATEGORIES.remedy}"
        )


def in_order(names: Iterable[str]) -> Categories:
    """Alphabetical, with "size 2" before "size 10"."""

    def key(name: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name

    return tuple(sorted(names, key=key))


def code_of(value: object, categories: Categories) -> int | None:
    """A category's position, by its exact name, or else regardless of case or of 2 against 2.0."""
    if str(value) in categories:
        return categories.index(str(value))
    keys, wanted = list(map(_key, categories)), _key(str(value))
    return keys.index(wanted) if wanted in keys else None


def _key(name: str) -> str | float:
    text = name.strip().casefold()
    return (
        float(text)
        if re.fullmatch(r"-?\d+(?:\.\d*)?", text)
        else {"false": 0, "true": 1}.get(text, text)
    )


def _code_or_position(value: object, categories: Categories) -> int | None:
    """A number is a position, as in a Dataset's rows, only if no category is named by a number."""
    are_words = all(isinstance(_key(name), str) for name in categories)
    if are_words and isinstance(value, int | float) and value in range(len(categories)):
        return int(value)
    return code_of(value, categories)


def spelled(values: Array, categories: Categories, held: Mapping[str, Any]) -> Array:
    """A feature's numbers as a table would hold them. `held` has the cell for each category."""
    if not categories:
        return values
    usual = (False, True) if categories == _BOOLEAN else categories
    cells = [held.get(name, cell) for name, cell in zip(categories, usual, strict=True)]
    codes = np.clip(np.nan_to_num(values).round(), 0, len(categories) - 1).astype(int)
    if (gaps := np.isnan(values)).any() or BLANK in categories:
        return np.where(gaps, np.nan, np.array(cells, dtype=object)[codes])
    return np.asarray(np.array(cells)[codes])


def typical(values: Array, categories: Categories) -> float:
    """The median of numbers, or the commonest category."""
    if not len(values):
        return 0.0
    return float(np.bincount(values.astype(int)).argmax() if categories else np.median(values))


def fill_for(values: Array, categories: Categories) -> float:
    """What stands in for a gap among these values. In a tick box, a gap is a blank."""
    if BLANK in categories:
        return float(categories.index(BLANK))
    return typical(values[~np.isnan(values)], categories)


def _as_objects(raw: Array) -> Array:
    """NumPy would turn times in nanoseconds into whole numbers."""
    return (raw.astype("datetime64[us]") if raw.dtype.kind == "M" else raw).astype(object)


def _year(cell: Any) -> Any:
    """A date as a year with a fraction. A number is that already."""
    if cell is None or isinstance(cell, int | float | np.number):
        return cell
    return year_of(datetime.fromisoformat(str(cell)))


@dataclass(frozen=True)
class Coding:
    """How a network reads a table: each feature's name, categories, and the value for a gap.

    A feature of two categories is one input, 0 or 1. With more, each category has its own.
    """

    names: tuple[str, ...]
    categories: tuple[Categories, ...]
    fills: tuple[float, ...]
    dated: frozenset[str] = frozenset()  # The names of the features that are dates.

    @property
    def inputs(self) -> list[tuple[str, str]]:
        """Each input's feature, and the category that makes it 1, if any."""
        return [
            (name, category)
            for name, found in zip(self.names, self.categories, strict=True)
            for category in (found if len(found) > 2 else found[-1:] or ("",))
        ]

    def expanded(self, X: Array) -> Array:
        """From a column for each feature to one for each input."""
        parts = [
            X[:, [column]].round() == np.arange(len(found)) if len(found) > 2 else X[:, [column]]
            for column, found in enumerate(self.categories)
        ]
        return np.concatenate(parts, axis=1, dtype=np.float64)

    def numbers(self, values: Any) -> Array:
        """Rows in the table's own values, as numbers. Frames and dictionaries go by name."""
        raw = self._in_own_order(values)
        if raw.ndim != 2 or raw.shape[1] != len(self.names):
            raise MlpvizError(f"Each point needs {len(self.names)} values: {listing(self.names)}.")
        if raw.dtype.kind not in "biuf":
            raw = np.column_stack([self._column(n, cells) for n, cells in enumerate(raw.T)])
        return np.where(np.isnan(raw), self.fills, raw)

    def to_fields(self) -> list[dict[str, Any]]:
        triples = zip(self.names, self.categories, self.fills, strict=True)
        return [
            {"name": name, "categories": list(found), "fill": fill}
            | ({"date": True} if name in self.dated else {})
            for name, found, fill in triples
        ]

    @classmethod
    def from_fields(cls, fields: Any) -> Coding:
        try:
            names, categories, fills = zip(
                *((str(f["name"]), tuple(map(str, f["categories"])), f["fill"]) for f in fields),
                strict=True,
            )
            dated = frozenset(str(f["name"]) for f in fields if f.get("date"))
            return cls(names, categories, tuple(np.asarray_chkfinite(fills, float).tolist()), dated)
        except (TypeError, ValueError, KeyError):
            raise MlpvizError('Each feature needs a "name", "categories" and a "fill".') from None

    def _in_own_order(self, values: Any) -> Array:
        if hasattr(values, "columns"):
            raw, given = _as_objects(to_numpy(values)), tuple(column_names(values) or ())
            places = [code_of(name, given) for name in self.names]
            if absent := [n for n, place in zip(self.names, places, strict=True) if place is None]:
                raise MlpvizError(f"The frame has no column {listing(absent)}. Add or rename it.")
            return raw.take(np.array(places), axis=1)
        if isinstance(values, Mapping):
            values = [values]
        if isinstance(values, list | tuple):
            values = np.array(list(map(self._row, values)), dtype=object)
        raw = to_numpy(values)
        raw = _as_objects(raw) if raw.dtype.kind == "M" else raw
        return raw.reshape(-1, 1 if len(self.names) == 1 else raw.size) if raw.ndim < 2 else raw

    def _row(self, row: Any) -> Any:
        if not isinstance(row, Mapping):
            return row
        if absent := [name for name in self.names if name not in row]:
            raise MlpvizError(
                f"The point has no {listing(absent)}. For a missing value, give None."
            )
        return [row[name] for name in self.names]

    def _column(self, column: int, cells: Array) -> Array:
        name, categories = self.names[column], self.categories[column]
        found = [None if _is_gap(cell) else cell for cell in cells.tolist()]
        if categories:
            codes = {cell: _code_or_position(cell, categories) for cell in set(found) - {None}}
            if new := sorted(str(cell) for cell, code in codes.items() if code is None):
                log.warning(
                    f"{name!r} has no category {listing(new)}, only {listing(categories)}. "
                    f"The most common one, {categories[int(self.fills[column])]}, is used instead."
                )
            found = list(map(codes.get, found))
        is_date = name in self.dated
        try:
            return np.array(list(map(_year, found)) if is_date else found, dtype=np.float64)
        except (TypeError, ValueError):
            kind = "dates such as 2024-03-01" if is_date else "numbers"
            raise MlpvizError(f"{name!r} takes {kind}; got {listing(cells, 3)}.") from None
