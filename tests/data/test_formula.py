"""A typed function as a source."""

import numpy as np
import pytest

import mlpviz as mv
from mlpviz.data.formula import is_formula
from tests.drawing import axes_of, line_of, words_of


@pytest.mark.parametrize(
    ("typed", "function"),
    [
        ("y = sin(3*x)", lambda x: np.sin(3 * x)),
        ("Y=SIN(3X)", lambda x: np.sin(3 * x)),
        ("f(x) = -x^2 + 2(x − 1)", lambda x: -(x**2) + 2 * (x - 1)),
        ("x² × π", lambda x: np.pi * x * x),
        ("y = 2**-x/1e1 + .5", lambda x: 2**-x / 10 + 0.5),
        ("y = max(0, x) + e^(2x)", lambda x: np.maximum(x, 0) + np.exp(2 * x)),
        ("y = x1*cos(x2)", lambda a, b: a * np.cos(b)),
        ("z = x y", lambda a, b: a * b),
        ("y = relu(2πx)", lambda x: np.maximum(2 * np.pi * x, 0)),
        ("y = x2", lambda a, b: b),
    ],
)
def test_formulas_as_people_type_them(typed, function):
    data = mv.datasets.load(typed, range=(-1, 2))
    np.testing.assert_allclose(data.y, function(*data.X.T))
    assert data.is_regression
    assert -1 <= data.X.min() < -0.9 < 1.9 < data.X.max() <= 2


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("y = open('f', 'w')", "'open' is not"),
        ("y = x.real", "'.' is not"),
        ("y = [x for x in x]", "'\\[' is not"),
        ("y = x if x else 1", "'if' is not"),
        ("y = sin(3*x", "bracket"),
        ("y = sin(x, x)", "argument"),
        ("y = sin", "function of x"),
        ("y = x, x", "misplaced"),
        ("y = x // 2", "misplaced"),
        ("y = |x|", "abs"),
        ("y = sin^2(x)", r"sin\(x\)\^2"),
        ("y = 0,5x", "with a point"),
        ("y = 1/2x", "two ways"),
        ("y = x = 2", "equals sign"),
        ("y = x + y", "function of x"),
        ("y = x + x1", "function of x"),
        ("y =", "function of x"),
        ("y = log(x)", "no value at x = -3"),
        ("y = 9^9^9^9 + x", "no value"),
        ("y = " + "(" * 240 + "x" + ")" * 240, "bracket"),
        ("y = " + "x+" * 300 + "x", "500 characters"),
    ],
)
def test_anything_else_is_refused_with_its_cause(typed, why):
    with pytest.raises(mv.MlpvizError, match=why):
        mv.datasets.load(typed)


def test_a_range_may_be_in_pi():
    np.testing.assert_allclose(
        mv.datasets.load("y = x", range="-pi/2,2π").X[[0, -1], 0], np.pi * np.array([-0.5, 2])
    )


@pytest.mark.parametrize("path", ["lr=0.1.csv", "runs/x=1", "max(1).csv", "x", "box+fox"])
def test_a_path_is_not_a_formula(path):
    assert not is_formula(path)


@pytest.mark.parametrize("activation", ["tanh", "relu"])
@pytest.mark.parametrize("seed", range(3))
def test_the_defaults_fit_a_sine(activation, seed):
    run = mv.train(mv.datasets.load("y = sin(3*x)"), activation=activation, seed=seed, frames=1)
    x = np.random.default_rng(0).uniform(-3, 3, 500)
    assert np.mean((run.networks[-1].predict(x) - np.sin(3 * x)) ** 2) < 0.01 * np.sin(3 * x).var()


def test_a_saved_run_still_draws_its_target(tmp_path):
    data = mv.datasets.load("y = x^3", noise=1, samples=20)
    mv.train(data, epochs=1).save(tmp_path / "run.npz")
    figure = mv.Scene(mv.load(tmp_path / "run.npz")).figure()
    x, y = line_of(axes_of(figure)["decision"], "target").T
    np.testing.assert_allclose(y, x**3)
    assert len(x) > 500
    assert "is the target" in words_of(figure)
