"""Saved points and weights come back as they were, on the command line and in the page."""

from pathlib import Path

import numpy as np
import pytest

import mlpviz as mv
from tests.cli.shell import run
from tests.playground.lab import in_chromium
from tests.playground.test_tables import drop

pytestmark = in_chromium
POINTS = "s.data.points.map(({x, y, isTest}) => [x, `${s.data.classes[y]?.value ?? y}`, isTest])"


def check_round_trip(page):
    points = page.ask(POINTS)
    assert {is_test for *_, is_test in points} == {False, True}
    outputs = page.outputs(np.array([x for x, *_ in points]))
    classes = page.ask("s.data.classes.map(({value}) => `${value}`)")
    table, weights = page.download("Save points"), page.download("Save weights")

    run(f"render {table} --weights {weights} -o a.npz")
    saved = mv.load("a.npz")
    order = [classes.index(str(label)) for label in saved.data.classes] or [0]
    for is_test, part in enumerate([saved.data, saved.data.test]):
        chosen = [n for n, point in enumerate(points) if point[2] == is_test]
        assert part.X.tolist() == [points[n][0] for n in chosen]
        assert list(map(str, part.labels.tolist())) == [points[n][1] for n in chosen]
        assert np.allclose(saved.networks[-1].outputs(part.X), outputs[chosen][:, order])

    drop(page, table.read_bytes())
    page.click(f"Use {len(points)} rows")
    assert page.ask("s.data.fields.name") == "birds"
    assert page.ask(POINTS) == points
    return table


@pytest.mark.parametrize("labels", [("Yes", "no"), ("+ve", "-ve", "=x")])
def test_a_readers_table(lab, moons, labels):
    page = lab(moons)
    rows = [f"{n % len(labels) * 9 + n / 8},{n % 7},{labels[n % len(labels)]}" for n in range(30)]
    drop(page, "\n".join(["a,b,answer", *rows]).encode(), "answers.csv")
    page.choose(holdout="a fifth")
    page.click("Use 30 rows")
    assert page.ask("(s.step(200), s.measured.scores.test.score)") == 1
    table = check_round_trip(page)
    assert mv.load("a.npz").metrics["test_accuracy"][-1] == 1

    run(f"train {table} --holdout 0.5 --hidden 2 --epochs 1 -o b.npz")
    assert len(mv.load("b.npz").data.test) == 15
    drop(page, "\n".join(["a,b,answer", *rows]).encode())
    assert page.part("holdout").input_value() == "0"


def test_labels_that_are_shown_under_other_names(lab, moons):
    table = check_round_trip(lab(moons, class_names="upper,lower"))
    assert "upper" not in Path(table).read_text()


def test_a_regression(lab):
    data = mv.datasets.load("wave", samples=40, holdout=0.25)
    check_round_trip(lab(mv.train(data, hidden=[3], epochs=5)))
