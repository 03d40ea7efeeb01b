"""Compile functions with numba, once after installing, and say so while it happens."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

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


def compiled(function: Compilable) -> Compilable:
    try:
        dispatcher = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Neither the package nor the user's cache folder can be written.
        dispatcher = numba.njit(**_OPTIONS)(function)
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
