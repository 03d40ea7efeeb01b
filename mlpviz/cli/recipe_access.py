"""What a recipe may read and write, since it may come from somebody else.

Only the paths that the recipe itself names are checked. A typed path is the user's own choice.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mlpviz.base.checksums import has_checksum
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.files import PathLike, expanded, is_file, real
from mlpviz.base.progress import log
from mlpviz.cli.job import Job

# Their writers replace only their own files, whoever names the path.
_CHECKED_BY_WRITER = (".npz", ".vtt")


def check_reads(job: Job) -> None:
    """Refuse the recipe's inputs that are out of its reach, and name the others to the user."""
    assert job.recipe
    names = list(dict.fromkeys(job.without(*_typed(job)).input_names))
    for name in names:
        _check_reach(job.recipe, name, "read", "copy the file beside the recipe")
    read = [
        "standard input" if name == "-" else _with_target(name)
        for name in names
        if name == "-" or os.path.lexists(expanded(name))
    ]
    if read:
        log.warning(f"{job.recipe} reads {', '.join(read)}.")


def check_writes(job: Job, paths: Iterable[PathLike]) -> None:
    """Refuse a recipe's outputs that are out of its reach, or would replace somebody's file."""
    if not job.recipe or "output" not in job.inherited:
        return
    instead = f"choose the output yourself with {option('output')}"
    if job.bundle:  # A bundle keeps checksums of the files inside it.
        _check_reach(job.recipe, job.bundle, "write", f"choose the folder with {option('bundle')}")
    for path in paths:
        # Numbered frames go into the folder, wherever a link of the pattern's own name leads.
        for place in (path, Path(path).parent):
            _check_reach(job.recipe, place, "write", instead)
        if is_file(path) and not _is_ours(path):
            raise MlpvizError(
                f"{job.recipe} would replace {_with_target(path)}, which mlpviz did not write or "
                f"which changed since. Move or delete that file, or {instead}."
            )


@contextmanager
def naming_partial_writes(job: Job, paths: Sequence[str]) -> Iterator[None]:
    """If one of a recipe's outputs fails, the others may be in place with no line about them."""
    try:
        yield
    except (MlpvizError, KeyboardInterrupt):
        if job.recipe and len(paths) > 1:
            log.warning(f"{job.recipe} may already have written some of: {', '.join(paths)}.")
        raise


def warn_if_out_of_reach(job: Job, recipe: PathLike) -> None:
    """For a recipe that is being saved, which could not be run from the same folder."""
    named = [*job.input_files, *job.outputs, *filter(None, [job.bundle])]
    for name in named:
        if name != str(job.recipe) and not _is_in_reach(recipe, name):
            log.warning(
                f"{name} is outside the working folder and the folder of {recipe}. "
                "Run that recipe from a folder that contains the file."
            )


def _typed(job: Job) -> set[str]:
    return (job.settings.keys() | job.vary.keys()) - job.inherited


def _is_in_reach(recipe: PathLike, path: PathLike) -> bool:
    return any(map(real(path).is_relative_to, (real(recipe).parent, real("."))))


def _check_reach(recipe: Path, path: PathLike, verb: str, remedy: str) -> None:
    if not _is_in_reach(recipe, path):
        raise MlpvizError(
            f"{recipe} would {verb} {real(path)}, which is outside both the recipe's folder and "
            f"the working folder. If you want that, run mlpviz in a folder that contains it, or "
            f"{remedy}."
        )


def _with_target(path: PathLike) -> str:
    """The name of a symbolic link does not say which file it stands for."""
    is_plain = real(path) == Path(os.path.abspath(expanded(path)))  # noqa: PTH100 (keeps links)
    return str(path) if is_plain else f"{path} (which is {real(path)})"


def _is_ours(path: PathLike) -> bool:
    suffix = Path(path).suffix.lower()
    try:
        if suffix in _CHECKED_BY_WRITER:
            return real(path).stat().st_size > 0  # The writers would replace an empty file.
        return has_checksum(real(path), suffix)
    except OSError:
        return False
