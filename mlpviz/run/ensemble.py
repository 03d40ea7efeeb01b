"""Several runs as one: an ensemble, whose answer is the mean of its members' answers."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.dataset import Dataset
from mlpviz.data.points import DrawnPoints
from mlpviz.geometry.contours import Cells, Grid
from mlpviz.geometry.fields import Field, FieldValues, grid_of
from mlpviz.geometry.planes import Plane, stretched
from mlpviz.network.backprop import Pass
from mlpviz.network.losses import loss_named
from mlpviz.network.network import as_rows, decide
from mlpviz.run.metrics import Metrics, latest, measure, scored_sample
from mlpviz.run.run import Run
from mlpviz.run.snapshot import SampledSnapshot, SampleSites, Snapshot
from mlpviz.run.stacked import stackable, stacked_answers

MEMBERS = limits.Limit(100, "runs in one overlay", "Use fewer seeds or settings.")
_ALL_PLACES = 70_000  # The members share this many places of a grid.
_FEWEST_PLACES = 2_500
_CURVE_PLACES = 300
_LEAST_CHANCE = 1e-30


class EnsembleField(Field):
    """The mean of the fields of `members`, which are all on one grid.

    Their lines are traced on that grid alone, since refining so many would take too long.
    """

    def __init__(self, plane: Plane, mesh: Grid | Cells, outputs: Array, scores: Array) -> None:
        """`outputs` and `scores` are (members, places, outputs) arrays."""
        mean = np.asfortranarray(outputs.mean(axis=0))
        super().__init__(
            plane, mesh, FieldValues([], mean, np.log(np.maximum(mean, _LEAST_CHANCE)))
        )
        pairs = zip(outputs, scores, strict=True)
        self.members = [Field(plane, mesh, FieldValues([], *pair)) for pair in pairs]


class EnsembleSnapshot(Snapshot):
    """The mean of several snapshots' probabilities or values. It has no neurons of its own."""

    def __init__(self, members: Sequence[Snapshot]) -> None:
        self.members, first = members, members[0]
        self.hidden, self.activations = [], ()
        self.features, self.task = first.features, first.task
        self.fixed_plane, self.rows_only = first.fixed_plane, first.rows_only
        self.stored_values = sum(member.stored_values for member in members)
        self._stackable = stackable([member.network for member in members])

    def _mean(self, answer: Callable[[Snapshot], Array]) -> Array:
        return np.asarray(sum(map(answer, self.members)) / len(self.members))

    def member_outputs(self, X: Any) -> Array:
        """The (members, rows, outputs) answers."""
        if not self._stackable:
            return np.array([member.outputs(X) for member in self.members])
        return stacked_answers(self._stackable, as_rows(X, self.features))[0]

    def outputs(self, X: Any) -> Array:
        return np.asarray(self.member_outputs(X).mean(axis=0))

    def points(self, data: Dataset) -> DrawnPoints:
        return self.members[0].points(data)

    def known_rows(self, data: Dataset, test: bool, most: int) -> tuple[Array, Array]:
        return self.members[0].known_rows(data, test, most)

    def at_points(self, points: DrawnPoints) -> tuple[Pass, Array]:
        if self.fixed_plane:
            return Pass([], []), self._mean(lambda member: member.at_points(points)[1])
        return Pass([], []), self.outputs(points.X)

    def outputs_at(self, plane: Plane, places: Array) -> Array:
        return self._mean(lambda member: member.outputs_at(plane, places))

    def field(
        self, plane: Plane, shape: tuple[int, int], neurons: bool, exact: bool
    ) -> EnsembleField:
        """On a grid that is coarser, the more members there are."""
        places = max(_ALL_PLACES / len(self.members), _FEWEST_PLACES)
        scale = min(math.sqrt(places / math.prod(shape)), 1)
        coarse = math.ceil(scale * shape[0]), math.ceil(scale * shape[1])
        if self._stackable and not plane.has_bands:
            grid = grid_of(coarse)
            rows = plane.lift(stretched(grid.places, plane.limits))
            return EnsembleField(plane, grid, *stacked_answers(self._stackable, rows, np.float32))
        fields = [member.field(plane, coarse, False, False) for member in self.members]
        outputs, scores = zip(*((own.outputs, own.scores) for own in fields), strict=True)
        return EnsembleField(fields[0].plane, fields[0].mesh, np.array(outputs), np.array(scores))

    def curves(self, plane: Plane, layer: int) -> tuple[Array, Array]:
        x, values = self.member_curves(plane)
        return x, values.mean(axis=0)

    def member_curves(self, plane: Plane) -> tuple[Array, Array]:
        """For a single feature: x, and the (members, places, outputs) answers."""
        if self._stackable:
            x = np.linspace(*plane.limits[:2], _CURVE_PLACES)
            return x, stacked_answers(self._stackable, x[:, None], np.float32)[0]
        places, values = zip(*(member.curves(plane, -1) for member in self.members), strict=True)
        return places[0], np.array(values)

    def probe_outputs(self, probes: Array) -> Array:
        return self._mean(lambda member: member.probe_outputs(probes))

    def influence(self, X: Array) -> list[Array]:
        return []

    def importance(
        self, points: DrawnPoints, columns: Sequence[int], weights: Array | None = None
    ) -> Array | None:
        return None if self.fixed_plane else super().importance(points, columns, weights)

    def sampled(self, sites: SampleSites) -> SampledSnapshot:
        return SampledSnapshot.capture(lambda X, _: (self.outputs(X), []), sites)


class Ensemble(NamedTuple):
    """The mean of some runs as a run, on the rows of the first of them.

    `typical` has the median of the members' scores, and the "variance" of their answers. Both are
    for the test rows, or for the training rows if there are none.
    `notes` say what was left out.
    """

    run: Run
    typical: Metrics
    size: int
    notes: list[str]


def ensemble_of(runs: Mapping[str, Run], epochs: Sequence[float]) -> Ensemble:
    """At each of these epochs, every run gives its latest snapshot.

    Runs that diverged are left out, unless all of them did.
    """
    MEMBERS.check(len(runs))
    _check_alike(runs)
    kept = {name: run for name, run in runs.items() if run.stopped != "diverged"} or runs
    members = list(kept.values())
    sites = _shared_sites(members)
    data, notes = _scored_data(kept, sites)
    if left_out := len(runs) - len(kept):
        notes.insert(0, f"{left_out} of {len(runs)} runs diverged, and only the others are shown")

    held = [[run.snapshots[at] for at in latest(run.epochs, epochs)] for run in members]
    if sites:
        held = [[snapshot.sampled(sites) for snapshot in own] for own in held]
    snapshots = [EnsembleSnapshot(moment) for moment in zip(*held, strict=True)]
    first = members[0].settings
    settings = {
        name: value
        for name, value in first.items()
        if name in ("unit", "loss", "plane", "framework", "class_weight")
    }
    whole, typical = zip(
        *(_readings(own, data, first.get("loss")) for own in snapshots), strict=True
    )
    mean, median = (
        Metrics.from_readings(dict(zip(epochs, own, strict=True))) for own in (whole, typical)
    )
    stopped = "" if members[0].stopped != "diverged" else "diverged"
    return Ensemble(Run(data, epochs, snapshots, mean, settings, stopped), median, len(kept), notes)


def _readings(
    snapshot: EnsembleSnapshot, data: Dataset, loss: str | None
) -> tuple[dict[str, float], dict[str, float]]:
    """The scores of the ensemble, and of its typical member. Each member answers only once."""
    network = snapshot.members[0].network
    last = network.activations[-1] if network else ""
    answers = [snapshot.member_outputs(part.X) for part in data.parts]
    whole = measure((own.mean(axis=0) for own in answers), data, loss, last)

    y, task, function = data.parts[-1].y, data.task, loss_named(loss, data.task)
    each = [
        (function.value(own, y, last), task.score.of(decide(own, task), y)) for own in answers[-1]
    ]
    typical = dict(zip(list(whole)[-2:], np.median(each, axis=0).tolist(), strict=True))
    return whole, typical | {"variance": float(answers[-1].var(axis=0).mean())}


def _check_alike(runs: Mapping[str, Run]) -> None:
    def kind(data: Dataset) -> object:
        return data.task, data.classes, data.feature_names, data.categories

    first_name, first = next(iter(runs.items()))
    for name, run in runs.items():
        if run.mismatch:
            raise MlpvizError(run.mismatch)
        if run.data.photo:
            raise MlpvizError(
                "An overlay draws each run's curve or boundary, and a photo has neither. Remove "
                f"{option('overlay')} to see the paintings side by side."
            )
        if kind(run.data) != kind(first.data):
            raise MlpvizError(
                f"An overlay takes the mean of its runs, and {name!r} has other features or "
                f"targets than {first_name!r}. Remove {option('overlay')} to see them side by side."
            )


def _shared_sites(members: Sequence[Run]) -> SampleSites | None:
    """Where the members are known, if any of them holds sampled values and not weights."""
    finals = [run.snapshots[-1] for run in members]
    found = [final.sites for final in finals if isinstance(final, SampledSnapshot)]
    for sites in found[1:]:
        first = found[0]
        is_same_plane = np.array_equal(sites.plane.reader, first.plane.reader)
        is_same_plane &= sites.plane.limits == first.plane.limits
        if not (is_same_plane and np.array_equal(sites.points.X, first.points.X)):
            raise MlpvizError(
                "These runs hold values that were sampled at different places, so they have no "
                f"mean. Record them with one Dataset and one {option('plane')}."
            )
    return found[0] if found else None


def _scored_data(runs: Mapping[str, Run], sites: SampleSites | None) -> tuple[Dataset, list[str]]:
    """The rows to draw and to score, and notes on them.

    A row that any member was trained on cannot be a test row of the ensemble.
    """
    known = (
        item for item in runs.items() if bool(item[1].snapshots[-1].fixed_plane) == bool(sites)
    )
    name, first = next(known)
    data, notes = first.data, []
    others = [run.data for run in runs.values() if not has_same_rows(run.data, data)]
    if others:
        notes.append(f"The runs trained on different rows. Those of {name} are drawn and scored")
    if others and data.test:
        unseen = _row_keys(data.test) - _row_keys(data)
        if any(not unseen.isdisjoint(_row_keys(other)) for other in others):
            data = data.with_rows(np.arange(len(data)))
            notes.append("No test score, since some runs trained on its test rows")
    scored = scored_sample(data)
    if sites and not sites.points.is_complete:
        rows, is_test = sites.points.rows, sites.points.is_test
        scored = data.with_rows(rows[~is_test])
        scored.test = data.test and data.test.with_rows(rows[is_test] - len(data))
    if scored is not data:
        notes.append(f"Scores are of a sample of {len(scored):,} training rows")
    return scored, notes


def has_same_rows(first: Dataset, second: Dataset) -> bool:
    """Whether their training rows are the same."""
    return first is second or (
        np.array_equal(first.X, second.X) and np.array_equal(first.y, second.y)
    )


def _row_keys(data: Dataset) -> set[bytes]:
    return {row.tobytes() for row in data.X}
