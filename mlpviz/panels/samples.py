"""A few of the images, each with the network's answer."""

import math
from dataclasses import dataclass

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.columns import as_images, image_sides
from mlpviz.data.task import Classification
from mlpviz.geometry.contours import joined
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.parts.axes import empty_line, limited_axes
from mlpviz.panels.parts.chart_axes import chart_slot
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.slot import FIELD, LINES, Slot, reword

_USUAL_COUNT = 40
_CAPTION, _GAP, _SMALLEST_SIDE = 1.9, 0.7, 2.4  # In small text sizes.
_PALEST, _DARKEST = 0.05, 0.86  # The shares of ink in an image. Its outline stays the darkest.
_OUTLINE_WIDTH, _OUTLINE_GAP = 3.0, 3.5  # In `Look.unit`.


@dataclass(frozen=True)
class Samples(BasePanel):
    """A grid of images from the data, each with its predicted class.

    The data must be images. They are taken from each class in turn, and from the test rows if
    there are any. Mistakes are outlined. The name of this panel is "samples".

    Examples
    --------
    >>> images = np.random.default_rng(0).random((20, 8, 8))
    >>> run = mv.train(mv.Dataset(images, [0, 1] * 10), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Samples()])
    """

    name, alt = "samples", "sample images with their predictions"
    needs_one_shape = False
    needs_task = Classification

    def check(self, view: View) -> None:
        if not view.data.image_shape:
            raise MlpvizError(
                "The samples panel needs images, and the rows of this data are not images. "
                f"Change {option('panels')}, or give Dataset an image_shape."
            )

    def caption(self, view: View) -> str:
        outlined = " Mistakes are outlined." if view.shows("mistakes") else ""
        return f"Under each image is the model's answer.{outlined}"

    def mount(self, slot: Slot, view: View) -> Update:
        look, theme, (high, wide) = slot.look, view.theme, image_sides(view.data.image_shape)
        part = "test" if view.data.test else "training"
        titled, outset = chart_slot(slot, view), _OUTLINE_GAP * look.unit
        box = slot.box.inset(outset, titled.title_height + outset, outset)
        caption, gap = _CAPTION * look.small, _GAP * look.small

        def grid(columns: int) -> tuple[float, float, int]:
            """The width and the height of an image, and the number of rows that fit."""
            width = (box.width + gap) / columns - gap
            height = min(width * high / wide, max(box.height - caption, 1))
            return width, height, max(int((box.height + gap) / (height + caption)), 1)

        def filled_height(columns: int) -> float:
            _, height, count = grid(columns)
            return count * (height + caption)

        side = math.sqrt(box.width * box.height / _USUAL_COUNT) - caption / 2
        usual, most = (
            max(int((box.width + gap) / (max(own, _SMALLEST_SIDE * look.small) + gap)), 1)
            for own in (side, 0)
        )
        columns = max(usual, max(usual - 1, 1), min(usual + 1, most), key=filled_height)
        width, height, count = grid(columns)
        rows = _in_turn(view)[: columns * count]

        share = f"{len(rows)} of {len(view.data.test or view.data):,}"
        notes = [
            f"{share} {part} images, with the model's answers",
            f"{share} {part} images",
            share,
        ]
        titled.under_title("Samples", 0, notes)
        ax = limited_axes(slot, self.name, box, (box.left, box.right, box.bottom, box.top))
        ax.set_axis_off()
        images = as_images(view.points.X[rows], view.data.image_shape or ())
        shares = (images - images.min()) / (np.ptp(images) or 1)
        ramp = color.ramp(*(color.mix(theme.background, theme.ink, s) for s in (_PALEST, _DARKEST)))
        answers, frames = [], []
        pictures = color.opaque(shares) if shares.ndim == 4 else ramp[color.level(shares)]
        for index, pixels in enumerate(color.unpacked(pictures)):
            down, across = divmod(index, columns)
            middle = box.left + across * (width + gap) + width / 2
            top = box.top + down * (height + caption)
            half = height * wide / high / 2
            extent = (middle - half, middle + half, top + height, top)
            ax.imshow(pixels, extent=extent, interpolation="nearest", aspect="auto", zorder=FIELD)
            left, right, lower, upper = np.add(extent, (-outset, outset, outset, -outset))
            frames.append(
                np.array([[left, right, right, left, left], [upper, upper, lower, lower, upper]]).T
            )
            baseline = lower + look.small
            answers.append(slot.write(middle, baseline, "", look.small, align="center", ax=ax))
        names = [look.elided(name, width, look.small) for name in view.brief_class_names()]
        line_width = max(_OUTLINE_WIDTH * look.unit, 1.5)
        outlines = empty_line(ax, theme.ink, line_width, LINES, label="wrong", clip_on=False)

        def update(frame: Frame) -> None:
            wrong = frame.wrong[rows] & view.shows("mistakes")
            outlines.set_data(joined([frames[index] for index in np.flatnonzero(wrong)]).T)
            for answer, row, is_wrong in zip(answers, rows, wrong, strict=True):
                name, true_name = names[frame.predictions[row]], names[view.points.y[row]]
                wordings = [f"{name} (is {true_name})"] if is_wrong else []
                text = look.fitting(wordings, width + gap / 2, look.small) or name
                reword(answer, text, theme.ink if is_wrong else theme.muted)

        return update


def _in_turn(view: View) -> Array:
    points = view.points
    rows = np.flatnonzero(points.is_test == bool(view.data.test))
    turn = np.zeros(len(rows), dtype=int)
    for label in np.unique(points.y[rows]):
        same = points.y[rows] == label
        turn[same] = np.arange(same.sum())
    return np.asarray(rows[np.lexsort((points.y[rows], turn))])
