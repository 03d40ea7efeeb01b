"""Coloured cells as one image, with a pixel for each pixel of the figure."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.panels.arrays.coloring import evenly
from mlpviz.panels.arrays.key import KeyEntry
from mlpviz.panels.arrays.stack import Stack
from mlpviz.panels.parts.axes import pixel_axes
from mlpviz.panels.parts.shading import repaint
from mlpviz.style.color import opaque
from mlpviz.style.slot import FIELD, Box, Slot

NO_CELL = -1
_BAR_STEPS = 31
_KEY_WIDTH = 10  # In text sizes.
HEADING = 3  # The height of a heading of two lines, in text sizes.


def cell_numbers(shape: tuple[int, int], height: int, width: int, gap: int = 0) -> Array:
    """For each pixel of a picture, the number of its cell. Cells are `gap` pixels apart."""

    def along(cells: int, pixels: int) -> Array:
        places = np.arange(pixels)
        own = (2 * places + 1) * cells // (2 * pixels)
        ahead = own[np.minimum(places + gap, pixels - 1)]
        return np.where(own == ahead, own, NO_CELL)

    down, across = along(shape[0], height)[:, None], along(shape[1], width)
    return np.where((down == NO_CELL) | (across == NO_CELL), NO_CELL, down * shape[1] + across)


def mount_cells(
    slot: Slot, label: str, box: Box, numbers: Array
) -> tuple[Axes, Callable[[Array], None]]:
    """Axes in the box, and a function that takes a packed pixel for each cell."""
    ax, page = pixel_axes(slot, label, box), opaque(np.array([slot.look.theme.background]))
    # The renderer's quick way is for images that are not shrunk, even by a rounding error.
    extent = (0, box.width + 1e-6, 0, box.height + 1e-6)
    blank = np.zeros((*numbers.shape, 4), np.uint8)
    image = ax.imshow(blank, extent=extent, aspect="auto", interpolation="nearest", zorder=FIELD)
    return ax, lambda cells: repaint(image, np.append(cells, page).take(numbers))


def centred(slot: Slot, title: str, width: float) -> Slot:
    """The middle of a slot, for a picture of this width, so that its heading stays above it."""
    look = slot.look
    needed = max(width, look.width(title, bold=True) + _KEY_WIDTH * look.text)
    spare = max(slot.box.width - needed, 0) // 2
    return slot.at(slot.box.inset(left=spare, right=spare))


def scale_key(stack: Stack, shades: Array, width: float, height: float) -> list[KeyEntry]:
    """The bar of colours, and a remark if a picture of this size must skip some cells."""
    rows, columns = stack.tiles.shape[2:4]
    key = [] if stack.is_color else [KeyEntry.bar(*stack.ends, evenly(shades, _BAR_STEPS))]
    is_shrunk = rows > height or columns > width
    return [KeyEntry(f"{rows:,} × {columns:,}, thinned"), *key] if is_shrunk else key
