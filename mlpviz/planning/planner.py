"""The one place that decides what kind of work a request is, and puts that work together."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.files import is_file
from mlpviz.base.progress import log
from mlpviz.base.settings import DataSettings, PictureSettings
from mlpviz.data.dataset import Dataset
from mlpviz.datasets.catalogue import is_known, is_random
from mlpviz.experiments.alignment import (
    in_epochs_of,
    matched_trainers,
    shared_schedule,
    thinned_together,
)
from mlpviz.experiments.keeping import check_sweep_picture, kept_for, kept_for_any_picture
from mlpviz.experiments.sweep import Sweep, SweepPlan, run_sweep
from mlpviz.experiments.variants import DataMaker, Variant, distinct, variants, with_chosen_network
from mlpviz.planning.checks import check_before_training
from mlpviz.planning.request import Request
from mlpviz.planning.sources import is_run_file, is_weights_file, saved_network, saved_runs
from mlpviz.planning.trainings import Trainings, Watcher
from mlpviz.run.run import Run
from mlpviz.run.worked_step import WorkedStep
from mlpviz.training.record import starting_run
from mlpviz.training.trainer import Trainer, schedule_for

if TYPE_CHECKING:
    from mlpviz.scene.subjects import Subject


class Kind(Enum):
    """The kinds of work that a request can be."""

    RUN = auto()  # Trained now, or read from a run file.
    STEP = auto()
    COMPARISON = auto()
    SWEEP = auto()
    WEIGHTS = auto()
    DATA = auto()


def kind_of(request: Request) -> Kind:
    """It looks only at the settings and at the sources' kinds, so it is quick."""
    if request.is_step:
        return Kind.STEP
    if "seeds" in request.settings or (request.vary and request.picture.clock):
        return Kind.SWEEP
    if request.vary or len(request.sources) > 1:
        return Kind.COMPARISON
    if is_weights_file(request.source):
        return Kind.WEIGHTS
    is_data_alone = request.picture.panels == ("data",) and not request.keeps_run
    return Kind.DATA if is_data_alone and not is_run_file(request.source) else Kind.RUN


@dataclass(frozen=True)
class Outcome:
    """What a request gave. `interruption` says what is left of work that Ctrl-C cut short."""

    result: Subject | Sweep
    interruption: str = ""
    picture: PictureSettings = field(default_factory=PictureSettings)  # Of a sweep.

    @property
    def subject(self) -> Subject:
        """What a scene of it shows."""
        return self.result.subject(self.picture) if isinstance(self.result, Sweep) else self.result


@dataclass(frozen=True)
class Work:
    """A request that has been checked. `carry_out` does the training, if there is any."""

    carry_out: Callable[[], Outcome]
    # The settings that were chosen for the data. With them, a recipe repeats the same work.
    chosen: dict[str, Any] = field(default_factory=dict)
    most_frames: int = 0  # Of the film, if it is known before anything is trained.
    is_trained: bool = False  # Whether it trains a network, or only opens what was saved.


class Planner:
    """It checks requests without training them. Plan all of them before carrying out any.

    Requests of one planner share their data, their choice of a network and their trainings.
    """

    def __init__(self, quiet: bool, watcher: Watcher | None = None) -> None:
        self._quiet, self._trainings = quiet, Trainings(quiet, watcher)
        self._sweeps: dict[Hashable, tuple[SweepPlan, Callable[[], Sweep]]] = {}

    def plan(self, request: Request, draws: bool, kind: Kind | None = None) -> Work:
        """With `draws`, the picture is checked too. `kind` is for a caller that takes only one."""
        plans = {
            Kind.RUN: self._run,
            Kind.STEP: self._step,
            Kind.COMPARISON: self._comparison,
            Kind.SWEEP: self._sweep,
            Kind.WEIGHTS: self._weights,
            Kind.DATA: self._data,
        }
        return plans[kind or kind_of(request)](request, draws)

    def data_maker(self, request: Request) -> DataMaker:
        return self._trainings.data_maker(request.source)

    def _weights(self, request: Request, draws: bool) -> Work:
        return _ready(request, saved_network(request), draws)

    def _data(self, request: Request, draws: bool) -> Work:
        return _ready(request, self.data_maker(request)(request.data, request.training.seed), draws)

    def _step(self, request: Request, draws: bool) -> Work:
        if request.vary or "seeds" in request.settings:
            raise MlpvizError(
                "A step shows one run, and vary or seeds would make several. Remove those, or "
                "remove the settings of the step: act, row and weight."
            )

        def worked(run: Run) -> WorkedStep:
            return WorkedStep(run, request.step, request.step_rate, request.output.at_epoch)

        return self._run(request, draws, worked)

    def _run(
        self, request: Request, draws: bool, shown: Callable[[Run], Subject] = lambda run: run
    ) -> Work:
        """One run. `shown` makes of it what the picture shows."""
        source, names = request.source, request.picture.class_names
        if request.vary:
            raise MlpvizError(
                f"This recipe varies {', '.join(request.vary)}. Give it to mlpviz compare or "
                "mlpviz sweep, or fix one value with a flag."
            )
        if is_run_file(source):
            return _ready(request, shown(saved_runs(request)[0].with_class_names(names)), draws)
        # Wrong names are refused before the trials that choose a network.
        self.data_maker(request)(request.data, request.training.seed).with_class_names(names)
        trainer = self._trainings.trainer(source, request.data, request.training)
        frames = 0
        if draws:
            frames = check_before_training(request, shown(starting_run(trainer)), [trainer])
        schedule = schedule_for(trainer, request.required_epochs)
        reseeded = partial(self.data_maker(request), request.data)
        train = self._trainings.ask(
            trainer, schedule, False, reseeded if isinstance(source, str) else None
        )

        def carry_out() -> Outcome:
            run = train().with_class_names(names)
            return Outcome(shown(run), _interruption_of(run))

        return Work(carry_out, _to_repeat(trainer.chosen, [trainer]), frames, is_trained=True)

    def _comparison(self, request: Request, draws: bool) -> Work:
        from mlpviz.scene.comparison import check_run_count

        if len(request.sources) > 1 and all(map(is_run_file, request.sources)) and not request.vary:
            check_run_count(len(request.sources), request.picture)
            names = distinct([Path(source).stem for source in request.sources])
            return _ready(request, dict(zip(names, saved_runs(request), strict=True)), draws)
        if len(request.sources) > 1 or (request.sources and not request.vary):
            raise MlpvizError(
                "compare takes several run files, or one source and what to vary, as in "
                "--vary lr=0.001 --vary lr=0.005."
            )
        check_run_count(math.prod(map(len, request.vary.values())), request.picture)
        by_steps, (tried, chosen) = request.picture.align == "steps", self._variants(request)
        shows_estimates = bool(chosen) and not request.picture.overlay
        named = matched_trainers(self._experiment_data(request), tried, shows_estimates, by_steps)
        trainers = list(named.values())
        start = {name: starting_run(trainer) for name, trainer in named.items()}
        frames = check_before_training(request, start, trainers) if draws else 0
        schedule = shared_schedule(trainers, len(trainers), request.required_epochs, by_steps)
        trainings = [
            self._trainings.ask(t, in_epochs_of(t, schedule) if by_steps else schedule, True)
            for t in trainers
        ]

        def carry_out() -> Outcome:
            runs, interruption = _train_in_turn(trainings)
            runs = thinned_together([run.in_steps() if by_steps else run for run in runs], schedule)
            # An interruption can leave one run, which is drawn alone.
            is_alone = len(runs) == 1 and not request.picture.overlay
            return Outcome(
                runs[0] if is_alone else dict(zip(named, runs, strict=False)), interruption
            )

        return Work(carry_out, _to_repeat(chosen, trainers), frames, is_trained=True)

    def _sweep(self, request: Request, draws: bool) -> Work:
        make_data, (tried, chosen) = self._experiment_data(request), self._variants(request)
        picture, seeds = request.picture, request.sweep.seeds
        if draws or picture.clock:
            check_sweep_picture(picture, tried, seeds)
        key = (request.source, repr(tried), request.sweep, _shares_split(request))
        if key not in self._sweeps:
            new = SweepPlan(make_data, tried, request.sweep)
            self._sweeps[key] = new, cache(lambda: run_sweep(new, make_data, self._quiet))
        (plan, result), frames = self._sweeps[key], 0
        if draws:
            frames = check_before_training(request, plan.start(picture), plan.trainers)
            if picture.clock and not (request.is_chapter or plan.trainers[0].data.test):
                log.info(f"To chart the test scores too, add {option('holdout', 0.3)}.")
            plan.kept = plan.kept.joined(kept_for(picture, plan.trainers, seeds))
        elif request.dataset is not None:  # A Python call chooses its picture afterwards.
            plan.kept = kept_for_any_picture(plan.trainers, seeds)
        plan.required_epochs.update(request.required_epochs)
        plan.schedule()  # It refuses snapshots that would not fit in memory.

        def carry_out() -> Outcome:
            return Outcome(result(), result().interruption, picture)

        return Work(carry_out, chosen, frames, is_trained=True)

    def _experiment_data(self, request: Request) -> DataMaker:
        """The runs of an overlay hold out the same rows, or their mean would have no test."""
        make_data, source = self.data_maker(request), request.source
        if not _shares_split(request):
            return make_data
        first_seed = request.vary.get("seed", [request.training.seed])[0]
        if (
            isinstance(source, Dataset)
            or is_file(source)
            or not (is_known(source) and is_random(source))
        ):
            return lambda chosen, seed: make_data(chosen, first_seed)

        def drawn_anew(chosen: DataSettings, seed: int) -> Dataset:
            rows = make_data(replace(chosen, holdout=None), seed)
            return rows.with_holdout(chosen.holdout, first_seed) if chosen.holdout else rows

        return drawn_anew

    def _variants(self, request: Request) -> tuple[list[Variant], dict[str, Any]]:
        tried = variants(request.vary, request.data, request.training)
        return with_chosen_network(tried, self.data_maker(request))


def _ready(request: Request, subject: Subject, draws: bool) -> Work:
    """Work that needs no training. As a chapter, it is checked before the others train."""
    if draws and request.is_chapter:
        from mlpviz.scene.scene import SceneLayout

        SceneLayout(subject, None, request.picture).check(request.output)
    return Work(lambda: Outcome(subject))


def _shares_split(request: Request) -> bool:
    return request.picture.overlay and bool(request.data.holdout or "holdout" in request.vary)


def _to_repeat(chosen: dict[str, Any], trainers: Sequence[Trainer]) -> dict[str, Any]:
    """A recipe that names the network must ask for the held-out score, or it would lose it."""
    has_estimates = all(trainer.estimate for trainer in trainers)
    return chosen | {"cross_validate": True} if has_estimates else chosen


def _train_in_turn(trainings: Sequence[Callable[[], Run]]) -> tuple[list[Run], str]:
    """Ctrl-C keeps the runs so far: fewer than were asked for, or the last one cut short."""
    runs: list[Run] = []
    for train in trainings:
        try:
            runs.append(train())
        except KeyboardInterrupt:
            if not runs:
                raise
            return runs, f"Training was interrupted. {len(runs)} of {len(trainings)} runs are kept."
        if interruption := _interruption_of(runs[-1]):
            return runs, interruption
    return runs, ""


def _interruption_of(run: Run) -> str:
    if run.stopped != "interrupted":
        return ""
    epoch = words.epoch_text(run.epochs[-1])
    return f"Training was interrupted. The snapshots up to epoch {epoch} are kept."
