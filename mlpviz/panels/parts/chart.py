"""One series of each run over time, with a cursor on the current epoch."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.panels.parts.curves import Curve
from mlpviz.run.metrics import latest
from mlpviz.run.run import Run
from mlpviz.style.slot import LINES, POINTS, UNDERLINE, Slot
from mlpviz.style.ticks import Ticks, round_ticks, spaced_ticks

_LOG_FROM = 15  # Largest over smallest.


class Series(NamedTuple):
    """A curve with its values, which may have gaps."""

    curve: Curve
    values: Array
    epochs: Array


def series_of(curves: Sequence[Curve], metric: str) -> list[Series]:
    """Those of the curves whose run has this metric, or its held-out twin."""
    found = []
    for curve in curves:
        metrics = curve.run.metrics
        if name := metrics.held_out_twin(metric) if curve.is_held_out else metric:
            if curve.name and name != metric and name.startswith("val_"):
                curve = curve._replace(name="validation")
            elif curve.name and metric in metrics.logged and name not in metrics.logged:
                # The user's loss may be another function than the one that mlpviz measures.
                own = f" ({curve.run.measured_loss_name})" if name == "test_loss" else ""
                curve = curve._replace(name=curve.name + own)
            found.append(Series(curve, metrics[name], metrics.epochs))
    return found


def mount_chart(
    slot: Slot, series: Sequence[Series], metric: str, title: str, label: str, with_key: bool = True
) -> Callable[[float], None]:
    look, curves = slot.look, [own.curve for own in series]
    most = max(int(slot.box.height / look.text / 3), 2)
    low, high, up, is_log = _upward_axis(metric, series, most)
    left = up.widest(look) + 0.5 * look.text
    title = f"{title} (log)" if is_log else title
    titled = Slot(slot.figure, slot.box, look, titled=True)
    box = titled.under_title(title, left).box.inset(left, bottom=2.5 * look.small)

    ax = slot.blank_axes(label, box, ticks=True)
    ax.set(yscale="log" if is_log else "linear", ylim=(low, high), autoscale_on=False)
    ax.yaxis.set_minor_locator(NullLocator())
    up.put_on(ax.yaxis, look)
    epoch_axis(ax, slot, [curve.run for curve in curves])
    ax.grid(axis="y", linewidth=max(0.6 * look.unit, 0.6))
    ax.set_axisbelow(True)

    width, dots = 2.4 * look.unit, []
    for curve, values, epochs in series:
        heights = np.maximum(values, low) if is_log else values
        ax.plot(epochs, heights, zorder=POINTS, **curve.style(width))
        dots += ax.plot([], [], "o", color=curve.color, zorder=LINES, clip_on=False)
        dots[-1].set(markeredgecolor=look.theme.background, markersize=11 * look.unit)
    if with_key and len(curves) > 1 and all(curve.name for curve in curves):
        key_width = sum(look.width(curve.name, look.small) + 2.6 * look.small for curve in curves)
        is_beside_title = look.width(title, bold=True) + key_width < box.width
        ax.legend(
            loc="lower right" if is_beside_title else "upper right",
            bbox_to_anchor=(1, 1),
            ncols=len(curves),
            fontsize=look.small,
            borderaxespad=0.1,
            borderpad=0.2,
            handlelength=1.3,
            handletextpad=0.4,
            columnspacing=0.8,
        )
    (cursor,) = ax.plot([], [], color=look.theme.muted, linewidth=1.4 * look.unit, zorder=UNDERLINE)

    def show(epoch: float) -> None:
        cursor.set_data([epoch, epoch], [low, high])
        for dot, (_, values, epochs) in zip(dots, series, strict=True):
            index = int(latest(epochs, epoch))
            dot.set_data([epochs[index]], [np.clip(values[index], low, high)])

    return show


def _upward_axis(
    metric: str, series: Sequence[Series], most: int
) -> tuple[float, float, Ticks, bool]:
    """The lowest and highest value shown, the ticks, and whether the scale is logarithmic."""
    known = [own.values[~np.isnan(own.values)] for own in series]
    low, high = min(float(v.min()) for v in known), max(float(v.max()) for v in known)
    if metric == "accuracy":
        low = min(np.floor(low * 10) / 10, 0.9)
        places = round_ticks(low, 1, most).places
        return low - 0.02, 1.02, Ticks(places, [f"{place:.0%}" for place in places]), False
    if metric == "r2":
        low = float(np.clip(low, -1, 0))
        return low - 0.02, 1.02, round_ticks(low, 1, most), False
    if low < 0:
        margin = 0.04 * (high - low or -low)
        return low - margin, high + margin, round_ticks(low - margin, high + margin, most), False
    if metric == "loss":  # A loss that blows up would flatten all that came before.
        high = min(high, 1000 * max(float(values[0]) for values in known) or high)
    high = high or 1.0
    # A training loss that sinks for ever would flatten the turn of a test loss beside it.
    tested = [v.min() for own, v in zip(series, known, strict=True) if own.curve.is_held_out]
    if high < _LOG_FROM * min(tested, default=low) or not low:
        return -0.02 * high, 1.05 * high, round_ticks(0, 1.05 * high, most), False
    low, high = max(low, high * 1e-8) / 1.3, high * 1.3
    powers = np.arange(np.ceil(np.log10(low)), np.log10(high))
    places = (10 ** powers[:: -(-len(powers) // (most + 1))]).tolist()
    if len(places) < 3 <= most:
        places = [
            p for n in range(-1, 3) for k in (1, 3) if low < (p := k * places[0] * 10**n) < high
        ]
    labels = [words.rounded(place) for place in places]
    return low, high, Ticks(places, labels), True


def epoch_axis(ax: Axes, slot: Slot, runs: Sequence[Run]) -> None:
    """A log scale where most of the fall in loss comes in the first twentieth of the run."""
    look = slot.look
    first = min(run.metrics.epochs[0] for run in runs)
    last = max(max(run.metrics.epochs[-1] for run in runs), first + 1e-9)

    def is_early(run: Run) -> bool:
        loss = run.metrics.measured["loss"]
        mostly_done = np.argmax(loss <= loss[0] + 0.7 * (loss.min() - loss[0]))
        return bool(mostly_done > 0 and run.metrics.epochs[mostly_done] < last / 20)

    is_log = last >= 50 and first >= 0 and any(map(is_early, runs))
    if is_log:
        ax.set_xscale("symlog", linthresh=1, linscale=0.5)
        ax.xaxis.set_minor_locator(NullLocator())
        powers = [10.0**n for n in range(int(np.log10(last)) + 1)]
        fit = max(
            int(ax.bbox.width / (look.width(f"{powers[-1]:,.0f}", look.small) + look.text)), 1
        )
        places = powers[:: -(-len(powers) // fit)]
        across = Ticks(places, [f"{place:,.0f}" for place in places])
    elif len(runs[0].metrics.epochs) == 1 == len({run.epochs[0] for run in runs}):
        first, last, across = first - 1, first + 1, Ticks([first], [words.epoch_text(first)])
    else:
        across = spaced_ticks(first, last, ax.bbox.width, look, whole=last - first >= 2)
    across.put_on(ax.xaxis, look)
    ax.set_xlim(first, last)
    if across.places and np.isclose(across.places[-1], last, rtol=0.04):
        ax.get_xticklabels()[-1].set_horizontalalignment("right")
    unit = runs[0].unit
    ax.set_xlabel(f"{unit} (log scale)" if is_log else unit, fontsize=look.small, labelpad=1)
