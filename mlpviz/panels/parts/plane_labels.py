"""Words on the plane: each class's name by its points, and a key to the marks.

Their places are chosen once, for the last frame, so they stand still through a film.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, cast

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import NO_LINE, Grid
from mlpviz.geometry.fields import Field
from mlpviz.geometry.free_space import FreeSpace, Rectangle
from mlpviz.geometry.piles import find_piles
from mlpviz.geometry.planes import Limits
from mlpviz.panels.base import Update
from mlpviz.panels.parts.axes import fitted_plane, inner_margins, names_classes_on_axis
from mlpviz.panels.parts.dots import LARGEST_PILE, dot_size, spot_count
from mlpviz.panels.view import Frame, View
from mlpviz.style.look import Look
from mlpviz.style.measures import LINE_HEIGHT
from mlpviz.style.slot import Box, Slot, reword

_CELL = 0.5  # In text sizes, as are the next four.
_NAME_SIZES = (1.5, 1.2, 0.95)
_EDGE = 0.6  # No label comes nearer than this to the edge of the plane.
_IDEAL_GAP = 1.2  # Between a name and the points of its class.
_WIDEST_GAP = 9.0
_MOST_NAMED = 12
_SAMPLED_POINTS = 60  # Of each class, for measuring distances.
_NEIGHBOURS = 3  # Distances are to a class's third nearest point, to ignore stray points.
FIELD_SHAPE = (40, 60)

Lines = Callable[[Frame], Iterable[Array]]  # Any further lines that labels should keep off.


class Space(NamedTuple):
    """A plane of points to label, such as input space or a hidden layer's space."""

    name: str
    box: Box
    limits: Limits
    places: Array  # Of the points, in the last frame.
    field: Callable[[int], Field | None]  # The model's answers in a frame, if they are shaded.
    margins: tuple[float, float] = (0, 0)  # Taken by ticks, on the left and at the bottom.
    names_classes: bool = False  # Whether its ticks name the classes already.


def input_space(slot: Slot, view: View, with_model: bool) -> Space:
    def field(position: int) -> Field | None:
        return view.frame(position).field(FIELD_SHAPE) if with_model else None

    ticks = inner_margins(slot, view), names_classes_on_axis(view)
    return Space("input", fitted_plane(slot, view), view.plane.limits, view.places, field, *ticks)


class _Label(NamedTuple):
    """Words with their centre, as x + iy from the plane's bottom left, and the room they take."""

    text: str
    size: float
    centre: complex
    width: float
    height: float
    is_narrow: bool = False  # For the key: whether it has its narrow wording.

    @property
    def rectangle(self) -> Rectangle:
        x, y = self.centre.real, self.centre.imag
        return x - self.width / 2, y - self.height / 2, x + self.width / 2, y + self.height / 2


class PlaneLabels:
    """The labels that fit on the plane of a slot. Either every class is named, or none is."""

    def __init__(
        self,
        slot: Slot,
        view: View,
        with_model: bool,
        lines: Lines | None = None,
        space: Space | None = None,
    ) -> None:
        self._view, self._look, self._with_model = view, slot.look, with_model
        self._space = space = space or input_space(slot, view, with_model)
        box = space.box.snapped()
        self._size, self._lines = np.array([box.width, box.height]), lines
        shape = space.name, box.width, box.height, slot.look.text, space.limits, space.margins
        key = "labels", *shape, with_model, not lines
        is_all_in_legend = slot.legend >= {"classes", "marks"}
        self.names, self._key = ([], None) if is_all_in_legend else view.cached(key, self._place)

    @property
    def missing(self) -> set[str]:
        """What a legend must explain in place of these labels."""
        lacks = {
            "classes": not self.names and not self._space.names_classes,
            "marks": not self._key and bool(self._key_lines(0, 0)),
        }
        return {part for part, is_lacking in lacks.items() if is_lacking}

    def mount(self, ax: Axes, slot: Slot) -> tuple[Update, list[Rectangle]]:
        """Write what the legend leaves to the panel. Also give the room that this takes."""
        view, look = self._view, self._look
        left, bottom = ax.bbox.x0, slot.figure.bbox.height - ax.bbox.y0
        names = [] if "classes" in slot.legend else self.names
        for name, swatch in zip(names, view.swatches, strict=False):
            x, y = left + name.centre.real, bottom - name.centre.imag
            slot.write_centred(x, y, name.text, size=name.size, color=swatch.text, bold=True, ax=ax)
        taken = [name.rectangle for name in names]
        if not self._key or "marks" in slot.legend:
            return lambda frame: None, taken

        start, _, _, top = self._key.rectangle
        is_drawn = ((self._pixels >= 0) & (self._pixels <= self._size)).all(axis=1)
        weights = view.points.weights * is_drawn
        total, is_narrow, texts = round(weights.sum()), self._key.is_narrow, []
        for row in range(len(self._key_lines(total, total, is_narrow))):
            baseline = bottom - top + (1 + LINE_HEIGHT * row) * look.small
            shade = look.theme.ink if self._counts_mistakes and not row else look.theme.muted
            texts.append(slot.write(left + start, baseline, "", look.small, shade, ax=ax))

        def update(frame: Frame) -> None:
            wrong = round(weights @ frame.wrong) if self._counts_mistakes else 0
            for text, line in zip(texts, self._key_lines(wrong, total, is_narrow), strict=True):
                reword(text, line)

        return update, [*taken, self._key.rectangle]

    @property
    def _counts_mistakes(self) -> bool:
        view = self._view
        return self._with_model and view.shows("mistakes") and view.targets.has_mistakes

    def _key_lines(self, wrong: int, total: int, is_narrow: bool = False) -> list[str]:
        view, lines = self._view, []
        if self._counts_mistakes:
            parts = [f"{wrong:,} of {total:,} wrong", "(outlined)" if wrong else ""]
            lines += parts if is_narrow else [" ".join(parts).strip()]
        if view.data.test and view.picture.hollow and view.shows("points"):
            lines.append("Hollow: test points" if is_narrow else "Test points are hollow")
        return lines

    @property
    def _pixels(self) -> Array:
        return self._to_pixels(self._space.places)

    def _to_pixels(self, places: Array) -> Array:
        low, high = np.reshape(self._space.limits, (2, 2)).T
        return np.asarray((places - low) / (high - low) * self._size)

    def _place(self) -> tuple[list[_Label], _Label | None]:
        view = self._view
        if view.targets.color_bar:  # Its shading is too strong to write on.
            return [], None
        space = self._free_space()
        crossed = np.zeros_like(space.taken)
        for line in self._lines(view.frame(-1)) if self._lines else ():
            crossed |= space.under_line(self._to_pixels(line))
        names: list[_Label] = []
        if 0 < len(view.class_names) <= _MOST_NAMED and not self._space.names_classes:
            names = self._place_names(space, crossed)
        for name in names:
            space.take(name.rectangle)
        return names, self._place_key(space, crossed)

    def _free_space(self) -> FreeSpace:
        """The plane without its edges, its axes' words, its points and the last frame's line."""
        view, look, (width, height) = self._view, self._look, self._size
        space, edge = FreeSpace(width, height, _CELL * look.text), _EDGE * look.text
        left, bottom = (max(margin, edge) for margin in self._space.margins)
        space.take((0, 0, left, height))
        space.take((0, 0, width, bottom))
        space.take((width - edge, 0, width, height))
        space.take((0, height - edge, width, height))
        if view.shows("points"):
            pixels = self._pixels
            dot = dot_size(look, width * height, spot_count(self._space.places))
            room = np.minimum(pixels, self._size - pixels).min(axis=1)
            piles = find_piles(
                pixels, view.points.weights, room, dot, LARGEST_PILE * min(self._size)
            )
            space.taken |= space.under_discs(pixels[room >= 0], dot / 2)
            space.taken |= space.under_discs(piles.centres, piles.radii)
        if self._with_model and view.is_curve:
            line = np.column_stack(view.frame(-1).curves())
        else:
            line = field.boundary() if (field := self._space.field(-1)) else NO_LINE
        space.taken |= space.under_line(self._to_pixels(line).clip(-1, self._size + 1))
        return space

    def _place_names(self, space: FreeSpace, crossed: Array) -> list[_Label]:
        """All at the largest size at which each has a place in its own region, near its points."""
        view, look = self._view, self._look
        distances = self._distances(space)
        fields = filter(None, map(self._space.field, view.sample_positions(4)))
        answers = [self._answers(space, field) for field in fields]
        texts = [view.class_phrase(index) for index in range(len(view.class_names))]
        for size in (max(round(share * look.text), look.smallest) for share in _NAME_SIZES):
            taken, names = space.taken, []
            space.taken = taken.copy()
            for index, text in enumerate(texts):
                width, height = look.width(text, size, bold=True) + 0.4 * size, 1.2 * size
                is_foreign = distances.argmin(axis=0) != index
                barred = space.taken | (answers[-1] != index if answers else is_foreign)
                gaps = np.maximum(distances[index] - width / 3, 0) / look.text
                costs = np.abs(gaps - _IDEAL_GAP) + 20 * space.share_under(crossed, width, height)
                costs += 12 * space.share_under(is_foreign, width, height)
                costs += 6 * space.share_under(space.taken, width + size, height + size)
                costs += 2 * sum(answer != index for answer in answers)
                is_barred = space.share_under(barred, width, height) > 1e-9
                costs[is_barred | is_foreign | (gaps > _WIDEST_GAP)] = np.inf
                if np.isinf(costs.min()):
                    break
                names.append(_Label(text, size, space.centres.flat[costs.argmin()], width, height))
                space.take(names[-1].rectangle)
            space.taken = taken
            if len(names) == len(texts):
                return names
        return []

    def _distances(self, space: FreeSpace) -> Array:
        """The (classes, rows, columns) distances from each cell to the points of each class."""
        places, y = (self._pixels @ (1, 1j)).astype(np.complex64), self._view.points.y
        centres, found = space.centres.astype(np.complex64)[..., None], []
        for index in range(len(self._view.class_names)):
            own = places[(y == index) & ~np.isnan(places)]
            rank = min(_NEIGHBOURS - 1, len(own) // 20)
            own = own[:: len(own) // _SAMPLED_POINTS + 1] if len(own) else np.array([1e9])
            found.append(np.partition(np.abs(centres - own), rank, axis=-1)[..., rank])
        return np.array(found)

    def _answers(self, space: FreeSpace, field: Field) -> Array:
        """The class that wins in each cell."""
        rows, columns = cast(Grid, field.mesh).shape
        up = np.round(space.centres.imag / self._size[1] * (rows - 1)).clip(0, rows - 1)
        across = np.round(space.centres.real / self._size[0] * (columns - 1)).clip(0, columns - 1)
        return np.asarray(field.scores.argmax(axis=1)[(up * columns + across).astype(int)])

    def _place_key(self, space: FreeSpace, crossed: Array) -> _Label | None:
        """In the free place that is nearest to a corner, by preference the bottom right one."""
        look, total = self._look, round(self._view.points.weights.sum())
        x, y = space.centres.real, space.centres.imag
        to_corner = np.minimum(x + look.text, self._size[0] - x) + np.minimum(
            y, self._size[1] - y + 9
        )
        for is_narrow in (False, True) if self._key_lines(total, total) else ():
            lines = self._key_lines(total, total, is_narrow)
            width, height = _widest(look, lines), LINE_HEIGHT * look.small * len(lines)
            # The numbers of the neurons' lines need room too, so a line is kept at a distance.
            around = width + 2 * look.text, height + 2 * look.text
            costs = to_corner + 80 * look.text * space.share_under(crossed, *around, beyond=0)
            costs += 10 * look.text * space.share_under(space.taken, *around, beyond=0)
            costs[space.share_under(space.taken | crossed, width, height) > 1e-9] = np.inf
            if np.isfinite(costs.min()):
                centre = space.centres.flat[costs.argmin()]
                return _Label("", look.small, centre, width, height, is_narrow)
        return None


def _widest(look: Look, lines: Sequence[str]) -> float:
    return max(look.width(line, look.small) for line in lines)
