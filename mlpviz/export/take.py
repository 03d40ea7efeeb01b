"""One attempt at a film: which snapshots it shows, how large and how faithfully."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import numpy as np
from PIL import Image

from mlpviz.base.arrays import Array
from mlpviz.export.film import Film
from mlpviz.export.timing import Timing


@dataclass(frozen=True)
class Take:
    film: Film
    timing: Timing
    positions: Sequence[int]
    size: tuple[int, int]
    loss: int = 0  # Steps down from the best quality. Each format says what a step is.

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def rate(self) -> Fraction:
        return len(self) / self.timing.seconds

    def thinned(self, most: int) -> Self:
        """At most that many frames, evenly spaced, over the same time. The last is always kept."""
        backwards = np.linspace(len(self) - 1, 0, max(min(most, len(self)), 1)).round()
        return replace(self, positions=[self.positions[int(index)] for index in backwards[::-1]])

    def frames(self) -> Iterator[Array]:
        for frame in self.film.draw(self.positions):
            yield frame if self.size == self.film.size else _resized(frame, self.size)


def _resized(frame: Array, size: tuple[int, int]) -> Array:
    picture = Image.frombuffer("RGBX", frame.shape[1::-1], frame, "raw", "RGBX", 0, 1)
    # Hamming is as sharp as Lanczos when shrinking, without the halos that cost palette entries.
    return np.asarray(picture.resize(size, Image.Resampling.HAMMING))
