"""What the recorder needs from a model, whatever its framework, and how rows are passed to it."""

from __future__ import annotations

import copy
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from itertools import product
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.coding import spelled
from mlpviz.data.columns import to_numpy
from mlpviz.data.dataset import Dataset
from mlpviz.recording.chain import Chain

AnyForm = TypeVar("AnyForm")
InputForm = tuple[tuple[int, ...], bool]  # The shape of one row, and whether rows come as a tensor.


class HiddenLayer(NamedTuple):
    """A hidden layer in one forward pass."""

    sums: Array  # (rows, units), as they enter the activation
    activation: str = "linear"


class Observation(NamedTuple):
    """What was seen in one forward pass."""

    outputs: Array  # As the model gave them.
    ending: str | None = None  # The last activation ("linear" for none), where it could be seen.
    chain: Chain | None = None
    hidden: Sequence[HiddenLayer] = ()
    rounding: float = 2.0**-52  # The relative precision that the model works in.
    assumed: bool = False  # Whether `ending` and `chain` follow an earlier pass, not this one.


# Takes rows, and the part that is wanted beside the outputs: "chain", "hidden" or "". Asked for
# a "likely chain", an adapter may assume that the model is built as it was the last time.
Observer = Callable[[Array, str], Observation]


class Adapter(Protocol):
    """The interface to a user's model. None of its methods changes that model."""

    framework: str

    def copy_state(self) -> Any:
        """The present state. This runs at every step of a loop, so it only copies."""

    def eval_mode(self, state: Any = None) -> AbstractContextManager[Observer | None]:
        """Within the block the model is set for prediction, as it is or in a copied state.

        It yields None if that state is lost.
        """

    def has_finite_weights(self) -> bool:
        """Asked within `eval_mode`."""

    def classes(self) -> list[Any] | None:
        """The label of each output column, if the model knows labels."""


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


def among_results(result: Any, data: Dataset) -> list[Any]:
    """Those parts of a tuple or dict of results that are as wide as the data's outputs."""
    parts = list(result.values() if isinstance(result, dict) else result)
    arrays = [part for part in parts if hasattr(part, "shape")]
    return [a for a in arrays if np.prod(tuple(a.shape[1:])) in output_widths(data)] or arrays


def output_widths(data: Dataset) -> tuple[int, ...]:
    return (1, 2) if len(data.classes) == 2 else (len(data.classes) or 1,)


def as_fitted(estimator: Any, X: Array, data: Dataset) -> Any:
    """A data frame with the estimator's own columns and values, if it knows columns by name."""
    known = [str(name) for name in getattr(estimator, "feature_names_in_", ())]
    if len(known) != X.shape[1]:
        return X
    if data.filled_rows():
        raise MlpvizError(
            "The data has gaps, and the model may fill them in another way than the Dataset does. "
            "Fill or drop them in the frame that you give to both."
        )
    names = data.feature_names
    order = map(names.index, known) if sorted(known) == sorted(names) else range(len(known))
    columns = {
        name: spelled(X[:, column], data.categories[column])
        for name, column in zip(known, order, strict=True)
    }
    library = sys.modules.get("pandas") or sys.modules.get("polars")
    return library.DataFrame(columns) if library else np.column_stack(list(columns.values()))


def forms_for(data: Dataset) -> list[InputForm]:
    return list(product(row_shapes(data), (False, True) if "torch" in sys.modules else (False,)))


def in_form(form: InputForm, owner: Any, X: Array, data: Dataset) -> Any:
    """A copy of the rows, which the user's code may change."""
    rows = as_fitted(owner, X.copy(), data)
    if isinstance(rows, np.ndarray):
        rows = rows.reshape(len(X), *form[0])
    return sys.modules["torch"].tensor(rows) if form[1] else rows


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
