"""All that export knows of a scene: pixels and captions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from mlpviz.base.arrays import Array


@dataclass(frozen=True)
class Film:
    """`draw(positions)` yields those frames, in any order and as often as asked.

    A frame is a new, opaque, C-ordered (height, width, 4) uint8 array that the caller may keep.
    `colors` are the flat colours of the look, which a limited palette must keep exact.
    """

    size: tuple[int, int]
    captions: Sequence[str]  # One for each frame: its epoch and metrics as text.
    draw: Callable[[Sequence[int]], Iterator[Array]]
    title: str = ""
    alt: str = ""
    colors: Sequence[tuple[int, int, int]] = ()

    def __len__(self) -> int:
        return len(self.captions)
