"""Whatever is saved reads back, and whatever is not a table is refused in words."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.base.errors import MlpvizError
from mlpviz.data.table.read import read_table

NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-999_999, 999_999)
CLASSES = ["cat", "None", "big dog", "a,b", 'say "hi"', "x;y", "_other", "$$", "bébé"]
CELLS = ["1", "0", "2.5", "3,5", "1,234", "1.234", "-", "", " ", "NA", "cat", "Cat", "id", "label"]
CELLS += ["Total", "#", "# a", '"', "inf", "1e999", "5 kg", "---", "y", "year", "None", "\0"]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table.csv"


@given(st.data())
def test_what_is_saved_reads_back(path, data):
    width = data.draw(st.integers(1, 4))
    names = data.draw(st.lists(st.sampled_from(CLASSES), min_size=2, max_size=3, unique=True))
    X = data.draw(st.lists(st.lists(NUMBERS, min_size=width, max_size=width), max_size=12))
    X = [[0.5] * width for _ in range(2 * len(names))] + X  # settles the decimal mark
    labels = [names[row % len(names)] for row in range(len(X))]
    separator, mark = data.draw(st.sampled_from([",.", ",,", ";.", ";,", "\t.", "\t,", "|."]))

    text = io.StringIO()
    text.write(data.draw(st.sampled_from(["", "My table\n\n", "# exported\n"])))
    writer = csv.writer(
        text,
        delimiter=separator,
        quoting=data.draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
        lineterminator=data.draw(st.sampled_from(["\n", "\r\n", "\n\n"])),
    )
    if data.draw(st.booleans()):
        writer.writerow([*(f"size {column}" for column in range(width)), "kind"])
    for row, label in zip(X, labels, strict=True):
        writer.writerow([*(repr(value).replace(".", mark) for value in row), label])
    encoding = data.draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    path.write_bytes(text.getvalue().encode(encoding))

    found = read_table(path)
    assert (found.X.tolist(), found.labels.tolist()) == (X, labels)


def reads_or_refuses(path, content, **settings):
    path.write_bytes(content)
    try:
        data = read_table(path, **settings)
    except MlpvizError:
        return
    assert len(data) and np.isfinite(data.X).all()


@given(st.binary(max_size=200) | st.text(max_size=80).map(str.encode))
def test_junk_raises_nothing_else(path, content):
    reads_or_refuses(path, content)


@given(
    st.integers(2, 5).flatmap(
        lambda width: st.lists(
            st.lists(st.sampled_from(CELLS[:4] * 6 + CELLS), min_size=width, max_size=width),
            max_size=8,
        )
    ),
    st.sampled_from(",;\t| "),
    st.sampled_from(
        [{}, {"task": "regression"}, {"label": 1}, {"features": 2}, {"classes": "0,cat"}]
    ),
    st.booleans(),
)
def test_muddled_tables_raise_nothing_else(path, rows, separator, settings, with_test):
    content = "\n".join(map(separator.join, rows)).encode()
    reads_or_refuses(path, content, **settings, test=path if with_test else None)
