"""The heaviest weights of the first layer, as bars."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.contours import segments
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.parts.axes import empty_line, pixel_axes
from mlpviz.panels.parts.neuron_tile import tile_label
from mlpviz.panels.table.inputs import (
    effects,
    inputs_of,
    leading_inputs,
    neuron_columns,
    standard_weights,
)
from mlpviz.panels.table.margins import LABEL_GAP, BarRows, beside_labels
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.look import Look
from mlpviz.style.slot import FIELD, LINES, POINTS, Box, Slot, reword

_HEADING = 1.5  # In text sizes.
_USUAL_ROWS = 6
_ALL_NUMBERED = 2  # With at most this many neurons, there is room for every weight as a number.
_PALENESS = 0.55  # Of a bar that is not among its neuron's leading inputs.


@dataclass(frozen=True)
class Weights(BasePanel):
    """Each first-layer neuron's heaviest weights, as bars on rows that all the neurons share.

    The weights are given for standardised inputs, so that columns in different units can be
    compared. The name of this panel is "weights".

    Parameters
    ----------
    neurons
        The greatest number of neurons to show. By default, the Scene's setting is used.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=["predictions", mv.panels.Weights(neurons=2)])
    """

    neurons: int | None = None

    name, alt, shape = "weights", "each neuron's heaviest weights", "band"

    def check(self, view: View) -> None:
        view.sequence.require_weights("The weights panel")
        if self.is_empty(view):
            raise MlpvizError(
                f"This model has no hidden neurons. Leave weights out of {option('panels')}."
            )

    def is_empty(self, view: View) -> bool:
        return not (view.hidden and view.final.network)

    def caption(self, view: View) -> str:
        return "A bar to the right raises its neuron's sum, and a bar to the left lowers it."

    def details(self, views: Sequence[View]) -> list[str]:
        return ["The weights are given for standardised inputs."]

    def label_width(self, view: View, look: Look) -> float:
        inputs = inputs_of(view)
        rows = _heaviest(view, view.most_influential(0, _USUAL_ROWS), _USUAL_ROWS)
        widest = max(look.width(inputs[row].names[0], look.small) for row in rows)
        return widest + LABEL_GAP * look.text

    def height(self, view: View, look: Look) -> float:
        return (_HEADING + BarRows.HEIGHT * min(len(inputs_of(view)), _USUAL_ROWS)) * look.text

    def mount(self, slot: Slot, view: View) -> Update:
        look, inputs = slot.look, inputs_of(view)
        box, margin = beside_labels(slot, self.label_width(view, look))
        columns = neuron_columns(view, box, look, self.option("neurons", view))
        # Right under the neurons' own tiles, the columns need no numbers.
        above = {(ax.get_label(), round(ax.bbox.x0)) for ax in slot.figure.axes}
        tiles = {(tile_label((0, unit)), round(own.left)) for unit, own in columns.items()}
        is_numbered = not tiles <= above
        headed = box.inset(top=_HEADING * look.text)
        box = headed.inset(top=_HEADING * look.text if is_numbered else 0)

        shown = _heaviest(view, list(columns), BarRows.count_in(box, look))
        share = f"{len(shown)} of {len(inputs):,}, " if len(shown) < len(inputs) else ""
        notes = [f"{share}for standardised inputs", f"{share}standardised", "standardised"]
        slot.at(headed.inset(-margin)).write_heading(
            "heaviest weights" if share else "weights", notes
        )
        rows = BarRows(slot.at(box), margin, [inputs[index].names for index in shown])
        ax, (left, top, width, height) = pixel_axes(slot, self.name, rows.box), rows.box
        edges = np.linspace(0, height, len(shown), endpoint=False)
        ax.hlines(edges, -margin, width, color=look.theme.faint, lw=1, zorder=FIELD, clip_on=False)
        zeros = np.array([round(own.left + own.width / 2) for own in columns.values()])
        ax.vlines(zeros - left, 0, height, color=look.theme.muted, lw=1, zorder=LINES)
        if is_numbered:
            for unit, zero in zip(columns, zeros.tolist(), strict=True):
                slot.circle_number(zero, top - _HEADING * look.text / 2, unit + 1, look.small, ax)
        return _mount_bars(ax, slot, view, rows, shown, columns)


def _mount_bars(
    ax: Axes, slot: Slot, view: View, rows: BarRows, shown: list[int], columns: dict[int, Box]
) -> Update:
    """A neuron's leading inputs get strong bars, and their weights as numbers."""
    look, theme, reach = slot.look, view.theme, next(iter(columns.values())).width / 2

    def weights(frame: Frame) -> Array:
        return standard_weights(view, frame.network)[np.ix_(shown, list(columns))]

    largest = max(np.abs(weights(view.frame(at))).max() for at in view.sample_positions()) or 1
    decimals = 2 if largest < 1 else 1 if largest < 10 else 0
    is_leading = np.array([np.isin(shown, leading_inputs(view, unit)) for unit in columns]).T
    bars = {}
    for is_up, is_strong in product((False, True), repeat=2):
        shade = theme.positive if is_up else theme.negative
        shade = shade if is_strong else color.mix(shade, theme.background, _PALENESS)
        bars[is_up, is_strong] = empty_line(ax, shade, rows.thickness, POINTS, label="bars")
        bars[is_up, is_strong].set_solid_capstyle("butt")
    numbered = np.argwhere(is_leading | (len(columns) <= _ALL_NUMBERED)).tolist()
    numbers = {
        (row, n): slot.write(0, 0, size=look.small, align="center", ax=ax) for row, n in numbered
    }
    zeros = np.array([round(own.left + own.width / 2) for own in columns.values()])
    x, y = np.meshgrid(zeros - rows.box.left, rows.box.bottom - rows.middles)

    def update(frame: Frame) -> None:
        found = weights(frame)
        ends = x + reach * np.clip(found / largest, -1, 1)
        for (is_up, is_strong), bar in bars.items():
            own = ((found > 0) == is_up) & (is_leading == is_strong)
            bar.set_data(segments(x[own], y[own], ends[own], y[own]).T)
        for (row, column), number in numbers.items():
            # A number stands across the zero line from its bar, so it does not move with it.
            text = f"{found[row, column]:+z.{decimals}f}".replace("-", "−")
            shift = look.width(text, look.small) / 2 + 0.3 * look.text
            reword(number, text if 2 * shift < reach + 0.6 * look.text else "")
            slot.centre(
                number, zeros[column] - np.copysign(shift, found[row, column]), rows.middles[row]
            )

    return update


def _heaviest(view: View, units: list[int], count: int) -> list[int]:
    """The inputs to show: every neuron's first, then every neuron's second, then the others."""
    sizes = np.abs(effects(view, view.frame(-1).network)[:, units])
    ranks = np.full(len(sizes), 2)
    for unit in units:
        for rank, index in enumerate(leading_inputs(view, unit)):
            ranks[index] = min(ranks[index], rank)
    order: list[int] = np.lexsort((-sizes.max(axis=1), ranks)).tolist()
    return order[:count]
