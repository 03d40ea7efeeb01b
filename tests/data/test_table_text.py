"""One table, saved in the many ways that people save it."""

import io
import sys

import pytest

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError
from mlpviz.data.table.read import read_table

PLAIN = "width,height,pet\n1.5,20,cat\n-2.25,31,dog\n3,42.5,cat\n4.75,53,dog\n"
X = [[1.5, 20], [-2.25, 31], [3, 42.5], [4.75, 53]]
HEADER, BODY = PLAIN.split("\n", 1)
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")


def each_line(change, text=PLAIN):
    return "".join(change(line) + "\n" for line in text.splitlines())


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        path = tmp_path / "pets.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **settings)

    return read


SPELLINGS = {
    "plain": PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "one tab doubled": PLAIN.replace(",", "\t").replace("\t31", "\t\t31"),
    "pipes": PLAIN.replace(",", " | "),
    "aligned": each_line(lambda line: "".join(f"{cell:>9}" for cell in line.split(","))),
    "single spaces": PLAIN.replace(",", " "),
    "decimal commas": EUROPEAN,
    "decimal commas and spaces": EUROPEAN.replace(";", " "),
    "quoted decimal commas": each_line(lambda line: '"' + line.replace(";", '","') + '"', EUROPEAN),
    "padded and quoted": each_line(lambda line: ' "' + line.replace(",", '" , "') + '" '),
    "trailing separators": each_line(lambda line: line + ",,"),
    "trailing separators under the header": HEADER
    + "\n"
    + each_line(lambda line: line + ",", BODY),
    "windows": PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "byte order mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.encode("utf-16"),
    "title": "Pets, measured in 2024\n\n" + PLAIN,
    "padded title and details": "Pets,,\nRows,4,\n,,\n" + PLAIN + ",,\n",
    "separator line": "sep=;\n" + EUROPEAN,
    "group names": "size,size,\n" + PLAIN,
    "units": HEADER + "\ncm,cm,\n" + BODY,
    "comments": "# a, b, c\n" + PLAIN.replace("\n3,", "\n# 9,9,cow\n\n3,") + "#end\n",
    "numpy header": "# " + PLAIN.replace(",", " "),
    "row names as R writes them": '"width" "height" "pet"\n'
    + "".join(f'"{n}" {row.replace(",", " ")}\n' for n, row in enumerate(BODY.split(), 1)),
    "markdown": "```\n"
    + each_line(lambda line: f"| {line.replace(',', ' | ')} |", HEADER + "\n---,---,---\n" + BODY)
    + "```\n",
    "total in the label": PLAIN + "7,146.5,Total\n",
    "total and a note": PLAIN + "Total,146.5,\n\nSource: the vet\n",
    "typeset minus": PLAIN.replace("-", "−"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_reads_the_same(read, spelling):
    data = read(SPELLINGS[spelling])
    assert data.X.tolist() == X
    assert data.labels.tolist() == ["cat", "dog", "cat", "dog"]
    assert (data.name, data.feature_names, data.label_name) == ("pets", ["width", "height"], "pet")


@pytest.mark.parametrize("above", ["", "My pets\n", "# measured twice\n"])
def test_without_a_header_the_first_row_is_data(read, above):
    data = read(above + BODY)
    assert (data.X.tolist(), data.feature_names) == (X, ["x1", "x2"])


@pytest.mark.parametrize("header", ["0,1,label", "0,1,kind", "2023,2024,kind"])
def test_headings_may_be_numbers(read, header):
    data = read(f"{header}\n1.25,2.75,cat\n3.25,4.75,dog\n5.25,6.75,cat\n")
    assert (len(data), data.feature_names) == (3, header.split(",")[:2])


def test_a_first_row_that_counts_is_still_data(read):
    assert len(read("0,1,cat\n1.25,2.75,cat\n3.25,4.75,dog\n")) == 3
    assert len(read("0,1,2\n1,0,1\n2,2,0\n")) == 3


def test_aligned_names_may_hold_spaces(read):
    data = read("petal width   height  kind\n  1.5  2  wild cat\n  3 4  dog\n 5  6  wild cat\n")
    assert data.feature_names == ["petal width", "height"]
    assert data.labels.tolist() == ["wild cat", "dog", "wild cat"]


def test_the_separator_is_one_that_the_header_has(read):
    data = read("day,count\n" + "".join(f"{n} Jan 2001,{7 * n}\n" for n in range(1, 29)))
    assert data.y.tolist() == list(range(7, 203, 7))
    assert read("hours;stress\n5,1;very high\n0,2;low\n").X.tolist() == [[5.1], [0.2]]


def test_a_typo_under_the_header_is_not_taken_for_a_second_header_row(read):
    with pytest.raises(MlpvizError, match=r"line 2, column 1 .*'about 5' is not a number"):
        read("hours,pet\nabout 5,cat\n" + "1.5,cat\n2.5,dog\n" * 30, label="pet")


def test_encodings(read):
    assert read(PLAIN.replace("cat", "bébé").encode("cp1252")).classes == ["bébé", "dog"]
    russian = PLAIN.replace("cat", "кот").encode("cp1251")
    assert read(russian, encoding="cp1251").classes == ["dog", "кот"]
    with pytest.raises(MlpvizError, match="is not utf-8 text"):
        read(russian, encoding="utf-8")
    with pytest.raises(MlpvizError, match="Unknown encoding 'klingon'"):
        read(russian, encoding="klingon")


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PLAIN.encode("utf-16"))))
    data = read_table("-")
    assert (data.X.tolist(), data.name) == (X, "")


@pytest.mark.parametrize(
    ("cells", "other", "values"),
    [
        (["1,234.5", "2,000", "3"], "1", [1234.5, 2000, 3]),
        (["1.234,5", "2.000", "3"], "1", [1234.5, 2000, 3]),
        (["1\xa0234,5", "2 000", "3"], "1", [1234.5, 2000, 3]),
        (["1,234", "2,000", "3"], "0,5", [1.234, 2, 3]),
        (["1.234", "2.000", "3"], "0,5", [1234, 2000, 3]),
        (["1.234", "2.000", "3"], "0.5", [1.234, 2, 3]),
    ],
)
def test_other_cells_settle_a_mark(read, caplog, cells, other, values):
    data = read("".join(f"{cell};{other};{pet}\n" for cell, pet in zip(cells, "aba", strict=True)))
    assert data.X[:, 0].tolist() == values
    assert ("is read as" in caplog.text) == ("2 000" not in cells and values[1] == 2000)


@pytest.mark.parametrize("text", ["1,234;1;a\n5;2;b\n", "1.234;1;a\n5;2;b\n", '"1,234",1,a\n5,2,b'])
def test_an_unsettled_mark_is_refused(read, text):
    with pytest.raises(MlpvizError, match=r"line 1, column 1: '1.234' could be 1234 or 1\.234"):
        read(text)
    assert read(text, features=[2], label=3).X.tolist() == [[1], [2]]


@pytest.mark.parametrize("typo", ["4x.5", "4_2", "inf", "4,2,"])
def test_a_bad_cell_is_named_by_its_line_in_the_file(read, typo):
    text = "Pets\n\n" + PLAIN.replace("dog", '"big\ndog"', 1).replace("42.5", f'"{typo}"')
    with pytest.raises(MlpvizError, match=rf"pets.csv, line 7, column 2 \(height\): '{typo}'"):
        read(text)


def test_a_typo_in_the_first_row_does_not_make_it_a_header(read):
    with pytest.raises(MlpvizError, match=r"line 1, column 1: 'l\.5' is not a number"):
        read(BODY.replace("1.5", "l.5"))


def test_long_tables_keep_every_row_and_lose_the_footer(read, caplog):
    rows = "".join(f"{row}.5,{row % 7},{row % 2}\n" for row in range(1024))
    data = read("a,b,c\n" + rows + "Total,3067,512\n")
    assert data.X[:, 0].tolist() == [row + 0.5 for row in range(1024)]
    assert data.classes == [0, 1]
    assert "line 1026: left out 1 row of totals" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        (HEADER, "no rows of data"),
        ("1\n2\n3\n", "only one column"),
        ("a,b\nc,d\ne,f\n", "no columns of numbers or categories"),
        ("1,2,cat\n3,4,cat\n", "holds only one class"),
        (bytes(range(256)) * 9, "is a binary file"),
        (bytes(500), "is a binary file"),
        (b"PK\x03\x04" + bytes(99), "cannot be read as a workbook"),
        (PLAIN.replace("3,42.5", "3"), "line 4 has 2 cells where the other rows have 3"),
        (PLAIN.replace("42.5", "42,5"), "line 4 has 4 cells"),
        (PLAIN.replace("31,", '31,"'), "line 3: a quotation mark is never"),
        ("a,b,c\n1,5,2,5,cat\n1,7,3,5,dog\n", "line 1 has 3 names, but the rows under it have 5"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(MlpvizError, match=cause):
        read(content)


def test_what_is_no_file(tmp_path):
    with pytest.raises(MlpvizError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(MlpvizError, match=r"Cannot read .*gone\.csv"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(MlpvizError, match=r"mlpviz\.Dataset"):
        read_table([[1, 2], [3, 4]])


@pytest.mark.parametrize(("limit", "most"), [("ROWS", 4), ("COLUMNS", 2), ("CELLS", 8)])
def test_limits_are_exact(read, monkeypatch, limit, most):
    text = "Pets\n" + PLAIN.replace("\n", "\n\n")
    monkeypatch.setattr(limits, limit, getattr(limits, limit)._replace(most=most))
    assert len(read(text)) == 4
    monkeypatch.setattr(limits, limit, getattr(limits, limit)._replace(most=most - 1))
    with pytest.raises(MlpvizError, match=f"past the limit of {most - 1}"):
        read(text)


def test_an_endless_table_is_refused(monkeypatch):
    class Endless(io.RawIOBase):
        def read(self, size):
            return (b"1,2,cat\n" * (size // 8 + 1))[:size]

    monkeypatch.setattr(sys, "stdin", type("Pipe", (io.StringIO,), {"buffer": Endless()})())
    with pytest.raises(MlpvizError, match="past the limit of 2,000,000 rows"):
        read_table("-")
