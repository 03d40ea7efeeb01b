"""The user's own numbers, arrays and functions, from the recorder's call to a snapshot."""

import math
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import HUGE
from mlpviz.base.random_states import random_states_kept
from mlpviz.recording.rows import as_number
from mlpviz.run.arrays import BadValue, as_array, check_shapes, shape_text
from mlpviz.run.buffer import TimedSnapshot
from mlpviz.run.run import Diverged


def held(name: str, given: Any) -> Any:
    """A value that later training cannot change. This runs at every step, so it only copies."""
    if callable(given):
        return given
    if (shape := getattr(given, "shape", None)) is None or math.prod(shape) == 1:
        number = math.nan if given is None else as_number(given)
        if number is not None:
            return number if math.isfinite(number) else math.nan
    # A tensor is copied on its own device, so that a GPU does not have to wait.
    return given.detach().clone() if hasattr(given, "detach") else as_array(name, given)


def evaluated(values: Mapping[str, Any]) -> dict[str, Any]:
    """The held values as floats and NumPy arrays. Each function is called once."""
    found = {name: _called(name, own) if callable(own) else own for name, own in values.items()}
    return {
        name: own if isinstance(own, float | np.ndarray) else as_array(name, own)
        for name, own in found.items()
    }


def logged_snapshot(
    epoch: float, values: Mapping[str, Any], earlier: TimedSnapshot | None, unit: str
) -> TimedSnapshot:
    """A snapshot of evaluated values, whose arrays must be like those of the `earlier` one."""
    numbers = {name: own for name, own in values.items() if isinstance(own, float)}
    arrays = {name: own for name, own in values.items() if name not in numbers}
    check_shapes({name: own.shape for name, own in arrays.items()})
    now = f"{unit} {words.epoch_text(epoch)}"
    kept = " All that was recorded before is still in rec.run." if earlier else ""
    for name in [*earlier.arrays, *arrays] if earlier else ():
        assert earlier is not None
        shape, shown = np.shape(values[name]), words.escaped(name)
        if name not in earlier.arrays:
            raise BadValue(
                f"{shown}= is an array at {now}, but it was not one in the first call. Give every "
                f"array from the first call on. If you meant one number, give its mean.{kept}"
            )
        if shape != (usual := earlier.arrays[name].shape):
            raise BadValue(
                f"The shape of {shown}= changed from {shape_text(usual)} to {shape_text(shape)} at "
                f"{now}. Log the same rows in every call, and not the current batch.{kept}"
            )
    for name, own in arrays.items():
        if not float(np.abs(own).max()) <= HUGE:  # A comparison with NaN is false too.
            raise (Diverged if earlier else BadValue)(
                f"{words.escaped(name)}= holds NaN or huge values at {now}. If training diverged, "
                f"lower the learning rate. If those values are meant, use np.nan_to_num.{kept}"
            )
    return TimedSnapshot(epoch, None, None, numbers, arrays)


def _called(name: str, function: Callable[[], Any]) -> Any:
    torch = sys.modules.get("torch")
    with random_states_kept(), torch.no_grad() if torch else nullcontext():
        result = function()
    if result is None or callable(result):
        raise BadValue(
            f"The function given as {words.escaped(name)}= must return a number or an array; "
            f"it returned {'nothing' if result is None else 'another function'}."
        )
    return held(name, result)
