import csv
import io

import numpy as np
import pytest

import mlpviz as mv
from tests.network.published import published
from tests.run.runs import sampled, single_neuron

XOR = mv.datasets.load("xor")
GATES = published("xor-gates")


def test_the_published_xor_trace_in_each_form():
    table = mv.trace(GATES, XOR)
    assert table.csv().splitlines() == [
        "x1,x2,h1,h2,output,target",
        "0,0,0,1,0,0",
        "0,1,1,1,1,1",
        "1,0,1,1,1,1",
        "1,1,1,0,0,0",
    ]
    assert table.text().splitlines()[:2] == [
        "x1  x2  h1  h2  output  target",
        " 0   0   0   1       0       0",
    ]
    assert table.markdown().splitlines()[:3] == [
        "| x1 | x2 | h1 | h2 | output | target |",
        "| ---: | ---: | ---: | ---: | ---: | ---: |",
        "| 0 | 0 | 0 | 1 | 0 | 0 |",
    ]


@pytest.mark.parametrize("names", [["OR", "NAND", "AND"], "OR,NAND,AND"])
def test_neurons_can_be_named(names):
    assert mv.trace(GATES, XOR, neuron_names=names).columns[2:] == ["OR", "NAND", "AND", "target"]


def test_a_deep_run_at_an_earlier_epoch():
    data = mv.datasets.load("iris", features="3,4")
    run = mv.train(data, hidden=[2, 1], epochs=10, every=5)
    table, network = mv.trace(run, at_epoch=6, rows=3), run.networks[1]
    outputs = [f"output {name}" for name in data.classes]
    assert table.columns[2:] == ["h1.1", "h1.2", "h2.1", *outputs, "prediction", "target"]
    shares = network.predict_proba(data.X[:3])
    assert [row[5:8] for row in table.rows] == shares.tolist()
    assert table.rows[0][:2] + table.rows[0][8:] == [
        1.4,
        0.2,
        data.classes[shares[0].argmax()],
        "setosa",
    ]


def test_numbers_are_short_in_text_and_whole_in_csv():
    data = mv.Dataset([-0.0, 1 / 3, 72_000, -2e-7], [0, 1, 2, -3], task="regression")
    table = mv.trace(mv.Network([[[1]]], [[0]], ["linear"]), data)
    assert table.text().split()[3::3] == ["0", "0.3333", "72000", "-2.0e-07"]
    assert np.loadtxt(io.StringIO(table.csv()), delimiter=",", skiprows=1)[:, 0].tolist() == [
        *data.X[:, 0]
    ]


def test_users_text_stays_text():
    labels = ["=1+1", "-1", "-1", "=1+1"]
    data = mv.Dataset(XOR.X, labels, feature_names=["cost | $5-$10", '<b>"a",\n_b_'])
    table = mv.trace(single_neuron(0), data)
    head, *rows = csv.reader(io.StringIO(table.csv()))
    assert head[:2] == data.feature_names
    assert [row[-1] for row in rows] == ["'=1+1", "-1", "-1", "'=1+1"]
    assert table.markdown().startswith(r'| cost \| \$5-\$10 | \<b\>"a", \_b\_ |')
    assert len(table.text().splitlines()) == 5


def test_what_cannot_be_traced():
    wide = mv.Network([np.ones((2, 2000)), np.ones((2000, 1))], [[0] * 2000, [0]], ["tanh"] * 2)
    for arguments, keywords, message in [
        ((GATES,), {}, "needs rows to follow"),
        ((XOR, GATES), {}, "follows a Run or a Network"),
        ((GATES, XOR), {"rows": -1}, "at least 1"),
        ((GATES, XOR), {"at_epoch": [1, 2]}, "one epoch"),
        ((GATES, XOR), {"at_epoch": "end"}, "must be a number"),
        ((GATES, mv.datasets.load("iris")), {}, "takes 2 features"),
        ((sampled(mv.Run(XOR, [0], [GATES])),), {}, "needs weights"),
        ((wide, mv.datasets.load("checkerboard", board=60)), {}, "Add rows=100"),
    ]:
        with pytest.raises(mv.MlpvizError, match=message):
            mv.trace(*arguments, **keywords)
