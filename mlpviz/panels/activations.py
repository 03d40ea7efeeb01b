"""The distribution of each hidden layer's values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.violins import violins
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.axes import empty_line
from mlpviz.panels.parts.chart_axes import (
    chart_axes,
    chart_box,
    chart_slot,
    most_ticks,
    power_ticks,
)
from mlpviz.panels.parts.layer_axes import (
    LAYER,
    is_users_model,
    layer_axis,
    layer_limits,
    sharing_scales,
    step_notes,
)
from mlpviz.panels.parts.layer_values import TrainingValues, layer_values
from mlpviz.panels.view import Frame, View
from mlpviz.run.layers import MOSTLY
from mlpviz.style import color
from mlpviz.style.measures import CURVE_WIDTH
from mlpviz.style.slot import POINTS, Box, Slot, reword
from mlpviz.style.ticks import Ticks, round_ticks

_LEFT_OUT = 0.005  # The share of a layer's values that may lie beyond each end of the scale.
_FLAT_BELOW = 0.06  # A layer looks flat if its values stay within this share of the scale.
_DEEP_FROM = 7  # Hidden layers.
_MARGIN = 0.02  # As a share of the scale.
_HALF_WIDTH = 0.43  # In columns.
_WIDEST = 0.3  # The most for half a shape's width, as a share of the chart's height.
_PALENESS = 0.22
_SIZES_SHARE = 0.36  # Of the height, for the chart of each layer's largest value.
_SHARES_ROW, _HEADING = 0.8, 2.3  # The room for words above a chart, in small text sizes.
_ABOVE = 0.45  # From a chart up to the baseline of those words.
_MOST_TICKS = 5
_MOST_POWERS = 32  # Of ten, from the bottom of that chart to its top.


class _Scale(NamedTuple):
    """The range of values that is the same for all layers, moments and peers."""

    low: float
    high: float
    is_cut: bool  # Whether some values lie beyond it.
    # If it would flatten some layer: the powers of ten between which the largest values lie.
    powers: tuple[int, int] | None


@dataclass(frozen=True)
class Activations(BasePanel):
    """The distribution of each hidden layer's values.

    For a recorded PyTorch or Keras model, they are the values of a training step. For any other
    model, they are those at the drawn points.

    Values above zero are blue, and those below are orange. The number above a layer is the share of
    its values that are saturated, or of its neurons that are dead. Where one scale would flatten
    some layers, each is stretched to its largest value, and a second chart shows that value.
    The name of this panel is "activations".

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Activations()])
    """

    name, alt = "activations", "the spread of each layer's values"

    def is_empty(self, view: View) -> bool:
        return not layer_values(view).names

    def check(self, view: View) -> None:
        if self.is_empty(view):
            view.sequence.require_weights("The activations panel")
            raise MlpvizError(
                f"The activations panel needs a hidden layer. Add {option('hidden')}."
            )

    def caption(self, view: View) -> str:
        return "Each shape is widest where most of its layer's values lie."

    def notes(self, views: Sequence[View]) -> list[str]:
        notes = []
        for view in views:
            if isinstance(layer_values(view), TrainingValues):
                notes += step_notes(view)
            elif is_users_model(view):
                notes.append("Recomputed: values at prediction, not in training")
        if any(_scale(view).is_cut for view in views if not self.is_empty(view)):
            notes.append("Extreme values are drawn at the ends")
        return notes

    def details(self, views: Sequence[View]) -> list[str]:
        details = ["A shape's width goes with the square root of the count of values."]
        if any(_scale(view).powers for view in views if not self.is_empty(view)):
            details.append("Each shape is stretched to its largest value, which is charted below.")
        return details

    def mount(self, slot: Slot, view: View) -> Update:
        look, scale, slot = slot.look, _scale(view), chart_slot(slot, view)
        kinds = " or ".join(filter(None, dict.fromkeys(layer_values(view).idle_kinds)))
        about = [f"with the % {kinds} above each", f"% {kinds}:", "% idle:"] if kinds else []
        slot = slot.under_title("Values", notes=about)
        slot = slot.at(slot.box.inset(top=_SHARES_ROW * look.small if kinds else 0))
        if scale.powers:
            ax, update = _mount_stretched(slot, view, scale.powers)
        else:
            most = min(most_ticks(look, slot.box.height / 1.5), _MOST_TICKS)
            up = round_ticks(scale.low, scale.high, most)
            box = chart_box(slot, [*up.labels, LAYER])
            ax, update = _mount_shapes(slot, box, view, up, (scale.low, scale.high))
            layer_axis(ax, slot, layer_values(view).names)
        return combined([update, _mount_shares(ax, slot, view)]) if kinds else update


def _mount_shapes(
    slot: Slot, box: Box, view: View, up: Ticks, ends: tuple[float, float]
) -> tuple[Axes, Update]:
    source = layer_values(view)
    theme, depth, margin = view.theme, len(source.names), _MARGIN * (ends[1] - ends[0])
    ax = chart_axes(slot, Activations.name, box, up, (ends[0] - margin, ends[1] + margin))
    ax.set(xlim=layer_limits(depth), xticks=[])
    half_width = min(_HALF_WIDTH, _WIDEST * box.height * depth / box.width)
    is_stretched, halves = bool(_scale(view).powers), []
    for label, shade in (("below zero", theme.negative), ("above zero", theme.positive)):
        fill = color.mix(shade, theme.background, _PALENESS)
        halves.append(PolyCollection([], facecolors=[fill], linewidths=0, snap=False, label=label))
        ax.add_collection(halves[-1], autolim=False).set_zorder(POINTS)

    def update(frame: Frame) -> None:
        layers = [source.values(frame, layer) for layer in range(depth)]
        if is_stretched:
            layers = [values / (source.largest(values) or 1) for values in layers]
        outlines = violins(layers, ends, half_width)[source.are_seen(frame)]
        below, above = np.minimum(outlines, (np.inf, 0)), np.maximum(outlines, (-np.inf, 0))
        for half, own in zip(halves, (below, above), strict=True):
            half.set_verts(list(own[own[..., 1].any(axis=1)]))

    return ax, update


def _mount_stretched(slot: Slot, view: View, powers: tuple[int, int]) -> tuple[Axes, Update]:
    """Each shape fills the height. Under the shapes, a chart says how large each one really is."""
    source = layer_values(view)
    look, low, depth = slot.look, -1 if _scale(view).low < 0 else 0, len(source.names)
    up = Ticks([-1, 0, 1], ["−max", "0", "max"]).between(low, 1)
    height, heading = _SIZES_SHARE * slot.box.height, _HEADING * look.small
    sizes = power_ticks(*powers, min(most_ticks(look, height), _MOST_TICKS))
    box = chart_box(slot, [*up.labels, *sizes.labels, LAYER])
    upper, lower = box.rows([1 - _SIZES_SHARE, _SIZES_SHARE], heading)
    ax, show_shapes = _mount_shapes(slot, upper, view, up, (low, 1))

    wordings = ["max: the largest value in each layer (log scale)", "max (log scale)", "max"]
    baseline = lower.top - _ABOVE * look.small
    words = look.fitting(wordings, lower.width, look.small)
    slot.write(lower.left, baseline, words, look.small, view.theme.ink)
    below = chart_axes(slot, "largest-values", lower, sizes, powers)
    layer_axis(below, slot, source.names)
    width = max(CURVE_WIDTH * look.unit, 1.4)
    line = empty_line(below, view.theme.ink, 0.7 * width, POINTS, label="largest", clip_on=False)
    line.set(marker="o", markersize=min(3 * width, 0.6 * lower.width / depth), markeredgewidth=0)

    def show_sizes(frame: Frame) -> None:
        largest = [source.largest(source.values(frame, layer)) for layer in range(depth)]
        line.set_data(range(depth), np.log10(np.clip(largest, *10.0 ** np.array(powers))))

    return ax, combined([show_shapes, show_sizes])


def _mount_shares(ax: Axes, slot: Slot, view: View) -> Update:
    """Above each layer, or above every few, the share that is saturated or dead."""
    source = layer_values(view)
    look, pitch = slot.look, ax.bbox.width / len(source.names)
    sign = "%" if pitch > look.width("100% ", look.small) else ""
    stride = math.ceil(look.width("100", look.small) / pitch)
    baseline = slot.figure.bbox.height - ax.bbox.y1 - _ABOVE * look.small
    labels = {
        n: slot.write(ax.bbox.x0 + (n + 0.5) * pitch, baseline, size=look.small, align="center")
        for n in range(0, len(source.names), stride)
        if source.idle_kinds[n]
    }

    def update(frame: Frame) -> None:
        for layer, label in labels.items():
            share = source.idle_share(frame, layer)
            shade = look.theme.warning if share > MOSTLY else look.theme.muted
            reword(label, "" if math.isnan(share) else f"{100 * share:.0f}{sign}", shade)

    return update


def _scale(view: View) -> _Scale:
    def choose() -> _Scale:
        peers = [peer for peer in sharing_scales(view) if layer_values(peer).names]
        extents = np.concatenate([_extents(peer).reshape(-1, 5) for peer in peers])
        lows, highs, least, most, largest = np.nan_to_num(extents, nan=0, posinf=0, neginf=0).T
        low, high = float(min(lows.min(), 0)), float(highs.max())
        high = high if high > low else low + 1
        if any(_is_flattened(peer, max(high, -low)) for peer in peers):
            sizes = largest[largest > 0]
            top = math.ceil(math.log10(sizes.max()))
            bottom = max(math.floor(math.log10(sizes.min())), top - _MOST_POWERS)
            return _Scale(low, high, layer_values(view).has_outliers, (min(bottom, top - 1), top))
        return _Scale(low, high, bool(least.min() < low or most.max() > high), None)

    return view.cached("value scale", choose)


def _is_flattened(view: View, reach: float) -> bool:
    """Whether a scale that reaches this far from zero would hide the shapes of some layers.

    If all the layers of a shallow network are small together, flat shapes show just that.
    A layer whose values are all 0 has no shape to hide.
    """
    largest = _extents(view)[..., -1]
    measure = reach if largest.shape[1] >= _DEEP_FROM else largest.max(axis=1, keepdims=True)
    return bool(((largest > 0) & (largest < _FLAT_BELOW * measure)).any())


def _extents(view: View) -> Array:
    """For some moments and each layer: its usual ends, its true ends and its largest size."""

    def measure() -> Array:
        source, rows = layer_values(view), []
        for frame in map(view.frame, view.sample_positions()):
            for layer in range(len(source.names)):
                values = source.values(frame, layer)
                usual = source.bounds(layer) or np.quantile(values, (_LEFT_OUT, 1 - _LEFT_OUT))
                rows.append([*usual, values.min(), values.max(), source.largest(values)])
        return np.reshape(rows, (-1, len(source.names), 5))

    return view.cached("value extents", measure)
