"""The picture that a network paints."""

from dataclasses import dataclass

from matplotlib.patches import Rectangle

from mlpviz.panels.base import Update
from mlpviz.panels.photo.base import PhotoPanel, mount_picture, painting_at, photo_of
from mlpviz.panels.view import View
from mlpviz.style.slot import BADGES, Slot

_TAB_HEIGHT, _TAB_PAD = 1.65, 0.65  # In small text sizes.
_TAB_SHARE = 0.4  # The most of the picture's width or height that its label may cover.


@dataclass(frozen=True)
class Painting(PhotoPanel):
    """The colour that the network gives for each pixel of a photo.

    It needs data from `read_image`. Its name is "painting".

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("photo", resolution=16), hidden=[8], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Painting(), "loss"])
    """

    name, alt = "painting", "the network's painting"
    needs_one_shape = False

    def caption(self, view: View) -> str:
        return "In goes a position, out comes a colour."

    def mount(self, slot: Slot, view: View) -> Update:
        slot = slot.at(slot.box.fitted(photo_of(view).aspect))
        show = mount_picture(slot, view, self.name).show
        if slot.titled:
            _draw_tab(slot, "the network" if view.final.network or view.hidden else "the model")
        return lambda frame: show(painting_at(view, frame.position).pixels)


def _draw_tab(slot: Slot, text: str) -> None:
    """A label in the picture's corner."""
    look, box = slot.look, slot.box.snapped()
    width = look.width(text, look.small, bold=True) + _TAB_PAD * look.small
    height = round(_TAB_HEIGHT * look.small)
    if width * height > _TAB_SHARE**2 * box.width * box.height or width > box.width:
        return
    (left, bottom), (right, top) = (
        slot.fraction(box.left - 1, box.bottom + 1),
        slot.fraction(box.left + round(width), box.bottom - height),
    )
    tab = Rectangle((left, bottom), right - left, top - bottom, zorder=BADGES, linewidth=0)
    slot.figure.add_artist(tab).set(color=look.theme.background)
    slot.write(box.left, box.bottom - 0.3 * look.small, text, look.small, bold=True)
