"""The network's answer across the plane, with its boundary and the wrong points."""

from matplotlib.axes import Axes

from mlpviz.geometry.fields import grid_shape
from mlpviz.panels.base import Update
from mlpviz.panels.parts.axes import boundary_line
from mlpviz.panels.parts.dots import Dots, Rings
from mlpviz.panels.parts.shading import OutputShading
from mlpviz.panels.view import Frame, View
from mlpviz.style.slot import Slot


def mount_region(ax: Axes, slot: Slot, view: View, dots: Dots, style: str) -> Update:
    shape, line = grid_shape(view.final.network, *ax.bbox.size), boundary_line(ax, slot)
    line.set_linewidth(line.get_linewidth() * (0.55 if len(view.class_names) > 12 else 1))
    if view.is_curve:
        return lambda frame: line.set_data(*frame.snapshot.curve(view.plane, None))
    shading, rings = OutputShading(ax, view, style), Rings(ax, slot.look, dots)

    def update(frame: Frame) -> None:
        field = frame.field(shape)
        shading.show(field)
        if not view.data.is_regression:
            line.set_data(field.boundary().T)
            rings.show(frame.wrong)

    return update
