"""A piecewise-linear network's painting, with the edges of its linear pieces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.planes import stretched
from mlpviz.network.regions import Regions, linear_regions
from mlpviz.panels.base import Update
from mlpviz.panels.parts.axes import empty_line
from mlpviz.panels.parts.piece_counts import can_be_seen, check_has_pieces, count_wordings
from mlpviz.panels.photo.base import PhotoPanel, mount_picture, painting_at, photo_of
from mlpviz.panels.view import Frame, View
from mlpviz.style.slot import LINES, Slot, reword

MOST_FACETS = 300_000
_COVER, _WIDEST = 0.16, 1.2  # The share of the painting that lines cover, and in `Look.unit`.
_LABEL = 1.45  # The height of the count, in text sizes.
_DARK, _LIGHT = (0.0, 0.0, 0.0), (0.85, 0.85, 0.85)
_LUMA, _DARK_BELOW = np.array((0.299, 0.587, 0.114)) / 255, 0.33
_STROKE = 8  # The longest stretch of a line that has to keep one colour, in pixels.
_SLANT = (0.754877666, 0.569840291)  # A direction that no edge is exactly at a right angle to.


@dataclass(frozen=True)
class Facets(PhotoPanel):
    """What the panel "partition" shows of a photo."""

    layer: int | None = None

    name, alt = "partition", "the network's painting, with its linear pieces"

    def check(self, view: View) -> None:
        super().check(view)
        check_has_pieces(view, "The partition panel", self.layer)
        if not view.frame(-1).network.input_map.is_affine:
            raise MlpvizError(
                f"With derived inputs the pieces are curved. Remove {option('inputs')}."
            )

    def caption(self, view: View) -> str:
        if self.layer:
            return (
                f"Each thin line is a neuron's hinge. Between them, layer {self.layer} is linear."
            )
        return "Each thin line is a neuron's hinge. Between them, the colour changes evenly."

    def details(self, views: Sequence[View]) -> list[str]:
        return [f"Past {MOST_FACETS:,} pieces, no lines are drawn."]

    def mount(self, slot: Slot, view: View) -> Update:
        photo, look = photo_of(view), slot.look
        # The count is under the picture, where it covers no piece.
        box = slot.box.inset(bottom=_LABEL * look.text).fitted(photo.aspect)
        size, room = (box.width, box.height), slot.box.right - box.left
        ax, show = mount_picture(slot.at(box), view, self.name)
        label = slot.write(box.left, box.bottom + 1.15 * look.text, "", look.small, bold=True)
        after = f" after layer {self.layer}" if self.layer else ""
        corners = stretched(np.eye(3, 2, -1), photo.edges)

        def pieces(frame: Frame) -> Regions | None:
            names = frame.network.activations[:-1][: self.layer]
            layers = frame.network.layers_on(corners)[: len(names)]
            return linear_regions(layers, names, photo.edges, MOST_FACETS)

        # The lines are as thin as it takes for the last painting to show between them.
        last = pieces(view.frame(-1))
        length = _lengths(*_edges(last), size).sum() if last else 0
        width = min(_COVER * box.width * box.height / (length or 1), _WIDEST * look.unit)
        hinges = [
            empty_line(ax, shade, width, LINES, solid_capstyle="butt", visible=view.shows("lines"))
            for shade in (_DARK, _LIGHT)
        ]

        def update(frame: Frame) -> None:
            show(pixels := painting_at(view, frame.position).pixels)
            wordings = [f"over {MOST_FACETS:,} pieces{own}" for own in (after, "")]
            starts = ends = np.empty((0, 2))
            if found := pieces(frame):
                wordings = count_wordings(len(found), int(can_be_seen(found, size).sum()), after)
                starts, ends = _strokes(*_edges(found), size)
            is_dark = _is_dark(pixels, (starts + ends) / 2)
            for hinge, own in zip(hinges, (~is_dark, is_dark), strict=True):
                hinge.set_data(stretched(_line(starts, ends, own), photo.edges).T)
            reword(label, look.fitting(wordings, room, look.small, bold=True))

        return update


def _edges(regions: Regions) -> tuple[Array, Array]:
    """The starts and the ends of the edges between two pieces, in the unit square."""
    starts, ends = regions.corners[:, :2], regions.corners[:, :2].take(regions.following, axis=0)
    # The two pieces run along their edge in opposite directions, and one of them draws it.
    is_inside = np.abs(starts + ends - 1) < 1 - 1e-12
    own = is_inside[:, 0] & is_inside[:, 1] & ((ends - starts) @ _SLANT > 0)
    return starts.compress(own, axis=0), ends.compress(own, axis=0)


def _lengths(starts: Array, ends: Array, size: Sequence[float]) -> Array:
    return np.asarray(np.sqrt((ends - starts) ** 2 @ np.square(size)))


def _strokes(starts: Array, ends: Array, size: Sequence[float]) -> tuple[Array, Array]:
    """The edges in short stretches, since a long one may cross both dark and light paint."""
    counts = (_lengths(starts, ends, size) / _STROKE).astype(int) + 1
    steps = ((ends - starts) / counts[:, None]).repeat(counts, axis=0)
    ranks = np.arange(len(steps)) - (counts.cumsum() - counts).repeat(counts)
    starts = starts.repeat(counts, axis=0) + ranks[:, None] * steps
    return starts, starts + steps


def _is_dark(pixels: Array, places: Array) -> Array:
    """Whether the paint at these places of the unit square would hide a dark line."""
    height, width = pixels.shape[:2]
    rows, columns = (1 - places[:, 1]) * height, places[:, 0] * width
    numbers = rows.astype(int) * width + columns.astype(int)
    return np.asarray(pixels.reshape(-1, 3).take(numbers, 0, mode="clip") @ _LUMA < _DARK_BELOW)


def _line(starts: Array, ends: Array, is_kept: Array) -> Array:
    """The kept strokes as one line with breaks."""
    line = np.full((np.count_nonzero(is_kept), 3, 2), np.nan)
    line[:, 0], line[:, 1] = starts.compress(is_kept, axis=0), ends.compress(is_kept, axis=0)
    return line.reshape(-1, 2)
