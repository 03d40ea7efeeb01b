"""Starts, the logged rate, dropout's masks, the perceptron rule, and what cannot go together."""

from itertools import pairwise

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from sklearn.linear_model import Perceptron

import mlpviz as mv
from mlpviz.network.losses import Mistakes
from mlpviz.training.dropout import Dropout
from mlpviz.training.optimizers import SGD
from mlpviz.training.reference import reference_steps
from tests.training.oracle import SCHEDULES, flat

MOONS = mv.datasets.load("moons", samples=40)
BY_THE_BOOK = {"optimizer": "perceptron", "scale": False, "shuffle": False}


@pytest.mark.parametrize(
    ("init", "fill"),
    [("xavier", torch.nn.init.xavier_normal_), ("he", torch.nn.init.kaiming_normal_)],
)
def test_starts_spread_as_in_pytorch(init, fill):
    start = mv.Trainer(MOONS, hidden=[2000, 20, 2000], init=init).plan.start
    for matrix in start.weights:
        theirs = fill(torch.empty(matrix.T.shape), generator=torch.Generator().manual_seed(0))
        assert matrix.std() == pytest.approx(float(theirs.std()), rel=0.07)
    assert not any(bias.any() for bias in start.biases)


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_the_logged_rate_is_pytorchs_and_is_saved(schedule, tmp_path):
    stepper = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=0.1)
    scheduler, rates = SCHEDULES[schedule](stepper, 7), []
    for _ in range(7):
        rates += scheduler.get_last_lr()
        stepper.step()
        scheduler.step()
    mv.train(MOONS, lr=0.1, schedule=schedule, epochs=7, every=1).save(tmp_path / "run.npz")
    metrics = mv.load(tmp_path / "run.npz").metrics
    assert_allclose([metrics.at(epoch)["lr"] for epoch in range(8)], [*rates, rates[-1]])


def test_dropout_switches_off_its_share_and_keeps_the_mean():
    masks = Dropout(0.25, [30, 20], 0).masks(1_000)
    assert_allclose(np.unique(masks), [0, 1 / 0.75])
    assert masks.mean() == pytest.approx(1, abs=0.01)
    assert not np.array_equal(masks, Dropout(0.25, [30, 20], 1).masks(1_000))


def test_single_precision_takes_the_controls_too(path):
    settings = {"dropout": 0.3, "class_weight": "balanced", "schedule": "step", "epochs": 3}
    single, double = (
        flat(mv.train(mv.datasets.load("rare"), precision=name, frames=2, **settings).networks[-1])
        for name in ("single", "double")
    )
    assert_allclose(single, double, atol=1e-4)


def test_class_weights_find_the_rare_class():
    data = mv.datasets.load("rare")
    is_rare = data.y == data.classes.index("rare")
    plain, balanced = (
        mv.train(data, class_weight=name, frames=2).networks[-1].predict(data.X[is_rare]).mean()
        for name in ("none", "balanced")
    )
    assert is_rare.mean() == 0.05
    assert plain < 0.3 < 0.8 < balanced


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("lr", [1, 0.3])
def test_the_perceptron_is_scikit_learns(lr, class_weight):
    data = mv.datasets.load("rare", samples=90)
    theirs = Perceptron(eta0=lr, max_iter=6, tol=None, shuffle=False, class_weight=class_weight)
    theirs.fit(data.X, data.y)
    expected = [*theirs.coef_[0], *theirs.intercept_]
    run = mv.train(data, lr=lr, epochs=6, class_weight=class_weight or "none", **BY_THE_BOOK)
    assert_allclose(flat(run.networks[-1]), expected, atol=1e-10)
    assert run.metrics["loss"][-1] == pytest.approx(1 - theirs.score(data.X, data.y))
    if not class_weight:
        *_, (_, plain) = reference_steps(run.networks[0], data.X, data.y, Mistakes(), SGD(lr), 6, 1)
        assert_allclose(flat(plain), expected, atol=1e-10)


def test_the_perceptron_in_batches_follows_the_reference_loop(path):
    run = mv.train(MOONS, batch_size=7, epochs=4, frames=2, **BY_THE_BOOK)
    *_, (_, plain) = reference_steps(run.networks[0], MOONS.X, MOONS.y, Mistakes(), SGD(1), 4, 7)
    assert_allclose(flat(run.networks[-1]), flat(plain), atol=1e-10)


def test_each_frame_of_the_perceptron_is_one_update_by_one_row():
    run = mv.train(MOONS, epochs=5, **BY_THE_BOOK)
    pulls = np.column_stack([MOONS.X, np.ones(40)]) * (2 * MOONS.y[:, None] - 1)
    assert len(run) > 10
    for epoch, (before, after) in zip(run.epochs[1:-1], pairwise(run.networks), strict=False):
        assert_allclose(flat(after) - flat(before), pulls[(round(epoch * 40) - 1) % 40])


def test_updates_in_a_batch_are_filmed_even_if_the_bias_stays():
    data = mv.Dataset([[1, 2], [-1, 0], [2, 1], [0, -3]], [1, 0, 1, 0])
    run = mv.train(data, batch_size=2, epochs=5, **BY_THE_BOOK)
    assert run.epochs == [0, 0.5, 5]


def test_a_long_perceptron_run_keeps_few_frames_and_its_end():
    run = mv.train(mv.datasets.load("circles", samples=60), optimizer="perceptron", at_epoch=33)
    assert 100 < len(run) < 125
    assert run.epochs[-1] == 50
    assert 33 in run.epochs


def test_the_perceptron_stops_when_solved(path):
    data = mv.Dataset(MOONS.X, MOONS.X[:, 0] > 0.5)
    run = mv.train(data, optimizer="perceptron", batch_size=2, until_solved=1)
    assert (run.stopped, run.metrics["accuracy"][-1]) == ("solved", 1)


def test_a_trained_perceptron_trains_on():
    half, whole = (mv.train(MOONS, epochs=n, **BY_THE_BOOK).networks[-1] for n in (2, 4))
    rest = mv.train(MOONS, weights=half, epochs=2, optimizer="perceptron", shuffle=False)
    assert_allclose(flat(rest.networks[-1]), flat(whole))


SMOOTH = mv.Network([np.ones((2, 1))], [np.zeros(1)], ["sigmoid"])


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("moons", {"optimizer": "perceptron", "hidden": [3]}, "one step neuron.*Remove hidden"),
        ("moons", {"optimizer": "perceptron", "loss": "squared"}, "Remove loss"),
        ("moons", {"optimizer": "perceptron", "output_activation": "tanh"}, "Remove output_act"),
        ("moons", {"optimizer": "perceptron", "dropout": 0.5}, "there are none"),
        ("moons", {"optimizer": "perceptron", "weights": SMOOTH, "epochs": 1}, "one step neuron"),
        ("blobs", {"optimizer": "perceptron"}, "two classes. Choose two"),
        ("wave", {"optimizer": "perceptron"}, "this is a regression"),
        ("wave", {"class_weight": "balanced"}, "this is a regression"),
        ("moons", {"init": "he", "init_std": 0.1}, "not both"),
        ("moons", {"init": "he", "weights": SMOOTH}, "Remove init"),
        ("moons", {"dropout": 0.5, "hidden": []}, "there are none"),
        ("moons", {"dropout": 1}, "dropout"),
        ("moons", {"schedule": "cyclic"}, "cosine"),
        ("moons", {"loss": "mistakes"}, "cross-entropy"),
    ],
)
def test_bad_combinations_are_refused(name, settings, message):
    with pytest.raises(mv.MlpvizError, match=message):
        mv.train(mv.datasets.load(name), **settings)
