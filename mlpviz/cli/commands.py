"""What each command does. Each raises KeyboardInterrupt after saving work that was cut short.

`echo` takes the closing lines, and `report` a result, which is printed even when quiet.
"""

import json
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mlpviz.base.errors import MlpvizError, option
from mlpviz.cli import outputs, unused_settings
from mlpviz.cli.advice import advice
from mlpviz.cli.checks import check_scene, check_sheet
from mlpviz.cli.job import Job
from mlpviz.cli.outputs import Echo
from mlpviz.cli.recipe import read_recipe
from mlpviz.cli.sources import (
    data_maker,
    is_run_file,
    is_weights_file,
    only_source,
    saved_network,
    saved_runs,
)
from mlpviz.experiments.variants import (
    DataMaker,
    Variant,
    distinct,
    untrained,
    variants,
    with_chosen_network,
)
from mlpviz.run.buffer import SnapshotBuffer
from mlpviz.run.run import Run
from mlpviz.training.train import record, warn_if_interrupted
from mlpviz.training.trainer import Trainer


class _Outcome(NamedTuple):
    """The one run that a job stands for, and advice on it if it was trained just now."""

    run: Run
    interrupted: bool = False  # Just now, and not when a saved run was recorded.
    advice: Callable[[], str] = str


def render(job: Job, echo: Echo, report: Echo) -> None:
    """Train if need be, then write every output. A recipe for an experiment runs as one."""
    if job.chapters:
        from mlpviz.cli.story import write_story

        return write_story(job, echo)
    if "seeds" in job.settings:
        return sweep(job, echo, report)
    if job.is_step:
        return step(job, echo, report)
    unused_settings.warn_about_sweeping(job)
    if job.vary or len(job.sources) > 1:
        return compare(job, echo, report)
    source = job.sources[0]
    outputs.require_output(job, "film.mp4")
    if is_weights_file(source):
        _check(job, no_run="weights alone are not a run")
        return outputs.write_pictures(job, saved_network(job), echo)
    _check(job)
    is_data_alone = job.picture.panels == ("data",) and not outputs.record_paths(job)
    if is_data_alone and not is_run_file(source):
        unused_settings.warn_about_data_alone(job)
        return outputs.write_pictures(job, data_maker(source)(job.data, job.training.seed), echo)
    return _write_run(job, echo)


def train(job: Job, echo: Echo, report: Echo) -> None:
    """Record only. A recipe's pictures are left for `render`."""
    _refuse_story(job)
    if outputs.picture_paths(job) and "output" not in job.inherited:
        raise MlpvizError("train writes run.npz or weights.json. For pictures, use mlpviz render.")
    job = replace(job, outputs=outputs.record_paths(job), bundle=None)
    outputs.require_output(job, "run.npz")
    outputs.check_targets(job)
    _write_run(job, echo)


def compare(job: Job, echo: Echo, report: Echo) -> None:
    from mlpviz.experiments.compare import matched_trainers, side_by_side, train_all
    from mlpviz.scene.comparison import check_run_count

    _refuse_story(job)
    are_saved = len(job.sources) > 1 and all(map(is_run_file, job.sources))
    is_varied = len(job.sources) == 1 and bool(job.vary)
    if not (is_varied or (are_saved and not job.vary)):
        raise MlpvizError(
            "compare takes several run files, or one source and what to vary, as in "
            "--vary lr=0.001 --vary lr=0.005."
        )
    outputs.require_output(job, "comparison.mp4")
    _check(job, no_run="this makes several")
    if are_saved:
        check_run_count(len(job.sources))
        names = distinct([Path(source).stem for source in job.sources])
        return outputs.write_pictures(job, dict(zip(names, saved_runs(job), strict=True)), echo)
    check_run_count(math.prod(map(len, job.vary.values())))
    by_steps = job.picture.align == "steps"
    trainers = matched_trainers(*_experiment(job), bool(job.chosen), by_steps)
    if all(trainer.estimate for trainer in trainers.values()):
        job.chosen["cross_validate"] = True
    check_scene(job, {name: untrained(t) for name, t in trainers.items()}, [*trainers.values()])
    _check_frames(job, list(trainers.values()))
    unused_settings.warn_about_training(job)
    runs = train_all(trainers, job.output.quiet, job.required_epochs, by_steps)
    cut_short = len(runs) < len(trainers) or any(r.stopped == "interrupted" for r in runs.values())
    outputs.write_pictures(job, side_by_side(runs), echo, cut_short)
    return _raise_if(cut_short)


def sweep(job: Job, echo: Echo, report: Echo) -> None:
    from mlpviz.experiments.sweep import run_sweep

    _refuse_story(job)
    _check(job, no_run="this makes several")
    unused_settings.warn_about_training(job)
    unused_settings.warn_about_validating_a_sweep(job)
    make_data, tried = _experiment(job)
    if outputs.film_paths(job):
        _check_frames(job, [variant.trainer(make_data) for variant in tried])
    if job.picture.say and outputs.draws(job):
        check_sheet(job, make_data, tried)
    picture, required = job.picture if outputs.draws(job) else None, job.required_epochs
    result = run_sweep(make_data, tried, job.sweep, job.output.quiet, picture, required)
    report(json.dumps(result, indent=2) if job.report.json else repr(result))
    if picture and result.has_pictures:
        outputs.write_pictures(job, result.sheet(), echo, result.interrupted)
    _raise_if(result.interrupted)


def trace(job: Job, echo: Echo, report: Echo) -> None:
    from mlpviz.run.trace import trace as make_trace

    moments = job.output.at_epoch or (None,)
    if len(moments) > 1 and "at_epoch" not in job.inherited:
        raise MlpvizError(f"A trace shows one snapshot. Give {option('at_epoch')} one epoch.")
    run, interrupted, _ = one_run(job, to_draw=False)
    names, rows = job.picture.neuron_names, job.report.rows
    table = make_trace(run, at_epoch=moments[-1], neuron_names=names, rows=rows)
    report(getattr(table, job.report.format)())
    _raise_if(interrupted)


def step(job: Job, echo: Echo, report: Echo) -> None:
    """`lr` and `at_epoch` belong to the step, and not to the training or the stills."""
    from mlpviz.run.worked_step import WorkedStep

    _refuse_story(job)
    is_own = read_recipe(job.recipe).is_step if job.recipe else not job.inherited
    if not is_own:  # Its rate and its outputs were not meant for a step.
        raise MlpvizError(
            "This source describes a training, not a step. Keep its run with mlpviz train SOURCE "
            "-o run.npz, and give that."
        )
    outputs.require_output(job, "step.mp4")
    if job.bundle:
        raise MlpvizError(f"A step has no bundle. Use {option('output', 'step.html')} instead.")
    drawing = job.without("at_epoch")
    outputs.refuse_records(job, "a step is a picture")
    outputs.check_targets(drawing)
    run, interrupted, _ = one_run(job.without("lr"), to_draw=False)
    worked = WorkedStep(run, job.step, job.training.lr, job.output.at_epoch)
    outputs.write_pictures(drawing, worked, echo, interrupted)
    _raise_if(interrupted)


def _experiment(job: Job) -> tuple[DataMaker, list[Variant]]:
    make_data = data_maker(only_source(job))
    tried, chosen = with_chosen_network(variants(job.vary, job.data, job.training), make_data)
    job.chosen.update(chosen)
    return make_data, tried


def _write_run(job: Job, echo: Echo) -> None:
    run, interrupted, advise = one_run(job, outputs.draws(job))
    # The advice follows the verdict, in the first closing line.
    text = "" if job.output.quiet else advise()
    endings = iter([f". {text}"] if text else [])

    def closing(line: str) -> None:
        echo(line + next(endings, ""))

    outputs.write_records(job, run, closing, interrupted)
    if outputs.draws(job):
        outputs.write_pictures(job, run, closing, interrupted)
    _raise_if(interrupted)


def one_run(job: Job, to_draw: bool) -> _Outcome:
    _refuse_story(job)
    source = only_source(job)
    if job.vary:
        raise MlpvizError(
            f"This recipe varies {', '.join(job.vary)}. Give it to mlpviz compare or mlpviz sweep, "
            "or fix one value with a flag."
        )
    if is_run_file(source):
        (run,) = saved_runs(job)
        run.data = run.data.with_class_names(job.picture.class_names)
        return _Outcome(run)
    make_data = data_maker(source)
    data = make_data(job.data, job.training.seed).with_class_names(job.picture.class_names)
    trainer = Trainer(data, job.training)
    # A recipe that names the network would otherwise lose the held-out score.
    job.chosen.update(trainer.chosen, **({"cross_validate": True} if trainer.estimate else {}))
    if to_draw:
        outputs.check_frames(job, check_scene(job, untrained(trainer), [trainer]))
        _check_frames(job, [trainer])
    unused_settings.warn_about_training(job)
    buffer = SnapshotBuffer(trainer.data, trainer.schedule(job.required_epochs))
    run = record(trainer, buffer, [], job.output.quiet)
    warn_if_interrupted(run)
    return _Outcome(run, run.stopped == "interrupted", partial(advice, run, make_data, job))


def _check(job: Job, no_run: str = "") -> None:
    """`no_run` says why a run file cannot be among the outputs."""
    if no_run:
        outputs.refuse_records(job, no_run)
    outputs.check_targets(job)
    unused_settings.warn_about_drawing(job)


def _check_frames(job: Job, trainers: list[Trainer]) -> None:
    """Runs share their snapshots' epochs, and each may add its own last one."""
    shared = max(trainer.most_snapshots() for trainer in trainers)
    repeats = len(job.picture.say or ())  # A frame is repeated for each further caption.
    outputs.check_frames(job, shared + len(trainers) - 1 + len(job.required_epochs) + repeats)


def _refuse_story(job: Job) -> None:
    if job.chapters:
        raise MlpvizError(
            "This recipe is a story, which may hold many runs. Give it to mlpviz render, or give "
            "this command one source and its settings."
        )


def _raise_if(interrupted: bool) -> None:
    if interrupted:
        raise KeyboardInterrupt
