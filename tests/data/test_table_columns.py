"""Which columns and rows are used, and what the labels become."""

import logging
import re

import numpy as np
import pytest

from mlpviz.base.errors import MlpvizError, on_command_line
from mlpviz.data.table.read import read_table

ROWS = range(30)
COLUMNS = {
    "length": [row * 1.37 + 0.11 for row in ROWS],
    "mass": [(row * 7 % 30) * 2.5 + 0.25 for row in ROWS],
    "price": [(row * 11 % 30) * 9.1 + 0.5 for row in ROWS],
    "species": [("emu", "kea", "tui")[row % 3] for row in ROWS],
    "island": [("north", "south", "east")[row // 10] for row in ROWS],
    "sex": ["fm"[row // 3 % 2] for row in ROWS],
    "year": [2007 + row % 2 for row in ROWS],
    "bought": [row // 2 % 2 for row in ROWS],
    "label": [row % 4 for row in ROWS],
    "User ID": [9000 + row * 13 for row in ROWS],
    "": list(ROWS),
    "n": [row + 1 for row in ROWS],
    "name": [f"bird {chr(65 + row)}{row}" for row in ROWS],
    "train": [int(row < 20) for row in ROWS],
    "checked": ["yes"] * 30,
    "Notes": ["seen"] * 30,
    "weight": [f"{row * 3} kg" for row in ROWS],
}


@pytest.fixture
def save(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def table(header):
    rows = zip(*(COLUMNS[name] for name in header.split(",")), strict=True)
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def labelled(*labels):
    return "a,b,c\n" + "".join(f"{row}.5,{row}.25,{label}\n" for row, label in enumerate(labels))


@pytest.mark.parametrize(
    ("header", "settings", "features", "label"),
    [
        ("length,species", {}, "length", "species"),
        ("length,mass,species", {}, "length,mass", "species"),
        ("species,length,mass", {}, "length,mass", "species"),
        ("bought,length,mass", {}, "length,mass", "bought"),
        (",length,mass,species", {}, "length,mass", "species"),
        ("n,length,mass,species", {}, "length,mass", "species"),
        ("n,length,species", {}, "length", "species"),
        ("name,length,mass,Notes,species", {}, "length,mass", "species"),
        ("User ID,sex,length,mass,bought", {}, "sex,length,mass", "bought"),
        ("length,label,mass,sex", {}, "length,mass,sex", "label"),
        ("length,train,mass,bought", {}, "length,mass", "bought"),
        ("length,mass,price", {"label": "price"}, "length,mass", "price"),
        ("species,length,mass,year", {"features": "mass,year"}, "mass,year", "species"),
        ("species,length,mass,sex", {"label": "SEX "}, "species,length,mass", "sex"),
        ("species,length,mass,sex", {"classes": "kea,TUI"}, "length,mass,sex", "species"),
        ("User ID,length,sex", {"features": ["user_id", 2], "label": 3}, "User ID,length", "sex"),
        ("sex,length,mass,price", {"task": "regression"}, "sex,length,mass", "price"),
    ],
)
def test_plain_columns(save, header, settings, features, label):
    data = read_table(save(table(header)), **settings)
    assert (",".join(data.feature_names), data.label_name) == (features, label)
    if "classes" not in settings:
        for name, values, categories in zip(
            data.feature_names, data.X.T, data.categories, strict=True
        ):
            assert [categories[int(v)] if categories else v for v in values] == COLUMNS[name]
        assert data.labels.tolist() == COLUMNS[label]


@pytest.mark.parametrize(
    ("header", "offers"),
    [
        ("species,island,length,mass,sex,year", ["species", "island"]),
        ("species,length,mass,sex", ["species"]),
        ("island,length,mass,bought", ["bought", "island"]),
        ("length,mass,species,name", ["species"]),
        ("length,price,train", ["price"]),
        ("bought,length,mass,sex", ["bought"]),
        ("length,sex,mass,price", ["price"]),
        ("length,mass,bought,checked", ["bought"]),
    ],
)
def test_an_ambiguous_label_lists_the_likeliest_first(save, header, offers):
    token = on_command_line.set(True)
    try:
        with pytest.raises(MlpvizError, match="not clear which column") as caught:
            read_table(save(table(header)))
    finally:
        on_command_line.reset(token)
    assert re.findall(r"--label (\w+) ", str(caught.value))[: len(offers)] == offers


@pytest.mark.parametrize(
    ("header", "settings", "cause"),
    [
        ("length,mass,price", {}, "looks continuous.*task='regression'"),
        ("length,mass,sex", {"label": "sx"}, "Did you mean 'sex'"),
        ("length,mass,sex", {"label": 0}, "a number from 1 to 3"),
        ("length,mass,sex", {"features": "mass,2"}, "names 'mass' twice"),
        ("length,mass,sex", {"features": "mass", "label": "mass"}, "both a feature and the label"),
        ("mass,mass,sex", {"features": "mass"}, "2 columns named 'mass'.*1 or 2"),
        ("User ID,sex", {}, "no column of numbers or categories to predict 'sex' from"),
        ("length,mass,sex", {"classes": "f,x"}, "Unknown class 'x'"),
        ("length,mass,sex", {"classes": "f,F"}, "at least two different classes"),
        ("length,mass,sex", {"label": "sex", "task": "regression"}, "'f' is text"),
        ("length,mass,sex", {"holdout": 0.2, "test": "other.csv"}, "not both"),
    ],
)
def test_wrong_choices(save, header, settings, cause):
    with pytest.raises(MlpvizError, match=cause):
        read_table(save(table(header)), **settings)


def test_one_line_reports_the_columns(save, caplog):
    caplog.set_level(logging.INFO, "mlpviz")
    read_table(save(table("User ID,name,sex,length,mass,bought")), holdout=0.2)
    assert caplog.messages == [
        "table.csv: 30 rows (24 to train on, 6 to test); features sex (2 categories), length, "
        "mass; label bought (2 classes); left out User ID (IDs), name (names, dates or free text)."
    ]


def test_only_gaps_in_the_chosen_columns_drop_rows(save, caplog):
    gaps = "a,b,c,label\n1,NA,1,x\n2,2,?,y\n,3,3,x\n4,4,4,\n5,nan,#N/A,y\n"
    data = read_table(save(gaps + "6,6,6,x\n" * 60), features="a,b")
    assert (data.X.tolist(), data.filled) == ([[2, 2]] + [[6, 6]] * 60, None)
    assert caplog.messages[0] == (
        "table.csv: dropped 4 of 65 rows for missing values in a (1), b (2), label (1); "
        "the first is line 2."
    )


@pytest.mark.parametrize(
    ("labels", "classes", "rows"),
    [
        (["None", "mild", "NA", "severe", "mild"], ["None", "mild", "severe"], 4),
        (["EU", "NA", "SA", "NA"], ["EU", "NA", "SA"], 4),
        (["+", "-", "?", "+"], ["+", "-"], 3),
        (["10", "2.0", "-1", "2", "None"], [-1, 2, 10], 4),
        (["0.5", "1", "0.5", "1"], [0.5, 1.0], 4),
        (["1", "2", "3+", "1", "3+"], ["1", "2", "3+"], 5),
        (["caf\xe9", "cafe\u0301", "tea"], ["caf\xe9", "tea"], 3),
    ],
)
def test_classes(save, labels, classes, rows):
    data = read_table(save(labelled(*labels)))
    assert (repr(data.classes), len(data)) == (repr(classes), rows)


def test_a_gap_named_as_a_class_is_one(save):
    data = read_table(save(labelled("NA", "Europe", "Asia", "NA")), classes=["NA", "Asia"])
    assert data.labels.tolist() == ["NA", "Asia", "NA"]


def test_spellings_merge_aloud(save, caplog):
    data = read_table(save(labelled(" cat", "Cat", "dog", "Cat ")))
    assert data.labels.tolist() == ["Cat", "Cat", "dog", "Cat"]
    assert "counted 'cat' as 'Cat'" in caplog.text


def test_a_typo_among_numeric_labels_is_a_bad_cell(save):
    with pytest.raises(MlpvizError, match=r"line 5, column 3 \(c\): 'l' is not a number"):
        read_table(save(labelled(0, 1, 0, "l", 1, 0)))


def test_an_unnamed_total_is_pointed_out(save, caplog):
    read_table(save(labelled(*[0, 1] * 12, 12)))
    assert "line 26, column 3 (c): '12' is the only row of its class" in caplog.text


def test_a_class_may_be_called_average(save):
    assert read_table(save(labelled("good", "bad", "good", "average"))).classes[0] == "average"


@pytest.mark.parametrize(("prefix", "refusal"), [("k", "60 classes"), ("", "looks continuous")])
def test_classes_are_picked_before_the_limit(save, prefix, refusal):
    path = save(labelled(*(f"{prefix}{row % 60}" for row in range(180))))
    with pytest.raises(MlpvizError, match=refusal):
        read_table(path)
    data = read_table(path, classes=[f"{prefix}5", f"{prefix}3"])
    assert (data.class_names, len(data)) == ([f"{prefix}3", f"{prefix}5"], 6)


@pytest.mark.parametrize(
    "test", ["C;id;B;A\nDOG;7;2;1\ncat;8;4;3\n", "1,2,DOG\n3,4,cat\n", "1 2 dog.\n3 4 cat.\n"]
)
def test_test_rows_take_the_training_columns_and_spellings(save, test):
    data = read_table(save(labelled("cat", "dog", "emu")), test=save(test, "test.csv"))
    assert (data.test.X.tolist(), data.test.y.tolist()) == ([[1, 2], [3, 4]], [1, 0])
    assert (data.test.classes, data.test.feature_names) == (data.classes, ["a", "b"])


def test_test_rows_of_one_class_and_of_chosen_classes(save):
    test = save("1,2,1.0\n3,4,7\n5,6,1\n", "test.csv")
    data = read_table(save(labelled(0, 1, 2)), test=test, classes=[0, 1])
    assert data.test.y.tolist() == [1, 1]


def test_test_rows_for_regression(save):
    test = save("1,2,0.5\n3,4,7\n", "test.csv")
    data = read_table(save(labelled(0.1, 1.5, 2)), test=test, task="regression")
    assert (data.y.tolist(), data.test.y.tolist()) == ([0.1, 1.5, 2], [0.5, 7])


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ("a,c\n1,cat\n2,dog\n", "needs one column named 'b'"),
        ("1,cat\n2,dog\n", "has 2 columns and table.csv has 3"),
        ("1,2,cat\n3,4,cow\n", "test.csv, line 2, column 3: 'cow' is not among"),
    ],
)
def test_test_rows_that_do_not_fit(save, test, cause):
    with pytest.raises(MlpvizError, match=cause):
        read_table(save(labelled("cat", "dog")), test=save(test, "test.csv"))


def test_the_seed_picks_the_holdout(save):
    path = save(table("length,mass,species"))
    first, again, other = (read_table(path, holdout=0.2, seed=seed).test for seed in (1, 1, 2))
    assert np.bincount(first.y).tolist() == [2, 2, 2]
    assert first.X.tolist() == again.X.tolist() != other.X.tolist()
