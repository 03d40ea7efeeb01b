"""The order of a feature's categories."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import mlpviz as mv


def frame_of(names):
    """The targets rise from one name to the next in a shuffled order, which `rising` gives."""
    rng = np.random.default_rng(len(names))
    rising = list(rng.permutation(names))
    cells = rng.permutation(names * 20)
    targets = [rising.index(cell) + rng.normal(0, 0.1) for cell in cells]
    return pd.DataFrame({"band": cells, "target": targets}), tuple(rising)


@pytest.mark.parametrize(
    "names",
    [
        "very low|low|medium|high|very high",
        "Low|High",
        "XS|S|M|L|XL|XXL",
        "small|Medium|large|extra-large",
        "Strongly disagree|Disagree|Neither agree nor disagree|Somewhat agree|Agree|Don't know",
        "not at all likely|slightly likely|very likely|extremely likely",
        "never|rarely|sometimes|often|always",
        "none|mild|moderate|severe",
        "poor|fair|good|very good|excellent",
        "Mon|Tue|Wed|Sat",
        "Under 18|18-24|25-34|65+|Prefer not to say",
        "< 0 DM|1 - 200 DM|> 200 DM|unknown",
        "less than $5,000|$5,000 to $24,999|$25,000 to $99,999|$100,000 or more",
        "500-1.000 €|1.000-2.500 €|10.000-20.000 €",
        "<10k|10-50k|50k-1M|>1M",
        "6-11 months|1-2 years|3-5 years|10+ years",
        "unemployed|0 - 1 yrs|1 - 4 yrs|> 7 yrs",
        "(-inf, -10]|(-10, -2.5]|(-2.5, 0.25]|(0.25, 0.5]|(0.5, inf]",
        "1st|2nd|3rd|10th",
        "1 - poor|2 - so-so|3 - fine",
        "size 2|size 9|size 10",
        "30/11/2019|02/01/2020|15/06/2020",
    ],
)
def test_names_with_an_order_of_their_own(names):
    frame, _ = frame_of(names.split("|"))
    data = mv.read_table(frame, label="target")
    assert "|".join(data.categories[0]) == names
    assert [data.categories[0][int(code)] for code in data.X[:, 0]] == frame.band.tolist()


@pytest.mark.parametrize(
    "names",
    [
        "Cork|Dover|Hull|York|Wick",
        "Audi 4|BMW 3|Fiat 500|Saab 9",
        "once a year|3-4 times a month|1-2 times a week|5 times a day",
        "low|high|purple|medium",
    ],
)
def test_other_names_follow_their_mean_target(names):
    frame, rising = frame_of(names.split("|"))
    assert mv.read_table(frame, label="target").categories == [rising]
    assert mv.Dataset(frame[["band"]], frame.target, task="regression").categories == [rising]


def test_classes_order_categories_by_their_shares():
    shares = {"a": 0.9, "b": 0.1, "c": 0.6, "d": 0.3}
    rows = [(name, int(n < 50 * share)) for name, share in shares.items() for n in range(50)]
    data = mv.read_table(pd.DataFrame(rows, columns=["town", "label"]))
    assert data.categories == [("b", "d", "c", "a")]


def test_differences_of_chance_are_not_sorted_into_a_trend():
    frame, _ = frame_of(list("abcdef"))
    frame["target"] = np.random.default_rng(0).normal(size=len(frame))
    assert mv.read_table(frame, label="target").categories == [tuple("abcdef")]


def test_a_declared_order_is_kept(tmp_path):
    order = ["medium", "low", "high"]
    frame, _ = frame_of(order)
    pandas = frame.assign(band=pd.Categorical(frame.band, order))
    polars = pl.DataFrame(frame.to_dict("list"), schema_overrides={"band": pl.Enum(order)})
    pandas.to_parquet(tmp_path / "pandas.parquet")
    polars.write_parquet(tmp_path / "polars.parquet")
    arff = "@relation r\n@attribute band {medium,low,high}\n@attribute target real\n@data\n"
    (tmp_path / "t.arff").write_text(arff + frame.to_csv(index=False, header=False))
    for source in (pandas, polars, *tmp_path.iterdir()):
        assert mv.read_table(source, label="target").categories == [tuple(order)], source
    for source in (pandas, polars):
        data = mv.Dataset(source[["band"]], source["target"], task="regression")
        assert data.categories == [tuple(order)]
    undeclared = frame.astype({"band": "category"})
    assert mv.read_table(undeclared, label="target").categories == [("low", "medium", "high")]


def test_weights_in_alphabetical_order_give_the_same_predictions(tmp_path):
    frame, _ = frame_of(["low", "medium", "high"])
    feature = {"name": "band", "categories": ["high", "low", "medium"], "fill": 0}
    fields = {"weights": [[[30], [10], [20]]], "biases": [[0]], "activations": ["linear"]}
    (tmp_path / "w.json").write_text(json.dumps(fields | {"features": [feature]}))
    network = mv.Network.load(tmp_path / "w.json")
    wanted = frame.band.map({"low": 10, "medium": 20, "high": 30})
    assert_allclose(network.predict(frame), wanted)
    mv.train(mv.read_table(frame, label="target"), weights=network).save(tmp_path / "run.npz")
    run = mv.load(tmp_path / "run.npz")
    assert_allclose(run.networks[-1].predict(run.data.X), wanted)
