import re

import numpy as np
import pytest

import mlpviz as mv
from tests.training.oracle import flat

SETS = {name: mv.datasets.load(name, samples=120) for name in ("moons", "blobs", "wave")}
MOONS = SETS["moons"]


def failure(data, **settings):
    with pytest.raises(mv.Diverged) as caught:
        mv.train(data, **{"activation": "relu", "epochs": 30} | settings)
    return caught.value


def epoch_in(error):
    return int(re.search(r"diverged at epoch (\d+):", str(error))[1])


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
@pytest.mark.parametrize("lr", [1e4, 1e300])
def test_relu_with_a_huge_rate_gives_the_epoch_and_the_remedy(path, name, optimizer, lr, tmp_path):
    error = failure(SETS[name], optimizer=optimizer, lr=lr, batch_size=32)
    assert 1 <= epoch_in(error) <= 10
    assert str(error).endswith("Lower the learning rate, for example to lr=0.03.")
    error.run.save(tmp_path / "run.npz")
    kept = mv.load(tmp_path / "run.npz")
    assert (kept.stopped, kept.epochs[0]) == ("diverged", 0)
    assert np.isfinite(flat(kept.networks[-1])).all()


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
def test_the_remedy_works(optimizer):
    run = mv.train(MOONS, activation="relu", optimizer=optimizer, lr=0.03)
    assert run.metrics["accuracy"][-1] > 0.8


def test_the_epoch_is_where_the_neurons_died_whatever_the_snapshots():
    errors = [
        failure(MOONS, lr=30, **pace) for pace in ({"every": 1}, {"every": 30}, {"frames": 1})
    ]
    assert {str(error) for error in errors} == {str(errors[0])}
    assert "ReLU neurons died" in str(errors[0])

    def commonest_answer(network):
        return np.unique(network.outputs(MOONS.X)[:, 1].round(9), return_counts=True)[1].max() / 120

    died = epoch_in(errors[0])
    assert 0 < died < 30
    assert commonest_answer(errors[0].run.networks[died]) >= 0.5
    assert commonest_answer(errors[0].run.networks[0]) < 0.1


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
def test_a_bounded_loss_does_not_hide_a_wreck(optimizer):
    assert epoch_in(failure(SETS["blobs"], optimizer=optimizer, lr=1e4, loss="squared")) <= 2


def test_a_layer_that_is_silent_for_most_rows_has_died():
    error = failure(mv.datasets.load("pets"), lr=10, hidden=[8, 8], seed=1, epochs=100)
    assert "ReLU neurons died" in str(error)


def test_unscaled_data_is_named_as_a_cause():
    data = mv.Dataset(MOONS.X * 1e6, MOONS.y)
    assert "remove scale=False" in str(failure(data, optimizer="sgd", scale=False))


def test_the_deepest_network_overflows_without_a_warning(path):
    assert (
        epoch_in(
            failure(SETS["wave"], hidden=[16] * 32, activation="linear", lr=1e7, batch_size=32)
        )
        == 1
    )


def hard_sets():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    return {
        "random labels": mv.Dataset(X, rng.integers(0, 3, 200)),
        "one rare class": mv.Dataset(X, np.arange(200) < 2),
        "identical rows": mv.Dataset(np.ones((20, 2)), np.arange(20) % 2),
        "heavy tails": mv.Dataset(
            X, rng.standard_cauchy(200), task="regression", keep_outliers=True
        ),
    }


@pytest.mark.parametrize("loss", [None, "squared"])
@pytest.mark.parametrize("name", hard_sets())
def test_hard_data_is_no_divergence(name, loss):
    assert mv.train(hard_sets()[name], activation="relu", loss=loss, frames=2).stopped == ""


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"init_std": 0},
        {"init_std": 5},
        {"lr": 1e-9},
        {"hidden": [1]},
        {"loss": "half-squared", "optimizer": "momentum"},
    ],
    ids=str,
)
def test_a_fine_or_merely_poor_run_is_no_divergence(name, settings):
    assert mv.train(SETS[name], activation="relu", frames=2, **settings).stopped == ""


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize(
    "penalty", [{"weight_decay": 3}, {"l1": 1}, {"weight_decay": 0.3}], ids=str
)
def test_a_strong_penalty_is_no_divergence(name, penalty):
    run = mv.train(SETS[name], activation="relu", optimizer="sgd", lr=0.03, frames=2, **penalty)
    assert run.stopped == ""
