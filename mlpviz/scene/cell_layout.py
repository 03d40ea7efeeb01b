"""Lay out the body of a grid: the cells with their headings, and the charts of all runs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from mlpviz.panels import BasePanel, View
from mlpviz.panels.base import combined
from mlpviz.panels.parts.axes import fitted_plane
from mlpviz.panels.parts.curves import Curve
from mlpviz.panels.view import fullest
from mlpviz.scene.cell import Cell, CellHeadings
from mlpviz.scene.cell_places import CROWD, Places, place_cells, place_key, place_with_charts
from mlpviz.scene.composition import Show
from mlpviz.scene.edge_axes import draw_edge_axes, edge_margins
from mlpviz.scene.layout import Layout, arrange, spare_height
from mlpviz.scene.legend import Legend
from mlpviz.style.slot import Box, Slot

_LEAST_HEADED = 3  # A smaller cell of a crowd has no heading. In text sizes, as are the next five.
_LEAST_TILE = 5  # The square root of the area of a tile that can be read.
_LEAST_BESIDE_TILES = 10  # The least side of the main picture.
_LEAST_TICKED = 4.5  # A smaller cell has no ticks at all.
_HEIGHT_PER_ROW = 4  # A cell has a row of heading for each time that it is this high.
_KEY_HEIGHT_PER_ROW = 6
_MOST_HEADING_ROWS = 4
# A cell under this many text sizes wide has smaller text, down to this share of the usual size.
_TEXT_SHRINKS, _CROWDED_TEXT_SHRINKS = (20, 0.85), (11, 0.7)
_GROUP_SIZES = (1.15, 1.0, 0.86)  # In text sizes.


class Contents(NamedTuple):
    """What a grid shows. Each cell has the `panels`, and also the `tiles` if they can be read."""

    cells: Sequence[Cell]
    panels: list[BasePanel]
    tiles: list[BasePanel]
    charts: Sequence[BasePanel]
    columns: int | None

    @property
    def views(self) -> list[View]:
        return list(dict.fromkeys(cell.view for cell in self.cells))

    @property
    def groups(self) -> list[list[Cell]]:
        return [list(own) for _, own in groupby(self.cells, lambda cell: cell.group)]

    @property
    def has_one_key(self) -> bool:
        """Whether the colours of the points mean the same in every cell."""
        scales = {(*v.class_names, *v.targets.range) for v in self.views if v.sequence.has_task}
        return len(scales) <= 1

    def places(self, box: Box, text: float, margins: tuple[float, float] = (0, 0)) -> Places:
        """`margins` are kept free on the left of the cells and below them."""
        if not self.panels:
            return place_key(box, text, len(self.cells), 0, self.charts)
        if self.charts:
            return place_with_charts(box, text, len(self.cells), self.charts, margins)
        room, counts = box.inset(margins[0], bottom=margins[1]), list(map(len, self.groups))
        return place_cells(room, text, counts, bool(self.cells[0].group), self.columns)


class CellLayout:
    """Where everything goes in a slot. It is measured when it is made, and drawn by `mount`."""

    def __init__(self, slot: Slot, contents: Contents, is_labelled: bool) -> None:
        self._slot, self._contents, self._is_labelled = slot, contents, is_labelled
        self._view, text = fullest(contents.views), slot.look.text
        self._places = contents.places(slot.box, text)
        self._look, self._has_edge_axes = slot.look, False
        self._layout, self._first = Layout([], 1), slot.box  # The panels of a cell, and its box.
        self._keys: dict[View, Legend] = {}  # For cells that each have classes of their own.
        if contents.panels:
            self._plan_cells()
            return
        rows = min(max(int(slot.box.height / text / _KEY_HEIGHT_PER_ROW / self._places.rows), 1), 3)
        self._headings = self._measured_headings(self._places.cells[0].width, rows)
        count, height = len(contents.cells), self._headings.height
        self._places = place_key(slot.box, text, count, height, contents.charts)

    @property
    def needs_legend(self) -> bool:
        """Whether the cells have the same classes, and none has room to name them."""
        contents = self._contents
        if not (contents.has_one_key and any(panel.shows_points for panel in contents.panels)):
            return False
        return len(contents.cells) >= CROWD or all(map(self._is_unnamed, contents.views))

    def mount(self, curves: Sequence[Curve], times: Sequence[float]) -> Show:
        slot, places, cells = self._slot, self._places, self._contents.cells
        indent = self._heading_box(self._layout, self._first).left - self._first.left
        for (first, *_), box in zip(self._contents.groups, places.headings, strict=False):
            _write_group(slot.at(box.inset(indent)), first.group, first.brief_group)
        charts = combined([panel.mount_runs(slot.at(box), curves) for panel, box in places.charts])
        shows: list[Show] = [lambda frame: charts(times[frame])]
        headings, planes = self._headings, []
        for index, (cell, box) in enumerate(zip(cells, places.cells, strict=True)):
            layout = self._layout.moved(box.left - self._first.left, box.top - self._first.top)
            box = self._heading_box(layout, box)
            if key := self._keys.get(cell.view):
                key.draw(slot, box.left, box.top + headings.height + 0.7 * key.size)
            curve = curves[index] if places.charts else None
            shows += [headings.mount(slot.at(box), cell, curve), _mounted(layout, cell)]
            if self._has_edge_axes:
                planes.append(fitted_plane(layout.placed[0][1], self._shaped(layout)))
        if planes:
            draw_edge_axes(replace(slot, look=self._look), self._shaped(self._layout), planes)
        return combined(shows)

    def _plan_cells(self) -> None:
        slot, contents, text = self._slot, self._contents, self._slot.look.text
        full_from, least = _CROWDED_TEXT_SHRINKS if len(contents.cells) >= CROWD else _TEXT_SHRINKS
        share = self._places.cells[0].width / text / full_from
        self._look = slot.look.scaled(min(max(share, least), 1))
        # Small cells with one plane share their ticks, which then lie along the edges of the grid.
        is_bare = self._share_one_plane() and not self._places.are_roomy(self._look.text)
        self._has_edge_axes = is_bare and self._places.side >= _LEAST_TICKED * self._look.text
        if self._has_edge_axes:
            self._places = contents.places(slot.box, text, edge_margins(self._look, self._view))
        cell = replace(slot, box=self._places.cells[0], look=self._look, bare=is_bare)
        spare = self._plan_cell(cell)
        if not contents.has_one_key:
            unnamed = filter(self._is_unnamed, contents.views)
            self._keys = {v: Legend(v, self._look, cell.box.width, ["classes"]) for v in unnamed}
            spare = self._plan_cell(cell) if self._keys else spare
        self._places = self._places.closed_up(spare)

    def _plan_cell(self, slot: Slot) -> float:
        """Lay out the first cell, and give the height that it leaves empty."""
        box, width = slot.box, slot.box.width
        rows = min(max(round(box.height / slot.look.text / _HEIGHT_PER_ROW), 1), _MOST_HEADING_ROWS)
        if len(self._contents.cells) >= CROWD:
            rows = int(self._places.side >= _LEAST_HEADED * slot.look.text)
        key_height = max((key.height for key in self._keys.values()), default=0)
        for _ in range(3):  # A heading is as wide as the picture, which gets the room that is left.
            self._headings = self._measured_headings(width, rows)
            room = box.inset(top=self._headings.height + key_height)
            self._layout, spare = self._arranged(slot.at(room))
            if (drawn := self._heading_box(self._layout, box).width) >= width - 1:
                break
            width = drawn
        self._first = box
        return spare

    def _measured_headings(self, width: float, rows: int) -> CellHeadings:
        cells, has_samples = self._contents.cells, bool(self._contents.charts)
        return CellHeadings(cells, self._look, width, rows, self._is_labelled, has_samples)

    def _arranged(self, slot: Slot) -> tuple[Layout, float]:
        """The panels of one cell, and the height that they leave empty."""
        view, panels, text = self._view, self._contents.panels, slot.look.text
        if self._contents.tiles and not slot.bare:
            layout = arrange(slot, view, panels + self._contents.tiles)
            (_, main), *placed_tiles = layout.placed
            plane = fitted_plane(main, self._shaped(layout))
            for tiled, place in placed_tiles:
                tiles = tiled.tiles(view, place.box, slot.look, layout.aspect)
                is_legible = tiles.is_complete and tiles.tile_side >= _LEAST_TILE * text
                if is_legible and min(plane.width, plane.height) >= _LEAST_BESIDE_TILES * text:
                    return layout, 0
        spare = spare_height(replace(slot, bare=slot.bare or not view.shows("axes")), view, panels)
        return arrange(slot.at(slot.box.inset(bottom=spare)), view, panels), spare

    def _share_one_plane(self) -> bool:
        if [panel.shape for panel in self._contents.panels] != ["plane"]:
            return False
        planes = {(v.slice.plane.limits, v.slice.plane.labels) for v in self._contents.views}
        return len(planes) == 1 and self._view.shows("axes")

    def _is_unnamed(self, view: View) -> bool:
        return "classes" in self._layout.needs_legend(view)

    def _shaped(self, layout: Layout) -> View:
        """The view as the first panel draws it."""
        shaped = self._view.shaped(layout.aspect)
        return shaped if layout.placed[0][0].widens_plane else shaped.unwidened()

    def _heading_box(self, layout: Layout, cell: Box) -> Box:
        """A heading lines up with both edges of a plane that is alone in its row."""
        for panel, place in layout.placed[:1]:
            if panel.shape == "plane" and place.box.width > cell.width - 1:
                plane = fitted_plane(place, self._shaped(layout))
                return cell._replace(left=plane.left, width=plane.width)
        return cell


def _write_group(slot: Slot, heading: str, brief: str) -> None:
    """A heading can be "name: result". Half of a result may be false, so the name is cut first."""
    look, box = slot.look, slot.box
    sizes = [max(round(share * look.text), look.smallest) for share in _GROUP_SIZES]
    size = next((s for s in sizes if look.width(heading, s, bold=True) <= box.width), sizes[-1])
    if look.width(heading, size, bold=True) > box.width:
        name, colon, result = (brief or heading).rpartition(": ")
        room = box.width - look.width(colon + result, size, bold=True)
        short = look.elided(name, room, size, bold=True) + colon + result
        heading = look.elided(short, box.width, size, bold=True)
    slot.write(box.left, box.top + look.text, heading, size, bold=True)


def _mounted(layout: Layout, cell: Cell) -> Show:
    show = layout.without_empty(cell.view).mount(cell.view)
    return lambda frame: show(cell.positions[frame])
