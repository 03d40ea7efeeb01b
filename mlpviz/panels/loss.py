"""Loss and accuracy over the whole run, with a cursor on the current epoch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.ticker import NullLocator

from mlpviz.look.color import Color
from mlpviz.look.slot import LINES, POINTS, UNDERLINE, Slot
from mlpviz.panels.loss_axes import epoch_axis, upward_axis
from mlpviz.panels.panel import Standard, Update, together
from mlpviz.panels.view import View
from mlpviz.run.pacing import latest
from mlpviz.run.run import Run

_RUN_COLORS = (2, 4, 7, 6, 8, 5, 9, 3, 0)  # Places in the palette, the most unlike first.
_TEST_DASHES = (3, 1.6)
_PRINT_DASHES = ((), (3, 1.5), (1, 1.2))


class Curve(NamedTuple):
    """One run's line in each chart: `prefix` is "" for its training metrics, or "test_"."""

    run: Run
    prefix: str
    color: Color
    name: str = ""
    dashes: tuple[float, ...] = ()  # In line widths.

    def style(self, width: float) -> dict[str, Any]:
        dashes = {"dashes": [length * width for length in self.dashes]} if self.dashes else {}
        return {"color": self.color, "linewidth": width, "label": self.name, **dashes}


@dataclass(frozen=True)
class Loss(Standard):
    name = "loss"

    def mount(self, slot: Slot, view: View) -> Update:
        curves = [Curve(view.run, "", view.theme.ink, "train")]
        if view.data.test:
            curves.append(Curve(view.run, "test_", view.theme.muted, "test", _TEST_DASHES))
        show = mount_charts(slot, curves)
        return lambda frame: show(frame.epoch)


def run_curves(runs: Sequence[Run], view: View) -> list[Curve]:
    """One curve for each run in colours unlike the classes', then their test curves if few."""
    if view.theme.name == "print":
        greys = [(0.3 * (index // 3),) * 3 for index in range(len(runs))]
        return [Curve(run, "", greys[i], "", _PRINT_DASHES[i % 3]) for i, run in enumerate(runs)]
    palette = view.theme.swatches(10)
    swatches = [palette[k] for k in sorted(_RUN_COLORS, key=lambda k: k < len(view.swatches))]
    curves = [Curve(run, "", swatch.color) for run, swatch in zip(runs, swatches, strict=False)]
    tested = [curve for curve in curves if curve.run.data.test and len(runs) <= 4]
    return curves + [curve._replace(prefix="test_", dashes=_TEST_DASHES) for curve in tested]


def mount_charts(slot: Slot, curves: Sequence[Curve]) -> Callable[[float], None]:
    """Loss, then accuracy beside or below it if there is room. Gives a function of the epoch."""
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
    return together(shows)


def _mount_chart(slot: Slot, curves: Sequence[Curve], metric: str) -> Callable[[float], None]:
    look = slot.look
    series = [(c.run.metrics.epochs, c.run.metrics[c.prefix + metric]) for c in curves]
    most = max(int(slot.box.height / look.text / 3), 2)
    tested = [values for curve, (_, values) in zip(curves, series, strict=True) if curve.prefix]
    low, high, up, is_log = upward_axis(metric, [values for _, values in series], most, tested)
    left = up.widest(look) + 0.5 * look.text
    title = {"loss": "Loss", "accuracy": "Accuracy", "r2": "R²"}[metric]
    title += " (log)" * is_log
    named = [curve for curve in curves if curve.name and metric == "loss" and len(curves) > 1]
    box = slot.under_title(title, left).box.inset(left, bottom=2.5 * look.small)

    ax = slot.blank_axes("accuracy" if metric == "r2" else metric, box, ticks=True)
    ax.set(yscale="log" if is_log else "linear", ylim=(low, high), autoscale_on=False)
    ax.yaxis.set_minor_locator(NullLocator())
    up.put_on(ax.yaxis, look)
    epoch_axis(ax, slot, [curve.run for curve in curves])
    ax.grid(axis="y", linewidth=max(0.6 * look.unit, 0.6))
    ax.set_axisbelow(True)

    width, dots = 2.4 * look.unit, []
    for curve, (epochs, values) in zip(curves, series, strict=True):
        style = curve.style(width)
        ax.plot(epochs, np.maximum(values, low) if is_log else values, zorder=POINTS, **style)
        dot: dict[str, Any] = {
            "markeredgecolor": look.theme.background,
            "markersize": 11 * look.unit,
        }
        dots.append(ax.plot([], [], "o", color=curve.color, zorder=LINES, clip_on=False, **dot)[0])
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
