"""The files that a job will write, and the checks on them that come before any work."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.files import expanded, is_same_file, prepare
from mlpviz.base.settings import OutputSettings, PictureSettings
from mlpviz.jobs import bundle
from mlpviz.jobs.job import Job
from mlpviz.jobs.source import has_suffix
from mlpviz.network.weights_file import check_weights_path
from mlpviz.run.file import check_run_path

_FOR_STILLS = ("at_epoch", "transparent")


def is_record(path: str) -> bool:
    """A run file or a weights file, as against a picture."""
    return has_suffix(path, ".npz") or has_suffix(path, ".json")


def records(job: Job) -> list[str]:
    return list(filter(is_record, job.outputs))


def pictures(job: Job) -> list[str]:
    return [path for path in job.outputs if not is_record(path)]


def films(job: Job) -> list[str]:
    if not pictures(job):
        return []
    from mlpviz.export.save import is_film

    return list(filter(is_film, pictures(job)))


def draws(job: Job) -> bool:
    return bool(pictures(job) or job.bundle)


def settings_for(path: str, job: Job) -> dict[str, Any]:
    """Beside a still, a film leaves the settings for stills to it. Alone, it refuses them."""
    settings, moving = job.part(OutputSettings), films(job)
    if path not in moving:
        return settings | ({"max_bytes": None} if moving or job.bundle else {})
    has_stills = job.bundle or len(moving) < len(pictures(job))
    return settings | {name: None for name in _FOR_STILLS if has_stills or not job.insists_on(name)}


def require_output(job: Job, example: str) -> None:
    if not job.outputs and not job.bundle:
        raise MlpvizError(f"Say where the result goes, as in {option('output', example)}.")


def refuse_records(job: Job, reason: str) -> None:
    for path in records(job):
        raise MlpvizError(f"{path} would hold one run, and {reason}. Save a picture.")


def check_names(job: Job, others: Sequence[str] = ()) -> None:
    """No output may replace an input, or another output."""
    paths, inputs = [*job.outputs, *others, *bundle.new_files(job)], job.input_files
    for path in paths:
        if any(is_same_file(path, given) for given in inputs):
            raise MlpvizError(f"{path} is an input of this command. Choose another output name.")
    for first, second in combinations(paths, 2):
        if is_same_file(first, second):
            raise MlpvizError(f"This command would write {first} twice. Choose another name.")


def check_targets(job: Job) -> None:
    """Refuse what could not be written. It creates the outputs' folders."""
    check_names(job)
    if job.bundle:
        bundle.check_bundle(job, expanded(job.bundle))
    checks = [(path, settings_for(path, job)) for path in pictures(job)]
    if job.bundle:
        checks += [(str(Path(job.bundle, n)), given) for n, given in bundle.pictures(job).items()]
    picture = PictureSettings.among(job.settings)
    for path, given in checks:
        from mlpviz.scene.morph import has_no_epochs
        from mlpviz.scene.scene import check_output
        from mlpviz.scene.single import SQUARE

        output = OutputSettings.of(given)
        if picture.morph and output.at_epoch:
            raise has_no_epochs()
        check_output(path, picture.size or SQUARE, None, output)
    for path in (*records(job), *bundle.new_files(job)):
        prepare(path)
    for path in records(job):
        (check_run_path if has_suffix(path, ".npz") else check_weights_path)(path)


def check_frames(job: Job, count: int) -> None:
    """Once it is known how many frames there can be, see that their numbered names are free."""
    for path in films(job):
        from mlpviz.export.numbered import check_numbered, is_numbered

        if is_numbered(path):
            check_numbered(path, count)
