"""How rows are passed to a user's model, and how its results are taken back."""

import copy
import sys
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.coding import spelled
from mlpviz.data.columns import to_numpy
from mlpviz.data.dataset import Dataset
from mlpviz.recording.adapter import Observation

AnyForm = TypeVar("AnyForm")


class InputForm(NamedTuple):
    """A way to pass rows to a function."""

    shape: tuple[int, ...]  # Of one row.
    kind: str  # "float64", "float32", "tensor", "transposed" or "one at a time"


class InputFormSearch(Generic[AnyForm]):
    """The search for the form in which a model takes rows. It keeps to the first that works."""

    def __init__(self, forms: Sequence[AnyForm], remedy: str, subject: str = "model") -> None:
        self._forms, self._remedy, self._subject = forms, remedy, subject

    def feed(self, X: Array, attempt: Callable[[AnyForm], Observation]) -> Observation:
        failures = []
        for form in self._forms:
            try:
                seen = attempt(form)
                if seen.outputs.shape[:1] != (len(X),) or seen.outputs.squeeze().ndim > 2:
                    raise ValueError(f"for {len(X):,} rows it gave shape {seen.outputs.shape}")
            except MlpvizError:
                raise
            except Exception as failure:  # Each framework refuses a shape in its own way.
                failures.append(failure)
            else:
                self._forms = [form]
                return seen
        reason = f"{type(failures[0]).__name__}: {' '.join(str(failures[0]).split())[:300]}"
        raise MlpvizError(
            f"The {self._subject} failed on rows of {words.count(X.shape[1], 'feature')} "
            f"({reason}). {self._remedy}"
        ) from failures[0]


def row_shapes(data: Dataset) -> list[tuple[int, ...]]:
    """The shapes that one row may need: flat, or as a picture, with or without a channel."""
    picture = data.image_shape
    pictures = [picture, (1, *picture), (*picture, 1)] if picture else []
    return [(-1,), *pictures, (1, -1), (-1, 1), ()]


def among_results(result: Any, data: Dataset, axis: int = 1) -> list[Any]:
    """Those parts of a tuple or dict of results that are as wide as the data's outputs."""
    parts = list(result.values() if isinstance(result, dict) else result)
    arrays = [part for part in parts if hasattr(part, "shape")]
    widths = [np.prod(tuple(a.shape[1:] if axis else a.shape[:-1])) for a in arrays]
    return [
        a for a, width in zip(arrays, widths, strict=True) if width in output_widths(data)
    ] or arrays


def output_widths(data: Dataset) -> tuple[int, ...]:
    return (1, 2) if len(data.classes) == 2 else (len(data.classes) or 1,)


def as_fitted(estimator: Any, X: Array, data: Dataset) -> Any:
    """A data frame with the estimator's own columns and values, if it knows columns by name."""
    known = [str(name) for name in getattr(estimator, "feature_names_in_", ())]
    if len(known) != X.shape[1]:
        return X
    names = data.feature_names
    order = map(names.index, known) if sorted(known) == sorted(names) else range(len(known))
    for name in (name for name in known if data.cells.get(name, {}) is None):
        raise MlpvizError(
            f"{name!r} holds numbers as text, which the Dataset reads as numbers and the model may "
            f"not. Make it frame[{name!r}].astype(float), or .astype('category')."
        )
    columns = {
        name: spelled(X[:, column], data.categories[column], data.cells.get(name) or {})
        for name, column in zip(known, order, strict=True)
    }
    library = sys.modules.get("pandas") or sys.modules.get("polars")
    return library.DataFrame(columns) if library else np.column_stack(list(columns.values()))


def forms_for(data: Dataset) -> list[InputForm]:
    """From the likeliest. Many courses keep one point in each column, and micrograd takes one."""
    kinds = ("float64", "float32", "tensor") if "torch" in sys.modules else ("float64", "float32")
    flat, *others = ([InputForm(shape, kind) for kind in kinds] for shape in row_shapes(data))
    transposed, single = InputForm((-1,), "transposed"), InputForm((-1,), "one at a time")
    return [*flat, transposed, *chain.from_iterable(others), single]


def call_in_form(
    function: Callable[[Any], Any], form: InputForm, owner: Any, X: Array, data: Dataset
) -> Array:
    """The function's result for each row. It gets a copy of the rows, which it may change."""
    rows = as_fitted(owner, X.copy(), data)
    if isinstance(rows, np.ndarray):
        rows = rows.reshape(len(X), *form.shape)
    if form.kind == "one at a time":
        return np.array([_scalars(function(row)) for row in np.asarray(rows)])
    if form.kind == "transposed":
        return _first_result(function(rows.T), data, axis=0).T
    if form.kind == "tensor":
        torch = sys.modules["torch"]
        rows = torch.tensor(rows, dtype=torch.get_default_dtype())
    return _first_result(
        function(rows.astype(np.float32) if form.kind == "float32" else rows), data
    )


def _first_result(result: Any, data: Dataset, axis: int = 1) -> Array:
    if isinstance(result, tuple | dict) or (isinstance(result, list) and len(result) == 1):
        result = among_results(result, data, axis)[0]
    if str(getattr(result, "dtype", "")) == "torch.bfloat16":
        result = result.float()
    return to_numpy(result)


def _scalars(result: Any) -> Any:
    """Plain numbers in place of micrograd's values."""
    if isinstance(result, list | tuple):
        return list(map(_scalars, result))
    return result.data if is_boxed_number(result) else to_numpy(result)


def as_number(value: Any) -> float | None:
    """From a number, or from an array or a tensor that holds only one."""
    try:
        number = (
            value.data
            if is_boxed_number(value)
            else value.item()
            if hasattr(value, "item")
            else value
        )
        return None if isinstance(number, str) else float(number)
    except (TypeError, ValueError, RuntimeError):
        return None


def is_boxed_number(value: Any) -> bool:
    return not hasattr(value, "shape") and isinstance(getattr(value, "data", None), int | float)


def copied(model: Any) -> Any:
    """A copy is safe from later fitting, but not every object has one."""
    try:
        return copy.deepcopy(model)
    except Exception:
        return model


def as_floats(values: Any) -> Array:
    if hasattr(values, "detach"):
        values = values.detach().cpu().double()
    return np.array(to_numpy(values), dtype=np.float64)


def where_defined(function: Callable[[Array], Array], X: Array, rows: Array) -> Array:
    """The function's values, and NaN beyond the rows' range if it refuses to go there."""
    try:
        return function(X)
    except ValueError:
        inside = ((rows.min(axis=0) <= X) & (rows.max(axis=0) >= X)).all(axis=1)
        values = function(np.where(inside[:, None], X, rows[0]))
        values[~inside] = np.nan
        return values
