"""Percentages, money and other units, codes, tick boxes and headers of two rows."""

import logging

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import mlpviz as mv

RNG = np.random.default_rng(0)
AMOUNTS = RNG.uniform(-900, 4000, 40).round(2)
FRAME = pd.DataFrame({"size": RNG.uniform(1, 9, 40).round(2), "kind": ["ash", "elm"] * 20})
TICKED = np.arange(40) % 3 == 0


@pytest.fixture
def save(tmp_path):
    def save(table, name="table.csv", **how):
        text = table if isinstance(table, str) else table.to_csv(index=False, **how)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def european(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


def dollars(number):
    return f"${abs(number):,.2f}"


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    ("spell", "written"),
    [
        (lambda n: f"{n}%", "−2.5%"),
        (lambda n: f"{european(n)} %", "−2.5 %"),
        (lambda n: f"{european(n)}\xa0€", "−2.5 €"),
        (lambda n: f"-{dollars(n)}" if n < 0 else dollars(n), "−$2.50"),
        (lambda n: f"({dollars(n)})" if n < 0 else f"{dollars(n)} ", "−$2.50"),
        (lambda n: f" $ ({-n:.2f})" if n < 0 else f" $ {n:,.2f} ", "−$ 2.50"),
        (lambda n: f"£{n}", "−£2.50"),
        (lambda n: f"R$ {european(n)}", "−R$ 2.50"),
        (lambda n: f"{n} kg", "−2.5 kg"),
    ],
)
def test_a_unit_is_taken_off_and_kept(save, spell, written, separator):
    table = pd.DataFrame({"a": map(spell, AMOUNTS), "b": map(spell, AMOUNTS[::-1])})
    data = mv.read_table(save(table, sep=separator), label="b")
    assert (data.X[:, 0].tolist(), data.y.tolist()) == (AMOUNTS.tolist(), AMOUNTS[::-1].tolist())
    assert data.formats[0].text(-2.5) == data.target_format.text(-2.5) == written


def test_whole_dollars_have_thousands_and_whole_euros_are_asked_about(save):
    pay = 1000 * np.arange(20, 60) + 500
    table = FRAME.assign(pay=["$ -", *(f"${n:,}" for n in pay[1:])])
    assert mv.read_table(save(table), label="kind").X[:, 1].tolist() == [0, *pay[1:]]
    with pytest.raises(mv.MlpvizError, match=r"'20\.500 €' could be 20500 or 20\.5"):
        mv.read_table(save(FRAME.assign(size=[f"{n / 1000:.3f} €" for n in pay])), label="kind")


@pytest.mark.parametrize(
    ("stray", "cause"),
    [("0.12", "'0.12' has no % sign"), ("$4", r"'\$4' is not a number in %")],
)
def test_a_stray_among_percentages_is_named(save, stray, cause):
    table = FRAME.assign(rate=[f"{n}%" for n in AMOUNTS])
    table.loc[5, "rate"] = stray
    with pytest.raises(mv.MlpvizError, match=f"line 7, column 3 .*{cause}"):
        mv.read_table(save(table), label="kind")
    assert len(mv.read_table(save(table), label="kind", na_values=[stray])) == 39


def test_a_test_table_is_read_in_the_training_units(save):
    table = FRAME.assign(mass=[f"{n} kg" for n in AMOUNTS])
    data = mv.read_table(save(table), label="kind", test=save(table[:3], "test.csv"))
    assert data.test.X[:, 1].tolist() == AMOUNTS[:3].tolist()
    pounds = save(table[:3].replace("kg", "lb", regex=True), "test.csv")
    with pytest.raises(mv.MlpvizError, match="lb' is not a number in kg"):
        mv.read_table(save(table), label="kind", test=pounds)


def test_few_percentages_are_numbers_yet_fit_weights_that_took_them_for_categories(save):
    table = FRAME.assign(off=["10%", "0%", "5%", "1%"] * 10)
    data = mv.read_table(save(table), label="kind")
    assert data.X[:4, 1].tolist() == [10, 0, 5, 1]
    assert mv.read_table(save(table), label="off").classes == ["0%", "1%", "10%", "5%"]
    network = mv.train(mv.Dataset(table[["size", "off"]], table.kind), hidden=2, epochs=1).networks[
        -1
    ]
    again = mv.train(data, weights=network)
    assert_allclose(network.predict_proba(again.data.X), network.predict_proba(table))


@pytest.mark.parametrize(
    "codes",
    [
        [f"{1990 + n}{'DROP' if n % 2 else 'KEEP'}" for n in range(200)],
        [f"{1990 + n}{'DROP' if n != 7 else 'KEEP'}" for n in range(200)],
        [f"{'C' if n in (7, 90) else ''}{536_000 + 7 * n}" for n in range(200)],
        [f"V{n}" if n % 50 == 7 else f"{250 + n / 100:.2f}" for n in range(200)],
        [f"{n} {'kg' if n % 30 else 'lb'}" for n in range(200)],
    ],
)
def test_codes_that_nobody_named_are_left_out(save, codes, caplog):
    caplog.set_level(logging.INFO, "mlpviz")
    table = pd.concat([FRAME] * 5).assign(batch=codes)
    assert mv.read_table(save(table), label="kind").feature_names == ["size"]
    assert "left out batch" in caplog.text


@pytest.mark.parametrize("tick", ["yes", "x", "✓", 1])
@pytest.mark.parametrize("way", ["file", "pandas", "polars"])
def test_one_word_or_blank_is_a_tick_box(save, tick, way):
    cells = [tick if ticked else None for ticked in TICKED]
    columns = {"size": FRAME["size"].tolist(), "member": cells, "kind": FRAME.kind.tolist()}
    source = pl.DataFrame(columns) if way == "polars" else pd.DataFrame(columns)
    source = save(source) if way == "file" else source
    data = mv.read_table(source)
    assert (data.label_name, data.categories[1][0], data.filled) == ("kind", "(blank)", None)
    assert data.X[:, 1].tolist() == TICKED.tolist()
    assert mv.read_table(source, label="member").y.tolist() == TICKED.tolist()


def test_a_blank_is_not_ticked_in_test_rows_and_in_predictions(save):
    table = FRAME.assign(member=np.where(TICKED, None, "yes"))  # Most rows are ticked.
    data = mv.read_table(save(table), label="kind", test=save(table[TICKED], "test.csv"))
    assert (data.test.X[:, 1].any(), data.test.filled) == (False, None)
    columns = table[["size", "member"]]
    of_frames = mv.Dataset(columns, table.kind, test=(columns[TICKED], table.kind[TICKED]))
    assert of_frames.all_rows()[0].tolist() == data.all_rows()[0].tolist()
    network = mv.train(data, hidden=2, epochs=1).networks[-1]
    assert_allclose(network.predict_proba(table), network.predict_proba(data.X))


def test_gaps_are_not_taken_for_a_tick_box(save):
    table = FRAME.assign(member=np.where(TICKED, "unknown", "yes"), note=["late", *[""] * 39])
    assert mv.read_table(save(table), label="kind", na_values="unknown").feature_names == ["size"]
    train = FRAME.assign(member=np.where(TICKED, "no", "yes"))
    test = train.replace("no", None)
    for data in (
        mv.read_table(train, label="kind", test=test),
        mv.Dataset(
            train[["size", "member"]], train.kind, test=(test[["size", "member"]], test.kind)
        ),
    ):
        assert data.test.filled[:, 1].tolist() == TICKED.tolist()


def test_rows_with_only_blank_tick_boxes_are_no_footer(save):
    rows = "".join(f"{town},{tick}\n" for town, tick in [("York", "x"), ("Hull", "")] * 10)
    assert len(mv.read_table(save(f"town,member\n{rows}"), label="member")) == 20


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Age,How do you like,,Drink\n,Figs,Plums,Answer", "Age,Figs,Plums,Drink"),
        ("Age,Q1,Q2,Drink\n,Do you like figs?,And plums?,Which?", "Age,Q1,Q2,Drink"),
        ("Age,Figs,,Drink\nyears,Answer,Answer,Answer", None),
        (",Fruit,,Drink\nAge,Figs,Plums,", "Age,Figs,Plums,Drink"),
    ],
)
@pytest.mark.parametrize("with_numbers", [True, False])
def test_a_second_header_row_is_never_data(save, header, names, with_numbers):
    rng = np.random.default_rng(1)
    ages = rng.integers(18, 80, 40) if with_numbers else rng.choice(["young", "old"], 40)
    columns = [ages, *rng.choice(["like", "love"], (2, 40)), rng.choice(["tea", "milk"], 40)]
    body = pd.DataFrame(columns).T.to_csv(index=False, header=False)
    data = mv.read_table(save(f"{header}\n{body}"), label=4)
    assert data.labels.tolist() == columns[3].tolist()
    if names and (with_numbers or "Q1" not in names):
        assert ",".join([*data.feature_names, data.label_name]) == names


def test_names_that_repeat_take_their_group(save):
    body = pd.DataFrame(RNG.normal(size=(20, 4)).round(2)).to_csv(index=False, header=False)
    data = mv.read_table(save(f"Sales,,Costs,\nQ1,Q2,Q1,Q2\n{body}"), label="Costs Q2")
    assert data.feature_names == ["Sales Q1", "Sales Q2", "Costs Q1"]


def test_a_second_header_row_of_numbers_is_asked_about(save):
    body = FRAME.assign(more=AMOUNTS)[["size", "more", "kind"]].to_csv(index=False, header=False)
    with pytest.raises(mv.MlpvizError, match="line 2 may be a second row of the header"):
        mv.read_table(save(f"Height,,Tree\n2020,2024,Name\n{body}"))
