"""Animated WebP, written a frame at a time from the same patches as a GIF.

For line art, lossless patches are smaller and sharper than WebP's lossy frames.
"""

import io
import struct
from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from mlpviz.base.arrays import Array
from mlpviz.export.faults import expect
from mlpviz.export.overlap import feed
from mlpviz.export.patches import Screen
from mlpviz.export.take import Take
from mlpviz.export.written import Written

_FILE_HEADER_BYTES = 12  # "RIFF", the length of the rest, "WEBP"
_ANIMATED_WITH_ALPHA = b"\x12\0\0\0"
_WHITE_LOOPING_FOR_EVER = b"\xff\xff\xff\xff\0\0"
_BLEND_AND_KEEP = b"\0"


def still_webp(picture: Image.Image, loss: int) -> bytes:
    """A lossless file, which holds one chunk after its header."""
    file = io.BytesIO()
    effort = 25 if loss else 0  # A tenth smaller for twice the time, once bytes are short.
    picture.convert("RGBA").save(file, "WEBP", lossless=True, method=1, quality=effort)
    return file.getvalue()


def write_webp(take: Take, frames: Iterable[Array], draft: Path) -> Written:
    screen = Screen(take)
    delays = take.timing.delays(len(take), 1000)
    with draft.open("wb") as file:

        def add(timed: tuple[Array, int]) -> None:
            frame, delay = timed
            left, top, picture = screen.show(frame)
            place = _numbers(left // 2, top // 2, picture.width - 1, picture.height - 1, delay)
            pixels = still_webp(picture, take.loss)[_FILE_HEADER_BYTES:]
            file.write(_chunk(b"ANMF", place + _BLEND_AND_KEEP + pixels))

        width, height = take.size
        file.seek(_FILE_HEADER_BYTES)
        file.write(_chunk(b"VP8X", _ANIMATED_WITH_ALPHA + _numbers(width - 1, height - 1)))
        file.write(_chunk(b"ANIM", _WHITE_LOOPING_FOR_EVER))
        feed(add, zip(frames, delays, strict=True))
        byte_count = file.tell()
        file.seek(0)
        file.write(b"RIFF" + struct.pack("<I", byte_count - 8) + b"WEBP")
    # Pillow would load the whole file to count its frames.
    expect("length", draft.stat().st_size, byte_count)
    return Written(draft, byte_count, take.size, len(take), sum(delays) / 1000)


def _chunk(name: bytes, content: bytes) -> bytes:
    return name + struct.pack("<I", len(content)) + content


def _numbers(*values: int) -> bytes:
    return b"".join(value.to_bytes(3, "little") for value in values)
