"""An array as a stack of pictures, and the scale that turns their numbers into colours."""

from typing import NamedTuple

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.style.color import Color, level, mix, opaque, ramp
from mlpviz.style.theme import Theme

_OVERSHOOT = 0.25  # A model's colours may pass their range by this share, and are then cut.


class Stack(NamedTuple):
    """All that is drawn of an array of pictures."""

    tiles: Array  # (snapshots or 1, tiles, height, width), and then 3 if they are in colour.
    references: dict[str, Array]  # Each is like one snapshot of the tiles.
    labels: list[str]
    ends: tuple[float, float]
    notes: list[str]

    @property
    def is_color(self) -> bool:
        return self.tiles.ndim == 5

    @property
    def is_matrix(self) -> bool:
        return self.tiles.shape[1] == 1 and not self.is_color and not self.references

    def shades(self, theme: Theme, is_pale: bool) -> Array:
        """The ramp of its scale. A pale one lets printed numbers be read."""
        low, high = self.ends
        stops: list[Color] = [theme.faint, theme.positive if self.is_matrix else theme.ink]
        if low == -high and theme.name != "print":
            stops = [theme.negative, theme.faint, theme.positive]
        return ramp(*(mix(theme.faint, stop, 0.5 if is_pale else 1) for stop in stops))

    def colored(self, tiles: Array, shades: Array) -> Array:
        """A packed pixel for each cell."""
        low, high = self.ends
        shares = (tiles.astype(float) - low) / (high - low)
        return opaque(shares) if self.is_color else np.asarray(shades[level(shares)])


def looks_colored(shape: tuple[int, ...]) -> bool:
    """Whether it ends in (height, width, channels). Small square kernels do not."""
    return len(shape) > 2 and shape[-1] in (3, 4) and min(shape[-3:-1]) > 4


def as_tiles(values: Array, tile: tuple[int, int] | None, rgb: bool | None, what: str) -> Array:
    """`values` has a first axis of snapshots. The result is shaped like `Stack.tiles`."""
    count, shape = len(values), values.shape[1:]
    if tile:
        if shape[-1:] != (tile[0] * tile[1],):
            raise MlpvizError(
                f"{what} has the shape {shape}, and tile={tile} needs rows of "
                f"{tile[0] * tile[1]:,} values. Change tile, or leave it out."
            )
        return values.reshape(count, -1, *tile)
    is_last = looks_colored(shape)
    is_first = len(shape) > 2 and shape[-3] == 3 and not is_last
    if rgb is None:
        rgb = is_last or (is_first and len(shape) > 3 and min(shape[-2:]) > 4)
    if rgb:
        values = np.moveaxis(values, -3, -1) if is_first else values
        if len(shape) < 3 or values.shape[-1] not in (3, 4):
            raise MlpvizError(
                f"{what} has the shape {shape}, which has no axis of red, green and blue. "
                "Give (height, width, 3) or (3, height, width), or leave out rgb."
            )
        return values.reshape(count, -1, *values.shape[-3:])
    shape = shape[:-1] if len(shape) > 2 and shape[-1] == 1 else shape
    return values.reshape(count, -1, *(1, 1, *shape)[-2:])


def scale_ends(tiles: Array, references: list[Array]) -> tuple[float, float]:
    """The values at the two ends of the scale. References set them, if there are any."""
    is_color = tiles.ndim == 5
    judged = references or [tiles[-1] if is_color else tiles]
    low, high = min(float(own.min()) for own in judged), max(float(own.max()) for own in judged)
    if is_color:
        for top in (255,) if tiles.dtype == np.uint8 and high > 1 else (1, 255):
            is_within = -_OVERSHOOT * top <= low and high <= (1 + _OVERSHOOT) * top
            if is_within and (top == 1 or high > 16 or tiles.dtype.kind != "f"):
                return 0, top
    if low < 0:
        return -max(-low, high), max(-low, high)
    return low if high / 2 < low < high else 0, high or 1


def scale_notes(tiles: Array, ends: tuple[float, float]) -> list[str]:
    span = f"{words.rounded(ends[0])} to {words.rounded(ends[1])}"
    if float(tiles.min()) < ends[0] or float(tiles.max()) > ends[1]:
        return [f"Values are cut to {span}"]
    is_usual = tiles.ndim < 5 or ends in ((0, 1), (0, 255))
    return [] if is_usual else [f"Red, green and blue each go from {span}"]
