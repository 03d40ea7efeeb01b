"""Axes with fixed limits, with ticks where there is room, and the lines that move on them."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mlpviz.geometry.planes import Limits
from mlpviz.panels.view import View, display_name
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.look import Look
from mlpviz.style.slot import LINES, UNDERLINE, Box, Slot
from mlpviz.style.ticks import Ticks, round_ticks, spaced_ticks

_TICKS_FROM = 21  # A slot narrower than this many text sizes drops its ticks.


def margins(slot: Slot, ticks: Ticks) -> tuple[float, float]:
    """The room on the left and below for ticks and axis labels."""
    look = slot.look
    if slot.bare:
        return 0.0, 0.0
    if not has_ticks(slot):
        return 1.4 * look.text, 1.4 * look.text
    return ticks.widest(look) + 1.9 * look.text, look.small + 1.65 * look.text


def has_ticks(slot: Slot) -> bool:
    text = slot.look.text
    return not slot.bare and slot.box.width >= _TICKS_FROM * text and slot.box.height >= 11 * text


def plane_box(slot: Slot, view: View) -> Box:
    """The part of a slot that is left for the plane itself."""
    left, below = margins(slot, _upward_ticks(slot.look, view, view.slice.plane.limits))
    return slot.box.inset(left, slot.title_height, bottom=below)


def plane_axes(slot: Slot, view: View, label: str, title: str) -> Axes:
    box = plane_box(slot, view).fitted(view.aspect)
    slot.under_title(title, box.left - slot.box.left)
    limits = view.plane.limits
    ax = limited_axes(slot, label, box, limits, ticks=not slot.bare)
    if not slot.bare:
        across = spaced_ticks(*limits[:2], box.width, slot.look, _is_lattice(view))
        names = [display_name(name) for name in view.plane.labels]
        annotate(ax, slot, (across, _upward_ticks(slot.look, view, limits)), names)
    return ax


def limited_axes(slot: Slot, label: str, box: Box, limits: Limits, ticks: bool = False) -> Axes:
    ax = slot.blank_axes(label, box, ticks)
    ax.set(xlim=limits[:2], ylim=limits[2:], autoscale_on=False)
    return ax


def annotate(ax: Axes, slot: Slot, ticks: tuple[Ticks, Ticks], names: list[str]) -> None:
    look = slot.look
    for axis, marks, name, room in zip(
        (ax.xaxis, ax.yaxis), ticks, names, ax.bbox.size, strict=True
    ):
        low, high = axis.get_view_interval()
        # A label at the very end of its axis would stick out of the panel.
        spare = (marks.widest(look) if axis is ax.xaxis else look.small) / 2 - 0.4 * look.text
        kept = [
            i for i, place in enumerate(marks.places)
            if has_ticks(slot) and (high - place) / (high - low) * room >= spare
        ]  # fmt: skip
        Ticks([marks.places[i] for i in kept], [marks.labels[i] for i in kept]).put_on(axis, look)
        axis.set_label_text(look.elided(name, room), fontsize=look.text)
    ax.yaxis.labelpad = 0.4 * look.text


def _upward_ticks(look: Look, view: View, limits: Limits) -> Ticks:
    if view.data.X.shape[1] == 1 and not view.data.is_regression:
        names = [look.elided(name, 5 * look.text, look.small) for name in view.class_names]
        return Ticks([*range(len(names))], names) if len(names) <= 12 else Ticks([], [])
    return view.cached(("ticks", limits), lambda: round_ticks(*limits[2:], 6, _is_lattice(view)))


def _is_lattice(view: View) -> bool:
    X = view.points.X
    return X.shape[1] == 2 and not view.plane.description and bool((X.round() == X).all())


def empty_line(ax: Axes, shade: Color, width: float, zorder: float, **style: Any) -> Line2D:
    """It is not snapped to pixels, which would make it jump as it moves."""
    return ax.plot([], [], color=shade, linewidth=width, zorder=zorder, snap=False, **style)[0]


def grid_line(ax: Axes, slot: Slot) -> Line2D:
    theme = slot.look.theme
    shade, width = color.mix(theme.muted, theme.background, 0.55), max(slot.look.unit, 0.7)
    return empty_line(ax, shade, width, UNDERLINE)


def boundary_line(ax: Axes, slot: Slot) -> Line2D:
    width = max(min(3.8 * slot.look.unit, min(ax.bbox.size) / 90), 1.2)
    return empty_line(ax, slot.look.theme.ink, width, LINES, label="boundary")
