"""Several runs laid over each other on one panel, with their mean."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.settings import PictureSettings
from mlpviz.panels import Decision, View
from mlpviz.panels.base import combined
from mlpviz.panels.registry import default_panels, is_built_in, panels_from
from mlpviz.run.differences import differences
from mlpviz.run.ensemble import ensemble_of
from mlpviz.run.run import Run
from mlpviz.scene.captions import group_title
from mlpviz.scene.cell_grid import Filmstrip
from mlpviz.scene.comparison import on_one_clock
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.header import LargeScore
from mlpviz.scene.score_line import ensemble_wordings, mount_score_line
from mlpviz.scene.single import Single
from mlpviz.style.slot import Slot

_OF_THE_MEAN = ("decision", "predictions", "confusion", "samples", "importance")


class Overlay(Single):
    """The figure of an ensemble as its members learn."""

    def __init__(self, runs: Mapping[str, Run], picture: PictureSettings) -> None:
        members, epochs = on_one_clock(list(runs.items()), picture)
        self._members = members
        self._ensemble = ensemble_of(dict(zip(runs, members, strict=True)), epochs)
        self._wordings = [ensemble_wordings(self._ensemble, epoch) for epoch in epochs]
        view = View(self._ensemble.run, picture)
        view.picture = replace(picture, panels=ensemble_panels(view))
        super().__init__(view)
        self._facts.append(f"In the end: {self.result(-1)}.")

    def result(self, position: int) -> str:
        return " ".join(self._wordings[position][0].split())

    def strip(self, epochs: Sequence[float]) -> Composition:
        strip = cast(Filmstrip, super().strip(epochs))
        strip.notes = ["Scores are the ensemble's", *self._ensemble.notes]
        return strip

    def _mount_body(self, slot: Slot) -> Show:
        is_scored = self._is_scored and self._view.shows("score")
        rest, show_scores = mount_score_line(slot, self._wordings if is_scored else ())
        return combined([show_scores, super()._mount_body(rest)])

    def _usual_title(self) -> str:
        who = words.count(self._ensemble.size, "network")
        return group_title(who, [self._view], has_failed=self._failed > 0)

    @property
    def _failed(self) -> int:
        return sum(run.stopped == "diverged" or run.has_failed for run in self._members)

    def _hint(self) -> str:
        if any(isinstance(panel, Decision) for panel in self._panels):
            return Decision().caption(self._view)
        return "The picture shows the mean of their answers."

    def _scores(self) -> list[LargeScore]:
        return [
            LargeScore(value, [*(f"{label} (ensemble)" for label in labels), "ensemble"])
            for value, labels in super()._scores()
        ]

    def _frame_captions(self) -> list[str]:
        times = enumerate(self.clock.values)
        return [f"{self.clock.text(time)}. {self.result(position)}" for position, time in times]

    def _remarks(self) -> list[str]:
        if self._ensemble.run.stopped:
            return ["Every run diverged."]
        own = []
        if any(run.stopped == "interrupted" for run in self._members):
            own.append("Training was interrupted.")
        if self._failed:
            own.append(f"{self._failed} of the {len(self._members)} trainings failed.")
        return [*own, *super()._remarks()]

    def _notes(self) -> list[list[str]]:
        first, *others = super()._notes()
        settings = [run.settings for run in self._members]
        names = [
            name
            for name in settings[0]
            if name != "seed" and any(differences([{name: own.get(name)} for own in settings]))
        ]
        differ = [f"The runs differ in {listing(names, 5).replace('_', ' ')}"] if names else []
        return [[*self._ensemble.notes, *differ, *first], *others]

    def _alt_notes(self) -> list[str]:
        return [*(f"{note}." for note in self._ensemble.notes), *super()._alt_notes()]


def ensemble_panels(view: View) -> tuple[object, ...]:
    """The panels that were asked for, or else the one that shows the members, if it is true."""
    if not view.picture.panels:
        # Between categories there is no boundary, so no member would show.
        has_lines = not (
            view.final.rows_only or view.picture.group_by or view.slice.plane.has_bands
        )
        is_true = has_lines and view.plane_is_faithful
        return (Decision(),) if is_true else tuple(default_panels(view)[:1])
    for panel in panels_from(view.picture.panels)[0]:
        if is_built_in(panel) and panel.needs_network and panel.name not in _OF_THE_MEAN:
            raise MlpvizError(
                f"The {panel.name} panel shows one network, and an overlay has several. Choose "
                f"{option('panels')} from {listing(_OF_THE_MEAN)}."
            )
    return view.picture.panels


def members_by_name(subject: Mapping[str, Run] | Mapping[str, Mapping[str, Run]]) -> dict[str, Run]:
    """The runs of a comparison, or those of all the groups of a sweep."""
    found = {}
    for name, part in subject.items():
        group: Mapping[str, Run] = part if isinstance(part, Mapping) else {"": part}
        for own, run in group.items():
            found[", ".join(filter(None, (str(name), str(own))))] = run
    return found
