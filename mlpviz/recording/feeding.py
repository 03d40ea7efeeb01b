"""Find the form in which a model takes its rows."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.dataset import Dataset
from mlpviz.recording.model import Observation

Form = TypeVar("Form")


class Feeder(Generic[Form]):
    """Tries each form in turn, and then keeps to the first that gave one result for each row."""

    def __init__(self, forms: Sequence[Form], remedy: str, subject: str = "model") -> None:
        self._forms, self._remedy, self._subject = forms, remedy, subject

    def feed(self, X: Array, attempt: Callable[[Form], Observation]) -> Observation:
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
