"""One picture of several moments of a run with several outputs."""

import math
from collections.abc import Sequence
from dataclasses import replace

from mlpviz.base import words
from mlpviz.panels import View
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.decorations import above_notes
from mlpviz.scene.legend import Legend
from mlpviz.scene.outputs.each_output import EachOutput
from mlpviz.style.slot import Slot

_MOST_COLUMNS, _MOST_ROWS = 4, 4  # Of moments side by side, and of outputs under each moment.


class Moments(Composition):
    """A column for each of these snapshots, with the outputs one under another."""

    def __init__(self, view: View, panel: EachOutput, positions: Sequence[int], title: str) -> None:
        self._panel, self._positions = panel, positions
        self._columns = min(len(positions), _MOST_COLUMNS)
        self._rows = math.ceil(len(positions) / self._columns)
        width = min(560 * max(self._columns, 2), 1920)
        height = self._rows * min(view.task.target_count, _MOST_ROWS) * 400 + 200
        super().__init__([view], (width, min(height, 4096)), title)
        clock = view.sequence.clock
        self._headings = [clock.text(clock.values[position]) for position in positions]
        self.clock, self.captions = replace(clock, values=[0]), [""]
        self.alt = f"{title}. It shows {panel.alt}, at {', '.join(self._headings)}."

    def mount(self, slot: Slot) -> Show:
        view, panel, look = self.views[0], self._panel, slot.look
        body, show_words = self.decorated(slot, panel.caption(view))
        if missing := panel.needs_legend(body, view):
            body = Legend(view, look, body.box.width, missing).draw_above(body)
        body = above_notes(body, panel.notes([view]))
        bands = body.box.rows([1] * self._rows, look.text)
        boxes = [box for band in bands for box in band.columns([1] * self._columns, 2 * look.text)]
        for box, heading, position in zip(boxes, self._headings, self._positions, strict=False):
            inner = replace(slot, box=box, titled=True).under_title(words.capitalised(heading))
            panel.mount(replace(inner, titled=False), view)(view.frame(position))
        return show_words
