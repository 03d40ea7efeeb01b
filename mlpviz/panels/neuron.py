"""One hidden neuron, large."""

import re
from dataclasses import dataclass
from typing import Literal, Self

from mlpviz.base.errors import MlpvizError
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.axes import fitted_plane, plane_axes
from mlpviz.panels.parts.neuron_curves import beside_ticks
from mlpviz.panels.parts.neuron_tile import (
    CAPTION_HEIGHT,
    cell_aspect,
    mount_caption,
    mount_map,
    mount_neuron,
    reading_hint,
    shows_weights,
    tile_label,
)
from mlpviz.panels.view import View
from mlpviz.style.slot import Slot


@dataclass(frozen=True)
class Neuron(BasePanel):
    """One hidden neuron, drawn large.

    The panel is shaded where the neuron fires. The name "neuron-1-3" stands for `Neuron(1, 3)`.

    Parameters
    ----------
    layer
        The hidden layer that holds the neuron, counting from 1.
    unit
        The neuron's number in that layer, counting from 1.
    shading
        With "soft", the colour is stronger where the neuron's value is larger.
        With "hard", it is flat. By default, the Scene's setting is used.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Neuron(layer=1, unit=3)])
    """

    layer: int
    unit: int
    shading: Literal["soft", "hard"] | None = None

    name, alt, shape = "neuron-1-3", "what one neuron does", "plane"
    shows_points = True

    @classmethod
    def named(cls, name: str) -> Self | None:
        match = re.fullmatch(r"neuron-(\d{1,4})-(\d{1,5})", name)
        return cls(int(match[1]), int(match[2])) if match else None

    def check(self, view: View) -> None:
        check_neuron(view, "neuron", self.layer, self.unit)

    def caption(self, view: View) -> str:
        return reading_hint(view, self.layer - 1)

    def mount(self, slot: Slot, view: View) -> Update:
        neuron, headroom = (self.layer - 1, self.unit - 1), CAPTION_HEIGHT * slot.look.text
        shading = self.option("shading", view)
        below = Slot(slot.figure, slot.box.inset(top=headroom), slot.look, bare=slot.bare)
        if view.is_curve or shows_weights(view, neuron[0]):
            box = (beside_ticks(below) if view.is_curve else below.box).fitted(cell_aspect(view))
            return mount_neuron(slot, view, neuron, box, slot.look.text, shading, with_layer=True)
        ax = plane_axes(below, view, tile_label(neuron), "")
        above = fitted_plane(below, view).top - below.box.top
        caption = mount_caption(ax, slot, view, neuron, slot.look.text, True, above)
        return combined([mount_map(ax, slot, view, neuron, shading, faint=False), caption])


def check_neuron(view: View, panel: str, layer: int, unit: int) -> None:
    widths = view.final.known_widths
    if not (0 < layer <= len(widths) and 0 < unit <= widths[layer - 1]):
        raise MlpvizError(
            f"There is no {panel}-{layer}-{unit}: the hidden layers have "
            f"{', '.join(map(str, widths)) or 'no'} neurons. Count both from 1."
        )
