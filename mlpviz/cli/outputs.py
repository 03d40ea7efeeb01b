"""The files that a job writes: the checks that come before any work, and the writing."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations, count
from pathlib import Path
from typing import TYPE_CHECKING

from mlpviz.base import words
from mlpviz.base.checksums import has_checksum, with_checksum
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.files import (
    expanded,
    has_suffix,
    is_same_file,
    prepare,
    real,
    refuse_other_kind,
    write_bytes,
)
from mlpviz.base.settings import DECLARED, OutputSettings
from mlpviz.cli.bundle import bundle_files, check_bundle, write_bundle
from mlpviz.cli.bundle_pictures import bundle_pictures
from mlpviz.cli.job import Job
from mlpviz.cli.recipe import recipe_text
from mlpviz.cli.recipe_access import check_writes, naming_partial_writes, warn_if_out_of_reach
from mlpviz.network.network import check_weights_path
from mlpviz.planning.planner import Kind
from mlpviz.run.file import check_run_path
from mlpviz.run.run import Run

if TYPE_CHECKING:
    from mlpviz.export.film import SaveResult
    from mlpviz.scene.scene import Scene
    from mlpviz.scene.story.story import Story
    from mlpviz.scene.subjects import Subject

Echo = Callable[[str], object]
_FOR_STILLS = ("at_epoch", "transparent")
# For messages: what to call each kind of work, and a name for its film.
_OUTPUTS_OF = {
    Kind.RUN: ("A run", "film"),
    Kind.DATA: ("Data", "film"),
    Kind.WEIGHTS: ("A diagram of given weights", "film"),
    Kind.STEP: ("A step", "step"),
    Kind.COMPARISON: ("A comparison", "comparison"),
    Kind.SWEEP: ("A sweep", "sweep"),
    None: ("A story", "lesson"),
}


def film_paths(job: Job) -> list[str]:
    if not job.picture_paths:
        return []
    from mlpviz.export.save import is_film

    return list(filter(is_film, job.picture_paths))


def draws(job: Job) -> bool:
    return bool(job.picture_paths or job.bundle)


def settings_for(path: str, job: Job) -> OutputSettings:
    """The settings for one of the job's outputs.

    A film ignores the settings for stills if a still is written too. Otherwise it keeps them, so
    that they are refused.
    """
    moving = film_paths(job)
    if path not in moving:
        return replace(job.output, max_bytes=None) if moving or job.bundle else job.output
    has_stills = job.bundle or len(moving) < len(job.picture_paths)
    unused = [name for name in _FOR_STILLS if has_stills or not job.was_given(name)]
    if job.picture.morph:  # There it chooses the snapshot, for a film too.
        unused = [name for name in unused if name != "at_epoch"]
    return job.output.changed({name: DECLARED[name].default for name in unused})


def require_output(job: Job, example: str) -> None:
    if not job.outputs and not job.bundle:
        raise MlpvizError(f"Name the file to write, as in {option('output', example)}.")


def check(job: Job, kind: Kind | None) -> None:
    """Refuse the outputs that this kind of work cannot give. A story has no one kind."""
    name, example = _OUTPUTS_OF[kind]
    if kind is not Kind.SWEEP:  # Its table is a result by itself.
        require_output(job, f"{example}.mp4")
    if job.bundle and kind in (None, Kind.STEP):
        raise MlpvizError(
            f"{name} cannot be saved as a bundle. Use {option('output', f'{example}.html')}."
        )
    if job.record_paths and kind not in (Kind.RUN, Kind.DATA):
        raise MlpvizError(
            f"{name} cannot be saved as {job.record_paths[0]}, since that kind of file is for one "
            f"training. Save a picture, as in {option('output', f'{example}.png')}."
        )
    _check_targets(job)


def check_clashes(job: Job, others: Sequence[str] = ()) -> None:
    """No output may replace an input, or another output."""
    paths, inputs = [*job.outputs, *others, *bundle_files(job)], job.input_files
    for path in paths:
        if any(is_same_file(path, given) for given in inputs):
            raise MlpvizError(f"{path} is an input of this command. Choose another output name.")
    for first, second in combinations(paths, 2):
        if is_same_file(first, second):
            raise MlpvizError(f"This command would write {first} twice. Choose another name.")


def _check_targets(job: Job) -> None:
    """Refuse what could not be written. It creates the outputs' folders."""
    check_writes(job, _with_subtitles(job, job.outputs))
    check_clashes(job)
    if job.bundle:
        check_bundle(job, expanded(job.bundle))
    checks = [(path, settings_for(path, job)) for path in job.picture_paths]
    if job.bundle:
        checks += [(str(Path(job.bundle, n)), given) for n, given in bundle_pictures(job).items()]
    for path, output in checks:
        from mlpviz.scene.composition import pixel_size
        from mlpviz.scene.shown import check_output
        from mlpviz.scene.single import SQUARE

        job.picture.check_stills(output)
        size = pixel_size(job.picture.size or SQUARE, job.picture.pixel_ratio)
        is_bundled = path not in job.outputs  # A bundle looks after its own captions.
        left = replace(output, at_epoch=None) if job.picture.morph else output
        check_output(
            path, size, None, left, bool(job.chapters or job.picture.say) and not is_bundled
        )
    for path in (*job.record_paths, *bundle_files(job)):
        prepare(path)
    for path in job.record_paths:
        (check_run_path if has_suffix(path, ".npz") else check_weights_path)(path)


def _with_subtitles(job: Job, paths: Sequence[str]) -> list[str]:
    """The paths, and the subtitle files that are written beside them."""
    if not (job.chapters or job.picture.say):
        return list(paths)
    from mlpviz.export.subtitles import subtitles_beside

    return [*paths, *map(str, filter(None, map(subtitles_beside, paths)))]


def check_frames(job: Job, count: int) -> None:
    """Once it is known how many frames there can be, see that their numbered names are free."""
    for path in film_paths(job):
        from mlpviz.export.numbered import check_numbered, is_numbered

        if is_numbered(path):
            check_numbered(path, count)


def write_records(job: Job, run: Run, echo: Echo, interrupted: bool) -> None:
    for path in job.record_paths:
        path = _free_name(path) if interrupted else path
        check_writes(job, [path])  # A file may have appeared during the training.
        if has_suffix(path, ".npz"):
            run.save(path)
            held = words.count(len(run), "snapshot")
        else:
            check_weights_path(path)
            _write_with_checksum(path, run.require_weights("A weights file")[-1].to_json())
            held = f"the weights at {run.clock.text(run.epochs[-1])}"
        size = words.byte_size(expanded(path).stat().st_size)
        echo(f"Wrote {path}: {held}, {size}. Result: {run.result_text()}")


def write_pictures(job: Job, subject: "Subject", echo: Echo, interrupted: bool = False) -> None:
    from mlpviz.scene.scene import scene_of

    scene = scene_of(subject, job.picture, job.output.at_epoch)
    write_outputs(job, scene, echo, interrupted)
    if job.bundle:
        folder = _free_name(job.bundle) if interrupted else job.bundle
        write_bundle(job, subject, scene, expanded(folder))
        echo(
            f"Wrote the bundle {folder}: put it beside your post, and paste in one of its snippets"
        )


def write_outputs(job: Job, scene: "Scene | Story", echo: Echo, interrupted: bool = False) -> None:
    from mlpviz.export.subtitles import subtitles_beside
    from mlpviz.scene.shown import SceneOutput, layout_of, write_all

    layout = layout_of(scene)
    check_frames(job, len(layout.film))
    wanted = [
        SceneOutput(layout, _free_name(path) if interrupted else path, settings_for(path, job))
        for path in job.picture_paths
    ]
    paths = _with_subtitles(job, [str(output.path) for output in wanted])
    check_writes(job, paths)  # A file may have appeared during the training.
    with naming_partial_writes(job, paths):
        results = write_all(wanted)
    for (_, _, settings, _), written in zip(wanted, results, strict=True):
        result = layout.result(settings.at_epoch[-1] if settings.at_epoch else None)
        echo(closing_line(written) + (f". Result: {result}" if result else ""))
        if layout.film.cues and (subtitles := subtitles_beside(written.path)):
            echo(f"Wrote {subtitles}: {words.count(len(layout.film.cues), 'caption')}")


@contextmanager
def saving_recipe(job: Job, path: str | None, echo: Echo) -> Iterator[None]:
    """Write the job as a recipe, once it has proved to work."""
    if path is not None:
        if not has_suffix(path, ".toml"):
            raise MlpvizError(f"A recipe's name must end in .toml; got {path}.")
        check_clashes(job, [path])
        prepare(path)
        _refuse_edited_recipe(path)
    yield
    if path is not None:
        _refuse_edited_recipe(path)  # It may have been edited during the work.
        _write_with_checksum(path, recipe_text(job, real(path).parent))
        echo(f"Wrote {path}")
        warn_if_out_of_reach(job, path)


def _refuse_edited_recipe(path: str) -> None:
    kind = "a recipe exactly as mlpviz saved it"
    refuse_other_kind(path, kind, lambda existing: has_checksum(existing, ".toml"))


def _write_with_checksum(path: str, text: str) -> None:
    write_bytes(path, with_checksum(text.encode(errors="replace"), Path(path).suffix))


def closing_line(written: "SaveResult") -> str:
    facts = ["{}x{}".format(*written.size), words.byte_size(written.byte_count)]
    if written.seconds:
        facts.insert(0, f"{written.seconds:.1f} s")
    if written.frames > 1:
        is_pdf = has_suffix(str(written.path), ".pdf")
        facts.insert(0, words.count(written.frames, "page" if is_pdf else "frame"))
    return f"Wrote {written.path}: {', '.join(facts)}"


def _free_name(path: str) -> str:
    """Work that was cut short never replaces a file: it takes a free name beside it."""
    target = expanded(path)
    if target.is_dir():
        is_taken, target = any(target.iterdir()), target if target.stem else real(target)
    else:
        is_taken = target.exists() or "%" in target.name
    marks = (f"interrupted-{number}" if number > 1 else "interrupted" for number in count(1))
    candidates = (target.with_name(f"{target.stem}.{mark}{target.suffix}") for mark in marks)
    return str(next(free for free in candidates if not os.path.lexists(free))) if is_taken else path
