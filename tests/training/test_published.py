"""The results of two published tutorials, and of public tables with default settings."""

import pytest
from numpy.testing import assert_allclose

import mlpviz as mv
from tests.network.published import published
from tests.training.oracle import flat

POINT = [[-2.41400804, 2.98570266]]
WORKED = mv.Network(
    [
        [[-0.0451407, -0.14543326, 0.14033849], [-0.08288667, -0.02778502, 0.00107311]],
        [[-0.06185345], [-0.05837421], [-0.03493544]],
    ],
    [[0, 0, 0], [0]],
    ["sigmoid", "sigmoid"],
)
FIRST_WEIGHTS = [-0.01928461, -0.01796252, -0.01064204, 0.02385166, 0.02221647, 0.01316232]
FIRST_BIASES = [0.00798863, 0.00744095, 0.00440845]
LAST_WEIGHTS, LAST_BIAS = [-0.24160326, -0.29413707, -0.21640413], [-0.51909798]


def test_the_worked_step_in_the_kernel():
    data = mv.Dataset(POINT, [1], classes=[0, 1])
    run = mv.train(data, weights=WORKED, optimizer="sgd", lr=1, epochs=1)
    hidden, output = WORKED.forward(POINT).values
    assert_allclose(hidden, [[0.46542901, 0.56663112, 0.41688494]], atol=1e-8)
    assert_allclose([output[0, 0], run.metrics["loss"][0]], [0.48090202, 0.73209173], atol=2e-8)
    gradient = flat(WORKED) - flat(run.networks[-1])
    assert_allclose(gradient, FIRST_WEIGHTS + LAST_WEIGHTS + FIRST_BIASES + LAST_BIAS, atol=2e-8)


def test_the_worked_step_in_matrix_form():
    gradient = flat(WORKED.gradients(POINT, [1]))
    assert_allclose(gradient, FIRST_WEIGHTS + LAST_WEIGHTS + FIRST_BIASES + LAST_BIAS, atol=2e-8)


def test_cats_and_dogs():
    recipe = {"optimizer": "sgd", "batch_size": 1, "shuffle": False, "lr": 0.001, "epochs": 2000}
    run = mv.train(mv.datasets.load("pets"), weights=published("pets-start"), every=50, **recipe)
    assert run.epochs == list(range(0, 2001, 50))
    expected = [
        *(2.49555156, -0.06216119, 1.94246267, 2.39601021, 1.99655528, -1.55634416),
        *(6.86760801, 4.07779189, -7.70166874),
        *(4.0339846, -1.05312121, -3.70170688, -4.4520562),
    ]
    assert_allclose(flat(run.networks[-1]), expected, rtol=0, atol=1e-6)
    assert "test accuracy 97.0% (97 of 100)" in run.score_text()


@pytest.mark.parametrize(
    ("name", "neurons", "right"),
    [("checker-5-sigmoid", None, 9), ("checker-4-step", None, 9), ("checker-4-step", "sigmoid", 4)],
)
def test_checkerboard_weights(name, neurons, right):
    run = mv.train(mv.datasets.load("checkerboard"), weights=published(name), activation=neurons)
    assert f"({right} of 9)" in run.score_text()


def test_five_units_solve_the_checkerboard_by_the_published_recipe():
    start = {"hidden": [5], "activation": "sigmoid", "init_std": 0.15, "scale": False}
    recipe = {"batch_size": "full", "lr": 0.001, "weight_decay": 1e-5, "until_solved": 2000}
    data = mv.datasets.load("checkerboard")
    run = mv.train(data, epochs=200_000, frames=2, **start, **recipe)
    assert (run.stopped, run.metrics["accuracy"][-1]) == ("solved", 1)


@pytest.mark.parametrize(
    ("name", "least"), [("ex2data1.txt", 0.89), ("check.csv", 1), ("Aggregation.txt", 0.98)]
)
def test_public_tables_with_default_settings(shared, name, least):
    assert mv.train(mv.read_table(shared / "data" / name)).metrics["accuracy"][-1] >= least


def test_ripleys_set_with_default_settings(shared):
    data = mv.read_table(shared / "data" / "synth.tr", test=shared / "data" / "synth.te")
    assert mv.train(data).metrics["test_accuracy"][-1] >= 0.88
