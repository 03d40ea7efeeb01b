"""A panel that is drawn once for each output, under that output's name."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlpviz.base import words
from mlpviz.panels import BasePanel, View
from mlpviz.panels.base import Update, combined
from mlpviz.panels.targets import ColorBar
from mlpviz.scene.composition import Show
from mlpviz.scene.decorations import above_notes, notes_height
from mlpviz.scene.layout import arrange
from mlpviz.scene.legend import EVERYTHING
from mlpviz.scene.notes import alt_notes, figure_notes
from mlpviz.style import color
from mlpviz.style.slot import Box, Slot, reword

_GAP, _HEADING, _KEY, _BAR = 1.2, 1.55, 1.3, 7  # In text sizes.
_SMALLEST_PLANE, _SMALLEST_CHART = (8, 7), (12, 7)  # A cell's width and height, in text sizes.
_PLANE_SHAPES = (0.85, 2.0)  # The least and the greatest width of a cell, over its height.


class EachOutput(BasePanel):
    """One cell for each of `views`, in which `panel` draws as it does for a single output."""

    shows_points = shows_rows = holds_panels = True
    needs_one_shape = False
    widest = 4.0

    def __init__(self, panel: BasePanel, views: Sequence[View]) -> None:
        self._panel, self._views = panel, views
        vars(self).update(
            name=panel.name,
            alt=f"{panel.alt} (once for each output)",
            needs_network=panel.needs_network,
            has_camera=panel.has_camera,
            least_share=0.76 if len(views) > 2 else 0.6,
        )
        each = [figure_notes([view], [panel]) for view in views]
        shared = [note for note in each[0] if all(note in own for own in each)]
        if panel.shows_rows and any(own != shared for own in each):
            shared = []  # These notes are read together, as one key.
        self._shared = shared
        self._own = [[note for note in own if note not in shared] for own in each]

    def caption(self, view: View) -> str:
        return self._panel.caption(self._views[0])

    def notes(self, views: Sequence[View]) -> list[str]:
        if not self._is_scored(views[0]):
            return self._shared
        points = self._views[0].points
        rows = "test rows" if points.is_test.any() else "training rows"
        drawn = "" if points.is_complete else " that are drawn"
        return [*self._shared, f"Each output's R² is on the {rows}{drawn}"]

    def details(self, views: Sequence[View]) -> list[str]:
        sentences = []
        for view in self._views:
            own = [s for s in alt_notes([view], [self._panel]) if s[:-1] not in self._shared]
            if self._is_scored(views[0]):
                own.insert(0, f"it ends at {_score_text(view, -1)}.")
            sentences += [f"For {view.names.label}: {' '.join(own)}"] if own else []
        return sentences

    def needs_legend(self, slot: Slot, view: View) -> set[str]:
        return {"marks"} if self._panel.shape == "plane" and view.data.test else set()

    def mount(self, slot: Slot, view: View) -> Update:
        total = view.task.target_count
        count, cells = len(self._views), self._cells(slot, len(self._views))
        while count < total or (count > 1 and not self._fits(slot, cells[0], count)):
            note = [f"{count} of {total:,} outputs drawn"]
            rest = slot.box.inset(bottom=notes_height(note, slot.look, slot.box.width))
            cells = self._cells(slot.at(rest), count)
            if count < total and (count == 1 or self._fits(slot, cells[0], count)):
                above_notes(slot, note)
                break
            count -= 1
        is_scored = self._is_scored(view)
        show = combined(
            [
                self._mount_cell(slot.at(cell), own, notes, is_scored)
                for cell, own, notes in zip(cells, self._views, self._own, strict=False)
            ]
        )
        return lambda frame: show(frame.position)

    def _is_scored(self, view: View) -> bool:
        return self._panel.needs_network and view.shows("score")

    def _fits(self, slot: Slot, cell: Box, count: int) -> bool:
        look = slot.look
        width, height = _SMALLEST_PLANE if self._panel.shape == "plane" else _SMALLEST_CHART
        notes = max(notes_height(own, look, cell.width) for own in self._own[:count])
        return cell.width >= width * look.text and cell.height - notes >= height * look.text

    def _cells(self, slot: Slot, count: int) -> list[Box]:
        """A grid of equal cells, as large as they can be."""
        box, gap = slot.box, _GAP * slot.look.text
        least, most = _PLANE_SHAPES if self._panel.shape == "plane" else (1.2, 6)
        most = 2.6 if self._views[0].is_curve else most

        def size(columns: int) -> tuple[float, float]:
            width = max((box.width + gap) / columns - gap, 1)
            height = max((box.height + gap) / math.ceil(count / columns) - gap, 1)
            return min(width, most * height), min(height, width / least)

        def merit(columns: int) -> tuple[bool, int]:
            cell = Box(0, 0, *size(columns))
            return self._fits(slot, cell, count), round(cell.width * cell.height)

        columns = max(range(1, count + 1), key=merit)
        width, height = size(columns)
        left = box.left + (box.width + gap - columns * (width + gap)) / 2
        top = box.top + 0.4 * (box.height + gap - math.ceil(count / columns) * (height + gap))
        places = (divmod(index, columns) for index in range(count))
        return [
            Box(left + across * (width + gap), top + down * (height + gap), width, height)
            for down, across in places
        ]

    def _mount_cell(self, slot: Slot, view: View, notes: list[str], is_scored: bool) -> Show:
        look, box, shows = slot.look, slot.box, []
        baseline, space = box.top + look.text, 0.6 * look.text
        room = box.width - (look.width("R² −0.00", look.small) + space if is_scored else 0)
        name = look.elided(view.names.label, room, bold=True)
        slot.write(box.left, baseline, name, bold=True)
        if is_scored:
            left = box.left + look.width(name, bold=True) + space
            score = slot.write(left, baseline, "", look.small)
            shows.append(lambda position: reword(score, _score_text(view, position)))
        box = box.inset(top=_HEADING * look.text)
        if not self._panel.shows_rows and self._panel.shows_points and view.targets.color_bar:
            _draw_scale(slot.at(box), view, view.targets.color_bar)
            box = box.inset(top=_KEY * look.text)
        inner = replace(slot, box=box, legend=EVERYTHING)
        return combined([*shows, arrange(inner, view, [self._panel], None, [notes]).mount(view)])


def score_at(view: View, position: int, is_test: bool) -> float:
    """An output's R² on the drawn training rows, or on the drawn test rows."""
    points = view.points
    rows = np.repeat(np.arange(len(points)), np.round(points.weights).astype(int))
    rows = rows[points.is_test[rows] == is_test]
    return view.task.score.of(view.frame(position).predictions[rows], points.y[rows])


def _score_text(view: View, position: int) -> str:
    score, value = view.task.score, score_at(view, position, bool(view.points.is_test.any()))
    return score.made_clear(score.large_texts([value])[0])


def _draw_scale(slot: Slot, view: View, bar: ColorBar) -> None:
    """The colour bar of one output, between its lowest and its highest value."""
    look, box, size = slot.look, slot.box, slot.look.small
    low, high = (bar.form.with_unit(words.rounded(end)) for end in (bar.low, bar.high))
    high += " (log)" if bar.form.is_log else ""
    start, baseline = box.left + look.width(low, size) + 0.4 * size, box.top + 0.7 * size
    room = box.right - start - look.width(high, size) - 0.4 * size
    width = float(np.clip(room, size, _BAR * look.text))
    slot.write(box.left, baseline, low, size, look.theme.muted)
    slot.write(start + width + 0.4 * size, baseline, high, size, look.theme.muted)
    ax = slot.blank_axes("scale", Box(start, baseline - 0.7 * size, width, 0.7 * size))
    ax.imshow(color.unpacked(color.ramp(*view.targets.scale_colors)[np.newaxis]), aspect="auto")
    ax.set_axis_off()
