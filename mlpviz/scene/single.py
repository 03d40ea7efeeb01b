"""The figure of one run."""

from collections.abc import Sequence
from functools import partial

from mlpviz.look.slot import Slot
from mlpviz.panels import Decision, Neurons, View
from mlpviz.panels.choice import panels_for, traits
from mlpviz.panels.panel import together
from mlpviz.scene import wording
from mlpviz.scene.chrome import mount_trim
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.filmstrip import Filmstrip
from mlpviz.scene.layout import arrange, indent
from mlpviz.scene.legend import Legend

SQUARE = (1080, 1080)


class Single(Composition):
    def __init__(self, view: View) -> None:
        self._view = view
        self._panels, self._rows = panels_for(view, view.picture.panels)
        super().__init__([view], SQUARE, wording.default_title(view, self._panels))
        about = [traits(panel) for panel in self._panels]
        is_scored = view.has_data and any(panel.needs_network for panel in about)
        self.epochs = view.run.epochs if is_scored else view.run.epochs[-1:]
        self._readouts = wording.readouts(view.run) if is_scored else []
        self.captions = [", ".join(fields) for fields in self._readouts[0]] if is_scored else [""]
        facts = [
            f"{self.title}." * bool(self.title),
            f"It shows {wording.panel_phrase(self._panels)}",
        ]
        facts[1] += f", for {wording.data_phrase(view)}." if view.has_data else "."
        self.alt = " ".join([*facts, wording.outcome(view) * is_scored]).strip()

    def mount(self, slot: Slot) -> Show:
        view, panels = self._view, self._panels
        about = [traits(panel) for panel in panels]
        notes = wording.disclosures([view], panels)
        if view.run.stopped in ("diverged", "interrupted"):
            notes.append(
                f"Training {'was ' * (view.run.stopped != 'diverged')}{wording.ending(view.run)}."
            )
        elif view.run.has_failed and self._readouts:
            notes.append(wording.verdict_sentence(view))
        legend = partial(Legend, view, slot.look, wrong=any(panel.rings_wrong for panel in about))
        trim = self.trim(
            notes,
            self._caption(),
            readouts=self._readouts,
            legend=legend if any(panel.shows_points for panel in about) else None,
        )
        body, show_trim = mount_trim(slot, trim, indent(slot, view, panels[0]))
        show_panels = arrange(slot.at(body), view, panels, self._rows).mount(view)
        return together([show_trim, show_panels])

    def result(self, position: int) -> str:
        return (
            self._view.run.result_text(position, self._view.class_names) if self._readouts else ""
        )

    def strip(self, epochs: Sequence[float]) -> Composition:
        positions = list(dict.fromkeys(map(self._view.run.nearest, epochs)))
        return Filmstrip([("", self._view, positions)], self.title)

    def _caption(self) -> str:
        """One sentence: on the neurons under a plain region, else on the lead panel."""
        panels = self._panels
        if len(panels) > 2:
            return ""
        is_usual = isinstance(panels[0], Decision)
        ranked = sorted(panels, key=lambda panel: not (is_usual and isinstance(panel, Neurons)))
        return next(filter(None, (traits(panel).caption(self._view) for panel in ranked)), "")
