"""Compile functions with numba, once after installing, and say so while it happens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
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


def compiled(function: Compilable) -> Compilable:
    try:
        return cast(Compilable, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither the package nor the user's cache folder can be written.
        return cast(Compilable, numba.njit(**_OPTIONS)(function))


class _Notice(event.Listener):  # type: ignore[misc]
    """A listener that says once that compiling has begun."""

    said = False

    def on_start(self, compilation: Any) -> None:
        if not self.said:
            log.info("Compiling. This takes a few seconds, once after installing.")
        self.said = True

    def on_end(self, compilation: Any) -> None:
        pass


@contextmanager
def announcing_compilation() -> Iterator[None]:
    with event.install_listener("numba:compile", _Notice()):
        yield
