"""One panel for each hidden neuron, grouped by layer, reflowed to fit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, option
from mlpviz.panels.base import BasePanel, Tiles, Update, combined
from mlpviz.panels.parts.neuron_curves import beside_neuron_ticks
from mlpviz.panels.parts.neuron_tile import (
    CAPTION_HEIGHT,
    cell_aspect,
    mount_neuron,
    reading_hint,
    shows_weights,
)
from mlpviz.panels.view import View
from mlpviz.style.look import SMALLEST_TEXT, Look
from mlpviz.style.slot import Box, Slot

_SMALLEST_CELL = 2.4  # The square root of its area, in text sizes.
_HEADING_HEIGHT = 1.4  # In text sizes.
_MOST_ADDED = 6  # A row of at most this many tiles has plus signs between them.


@dataclass(frozen=True)
class Neurons(BasePanel):
    """A small tile for each hidden neuron, grouped by layer.

    A tile is shaded where its neuron fires. In the last hidden layer, the shade has the colour of
    the class that the neuron votes for. Dead, saturated and duplicate neurons are labelled.
    The name of this panel is "neurons".

    Parameters
    ----------
    shading
        With "soft", the colour is stronger where the neuron's value is larger.
        With "hard", it is flat. By default, the Scene's setting is used.
    neurons
        The greatest number of neurons to show. The most influential ones are chosen.
        By default, the Scene's setting is used.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=["decision", mv.panels.Neurons(neurons=2)])
    """

    shading: Literal["soft", "hard"] | None = None
    neurons: int | None = None

    name, alt, shape = "neurons", "what each hidden neuron does", "tiles"
    shows_points = True

    def check(self, view: View) -> None:
        if self.is_empty(view):
            raise MlpvizError(
                f"This model has no hidden neurons. Leave neurons out of {option('panels')}."
            )

    def caption(self, view: View) -> str:
        return reading_hint(view)

    def notes(self, views: Sequence[View]) -> list[str]:
        return ["A tile shows a neuron's weights as an image"] if shows_weights(views[0]) else []

    def needs_legend(self, slot: Slot, view: View) -> set[str]:
        return {"classes"}

    def uses_plane(self, view: View) -> bool:
        return view.plane_is_faithful or not shows_weights(view)

    def is_empty(self, view: View) -> bool:
        return not view.final.hidden

    def tiles(self, view: View, box: Box, look: Look, aspect: float) -> Tiles:
        counts = _shown_counts(view, self.option("neurons", view))
        plan = _best_arrangement(
            view, counts, box, look, cell_aspect(view) if shows_weights(view) else aspect
        )
        least = _SMALLEST_CELL * look.text
        is_complete = sum(counts) == sum(view.final.hidden) and plan.cell_side >= least
        side = max(plan.cell_side, least / 2)
        return Tiles(plan.size, side, plan.rows * plan.columns - sum(counts), is_complete)

    def mount(self, slot: Slot, view: View) -> Update:
        look, shading = slot.look, self.option("shading", view)
        box = beside_neuron_ticks(slot, view) if view.is_curve else slot.box
        plan = _legible_arrangement(view, self.option("neurons", view), box, look)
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
                if (
                    across
                    and plan.rows == 1
                    and count <= _MOST_ADDED
                    and _are_added(view, plan.counts)
                ):
                    between = cell.left - gap / 2, top + cell.height / 2
                    slot.write_centred(*between, "+", size=1.3 * look.text, color=look.theme.muted)
                shown = (layer, unit), cell, plan.text, shading
                updates.append(mount_neuron(slot, view, *shown, is_first=not across))
        return combined(updates)


def _are_added(view: View, counts: list[int]) -> bool:
    """Whether the tiles show every term of the sum that the output is made from."""
    is_whole = (
        view.final.network is not None and counts == view.final.hidden[-1:] == view.final.hidden
    )
    return is_whole and view.targets.has_votes and not shows_weights(view)


def _headings(view: View, counts: list[int], layer: int) -> list[str]:
    hidden, count = view.final.hidden, counts[layer]
    if len(counts) < len(hidden) and layer == 0:
        share = f"{sum(counts)} of {sum(hidden):,} neurons"
        where = "all from layer 1" if len(counts) == 1 else f"from layers 1 to {len(counts)}"
        return [f"{share}, {where}", share, f"{sum(counts)}/{sum(hidden)}"]
    if len(hidden) == 1:
        share = f"{sum(counts)} of {words.count(sum(hidden), 'neuron')}"
        return [f"{share}, the most influential", share, f"{count}/{sum(hidden)}"]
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


class _Arrangement(NamedTuple):
    """The rows and columns of the tiles. `starts` has the cell at which each layer begins."""

    counts: list[int]
    columns: int
    starts: list[tuple[int, int]]
    cell: tuple[float, float]
    gap: float
    text: float
    heading: float  # The height above each row that starts a layer.

    @property
    def rows(self) -> int:
        row, column = self.starts[-1]
        return row + math.ceil((column + self.counts[-1]) / self.columns)

    @property
    def size(self) -> tuple[float, float]:
        width = self.columns * (self.cell[0] + self.gap) - self.gap
        return width, self.top_of(self.rows - 1) + self.cell[1]

    @property
    def cell_side(self) -> float:
        return math.sqrt(self.cell[0] * self.cell[1])

    def top_of(self, row: int) -> float:
        headings = len({start for start, _ in self.starts if start <= row})
        captions = (row + 1) * CAPTION_HEIGHT * self.text
        return headings * self.heading + captions + row * (self.cell[1] + self.gap / 2)


def _shown_counts(view: View, most: int) -> list[int]:
    """How many neurons of each layer to show: the layers share the allowance evenly."""
    widths = view.final.known_widths
    if shows_weights(view) and not view.plane_is_faithful:
        widths = widths[:1]  # Later layers could only be drawn on a misleading plane.
    counts = [0] * len(widths)
    while sum(counts) < min(most, sum(widths)):
        open_layers = [layer for layer, width in enumerate(widths) if counts[layer] < width]
        counts[min(open_layers, key=lambda layer: counts[layer])] += 1
    return [count for count in counts if count]


def _legible_arrangement(view: View, most: int, box: Box, look: Look) -> _Arrangement:
    """The best arrangement, with fewer neurons where all of them would be too small to read."""
    most, aspect = sum(_shown_counts(view, most)), cell_aspect(view)
    while True:
        plan = _best_arrangement(view, _shown_counts(view, most), box, look, aspect)
        if most == 1 or plan.cell_side >= _SMALLEST_CELL * look.text:
            return plan
        most, layers = min(most - 1, most * 7 // 8), len(plan.counts)
        most -= most % layers if most > layers else 0  # The layers show equally many.


def _best_arrangement(
    view: View, counts: list[int], box: Box, look: Look, aspect: float
) -> _Arrangement:
    headed = len(view.final.hidden) > 1 or sum(counts) < sum(view.final.hidden)
    heading = _HEADING_HEIGHT * look.small if headed else 0.0
    options = []
    for columns in range(1, min(sum(counts), 24) + 1):
        gap = look.unit * (18 if columns <= 4 else 12)
        if columns == sum(counts) <= _MOST_ADDED and _are_added(view, counts):
            gap = look.text * (1.9 if columns <= 4 else 1.3)
        width = max((box.width + gap) / columns - gap, 1)
        plan = _Arrangement(
            counts, columns, _starts(counts, columns, view.is_curve), (0, 0), gap, 0, heading
        )
        for _ in range(2):  # The captions' size follows the cells', and takes from it.
            least = max(SMALLEST_TEXT, round(0.62 * look.text))
            text = max(min(look.text, round(3 * look.unit + width / 9.5)), least)
            plan = plan._replace(text=text, cell=(0, 0))
            width = min(width, max((box.height - plan.size[1]) / plan.rows, 1) * aspect)
        options.append(plan._replace(cell=(width, width / aspect)))

    def merit(plan: _Arrangement) -> float:
        return plan.cell_side * math.pow(sum(counts) / (plan.rows * plan.columns), 0.7)

    return max(options, key=merit)


def _starts(counts: list[int], columns: int, are_ticked: bool) -> list[tuple[int, int]]:
    """A layer starts a new row, unless it fits whole beside a layer that began in this one.

    Each layer has its own scale. If tiles `are_ticked`, an empty cell gives its ticks room.
    """
    starts, row, column = [], 0, 0
    for count in counts:
        column += bool(column and are_ticked)
        if column and column + count > columns:
            row, column = row + 1, 0
        starts.append((row, column))
        if count > columns:
            row += math.ceil(count / columns)
        else:
            column += count
    return starts
