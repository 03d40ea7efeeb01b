"""The recipe: a job as a TOML file, with paths relative to itself. See docs/recipes.md."""

import os
import tomllib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from mlpviz.base import parsers
from mlpviz.base.errors import MlpvizError, unknown
from mlpviz.base.files import PathLike, read_bytes, write_text
from mlpviz.base.progress import log
from mlpviz.jobs.job import GROUPS, PATH_SETTINGS, Job, is_file
from mlpviz.jobs.link import is_link

VERSION = 1
_SETTINGS = {name: group for group in GROUPS for name in group.names()}
_KEYS = ["version", "source", "output", "bundle", "vary", *_SETTINGS]


def read_recipe(path: PathLike) -> Job:
    content = read_bytes(path)
    try:
        job = _parse(tomllib.loads(content.decode("utf-8-sig")))
    except MlpvizError as error:
        raise MlpvizError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise MlpvizError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    folder = Path(path).expanduser().parent

    def beside(name: str) -> str:
        return name if name.startswith("~") or name == "-" else str(folder / name)

    def source(name: str) -> str:
        is_path = is_file(beside(name)) or any(mark in name for mark in "./")
        return beside(name) if is_path and not is_link(name) else name

    return replace(_relocated(job, source, beside, beside), recipe=Path(path))


def write_recipe(job: Job, path: PathLike, public: bool = False) -> None:
    """A `public` recipe names no folder outside the one that the user works in."""
    folder = Path(path).expanduser().resolve().parent

    def relative(name: str) -> str:
        return Path(os.path.relpath(Path(name).expanduser().resolve(), folder)).as_posix()

    def read(name: str) -> str:
        if not is_file(name):
            return name
        way = relative(name)
        is_near = Path(name).expanduser().resolve().is_relative_to(Path.cwd())
        if public and not is_near and set(Path(way).parent.parts) - {".."}:
            log.warning(f"To use {path}, put a copy of {Path(name).name} beside it.")
            return Path(name).name
        return way

    job = _relocated(job, read, read, relative)
    fields = {
        "version": VERSION,
        "source": job.sources if len(job.sources) > 1 else job.sources[0],
        "output": job.outputs or None,
        "bundle": job.bundle,
        **{name: _tidy(name, job.settings[name]) for name in _SETTINGS if name in job.settings},
        "quiet": None,
        "vary": {name: [_tidy(name, v) for v in vs] for name, vs in job.vary.items()} or None,
    }
    write_text(path, tomli_w.dumps({k: v for k, v in fields.items() if v is not None}))


def _parse(table: dict[str, Any]) -> Job:
    fields = _named(table, _KEYS, "key")
    version = fields.pop("version", VERSION)
    if version != VERSION:
        raise MlpvizError(
            f"This mlpviz reads version {VERSION} recipes, not {version!r}. Upgrade mlpviz."
        )
    sources, outputs, bundles = (_texts(fields, key) for key in ("source", "output", "bundle"))
    if not sources:
        raise MlpvizError('The recipe names no source. Add a line such as source = "moons".')
    vary = fields.pop("vary", {})
    if not isinstance(vary, dict) or not all(isinstance(v, list) for v in vary.values()):
        raise MlpvizError("vary must hold a list for each setting, as in vary.lr = [0.01, 0.1].")
    vary = _named(vary, list(_SETTINGS), "setting to vary")
    for name in PATH_SETTINGS:
        if not all(isinstance(v, str) for v in (fields.get(name, ""), *vary.get(name, ()))):
            raise MlpvizError(f"{name} must be a file's path, in quotes.")
    job = Job(sources, fields, vary, outputs, bundles[0] if bundles else None)
    job.check()
    return job


def _named(table: dict[str, Any], known: list[str], kind: str) -> dict[str, Any]:
    """Keys may be spelled as flags are, with hyphens."""
    fields = {key.lower().replace("-", "_"): value for key, value in table.items()}
    for key in fields:
        if key not in known:
            raise unknown(kind, key, known)
    return fields


def _texts(fields: dict[str, Any], key: str) -> list[str]:
    given = fields.pop(key, [])
    texts = given if isinstance(given, list) else [given]
    if not all(isinstance(text, str) and text and "\0" not in text for text in texts):
        raise MlpvizError(f"{key} must be text in quotes, or a list of such; got {given!r}.")
    return texts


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
    value = getattr(_SETTINGS[name].of({name: value}), name)
    if name == "size":
        named = {size: word for word, size in parsers.NAMED_SIZES.items()}
        return named.get(value, "{}x{}".format(*value))
    if name in ("activation", "plane", "at_epoch") and len(value) == 1 and "," not in str(value[0]):
        value = value[0]
    return (
        int(value)
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15
        else value
    )
