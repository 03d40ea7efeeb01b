"""The frame rates and sizes of video that common players and sites accept."""

import math
from fractions import Fraction

from mlpviz.export.film import EncodePlan

# Sites refuse a video that has fewer or more frames a second than these.
_SLOWEST_RATE, FASTEST_RATE = 24, 60
_USUAL_RATE = 30

# The limits of H.264 level 5.1, which is the highest that Windows's own decoder plays. They count
# macroblocks, which are squares of 16 x 16 pixels.
_BLOCK_SIDE = 16
_MOST_BLOCKS, _MOST_BLOCKS_A_SECOND, _MOST_BLOCKS_ON_A_SIDE = 36_864, 983_040, 543


def video_rate(plan: EncodePlan, fastest: int) -> Fraction:
    """The frames a second of this plan's video. A slow film repeats its snapshots.

    A whole multiple of the film's own rate keeps its timing exact. But repeats take time to encode,
    so a multiple above 30 is used only where captions or chapters must match the frames.
    """
    timeline = plan.timing.timeline
    own = Fraction(timeline.rate) if timeline else plan.rate
    if own >= _SLOWEST_RATE:
        return min(own, Fraction(fastest))
    multiple = own * math.ceil(_SLOWEST_RATE / own)
    most = fastest if timeline else min(_USUAL_RATE, fastest)
    return multiple if multiple <= most else Fraction(_SLOWEST_RATE)


def fastest_h264_rate(size: tuple[int, int]) -> int:
    """The most frames a second at this size. The size must be one that `h264_size` gives."""
    return min(_MOST_BLOCKS_A_SECOND // math.prod(_blocks(size)), FASTEST_RATE)


def h264_size(size: tuple[int, int]) -> tuple[int, int]:
    """This size if players can decode it, or else the largest size of its shape that they can."""
    smaller, longest = size, max(size)
    while not _is_within_level(smaller):
        longest -= 1
        width, height = (2 * max(side * longest // max(size) // 2, 1) for side in size)
        smaller = width, height
    return smaller


def _is_within_level(size: tuple[int, int]) -> bool:
    blocks = _blocks(size)
    return max(blocks) <= _MOST_BLOCKS_ON_A_SIDE and math.prod(blocks) <= _MOST_BLOCKS


def _blocks(size: tuple[int, int]) -> list[int]:
    return [math.ceil(side / _BLOCK_SIDE) for side in size]
