"""The plane of a worked step: the row, ringed, and the boundary that the update moves."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.geometry.fields import grid_shape
from mlpviz.panels import Decision, View
from mlpviz.panels.parts.axes import boundary_line, plane_axes, plane_box
from mlpviz.panels.parts.dots import Dots, dot_style
from mlpviz.panels.parts.plane_labels import PlaneLabels, input_space
from mlpviz.panels.parts.shading import OutputShading
from mlpviz.run.worked_step import WorkedStep
from mlpviz.scene.decorations import above_notes, notes_height
from mlpviz.scene.legend import Legend
from mlpviz.scene.notes import figure_notes
from mlpviz.style.slot import BADGES, LINES, Slot

_ASPECTS = (0.6, 2.2)  # The plane is never stretched further than this.
_LEAST_HEIGHT = 13  # With its title, its ticks and any legend, in text sizes.
_ROW_DOT, _RING_WIDTH = 12, 2.4  # In `Look.unit`.
_RING = 2.2  # In diameters of the row's dot.


class UnmarkedRegion(Decision):
    """The decision panel without its own notes, which are about marks that a step leaves out."""

    def notes(self, views: Sequence[View]) -> list[str]:
        return []


def fits_region(slot: Slot, view: View) -> bool:
    """Whether the plane would be large enough to read, above its notes."""
    notes = notes_height(figure_notes([view], [UnmarkedRegion()]), slot.look, slot.box.width)
    return slot.box.height - notes >= _LEAST_HEIGHT * slot.look.text


def _labels(slot: Slot, view: View) -> PlaneLabels:
    """Each class is named on its own region, but no mistakes are counted."""
    return PlaneLabels(
        slot, view, False, space=input_space(slot, view, with_model=not view.is_curve)
    )


def mount_region(slot: Slot, view: View, step: WorkedStep) -> Callable[[int], None]:
    """The function that it gives takes the position of a network along the update."""
    look, theme = slot.look, view.theme
    slot = replace(slot, titled=True, bare=not view.shows("axes"))
    slot = above_notes(slot, figure_notes([view], [UnmarkedRegion()]))
    if "classes" in _labels(slot, _shaped(slot, view)).missing:
        slot = Legend(view, look, slot.box.width, {"classes"}).draw_above(slot)
    view = _shaped(slot, view)
    ax = plane_axes(slot, view, "decision", f"Row {step.row:,} is ringed")
    dots = Dots(ax, look, view, view.places, faint=True)
    _labels(slot, view).mount(ax, slot)
    shading = None if view.is_curve else OutputShading(ax, view, view.picture.shading)
    shape = grid_shape(step.network, *ax.bbox.size)
    before, now = boundary_line(ax, slot), boundary_line(ax, slot)
    before.set(color=theme.quiet, zorder=LINES - 0.1, label="boundary before")
    before.set_data(answer_line(view, 0, shape))
    for line in (before, now):
        line.set_visible(view.shows("boundary"))

    row = step.run.data.with_rows(np.array([step.row]))
    place = view.plane.project(row.X)[0]
    place[1] = row.y[0] if row.X.shape[1] == 1 else place[1]
    shades, swatches = view.targets.point_groups()
    swatch = swatches[int(shades[np.abs(view.points.y - row.y[0]).argmin()])]
    size = max(1.6 * dots.size, _ROW_DOT * look.unit)
    ax.plot(*place, zorder=BADGES, **dot_style(swatch, theme, size))
    (ring,) = ax.plot(*place, "o", markersize=_RING * size, zorder=BADGES, label="row")
    ring.set(mfc="none", mec=theme.ink, mew=max(_RING_WIDTH * look.unit, 1))
    shown = -1

    def show(moment: int) -> None:
        nonlocal shown
        if moment != shown:
            shown = moment
            now.set_data(answer_line(view, moment, shape))
            if shading:
                shading.show(view.frame(moment).field(shape))

    return show


def answer_line(view: View, moment: int, shape: tuple[int, int]) -> Array:
    """The boundary or the fitted curve, as x and y."""
    frame = view.frame(moment)
    if view.is_curve:
        return np.column_stack(frame.curves()).T
    return view.targets.boundary(frame.field(shape)).T


def _shaped(slot: Slot, view: View) -> View:
    return view.shaped(float(np.clip(plane_box(slot, view).aspect, *_ASPECTS)))
