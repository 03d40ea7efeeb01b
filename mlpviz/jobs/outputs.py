"""Write a job's outputs, and say what was written."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING, Any

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError
from mlpviz.base.files import expanded, prepare, real, refuse_other_kind, write_text
from mlpviz.base.settings import OutputSettings, PictureSettings
from mlpviz.jobs import targets
from mlpviz.jobs.bundle import write_bundle
from mlpviz.jobs.job import Job
from mlpviz.jobs.recipe import read_recipe, recipe_text
from mlpviz.jobs.source import has_suffix
from mlpviz.run.run import Run

if TYPE_CHECKING:
    from mlpviz.export.film import SaveResult
    from mlpviz.scene.scene import Scene

Say = Callable[[str], object]


def scene_of(subject: Any, job: Job) -> "Scene":
    from mlpviz.scene.scene import Scene

    return Scene(subject, **job.part(PictureSettings))


def write_records(job: Job, run: Run, say: Say, interrupted: bool) -> None:
    for path in targets.records(job):
        path = _sparing(path) if interrupted else path
        if has_suffix(path, ".npz"):
            run.save(path)
            held = words.count(len(run), "snapshot")
        else:
            run.weighted("A weights file")[-1].save(path)
            held = f"the weights at epoch {words.epoch_text(run.epochs[-1])}"
        size = words.byte_size(expanded(path).stat().st_size)
        say(f"Wrote {path}: {held}, {size}; {run.result_text()}")


def write_pictures(job: Job, scene: "Scene", say: Say, interrupted: bool = False) -> None:
    targets.check_frames(job, len(scene))
    for path in targets.pictures(job):
        settings = targets.settings_for(path, job)
        written = scene.save(_sparing(path) if interrupted else path, **settings)
        moments = OutputSettings.of(settings).at_epoch
        result = scene.result(moments[-1] if moments else None)
        say(closing_line(written) + (f"; {result}" if result else ""))
    if job.bundle:
        folder = _sparing(job.bundle) if interrupted else job.bundle
        write_bundle(job, scene, expanded(folder))
        say(f"Wrote the bundle {folder}: paste snippet.md or snippet.html into a post beside it")


@contextmanager
def saving_recipe(job: Job, path: str | None, say: Say) -> Iterator[None]:
    """Write the job as a recipe, once it has proved to work."""
    if path is not None:
        if not has_suffix(path, ".toml"):
            raise MlpvizError(f"A recipe's name ends in .toml; got {path}.")
        targets.check_names(job, [path])
        prepare(path)
        refuse_other_kind(path, "a recipe", lambda existing: bool(read_recipe(existing)))
    yield
    if path is not None:
        write_text(path, recipe_text(job, real(path).parent))
        say(f"Wrote {path}")


def closing_line(written: "SaveResult") -> str:
    facts = ["{}x{}".format(*written.size), words.byte_size(written.byte_count)]
    if written.seconds:
        facts.insert(0, f"{written.seconds:.1f} s")
    if written.frames > 1:
        facts.insert(0, words.count(written.frames, "frame"))
    return f"Wrote {written.path}: {', '.join(facts)}"


def _sparing(path: str) -> str:
    """Work that was cut short never replaces a file: it takes a free name beside it."""
    target = expanded(path)
    if target.is_dir():
        is_taken, target = any(target.iterdir()), target if target.stem else real(target)
    else:
        is_taken = target.exists() or "%" in target.name
    marks = (f"interrupted{f'-{number}' * (number > 1)}" for number in count(1))
    candidates = (target.with_name(f"{target.stem}.{mark}{target.suffix}") for mark in marks)
    return str(next(free for free in candidates if not free.exists())) if is_taken else path
