"""Round numbers along an axis, written out in the user's units."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from mlpviz.base import words
from mlpviz.style.look import Look
from mlpviz.style.text import one_line


class Ticks(NamedTuple):
    """The places and labels of an axis's ticks."""

    places: list[float]
    labels: list[str]
    are_names: bool = False  # Without them, an axis of categories would say nothing.

    def widest(self, look: Look) -> float:
        return max((look.width(label, look.small) for label in self.labels), default=0.0)

    def between(self, low: float, high: float) -> "Ticks":
        kept = [index for index, place in enumerate(self.places) if low <= place <= high]
        return self._replace(
            places=[self.places[i] for i in kept], labels=[self.labels[i] for i in kept]
        )

    def put_on(self, axis: Axis, look: Look) -> None:
        axis.set_ticks(self.places, self.labels, fontsize=look.small)


def round_ticks(low: float, high: float, most: int, whole: bool = False) -> Ticks:
    locator = MaxNLocator(max(most, 2), steps=[1, 2, 5, 10], integer=whole)
    candidates = [float(place) for place in locator.tick_values(low, high)]
    places = [place for place in candidates if low <= place <= high]
    step = math.floor(math.log10(candidates[1] - candidates[0]) + 1e-6)
    largest = max(abs(low), abs(high))
    if step < -5 or (largest >= 1e7 and step > 4):
        digits = math.floor(math.log10(largest)) - step + 1
        labels = [words.rounded(p, digits) if abs(p) > 10.0**step / 2 else "0" for p in places]
    else:
        comma = "," if largest >= 10_000 else ""  # Years take none.
        labels = [f"{place:z{comma}.{max(-step, 0)}f}" for place in places]
    return Ticks(places, [label.replace("-", "−") for label in labels])


def spaced_ticks(low: float, high: float, length: float, look: Look, whole: bool = False) -> Ticks:
    """Ticks for a horizontal axis of this length, as many as leave their labels room."""
    trial = round_ticks(low, high, 6, whole)
    return round_ticks(low, high, min(int(length / (trial.widest(look) + 2 * look.text)), 8), whole)


def named_ticks(names: Sequence[str], ends: Sequence[float], length: float, look: Look) -> Ticks:
    """A name at each whole number of a horizontal axis, or at every few where they are many."""
    pitch = length / (ends[1] - ends[0])
    widest = max(look.width(one_line(name), look.small) for name in names)
    step = math.ceil(min(widest + look.small, (3 if len(names) <= 8 else 8) * look.small) / pitch)
    shown = [code for code in range(0, len(names), step) if ends[0] < code < ends[1]]
    labels = [look.elided(one_line(names[n]), 0.92 * step * pitch, look.small) for n in shown]
    return Ticks([*shown], labels, are_names=True)
