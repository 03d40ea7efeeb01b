"""Panels by name, and the ones that suit a run when none are named."""

import re
from collections.abc import Sequence
from typing import Any

from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.panels import (
    Confusion,
    Data,
    Decision,
    Diagram,
    HiddenSpace,
    Loss,
    Neuron,
    Neurons,
    Panel,
    Partition,
    Samples,
    View,
)
from mlpviz.panels.neuron import shows_weights
from mlpviz.panels.panel import Standard

# One list flows into the space there is. Several lists are rows.
Rows = list[list[Panel]]

NAMED: dict[str, type[Standard]] = {
    kind.name: kind
    for kind in (Decision, Neurons, HiddenSpace, Diagram, Loss, Data, Partition, Confusion, Samples)
}
_MOST_PANELS = 36


def panel_from(given: Any) -> Panel:
    if not isinstance(given, str):
        if isinstance(given, Panel) and not isinstance(given, type):
            return given
        if isinstance(given, type):
            raise MlpvizError(
                f"{given.__name__} is a class, not a panel. Write {given.__name__}()."
            )
        raise MlpvizError(
            f"{given!r} is not a panel. Give a name, or an object with a mount(slot, view) method."
        )
    name = given.lower().replace("_", "-")
    if match := re.fullmatch(r"neuron-(\d{1,4})-(\d{1,5})", name):
        return Neuron(int(match[1]), int(match[2]))
    if match := re.fullmatch(r"hidden-space-([1-9]\d?)", name):
        return HiddenSpace(int(match[1]))
    if name not in NAMED:
        raise unknown("panel", given, [*NAMED, "neuron-1-3"])
    return NAMED[name]()


def panels_for(view: View, asked: Sequence[Any] | None) -> tuple[list[Panel], Rows | None]:
    """The checked panels, and their rows if the user laid any out."""
    rows = None
    if asked and any(isinstance(part, tuple) for part in asked):
        rows = [[panel_from(p) for p in (r if isinstance(r, tuple) else (r,))] for r in asked]
        panels = [panel for row in rows for panel in row]
    else:
        panels = [panel_from(given) for given in asked] if asked else default_panels(view)
    if len(panels) > _MOST_PANELS:
        raise MlpvizError(f"{len(panels)} panels is past the limit of {_MOST_PANELS}. Show fewer.")
    for panel in panels:
        about = traits(panel)
        if (about.needs_data or view.picture.node_maps) and not view.has_data:
            raise MlpvizError(
                "Weights alone make only a plain diagram. Give data too: Scene(net, data=data), "
                "or mlpviz render DATA --weights FILE.json."
            )
        if about.needs_network and not view.has_network:
            raise MlpvizError(f"Data alone makes only {option('panels', ['data'])}. Train first.")
        about.check(view)
    return panels, rows


def default_panels(view: View) -> list[Panel]:
    if not view.has_data:
        return [Diagram()]
    if not view.has_network:
        return [Data()]
    if view.plane_is_telling:
        return [Decision(), Neurons()] if view.final.hidden else [Decision()]
    # No flat slice is faithful, so lead with what is true of every point.
    scores: Panel = Loss() if view.data.is_regression else Confusion()
    if not view.final.hidden:
        return [scores] if view.data.is_regression else [scores, Loss()]
    if shows_weights(view):
        return [HiddenSpace(), Neurons()]
    return [HiddenSpace(), scores] + [Loss()] * (not view.data.is_regression)


def traits(panel: Panel) -> Standard:
    """What a panel tells the figure. A user's own takes the defaults."""
    return panel if isinstance(panel, Standard) else Standard()
