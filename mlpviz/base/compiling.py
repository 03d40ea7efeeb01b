"""Compile functions with numba, once after installing, and say so while it happens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache

from mlpviz.base.progress import log

Compilable = TypeVar("Compilable", bound=Callable[..., Any])

_OPTIONS = {
    # Sums may be reordered, but NaN must stay NaN so that divergence shows.
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "forceinline": True,
    "nogil": True,
}
_compiled: set[object] = set()


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache of compiled code, but a failure to read or write it does not stop the work."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._emptied_on_failure():
            return super().load_overload(sig, target_context)
        return None  # Numba then compiles the function.

    def save_overload(self, sig: Any, data: Any) -> None:
        with self._emptied_on_failure():
            super().save_overload(sig, data)

    @contextmanager
    def _emptied_on_failure(self) -> Iterator[None]:
        """The cache's index is emptied, so that it names no file that is damaged or out of date."""
        try:
            yield
        except Exception:  # Unpickling a damaged file can raise any kind of error.
            with suppress(OSError):
                self.flush()


def compiled(function: Compilable) -> Compilable:
    """The function as numba compiles it, with its machine code kept on disk where possible."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    # This is what `cache=True` does. Numba has no public way to choose the cache's class.
    with suppress(RuntimeError):  # Neither the package nor the user's cache folder can be written.
        dispatcher._cache = _OptionalCache(function)
    _compiled.add(dispatcher)
    return cast(Compilable, dispatcher)


class _Notice(event.Listener):  # type: ignore[misc]
    """A listener that says once that compiling of our own functions has begun."""

    said = False

    def on_start(self, compilation: Any) -> None:
        if not self.said and compilation.data["dispatcher"] in _compiled:
            log.info("Compiling. This takes a few seconds, once after installing.")
            self.said = True

    def on_end(self, compilation: Any) -> None:
        pass


_notice = _Notice()
event.register("numba:compile", _notice)
