"""The recipe: a job as a TOML file, with paths relative to itself. See docs/recipes.md."""

import os
import re
import tomllib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from mlpviz.base import parsers
from mlpviz.base.errors import MlpvizError
from mlpviz.base.files import PathLike, as_text, expanded, is_file, read_bytes, real
from mlpviz.base.progress import log
from mlpviz.base.settings import PATH_SETTINGS
from mlpviz.jobs.job import GROUP_OF, Job, checked
from mlpviz.jobs.link import is_link
from mlpviz.jobs.recipe_keys import VERSION, job_from


def read_recipe(path: PathLike) -> Job:
    text = as_text(read_bytes(path)) or ""
    try:
        # Decimals stay as typed, as in a flag: the neuron 1.10 is not the neuron 1.1.
        table = tomllib.loads(text, parse_float=str)
        job = job_from(table)
    except MlpvizError as error:
        raise MlpvizError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise MlpvizError(
            f"{path} is not valid TOML: {error}. Lines look like lr = 0.01 or "
            'source = "data/birds.csv", with text in quotes.'
        ) from None
    folder = (real(path) if expanded(path).is_symlink() else expanded(path)).parent

    def beside(name: str) -> str:
        return name if name == "-" or expanded(name) != Path(name) else str(folder / name)

    def source(name: str) -> str:
        is_path = is_file(beside(name)) or any(mark in name for mark in "./")
        return beside(name) if is_path and not is_link(name) else name

    return replace(_relocated(job, source, beside, beside), recipe=Path(path))


def recipe_text(job: Job, folder: Path, public: bool = False) -> str:
    """For a recipe in `folder`. A `public` one names no folder outside the user's project."""
    folder = real(folder)

    def relative(name: str) -> str:
        # A file's own link is not followed: its name is the title of the data.
        place = real(name) if real(name).is_dir() else real(Path(name).parent) / Path(name).name
        return Path(os.path.relpath(place, folder)).as_posix()

    def read(name: str) -> str:
        if not is_file(name):
            return name
        if public and _gives_away_folders(real(Path(name).parent), folder):
            log.warning(f"To use the bundle's recipe, put a copy of {Path(name).name} beside it.")
            return Path(name).name
        return relative(name)

    job = _relocated(job, read, read, relative)
    fields = {
        "version": VERSION,
        "source": job.sources if len(job.sources) > 1 else job.sources[0],
        "output": job.outputs or None,
        "bundle": job.bundle,
        **{name: _tidy(name, job.settings[name]) for name in GROUP_OF if name in job.settings},
        "quiet": None,
        "vary": {name: [_tidy(name, v) for v in vs] for name, vs in job.vary.items()} or None,
    }
    text = tomli_w.dumps({key: value for key, value in fields.items() if value is not None})
    # Each list goes on one line. Text holds no raw line breaks, so only the layout can match.
    return re.sub(r"(?<=\[)\n +|,\n *(?=\])", "", re.sub(r",\n +(?=[^ \]])", ", ", text))


def _gives_away_folders(wanted: Path, start: Path) -> bool:
    """Whether the way from `start` names a folder, other than one inside the working folder."""
    here = Path.cwd()
    is_project = not real("~").parent.is_relative_to(here)
    is_inside = is_project and wanted.is_relative_to(here) and start.is_relative_to(here)
    return not (is_inside or start.is_relative_to(wanted) or wanted.is_relative_to(start))


def _relocated(
    job: Job,
    source: Callable[[str], str],
    read: Callable[[str], str],
    written: Callable[[str], str],
) -> Job:
    paths = {name: read(job.settings[name]) for name in PATH_SETTINGS if name in job.settings}
    varied = {name: list(map(read, job.vary[name])) for name in PATH_SETTINGS if name in job.vary}
    return Job(
        list(map(source, job.sources)),
        job.settings | paths,
        job.vary | varied,
        list(map(written, job.outputs)),
        job.bundle and written(job.bundle),
    )


def _tidy(name: str, value: Any) -> Any:
    """The checked value, in its plainest TOML form."""
    value = checked(name, value)
    if name == "size":
        named = {size: word for word, size in parsers.NAMED_SIZES.items()}
        return named.get(value, "{}x{}".format(*value))
    if name in ("at_epoch", "limits"):
        value = tuple(map(_plain, value))
    if name in ("activation", "plane", "at_epoch") and len(value) == 1 and "," not in str(value[0]):
        return value[0]
    return _plain(value)


def _plain(value: Any) -> Any:
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return int(value) if is_whole else value
