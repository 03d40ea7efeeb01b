"""One panel for each hidden neuron, grouped by layer, reflowed to fit."""

from dataclasses import dataclass

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, option
from mlpviz.look.box import Box
from mlpviz.look.slot import Slot
from mlpviz.panels.neuron import (
    cell_aspect,
    mount_neuron,
    reading_hint,
)
from mlpviz.panels.neuron_grid import legible_arrangement
from mlpviz.panels.panel import Standard, Update, together
from mlpviz.panels.parts.neuron_caption import CAPTION_HEIGHT
from mlpviz.panels.view import View


@dataclass(frozen=True)
class Neurons(Standard):
    name = "neurons"
    shows_plane = shows_points = True

    def check(self, view: View) -> None:
        if not view.final.hidden:
            raise MlpvizError(
                f"This model has no hidden neurons. Leave neurons out of {option('panels')}."
            )

    def caption(self, view: View) -> str:
        return reading_hint(view)

    def mount(self, slot: Slot, view: View) -> Update:
        look, box = slot.look, slot.box
        plan = legible_arrangement(view, box, look, cell_aspect(view))
        width, gap = plan.size[0], plan.gap
        # Gaps take up a little slack, so that the edges line up with the panel above.
        if plan.columns > 1 and box.width - width < 0.8 * gap * (plan.columns - 1):
            gap += (box.width - width) / (plan.columns - 1)
            width = box.width
        left, updates = box.left + (box.width - width) / 2, []
        for layer, (count, (row, column)) in enumerate(zip(plan.counts, plan.starts, strict=True)):
            x = left + column * (plan.cell[0] + gap)
            if plan.heading:
                top = box.top + plan.top_of(row) - CAPTION_HEIGHT * plan.text - plan.heading
                span = min(count, plan.columns) * (plan.cell[0] + gap) - gap
                is_alone = sum(start == row for start, _ in plan.starts) == 1
                room = box.right - x if is_alone else span
                heading = look.fitting(_headings(view, plan.counts, layer), room, look.small)
                slot.write(x, top + 1.1 * look.small, heading, look.small, look.theme.muted)
            for index, unit in enumerate(view.most_influential(layer, count)):
                down, across = divmod(index, plan.columns)
                top = box.top + plan.top_of(row + down)
                cell = Box(x + across * (plan.cell[0] + gap), top, *plan.cell)
                updates.append(mount_neuron(slot, view, (layer, unit), cell, plan.text))
        return together(updates)


def _headings(view: View, counts: list[int], layer: int) -> list[str]:
    hidden, count = view.final.hidden, counts[layer]
    if len(counts) < len(hidden) and layer == 0:
        share = f"{sum(counts)} of {sum(hidden):,} neurons"
        where = "all from layer 1" if len(counts) == 1 else f"from layers 1 to {len(counts)}"
        return [f"{share}, {where}", share, f"{sum(counts)}/{sum(hidden)}"]
    if len(hidden) == 1:
        share = f"{sum(counts)} of {words.count(sum(hidden), 'neuron')}"
        return [
            f"{share}, the most influential",
            share,
            f"{count}/{sum(hidden)}",
        ]
    name, width = f"Layer {layer + 1}", hidden[layer]
    if count == width:
        return [name, f"L{layer + 1}"]
    share = f"{count} of {width:,}"
    return [
        f"{name}: {share} neurons, the most influential",
        f"{name}: {share} neurons",
        f"L{layer + 1}: {share}",
        f"{count}/{width}",
    ]
