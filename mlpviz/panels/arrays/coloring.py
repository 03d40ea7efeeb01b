"""The `color` option: rows in groups, where each group is drawn at once in one colour."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.panels.arrays.key import KeyEntry
from mlpviz.panels.arrays.reading import as_array, for_each_snapshot, logged, numbers
from mlpviz.panels.view import View
from mlpviz.style.color import Color, mix, ramp, unpacked
from mlpviz.style.text import one_line
from mlpviz.style.theme import Theme

_MOST_NUMBERED, _MOST_NAMED = 12, 30  # Classes. More whole numbers than that are values.
_STEPS = 21  # Of a scale of values. It is odd, so that zero has a step of its own.


class Coloring(NamedTuple):
    """The group of each row, and each group's colour and marker."""

    groups: Array  # (snapshots or 1, rows)
    colors: Sequence[Color]
    markers: Sequence[tuple[str, float]]  # Each with the factor on its size.
    names: Sequence[str] = ()  # Of the classes, if the groups are classes.
    ends: tuple[float, float] | None = None  # Of the scale, if the groups are steps of one.

    @classmethod
    def plain(cls, rows: int, theme: Theme) -> "Coloring":
        return cls(np.zeros((1, rows), np.uint8), [theme.positive], [("o", 1)])

    @classmethod
    def of_classes(cls, groups: Array, names: Sequence[str], view: View) -> "Coloring":
        swatches = view.theme.swatches(len(names), view.picture.colors)
        has_shapes = view.theme.name == "print"
        markers = [(own.marker, own.marker_scale) if has_shapes else ("o", 1) for own in swatches]
        return cls(groups.astype(np.uint8), [own.color for own in swatches], markers, names)

    @classmethod
    def of_values(cls, values: Array, theme: Theme) -> "Coloring":
        low, high = float(values.min()), float(values.max())
        stops = [mix(theme.background, theme.positive, 0.3), theme.positive]
        if is_signed := low < 0 < high:
            low, high = -max(-low, high), max(-low, high)
        if theme.name != "print":
            rising = [*stops, mix(theme.positive, theme.ink, 0.75)]
            stops = [theme.negative, theme.quiet, theme.positive] if is_signed else rising
        steps = ((values.astype(float) - low) / (high - low or 1) * _STEPS).clip(0, _STEPS - 1)
        colors = evenly(ramp(*stops), _STEPS)
        return cls(steps.astype(np.uint8), colors, [("o", 1)] * _STEPS, ends=(low, high))

    def key(self) -> list[KeyEntry]:
        if self.ends:
            return [KeyEntry.bar(*self.ends, self.colors)]
        marks = zip(self.names, self.colors, self.markers, strict=False)
        return [KeyEntry(name, [color], marker) for name, color, (marker, _) in marks]

    def keeping(self, rows: Array) -> "Coloring":
        return self._replace(groups=self.groups[:, rows])


def evenly(pixels: Array, count: int) -> list[Color]:
    """That many colours along a ramp."""
    chosen = unpacked(pixels[np.linspace(0, len(pixels) - 1, count).round().astype(int)]) / 255
    return [(red, green, blue) for red, green, blue, _ in chosen.tolist()]


def read_coloring(given: Any, rows: int, view: View, called: str) -> Coloring:
    if given is None:
        return Coloring.plain(rows, view.theme)
    what = f"color of {called}"
    if isinstance(given, str) and given not in view.sequence.arrays:
        raise MlpvizError(
            f"{what} is {given!r}, and no logged array has that name. Give a class or a value "
            "for each row, or the name of a logged array of them."
        )
    array = logged(given, view) if isinstance(given, str) else as_array(given, what)
    shape = array.shape
    array = array[..., 0] if shape[-2:] == (rows, 1) else array
    array = array[None] if array.ndim == 1 else array
    if array.shape[1:] != (rows,):
        raise MlpvizError(
            f"{what} has the shape {shape}, for {words.count(rows, 'row')}. "
            "Give one class or one value for each row."
        )
    array = for_each_snapshot(array, view, what)
    if array.dtype.kind in "fiu":
        array = numbers(array, what)
        if (array != array.round()).any() or len(np.unique(array)) > _MOST_NUMBERED:
            return Coloring.of_values(array, view.theme)
    classes, groups = np.unique(array.astype(str) if array.dtype == object else array, False, True)
    if len(classes) > _MOST_NAMED:
        raise MlpvizError(
            f"{what} has {len(classes):,} classes, and at most {_MOST_NAMED} can be told apart. "
            "Join some classes, or give the names as labels."
        )
    names = [f"{own:z.0f}" if isinstance(own, float) else str(own) for own in classes.tolist()]
    return Coloring.of_classes(groups.reshape(array.shape), [*map(one_line, names)], view)
