"""A PNG for each frame, named by a pattern such as frames/%04d.png.

Each frame carries a checksum of its own name and content. Only a file with that proof is ever
replaced or removed, because the user did not type its name.
"""

import hashlib
import io
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing
from mlpviz.base.files import PathLike, move_into_place, prepare, real
from mlpviz.export.film import EncodePlan, SaveResult, Writer

_FIELD = re.compile(r"%(0\d)?d(?![a-zA-Z])")  # 50%done.png is an ordinary name.
_IEND_BYTES = 12  # The empty chunk that closes a PNG.


def is_numbered(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".png" and bool(_FIELD.search(Path(path).name))


def check_numbered(pattern: PathLike, frame_count: int) -> None:
    """Refuse if a frame would take the name of a file that is not an unchanged frame."""
    paths = (_frame_path(pattern, number) for number in range(frame_count))
    taken = [p.name for p in paths if (p.exists() or p.is_symlink()) and not _is_frame(p)]
    if taken:
        raise MlpvizError(
            f"{pattern} would replace {listing(taken, 3)}, which mlpviz did not write or which "
            "changed since. Choose another folder or pattern, or move what is in the way."
        )


@contextmanager
def open_numbered(plan: EncodePlan, pattern: Path) -> Iterator[Writer]:
    folder = prepare(_frame_path(pattern, 0)).parent
    with TemporaryDirectory(prefix=".mlpviz-", dir=folder) as drafts:

        def add(number: int, frame: Array) -> None:
            name, png = _frame_path(pattern, number).name, io.BytesIO()
            Image.fromarray(frame).convert("RGB").save(png, "PNG", compress_level=3)
            body, end = png.getvalue()[:-_IEND_BYTES], png.getvalue()[-_IEND_BYTES:]
            Path(drafts, name).write_bytes(body + _checksum_chunk(name, body) + end)

        def finish() -> SaveResult:
            byte_count = sum(draft.stat().st_size for draft in Path(drafts).iterdir())
            check_numbered(pattern, len(plan))  # Files may have appeared during the drawing.
            for draft in list(Path(drafts).iterdir()):
                move_into_place(draft, folder / draft.name)
            for number in _numbers_present(pattern):
                if number >= len(plan) and _is_frame(left_over := _frame_path(pattern, number)):
                    left_over.unlink()
            return SaveResult(pattern, byte_count, plan.size, len(plan), 0.0)

        yield Writer(add, finish)


def _frame_path(pattern: PathLike, number: int) -> Path:
    name = _FIELD.sub(lambda field: field[0] % number, Path(pattern).name)
    return real(Path(pattern).parent) / name


def _numbers_present(pattern: Path) -> set[int]:
    """The numbers of the files in the pattern's folder whose names it could have made."""
    form = re.compile("([0-9]+)".join(map(re.escape, _FIELD.split(pattern.name)[::2])))
    matches = (form.fullmatch(path.name) for path in real(pattern.parent).iterdir())
    return {int(match[1]) for match in matches if match}


def _checksum_chunk(name: str, body: bytes) -> bytes:
    digest = hashlib.sha256(name.encode(errors="replace") + body).hexdigest()
    content = f"tEXtmlpviz frame\0{digest}".encode()
    return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))


def _is_frame(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    content = path.read_bytes()[:-_IEND_BYTES]
    body = content[: -len(_checksum_chunk("", b""))]
    return content == body + _checksum_chunk(path.name, body)
