"""What the panels of a photo share."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from PIL import Image

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.photo import Photo
from mlpviz.panels.base import BasePanel
from mlpviz.panels.parts.shading import repaint
from mlpviz.panels.view import View
from mlpviz.run.painting import PaintedPhoto, Units
from mlpviz.style.slot import FIELD, Slot

_MOST_BLOCKY = 64  # Up to this many pixels on its long side, a picture shows them as squares.
_HAIR = 1e-9  # An image is enlarged by this share, since the renderer is slow for shrunk ones.


class PhotoPanel(BasePanel):
    """A panel that needs a picture as its data."""

    shows_rows = True

    def check(self, view: View) -> None:
        if not view.data.photo:
            raise MlpvizError(
                f"The {self.name} panel needs a picture as the data, as from read_image. "
                f"Change {option('panels')}."
            )

    def notes(self, views: Sequence[View]) -> list[str]:
        return [photo_of(view).credit for view in views if photo_of(view).credit]


def photo_of(view: View) -> Photo:
    assert view.data.photo is not None
    return view.data.photo


def mapped_units(view: View) -> Units:
    return view.cached("mapped units", lambda: view.final.mapped_units(photo_of(view)))


def painting_at(view: View, position: int) -> PaintedPhoto:
    """All panels ask for the same neurons, so that one pass through a snapshot serves them all."""
    return view.sequence.snapshots[position].painting(photo_of(view), mapped_units(view))


class MountedPicture(NamedTuple):
    """Axes that an image fills, and the function that takes its bytes."""

    ax: Axes
    show: Callable[[Array], None]


def mount_picture(slot: Slot, view: View, label: str, ramp: Array | None = None) -> MountedPicture:
    """Fill the slot with an image. It is resampled here, to the pixels that the slot has.

    With a `ramp` of colours, the image has one byte for each pixel: its level in that ramp.
    """
    box, photo = slot.box.snapped(), photo_of(view)
    is_blocky = max(photo.width, photo.height) <= _MOST_BLOCKY and box.width >= photo.width
    how = Image.Resampling.NEAREST if is_blocky else Image.Resampling.BICUBIC
    size = [math.floor(side * view.picture.pixel_ratio) for side in (box.width, box.height)]
    ax = slot.blank_axes(label, box)
    left, right, bottom, top = np.multiply(photo.edges, 1 + _HAIR).tolist()
    image = ax.imshow(
        np.zeros((size[1], size[0], 4), np.uint8),
        extent=(left, right, bottom, top),
        aspect="auto",
        interpolation="nearest",
        zorder=FIELD,
    )
    ax.axis(photo.edges)
    ax.spines[:].set_visible(ramp is None)  # A white picture needs an edge on a white page.

    def show(pixels: Array) -> None:
        resized = Image.fromarray(pixels).resize((size[0], size[1]), how)
        if ramp is None:
            repaint(image, np.asarray(resized.convert("RGBA")).view(np.uint32))
        else:
            repaint(image, ramp.take(np.asarray(resized)))

    return MountedPicture(ax, show)
