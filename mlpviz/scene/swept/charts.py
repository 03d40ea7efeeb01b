"""Charts of a sweep's scores against its setting, with the spread over the seeds."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.panels import View
from mlpviz.panels.base import combined
from mlpviz.panels.parts.chart import Scale, Series, cursor_line, mount_chart_on
from mlpviz.panels.parts.chart_axes import put_ticks_below
from mlpviz.panels.parts.curves import TEST_DASHES, Curve
from mlpviz.run.swept import SweptSetting, has_even_ratios
from mlpviz.scene.composition import Show
from mlpviz.scene.swept.shown_values import ShownValue, short_labels
from mlpviz.style import color
from mlpviz.style.slot import LINES, Slot, reword
from mlpviz.style.ticks import Ticks

TWO_CHARTS_FROM = 16  # The height for two charts, in text sizes, as are the next two.
_GAP = 0.7
_TICK_GAP = 0.9
_ENOUGH_TICKS = 4  # With this many, values of three digits get none.
_WIDEST_TICK = "0.0000"
_TEST_COLOR = 1  # Among the colours of runs. The first is too close to the grey of training.
_SCORE_LIFT = 0.65  # In small text sizes. It clears a cross or a curve's name at the chart's top.
_ZERO_GAP = 0.12  # On a logarithmic axis, 0 stands apart by this share of the other values' range.


class _Chart(NamedTuple):
    """One score. The value of the last of its `series` is written above the cursor."""

    key: str
    title: str
    series: list[Series]
    text: Callable[[float], str]
    notes: Sequence[str]


class SettingCharts:
    """The loss against the setting. Under it is the accuracy, or the variance of an overlay."""

    def __init__(self, swept: SweptSetting, shown: Sequence[ShownValue], view: View) -> None:
        self._swept, self._shown, self._view = swept, shown, view
        self._places, self._is_log = _places(swept, view.picture.clock_scale)
        runs, score = [own.run for own in shown], view.task.score
        self._charts = []
        # Losses of different kinds cannot be compared.
        if len({run.settings.get("loss") for run in runs}) == 1:
            loss = str(runs[0].settings.get("loss"))
            name = {"squared": "mean squared error", "mistakes": "error rate"}.get(loss, "loss")
            self._charts.append(self._scores("loss", name, words.short))
        if view.targets.has_mistakes or not self._charts:  # R² only mirrors the squared error.
            self._charts.append(self._scores(score.key, score.name, score.figure_text))
        self.lead = self._charts[0]
        if view.picture.overlay:
            self._charts[1:] = [self._variance()]

    @property
    def is_empty(self) -> bool:
        return not any(chart.series for chart in self._charts)

    def mount(self, slot: Slot, marked: Sequence[int] = ()) -> Show:
        """`marked` are the positions that get a line in place of the cursor."""
        charts = [chart for chart in self._charts if chart.series]
        charts = charts[: 2 if slot.box.height >= TWO_CHARTS_FROM * slot.look.text else 1]
        look, shows, edges = slot.look, [], None
        room = slot.box.inset(bottom=look.small)  # For the setting's name.
        boxes = room.rows([1] * len(charts), _GAP * look.text) if charts else []
        for box, chart in zip(boxes, charts, strict=True):
            is_last = chart is charts[-1]
            # Only the lowest chart has ticks, so the one above it takes their room.
            box = box if is_last else box.inset(bottom=-look.small)
            chart = chart if edges is None or chart.key == "variance" else chart._replace(notes=())
            ax, show = self._mount(slot.at(box), chart, marked, is_last, edges)
            shows.append(show)
            edges = ax.bbox.x0, ax.bbox.x1
        return combined(shows)

    def _scores(self, key: str, name: str, text: Callable[[float], str]) -> _Chart:
        view, theme = self._view, self._view.theme
        is_print = theme.name == "print"
        shade = theme.run_colors(_TEST_COLOR + 1, view.swatches)[_TEST_COLOR]
        curves = {
            key: Curve(view, False, theme.plain, "training"),
            f"test_{key}": Curve(view, True, shade, "test", TEST_DASHES if is_print else ()),
        }
        series = []
        for own, curve in curves.items():
            low, median, high = self._swept.quartiles(own)
            if not np.isnan(median).all():
                series.append(Series(curve, median, self._places, (low, high)))
        if view.picture.overlay and series:
            rows = series[-1].curve
            curve = Curve(view, rows.is_held_out, theme.ink, "ensemble", TEST_DASHES)
            series[-1:-1] = self._drawn(curve, f"test_{key}" if rows.is_held_out else key)
        counts = sorted({len(value.readings) for value in self._swept.values} - {0}) or [0]
        seeds = words.count(counts[-1], "seed")
        seeds = f"{counts[0]} to {seeds}" if counts[1:] else seeds
        notes = [f"median and middle half of {seeds}", f"median of {seeds}", "median"]
        title = name[0].upper() + name[1:]
        return _Chart(key, title, series, text, notes if counts[-1] > 1 else ["one seed"])

    def _variance(self) -> _Chart:
        rows = "test" if self._shown[0].run.data.test else "training"
        series = self._drawn(Curve(self._view, False, self._view.theme.ink, "variance"), "variance")
        notes = [f"of the seeds' answers, on the {rows} rows", f"on {rows} rows"]
        return _Chart("variance", "Variance", series, words.short, notes)

    def _drawn(self, curve: Curve, key: str) -> list[Series]:
        """A score of what the frames show, if any of them has it."""
        values = np.array([own.scores.get(key, np.nan) for own in self._shown])
        return [] if np.isnan(values).all() else [Series(curve, values, self._places)]

    def _mount(
        self,
        slot: Slot,
        chart: _Chart,
        marked: Sequence[int],
        is_last: bool,
        edges: tuple[float, float] | None,
    ) -> tuple[Axes, Show]:
        """`edges` are the left and the right of the chart above, with which this one lines up."""
        look, theme, places = slot.look, slot.look.theme, self._places
        is_scored = self._view.shows("score") and not marked

        def across(ax: Axes, slot: Slot) -> None:
            least = slot.box.left + (0 if slot.bare else look.width(_WIDEST_TICK, look.small))
            left, right = np.divide(
                edges or (max(ax.bbox.x0, least), ax.bbox.x1), slot.figure.bbox.width
            )
            ax.set_position((left, ax.get_position().y0, right - left, ax.get_position().height))
            margin = 0 if self._swept.is_numeric and len(places) > 1 else 0.5
            ax.set_xlim(places[0] - margin, places[-1] + margin)
            put_ticks_below(ax, slot, self._ticks(ax, slot) if is_last else Ticks([], []), "")

        scale = cast(Scale | None, self._view.picture.metric_scale if chart.key == "loss" else None)
        ax, slot, move = mount_chart_on(
            slot,
            chart.series,
            chart.key,
            (chart.title, chart.notes),
            f"swept-{chart.key}",
            scale,
            across,
            headroom=(_SCORE_LIFT + 0.45) * look.small if is_scored else 0,
            are_joined=self._swept.is_numeric,
        )
        self._mark_divergence(ax, slot, is_low_bad=chart.key == self._view.task.score.key)
        if is_last and not slot.bare:
            name = self._swept.clock.name + (" (log scale)" if self._is_log else "")
            place = (ax.bbox.x0 + ax.bbox.x1) / 2, slot.box.bottom + 0.95 * look.small
            slot.write(*place, name, look.small, theme.muted, align="center")
        for position in marked:
            cursor_line(ax, slot).set_data([places[position]] * 2, ax.get_ylim())
        if not is_scored:
            return ax, lambda position: None if marked else move(places[position])
        last = chart.series[-1]
        baseline = slot.figure.bbox.height - ax.bbox.y1 - _SCORE_LIFT * look.small
        shade = color.readable(last.curve.color, theme.background, theme.ink)
        label = slot.write(0, baseline, "", look.small, shade, bold=True, align="center")

        def show(position: int) -> None:
            move(places[position])
            value = last.values[position]
            text = "" if np.isnan(value) else chart.text(value)
            half = look.width(text, look.small, bold=True) / 2
            x = ax.transData.transform((places[position], 1))[0]
            x = np.clip(x, slot.box.left + half, slot.box.right - half)
            label.set_position(slot.fraction(round(x), round(baseline)))
            reword(label, text)

        return ax, show

    def _ticks(self, ax: Axes, slot: Slot) -> Ticks:
        """Ticks are values that were trained: the ends, and then the roundest that fit."""
        look, places, labels = slot.look, self._places, short_labels(self._swept)
        if not self._swept.is_numeric:
            labels = [look.elided(own, ax.bbox.width / 3, look.small) for own in labels]
        pixels = ax.transData.transform(np.column_stack([places, np.ones(len(places))]))[:, 0]
        widths = np.array([look.width(label, look.small) for label in labels])
        # A label at an end of the axis may be moved inwards.
        centres = np.clip(pixels, slot.box.left + widths / 2, slot.box.right - widths / 2)

        def roundness(at: int) -> tuple[bool, int, bool]:
            digits = labels[at].replace(".", "").replace(",", "").strip("0")
            return at not in (0, len(places) - 1), len(digits), digits != "1"

        kept: list[int] = []
        for at in sorted(range(len(places)), key=roundness):
            gaps = np.abs(centres[kept] - centres[at]) - (widths[kept] + widths[at]) / 2
            is_needed = (
                len(kept) < _ENOUGH_TICKS or roundness(at)[1] < 3 or not self._swept.is_numeric
            )
            if is_needed and (gaps >= _TICK_GAP * look.text).all():
                kept.append(at)
        return Ticks([places[at] for at in sorted(kept)], [labels[at] for at in sorted(kept)])

    def _mark_divergence(self, ax: Axes, slot: Slot, is_low_bad: bool) -> None:
        """A cross at the bad end of the scale, for each value at which any seed diverged."""
        values = self._swept.values
        places = self._places[[len(own.readings) < own.seeds for own in values]]
        look, heights = slot.look, [ax.get_ylim()[0 if is_low_bad else 1]] * len(places)
        (marks,) = ax.plot(places, heights, "x", label="diverged", color=look.theme.warning)
        marks.set(markersize=0.5 * look.small, markeredgewidth=max(2.2 * look.unit, 1))
        marks.set(clip_on=False, zorder=LINES)


def _places(swept: SweptSetting, scale: str | None) -> tuple[Array, bool]:
    """Where each value lies along the axis, and whether those are logarithms."""
    values = np.array(swept.clock.values, dtype=float)
    if not swept.is_numeric:
        if scale == "log":
            raise MlpvizError(
                f"The values of {swept.name} are not numbers. Remove {option('clock_scale')}."
            )
        return values, False
    positive = values[values > 0]
    if len(positive) < 2 or not (scale == "log" if scale else has_even_ratios(positive.tolist())):
        return values, False
    logs = np.log10(positive)
    return (logs if values[0] else np.r_[logs[0] - _ZERO_GAP * np.ptp(logs), logs]), True
