"""A recipe with chapters. All are checked, then all are trained, and only then is any drawn."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from mlpviz.base.errors import MlpvizError, naming_chapter, option
from mlpviz.base.settings import (
    CHAPTER_SETTINGS,
    DataSettings,
    OutputSettings,
    SweepSettings,
    TrainingSettings,
)
from mlpviz.cli import outputs, unused_settings
from mlpviz.cli.checks import check_scene, check_sheet
from mlpviz.cli.job import Job
from mlpviz.cli.shared_runs import SharedRuns
from mlpviz.cli.sources import (
    has_suffix,
    is_run_file,
    is_weights_file,
    only_source,
    resolved,
    saved_network,
    saved_runs,
)
from mlpviz.experiments.alignment import in_epochs_of, shared_schedule, thinned_together
from mlpviz.experiments.compare import matched_trainers
from mlpviz.experiments.sweep import run_sweep
from mlpviz.experiments.variants import Variant, distinct, untrained, variants, with_chosen_network
from mlpviz.export.film import check_pace
from mlpviz.run.run import Run
from mlpviz.run.worked_step import WorkedStep
from mlpviz.scene.comparison import check_run_count
from mlpviz.scene.morph import has_no_epochs
from mlpviz.scene.scene import Scene
from mlpviz.scene.story.story import Story

Subject = Callable[[], Any]  # It trains if it must, and gives what a chapter's scene shows.
_OF_TRAINING = (*DataSettings.names(), *TrainingSettings.names(), *SweepSettings.names())


def write_story(job: Job, echo: outputs.Echo) -> None:
    _check_shared(job)
    planner, planned = _Planner(job.output.quiet), []
    for number, own in enumerate(job.chapters, 1):
        with naming_chapter(number, own.picture.title):
            chapter = _with_shared(own, job)
            planned.append((chapter, planner.subject(chapter, own.training.lr)))
    chapters = []
    for number, (chapter, subject) in enumerate(planned, 1):
        with naming_chapter(number, chapter.picture.title):
            settings = (chapter.without("at_epoch") if chapter.is_step else chapter).settings
            timing = {name: settings[name] for name in CHAPTER_SETTINGS if name in settings}
            chapters.append((Scene.of(subject(), chapter.picture), timing))
    outputs.write_outputs(job, Story(chapters, job.picture.title), echo)


def _check_shared(job: Job) -> None:
    outputs.require_output(job, "lesson.mp4")
    if job.bundle:
        raise MlpvizError(f"A story has no bundle. Use {option('output', 'lesson.html')} instead.")
    for name in filter(job.settings.__contains__, ("say", "at_epoch")):
        raise MlpvizError(f"{name} belongs to one chapter. Put it below that [[chapter]] line.")
    outputs.refuse_records(job, "a story may hold many")
    outputs.check_targets(job)


def _with_shared(own: Job, story: Job) -> Job:
    """A chapter with those of the story's settings that suit it, and without a step's own rate."""
    sources, is_step = own.sources or story.sources, own.is_step or story.is_step
    if any(has_suffix(source, ".toml") for source in sources):
        raise MlpvizError("A recipe cannot be a chapter's source. Copy its lines into the chapter.")
    unsuited = ["title"]
    if any(is_run_file(source) or is_weights_file(source) for source in sources):
        unsuited += _OF_TRAINING
    if is_points := own.picture.panels == ("data",):
        unsuited += [*story.vary, *SweepSettings.names()]
    if is_step or is_points or own.picture.demonstration or is_weights_file(sources[0]):
        unsuited += ["panels", "morph", "build_up"]
    if is_step or is_points:
        unsuited.append("without")
    shared = story.without(*unsuited)
    chapter = replace(shared, sources=sources, chapters=[]).under(
        own.without("lr") if is_step else own
    )
    # Only a key of the chapter's own that has no effect there is worth a warning.
    own_outputs = frozenset() if "output" in story.inherited else own.settings.keys()
    inherited = (chapter.settings.keys() - own.settings.keys()) | own_outputs
    chapter = replace(resolved(chapter), inherited=frozenset(inherited))
    check_pace(chapter.output)
    if chapter.picture.demonstration and chapter.output.at_epoch:
        raise has_no_epochs(chapter.picture.demonstration)
    unused_settings.warn_about_drawing(chapter)
    return chapter


class _Planner:
    """It checks each chapter without training it, and notes the runs that it needs."""

    def __init__(self, quiet: bool) -> None:
        self._quiet, self._runs = quiet, SharedRuns(quiet)
        self._sweeps: dict[Hashable, tuple[set[float], Subject]] = {}

    def subject(self, job: Job, step_rate: float | None) -> Subject:
        source = job.sources[0]
        if job.is_step:
            return self._step(job, step_rate)
        if "seeds" in job.settings:
            return self._sweep(job)
        if job.vary:
            return self._comparison(job)
        if len(job.sources) > 1 and all(map(is_run_file, job.sources)):
            names = distinct([Path(name).stem for name in job.sources])
            return _ready(job, dict(zip(names, saved_runs(job), strict=True)))
        if is_run_file(only_source(job)):
            return _ready(job, saved_runs(job)[0])
        if is_weights_file(source):
            return _ready(job, saved_network(job))
        if job.picture.panels == ("data",):
            unused_settings.warn_about_data_alone(job)
            return _ready(job, self._runs.data(source, job.data, job.training.seed))
        return self._training(job, lambda run: run)

    def _training(self, job: Job, shown: Callable[[Run], Any]) -> Subject:
        trainer = self._runs.trainer(only_source(job), job.data, job.training)
        check_scene(job, shown(untrained(trainer)), [trainer], is_chapter=True)
        unused_settings.warn_about_training(job)
        schedule = trainer.schedule(job.required_epochs)
        run = self._runs.ask(job.sources[0], job.data, trainer, schedule, may_fail=False)
        return lambda: shown(run())

    def _step(self, job: Job, rate: float | None) -> Subject:
        if job.vary or "seeds" in job.settings:
            raise MlpvizError("A step shows one run. Drop vary and seeds, or act, row and weight.")

        def worked(run: Run) -> WorkedStep:
            return WorkedStep(run, job.step, rate, job.output.at_epoch)

        if is_run_file(only_source(job)):
            return _ready(job, worked(saved_runs(job)[0]))
        return self._training(job, worked)

    def _variants(self, job: Job) -> tuple[list[Variant], dict[str, Any]]:
        unused_settings.warn_about_training(job)
        make_data = self._runs.data_maker(only_source(job))
        return with_chosen_network(variants(job.vary, job.data, job.training), make_data)

    def _comparison(self, job: Job) -> Subject:
        check_run_count(math.prod(map(len, job.vary.values())))
        source, by_steps = only_source(job), job.picture.align == "steps"
        tried, chosen = self._variants(job)
        trainers = matched_trainers(self._runs.data_maker(source), tried, bool(chosen), by_steps)
        everyone = list(trainers.values())
        check_scene(
            job, {name: untrained(t) for name, t in trainers.items()}, everyone, is_chapter=True
        )
        schedule = shared_schedule(everyone, len(everyone), job.required_epochs, by_steps)
        asked = [
            self._runs.ask(
                source, variant.data, t, in_epochs_of(t, schedule) if by_steps else schedule, True
            )
            for variant, t in zip(tried, everyone, strict=True)
        ]

        def runs() -> dict[str, Run]:
            trained = [run().in_steps() if by_steps else run() for run in asked]
            return dict(zip(trainers, thinned_together(trained, schedule), strict=True))

        return runs

    def _sweep(self, job: Job) -> Subject:
        (tried, _), make_data = self._variants(job), self._runs.data_maker(job.sources[0])
        check_sheet(job, make_data, tried, is_chapter=True)
        required: set[float] = set()

        def swept() -> dict[str, dict[str, Run]]:
            result = run_sweep(make_data, tried, job.sweep, self._quiet, None, sorted(required))
            if result.interrupted:
                raise KeyboardInterrupt
            return result.sheet()

        key = (job.sources[0], repr(tried), job.sweep)
        shared_epochs, subject = self._sweeps.setdefault(key, (required, cache(swept)))
        shared_epochs.update(job.required_epochs)
        return subject


def _ready(job: Job, subject: Any) -> Subject:
    """What needs no training is checked in full at once."""
    Scene.of(subject, job.picture).check(OutputSettings())
    return lambda: subject
