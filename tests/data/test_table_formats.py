"""One table in every format, written by other libraries."""

import csv
import gzip
import pickle
import struct
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from scipy.io import loadmat, savemat
from sklearn.datasets import dump_svmlight_file, load_svmlight_files

import mlpviz as mv
from mlpviz.base import limits
from tests.cli.shell import SMALL, run
from tests.passengers import passengers

FRAME = passengers(40, gaps=False)[["age", "fare", "saved"]]
X, Y = FRAME[["age", "fare"]].to_numpy(), FRAME.saved.to_numpy()
CSV = FRAME.to_csv(index=False)
ARFF = "% Cork, Dover, Hull\n@RELATION t\n@attribute age real\n@attribute 'fare' numeric\n"


def zipped(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


WRITERS = {
    "t.csv.gz": lambda path: FRAME.to_csv(path, index=False),
    "t.zip": lambda path: zipped(path, **{"d/t.csv": CSV, "__MACOSX/d/._t.csv": "\0"}),
    "t.json": lambda path: FRAME.to_json(path, orient="records", indent=2),
    "lines.json": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "t.json.gz": lambda path: FRAME.to_json(path, orient="records"),
    "t.arff": lambda path: path.write_text(
        f"{ARFF}@attribute saved {{0, 1}}\n@data\n" + CSV.split("\n", 1)[1]
    ),
    "t.libsvm": lambda path: dump_svmlight_file(X, Y, str(path), zero_based=False),
    "t.mat": lambda path: savemat(path, {"X": X, "y": Y, "Xval": X[:5], "note": "made up"}),
    "t.npy": lambda path: np.save(path, FRAME.to_numpy()),
    "records.npy": lambda path: np.save(path, FRAME.to_records(index=False)),
    "t.npz": lambda path: np.savez(path, y=Y, X=X),
    "unnamed.npz": lambda path: np.savez_compressed(path, X, Y),
    "t.parquet": lambda path: FRAME.set_axis(FRAME.index**2).to_parquet(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_rows(name, tmp_path):
    WRITERS[name](tmp_path / name)
    data = mv.read_table(tmp_path / name)
    np.testing.assert_allclose(data.X, X)
    assert (data.y.tolist(), data.classes) == (Y.tolist(), [0, 1])
    assert data.name == name.split(".")[0]


@pytest.mark.parametrize("name", ["t.json", "lines.json", "t.npz"])
def test_the_command_line_tells_tables_from_weights_and_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    WRITERS[name](tmp_path / name)
    assert "of 40)" in run(f"render {name} --hidden 2 {SMALL} -o a.png").output


@pytest.mark.parametrize(
    "name", [n for n in WRITERS if n not in ("t.arff", "t.libsvm", "lines.json")]
)
def test_a_file_that_is_cut_short_is_one_error(name, tmp_path):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    with pytest.raises(mv.MlpvizError, match="may be damaged"):
        mv.read_table(path)


@pytest.mark.parametrize(
    ("write", "what"),
    [
        (lambda path: Image.new("RGB", (9, 9)).save(path, "png"), "PNG"),
        (lambda path: Image.new("RGB", (9, 9)).save(path, "pdf"), "PDF"),
        (lambda path: path.write_bytes(pickle.dumps(FRAME)), "pickle"),
        (lambda path: FRAME.to_feather(path), "Feather"),
        (lambda path: FRAME.to_html(path), "HTML"),
        (lambda path: FRAME.to_json(path), "not a list of records"),
        (lambda path: zipped(path, a=CSV, b=CSV), "zip archive of a, b, not of one table"),
        (lambda path: zipped(path, **{"[Content_Types].xml": "", "word/a": ""}), "not a workbook"),
    ],
)
def test_other_files_are_named_for_what_they_are(write, what, tmp_path):
    write(tmp_path / "t.csv")
    with pytest.raises(mv.MlpvizError, match=what) as caught:
        mv.read_table(tmp_path / "t.csv")
    assert "encoding" not in str(caught.value)


def test_arrays_of_objects_are_never_unpickled(tmp_path):
    np.save(tmp_path / "t.npy", FRAME.to_numpy(object))
    with pytest.raises(mv.MlpvizError, match="Object arrays cannot be loaded"):
        mv.read_table(tmp_path / "t.npy")


def test_parquet_names_its_extra(tmp_path, monkeypatch):
    FRAME.to_parquet(tmp_path / "t.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(mv.MlpvizError, match=r"mlpviz\[parquet\]"):
        mv.read_table(tmp_path / "t.parquet")


@pytest.mark.parametrize("name", WRITERS)
def test_limits_hold_in_every_format(name, tmp_path, monkeypatch):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(limits, "ROWS", limits.ROWS._replace(most=30))
    with pytest.raises(mv.MlpvizError, match="limit of 30"):
        mv.read_table(tmp_path / name)


def test_a_small_archive_cannot_unpack_without_end(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BYTES", limits.BYTES._replace(most=10_000_000))
    (tmp_path / "t.gz").write_bytes(gzip.compress(b"a" * 30_000_000, 1))
    zipped(tmp_path / "t.zip", t=b"a" * 30_000_000)
    for name in ("t.gz", "t.zip"):
        with pytest.raises(mv.MlpvizError, match="unpacked is past the limit"):
            mv.read_table(tmp_path / name)


def test_merged_cells_fill_down(tmp_path):
    book = openpyxl.Workbook()
    rows = [[None, ("cat", "dog")[n // 5], n + 0.5, n * n + 0.25] for n in range(10)]
    for row in ([], [None, "Pets"], [None, "kind", "a", "b"], *rows):
        book.active.append(row)
    for cells in ("B2:D2", "B4:B8", "B9:B13"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "t.xlsx")
    assert mv.read_table(tmp_path / "t.xlsx").labels.tolist() == ["cat"] * 5 + ["dog"] * 5


def test_another_alphabet_is_not_garbled(tmp_path):
    (tmp_path / "t.csv").write_bytes(CSV.replace("age", "возраст").encode("cp1251"))
    with pytest.raises(mv.MlpvizError, match=r"'âîçðàñò'.*encoding='cp1251'"):
        mv.read_table(tmp_path / "t.csv")
    assert mv.read_table(tmp_path / "t.csv", encoding="cp1251").feature_names[0] == "возраст"


def test_libsvm_test_rows_may_omit_the_last_feature(tmp_path):
    WRITERS["t.libsvm"](tmp_path / "t.libsvm")
    (tmp_path / "test").write_text("1 1:30\n0 1:60\n")
    data = mv.read_table(tmp_path / "t.libsvm", test=tmp_path / "test")
    assert data.test.X.tolist() == [[30, 0], [60, 0]]


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_test_rows_may_omit_the_first_feature(zero_based, tmp_path):
    paths = [str(tmp_path / "train"), str(tmp_path / "test")]
    for path, rows in zip(paths, (X, X * [0, 1]), strict=True):
        dump_svmlight_file(rows, Y, path, zero_based=zero_based)
    data = mv.read_table(paths[0], test=paths[1])
    training, _, test, _ = load_svmlight_files(paths)
    assert (training.toarray() == data.X).all()
    assert (test.toarray() == data.test.X).all()


@pytest.mark.parametrize("row_group_size", [None, 7])
def test_parquet_is_read_like_the_frame_that_it_was_saved_from(row_group_size, tmp_path):
    rng = np.random.default_rng(0)
    frame = FRAME.assign(
        size=pd.Categorical(rng.choice(["S", "M", "L"], 40), ["S", "M", "L"]),
        deck=pd.Categorical(rng.choice([5, 10, 20], 40)),
        saved=pd.Categorical([None, None, *rng.choice(["no", "yes"], 38)]),
    ).set_axis(pd.Index(rng.normal(size=40), name="key"))
    frame.to_parquet(tmp_path / "t.parquet", row_group_size=row_group_size)
    for source in (frame, tmp_path / "t.parquet"):
        data = mv.read_table(source, label="saved")
        assert data.feature_names == ["age", "fare", "size", "deck"]
        assert data.categories[2:] == [("S", "M", "L"), ("5", "10", "20")]
        assert data.labels.tolist() == frame.saved[2:].tolist()
        assert data.X[:, 2].tolist() == frame["size"].cat.codes[2:].tolist()


def test_arff_is_read_as_weka_defines_it(tmp_path, caplog):
    (tmp_path / "t.arff").write_text(
        "@relation t\n@attribute n integer [1,10]\n@attribute 'the note' string % free text\n"
        "@attribute day date 'yyyy-MM-dd'\n@attribute size {'très petit', \"5%, or so\"}\n"
        "@attribute class {no,yes}\n@data\n"
        "1.5,'it\\'s, {a}',2020-01-01,'très petit',yes % a comment\n"
        "2\tb\t?\t'5%, or so'\tno\n% a comment\n"
        "7, c, ?, 'très petit', no, {3}\n"
        "{0 4, 4 yes}\n{3 '5%, or so'}, {2}\n",
        "utf-8",
    )
    data = mv.read_table(tmp_path / "t.arff", features="n,size")
    assert data.X.tolist() == [[1.5, 0], [2, 1], [7, 0], [4, 0], [0, 1]]
    assert data.categories[1] == ("très petit", "5%, or so")
    assert data.labels.tolist() == ["yes", "no", "no", "yes", "no"]
    assert "every row counts once" in caplog.text


@pytest.mark.parametrize("row", ["1,2", "1,2,0,4", "{3 1}", "{0 1, 2}", "{0 1", "1,x,0"])
def test_a_bad_arff_row_is_named_by_its_line(row, tmp_path):
    WRITERS["t.arff"](path := tmp_path / "t.arff")
    path.write_text(path.read_text() + row)
    with pytest.raises(mv.MlpvizError, match="line 47"):
        mv.read_table(path)


def test_a_mat_file_may_also_hold_a_matlab_string(tmp_path, caplog):
    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + b"\0" * (-len(content) % 8)

    savemat(path := tmp_path / "t.mat", {"a": np.ones((6, 1), np.uint32)})
    names = b"".join(element(1, text) for text in (b"note", b"MCOS", b"string"))
    # SciPy writes no such variable: class 17, three names, and an array of references.
    opaque = element(14, element(6, struct.pack("<II", 17, 0)) + names + path.read_bytes()[128:])
    savemat(path, {"X": X, "y": Y})
    path.write_bytes(path.read_bytes() + opaque)
    assert (loadmat(path)["X"] == mv.read_table(path).X).all()
    assert "left out a MATLAB string" in caplog.text


def test_a_cell_may_be_longer_than_the_limit_of_the_csv_module(tmp_path):
    limit = csv.field_size_limit()
    notes = [f"note {n}" for n in range(39)] + ["long, " * limit]
    FRAME.assign(note=notes).to_csv(tmp_path / "t.csv", index=False)
    np.testing.assert_allclose(mv.read_table(tmp_path / "t.csv", label="saved").X, X)
    assert csv.field_size_limit() == limit


def test_a_quote_that_is_never_closed_is_found_in_a_table_of_words(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n" + "x,no\ny,yes\n" * 9 + 'x,"no\n' + "y,yes\n" * 9)
    with pytest.raises(mv.MlpvizError, match="line 20: a quotation mark is never"):
        mv.read_table(tmp_path / "t.csv")
