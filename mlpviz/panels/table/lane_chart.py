"""The chart that stacks of dots stand in: its lanes, its axis of chances, and its words."""

import math

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.panels.parts.axes import empty_line, pixel_axes
from mlpviz.panels.table.lanes import Lanes
from mlpviz.panels.table.margins import (
    AXIS_HEIGHT,
    LABEL_GAP,
    beside_labels,
    fitted_name,
    label_room,
    ticks_baseline,
    write_axis_name,
)
from mlpviz.panels.view import View
from mlpviz.style.look import Look
from mlpviz.style.measures import BOUNDARY_WIDTH
from mlpviz.style.slot import LINES, UNDERLINE, Slot

BINS = 10
_BIN_FILL = 0.9  # The share of a bin's width that its dots take.
_LARGEST_PITCH = 0.85  # From one dot to the next, in text sizes, as are the next four.
_HEADING = 1.25
_LEAST_LANE = 1.05
_LANE_PADDING = 0.36
_WIDEST_LABEL = 8


def height_for(lanes: Lanes, look: Look) -> float:
    """The least height at which every lane has room for its label."""
    count = len(lanes.groups)
    headings = sum(map(lanes.starts_group, range(count)))
    return (AXIS_HEIGHT + _HEADING * (headings + 1) + _LEAST_LANE * count) * look.text


def label_width(view: View, look: Look, lanes: Lanes) -> float:
    labels = lanes.labels(view, look, _WIDEST_LABEL * look.text, look.small, len(lanes.splits) > 1)
    widest = max(look.width(label, look.small, lanes.are_classes) for label in labels)
    return widest + LABEL_GAP * look.text


class LaneChart:
    """The largest dots for which each lane holds its `tallest` stack, and the lanes' places.

    Attributes
    ----------
    pitch, across
        The distance from one dot to the next, and how many stand side by side in a bin.
    floors, heights
        Where each lane's stacks start, measured down from the top, and how tall they may be.
    """

    def __init__(self, slot: Slot, view: View, lanes: Lanes, tallest: Array) -> None:
        look, self._view, self._lanes = slot.look, view, lanes
        box, self._margin = beside_labels(slot, label_width(view, look, lanes))
        box = box.inset(bottom=0 if slot.bare else AXIS_HEIGHT * look.text).snapped()
        self._slot, room = slot.at(box), label_room(look, self._margin)
        self._labels = lanes.labels(view, look, room, look.small, may_name=len(lanes.splits) > 1)
        self._headings = _headings(lanes, self._labels)

        # A heading that fits in the margin stands beside its lane. A longer one needs a row.
        widths = np.zeros(len(tallest))
        for lane, heading in self._headings.items():
            widths[lane] = look.width(" ".join(heading), bold=True)
        row, is_long = _HEADING * look.text, widths > room
        above, least = row * is_long, _LEAST_LANE * look.text + row * ((widths > 0) & ~is_long)
        # With two classes, the first row names the sides. A heading shares it, unless very long.
        self._overhang, top = 0.0, 0.0
        if len(view.class_names) == 2 and widths[0] < self._margin + 0.1 * box.width:
            self._overhang = max(widths[0] - self._margin, 0)
            above[0], least[0] = row, _LEAST_LANE * look.text
        elif len(view.class_names) == 2:
            top = row

        height, width = max(box.height - top - above.sum(), 1), _BIN_FILL * box.width / BINS
        padding, fewest = _LANE_PADDING * look.text, math.ceil(width / _LARGEST_PITCH / look.text)
        for across in range(fewest, int(width) + 2):
            self.across, self.pitch = across, width / across
            heights = np.maximum(np.ceil(tallest / across) * self.pitch + padding, least)
            if heights.sum() <= height:
                break
        heights += max(height - heights.sum(), 0) / len(heights)
        heights *= height / heights.sum()
        self._bottoms = top + np.cumsum(above + heights)
        self._tops = self._bottoms - above - heights
        self.floors, self.heights = self._bottoms - padding / 2, heights - padding

    def draw(self, label: str, dropped: list[str]) -> Axes:
        """Draw all but the dots and the shading, and give the axes, which count in pixels.

        `dropped` names the columns that the user asked for and that have no room.
        """
        slot, view, theme = self._slot, self._view, self._view.theme
        ax, unit, (width, height) = pixel_axes(slot, label, slot.box), slot.look.unit, slot.box[2:]
        for lane, bottom in enumerate(self._bottoms[:-1].tolist()):
            shade, thickness = (
                (theme.quiet, 1) if self._lanes.starts_group(lane + 1) else (theme.background, 2)
            )
            ax.axhline(height - bottom, color=shade, lw=max(thickness * unit, 1), zorder=UNDERLINE)
        self._write_lanes()
        if len(view.class_names) == 2:
            line = empty_line(
                ax, theme.ink, max(BOUNDARY_WIDTH * unit, 1.5), LINES, label="boundary"
            )
            line.set(data=([width / 2] * 2, [0, height]), visible=view.shows("boundary"))
            _write_sides(slot, view, self._overhang)
        if not slot.bare:
            _write_axis(slot, view, dropped)
        return ax

    def _write_lanes(self) -> None:
        slot, view, lanes = self._slot, self._view, self._lanes
        look, box, muted, is_class = slot.look, slot.box, view.theme.muted, lanes.are_classes
        gap, left = LABEL_GAP * look.text, box.left - self._margin
        for lane, label in enumerate(self._labels):
            shade = (
                view.swatches[view.class_order[lanes.groups[lane][0]]].text if is_class else muted
            )
            baseline = box.top + self._bottoms[lane] - 0.26 * look.text
            slot.write(box.left - gap, baseline, label, look.small, shade, is_class, "right")
        room = self._margin + box.width / 2 - gap  # A heading stays on the left of the boundary.
        for lane, (bold, plain) in self._headings.items():
            baseline = box.top + self._tops[lane] + 0.98 * look.text
            bold = fitted_name(look, bold, room * (0.65 if plain else 1), look.text, bold=True)
            taken = look.width(bold, bold=True) + 0.4 * look.text
            slot.write(left, baseline, bold, bold=True)
            slot.write(
                left + taken,
                baseline,
                fitted_name(look, plain, room - taken, look.small),
                look.small,
                muted,
            )


def _headings(lanes: Lanes, labels: list[str]) -> dict[int, tuple[str, str]]:
    """The bold and the plain words above each lane that starts a group."""
    if not lanes.splits or lanes.are_classes:
        return {}
    if len(lanes.splits) == 1:
        return {0: (lanes.splits[0].name, "")}
    outer, inner = lanes.splits
    has_names = labels[0].startswith(f"{inner.name}: ")
    return {
        lane: (f"{outer.name}: {lanes.label(lane, 0)}", "" if has_names else f"by {inner.name}")
        for lane in filter(lanes.starts_group, range(len(lanes.groups)))
    }


def _write_sides(slot: Slot, view: View, taken: float) -> None:
    """Name the model's answer on each side of the boundary. The first `taken` pixels are in use."""
    look, box, gap = slot.look, slot.box, 0.6 * slot.look.text
    middle, baseline = box.left + box.width / 2, box.top + 0.98 * look.text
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


def _write_axis(slot: Slot, view: View, dropped: list[str]) -> None:
    look, box, theme = slot.look, slot.box, view.theme
    is_binary = len(view.class_names) == 2
    step = 1 if box.width / BINS > look.width("100% 90", look.small) else 5
    for tick in range(0, BINS + 1, step):
        text = f"{100 * tick // BINS}" + ("" if tick % 5 else "%")
        is_boundary = is_binary and tick == BINS // 2
        align = {0: "left", BINS: "right"}.get(tick, "center")
        place = box.left + box.width * tick / BINS, ticks_baseline(slot)
        slot.write(
            *place, text, look.small, theme.ink if is_boundary else theme.muted, is_boundary, align
        )
    subject = view.class_phrase(1) if is_binary else "the row's true class"
    subject = f'"{subject}"' if ":" in subject else subject
    wordings = [f"chance of {subject}, according to the model", f"chance of {subject}"]
    lack = f" (no room to group by {' and '.join(dropped)})" if dropped else ""
    shortest = ["no room for groups"] if dropped else []
    write_axis_name(slot, [*(wording + lack for wording in wordings), *shortest])
