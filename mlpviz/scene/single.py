"""The figure of one run: its panels, with a title, a readout and notes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from mlpviz.base import words
from mlpviz.base.errors import listing
from mlpviz.panels import View
from mlpviz.panels.base import combined
from mlpviz.panels.registry import panels_for
from mlpviz.scene.captions import (
    data_phrase,
    default_title,
    ending_phrase,
    figure_notes,
    outcome_sentence,
    panel_phrase,
    readouts,
    verdict_sentence,
)
from mlpviz.scene.cell_grid import Filmstrip
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.decorations import Legend, Readout, mount_decorations
from mlpviz.scene.layout import arrange, indent
from mlpviz.style.slot import Slot

SQUARE = (1080, 1080)


class Single(Composition):
    """The figure of one sequence, which is most often a run."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._panels, self._rows = panels_for(view)
        super().__init__([view], SQUARE, self._usual_title())
        self.part_count = sum(panel.shape != "tiles" for panel in self._panels) ** 1.3
        sequence, shows_network = view.sequence, any(p.needs_network for p in self._panels)
        is_scored = sequence.has_metrics and shows_network
        # Without a network, every frame would be the same.
        times = sequence.clock.values if shows_network else sequence.clock.values[-1:]
        self.clock = replace(sequence.clock, values=times)
        self._readouts = self._scores() if is_scored else []
        self.captions = [""] * len(times)
        if is_scored:
            self.captions = [", ".join(fields) for fields in self._readouts[0]]
        facts = [f"{self.title}."] if self.title else []
        about_data = f", for {data_phrase(view)}" if view.has_data else ""
        facts.append(f"It shows {panel_phrase(self._panels)}{about_data}.")
        if is_scored:
            facts.append(self._outcome())
        self.alt = " ".join(facts).strip()

    def mount(self, slot: Slot) -> Show:
        view, panels = self._view, self._panels
        legend = partial(Legend, view, slot.look, wrong=any(panel.rings_wrong for panel in panels))
        decorations = self.decorations(
            [*figure_notes([view], panels), *self._notes()],
            self._caption(),
            readouts=self._readouts,
            legend=legend if any(panel.shows_points for panel in panels) else None,
        )
        body, show_decorations = mount_decorations(slot, decorations, indent(slot, view, panels[0]))
        show_panels = arrange(slot.at(body), view, panels, self._rows).mount(view)
        return combined([show_decorations, show_panels])

    def result(self, position: int) -> str:
        view = self._view
        if not self._readouts:
            return ""
        if view.shows_training:
            return view.run.result_text(position, view.class_names)
        return view.sequence.score_text(position)

    def strip(self, epochs: Sequence[float]) -> Composition:
        if not self._view.shows_training:
            return super().strip(epochs)
        positions = list(dict.fromkeys(map(self._view.sequence.clock.nearest, epochs)))
        return Filmstrip([("", self._view, positions)], self.title)

    def _usual_title(self) -> str:
        return default_title(self._view, self._panels)

    def _scores(self) -> list[Readout]:
        return readouts(self._view.sequence)

    def _outcome(self) -> str:
        return outcome_sentence(self._view)

    def _notes(self) -> list[str]:
        """How a run ended, if it did not end well, and when a playground's reader changed it."""
        if not self._view.shows_training:
            return []
        run = self._view.run
        if run.stopped in ("diverged", "interrupted"):
            subject = "Training was" if run.stopped == "interrupted" else "Training"
            return [f"{subject} {ending_phrase(run)}."]
        notes = [verdict_sentence(self._view)] if run.needs_verdict and self._readouts else []
        if isinstance(changes := run.settings.get("changed_at"), list):
            times = [words.epoch_text(at) for at in changes if isinstance(at, int | float)]
            if times:
                notes.append(f"It was changed by hand at {run.unit} {listing(times, 6)}.")
        return notes

    def _caption(self) -> str:
        """One sentence, on the lead panel or on the tiles beside it."""
        panels = self._panels
        if len(panels) > 2:
            return ""
        yields = panels[0].yields_caption
        ranked = sorted(panels, key=lambda panel: not (yields and panel.shape == "tiles"))
        return next(filter(None, (panel.caption(self._view) for panel in ranked)), "")
