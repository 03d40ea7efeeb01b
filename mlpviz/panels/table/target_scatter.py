"""For numbers: each row's target, and its prediction, against the columns that matter most."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import listing
from mlpviz.geometry.contours import segments
from mlpviz.panels.base import Update, combined
from mlpviz.panels.parts.axes import empty_line, limited_axes
from mlpviz.panels.parts.dots import dot_size, empty_dots
from mlpviz.panels.table import margins
from mlpviz.panels.table.column_axis import SPREAD, ColumnAxis
from mlpviz.panels.table.columns import short_names
from mlpviz.panels.table.facets import Facet, facets_of, of_all_rows
from mlpviz.panels.table.lanes import same_rows
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.look import Look
from mlpviz.style.measures import BOUNDARY_WIDTH
from mlpviz.style.slot import FIELD, LINES, POINTS, UNDERLINE, Slot
from mlpviz.style.ticks import Ticks, format_ticks

_HEADING, _GAP, _SMALLEST_CHART, _TICK_PITCH = 1.5, 1.2, 7, 2.5  # In text sizes.
_USUAL_ACROSS = 4  # The charts that fit side by side in a square figure.
_MOST_STEMS = 100  # Over all the charts.
_MOST_COLOURED = 0.2  # The share of the rows that the trained model may miss by much.
_LEAST_MISS = 0.03  # As a share of the targets' range. A smaller error is never called large.
_ROWS_A_STEP, _MOST_STEPS = 15, 16  # Of the line of the average prediction.
_AVERAGE = "average prediction"


class TargetScatter:
    """Every target is a grey point. One that the model misses by much is coloured over.

    Heights are the targets, or their logarithms if the target is skewed.
    """

    def __init__(self, view: View, group_by: Sequence[str] | None) -> None:
        self._view, self._facets = view, facets_of(view, group_by)
        self._form, self._is_chosen = view.data.target_format, bool(group_by)
        self._heights = self._height_of(view.points.y)
        usual = self._heights[~view.is_far]
        spare = 0.04 * (np.ptp(usual) or 1)
        self._ends = float(usual.min() - spare), float(usual.max() + spare)

    def caption(self) -> str:
        return "Each dot is a row, at the height of its true value."

    def notes(self) -> list[str]:
        view, notes = self._view, []
        if not view.points.is_complete:
            notes.append(f"{len(view.points):,} of {view.points.total:,} rows drawn")
        if view.shows("mistakes"):
            miss = words.rounded(self._large_miss())
            above = f"{miss} times" if self._form.is_log else f"{self._form.with_unit(miss)} above"
            if view.picture.colors or view.theme.name == "print":
                notes.append(f"Marked: over {above} its prediction, or as far below")
            else:
                notes += [f"Blue: over {above} its prediction", "Orange: as far below"]
            notes.append("Stems: the largest misses")
        if far := int(view.is_far.sum()):
            notes.append(f"{words.count(far, 'far row')} left out")
        if view.points.filled[:, [facet.column for facet in self._facets]].any():
            notes.append("Rows that lack a value for an axis are not drawn")
        return notes

    def detail(self) -> str:
        names = dict.fromkeys(self._view.data.feature_names[own.column] for own in self._facets)
        return f"The targets and a dark line of the {_AVERAGE} are drawn against {listing(names)}."

    def needs_legend(self, slot: Slot) -> bool:
        return False

    def label_width(self, look: Look) -> float:
        name = min(look.width(self._view.names.label, look.small), _SMALLEST_CHART * look.text)
        return max(self._ticks(5).widest(look), name) + margins.LABEL_GAP * look.text

    def least_height(self, look: Look) -> float:
        rows = math.ceil(len(self._facets) / _USUAL_ACROSS)
        return rows * _SMALLEST_CHART * look.text if self._is_chosen else 0

    def mount(self, slot: Slot, label: str) -> Update:
        look, facets, gap = slot.look, self._facets, _GAP * slot.look.text
        box, margin = margins.beside_labels(slot, 0 if slot.bare else self.label_width(look))
        fit_across, fit_down = (max(int(side / _SMALLEST_CHART / look.text), 1) for side in box[2:])
        if len(facets) > fit_across * fit_down:
            columns = list(dict.fromkeys(facet.column for facet in facets))
            facets = of_all_rows(self._view, columns[: fit_across * fit_down])
            if self._is_chosen:
                facets[0] = facets[0]._replace(
                    titles=("all rows (no room for groups)", "all rows", "all")
                )
        down = math.ceil(len(facets) / fit_across)
        across = math.ceil(len(facets) / down)
        cells = [
            own for row in box.rows([1] * down, gap / 2) for own in row.columns([1] * across, gap)
        ]
        # All the charts take the same wording: the fullest that fits above each of them.
        level = 0
        while any(
            look.width(f.titles[level], bold=True) > cells[0].width and f.titles[level + 1 :]
            for f in facets
        ):
            level += 1
        updates = []
        for index, (facet, cell) in enumerate(zip(facets, cells, strict=False)):
            below = 0 if slot.bare else margins.AXIS_HEIGHT * look.text
            chart = slot.at(cell.inset(top=_HEADING * look.text, bottom=below))
            axis = ColumnAxis(self._view, facet.column)
            ax = limited_axes(chart, label, chart.box, (*axis.limits, *self._ends))
            ax.spines[["left", "right", "top"]].set_visible(False)
            ax.spines["bottom"].set_color(look.theme.quiet)
            own_margin = 0 if index % across else margin
            self._write_heading(
                chart, facet.titles[level:], own_margin, has_key=index + 1 == across
            )
            if not slot.bare:
                self._draw_axes(ax, chart, facet, axis, own_margin)
            updates.append(self._mount_marks(ax, look, facet, axis, _MOST_STEMS // len(facets)))
        return combined(updates)

    def _height_of(self, values: Array) -> Array:
        """A logarithmic scale has no place for a value far below it, so that is raised."""
        if self._form.is_log:
            return np.asarray(np.log(np.maximum(values, self._view.targets.range[0] / 10)))
        return values

    def _misses(self, frame: Frame) -> Array:
        """How far each target lies above its prediction."""
        return np.asarray(np.nan_to_num(self._heights - self._height_of(frame.predictions)))

    def _large_miss(self) -> float:
        """A round size of error that few rows pass in the end. On a log scale, it is a ratio."""
        errors = np.abs(self._misses(same_rows(self._view)[0].frame(-1)))[~self._view.is_far]
        size = max(float(np.quantile(errors, 1 - _MOST_COLOURED)), _LEAST_MISS * np.ptp(self._ends))
        size = math.exp(size) if self._form.is_log else size
        power = 10.0 ** math.floor(math.log10(size))
        return next(power * lead for lead in (1, 1.5, 2, 3, 5, 10) if power * lead >= size)

    def _ticks(self, most: int) -> Ticks:
        low, high = map(math.exp, self._ends) if self._form.is_log else self._ends
        ticks = format_ticks(low, high, most, self._form)
        return ticks._replace(places=self._height_of(np.array(ticks.places)).tolist())

    def _write_heading(
        self, chart: Slot, titles: Sequence[str], margin: float, has_key: bool
    ) -> None:
        """Above a chart: the target's name if it has a margin, its title, and the line's name."""
        look, box, view = chart.look, chart.box, self._view
        baseline, key = box.top - 0.5 * look.text, f"— {_AVERAGE}"
        title = margins.first_fitting(look, titles, box.width, look.text, bold=True)
        chart.write(box.left, baseline, title, bold=True)
        taken = look.width(title, bold=True)
        if margin and not chart.bare:
            room = margins.label_room(look, margin) + (0 if title else box.width / 2)
            name = margins.fitted_name(look, view.names.label, room, look.small)
            chart.write(box.left - margin, baseline, name, look.small, look.theme.muted)
            taken = max(taken, look.width(name, look.small) - margin)
        fits = taken + look.text + look.width(key, look.small, bold=True) <= box.width
        if has_key and fits and view.shows("boundary"):
            chart.write(box.right, baseline, key, look.small, bold=True, align="right")

    def _draw_axes(
        self, ax: Axes, chart: Slot, facet: Facet, axis: ColumnAxis, margin: float
    ) -> None:
        look, box = chart.look, chart.box
        ticks = self._ticks(min(int(box.height / look.text / _TICK_PITCH), 5))
        ax.hlines(ticks.places, *axis.limits, color=look.theme.rule, linewidth=1, zorder=FIELD)
        margins.write_ticks_beside(chart, ticks, self._ends, margin)
        margins.write_ticks_below(chart, axis.ticks(box.width, look), axis.limits)
        margins.write_axis_name(chart, short_names(self._view, facet.column))

    def _mount_marks(
        self, ax: Axes, look: Look, facet: Facet, axis: ColumnAxis, stems: int
    ) -> Update:
        view, theme = self._view, look.theme
        points = facet.points[~np.isnan(axis.places[facet.points])]
        x, y = axis.places[points], self._heights[points]
        size = min(
            1.6 * dot_size(look, ax.bbox.width * ax.bbox.height, len(view.points)), 11 * look.unit
        )
        targets = empty_dots(ax, view, theme.plain, size, zorder=UNDERLINE, alpha=0.5)
        targets.set_data(x, y)

        sides = []
        for sign, shade, shape in zip((-1, 1), view.targets.sign_colors, "v^", strict=True):
            missed = empty_dots(ax, view, shade, size, shape, zorder=POINTS + 0.1, label="missed")
            missed.set(markeredgecolor=theme.background, markeredgewidth=0.07 * size)
            stem = empty_line(ax, color.mix(shade, theme.background, 0.6), 1, POINTS, label="stems")
            sides.append((sign, missed, stem))
        least = math.log(self._large_miss()) if self._form.is_log else self._large_miss()

        width = float(np.clip(ax.bbox.height / 70, 1.5, BOUNDARY_WIDTH * look.unit))
        backing = empty_line(ax, theme.background, 1.9 * width, LINES)
        line, average = (
            empty_line(ax, theme.ink, width, LINES, label=_AVERAGE),
            _Average(axis, points),
        )

        def update(frame: Frame) -> None:
            misses = self._misses(frame)[points]
            largest = np.argsort(-np.abs(misses))[:stems]
            for sign, missed, stem in sides if view.shows("mistakes") else ():
                is_large = sign * misses > least
                missed.set_data(x[is_large], y[is_large])
                own = largest[is_large[largest]]
                stem.set_data(segments(x[own], y[own], x[own], y[own] - misses[own]).T)
            for own_line in (backing, line) if view.shows("boundary") else ():
                own_line.set_data(average.line(y - misses).T)

        return update


class _Average:
    """The mean prediction for each value of a column, or for each short range of its values."""

    def __init__(self, axis: ColumnAxis, points: Array) -> None:
        keys = values = axis.values[points]
        if len(points) and not axis.is_discrete:
            steps = int(np.clip(len(values) // _ROWS_A_STEP, 2, _MOST_STEPS))
            keys = np.searchsorted(
                np.quantile(values, np.arange(1, steps) / steps), values, "right"
            )
        self._groups, self._has_order = np.unique(keys, return_inverse=True)[1], not axis.categories
        self._counts = np.bincount(self._groups)
        self._places = np.bincount(self._groups, values) / self._counts

    def line(self, predictions: Array) -> Array:
        means = np.bincount(self._groups, predictions) / self._counts
        if self._has_order:
            return np.column_stack([self._places, means])
        # A line from one category to the next would suggest a trend, so each has its own level.
        return segments(self._places - 1.2 * SPREAD, means, self._places + 1.2 * SPREAD, means)
