"""Break a row of things, such as words or legend entries, into lines that fit."""

import math
from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def wrap(
    items: Iterable[Item],
    width: Callable[[Item], float],
    room: float,
    gap: float = 0,
    split: Callable[[Item], Iterable[Item]] | None = None,
) -> list[list[Item]]:
    """Put the items on lines in order, and start a new line when the next item does not fit.

    `width` measures an item, `room` is the length of a line, and `gap` is the space between two
    items on a line. An item that is wider than `room` starts a new line. If `split` is given, it
    cuts such an item into pieces, and each piece starts a line.
    """
    lines: list[list[Item]] = []
    used = math.inf
    for item in items:
        needed = width(item)
        if used + gap + needed <= room:
            lines[-1].append(item)
            used += gap + needed
        else:
            pieces = split(item) if split and needed > room else [item]
            lines += [[piece] for piece in pieces]
            used = width(lines[-1][0])
    return lines
