"""Pass rows to a user's model in the form that it expects, and turn its results into arrays."""

import copy
import sys
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.columns import to_numpy
from mlpviz.data.dataset import Dataset
from mlpviz.recording.adapter import Observation
from mlpviz.recording.data_frames import data_frame, original_column

AnyForm = TypeVar("AnyForm")


class InputForm(NamedTuple):
    """One way to pass rows to a function."""

    shape: tuple[int, ...]  # The shape of one row.
    # "float64", "float32", "tensor", "int64", "integer tensor", "transposed" or "one at a time"
    kind: str


class InputFormSearch(Generic[AnyForm]):
    """A search for the form in which a model takes its rows.

    It tries the `forms` in order. Once one has worked, it is the only one that is used. If none
    works, the error names the `subject` that failed and ends with the `remedy`.

    The `integer_forms` come last, and only for rows of whole numbers, so no fraction is cut off.
    """

    def __init__(
        self,
        forms: Sequence[AnyForm],
        remedy: str,
        subject: str = "model",
        integer_forms: Sequence[AnyForm] = (),
    ) -> None:
        self._forms, self._remedy, self._subject = forms, remedy, subject
        self._integer_forms = integer_forms

    @property
    def found(self) -> AnyForm:
        """The form that has worked."""
        return (self._forms or self._integer_forms)[0]

    def feed(self, X: Array, attempt: Callable[[AnyForm], Observation]) -> Observation:
        """Call `attempt` with each form, until it gives one result for each row of X."""
        failures = []
        is_whole = bool(self._integer_forms) and np.array_equal(X, X.round())
        for form in [*self._forms, *(self._integer_forms if is_whole else ())]:
            try:
                seen = attempt(form)
                if seen.outputs.shape[:1] != (len(X),) or seen.outputs.squeeze().ndim > 2:
                    raise ValueError(f"for {len(X):,} rows it gave shape {seen.outputs.shape}")
            except MlpvizError:
                raise
            except Exception as failure:  # Each framework raises its own kinds of error.
                failures.append(failure)
            else:
                needs_integers = len(failures) >= len(self._forms)
                self._forms, self._integer_forms = ([], [form]) if needs_integers else ([form], [])
                return seen._replace(needs_integers=needs_integers)
        if not failures:
            raise MlpvizError(
                f"The {self._subject} takes whole numbers, but some rows hold fractions or missing "
                "values. Give the Dataset the rows that you train on."
            )
        # A number past the end of an Embedding is the real fault, and shows only with integers.
        as_integers = failures[len(self._forms) :][:1]
        cause = next((own for own in as_integers if isinstance(own, IndexError)), failures[0])
        reason = f"{type(cause).__name__}: {' '.join(str(cause).split())[:300]}"
        raise MlpvizError(
            f"The {self._subject} failed on rows of {words.count(X.shape[1], 'feature')} "
            f"({reason}). {self._remedy}"
        ) from cause


def row_shapes(data: Dataset) -> list[tuple[int, ...]]:
    """The shapes that a model may expect for one row: flat, or a picture, or with an extra axis."""
    picture = data.image_shape
    pictures = [picture, (1, *picture), (*picture, 1)] if picture else []
    return [(-1,), *pictures, (1, -1), (-1, 1), ()]


def integer_shapes(data: Dataset) -> list[tuple[int, ...]]:
    """The same for whole numbers. An Embedding adds an axis, so one column goes without its own."""
    shapes = row_shapes(data)
    return [(), *shapes[:-1]] if data.X.shape[1] == 1 else shapes


def among_results(result: Any, data: Dataset, axis: int = 1) -> list[Any]:
    """From a model that returns a tuple or a dict, the arrays that could be its predictions.

    Those are the arrays with the right number of values for each row, or all the arrays if none
    has that number. `axis` is 1 if the first axis counts the rows, and 0 if the last axis does.
    """

    def width(array: Any) -> int:
        return int(np.prod(tuple(array.shape[1:] if axis else array.shape[:-1])))

    parts = result.values() if isinstance(result, dict) else result
    arrays = [part for part in parts if hasattr(part, "shape")]
    return [array for array in arrays if width(array) in data.task.output_widths] or arrays


def as_fitted(estimator: Any, X: Array, data: Dataset) -> Any:
    """X as a data frame, if the estimator was fitted on one. Otherwise X itself.

    The frame has the estimator's own column names, and categories in place of their numbers.
    """
    fitted_names = [str(name) for name in getattr(estimator, "feature_names_in_", ())]
    if len(fitted_names) != X.shape[1]:
        return X
    has_same_names = sorted(fitted_names) == sorted(data.feature_names)
    columns = {}
    for position, name in enumerate(fitted_names):
        if data.cells.get(name, {}) is None:
            raise MlpvizError(
                f"{name!r} holds numbers as text, which the Dataset reads as numbers and the model "
                f"may not. Make it frame[{name!r}].astype(float), or .astype('category')."
            )
        index = data.feature_names.index(name) if has_same_names else position
        columns[name] = original_column(X, index, data)
    return data_frame(columns, estimator)


def forms_for(data: Dataset) -> list[InputForm]:
    """The forms to try on a plain function, with the most likely first.

    Many courses store each point as a column, which is "transposed". micrograd takes its points
    "one at a time".
    """
    kinds = ("float64", "float32", "tensor") if "torch" in sys.modules else ("float64", "float32")
    flat, *others = ([InputForm(shape, kind) for kind in kinds] for shape in row_shapes(data))
    transposed, single = InputForm((-1,), "transposed"), InputForm((-1,), "one at a time")
    return [*flat, transposed, *chain.from_iterable(others), single]


def integer_forms_for(data: Dataset) -> list[InputForm]:
    """The forms to try on a plain function that refuses floats."""
    kinds = ("int64", "integer tensor") if "torch" in sys.modules else ("int64",)
    return [InputForm(shape, kind) for shape in integer_shapes(data) for kind in kinds]


def call_in_form(
    function: Callable[[Any], Any], form: InputForm, owner: Any, X: Array, data: Dataset
) -> Array:
    """Call the function on X in this form, and return one result for each row.

    The function gets a copy of X, so it may change its argument. `owner` is the object of which
    the function is a method. If that was fitted on a data frame, the function gets a data frame.
    """
    rows = as_fitted(owner, X.copy(), data)
    if isinstance(rows, np.ndarray):
        rows = rows.reshape(len(X), *form.shape)
    if form.kind == "one at a time":
        return np.array([_plain_numbers(function(row)) for row in np.asarray(rows)])
    if form.kind == "transposed":
        return _predictions_in(function(rows.T), data, axis=0).T
    if form.kind == "tensor":
        torch = sys.modules["torch"]
        rows = torch.tensor(rows, dtype=torch.get_default_dtype())
    elif form.kind == "integer tensor":
        rows = sys.modules["torch"].tensor(rows).long()
    elif form.kind in ("float32", "int64"):
        rows = rows.astype(form.kind)
    return _predictions_in(function(rows), data)


def _predictions_in(result: Any, data: Dataset, axis: int = 1) -> Array:
    """The predictions as a NumPy array, also if the function returned other things with them."""
    if isinstance(result, tuple | dict) or (isinstance(result, list) and len(result) == 1):
        result = among_results(result, data, axis)[0]
    return to_numpy(result)


def _plain_numbers(result: Any) -> Any:
    """The result for one row, with each of micrograd's `Value` objects replaced by its number."""
    if isinstance(result, list | tuple):
        return list(map(_plain_numbers, result))
    return result.data if is_boxed_number(result) else to_numpy(result)


def as_number(value: Any) -> float | None:
    """The value as a float, if it is a number or holds exactly one number. Otherwise None."""
    try:
        if is_boxed_number(value):
            value = value.data
        elif hasattr(value, "item"):  # An array or a tensor.
            value = value.item()
        return None if isinstance(value, str) else float(value)
    except (TypeError, ValueError, RuntimeError):
        return None


def is_boxed_number(value: Any) -> bool:
    """Whether this object keeps a single number in `.data`, as micrograd's `Value` does."""
    return not hasattr(value, "shape") and isinstance(getattr(value, "data", None), int | float)


def copied(model: Any) -> Any:
    """A deep copy, which later training cannot change. If copying fails, the model itself."""
    try:
        return copy.deepcopy(model)
    except Exception:
        return model


def as_floats(values: Any) -> Array:
    """A copy of an array or a tensor of any framework, as a float64 NumPy array."""
    return np.array(to_numpy(values), dtype=np.float64)


def where_defined(function: Callable[[Array], Array], X: Array, rows: Array) -> Array:
    """The function's values at X, with NaN where it may not be defined.

    Some functions, such as a logarithm, raise an error for places far from the training `rows`.
    Then only the places within the range of those rows get a value.
    """
    try:
        return function(X)
    except ValueError:
        inside = ((rows.min(axis=0) <= X) & (rows.max(axis=0) >= X)).all(axis=1)
        values = function(np.where(inside[:, None], X, rows[0]))
        values[~inside] = np.nan
        return values
