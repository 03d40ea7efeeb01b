"""Hooks on all of PyTorch's modules and optimisers, for as long as some watcher needs them.

They are global, because a hook on the user's model would be pickled, copied and compiled with it.
"""

import threading
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from torch.compiler import is_compiling
from torch.nn.modules.module import register_module_forward_hook
from torch.optim.optimizer import register_optimizer_step_post_hook

_is_paused = ContextVar("is_paused", default=False)


class GlobalHook:
    """One registration with PyTorch, which calls a method of each listener.

    It keeps no listener alive, so a recorder that is dropped can remove its hooks.
    """

    def __init__(self, register: Callable[[Callable[..., None]], Any], method: str) -> None:
        self._register, self._method, self._handle = register, method, None
        self._listeners: dict[int, weakref.ref[Any]] = {}
        # Models may train on several threads. A collected listener can leave at any moment, even
        # on a thread that holds the lock.
        self._lock = threading.RLock()

    def add(self, key: int, listener: object) -> None:
        # The dict is replaced and never changed, since a listener may leave while it is called.
        with self._lock:
            self._listeners = self._listeners | {key: weakref.ref(listener)}
            self._handle = self._handle or self._register(self._call)

    def remove(self, key: int) -> None:
        with self._lock:
            self._listeners = {own: ref for own, ref in self._listeners.items() if own != key}
            if self._handle and not self._listeners:
                self._handle.remove()
                self._handle = None

    def _call(self, source: Any, arguments: Any, result: Any) -> None:
        if not is_compiling() and not _is_paused.get():
            for reference in self._listeners.values():
                if (listener := reference()) is not None:
                    getattr(listener, self._method)(source, arguments, result)


AFTER_MODULE = GlobalHook(register_module_forward_hook, "after_module")
AFTER_STEP = GlobalHook(register_optimizer_step_post_hook, "after_step")


@contextmanager
def hooks_paused() -> Iterator[None]:
    """In this block the hooks do nothing, so our own forward pass is not seen as the user's."""
    token = _is_paused.set(True)
    try:
        yield
    finally:
        _is_paused.reset(token)


def allow_compiled_models() -> None:
    """PyTorch warns that a global hook runs twice for a compiled model. Ours does no harm there."""
    warnings.filterwarnings(
        "ignore", r"Using `torch\.compile\(module\)` when there are global hooks"
    )
