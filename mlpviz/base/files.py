"""Paths as users type them, and outputs that are never left half written."""

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from mlpviz.base.errors import MlpvizError

PathLike = str | os.PathLike[str]


def checked_path(path: object) -> PathLike:
    if not isinstance(path, str | os.PathLike):
        raise MlpvizError(f"A file's path must be a string or a Path; got {type(path).__name__}.")
    return path


def expanded(path: PathLike) -> Path:
    """Expand ~ to the home folder. Path.expanduser raises on a name such as ~draft.png."""
    return Path(os.path.expanduser(checked_path(path)))  # noqa: PTH111


def real(path: PathLike) -> Path:
    """With links followed. Path.resolve raises on a loop of links."""
    return Path(os.path.realpath(expanded(path)))


def is_file(path: PathLike) -> bool:
    """False also for what could not be a path at all, such as a long link."""
    return os.path.isfile(expanded(path))  # noqa: PTH113


def is_same_file(first: PathLike, second: PathLike) -> bool:
    """Through links of either kind, and whether or not the file exists yet."""
    try:
        return expanded(first).samefile(expanded(second))
    except OSError:
        return real(first) == real(second)


def prepare(path: PathLike) -> Path:
    """Create the output's folder and prove that it takes files, before any long work."""
    target = real(path)
    try:
        if target.is_dir():
            example = Path(path, "film.mp4")
            raise MlpvizError(f"{path} is a folder. Give a file name, such as {example}.")
        if os.path.lexists(target) and not target.is_file():
            raise MlpvizError(f"{path} is not an ordinary file. Choose another name.")
        if target.exists() and not os.access(target, os.W_OK):
            raise MlpvizError(f"{path} is read-only. Choose another name, or make it writable.")
        target.parent.mkdir(parents=True, exist_ok=True)
        new_draft(target).unlink()  # On Windows, tempfile would retry for hours.
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            raise MlpvizError(f"The name {path} is too long. Choose a shorter one.") from None
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise MlpvizError(
            f"Cannot write in the folder {Path(path).parent}: {reason}. Choose another folder."
        ) from None
    return target


def refuse_other_kind(path: PathLike, kind: str, is_kind: Callable[[Path], bool]) -> None:
    """Many kinds of file end in .json, .toml, .npz or .html. Each replaces only its own kind."""
    try:
        if not is_file(path) or not real(path).stat().st_size or is_kind(real(path)):
            return
    except (ValueError, OSError):  # A file that cannot be read is not known to be of this kind.
        pass
    raise MlpvizError(
        f"{path} exists and is not {kind}, so it would be lost. Choose another name, or delete it."
    )


def new_draft(target: Path) -> Path:
    """An empty hidden file beside the target, which nobody can read who cannot read the target."""
    # Encoders pick their format from the suffix, so the draft keeps it.
    draft = target.with_name(f".mlpviz-{secrets.token_hex(6)}{target.suffix}")
    draft.touch(0o600 if target.exists() else 0o666)
    return draft


def move_into_place(draft: Path, target: Path) -> None:
    """Replace the target, keeping its permissions."""
    with suppress(OSError):  # There is no target yet, or the file system has no permissions.
        shutil.copymode(target, draft)
    draft.replace(target)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft path beside the target, and move it into place if the block succeeds."""
    target = prepare(path)
    try:
        draft = new_draft(target)
        try:
            yield draft
            try:
                move_into_place(draft, target)
            except PermissionError:  # Windows cannot replace a file that a viewer holds open.
                spare = draft.replace(_free_name(target))
                raise MlpvizError(
                    f"{path} is open in another program, so the new file is {spare.name}, beside "
                    "it. Close that program, and rename the new file."
                ) from None
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise MlpvizError(
            f"Could not write {path}: {error.strerror or error}. "
            "Free some space or choose another folder."
        ) from None


def _free_name(target: Path) -> Path:
    names = (target.with_stem(f"{target.stem}-{number}") for number in count(2))
    return next(name for name in names if not os.path.lexists(name))


def write_bytes(path: PathLike, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def write_text(path: PathLike, text: str) -> None:
    write_bytes(path, text.encode(errors="replace"))


@contextmanager
def reading(path: PathLike) -> Iterator[BinaryIO]:
    try:
        with expanded(path).open("rb") as stream:
            yield stream
    except OSError as error:
        raise MlpvizError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def read_bytes(path: PathLike) -> bytes:
    with reading(path) as stream:
        return stream.read()


def require_suffix(path: PathLike, suffix: str, kind: str) -> None:
    """Data under a picture's name would replace that picture, and might be published as one."""
    if not has_suffix(path, suffix):
        raise MlpvizError(
            f"{kind}'s name must end in {suffix}; got {path}. For a picture, use Scene(...).save."
        )


def as_text(content: bytes) -> str | None:
    """UTF-8, UTF-16 with a byte order mark, or Windows-1252. None if it is none of those."""
    from charset_normalizer import from_bytes

    # The library tests whether text looks like prose, and so misreads or rejects tables of digits.
    # These options turn that test off, so the first encoding that fits is taken.
    encodings = ["utf_8", "utf_16", "cp1252"]
    best = from_bytes(content, steps=1, chunk_size=1, threshold=10, cp_isolation=encodings).best()
    return None if best is None else str(best)


def has_suffix(path: PathLike, suffix: str) -> bool:
    """`suffix` is in lower case, and the path's may be in any."""
    return Path(checked_path(path)).suffix.lower() == suffix
