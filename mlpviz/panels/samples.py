"""A few of the images, each with the network's answer."""

import math
from dataclasses import dataclass

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.columns import as_images, image_sides
from mlpviz.data.task import Classification
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.parts.axes import limited_axes
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.slot import FIELD, Slot, reword

_MOST_SAMPLES = 40


@dataclass(frozen=True)
class Samples(BasePanel):
    """A grid of images from the data, each with its predicted class.

    The data must be images. They are taken from each class in turn, and from the test rows if
    there are any. The name of this panel is "samples".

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
                "The samples panel shows images and their classes, and these rows are not that. "
                f"Change {option('panels')}, or give Dataset an image_shape."
            )

    def mount(self, slot: Slot, view: View) -> Update:
        look, theme, (high, wide) = slot.look, view.theme, image_sides(view.data.image_shape)
        part = "test" if view.data.test else "training"
        titled = Slot(slot.figure, slot.box, look, titled=True)
        box = slot.box.inset(top=titled.title_height)
        caption, gap = 1.9 * look.small, 0.4 * look.small
        side = max(
            math.sqrt(box.width * box.height / _MOST_SAMPLES) - caption / 2, 2.4 * look.small
        )
        columns = max(int((box.width + gap) / (side + gap)), 1)
        width = (box.width + gap) / columns - gap
        height = min(width * high / wide, max(box.height - caption, 1))
        rows = _in_turn(view)[: columns * max(int(box.height / (height + caption)), 1)]

        share = f"{len(rows)} of {len(view.data.test or view.data):,}"
        notes = [f"{share} {part} images, with predictions", f"{share} {part} images", share]
        titled.under_title("Samples", 0, notes)
        ax = limited_axes(slot, self.name, box, (box.left, box.right, box.bottom, box.top))
        ax.set_axis_off()
        images = as_images(view.points.X[rows], view.data.image_shape or ())
        shares = (images - images.min()) / (np.ptp(images) or 1)
        ramp = color.ramp(color.mix(theme.background, theme.ink, 0.06), theme.ink)
        answers = []
        pictures = color.opaque(shares) if shares.ndim == 4 else ramp[color.level(shares)]
        for index, pixels in enumerate(color.unpacked(pictures)):
            down, across = divmod(index, columns)
            middle = box.left + across * (width + gap) + width / 2
            top = box.top + down * (height + caption)
            half = height * wide / high / 2
            extent = (middle - half, middle + half, top + height, top)
            ax.imshow(pixels, extent=extent, interpolation="nearest", aspect="auto", zorder=FIELD)
            baseline = top + height + look.small
            answers.append(slot.write(middle, baseline, "", look.small, align="center", ax=ax))
        names = [
            look.elided(name, width - look.small, look.small) for name in view.brief_class_names()
        ]
        alarm = theme.warning

        def update(frame: Frame) -> None:
            for answer, row in zip(answers, rows, strict=True):
                name, wrong = names[frame.predictions[row]], frame.wrong[row]
                reword(answer, f"{name} ✗" if wrong else name, alarm if wrong else theme.ink)

        return update


def _in_turn(view: View) -> Array:
    points = view.points
    rows = np.flatnonzero(points.is_test == bool(view.data.test))
    turn = np.zeros(len(rows), dtype=int)
    for label in np.unique(points.y[rows]):
        same = points.y[rows] == label
        turn[same] = np.arange(same.sum())
    return np.asarray(rows[np.lexsort((points.y[rows], turn))])
