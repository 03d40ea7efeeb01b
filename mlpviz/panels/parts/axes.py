"""Axes with fixed limits, with ticks where there is room, and the lines that move on them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D

from mlpviz.geometry.planes import BAND, UNIT_SQUARE, Limits, stretched
from mlpviz.panels.parts.inner_axes import InnerAxes
from mlpviz.panels.view import View, display_name
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.look import Look
from mlpviz.style.measures import BOUNDARY_WIDTH
from mlpviz.style.slot import LINES, UNDERLINE, Box, Slot
from mlpviz.style.ticks import Ticks, format_ticks, named_ticks, spaced_ticks

_TICKS_FROM = 17  # A slot narrower than this many text sizes drops its ticks.
_ROUNDED_FROM = 1.5  # On a thinner line, round corners and ends take time and do not show.
_MOST_UPWARD_NAMES = 14


def margins(slot: Slot, ticks: Ticks, with_names: bool = False) -> tuple[float, float]:
    """The room on the left and below for ticks and axis labels."""
    look = slot.look
    if slot.bare:
        return 0.0, 0.0
    if not has_ticks(slot) and not with_names:
        return 1.5 * look.small, 1.5 * look.small
    return ticks.widest(look) + look.small + 0.75 * look.text, 2 * look.small + 0.75 * look.text


def has_ticks(slot: Slot) -> bool:
    text = slot.look.text
    return not slot.bare and slot.box.width >= _TICKS_FROM * text and slot.box.height >= 10 * text


def plane_box(slot: Slot, view: View) -> Box:
    """The part of a slot that is left for the plane itself."""
    box = slot.box.inset(top=slot.title_height)
    if _has_inner_ticks(view):
        return box if slot.bare else _inner_axes(slot, view).plane_in(box)
    ticks = _upward_ticks(slot.look, view, view.slice.plane.limits)
    left, below = margins(slot, ticks, view.slice.plane.has_bands)
    return box.inset(left, bottom=below)


def fitted_plane(slot: Slot, view: View) -> Box:
    """Where the plane is drawn, for a view that has been given its shape."""
    return plane_box(slot, view).fitted(view.aspect)


def names_classes_on_axis(view: View) -> bool:
    """With one feature, each class has a row of its own, with its name as the tick."""
    is_named = view.shows("axes") and len(view.class_names) <= _MOST_UPWARD_NAMES
    return view.is_curve or (view.data.X.shape[1] == 1 and is_named)


def inner_margins(slot: Slot, view: View) -> tuple[float, float]:
    """How far the words of the axes reach into the plane, from the left and from the bottom."""
    if slot.bare or not _has_inner_ticks(view):
        return 0, 0
    return _inner_axes(slot, view).margins(fitted_plane(slot, view))


def plane_axes(slot: Slot, view: View, label: str, title: str, is_filled: bool = True) -> Axes:
    """Axes for the plane, with its ticks. Shading needs no frame, so `is_filled` drops that."""
    box = fitted_plane(slot, view)
    slot.under_title(title, box.left - slot.box.left)
    limits = view.plane.limits
    ax = limited_axes(slot, label, box, limits, ticks=not slot.bare)
    ax.spines[:].set_visible(not is_filled and not view.is_curve)
    cover_between_bands(ax, view, limits)
    if slot.bare:
        return ax
    if _has_inner_ticks(view):
        _inner_axes(slot, view).draw(ax, slot, box)
        return ax
    ticks = _across_ticks(slot.look, view, box.width), _upward_ticks(slot.look, view, limits)
    annotate(ax, slot, ticks, axis_names(view))
    if view.is_curve:
        ax.grid(axis="y", linewidth=max(round(slot.look.unit), 1))
        ax.set_axisbelow(True)
    return ax


def axis_names(view: View) -> list[str]:
    return [display_name(name) for name in view.slice.plane.labels]


def outer_ticks(look: Look, view: View, box: Box) -> tuple[Ticks, Ticks]:
    """Ticks for outside a plane in this box, whose labels do not reach past its edges."""
    limits, up = view.plane.limits, _upward_ticks(look, view, view.plane.limits)
    most = max(int(box.height / (1.5 * look.small)), 1)
    if not view.plane.categories[1] and (view.data.X.shape[1] > 1 or view.is_curve):
        up = format_ticks(*limits[2:], min(most, 4), view.axis_formats[1], _is_lattice(view))
    step = max(-(-len(up.places) // most), 1)
    up = Ticks(up.places[::step], up.labels[::step])
    across = _across_ticks(look, view, box.width)
    half = 0 if across.are_names else across.widest(look) / 2 - 0.1 * look.small
    return across.between(*np.interp((half, box.width - half), (0, box.width), limits[:2])), up


def _has_inner_ticks(view: View) -> bool:
    """Numbers can be read on pale washes. Categories and strong colours need them outside."""
    has_numbers = view.data.X.shape[1] > 1 and not view.slice.plane.has_bands
    return has_numbers and view.targets.is_pale


def _inner_axes(slot: Slot, view: View) -> InnerAxes:
    return InnerAxes(
        slot.look, view.plane.limits, axis_names(view), _is_lattice(view), view.axis_formats
    )


def _across_ticks(look: Look, view: View, width: float) -> Ticks:
    ends = view.plane.limits[:2]
    if categories := view.plane.categories[0]:
        return named_ticks(categories, ends, width, look, view.plane.first_bands[0])
    return spaced_ticks(*ends, width, look, _is_lattice(view), view.axis_formats[0])


def cover_between_bands(ax: Axes, view: View, extent: Limits) -> None:
    """No row lies between two categories, so nothing shows there. The plane fills `extent`."""
    limits, strips = np.reshape(view.plane.limits, (2, 2)), []
    for axis, bands in enumerate(view.plane.bands):
        edges = [
            -np.inf,
            *(n + side for n in bands for side in (-BAND, BAND)),
            np.inf,
        ]
        for gap in np.reshape(edges, (-1, 2)) if bands else ():
            spans = limits.copy()
            spans[axis] = gap
            shares = np.clip((spans - limits[:, :1]) / np.diff(limits), 0, 1)
            strips.append(stretched(np.where(UNIT_SQUARE, shares[:, 1], shares[:, 0]), extent))
    if strips:
        cover = PolyCollection(
            strips, linewidths=0, zorder=LINES + 0.05, label="between categories"
        )
        cover.set_facecolor(view.theme.background)
        ax.add_collection(cover, autolim=False)
        ax.spines[:].set_zorder(LINES + 0.1)


def limited_axes(slot: Slot, label: str, box: Box, limits: Limits, ticks: bool = False) -> Axes:
    ax = slot.blank_axes(label, box, ticks)
    ax.set(xlim=limits[:2], ylim=limits[2:], autoscale_on=False)
    return ax


def pixel_axes(slot: Slot, label: str, box: Box) -> Axes:
    """Axes with no frame, that count in pixels from their bottom left."""
    box = box.snapped()
    ax = limited_axes(slot, label, box, (0, box.width, 0, box.height))
    ax.set_axis_off()
    return ax


def annotate(ax: Axes, slot: Slot, ticks: tuple[Ticks, Ticks], names: list[str]) -> None:
    look = slot.look
    sides = zip((ax.xaxis, ax.yaxis), ticks, names, ax.bbox.size, strict=True)
    for axis, marks, name, room in sides:
        low, high = axis.get_view_interval()
        # A label at the very end of its axis would stick out of the panel.
        spare = (marks.widest(look) if axis is ax.xaxis else look.small) / 2 - 0.4 * look.text
        fits = [
            has_ticks(slot) and (high - at) / (high - low) * room >= spare for at in marks.places
        ]
        kept = [i for i, has_room in enumerate(fits) if has_room or marks.are_names]
        Ticks([marks.places[i] for i in kept], [marks.labels[i] for i in kept]).put_on(axis, look)
        axis.set_label_text(look.elided(name, room, look.small), fontsize=look.small)
    ax.yaxis.labelpad = 0.4 * look.text


def _upward_ticks(look: Look, view: View, limits: Limits) -> Ticks:
    if view.data.X.shape[1] == 1 and not view.is_curve:
        names = [look.elided(name, 5 * look.text, look.small) for name in view.brief_class_names()]
        return (
            Ticks([*range(len(names))], names)
            if len(names) <= _MOST_UPWARD_NAMES
            else Ticks([], [])
        )
    if categories := view.slice.plane.categories[1]:
        step = -(-len(categories) // _MOST_UPWARD_NAMES)
        bands = view.slice.plane.bands[1]
        shown = [place for place in bands[::step] if limits[2] < place < limits[3]]
        names = [look.elided(categories[at - bands[0]], 5 * look.text, look.small) for at in shown]
        return Ticks([*shown], names, are_names=True)
    form = view.axis_formats[1]
    return view.cached(
        ("ticks", limits), lambda: format_ticks(*limits[2:], 6, form, _is_lattice(view))
    )


def _is_lattice(view: View) -> bool:
    X = view.points.X
    return X.shape[1] == 2 and not view.plane.description and bool((X.round() == X).all())


def empty_line(ax: Axes, shade: Color, width: float, zorder: float, **style: Any) -> Line2D:
    """It is not snapped to pixels, which would make it jump as it moves."""
    if width < _ROUNDED_FROM:
        style = {"solid_joinstyle": "bevel", "solid_capstyle": "butt"} | style
    return ax.plot([], [], color=shade, linewidth=width, zorder=zorder, snap=False, **style)[0]


def grid_line(ax: Axes, slot: Slot) -> Line2D:
    theme = slot.look.theme
    shade, width = color.mix(theme.muted, theme.background, 0.55), max(slot.look.unit, 0.7)
    return empty_line(ax, shade, width, UNDERLINE)


def boundary_line(ax: Axes, slot: Slot) -> Line2D:
    width = max(min(BOUNDARY_WIDTH * slot.look.unit, min(ax.bbox.size) / 90), 1.2)
    return empty_line(ax, slot.look.theme.ink, width, LINES, label="boundary")
