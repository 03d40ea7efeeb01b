"""Write films in the formats that their paths name. Each file appears whole or not at all."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mlpviz.base import limits
from mlpviz.base.checksums import add_checksum
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.files import PathLike, prepare, refuse_other_kind, replacing
from mlpviz.base.progress import log
from mlpviz.base.settings import OutputSettings
from mlpviz.export.encoding import GIF, MP4, NUMBERED, PLAYER, WEBM, WEBP, Encoding, Format, advance
from mlpviz.export.film import EncodePlan, Film, SaveResult, check_pace, reporting
from mlpviz.export.html import Player, is_replaceable
from mlpviz.export.numbered import check_numbered, is_numbered
from mlpviz.export.subtitles import (
    SUBTITLES,
    check_subtitles,
    remove_stale,
    subtitles_beside,
    write_subtitles,
)

_FEWEST_BYTES = 1_000  # A palette or a video's header alone takes most of this.
FORMATS = {".mp4": MP4, ".webm": WEBM, ".gif": GIF, ".webp": WEBP, ".html": PLAYER}
FILM_SUFFIXES = tuple(FORMATS)


class FilmOutput(NamedTuple):
    """A film to write. One that `keeps_size` gives up snapshots first, if bytes are short."""

    film: Film
    path: PathLike
    settings: OutputSettings
    keeps_size: bool = False


def is_film(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (*FORMATS, SUBTITLES) or is_numbered(path)


def check_film(
    path: PathLike,
    size: tuple[int, int],
    frame_count: int | None,
    settings: OutputSettings,
    has_cues: bool = False,
) -> None:
    """Refuse, before any long work, what could not be written. It creates the output's folder."""
    check_pace(settings)
    if frame_count == 0:
        raise MlpvizError("There are no frames to write. Record at least one snapshot.")
    limits.FRAMES.check(frame_count or 0)
    if _is_subtitles(path):
        check_subtitles(path, has_cues)
        return
    kind = _format_of(path)
    limits.PIXELS.check(size[0] * size[1])
    remedy = "Choose a smaller size."
    limits.Limit(kind.longest_side, f"pixels on a side of {kind.name}", remedy).check(max(size))
    if kind is not NUMBERED and (settings.max_bytes or _FEWEST_BYTES) < _FEWEST_BYTES:
        raise MlpvizError(
            f"No film fits in {settings.max_bytes} bytes. "
            f"Give a unit, as in {option('max_bytes', '2MB')}."
        )
    prepare(path)
    if has_cues and (subtitles := subtitles_beside(path)):
        check_subtitles(subtitles)
    if kind is NUMBERED:
        with reporting(path):
            check_numbered(path, frame_count or 1)
    elif kind is PLAYER:
        refuse_other_kind(path, "an mlpviz player", is_replaceable)


def write_films(outputs: Sequence[FilmOutput], says_changes: bool = True) -> list[SaveResult]:
    """Outputs of one layout share one drawing. Their notes are also logged as warnings."""
    for film, path, settings, _ in outputs:
        check_film(path, film.size, len(film), settings, bool(film.cues))
    carried = {film: _through_engine(film, settings) for film, _, settings, _ in outputs}
    with ExitStack() as drafts:
        jobs = [_Saving(output._replace(film=carried[output.film]), drafts) for output in outputs]
        pending = jobs
        while pending:
            encodings = [encoding for job in pending for encoding in job.encodings]
            advance(encodings, all(output.settings.quiet for output in outputs))
            # A file that cannot move into place must not cost the others theirs.
            with ExitStack() as finishing:
                for job in pending:
                    if job.is_ready:
                        finishing.callback(job.finish)
            pending = [job for job in pending if not job.is_ready]
    for job in jobs if says_changes else ():
        for note in job.result.notes:
            log.warning("%s: %s", job.result.path.name, note)
    return [job.result for job in jobs]


def player_html(film: Film, max_bytes: int | None = None) -> str:
    """A fragment for a notebook. It says itself if snapshots had to be dropped."""
    with TemporaryDirectory() as folder:
        path, settings = (
            Path(folder, "player.html"),
            OutputSettings(max_bytes=max_bytes, fragment=True),
        )
        write_films([FilmOutput(film, path, settings)], says_changes=False)
        return path.read_text(encoding="ascii")


class _Saving:
    """One output while it is written. Its drafts last until it is finished, or `drafts` closes."""

    result: SaveResult
    encodings: list[Encoding]

    def __init__(self, output: FilmOutput, drafts: ExitStack) -> None:
        film, _, settings, keeps_size = output
        self._path = path = Path(output.path)
        self._plan = plan = EncodePlan.best(film, settings)
        self._drafts = drafts.enter_context(ExitStack())
        self._complete: Callable[[], SaveResult] = lambda: self.encodings[0].result
        if _is_subtitles(path):
            self.encodings, self._complete = [], lambda: write_subtitles(plan, path)
            return
        kind = _format_of(path)
        if kind is NUMBERED:
            self.encodings = [Encoding(plan, kind, path, path)]
            notes = [f"{option('max_bytes')} does not apply to numbered frames."]
            if settings.max_bytes:
                self._complete = lambda: replace(self.encodings[0].result, notes=notes)
            return
        draft = self._drafts.enter_context(replacing(path))
        if kind is PLAYER:
            folder = Path(self._drafts.enter_context(TemporaryDirectory()))
            player = Player(plan, folder, path, settings.max_bytes, not settings.fragment)
            self.encodings = player.encodings
            self._complete = lambda: replace(
                player.write(draft), byte_count=add_checksum(draft, path.suffix)
            )
        else:
            self.encodings = [Encoding(plan, kind, draft, path, settings.max_bytes, keeps_size)]

    @property
    def is_ready(self) -> bool:
        return all(encoding.is_done for encoding in self.encodings)

    def finish(self) -> None:
        with self._drafts:
            self.result = replace(self._complete(), path=self._path)
        if subtitles := subtitles_beside(self._path):
            if self._plan.film.cues:
                write_subtitles(self._plan, subtitles)
            else:
                remove_stale(subtitles)


def _is_subtitles(path: PathLike) -> bool:
    return Path(path).suffix.lower() == SUBTITLES


def _format_of(path: PathLike) -> Format:
    if not is_film(path):
        raise unknown("film format", Path(path).suffix, FILM_SUFFIXES)
    return FORMATS.get(Path(path).suffix.lower(), NUMBERED)


def _through_engine(film: Film, settings: OutputSettings) -> Film:
    if settings.engine != "celluloid":
        return film
    from mlpviz.export.celluloid_engine import through_camera

    return through_camera(film)
