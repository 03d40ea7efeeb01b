"""One matrix as coloured cells, with its numbers and the names of its rows where they fit."""

import math

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.panels.arrays.cells import HEADING, cell_numbers, centred, mount_cells, scale_key
from mlpviz.panels.arrays.key import under_heading
from mlpviz.panels.arrays.reading import at
from mlpviz.panels.arrays.stack import Stack
from mlpviz.panels.base import Update
from mlpviz.panels.view import Frame
from mlpviz.style.measures import HALF_DIGIT, LINE_HEIGHT
from mlpviz.style.slot import Box, Slot, reword

_MOST_PRINTED, _MOST_NUMBERED = 150, 16  # Cells, and rows or columns.
_MOST_OBLONG = 3  # A matrix that is more oblong than this has cells that are not square.
_GAP = 0.5  # Between names and cells, in small text sizes.


def mount_matrix(slot: Slot, label: str, title: str, stack: Stack) -> Update:
    look, theme, (rows, columns) = slot.look, slot.look.theme, stack.tiles.shape[2:]
    is_small = max(rows, columns) <= _MOST_NUMBERED and not slot.bare
    down = stack.labels or [str(row) for row in range(rows) if is_small and rows > 1]
    across = down if rows == columns else [str(n) for n in range(columns) if is_small]
    down = [look.elided(name, slot.box.width / 4, look.small) for name in down]
    left = max((look.width(name, look.small) + _GAP * look.small for name in down), default=0)

    def cells_in(box: Box) -> Box:
        box = box.inset(left, bottom=LINE_HEIGHT * look.small if across else 0)
        aspect = float(np.clip(columns / rows, 1 / _MOST_OBLONG, _MOST_OBLONG))
        return box.fitted(aspect)._replace(left=box.left).snapped()

    slot = centred(slot, title, left + cells_in(slot.box.inset(top=look.text)).width)
    # The colours depend on whether numbers are printed, and the heading on the colours.
    decimals = _decimals(stack)
    tightest = cells_in(slot.box.inset(top=HEADING * look.text))
    widest = max(
        look.width(_printed(sign * _largest(stack), decimals), 1) for sign in _signs(stack)
    )
    size = min(0.86 * tightest.width / columns / widest, tightest.height / rows / 1.3)
    # Numbers fill their cells only if they would otherwise be too small to read.
    size = math.floor(min(size, max(0.8 * size, look.smallest), 1.15 * look.text))
    is_printed = rows * columns <= _MOST_PRINTED and size >= look.smallest and decimals <= 6
    shades = stack.shades(theme, is_pale=is_printed)
    key = [] if is_printed else scale_key(stack, shades, tightest.width, tightest.height)
    box = cells_in(under_heading(slot, title, key).box)
    width, height = box.width / columns, box.height / rows
    gap = max(round(2 * look.unit), 1) if is_printed else 0
    numbers = cell_numbers((rows, columns), int(box.height), int(box.width), gap)
    ax, paint = mount_cells(slot, label, box, numbers)

    step = math.ceil(1.1 * look.small / height)
    for row in range(0, len(down), step):
        baseline = box.top + (row + 0.5) * height + HALF_DIGIT * look.small
        x = box.left - _GAP * look.small
        slot.write(x, baseline, down[row], look.small, theme.muted, align="right")
    if all(look.width(name, look.small) + 0.2 * look.small <= width for name in across):
        for column, name in enumerate(across):
            x, baseline = box.left + (column + 0.5) * width, box.bottom + 1.1 * look.small
            slot.write(x, baseline, name, look.small, theme.muted, align="center")
    texts = [
        slot.write_centred(
            box.left + (x + 0.5) * width, box.top + (y + 0.5) * height, size=size, ax=ax
        )
        for y, x in (np.ndindex(rows, columns) if is_printed else ())
    ]

    def update(frame: Frame) -> None:
        values: Array = at(stack.tiles, frame.position)
        paint(stack.colored(values, shades))
        for text, value in zip(texts, values.flat, strict=False):
            reword(text, _printed(float(value), decimals))

    return update


def _largest(stack: Stack) -> float:
    return max(float(stack.tiles.max()), -float(stack.tiles.min()))


def _signs(stack: Stack) -> tuple[int, ...]:
    return (1, -1) if stack.tiles.min() < 0 else (1,)


def _decimals(stack: Stack) -> int:
    """Enough for two digits of the span of the values, and none for whole numbers."""
    tiles = stack.tiles
    if tiles.dtype.kind != "f" or (tiles[0].size <= _MOST_PRINTED and not (tiles % 1).any()):
        return 0
    span = min(_largest(stack), float(tiles.max()) - float(tiles.min()) or math.inf) or 1
    return max(1 - math.floor(math.log10(span) - 1e-9), 0)


def _printed(value: float, decimals: int) -> str:
    return f"{value:z,.{decimals}f}".replace("-", "−")
