"""The work behind each command. Each raises KeyboardInterrupt after saving what was cut short."""

import json
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.progress import log
from mlpviz.base.settings import OutputSettings, PictureSettings, TrainingSettings
from mlpviz.jobs import outputs
from mlpviz.jobs.job import Job
from mlpviz.jobs.outputs import Say
from mlpviz.jobs.source import data_maker, has_suffix, saved_run
from mlpviz.network.network import Network
from mlpviz.run.run import Run
from mlpviz.training.trainer import Trainer

if TYPE_CHECKING:
    from mlpviz.scene.scene import Scene

_POOR_ACCURACY = 0.75


def render(job: Job, say: Say) -> None:
    """Train if need be, then write every output. A recipe for an experiment runs as one."""
    if "seeds" in job.settings:
        return sweep(job, say, say, as_json=False)
    if job.vary or len(job.sources) > 1:
        return compare(job, say)
    outputs.require_output(job, "film.mp4")
    outputs.check_outputs(job, None)
    draws = bool(outputs.pictures(job) or job.bundle)
    if has_suffix(job.sources[0], ".json"):
        outputs.check_outputs(job, 1, one_run=False)
        return outputs.write_pictures(job, _scene(Network.load(job.sources[0]), job), say)

    def rehearse(trainer: Trainer) -> None:
        if trainer.asked.every:
            outputs.check_outputs(job, math.ceil(trainer.plan.epochs / trainer.asked.every) + 1)
        _rehearse(Run(trainer.data, [0], [trainer.plan.start]), job)

    panels = PictureSettings.among(job.settings).panels
    if panels == ("data",) and outputs.pictures(job) == job.outputs and not _is_run(job):
        return outputs.write_pictures(
            job, _scene(data_maker(job.sources[0])(job.settings), job), say
        )
    run = one_run(job, rehearse if draws else None)
    interrupted = _was_interrupted(job, run)
    outputs.write_records(job, run, say, interrupted)
    if draws:
        outputs.write_pictures(job, _scene(run, job), say, interrupted)
    return _raise_if(interrupted)


def train(job: Job, say: Say) -> None:
    """Record only. A recipe's pictures are left for `render`."""
    records = replace(job, outputs=list(filter(outputs.is_record, job.outputs)), bundle=None)
    if outputs.pictures(job) and not job.recipe:
        raise MlpvizError("train writes run.npz or weights.json. For pictures, use mlpviz render.")
    outputs.require_output(records, "run.npz")
    outputs.check_outputs(records, None)
    run = one_run(job)
    outputs.write_records(records, run, say, _was_interrupted(job, run))
    _raise_if(_was_interrupted(job, run))


def compare(job: Job, say: Say) -> None:
    from mlpviz.experiments.compare import rivals, train_rivals

    outputs.require_output(job, "comparison.mp4")
    outputs.check_outputs(job, None, one_run=False)
    if len(job.sources) > 1 and not job.vary and all(has_suffix(s, ".npz") for s in job.sources):
        stems = [Path(source).stem for source in job.sources]
        names = [s if stems.count(s) == 1 else f"{s} ({n})" for n, s in enumerate(stems, 1)]
        runs = {name: saved_run(s, job) for name, s in zip(names, job.sources, strict=True)}
        return outputs.write_pictures(job, _scene(runs, job), say)
    if len(job.sources) > 1 or not job.vary:
        raise MlpvizError(
            "compare takes several run files, or one source and what to vary, as in "
            "--vary lr=0.001 --vary lr=0.005."
        )
    trainers = rivals(data_maker(job.sources[0]), job.vary, job.settings)
    _rehearse({name: Run(t.data, [0], [t.plan.start]) for name, t in trainers.items()}, job)
    runs = train_rivals(trainers, job.quiet)
    interrupted = any(run.stopped == "interrupted" for run in runs.values())
    subject = runs if len(runs) > 1 else next(iter(runs.values()))
    outputs.write_pictures(job, _scene(subject, job), say, interrupted)
    return _raise_if(interrupted)


def sweep(job: Job, say: Say, report: Say, as_json: bool) -> None:
    from mlpviz.experiments.sweep import run_sweep
    from mlpviz.experiments.variants import variants

    outputs.check_outputs(job, None, one_run=False)
    make_data, draws = data_maker(_only_source(job)), bool(job.outputs or job.bundle)
    if draws:
        first = variants(job.vary, job.settings)[0].trainer(make_data)
        _rehearse({"": {"": Run(first.data, [0], [first.plan.start])}}, job)
    result = run_sweep(make_data, job.vary, job.settings, job.quiet)
    report(json.dumps(result, indent=2) if as_json else repr(result))
    if draws and any(found["seeds"] for found in result):
        scene = result.scene(**job.part(PictureSettings))
        outputs.write_pictures(job, scene, log.info if as_json else say, result.interrupted)
    _raise_if(result.interrupted)


def trace(job: Job, report: Say, form: str, rows: int | None) -> None:
    from mlpviz.run.trace import trace as make_trace

    moments = OutputSettings.among(job.settings).at_epoch
    names = PictureSettings.among(job.settings).neuron_names
    run = one_run(job)
    table = make_trace(
        run, at_epoch=moments[-1] if moments else None, neuron_names=names, rows=rows
    )
    report(getattr(table, form)())
    _raise_if(_was_interrupted(job, run))


def one_run(job: Job, rehearse: Callable[[Trainer], None] | None = None) -> Run:
    from mlpviz.training.train import train as train_network

    source = _only_source(job)
    if job.vary:
        raise MlpvizError("This recipe varies settings. Give it to mlpviz compare or mlpviz sweep.")
    if _is_run(job):
        return saved_run(source, job)
    data, settings = data_maker(source)(job.settings), job.part(TrainingSettings)
    if rehearse:
        rehearse(Trainer(data, **settings))
    run = train_network(data, quiet=job.quiet, **settings)
    is_poor = run.metrics.at(run.epochs[-1]).get("accuracy", 1) < _POOR_ACCURACY
    if is_poor and not run.stopped and not settings.keys() & {"hidden", "weights", "epochs"}:
        log.info(f"For a closer fit, try {option('hidden', [16, 16])} {option('epochs', 2000)}.")
    return run


def _is_run(job: Job) -> bool:
    return has_suffix(job.sources[0], ".npz")


def _was_interrupted(job: Job, run: Run) -> bool:
    """Just now, that is. A saved run that was once interrupted is an ordinary source."""
    return run.stopped == "interrupted" and not _is_run(job)


def _only_source(job: Job) -> str:
    if len(job.sources) > 1:
        raise MlpvizError("This takes one source. To draw several runs, use mlpviz compare.")
    return job.sources[0]


def _scene(subject: Any, job: Job, **changes: Any) -> "Scene":
    from mlpviz.scene.scene import Scene

    return Scene(subject, **(job.part(PictureSettings) | changes))


def _rehearse(untrained: Any, job: Job) -> None:
    """Compose the scene before training, so that a bad picture setting costs no wait."""
    _scene(untrained, job, node_maps=False)


def _raise_if(interrupted: bool) -> None:
    if interrupted:
        raise KeyboardInterrupt
