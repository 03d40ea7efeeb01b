"""The axes of a chart: no frame, quiet grid lines, and the horizontal axis named by its ticks."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, option
from mlpviz.panels.view import View
from mlpviz.run.run import Run
from mlpviz.style.look import Look
from mlpviz.style.measures import GRID_OPACITY, LINE_HEIGHT
from mlpviz.style.slot import Box, Slot
from mlpviz.style.ticks import Ticks, spaced_ticks

_TICK_ROW = 1.4  # From the chart down to the baseline of its ticks, in small text sizes.
_GAP = 0.5  # Between words and the chart, in small text sizes, as is the next.
_TICK_PITCH = 2.4  # The least distance between two grid lines.
_EARLY_FALL, _EARLY_TIME = 0.7, 1 / 20  # A share of the loss's fall, and a share of the run.
_SHORTEST_LOG_TIME = 50
_TICKS_FROM = 5  # The least height of a slot, in text sizes.


def chart_slot(slot: Slot, view: View) -> Slot:
    """A chart always has a title, and it keeps its ticks unless they are hidden or fill it."""
    is_low = slot.box.height < _TICKS_FROM * slot.look.text
    return replace(slot, titled=True, bare=is_low or not view.shows("axes"))


def most_ticks(look: Look, height: float) -> int:
    return max(int(height / look.small / _TICK_PITCH), 2)


def chart_box(slot: Slot, words_on_left: Sequence[str]) -> Box:
    """The slot without the room for its ticks."""
    look, gap = slot.look, _GAP * slot.look.small
    if slot.bare:
        return slot.box.inset(top=gap, bottom=gap)
    left = max(look.width(text, look.small) for text in words_on_left) + gap
    return slot.box.inset(left, gap, bottom=_TICK_ROW * look.small + gap / 2)


def chart_axes(
    slot: Slot, label: str, box: Box, up: Ticks, ends: Sequence[float], is_log: bool = False
) -> Axes:
    """Axes in the box, with a grid line at each tick of the upward axis."""
    look = slot.look
    ax = slot.blank_axes(label, box, ticks=not slot.bare)
    ax.spines[:].set_visible(False)
    ax.set(yscale="log" if is_log else "linear", ylim=ends, autoscale_on=False, axisbelow=True)
    ax.yaxis.set_minor_locator(NullLocator())
    ax.tick_params(axis="y", pad=_GAP * look.small)
    heights = ax.transData.transform(np.outer(up.places, (0, 1)))[:, 1]
    stride = math.ceil(LINE_HEIGHT * look.small / np.abs(np.diff(heights)).min(initial=box.height))
    Ticks(up.places[::stride], up.labels[::stride]).put_on(ax.yaxis, look)
    ax.grid(axis="y", linewidth=max(round(look.unit), 1), alpha=GRID_OPACITY)
    return ax


def put_ticks_below(ax: Axes, slot: Slot, ticks: Ticks, name: str) -> None:
    """The name starts the row of ticks. Ticks that would touch it or leave the slot are dropped."""
    look, (_, height) = slot.look, slot.figure.bbox.size
    if slot.bare:
        return
    baseline = height - ax.bbox.y0 + round(_TICK_ROW * look.small)
    slot.write(slot.box.left, baseline, name, look.small, look.theme.muted)
    first = slot.box.left + look.width(name, look.small) + _GAP * look.small / 2
    kept = []
    for place, label in zip(ticks.places, ticks.labels, strict=True):
        x, half = ax.transData.transform((place, 1))[0], look.width(label, look.small) / 2
        if x - half >= first:
            kept.append((place, label, "center" if x + half <= slot.box.right else "right"))
    ax.tick_params(axis="x", pad=round(_TICK_ROW * look.small))
    Ticks([place for place, *_ in kept], [label for _, label, _ in kept]).put_on(ax.xaxis, look)
    for text, (*_, align) in zip(ax.get_xticklabels(), kept, strict=True):
        text.set(horizontalalignment=align, verticalalignment="baseline")


def power_ticks(low: int, high: int, most: int) -> Ticks:
    """For an axis that counts powers of ten, labelled with the numbers themselves."""
    stride = -(-(high - low) // most)
    powers = [power for power in range(low, high + 1) if power % stride == 0]
    powers = powers if len(powers) > 1 else [low, high]  # One tick alone gives no scale.
    return Ticks([*powers], [words.rounded(10.0**power) for power in powers])


def epoch_axis(ax: Axes, slot: Slot, runs: Sequence[Run], scale: str | None) -> None:
    """By default, the scale is logarithmic where most of the fall in loss comes early in a run."""
    look, unit = slot.look, runs[0].unit
    times = np.concatenate([run.metrics.epochs for run in runs])
    first, last = times.min(), max(times.max(), times.min() + 1e-9)

    def falls_early(run: Run) -> bool:
        loss = run.metrics.measured.get("loss", np.zeros(1))
        mostly_done = np.argmax(loss <= loss[0] + _EARLY_FALL * (loss.min() - loss[0]))
        return bool(mostly_done > 0 and run.metrics.epochs[mostly_done] < _EARLY_TIME * last)

    if scale == "log" and (first < 0 or not times.any()):
        raise MlpvizError(
            f"A logarithmic time axis needs values above 0. Remove {option('clock_scale')}."
        )
    is_long = last >= _SHORTEST_LOG_TIME and first >= 0
    if scale == "log" or (not scale and is_long and any(map(falls_early, runs))):
        # Up to the lowest power the scale is linear, so that 0 has a place.
        lowest = math.floor(math.log10(times[times > 0].min())) if scale else 0
        ax.set_xscale("symlog", linthresh=10.0**lowest, linscale=0.5)
        ax.xaxis.set_minor_locator(NullLocator())
        powers = [10.0**n for n in range(lowest, math.floor(math.log10(last)) + 1)]
        pitch = look.width(words.epoch_text(powers[-1]), look.small) + look.text
        powers = [power for power in powers if power >= first] or [first]
        places = powers[:: len(powers) // -max(int(ax.bbox.width / pitch), 1)][::-1]
        across, unit = Ticks(places, [*map(words.epoch_text, places)]), f"{unit} (log)"
    elif len(runs[0].metrics.epochs) == 1 == len({run.epochs[0] for run in runs}):
        first, last, across = first - 1, first + 1, Ticks([first], [words.epoch_text(first)])
    else:
        across = spaced_ticks(first, last, ax.bbox.width, look, whole=last - first >= 2)
    ax.set_xlim((first, last)[:: runs[0].clock.direction])
    put_ticks_below(ax, slot, across, unit)
