"""The words around a table's panels: labels on the left, ticks below, and rows of bars."""

import math
import re
from collections.abc import Sequence

import numpy as np

from mlpviz.style.look import Look
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import Box, Slot
from mlpviz.style.ticks import Ticks

WIDEST_LABELS = 0.26  # As a share of the width, for the labels on the left of a panel.
LABEL_GAP = 0.55  # Between those labels and the panel, in text sizes, as are the next three.
TICKS_HEIGHT, AXIS_HEIGHT = 1.15, 2.3  # Below a panel: its ticks alone, and with the axis's name.
_OVERHANG = 0.3  # How far a tick's label may reach past the end of its axis.
_TICK_DROP, _NAME_DROP = 1.12, 2.42  # From the panel down to those baselines, in small text sizes.


def first_fitting(
    look: Look, wordings: Sequence[str], room: float, size: float, bold: bool = False
) -> str:
    """The first wording that fits, or else the last one cut short."""
    return look.fitting(wordings, room, size, bold) or look.elided(wordings[-1], room, size, bold)


def fitted_name(look: Look, name: str, room: float, size: float, bold: bool = False) -> str:
    """A name that is too long first loses any part in brackets, such as its unit."""
    return first_fitting(look, [name, re.sub(r"\s+\(.*?\)", "", name)], room, size, bold)


def beside_labels(slot: Slot, wanted: float) -> tuple[Box, float]:
    """The box for a panel's marks, and the width on its left for labels.

    Panels that are stacked have been given one margin, so that their marks line up.
    """
    if slot.margin:
        return slot.box, slot.margin
    margin = min(wanted, WIDEST_LABELS * slot.box.width)
    return slot.box.inset(margin), margin


def label_room(look: Look, margin: float) -> float:
    """The widest label that a margin holds. The margin may have been rounded down."""
    return margin - LABEL_GAP * look.text + 1


def ticks_baseline(slot: Slot) -> float:
    return slot.box.bottom + _TICK_DROP * slot.look.small


def write_ticks_below(
    slot: Slot, ticks: Ticks, ends: Sequence[float], before: float = math.inf
) -> None:
    """Write the ticks under a slot, except those that would stick out or reach `before`."""
    look, box, overhang = slot.look, slot.box, _OVERHANG * slot.look.text
    for place, text in zip(ticks.places, ticks.labels, strict=True):
        middle = float(np.interp(place, ends, (box.left, box.right)))
        half = look.width(text, look.small) / 2
        if box.left - overhang <= middle - half and middle + half <= min(
            box.right + overhang, before
        ):
            slot.write(
                middle, ticks_baseline(slot), text, look.small, look.theme.muted, align="center"
            )


def write_ticks_beside(slot: Slot, ticks: Ticks, ends: Sequence[float], margin: float) -> None:
    """Write the ticks in the margin on the left of a slot, except those that would stick out."""
    look, box = slot.look, slot.box
    right = box.left - LABEL_GAP * look.text
    for place, text in zip(ticks.places, ticks.labels, strict=True):
        middle = float(np.interp(place, ends, (box.bottom, box.top)))
        is_narrow = look.width(text, look.small) <= label_room(look, margin)
        if is_narrow and middle > box.top + _OVERHANG * look.text:
            baseline = middle + HALF_DIGIT * look.small
            slot.write(right, baseline, text, look.small, look.theme.muted, align="right")


def write_axis_name(slot: Slot, wordings: Sequence[str]) -> None:
    look, box = slot.look, slot.box
    name = first_fitting(look, wordings, box.width, look.small)
    place = box.left + box.width / 2, box.bottom + _NAME_DROP * look.small
    slot.write(*place, name, look.small, look.theme.muted, align="center")


class BarRows:
    """Rows for bars, from the top of a slot down, each named in the margin.

    Attributes
    ----------
    box
        The part of the slot that the rows fill.
    middles
        The height of each row's middle, measured down from the top of the figure.
    thickness
        That of a bar.
    """

    HEIGHT, _TALLEST, _THICKEST = 1.0, 2.0, 0.85  # In text sizes.
    _BAR = 0.62  # Its thickness, as a share of a row.

    def __init__(self, slot: Slot, margin: float, names: Sequence[Sequence[str]]) -> None:
        look = slot.look
        pitch = min(slot.box.height / len(names), self._TALLEST * look.text)
        self.box = slot.box._replace(height=pitch * len(names)).snapped()
        self.middles = self.box.top + pitch * (np.arange(len(names)) + 0.5)
        self.thickness = min(self._BAR * pitch, self._THICKEST * look.text)
        for wordings, middle in zip(names, self.middles.tolist(), strict=True):
            name = first_fitting(look, wordings, label_room(look, margin), look.small)
            slot.write(self.box.left - margin, middle + HALF_DIGIT * look.small, name, look.small)

    @classmethod
    def count_in(cls, box: Box, look: Look) -> int:
        """How many rows fit. A box that was sized for them may be short by a rounding error."""
        return max(int(box.height / look.text / cls.HEIGHT + 0.01), 1)
