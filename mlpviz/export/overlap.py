"""Encode one frame while the next is drawn."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")

_MOST_WAITING = 4


def feed(
    consume: Callable[[Item], object],
    items: Iterable[Item],
    unblock: Callable[[], object] = lambda: None,
) -> None:
    """Make the items on this thread and consume them, in order, on another.

    A failure on either side stops both. `unblock` then frees a consumer that may be stuck.
    """
    waiting: deque[Future[object]] = deque()
    worker = ThreadPoolExecutor(1, "mlpviz-writer")
    try:
        for item in items:
            waiting.append(worker.submit(consume, item))
            if len(waiting) >= _MOST_WAITING:
                waiting.popleft().result()
        for job in waiting:
            job.result()
    except BaseException:
        unblock()
        raise
    finally:
        worker.shutdown(cancel_futures=True)
