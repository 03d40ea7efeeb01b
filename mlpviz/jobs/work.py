"""The work behind each command. Each raises KeyboardInterrupt after saving what was cut short.

`say` takes the closing lines, and `report` a result, which is printed even when quiet.
"""

import json
from dataclasses import replace
from pathlib import Path

from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.settings import OutputSettings, PictureSettings, ReportSettings
from mlpviz.experiments.rehearsal import rehearse, untrained
from mlpviz.experiments.variants import distinct, variants
from mlpviz.jobs import idle, targets
from mlpviz.jobs.job import Job
from mlpviz.jobs.one_run import one_run, only_source
from mlpviz.jobs.outputs import Say, scene_of, write_pictures, write_records
from mlpviz.jobs.source import data_maker, has_suffix, saved_network, saved_runs
from mlpviz.training.train import most_snapshots
from mlpviz.training.trainer import Trainer


def render(job: Job, say: Say, report: Say | None = None) -> None:
    """Train if need be, then write every output. A recipe for an experiment runs as one."""
    if "seeds" in job.settings:
        return sweep(job, say, report or say)
    idle.warn_about_sweeping(job)
    if job.vary or len(job.sources) > 1:
        return compare(job, say)
    source = job.sources[0]
    targets.require_output(job, "film.mp4")
    if has_suffix(source, ".json"):
        _check(job, no_run="weights alone are not a run")
        return write_pictures(job, scene_of(saved_network(job), job), say)
    _check(job)
    is_data_alone = PictureSettings.among(job.settings).panels == ("data",)
    if is_data_alone and not targets.records(job) and not has_suffix(source, ".npz"):
        idle.warn_about_data_alone(job)
        return write_pictures(job, scene_of(data_maker(source)(job.settings), job), say)
    run, interrupted, advice = one_run(job, to_draw=targets.draws(job))
    say = say if job.quiet else _with_advice(say, advice())
    write_records(job, run, say, interrupted)
    if targets.draws(job):
        write_pictures(job, scene_of(run, job), say, interrupted)
    return _raise_if(interrupted)


def train(job: Job, say: Say) -> None:
    """Record only. A recipe's pictures are left for `render`."""
    if targets.pictures(job) and "output" not in job.inherited:
        raise MlpvizError("train writes run.npz or weights.json. For pictures, use mlpviz render.")
    job = replace(job, outputs=targets.records(job), bundle=None)
    targets.require_output(job, "run.npz")
    targets.check_targets(job)
    run, interrupted, advice = one_run(job)
    say = say if job.quiet else _with_advice(say, advice())
    write_records(job, run, say, interrupted)
    _raise_if(interrupted)


def compare(job: Job, say: Say) -> None:
    from mlpviz.experiments.compare import rivals, side_by_side, train_rivals
    from mlpviz.scene.comparison import check_run_count

    are_saved = len(job.sources) > 1 and all(has_suffix(s, ".npz") for s in job.sources)
    is_varied = len(job.sources) == 1 and bool(job.vary)
    if not (is_varied or (are_saved and not job.vary)):
        raise MlpvizError(
            "compare takes several run files, or one source and what to vary, as in "
            "--vary lr=0.001 --vary lr=0.005."
        )
    targets.require_output(job, "comparison.mp4")
    _check(job, no_run="this makes several")
    if are_saved:
        check_run_count(len(job.sources))
        names = distinct([Path(source).stem for source in job.sources])
        runs = dict(zip(names, saved_runs(job), strict=True))
        return write_pictures(job, scene_of(runs, job), say)
    trainers = rivals(data_maker(job.sources[0]), job.vary, job.settings)
    rehearse({name: untrained(t) for name, t in trainers.items()}, job.part(PictureSettings))
    _check_frames_of(job, list(trainers.values()))
    idle.warn_about_training(job)
    runs = train_rivals(trainers, job.quiet, job.at_epoch)
    cut_short = len(runs) < len(trainers) or any(r.stopped == "interrupted" for r in runs.values())
    write_pictures(job, scene_of(side_by_side(runs), job), say, cut_short)
    return _raise_if(cut_short)


def sweep(job: Job, say: Say, report: Say) -> None:
    from mlpviz.experiments.sweep import run_sweep

    _check(job, no_run="this makes several")
    idle.warn_about_training(job)
    picture = job.part(PictureSettings) if targets.draws(job) else None
    make_data = data_maker(only_source(job))
    if targets.films(job):
        _check_frames_of(
            job, [v.trainer(make_data, **job.settings | v.varied) for v in variants(job.vary, {})]
        )
    result = run_sweep(make_data, job.vary, job.settings, job.quiet, picture)
    as_json = ReportSettings.among(job.settings).json
    report(json.dumps(result, indent=2) if as_json else repr(result))
    if picture is not None and result.has_pictures:
        write_pictures(job, result.scene(**picture), say, result.interrupted)
    _raise_if(result.interrupted)


def trace(job: Job, report: Say) -> None:
    from mlpviz.run.trace import trace as make_trace

    moments = OutputSettings.among(job.settings).at_epoch or (None,)
    if len(moments) > 1 and "at_epoch" not in job.inherited:
        raise MlpvizError(f"A trace shows one snapshot. Give {option('at_epoch')} one epoch.")
    asked, picture = ReportSettings.among(job.settings), PictureSettings.among(job.settings)
    run, interrupted, _ = one_run(job)
    table = make_trace(
        run, at_epoch=moments[-1], neuron_names=picture.neuron_names, rows=asked.rows
    )
    report(getattr(table, asked.format)())
    _raise_if(interrupted)


def _check(job: Job, no_run: str = "") -> None:
    """`no_run` says why a run file cannot be among the outputs."""
    if no_run:
        targets.refuse_records(job, no_run)
    targets.check_targets(job)
    idle.warn_about_drawing(job)


def _check_frames_of(job: Job, trainers: list[Trainer]) -> None:
    """Runs share their snapshots' epochs, and each may add its own last one."""
    shared = max(map(most_snapshots, trainers))
    targets.check_frames(job, shared + len(trainers) - 1 + len(job.at_epoch))


def _with_advice(say: Say, advice: str) -> Say:
    """The advice follows the verdict in the first closing line."""
    endings = iter([f". {advice}"] if advice else [])
    return lambda line: say(line + next(endings, ""))


def _raise_if(interrupted: bool) -> None:
    if interrupted:
        raise KeyboardInterrupt
