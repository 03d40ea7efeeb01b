"""What every writer shares: the film, its plan and the result."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.settings import OutputSettings
from mlpviz.export.timeline import ChapterMark, Cue, Pace, Timeline, whole_ticks

USUAL_SECONDS = 6
# Browsers slow a GIF's or WebP's delays under 20 ms down to 100 ms. No film is faster than this
# by default, so that every format shows every snapshot.
FASTEST_PICTURE_RATE = 50

Size = tuple[int, int]  # The width and the height.


class Tab(NamedTuple):
    """A part of the picture that looks like a tab. In a player, a press on it goes to `frame`."""

    title: str
    frame: int  # The last of its own frames.
    box: tuple[float, float, float, float]  # Its left, top, width and height, in CSS pixels.


@dataclass(frozen=True, eq=False)
class Film:
    """A finished sequence of frames of one size, with captions.

    `draw(positions)` yields those frames, in any order and as often as asked. A frame is a new,
    opaque, C-ordered (height, width, 4) uint8 array that the caller may keep. `colors` are the
    theme's flat colours, which a limited palette must keep exact. They start with the background,
    the ink and the muted ink.
    """

    size: Size
    captions: Sequence[str]  # One for each frame: its epoch and metrics as text.
    draw: Callable[[Sequence[int]], Iterator[Array]]
    title: str = ""
    alt: str = ""
    colors: Sequence[tuple[int, int, int]] = ((255, 255, 255), (0, 0, 0))
    pixel_ratio: float = 1
    stops: Sequence[int] = ()  # The frames at which a player waits.
    seconds: int = USUAL_SECONDS  # Unless a duration or a rate is given.
    cues: Sequence[Cue] = ()
    chapters: Sequence[ChapterMark] = ()

    def __len__(self) -> int:
        return len(self.captions)


@dataclass(frozen=True)
class Timing:
    """How long a film lasts."""

    seconds: Fraction  # Shared evenly among the frames.
    hold: Fraction  # Added to the last.
    timeline: Timeline | None = None  # Where the frames do not share the seconds evenly.

    @classmethod
    def of_film(cls, film: Film, settings: OutputSettings) -> Self:
        """Each chapter is timed as a film of its own would be, and waits for its captions."""
        if not (film.cues or film.chapters):
            return cls.of(len(film), settings, film.seconds)
        paces = []
        for chapter in film.chapters or [ChapterMark("", range(len(film)), film.seconds, {})]:
            own = cls.of(len(chapter.frames), settings.changed(chapter.settings), chapter.seconds)
            paces.append(Pace(chapter, own.seconds, own.hold))
        timeline = Timeline.of(paces, film.cues)
        return cls(timeline.seconds_at(-1), Fraction(0), timeline)

    @classmethod
    def of(
        cls, frame_count: int, settings: OutputSettings, usual_seconds: int = USUAL_SECONDS
    ) -> Self:
        if settings.fps:
            seconds = frame_count / _exact(settings.fps)
        elif settings.duration:
            seconds = max(_exact(settings.duration), Fraction(1, 100))
        else:
            usual = Fraction(min(usual_seconds, frame_count))
            seconds = max(usual, Fraction(frame_count, FASTEST_PICTURE_RATE))
        return cls(seconds, _exact(settings.hold))

    def delays(self, frame_count: int, ticks_a_second: int) -> list[int]:
        """Whole ticks for each frame. They differ by one where that keeps the total exact."""
        shortest = frame_count * ticks_a_second // FASTEST_PICTURE_RATE
        played = max(round(self.seconds * ticks_a_second), shortest)
        starts = [played * index // frame_count for index in range(frame_count)]
        end = max(round((self.seconds + self.hold) * ticks_a_second), played)
        return [later - earlier for earlier, later in pairwise([*starts, end])]


def check_pace(settings: OutputSettings) -> None:
    if settings.duration and settings.fps:
        raise MlpvizError(f"Give {option('duration')} or {option('fps')}, not both.")


def _exact(typed: float) -> Fraction:
    return Fraction(typed).limit_denominator(10_000)


@dataclass(frozen=True)
class EncodePlan:
    """One attempt at a film: which snapshots it shows, how large and at what quality.

    A plan may ask for a `size` that is smaller than its film's. Before it is written, the caller
    supplies a film of that size.
    """

    film: Film
    timing: Timing
    positions: Sequence[int]
    size: Size
    level: int = 0  # Steps down from the best quality, which each format defines.
    essential: frozenset[int] = frozenset()  # The positions that are never dropped.

    @classmethod
    def best(cls, film: Film, settings: OutputSettings) -> Self:
        timing = Timing.of_film(film, settings)
        essential = timing.timeline.essential if timing.timeline else frozenset()
        return cls(film, timing, range(len(film)), film.size, essential=essential)

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def rate(self) -> Fraction:
        return len(self) / self.timing.seconds

    def thinned(self, most: int) -> Self:
        """At most that many frames, evenly spaced, over the same time. The essential ones stay."""
        essential = self.essential
        spare = [at for at in self.positions if at not in essential]
        count = max(min(most - len(essential), len(spare)), 0 if essential else 1)
        backwards = np.linspace(len(spare) - 1, 0, count).round()
        return replace(self, positions=sorted(essential | {spare[int(n)] for n in backwards}))

    def no_faster_than(self, rate: int) -> Self:
        if timeline := self.timing.timeline:
            return replace(self, positions=timeline.no_faster_than(rate))
        return self.thinned(int(self.timing.seconds * rate)) if self.rate > rate else self

    def delays(self, ticks_a_second: int) -> list[int]:
        """Whole ticks for each frame of an animated picture."""
        if timeline := self.timing.timeline:
            least = ticks_a_second // FASTEST_PICTURE_RATE
            return timeline.delays(self.positions, ticks_a_second, least)
        return self.timing.delays(len(self), ticks_a_second)

    def video_frames(self, rate: Fraction) -> list[int]:
        """How many frames each snapshot lasts in a video of this rate. None has fewer than one."""
        if timeline := self.timing.timeline:
            return timeline.delays(self.positions, rate)
        starts = [index / self.rate for index in range(1, len(self))]
        return whole_ticks([*starts, self.timing.seconds + self.timing.hold], rate)


@dataclass(frozen=True)
class SaveResult:
    """What `save` wrote.

    Attributes
    ----------
    path : Path
        The file.
    byte_count : int
        The size of the file in bytes.
    size : tuple of int
        The width and height in pixels.
    frames : int
        How many snapshots it shows. A frame that is held counts once.
    seconds : float
        How long it plays. This is 0 for a still.
    notes : list of str
        Each way in which it differs from what you asked for.

    Examples
    --------
    >>> saved = mv.Scene(mv.datasets.load("xor"), size=(400, 400)).save("xor.png")
    >>> saved.size, saved.frames
    ((400, 400), 1)
    """

    path: Path
    byte_count: int
    size: Size
    frames: int
    seconds: float
    notes: list[str] = field(default_factory=list)


class EncoderError(Exception):
    """An encoder failed, or its file is not what it was given."""


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise EncoderError(f"the file's {what} came out as {found}, not {wanted}")


@contextmanager
def reporting(name: object) -> Iterator[None]:
    try:
        yield
    except (EncoderError, OSError) as error:
        reason = getattr(error, "strerror", None) or error
        raise MlpvizError(
            f"Could not write {name}: {reason}. Check for free disk space and memory, "
            "and try again."
        ) from None


class Writer(NamedTuple):
    """An open file. `add` takes each frame of a plan with its index, and may run on any thread."""

    add: Callable[[int, Array], object]
    finish: Callable[[], SaveResult]


# Opens a draft for a plan. Whatever it holds is let go at the end of the block, finished or not.
Opener = Callable[[EncodePlan, Path], AbstractContextManager[Writer]]
