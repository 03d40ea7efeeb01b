"""For numbers: each row's target, and its prediction, against the columns that matter most."""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.geometry.planes import padded
from mlpviz.panels.base import Update, combined
from mlpviz.panels.parts.axes import empty_line, limited_axes
from mlpviz.panels.parts.dots import dot_size
from mlpviz.panels.table.columns import (
    LABEL_GAP,
    beside_labels,
    column_name,
    fitted_name,
    ranked_columns,
)
from mlpviz.panels.table.lanes import FEW_VALUES, Lanes, lanes_of, same_rows, split_of
from mlpviz.panels.view import Frame, View
from mlpviz.run.importance import importance
from mlpviz.style import color
from mlpviz.style.look import Look
from mlpviz.style.measures import BOUNDARY_WIDTH, HALF_DIGIT
from mlpviz.style.slot import FIELD, LINES, POINTS, UNDERLINE, Slot
from mlpviz.style.ticks import Ticks, format_ticks, named_ticks, spaced_ticks

_HEADING, _AXIS, _GAP, _NARROWEST = 1.5, 2.35, 1.2, 8  # In text sizes.
_MOST_FACETS = 3  # Unless the user chose the columns.
_MOST_STEMS = 100  # Over all the facets.
_ROWS_A_STEP, _MOST_STEPS = 15, 16  # Of the line of the average prediction.
_SPREAD = 0.3  # How far the points of a category are spread to each side.
_AVERAGE = "average prediction"


class Facet(NamedTuple):
    """One of the panel's charts: these points against this column."""

    title: str
    points: Array
    column: int


class ColumnAxis(NamedTuple):
    """A column along a horizontal axis, and each point's place on it. A filled gap has none."""

    places: Array
    limits: tuple[float, float]
    is_discrete: bool

    @classmethod
    def of(cls, view: View, column: int) -> "ColumnAxis":
        values, is_left_out = view.points.X[:, column], view.points.filled[:, column] | view.is_far
        found = np.unique(values[~is_left_out] if not is_left_out.all() else values)
        is_discrete = bool(view.data.categories[column]) or len(found) <= 2 * FEW_VALUES
        step = np.diff(found).min(initial=np.inf) if len(found) > 1 else 1
        limits = (found[0] - step / 2, found[-1] + step / 2) if is_discrete else padded(found)
        spread = np.random.default_rng(0).uniform(-_SPREAD, _SPREAD, len(values)) * step
        places = values + spread if is_discrete else values
        return cls(np.where(is_left_out, np.nan, places), limits, is_discrete)

    def ticks(self, view: View, column: int, length: float, look: Look) -> Ticks:
        if categories := view.data.categories[column]:
            return named_ticks(categories, self.limits, length, look)
        values = view.points.X[:, column]
        is_whole = bool((values.round() == values).all())
        ticks = spaced_ticks(*self.limits, length, look, is_whole, view.data.formats[column])
        half = (ticks.widest(look) / 2 - 0.3 * look.text) / length * np.ptp(self.limits)
        return ticks.between(self.limits[0] + half, self.limits[1] - half)


def large_miss(view: View) -> float:
    """A round size of error that the trained model passes for at most a fifth of the rows.

    On a logarithmic scale it is a ratio.
    """
    first, form = same_rows(view)[0], view.data.target_format
    errors = np.abs(_misses(first.frame(-1)))[~first.is_far]
    usual = max(
        float(np.quantile(errors, 0.8)), 0.03 * np.ptp(_scaled(view, np.array(view.targets.range)))
    )
    usual = math.exp(usual) if form.is_log else usual
    power = 10.0 ** math.floor(math.log10(usual))
    return next(power * lead for lead in (1, 1.5, 2, 3, 5, 10) if power * lead >= usual)


def label_width(view: View, look: Look) -> float:
    name = min(look.width(view.names.label, look.small), _NARROWEST * look.text)
    return max(_target_ticks(view, 5).widest(look), name) + LABEL_GAP * look.text


def facets_of(view: View, group_by: tuple[str, ...] | None) -> list[Facet]:
    """A chart for each value of a leading column with few values, or else one for each of two."""
    if (first := same_rows(view)[0]).sequence is not view.sequence:
        return facets_of(first, group_by)
    columns, amounts, _ = ranked_columns(view)
    leading = [
        column for column, own in zip(columns[:2], amounts, strict=False) if own >= amounts[0] / 10
    ]
    splits = {column: split_of(view, column, 2 * FEW_VALUES) for column in leading}
    few = [
        c
        for c in leading
        if 1 < len(splits[c].labels) <= _MOST_FACETS and ColumnAxis.of(view, c).is_discrete
    ]
    if group_by:
        lanes, grouped = lanes_of(view, group_by), list(map(view.data.feature_index, group_by))
    elif few and len(columns) > 1:
        lanes, grouped = Lanes.of([splits[few[0]]], len(view.points)), few[:1]
    else:
        return [Facet("", np.arange(len(view.points)), column) for column in leading]
    others, facets = [c for c in columns if c not in grouped][:4] or columns, []
    for lane in range(len(lanes.groups)):
        points, column = np.flatnonzero(lanes.of_points == lane), others[0]
        if view.final.network and not group_by:  # Another column may matter most within a group.
            column = others[importance(view.final.outputs, view.points.X[points], others).argmax()]
        parts = (f"{split.name}: {lanes.label(lane, n)}" for n, split in enumerate(lanes.splits))
        facets.append(Facet(", ".join(parts), points, column))
    return facets


def mount_target_scatter(slot: Slot, view: View, facets: list[Facet], label: str) -> Update:
    look, gap = slot.look, _GAP * slot.look.text
    box, margin = beside_labels(slot, 0 if slot.bare else label_width(view, look))
    across = int(np.clip(box.width // (_NARROWEST * look.text), 1, len(facets)))
    rows = math.ceil(len(facets) / across)
    if not facets[0].title or box.height / rows < _NARROWEST * look.text:
        # With too little room, all the rows go in one chart for each column that fits.
        columns = list(dict.fromkeys(facet.column for facet in facets))[:across]
        facets, rows = (
            facets if rows == 1 else [Facet("", np.arange(len(view.points)), c) for c in columns],
            1,
        )
    across = math.ceil(len(facets) / rows)
    cells = [
        cell for row in box.rows([1] * rows, gap / 2) for cell in row.columns([1] * across, gap)
    ]
    updates = []
    for index, (facet, cell) in enumerate(zip(facets, cells, strict=False)):
        ax = _facet_axes(slot.at(cell), view, facet, label, 0 if index % across else margin)
        if index + 1 == across:
            _write_key(slot.at(cell), view, facet.title)
        updates.append(_mount_marks(ax, look, view, facet, _MOST_STEMS // len(facets)))
    return combined(updates)


def _scaled(view: View, values: Array) -> Array:
    """Values on the target's scale. A logarithmic one has no place for those far below it."""
    if view.data.target_format.is_log:
        return np.asarray(np.log(np.maximum(values, view.targets.range[0] / 10)))
    return values


def _misses(frame: Frame) -> Array:
    """How far each target lies above its prediction."""
    view = frame.view
    return np.asarray(
        np.nan_to_num(_scaled(view, view.points.y) - _scaled(view, frame.predictions))
    )


def _target_ends(view: View) -> tuple[float, float]:
    heights = _scaled(view, view.points.y[~view.is_far])
    spare = 0.04 * (np.ptp(heights) or 1)
    return heights.min() - spare, heights.max() + spare


def _target_ticks(view: View, most: int) -> Ticks:
    form, ends = view.data.target_format, _target_ends(view)
    low, high = map(math.exp, ends) if form.is_log else ends
    ticks = format_ticks(low, high, most, form)
    return ticks._replace(places=_scaled(view, np.array(ticks.places)).tolist())


def _facet_axes(slot: Slot, view: View, facet: Facet, label: str, margin: float) -> Axes:
    """With a `margin`, it is the first of its row, and has the ticks of the target."""
    look, theme, ends = slot.look, view.theme, _target_ends(view)
    box = slot.box.inset(top=_HEADING * look.text, bottom=0 if slot.bare else _AXIS * look.text)
    axis = ColumnAxis.of(view, facet.column)
    ax = limited_axes(slot, label, box, (*axis.limits, *ends))
    ax.spines[["left", "right", "top"]].set_visible(False)
    ax.spines["bottom"].set_color(theme.quiet)
    baseline = box.top - 0.5 * look.text
    slot.write(
        box.left, baseline, fitted_name(look, facet.title, box.width, look.text, True), bold=True
    )
    if slot.bare:
        return ax
    ticks, style = (
        _target_ticks(view, min(int(box.height / look.text / 2.5), 5)),
        (look.small, theme.muted),
    )
    ax.hlines(ticks.places, *axis.limits, color=theme.rule, linewidth=1, zorder=FIELD)
    right, room = box.left - LABEL_GAP * look.text, margin - LABEL_GAP * look.text + 1
    if margin:
        name = (
            view.names.label
            if not facet.title
            else fitted_name(look, view.names.label, room, look.small)
        )
        name = fitted_name(look, name, margin + box.width / 2, look.small)
        slot.write(box.left - margin, baseline, name, *style)
    for place, text in zip(ticks.places, ticks.labels, strict=True):
        middle = float(np.interp(place, ends, (box.bottom, box.top)))
        if margin and look.width(text, look.small) <= room and middle > box.top + 0.3 * look.small:
            slot.write(right, middle + HALF_DIGIT * look.small, text, *style, align="right")
    ticks = axis.ticks(view, facet.column, box.width, look)
    for place, text in zip(ticks.places, ticks.labels, strict=True):
        across = float(np.interp(place, axis.limits, (box.left, box.right)))
        slot.write(across, box.bottom + 1.15 * look.small, text, *style, align="center")
    name = fitted_name(look, column_name(view, facet.column), box.width, look.small)
    slot.write(
        box.left + box.width / 2, box.bottom + 2.45 * look.small, name, look.small, align="center"
    )
    return ax


def _write_key(slot: Slot, view: View, title: str) -> None:
    """Name the dark line, at the top right of the last chart of the first row."""
    look, box, text = slot.look, slot.box, f"— {_AVERAGE}"
    taken = look.width(title, bold=True) + look.text if title else box.width / 2
    if view.shows("boundary") and taken + look.width(text, look.small, True) <= box.width:
        baseline = box.top + (_HEADING - 0.5) * look.text
        slot.write(box.right, baseline, text, look.small, bold=True, align="right")


def _mount_marks(ax: Axes, look: Look, view: View, facet: Facet, stems: int) -> Update:
    """Every target is a grey point. One that the model misses by much is coloured over."""
    theme, axis = view.theme, ColumnAxis.of(view, facet.column)
    points = facet.points[~np.isnan(axis.places[facet.points])]
    x, y = axis.places[points], _scaled(view, view.points.y[points])
    size = min(
        dot_size(look, ax.bbox.width * ax.bbox.height, len(view.points)) * 1.6, 11 * look.unit
    )
    least = math.log(large_miss(view)) if view.data.target_format.is_log else large_miss(view)
    dots: dict[str, Any] = {
        "linestyle": "none",
        "marker": "o",
        "markersize": size,
        "visible": view.shows("points"),
    }
    ax.plot(
        x,
        y,
        color=theme.plain,
        alpha=0.5,
        markeredgewidth=0,
        zorder=UNDERLINE,
        label="points",
        **dots,
    )
    sides = []
    for sign, shade in (
        zip((-1, 1), view.targets.sign_colors, strict=True) if view.shows("mistakes") else ()
    ):
        marker: dict[str, Any] = (
            {"marker": "^" if sign > 0 else "v"} if theme.name == "print" else {}
        )
        edge: dict[str, Any] = {"markeredgecolor": theme.background, "markeredgewidth": 0.07 * size}
        (missed,) = ax.plot(
            [], [], color=shade, zorder=POINTS + 0.1, label="missed", **edge | dots | marker
        )
        stem = empty_line(ax, color.mix(shade, theme.background, 0.6), 1, POINTS, label="stems")
        sides.append((sign, missed, stem))
    width = max(min(BOUNDARY_WIDTH * look.unit, ax.bbox.height / 70), 1.5)
    lines = [
        empty_line(ax, theme.background, 1.9 * width, LINES),
        empty_line(ax, theme.ink, width, LINES, label=_AVERAGE),
    ]
    average = _Average(
        view.points.X[points, facet.column], axis, bool(view.data.categories[facet.column])
    )

    def update(frame: Frame) -> None:
        misses = _misses(frame)[points]
        largest = np.argsort(-np.abs(misses))[:stems]
        for sign, missed, stem in sides:
            missed.set_data(x[sign * misses > least], y[sign * misses > least])
            own = largest[sign * misses[largest] > least]
            heights = np.column_stack([y[own], y[own] - misses[own], np.full(len(own), np.nan)])
            stem.set_data(np.repeat(x[own], 3), heights.ravel())
        for line in lines if view.shows("boundary") else ():
            line.set_data(*average.line(y - misses))

    return update


class _Average:
    """The mean prediction for each value of a column, or for each short range of its values."""

    def __init__(self, values: Array, axis: ColumnAxis, has_no_order: bool) -> None:
        steps = int(np.clip(len(values) // _ROWS_A_STEP, 2, _MOST_STEPS))
        keys = values
        if not axis.is_discrete and len(values):
            keys = np.searchsorted(
                np.quantile(values, np.arange(1, steps) / steps), values, "right"
            )
        self._groups, self._has_no_order = np.unique(keys, return_inverse=True)[1], has_no_order
        self._counts = np.bincount(self._groups)
        self._places = np.bincount(self._groups, values) / self._counts

    def line(self, predictions: Array) -> tuple[Array, Array]:
        means = np.bincount(self._groups, predictions) / self._counts
        if not self._has_no_order:
            return self._places, means
        # A line from one category to the next would suggest a trend, so each has its own level.
        ends = self._places[:, None] + (-1.2 * _SPREAD, 1.2 * _SPREAD, np.nan)
        return ends.ravel(), np.repeat(means, 3)
