"""The panels that show input space: the decision region, its linear pieces, and the data alone."""

from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mlpviz.base.errors import MlpvizError, option
from mlpviz.look import color
from mlpviz.look.slot import LINES, UNDERLINE, Slot
from mlpviz.network.activations import activation
from mlpviz.panels.frame import Frame
from mlpviz.panels.mesh import joined
from mlpviz.panels.panel import Standard, Update, together
from mlpviz.panels.parts.badges import NumberedLines, shows_lines
from mlpviz.panels.parts.curves import curve_along
from mlpviz.panels.parts.dots import Dots, Rings
from mlpviz.panels.parts.firing import threshold
from mlpviz.panels.parts.lines import empty_line
from mlpviz.panels.parts.plane_axes import plane_axes
from mlpviz.panels.parts.shading import OutputShading
from mlpviz.panels.sweeping import grid_shape
from mlpviz.panels.view import View

_MOST_CREASES = 64  # In each layer.
_LINES_FROM = 9  # In a panel under this many text sizes, dashed lines would be clutter.


@dataclass(frozen=True)
class Decision(Standard):
    """What the network answers everywhere, under the points."""

    name = "decision"
    shows_plane = shows_points = rings_wrong = True

    def caption(self, view: View) -> str:
        if view.data.is_regression:
            return "" if view.is_curve else "Shading is the prediction; points are the targets."
        return "Dashed lines show where each neuron starts to fire." if shows_lines(view) else ""

    def mount(self, slot: Slot, view: View) -> Update:
        ax = plane_axes(slot, view, self.name, "Fitted curve" if view.is_curve else "Input space")
        dots = Dots(ax, slot, view, view.places)
        updates = [_mount_region(ax, slot, view, dots)]
        if shows_lines(view) and min(ax.bbox.size) > _LINES_FROM * slot.look.text * (1 + slot.bare):
            updates.append(NumberedLines(ax, slot, view, dots.piles).show)
        return together(updates)


@dataclass(frozen=True)
class Partition(Standard):
    """Every neuron's bent line over the region. Between the lines, the network is linear."""

    name = "partition"
    shows_plane = shows_points = rings_wrong = True

    def check(self, view: View) -> None:
        view.run.weighted("The partition panel")
        hidden = view.final.activations[: len(view.final.hidden)]
        if not hidden or not all(n == "step" or activation(n).piecewise_linear for n in hidden):
            raise MlpvizError(
                "The partition panel shows the flat pieces of a piecewise-linear network, and "
                f"this one has none. Train hidden layers with {option('activation', 'relu')}."
            )

    def caption(self, view: View) -> str:
        later = f" ({view.theme.negative_name}: later layers)" * (len(view.final.hidden) > 1)
        return f"Each thin line is one neuron's hinge{later}. Between them, all is linear."

    def mount(self, slot: Slot, view: View) -> Update:
        theme, layers = view.theme, range(len(view.final.hidden))
        units = [view.most_influential(layer, _MOST_CREASES) for layer in layers]
        ax = plane_axes(slot, view, self.name, "Linear pieces")
        shown, total = sum(map(len, units)), sum(view.final.hidden)
        if shown < total:
            left, top = ax.bbox.x0, slot.figure.bbox.height - ax.bbox.y1
            size = slot.look.small
            slot.write(
                left + size / 2, top + 1.3 * size, f"{shown} of {total:,} neurons", size, ax=ax
            )
        shades = [
            color.mix(theme.muted, theme.background, 0.1),
            color.mix(theme.negative, theme.background, 0.2),
        ]
        width = max(1.3 * slot.look.unit, 0.8)
        creases = [empty_line(ax, shades[layer > 0], width, UNDERLINE) for layer in layers]
        shape = grid_shape(view.final, *ax.bbox.size)

        def update(frame: Frame) -> None:
            field = frame.field(shape, neurons=True)
            for layer in layers:
                lines = [threshold(frame, field, (layer, unit)) for unit in units[layer]]
                creases[layer].set_data(joined(lines).T)

        dots = Dots(ax, slot, view, view.places)
        return together([_mount_region(ax, slot, view, dots), update])


@dataclass(frozen=True)
class Data(Standard):
    """The points alone."""

    name = "data"
    shows_plane = shows_points = True
    needs_network = False

    def mount(self, slot: Slot, view: View) -> Update:
        Dots(plane_axes(slot, view, self.name, "Data"), slot, view, view.places)
        return lambda frame: None


def boundary_line(ax: Axes, slot: Slot) -> Line2D:
    width = max(min(3.8 * slot.look.unit, min(ax.bbox.size) / 90), 1.2)
    return empty_line(ax, slot.look.theme.ink, width, LINES, label="boundary")


def _mount_region(ax: Axes, slot: Slot, view: View, dots: Dots) -> Update:
    shape, line = grid_shape(view.final, *ax.bbox.size), boundary_line(ax, slot)
    line.set_linewidth(line.get_linewidth() * (0.55 if len(view.class_names) > 12 else 1))
    if view.is_curve:
        return lambda frame: line.set_data(*curve_along(frame))
    shading, rings = OutputShading(ax, view), Rings(ax, slot.look, dots)

    def update(frame: Frame) -> None:
        field = frame.field(shape)
        shading.show(field)
        if not view.data.is_regression:
            line.set_data(field.boundary().T)
            rings.show(frame.wrong)

    return update
