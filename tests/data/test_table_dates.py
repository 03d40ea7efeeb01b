"""Rows in the order of a date column are held out from the late end."""

import logging

import numpy as np
import pandas as pd
import polars as pl
import pytest

import mlpviz as mv
from mlpviz.data.table import dates

DAYS = pd.date_range("2019-11-20", periods=100)


def frame_of(cells, heading="when"):
    """`place` rises with the rows, so it tells which of them were held out."""
    rng = np.random.default_rng(0)
    place = np.arange(len(cells)) + rng.uniform(0, 0.5, len(cells))
    return pd.DataFrame({heading: cells, "place": place, "target": rng.normal(size=len(cells))})


def held_out(source):
    data = mv.read_table(source, features="place", holdout=0.2)
    return sorted(data.test.X[:, 0].astype(int).tolist())


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        *(
            ("when", DAYS.strftime(form))
            for form in (
                *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%y-%m-%d", "%b %d, %Y"),
                *("%d-%b-%y", "%A %d %B %Y", "%Y-%m-%dT%H:%M:%S+01:00", "%m/%d/%y %I:%M %p"),
            )
        ),
        ("when", pd.period_range("1990", periods=100, freq="Q").astype(str)),
        ("when", pd.period_range("1990", periods=100, freq="M").astype(str)),
        ("when", pd.date_range("1925", periods=100, freq="YS").strftime("%m/%d/%y")),
        ("when", pd.date_range("2020", periods=100, freq="7min").strftime("%H:%M")),
        ("SaleDate", DAYS.strftime("%Y%m%d")),
        ("Year", np.arange(1900, 2000)),
        ("time (s)", np.arange(100) / 8),
        ("timestamp", 1_600_000_000 + 60 * np.arange(100)),
    ],
)
def test_the_latest_rows_are_held_out(heading, cells, step, tmp_path):
    frame_of(cells, heading)[::step].to_csv(tmp_path / "t.csv", index=False)
    assert held_out(tmp_path / "t.csv") == list(range(80, 100))


def test_dates_that_come_with_their_type(tmp_path, caplog):
    caplog.set_level(logging.INFO, "mlpviz")
    frame = frame_of(DAYS)
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    indexed = frame.set_index("when")
    indexed.to_parquet(tmp_path / "indexed.parquet")
    for source in (frame, indexed, pl.from_pandas(frame), *tmp_path.iterdir()):
        caplog.clear()
        assert held_out(source) == list(range(80, 100))
        assert "in the order of when" in caplog.text


def test_blank_dates_dropped_rows_and_a_footer_do_not_hide_the_order(tmp_path):
    frame = frame_of(DAYS[:50].repeat(2).strftime("%d/%m/%Y"))
    frame.loc[[0, 31, 95], "when"] = ["", "unknown", ""]
    frame.loc[[5, 6], "target"] = np.nan
    (tmp_path / "t.csv").write_text(frame.to_csv(index=False) + "Total,1,2\n")
    assert held_out(tmp_path / "t.csv") == list(range(80, 100))


def test_series_that_follow_one_another_are_each_held_out_from_the_late_end():
    frame = frame_of(np.tile(DAYS[:50].strftime("%m/%d/%Y"), 2))
    assert held_out(frame) == [*range(40, 50), *range(90, 100)]


def test_a_long_table_has_only_a_sample_parsed(monkeypatch):
    parsed, parse = [], dates.parse
    monkeypatch.setattr(dates, "parse", lambda *a, **k: parsed.append(a) or parse(*a, **k))
    frame = frame_of(pd.date_range("2020", periods=10_000, freq="h"))
    assert held_out(frame) == list(range(8000, 10_000))
    assert len(parsed) < 1000
    frame["when"] = np.random.default_rng(0).permutation(frame["when"])
    assert held_out(frame) == held_out(frame.drop(columns="when"))


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("date", np.random.default_rng(0).permutation(DAYS)),
        ("date", DAYS[:5].repeat(20)),
        ("year", np.repeat([2007, 2008, 2009, 2010], 25)),
        ("YearsExperience", np.arange(100) / 8),
        ("study_time", np.arange(100) / 8),
        ("pay per year", 20_000 + 70 * np.arange(100)),
        ("time", np.arange(100) % 24),
        ("time", [f"{hour % 24}:00" for hour in range(100)]),
        ("ages", [f"{n // 10 + 1}-{n // 10 + 2}" for n in range(100)]),
    ],
)
def test_other_columns_leave_the_holdout_random(heading, cells):
    frame = frame_of(cells, heading)
    assert held_out(frame) == held_out(frame.drop(columns=heading))
