"""Outputs that appear whole or not at all."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mlpviz.base.errors import MlpvizError

PathLike = str | os.PathLike[str]


def prepare(path: PathLike) -> Path:
    """Create the output's folder and prove that it takes files, before any long work."""
    target = Path(path).expanduser()
    try:
        if target.is_dir():
            raise MlpvizError(f"{path} is a folder. Give a file name, such as {target}/film.mp4.")
        target.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise MlpvizError(
            f"Cannot write in the folder {target.parent}: {error.strerror}. Choose another folder."
        ) from None
    return target.resolve()


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft path beside the target, and move it into place if the block succeeds."""
    target = prepare(path)
    # Encoders pick their format from the suffix, so the draft keeps it.
    draft = target.with_name(f".mlpviz-{secrets.token_hex(6)}{target.suffix}")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        raise MlpvizError(
            f"Could not write {path}: {error.strerror or error}. "
            "Free some space or choose another folder."
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def read_bytes(path: PathLike) -> bytes:
    try:
        return Path(path).expanduser().read_bytes()
    except OSError as error:
        raise MlpvizError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
