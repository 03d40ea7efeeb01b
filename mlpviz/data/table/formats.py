"""Tell a file's format by its content, and hand it to the library that reads it."""

import gzip
import io
import json
import math
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, cast

import numpy as np

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.files import as_text
from mlpviz.base.progress import log
from mlpviz.data.columns import to_numpy
from mlpviz.data.table.arff import read_arff
from mlpviz.data.table.delimited import read_text, read_within_limits
from mlpviz.data.table.structure import check_table_size
from mlpviz.data.table.table import Table
from mlpviz.data.table.typed import from_array, from_arrays, from_arrow, from_columns, from_records
from mlpviz.data.table.workbook import read_workbook

_OPENING_BYTES = 1 << 16
_GZIP, _ZIP, _OLD_OFFICE = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_ACCENTS = re.compile(
    r"[\xc0-\xff][\xa1-\xff]{3,}"
)  # What other alphabets look like as Windows-1252.
_JSON = re.compile(r'\s*(?:\[\s*[\[{\]]|\{\s*["}])')
_ARFF = re.compile(r"(?:(?:[^@\n].*)?\n){0,2000}?[ \t]*@relation\s", re.IGNORECASE)
_LIBSVM = re.compile(r"(?:(?:#.*|[-+.\d]* *)\n){0,50}[-+.\deE]+(?:[ \t]+\d+:[-+.\deE]+)+ *[#\n]")
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|table)", re.IGNORECASE)
_OTHER_DATA = {
    b"\x89HDF": "HDF5",
    b"ARROW1": "Feather",
    b"$FL2": "SPSS",
    b"<stata_dta>": "Stata",
    b"RDX3\n": "R data",
    b"X\n\0": "R data",
    **{bytes([0x80, protocol]): "Python pickle" for protocol in range(2, 6)},
}
_READ = "CSV, a workbook, JSON records, ARFF, LIBSVM, Parquet, .mat, .npy or .npz"


def read_stream(
    stream: IO[bytes], name: str, encoding: str | None, sheet: str | None, is_packed: bool = False
) -> Table:
    """`is_packed` says that the stream comes out of an archive already."""
    opening = stream.read(_OPENING_BYTES)
    for mark, kind, reader in _BINARY:
        if opening.startswith(mark):
            with _damage(name, kind):
                return reader(io.BytesIO(_whole(opening, stream)), name)
    if opening.startswith(_OLD_OFFICE):
        return read_workbook(_whole(opening, stream), name, sheet)
    if opening.startswith(_ZIP):
        return _read_zip(_whole(opening, stream), name, encoding, sheet, is_packed)
    if opening.startswith(_GZIP) and not is_packed:
        with _damage(name, "gzip"), gzip.open(io.BytesIO(_whole(opening, stream))) as inner:
            return read_stream(cast(IO[bytes], inner), name, encoding, sheet, True)
    _refuse_other_files(opening, name, encoding)
    return _read_any_text(_decoded(read_within_limits(opening, stream), name, encoding), name)


def _whole(opening: bytes, stream: IO[bytes]) -> bytes:
    blocks = [opening]
    while block := stream.read(1 << 24):
        blocks.append(block)
        limits.BYTES.check(sum(map(len, blocks)))
    return b"".join(blocks)


@contextmanager
def _damage(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (MlpvizError, MemoryError):
        raise
    except Exception as error:  # Each library has its own errors for a file that it cannot read.
        reason = " ".join(str(error).split())[:200].rstrip(".") or "it ends too soon"
        raise MlpvizError(
            f"{name} cannot be read as {kind}, and may be damaged: {reason}. Save it again."
        ) from None


def _read_zip(
    raw: bytes, name: str, encoding: str | None, sheet: str | None, is_packed: bool
) -> Table:
    with _damage(name, "a workbook or zip archive"), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        limits.BYTES.check(sum(member.file_size for member in archive.infolist()))
        hidden = re.compile(r"(?:.*/)?\.|__MACOSX/|.*/$")
        members = [member for member in archive.namelist() if not hidden.match(member)]
        if "content.xml" in members or any(member.startswith("xl/") for member in members):
            return read_workbook(raw, name, sheet)
        if members and all(member.endswith(".npy") for member in members):
            return _read_npz(raw, name)
        if "[Content_Types].xml" in members:
            raise _not_a_table(name, "an Office document that is not a workbook")
        if len(members) != 1 or is_packed:
            raise MlpvizError(
                f"{name} is a zip archive of {listing(members, 6) or 'nothing'}, not of one table. "
                "Unpack it, and give the table."
            )
        with archive.open(members[0]) as inner:
            return read_stream(inner, name, encoding, sheet, True)


def _read_npz(raw: bytes, name: str) -> Table:
    with np.load(io.BytesIO(raw), allow_pickle=False) as arrays:
        return from_arrays(dict(arrays), name)


def _read_npy(file: io.BytesIO, name: str) -> Table:
    return from_array(np.load(file, allow_pickle=False), name)


def _read_mat(file: io.BytesIO, name: str) -> Table:
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import varmats_from_mat

    if file.getvalue().startswith(b"MATLAB 7.3"):
        raise MlpvizError(f"{name} is a MATLAB 7.3 file, which is not read. Save it with -v7.")
    parts, cells = {}, 0
    for key, part in varmats_from_mat(file):
        try:
            ((_, shape, kind),) = whosmat(part)
        except TypeError:  # SciPy finds no shape in these.
            log.warning(
                f"{name}: left out a MATLAB string, table, categorical or datetime. If it is "
                "needed, save it as an array of numbers."
            )
            continue
        if key and kind not in ("struct", "object", "function", "opaque"):
            parts[key] = part
            limits.CELLS.check(cells := cells + math.prod(shape))
    found = {key: loadmat(part, simplify_cells=True)[key] for key, part in parts.items()}
    return from_arrays({key: to_numpy(value) for key, value in found.items()}, name)


def _read_parquet(file: io.BytesIO, name: str) -> Table:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise MlpvizError(
            f'{name} is a Parquet file. To read it, run: pip install "mlpviz[parquet]"'
        ) from None
    parquet = ParquetFile(file)
    check_table_size(parquet.metadata.num_rows, parquet.metadata.num_columns)
    return from_arrow(parquet.read(), name)


_BINARY = (
    (b"\x93NUMPY", "NumPy", _read_npy),
    (b"MATLAB ", "MATLAB", _read_mat),
    (b"PAR1\x15", "Parquet", _read_parquet),
)


def _refuse_other_files(opening: bytes, name: str, encoding: str | None) -> None:
    # Any byte is a letter in Latin-1, and UTF-16 has a NUL beside most of its letters.
    letters = opening.decode("latin-1")
    is_wide = encoding is not None or opening[:2] in (b"\xff\xfe", b"\xfe\xff")
    controls = len(_CONTROL.findall(letters.replace("\0", "")))
    if opening.startswith((b"%PDF", *_OTHER_DATA)) or (
        controls > len(letters) / 50 and not is_wide
    ):
        raise _binary(opening, name)


def _binary(opening: bytes, name: str) -> MlpvizError:
    from filetype import guess_extension

    known = (kind for mark, kind in _OTHER_DATA.items() if opening.startswith(mark))
    kind = next(known, None) or (guess_extension(opening) or "").upper()
    return _not_a_table(name, f"a binary file ({kind})" if kind else "a binary file")


def _not_a_table(name: str, what: str) -> MlpvizError:
    return MlpvizError(f"{name} is {what}, which is not read. Save the table as {_READ}.")


def _decoded(raw: bytes, name: str, encoding: str | None) -> str:
    try:
        text = raw.decode(encoding) if encoding else as_text(raw)
    except UnicodeError:
        raise MlpvizError(
            f"{name} is not {encoding} text. Give another {option('encoding')}, or none."
        ) from None
    except (LookupError, ValueError):
        raise MlpvizError(
            f"Unknown encoding {encoding!r}. Give a name such as cp1251, shift_jis or gbk."
        ) from None
    sample = (text or "")[:_OPENING_BYTES]
    if text is None or len(_CONTROL.findall(sample)) > len(sample) / 20:
        if b"\0\0" in raw[:_OPENING_BYTES]:
            raise _binary(raw[:_OPENING_BYTES], name)
        raise MlpvizError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding, as in "
            f"{option('encoding', 'shift_jis')}, or save it as UTF-8."
        )
    if not encoding and len(text) == len(raw) and (garbled := _ACCENTS.search(sample)):
        raise MlpvizError(
            f"{name} is not UTF-8, and in Windows-1252 it has words like {garbled[0][:20]!r}. Name "
            f"its encoding, as in {option('encoding', 'cp1251')} for Cyrillic or gbk for Chinese."
        )
    # Old exports pad with NUL and close with Ctrl-Z.
    text = text.replace("\0", "").removeprefix("\ufeff").removesuffix("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _read_any_text(text: str, name: str) -> Table:
    for pattern, kind, reader in _TEXT:
        if pattern.match(text):
            with _damage(name, kind):
                return reader(text, name)
    if _MARKUP.match(text):
        raise _not_a_table(name, "an HTML or XML page")
    return read_text(text, name)


def _read_json(text: str, name: str) -> Table:
    """A list of records, or one record on each line."""
    limits.ROWS.check(text.count("}"))
    lines = text.strip().split("\n")
    if len(lines) > 1 and re.fullmatch(r"\{.*\}\s*", lines[0]):
        text = f"[{','.join(filter(str.strip, lines))}]"
    return from_records(json.loads(text), name)


def _read_libsvm(text: str, name: str) -> Table:
    from sklearn.datasets import load_svmlight_file

    X, y = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    first_index = 0 if 0 in X.indices else 1
    X = X[:, first_index:]
    check_table_size(X.shape[0], X.shape[1] + 1, has_id=False)
    headings = [*(f"x{n + 1}" for n in range(X.shape[1])), "label"]
    return replace(from_columns(name, headings, [*X.toarray().T, y]), first_index=first_index)


_TEXT = (
    (_JSON, "JSON", _read_json),
    (_ARFF, "ARFF", read_arff),
    (_LIBSVM, "LIBSVM", _read_libsvm),
)
