"""The network's answer across a plane: soft or hard colour, boundary and wrong points."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import NO_LINE, Area, Grid
from mlpviz.geometry.fields import Field, grid_shape
from mlpviz.panels.base import Update, combined
from mlpviz.panels.parts.axes import boundary_line, empty_line
from mlpviz.panels.parts.dots import Dots, WrongDots
from mlpviz.panels.parts.wash_map import WashMap, wash_areas
from mlpviz.panels.view import Frame, View
from mlpviz.run.snapshot import CURVE_PLACES
from mlpviz.style.color import Color
from mlpviz.style.slot import FIELD, UNDERLINE, Slot


def repaint(image: AxesImage, pixels: Array) -> None:
    """Overwrite an RGBA image with as many packed pixels, skipping the checks of set_data."""
    np.asarray(image.get_array()).view(np.uint32).reshape(-1)[:] = pixels.ravel()
    image.changed()


class Heatmap:
    """An image whose pixels sit on the places of a grid that spans the axes."""

    def __init__(self, ax: Axes) -> None:
        self._shape = (0, 0)
        self.image = ax.imshow(
            np.zeros((2, 2, 4), np.uint8),
            origin="lower",
            aspect="auto",
            interpolation="bilinear",
            extent=(*ax.get_xlim(), *ax.get_ylim()),
            zorder=FIELD,
        )

    def show(self, field: Field, pixels: Array) -> None:
        assert isinstance(field.mesh, Grid)
        rows, columns = field.mesh.shape
        if (rows, columns) != self._shape:
            left, right, bottom, top = field.plane.limits
            half_x, half_y = (right - left) / (columns - 1) / 2, (top - bottom) / (rows - 1) / 2
            self.image.set_extent((left - half_x, right + half_x, bottom - half_y, top + half_y))
            self.image.set_data(np.zeros((rows, columns, 4), np.uint8))
            self._shape = (rows, columns)
        repaint(self.image, pixels)


class Fill:
    """An area of flat colour."""

    def __init__(self, ax: Axes) -> None:
        self.patch = PathPatch(Path(NO_LINE), linewidth=0, zorder=FIELD, snap=False)
        ax.add_artist(self.patch)

    def show(self, area: Area, shade: Color) -> None:
        self.patch.set_path(Path(*area) if len(area.codes) else Path(NO_LINE))
        self.patch.set_facecolor(shade)


def is_hard(view: View, shading: str) -> bool:
    """Step neurons have no values in between, so their shading is always hard."""
    return shading == "hard" or any(snapshot.has_steps for snapshot in view.sequence.snapshots)


class OutputShading:
    """The shading of what the network answers at each place."""

    def __init__(self, ax: Axes, view: View, shading: str) -> None:
        self._targets, self._shading, self._has_steps = view.targets, shading, view.final.has_steps
        self._washes = None if is_hard(view, shading) else WashMap(ax)
        count = 0 if self._washes else view.targets.area_count(shading)
        self._fills = [Fill(ax) for _ in range(count)]

    def set_visible(self, is_visible: bool) -> None:
        for artist in [self._washes] if self._washes else [fill.patch for fill in self._fills]:
            artist.set_visible(is_visible)

    def show(self, field: Field) -> None:
        if self._washes:
            self._washes.show(field, self._targets.washes(field))
            return
        areas = self._targets.areas(field, self._shading, self._has_steps)
        for fill, (area, shade) in zip(self._fills, areas, strict=True):
            fill.show(area, shade)


def draw_flat_region(ax: Axes, view: View, field: Field, shading: str) -> None:
    """The answer as ordinary patches, for axes that belong to the user."""
    if is_hard(view, shading):
        OutputShading(ax, view, shading).show(field)
        return
    for area, shade in wash_areas(field, view.targets.washes(field)):
        Fill(ax).show(area, shade)


def mount_region(ax: Axes, slot: Slot, view: View, dots: Dots, style: str) -> Update:
    show_boundary = mount_boundary(ax, slot, view, dots)
    if view.is_curve:
        return show_boundary
    shape, shading = grid_shape(view.final.network, *ax.bbox.size), OutputShading(ax, view, style)
    return combined([lambda frame: shading.show(frame.field(shape)), show_boundary])


def mount_boundary(ax: Axes, slot: Slot, view: View, dots: Dots) -> Update:
    """The line between the classes and the outlines of wrong points, or else the fitted curve."""
    shape, line = grid_shape(view.final.network, *ax.bbox.size), boundary_line(ax, slot)
    line.set_visible(view.shows("boundary"))
    line.set_linewidth(line.get_linewidth() * (0.55 if len(view.class_names) > 12 else 1))
    if view.is_curve:
        if formula := view.data.formula:
            x = np.linspace(*view.plane.limits[:2], CURVE_PLACES)
            y, shade = formula(x[:, None]), view.theme.neutral
            target = empty_line(ax, shade, 3.6 * line.get_linewidth(), UNDERLINE, label="target")
            # A jump or a pole is not a part of the curve.
            is_jump = np.abs(np.diff(y, prepend=y[0])) > 0.15 * np.ptp(view.targets.range)
            target.set_data(x, np.where(is_jump | ~np.isfinite(y), np.nan, y))
        return lambda frame: line.set_data(*frame.curves())
    mistakes = WrongDots(ax, slot.look, dots)

    def update(frame: Frame) -> None:
        if view.targets.has_boundary:
            line.set_data(frame.field(shape).boundary().T)
            mistakes.show(frame.wrong)

    return update
