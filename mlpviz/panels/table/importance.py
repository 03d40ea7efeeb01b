"""The columns that a model relies on most, as bars."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.parts.axes import empty_line, pixel_axes
from mlpviz.panels.table.columns import (
    LABEL_GAP,
    beside_labels,
    column_name,
    fitted_name,
    ranked_columns,
)
from mlpviz.panels.view import Frame, View
from mlpviz.style.look import Look
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import LINES, POINTS, Slot, reword

_HEADING, _ROW, _TALLEST_ROW = 1.6, 1.15, 2.1  # In text sizes.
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
                "This run holds sampled values, and none with a column shuffled. Record it again, "
                f"or leave importance out of {option('panels')}."
            )

    def is_empty(self, view: View) -> bool:
        return view.final.importance(view.points, [0]) is None

    def caption(self, view: View) -> str:
        return "The longer its bar, the more the model relies on a column."

    def notes(self, views: Sequence[View]) -> list[str]:
        what = "predicted chance" if views[0].class_names else "prediction"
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
        fitting = int(np.clip(box.height / look.text / _ROW + 0.01, 1, _MOST_ROWS))
        columns = ranked_columns(view).columns[:fitting]
        pitch = min(box.height / len(columns), _TALLEST_ROW * look.text)
        box = box._replace(height=pitch * len(columns)).snapped()
        ax, left = pixel_axes(slot, self.name, box), box.left - margin
        share = [f"{len(columns)} of {count:,}"] if len(columns) < count else []
        slot.at(box._replace(left=left, width=margin + box.width)).write_heading(
            "columns that matter", share
        )
        ax.axvline(0, color=theme.muted, linewidth=1, zorder=LINES, clip_on=False)

        middles = box.top + pitch * (np.arange(len(columns)) + 0.5)
        baselines, numbers = (middles + HALF_DIGIT * look.small).tolist(), []
        for column, baseline in zip(columns, baselines, strict=True):
            room = margin - LABEL_GAP * look.text + 1
            slot.write(
                left,
                baseline,
                fitted_name(look, column_name(view, column), room, look.small),
                look.small,
            )
            numbers.append(slot.write(0, 0, "", look.small, theme.muted, ax=ax))
        thickness = 0.62 * min(pitch, 1.4 * look.text)
        bars = empty_line(ax, theme.plain, thickness, POINTS, solid_capstyle="butt", label="bars")

        def amounts(frame: Frame) -> Array:
            return np.asarray(frame.snapshot.importance(view.points, columns))

        def text(amount: float) -> str:
            if view.class_names:
                return words.count(round(100 * amount), "point")
            return view.data.target_format.with_unit(words.rounded(amount, 2))

        largest = max(amounts(view.frame(at)).max() for at in view.sample_positions(5))
        longest = max(box.width - look.width("0.00000 million", look.small), 1)

        def update(frame: Frame) -> None:
            found = amounts(frame)
            lengths = np.minimum(found / (largest or 1), 1) * longest
            x = np.column_stack([np.zeros(len(found)), lengths, np.full(len(found), np.nan)])
            bars.set_data(x.ravel(), np.repeat(box.bottom - middles, 3))
            for number, amount, length, baseline in zip(
                numbers, found, lengths, baselines, strict=True
            ):
                reword(number, text(amount))
                number.set_position(
                    slot.fraction(round(box.left + length + 0.35 * look.text), round(baseline))
                )

        return update
