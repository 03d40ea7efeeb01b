"""The points alone."""

from dataclasses import dataclass

from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.parts.axes import plane_axes
from mlpviz.panels.parts.dots import Dots
from mlpviz.panels.parts.plane_labels import PlaneLabels
from mlpviz.panels.view import View
from mlpviz.style.slot import Slot


@dataclass(frozen=True)
class Data(BasePanel):
    """The data points alone, with no model behind them.

    This panel needs no network. Its name is "data".

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Data(), "decision"])
    """

    name, alt, shape = "data", "the data points", "plane"
    shows_points = True
    needs_network = needs_one_shape = False

    def needs_legend(self, slot: Slot, view: View) -> set[str]:
        return PlaneLabels(slot, view, with_model=False).missing

    def mount(self, slot: Slot, view: View) -> Update:
        ax = plane_axes(slot, view, self.name, "Data", is_filled=False)
        Dots(ax, slot.look, view, view.places)
        PlaneLabels(slot, view, with_model=False).mount(ax, slot)
        return lambda frame: None
