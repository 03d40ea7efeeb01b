"""Work in other processes, which end with this one."""

import signal
import threading
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.progress import log


@contextmanager
def in_parallel(
    tasks: Iterable[Any], count: int, workers: int | None, remedy: str
) -> Iterator[Iterator[Any]]:
    """Yield the results of `count` delayed calls, as they finish. Leaving ends the workers."""
    from joblib import Parallel, cpu_count

    # Each process holds its own libraries and data, so spare ones only use up memory.
    cores = cpu_count()
    if workers and workers > cores:
        log.warning(f"{option('workers', workers)} is lowered to {cores}, the number of cores.")
    parallel = Parallel(min(workers or cores, cores, count), return_as="generator_unordered")
    results, usual_hook = None, threading.excepthook

    def hook(failure: threading.ExceptHookArgs) -> None:
        """Joblib's thread can look for a task that stopping has just dropped."""
        is_manager = getattr(failure.thread, "name", "") == "ExecutorManagerThread"
        if not (is_manager and failure.exc_type is KeyError):
            usual_hook(failure)

    threading.excepthook = hook
    try:
        with _ignoring_ctrl_c():
            results = parallel(tasks)
        yield results
    except BrokenExecutor:
        raise MlpvizError(f"A worker was killed, perhaps for lack of memory. {remedy}") from None
    finally:
        if results is not None:
            with warnings.catch_warnings(action="ignore"):  # About the tasks that are dropped.
                results.close()
        threading.excepthook = usual_hook


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Ctrl-C reaches every process of a terminal. Workers that start here inherit ignoring it."""
    usual = signal.getsignal(signal.SIGINT)
    if usual is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
