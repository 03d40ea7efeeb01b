"""Whether a table's rows are in the order of a date column, and each row's place in time."""

import math
import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np
from dateutil.parser import parse

from mlpviz.base.arrays import Array
from mlpviz.data.table.cells import is_gap, is_number
from mlpviz.data.table.table import Column

_FEWEST_DATES = 8  # Fewer, such as three survey years, are groups of rows and not a series.
_MOST_PARSED = 600
_OPENING_LETTERS = 2000
_IN_ORDER = 0.9  # The share of the steps between rows that must go one way.
_CENTURY = 36525 * 86400.0
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# dateutil alone would also read "10-19" and "5m" as dates.
_DAY = re.compile(
    rf"\d[-/.]\d\d?[-/.]\d|\d{{4}}[-/]\d|\d[-/]\d{{4}}|\d{{8}}[T ]\d|\d.*{_MONTH}|{_MONTH}.*\d",
    re.IGNORECASE,
)
_CLOCK = re.compile(r"\d:\d\d")
_PERIODS = (
    re.compile(r"(?P<year>\d{4})[-_ /]?[QWMH](?P<part>\d\d?)", re.IGNORECASE),
    re.compile(r"[QWMH](?P<part>\d\d?)[-_ /](?P<year>\d{4})", re.IGNORECASE),
)
_READINGS = ((False, False), (True, False), (False, True))  # Is the day first? Is the year first?
_TIME = re.compile(r"(?:unix |epoch )?time(?: stamp)?(?: (?:in )?(?:[mun]?s|sec\w*|min\w*|h|utc))?")


class DateOrder(NamedTuple):
    """A date column, and a rank for each row. Later is larger, and equal dates share a rank."""

    column: Column
    ranks: Array


def date_order(columns: list[Column], rows: Array) -> DateOrder | None:
    """Of the date columns that these rows follow, the one with the most different dates."""
    found = []
    for column in columns:
        readings = [times[rows] for times in _readings(column)]
        if readings and _share_in_order(times := max(readings, key=_share_in_order)) >= _IN_ORDER:
            found.append(DateOrder(column, _ranks(times)))
    best = max(found, key=lambda order: order.ranks.max(), default=None)
    return best if best and best.ranks.max() + 1 >= _FEWEST_DATES else None


def _share_in_order(times: Array) -> float:
    """A few steps may go back: at a typo, or where the series of another shop or country starts."""
    steps = np.diff(times[np.isfinite(times)])
    later, earlier = int((steps > 0).sum()), int((steps < 0).sum())
    return max(later, earlier) / max(later + earlier, 1)


def _ranks(times: Array) -> Array:
    """A row without a date counts as the nearest dated row above it."""
    known = np.isfinite(times)
    ranks = np.unique(times[known], return_inverse=True)[1]
    return np.asarray(ranks[np.maximum(known.cumsum() - 1, 0)])


def _readings(column: Column) -> Iterator[Array]:
    """Each row's time as a number, for each way to read the column. Nothing if it has no dates."""
    opening = column.content[:_OPENING_LETTERS] if isinstance(column.content, str) else ""
    cells = [cell.strip() for cell in opening.split("\n") if not is_gap(cell)]
    words = [cell for cell in cells if not is_number(cell)]
    if sum(bool(_DAY.search(cell) or _period(cell)) for cell in words) > len(cells) / 2:
        yield from _parsed_columns(column)
    elif sum(bool(_CLOCK.search(cell)) for cell in words) > len(cells) / 2:
        # A time of day that starts again does not tell which row is later.
        yield from (times for times in _parsed_columns(column) if _share_in_order(times) == 1)
    elif holds_numbered_dates(column):
        yield column.values


def holds_numbered_dates(column: Column) -> bool:
    """`year` and `sale_date` are dates. `years` and `study_time` are lengths of time."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.heading).casefold())
    if {"date", "datetime", "timestamp"} & set(words):
        return column.is_numeric
    if {"year", "yr"} & set(words) and column.is_numeric:
        are_years = ((column.distinct >= 1000) & (column.distinct <= 2200)).all()
        return len(words) == 1 or bool(are_years)
    is_time = bool(_TIME.fullmatch(" ".join(words))) and column.is_numeric
    return is_time and _share_in_order(column.values) == 1


def _parsed_columns(column: Column) -> Iterator[Array]:
    """Only a sample is parsed. If it is in order, the cells between take the times between."""
    spellings, codes = column.spellings  # In the order in which they first appear.
    sampled = np.linspace(0, len(spellings) - 1, min(len(spellings), _MOST_PARSED)).astype(int)
    cells = [spellings[index] for index in sampled]
    has_century = any(re.search(r"\d{4}", cell) for cell in cells)
    for day_first, year_first in _READINGS:
        times = np.array([_time_of(cell, day_first, year_first) for cell in cells])
        known = np.isfinite(times)
        if known.mean() < 0.75 or _share_in_order(times) < _IN_ORDER:
            continue
        dated = times[known] if has_century else np.unwrap(times[known], period=_CENTURY)
        by_spelling = np.interp(np.arange(len(spellings)), sampled[known], dated)
        by_spelling[sampled[~known]] = np.nan
        yield np.where(column.gaps, np.nan, by_spelling[codes])
        if _share_in_order(dated) == 1:
            return


def _time_of(cell: str, day_first: bool, year_first: bool) -> float:
    """A number that is larger for a later time, or NaN."""
    if period := _period(cell):
        return int(period["year"]) + int(period["part"]) / 100
    start = datetime(2000, 1, 1)
    try:
        time = parse(cell, default=start, dayfirst=day_first, yearfirst=year_first, ignoretz=True)
    except (ValueError, ArithmeticError):
        return math.nan
    return float((time - start).total_seconds())


def _period(cell: str) -> re.Match[str] | None:
    """A numbered part of a year, such as 2020Q1 or 2020-W05."""
    return next(filter(None, (pattern.fullmatch(cell) for pattern in _PERIODS)), None)
