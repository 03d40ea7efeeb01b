"""One picture of several moments."""

import math
from collections.abc import Sequence

from mlpviz.base import words
from mlpviz.panels import View
from mlpviz.scene.cells import Cell, Cells

_MOST_COLUMNS = 5


class Filmstrip(Cells):
    """Each of `rows` has a heading, a view, and the positions of the snapshots to show."""

    shows_epoch = False

    def __init__(self, rows: Sequence[tuple[str, View, Sequence[int]]], title: str) -> None:
        cells = [
            Cell(f"Epoch {words.epoch_text(view.run.epochs[position])}", view, [position], heading)
            for heading, view, positions in rows
            for position in positions
        ]
        moments = len(rows[0][2])
        columns = min(moments, _MOST_COLUMNS)
        width = min(560 * max(columns, 2), 1920)
        height = len(rows) * math.ceil(moments / columns) * (width // columns + 20) + 140
        super().__init__(cells, [0], title, (width, min(height, 4096)))
        # In a size of the user's, a single run reflows. Several keep their moments in columns.
        self.columns = None if self.picture.size and len(rows) == 1 else columns
