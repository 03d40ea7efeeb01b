"""The single run that a job stands for: read from its file, or trained now."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import PictureSettings, TrainingSettings
from mlpviz.experiments.rehearsal import rehearse, untrained
from mlpviz.jobs import idle, targets
from mlpviz.jobs.advice import advice
from mlpviz.jobs.job import Job
from mlpviz.jobs.source import data_maker, has_suffix, saved_runs
from mlpviz.run.run import Run
from mlpviz.training.train import most_snapshots, train
from mlpviz.training.trainer import Trainer


class Outcome(NamedTuple):
    run: Run
    interrupted: bool  # Just now. A saved run that was once interrupted is an ordinary source.
    advice: Callable[[], str] = str


def one_run(job: Job, to_draw: bool = False) -> Outcome:
    source = only_source(job)
    if job.vary:
        raise MlpvizError(
            f"This recipe varies {', '.join(job.vary)}. Give it to mlpviz compare or mlpviz sweep, "
            "or fix one value with a flag."
        )
    if has_suffix(source, ".npz"):
        return Outcome(saved_runs(job)[0], interrupted=False)
    make_data, settings = data_maker(source), job.part(TrainingSettings)
    data = make_data(job.settings)
    if to_draw:
        trainer = Trainer(data, **settings)
        trial = rehearse(untrained(trainer), job.part(PictureSettings))
        targets.check_frames(job, max(len(trial), most_snapshots(trainer) + len(job.at_epoch)))
    idle.warn_about_training(job)
    run = train(data, at_epoch=job.at_epoch or None, quiet=job.quiet, **settings)
    return Outcome(run, run.stopped == "interrupted", partial(advice, run, make_data, job.settings))


def only_source(job: Job) -> str:
    if len(job.sources) > 1:
        raise MlpvizError("This takes one source. To draw several runs, use mlpviz compare.")
    return job.sources[0]
