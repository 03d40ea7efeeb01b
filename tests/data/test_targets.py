"""An outlier among a regression's targets stops the read, and gap codes can be declared."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import mlpviz as mv
from mlpviz.data.targets import check_targets, outlying_targets
from tests.cli.shell import run

RNG = np.random.default_rng(0)
READINGS = RNG.uniform(0, 60, 300).round(1)


@pytest.mark.parametrize(
    ("usual", "far"),
    [
        (RNG.gamma(1.3, 10_000, 1337), [1_688_492]),
        (RNG.normal(25, 4, 40), [250]),
        (READINGS, [-1e200]),
        (np.random.default_rng(2).gamma(2, 6, 100), [-200]),
        *((READINGS, [-200] * count) for count in (1, 12, 150, 2700)),
        (READINGS, [-999] * 100 + [-888] * 100),
        (READINGS, [999] * 200 + [-200] * 3),
        (RNG.uniform(2, 1500, 300), [-200] * 60),
        (RNG.integers(1, 6, 300), [99] * 9),
        (RNG.lognormal(0, 2, 1000), []),
        (RNG.pareto(1.5, 1000), []),
        (RNG.integers(-1, 12, 300), []),
        (np.append(np.zeros(950), RNG.uniform(100, 9000, 50)), []),
        (np.minimum(RNG.uniform(0, 70, 300), 50), []),
        (np.append(READINGS, READINGS + 1000), []),
        (np.append(RNG.normal(0, 1, 100_000), 40), []),
        (np.exp(np.arange(20.0)), []),
        (np.full(50, 3.0), []),
    ],
)
def test_typos_and_gap_codes_are_outliers_and_long_tails_are_not(usual, far):
    values = np.append(usual, far).astype(float)
    assert values[outlying_targets(values, len(values))].tolist() == far


def air(coded=slice(4, None, 3)):
    frame = pd.DataFrame({"wind": np.random.default_rng(1).normal(size=300), "target": READINGS})
    frame.loc[frame.index[coded], "target"] = -200
    return frame


def test_the_question_names_the_cell_and_both_answers(tmp_path, caplog):
    frame = air()
    frame.loc[1, "wind"] = np.nan
    frame.to_csv(path := tmp_path / "air.csv", index=False)
    asked = r"air.csv, line 6, column 2 \(target\): '-200.0'.*na_values=\['-200'\].*keep_outliers"
    with pytest.raises(mv.MlpvizError, match=asked):
        mv.read_table(path)
    assert mv.read_table(path, keep_outliers=True).y.tolist() == frame.dropna().target.tolist()
    assert "weigh far more" in caplog.text


def test_test_rows_are_judged_beside_the_training_rows():
    clean, test = air(slice(0)), air()[:5]
    with pytest.raises(mv.MlpvizError, match="the test frame, row 5, column 2"):
        mv.read_table(clean, test=test)
    assert mv.read_table(clean, test=test, na_values=-200).test.y.tolist() == list(READINGS[:4])


def test_the_question_about_arrays_names_the_position():
    with pytest.raises(mv.MlpvizError, match=r"test rows' y\[1\] = 5000 is far.*leave such rows"):
        check_targets(np.append(READINGS, [3, 5000]), len(READINGS))


def test_declared_codes_are_gaps_in_every_column_and_format(tmp_path):
    frame = air().assign(site=np.tile(["north", "south"], 150), count=np.arange(300) % 70)
    frame.loc[0, "site"], frame.loc[1, "count"], frame.loc[2, "wind"] = "Unknown", -200, -99.9
    frame["wind"] = frame["wind"].astype(np.float32)
    frame.to_csv(tmp_path / "point.csv", index=False)
    frame.to_csv(tmp_path / "comma.csv", index=False, sep=";", decimal=",")
    frame.to_parquet(tmp_path / "t.parquet")
    codes = [np.int64(-200), -99.9, "unknown"]
    expected = pd.read_csv(tmp_path / "point.csv", na_values=[-200, -99.9, "Unknown"]).dropna()
    for source in (frame, pl.from_pandas(frame), *tmp_path.iterdir()):
        data = mv.read_table(source, na_values=codes)
        assert data.y.tolist() == expected.target.tolist()
        assert data.categories == [(), ("north", "south"), ()]
        np.testing.assert_allclose(data.X[:, [0, 2]], expected[["wind", "count"]], rtol=1e-6)


@pytest.mark.parametrize(("answer", "rows"), [("--na-values -200", 201), ("--keep-outliers", 300)])
def test_the_answer_is_kept_in_a_saved_recipe(answer, rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    air().to_csv("air.csv", index=False)
    run(f"train air.csv {answer} --hidden 2 --epochs 1 -o a.npz --save-recipe a.toml")
    run("train a.toml -o b.npz")
    assert len(mv.load("b.npz").data) == rows


def test_targets_with_a_unit_are_not_taken_for_classes():
    frame = air()[:40].assign(target=lambda frame: frame.target.astype(str) + " kg")
    data = mv.read_table(frame, na_values=-200)
    assert data.y.tolist() == [value for value in air().target[:40] if value != -200]
