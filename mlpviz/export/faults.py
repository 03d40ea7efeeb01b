"""Failures while writing, which reach the user as one error that names the output."""

from collections.abc import Iterator
from contextlib import contextmanager

from mlpviz.base.errors import MlpvizError


class EncoderError(Exception):
    """An encoder failed, or its file is not what it was given."""


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise EncoderError(f"the file's {what} came out as {found}, not {wanted}")


@contextmanager
def reporting(name: object) -> Iterator[None]:
    try:
        yield
    except (EncoderError, OSError) as error:
        reason = getattr(error, "strerror", None) or error
        raise MlpvizError(
            f"Could not write {name}: {reason}. Check for free disk space and memory, "
            "and try again."
        ) from None
