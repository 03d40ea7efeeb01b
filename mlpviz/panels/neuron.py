"""One hidden neuron, large."""

import re
from dataclasses import dataclass
from typing import Self

from mlpviz.base.errors import MlpvizError
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.axes import plane_axes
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
    """A single neuron, large. Its layer and unit count from 1."""

    layer: int
    unit: int
    shading: str | None = None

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
        caption = mount_caption(ax, slot, view, neuron, slot.look.text, with_layer=True)
        return combined([mount_map(ax, slot, view, neuron, shading, faint=False), caption])


def check_neuron(view: View, panel: str, layer: int, unit: int) -> None:
    widths = view.final.known_widths
    if not (0 < layer <= len(widths) and 0 < unit <= widths[layer - 1]):
        raise MlpvizError(
            f"There is no {panel}-{layer}-{unit}: the hidden layers have "
            f"{', '.join(map(str, widths)) or 'no'} neurons. Count both from 1."
        )
