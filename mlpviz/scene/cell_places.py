"""Share a box among the cells of a grid, and the charts that all of its runs have in common."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mlpviz.panels import BasePanel
from mlpviz.style.slot import Box

CROWD = 10  # From this many cells on, they are small tiles that lie close together.
_GAP, _CROWDED_GAP, _GROUP_GAP = 1.7, 0.55, 1.2  # In text sizes, as are the next six.
GROUP_HEADING = 1.9
_CELL_HEADING, _CROWDED_HEADING = 2.6, 1.3  # Roughly, for choosing the number of columns.
_LOWEST_STRIP = 6.5
_UNDER_CHARTS = 0.3
_ROOMY_SIDE = 13
_GAP_SHARE = 0.09  # Of the side of a cell, at most.
_KEY_GAP_SHARE = 0.07  # Of the width.
_STRIP_SHARE = 0.3  # Of the height.
_MOST_HEADING_SHARE = 0.6  # Group headings that would take more of the height are left out.
_PLEASING_ASPECT = 1.25
_WIDEST = 2.1

Charts = list[tuple[BasePanel, Box]]


class Places(NamedTuple):
    """Equal boxes for the cells, a box for each group's heading, and the boxes of the charts."""

    cells: list[Box]
    headings: list[Box]
    charts: Charts

    @property
    def rows(self) -> int:
        return len({box.top for box in self.cells})

    @property
    def side(self) -> float:
        """The shorter side of a cell."""
        return min(self.cells[0].width, self.cells[0].height)

    def are_roomy(self, text: float) -> bool:
        """Whether each cell has room for ticks and labels of its own."""
        return len(self.cells) < CROWD and self.side >= _ROOMY_SIDE * text

    def closed_up(self, spare: float) -> "Places":
        """For cells that leave this much height empty. It goes to a chart, or to the margins."""
        if self.headings or len(self.charts) > 1:
            return self
        tops, bottom = sorted({box.top for box in self.cells}), self.cells[-1].bottom
        margin = 0 if self.charts else 0.45 * spare * len(tops)

        def raised(box: Box) -> Box:
            rows_above = sum(top + self.cells[0].height < box.top for top in tops)
            return box._replace(top=box.top + margin - rows_above * spare)

        def stretched(box: Box) -> Box:
            """A chart under the cells keeps its bottom. One among them ends where they do."""
            return raised(box).inset(
                bottom=raised(box).top - box.top if box.top > bottom else spare
            )

        charts = [(p, stretched(box) if p.shape == "strip" else box) for p, box in self.charts]
        return Places(list(map(raised, self.cells)), [], charts)


def place_cells(
    box: Box, text: float, counts: Sequence[int], is_headed: bool, columns: int | None = None
) -> Places:
    """A block of cells for each of the `counts`. Blocks lie side by side if that gives more room.

    Without `columns`, the number of columns in a block is that which makes the pictures largest.
    """
    most, is_crowd = max(counts), sum(counts) >= CROWD
    widest_gap = _GAP_SHARE * math.sqrt(box.width * box.height / sum(counts))
    gap = min(text * (_CROWDED_GAP if is_crowd else _GAP), widest_gap)
    between = min(_GROUP_GAP * text, 2 * widest_gap)

    def placed(across: int, columns: int, heading: float) -> Places:
        cells, headings = [], []
        bands = box.rows([1] * math.ceil(len(counts) / across), between if heading else gap)
        blocks = [block for band in bands for block in band.columns([1] * across, 1.5 * between)]
        for block, count in zip(blocks, counts, strict=False):
            rows = block.inset(top=heading).rows([1] * math.ceil(most / columns), gap)
            cells += [cell for row in rows for cell in row.columns([1] * columns, gap)][:count]
            headings += [block._replace(height=heading)] if heading else []
        return Places(cells, headings, [])

    # A block must be wide enough for its heading.
    most_across = min(len(counts), max(int(box.width / text / 22), 1))
    needed = math.ceil(len(counts) / most_across) * (GROUP_HEADING + _GROUP_GAP) * text
    has_room = is_headed and needed - between <= _MOST_HEADING_SHARE * box.height
    options = (
        placed(across, own, GROUP_HEADING * text if has_room else 0)
        for across in range(1, most_across + 1)
        for own in ([columns] if columns else range(1, most + 1))
    )
    return max(options, key=lambda places: _merit(places, text) + 0.5 * _fullness(places))


def place_with_charts(
    box: Box, text: float, count: int, charts: Sequence[BasePanel], margins: tuple[float, float]
) -> Places:
    """Strips go along the bottom, and other charts at the side.

    A lone strip takes the end of the last row instead, if that leaves the cells as large.
    """
    strips = [panel for panel in charts if panel.shape == "strip"]
    others = [panel for panel in charts if panel.shape != "strip"]
    share = _STRIP_SHARE / (1 + _STRIP_SHARE * (len(strips) - 1))
    height = min(max(share * box.height, _LOWEST_STRIP * text), 1.5 * share * box.height)
    box = box.inset(bottom=_UNDER_CHARTS * text)
    top = box.inset(bottom=len(strips) * (height + text))
    below = box.inset(top=top.height + text).rows([1] * len(strips), text) if strips else []
    divide = top.columns if _is_wide(box) else top.rows
    body, *beside = divide([1.25, *[1] * len(others)], 1.5 * text)
    usual = place_cells(body.inset(margins[0], bottom=margins[1]), text, [count], False)
    usual = usual._replace(charts=list(zip([*others, *strips], [*beside, *below], strict=True)))
    if others or len(strips) != 1 or any(margins):
        return usual
    *cells, last = place_cells(box, text, [count + 1], False).cells
    inside = Places(cells, [], [(strips[0], last._replace(width=box.right - last.left))])
    is_beside = last.top == cells[-1].top and inside.are_roomy(text)
    return inside if is_beside and _merit(inside, text) >= _merit(usual, text) else usual


def place_key(
    box: Box, text: float, count: int, height: float, charts: Sequence[BasePanel]
) -> Places:
    """Cells without panels are a key to the charts, which get the rest. Each is this high."""
    most = min(count, max(int(box.width / text / 11), 1))
    rows = math.ceil(count / most)
    gap, columns = 0.5 * text, math.ceil(count / rows)
    across = max(2 * text, _KEY_GAP_SHARE * box.width)  # It keeps a score from the next name.
    key = box._replace(height=rows * (height + gap) - gap)
    cells = [
        cell for row in key.rows([1] * rows, gap) for cell in row.columns([1] * columns, across)
    ]
    rest = box.inset(top=key.height + gap)
    boxes = (rest.columns if _is_wide(box) else rest.rows)([1] * len(charts), 1.5 * text)
    return Places(cells[:count], [], list(zip(charts, boxes, strict=True)))


def _is_wide(box: Box) -> bool:
    return box.aspect > 1.2


def _fullness(places: Places) -> float:
    """The log of the share of the grid's places that have a cell."""
    columns = len({box.left for box in places.cells})
    return math.log(len(places.cells) / (places.rows * columns))


def _merit(places: Places, text: float) -> float:
    """The area of a cell's picture. One that is far from a pleasing shape counts for less."""
    heading = _CROWDED_HEADING if len(places.cells) >= CROWD else _CELL_HEADING
    picture = places.cells[0].inset(top=min(heading * text, places.cells[0].height / 3))
    picture = picture.fitted(min(picture.aspect, _WIDEST))
    stretch = math.log(picture.aspect / _PLEASING_ASPECT)
    return math.log(picture.width * picture.height) - 1.2 * stretch**2
