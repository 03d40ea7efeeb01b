"""The film formats, and what each can hold."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from mlpviz.base.arrays import Array
from mlpviz.export.gif import write_gif
from mlpviz.export.page import write_fragment, write_page
from mlpviz.export.take import Take
from mlpviz.export.timing import FASTEST_PICTURE_RATE
from mlpviz.export.video import H264, VP9
from mlpviz.export.webp import write_webp
from mlpviz.export.written import Written


@dataclass(frozen=True)
class Format:
    name: str
    write: Callable[[Take, Iterable[Array], Path], Written]
    costs: tuple[float, ...]  # About how large the file is at each step of loss.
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
FRAGMENT = replace(FORMATS[".html"], write=write_fragment)
