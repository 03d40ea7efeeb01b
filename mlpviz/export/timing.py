"""How long a film lasts, and how that time is shared among its frames."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Self

from mlpviz.base.settings import OutputSettings

USUAL_SECONDS = 6
# Browsers slow a GIF's or WebP's delays under 20 ms down to 100 ms. No film is faster than this
# by default, so that every format shows every snapshot.
FASTEST_PICTURE_RATE = 50


@dataclass(frozen=True)
class Timing:
    seconds: Fraction  # Shared evenly among the frames.
    hold: Fraction  # Added to the last.
    rate_is_given: bool

    @classmethod
    def of(cls, frame_count: int, settings: OutputSettings) -> Self:
        if settings.fps:
            seconds = frame_count / _exact(settings.fps)
        elif settings.duration:
            seconds = max(_exact(settings.duration), Fraction(1, 100))
        else:
            usual = Fraction(min(USUAL_SECONDS, frame_count))
            seconds = max(usual, Fraction(frame_count, FASTEST_PICTURE_RATE))
        return cls(seconds, _exact(settings.hold), settings.fps is not None)

    def delays(self, frame_count: int, ticks_a_second: int) -> list[int]:
        """Whole ticks for each frame. They differ by one where that keeps the total exact."""
        shortest = frame_count * ticks_a_second // FASTEST_PICTURE_RATE
        played = max(round(self.seconds * ticks_a_second), shortest)
        starts = [played * index // frame_count for index in range(frame_count)]
        end = max(round((self.seconds + self.hold) * ticks_a_second), played)
        return [later - earlier for earlier, later in pairwise([*starts, end])]


def _exact(typed: float) -> Fraction:
    return Fraction(typed).limit_denominator(10_000)
