"""Draw a film into one format's writer, as many times as it takes to fit."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.files import move_into_place, new_draft, replacing
from mlpviz.base.progress import progress
from mlpviz.base.settings import OutputSettings
from mlpviz.export.faults import reporting
from mlpviz.export.film import Film
from mlpviz.export.fitting import fit
from mlpviz.export.formats import Format
from mlpviz.export.take import Take
from mlpviz.export.timing import Timing
from mlpviz.export.written import Written

_FEWEST_BYTES = 1_000  # A palette or a video's header alone takes most of this.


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


def first_take(film: Film, settings: OutputSettings) -> Take:
    if settings.engine == "celluloid":
        from mlpviz.export.camera import through_camera

        film = through_camera(film)
    return Take(film, Timing.of(len(film), settings), range(len(film)), film.size)


@contextmanager
def drawing(take: Take, path: Path, settings: OutputSettings) -> Iterator[Iterator[Array]]:
    """Yield the take's frames, under a progress bar, and word any failure to write them."""
    with reporting(path), progress(path.name[-24:], len(take), "frames", settings.quiet) as done:

        def counted() -> Iterator[Array]:
            for number, frame in enumerate(take.frames(), 1):
                yield frame
                done(number)

        yield counted()


def shoot(film: Film, kind: Format, path: Path, settings: OutputSettings) -> Written:
    best = first_take(film, settings)
    notes = []
    if kind.fastest_rate and best.rate > kind.fastest_rate and len(best) > 1:
        best = best.thinned(int(best.timing.seconds * kind.fastest_rate))
        notes.append(
            f"{kind.name} plays at most {kind.fastest_rate} frames a second, so it shows "
            f"{len(best):,} of {len(film):,} snapshots. Slow the film down to keep them all."
        )
    limit = settings.max_bytes or kind.most_bytes

    with replacing(path) as kept:

        def attempt(take: Take, most_bytes: float) -> Written:
            with drawing(take, path, settings) as frames, _beside(kept) as draft:
                written = kind.write(take, frames, draft)
                if written.byte_count <= most_bytes:
                    move_into_place(draft, kept)
                return written

        written = (
            attempt(best, math.inf) if limit is None else fit(best, kind.costs, limit, attempt)
        )
    return replace(written, path=path, notes=notes + written.notes)


@contextmanager
def _beside(kept: Path) -> Iterator[Path]:
    """A second draft, so that an attempt that is too large leaves the one that fitted."""
    draft = new_draft(kept)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)
