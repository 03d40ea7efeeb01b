"""The heading of a panel: its title, and a key to its marks and colours."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.lines import Line2D

from mlpviz.base import words
from mlpviz.style.color import Color
from mlpviz.style.look import Look
from mlpviz.style.measures import CURVE_WIDTH, HALF_DIGIT, LINE_HEIGHT
from mlpviz.style.slot import Slot
from mlpviz.style.wrapping import wrap

_MARK, _LINE, _BAR = 0.9, 1.7, 4.5  # The room for each, in small text sizes, as are the next two.
_GAP, _BAR_GAP = 0.8, 0.35
_LARGEST_SHARE = 0.3  # Of a panel's height.


class KeyEntry(NamedTuple):
    """Words after a marker, a line, a bar of colours, or nothing."""

    text: str
    colors: Sequence[Color] = ()
    marker: str = ""
    dashes: tuple[float, ...] = ()  # In `Look.unit`.
    before: str = ""  # The number at the low end of a bar.

    @classmethod
    def bar(cls, low: float, high: float, colors: Sequence[Color]) -> "KeyEntry":
        digits = next(
            (n for n in range(3, 9) if words.rounded(low, n) != words.rounded(high, n)), 3
        )
        return cls(words.rounded(high, digits), colors, before=words.rounded(low, digits))

    def indent(self, look: Look) -> float:
        if self.before:
            return look.width(self.before, look.small) + (_BAR + 2 * _BAR_GAP) * look.small
        return (_MARK if self.marker else _LINE) * look.small if self.colors else 0

    def width(self, look: Look) -> float:
        return self.indent(look) + look.width(self.text, look.small)


def under_heading(slot: Slot, title: str, entries: Sequence[KeyEntry]) -> Slot:
    """Write the heading, and give the rest. The key shares the title's line if it fits there."""
    look, box = slot.look, slot.box
    gap, pitch = _GAP * look.small, LINE_HEIGHT * look.small
    title = look.elided(title, box.width, bold=True)
    entries = [
        entry._replace(text=look.elided(entry.text, box.width - entry.indent(look), look.small))
        for entry in entries
    ]
    baseline = box.top + look.text
    slot.write(box.left, baseline, title, bold=True)
    needed = sum(entry.width(look) + gap for entry in entries)
    if title and look.width(title, bold=True) + needed <= box.width:
        _write_line(slot, entries, box.right - needed + gap, baseline)
    elif entries:
        baseline -= 0 if title else pitch
        for line in _lines(entries, look, box.width, int(_LARGEST_SHARE * box.height / pitch)):
            baseline += pitch
            _write_line(slot, line, box.left, baseline)
    elif not title and not slot.titled:
        return slot
    return slot.at(box.inset(top=baseline - box.top + 0.55 * look.text))


def _lines(entries: list[KeyEntry], look: Look, room: float, most: int) -> list[list[KeyEntry]]:
    """If they take too many lines, the last entries give way to their count."""
    for kept in range(len(entries), -1, -1):
        rest = [KeyEntry(f"and {len(entries) - kept} more")] if kept < len(entries) else []
        lines = wrap(entries[:kept] + rest, lambda own: own.width(look), room, _GAP * look.small)
        if len(lines) <= max(most, 1):
            break
    return lines


def _write_line(slot: Slot, entries: Sequence[KeyEntry], left: float, baseline: float) -> None:
    look, size = slot.look, slot.look.small

    def add(across: Sequence[float], color: Color, **style: Any) -> None:
        places = [slot.fraction(x, round(baseline - HALF_DIGIT * size)) for x in across]
        line = Line2D(*np.transpose(places), color=color, solid_capstyle="butt", **style)
        line.set_transform(slot.figure.transFigure)
        slot.figure.add_artist(line)

    for entry in entries:
        start = left + entry.indent(look)
        if entry.before:
            slot.write(left, baseline, entry.before, size, look.theme.muted)
            edges = start - size * (_BAR_GAP + np.linspace(_BAR, 0, len(entry.colors) + 1))
            for index, color in enumerate(entry.colors):
                # Each colour runs on under the next, so that no seam shows.
                add([edges[index], edges[-1]], color, linewidth=round(0.6 * size))
        elif entry.marker:
            mark = {"marker": entry.marker, "markersize": 0.55 * size, "markeredgewidth": 0}
            add([left + 0.3 * size], entry.colors[0], **mark)
        elif entry.colors:
            style = line_style(look, entry.dashes)
            add([left, start - _BAR_GAP * size], entry.colors[0], **style)
        slot.write(start, baseline, entry.text, size, look.theme.muted)
        left += entry.width(look) + _GAP * size


def line_style(look: Look, dashes: Sequence[float]) -> dict[str, Any]:
    pattern = (0, [length * look.unit for length in dashes]) if dashes else "-"
    return {"linewidth": CURVE_WIDTH * look.unit, "linestyle": pattern}
