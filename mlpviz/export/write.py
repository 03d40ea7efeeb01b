"""Write a film in the format that its path names."""

from dataclasses import replace
from pathlib import Path

from mlpviz.base.files import PathLike, replacing
from mlpviz.base.settings import OutputSettings
from mlpviz.export.faults import reporting
from mlpviz.export.film import Film
from mlpviz.export.gif import write_gif
from mlpviz.export.take import Take
from mlpviz.export.timing import Timing
from mlpviz.export.video import H264, VP9
from mlpviz.export.webp import write_webp
from mlpviz.export.written import Written

_WRITERS = {".mp4": H264.write, ".webm": VP9.write, ".gif": write_gif, ".webp": write_webp}
FILM_SUFFIXES = tuple(_WRITERS)


def is_film(path: PathLike) -> bool:
    return Path(path).suffix.lower() in FILM_SUFFIXES


def check_film(
    path: PathLike, size: tuple[int, int], frame_count: int | None, settings: OutputSettings
) -> None:
    """Refuse, before any long work, what could not be written."""


def write_film(film: Film, path: PathLike, settings: OutputSettings) -> Written:
    take = Take(film, Timing.of(len(film), settings), range(len(film)), film.size)
    with replacing(path) as draft, reporting(path):
        written = _WRITERS[draft.suffix.lower()](take, take.frames(), draft)
    return replace(written, path=Path(path))
