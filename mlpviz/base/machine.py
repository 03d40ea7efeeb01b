"""Tune the memory allocator, BLAS's threads and the scheduler, whose defaults slow small jobs."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

_JUST_UNDER_32_MB = 31 * 2**20
_limiters: list[Any] = []
_limiters_lock = threading.Lock()


def keep_freed_memory() -> None:
    """Make glibc reuse the memory of temporary arrays, and not return it to the system each time.

    It keeps twice the largest block that it has seen freed, up to 32 MB. So this frees a large one.
    """
    np.empty(_JUST_UNDER_32_MB, np.uint8)


def run_as_batch() -> None:
    """Stop this thread, and any process that it starts, from interrupting others when it wakes."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For small matrix products, where BLAS's idle threads would keep the other cores busy.

    The limit holds for the whole process, so it is lifted only when the last block ends.
    """
    with _limiters_lock:
        _limiters.append(_blas().limit(limits=1))
    try:
        yield
    finally:
        with _limiters_lock:
            _limiters.pop().restore_original_limits()


@contextmanager
def shared_map(cores: int) -> Iterator[Callable[..., list[Any]]]:
    """Yield a `map` that shares its calls among this many threads, each with one BLAS thread.

    The calling thread is one of them, since waking it again would take as long as a small call.
    """

    def shared(function: Callable[..., Any], *arguments: Iterable[Any]) -> list[Any]:
        calls = list(zip(*arguments, strict=True))
        theirs = {n: workers.submit(function, *own) for n, own in enumerate(calls) if n % cores}
        mine = {n: function(*own) for n, own in enumerate(calls) if n not in theirs}
        return [mine[n] if n in mine else theirs[n].result() for n in range(len(calls))]

    workers = ThreadPoolExecutor(max(cores - 1, 1), "mlpviz")
    try:
        with one_blas_thread():
            yield shared
    finally:
        workers.shutdown(cancel_futures=True)


def blas_threads() -> int:
    """How many cores arithmetic may use, within any limit that the user or a sweep has set."""
    if libraries := _blas().info():
        return int(min(library["num_threads"] for library in libraries))
    # threadpoolctl cannot see Apple's Accelerate.
    limit = os.environ.get("VECLIB_MAXIMUM_THREADS", "")
    return 1 if _limiters else int(limit) if limit.isdecimal() else os.cpu_count() or 1


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")
