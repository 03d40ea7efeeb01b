"""The figure of a regression with several outputs.

No panel knows about several outputs. One that shows the model's answer gets a view of each output
in turn. One that shows the neurons is drawn once. One that follows the training gets the whole run.
"""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from mlpviz.base import words
from mlpviz.base.errors import listing, option
from mlpviz.panels import BasePanel, View
from mlpviz.panels.registry import array_panels, check_panel, is_built_in, panel_from, panels_from
from mlpviz.run.guessing import LEAST_GAIN
from mlpviz.run.one_output import one_output
from mlpviz.run.run import Run
from mlpviz.scene.captions import default_title
from mlpviz.scene.composition import Composition
from mlpviz.scene.outputs.each_output import EachOutput, score_at
from mlpviz.scene.outputs.moments import Moments
from mlpviz.scene.outputs.shared_neurons import SharedNeurons
from mlpviz.scene.single import Single

MOST_OUTPUTS = 12
_FOR_EACH = ("decision", "predictions", "data", "surface", "importance")
_FOR_ALL = ("neurons", "diagram", "loss", "gradients", "landscape", "metric-NAME")


def has_several_outputs(subject: object) -> bool:
    """Of a view, a run, or runs by name. A photo's three outputs are one colour."""
    if isinstance(subject, Mapping):
        return any(map(has_several_outputs, subject.values()))
    if isinstance(subject, View | Run) and subject.has_data and subject.data.photo:
        return False
    if isinstance(subject, View):
        return (subject.has_data or subject.has_network) and subject.task.target_count > 1
    return isinstance(subject, Run) and subject.has_data and subject.data.task.target_count > 1


def refuse_several_outputs(runs: object) -> None:
    """For the runs of a comparison or of a sweep, by name."""
    for part in runs.values() if isinstance(runs, Mapping) else ():
        refuse_several_outputs(part)
        if isinstance(part, Run) and has_several_outputs(part):
            part.data.task.require_one_target("A picture of several runs", "Draw each run alone")


class SeveralOutputs(Single):
    """The figure of one run, with a map, a curve or a chart for each of its outputs."""

    def __init__(self, view: View) -> None:
        self._whole, picture = view, view.picture
        check_settings(view)
        panels, rows = panels_from(picture.panels or self._default_panels())
        ready = {id(panel): self._adapted(panel) for panel in panels}
        laid_out = [tuple(ready[id(panel)] for panel in row) for row in rows or ()]
        shown = copy.copy(view)
        shown.picture = replace(picture, panels=tuple(laid_out or ready.values()))
        super().__init__(shown)
        shown.picture = self.picture = picture  # So default panels can be left out.
        self.part_count *= min(view.task.target_count, MOST_OUTPUTS) ** 0.8

    def strip(self, epochs: Sequence[float]) -> Composition:
        view = self._whole
        if not view.shows_training:
            return super().strip(epochs)
        repeated = (panel for panel in self._panels if isinstance(panel, EachOutput))
        panel = next(repeated, None) or EachOutput(self._default_panels()[0], self._outputs)
        positions = list(dict.fromkeys(map(view.sequence.clock.nearest, epochs)))
        return Moments(view, panel, positions, self.title)

    @cached_property
    def _outputs(self) -> list[View]:
        return list(map(self._view_of, range(min(self._whole.task.target_count, MOST_OUTPUTS))))

    def _view_of(self, index: int) -> View:
        whole = self._whole
        # The whole view has already cut off the neurons that `without` names.
        names = (whole.picture.neuron_names or ())[: sum(whole.hidden)]
        picture = replace(whole.picture, without=None, neuron_names=names or None)
        view = View(one_output(whole.sequence, index), picture)
        view.picture = replace(picture, without=whole.picture.without)
        return view

    @property
    def _has_one_plane(self) -> bool:
        """Whether all the outputs, and so the neurons, are drawn on the same plane."""
        return self._whole.data.X.shape[1] <= 2 or bool(self._whole.picture.plane)

    def _default_panels(self) -> list[BasePanel]:
        view = self._whole
        if not view.has_data:
            names = ["diagram"]
        elif not view.has_network:
            names = ["data"]
        elif (
            view.final.rows_only
            or view.picture.group_by
            or not (self._has_one_plane or view.picture.limits)
        ):
            names = ["predictions"]
        else:
            names = ["decision", "neurons"] if view.hidden and self._has_one_plane else ["decision"]
        return [*map(panel_from, names), *array_panels(view)]

    def _adapted(self, panel: BasePanel) -> BasePanel:
        view = self._whole
        is_about_the_model = panel.needs_data or panel.needs_network
        if not (view.has_data and is_built_in(panel) and is_about_the_model):
            return panel
        if panel.name in _FOR_EACH:
            for own in self._outputs:
                check_panel(panel, own)
            return EachOutput(panel, self._outputs)
        if panel.name not in _FOR_ALL or getattr(panel, "metric", "") == "pieces":
            instead = f"Choose {option('panels')} from {listing(_FOR_EACH + _FOR_ALL, 20)}"
            view.task.require_one_target(f"The {panel.name} panel", instead)
        if panel.name != "neurons":
            if panel.uses_plane(view):
                view.task.require_one_target(option("node_maps", True), "Remove it")
            return panel
        if not self._has_one_plane:
            instead = f"Name two features with {option('plane')}"
            view.task.require_one_target("On a table, the neurons panel", instead)
        check_panel(panel, own := self._view_of(0))
        return SharedNeurons(panel, own, view)

    @cached_property
    def _unlearned(self) -> list[str]:
        """The outputs that a good mean score would hide."""
        view = self._whole
        if not (view.shows_training and view.run.verdict) or view.run.has_failed:
            return []
        is_test = bool(view.points.is_test.any())
        return [own.names.label for own in self._outputs if score_at(own, -1, is_test) < LEAST_GAIN]

    def _usual_title(self) -> str:
        return default_title(self._view, self._panels, has_failed=bool(self._unlearned))

    def _remarks(self) -> list[str]:
        if not self._unlearned:
            return super()._remarks()
        names = words.joined(self._unlearned)
        said = f"For {names}, it ends little or no better than guessing the mean."
        return [*super()._remarks(), said]

    def _hint(self) -> str:
        shared = (panel for panel in self._panels if isinstance(panel, SharedNeurons))
        captions = (panel.caption(self._view) for panel in (*shared, *self._panels))
        return next(filter(None, captions), "")


def check_settings(view: View) -> None:
    """Refuse what needs a single output."""
    picture = view.picture
    for name in ("morph", "build_up"):
        if getattr(picture, name):
            view.task.require_one_target(option(name, True), "Remove it")
    if any(caption.target for caption in picture.say or ()):
        view.task.require_one_target("A caption that points with @", "Leave out the pointer")
