"""One run in a grid, and the words above its picture: its name, its score and its state."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from matplotlib.lines import Line2D

from mlpviz.panels import View
from mlpviz.panels.parts.curves import Curve
from mlpviz.scene.composition import Show
from mlpviz.scene.header import LargeScore
from mlpviz.scene.scores import large_scores
from mlpviz.style.look import Look
from mlpviz.style.measures import DIGIT_HEIGHT, HALF_DIGIT
from mlpviz.style.slot import Slot, reword
from mlpviz.style.text import one_line

_NAME_SIZE, _SCORE_SIZE = 1.15, 1.6  # In text sizes, as are the next six.
_LARGE_FROM = 15  # A narrower heading has ordinary text.
_ROW_HEIGHT = 1.25
_BELOW = 0.55  # From the last baseline to the picture.
_GAP = 0.5
_SAMPLE_WIDTH = 1.5  # The sample of a run's curve, before its name.
_LEAST_ROOM = 2.4  # With less room than this, a row stays empty.
_LABEL_SHARE = 0.55  # The most of the width that a score's label may take.


class State(NamedTuple):
    """What has become of a run in a frame. `wordings` go from the fullest to the shortest."""

    wordings: tuple[str, ...] = ()
    is_fault: bool = False


@dataclass(frozen=True, eq=False)
class Cell:
    """One run in a grid. `positions` has its snapshot for each frame, and `states` its state."""

    name: str
    view: View
    positions: Sequence[int]
    group: str = ""  # Cells of one group lie together under this heading.
    details: str = ""  # The settings that set it apart, where its name does not give them.
    states: Sequence[State] = ()
    brief_group: str = ""  # A shorter heading for its group, for where room is short.

    @property
    def heading(self) -> str:
        return ", ".join(filter(None, (self.name, self.details)))

    @property
    def scores(self) -> list[LargeScore]:
        """Its score in each frame, unless scores are hidden."""
        if not (self.view.shows("score") and self.view.has_data):
            return []
        scores = self.view.cached("large scores", lambda: large_scores(self.view.sequence))
        return [scores[position] for position in self.positions]


class _Text(NamedTuple):
    """A line of a name or of details, or the empty place for a state."""

    row: int
    left: float
    text: str = ""
    is_name: bool = False


class CellHeadings:
    """The headings of all cells, measured together so that they are equally high.

    A heading is like the figure's own header. The name and the details are on the left. The score
    is on the right, and if it `is_labelled`, the rows that it is for are named under it.
    """

    def __init__(
        self,
        cells: Sequence[Cell],
        look: Look,
        width: float,
        most_rows: int,
        is_labelled: bool,
        has_samples: bool,
    ) -> None:
        self._look, self._gap = look, _GAP * look.text
        is_large = most_rows > 1 and width >= _LARGE_FROM * look.text
        self._name_size = round(_NAME_SIZE * look.text) if is_large else look.text
        self._score_size = round(_SCORE_SIZE * look.text) if is_large else look.text
        self._indent = _SAMPLE_WIDTH * look.text if has_samples else 0

        scores = [score for cell in cells for score in cell.scores]
        self._labels = {
            labels: look.fitting(labels, _LABEL_SHARE * width, look.small)
            or look.elided(labels[-1], width, look.small)
            for labels in {tuple(score.labels) for score in scores if is_labelled}
        }
        value = self._widest({score.value for score in scores}, self._score_size, bold=True)
        self._has_scores = bool(scores) and most_rows > 0 and value <= width
        label = self._widest(set(self._labels.values()), look.small)
        least_rows = 1 + bool(self._labels) if self._has_scores else 0
        # Where the text on the left must end, in each row.
        self._ends = [width - value, width - label, *[width] * most_rows]
        self._ends = self._ends[: max(most_rows, least_rows)]

        self._texts = {cell: self._flowed(cell) for cell in cells}
        rows = max([least_rows, *(t.row + 1 for own in self._texts.values() for t in own)])
        self.height = self._baseline(rows - 1) + _BELOW * look.text if rows else 0.0

    def mount(self, slot: Slot, cell: Cell, curve: Curve | None) -> Show:
        look, box, theme = self._look, slot.box, self._look.theme
        if curve and self.height:
            middle = box.top + self._baseline(0) - HALF_DIGIT * self._name_size
            ends = [slot.fraction(box.left + x * look.text, middle) for x in (0.1, 1.05)]
            slot.figure.add_artist(Line2D(*zip(*ends, strict=True), **curve.style(5 * look.unit)))
        state_text, state_room = None, 0.0
        for row, left, text, is_name in self._texts[cell]:
            size, shade = (self._name_size, theme.ink) if is_name else (look.small, theme.muted)
            place = box.left + left, box.top + self._baseline(row)
            written = slot.write(*place, text, size, shade, bold=is_name and not cell.group)
            if not text:
                state_text, state_room = written, self._ends[row] - left

        scores, value, label = cell.scores, None, None
        if self._has_scores:
            place = box.right, box.top + self._baseline(0)
            value = slot.write(*place, size=self._score_size, bold=True, align="right")
        if self._has_scores and self._labels:
            place = box.right, box.top + self._baseline(1)
            label = slot.write(*place, "", look.small, theme.muted, align="right")

        def show(frame: int) -> None:
            state = cell.states[frame] if cell.states else State()
            wording = look.fitting(state.wordings, state_room, look.small)
            if state_text:
                reword(state_text, wording, theme.warning if state.is_fault else theme.muted)
            if value:  # Where there is no room to name a fault, the score's colour shows it.
                is_warning = state.is_fault and not wording
                reword(value, scores[frame].value, theme.warning if is_warning else theme.ink)
            if label:
                reword(label, self._labels[tuple(scores[frame].labels)])

        return show

    def _widest(self, texts: set[str], size: float, bold: bool = False) -> float:
        return max((self._look.width(text, size, bold) + self._gap for text in texts), default=0)

    def _baseline(self, row: int) -> float:
        return DIGIT_HEIGHT * self._score_size + (0.15 + row * _ROW_HEIGHT) * self._look.text

    def _flowed(self, cell: Cell) -> list[_Text]:
        """The name, then the details, and then a place for the state if it ever has one."""
        look, rows = self._look, len(self._ends)
        stated = [state for state in set(cell.states) if state.wordings]
        # A fault matters more than the end of a long name, so it gets the last row.
        free = rows - 1 if rows > 2 and any(state.is_fault for state in stated) else rows
        name_rows = range(free - 1 if cell.details and free > 2 else free)
        texts = self._wrapped(cell.name, name_rows, is_name=True)
        details = self._wrapped(cell.details, range(texts[-1].row + 1 if texts else 0, free))
        if not details or "…" not in details[0].text:  # Details that are cut short are left out.
            texts += details
        if not stated or not rows:
            return texts
        last = texts[-1] if texts else _Text(0, self._indent - self._gap)
        size = self._name_size if last.is_name else look.small
        after = last.left + look.width(last.text, size, last.is_name) + self._gap
        places = [_Text(row, self._indent) for row in range(last.row + 1, rows)]
        places.insert(0 if last.row else len(places), _Text(last.row, after))
        needed = max(look.width(state.wordings[0], look.small) for state in stated)
        return [*texts, max(places, key=lambda at: min(self._ends[at.row] - at.left, needed))]

    def _wrapped(self, text: str, rows: range, is_name: bool = False) -> list[_Text]:
        """The text in these rows, each of which has its own length. The last is cut short."""
        look, rest, lines = self._look, " ".join(one_line(text).split()), []
        size = self._name_size if is_name else look.small
        rooms = {row: self._ends[row] - self._indent for row in rows}
        usable = [row for row in rows if rooms[row] >= _LEAST_ROOM * look.text]
        for row in usable:
            if not rest:
                break
            is_last = row == usable[-1]
            line = look.wrapped(rest, rooms[row], size, is_name, most=int(is_last))[0]
            if not is_last and line != rest:
                fits_next = look.width(rest, size, is_name) <= rooms.get(row + 1, 0)
                if row == 0 and (fits_next or len(line) < len(rest.split()[0])):
                    continue  # Under the score, it need not be broken.
                line = line[: line.rfind(",") + 1] or line  # A setting stays with its value.
            lines.append(_Text(row, self._indent, line, is_name))
            rest = rest.removeprefix(line).lstrip()
        return lines
