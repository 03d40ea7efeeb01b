"""Small tiles that each show one curve, for a network with a single feature.

A curve is blue where it is above zero, and orange where it is below. Tiles that belong together
have the same `Scale`, so that a reader can compare the heights of their curves.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import inside_of
from mlpviz.network.contributions import score_weights
from mlpviz.panels.base import Update
from mlpviz.panels.parts.axes import empty_line
from mlpviz.panels.parts.shading import Fill
from mlpviz.panels.view import Frame, View
from mlpviz.run.diagnosis import NeuronIndex
from mlpviz.style.color import Color
from mlpviz.style.look import Look
from mlpviz.style.measures import CURVE_WIDTH, HALF_DIGIT, TICK_GAP
from mlpviz.style.slot import FIELD, LINES, UNDERLINE, Box, Slot
from mlpviz.style.ticks import round_ticks
from mlpviz.style.washes import wash_colors

MEASURED_FRAMES = 40  # A scale is made to hold the curves of this many frames of a film.
_HEADROOM = 0.08  # The space above and below the curves, as a share of their range.
_ROUND_NUMBERS = 5  # The ticks are chosen from about this many round numbers.
_TICK_SPACING = 1.1  # The least distance between two ticks, in sizes of their text.
_LINES_IN_A_TILE = 30  # A tile is at least this many times as high as its curve is wide.
_THINNEST_CURVE = 1.3  # In pixels.
_ZERO_WIDTH, _ZERO_DASHES = 0.45, (2.2, 1.7)  # In widths of the curve.


class Scale(NamedTuple):
    """The values at the bottom and at the top of a tile. Zero is always between them."""

    low: float
    high: float

    @classmethod
    def holding(cls, curves: Iterable[Array]) -> "Scale":
        """The scale on which all of these curves fit."""
        low = high = 0.0
        for curve in curves:
            known = curve[np.isfinite(curve)]
            low, high = float(known.min(initial=low)), float(known.max(initial=high))
        headroom = _HEADROOM * (high - low) if high > low else 1.0
        return cls(low - headroom, high + headroom)

    def ticks(self) -> dict[float, str]:
        """The labels of zero, of the highest round number and of the lowest, by their values."""
        values, labels, _ = round_ticks(self.low, self.high, _ROUND_NUMBERS)
        ticks = {0.0: "0"}
        if values[-1] > 0:
            ticks[values[-1]] = f"+{labels[-1]}"
        if values[0] < 0:
            ticks[values[0]] = labels[0]
        return ticks


def beside_ticks(slot: Slot, scales: Iterable[Scale]) -> Box:
    """The part of a slot that is left for tiles, when their ticks stand on the left of them."""
    if slot.bare:
        return slot.box
    size = slot.look.small
    labels = [label for scale in scales for label in scale.ticks().values()]
    needed = max(slot.look.width(label, size) for label in labels) + TICK_GAP * size
    return slot.box.inset(left=max(needed - slot.margin, 0))


class CurveTile:
    """A tile with one curve. Ticks are written only if it `is_first` in its row.

    `colors` has the colour for below zero, and then the colour for above zero.
    """

    def __init__(
        self,
        ax: Axes,
        slot: Slot,
        view: View,
        scale: Scale,
        colors: tuple[Color, Color],
        is_first: bool,
    ) -> None:
        ax.set_ylim(scale)
        self._places = round(ax.bbox.width * view.picture.pixel_ratio) + 2  # One for each pixel.
        width = min(CURVE_WIDTH * slot.look.unit, ax.bbox.height / _LINES_IN_A_TILE)
        width = max(width, _THINNEST_CURVE)
        self._below = _Side(ax, slot.look, scale.low, colors[0], width)
        self._above = _Side(ax, slot.look, scale.high, colors[1], width)
        if view.shows("lines"):
            zero = ax.axhline(0, color=view.theme.ink, zorder=UNDERLINE, label="zero")
            zero.set(linewidth=_ZERO_WIDTH * width, dashes=[dash * width for dash in _ZERO_DASHES])
        if is_first and not slot.bare:
            _write_ticks(ax, slot, scale)

    def show(self, x: Array, y: Array) -> None:
        kept = _even_indices(len(x), self._places)
        x, y = x[kept], y[kept]
        self._below.show(x, np.minimum(y, 0))
        self._above.show(x, np.maximum(y, 0))


@lru_cache(maxsize=16)
def _even_indices(count: int, most: int) -> Array:
    """At most that many of `count` indices, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


class _Side:
    """The part of a tile from zero to `end`: a pale backing, and the curve where it is in there."""

    def __init__(self, ax: Axes, look: Look, end: float, color: Color, width: float) -> None:
        self._tint = look.theme.tint(color)
        backing = wash_colors(self._tint, look.theme.background)[1]
        ax.axhspan(0, end, color=backing, linewidth=0, zorder=FIELD - 1)
        self._fill = Fill(ax)
        self._line = empty_line(ax, color, width, LINES, label="above" if end > 0 else "below")

    def show(self, x: Array, y: Array) -> None:
        """`y` is zero wherever the curve is not on this side."""
        # The filled area follows the curve, and is closed along zero.
        outline = np.zeros((len(x) + 2, 2))
        outline[1:-1, 0], outline[1:-1, 1], outline[0, 0], outline[-1, 0] = x, y, x[0], x[-1]
        self._fill.show(inside_of(outline), self._tint)

        # The line is drawn where it is not zero, and one place further so that it reaches zero.
        # Matplotlib leaves a gap at NaN.
        is_here = y != 0
        is_drawn = is_here.copy()
        is_drawn[:-1] |= is_here[1:]
        is_drawn[1:] |= is_here[:-1]
        self._line.set_data(x, np.where(is_drawn, y, np.nan))


def _write_ticks(ax: Axes, slot: Slot, scale: Scale) -> None:
    """Write the ticks on the left of a tile, except any that would touch the one at zero."""
    size, muted = slot.look.small, slot.look.theme.muted
    pixels_per_unit = ax.bbox.height / (scale.high - scale.low)
    top = slot.figure.bbox.height - ax.bbox.y1  # A slot measures down from the figure's top.
    right = ax.bbox.x0 - TICK_GAP * size
    for value, label in scale.ticks().items():
        if value == 0 or abs(value) * pixels_per_unit >= _TICK_SPACING * size:
            baseline = top + (scale.high - value) * pixels_per_unit + HALF_DIGIT * size
            slot.write(right, baseline, label, size, muted, align="right", ax=ax)


def layer_curves(frame: Frame, layer: int) -> tuple[Array, Array]:
    """The places x, and a column of values at those places for each neuron of a hidden layer.

    In the last hidden layer, each value is multiplied by its neuron's output weight. So these
    curves and the output's bias add up to the network's answer.
    """
    x, values = frame.curves(layer)
    is_last = layer == len(frame.view.final.hidden) - 1
    if is_last and frame.snapshot.network is not None and frame.view.targets.has_votes:
        weights, _ = score_weights(frame.network)
        return x, values * weights
    return x, values


def layer_scale(view: View, layer: int) -> Scale:
    """The scale that a layer's neurons share, through the whole film."""

    def measure() -> Scale:
        frames = map(view.frame, view.sample_positions(MEASURED_FRAMES))
        return Scale.holding(layer_curves(frame, layer)[1] for frame in frames)

    return view.cached(("curves", layer), measure)


def beside_neuron_ticks(slot: Slot, view: View) -> Box:
    """The part of a slot that is left for the tiles of hidden neurons."""
    return beside_ticks(slot, (layer_scale(view, n) for n in range(len(view.final.hidden))))


def mount_neuron_curve(
    ax: Axes, slot: Slot, view: View, neuron: NeuronIndex, is_first: bool
) -> Update:
    """Draw one hidden neuron's curve on the axes of its tile."""
    layer, unit = neuron
    tile = CurveTile(ax, slot, view, layer_scale(view, layer), view.targets.sign_colors, is_first)

    def update(frame: Frame) -> None:
        x, values = layer_curves(frame, layer)
        tile.show(x, values[:, unit])

    return update
