"""Input space's square grid, for a layer to bend."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mlpviz.base.arrays import Array
from mlpviz.data.plane import Limits, stretched
from mlpviz.look import color
from mlpviz.look.slot import UNDERLINE, Slot
from mlpviz.panels.mesh import joined
from mlpviz.panels.parts.lines import empty_line


def grid_places(limits: Limits, lines: int = 13) -> Array:
    """A square mesh over the plotted plane, as one line with breaks, fine enough to bend."""
    fine, coarse = np.linspace(0, 1, 72), np.linspace(0, 1, lines)
    rows = [np.column_stack([fine, np.full_like(fine, level)]) for level in coarse]
    return stretched(joined([*rows, *(row[:, ::-1] for row in rows)]), limits)


def grid_line(ax: Axes, slot: Slot) -> Line2D:
    theme = slot.look.theme
    shade, width = color.mix(theme.muted, theme.background, 0.55), max(slot.look.unit, 0.7)
    return empty_line(ax, shade, width, UNDERLINE)
