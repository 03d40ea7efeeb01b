"""GIF, written a frame at a time. Pillow compresses; its own writer would keep every frame."""

import struct
from collections.abc import Iterable
from pathlib import Path

from PIL import GifImagePlugin, Image

from mlpviz.base.arrays import Array
from mlpviz.export.faults import expect
from mlpviz.export.overlap import feed
from mlpviz.export.palette import CLEAR
from mlpviz.export.patches import Screen
from mlpviz.export.take import Take
from mlpviz.export.written import Written

_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"
_KEEP_UNDERNEATH = 1
_LONGEST_DELAY = 0xFFFF  # Hundredths of a second.


def write_gif(take: Take, frames: Iterable[Array], draft: Path) -> Written:
    screen = Screen(take)
    delays = [_split(delay) for delay in take.timing.delays(len(take), 100)]
    with draft.open("wb") as file:

        def add(timed: tuple[Array, list[int]]) -> None:
            frame, parts = timed
            for delay in parts:
                left, top, picture = screen.show(frame)
                blocks = GifImagePlugin.getdata(
                    picture,
                    (left, top),
                    duration=10 * delay,
                    disposal=_KEEP_UNDERNEATH,
                    transparency=CLEAR,
                )
                file.writelines(blocks)
                blocks.clear()  # Pillow keeps the list on a class, until the next full collection.

        # 0xF7: a palette of 256 colours follows, for all frames.
        file.write(b"GIF89a" + struct.pack("<HHBBB", *take.size, 0xF7, 0, 0))
        file.write(screen.color_table + _LOOP_FOR_EVER)
        feed(add, zip(frames, delays, strict=True))
        file.write(b";")
    with Image.open(draft) as gif:
        expect("frame count", getattr(gif, "n_frames", 1), sum(map(len, delays)))
    return Written(draft, draft.stat().st_size, take.size, len(take), sum(map(sum, delays)) / 100)


def _split(delay: int) -> list[int]:
    """A delay too long for one frame is shared among several."""
    parts = -(-delay // _LONGEST_DELAY)
    return [(delay + part) // parts for part in range(parts)]
