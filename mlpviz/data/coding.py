"""Categories and gaps: between a table's own values and the numbers that a network takes.

In a row of numbers, a category is its position in its feature's list, and a gap is NaN until it is
filled.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing
from mlpviz.base.progress import log
from mlpviz.data.columns import column_names, is_missing, to_numpy

Categories = tuple[str, ...]  # Empty for a feature of numbers.
_BOOLEAN = ("False", "True")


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
                    f"{names[column]!r} holds text in the test rows, and numbers in the training "
                    "rows. Give both the same kind of values."
                )
            merged.append(theirs + tuple(name for name in own if code_of(name, theirs) is None))
            if own:
                codes = np.array([*(code_of(name, merged[-1]) for name in own), np.nan])
                X[:, column] = codes[np.nan_to_num(X[:, column], nan=-1).astype(int)]
        return CodedRows(X, merged)


def coded_frame(frame: Any, names: Sequence[str]) -> CodedRows:
    """A data frame's columns of text or of True and False become categories."""
    raw = to_numpy(frame)
    if raw.dtype.kind not in "OUb":
        return CodedRows(raw, [()] * raw.shape[1])
    X, categories = np.empty(raw.shape), []
    for column, name in enumerate(names):
        cells = [None if is_missing(cell) else cell for cell in raw[:, column].tolist()]
        X[:, column], found = _coded_column(cells, name)
        categories.append(found)
    return CodedRows(X, categories)


def _coded_column(cells: list[Any], name: str) -> tuple[Array, Categories]:
    if {type(cell) for cell in cells if cell is not None} == {bool}:
        return np.array(cells, dtype=np.float64), _BOOLEAN
    try:
        return np.array(cells, dtype=np.float64), ()
    except (TypeError, ValueError, OverflowError):
        found = in_order({str(cell) for cell in cells if cell is not None})
    check_category_count(name, len(found))
    index = {category: code for code, category in enumerate(found)}
    return np.array([np.nan if cell is None else index[str(cell)] for cell in cells]), found


def check_category_count(name: str, count: int) -> None:
    if count > limits.CATEGORIES.most:
        raise MlpvizError(
            f"{name!r} has {count:,} different values that are not numbers, past the limit of "
            f"{limits.CATEGORIES.most} {limits.CATEGORIES.unit}. {limits.CATEGORIES.remedy}"
        )


def in_order(categories: Iterable[str]) -> Categories:
    """Alphabetical, with "size 2" before "size 10"."""

    def key(name: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name

    return tuple(sorted(categories, key=key))


def code_of(value: object, categories: Categories) -> int | None:
    """A category's position, by its exact name or else regardless of case."""
    if str(value) in categories:
        return categories.index(str(value))
    folded, wanted = [name.casefold() for name in categories], str(value).strip().casefold()
    return folded.index(wanted) if wanted in folded else None


def spelled(values: Array, categories: Categories) -> Array:
    """A feature's numbers as a table would hold them."""
    if not categories:
        return values
    codes = np.clip(values.round(), 0, len(categories) - 1).astype(int)
    return codes.astype(bool) if categories == _BOOLEAN else np.array(categories)[codes]


def typical(values: Array, categories: Categories) -> float:
    """The median of numbers, or the commonest category."""
    if not len(values):
        return 0.0
    return float(np.bincount(values.astype(int)).argmax() if categories else np.median(values))


@dataclass(frozen=True)
class Coding:
    """How a network reads a table: each feature's name, categories, and the value for a gap.

    A feature of two categories is one input, 0 or 1. With more, each category has its own.
    """

    names: tuple[str, ...]
    categories: tuple[Categories, ...]
    fills: tuple[float, ...]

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
        return [{"name": n, "categories": list(c), "fill": fill} for n, c, fill in triples]

    @classmethod
    def from_fields(cls, fields: Any) -> Coding:
        try:
            names, categories, fills = zip(
                *((str(f["name"]), tuple(map(str, f["categories"])), f["fill"]) for f in fields),
                strict=True,
            )
            return cls(names, categories, tuple(np.asarray_chkfinite(fills, float).tolist()))
        except (TypeError, ValueError, KeyError):
            raise MlpvizError('Each feature needs a "name", "categories" and a "fill".') from None

    def _in_own_order(self, values: Any) -> Array:
        given = list(values) if isinstance(values, Mapping) else column_names(values)
        if given and hasattr(values, "columns") and set(given) >= set(self.names):
            return to_numpy(values)[:, [given.index(name) for name in self.names]]
        if isinstance(values, Mapping):
            values = [values]
        if isinstance(values, list | tuple):
            values = np.array(list(map(self._row, values)), dtype=object)
        raw = to_numpy(values)
        return raw.reshape(-1, 1 if len(self.names) == 1 else raw.size) if raw.ndim < 2 else raw

    def _row(self, row: Any) -> Any:
        if not isinstance(row, Mapping):
            return row
        if absent := [name for name in self.names if name not in row]:
            raise MlpvizError(f"The point has no {listing(absent)}. For a gap, give None.")
        return [row[name] for name in self.names]

    def _column(self, column: int, cells: Array) -> Array:
        name, categories = self.names[column], self.categories[column]
        found = [None if is_missing(cell) else cell for cell in cells.tolist()]
        if categories:
            texts = {cell for cell in found if isinstance(cell, str)}
            codes = {text: code_of(text, categories) for text in texts}
            if new := sorted(text for text, code in codes.items() if code is None):
                log.warning(
                    f"{name!r} has no category {listing(new)}, only {listing(categories)}. "
                    f"The commonest, {categories[int(self.fills[column])]}, stands in."
                )
            found = [codes[cell] if isinstance(cell, str) else cell for cell in found]
        try:
            return np.array(found, dtype=np.float64)
        except (TypeError, ValueError):
            raise MlpvizError(f"{name!r} takes numbers; got {listing(cells, 3)}.") from None
