"""One series of each run over time, with a cursor on the current epoch."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.panels.parts.axes import empty_line
from mlpviz.panels.parts.chart_axes import chart_axes, chart_box, chart_slot, epoch_axis, most_ticks
from mlpviz.panels.parts.curves import Curve, curve_names
from mlpviz.panels.parts.end_labels import fitting_names, names_width, write_end_labels
from mlpviz.run.metrics import latest
from mlpviz.style.measures import CURVE_WIDTH, HALF_DIGIT
from mlpviz.style.slot import LINES, POINTS, UNDERLINE, Slot
from mlpviz.style.ticks import Ticks, round_ticks

_LOG_FROM = 15  # The largest value over the smallest.
_LARGEST_RISE = 1000  # A loss is cut off at this many times its first value.
_WIDEST_LOG_RANGE = 1e8
_LOG_MARGIN, _MARGIN = 1.3, 0.03  # Around the curves: a factor, and a share of the range.
_MOST_TICKS = 6
_SPREAD_OPACITY = 0.18
_DOT = 4.2  # In line widths.
_SAMPLE, _SAMPLE_GAP = 1.4, 0.35  # A legend's line and the gap after it, in small text sizes.
SCALE_OPTIONS = ("clock_scale", "metric_scale")

Scale = Literal["linear", "log"]


class Scales(NamedTuple):
    """The scales that the user chose for a chart's two axes."""

    clock: Scale | None = None
    values: Scale | None = None


class Series(NamedTuple):
    """A curve with its values, which may have gaps. `spread` has the ends of a band round it."""

    curve: Curve
    values: Array
    epochs: Array
    spread: tuple[Array, Array] | None = None

    @property
    def end(self) -> tuple[float, float]:
        """Its last epoch that has a value, and that value."""
        last = np.flatnonzero(~np.isnan(self.values))[-1]
        return self.epochs[last], self.values[last]


def series_of(curves: Sequence[Curve], metric: str) -> list[Series]:
    """Those of the curves whose run has this metric, or its held-out twin."""
    found = []
    for curve in curves:
        metrics = curve.run.metrics
        if name := metrics.held_out_twin(metric) if curve.is_held_out else metric:
            if name != metric and name.startswith("val_"):
                curve = curve._replace(name="validation")
            elif metric in metrics.logged and name not in metrics.logged:
                # The user's loss may be another function than the one that mlpviz measures.
                own = f" ({curve.run.measured_loss_name})" if name == "test_loss" else ""
                curve = curve._replace(name=curve.name + own)
            found.append(Series(curve, metrics[name], metrics.epochs))
    return found


def mount_chart(
    slot: Slot, series: Sequence[Series], metric: str, title: str, label: str, scales: Scales
) -> Callable[[float], None]:
    """A chart over the epochs of the curves' runs."""

    def across(ax: Axes, slot: Slot) -> None:
        epoch_axis(ax, slot, [own.curve.run for own in series], scales.clock)

    return mount_chart_on(slot, series, metric, (title, ()), label, scales.values, across)[2]


def mount_chart_on(
    slot: Slot,
    series: Sequence[Series],
    metric: str,
    heading: tuple[str, Sequence[str]],
    label: str,
    scale: Scale | None,
    across: Callable[[Axes, Slot], None],
    headroom: float = 0,
    are_joined: bool = True,
) -> tuple[Axes, Slot, Callable[[float], None]]:
    """A chart whose horizontal axis is set up by `across`, and the function that moves its cursor.

    `heading` has the title, and wordings for a note after it. Curves are named at their ends.
    Without room for that, a legend follows the title.
    """
    look, curves, (title, notes) = slot.look, [own.curve for own in series], heading
    slot, width = chart_slot(slot, curves[0].view), max(CURVE_WIDTH * look.unit, 1.4)
    inner = slot.at(slot.box.inset(top=slot.title_height + headroom))
    most = min(most_ticks(look, inner.box.height - 2 * look.small), _MOST_TICKS)
    low, high, up, is_log = _upward_axis(metric, series, most, scale)
    box = chart_box(inner, [*up.labels, ""])
    names = fitting_names(look, box, curve_names(curves)) if len(curves) > 1 or notes else ()
    legend_width = 0 if names else _draw_legend(slot, curves, title, width)
    if is_log:
        notes = [*(f"log scale; {note}" for note in notes), "log scale", "log"]
    slot.at(slot.box.inset(right=legend_width)).under_title(title, notes=notes)

    box = box.inset(right=max(names_width(look, names), _DOT * width / 2))
    ax = chart_axes(slot, label, box, up, (low, high), is_log)
    across(ax, slot)
    for curve, values, epochs, spread in series:
        heights = np.maximum(values, low) if is_log else values
        (line,) = ax.plot(epochs, heights, zorder=POINTS, **curve.style(width))
        if spread or not are_joined:  # Each value was measured by itself, so each has a mark.
            line.set(marker="o", markersize=(2.4 if are_joined else 3.4) * width, markeredgewidth=0)
            line.set_clip_on(not (low <= np.nanmin(heights) <= np.nanmax(heights) <= high))
        if not are_joined:
            line.set_linestyle("none")
        if spread:
            style: dict[str, Any] = {
                "color": curve.color,
                "alpha": _SPREAD_OPACITY,
                "label": f"{curve.name} spread",
            }
            ends = np.clip(spread, low, high)
            if are_joined:
                ax.fill_between(epochs, ends[0], ends[1], linewidth=0, **style)
            else:
                ax.vlines(epochs, ends[0], ends[1], linewidth=5 * width, **style)
    ends = np.clip([own.end for own in series], (-np.inf, low), (np.inf, high))
    write_end_labels(ax, slot, names, ends, [curve.color for curve in curves])
    dots = [_dot(ax, curve, width) for curve in curves]
    cursor = cursor_line(ax, slot)

    def show(epoch: float) -> None:
        cursor.set_data([epoch, epoch], [low, high])
        for dot, own in zip(dots, series, strict=True):
            index = int(latest(own.epochs, epoch))
            dot.set_data([own.epochs[index]], [np.clip(own.values[index], low, high)])

    return ax, slot, show


def cursor_line(ax: Axes, slot: Slot) -> Line2D:
    """The upright line that marks the current epoch."""
    width = max(1.2 * slot.look.unit, 1)
    return empty_line(ax, slot.look.theme.quiet, width, UNDERLINE, label="cursor")


def _dot(ax: Axes, curve: Curve, width: float) -> Line2D:
    """It is hollow for held-out rows, as their points are."""
    background = curve.view.theme.background
    (dot,) = ax.plot([], [], "o", color=curve.color, zorder=LINES, clip_on=False)
    dot.set(markersize=_DOT * width, markeredgecolor=background, markeredgewidth=width / 3)
    if curve.is_held_out:
        dot.set(markerfacecolor=background, markeredgecolor=curve.color)
        dot.set(markersize=0.75 * _DOT * width, markeredgewidth=0.7 * width)
    return dot


def _draw_legend(slot: Slot, curves: Sequence[Curve], title: str, width: float) -> float:
    """Tell held-out curves from the others, at the right of the title. Give the width taken.

    The runs of a comparison are left out, since their headings show their lines.
    """
    look, size = slot.look, slot.look.small
    by_rows = {curve.is_held_out: curve for curve in curves}
    if len(by_rows) < 2:
        return 0
    if len({curve.view for curve in curves}) > 1:
        by_rows = {
            is_held_out: curve._replace(color=look.theme.muted, name=curve.name or "train")
            for is_held_out, curve in by_rows.items()
        }

    def room_for(curve: Curve) -> float:
        return look.width(curve.name, size) + (_SAMPLE + 3 * _SAMPLE_GAP) * size

    shown = [by_rows[False], by_rows[True]]
    if sum(map(room_for, shown)) + look.width(title, bold=True) > slot.box.width:
        shown = [by_rows[True]._replace(name=by_rows[True].name.split()[0])]
    x, baseline = slot.box.right + 2 * _SAMPLE_GAP * size, slot.box.top + look.text
    for curve in reversed(shown):
        x -= room_for(curve)
        ends = [
            slot.fraction(x + along, baseline - HALF_DIGIT * size) for along in (0, _SAMPLE * size)
        ]
        slot.figure.add_artist(Line2D(*zip(*ends, strict=True), **curve.style(width)))
        slot.write(x + (_SAMPLE + _SAMPLE_GAP) * size, baseline, curve.name, size, look.theme.muted)
    return sum(map(room_for, shown))


def _upward_axis(
    metric: str, series: Sequence[Series], most: int, scale: Scale | None
) -> tuple[float, float, Ticks, bool]:
    """The lowest and highest value shown, the ticks, and whether the scale is logarithmic."""
    drawn = [np.concatenate([own.values, *(own.spread or ())]) for own in series]
    known = [values[~np.isnan(values)] for values in drawn]
    low, high = min(float(v.min()) for v in known), max(float(v.max()) for v in known)
    if scale == "log":
        if low < 0 or not high:
            raise MlpvizError(
                f"A logarithmic scale needs values above 0, and {metric} goes down to "
                f"{words.short(low)}. Remove {option('metric_scale')}."
            )
        return _log_axis(min(float(v[v > 0].min(initial=high)) for v in known), high, most)
    if metric.endswith("accuracy") and 0 <= low <= high <= 1:
        low = min(np.floor(low * 10) / 10, 0.9)
        places = round_ticks(low, 1, most).places
        ticks = Ticks(places, [f"{place:.0%}" for place in places])
        return *_with_margin(low, 1), ticks, False
    if metric == "r2" and high <= 1:
        low = float(np.clip(low, -1, 0))
        return *_with_margin(low, 1), round_ticks(low, 1, most), False
    if low < 0:
        low, high = _with_margin(low, high if high > low else 0)
        return low, high, round_ticks(low, high, most), False
    if metric == "loss":  # A loss that blows up would flatten all that came before.
        high = min(high, _LARGEST_RISE * max(float(values[0]) for values in known) or high)
    high = high or 1.0
    # If the training loss keeps falling, a log scale would hide where the test loss rises.
    tested = [v.min() for own, v in zip(series, known, strict=True) if own.curve.is_held_out]
    is_rising_share = metric != "loss" and high <= 1 and known[0][-1] > known[0][0]
    if scale or is_rising_share or high < _LOG_FROM * min(tested, default=low) or not low:
        low, high = _with_margin(0, high)
        return low, high, round_ticks(0, high, most), False
    return _log_axis(low, high, most)


def _log_axis(low: float, high: float, most: int) -> tuple[float, float, Ticks, bool]:
    low, high = max(low, high / _WIDEST_LOG_RANGE) / _LOG_MARGIN, high * _LOG_MARGIN
    return low, high, _log_ticks(low, high, most), True


def _with_margin(low: float, high: float) -> tuple[float, float]:
    return low - _MARGIN * (high - low), high + _MARGIN * (high - low)


def _log_ticks(low: float, high: float, most: int) -> Ticks:
    """Powers of ten. Where those are few, three times each is marked too."""
    powers = np.arange(np.ceil(np.log10(low)), np.log10(high))
    if not len(powers):
        return round_ticks(low, high, most)
    places = (10 ** powers[:: -(-len(powers) // (most + 1))]).tolist()
    if len(powers) < 3 and 2 * np.log10(high / low) <= most + 1:
        candidates = (factor * places[0] * 10.0**n for n in range(-1, 3) for factor in (1, 3))
        places = [place for place in candidates if low < place < high]
    return Ticks(places, [words.rounded(place) for place in places])
