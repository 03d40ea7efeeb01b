"""A sweep over one setting, as a film shows it: that setting as a clock, and the networks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.run.clock import Clock
from mlpviz.run.differences import spoken, spoken_value
from mlpviz.run.run import Run

_NOUNS = {"hidden": "neurons", "lr": "learning rate", "l1": "L1 penalty"}
_COUNTED = {"hidden": "neuron", "samples": "sample", "epochs": "epoch"}


class SweptValue(NamedTuple):
    """What came of one value of the setting."""

    value: Any
    details: str  # Other settings that were chosen differently for it, in words.
    seeds: int  # How many finished.
    readings: Sequence[Mapping[str, float]]  # The final scores of those that did not diverge.
    runs: Mapping[str, Run]  # The first seeds by name, each with its last snapshot alone.


@dataclass(frozen=True)
class SweptSetting:
    """A setting's name and its values. `interruption` says how much of the sweep was done."""

    name: str
    given: Sequence[SweptValue]
    interruption: str = ""

    @cached_property
    def _sizes(self) -> list[float] | None:
        """A number for each given value, if all differ. Layers count their neurons."""
        values = [sum(own.value) if self.name == "hidden" else own.value for own in self.given]
        are_numbers = all(type(value) in (int, float) for value in values)
        return values if are_numbers and len(set(values)) == len(values) else None

    @property
    def is_numeric(self) -> bool:
        """If not, the clock counts the values from 1, and there is nothing between two of them."""
        return self._sizes is not None

    @cached_property
    def values(self) -> Sequence[SweptValue]:
        """In the order of the clock."""
        return [self.given[i] for i in np.argsort(self._sizes)] if self._sizes else self.given

    @cached_property
    def clock(self) -> Clock:
        numbers = sorted(self._sizes) if self._sizes else list(range(1, len(self.given) + 1))
        is_log = numbers[0] > 0 and has_even_ratios(numbers)
        labels = dict(zip(numbers, map(self._phrase, self.values), strict=True))
        return Clock(self._noun, numbers, "log" if is_log else "linear", labels)

    @property
    def counts_things(self) -> bool:
        """Whether a value is written before its noun, as in "8 neurons"."""
        return self.name in _COUNTED

    @property
    def _noun(self) -> str:
        return _NOUNS.get(self.name, self.name.replace("_", " "))

    def _phrase(self, own: SweptValue) -> str:
        if self.name == "hidden":
            return spoken(self.name, own.value)
        if self.counts_things:
            return words.count(own.value, _COUNTED[self.name])
        return f"{self._noun} {self._brief(own)}"

    def _brief(self, own: SweptValue) -> str:
        if self.name == "hidden":
            return " + ".join(f"{n:,}" for n in own.value) or "0"
        if self.counts_things:
            return f"{own.value:,}"
        return spoken_value(self.name, own.value)

    @cached_property
    def brief_labels(self) -> list[str]:
        """Each value without the setting's name."""
        return list(map(self._brief, self.values))

    def quartiles(self, key: str) -> Array:
        """The (3, values) lower quartile, median and upper quartile of a score over the seeds."""
        scores = [[reading.get(key, np.nan) for reading in own.readings] for own in self.values]
        return np.array([np.quantile(own or [np.nan], (0.25, 0.5, 0.75)) for own in scores]).T


def has_even_ratios(numbers: Sequence[float]) -> bool:
    """Whether rising numbers above zero lie more evenly on a logarithmic scale."""
    if len(numbers) < 3:
        return False
    ratios, steps = np.diff(np.log(numbers)), np.diff(numbers)
    return bool(ratios.max() / ratios.sum() < 0.9 * steps.max() / steps.sum())
