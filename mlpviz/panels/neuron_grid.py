"""How many neurons a box can show legibly, and in what rows and columns."""

import math
from typing import NamedTuple

from mlpviz.look.box import Box
from mlpviz.look.look import SMALLEST_TEXT, Look
from mlpviz.panels.neuron import (
    shows_weights,
)
from mlpviz.panels.parts.neuron_caption import CAPTION_HEIGHT
from mlpviz.panels.view import View

SMALLEST_CELL = 30.0  # The square root of its area, in pixels.
_HEADING_HEIGHT = 1.5  # In text sizes.


class Arrangement(NamedTuple):
    """Where the neurons go. `starts` has the row and column of each layer's first cell."""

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


def shown_counts(view: View, most: int) -> list[int]:
    """How many neurons of each layer to show: the layers share the allowance evenly."""
    widths = view.available
    if shows_weights(view) and not view.plane_is_telling:
        widths = widths[:1]  # Later layers could only be drawn on a misleading plane.
    counts = [0] * len(widths)
    while sum(counts) < min(most, sum(widths)):
        open_layers = [layer for layer, width in enumerate(widths) if counts[layer] < width]
        counts[min(open_layers, key=lambda layer: counts[layer])] += 1
    return [count for count in counts if count]


def legible_arrangement(view: View, box: Box, look: Look, aspect: float) -> Arrangement:
    """The best arrangement, with fewer neurons where all of them would be too small to read."""
    most = sum(shown_counts(view, view.picture.neurons))
    while True:
        plan = best_arrangement(view, shown_counts(view, most), box, look, aspect)
        if most == 1 or plan.cell_side >= SMALLEST_CELL:
            return plan
        most = min(most - 1, most * 3 // 4)


def best_arrangement(
    view: View, counts: list[int], box: Box, look: Look, aspect: float
) -> Arrangement:
    headed = len(view.final.hidden) > 1 or sum(counts) < sum(view.final.hidden)
    heading = _HEADING_HEIGHT * look.small if headed else 0.0
    options = []
    for columns in range(1, min(sum(counts), 24) + 1):
        gap = look.unit * (18 if columns <= 4 else 12)
        width = max((box.width + gap) / columns - gap, 1)
        plan = Arrangement(counts, columns, _starts(counts, columns), (0, 0), gap, 0, heading)
        for _ in range(2):  # The captions' size follows the cells', and takes from it.
            text = max(
                min(look.text, round(3 * look.unit + width / 9.5)),
                SMALLEST_TEXT,
                round(0.62 * look.text),
            )
            plan = plan._replace(text=text, cell=(0, 0))
            width = min(width, max((box.height - plan.size[1]) / plan.rows, 1) * aspect)
        options.append(plan._replace(cell=(width, width / aspect)))

    def merit(plan: Arrangement) -> float:
        return plan.cell_side * math.pow(sum(counts) / (plan.rows * plan.columns), 0.7)

    return max(options, key=merit)


def _starts(counts: list[int], columns: int) -> list[tuple[int, int]]:
    """A layer starts a new row, unless it fits whole beside a layer that began in this one."""
    starts, row, column = [], 0, 0
    for count in counts:
        if column and column + count > columns:
            row, column = row + 1, 0
        starts.append((row, column))
        if count > columns:
            row += math.ceil(count / columns)
        else:
            column += count
    return starts
