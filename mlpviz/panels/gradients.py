"""The size of each layer's gradient, now and over the run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.collections import PolyCollection

from mlpviz.base.arrays import Array
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.axes import empty_line
from mlpviz.panels.parts.chart import epoch_axis
from mlpviz.panels.parts.layer_axes import layer_axes, require_slopes
from mlpviz.panels.view import Frame, View
from mlpviz.run.layers import gradient_fault, gradient_sizes
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.slot import LINES, POINTS, Box, Slot, reword
from mlpviz.style.ticks import Ticks

_MOST_DECADES = 16
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_BAR = np.array([-0.36, -0.36, 0.36, 0.36])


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
        return "A gradient's size is the root mean square over a layer's weights."

    def notes(self, views: Sequence[View]) -> list[str]:
        samples = {len(view.run.objective.y) for view in views if view.run.objective.is_sample}
        notes = [f"Gradients are of a sample of {max(samples):,} rows."] if samples else []
        if any(_sizes(view).max() > 10.0 ** _decades(view)[1] for view in views):
            notes.append("The largest gradients are beyond the scale.")
        return notes

    def mount(self, slot: Slot, view: View) -> Update:
        look, theme, sizes = slot.look, view.theme, _sizes(view)
        low, high = _decades(view)
        heights = np.clip(np.log10(np.maximum(sizes, 1e-300)), low, high)
        stride = math.ceil((high - low) / max(slot.box.height / look.text / 3.5, 2))
        powers = range(high, low - 1, -stride)
        up = Ticks([*powers], [f"10{str(power).translate(_SUPERSCRIPTS)}" for power in powers])
        left = up.widest(look) + 0.5 * look.text
        titled = Slot(slot.figure, slot.box, look, titled=True)
        inner = titled.under_title("Gradient size", left).box
        box = inner.inset(left, 1.2 * look.small, bottom=2.5 * look.small)
        has_history = len(view.run) > 1 and box.width > 15 * look.text
        now, *later = box.columns([1, 1], 1.3 * look.text) if has_history else [box]

        count = sizes.shape[1]
        shades = [
            color.mix(theme.gradient, theme.background, 0.6 * (1 - n / max(count - 2, 1)))
            for n in range(count - 1)
        ]
        shades = [*(shades if count > 2 else [theme.gradient][: count - 1]), theme.muted]
        ax = layer_axes(slot, self.name, now, [*map(str, range(1, count)), "out"], up)
        ax.set_ylim(low, high)
        bars = PolyCollection([], facecolors=shades, linewidths=0, zorder=POINTS, snap=False)
        ax.add_collection(bars, autolim=False)
        warning = slot.write(box.left, box.top - 0.35 * look.small, "", look.small)
        alarm = theme.warning
        networks = view.run.require_weights("")

        def update(frame: Frame) -> None:
            at = frame.position
            tops = enumerate(heights[at])
            bars.set_verts([np.column_stack([n + _BAR, (low, top, top, low)]) for n, top in tops])
            kind, evidence = gradient_fault(sizes[at], networks[at], view.run.objective)
            wordings = [f"{kind}: {evidence}", kind] if kind else []
            reword(warning, look.fitting(wordings, box.width, look.small), alarm)

        histories = [
            _mount_history(slot, view, part, heights, shades, (low, high)) for part in later
        ]
        return combined([update, *histories])


def _mount_history(
    slot: Slot, view: View, box: Box, heights: Array, shades: list[Color], ends: tuple[int, int]
) -> Update:
    ax = slot.blank_axes("gradients-over-time", box, ticks=True)
    ax.yaxis.set_visible(False)
    ax.set(ylim=ends, autoscale_on=False)
    # A run that diverged is often too short to be seen on the others' clock.
    alike = [view] if "diverged_at" in view.run.settings else view.peers
    epoch_axis(ax, slot, [peer.run for peer in alike])
    for line, shade in zip(heights.T, shades, strict=True):
        ax.plot(view.run.epochs, line, color=shade, linewidth=1.8 * slot.look.unit, zorder=POINTS)
    cursor = empty_line(ax, view.theme.ink, 1.4 * slot.look.unit, LINES)
    return lambda frame: cursor.set_data([frame.epoch] * 2, ends)


def _sizes(view: View) -> Array:
    """(snapshots, layers)."""
    run = view.run
    return view.cached(
        "gradient sizes",
        lambda: np.array([gradient_sizes(n, run.objective) for n in run.require_weights("")]),
    )


def _decades(view: View) -> tuple[int, int]:
    """One scale for all moments and peers."""
    sizes = np.concatenate([_sizes(peer).ravel() for peer in view.peers])
    powers = np.log10(sizes[sizes > 0]) if sizes.any() else np.zeros(1)
    high = math.ceil(min(powers.max(), np.median(powers) + 0.75 * _MOST_DECADES))
    return min(max(math.floor(powers.min() - 0.3), high - _MOST_DECADES), high - 2), high
