"""The figure of a network that paints a photo: its painting, the photo, and maps of its neurons."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mlpviz.base.errors import MlpvizError, option
from mlpviz.panels import View
from mlpviz.panels.photo.base import PhotoPanel, painting_at, photo_of
from mlpviz.panels.photo.maps import NeuronMaps
from mlpviz.scene.decorations import above_notes, page_box
from mlpviz.scene.layout import Layout
from mlpviz.scene.outputs.figure import check_settings
from mlpviz.scene.progress import Progress
from mlpviz.scene.single import Single
from mlpviz.style.slot import Box, Slot

_GAP = 1.1  # In text sizes.
_DECORATIONS = 230  # Roughly the height of the header and the foot together, in pixels.
# The photo's aspect over the page's. Under the first, the painting takes the whole height, and over
# the second the whole width.
_TALL, _WIDE = 0.78, 1.8
_WIDTH_SHARE, _HEIGHT_SHARE = 0.71, 0.58  # The most that the painting takes otherwise.
_TALL_SHARE, _WIDE_SHARE = 0.67, 0.5  # The most of the other side that it takes then.
_PHOTO_SHARES = [0.34, 0.66]  # Of what is left then, for the photo and for the maps.
_NARROWEST = 0.7  # Of the usual width. The header needs this much beside a tall picture.
_LIKENESS = 0.5  # From this correlation on, the photo can be seen in a map.

_Used = Callable[[Box], tuple[float, float]]  # The width and the height that maps take of a box.


class PhotoFigure(Single):
    """The figure of one run on a photo. Panels that the user names are laid out as usual."""

    def __init__(self, view: View) -> None:
        check_settings(view)
        for name in ("plane", "limits", "group_by"):
            if getattr(view.picture, name):
                raise MlpvizError(f"A photo is always drawn whole. Remove {option(name)}.")
        super().__init__(view)

    def _usual_size(self) -> tuple[int, int]:
        """A picture that is alone gets a figure of its own shape."""
        width, height = super()._usual_size()
        if len(self._panels) == 1 and isinstance(self._panels[0], PhotoPanel):
            aspect, page = photo_of(self._view).aspect, page_box((width, height)).width
            wanted = page / aspect + _DECORATIONS
            height = 2 * round(float(np.clip(wanted, height / 2, 1.3 * height)) / 2)
            spare = max(page - (height - _DECORATIONS) * aspect, 0) if wanted > height + 1 else 0
            width = 2 * round(max(width - spare, _NARROWEST * width) / 2)
        return width, height

    def _layout(self, slot: Slot) -> Layout:
        is_usual = all(isinstance(panel, PhotoPanel) for panel in self._panels)
        if self.picture.panels or not is_usual or len(self._panels) == 1:
            return super()._layout(slot)
        slot = above_notes(slot, [note for own in self._notes() for note in own])
        aspect, gap = photo_of(self._view).aspect, _GAP * slot.look.text
        maps = next((panel for panel in self._panels if isinstance(panel, NeuronMaps)), None)
        used = (lambda box: maps.used(slot.at(box), self._view)) if maps else None
        boxes = _boxes(slot.box, aspect, gap, used)
        slots = (replace(slot, box=box, titled=True) for box in boxes)
        return Layout(list(zip(self._panels, slots, strict=False)), aspect)

    def _hint(self) -> str:
        view = self._view
        if self.picture.panels or not view.shows_training or not view.final.network:
            return super()._hint()
        is_deep_sine = len(view.hidden) > 1 and view.final.activations[0] == "sine"
        if is_deep_sine and _has_shapes(view):
            return f"{super()._hint()} Stripes build up into shapes."
        return super()._hint()

    def _progress(self) -> Progress | None:
        """The loss is soon flat, so the curve is of the score.

        Half of the frames show the first few epochs, so the bar follows the frames.
        """
        if not (progress := super()._progress()):
            return None
        view, score = self._view, self._view.task.score
        values = [view.sequence.metrics.at(time)[score.key] for time in progress.times]
        name = f"training {score.name}" if view.data.test else score.name
        texts = [f"{name} {text}" for text in score.large_texts(values) if view.shows("score")]
        curve = progress.curve and (np.arange(len(values)), np.array(values))
        return Progress(range(len(values)), progress.clocks, texts, curve)


def _has_shapes(view: View) -> bool:
    """Whether any map of the last layer ends up looking like the photo, or like its negative."""
    photo, maps = photo_of(view), painting_at(view, -1).maps[-1]
    greys = photo.picture(*view.data.all_rows())[:: photo.map_stride, :: photo.map_stride].mean(2)
    with np.errstate(all="ignore"):  # A flat picture correlates with nothing.
        likeness = np.corrcoef(greys.ravel(), maps.reshape(len(maps), -1))[0, 1:]
    return bool((np.abs(likeness) > _LIKENESS).any())


def _boxes(page: Box, aspect: float, gap: float, used: _Used | None) -> list[Box]:
    """For the painting, the photo and the maps."""
    if aspect < _TALL * page.aspect:
        width = min(_TALL_SHARE * page.width, aspect * page.height)
        painting = Box(
            page.left, page.top + (page.height - width / aspect) / 3, width, width / aspect
        )
        rest = painting._replace(width=page.width).inset(width + gap)
        return [painting, *(_beside_tall(rest, aspect, gap, used) if used else [rest])]
    if aspect > _WIDE * page.aspect or not used:
        most = (_WIDE_SHARE if used else _WIDTH_SHARE) * page.height
        painting = page._replace(height=min(most, page.width / aspect))
        rest = page.inset(top=painting.height + gap)
        return [painting, *(rest.rows(_PHOTO_SHARES, gap) if used else [rest])]
    width = min(_WIDTH_SHARE * page.width, _HEIGHT_SHARE * page.height * aspect)
    painting = Box(page.left, page.top, width, width / aspect)
    photo = page.inset(width + gap)._replace(height=painting.height)
    return [painting, photo, page.inset(top=painting.height + 0.85 * gap)]


def _beside_tall(box: Box, aspect: float, gap: float, used: _Used) -> list[Box]:
    """The photo above the maps or beside them, whichever fills more. It gets what they leave."""
    height = used(box.rows(_PHOTO_SHARES, gap)[1])[1]
    width = used(box.inset(min(box.height * aspect, box.width / 2) + gap))[0]
    above = [box.inset(bottom=height + gap), box.inset(top=box.height - height)]
    beside = [box.inset(right=width + gap), box.inset(box.width - width)]

    def filled(boxes: list[Box]) -> float:
        photo, (across, down) = boxes[0].fitted(aspect), used(boxes[1])
        return photo.width * photo.height + across * down

    return max(above, beside, key=filled)
