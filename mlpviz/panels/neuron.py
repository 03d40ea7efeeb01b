"""One hidden neuron: where it fires, or its curve, or its weights as an image."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.errors import MlpvizError
from mlpviz.data.plane import padded
from mlpviz.look import color
from mlpviz.look.box import Box
from mlpviz.look.color import Color
from mlpviz.look.slot import FIELD, LINES, Slot
from mlpviz.network.network import Network
from mlpviz.panels.frame import Frame
from mlpviz.panels.panel import Standard, Update, together
from mlpviz.panels.parts.curves import curve_along
from mlpviz.panels.parts.dots import Dots
from mlpviz.panels.parts.firing import FiringShading, threshold
from mlpviz.panels.parts.lines import empty_line
from mlpviz.panels.parts.neuron_caption import CAPTION_HEIGHT, mount_caption
from mlpviz.panels.parts.plane_axes import limited_axes, plane_axes
from mlpviz.panels.parts.shading import repaint
from mlpviz.panels.sweeping import grid_shape
from mlpviz.panels.view import View
from mlpviz.run.diagnosis import Neuron as Address


@dataclass(frozen=True)
class Neuron(Standard):
    """A single neuron, large. Its layer and unit count from 1."""

    layer: int
    unit: int

    name = "neuron"
    shows_plane = shows_points = True

    def check(self, view: View) -> None:
        widths = view.available
        if not (0 < self.layer <= len(widths) and 0 < self.unit <= widths[self.layer - 1]):
            raise MlpvizError(
                f"There is no neuron-{self.layer}-{self.unit}: the hidden layers have "
                f"{', '.join(map(str, widths)) or 'no'} neurons. Count both from 1."
            )

    def caption(self, view: View) -> str:
        return reading_hint(view, "The")

    def mount(self, slot: Slot, view: View) -> Update:
        address, headroom = (self.layer - 1, self.unit - 1), CAPTION_HEIGHT * slot.look.text
        below = Slot(slot.figure, slot.box.inset(top=headroom), slot.look, bare=slot.bare)
        if view.is_curve or shows_weights(view, address[0]):
            box = below.box.fitted(cell_aspect(view))
            return mount_neuron(slot, view, address, box, slot.look.text, with_layer=True)
        ax = plane_axes(below, view, _label(address), "")
        caption = mount_caption(ax, slot, view, address, slot.look.text, with_layer=True)
        return together([_mount_map(ax, slot, view, address, faint=False), caption])


def shows_weights(view: View, layer: int = 0) -> bool:
    return bool(view.data.image_shape) and layer == 0 and isinstance(view.final, Network)


def cell_aspect(view: View) -> float:
    rows, columns = view.data.image_shape or (1, 1)
    return columns / rows if shows_weights(view) else view.aspect


def reading_hint(view: View, which: str = "Each") -> str:
    if shows_weights(view):
        return f"Ink on a neuron's {_signs(view)[0]} pixels excites it; ink elsewhere calms it."
    if view.is_curve:
        return f"{which} neuron makes one simple curve; the network scales them and adds them up."
    adds = "" if view.data.is_regression or which != "Each" else "; the network adds up their votes"
    if not isinstance(view.final, Network):
        adds = ""
    elif adds and len(view.final.hidden) > 1:
        adds = "; the last layer votes"
    return f"{which} neuron fires on the shaded side of its dashed line{adds}."


def mount_neuron(
    slot: Slot, view: View, address: Address, box: Box, size: float, with_layer: bool = False
) -> Update:
    """A neuron's picture in `box`, with its caption above it in text of `size` (0 for none)."""
    if shows_weights(view, address[0]):
        ax = slot.blank_axes(_label(address), box)
        picture = _mount_weights(ax, view, address[1])
    else:
        ax = limited_axes(slot, _label(address), box, view.plane.limits)
        picture = (_mount_curve if view.is_curve else _mount_map)(ax, slot, view, address)
    if not size:
        return picture
    return together([picture, mount_caption(ax, slot, view, address, size, with_layer)])


def _label(address: Address) -> str:
    return f"neuron-{address[0] + 1}-{address[1] + 1}"


def _mount_map(ax: Axes, slot: Slot, view: View, address: Address, faint: bool = True) -> Update:
    shape, shading = grid_shape(view.final, *ax.bbox.size), FiringShading(ax, view, address)
    if not (faint and view.data.is_regression):
        Dots(ax, slot, view, view.places, faint)
    width = float(np.clip(min(ax.bbox.size) / 70, 1.4, 3.2 * slot.look.unit))
    line = empty_line(ax, view.theme.ink, width, LINES, dashes=(4 * width, 2.2 * width))

    def update(frame: Frame) -> None:
        field = frame.field(shape, neurons=True)
        shading.show(frame, field)
        line.set_data(threshold(frame, field, address).T)

    return update


def _mount_curve(ax: Axes, slot: Slot, view: View, address: Address) -> Update:
    def extremes() -> tuple[float, float]:
        curves = [curve_along(view.frame(position), address)[1] for position in view.survey(40)]
        return padded(np.linspace(np.min(curves), np.max(curves), 20))

    ax.set_ylim(view.remember(("curve", address), extremes))
    ax.axhline(0, color=view.theme.rule, linewidth=max(slot.look.unit, 1), zorder=FIELD)
    (line,) = ax.plot([], [], color=view.theme.ink, linewidth=2.6 * slot.look.unit, zorder=LINES)
    return lambda frame: line.set_data(*curve_along(frame, address))


def _signs(view: View) -> tuple[str, tuple[Color, Color, Color]]:
    """The word for positive weights, and the colours from negative through zero to positive."""
    theme = view.theme
    if theme.name == "print":
        return "dark", (theme.background, theme.rule, theme.ink)
    return "pale" if theme.is_dark else "dark", (theme.negative, theme.background, theme.positive)


def _mount_weights(ax: Axes, view: View, unit: int) -> Update:
    shape, ramp = view.data.image_shape or (1, -1), color.ramp(*_signs(view)[1])
    final = view.frame(-1).network.weights[0][:, unit]
    reach = float(np.quantile(np.abs(final), 0.99)) or 1.0
    image = ax.imshow(np.zeros((*shape, 4), np.uint8), interpolation="nearest", aspect="auto")

    def update(frame: Frame) -> None:
        weights = frame.network.weights[0][:, unit]
        repaint(image, ramp.take(color.level(0.5 + weights / reach / 2)))

    return update
