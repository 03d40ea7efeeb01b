"""What every writer uses: a second thread for encoding, and one error for any failure."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from mlpviz.base.errors import MlpvizError
from mlpviz.base.machine import run_as_batch

Item = TypeVar("Item")

_MOST_WAITING = 4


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


def feed(consume: Callable[[Item], object], items: Iterable[Item]) -> None:
    """Make the items on this thread and consume them, in order, on another.

    A failure on either side stops both.
    """
    waiting: deque[Future[object]] = deque()
    worker = ThreadPoolExecutor(1, "mlpviz-writer", run_as_batch)
    try:
        for item in items:
            waiting.append(worker.submit(consume, item))
            if len(waiting) >= _MOST_WAITING:
                waiting.popleft().result()
        for job in waiting:
            job.result()
    finally:
        worker.shutdown(cancel_futures=True)
