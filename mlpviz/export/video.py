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
_HOLD_TOLERANCE = 0.1  # seconds


@dataclass(frozen=True)
class Codec:
    name: str
    options: str
    qualities: tuple[str, ...]  # More options, for each step of loss.
    even_sides: bool = False

    def output_options(self, loss: int = 0) -> list[str]:
        shared = f"-vf {_TO_BT709} -filter_threads 1 -fflags +bitexact"
        return f"{self.options} {self.qualities[loss]} {shared}".split()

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

        # A hold is the last frame repeated, which every player and every site's converter keeps.
        each = _copies_of_each(take)
        rate = take.rate * each
        held = round(take.timing.hold * rate)
        if abs(held / rate - take.timing.hold) > _HOLD_TOLERANCE:
            notes.append(
                f"A video holds for whole frames, so the hold is {float(held / rate):g} s."
            )
        copies = [each] * (len(take) - 1) + [each + held]

        source = f"-f rawvideo -pix_fmt rgb0 -s {width}x{height} -framerate {rate} -i pipe:0"
        encoder = ["-c:v", self.name, *self.output_options(take.loss)]
        ffmpeg.run(
            [*source.split(), *encoder, "-y", f"file:{draft}"],
            (frame for frame, times in zip(frames, copies, strict=True) for _ in range(times)),
        )
        expect("frame count", ffmpeg.count_frames(draft), sum(copies))
        seconds = float(sum(copies) / rate)
        return Written(draft, draft.stat().st_size, (width, height), len(take), seconds, notes)


def _copies_of_each(take: Take) -> int:
    """One, unless frames are so slow that no whole number of them makes up the hold."""
    held = round(take.timing.hold * take.rate) / take.rate
    if take.timing.rate_is_given or abs(held - take.timing.hold) <= _HOLD_TOLERANCE:
        return 1
    return math.ceil(1 / (_HOLD_TOLERANCE * take.rate))


H264 = Codec(
    "libx264",
    "-movflags +faststart",
    (
        # Figures hardly move, so a search for motion gains little. The three tools that are
        # turned back on are cheap, and keep text clean and the file small. One thread keeps
        # up with the drawing, and leaves it the other cores.
        "-preset ultrafast -threads 1 -qp 22 -x264-params cabac=1:8x8dct=1:deblock=0,0",
        # When bytes are short, spend time before giving up quality.
        "-preset veryfast -crf 20",
        "-preset veryfast -crf 24",
        "-preset veryfast -crf 28",
    ),
    even_sides=True,
)
VP9 = Codec(
    "libvpx-vp9",
    "-b:v 0 -deadline realtime -cpu-used 7 -row-mt 1",
    ("-crf 28", "-crf 35", "-crf 42", "-crf 49"),
)
