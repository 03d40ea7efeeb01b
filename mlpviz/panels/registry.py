"""The built-in panels, by name, and the ones that suit a run when none are named."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mlpviz.base.errors import MlpvizError, listing, option, unknown
from mlpviz.panels.activations import Activations
from mlpviz.panels.arrays.arrows import Arrows
from mlpviz.panels.arrays.choice import panel_for
from mlpviz.panels.arrays.curves import Curves
from mlpviz.panels.arrays.image import Image
from mlpviz.panels.arrays.points import Points
from mlpviz.panels.base import BasePanel, Panel, PlainPanel, typed_name
from mlpviz.panels.confusion import Confusion
from mlpviz.panels.data import Data
from mlpviz.panels.decision import Decision
from mlpviz.panels.diagram import Diagram
from mlpviz.panels.gradients import GradientSizes
from mlpviz.panels.hidden_space import HiddenSpace
from mlpviz.panels.landscape import Landscape
from mlpviz.panels.loss import Loss
from mlpviz.panels.metric import Metric
from mlpviz.panels.neuron import Neuron
from mlpviz.panels.neurons import Neurons
from mlpviz.panels.partition import Partition
from mlpviz.panels.parts.neuron_tile import shows_weights
from mlpviz.panels.photo.facets import Facets
from mlpviz.panels.photo.maps import NeuronMaps
from mlpviz.panels.photo.original import Original
from mlpviz.panels.photo.painting import Painting
from mlpviz.panels.samples import Samples
from mlpviz.panels.sum import Sum
from mlpviz.panels.surface import Surface
from mlpviz.panels.table.importance import Importance
from mlpviz.panels.table.neurons import RowNeurons
from mlpviz.panels.table.predictions import Predictions
from mlpviz.panels.table.weights import Weights
from mlpviz.panels.view import View, fullest
from mlpviz.run.rows_only import plane_refusal
from mlpviz.run.sequence import NEEDS_DATA

ARRAY_PANELS: tuple[type[BasePanel], ...] = (Points, Arrows, Image, Curves)
PANELS: tuple[type[BasePanel], ...] = (
    Decision,
    Neurons,
    Neuron,
    HiddenSpace,
    Diagram,
    Loss,
    Data,
    Partition,
    Surface,
    Sum,
    Confusion,
    Samples,
    Activations,
    GradientSizes,
    Landscape,
    Predictions,
    Weights,
    Importance,
    Painting,
    Original,
    Metric,
    *ARRAY_PANELS,
)
_FOR_PHOTOS = ["painting", "photo", "neurons", "partition", "activations", "gradients"]
_FOR_PHOTOS += ["loss", "landscape", "diagram", "metric-NAME"]
_MOST_PANELS = 36
_MOST_ARRAYS, _MOST_CHARTS = 6, 4  # In the default figure.

PanelRows = list[list[BasePanel]]


def panel_from(given: Any) -> BasePanel:
    if isinstance(given, str):
        for kind in PANELS:
            # An array's name keeps its case and its underscores: W and w may both be logged.
            if panel := kind.named(given if kind in ARRAY_PANELS else typed_name(given)):
                return panel
        raise unknown("panel", given, [kind.name for kind in PANELS])
    if isinstance(given, type):
        raise MlpvizError(f"{given.__name__} is a class, not a panel. Write {given.__name__}().")
    if not isinstance(given, Panel):
        raise MlpvizError(
            f"{given!r} is not a panel. Give a name, or an object with a mount(slot, view) method."
        )
    return given if isinstance(given, BasePanel) else PlainPanel(given)


def panels_from(asked: Sequence[Any]) -> tuple[list[BasePanel], PanelRows | None]:
    """The panels of the `panels` setting, and their rows if it lays any out."""
    rows = [list(map(panel_from, part if isinstance(part, tuple) else [part])) for part in asked]
    panels = [panel for row in rows for panel in row]
    if len(panels) > _MOST_PANELS:
        raise MlpvizError(f"{len(panels)} panels is past the limit of {_MOST_PANELS}. Show fewer.")
    return panels, rows if any(isinstance(part, tuple) for part in asked) else None


def panels_for(view: View) -> tuple[list[BasePanel], PanelRows | None]:
    """The view's panels, checked against its run."""
    panels, rows = panels_from(view.picture.panels or default_panels(view))
    own: dict[int, BasePanel] = {}
    if view.has_data and view.data.photo:
        own = {id(panel): _for_photo(panel) for panel in panels}
    elif _has_row_tiles(view, panels):
        own = {id(p): RowNeurons(p.neurons) for p in panels if isinstance(p, Neurons)}
    if own:
        panels, *changed = ([own.get(id(p), p) for p in row] for row in (panels, *(rows or ())))
        rows = changed or None
    for panel in panels:
        check_panel(panel, view)
    return panels, rows


def _for_photo(panel: BasePanel) -> BasePanel:
    """The panel that does the same job for a photo."""
    if isinstance(panel, Neurons):
        return NeuronMaps(panel.neurons)
    if isinstance(panel, Partition):
        return Facets(panel.layer)
    return {Decision: Painting(), Data: Original()}.get(type(panel), panel)


def _has_row_tiles(view: View, panels: Sequence[BasePanel]) -> bool:
    """Neurons are drawn on a plane only beside another panel of it, or if it is the default."""
    others = [panel for panel in panels if not isinstance(panel, Neurons)]
    if len(others) == len(panels) or not (view.has_data and view.has_network):
        return False
    if view.data.image_shape or any(panel.shape == "plane" for panel in others):
        return False
    return any(panel.shows_rows for panel in others) or view.is_table


def check_panel(panel: BasePanel, view: View) -> None:
    if not view.sequence.has_task:
        # A user's panel need not declare that it reads only `frame.arrays`.
        if is_built_in(panel) and (panel.needs_data or panel.needs_network):
            raise MlpvizError(
                f"The {panel.name} panel needs a model with its data, and this run holds only "
                f"logged values. Leave out {option('panels')} to see them."
            )
        panel.check(view)
        return
    if (panel.needs_data or panel.uses_plane(view)) and not view.has_data:
        raise MlpvizError(NEEDS_DATA)
    if view.has_data and view.data.photo:
        panel = _for_photo(panel)
        is_about_the_model = is_built_in(panel) and (panel.needs_data or panel.needs_network)
        is_suited = panel.name in _FOR_PHOTOS and getattr(panel, "metric", "") != "pieces"
        if (is_about_the_model and not is_suited) or (is_suited and panel.uses_plane(view)):
            raise MlpvizError(
                f"This {panel.name} panel cannot show a photo. Choose {option('panels')} from "
                f"{listing(_FOR_PHOTOS)}."
            )
    if panel.needs_network and not view.has_network:
        raise MlpvizError(
            f"The {panel.name} panel needs a network, and there is only data. Train first, or "
            f"use {option('panels', ['data'])}."
        )
    if panel.needs_training and not view.shows_training:
        raise MlpvizError(
            f"The {panel.name} panel shows the epochs of a training, and this film has none. "
            f"Leave it out of {option('panels')}."
        )
    if panel.needs_one_shape and panel.needs_training and not view.sequence.has_one_shape:
        raise MlpvizError(
            f"The {panel.name} panel needs the same layers in every frame, and here they "
            f"change. Leave it out of {option('panels')}."
        )
    if not panel.suits(task := view.task):
        raise MlpvizError(f"A {task.name} has no {panel.name} panel. Change {option('panels')}.")
    if panel.needs_network and view.final.rows_only and panel.uses_plane(view):
        raise plane_refusal(f"The {panel.name} panel")
    parts = [part for part in view.parts if panel.needs_one_shape and not panel.is_empty(part)]
    for part in parts or [view]:
        panel.check(part)


def default_panels(view: View) -> list[BasePanel]:
    """The model's panels if there is one, and then a panel for each logged array."""
    logged = array_panels(view)
    if not view.sequence.has_task:
        return [*logged, *map(Metric, _charted(view)[:_MOST_CHARTS])]
    own = _model_panels(view)
    # The bands of a table need the whole width.
    return [*(own[:1] if logged and view.is_table else own), *logged]


def array_panels(view: View) -> list[BasePanel]:
    """The default panel of each logged array that has room."""
    arrays = list(view.sequence.logged_arrays.items())[:_MOST_ARRAYS]
    logged = [panel_for(name, values) for name, values in arrays]
    if view.shows_training and view.run.stopped == "diverged":
        # On the scale of the last frames, all the earlier ones would be a single dot.
        logged = [
            replace(own, limits="follow") if isinstance(own, Points | Arrows) else own
            for own in logged
        ]
    return logged


def logged_left_out(view: View) -> list[str]:
    """The logged arrays and numbers for which the default figure has no room."""
    if view.picture.panels:
        return []
    return [*list(view.sequence.logged_arrays)[_MOST_ARRAYS:], *_charted(view)[_MOST_CHARTS:]]


def _charted(view: View) -> list[str]:
    """A metric shares a chart with its test version. With arrays, a lone loss gets no chart."""
    metrics = view.sequence.metrics
    twins = set(map(metrics.held_out_twin, metrics))
    names = [name for name in metrics if name not in twins]
    if view.sequence.logged_arrays and "loss" in names and not metrics.held_out_twin("loss"):
        names.remove("loss")
    return names


def _model_panels(view: View) -> list[BasePanel]:
    if not view.has_data:
        return [Diagram()]
    if not view.has_network:
        return [Data()]
    if view.data.photo:
        has_maps = view.hidden and view.sequence.has_one_shape
        return [Painting(), Original(), *([Neurons()] if has_maps else [])]
    if view.is_table:
        if view.final.network and all(len(part.hidden) == 1 for part in view.parts):
            return [Predictions(), Neurons(), Weights()]
        return [panel for panel in (Predictions(), Importance()) if not panel.is_empty(view)]
    if view.plane_is_faithful:
        return [Decision(), Neurons()] if fullest([view]).hidden else [Decision()]
    # No flat slice agrees with the model, so use panels that are true for every point.
    scores: list[BasePanel] = [Confusion(), Loss()]
    scores = [panel for panel in scores if panel.suits(view.data.task)]
    if not view.final.hidden:
        return scores
    return [HiddenSpace(), Neurons()] if shows_weights(view) else [HiddenSpace(), *scores]


def is_built_in(panel: BasePanel) -> bool:
    return type(panel) in (*PANELS, RowNeurons, NeuronMaps, Facets)
