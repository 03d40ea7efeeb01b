"""How the numbers of one column are written, and on which scale they are drawn."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
FIRST_YEAR, LAST_YEAR = 1, 9998


@dataclass(frozen=True)
class NumberFormat:
    """How the numbers of one column are written, and on which scale they are drawn.

    It never changes the numbers. 8.9% is held as 8.9, and a date as a year with a fraction.
    """

    prefix: str = ""  # A unit before the digits, such as "$".
    suffix: str = ""  # A unit after them, with its space if it has one: "%" or " kg".
    is_date: bool = False
    is_log: bool = False

    @property
    def unit(self) -> str:
        return (self.prefix + self.suffix).strip()

    def text(self, value: float) -> str:
        """One value, as in "−$2.50", "8.9%", "12,400" or "1 Feb 1949"."""
        if not math.isfinite(value):
            return "–"
        if self.is_date:
            time = date_of(value)
            clock = f" {time:%H:%M}" if time.hour or time.minute else ""
            return f"{time.day} {MONTHS[time.month - 1]} {time.year}{clock}"
        size = abs(value)
        if 1000 <= size < 1e12:
            digits = f"{value:,.0f}" if size >= 10_000 or self.unit else f"{value:.0f}"
        elif self.prefix and value % 1 and 0.1 <= size < 1000:
            digits = f"{value:.2f}"  # Money is written with its cents.
        else:
            digits = words.rounded(value, 4)
        return self.with_unit(digits)

    def with_unit(self, digits: str) -> str:
        """A number that is already written out, with the unit put after its sign."""
        sign = "−" if digits.startswith(("-", "−")) else ""
        return f"{sign}{self.prefix}{digits.lstrip('-−')}{self.suffix}"

    def share_of(self, values: Array | float, low: float, high: float) -> Array:
        """Where the values lie on a scale from `low` (0) to `high` (1), or at its nearer end."""
        within = np.clip(values, low, high)
        if self.is_log:
            return np.asarray(np.log(within / low) / (math.log(high / low) or 1))
        return np.asarray((within - low) / (high - low or 1))

    def value_at(self, shares: Array | float, low: float, high: float) -> Array:
        """The values at these places on a scale. It is the reverse of `share_of`."""
        if self.is_log:
            return np.asarray(low * (high / low) ** shares)
        return np.asarray(low + (high - low) * shares)


PLAIN, DATE = NumberFormat(), NumberFormat(is_date=True)


def year_of(time: datetime) -> float:
    """The year, plus the share of it that has gone by. Noon on 2 July 1949 is 1949.5."""
    start = datetime(time.year, 1, 1)
    return time.year + (time.replace(tzinfo=None) - start) / _length(time.year)


def date_of(year: float) -> datetime:
    """The reverse of `year_of`, to the nearest second."""
    whole, share = divmod(min(max(year, FIRST_YEAR), LAST_YEAR), 1)
    seconds = round(share * _length(int(whole)).total_seconds())
    return datetime(int(whole), 1, 1) + timedelta(seconds=seconds)


def _length(year: int) -> timedelta:
    return datetime(year, 12, 31) - datetime(year, 1, 1) + timedelta(days=1)
