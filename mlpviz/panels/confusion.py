"""Which classes are taken for which."""

from dataclasses import dataclass

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.task import Classification
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.parts.axes import limited_axes
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.look import SMALLEST_TEXT
from mlpviz.style.slot import FIELD, Slot, reword
from mlpviz.style.ticks import Ticks

_MOST_ROWS = 10_000


@dataclass(frozen=True)
class Confusion(BasePanel):
    """A confusion matrix, which counts the rows by true class and predicted class.

    It counts the test rows, or the training rows if there are no test rows. The name of this
    panel is "confusion".

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Confusion()])
    """

    name, alt = "confusion", "a confusion matrix"
    needs_one_shape = False
    needs_task = Classification

    def mount(self, slot: Slot, view: View) -> Update:
        look, theme, count = slot.look, view.theme, len(view.class_names)
        X, y, counted = _rows(view)
        brief, ranks = view.brief_class_names(), np.argsort(view.class_order)
        names = [look.elided(brief[k], 4.5 * look.text, look.small) for k in view.class_order]
        left = Ticks([], names).widest(look) + 1.75 * look.text
        titled = Slot(slot.figure, slot.box, look, titled=True)
        box = slot.box.inset(left, titled.title_height, bottom=2.5 * look.text).fitted(1)
        titled.under_title(
            "Confusion", box.left - slot.box.left, [counted, counted.split(" rows")[0]]
        )
        ax = limited_axes(slot, self.name, box, (-0.5, count - 0.5, count - 0.5, -0.5), ticks=True)
        cell = box.width / count
        for axis, label in ((ax.xaxis, "predicted"), (ax.yaxis, "true class")):
            step = int(np.ceil((1.6 if axis is ax.xaxis else 1.1) * look.small / cell))
            room = step * cell - 2 if axis is ax.xaxis else np.inf
            labels = [look.elided(name, room, look.small) for name in names[::step]]
            Ticks([*range(0, count, step)], labels).put_on(axis, look)
            axis.set_label_text(label, fontsize=look.text)

        blank = np.zeros((count, count, 4), np.uint8)
        image = ax.imshow(blank, interpolation="nearest", aspect="auto", zorder=FIELD)
        right, wrong = (
            color.ramp(theme.background, color.mix(theme.background, shade, 0.42))
            for shade in (theme.positive, theme.negative)
        )
        totals = np.bincount(ranks[y], minlength=count)[:, None]
        size = min(look.text, cell / 2, 0.88 * cell / look.width(f"{totals.max()}", 1) // 1)
        numbers = {
            (row, column): slot.write_centred(
                box.left + (column + 0.5) * cell, box.top + (row + 0.5) * cell, size=size, ax=ax
            )
            for row, column in np.ndindex(count, count)
            if size >= SMALLEST_TEXT
        }

        def update(frame: Frame) -> None:
            pairs = ranks[y] * count + ranks[frame.snapshot.predict(X)]
            counts = np.bincount(pairs, minlength=count * count).reshape(count, count)
            # Errors are rarer and matter more, so a smaller share of them takes the full shade.
            levels = color.level(np.sqrt(counts / np.maximum(totals, 1) * (4 - 3 * np.eye(count))))
            image.set_data(color.unpacked(np.where(np.eye(count), right[levels], wrong[levels])))
            for place, number in numbers.items():
                reword(number, str(counts[place] or ""))

        return update


def _rows(view: View) -> tuple[Array, Array, str]:
    part = view.data.test or view.data
    X, y = view.final.known_rows(view.data, bool(view.data.test), _MOST_ROWS)
    share = f"{len(y):,}" + (f" of {len(part):,}" if len(y) < len(part) else "")
    return X, y, f"{share} {'test' if view.data.test else 'training'} rows"
