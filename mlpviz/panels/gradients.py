"""The size of each layer's gradient, now and over the run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.collections import PolyCollection

from mlpviz.base.arrays import Array
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.chart import cursor_line
from mlpviz.panels.parts.chart_axes import (
    chart_axes,
    chart_box,
    chart_slot,
    epoch_axis,
    most_ticks,
    power_ticks,
)
from mlpviz.panels.parts.end_labels import fitting_names, names_width, write_end_labels
from mlpviz.panels.parts.layer_axes import LAYER, layer_axis, require_slopes, sharing_scales
from mlpviz.panels.view import Frame, View
from mlpviz.run.layers import gradient_fault, gradient_sizes
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.measures import LINE_HEIGHT
from mlpviz.style.slot import POINTS, Box, Slot, reword
from mlpviz.style.theme import Theme
from mlpviz.style.ticks import Ticks

_MOST_POWERS = 32  # Of ten, from the bottom of the scale to its top.
_MOST_RISE = 12  # From the median to the top of the scale, in powers of ten, as is the next.
_SHORTEST_BAR = 0.3
_BAR = np.array([-0.36, -0.36, 0.36, 0.36])  # Its corners, in columns.
_PALEST, _OUTPUT_INK = (
    0.62,
    0.55,
)  # How far layer 1 is mixed with the page, and the output with ink.
_HISTORY_FROM, _GAP = 17, 1.4  # In text sizes.
_MOST_TICKS, _MOST_NAMED = 6, 4
_LINE_WIDTH = 2.0  # In `Look.unit`.


@dataclass(frozen=True)
class GradientSizes(BasePanel):
    """The size of each layer's gradient, in the current frame and over the whole run.

    The size is the root mean square of the weights' gradient, on a log scale. Vanishing and
    exploding gradients are marked. The name of this panel is "gradients".

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.GradientSizes()])
    """

    name, alt = "gradients", "the size of each layer's gradient"
    needs_training = True

    def check(self, view: View) -> None:
        require_slopes(view.run, "The gradients panel")

    def caption(self, view: View) -> str:
        return "The taller a layer's bar, the harder its weights are pushed to change."

    def notes(self, views: Sequence[View]) -> list[str]:
        samples = {len(view.run.objective.y) for view in views if view.run.objective.is_sample}
        notes = [f"Gradients of a sample of {max(samples):,} rows"] if samples else []
        if any(_sizes(view).max() > 10.0 ** _powers(view)[1] for view in views):
            notes.append("The largest gradients are off the scale")
        return notes

    def details(self, views: Sequence[View]) -> list[str]:
        return ["A gradient's size is the root mean square over a layer's weights."]

    def mount(self, slot: Slot, view: View) -> Update:
        look, ends = slot.look, _powers(view)
        slot = chart_slot(slot, view).under_title("Gradient size", notes=["log scale"])
        updates = []
        if any(kind for peer in view.peers for kind, _ in _faults(peer)):
            updates.append(_mount_warning(slot, view))
            slot = slot.at(slot.box.inset(top=LINE_HEIGHT * look.small))
        up = power_ticks(*ends, min(most_ticks(look, slot.box.height) - 1, _MOST_TICKS))
        box = chart_box(slot, [*up.labels, LAYER])
        heights = np.clip(np.log10(np.maximum(_sizes(view), 1e-300)), *ends)
        if len(view.run) > 1 and box.width > _HISTORY_FROM * look.text:
            box, beside = box.columns([1, 1.25], _GAP * look.text)
            updates.append(_mount_history(slot.at(beside), view, heights, up))
        return combined([_mount_bars(slot, box, view, heights, up), *updates])


def _mount_warning(slot: Slot, view: View) -> Update:
    look, box = slot.look, slot.box
    warning = slot.write(box.left, box.top + 0.7 * look.small, "", look.small, view.theme.warning)

    def update(frame: Frame) -> None:
        kind, evidence = _faults(view)[frame.position]
        wordings = [f"{kind}: {evidence}", kind] if kind else []
        reword(warning, look.fitting(wordings, box.width, look.small))

    return update


def _mount_bars(slot: Slot, box: Box, view: View, heights: Array, up: Ticks) -> Update:
    (low, high), count = _powers(view), heights.shape[1]
    ax = chart_axes(slot, GradientSizes.name, box, up, (low, high))
    layer_axis(ax, slot, _layer_names(count))
    shades = _layer_colors(view.theme, count)
    bars = PolyCollection([], facecolors=shades, linewidths=0, zorder=POINTS, snap=False)
    ax.add_collection(bars, autolim=False)

    def update(frame: Frame) -> None:
        tops = enumerate(heights[frame.position])
        bars.set_verts([np.column_stack([n + _BAR, (low, top, top, low)]) for n, top in tops])

    return update


def _mount_history(slot: Slot, view: View, heights: Array, up: Ticks) -> Update:
    """A curve for each layer, on the scale of the bars. The slot is the chart's own box."""
    look, ends, count = slot.look, _powers(view), heights.shape[1]
    numbers = _layer_names(count)
    in_full = [*(f"{LAYER} {number}" for number in numbers[:-1]), numbers[-1]]
    choices = [in_full] if count <= _MOST_NAMED else []
    names = fitting_names(look, slot.box, [*choices, _outermost(in_full), _outermost(numbers)])
    box = slot.box.inset(right=names_width(look, names))
    ax = chart_axes(
        slot, "gradients-over-time", box, up._replace(labels=[""] * len(up.places)), ends
    )
    epoch_axis(ax, slot, [peer.run for peer in sharing_scales(view)], view.picture.clock_scale)
    shades, epochs = _layer_colors(view.theme, count), view.run.epochs
    for line, shade in zip(heights.T, shades, strict=True):
        ax.plot(epochs, line, color=shade, linewidth=max(_LINE_WIDTH * look.unit, 1), zorder=POINTS)
    write_end_labels(ax, slot, names, np.column_stack([[epochs[-1]] * count, heights[-1]]), shades)
    cursor = cursor_line(ax, slot)
    return lambda frame: cursor.set_data([frame.epoch] * 2, ends)


def _layer_names(count: int) -> list[str]:
    return [*map(str, range(1, count)), "out"]


def _outermost(names: Sequence[str]) -> list[str]:
    """Only the names of the first and the last hidden layer, and of the output."""
    return [name if n == 0 or n >= len(names) - 2 else "" for n, name in enumerate(names)]


def _layer_colors(theme: Theme, count: int) -> list[Color]:
    """Later layers are stronger, and the output is the strongest."""
    shares = np.linspace(0, _PALEST, count - 1)[::-1].tolist()
    hidden = [color.mix(theme.gradient, theme.background, share) for share in shares]
    return [*hidden, color.mix(theme.gradient, theme.ink, _OUTPUT_INK if hidden else 0)]


def _sizes(view: View) -> Array:
    """The (snapshots, layers) sizes of the gradients."""
    run = view.run
    return view.cached(
        "gradient sizes",
        lambda: np.array([gradient_sizes(n, run.objective) for n in run.require_weights("")]),
    )


def _faults(view: View) -> list[tuple[str, str]]:
    """For each snapshot, the kind of fault and its evidence, which are empty if there is none."""

    def find() -> list[tuple[str, str]]:
        pairs = zip(_sizes(view), view.run.require_weights(""), strict=True)
        return [gradient_fault(sizes, network, view.run.objective) for sizes, network in pairs]

    return view.cached("gradient faults", find)


def _powers(view: View) -> tuple[int, int]:
    """The powers of ten at the ends of the scale, which is the same for all moments and peers."""
    sizes = np.concatenate([_sizes(peer).ravel() for peer in view.peers])
    powers = np.log10(sizes[sizes > 0]) if sizes.any() else np.zeros(1)
    high = math.ceil(min(powers.max(), np.median(powers) + _MOST_RISE))
    low = max(math.floor(powers.min() - _SHORTEST_BAR), high - _MOST_POWERS)
    return min(low, high - 2), high
