"""Write a film in the format that its path names. Each file appears whole or not at all."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from mlpviz.base import limits
from mlpviz.base.checksums import add_checksum
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.files import PathLike, prepare, refuse_other_kind, replacing
from mlpviz.base.settings import OutputSettings
from mlpviz.export.encoding import GIF, MP4, NUMBERED, PLAYER, WEBM, WEBP, Encoding, Format
from mlpviz.export.film import EncodePlan, Film, SaveResult, check_pace, reporting
from mlpviz.export.html import Player, PlayerLayout, is_replaceable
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


def is_film(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (*FORMATS, SUBTITLES) or is_numbered(path)


def is_player(path: PathLike) -> bool:
    return FORMATS.get(Path(path).suffix.lower()) is PLAYER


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


class FilmFile:
    """One output while it is written. Leaving its `with` block removes any unfinished draft.

    The caller feeds its `encodings` until it `is_ready`, and then calls `finish`. Subtitles have no
    encoding, a player has one for each of its `player_layouts`, and other formats have one. A film
    that `keeps_size` gives up snapshots first, if bytes are short.
    """

    encodings: list[Encoding]

    def __init__(
        self,
        film: Film,
        path: PathLike,
        settings: OutputSettings,
        keeps_size: bool = False,
        player_layouts: Sequence[PlayerLayout] = (),
    ) -> None:
        self._path = path = Path(path)
        self._plan = plan = EncodePlan.best(film, settings)
        self._limit = limit = settings.max_bytes
        with ExitStack() as drafts:
            if _is_subtitles(path):
                self.encodings = []
            elif is_numbered(path):
                self.encodings = [Encoding(plan, NUMBERED, path, path)]
            elif is_player(path):
                self._draft = drafts.enter_context(replacing(path))
                folder = Path(drafts.enter_context(TemporaryDirectory()))
                is_page = not settings.fragment
                self._player = Player(plan, player_layouts, folder, path, limit, is_page)
                self.encodings = self._player.encodings
            else:
                draft = drafts.enter_context(replacing(path))
                self.encodings = [Encoding(plan, _format_of(path), draft, path, limit, keeps_size)]
            self._drafts = drafts.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._drafts.__exit__(*error)

    @property
    def is_ready(self) -> bool:
        return all(encoding.is_done for encoding in self.encodings)

    def finish(self, player_layouts: Sequence[PlayerLayout] = ()) -> SaveResult:
        """Move the file into place. A player needs the layouts that its videos came to show."""
        with self._drafts:
            result = self._completed(player_layouts)
        if subtitles := subtitles_beside(self._path):
            if self._plan.film.cues:
                write_subtitles(self._plan, subtitles)
            else:
                remove_stale(subtitles)
        return replace(result, path=self._path)

    def _completed(self, player_layouts: Sequence[PlayerLayout]) -> SaveResult:
        if _is_subtitles(self._path):
            return write_subtitles(self._plan, self._path)
        if is_player(self._path):
            result = self._player.write(self._draft, player_layouts)
            return replace(result, byte_count=add_checksum(self._draft, self._path.suffix))
        result = self.encodings[0].result
        if is_numbered(self._path) and self._limit:
            note = f"{option('max_bytes')} does not apply to numbered frames."
            return replace(result, notes=[note])
        return result


def _is_subtitles(path: PathLike) -> bool:
    return Path(path).suffix.lower() == SUBTITLES


def _format_of(path: PathLike) -> Format:
    if not is_film(path):
        raise unknown("film format", Path(path).suffix, FILM_SUFFIXES)
    return FORMATS.get(Path(path).suffix.lower(), NUMBERED)


def through_engine(film: Film, engine: str) -> Film:
    """The film with its frames carried by the engine that the settings name."""
    if engine != "celluloid":
        return film
    from mlpviz.export.celluloid_engine import through_camera

    return through_camera(film)
