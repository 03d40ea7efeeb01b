"""For classes: each row is a dot, stacked in its lane by the chance that the model gives it."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.panels.base import Update
from mlpviz.panels.parts.axes import empty_line, pixel_axes
from mlpviz.panels.parts.wash_map import SideBySide
from mlpviz.panels.table.columns import LABEL_GAP, beside_labels, fitted_name
from mlpviz.panels.table.lanes import Lanes, same_rows
from mlpviz.panels.view import Frame, View
from mlpviz.style.look import Look
from mlpviz.style.measures import BOUNDARY_WIDTH
from mlpviz.style.slot import LINES, POINTS, UNDERLINE, Box, Slot
from mlpviz.style.washes import wash_colors

BINS = 10
_LARGEST_PITCH = 0.85  # From one dot to the next, in text sizes, as are the next five.
_HEADING = 1.3
_LEAST_LANE = 1.1
_LANE_PADDING = 0.4
_AXIS = 2.35
_WIDEST_LABEL = 8
_DOT = 0.84  # Its diameter, as a share of the pitch.
_BIN_FILL = 0.9  # The share of a bin's width that its dots take.
# A lane has room for its tallest stack of the last frame. Earlier stacks can be taller, and past
# this many times that height their dots overlap.
_EXTRA_ROOM = 1.15


def rows_per_dot(view: View) -> int:
    return math.ceil(view.points.total / len(view.points))


def most_lanes(slot: Slot) -> float:
    """How many lanes have room for their labels."""
    return (slot.box.height / slot.look.text - _AXIS - 2 * _HEADING) / _LEAST_LANE


def label_width(view: View, look: Look, lanes: Lanes) -> float:
    labels = _lane_labels(view, look, lanes, _WIDEST_LABEL * look.text)
    widest = max(look.width(label, look.small, _are_classes(lanes)) for label in labels)
    return widest + LABEL_GAP * look.text


class DotCounts:
    """How many dots each stack has in a frame."""

    def __init__(self, view: View, lanes: Lanes) -> None:
        self._view, self._lanes, y = view, lanes, view.points.y
        # A sample draws more of a rare class than its share, so each of those points counts less.
        every_y = np.concatenate([part.y for part in view.data.parts]).astype(int)
        classes = len(view.class_names)
        drawn = np.bincount(y, view.points.weights, classes)
        rows = (
            view.points.weights
            * (np.bincount(every_y, minlength=classes) / np.maximum(drawn, 1))[y]
        )
        self._dots = rows / rows_per_dot(view)

    def at(self, frame: Frame) -> Array:
        """The (lanes, bins, 2 × classes) counts: each class's right rows, then each one's wrong."""
        y, classes = self._view.points.y, len(self._view.class_names)
        chances = np.nan_to_num(frame.outputs[np.arange(len(y)), 1 if classes == 2 else y])
        bins = (chances * BINS).astype(int).clip(0, BINS - 1)
        if classes == 2:  # A chance of exactly a half goes to the side of the model's answer.
            bins = np.where(frame.predictions, bins.clip(BINS // 2), bins.clip(0, BINS // 2 - 1))
        shape = len(self._lanes.groups), BINS, 2 * classes
        cells = np.ravel_multi_index(
            (self._lanes.of_points, bins, y + classes * frame.wrong), shape
        )
        counts = np.bincount(cells, self._dots, math.prod(shape)).reshape(shape)
        return np.asarray(counts + 0.5, dtype=int)

    def tallest(self) -> Array:
        """For each lane, the most dots that one stack must have room for."""
        *earlier, last = (
            self.at(self._view.frame(position)).sum(axis=2).max(axis=1)
            for position in self._view.sample_positions(12)
        )
        return np.asarray(np.minimum(np.max([*earlier, last], axis=0), _EXTRA_ROOM * last))


class _Plan(NamedTuple):
    """The pitch of the dots, how many stand side by side, and each lane's floor and height."""

    pitch: float
    across: int
    floors: Array  # Measured down from the top of the panel.
    heights: Array
    padding: float


def mount_dot_stacks(slot: Slot, view: View, lanes: Lanes, label: str) -> Update:
    look, is_binary = slot.look, len(view.class_names) == 2
    below = 0 if slot.bare else _AXIS * look.text
    lanes = lanes.at_most(most_lanes(slot) / (1 if len(lanes.splits) < 2 else 1.5))
    box, margin = beside_labels(slot, label_width(view, look, lanes))
    box = box.inset(bottom=below).snapped()
    ax, counts = pixel_axes(slot, label, box), DotCounts(view, lanes)
    labels = _lane_labels(view, look, lanes, margin - LABEL_GAP * look.text + 1)
    headings = _headings(lanes, has_names=labels[0] == lanes.wordings(view, 0)[0])
    tallest = np.max([DotCounts(peer, lanes).tallest() for peer in same_rows(view)], axis=0)
    # The sides' names share the first heading's row, if that heading ends before them.
    first = look.width(" ".join(headings.get(0, ())), bold=True)
    is_shared = 0 in headings and first < margin + 0.1 * box.width
    top = _HEADING * look.text if is_binary and not is_shared else 0
    plan = _plan(look, box, tallest, top, headings)

    _draw_ground(ax, slot, view, lanes, plan)
    _write_lanes(slot.at(box), view, lanes, plan, margin, labels, headings)
    if is_binary:
        _write_sides(slot.at(box), view, max(first - margin, 0) if is_shared else 0)
    if not slot.bare:
        _write_axis(slot.at(box), view, margin)
    return _mount_dots(ax, view, counts, plan)


def _plan(
    look: Look, box: Box, tallest: Array, top: float, headings: dict[int, tuple[str, str]]
) -> _Plan:
    """The largest dots for which every lane holds its tallest stack."""
    above = np.array([_HEADING * look.text * (lane in headings) for lane in range(len(tallest))])
    room, width = max(box.height - top - above.sum(), 1), _BIN_FILL * box.width / BINS
    padding = _LANE_PADDING * look.text
    for across in range(math.ceil(width / (_LARGEST_PITCH * look.text)), max(int(width), 1) + 1):
        pitch = width / across
        heights = np.maximum(np.ceil(tallest / across) * pitch + padding, _LEAST_LANE * look.text)
        if heights.sum() <= room:
            break
    heights = (
        heights + (room - heights.sum()) / len(heights)
        if heights.sum() < room
        else heights * room / heights.sum()
    )
    return _Plan(pitch, across, top + np.cumsum(above + heights), heights - padding, padding)


def _mount_dots(ax: Axes, view: View, counts: DotCounts, plan: _Plan) -> Update:
    """A stack is filled row by row from its floor, with the wrong rows last."""
    theme, classes, (width, height) = view.theme, len(view.class_names), ax.bbox.size
    size, lines = _DOT * plan.pitch, []
    # With two classes, a dot's side already says whether it is wrong.
    is_outlined = classes > 2 and view.shows("mistakes")
    for kind, swatch in enumerate(view.swatches * 2 if view.shows("points") else ()):
        # Print has no colours to tell the classes apart, so it keeps their shapes.
        shape = swatch if theme.name == "print" else replace(swatch, marker="o", marker_scale=1)
        style = {
            "marker": shape.marker,
            "markersize": size * shape.marker_scale,
            "markeredgewidth": 0,
        }
        if kind >= classes and is_outlined:
            edge = max(0.17 * size, 0.7)
            style |= {
                "markeredgecolor": theme.ink,
                "markerfacecolor": swatch.tint,
                "markeredgewidth": edge,
                "markersize": size - edge / 2,
            }
        label = "wrong" if kind >= classes else "points"
        lines += ax.plot(
            [], [], ls="none", color=swatch.color, zorder=POINTS, label=label, snap=False, **style
        )
    floors, ground, sides = (
        height - plan.floors + plan.padding / 2,
        SideBySide(ax),
        [theme.faint] * 2,
    )
    if classes == 2:
        sides = [wash_colors(swatch.tint, theme.background)[1] for swatch in view.swatches]

    def update(frame: Frame) -> None:
        ground.show(width / 2, *sides)
        found = counts.at(frame)
        sizes = found.sum(axis=2).ravel()
        stacks = np.repeat(np.arange(len(sizes)), sizes)
        kinds = np.repeat(np.arange(found.size) % (2 * classes), found.ravel())
        up, across = np.divmod(
            np.arange(len(stacks)) - (sizes.cumsum() - sizes)[stacks], plan.across
        )
        lane, place = np.divmod(stacks, BINS)
        middle = (np.minimum(sizes, plan.across)[stacks] - 1) / 2
        x = (place + 0.5) * width / BINS + (across - middle) * plan.pitch
        gaps = np.maximum(np.ceil(sizes / plan.across)[stacks] - 1, 1)
        rise = np.clip((plan.heights[lane] - plan.pitch) / gaps, 0, plan.pitch)
        y = floors[lane] + plan.pitch / 2 + up * rise
        for kind, line in enumerate(lines):
            line.set_data(x[kinds == kind], y[kinds == kind])

    return update


def _draw_ground(ax: Axes, slot: Slot, view: View, lanes: Lanes, plan: _Plan) -> None:
    """The lines between the lanes and, for two classes, the boundary."""
    look, theme, (width, height) = slot.look, view.theme, ax.bbox.size
    if len(view.class_names) == 2:
        line = empty_line(
            ax, theme.ink, max(BOUNDARY_WIDTH * look.unit, 1.5), LINES, label="boundary"
        )
        line.set(data=([width / 2] * 2, [0, height]), visible=view.shows("boundary"))
    for lane, floor in enumerate(plan.floors[:-1].tolist()):
        is_last = lanes.starts_group(lane + 1)
        shade, thickness = (theme.quiet, 1) if is_last else (theme.background, 2)
        ax.axhline(height - floor, color=shade, lw=max(thickness * look.unit, 1), zorder=UNDERLINE)


def _are_classes(lanes: Lanes) -> bool:
    return bool(lanes.splits) and not lanes.splits[0].name


def _lane_labels(view: View, look: Look, lanes: Lanes, room: float) -> list[str]:
    """The fullest wording that fits for all the lanes. A lone column is named in the heading."""
    is_bold = _are_classes(lanes)
    forms = list(
        zip(*(lanes.wordings(view, lane) for lane in range(len(lanes.groups))), strict=True)
    )
    forms = forms[-1:] if len(lanes.splits) == 1 and not is_bold else forms
    fitting = [
        form
        for form in forms
        if max(look.width(text, look.small, is_bold) for text in form) <= room
    ]
    return [look.elided(text, room, look.small, is_bold) for text in (fitting or forms[-1:])[0]]


def _headings(lanes: Lanes, has_names: bool) -> dict[int, tuple[str, str]]:
    """The bold and the plain words above each lane that starts a group."""
    if not lanes.splits or _are_classes(lanes):
        return {}
    if len(lanes.splits) == 1:
        return {0: (lanes.splits[0].name, "")}
    outer, inner = lanes.splits
    return {
        lane: (f"{outer.name}: {lanes.label(lane, 0)}", "" if has_names else f"by {inner.name}")
        for lane in filter(lanes.starts_group, range(len(lanes.groups)))
    }


def _write_lanes(
    slot: Slot,
    view: View,
    lanes: Lanes,
    plan: _Plan,
    margin: float,
    labels: list[str],
    headings: dict[int, tuple[str, str]],
) -> None:
    look, box, muted = slot.look, slot.box, view.theme.muted
    gap, left, is_class = LABEL_GAP * look.text, box.left - margin, _are_classes(lanes)
    for lane, label in enumerate(labels):
        floor = box.top + plan.floors[lane]
        shade = view.swatches[view.class_order[lanes.groups[lane][0]]].text if is_class else muted
        slot.write(
            box.left - gap, floor - 0.28 * look.text, label, look.small, shade, is_class, "right"
        )
        if lane in headings:
            # A heading stays on the left of the boundary.
            room, (bold, plain) = margin + box.width / 2 - gap, headings[lane]
            baseline = floor - plan.heights[lane] - (_LANE_PADDING + 0.35) * look.text
            bold = fitted_name(look, bold, room * (0.6 if plain else 1), look.text, bold=True)
            taken = look.width(bold, bold=True) + 0.4 * look.text
            slot.write(left, baseline, bold, bold=True)
            plain = fitted_name(look, plain, room - taken, look.small)
            slot.write(left + taken, baseline, plain, look.small, muted)


def _write_sides(slot: Slot, view: View, taken: float) -> None:
    """Name the model's answer on each side of the boundary. The first `taken` pixels are in use."""
    look, box, gap = slot.look, slot.box, 0.6 * slot.look.text
    middle, baseline = box.left + box.width / 2, box.top + 1.1 * look.text
    room, who = box.width / 2 - 2 * gap - taken, "the network" if view.hidden else "the model"
    names = [view.class_phrase(index) for index in (0, 1)]
    if max(look.width(f"← says {name}", look.small, True) for name in names) > room:
        spare = room - look.width("← says ", look.small, True)
        names = [look.elided(name, spare, look.small, True) for name in view.brief_class_names()]
    first = (
        look.fitting([f"← {who} says {names[0]}"], room, look.small, True) or f"← says {names[0]}"
    )
    sides = (first, -gap, "right"), (f"says {names[1]} →", gap, "left")
    for (text, shift, align), swatch in zip(sides, view.swatches, strict=True):
        slot.write(middle + shift, baseline, text, look.small, swatch.text, True, align)


def _write_axis(slot: Slot, view: View, margin: float) -> None:
    look, box, theme = slot.look, slot.box, view.theme
    is_binary = len(view.class_names) == 2
    step = 1 if box.width / BINS > look.width("100% 90", look.small) else 5
    for tick in range(0, BINS + 1, step):
        text = f"{100 * tick // BINS}" + ("" if tick % 5 else "%")
        is_boundary = is_binary and tick == BINS // 2
        align = {0: "left", BINS: "right"}.get(tick, "center")
        place = box.left + box.width * tick / BINS, box.bottom + 1.15 * look.small
        slot.write(
            *place, text, look.small, theme.ink if is_boundary else theme.muted, is_boundary, align
        )
    subject = view.class_phrase(1) if is_binary else "the row's true class"
    subject = f'"{subject}"' if ":" in subject else subject
    wordings = [f"chance of {subject}, according to the model", f"chance of {subject}"]
    name = look.fitting(wordings, box.width, look.small) or look.elided(
        wordings[-1], box.width, look.small
    )
    slot.write(
        box.left + box.width / 2,
        box.bottom + 2.45 * look.small,
        name,
        look.small,
        theme.muted,
        align="center",
    )
