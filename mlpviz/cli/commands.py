"""What each command does. Each raises KeyboardInterrupt after saving work that was cut short.

`echo` takes the closing lines, and `report` a result, which is printed even when quiet.
"""

import json
from dataclasses import replace

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.progress import log
from mlpviz.cli import outputs, unused_settings
from mlpviz.cli.chapters import chapters_of, naming, story_of
from mlpviz.cli.job import Job
from mlpviz.cli.outputs import Echo
from mlpviz.cli.recipe import read_recipe
from mlpviz.experiments.sweep import Sweep
from mlpviz.planning.planner import Kind, Outcome, Planner, Work, kind_of
from mlpviz.run.run import Run


def render(job: Job, echo: Echo, report: Echo, kind: Kind | None = None) -> None:
    """Check everything, then train, and only then write. A plain job is a story of one chapter.

    `kind` is for a command that does only one kind of work.
    """
    chapters = chapters_of(job)
    kinds = [kind or kind_of(chapter) for chapter in chapters]
    drawn = job if job.chapters else chapters[0].for_outputs
    outputs.check(drawn, None if job.chapters else kinds[0])
    planner, works = Planner(job.output.quiet), list[Work]()
    for number, (chapter, own_kind) in enumerate(zip(chapters, kinds, strict=True), 1):
        with naming(chapter, number):
            works.append(planner.plan(chapter, outputs.draws(job), own_kind))
            unused_settings.warn(chapter, own_kind)
    outputs.check_frames(drawn, max(work.most_frames for work in works))

    outcomes = []
    for number, (chapter, work) in enumerate(zip(chapters, works, strict=True), 1):
        with naming(chapter, number):
            outcomes.append(work.carry_out())
        if job.chapters and outcomes[-1].interruption:  # A story is written whole or not at all.
            raise KeyboardInterrupt

    if job.chapters:
        outputs.write_outputs(job, story_of(job, chapters, outcomes), echo)
    else:
        job.chosen.update(works[0].chosen)
        _write_alone(drawn, works[0], outcomes[0], echo, report)


def train(job: Job, echo: Echo, report: Echo) -> None:
    """Record only. A recipe's pictures are left for `render`."""
    _refuse_story(job)
    if job.picture_paths and "output" not in job.inherited:
        raise MlpvizError("train writes run.npz or weights.json. For pictures, use mlpviz render.")
    job = replace(job, outputs=job.record_paths, bundle=None)
    outputs.require_output(job, "run.npz")
    render(job, echo, report, Kind.RUN)


def compare(job: Job, echo: Echo, report: Echo) -> None:
    _refuse_story(job)
    render(job, echo, report, Kind.COMPARISON)


def sweep(job: Job, echo: Echo, report: Echo) -> None:
    _refuse_story(job)
    render(job, echo, report, Kind.SWEEP)


def step(job: Job, echo: Echo, report: Echo) -> None:
    _refuse_story(job)
    is_own = read_recipe(job.recipe).is_step if job.recipe else not job.inherited
    if not is_own:  # Its rate and its outputs were not meant for a step.
        raise MlpvizError(
            "This source describes a training, not a step. First run mlpviz train SOURCE -o "
            "run.npz, and then mlpviz step run.npz."
        )
    render(job, echo, report)


def trace(job: Job, echo: Echo, report: Echo) -> None:
    from mlpviz.run.trace import trace as make_trace

    moments = job.output.at_epoch or (None,)
    if len(moments) > 1 and "at_epoch" not in job.inherited:
        raise MlpvizError(f"A trace shows one snapshot. Give {option('at_epoch')} one epoch.")
    run, interrupted = one_run(job)
    names, rows = job.picture.neuron_names, job.report.rows
    table = make_trace(run, at_epoch=moments[-1], neuron_names=names, rows=rows)
    report(getattr(table, job.report.format)())
    if interrupted:
        raise KeyboardInterrupt


def one_run(job: Job, planner: Planner | None = None) -> tuple[Run, bool]:
    """The run of a command that draws no figure, and whether Ctrl-C cut its training short."""
    _refuse_story(job)
    work = (planner or Planner(job.output.quiet)).plan(job, False, Kind.RUN)
    job.chosen.update(work.chosen)
    unused_settings.warn_about_training(job)
    outcome = work.carry_out()
    if outcome.interruption:
        log.warning(outcome.interruption)
    assert isinstance(outcome.result, Run)
    return outcome.result, bool(outcome.interruption)


def _write_alone(job: Job, work: Work, outcome: Outcome, echo: Echo, report: Echo) -> None:
    """Write the outputs of a job that has no chapters."""
    result, interrupted = outcome.result, bool(outcome.interruption)
    if interrupted:
        log.warning(outcome.interruption)
    if isinstance(result, Sweep):
        report(json.dumps(result, indent=2) if job.report.json else repr(result))
    if isinstance(result, Run):
        if work.is_trained and not job.output.quiet and not job.vary:
            said = [*(finding.message for finding in result.findings), *result.observations]
            echo = _with_first_ending(echo, said)
        outputs.write_records(job, result, echo, interrupted)
    if outputs.draws(job) and not (isinstance(result, Sweep) and not result.has_pictures):
        outputs.write_pictures(job, outcome.subject, echo, interrupted)
    if interrupted:
        raise KeyboardInterrupt


def _with_first_ending(echo: Echo, sentences: list[str]) -> Echo:
    """Add sentences to the first line that is printed, where they follow the verdict."""
    endings = iter([sentences])
    return lambda line: echo(words.followed_by(line, next(endings, [])))


def _refuse_story(job: Job) -> None:
    if job.chapters:
        raise MlpvizError(
            "This recipe has chapters, so only mlpviz render can use it. For this command, give "
            "one source and its settings."
        )
