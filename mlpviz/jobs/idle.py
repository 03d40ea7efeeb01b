"""Warn of settings that this job has no use for, so that none is silently ignored."""

from collections.abc import Iterable

from mlpviz.base.errors import listing, option
from mlpviz.base.progress import log
from mlpviz.base.settings import (
    OutputSettings,
    PictureSettings,
    SweepSettings,
    TrainingSettings,
)
from mlpviz.jobs import targets
from mlpviz.jobs.job import Job
from mlpviz.jobs.source import has_suffix

_FOR_PICTURES = [n for n in PictureSettings.names() + OutputSettings.names() if n != "quiet"]
_FOR_FILMS = ("duration", "fps", "hold", "engine")
_FOR_PANELS = {
    "diagram": ("edge_labels", "node_maps"),
    "decision": ("lines",),
    "neurons": ("neurons",),
}
_FOR_DESCENT = ("optimizer", "lr", "batch_size", "weight_decay", "l1", "shuffle")


def warn_about_drawing(job: Job) -> None:
    if not targets.draws(job):
        _warn(job, _FOR_PICTURES, "no picture is written")
        return
    if not targets.films(job) and not job.bundle:
        _warn(job, _FOR_FILMS, "no film is written")
    picture = PictureSettings.among(job.settings)
    if picture.morph and not targets.records(job):
        _warn(job, ("every", "frames"), "a morph shows only the trained network")
    usual = "diagram" if has_suffix(job.sources[0], ".json") else "decision, neurons"
    drawn = "" if picture.morph else str(picture.panels or usual).lower()
    for panel, names in _FOR_PANELS.items():
        if panel not in drawn:
            _warn(job, names, f"no {panel} panel is drawn. Add {option('panels', [panel])}")


def warn_about_training(job: Job) -> None:
    given = job.settings.keys() | job.vary.keys()
    if "weights" in given and not given & {"epochs", "until_solved"}:
        reason = f"given weights are taken as they are. To train them, add {option('epochs', 100)}"
        _warn(job, (*_FOR_DESCENT, "every", "frames"), reason, job.vary.keys() & _FOR_DESCENT)


def warn_about_data_alone(job: Job) -> None:
    names = [name for name in TrainingSettings.names() if name != "seed"]
    _warn(job, names, f"{option('panels', ['data'])} draws no network")


def warn_about_sweeping(job: Job) -> None:
    _warn(job, SweepSettings.names(), "this is not a sweep. Add a number of seeds")


def _warn(job: Job, names: Iterable[str], reason: str, varied: Iterable[str] = ()) -> None:
    idle = [job.spelled(name) for name in names if job.insists_on(name)]
    idle += map(option, sorted(varied))
    if idle:
        log.warning(f"{listing(idle)} {'has' if len(idle) == 1 else 'have'} no effect: {reason}.")
