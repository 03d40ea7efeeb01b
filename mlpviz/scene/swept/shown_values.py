"""What the film of a setting draws for each value: one seed's network, or an ensemble of seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlpviz.base.settings import PictureSettings
from mlpviz.data.dataset import Dataset
from mlpviz.panels import View
from mlpviz.run.ensemble import EnsembleSnapshot, ensemble_of, has_same_rows
from mlpviz.run.run import Run
from mlpviz.run.sequence import SnapshotSequence, stretches_of
from mlpviz.run.swept import SweptSetting, SweptValue
from mlpviz.scene.comparison import shared_views
from mlpviz.scene.score_line import ensemble_wordings, network_wordings

_CROWDING = 4  # With this many test points for each training point, they would hide the picture.
_FEWEST_CROWDED = 200
_MOST_LISTED = 3  # More layers than this are counted, since their list would be cut short.


class ShownValue(NamedTuple):
    """One frame. `run` ends with what is drawn, and `wordings` say whose scores those are."""

    run: Run
    name: str
    wordings: list[str]
    scores: Mapping[str, float]
    notes: Sequence[str] = ()

    @property
    def has_diverged(self) -> bool:
        return self.run.stopped == "diverged"


def shown_value(value: SweptValue, is_overlaid: bool) -> ShownValue:
    name, run = next(iter(value.runs.items()))
    if is_overlaid:
        ensemble = ensemble_of(value.runs, [0])
        scores = ensemble.run.metrics.at(0) | {"variance": ensemble.typical.at(0)["variance"]}
        if not (
            ensemble.run.data.test
            or all(has_same_rows(run.data, own.data) for own in value.runs.values())
        ):
            del scores["loss"]  # Beside each seed's loss on its own rows, it would mislead.
        # The chart marks the seeds that diverged, value by value.
        notes = [note for note in ensemble.notes if "diverged" not in note]
        shown = ShownValue(
            ensemble.run, "Every seed", ensemble_wordings(ensemble, 0), scores, notes
        )
    else:
        scores, name = run.metrics.at(run.epochs[-1]), name.capitalize()
        shown = ShownValue(run, name, network_wordings(name, scores, run.data.task.score), scores)
    if not shown.has_diverged:
        return shown
    when = "" if is_overlaid else f" at epoch {run.settings['diverged_at']:,}"
    wordings = [f"{shown.name} diverged{when}"] * (len(shown.wordings) - 1)
    return shown._replace(wordings=[*wordings, f"{shown.name} diverged"], scores={})


def has_long_list(swept: SweptSetting, position: int) -> bool:
    """Whether this value is too many layers to list where room is short."""
    return swept.name == "hidden" and len(swept.values[position].value) > _MOST_LISTED


def short_labels(swept: SweptSetting) -> list[str]:
    """Each value without the setting's name, for a tick or a tile."""
    return [
        f"{sum(own.value):,} in {len(own.value)} layers" if has_long_list(swept, at) else label
        for at, (own, label) in enumerate(zip(swept.values, swept.brief_labels, strict=True))
    ]


def on_shared_test(value: SweptValue, ensemble: Run) -> SweptValue:
    """With each seed tested on the ensemble's test rows, so that the two can be compared."""
    if not ensemble.data.test:
        return value
    readings = []
    for run in value.runs.values():
        if run.stopped != "diverged":
            shared = run.snapshots[-1].measure(ensemble.data, run.settings.get("loss"))
            tested = {key: score for key, score in shared.items() if key.startswith("test_")}
            readings.append(run.metrics.at(run.epochs[-1]) | tested)
    return value._replace(seeds=len(value.runs), readings=readings)


def has_crowded_test(data: Dataset) -> bool:
    """Whether the test points are better drawn by themselves, as a grid of true values is."""
    crowded = max(_CROWDING * len(data), _FEWEST_CROWDED)
    return data.X.shape[1] == 2 and len(data.test or ()) >= crowded


class ValueViews:
    """Views of the values that did not diverge, all on one plane and one colour scale.

    `singles` has one for each value, by its position. `joined` has one for each of the `stretches`,
    in which the frames have the same rows, so that their panels are mounted once and share their
    scales. It has None for a value that diverged. The `best` value chooses the plane.
    """

    def __init__(
        self, swept: SweptSetting, shown: Sequence[ShownValue], best: int, picture: PictureSettings
    ) -> None:
        self._swept, self._shown = swept, shown
        self.stretches = stretches_of(map(self._kind, range(len(shown))))
        drawn = [at for at, own in enumerate(shown) if not own.has_diverged]
        wanted = [range(at, at + 1) for at in (best, *drawn)]
        wanted = list(dict.fromkeys(wanted + [own for own in self.stretches if own.start in drawn]))
        views = shared_views(list(map(self._sequence, wanted)), picture, is_sheet=True)
        lows, highs = zip(*(view.targets.range for view in views), strict=True)
        for view in views:
            view.targets.range = min(lows), max(highs)
        by_stretch = dict(zip(wanted, views, strict=True))
        self.best = views[0]
        self.singles = {at: by_stretch[range(at, at + 1)] for at in drawn}
        self.joined: list[View | None] = [
            by_stretch[own] if own.start in drawn else None for own in self.stretches
        ]
        for view in views:
            view.peers = list(self.singles.values()) or views

    def _kind(self, position: int) -> object:
        """Neighbours of one kind can share their artists."""
        run = self._shown[position].run
        if run.stopped == "diverged":
            return position
        first = next(own.run.data for own in self._shown if _is_same(own.run.data, run.data))
        final = run.snapshots[-1]
        members = len(final.members) if isinstance(final, EnsembleSnapshot) else 0
        return id(first), final.activations, members, run.settings.get("optimizer") == "perceptron"

    def _sequence(self, positions: range) -> SnapshotSequence:
        runs, clock = [self._shown[at].run for at in positions], self._swept.clock
        data = runs[0].data
        data = data.with_rows(np.arange(len(data))) if has_crowded_test(data) else data
        clock = replace(clock, values=[clock.values[at] for at in positions])
        snapshots = [run.snapshots[-1] for run in runs]
        return SnapshotSequence(clock, snapshots, data, None, runs[0].settings)


def _is_same(first: Dataset, second: Dataset) -> bool:
    pairs = zip(first.parts, second.parts, strict=False)
    return len(first.parts) == len(second.parts) and all(has_same_rows(*pair) for pair in pairs)
