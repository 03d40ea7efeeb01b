"""Pictures side by side in rows, each under its fixed reference if it has one."""

import math
from typing import NamedTuple

import numpy as np

from mlpviz.panels.arrays.cells import (
    HEADING,
    NO_CELL,
    cell_numbers,
    centred,
    mount_cells,
    scale_key,
)
from mlpviz.panels.arrays.key import KeyEntry, under_heading
from mlpviz.panels.arrays.reading import at
from mlpviz.panels.arrays.stack import Stack
from mlpviz.panels.base import Update
from mlpviz.style.measures import HALF_DIGIT, LINE_HEIGHT
from mlpviz.style.slot import Box, Slot

_SMALLEST_TILE = 14  # In pixels.


class SheetPlan(NamedTuple):
    """How many tiles are drawn, in how many columns, and their sizes in pixels."""

    shown: int
    columns: int
    width: int
    height: int
    gap: int
    pitch: int  # From one row to the next, with its references and labels.


def mount_sheet(slot: Slot, label: str, title: str, stack: Stack, name: str) -> Update:
    """`name` is written beside the tiles that change, if they have references."""
    look, theme = slot.look, slot.look.theme
    total, rows, columns = stack.tiles.shape[1:4]
    names = [*stack.references, name] if stack.references else []
    is_beside = bool(names) and total == 1  # One picture stands beside its reference.
    under = names if is_beside else stack.labels
    names = [] if is_beside else [look.elided(n, slot.box.width / 4, look.small) for n in names]
    left = max((look.width(own, look.small) + 0.5 * look.small for own in names), default=0)
    layers, count = len(names) or 1, len(under) if is_beside else total
    caption = round(LINE_HEIGHT * look.small) if under else 0
    smallest = max(_SMALLEST_TILE, 1.1 * look.small if names else 0)

    def planned(box: Box, shown: int) -> SheetPlan:
        gap = max(round(look.unit * (6 if shown <= 30 else 3)), 1)
        between = gap * (3 if names else 0) + caption

        def plan(across: int) -> SheetPlan:
            down = math.ceil(shown / across)
            tallest = ((box.height + gap - down * between) / down) / layers - gap
            scale = min(((box.width - left + gap) / across - gap) / columns, tallest / rows)
            width, height = max(int(scale * columns), 1), max(int(scale * rows), 1)
            return SheetPlan(shown, across, width, height, gap, layers * (height + gap) + between)

        def merit(own: SheetPlan) -> float:
            return own.width * math.pow(shown / (own.columns * math.ceil(shown / own.columns)), 1.5)

        best = max(map(plan, range(1, shown + 1)), key=merit)
        is_legible = max(best.width, best.height) >= smallest and (
            best.height >= smallest or not names
        )
        return best if is_legible or shown == 1 else planned(box, shown * 3 // 4)

    widest = planned(slot.box.inset(top=look.text), count)
    slot = centred(slot, title, left + widest.columns * (widest.width + widest.gap))
    shades = stack.shades(theme, is_pale=False)
    trial = planned(slot.box.inset(top=HEADING * look.text), count)
    key = scale_key(stack, shades, trial.width, trial.height)
    key[:0] = [KeyEntry(f"first {trial.shown} of {count}")] if trial.shown < count else []
    room = under_heading(slot, title, key).box
    shown, across, width, height, gap, pitch = planned(room, trial.shown)
    down = math.ceil(shown / across)
    size = across * (width + gap) - gap, (down - 1) * pitch + layers * (height + gap) - gap
    box = Box(room.left + left, room.top, *size).snapped()

    numbers, one = np.full(size[::-1], NO_CELL), cell_numbers((rows, columns), height, width)
    for index, layer in np.ndindex(shown, layers):
        x, y = index % across * (width + gap), index // across * pitch + layer * (height + gap)
        numbers[y : y + height, x : x + width] = one + (layer * count + index) * rows * columns
        if names and not x:
            baseline = box.top + y + height / 2 + HALF_DIGIT * look.small
            right = box.left - 0.5 * look.small
            slot.write(right, baseline, names[layer], look.small, theme.muted, align="right")
        if under and layer == layers - 1:
            text = look.elided(under[index], width, look.small)
            middle, baseline = box.left + x + width / 2, box.top + y + height + look.small
            if look.width(text, look.small) <= width + gap:
                slot.write(middle, baseline, text, look.small, theme.muted, align="center")
    _, paint = mount_cells(slot, label, box, numbers)
    fixed = [stack.colored(own, shades) for own in stack.references.values()]
    return lambda frame: paint(
        np.concatenate([*fixed, stack.colored(at(stack.tiles, frame.position), shades)])
    )
