"""For a table: a tile for each first-layer neuron, with the real rows at that neuron's value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.points import thin
from mlpviz.network.activations import activation
from mlpviz.network.contributions import score_weights
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.axes import empty_line, limited_axes
from mlpviz.panels.parts.dots import interleaved
from mlpviz.panels.parts.firing import is_linear, tints
from mlpviz.panels.parts.neuron_tile import tile_label
from mlpviz.panels.parts.wash_map import SideBySide
from mlpviz.panels.table.columns import (
    LABEL_GAP,
    beside_labels,
    column_name,
    first_fitting,
    fitted_name,
)
from mlpviz.panels.table.headings import HEADING_HEIGHT, mount_heading, response
from mlpviz.panels.table.inputs import inputs_of, leading_inputs, neuron_columns
from mlpviz.panels.table.lanes import Lanes, lanes_of
from mlpviz.panels.table.target_scatter import ColumnAxis
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.look import Look
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import LINES, POINTS, UNDERLINE, Box, Slot
from mlpviz.style.ticks import Ticks, round_ticks

_TILE, _AXIS, _TALLEST = 5.4, 1.15, 12  # In text sizes.
_MOST_ROWS = 600  # More would only hide each other in a small tile.


@dataclass(frozen=True)
class RowNeurons(BasePanel):
    """The form that the "neurons" panel takes beside "predictions"."""

    neurons: int | None = None

    name, alt, shape = "neurons", "each neuron's value for the real rows", "band"
    shows_points = shows_rows = True

    def check(self, view: View) -> None:
        if self.is_empty(view):
            raise MlpvizError(
                f"This model has no hidden neurons. Leave neurons out of {option('panels')}."
            )

    def is_empty(self, view: View) -> bool:
        return not view.hidden

    def caption(self, view: View) -> str:
        return f"Each dot is a row, placed by the neuron's {_quantity(view)} for it."

    def details(self, views: Sequence[View]) -> list[str]:
        view = views[0]
        units = view.most_influential(0, 8) if view.final.network else []
        fullest = {unit: (wordings[0] for wordings in response(view, unit)) for unit in units}
        return [f"Neuron {n + 1} responds to {' and '.join(own)}." for n, own in fullest.items()]

    def needs_legend(self, slot: Slot, view: View) -> set[str]:
        return {"classes"} if view.class_names else set()

    def label_width(self, view: View, look: Look) -> float:
        return look.width("4 of 16, 600 rows", look.small) + LABEL_GAP * look.text

    def height(self, view: View, look: Look) -> float:
        return (HEADING_HEIGHT + _TILE + _AXIS) * look.text

    def mount(self, slot: Slot, view: View) -> Update:
        look = slot.look
        box, margin = beside_labels(slot, self.label_width(view, look))
        box = box.inset(top=HEADING_HEIGHT * look.text, bottom=_AXIS * look.text)
        box = box._replace(height=min(box.height, _TALLEST * look.text))
        columns = neuron_columns(view, box, look, self.option("neurons", view))
        labels = slot.at(
            Box(box.left - margin, box.top, margin - LABEL_GAP * look.text, box.height)
        )
        _write_title(labels, view, len(columns))
        ends = _ends(view, list(columns))
        mount_tile = _mount_lane_tile if view.class_names else _mount_column_tile
        updates = []
        for index, (unit, cell) in enumerate(columns.items()):
            ax, show = mount_tile(slot.at(cell), view, unit, ends, None if index else labels)
            updates += [show, mount_heading(ax, slot.at(cell), view, unit)]
            if index and _has_votes(view) and len(columns) == view.hidden[0]:
                middle = (
                    (columns[list(columns)[index - 1]].right + cell.left) / 2,
                    cell.top + cell.height / 2,
                )
                slot.write_centred(*middle, "+", size=1.2 * look.text, color=look.theme.muted)
        return combined(updates)


def _has_votes(view: View) -> bool:
    """Whether each neuron adds one number to the answer, so that the tiles can show that."""
    return bool(view.final.network) and len(view.hidden) == 1 and len(view.class_names) <= 2


def _quantity(view: View) -> str:
    return "vote" if _has_votes(view) else "value"


def _gains(frame: Frame) -> Array:
    """What each neuron's value is multiplied by in its tile."""
    if _has_votes(frame.view):
        return score_weights(frame.network)[0]
    return np.ones(frame.values(0).shape[1])


def _places(frame: Frame, unit: int) -> tuple[Array, float]:
    """Where the tile's rows lie along its axis, and where the neuron's threshold does."""
    gain, name = _gains(frame)[unit], frame.snapshot.activations[0]
    threshold = 0.5 if name == "step" else float(activation(name).value(np.zeros(1))[0])
    is_drawn = not is_linear(frame.view, 0) and frame.view.shows("lines")
    return gain * frame.values(0)[_rows(frame.view), unit], gain * threshold if is_drawn else np.nan


def _rows(view: View) -> Array:
    """The points of a tile: a sample of a large table, without far rows."""

    def choose() -> Array:
        kept, y = np.flatnonzero(~view.is_far), view.points.y
        groups = [kept[y[kept] == index] for index in range(len(view.class_names))] or [kept]
        return kept if len(kept) <= 1.5 * _MOST_ROWS else thin(groups, _MOST_ROWS)

    return view.cached("tile rows", choose)


def _ends(view: View, units: list[int]) -> tuple[float, float]:
    """The ends of the axis that all the tiles share through the film."""
    frames = [view.frame(position) for position in view.sample_positions()]
    places = np.nan_to_num([_places(frame, unit)[0] for frame in frames for unit in units])
    low, high = min(places.min(), 0), max(places.max(), 0)
    if _has_votes(view) and view.class_names:
        low, high = min(low, -high), max(-low, high)
    spare = 0.07 * (high - low) or 1
    return low - spare, high + spare


def _signed(ticks: Ticks, view: View) -> list[str]:
    if not _has_votes(view):
        return ticks.labels
    return [
        f"+{text}" if at > 0 else text for at, text in zip(ticks.places, ticks.labels, strict=True)
    ]


def _mount_ground(
    ax: Axes, look: Look, view: View, unit: int, is_upright: bool
) -> Callable[[Frame, float], None]:
    """Shade the two sides of a tile, and draw the threshold as a dashed line."""
    theme, width = view.theme, max(2.2 * look.unit, 1.2)
    ax.set_axis_off()
    wash = SideBySide(ax, is_upright)
    line = empty_line(ax, theme.ink, width, LINES, dashes=(3.2 * width, 2.4 * width))
    signs = [theme.tint(shade) for shade in view.targets.sign_colors]
    signs = [swatch.tint for swatch in view.swatches] if len(view.swatches) == 2 else signs

    def show(frame: Frame, threshold: float) -> None:
        sides, edge = (
            (signs, 0.0)
            if _has_votes(view)
            else (list(tints(frame, (0, unit))), np.nan_to_num(threshold))
        )
        wash.show(
            edge,
            *(
                side if side == theme.faint else color.mix(theme.background, side, 0.5)
                for side in sides
            ),
        )
        ends = ([threshold] * 2, ax.get_xlim() if is_upright else ax.get_ylim())
        line.set_data(*(ends[::-1] if is_upright else ends))

    return show


def _small_dots(
    ax: Axes, look: Look, view: View, shade: Color, marker: str = "o"
) -> Callable[..., None]:
    size = np.clip(0.7 * np.sqrt(np.prod(ax.bbox.size) / len(_rows(view))), 2, 5.5 * look.unit)
    style = {
        "markersize": size,
        "markeredgewidth": 0,
        "alpha": 0.7,
        "visible": view.shows("points"),
    }
    return ax.plot(
        [], [], ls="none", marker=marker, color=shade, zorder=POINTS, label="points", **style
    )[0].set_data


def _mount_lane_tile(
    slot: Slot, view: View, unit: int, ends: tuple[float, float], labels: Slot | None
) -> tuple[Axes, Update]:
    """The neuron's value runs across, and the rows are spread out within their lanes."""
    look, box, rows = slot.look, slot.box, _rows(view)
    lanes = lanes_of(view, view.picture.group_by).at_most(box.height / (0.95 * look.small))
    count = len(lanes.groups)
    ax = limited_axes(slot, tile_label((0, unit)), box, (*ends, count, 0))
    show_ground = _mount_ground(ax, look, view, unit, is_upright=False)
    for lane in range(1, count):
        shade = view.theme.quiet if lanes.starts_group(lane) else view.theme.background
        ax.axhline(lane, color=shade, linewidth=1, zorder=UNDERLINE)
    ticks = round_ticks(*ends, int(box.width / (2.6 * look.small)))
    for place, text in zip(ticks.places, _signed(ticks, view), strict=True):
        across = float(np.interp(place, ends, (box.left, box.right)))
        if (
            min(across - box.left, box.right - across)
            > look.width(text, look.small) / 2 - 0.3 * look.text
        ):
            slot.write(
                across,
                box.bottom + 1.1 * look.small,
                text,
                look.small,
                look.theme.muted,
                align="center",
            )
    if labels:
        _write_lanes(labels, view, lanes)
    y = lanes.of_points[rows] + np.random.default_rng(0).uniform(0.17, 0.83, len(rows))
    swatches = view.swatches
    batches = [
        (
            _small_dots(
                ax,
                look,
                view,
                swatches[k].color,
                swatches[k].marker if view.theme.name == "print" else "o",
            ),
            own,
        )
        for k, own in interleaved(view.points.y[rows], 2)
    ]

    def update(frame: Frame) -> None:
        x, threshold = _places(frame, unit)
        show_ground(frame, threshold)
        for move, own in batches:
            move(x[own], y[own])

    return ax, update


def _mount_column_tile(
    slot: Slot, view: View, unit: int, ends: tuple[float, float], labels: Slot | None
) -> tuple[Axes, Update]:
    """The neuron's value runs up, against the column that it responds to most."""
    look, box, muted = slot.look, slot.box, slot.look.theme.muted
    columns = (
        [inputs_of(view)[n].column for n in leading_inputs(view, unit)]
        if view.final.network
        else [0]
    )
    column = min(columns, key=lambda own: ColumnAxis.of(view, own).is_discrete)
    axis = ColumnAxis.of(view, column)
    ax = limited_axes(slot, tile_label((0, unit)), box, (*axis.limits, *ends))
    show_ground = _mount_ground(ax, look, view, unit, is_upright=True)
    baseline, style = box.bottom + 1.1 * look.small, (look.small, muted)
    name = fitted_name(look, column_name(view, column), box.width, look.small)
    slot.write(box.right, baseline, name, look.small, align="right")
    ticks, room = (
        axis.ticks(view, column, box.width, look),
        box.right - look.width(name, look.small) - 0.4 * look.text,
    )
    for place, text in zip(ticks.places, ticks.labels, strict=True):
        across = float(np.interp(place, axis.limits, (box.left, box.right)))
        if across + look.width(text, look.small) / 2 < room:
            slot.write(across, baseline, text, *style, align="center")
    if labels:
        ticks = round_ticks(*ends, int(box.height / (1.5 * look.small)))
        for place, text in zip(ticks.places, _signed(ticks, view), strict=True):
            text = "adds 0" if not place and _has_votes(view) else text
            middle = float(np.interp(place, ends, (box.bottom, box.top)))
            text = look.fitting([text], labels.box.width, look.small)
            slot.write(
                labels.box.right, middle + HALF_DIGIT * look.small, text, *style, align="right"
            )
    x, (lowers, raises) = (
        axis.places[_rows(view)],
        (_small_dots(ax, look, view, s) for s in view.targets.sign_colors),
    )

    def update(frame: Frame) -> None:
        y, threshold = _places(frame, unit)
        show_ground(frame, threshold)
        lowers(x[y < 0], y[y < 0])
        raises(x[y >= 0], y[y >= 0])

    return ax, update


def _write_title(labels: Slot, view: View, shown: int) -> None:
    """Say which neurons have tiles, and how many rows, where those are not all."""
    look, box, width = labels.look, labels.box, view.hidden[0]
    title = "layer 1" if len(view.hidden) > 1 else "neurons" if width > 1 else "neuron"
    parts = [f"{shown} of {width:,}"] if shown < width else []
    parts += [f"{len(_rows(view)):,} rows"] if len(_rows(view)) < view.points.total else []
    room = box.width + 0.4 * look.text
    baseline = (
        box.top - HEADING_HEIGHT * look.text / 2 + (-0.2 if parts else HALF_DIGIT) * look.text
    )
    labels.write(box.left, baseline, look.fitting([title], room, bold=True), bold=True)
    size = look.small if look.width(", ".join(parts), look.small) <= room else look.smallest
    note = look.fitting([", ".join(parts), *parts], room, size)
    labels.write(box.left, baseline + 0.9 * look.text, note, size, look.theme.muted)


def _write_lanes(labels: Slot, view: View, lanes: Lanes) -> None:
    """The first column's values on the left, and the last one's on the right."""
    look, box, muted = labels.look, labels.box, labels.look.theme.muted
    labels.write(
        box.right, box.bottom + 1.1 * look.small, _quantity(view), look.small, muted, align="right"
    )
    pitch = box.height / len(lanes.groups)
    size = max(min(look.small, int(pitch / 1.15)), look.smallest)
    for lane in range(len(lanes.groups)) if lanes.splits else ():
        baseline = box.top + pitch * (lane + 0.5) + HALF_DIGIT * size
        wordings, is_nested = lanes.wordings(view, lane), len(lanes.splits) > 1
        is_named = not is_nested and all(
            look.width(lanes.wordings(view, own)[0], size) <= box.width
            for own in range(len(lanes.groups))
        )
        room = box.width * (0.62 if is_nested else 1)
        inner = first_fitting(look, wordings if is_named else wordings[-1:], room, size)
        labels.write(box.right, baseline, inner, size, muted, align="right")
        if is_nested and lanes.starts_group(lane):
            room = box.width - look.width(inner, size) - 0.4 * size
            named = f"{lanes.splits[0].name}: {lanes.label(lane, 0)}"
            labels.write(
                box.left,
                baseline,
                look.fitting([named], room, size) or look.elided(lanes.label(lane, 0), room, size),
                size,
            )
