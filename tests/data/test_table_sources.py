"""Workbooks, data frames and the public tables."""

import pytest

from mlpviz.base.errors import MlpvizError
from mlpviz.data.table.read import read_table

PETS = [["Id", "width", "height", "pet"], [1, 1.234, "2,5", 0], [2, 3, "4,5", 1], [3, 5, 6, 0]]


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = pytest.importorskip("openpyxl").Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "pets.xlsx")
        return tmp_path / "pets.xlsx"

    return workbook


def test_a_workbook_with_notes_a_title_and_numbers_as_text(workbook):
    offset = [[], [None, "Pets"], *([None, *row] for row in PETS), [None, "Total", 9.234, 13, 1]]
    data = read_table(workbook(Notes=[["Read me"]], Data=offset))
    assert data.X.tolist() == [[1.234, 2.5], [3, 4.5], [5, 6]]
    assert (repr(data.classes), data.name) == ("[0, 1]", "pets")


def test_sheets(workbook, caplog):
    path = workbook(Small=PETS, Large=[*PETS, [4, 7, 8, 1]])
    assert len(read_table(path)) == 4
    assert "add sheet='Small'" in caplog.text
    assert len(read_table(path, sheet="small")) == len(read_table(path, sheet=1)) == 3
    with pytest.raises(MlpvizError, match=r"Unknown sheet 'Other'.*Small, Large"):
        read_table(path, sheet="Other")


def test_a_bad_cell_is_named_by_its_row_in_the_sheet(workbook):
    with pytest.raises(MlpvizError, match=r"pets.xlsx, row 7, column 2 \(width\): 'wide'"):
        read_table(workbook(Data=[[], [], *PETS, [4, "wide", 8, 1]]))


def test_a_workbook_that_is_too_wide_is_refused_before_it_is_unpacked(workbook, monkeypatch):
    def rows(features):
        return [
            [*(f"x{n}" for n in range(features)), "label"],
            *([k] * features + [k % 2] for k in range(4)),
        ]

    assert read_table(workbook(Data=rows(3_072))).X.shape == (4, 3_072)
    assert len(read_table(workbook(Wide=rows(3_400), Data=PETS), sheet="Data")) == 3
    monkeypatch.delattr("python_calamine.CalamineWorkbook")
    with pytest.raises(MlpvizError, match="3,400 feature columns is past the limit of 3,072"):
        read_table(workbook(Data=rows(3_400)))


def test_a_workbook_cut_short(workbook):
    path = workbook(Data=PETS)
    path.write_bytes(path.read_bytes()[:-400])
    with pytest.raises(MlpvizError, match="may be damaged"):
        read_table(path)


@pytest.fixture(params=["pandas", "polars"])
def frame(request):
    return pytest.importorskip(request.param).DataFrame


def test_a_frame(frame, caplog):
    pets = {
        "id": [1, 2, 3, 4, 5],
        "Width": [0.1, None, 0.3, 0.4, 0.5],
        "tame": [True, False, True, False, True],
        "pet": ["None", "cat", None, "cat", "None"],
    }
    data = read_table(frame(pets), test=frame({name: pets[name][3:] for name in reversed(pets)}))
    assert data.X.tolist() == [[0.1, 1], [0.4, 0], [0.4, 0], [0.5, 1]]
    assert (data.labels.tolist(), data.name) == (["None", "cat", "cat", "None"], "")
    assert data.test.X.tolist() == [[0.4, 0], [0.5, 1]]
    assert "dropped 1 of 5 rows" in caplog.text
    assert read_table(frame(pets), features="width", label="tame").classes == [False, True]


def test_an_empty_frame(frame):
    with pytest.raises(MlpvizError, match="no rows"):
        read_table(frame({"a": [], "b": []}))


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("iris.data", (150, 4), 3),
        ("Iris.xlsx", (150, 4), 3),
        ("synth.tr", (250, 2), 2),
        ("synth_tr_rwritecsv.csv", (250, 2), 2),
        ("ex2data1.txt", (100, 2), 2),
        ("spirals.csv", (194, 2), 2),
        ("check.csv", (9, 2), 2),
        ("Social_Network_Ads.csv", (400, 3), 2),
        ("Aggregation.txt", (788, 2), 7),
        ("heart.csv", (303, 13), 2),
        ("iris.arff", (150, 4), 3),
        ("ex6data2.mat", (863, 2), 2),
        ("winequality-red.csv", (1599, 11), 6),
    ],
)
def test_public_tables_need_no_settings(shared, caplog, name, shape, classes):
    data = read_table(shared / "data" / name)
    assert (data.X.shape, len(data.classes), caplog.messages) == (shape, classes, [])


def test_ripley_test_rows(shared):
    data = read_table(shared / "data/synth_tr_rwritecsv.csv", test=shared / "data/synth.te")
    assert data.test.X.shape == (1000, 2)


def test_penguins(shared):
    path, features = shared / "data/penguins.csv", ["bill_length_mm", "body_mass_g"]
    for settings in ({}, {"features": features}):
        with pytest.raises(MlpvizError, match="label='species'"):
            read_table(path, **settings)
    assert len(read_table(path, features=features, label="species")) == 342
