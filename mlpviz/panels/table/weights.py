"""The heaviest weights of the first layer, as bars."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.parts.axes import empty_line, pixel_axes
from mlpviz.panels.parts.neuron_tile import tile_label
from mlpviz.panels.table.columns import LABEL_GAP, beside_labels, first_fitting
from mlpviz.panels.table.inputs import (
    effects,
    inputs_of,
    leading_inputs,
    neuron_columns,
    standard_weights,
)
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.look import Look
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import FIELD, LINES, POINTS, Slot, reword

_HEADING, _ROW, _TALLEST_ROW = 1.5, 1.0, 1.7  # In text sizes.
_USUAL_ROWS = 6
_BAR = 0.62  # Its thickness, as a share of a row.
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
        return (_HEADING + _ROW * min(len(inputs_of(view)), _USUAL_ROWS)) * look.text

    def mount(self, slot: Slot, view: View) -> Update:
        look, theme, inputs = slot.look, view.theme, inputs_of(view)
        box, margin = beside_labels(slot, self.label_width(view, look))
        columns = neuron_columns(view, box, look, self.option("neurons", view))
        # Right under the neurons' own tiles, the columns need no numbers.
        tiles = {(own.get_label(), round(own.bbox.x0)) for own in slot.figure.axes}
        is_numbered = any(
            (tile_label((0, n)), round(own.left)) not in tiles for n, own in columns.items()
        )
        heading = box._replace(left=box.left - margin, width=box.width + margin).inset(
            top=_HEADING * look.text
        )
        box = box.inset(top=_HEADING * look.text * (2 if is_numbered else 1))
        rows = _heaviest(view, list(columns), max(int(box.height / look.text / _ROW + 0.01), 1))
        pitch = min(box.height / len(rows), _TALLEST_ROW * look.text)
        box = box._replace(height=pitch * len(rows)).snapped()
        ax, left = pixel_axes(slot, self.name, box), box.left - margin
        share = f"{len(rows)} of {len(inputs):,}, " if len(rows) < len(inputs) else ""
        notes = [f"{share}for standardised inputs", f"{share}standardised", "standardised"]
        slot.at(heading).write_heading("heaviest weights" if share else "weights", notes)
        first = next(iter(columns.values()))

        middles = box.top + pitch * (np.arange(len(rows)) + 0.5)
        baselines = middles + HALF_DIGIT * look.small
        for row, baseline in zip(rows, baselines.tolist(), strict=True):
            room = margin - LABEL_GAP * look.text + 1
            slot.write(
                left, baseline, first_fitting(look, inputs[row].names, room, look.small), look.small
            )
        edges = pitch * np.arange(len(rows))
        ax.hlines(edges, -margin, box.width, color=theme.faint, lw=1, zorder=FIELD, clip_on=False)
        zeros = np.array([round(own.left + own.width / 2) for own in columns.values()])
        ax.vlines(zeros - box.left, 0, box.height, color=theme.muted, lw=1, zorder=LINES)
        for unit, zero in zip(columns, zeros.tolist(), strict=True) if is_numbered else ():
            slot.circle_number(zero, box.top - 0.75 * look.text, unit + 1, look.small, ax)

        def weights(frame: Frame) -> Array:
            return standard_weights(view, frame.network)[np.ix_(rows, list(columns))]

        largest = max(np.abs(weights(view.frame(at))).max() for at in view.sample_positions())
        scale = first.width / 2 / (largest or 1)
        decimals = 2 if largest < 1 else 1 if largest < 10 else 0
        is_leading = np.array([np.isin(rows, leading_inputs(view, unit)) for unit in columns]).T
        bars = {
            (is_up, is_strong): empty_line(
                ax, color.mix(shade, theme.background, 0 if is_strong else _PALENESS),
                _BAR * min(pitch, 1.3 * look.text), POINTS, solid_capstyle="butt", label="bars",
            )
            for is_up, shade in ((False, theme.negative), (True, theme.positive))
            for is_strong in (False, True)
        }  # fmt: skip
        numbers = {
            (row, column): slot.write(0, 0, size=look.small, align="center", ax=ax)
            for row, column in np.argwhere(is_leading | (len(columns) <= 2)).tolist()
        }
        starts, heights = np.meshgrid(zeros - box.left, box.bottom - middles)

        def update(frame: Frame) -> None:
            found = weights(frame)
            ends = starts + np.clip(found * scale, -first.width / 2, first.width / 2)
            for (is_up, is_strong), bar in bars.items():
                own = ((found > 0) == is_up) & (is_leading == is_strong)
                x = np.column_stack([starts[own], ends[own], np.full(own.sum(), np.nan)])
                bar.set_data(x.ravel(), np.repeat(heights[own], 3))
            for (row, column), number in numbers.items():
                # A number stands across the zero line from its bar, so it does not move with it.
                weight = found[row, column]
                text = f"{weight:+z.{decimals}f}".replace("-", "−")
                shift = look.width(text, look.small) / 2 + 0.3 * look.text
                reword(number, text if 2 * shift < first.width / 2 + look.text else "")
                slot.centre(number, zeros[column] - np.copysign(shift, weight), middles[row])

        return update


def _heaviest(view: View, units: list[int], count: int) -> list[int]:
    """The inputs to show: every neuron's first, then every neuron's second, then the others."""
    ranks = np.full(len(sizes := np.abs(effects(view, view.frame(-1).network)[:, units])), 2)
    for unit in units:
        for rank, index in enumerate(leading_inputs(view, unit)):
            ranks[index] = min(ranks[index], rank)
    order: list[int] = np.lexsort((-sizes.max(axis=1), ranks)).tolist()
    return order[:count]
