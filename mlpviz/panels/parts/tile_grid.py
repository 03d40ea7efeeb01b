"""Equal tiles in rows, each under a caption."""

import math
from typing import NamedTuple

from mlpviz.style.look import SMALLEST_TEXT, Look
from mlpviz.style.slot import Box

_CAPTION_HEIGHT = 1.5  # In text sizes.
_MOST_COLUMNS = 16


class TileGrid(NamedTuple):
    """The columns and rows of tiles, their size, and that of their captions' text."""

    columns: int
    rows: int
    tile: tuple[float, float]
    text: float
    gap: float

    @classmethod
    def best(cls, count: int, box: Box, look: Look, aspect: float) -> "TileGrid":
        """Large tiles of roughly this aspect, with few cells left empty."""

        def grid(columns: int) -> TileGrid:
            rows, gap = math.ceil(count / columns), 14 * look.unit
            width = max((box.width + gap) / columns - gap, 1)
            text = max(min(look.text, round(width / 11)), SMALLEST_TEXT, round(0.62 * look.text))
            height = max((box.height + gap / 2) / rows - gap / 2 - _CAPTION_HEIGHT * text, 1)
            width, height = min(width, 1.25 * aspect * height), min(height, 1.3 * width / aspect)
            return cls(columns, rows, (width, height), text, gap)

        grids = map(grid, range(1, min(count, _MOST_COLUMNS) + 1))
        return max(grids, key=lambda g: g.side * (count / g.columns / g.rows) ** 0.3)

    @property
    def size(self) -> tuple[float, float]:
        across, down = self._pitch
        return self.columns * across - self.gap, self.rows * down - self.gap / 2

    @property
    def side(self) -> float:
        return math.sqrt(self.tile[0] * self.tile[1])

    def place(self, index: int, box: Box) -> Box:
        """A tile's box, with the whole grid in the middle of `box`."""
        (row, column), (width, height) = divmod(index, self.columns), self.size
        left = box.left + (box.width - width) / 2 + column * self._pitch[0]
        top = box.top + (box.height - height) / 2 + row * self._pitch[1]
        return Box(left, top + _CAPTION_HEIGHT * self.text, *self.tile)

    @property
    def _pitch(self) -> tuple[float, float]:
        return self.tile[0] + self.gap, self.tile[1] + _CAPTION_HEIGHT * self.text + self.gap / 2
