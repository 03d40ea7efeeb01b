"""MP4 and WebM."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.export import ffmpeg
from mlpviz.export.faults import expect
from mlpviz.export.take import Take
from mlpviz.export.written import Written

# Players assume BT.709 for a picture this large, and ffmpeg's default is untagged BT.601.
_TO_BT709 = (
    "scale=out_color_matrix=bt709:out_range=tv:flags=area,format=yuv420p,"
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv"
)
_HOLD_PRECISION = 0.05  # seconds


@dataclass(frozen=True)
class Codec:
    name: str
    options: str
    crfs: tuple[int, ...]  # One for each step of loss.
    even_sides: bool

    def output_options(self, loss: int = 0) -> list[str]:
        shared = f"-crf {self.crfs[loss]} -vf {_TO_BT709} -map_metadata -1 -fflags +bitexact"
        return f"{self.options} {shared}".split()

    def imageio_options(self) -> dict[str, object]:
        """The keywords that make `imageio.get_writer` encode as `write` does."""
        return {
            "codec": self.name,
            "quality": None,
            "macro_block_size": 2,
            "output_params": self.output_options(),
        }

    def write(self, take: Take, frames: Iterable[Array], draft: Path) -> Written:
        width, height = take.size
        notes = []
        if self.even_sides and (width % 2 or height % 2):
            margins = ((0, height % 2), (0, width % 2), (0, 0))
            frames = (np.pad(frame, margins, mode="edge") for frame in frames)
            width, height = width + width % 2, height + height % 2
            notes.append(
                f"H.264 needs even sides, so {take.size[0]}x{take.size[1]} "
                f"was padded to {width}x{height}."
            )
        repeats = _repeats(take)
        rate = take.rate * repeats[0] if len(take) > 1 else take.rate
        source = f"-f rawvideo -pix_fmt rgb0 -s {width}x{height} -framerate {rate} -i pipe:0"
        ffmpeg.run(
            [
                *source.split(),
                "-c:v",
                self.name,
                *self.output_options(take.loss),
                "-y",
                f"file:{draft}",
            ],
            (frame for frame, times in zip(frames, repeats, strict=True) for _ in range(times)),
        )
        expect("frame count", ffmpeg.count_frames(draft), sum(repeats))
        seconds = float(sum(repeats) / rate)
        return Written(draft, draft.stat().st_size, (width, height), len(take), seconds, notes)


def _repeats(take: Take) -> list[int]:
    """A hold is the last frame repeated, which every player and every site's converter keeps."""
    return [1] * (len(take) - 1) + [1 + math.ceil(take.timing.hold * take.rate)]


H264 = Codec("libx264", "-preset veryfast -movflags +faststart", (20, 24, 28, 32), even_sides=True)
VP9 = Codec(
    "libvpx-vp9",
    "-b:v 0 -deadline realtime -cpu-used 7 -row-mt 1",
    (28, 36, 44, 52),
    even_sides=False,
)
