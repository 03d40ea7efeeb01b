"""Which classes are taken for which."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.data.task import Classification
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.parts.axes import empty_line, limited_axes
from mlpviz.panels.parts.chart_axes import chart_slot
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.look import SMALLEST_TEXT
from mlpviz.style.slot import FIELD, LINES, UNDERLINE, Box, Slot, reword
from mlpviz.style.ticks import Ticks

_MOST_ROWS = 10_000
_LONGEST_NAME = 5.5  # In text sizes, as are the next four.
_LEFT_OF_NAMES, _BELOW = 1.6, 2.4  # The room for the axes' own words.
_LARGEST_COUNT = 1.6
_WIDEST_GAP = 0.2  # Between two cells.
_STRONGEST = 0.45  # How much of its class's colour a cell has when it holds the whole class.
_OUTLINE_WIDTH = 2.0  # In `Look.unit`.


@dataclass(frozen=True)
class Confusion(BasePanel):
    """A confusion matrix, which counts the rows by true class and predicted class.

    It counts the test rows, or the training rows if there are no test rows. A cell has the colour
    of its true class, and cells of mistakes are outlined. The name of this panel is "confusion".

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Confusion()])
    """

    name, alt = "confusion", "a confusion matrix"
    needs_one_shape = False
    needs_task = Classification

    def caption(self, view: View) -> str:
        outlined = " Mistakes are outlined." if view.shows("mistakes") else ""
        return f"Right answers lie on the diagonal.{outlined}"

    def mount(self, slot: Slot, view: View) -> Update:
        look, theme, count = slot.look, view.theme, len(view.class_names)
        (X, y, counted), ranks = _rows(view), np.argsort(view.class_order)
        ax, box = _axes(chart_slot(slot, view), view, counted)
        cell = box.width / count
        blank = np.zeros((count, count, 4), np.uint8)
        image = ax.imshow(blank, interpolation="nearest", aspect="auto", zorder=FIELD)
        strongest = [
            color.mix(theme.faint, view.swatches[k].color, _STRONGEST) for k in view.class_order
        ]
        ramps = np.array([color.ramp(theme.faint, shade) for shade in strongest])

        gap = min(_WIDEST_GAP * look.text, cell / 12)
        edges = np.arange(count + 1) - 0.5
        for draw_gaps in (ax.hlines, ax.vlines):
            draw_gaps(edges, edges[0], edges[-1], color=theme.background, lw=gap, zorder=UNDERLINE)
        width = min(max(_OUTLINE_WIDTH * look.unit, 1), cell / 8)
        outlines = empty_line(
            ax, theme.ink, 0, LINES, label="wrong", visible=view.shows("mistakes")
        )
        outlines.set(linestyle="none", marker="s", markersize=cell - gap - width)
        outlines.set(markerfacecolor="none", markeredgewidth=width)

        totals = np.bincount(ranks[y], minlength=count)[:, None]
        fitting = 0.8 * cell / look.width(f"{totals.max():,}", 1)
        size = int(
            min(_LARGEST_COUNT * look.text, max(cell / 2.6, SMALLEST_TEXT), cell / 1.4, fitting)
        )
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
            # The square root keeps the small shares of rare mistakes in view.
            levels = color.level(np.sqrt(counts / np.maximum(totals, 1)))
            image.set_data(color.unpacked(np.take_along_axis(ramps, levels, axis=1)))
            outlines.set_data(np.nonzero(counts - np.diag(counts.diagonal()))[::-1])
            for place, number in numbers.items():
                reword(number, f"{counts[place]:,}" if counts[place] else "")

        return update


def _axes(slot: Slot, view: View, counted: str) -> tuple[Axes, Box]:
    """A square, with the true classes down its side and the predicted ones along the bottom."""
    look, count, brief = slot.look, len(view.class_names), view.brief_class_names()
    names = [look.elided(brief[k], _LONGEST_NAME * look.text, look.small) for k in view.class_order]
    left = 0 if slot.bare else Ticks([], names).widest(look) + _LEFT_OF_NAMES * look.text
    below = 0 if slot.bare else _BELOW * look.text
    box = slot.box.inset(left, slot.title_height, bottom=below).fitted(1).snapped()
    slot.under_title("Confusion", box.left - slot.box.left, [f"{counted} rows", counted])
    ax = limited_axes(
        slot, Confusion.name, box, (-0.5, count - 0.5, count - 0.5, -0.5), not slot.bare
    )
    ax.spines[:].set_visible(False)
    cell = box.width / count
    for axis, label in ((ax.xaxis, "predicted"), (ax.yaxis, "true class")):
        step = int(np.ceil((1.6 if axis is ax.xaxis else 1.1) * look.small / cell))
        room = step * cell - 2 if axis is ax.xaxis else np.inf
        labels = [look.elided(name, room, look.small) for name in names[::step]]
        Ticks([*range(0, count, step)], labels).put_on(axis, look)
        axis.set_label_text(label, fontsize=look.small)
    return ax, box


def _rows(view: View) -> tuple[Array, Array, str]:
    part = view.data.test or view.data
    X, y = view.final.known_rows(view.data, bool(view.data.test), _MOST_ROWS)
    share = f"{len(y):,}" + (f" of {len(part):,}" if len(y) < len(part) else "")
    return X, y, f"{share} {'test' if view.data.test else 'training'}"
