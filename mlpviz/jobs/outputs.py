"""Check a job's outputs before the work, and write them after it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.files import prepare
from mlpviz.base.settings import OutputSettings, PictureSettings
from mlpviz.jobs.job import Job
from mlpviz.jobs.recipe import write_recipe
from mlpviz.jobs.source import has_suffix
from mlpviz.run.run import Run

if TYPE_CHECKING:
    from mlpviz.export.written import Written
    from mlpviz.scene.scene import Scene

Say = Callable[[str], object]
_FOR_STILLS = ("at_epoch", "transparent")


def is_record(path: str) -> bool:
    """A run file or a weights file, as against a picture."""
    return has_suffix(path, ".npz") or has_suffix(path, ".json")


def pictures(job: Job) -> list[str]:
    return [path for path in job.outputs if not is_record(path)]


def protect_inputs(job: Job, paths: list[str]) -> None:
    for path in paths:
        target = Path(path).expanduser()
        if target.exists() and any(target.samefile(given) for given in job.input_files):
            raise MlpvizError(f"{path} is an input of this command. Choose another output name.")


def check_outputs(job: Job, frames: int | None, one_run: bool = True) -> None:
    protect_inputs(job, job.outputs)
    for path in filter(is_record, job.outputs):
        if not one_run:
            raise MlpvizError(f"{path} would hold one run, and this makes several. Save a picture.")
        prepare(path)
    if job.bundle:
        prepare(Path(job.bundle, "film.mp4"))
    for path in pictures(job):
        from mlpviz.scene.scene import check_output
        from mlpviz.scene.single import SQUARE

        size = PictureSettings.among(job.settings).size or SQUARE
        check_output(path, size, frames, OutputSettings.of(_settings_for(path, job)))


def write_records(job: Job, run: Run, say: Say, interrupted: bool) -> None:
    for path in filter(is_record, job.outputs):
        path = _sparing(path) if interrupted else path
        if has_suffix(path, ".npz"):
            run.save(path)
            held = words.count(len(run), "snapshot")
        else:
            run.weighted("A weights file")[-1].save(path)
            held = f"the weights at epoch {words.epoch_text(run.epochs[-1])}"
        size = words.byte_size(Path(path).expanduser().stat().st_size)
        say(f"Wrote {path}: {held}, {size}; {run.score_text()}")


def write_pictures(job: Job, scene: "Scene", say: Say, interrupted: bool = False) -> None:
    for path in pictures(job):
        written = scene.save(_sparing(path) if interrupted else path, **_settings_for(path, job))
        at_epoch = OutputSettings.of(_settings_for(path, job)).at_epoch
        say(
            "; ".join(
                filter(
                    None, [closing_line(written), scene.result(at_epoch[-1] if at_epoch else None)]
                )
            )
        )
    if job.bundle:
        from mlpviz.jobs.bundle import write_bundle

        folder = _sparing(job.bundle) if interrupted else job.bundle
        write_bundle(job, scene, Path(folder).expanduser())
        say(f"Wrote the bundle {folder}: paste snippet.md or snippet.html into your post")


@contextmanager
def saving_recipe(job: Job, path: str | None, say: Say) -> Iterator[None]:
    """Write the job as a recipe, once it has proved to work."""
    if path is not None:
        if not has_suffix(path, ".toml"):
            raise MlpvizError(f"A recipe's name ends in .toml; got {path}.")
        protect_inputs(job, [path])
        prepare(path)
    yield
    if path is not None:
        write_recipe(job, path)
        say(f"Wrote {path}")


def closing_line(written: "Written") -> str:
    facts = ["{}x{}".format(*written.size), words.byte_size(written.byte_count)]
    if written.seconds:
        facts.insert(0, f"{written.seconds:.1f} s")
    if written.frames > 1:
        facts.insert(0, words.count(written.frames, "frame"))
    return f"Wrote {written.path}: {', '.join(facts)}"


def _settings_for(path: str, job: Job) -> dict[str, Any]:
    """Beside a still, a film leaves the settings for stills to it. Alone, it refuses them."""
    from mlpviz.export.write import is_film

    settings = job.part(OutputSettings)
    films = [picture for picture in pictures(job) if is_film(picture)]
    if path in films and (job.bundle or len(films) < len(pictures(job))):
        return {name: value for name, value in settings.items() if name not in _FOR_STILLS}
    return settings | ({"max_bytes": None} if films and path not in films else {})


def _sparing(path: str) -> str:
    """Work that was cut short never replaces a file: it takes a free name beside it."""
    target = Path(path).expanduser()
    marks = (f"interrupted{f'-{number}' * (number > 1)}" for number in count(1))
    candidates = (target.with_name(f"{target.stem}.{mark}{target.suffix}") for mark in marks)
    if not target.exists() and "%" not in target.name:
        return path
    return str(next(candidate for candidate in candidates if not candidate.exists()))


def require_output(job: Job, example: str) -> None:
    if not job.outputs and not job.bundle:
        raise MlpvizError(f"Say where the result goes, as in {option('output', example)}.")
