"""Dates as a feature, the scale of a skewed target, and how both are written and saved."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mlpviz as mv
from mlpviz.base.number_format import DATE, NumberFormat
from mlpviz.style.ticks import format_ticks

MONTHS = pd.date_range("1949", periods=144, freq="MS")
DAYS = pd.date_range("2019-11-20", periods=144)
RISE = 100 + 3 * np.arange(144) + np.random.default_rng(0).normal(0, 8, 144).round(1)


def years(dates):
    days = dates.day_of_year - 1 + (dates - dates.normalize()) / pd.Timedelta(days=1)
    return np.asarray(dates.year + days / (365 + dates.is_leap_year))


def series(cells):
    return pd.DataFrame({"when": cells, "visitors": RISE[: len(cells)]})


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("dates", "form"),
    [
        *((MONTHS, form) for form in ("%Y-%m-%d", "%Y-%m", "%Y/%m/%d", "%B %Y", "%b-%y", "%m/%Y")),
        *((dates, f) for dates in (MONTHS, DAYS) for f in ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y")),
        *((DAYS, form) for form in ("%d-%b-%y", "%b %d, %Y", "%m/%d/%y", "%y-%m-%d")),
        (pd.date_range("2020", periods=144, freq="7h"), "%m/%d/%Y %I:%M %p"),
    ],
)
def test_a_date_is_the_one_feature_and_the_latest_rows_are_held_out(dates, form, shuffled):
    rows = np.random.default_rng(0).permutation(144) if shuffled else np.arange(144)
    data = mv.read_table(series(dates.strftime(form)).iloc[rows], holdout=0.25)
    assert (data.formats, data.is_regression) == ([DATE], True)
    assert_allclose(data.X[:, 0], years(dates)[rows[rows < 108]], rtol=0, atol=1e-9)
    assert_allclose(data.test.y, RISE[rows[rows >= 108]])


def test_dates_of_frames_indexes_quarters_and_test_tables():
    frame = series(DAYS)
    for table in (frame, frame.set_index("when"), series(DAYS.strftime("%d/%m/%Y"))):
        data = mv.read_table(table[:130], label="visitors", test=table[133:140])
        assert_allclose(data.all_rows()[0][:, 0], years(DAYS[:130].append(DAYS[133:140])), 1e-12)
    quarters = mv.read_table(series(pd.period_range("1990", periods=60, freq="Q").astype(str)))
    assert quarters.X[:3, 0].tolist() == [1990, 1990.25, 1990.5]


def test_beside_other_features_a_date_is_used_only_if_named():
    frame = series(DAYS).assign(rain=RISE[::-1] % 7)
    assert mv.read_table(frame, label="visitors").feature_names == ["rain"]
    data = mv.read_table(frame, label="visitors", features="rain,when")
    assert data.with_features(["when"]).formats == [DATE]


def test_doubtful_dates_are_asked_about():
    with pytest.raises(mv.MlpvizError, match="could be 2 Jan 1949 or 1 Feb 1949"):
        mv.read_table(series(MONTHS[:12].strftime("%d/%m/%Y")), label=2, task="regression")
    with pytest.raises(mv.MlpvizError, match=r"row 4, .*'31/11/2019' is not a date"):
        mv.read_table(series(DAYS.strftime("%d/%m/%Y")).replace("23/11/2019", "31/11/2019"))


def test_the_default_network_fits_a_curve_over_time_and_is_scored_on_the_latest_rows(tmp_path):
    frame = series(MONTHS).assign(visitors=RISE + 120 * np.sin(np.arange(144) / 9))
    run = mv.train(mv.read_table(frame), frames=2)
    assert run.metrics["r2"][-1] > 0.95
    assert (run.estimate.date_name, run.estimate.rows) == ("when", 36)
    assert run.verdict.text([]).startswith("The model is unable to forecast. On the latest")

    run.save(tmp_path / "run.npz")
    run.networks[-1].save(tmp_path / "w.json")
    loaded, wanted = mv.load(tmp_path / "run.npz"), run.networks[-1].predict(years(MONTHS))
    assert (loaded.data.formats, loaded.verdict) == ([DATE], run.verdict)
    assert loaded.data.with_holdout(0.25).test.X.min() == 1958
    for network in (loaded.networks[-1], mv.Network.load(tmp_path / "w.json")):
        for rows in (
            frame,
            frame[["when"]],
            MONTHS.as_unit("ns").to_numpy(),
            list(MONTHS.astype(str)),
        ):
            assert_allclose(network.predict(rows), wanted, 1e-6)
    assert mv.trace(run, rows=2).rows[1][0] == "1 Feb 1949"


def test_only_a_skewed_positive_target_gets_a_log_scale_and_it_is_saved(tmp_path):
    rng = np.random.default_rng(0)
    X, skewed = rng.normal(size=(300, 2)), rng.lognormal(8, 1.3, 300).round()
    for y in (skewed - 500, rng.uniform(1, 1000, 300), rng.normal(50, 5, 300)):
        assert not mv.Dataset(X, y, task="regression").target_format.is_log
    assert mv.Dataset(X, skewed, task="regression").target_format.is_log
    frame = pd.DataFrame(
        {"rate": [f"{x:.2f}%" for x in X[:, 0]], "pay": [f"${y:.0f}" for y in skewed]}
    )
    data = mv.read_table(frame, label="pay", holdout=0.2)
    mv.train(data, hidden=2, epochs=1).save(tmp_path / "run.npz")
    for part in mv.load(tmp_path / "run.npz").data.parts:
        assert part.formats == [NumberFormat(suffix="%")]
        assert part.target_format == NumberFormat("$", is_log=True)
    assert sorted(data.all_rows()[1]) == sorted(skewed)


def test_places_on_a_scale():
    log, values = NumberFormat(is_log=True), np.array([-5, 10, 100, 1000, 9999])
    assert_allclose(log.share_of(values, 10, 1000), [0, 0, 0.5, 1, 1])
    assert_allclose(log.value_at(np.array([0, 0.5, 1]), 10, 1000), [10, 100, 1000])
    assert_allclose(NumberFormat().value_at(NumberFormat().share_of(3, 2, 6), 2, 6), 3)


@pytest.mark.parametrize(
    ("ends", "form", "labels"),
    [
        ((-6, 16), NumberFormat("$"), "−$5|$0|$5|$10|$15"),
        ((1.9, 8.2), NumberFormat(suffix="%"), "2%|4%|6%|8%"),
        ((650, 2e6), NumberFormat("£", is_log=True), "£1,000|£10,000|£100,000|£1 million"),
        ((0.09, 4), NumberFormat(is_log=True), "0.1|0.2|0.5|1|2"),
        ((1948.5, 1961.5), DATE, "1950|1955|1960"),
        ((2019.7, 2020.6), DATE, "Oct 2019|Jan 2020|Apr|Jul"),
        ((2019.99, 2020.008), DATE, "30 Dec 2019|1 Jan 2020|3 Jan"),
        ((2020, 2020.0028), DATE, "1 Jan 00:00|06:00|12:00|18:00|2 Jan 00:00"),
    ],
)
def test_ticks(ends, form, labels):
    ticks = format_ticks(*ends, 5, form)
    assert "|".join(ticks.labels) == labels
    assert ends[0] <= min(ticks.places) < max(ticks.places) <= ends[1]


def test_a_tick_stands_at_its_date():
    places = format_ticks(2019.7, 2020.6, 5, DATE).places
    assert_allclose(
        places, years(pd.date_range(datetime(2019, 10, 1), periods=4, freq="3MS")), 1e-12
    )
