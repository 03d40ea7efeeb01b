"""The foot of a figure: the clock, and a small loss curve that is also the progress bar."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.panels.parts.axes import empty_line, limited_axes
from mlpviz.style import color
from mlpviz.style.slot import FIELD, LINES, POINTS, Box, Slot, reword

_CURVE_HEIGHT, _PLAIN_HEIGHT = 2.35, 1.5  # Of the whole foot, in text sizes, as are the next three.
_ABOVE = 0.7
_GAP = 1.3
_SHORTEST_BAR = 4


class Progress(NamedTuple):
    """How far a film has come. `times`, `clocks` and `losses` have one entry for each frame.

    `curve` has the times and the values of the loss. Without it, the bar is a plain line.
    """

    times: Sequence[float]
    clocks: Sequence[str]
    losses: Sequence[str] = ()
    curve: tuple[Array, Array] | None = None


def mount_progress(slot: Slot, progress: Progress) -> tuple[float, Callable[[int], None]]:
    """Draw it along the bottom of the slot, and give its height and the function that moves it."""
    look, box, muted = slot.look, slot.box, slot.look.theme.muted
    size, gap = max(round(0.9 * look.text), look.smallest), _GAP * look.text
    left, right = (
        max((look.width(text, size) + gap for text in set(texts)), default=0)
        for texts in (progress.clocks, progress.losses)
    )
    if left + right + _SHORTEST_BAR * look.text > box.width:
        right = 0
    clock = slot.write(box.left, box.bottom, "", size, muted)
    loss = slot.write(box.right, box.bottom, "", size, muted, align="right") if right else None
    height = (_PLAIN_HEIGHT if progress.curve is None else _CURVE_HEIGHT) * look.text
    bar = Box(box.left, box.bottom - height, box.width, height)
    bar = bar.inset(left, _ABOVE * look.text, right or 0.2 * look.text, 0.1 * size)
    has_bar = progress.times[0] < progress.times[-1] and bar.width >= _SHORTEST_BAR * look.text
    move_bar = _mount_bar(slot.at(bar), progress) if has_bar else None

    def show(position: int) -> None:
        reword(clock, progress.clocks[position])
        if loss:
            reword(loss, progress.losses[position])
        if move_bar:
            move_bar(progress.times[position])

    return height, show


def _mount_bar(slot: Slot, progress: Progress) -> Callable[[float], None]:
    """The whole curve is pale. The part that has been reached is dark, and ends in a dot."""
    look, theme, ends = slot.look, slot.look.theme, (progress.times[0], progress.times[-1])
    x, y = np.array(ends, float), np.full(2, 0.3)
    ax = limited_axes(slot, "progress", slot.box, (*ends, 0, 1))
    ax.set_axis_off()
    if progress.curve is not None:
        x, y = _heights(*progress.curve, ends, round(slot.box.width / 2))
        shade = color.mix(theme.background, theme.rule, 0.45)
        ax.fill(np.r_[x[0], x, x[-1]], np.r_[0, y, 0], color=shade, linewidth=0, zorder=FIELD)
    width = max((2.6 if progress.curve is None else 1.7) * look.unit, 1)
    empty_line(ax, theme.rule, width, FIELD, clip_on=False).set_data(x, y)
    reached = empty_line(ax, theme.muted, width, POINTS, clip_on=False, label="reached")
    (dot,) = ax.plot([], [], "o", color=theme.ink, zorder=LINES, clip_on=False, markeredgewidth=0)
    dot.set_markersize(max(9 * look.unit, 5))

    def move(time: float) -> None:
        count, height = int(np.searchsorted(x, time)), np.interp(time, x, y)
        reached.set_data(np.append(x[:count], time), np.append(y[:count], height))
        dot.set_data([time], [height])

    return move


def _heights(
    times: Array, losses: Array, ends: tuple[float, float], most: int
) -> tuple[Array, Array]:
    """The curve between the film's ends, from 0 to its highest value, in at most `most` places."""
    is_known = np.isfinite(losses)
    times, losses = times[is_known], losses[is_known]
    x = np.union1d(times[(ends[0] < times) & (times < ends[1])], ends)
    x = x if len(x) <= most else np.linspace(*ends, most)
    y = np.interp(x, times, losses) if len(times) else np.zeros(len(x))
    y -= min(y.min(), 0)
    return x, y / (y.max() or 1)
