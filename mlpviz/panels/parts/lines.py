"""Lines whose points come with each frame."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mlpviz.look.color import Color


def empty_line(ax: Axes, shade: Color, width: float, zorder: float, **style: Any) -> Line2D:
    """It is not snapped to pixels, which would make it jump as it moves."""
    return ax.plot([], [], color=shade, linewidth=width, zorder=zorder, snap=False, **style)[0]
