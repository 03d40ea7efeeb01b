"""The arrays that a user logs along a run's clock: what they may hold, and how large they are."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mlpviz.base import limits, words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.columns import to_numpy

KINDS = "biuf"  # NumPy's letters for booleans, integers and floats.
MOST_AXES = 4  # Of one snapshot's array: a sheet of colour images has four.


class BadValue(MlpvizError):
    """The error for a logged value that cannot be kept. What came before it can."""


def as_array(name: str, given: Any) -> Array:
    """A NumPy copy of an array of any framework, or of a list of them."""
    try:
        is_list = isinstance(given, list | tuple) and given and hasattr(given[0], "shape")
        array = np.array([*map(to_numpy, given)] if is_list else to_numpy(given))
    except (MlpvizError, ValueError):
        raise BadValue(
            f"The parts of {words.escaped(name)}= differ in shape. Log each under its own name."
        ) from None
    if array.dtype.kind not in KINDS or array.dtype.itemsize > 8 or not array.size:
        found = type(given).__name__ + ("" if array.size else " with nothing in it")
        found = "complex numbers" if array.dtype.kind == "c" else found
        raise BadValue(
            f"{words.escaped(name)}= must be a number, an array of real numbers, or a function "
            f"that returns one of those; got {found}."
        )
    # Differences between half-precision numbers overflow too easily.
    return array.astype(np.float32) if array.dtype == np.float16 else array


def check_shapes(shapes: Mapping[str, tuple[int, ...]]) -> None:
    """Refuse one snapshot's arrays, if they are too large or have too many axes."""
    limits.LOGGED.check(len(shapes))
    limits.ARRAY_VALUES.check(sum(int(np.prod(shape, dtype=object)) for shape in shapes.values()))
    for name, shape in shapes.items():
        if not 0 < len(shape) <= MOST_AXES:
            raise BadValue(
                f"{words.escaped(name)}= has {len(shape)} axes in each snapshot, and a logged "
                f"array has 1 to {MOST_AXES}. Reshape it, or log a part of it."
            )


def checked_arrays(arrays: Mapping[str, Array], snapshots: int) -> dict[str, Array]:
    """The arrays of a whole run, made read-only. Each has one entry for each snapshot."""
    checked = {name: np.asarray(values).view() for name, values in arrays.items()}
    for name, values in checked.items():
        if values.shape[:1] != (snapshots,):
            raise wrong_length(name, values, snapshots)
        values.flags.writeable = False
    check_shapes({name: values.shape[1:] for name, values in checked.items()})
    limits.STORED_VALUES.check(sum(values.nbytes for values in checked.values()) // 8)
    for name, values in checked.items():
        for position, own in enumerate(values):
            if not np.isfinite(own).all():
                raise BadValue(
                    f"{words.escaped(name)}[{position}] holds NaN or infinity. End the run before "
                    "that snapshot, or replace those values with np.nan_to_num."
                )
    return checked


def wrong_length(name: str, values: Array, snapshots: int) -> MlpvizError:
    return MlpvizError(
        f"The clock has {words.count(snapshots, 'value')}, so the first axis of "
        f"{words.escaped(name)}= must have that length; its shape is {values.shape}. "
        "Put the snapshots on the first axis, for example with np.stack."
    )


def shape_text(shape: tuple[int, ...]) -> str:
    """As in "1,000 × 2"."""
    return " × ".join(f"{side:,}" for side in shape) if shape else "one number"
