"""Columns of words, and gaps."""

import importlib
import logging

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mlpviz as mv
from tests.passengers import passengers

FRAME = passengers()
FEATURES = ["sex", "age", "fare", "port"]


def saved(frame, folder, name="table.csv", **how):
    frame.to_csv(folder / name, index=False, **how)
    return folder / name


def spelled(data, name):
    column = data.feature_index(name)
    return [data.categories[column][int(code)] for code in data.X[:, column]]


@pytest.fixture(scope="module")
def run():
    return mv.train(mv.read_table(FRAME, label="saved"), hidden=4, epochs=60, frames=2)


@pytest.mark.parametrize("way", ["file", "pandas", "polars", "Dataset", "Dataset of Polars"])
def test_every_way_in_gives_the_same_rows(way, tmp_path):
    frame = pl.DataFrame(FRAME.to_dict("list")) if "olars" in way else FRAME
    if way.startswith("Dataset"):
        data = mv.Dataset(frame[FEATURES], frame["saved"])
    else:
        data = mv.read_table(saved(frame, tmp_path) if way == "file" else frame, label="saved")
    assert data.categories == [("female", "male"), (), (), ("Cork", "Dover", "Hull")]
    assert spelled(data, "port") == FRAME.port.tolist()
    assert_allclose(data.X[:, 1], FRAME.age.fillna(FRAME.age.median()))
    assert_array_equal(data.filled, FRAME[FEATURES].isna())


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ([f"Person {n}" for n in range(200)], "names, dates or free text"),
        ([f"Q/{n}" if n % 4 == 0 else 4000 + n for n in range(200)], "codes"),
        (FRAME.saved.map({0: "no", 1: "yes"}), "repeats the label"),
        (1 - FRAME.saved, "repeats the label"),
        (FRAME.fare.where(FRAME.saved == 1), "its missing values reveal the label"),
        (FRAME.fare.where(FRAME.index % 4 == 0), "mostly missing"),
        (["same"] * 200, "one value"),
    ],
)
def test_a_column_is_left_out_with_its_reason(values, reason, tmp_path, caplog):
    caplog.set_level(logging.INFO, "mlpviz")
    data = mv.read_table(saved(FRAME.assign(extra=values), tmp_path), label="saved")
    assert (data.feature_names, len(data)) == (FEATURES, 200)
    assert f"left out extra ({reason})" in caplog.text


def test_a_measurement_in_other_units_repeats_the_label():
    data = mv.read_table(FRAME.assign(pence=240 * FRAME.fare), label="fare")
    assert data.is_regression
    assert "pence" not in data.feature_names


def test_a_true_cause_that_decides_the_label_stays_with_a_warning(caplog):
    data = mv.read_table(FRAME.assign(saved=FRAME.sex == "female"), label="saved")
    assert "sex" in data.feature_names
    assert "'sex' alone gives the label" in caplog.text


def test_flags_of_one_column_are_one_label():
    flags = pd.get_dummies(FRAME, columns=["port"], dtype=int)
    with pytest.raises(mv.MlpvizError, match="label='port' "):
        mv.read_table(flags)
    data = mv.read_table(flags, label="port")
    assert data.labels.tolist() == FRAME.port.tolist()
    assert mv.read_table(flags, label="port_Hull").feature_names == data.feature_names


def test_long_serial_numbers_need_no_header_to_be_ids(tmp_path):
    table = FRAME[["fare", "fare", "saved"]].copy()
    table.insert(0, "id", 1_000_000 + 37 * FRAME.index)
    assert mv.read_table(saved(table, tmp_path, header=False)).feature_names == ["x2", "x3"]


def test_versions_are_different_classes(tmp_path):
    table = FRAME[["fare"]].assign(label=["3.1", "3.10", "3.9", "3.10"] * 50)
    path = saved(table, tmp_path)
    data = mv.read_table(path, test=saved(table[1:2], tmp_path, "test.csv"))
    assert data.labels.tolist() == table.label.tolist()
    assert data.test.labels.tolist() == ["3.10"]
    assert len(mv.read_table(path, classes=["3.1", "3.9"])) == 100


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("title", ["", "Crossings in 1912\n\n"])
def test_a_table_of_words_alone(header, title, tmp_path):
    table = FRAME[["sex", "port"]].assign(saved=FRAME.saved.map({0: "lost", 1: "saved"}))
    (tmp_path / "t.csv").write_text(title + table.to_csv(index=False, header=header))
    data = mv.read_table(tmp_path / "t.csv", label=3)
    assert spelled(data, 2) == FRAME.port.tolist()
    assert data.feature_names == (["sex", "port"] if header else ["x1", "x2"])


def test_a_number_within_a_cell_does_not_make_spaces_the_separator(tmp_path):
    table = FRAME[["sex", "port"]].assign(home=[f"{n} High Street" for n in range(200)])
    assert mv.read_table(saved(table, tmp_path), label="sex").feature_names == ["port"]


def test_gaps_are_filled_to_keep_a_class():
    frame = passengers(gaps=False)
    frame.loc[:1, ["age", "saved"]] = np.nan, 2
    data = mv.read_table(frame, label="saved")
    assert (len(data), data.classes, data.filled_rows()) == (200, [0, 1, 2], 2)


def test_gaps_are_filled_from_the_training_rows_only():
    data = mv.read_table(FRAME, label="saved", holdout=0.5)
    median = np.median(data.X[~data.filled[:, 1], 1])
    assert median != FRAME.age.median()
    assert {*data.X[data.filled], *data.test.X[data.test.filled]} == {median}


@pytest.mark.parametrize("way", ["read_table", "Dataset"])
def test_a_category_that_only_test_rows_have(way):
    test = FRAME[:30].assign(port=["Hull", "Brest", "hull"] * 10)
    if way == "Dataset":
        data = mv.Dataset(FRAME[FEATURES], FRAME.saved, test=(test[FEATURES], test.saved))
    else:
        data = mv.read_table(FRAME, label="saved", test=test)
    assert spelled(data.test, "port") == ["Hull", "Brest", "Hull"] * 10
    network = mv.train(data, hidden=3, epochs=5).networks[-1]
    assert not network.weights[0][-1].any()


def test_a_network_takes_the_tables_own_values(run):
    network = run.networks[-1]
    plain, filled = network.unscaled(), FRAME.fillna(FRAME.age.median())
    inputs = pd.get_dummies(filled[FEATURES].assign(sex=filled.sex == "male")).to_numpy(float)
    wanted = mv.Network(plain.weights, plain.biases, plain.activations).predict_proba(inputs)
    assert_allclose(network.predict_proba(FRAME[FRAME.columns[::-1]]), wanted)
    assert_allclose(network.predict_proba(FRAME[FEATURES].to_numpy().tolist()), wanted)
    assert_allclose(network.predict_proba(FRAME.to_dict("records")), wanted)
    assert_allclose(network.predict_proba(FRAME.iloc[3].to_dict()), wanted[3:4])
    assert_allclose(network.predict_proba(FRAME.loc[3, FEATURES].tolist()), wanted[3:4])
    assert_allclose(network.predict_proba(run.data.X), wanted)


def test_an_unknown_category_is_named(run, caplog):
    network = run.networks[-1]
    found = network.predict_proba([["male", 30, 9, "Brest"], ["MALE", 30, 9, "Dover"]])
    assert_allclose(found[0], found[1])
    assert "'port' has no category Brest" in caplog.text
    with pytest.raises(mv.MlpvizError, match="needs 4 values: sex, age, fare, port"):
        network.predict_proba([["male", 30]])


def test_weights_keep_their_categories(run, tmp_path):
    run.networks[-1].save(tmp_path / "w.json")
    loaded = mv.Network.load(tmp_path / "w.json")
    assert_allclose(loaded.predict_proba(FRAME), run.networks[-1].predict_proba(FRAME))
    other = mv.read_table(FRAME.replace("Cork", "Wick"), label="saved")
    with pytest.raises(mv.MlpvizError, match="For 'port' the network knows Cork"):
        mv.train(other, weights=loaded)


def test_a_trace_spells_categories_and_marks_filled_values(run):
    first, second = mv.trace(run, rows=2).rows
    assert second[:4] == FRAME.loc[1, FEATURES].tolist()
    assert first[1] == f"{FRAME.age.median():.4g} (filled)"


def test_too_many_categories_are_refused():
    names = FRAME.assign(name=[f"Person {n}" for n in range(200)])
    with pytest.raises(mv.MlpvizError, match=r"'name' has 200 different .* limit of 100"):
        mv.read_table(names, features="name,age", label="saved")
    with pytest.raises(mv.MlpvizError, match=r"'name' has 200 different .* limit of 100"):
        mv.Dataset(names[["name", "age"]], names.saved)


def test_categories_that_look_like_numbers_are_never_taken_for_positions():
    frame = pd.DataFrame({"a": np.arange(30.0), "doors": ["2", "4", "5more"] * 10})
    y, few = frame.doors == "2", frame.doors != "5more"
    for test in (frame[few], frame[few].astype(float)):
        data = mv.Dataset(frame, y, test=(test, y[few]))
        assert spelled(data.test, "doors") == ["2", "4"] * 10
    network = mv.train(data, hidden=2, epochs=2).networks[-1]
    assert_allclose(network.predict_proba({"a": 0, "doors": 2}), network.predict_proba(frame[:1]))


def test_a_word_that_recurs_among_numbers_makes_no_header(tmp_path):
    lines = ["5more,more,bad", *["2,2,good", "4,more,bad", "5more,4,bad", "3,4,good"] * 9]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    assert len(mv.read_table(tmp_path / "t.csv", label=3)) == len(lines)


def test_declared_categories_keep_their_kind_and_order():
    order = ["Hull", "Cork", "Dover"]
    frame = FRAME.assign(port=pd.Categorical(FRAME.port, order), fare=pd.cut(FRAME.fare, 3))
    data = mv.Dataset(frame[FEATURES], frame.saved)
    assert data.categories[3] == tuple(order)
    network = mv.train(data, hidden=2, epochs=1).networks[-1]
    assert_allclose(network.predict_proba(frame), network.predict_proba(data.X))
    read = mv.read_table(frame.assign(deck=pd.Categorical(FRAME.index % 3 * 10)), label="saved")
    assert read.categories[3:] == [tuple(order), ("0", "10", "20")]


def test_given_weights_find_their_columns_and_categories_by_name(run):
    network, part = run.networks[-1], FRAME[FRAME.port != "Cork"].dropna()
    data = mv.read_table(part[part.columns[::-1]], label="saved")
    score = np.mean(network.predict(part) == part.saved)
    assert mv.train(data, weights=network).metrics["accuracy"][-1] == score
    assert f"{score:.1%}".replace("100.0", "100") in mv.Scene(network, data).alt
    with pytest.raises(mv.MlpvizError, match="no column fare"):
        network.predict(part.rename(columns={"fare": "price"}))


def test_a_test_row_may_lack_a_whole_column():
    data = mv.read_table(FRAME, label="saved", test=FRAME[:1].assign(port=None))
    assert data.test.filled.tolist() == [[False, True, False, True]]


def test_gaps_in_a_class_that_is_left_out_give_nothing_away():
    frame = passengers(gaps=False)
    frame.loc[frame.port == "Hull", "fare"] = np.nan
    assert "fare" in mv.read_table(frame, label="port", classes="Cork,Dover").feature_names


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_dates_in_a_frame_are_not_taken_for_numbers_or_categories(library):
    days = np.arange("2020-01-01", "2020-01-09", dtype="datetime64[D]")
    frame = importlib.import_module(library).DataFrame({"day": days, "x": np.arange(8.0)})
    with pytest.raises(mv.MlpvizError, match=r"'day' holds dates.*read_table"):
        mv.Dataset(frame, [0, 1] * 4)
