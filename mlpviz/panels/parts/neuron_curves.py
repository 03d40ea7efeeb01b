"""For one feature: curves in small tiles that share a scale."""

from collections.abc import Callable, Iterable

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
from mlpviz.style.look import SMALLEST_TEXT
from mlpviz.style.slot import FIELD, LINES, UNDERLINE, Box, Slot
from mlpviz.style.ticks import round_ticks


def mount_neuron_curve(
    ax: Axes, slot: Slot, view: View, neuron: NeuronIndex, is_first: bool
) -> Update:
    """A neuron of the last layer is drawn times its weight, as the network adds it."""
    layer, unit = neuron

    def curves(frame: Frame) -> tuple[Array, Array]:
        x, values = frame.curves(layer)
        is_weighted = frame.snapshot.network and layer == len(view.final.hidden) - 1
        return x, values * score_weights(frame.network)[0] if is_weighted else values

    frames = map(view.frame, view.sample_positions(40))
    ends = view.cached(("curves", layer), lambda: shared_ends(curves(f)[1] for f in frames))
    show = mount_signed_curve(
        ax, slot, view, ends, list(map(view.theme.tint, view.targets.sign_colors)), is_first
    )

    def update(frame: Frame) -> None:
        x, values = curves(frame)
        show(x, values[:, unit])

    return update


def shared_ends(curves: Iterable[Array]) -> tuple[float, float]:
    """Limits that hold all of these values, and zero."""
    extremes = np.nan_to_num([0, *(end for y in curves for end in (y.min(), y.max()))])
    margin = 0.07 * np.ptp(extremes) or 1
    return float(extremes.min() - margin), float(extremes.max() + margin)


def beside_ticks(slot: Slot) -> Box:
    """The slot's box, less any room that the ticks of its first tiles need."""
    return slot.box.inset(
        max(slot.look.width("−0.0", slot.look.small) + 0.4 * slot.look.small - slot.margin, 0)
    )


def mount_signed_curve(
    ax: Axes, slot: Slot, view: View, ends: tuple[float, float], tints: list[Color], is_first: bool
) -> Callable[[Array, Array], None]:
    """A curve that is filled down or up to zero. The first of a row has the ticks' labels."""
    look, theme, box = slot.look, view.theme, ax.bbox
    size = min(look.small, max(box.height / 6, SMALLEST_TEXT))
    ticks = round_ticks(*ends, min(int(box.height / size / 1.5), 5))
    if len(ticks.places) < 2:
        ticks = round_ticks(*ends, 5)
    ax.set_ylim(ends)
    ax.hlines(
        ticks.places, *ax.get_xlim(), color=(*theme.rule, 0.6), linewidth=0.8, zorder=FIELD - 1
    )
    ax.axhline(0, color=theme.muted, linewidth=max(0.8 * look.unit, 0.7), zorder=UNDERLINE)
    last = -np.inf
    for place, label in zip(ticks.places, ticks.labels, strict=True) if is_first else ():
        middle = float(np.interp(place, ends, (box.y0, box.y1)))
        if middle - last > size and look.width(label, size) < box.x0 - 0.3 * size:
            baseline, last = slot.figure.bbox.height - middle + 0.36 * size, middle
            slot.write(
                box.x0 - 0.3 * size, baseline, label, size, theme.muted, align="right", ax=ax
            )
    fills = [Fill(ax), Fill(ax)]
    line = empty_line(ax, theme.ink, min(2.6 * look.unit, max(box.height / 45, 1)), LINES)

    def show(x: Array, y: Array) -> None:
        line.set_data(x, y)
        for fill, side, tint in zip(fills, (np.minimum, np.maximum), tints, strict=True):
            outline = np.column_stack([np.r_[x[0], x, x[-1]], np.r_[0, side(y, 0), 0]])
            fill.show(inside_of(outline), tint)

    return show
