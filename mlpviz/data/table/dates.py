"""Date columns: their values as years with a fraction, and whether the rows follow one."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from dateutil.parser import parse

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.base.number_format import DATE, date_of, year_of
from mlpviz.data.table.cells import is_gap, is_number, tidy
from mlpviz.data.table.table import Column

FEWEST_DATES = 8  # Fewer, such as three survey years, are groups of rows and not a series.
_MOST_PARSED = 600
_OPENING_LETTERS = 2000
_IN_ORDER = 0.9  # The share of the steps between rows that must go one way.
_MOSTLY = 0.75  # The share of the cells that must be dates.
_NO_YEAR = datetime(4, 1, 1)  # It fills in what a cell leaves out. It is in a leap year.
_YEARS_AHEAD = 10  # A year of two digits is taken to lie at most this far in the future.
_MORE_EVEN = 5  # One reading of 01/02/2024 wins if its steps are this many times more even.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# dateutil alone would also read "10-19" and "5m" as dates.
_DAY = re.compile(
    rf"\d[-/.]\d\d?[-/.]\d|\d{{4}}[-/]\d|\d[-/]\d{{4}}|\d{{8}}[T ]\d|\d.*{_MONTH}|{_MONTH}.*\d",
    re.IGNORECASE,
)
_CLOCK = re.compile(r"\d:\d\d")
_PERIODS = (
    re.compile(r"(?P<year>\d{4})[-_ /]?(?P<kind>[QWMH])(?P<part>\d\d?)", re.IGNORECASE),
    re.compile(r"(?P<kind>[QWMH])(?P<part>\d\d?)[-_ /](?P<year>\d{4})", re.IGNORECASE),
)
_IN_A_YEAR = {"H": 2, "Q": 4, "M": 12, "W": 365 / 7}
_SHORT_DATE = re.compile(r"(?<![\d:])(\d\d?)([-/.])(\d\d?)\2\d")
_MONTH_AND_YEAR = re.compile(rf"({_MONTH})[a-z]*[- ]\d\d", re.IGNORECASE)
Reading = tuple[bool, bool]  # Is the day first? Is the year first?
_YEAR_FIRST = (False, True)
_READINGS = ((False, False), (True, False), _YEAR_FIRST)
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
            found.append(order_of(column, times))
    return max(filter(None, found), key=lambda order: order.ranks.max(), default=None)


def order_of(column: Column, times: Array) -> DateOrder | None:
    """None if there are too few dates for a series."""
    ranks = _ranks(times)
    return DateOrder(column, ranks) if ranks.max() + 1 >= FEWEST_DATES else None


def holds_dates(column: Column) -> bool:
    """Whether most of its cells are dates that have a year, written as text."""
    if not _mostly(column, _is_day):
        return False
    cells = _with_days(_opening(column))
    years = np.array([_time_of(cell, False, False) for cell in cells])
    return bool((years > _NO_YEAR.year + 1).mean() >= _MOSTLY)


def years_of(column: Column) -> Array:
    """Each row's date as a year with a fraction, or NaN for a gap."""
    spellings, codes = column.spellings
    known = np.array([not is_gap(text) for text in spellings])
    cells = _with_days([text for text in spellings if not is_gap(text)])
    readings = _likeliest_readings(column, cells)
    years = np.full((len(readings), len(spellings)), np.nan)
    years[:, known] = [_in_century(_times_of(cells, way), cells) for way in readings]
    if (bad := known & ~(years[0] > _NO_YEAR.year + 1)).any():
        raise MlpvizError(
            f"{column.quote(int(bad[codes].argmax()))} is not a date like the others in its "
            "column. Correct it, or leave it blank."
        )
    if (differs := known & (years[0] != years[-1])).any():
        row = int(differs[codes].argmax())
        one, other = (DATE.text(reading[codes[row]]) for reading in (years[0], years[-1]))
        raise MlpvizError(
            f"{column.quote(row)} could be {one} or {other}, and no other cell tells which. "
            f"Write the dates with the year first, as in {date_of(years[0, codes[row]]):%Y-%m-%d}."
        )
    return np.asarray(years[0, codes])


def in_date_order(column: Column, names: Sequence[str]) -> tuple[str, ...]:
    """A column's categories from the earliest to the latest, if they are all dates."""
    if not holds_dates(column):
        return ()
    cells = _with_days(list(names))
    years = _in_century(_times_of(cells, _likeliest_readings(column, cells)[0]), cells)
    return tuple(names[index] for index in years.argsort()) if np.isfinite(years).all() else ()


def _likeliest_readings(column: Column, cells: list[str]) -> list[Reading]:
    """The way to read 01/02/03 that fits the most cells, or two ways if nothing decides.

    The cells of a training table help to decide for its test table.
    """
    if column.model:
        cells = cells + [text for text in column.model.spellings[0] if not is_gap(text)]
    short = [match for cell in cells if (match := _SHORT_DATE.search(cell))]
    if not short:
        return [_READINGS[0]]
    # The cells with the largest numbers rule out the most readings.
    telling = [max(short, key=lambda match: int(match[part])).string for part in (1, 3)]
    sample = [match.string for match in short[:_MOST_PARSED]] + telling
    ways = _READINGS[1:] if short[0][2] == "." else _READINGS  # No country writes month.day.year.
    times = {way: _in_century(_times_of(sample, way), sample) for way in ways}
    most = max(np.isfinite(found).sum() for found in times.values())
    fitting = [way for way in ways if np.isfinite(times[way]).sum() == most]
    unevenness = {way: _unevenness(times[way][: -len(telling)]) for way in fitting}
    close = [way for way in fitting if unevenness[way] <= _MORE_EVEN * min(unevenness.values())]
    # With slashes or points, a year of two digits comes first only where nothing else fits as well.
    return [way for way in close if way != _YEAR_FIRST or short[0][2] == "-"] or close


def _unevenness(times: Array) -> float:
    """The longest step between neighbouring dates, in usual steps."""
    steps = np.diff(np.unique(times[np.isfinite(times)]))
    return float(steps.max() / np.median(steps)) if len(steps) + 1 >= FEWEST_DATES else 1.0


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
    if _mostly(column, _is_day):
        yield from _parsed_columns(column)
    elif _mostly(column, _CLOCK.search):
        # A time of day that starts again does not tell which row is later.
        yield from (times for times in _parsed_columns(column) if _share_in_order(times) == 1)
    elif holds_numbered_dates(column):
        yield column.values


def _opening(column: Column) -> list[str]:
    opening = column.content[:_OPENING_LETTERS] if isinstance(column.content, str) else ""
    return [tidy(cell) for cell in opening.split("\n") if not is_gap(cell)]


def _mostly(column: Column, test: Callable[[str], object]) -> bool:
    cells = _opening(column)
    return sum(not is_number(cell) and bool(test(cell)) for cell in cells) > len(cells) / 2


def _is_day(cell: str) -> bool:
    return bool(_DAY.search(cell) or _period(cell))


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
    cells = _with_days([spellings[index] for index in sampled])
    for reading in _READINGS:
        times = _in_century(_times_of(cells, reading), cells)
        known = np.isfinite(times)
        if known.mean() < _MOSTLY or _share_in_order(times) < _IN_ORDER:
            continue
        dated = times[known]
        by_spelling = np.interp(np.arange(len(spellings)), sampled[known], dated)
        by_spelling[sampled[~known]] = np.nan
        yield np.where(column.gaps, np.nan, by_spelling[codes])
        if _share_in_order(dated) == 1:
            return


def _with_days(cells: list[str]) -> list[str]:
    """Jan-24 is a month, as a spreadsheet writes it, if the next cell is in another month."""
    months = [
        match[1] for cell in dict.fromkeys(cells) if (match := _MONTH_AND_YEAR.fullmatch(cell))
    ]
    if sum(one != other for one, other in pairwise(months)) <= len(months) / 2:
        return cells
    return [f"1 {cell}" if _MONTH_AND_YEAR.fullmatch(cell) else cell for cell in cells]


def _in_century(years: Array, cells: list[str]) -> Array:
    """Years of two digits are put in the recent past, and a series runs on past 99."""
    known = years > _NO_YEAR.year + 1
    if not known.any() or any(re.search(r"(?<![+\d])\d{4}", cell) for cell in cells):
        return years
    latest = datetime.now().year + _YEARS_AHEAD
    dated = years[known] - 100 * (years[known] > latest)
    if _share_in_order(dated) >= _IN_ORDER:
        dated = np.unwrap(dated, period=100)
        dated -= 100 * math.ceil((dated.max() - latest) / 100)
    years = years.copy()
    years[known] = dated
    return years


def _times_of(cells: list[str], reading: Reading) -> Array:
    return np.array(
        [_time_of(cell, *reading) if _fits(cell, *reading) else np.nan for cell in cells]
    )


def _fits(cell: str, day_first: bool, year_first: bool) -> bool:
    """dateutil would swap the day and the month of 13/01/2024 without a warning."""
    short = _SHORT_DATE.search(cell)
    if not short:
        return True
    if year_first:
        return int(short[3]) <= 12 and not re.search(r"[-/.]\d{4}", cell)
    return int(short[3 if day_first else 1]) <= 12 and int(short[1]) <= 31


def _time_of(cell: str, day_first: bool, year_first: bool) -> float:
    """The year with its fraction, or NaN."""
    if period := _period(cell):
        return int(period["year"]) + (int(period["part"]) - 1) / _IN_A_YEAR[period["kind"].upper()]
    with suppress(ValueError):  # This is the usual form, and many times quicker to read.
        return year_of(datetime.fromisoformat(cell))
    day_first &= _SHORT_DATE.search(cell) is not None
    try:
        time = parse(
            cell, default=_NO_YEAR, dayfirst=day_first, yearfirst=year_first, ignoretz=True
        )
    except (ValueError, ArithmeticError):
        return math.nan
    return year_of(time)


def _period(cell: str) -> re.Match[str] | None:
    """A numbered part of a year, such as 2020Q1 or 2020-W05."""
    return next(filter(None, (pattern.fullmatch(cell) for pattern in _PERIODS)), None)
