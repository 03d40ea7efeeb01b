"""Shading in a few flat steps of pale colour. Each step is a wash."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.style import color
from mlpviz.style.color import Color

# The shade gets stronger at each of these chances.
CHANCES = (0.5, 0.7, 0.9, 0.99)
LOG_ODDS = tuple(math.log(chance / (1 - chance)) for chance in CHANCES)
_BOTH_SIDES = (-math.inf, *(-step for step in LOG_ODDS[:0:-1]), *LOG_ODDS)
STRENGTHS = (0.2, 0.45, 0.73, 1.0)  # Of the four washes, as shares of the full tint.


class Washes(NamedTuple):
    """Shading by one value at each place. Above a step, a place takes the colour of that step.

    The steps rise. A place whose value is not above the first step is left as it is.
    """

    values: Array
    steps: Sequence[float]
    colors: Sequence[Color]


def by_odds(log_odds: Array, tint: Color, under: Color) -> Washes:
    """Four washes where the log odds are positive, from nearly `under` to the full tint."""
    return Washes(log_odds, LOG_ODDS, wash_colors(tint, under))


def on_both_sides(log_odds: Array, below: Sequence[Color], above: Sequence[Color]) -> Washes:
    """Four washes on each side of zero. Each side's colours go from zero outwards."""
    return Washes(log_odds, _BOTH_SIDES, (*below[::-1], *above))


def everywhere(places: Array, shade: Color) -> Washes:
    """One wash over all of these places."""
    return Washes(np.ones(len(places), np.float32), (0,), (shade,))


def wash_pixels(layers: Sequence[Washes], background: Color) -> Array:
    """The packed colour of each place, with later layers on top."""
    pixels = np.full(len(layers[0].values), color.opaque(np.array(background)))
    for values, steps, colors in layers:
        passed = np.searchsorted(steps, values)
        pixels[passed > 0] = color.opaque(np.array(colors))[passed[passed > 0] - 1]
    return pixels


@lru_cache(maxsize=256)
def wash_colors(tint: Color, under: Color) -> tuple[Color, ...]:
    """The four washes of a tint, from the palest to the strongest."""
    return tuple(color.mix(under, tint, strength) for strength in STRENGTHS)
