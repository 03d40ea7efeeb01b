"""Equal boxes for cells, in groups that each start a row under a heading."""

import math
from collections.abc import Sequence

from mlpviz.look.box import Box
from mlpviz.look.slot import Slot

HEADING_HEIGHT = 1.7  # In text sizes.
_CROWD = 10


def place_cells(slot: Slot, groups: Sequence[tuple[str, int]], columns: int | None) -> list[Box]:
    """Write each group's heading, and give a box for each of its cells.

    Without `columns`, the number is that which makes the cells largest.
    """
    body, text, counts = slot.box, slot.look.text, [count for _, count in groups]
    headed = HEADING_HEIGHT * text if groups[0][0] else 0
    gap = text * (1.3 if sum(counts) < _CROWD else 0.5)

    def cell_size(across: int) -> tuple[float, float]:
        rows = sum(math.ceil(count / across) for count in counts)
        height = (body.height - headed * len(groups) + gap) / rows - gap
        return max((body.width + gap) / across - gap, 1), max(height, 1)

    def merit(across: int) -> float:
        width, height = cell_size(across)
        return min(width, 1.25 * (height - 2 * text))

    columns = columns or max(range(1, max(counts) + 1), key=merit)
    (width, height), boxes, top = cell_size(columns), [], body.top
    for heading, count in groups:
        heading = slot.look.elided(heading, body.width, bold=True)
        slot.write(body.left, top + 1.2 * text, heading, bold=True)
        for down, across in (divmod(index, columns) for index in range(count)):
            left, upper = body.left + across * (width + gap), top + headed + down * (height + gap)
            boxes.append(Box(left, upper, width, height))
        top = boxes[-1].bottom + gap
    return boxes
