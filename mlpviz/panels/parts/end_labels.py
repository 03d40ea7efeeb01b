"""The names of a chart's curves, on its right, each level with the end of its curve."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import joined
from mlpviz.panels.parts.axes import empty_line
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.look import Look
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import UNDERLINE, Box, Slot

_PITCH = 1.05  # The least distance between two names, in small text sizes, as are the next three.
_GAP = 1.0  # Between the chart and the names.
_LEAST_GAP = 0.2  # Between a name and the line that leads to it.
_NEAR = 0.6  # A name that is further than this from its curve's end is joined to it by a line.
_DOTS = (1, 2)  # In pixels. A solid line could be taken for more of the curve.
_LARGEST_SHARE = 0.3  # Of a chart's width.


def fitting_names(look: Look, box: Box, choices: Iterable[Sequence[str]]) -> Sequence[str]:
    """The first list of names for which the box has room, or none. An empty name is left out."""
    for names in choices:
        height = (sum(map(bool, names)) - 1) * _PITCH * look.small
        if height <= box.height and names_width(look, names) <= _LARGEST_SHARE * box.width:
            return names
    return ()


def names_width(look: Look, names: Sequence[str]) -> float:
    """The room that the names take on the right of the chart."""
    widths = [look.width(name, look.small, bold=True) + _GAP * look.small for name in names if name]
    return max(widths, default=0)


def write_end_labels(
    ax: Axes, slot: Slot, names: Sequence[str], ends: Array, colors: Sequence[Color]
) -> None:
    """`ends` has the last place of each curve. The names stand still through a film."""
    look, theme = slot.look, slot.look.theme
    named = [index for index, name in enumerate(names) if name]
    if not named:
        return
    pixels = ax.transData.transform(ends[named])
    # If all the curves stop early, long lines to their names would look like more data.
    furthest = pixels[:, 0].max()
    edge = furthest if ax.bbox.x1 - furthest > names_width(look, names) else ax.bbox.x1
    left = edge + _GAP * look.small
    heights = _spread_out(pixels[:, 1], _PITCH * look.small, ax.bbox.y0, ax.bbox.y1)
    leaders = []
    for index, (x, y), height in zip(named, pixels, heights, strict=True):
        baseline = slot.figure.bbox.height - height + HALF_DIGIT * look.small
        shade = color.readable(colors[index], theme.background, theme.ink)
        slot.write(left, baseline, names[index], look.small, shade, bold=True, ax=ax)
        if np.hypot(edge - x, height - y) > _NEAR * look.small:
            corners = (x, y), (edge, y), (left - _LEAST_GAP * look.small, height)
            leaders.append(np.array(corners) / slot.figure.bbox.size)
    line = empty_line(ax, theme.quiet, max(look.unit, 0.8), UNDERLINE, clip_on=False)
    line.set(data=joined(leaders).T, transform=slot.figure.transFigure, dashes=_DOTS)


def _spread_out(heights: Array, pitch: float, low: float, high: float) -> Array:
    """Heights in the same order and at least `pitch` apart, moved as little as possible."""
    order, steps = np.argsort(heights, kind="stable"), pitch * np.arange(len(heights))
    lowered = heights[order] - steps
    pushed_up, pushed_down = np.maximum.accumulate(lowered), np.minimum.accumulate(lowered[::-1])
    spread = np.clip((pushed_up + pushed_down[::-1]) / 2, low, high - steps[-1]) + steps
    return np.asarray(spread[np.argsort(order)])
