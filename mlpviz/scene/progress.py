"""The foot of a figure: the clock, and a small loss curve that is also the progress bar."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from mlpviz.base.arrays import Array
from mlpviz.style import color
from mlpviz.style.slot import Box, Slot, reword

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
    look, theme, box = slot.look, slot.look.theme, slot.box
    ends = progress.times[0], progress.times[-1]
    times, heights = np.array(ends, float), np.full(2, 0.3)
    if progress.curve is not None:
        times, heights = _heights(*progress.curve, ends, round(box.width / 2))
    (left, bottom), (right, top) = (
        slot.fraction(box.left, box.bottom),
        slot.fraction(box.right, box.top),
    )
    x, y = np.interp(times, ends, (left, right)), bottom + heights * (top - bottom)
    if progress.curve is not None:
        corners = np.column_stack([np.r_[left, x, right], np.r_[bottom, y, bottom]])
        shade = color.mix(theme.background, theme.rule, 0.45)
        slot.figure.add_artist(Polygon(corners, color=shade, linewidth=0))
    width = max((2.6 if progress.curve is None else 1.7) * look.unit, 1)
    whole = Line2D(x, y, color=theme.rule, linewidth=width)
    reached = Line2D([], [], color=theme.muted, linewidth=width, label="progress")
    dot = Line2D([], [], marker="o", color=theme.ink, markersize=max(8 * look.unit, 4))
    for line in (whole, reached, dot):
        slot.figure.add_artist(line).set_snap(False)

    def move(time: float) -> None:
        count = int(np.searchsorted(times, time))
        across, up = np.interp(time, times, x), np.interp(time, times, y)
        reached.set_data(np.append(x[:count], across), np.append(y[:count], up))
        dot.set_data([across], [up])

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
