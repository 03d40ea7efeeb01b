"""Ticks along the left and the bottom of a grid whose small cells all show the same plane."""

from collections.abc import Sequence

from mlpviz.panels import View
from mlpviz.panels.parts.axes import axis_names, limited_axes, outer_ticks
from mlpviz.style.look import Look
from mlpviz.style.measures import LINE_HEIGHT
from mlpviz.style.slot import Box, Slot

_TICK_LENGTH, _TICK_GAP = 0.25, 0.2  # In text sizes, as is the next.
_WIDENING = 0.6  # A plane that is widened to fill its cell may get longer labels.


def edge_margins(look: Look, view: View) -> tuple[float, float]:
    """The room that the ticks and the names of the axes take on the left and at the bottom."""
    _, up = outer_ticks(look, view, Box(0, 0, 40 * look.text, 40 * look.text))
    margin = (_TICK_LENGTH + _TICK_GAP) * look.text + LINE_HEIGHT * look.small
    return margin + up.widest(look) + _WIDENING * look.text, margin + look.small


def draw_edge_axes(slot: Slot, view: View, planes: Sequence[Box]) -> None:
    """Tick the outer ones of these planes, and name each axis once."""
    look, ticks = slot.look, outer_ticks(slot.look, view, planes[0])
    left, right = min(box.left for box in planes), max(box.right for box in planes)
    top, bottom = min(box.top for box in planes), max(box.bottom for box in planes)
    length, gap = _TICK_LENGTH * look.text, _TICK_GAP * look.text
    for box in planes:
        are_outer = box.bottom > bottom - 1, box.left < left + 1
        if not any(are_outer):
            continue
        ax = limited_axes(slot, "edge", box, view.plane.limits)
        ax.spines[:].set_visible(False)
        ax.tick_params(length=length, width=max(round(look.unit), 1), pad=gap)
        for axis, own, is_outer in zip((ax.xaxis, ax.yaxis), ticks, are_outer, strict=True):
            axis.set_visible(is_outer)
            own.put_on(axis, look)

    (across, up), style = axis_names(view), (look.small, look.theme.muted)
    baseline = bottom + length + gap + (0.8 + LINE_HEIGHT) * look.small
    across, up = (
        look.elided(across, right - left, look.small),
        look.elided(up, bottom - top, look.small),
    )
    slot.write((left + right) / 2, baseline, across, *style, align="center")
    x = left - length - 2 * gap - ticks[1].widest(look) - 0.35 * look.small
    slot.write(
        x, (top + bottom) / 2, up, *style, align="center", rotation=90, rotation_mode="anchor"
    )
