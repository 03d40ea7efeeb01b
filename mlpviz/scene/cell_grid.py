"""Several small figures in one. Comparisons, sheets and filmstrips are kinds of this."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

from mlpviz.base import words
from mlpviz.panels import BasePanel, View
from mlpviz.panels.base import combined
from mlpviz.panels.parts.curves import Curve
from mlpviz.panels.registry import check_panel, panels_for
from mlpviz.panels.view import fullest
from mlpviz.run.clock import Clock
from mlpviz.scene.captions import panel_phrase
from mlpviz.scene.cell import Cell
from mlpviz.scene.cell_layout import CellLayout, Contents
from mlpviz.scene.cell_places import CROWD
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.decorations import above_notes, notes_height
from mlpviz.scene.header import LargeScore
from mlpviz.scene.legend import EVERYTHING, Legend
from mlpviz.scene.notes import alt_notes, figure_notes
from mlpviz.scene.progress import Progress
from mlpviz.scene.scores import score_fields
from mlpviz.style.slot import Slot

_BODY_TEXT = 0.85  # In the figure's text sizes, as is the next.
_DECORATIONS = 7  # Roughly the height of the header and the foot together.
_LEAST_WITH_CHART = 9  # In text sizes. Smaller cells do without a chart that was not asked for.
_UNDER_LEGEND = 0.35
_MOST_COLUMNS = 5


class CellGrid(Composition):
    """A figure of cells, each with a heading, and the same panels in the same layout."""

    columns: int | None = None
    shows_epoch = True
    notes: Sequence[str] = ()  # Besides those of the panels.
    charts: Sequence[BasePanel] = ()  # Panels that are drawn once, for all runs.
    curves: Sequence[Curve] = ()  # For those panels. The first are the cells' own, in order.

    def __init__(
        self, cells: Sequence[Cell], epochs: Sequence[float], title: str, size: tuple[int, int]
    ) -> None:
        self.cells, self.clock = cells, Clock(cells[0].view.run.unit, epochs)
        views = list(dict.fromkeys(cell.view for cell in cells))
        super().__init__(views, size, title, [t for c in cells for t in (c.heading, c.group)])
        self.panels, self._optional_tiles = self._checked_panels()
        self.part_count = len(cells)
        first_end = min(view.run.epochs[-1] for view in views)
        self._clocks = [
            ("up to " if epoch > first_end else "") + views[0].run.clock.text(epoch)
            for epoch in epochs
        ]

    @cached_property
    def alt(self) -> str:  # type: ignore[override]
        what = f"{len(self.cells)} panels side by side show {panel_phrase(self.panels)}"
        groups = "; ".join(dict.fromkeys(cell.group for cell in self.cells))
        facts = filter(None, [self.title, what, self.result(-1) or groups])
        return " ".join([*(f"{fact}." for fact in facts), *alt_notes(self.views, self.panels)])

    @cached_property
    def captions(self) -> Sequence[str]:  # type: ignore[override]
        scores = map(self.result, range(len(self.clock)))
        return [". ".join(filter(None, pair)) for pair in zip(self._clocks, scores, strict=True)]

    def result(self, position: int) -> str:
        if self.cells[0].group:
            return ""
        return "; ".join(_result_text(cell, position) for cell in self.cells)

    def hint(self, is_roomy: bool) -> str:
        """A sentence on the first panel that is true of every cell. Small ones have no lines."""
        lead = (self._cell_panels or self.panels)[0]
        plain = {lead.caption(_without_lines(view)) for view in self.views}
        if len(plain) > 1 or plain == {""}:
            return f"{'Each picture' if self._cell_panels else 'The chart'} shows {lead.alt}."
        on_lines = set(map(lead.caption, self.views)) - plain
        return (on_lines if is_roomy and len(on_lines) == 1 else plain).pop()

    def mount(self, slot: Slot) -> Show:
        look = slot.look.scaled(_BODY_TEXT)
        contents = Contents(
            self.cells, self._cell_panels, self._optional_tiles, self.charts, self.columns
        )
        # The header's words depend on the size of the cells, so that is estimated first.
        rough = slot.box.inset(top=_DECORATIONS * slot.look.text)
        places = contents.places(rough, look.text)
        is_optional = contents.panels and not self.picture.panels
        if is_optional and places.side < _LEAST_WITH_CHART * look.text:
            contents = contents._replace(charts=())
            places = contents.places(rough, look.text)
        is_roomy = places.are_roomy(look.text) if contents.panels else places.rows == 1
        shared = [] if is_roomy else self._shared_labels()
        progress = Progress(self.clock.values, self._clocks) if self.shows_epoch else None
        slot, show_words = self.decorated(slot, self.hint(is_roomy), (), shared, progress)
        layout = self._explained(replace(slot, look=look), contents, is_labelled=not shared)
        return combined([show_words, layout.mount(self.curves, self.clock.values)])

    def _checked_panels(self) -> tuple[list[BasePanel], list[BasePanel]]:
        """The panels to show, and tiles that were not asked for and are shown only if they fit."""
        panels, _ = panels_for(fullest(self.views))
        tiles = []
        if not self.picture.panels:
            if panels[0].shape == "plane" and len(self.cells) < CROWD:
                tiles = [panel for panel in panels[1:] if panel.shape == "tiles"]
            panels = panels[:1]
        for panel, view in product(panels + tiles, self.views):
            if not panel.is_empty(view):
                check_panel(panel, view)
        return panels, tiles

    @property
    def _cell_panels(self) -> list[BasePanel]:
        return [panel for panel in self.panels if not (self.charts and panel.joins_runs)]

    def _shared_labels(self) -> list[LargeScore]:
        """For small cells, the header says which rows the scores are for, if it can for all."""
        shared = []
        for scores in zip(*(cell.scores for cell in self.cells), strict=True):
            if len({tuple(score.labels) for score in scores}) > 1:
                return []
            value, labels = scores[0]
            if value.endswith("%"):
                labels = [f"% {labels[0]}", f"{labels[-1]} scores"]
            shared.append(LargeScore("", labels))
        return shared

    def _explained(self, slot: Slot, contents: Contents, is_labelled: bool) -> CellLayout:
        """Write the notes, and a legend if no cell names its classes. Lay out the rest."""
        notes = [*self.notes, *figure_notes(self.views, [*contents.panels, *contents.charts])]
        mistakes = any(panel.marks_mistakes for panel in contents.panels)
        has_marks = any(panel.shows_points and not panel.shows_rows for panel in contents.panels)
        with_marks = [*(_mark_notes(self.views, mistakes) if has_marks else ()), *notes]
        rest = slot.box.inset(bottom=notes_height(with_marks, slot.look, slot.box.width))
        layout = CellLayout(
            replace(slot, box=rest, legend=frozenset({"marks"})), contents, is_labelled
        )
        if not layout.needs_legend:
            above_notes(slot, with_marks)
            return layout
        legend = Legend(self.views[0], slot.look, slot.box.width, EVERYTHING, mistakes)
        slot = legend.draw_above(slot)
        slot = above_notes(slot.at(slot.box.inset(top=_UNDER_LEGEND * slot.look.text)), notes)
        return CellLayout(slot, contents, is_labelled)


def _result_text(cell: Cell, frame: int) -> str:
    """A cell's state and all its scores in words."""
    run, position = cell.view.run, cell.positions[frame]
    parts = [*(cell.states[frame].wordings[:1] if cell.states else ())]
    parts += score_fields(run, run.epochs[position])
    if position == len(run) - 1 and run.estimate and not run.data.test:
        parts.append(f"held-out {run.data.task.score.rough_text(run.estimate.score)}")
    return ": ".join(filter(None, [cell.name, ", ".join(parts)])) + (
        f" ({cell.details})" if cell.details else ""
    )


def _without_lines(view: View) -> View:
    plain = copy.copy(view)
    plain.picture = replace(view.picture, lines=False)
    return plain


def _mark_notes(views: Sequence[View], marks_mistakes: bool) -> list[str]:
    """Said once under the cells, and not in each."""
    view, notes = views[0], []
    if marks_mistakes and view.shows("mistakes") and any(v.targets.words.wrong for v in views):
        notes.append("Mistakes are outlined")
    if view.picture.hollow and view.shows("points") and any(own.data.test for own in views):
        notes.append("Test points are hollow")
    return notes


class Filmstrip(CellGrid):
    """One picture of several moments. Each of `rows` has a heading, a view and its snapshots."""

    shows_epoch = False

    def __init__(self, rows: Sequence[tuple[str, View, Sequence[int]]], title: str) -> None:
        cells = [
            Cell(
                words.capitalised(view.run.clock.text(view.run.epochs[position])),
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
