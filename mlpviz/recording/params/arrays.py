"""The arrays in a dict, a list, a pytree or an object, each under its path."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.recording.rows import as_floats, is_boxed_number

NamedArrays = dict[str, Array]
_DEEPEST = 8


def named_arrays(params: Any) -> NamedArrays:
    """Copies, in the order in which they are held. A path reads like "/layers/0/kernel"."""
    return dict(_walk(params, "", ()))


def _walk(value: Any, path: str, above: tuple[int, ...]) -> Iterator[tuple[str, Array]]:
    if hasattr(value, "shape") and hasattr(value, "dtype"):
        if len(value.shape) <= 2 and ("float" in str(value.dtype) or "int" in str(value.dtype)):
            yield path, as_floats(value)
    elif (numbers := _plain_numbers(value)) is not None:
        yield path, np.array(numbers, dtype=np.float64)
    elif len(above) < _DEEPEST and id(value) not in above:
        for key, part in _parts(value):
            yield from _walk(part, f"{path}/{key}", (*above, id(value)))


def _plain_numbers(value: Any) -> Any:
    """A number, or a list or a table of numbers; else None."""
    if is_boxed_number(value):
        return value.data
    if isinstance(value, list) and value:
        entries = list(map(_plain_numbers, value))
        is_even = None not in entries and len(set(map(np.shape, entries))) == 1
        return entries if is_even and np.ndim(entries[0]) < 2 else None
    return value if type(value) in (int, float) else None


def _parts(value: Any) -> list[tuple[Any, Any]]:
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, list | tuple):
        return list(zip(getattr(value, "_fields", range(len(value))), value, strict=True))
    if callable(getattr(value, "parameters", None)):
        return [("parameters", list(value.parameters()))]
    return list(getattr(value, "__dict__", {}).items())
