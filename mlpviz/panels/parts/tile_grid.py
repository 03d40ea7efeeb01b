"""Equal tiles in rows, each under a caption."""

import math
from typing import NamedTuple

from mlpviz.style.look import Look
from mlpviz.style.slot import Box

_CAPTION_HEIGHT = 1.85  # In the captions' text size.
_WIDTH_IN_TEXT = 9.5  # A caption's text shrinks until its tile is this many times as wide.
_SMALLEST_CAPTION = 0.62  # In text sizes, as are the next two.
_GAP, _SIGN_GAP = 0.55, 1.5
_MOST_SIGNED = 8  # With at most this many tiles, the gaps have room for a sign such as +.
_MOST_COLUMNS = 16
_STRETCH = 1.3  # A tile may be this much wider or taller than the shape that was asked for.
_FULLNESS = 0.3  # The power of the share of cells that are filled, in a grid's merit.


class TileGrid(NamedTuple):
    """The columns and rows of tiles, their size, and that of their captions' text."""

    columns: int
    rows: int
    tile: tuple[float, float]
    text: float
    gap: float  # Between two columns.
    row_gap: float
    has_signs: bool

    @classmethod
    def best(cls, count: int, box: Box, look: Look, aspect: float) -> "TileGrid":
        """Large tiles of roughly this aspect, with few cells left empty."""
        has_signs, row_gap = count <= _MOST_SIGNED, _GAP * look.text / 2
        gap = look.text * (_SIGN_GAP if has_signs else _GAP)
        smallest = max(look.smallest, round(_SMALLEST_CAPTION * look.text))

        def grid(columns: int) -> TileGrid:
            rows = math.ceil(count / columns)
            width = max((box.width + gap) / columns - gap, 1)
            text = max(min(look.text, round(width / _WIDTH_IN_TEXT)), smallest)
            height = max((box.height + row_gap) / rows - row_gap - _CAPTION_HEIGHT * text, 1)
            tile = min(width, _STRETCH * aspect * height), min(height, _STRETCH * width / aspect)
            return cls(columns, rows, tile, text, gap, row_gap, has_signs)

        def merit(grid: TileGrid) -> float:
            # What is drawn in a tile is only as large as its tighter side allows.
            fitted = math.sqrt(grid.side * min(grid.tile[0] / aspect, grid.tile[1]))
            return fitted * math.pow(count / (grid.columns * grid.rows), _FULLNESS)

        return max(map(grid, range(1, min(count, _MOST_COLUMNS) + 1)), key=merit)

    @property
    def size(self) -> tuple[float, float]:
        across, down = self._pitch
        return self.columns * across - self.gap, self.rows * down - self.row_gap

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
        return self.tile[0] + self.gap, self.tile[1] + _CAPTION_HEIGHT * self.text + self.row_gap
