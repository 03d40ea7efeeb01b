"""Several small figures in one. Comparisons, sheets and filmstrips are kinds of this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, product

from matplotlib.lines import Line2D

from mlpviz.panels import BasePanel, View
from mlpviz.panels.base import combined
from mlpviz.panels.parts.axes import has_ticks
from mlpviz.panels.parts.curves import Curve
from mlpviz.panels.registry import check_panel, panels_for
from mlpviz.run.clock import Clock
from mlpviz.scene.captions import panel_phrase
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.decorations import above_notes
from mlpviz.scene.layout import Layout, arrange, indent, spare_height
from mlpviz.scene.legend import EVERYTHING, Legend
from mlpviz.scene.notes import figure_notes
from mlpviz.scene.progress import Progress
from mlpviz.scene.scores import score_fields
from mlpviz.style.color import Color
from mlpviz.style.slot import Box, Slot, reword

_LEAST_TILE_SIDE = 2.3  # In text sizes.
_MOST_ROOMY_CELLS = 9
_MOST_NAME_LINES = 4
_LINE_HEIGHT = 1.275  # In text sizes, as is the next.
_SAMPLE_WIDTH = 1.7  # The sample of a run's curve, before its name.
_HEADING_HEIGHT = 1.7  # In text sizes.
_CROWD = 10
_MOST_COLUMNS = 5


@dataclass(frozen=True)
class Cell:
    """One run in a grid. `positions` has its snapshot for each frame; a `group` starts a row."""

    name: str
    view: View
    positions: Sequence[int]
    group: str = ""
    details: str = ""  # The settings that set it apart, where its name does not give them.

    @property
    def heading(self) -> str:
        return ", ".join(filter(None, (self.name, self.details)))

    def scores(self, frame: int) -> list[str]:
        """Its accuracy in a frame, in full and in brief."""
        run = self.view.run
        epoch = run.epochs[self.positions[frame]]
        return [", ".join(score_fields(run, epoch, brevity)) for brevity in (2, 3)]


class CellGrid(Composition):
    """A figure of cells, each with a name, a status, and the same panels in the same layout."""

    columns: int | None = None
    shows_epoch = True
    joined: Sequence[BasePanel] = ()  # Panels that are drawn once, under the cells, for all runs.
    curves: Sequence[Curve] = ()  # For those panels. The first are the cells' own, in order.

    def __init__(
        self, cells: Sequence[Cell], epochs: Sequence[float], title: str, size: tuple[int, int]
    ) -> None:
        self.cells, self.clock = cells, Clock(cells[0].view.run.unit, epochs)
        views = list(dict.fromkeys(cell.view for cell in cells))
        super().__init__(views, size, title, [t for c in cells for t in (c.heading, c.group)])
        self.look = self.look.scaled(0.85)
        # The run with the most neurons sets the layout for all, so that their panels match.
        self._fullest = max(views, key=lambda view: sum(view.final.hidden))
        self.panels = self._checked_panels()
        first_end = min(view.run.epochs[-1] for view in views)
        self.part_count = len(cells)
        self._clocks = [
            ("up to " if epoch > first_end else "") + views[0].run.clock.text(epoch)
            for epoch in epochs
        ]
        scores = self.result(-1) or "; ".join(dict.fromkeys(cell.group for cell in cells))
        what = panel_phrase(self.panels)
        self.alt = f"{self.title}. {len(cells)} panels side by side show {what}. {scores}."

    @cached_property
    def captions(self) -> Sequence[str]:  # type: ignore[override]
        scores = map(self.result, range(len(self.clock)))
        return [". ".join(filter(None, pair)) for pair in zip(self._clocks, scores, strict=True)]

    def status(self, cell: Cell, frame: int) -> list[str]:
        """Wordings for a cell's state, from the fullest to the shortest."""
        return cell.scores(frame)

    def status_color(self, cell: Cell, frame: int) -> Color:
        return self.look.theme.muted

    def result(self, position: int) -> str:
        named = (
            f"{cell.name}: {self.status(cell, position)[0]}"
            + (f" ({cell.details})" if cell.details else "")
            for cell in self.cells
        )
        return "" if self.cells[0].group else "; ".join(named)

    def mount(self, slot: Slot) -> Show:
        panels = [panel for panel in self.panels if not (self.joined and panel.joins_runs)]
        one_key = len({(*view.class_names, *view.targets.range) for view in self.views}) == 1
        notes = figure_notes(self.views, [*panels, *(p for p in self.joined if p not in panels)])
        strips = [panel for panel in self.joined if panel.shape == "strip"]
        if strips and any(curve.is_held_out for curve in self.curves):
            notes.append("Dashed curves are the test rows.")
        progress = Progress(self.clock.values, self._clocks) if self.shows_epoch else None
        slot, show_decorations = self.decorated(slot, progress=progress)
        if one_key and any(panel.shows_points for panel in panels):
            mistakes = any(panel.marks_mistakes for panel in panels)
            slot = Legend(
                self.views[0], slot.look, slot.box.width, EVERYTHING, mistakes
            ).draw_above(slot)
        body = above_notes(slot, notes).box
        shows = [show_decorations]
        if self.joined:
            body, places = _place_joined(slot.at(body), self.joined, bool(panels), len(self.cells))
            show_charts = combined([p.mount_runs(slot.at(box), self.curves) for p, box in places])
            shows.append(lambda frame: show_charts(self.clock.values[frame]))
        shows += self._mount_cells(slot.at(body), panels, own_keys=not one_key)
        return combined(shows)

    def _checked_panels(self) -> list[BasePanel]:
        panels, _ = panels_for(self._fullest)
        if not self.picture.panels and panels[0].shape != "plane":
            panels = panels[:1]
        for panel, view in product(panels, self.views):
            if not panel.is_empty(view):
                check_panel(panel, view)
        return panels

    def _mount_cells(self, slot: Slot, panels: list[BasePanel], own_keys: bool) -> list[Show]:
        groups = [(name, len(list(run))) for name, run in groupby(c.group for c in self.cells)]
        columns = self.columns if panels else _key_columns(slot, len(self.cells))
        boxes = _place_cells(slot, groups, columns)
        first = boxes[0]
        look = slot.look.scaled(min(1, max(first.width / slot.look.text / 22, 0.7)))
        slot = Slot(slot.figure, first, look, legend=EVERYTHING)
        one_plane = len({view.slice.plane.limits for view in self.views}) == 1
        keys = {
            view: Legend(view, look, first.width, EVERYTHING) for view in self.views if own_keys
        }
        margin = indent(_bared(slot, one_plane), self._fullest, panels[0]) if panels else 0
        # In a key, a score beside its name could be taken for the next name's.
        name_lines = self._name_lines(slot.at(first.inset(margin))) or int(not panels)
        head = (_HEADING_HEIGHT + _LINE_HEIGHT * name_lines) * look.text
        key_height = max((key.height for key in keys.values()), default=0)
        inner = _bared(slot.at(first.inset(top=head + key_height)), one_plane)
        # The rows close up round the middle, where their panels cannot fill the height.
        tops = sorted({box.top for box in boxes})
        spare = 0 if groups[0][0] else spare_height(inner, self._fullest, panels)
        boxes = [
            b._replace(top=b.top + spare * (len(tops) / 2 - tops.index(b.top) - 0.05))
            for b in boxes
        ]
        layout = self._layout(inner.at(inner.box.inset(bottom=spare)), panels)

        shows = []
        for index, (cell, box) in enumerate(zip(self.cells, boxes, strict=True)):
            placed = layout.moved(box.left - first.left, box.top - first.top)
            if placed.placed:  # The heading lines up with the first picture.
                lead, place = placed.placed[0]
                box = box.inset(indent(place, cell.view, lead))
            if keys:
                keys[cell.view].draw(slot, box.left, box.top + head + look.text)
            curve = self.curves[index] if self.curves else None
            shows += [
                self._mount_heading(slot.at(box), cell, curve, name_lines),
                _mounted(placed, cell),
            ]
        return shows

    def _layout(self, slot: Slot, panels: list[BasePanel]) -> Layout:
        """The panels of one cell. Tiles that were not asked for are shown only where they fit."""
        if not panels:
            return Layout([], 1)
        view = self._fullest
        layout = arrange(slot, view, panels)
        if self.picture.panels or panels[-1].shape != "tiles":
            return layout
        plan = panels[-1].tiles(view, layout.placed[-1][1].box, slot.look, layout.aspect)
        is_legible = plan.tile_side >= _LEAST_TILE_SIDE * slot.look.text
        if plan.is_complete and is_legible and len(self.cells) <= _MOST_ROOMY_CELLS:
            return layout
        return arrange(slot, view, panels[:1])

    def _name_lines(self, slot: Slot) -> int:
        """The lines that names take above the scores; 0 where both fit on one line."""
        look = slot.look
        room = slot.box.width - (_SAMPLE_WIDTH * look.text if self.curves else 0)
        if len(self.cells) > _MOST_ROOMY_CELLS or all(
            look.width(cell.heading, bold=True) + look.width(self.status(cell, -1)[0]) + look.text
            <= room
            for cell in self.cells
        ):
            return 0
        needed = max(len(look.wrapped(cell.heading, room, bold=True)) for cell in self.cells)
        return max(min(needed, _MOST_NAME_LINES, int(slot.box.height / look.text / 5)), 1)

    def _mount_heading(self, slot: Slot, cell: Cell, curve: Curve | None, name_lines: int) -> Show:
        look, box = slot.look, slot.box
        left, baseline = box.left, box.top + 1.15 * look.text
        if curve:
            middle = baseline - 0.35 * look.text
            ends = [slot.fraction(left + x * look.text, middle) for x in (0.1, 1.2)]
            slot.figure.add_artist(Line2D(*zip(*ends, strict=True), **curve.style(4 * look.unit)))
            left += _SAMPLE_WIDTH * look.text
        name_room, bold, step = box.right - left, not cell.group, _LINE_HEIGHT * look.text
        if name_lines:
            lines = look.wrapped(cell.heading, name_room, bold=bold, most=name_lines)
            status, room = slot.write(box.left, baseline + name_lines * step), box.width
        else:
            # The name gives way to the shortest form of the score.
            score = look.width(self.status(cell, -1)[-1]) + 0.4 * look.text
            lines = [look.elided(cell.heading, name_room - score, bold=bold)]
            status = slot.write(box.right, baseline, align="right")
            room = name_room - look.width(lines[0], bold=bold) - 0.4 * look.text
        for index, line in enumerate(lines):
            slot.write(left, baseline + index * step, line, bold=bold)
        return lambda frame: reword(
            status, look.fitting(self.status(cell, frame), room), self.status_color(cell, frame)
        )


def _key_columns(slot: Slot, cells: int) -> int:
    return min(cells, max(int(slot.box.width / slot.look.text / 20), 1))


def _place_joined(
    slot: Slot, joined: Sequence[BasePanel], has_panels: bool, cells: int
) -> tuple[Box, list[tuple[BasePanel, Box]]]:
    """The box for the cells, and one for each panel of all runs. Strips go along the bottom."""
    gap, is_wide = slot.look.text, slot.box.aspect > 1.2
    strips = [panel for panel in joined if panel.shape == "strip"]
    others = [panel for panel in joined if panel.shape != "strip"]
    if not others:
        body, *below = slot.box.rows([2.4 if has_panels else 0.3, *[1] * len(strips)], gap)
        return body, list(zip(strips, below, strict=True))
    if not has_panels:  # The cells are only a key.
        lines = math.ceil(cells / _key_columns(slot, cells))
        height = (_HEADING_HEIGHT + _LINE_HEIGHT + 1.3) * lines * gap - 1.8 * gap
        body, rest = slot.box.rows([height, max(slot.box.height - height - gap, 1)], gap)
        boxes = (rest.columns if is_wide else rest.rows)([1] * len(joined), 1.5 * gap)
        return body, list(zip([*others, *strips], boxes, strict=True))
    top, *below = slot.box.rows([2.4, *[1] * len(strips)], gap)
    body, *beside = (top.columns if is_wide else top.rows)([1.25, *[1] * len(others)], 1.5 * gap)
    return body, list(zip([*others, *strips], [*beside, *below], strict=True))


def _bared(slot: Slot, one_plane: bool) -> Slot:
    """Axis labels that would only repeat are dropped once there is no room for ticks."""
    return replace(slot, bare=one_plane and not has_ticks(slot))


def _mounted(layout: Layout, cell: Cell) -> Show:
    kept = [(panel, slot) for panel, slot in layout.placed if not panel.is_empty(cell.view)]
    show = Layout(kept, layout.aspect).mount(cell.view)
    return lambda frame: show(cell.positions[frame])


def _place_cells(slot: Slot, groups: Sequence[tuple[str, int]], columns: int | None) -> list[Box]:
    """Write each group's heading, and give a box for each of its cells.

    Without `columns`, the number is that which makes the cells largest.
    """
    body, text, counts = slot.box, slot.look.text, [count for _, count in groups]
    headed = _HEADING_HEIGHT * text if groups[0][0] else 0
    gap = text * (1.3 if sum(counts) < _CROWD else 0.5)

    def cell_size(across: int) -> tuple[float, float]:
        rows = sum(math.ceil(count / across) for count in counts)
        height = (body.height - headed * len(groups) + gap) / rows - gap
        return max((body.width + gap) / across - gap, 1), max(height, 1)

    def merit(across: int) -> float:
        width, height = cell_size(across)
        return min(width, 1.25 * (height - 2 * text))

    columns = columns or max(range(1, max(counts) + 1), key=merit)
    (width, height), boxes, top = cell_size(columns), [], body.top
    for heading, count in groups:
        heading = slot.look.elided(heading, body.width, bold=True)
        slot.write(body.left, top + 1.2 * text, heading, bold=True)
        for down, across in (divmod(index, columns) for index in range(count)):
            left, upper = body.left + across * (width + gap), top + headed + down * (height + gap)
            boxes.append(Box(left, upper, width, height))
        top = boxes[-1].bottom + gap
    return boxes


class Filmstrip(CellGrid):
    """One picture of several moments. Each of `rows` has a heading, a view and its snapshots."""

    shows_epoch = False

    def __init__(self, rows: Sequence[tuple[str, View, Sequence[int]]], title: str) -> None:
        cells = [
            Cell(
                view.run.clock.text(view.run.epochs[position]).capitalize(),
                view,
                [position],
                heading,
            )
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
