"""The columns that a model relies on most, as bars."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.contours import segments
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.parts.axes import empty_line, pixel_axes
from mlpviz.panels.table.columns import column_name, ranked_columns, short_names
from mlpviz.panels.table.margins import LABEL_GAP, BarRows, beside_labels
from mlpviz.panels.view import Frame, View
from mlpviz.style.look import Look
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import LINES, POINTS, Slot, reword

_HEADING, _ROW = 1.6, 1.15  # In text sizes.
_USUAL_ROWS, _MOST_ROWS = 7, 12


@dataclass(frozen=True)
class Importance(BasePanel):
    """A bar for each of the columns that the model relies on most.

    A bar is the average change in the prediction when that column is shuffled among the real rows.
    The name of this panel is "importance".

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=["predictions", mv.panels.Importance()])
    """

    name, alt, shape = "importance", "which columns matter", "band"
    needs_one_shape = False

    def check(self, view: View) -> None:
        if self.is_empty(view):
            raise MlpvizError(
                "This run holds sampled values and no weights, so the importance panel needs a "
                f"table of 3 to 166 features. Leave importance out of {option('panels')}."
            )

    def is_empty(self, view: View) -> bool:
        return view.final.importance(view.points, [0]) is None

    def caption(self, view: View) -> str:
        return "The longer its bar, the more the model relies on a column."

    def notes(self, views: Sequence[View]) -> list[str]:
        what = views[0].targets.words.answer
        return [f"A bar is the average change in the {what} when its column is shuffled"]

    def label_width(self, view: View, look: Look) -> float:
        names = (column_name(view, column) for column in ranked_columns(view).columns[:_MOST_ROWS])
        return max(look.width(name, look.small) for name in names) + LABEL_GAP * look.text

    def height(self, view: View, look: Look) -> float:
        return (_HEADING + _ROW * min(view.data.X.shape[1], _USUAL_ROWS)) * look.text

    def mount(self, slot: Slot, view: View) -> Update:
        look, theme, count = slot.look, view.theme, view.data.X.shape[1]
        box, margin = beside_labels(slot, self.label_width(view, look))
        box = box.inset(top=_HEADING * look.text)
        fitting = min(BarRows.count_in(box._replace(height=box.height / _ROW), look), _MOST_ROWS)
        columns = ranked_columns(view).columns[:fitting]
        share = [f"{len(columns)} of {count:,}"] if len(columns) < count else []
        slot.at(box.inset(-margin)).write_heading("columns that matter", share)
        rows = BarRows(slot.at(box), margin, [short_names(view, column) for column in columns])
        ax, heights = pixel_axes(slot, self.name, rows.box), rows.box.bottom - rows.middles
        ax.axvline(0, color=theme.muted, linewidth=1, zorder=LINES, clip_on=False)
        bars = empty_line(
            ax, theme.plain, rows.thickness, POINTS, solid_capstyle="butt", label="bars"
        )
        numbers = [slot.write(0, 0, "", look.small, theme.muted, ax=ax) for _ in columns]
        baselines = (rows.middles + HALF_DIGIT * look.small).round()

        def changes(frame: Frame) -> Array:
            return np.asarray(frame.snapshot.importance(view.points, columns, view.row_counts))

        largest = max(np.nanmax(changes(view.frame(at))) for at in view.sample_positions(5)) or 1
        longest = max(box.width - look.width("0.00000 million", look.small), 1)

        def update(frame: Frame) -> None:
            found = np.nan_to_num(changes(frame))
            lengths = np.minimum(found / largest, 1) * longest
            bars.set_data(segments(0 * lengths, heights, lengths, heights).T)
            lefts = (box.left + lengths + 0.35 * look.text).round()
            for number, change, left, baseline in zip(
                numbers, found, lefts, baselines, strict=True
            ):
                reword(number, view.targets.change_text(change))
                number.set_position(slot.fraction(left, baseline))

        return update
