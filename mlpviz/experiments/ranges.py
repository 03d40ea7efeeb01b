"""A range such as 1..64 or 1e-5..0.1:30, and the values that it stands for."""

import re
from decimal import Decimal
from typing import Any

import numpy as np

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import PATH_SETTINGS, parsed

_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"
_RANGE = re.compile(rf"\s*({_NUMBER})\s*\.\.\s*({_NUMBER})\s*(?::(.*))?", re.ASCII | re.IGNORECASE)
# Of these counts, a range of fractions takes the one that gives the roundest values.
_USUAL_COUNTS = (16, 17, 15)
_DIGITS = range(3, 18)


def is_range(typed: object) -> bool:
    return isinstance(typed, str) and bool(_RANGE.fullmatch(typed))


def expanded(name: str, typed: Any) -> list[Any]:
    """The values of a range, from its first end to its second. Anything else is one value.

    They lie at equal ratios, or at equal steps if the range includes 0.
    """
    found = _RANGE.fullmatch(typed) if isinstance(typed, str) else None
    if found is None or name in PATH_SETTINGS:
        return [typed]
    first, last = (_end(name, text) for text in found.group(1, 2))
    low, high, count = min(first, last), max(first, last), _count(found[3], typed)
    if isinstance(low, int) and isinstance(high, int):
        values: list[Any] = _whole_numbers(name, low, high, count)
    else:
        choices = (_fractions(low, high, own) for own in ([count] if count else _USUAL_COUNTS))
        values = min(choices, key=lambda own: np.mean(list(map(_digits_of, own))))
    return values if first < last else values[::-1]


def _end(name: str, text: str) -> float:
    """One end, checked as a value of the setting. It is an int if the setting counts something."""
    value = parsed(name, text)
    value = sum(value) if name == "hidden" else value
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise MlpvizError(
            f"A range is for numbers, and {name} is not one. Give each value by itself."
        )
    return value


def _count(text: str | None, typed: str) -> int | None:
    if text is None:
        return None
    if not re.fullmatch(r"\s*\d{1,12}\s*", text, re.ASCII) or int(text) < 2:
        raise MlpvizError(
            f"After its colon, a range takes a count of 2 or more, as in 1..64:30; got {typed!r}."
        )
    limits.TRIALS.check(int(text))
    return int(text)


def _whole_numbers(name: str, low: int, high: int, count: int | None) -> list[int]:
    """Where rounding would repeat a number, the next one is taken, so that there are `count`."""
    available, is_seed = high - low + 1, name == "seed"  # A range of seeds means every one.
    count = min(count or (available if is_seed else _USUAL_COUNTS[0]), available)
    limits.TRIALS.check(count)
    if is_seed or not low:
        return [round(value) for value in np.linspace(low, high, count).tolist()]
    values, exact = [low], float(low)
    for remaining in range(count - 1, 0, -1):
        exact = max(exact * (high / exact) ** (1 / remaining), values[-1] + 1)
        values.append(min(round(exact), high - remaining + 1))
    return values


def _fractions(low: float, high: float, count: int) -> list[float]:
    """Rounded to three digits, or to as many as keep the steps even, so that they can be typed."""
    exact = (np.geomspace if low else np.linspace)(low, high, count)
    steps = np.diff(exact)
    for digits in _DIGITS:
        values = [low, *(float(f"{value:.{digits}g}") for value in exact[1:-1]), high]
        if np.allclose(np.diff(values), steps, rtol=0.05, atol=0):
            break
    return values


def _digits_of(value: float) -> int:
    return len(Decimal(repr(value)).normalize().as_tuple().digits)
