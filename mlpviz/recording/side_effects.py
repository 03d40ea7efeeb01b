"""Undo what a forward pass may change: the values that a model keeps on `self`."""

import argparse
import dataclasses
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import numpy as np

# Beyond this a collection is taken for data or a history, and is not searched.
SMALL_CONTAINER = 256
_PLAIN = frozenset({bool, int, float, str, type(None)})
_COPIERS = ((dict, dict), (list, list), (deque, list), (set, set), (np.ndarray, np.array))


def find_containers(
    values: Iterable[Any], containers: dict[int, Any], others: dict[int, Any]
) -> None:
    """Sort all that these values hold, by identity, into mutable containers and other objects."""
    for value in values:
        if type(value) in _PLAIN or id(value) in containers:
            continue
        if isinstance(value, np.ndarray):
            if value.ndim and value.size <= SMALL_CONTAINER and value.flags.writeable:
                containers[id(value)] = value
        elif isinstance(value, dict | list | deque | set | tuple):
            if not isinstance(value, tuple):
                containers[id(value)] = value
            if len(value) <= SMALL_CONTAINER:
                find_containers(
                    dict.values(value) if isinstance(value, dict) else value, containers, others
                )
        elif isinstance(value, SimpleNamespace | argparse.Namespace) or (
            dataclasses.is_dataclass(value) and not isinstance(value, type)
        ):
            find_containers([getattr(value, "__dict__", None)], containers, others)
        else:
            others[id(value)] = value


def copier(container: Any) -> Any:
    """The function that makes a shallow, plain copy of this container."""
    return next(copy for kind, copy in _COPIERS if isinstance(container, kind))


def copy_of(container: Any) -> Any:
    return container.copy() if type(container) is dict else copier(container)(container)


@contextmanager
def contents_kept(containers: Sequence[Any], meanwhile: Sequence[Any] = ()) -> Iterator[None]:
    """Give the containers their present contents back afterwards, and others until then."""
    present = [copy_of(container) for container in containers]
    try:
        for container, contents in zip(containers, meanwhile, strict=False):
            _fill(container, contents)
        yield
    finally:
        for container, contents in zip(containers, present, strict=True):
            _fill(container, contents)


def _fill(container: Any, contents: Any) -> None:
    if type(container) is dict:
        container.clear()
        container.update(contents)
    elif isinstance(container, dict | set):
        if _differs(container, contents):
            container.clear()
            container.update(contents)
    elif isinstance(container, deque):
        container.clear()
        container.extend(contents)
    elif isinstance(container, np.ndarray) or _differs(container, contents):
        container[:] = contents


def _differs(container: Any, contents: Any) -> bool:
    """Untouched containers are left alone, since some are frozen or watch their own changes."""
    if isinstance(container, dict):
        container, contents = dict(container).values(), contents.values()
    return list(map(id, container)) != list(map(id, contents))
