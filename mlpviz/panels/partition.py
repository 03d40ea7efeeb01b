"""The linear pieces of a piecewise-linear network."""

from dataclasses import dataclass

from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.contours import joined
from mlpviz.geometry.fields import grid_shape
from mlpviz.network.activations import activation
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.axes import empty_line, plane_axes
from mlpviz.panels.parts.dots import Dots
from mlpviz.panels.parts.firing import threshold
from mlpviz.panels.parts.shading import mount_region
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.slot import UNDERLINE, Slot

_MOST_HINGES = 64  # In each layer.


@dataclass(frozen=True)
class Partition(BasePanel):
    """Every neuron's bent line over the region. Between the lines, the network is linear."""

    shading: str | None = None

    name, alt, shape = "partition", "the network's linear pieces", "plane"
    shows_points = rings_wrong = True

    def check(self, view: View) -> None:
        view.run.require_weights("The partition panel")
        hidden = view.final.activations[: len(view.final.hidden)]
        if not hidden or not all(n == "step" or activation(n).piecewise_linear for n in hidden):
            raise MlpvizError(
                "The partition panel shows the flat pieces of a piecewise-linear network, and "
                f"this one has none. Train hidden layers with {option('activation', 'relu')}."
            )

    def caption(self, view: View) -> str:
        later = f" ({view.theme.negative_name}: later layers)" if len(view.final.hidden) > 1 else ""
        return f"Each thin line is one neuron's hinge{later}. Between them, all is linear."

    def mount(self, slot: Slot, view: View) -> Update:
        theme, layers = view.theme, range(len(view.final.hidden))
        units = [view.most_influential(layer, _MOST_HINGES) for layer in layers]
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
        hinges = [empty_line(ax, shades[layer > 0], width, UNDERLINE) for layer in layers]
        shape = grid_shape(view.final.network, *ax.bbox.size)

        def update(frame: Frame) -> None:
            field = frame.field(shape, neurons=True)
            for layer in layers:
                lines = [threshold(frame, field, (layer, unit)) for unit in units[layer]]
                hinges[layer].set_data(joined(lines).T)

        dots = Dots(ax, slot, view, view.places)
        return combined([mount_region(ax, slot, view, dots, self.option("shading", view)), update])
