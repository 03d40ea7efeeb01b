import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mlpviz as mv
from mlpviz.training.fast import kernel
from tests.network.published import published
from tests.training.oracle import flat

MOONS = mv.datasets.load("moons", samples=60)
XOR = mv.datasets.load("xor")
WAVE = mv.datasets.load("wave", samples=60)


def test_the_seed_decides_everything_and_no_global_state_does(path):
    first, again, other = (mv.train(MOONS, epochs=5, seed=seed) for seed in (3, 3, 4))
    assert first.epochs == again.epochs
    assert_array_equal(flat(first.networks[-1]), flat(again.networks[-1]))
    assert np.abs(flat(first.networks[0]) - flat(other.networks[0])).max() > 0.1


def test_the_remembered_settings_make_the_same_run():
    run = mv.train(MOONS, epochs=5, activation="relu", l1=0.01, inputs="x1,radius", seed=2)
    assert_array_equal(flat(mv.train(MOONS, **run.settings).networks[-1]), flat(run.networks[-1]))


def test_a_wider_layer_starts_with_the_same_neurons():
    four, five = (mv.Trainer(MOONS, hidden=[n], init_std=0.15).plan.start for n in (4, 5))
    assert_array_equal(four.weights[0], five.weights[0][:, :4])
    wide = mv.Trainer(MOONS, hidden=[2000], init_std=0.15).plan.start
    assert_allclose([wide.weights[0].std(), wide.biases[0].std()], 0.15, rtol=0.05)


def test_going_on_from_a_snapshot_continues_the_descent():
    recipe = {"optimizer": "sgd", "lr": 0.1, "shuffle": False}
    whole = mv.train(MOONS, epochs=10, every=5, **recipe)
    second_half = mv.train(MOONS, weights=whole.networks[1], epochs=5, **recipe)
    assert_array_equal(flat(second_half.networks[-1]), flat(whole.networks[-1]))


def test_scaling_is_fitted_on_the_training_rows_only():
    data = mv.Dataset(MOONS.X, MOONS.y, test=(MOONS.X + 1000, MOONS.y))
    final = mv.train(data, epochs=3, hidden=8).networks[-1]
    assert_allclose(final.input_map.center, MOONS.X.mean(axis=0))
    assert_allclose(final.input_map.scale, MOONS.X.std(axis=0))
    assert_array_equal(flat(final), flat(mv.train(MOONS, epochs=3, lr=0.01, hidden=8).networks[-1]))


@pytest.mark.parametrize("factor", [0.001, [1e-12, 1e12]], ids=str)
def test_other_units_give_the_same_run(factor):
    usual, scaled = (mv.train(mv.Dataset(MOONS.X * f, MOONS.y), epochs=80) for f in (1, factor))
    assert usual.epochs == scaled.epochs
    assert_allclose(flat(scaled.networks[-1]), flat(usual.networks[-1]), atol=1e-8)
    assert_allclose(scaled.metrics["loss"], usual.metrics["loss"])


@pytest.mark.parametrize("factor", [1e-12, 1e9])
def test_a_regression_answers_in_the_units_of_its_targets(factor):
    def answers(y, epochs):
        run = mv.train(mv.Dataset(WAVE.X, y, task="regression"), epochs=epochs, activation="relu")
        return run.networks[-1].predict(WAVE.X)

    for epochs in (0, 20):
        assert_allclose(
            answers((WAVE.y + 50) * factor, epochs), (answers(WAVE.y, epochs) + 50) * factor
        )


def test_constant_targets_are_fitted():
    run = mv.train(mv.Dataset(WAVE.X, np.full(60, 0.1), task="regression"))
    assert_allclose(run.networks[-1].predict(WAVE.X), 0.1, atol=0.01)
    assert run.metrics["r2"][-1] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (XOR, {}),
        (XOR, {"output_activation": "tanh", "batch_size": 2}),
        (mv.datasets.load("blobs", samples=40, noise=0.5), {"batch_size": 8}),
    ],
    ids=["sigmoid", "tanh", "softmax"],
)
def test_until_solved_stops_after_exactly_that_many_perfect_epochs(path, data, settings):
    run = mv.train(data, until_solved=7, epochs=500, every=1, **settings)
    perfect = [(network.predict(data.X) == data.y).all() for network in run.networks[1:]]
    first = next(end for end in range(7, 501) if all(perfect[end - 7 : end]))
    assert (run.stopped, run.epochs[-1]) == ("solved", first)
    assert mv.train(data, until_solved=7, epochs=500, every=400, **settings).epochs == [0, first]


def test_an_unsolved_run_goes_the_distance(path):
    run = mv.train(XOR, hidden=[], until_solved=1, epochs=30)
    assert (run.stopped, run.epochs[-1]) == ("", 30)


def test_step_neurons_are_drawn_but_not_trained():
    gates = published("xor-gates")
    assert mv.train(XOR, weights=gates).metrics["accuracy"].tolist() == [1]
    for settings in ({"weights": gates, "epochs": 5}, {"activation": "step"}):
        with pytest.raises(mv.MlpvizError, match="every gradient is zero"):
            mv.train(XOR, **settings)
    with pytest.raises(mv.MlpvizError, match="every gradient is zero"):
        mv.Trainer(XOR, weights=gates).fit([])
    assert mv.train(XOR, weights=gates, activation="sigmoid", epochs=5).epochs[-1] == 5


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (XOR.X, {}, "takes a Dataset"),
        (mv.Dataset([[1, 2], [3, -1e200]], [0, 1]), {}, "'x2' holds -1e.200, past the limit"),
        (mv.Dataset([1, 2], [0, 1e200], task="regression"), {}, "'y' holds 1e.200"),
        (XOR, {"learning_rate": 1}, "Unknown setting"),
        (XOR, {"lr": 0}, "lr must be a number above 0"),
        (XOR, {"every": 2, "frames": 3}, "not both"),
        (XOR, {"hidden": [2, 2, 2], "activation": "relu,tanh"}, "2 functions for 3 hidden"),
        (XOR, {"weights": published("or-gate"), "hidden": [3]}, "Remove hidden"),
        (XOR, {"weights": published("or-gate"), "init_std": 1}, "Remove init_std"),
        (XOR, {"weights": [1, 2]}, "takes a Network or a JSON file"),
        (WAVE, {"weights": published("or-gate")}, "takes 2 features, but the data has 1"),
        (WAVE, {"until_solved": 3}, "is for classes"),
        (WAVE, {"loss": "cross-entropy"}, "is for classes"),
        (WAVE, {"output_activation": "tanh"}, "is for two classes"),
        (WAVE, {"inputs": "radius"}, "exactly two features"),
        (XOR, {"hidden": [10**9]}, "neurons in a layer is past the limit of 4,096"),
        (XOR, {"hidden": [4000, 4000]}, "parameters is past the limit of 5,000,000"),
        (XOR, {"hidden": [2] * 33}, "hidden layers is past the limit of 32"),
        (XOR, {"epochs": 10**9, "every": 1}, "frames is past the limit of 10,000"),
        (XOR, {"every": 1e-320}, "frames is past the limit"),
        (XOR, {"frames": 10_001}, "frames is past the limit"),
        (XOR, {"hidden": [500, 500], "frames": 2000}, "stored values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_settings_are_refused_before_training(data, settings, message):
    with pytest.raises(mv.MlpvizError, match=message):
        mv.train(data, callbacks=[lambda *_: pytest.fail("training began")], **settings)


def test_the_kernel_compiles_where_no_cache_can_be_written(monkeypatch):
    from numba.core import caching

    def read_only(locator):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", read_only)
    uncached = kernel.compiled(lambda x: 2 * x)
    assert (uncached(4), uncached.stats.cache_path) == (8, None)
