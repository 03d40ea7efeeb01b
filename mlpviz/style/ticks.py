"""Round numbers along an axis, written out in the user's units."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from mlpviz.base import words
from mlpviz.base.number_format import MONTHS, PLAIN, NumberFormat, date_of, year_of
from mlpviz.style.look import Look
from mlpviz.style.text import one_line

# The steps between the ticks of dates, from the finest, in NumPy's units of time.
_DATE_STEPS = {"s": (1, 5, 15, 30), "m": (1, 5, 15, 30), "h": (1, 3, 6, 12), "D": (1, 2, 7, 14)}
_DATE_STEPS |= {"M": (1, 2, 3, 6)}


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


def spaced_ticks(
    low: float,
    high: float,
    length: float,
    look: Look,
    whole: bool = False,
    form: NumberFormat = PLAIN,
) -> Ticks:
    """Ticks for a horizontal axis of this length, as many as leave their labels room."""
    trial = format_ticks(low, high, 6, form, whole)
    most = min(int(length / (trial.widest(look) + 2 * look.text)), 8)
    return format_ticks(low, high, most, form, whole)


def named_ticks(
    names: Sequence[str], ends: Sequence[float], length: float, look: Look, first: int = 0
) -> Ticks:
    """A name at each whole number from `first` on, or at every few where they are many."""
    pitch = length / (ends[1] - ends[0])
    widest = max(look.width(one_line(name), look.small) for name in names)
    step = math.ceil(min(widest + look.small, (3 if len(names) <= 8 else 8) * look.small) / pitch)
    shown = [code for code in range(0, len(names), step) if ends[0] < first + code < ends[1]]
    labels = [look.elided(one_line(names[n]), 0.92 * step * pitch, look.small) for n in shown]
    return Ticks([first + code for code in shown], labels, are_names=True)


def format_ticks(
    low: float, high: float, most: int, form: NumberFormat, whole: bool = False
) -> Ticks:
    """About `most` ticks at most, with the column's unit, as dates, or for a logarithmic scale.

    The ends and the places are values of the column, whatever the scale.
    """
    if form.is_date:
        return _date_ticks(low, high, max(most, 2))
    places = _log_places(low, high, max(most, 2)) if form.is_log and low > 0 else []
    if len(places) > 1:
        labels = list(map(words.rounded, places))
    else:
        places, labels, _ = round_ticks(low, high, most, whole)
    return Ticks(places, list(map(form.with_unit, labels)))


def _log_places(low: float, high: float, most: int) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in ((1, 2, 5), (1, 3), (1,)):
        rounds = (float(f"{digit}e{power}") for power in powers for digit in digits)
        places = [place for place in rounds if low <= place <= high]
        if len(places) <= most:
            return places
    return places[:: math.ceil(len(places) / most)]


def _date_ticks(low: float, high: float, most: int) -> Ticks:
    """A label gives the year, or the day of a time, only where it is new."""
    ends = np.array([date_of(low), date_of(high)], dtype="datetime64[s]")
    for unit, steps in _DATE_STEPS.items():
        first, last = ends.astype(f"datetime64[{unit}]").astype(np.int64).tolist()
        step = next((step for step in steps if last - first <= step * most), None)
        if step is not None:
            break
    else:
        places = round_ticks(low, high, most, whole=True).places
        return Ticks(places, [f"{place:.0f}" for place in places])
    counts = np.arange(first - first % step, last + 1, step)
    times = counts.astype(f"datetime64[{unit}]").astype("datetime64[s]").tolist()
    times = [time for time in times if low <= year_of(time) <= high]
    labels, before = [], ""
    for time in times:
        month = MONTHS[time.month - 1]
        day = f"{time.day} {month}"
        if unit in "DM":
            own, wider = day if unit == "D" else month, str(time.year)
            labels.append(own if wider == before else f"{own} {wider}")
        else:
            own, wider = f"{time:%H:%M:%S}" if unit == "s" else f"{time:%H:%M}", day
            labels.append(own if wider == before else f"{wider} {own}")
        before = wider
    return Ticks(list(map(year_of, times)), labels)
