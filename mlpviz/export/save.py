"""Write a film in the format that its path names, as many times as it takes to fit."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.files import (
    PathLike,
    move_into_place,
    new_draft,
    prepare,
    refuse_other_kind,
    replacing,
)
from mlpviz.base.progress import log, progress
from mlpviz.base.settings import OutputSettings
from mlpviz.export.animated import write_gif, write_webp
from mlpviz.export.film import FASTEST_PICTURE_RATE, EncodePlan, Film, SaveResult, Timing, reporting
from mlpviz.export.html import is_replaceable, write_fragment, write_page
from mlpviz.export.numbered import check_numbered, is_numbered, write_numbered
from mlpviz.export.size_limit import fit
from mlpviz.export.video import H264, VP9

_FEWEST_BYTES = 1_000  # A palette or a video's header alone takes most of this.


@dataclass(frozen=True)
class Format:
    """A film format: its writer, and what it can hold."""

    name: str
    write: Callable[[EncodePlan, Iterable[Array], Path], SaveResult]
    costs: tuple[float, ...]  # About how large the file is at each quality level.
    fastest_rate: int | None
    longest_side: int = 16_383
    most_bytes: int | None = None


_FASTEST_VIDEO_RATE = 240
_PLAYER_COSTS = (1, 0.66, 0.55)

FORMATS = {
    ".mp4": Format("MP4", H264.write, (1, 0.54, 0.36, 0.25), _FASTEST_VIDEO_RATE),
    ".webm": Format("WebM", VP9.write, (1, 0.72, 0.5, 0.34), _FASTEST_VIDEO_RATE),
    ".gif": Format("GIF", write_gif, (1, 0.8, 0.7), FASTEST_PICTURE_RATE, longest_side=65_535),
    ".webp": Format("WebP", write_webp, (1, 0.74, 0.65), FASTEST_PICTURE_RATE),
    # A browser holds the whole page in memory.
    ".html": Format("HTML", write_page, _PLAYER_COSTS, None, most_bytes=100_000_000),
}
FILM_SUFFIXES = tuple(FORMATS)
FRAGMENT = replace(FORMATS[".html"], write=write_fragment)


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
        refuse_other_kind(path, "an mlpviz player", is_replaceable)


def write_film(film: Film, path: PathLike, settings: OutputSettings) -> SaveResult:
    """The file appears whole or not at all. Its notes are also logged as warnings."""
    check_film(path, film.size, len(film), settings)
    path = Path(path)
    if kind := _format_of(path):
        result = encode(film, kind, path, settings)
    else:
        plan = first_plan(film, settings)
        with _drawn_frames(plan, path, settings) as frames:
            result = write_numbered(plan, frames, path)
        if settings.max_bytes:
            note = f"{option('max_bytes')} does not apply to numbered frames."
            result = replace(result, notes=[note])
    for note in result.notes:
        log.warning("%s: %s", path.name, note)
    return result


def _format_of(path: PathLike) -> Format | None:
    if not is_film(path):
        raise unknown("film format", Path(path).suffix, FILM_SUFFIXES)
    return FORMATS.get(Path(path).suffix.lower())


def check_format(
    kind: Format | None, size: tuple[int, int], frame_count: int | None, settings: OutputSettings
) -> None:
    """`kind` is None for numbered frames, which have no bounds of their own."""
    if settings.duration and settings.fps:
        raise MlpvizError(
            f"Give {option('duration')} or {option('fps')}, not both: each one fixes the other."
        )
    if frame_count == 0:
        raise MlpvizError("There are no frames to write. Record at least one snapshot.")
    limits.FRAMES.check(frame_count or 0)
    limits.PIXELS.check(size[0] * size[1])
    if kind is None:
        return
    side = limits.Limit(
        kind.longest_side, f"pixels on a side of {kind.name}", "Choose a smaller size."
    )
    side.check(max(size))
    if settings.max_bytes is not None and settings.max_bytes < _FEWEST_BYTES:
        raise MlpvizError(
            f"No film fits in {settings.max_bytes} bytes. "
            f"Give a unit, as in {option('max_bytes', '2MB')}."
        )


def first_plan(film: Film, settings: OutputSettings) -> EncodePlan:
    if settings.engine == "celluloid":
        from mlpviz.export.celluloid_engine import through_camera

        film = through_camera(film)
    return EncodePlan(film, Timing.of(len(film), settings), range(len(film)), film.size)


@contextmanager
def _drawn_frames(
    plan: EncodePlan, path: Path, settings: OutputSettings
) -> Iterator[Iterator[Array]]:
    """Yield the plan's frames, under a progress bar, and word any failure to write them."""
    with reporting(path), progress(path.name[-24:], len(plan), "frames", settings.quiet) as done:

        def counted() -> Iterator[Array]:
            for number, frame in enumerate(plan.frames(), 1):
                yield frame
                done(number)

        yield counted()


def encode(film: Film, kind: Format, path: Path, settings: OutputSettings) -> SaveResult:
    best = first_plan(film, settings)
    notes = []
    if kind.fastest_rate and best.rate > kind.fastest_rate and len(best) > 1:
        best = best.thinned(int(best.timing.seconds * kind.fastest_rate))
        notes.append(
            f"{kind.name} plays at most {kind.fastest_rate} frames a second, so it shows "
            f"{len(best):,} of {len(film):,} snapshots. Slow the film down to keep them all."
        )
    limit = settings.max_bytes or kind.most_bytes

    with replacing(path) as kept:

        def attempt(plan: EncodePlan, most_bytes: float) -> SaveResult:
            with _drawn_frames(plan, path, settings) as frames, _second_draft(kept) as draft:
                result = kind.write(plan, frames, draft)
                if result.byte_count <= most_bytes:
                    move_into_place(draft, kept)
                return result

        result = attempt(best, math.inf) if limit is None else fit(best, kind.costs, limit, attempt)
    return replace(result, path=path, notes=notes + result.notes)


@contextmanager
def _second_draft(kept: Path) -> Iterator[Path]:
    """A second draft, so that an attempt that is too large leaves the one that fitted."""
    draft = new_draft(kept)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def player_html(film: Film, settings: OutputSettings, max_bytes: int | None = None) -> str:
    """Self-contained ASCII, within both `max_bytes` and the settings' own limit.

    Nothing is logged: the player itself says so if snapshots had to be dropped.
    """
    limits = [limit for limit in (max_bytes, settings.max_bytes) if limit is not None]
    settings = replace(settings, max_bytes=min(limits, default=None))
    check_format(FRAGMENT, film.size, len(film), settings)
    with TemporaryDirectory() as folder:
        path = Path(folder, "player.html")
        encode(film, FRAGMENT, path, settings)
        return path.read_text(encoding="ascii")
