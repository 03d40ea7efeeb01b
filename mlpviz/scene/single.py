"""The figure of one run: its panels, between a header and a progress bar."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from mlpviz.panels import BasePanel, View
from mlpviz.panels.base import combined
from mlpviz.panels.registry import PanelRows, panels_for
from mlpviz.panels.view import fullest
from mlpviz.scene.captions import (
    data_phrase,
    default_title,
    outcome_sentence,
    panel_phrase,
    remarks_with_cause,
)
from mlpviz.scene.cell_grid import Filmstrip
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.header import LargeScore
from mlpviz.scene.layout import Layout, Notes, arrange
from mlpviz.scene.legend import EVERYTHING, Legend
from mlpviz.scene.notes import alt_notes, panel_notes
from mlpviz.scene.progress import Progress
from mlpviz.scene.scores import frame_captions, large_scores, loss_progress
from mlpviz.style.slot import Slot

SQUARE, WIDE = (1080, 1080), (1600, 900)


class Single(Composition):
    """The figure of one sequence, which is most often a run."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._panels, self._rows = panels_for(view)
        super().__init__([view], self._usual_size(), self._usual_title())
        self.part_count = sum(panel.shape != "tiles" for panel in self._panels) ** 1.3
        sequence, moves = view.sequence, any(panel.follows_clock for panel in self._panels)
        self._is_scored = sequence.has_metrics and moves
        times = sequence.clock.values if moves else sequence.clock.values[-1:]
        self.clock = replace(sequence.clock, values=times)
        self.captions = self._frame_captions() if self._is_scored else [""] * len(times)

        facts = [f"{self.title}."] if self.title else []
        about_data = f", for {data_phrase(view)}" if view.has_data else ""
        facts.append(f"It shows {panel_phrase(self._panels)}{about_data}.")
        if self._is_scored:
            facts.append(self._outcome())
        facts += [remark for remark in self._remarks() if remark not in facts[-1]]
        self._facts = facts

    @cached_property
    def alt(self) -> str:  # type: ignore[override]
        return " ".join([*self._facts, *self._alt_notes()])

    def mount(self, slot: Slot) -> Show:
        scores = self._scores() if self._is_scored else ()
        progress = self._progress() if self._is_scored else None
        body, show_words = self.decorated(slot, self._hint(), self._remarks(), scores, progress)
        return combined([show_words, self._mount_body(body)])

    def _mount_body(self, slot: Slot) -> Show:
        return self._layout(slot).mount(self._view)

    def _layout(self, slot: Slot) -> Layout:
        return explained_layout(slot, [self._view], self._panels, self._rows, self._notes())

    def result(self, position: int) -> str:
        view = self._view
        if not self._is_scored:
            return ""
        if view.shows_training:
            return view.run.result_text(position, view.class_names)
        return view.sequence.score_text(position)

    def strip(self, epochs: Sequence[float]) -> Composition:
        if not self._view.shows_training:
            return super().strip(epochs)
        positions = list(dict.fromkeys(map(self._view.sequence.clock.nearest, epochs)))
        return Filmstrip([("", self._view, positions)], self.title)

    def _usual_size(self) -> tuple[int, int]:
        is_crowded = self._view.sequence.logged_arrays and not self._view.picture.panels
        return WIDE if is_crowded else SQUARE

    def _scores(self) -> list[LargeScore]:
        return large_scores(self._view.sequence)

    def _usual_title(self) -> str:
        return default_title(self._view, self._panels)

    def _frame_captions(self) -> list[str]:
        return frame_captions(self._view.sequence)

    def _progress(self) -> Progress | None:
        """Weights that were never trained have no epoch to show."""
        return None if list(self.clock.values) == [0] else loss_progress(self._view.sequence)

    def _outcome(self) -> str:
        return outcome_sentence(self._view)

    def _remarks(self) -> list[str]:
        if not (self._view.shows_training and self._is_scored):
            return []
        return remarks_with_cause(self._view)

    def _notes(self) -> list[list[str]]:
        return panel_notes([self._view], self._panels)

    def _alt_notes(self) -> list[str]:
        return alt_notes([self._view], self._panels)

    def _hint(self) -> str:
        """One sentence, on the lead panel or on the tiles beside it."""
        view, panels = fullest([self._view]), self._panels
        yields = panels[0].yields_caption
        ranked = sorted(panels, key=lambda panel: not (yields and panel.shape == "tiles"))
        return next(filter(None, (panel.caption(view) for panel in ranked)), "")


def explained_layout(
    slot: Slot, views: Sequence[View], panels: list[BasePanel], rows: PanelRows | None, notes: Notes
) -> Layout:
    """One layout that suits all these views.

    The panels name their classes and marks if they can. A legend is drawn for the rest.
    """
    view = fullest(views)

    def missing_from(layout: Layout) -> set[str]:
        return set().union(*map(layout.needs_legend, views))

    layout = arrange(slot, view, panels, rows, notes)
    if not (missing := missing_from(layout)):
        return layout
    mistakes = any(panel.marks_mistakes for panel in panels)
    for parts in (missing, EVERYTHING):  # With less room, a panel may lose its other labels.
        legend = Legend(view, slot.look, slot.box.width, parts, mistakes)
        layout = arrange(legend.below(slot), view, panels, rows, notes)
        if missing_from(layout) <= parts:
            break
    legend.draw_above(slot)
    return layout
