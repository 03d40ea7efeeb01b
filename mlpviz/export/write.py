"""Write a film in the format that its path names."""

from dataclasses import replace
from pathlib import Path

from mlpviz.base.errors import option, unknown
from mlpviz.base.files import PathLike, prepare, refuse_other_kind
from mlpviz.base.progress import log
from mlpviz.base.settings import OutputSettings
from mlpviz.export.faults import reporting
from mlpviz.export.film import Film
from mlpviz.export.formats import FORMATS, Format
from mlpviz.export.numbered import check_numbered, is_numbered, write_numbered
from mlpviz.export.page import is_page
from mlpviz.export.shoot import check_format, drawing, first_take, shoot
from mlpviz.export.written import Written

FILM_SUFFIXES = tuple(FORMATS)


def is_film(path: PathLike) -> bool:
    return Path(path).suffix.lower() in FORMATS or is_numbered(path)


def check_film(
    path: PathLike, size: tuple[int, int], frame_count: int | None, settings: OutputSettings
) -> None:
    """Refuse, before any long work, what could not be written. It creates the output's folder."""
    check_format(_format_of(path), size, frame_count, settings)
    prepare(path)
    if is_numbered(path):
        with reporting(path):
            check_numbered(path, frame_count or 1)
    elif Path(path).suffix.lower() == ".html":
        refuse_other_kind(path, "an mlpviz player", is_page)


def write_film(film: Film, path: PathLike, settings: OutputSettings) -> Written:
    """The file appears whole or not at all. Its notes are also logged as warnings."""
    check_film(path, film.size, len(film), settings)
    path = Path(path)
    if kind := _format_of(path):
        written = shoot(film, kind, path, settings)
    else:
        take = first_take(film, settings)
        with drawing(take, path, settings) as frames:
            written = write_numbered(take, frames, path)
        if settings.max_bytes:
            note = f"{option('max_bytes')} does not apply to numbered frames."
            written = replace(written, notes=[note])
    for note in written.notes:
        log.warning("%s: %s", path.name, note)
    return written


def _format_of(path: PathLike) -> Format | None:
    if not is_film(path):
        raise unknown("film format", Path(path).suffix, FILM_SUFFIXES)
    return FORMATS.get(Path(path).suffix.lower())
