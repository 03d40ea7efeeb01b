"""Share a box among panels. The layout reflows to the shape; it does not shrink."""

import math
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from mlpviz.base.errors import MlpvizError
from mlpviz.look.box import Box
from mlpviz.look.slot import Slot
from mlpviz.panels import Loss, Neurons, Panel, View
from mlpviz.panels.choice import Rows, traits
from mlpviz.panels.neuron import cell_aspect, shows_weights
from mlpviz.panels.neuron_grid import SMALLEST_CELL, best_arrangement, shown_counts
from mlpviz.panels.panel import Update, together
from mlpviz.panels.parts.plane_axes import plane_box
from mlpviz.scene.composition import Show, StyledFigure

_WIDE = 1.35
_ASPECTS = (0.8, 2.1)  # The plane is never stretched further than this.
_PLEASING_ASPECT = 1.4
_TALLEST_TILE = 0.85
_ROOMY_CELL = 4.6  # In text sizes. Up to here, a neuron's panel needs room more than the region.

Placed = list[tuple[Panel, Slot]]


class Layout(NamedTuple):
    placed: Placed
    aspect: float

    def mount(self, view: View) -> Show:
        view = view.shaped(self.aspect)
        update = together([_mounted(panel, slot, view) for panel, slot in self.placed])
        return lambda position: update(view.frame(position))

    def moved(self, across: float, down: float) -> "Layout":
        def shifted(box: Box) -> Box:
            return box._replace(left=box.left + across, top=box.top + down)

        return Layout(
            [(panel, slot.at(shifted(slot.box))) for panel, slot in self.placed], self.aspect
        )


def arrange(slot: Slot, view: View, panels: list[Panel], rows: Rows | None = None) -> Layout:
    others = [panel for panel in panels if not isinstance(panel, Neurons)]
    slot = replace(slot, titled=len(others) > 1)
    if rows and [len(row) for row in rows] == [1, 1] and isinstance(panels[1], Neurons):
        placed = _with_neurons(slot, view, panels[0], panels[1], beside=False)
    elif rows:
        shares = [0.6 if all(isinstance(p, Loss | Neurons) for p in row) else 1.0 for row in rows]
        placed = _in_rows(slot, rows, shares)
    else:
        placed = _flowed(slot, view, panels)
    planes = [
        plane_box(place, view).aspect
        for panel, place in placed
        if traits(panel).shows_plane and not isinstance(panel, Neurons)
    ]
    return Layout(placed, _tamed(planes[0]) if planes else _PLEASING_ASPECT)


def indent(slot: Slot, view: View, lead: Panel) -> float:
    """How far the lead panel's picture starts from the left, which the header lines up with."""
    if isinstance(lead, Neurons) or not traits(lead).shows_plane:
        return 0.0
    return plane_box(slot, view).left - slot.box.left


def _flowed(slot: Slot, view: View, panels: list[Panel]) -> Placed:
    """The first panel and the neurons take a block, and the rest tile beside it."""
    neurons = next((panel for panel in panels if isinstance(panel, Neurons)), None)
    lead, *rest = [panel for panel in panels if panel is not neurons] or panels
    if neurons is None or neurons is lead:
        return _tiled(slot, panels)
    if not rest:
        return _with_neurons(slot, view, lead, neurons, slot.box.aspect > _WIDE)
    gap = slot.look.text
    if slot.box.aspect > _WIDE:
        share = (0.75, 1.0, 1.3 if sum(view.final.hidden) <= 6 else 1.1)[min(len(rest), 3) - 1]
        block, side = slot.box.columns([1, share], 1.6 * gap)
    else:
        block, side = slot.box.rows([1, 0.42 if len(rest) < 3 else 1.0], gap)
    beside = block.aspect > _WIDE
    return _with_neurons(slot.at(block), view, lead, neurons, beside) + _tiled(slot.at(side), rest)


def _tiled(slot: Slot, panels: list[Panel]) -> Placed:
    """Near-square tiles. A loss chart reads best as a strip, below them or beside a single one."""
    box = slot.box
    strips: list[Panel] = [panel for panel in panels if isinstance(panel, Loss)]
    tiles = [panel for panel in panels if not isinstance(panel, Loss)]
    if len(tiles) == 1 == len(strips) and box.aspect > _WIDE:
        parts = box.columns([1.7, 1], 1.6 * slot.look.text)
        return [(tiles[0], slot.at(parts[0])), (strips[0], slot.at(parts[1]))]
    if box.aspect > 2.2 or not tiles:
        tiles, strips = panels, []
    height = box.height * (0.64 if strips else 1)

    def useful_area(columns: int) -> float:
        across, down = box.width / columns, height / math.ceil(len(tiles) / columns)
        return min(across, 1.6 * down) * min(down, across / 0.95)

    columns = max(range(1, len(tiles) + 1), key=useful_area)
    count = math.ceil(len(tiles) / columns)
    # Where the rows are uneven, the first panel gets the roomier row.
    ends = [len(tiles) - columns * later for later in reversed(range(count))]
    rows = [tiles[max(end - columns, 0) : end] for end in ends]
    shares = [1.0] * count + [0.56 * count**0.5] * bool(strips)
    # Tiles are not stretched to fill a tall box. They sit in its middle.
    spare = max(height - count * box.width / columns / _TALLEST_TILE, 0) * (
        len(tiles) > 1 and not strips
    )
    slot = slot.at(box.inset(top=0.4 * spare, bottom=0.6 * spare))
    return _in_rows(slot, [*rows, strips] if strips else rows, shares)


def _in_rows(slot: Slot, rows: Rows, shares: list[float]) -> Placed:
    gap = slot.look.text
    return [
        (panel, slot.at(box))
        for row, band in zip(rows, slot.box.rows(shares, gap), strict=True)
        for panel, box in zip(row, band.columns([1] * len(row), 1.4 * gap), strict=True)
    ]


def _with_neurons(slot: Slot, view: View, lead: Panel, neurons: Panel, beside: bool) -> Placed:
    """Try the divisions of the box, for the one where both parts are large and little is empty."""
    box, look = slot.box, slot.look
    counts, on_plane = shown_counts(view, view.picture.neurons), traits(lead).shows_plane

    def divided(share: float) -> tuple[Box, Box]:
        if beside:
            main, side = box.columns([share, 1 - share], 1.2 * look.text)
            below = main.bottom - plane_box(slot.at(main), view).bottom if on_plane else 0
            return main, side.inset(bottom=below)
        main, side = box.rows([share, 1 - share], 0.3 * look.text)
        return main, side.inset(indent(slot.at(main), view, lead))

    def merit(share: float) -> float:
        main, side = divided(share)
        room = plane_box(slot.at(main), view) if on_plane else main
        drawn = room.fitted(_tamed(room.aspect))
        aspect = drawn.aspect if on_plane else _PLEASING_ASPECT
        plan = best_arrangement(
            view, counts, side, look, cell_aspect(view) if shows_weights(view) else aspect
        )
        cell_side = max(plan.cell_side, SMALLEST_CELL / 2)
        main_side = math.sqrt(drawn.width * drawn.height)
        empty = (
            room.width * room.height
            - main_side**2
            + side.width * side.height
            - math.prod(plan.size)
        )
        gaps = (plan.rows * plan.columns - sum(counts)) * cell_side**2
        return (
            3 * math.log(main_side)
            + math.log(min(cell_side, 0.4 * main_side))
            + 2 * math.log(min(cell_side, _ROOMY_CELL * look.text))
            - 5 * (empty + gaps) / (box.width * box.height)
            - 1.2 * math.log(drawn.aspect / _PLEASING_ASPECT) ** 2
        )

    rough = max(np.arange(0.44, 0.85, 0.02).tolist(), key=merit)
    main, side = divided(max((rough + np.arange(-0.018, 0.019, 0.002)).tolist(), key=merit))
    return [(lead, slot.at(main)), (neurons, slot.at(side))]


def _mounted(panel: Panel, slot: Slot, view: View) -> Update:
    is_built_in = type(panel).__module__.startswith("mlpviz.")
    with nullcontext() if is_built_in else cast(StyledFigure, slot.figure).adding_foreign():
        update = panel.mount(slot, view)
    if not callable(update):
        raise MlpvizError(f"{type(panel).__name__}.mount must return a function of the frame.")
    return update


def _tamed(aspect: float) -> float:
    return float(np.clip(aspect, *_ASPECTS))
