"""When each frame starts, in a film that has chapters or that waits for its captions to be read."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

_FEWEST_TICKS = 10  # In a second, so that a wait is right to a tenth of a second.
_MOST_TICKS = 240


class Cue(NamedTuple):
    """Words that go with some frames. The film waits at `held` until they have had `seconds`."""

    text: str
    frames: range
    held: int
    seconds: float

    def moved(self, offset: int) -> Self:
        frames = range(self.frames.start + offset, self.frames.stop + offset)
        return self._replace(frames=frames, held=self.held + offset)


class ChapterMark(NamedTuple):
    """A chapter's frames, their usual length, and the output settings that are its own."""

    title: str
    frames: range
    seconds: int
    settings: Mapping[str, Any]
    rest: float = 0  # The least time on its last frame.


class Pace(NamedTuple):
    """The seconds that a chapter's frames share evenly, and those added to its last."""

    chapter: ChapterMark
    seconds: Fraction
    hold: Fraction


@dataclass(frozen=True)
class Timeline:
    """Each frame's start and then the film's end, in ticks of which `rate` make a second.

    `essential` frames are never dropped: where a caption comes, is held or goes, and the
    first and last of each chapter.
    """

    rate: int
    starts: Sequence[int]
    essential: frozenset[int]

    @classmethod
    def of(cls, paces: Sequence[Pace], cues: Sequence[Cue]) -> Self:
        """A frame lasts a whole number of ticks, so the fastest chapter sets the rate."""
        fastest = max(len(pace.chapter.frames) / pace.seconds for pace in paces)
        rate = min(math.ceil(fastest), _MOST_TICKS)
        rate *= math.ceil(_FEWEST_TICKS / rate)
        ticks: list[int] = []
        essential = {at for cue in cues for at in (cue.frames.start, cue.held, cue.frames.stop)}
        essential.discard(paces[-1].chapter.frames.stop)
        for (_, frames, _, _, rest), seconds, _ in paces:
            ends = (seconds * rate * n // len(frames) for n in range(len(frames) + 1))
            ticks += [end - start for start, end in pairwise(ends)]
            ticks[-1] = max(ticks[-1], math.ceil(rest * rate))
            essential |= {frames[0], frames[-1]}
        for cue in cues:
            shown = sum(ticks[cue.frames.start : cue.held + 1])
            ticks[cue.held] += max(math.ceil(cue.seconds * rate) - shown, 0)
        for pace in paces:
            ticks[pace.chapter.frames[-1]] += round(pace.hold * rate)
        for position in essential:
            ticks[position] = max(ticks[position], 1)
        return cls(rate, [0, *accumulate(ticks)], frozenset(essential))

    def seconds_at(self, position: int) -> Fraction:
        return Fraction(self.starts[position], self.rate)

    def milliseconds(self, frames: range) -> tuple[int, int]:
        """When these frames start and end."""
        start, end = (round(1000 * self.seconds_at(at)) for at in (frames.start, frames.stop))
        return start, end

    def delays(self, positions: Sequence[int], rate: Fraction | int, least: int = 1) -> list[int]:
        """For these frames, in the ticks of another clock. Each lasts until the next is due."""
        return whole_ticks([self.seconds_at(at) for at in (*positions[1:], -1)], rate, least)

    def no_faster_than(self, rate: int) -> list[int]:
        """The frames that can be shown at up to this many a second."""
        kept: list[int] = []
        for position, (start, end) in enumerate(pairwise(self.starts)):
            is_due = not kept or (start - self.starts[kept[-1]]) * rate >= self.rate
            if position in self.essential or (is_due and end > start):
                kept.append(position)
        return kept


def whole_ticks(ends: Sequence[Fraction], rate: Fraction | int, least: int = 1) -> list[int]:
    """The length of each frame, at `rate` ticks a second, given the seconds at which they end.

    Each end is rounded to the nearest tick, so that rounding errors do not add up.
    """
    ticks = [0]
    for end in ends:
        ticks.append(max(round(end * rate), ticks[-1] + least))
    return [end - start for start, end in pairwise(ticks)]
