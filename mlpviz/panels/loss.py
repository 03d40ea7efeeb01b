"""Loss and accuracy over the whole run, with a cursor on the current epoch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.curves import TEST_DASHES, Curve
from mlpviz.panels.view import View
from mlpviz.run.metrics import latest
from mlpviz.run.run import Run
from mlpviz.style.slot import LINES, POINTS, UNDERLINE, Slot
from mlpviz.style.ticks import Ticks, round_ticks, spaced_ticks

_LOG_FROM = 15  # Largest over smallest.


@dataclass(frozen=True)
class Loss(BasePanel):
    """Loss and accuracy over the run, with a cursor on the current epoch."""

    name, alt, shape = "loss", "the loss over time", "strip"
    joins_runs = True

    def mount(self, slot: Slot, view: View) -> Update:
        curves = [Curve(view.run, "", view.theme.ink, "train")]
        if view.data.test:
            curves.append(Curve(view.run, "test_", view.theme.muted, "test", TEST_DASHES))
        show = self.mount_runs(slot, curves)
        return lambda frame: show(frame.epoch)

    def mount_runs(self, slot: Slot, curves: Sequence[Curve]) -> Callable[[float], None]:
        """Loss, then accuracy beside or below it if there is room."""
        box, text = slot.box, slot.look.text
        second = {"r2" if curve.run.data.is_regression else "accuracy" for curve in curves}
        boxes = [box]
        if len(second) == 1 and box.width > max(26 * text, 1.3 * box.height):
            boxes = box.columns([1, 1], 1.2 * text)
        elif len(second) == 1 and box.height > 16 * text:
            boxes = box.rows([1, 1], 0.6 * text)
        shows = [
            _mount_chart(Slot(slot.figure, part, slot.look, titled=True), curves, metric)
            for part, metric in zip(boxes, ["loss", *second], strict=False)
        ]
        return combined(shows)


def _mount_chart(slot: Slot, curves: Sequence[Curve], metric: str) -> Callable[[float], None]:
    look = slot.look
    series = [(c.run.metrics.epochs, c.run.metrics[c.prefix + metric]) for c in curves]
    most = max(int(slot.box.height / look.text / 3), 2)
    tested = [values for curve, (_, values) in zip(curves, series, strict=True) if curve.prefix]
    low, high, up, is_log = _upward_axis(metric, [values for _, values in series], most, tested)
    left = up.widest(look) + 0.5 * look.text
    title = {"loss": "Loss", "accuracy": "Accuracy", "r2": "R²"}[metric]
    title = f"{title} (log)" if is_log else title
    named = [curve for curve in curves if curve.name and metric == "loss" and len(curves) > 1]
    box = slot.under_title(title, left).box.inset(left, bottom=2.5 * look.small)

    ax = slot.blank_axes("accuracy" if metric == "r2" else metric, box, ticks=True)
    ax.set(yscale="log" if is_log else "linear", ylim=(low, high), autoscale_on=False)
    ax.yaxis.set_minor_locator(NullLocator())
    up.put_on(ax.yaxis, look)
    _epoch_axis(ax, slot, [curve.run for curve in curves])
    ax.grid(axis="y", linewidth=max(0.6 * look.unit, 0.6))
    ax.set_axisbelow(True)

    width, dots = 2.4 * look.unit, []
    for curve, (epochs, values) in zip(curves, series, strict=True):
        style = curve.style(width)
        ax.plot(epochs, np.maximum(values, low) if is_log else values, zorder=POINTS, **style)
        dots += ax.plot([], [], "o", color=curve.color, zorder=LINES, clip_on=False)
        dots[-1].set(markeredgecolor=look.theme.background, markersize=11 * look.unit)
    if named:
        ax.legend(
            loc="lower right",
            bbox_to_anchor=(1, 1),
            ncols=len(named),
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
        for dot, (epochs, values) in zip(dots, series, strict=True):
            index = int(latest(epochs, epoch))
            dot.set_data([epochs[index]], [np.clip(values[index], low, high)])

    return show


def _upward_axis(
    metric: str, series: list[Array], most: int, tested: list[Array]
) -> tuple[float, float, Ticks, bool]:
    """The lowest and highest value shown, the ticks, and whether the scale is logarithmic."""
    low, high = min(float(v.min()) for v in series), max(float(v.max()) for v in series)
    if metric == "accuracy":
        low = min(np.floor(low * 10) / 10, 0.9)
        places = round_ticks(low, 1, most).places
        return low - 0.02, 1.02, Ticks(places, [f"{place:.0%}" for place in places]), False
    if metric == "r2":
        low = float(np.clip(low, -1, 0))
        return low - 0.02, 1.02, round_ticks(low, 1, most), False
    high = min(high, 1000 * max(float(values[0]) for values in series)) or 1.0
    # A training loss that sinks for ever would flatten the turn of a test loss beside it.
    if high < _LOG_FROM * min((values.min() for values in tested), default=low) or not low:
        return -0.02 * high, 1.05 * high, round_ticks(0, 1.05 * high, most), False
    low, high = max(low, high * 1e-8) / 1.3, high * 1.3
    powers = np.arange(np.ceil(np.log10(low)), np.log10(high))
    places = (10 ** powers[:: -(-len(powers) // (most + 1))]).tolist()
    if len(places) < 3 <= most:
        places = [
            p for n in range(-1, 3) for k in (1, 3) if low < (p := k * places[0] * 10**n) < high
        ]
    labels = [f"{p:g}" if 1e-3 <= p < 1e4 else words.short(p).replace(".0e", "e") for p in places]
    return low, high, Ticks(places, labels), True


def _epoch_axis(ax: Axes, slot: Slot, runs: Sequence[Run]) -> None:
    """A log scale where most of the fall in loss comes in the first twentieth of the run."""
    look = slot.look
    first = min(run.metrics.epochs[0] for run in runs)
    last = max(max(run.metrics.epochs[-1] for run in runs), first + 1e-9)

    def is_early(run: Run) -> bool:
        loss = run.metrics["loss"]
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
    ax.set_xlabel("epoch (log scale)" if is_log else "epoch", fontsize=look.small, labelpad=1)
