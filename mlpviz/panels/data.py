"""The points alone."""

from dataclasses import dataclass

from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.parts.axes import plane_axes
from mlpviz.panels.parts.dots import Dots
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

    def mount(self, slot: Slot, view: View) -> Update:
        Dots(plane_axes(slot, view, self.name, "Data"), slot.look, view, view.places)
        return lambda frame: None
