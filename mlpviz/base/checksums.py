"""A checksum inside a file, which shows that mlpviz wrote it and that nobody has changed it.

Each format holds it where its readers skip it, as a comment. It depends on the content alone, so
the same picture is still the same bytes, and the file may be copied, renamed or kept in Git.
"""

import hashlib
import re
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

_NOTE = re.compile(rb"mlpviz checksum [0-9a-f]{16}")
# The header, and the start of the Segment element as far as its length of seven bytes.
_WEBM_OPENING = re.compile(rb"\x1a\x45\xdf\xa3.{,64}?\x18\x53\x80\x67\x01", re.DOTALL)


class _Comment(NamedTuple):
    """How a format holds a note: before the last `anchor` in the file, or else at its end."""

    holding: Callable[[bytes], bytes]
    anchor: bytes = b""
    is_text: bool = False


def _png_chunk(note: bytes) -> bytes:
    chunk = b"tEXtComment\0" + note
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))


_COMMENTS = {
    ".png": _Comment(_png_chunk, b"\0\0\0\0IEND"),
    ".gif": _Comment(lambda note: b"\x21\xfe%c%b\0" % (len(note), note), b";"),
    ".webp": _Comment(lambda note: b"note" + struct.pack("<I", len(note)) + note),
    ".mp4": _Comment(lambda note: struct.pack(">I", 8 + len(note)) + b"free" + note),
    ".webm": _Comment(lambda note: b"\xec%c%b" % (0x80 + len(note), note)),  # A Void element.
    ".pdf": _Comment(lambda note: b"%% %b\n" % note, b"startxref"),
    ".svg": _Comment(lambda note: b"<!-- %b -->\n" % note, b"</svg>", is_text=True),
    ".html": _Comment(lambda note: b"<!-- %b -->" % note, b"<script>", is_text=True),
    ".json": _Comment(lambda note: b',\n  "comment": "%b"' % note, b"\n}", is_text=True),
    ".toml": _Comment(lambda note: b"# %b\n" % note, is_text=True),
}


def with_checksum(content: bytes, suffix: str) -> bytes:
    """The content of a file whose name ends in `suffix`, with its checksum inside."""
    comment = _COMMENTS[suffix.lower()]
    note = b"mlpviz checksum " + hashlib.sha256(content).hexdigest()[:16].encode()
    place = content.rfind(comment.anchor)
    return _with_length(content[:place] + comment.holding(note) + content[place:])


def add_checksum(path: Path, suffix: str) -> int:
    """Put the checksum into a finished draft, and give the draft's new size."""
    return path.write_bytes(with_checksum(path.read_bytes(), suffix))


def has_checksum(path: Path, suffix: str) -> bool:
    """Whether the file holds the right checksum of its present content."""
    if (comment := _COMMENTS.get(suffix.lower())) is None:
        return False
    content = path.read_bytes()
    if comment.is_text:
        content = content.replace(b"\r\n", b"\n")  # Git may have changed the line ends.
    if not (notes := _NOTE.findall(content)):
        return False
    before, _, after = content.rpartition(comment.holding(notes[-1]))
    return content == with_checksum(_with_length(before + after), suffix)


def _with_length(content: bytes) -> bytes:
    """WebP and WebM files state near their start how many bytes follow."""
    if content.startswith(b"RIFF"):
        return b"RIFF" + len(content[8:]).to_bytes(4, "little") + content[8:]
    if opening := _WEBM_OPENING.match(content):
        rest = content[opening.end() + 7 :]
        return opening[0] + len(rest).to_bytes(7, "big") + rest
    return content
