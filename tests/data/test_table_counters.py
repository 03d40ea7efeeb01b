"""A column that only counts the rows is neither a feature nor the label."""

import numpy as np
import pandas as pd
import pytest

import mlpviz as mv

RNG = np.random.default_rng(0)
SIZE, KIND, COUNT = RNG.normal(size=60), np.repeat(["ash", "elm"], 30), np.arange(60)


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(
    "counter",
    [
        COUNT,
        COUNT + 5001.0,
        60 - COUNT,
        np.sort(RNG.choice(100, 60, replace=False)),
        RNG.permutation(COUNT),
        np.where(COUNT == 7, np.nan, COUNT),
    ],
)
def test_a_counter_is_left_out_wherever_it_stands(counter, place, tmp_path):
    frame = pd.DataFrame({"size": SIZE, "kind": KIND})
    frame.insert(place, "patient", counter)
    frame.to_csv(tmp_path / "t.csv", index=False)
    for source in (frame, tmp_path / "t.csv"):
        data = mv.read_table(source)
        assert (data.feature_names, data.label_name, len(data)) == (["size"], "kind", 60)
    assert mv.read_table(frame, features="patient,size").feature_names == ["patient", "size"]


@pytest.mark.parametrize(
    ("heading", "values"),
    [("year", COUNT + 1950), ("age", np.sort(RNG.integers(20, 60, 60))), ("dose", COUNT * 5)],
)
def test_measurements_in_order_stay(heading, values):
    frame = pd.DataFrame({heading: values, "size": SIZE, "kind": KIND})
    assert mv.read_table(frame).feature_names == [heading, "size"]


def test_the_only_input_stays_for_a_curve_and_must_be_named_for_classes():
    curve = pd.DataFrame({"x": COUNT, "y": SIZE})
    assert mv.read_table(curve, task="regression").X[:, 0].tolist() == COUNT.tolist()
    with pytest.raises(mv.MlpvizError, match=r"only n \(row numbers\).*features"):
        mv.read_table(pd.DataFrame({"n": COUNT, "kind": KIND}))
    tiny = pd.DataFrame({"hours": COUNT[:8], "passed": KIND[26:34]})
    assert mv.read_table(tiny).feature_names == ["hours"]


def test_a_counter_in_the_last_column_is_not_the_target():
    frame = pd.DataFrame({"size": SIZE, "price": SIZE**2, "n": COUNT})
    assert mv.read_table(frame, task="regression").label_name == "price"
    for small in (frame[:10], frame[["size", "n"]]):
        with pytest.raises(mv.MlpvizError, match="not clear which column"):
            mv.read_table(small, task="regression")
