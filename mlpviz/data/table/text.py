"""Tables saved as text: CSV, TSV and columns aligned with spaces."""

import re
from typing import BinaryIO

from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.table.body import gather
from mlpviz.data.table.separators import find_dialect, split_rows
from mlpviz.data.table.size import check_size_so_far
from mlpviz.data.table.table import Table

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BLOCK = 1 << 22
_SAMPLED_LETTERS = 1 << 16
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_EMPTY_LINE = re.compile(r"\n(?=\n)")


def read_text(opening: bytes, stream: BinaryIO, name: str, encoding: str | None) -> Table:
    """`opening` is what has been read from the stream already."""
    text = _decode(_read_within_limits(opening, stream), name, encoding)
    sample = text[:_SAMPLED_LETTERS]
    if len(_CONTROL.findall(sample)) > len(sample) / 20:
        raise _not_text(name)
    # Old exports pad with NUL and close with Ctrl-Z.
    text = text.replace("\0", "").removeprefix("\ufeff").removesuffix("\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    height = (
        text.count("\n") + (not text.endswith("\n")) - sum(1 for _ in _EMPTY_LINE.finditer(text))
    )
    dialect = find_dialect(text)
    check_size_so_far(0, dialect.width)
    return gather(split_rows(text, dialect, name), height, name, "line", dialect.separator)


def _read_within_limits(opening: bytes, stream: BinaryIO) -> bytes:
    """All the bytes, unless their lines show on the way that there are far too many."""
    blocks = [opening + stream.read(_BLOCK)]
    if len(blocks[0]) < _BLOCK:
        return blocks[0]
    # Digits and separators are ASCII in any encoding, and they are all that a width needs.
    sketch = blocks[0].replace(b"\0", b"").replace(b"\r", b"").decode("ascii", "ignore")
    width = find_dialect(sketch).width
    lines = sketch.count("\n")
    rows_per_line = 1 - len(_EMPTY_LINE.findall(sketch)) / max(lines, 1)
    while block := stream.read(_BLOCK):
        blocks.append(block)
        lines += block.count(b"\n")
        check_size_so_far(round(lines * rows_per_line), width)
    return b"".join(blocks)


def _decode(raw: bytes, name: str, encoding: str | None) -> str:
    if encoding is None:
        from charset_normalizer import from_bytes

        # Digits and separators look like noise to its test for prose, which then garbles or
        # rejects sound tables. With one letter to judge, the first encoding that fits wins.
        best = from_bytes(raw, steps=1, chunk_size=1, threshold=10, cp_isolation=_ENCODINGS).best()
        if best is None:
            raise _not_text(name)
        return str(best)
    try:
        return raw.decode(encoding)
    except UnicodeError:
        raise MlpvizError(
            f"{name} is not {encoding} text. Give another {option('encoding')}, or none."
        ) from None
    except (LookupError, ValueError):
        raise MlpvizError(
            f"Unknown encoding {encoding!r}. Give a name such as cp1251, shift_jis or gbk."
        ) from None


def _not_text(name: str) -> MlpvizError:
    return MlpvizError(
        f"{name} is not a table of text in UTF-8, UTF-16 or Windows-1252. Save it as CSV or "
        f".xlsx, or name its encoding, as in {option('encoding', 'shift_jis')}."
    )
