"""Every fast path is held to the reference loop, and that loop to PyTorch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.class_weight import compute_sample_weight

import mlpviz as mv
from mlpviz.network.losses import loss_named
from mlpviz.training import optimizers
from mlpviz.training.dropout import Dropout
from mlpviz.training.fast.descent import Descent
from mlpviz.training.reference import reference_steps
from tests.training.oracle import FUNCTIONS, OPTIMIZERS, SCHEDULES, flat, train_in_torch

TASKS = {"regression": 0, "binary": 2, "multi-class": 3}


def noise(task, rows=23, features=3):
    rng = np.random.default_rng(0)
    X = rng.normal(2, 1.5, (rows, features))
    if task == "regression":
        return mv.Dataset(X, rng.normal(1, 2, rows), task=task)
    return mv.Dataset(X, rng.permutation(rows) % TASKS[task])


def batches(rows, size, epochs, seed=None):
    rng, size = np.random.default_rng([seed or 0, 0]), rows if size == "full" else size
    for _ in range(epochs):
        order = np.arange(rows) if seed is None else rng.permutation(rows)
        yield from np.split(order, range(size, rows, size))


def assert_matches(data, epochs=3, batch_size=5, optimizer="adam", lr=0.02, **settings):
    """Five rows a step leave a ragged last batch of three."""
    if "weights" not in settings:
        settings = {"hidden": [4, 3], "init_std": 0.5, "scale": False} | settings
    settings = {"shuffle": False, "epochs": epochs, "every": epochs} | settings
    run = mv.train(data, batch_size=batch_size, optimizer=optimizer, lr=lr, **settings)
    loss = settings.get("loss", "squared" if data.is_regression else "cross-entropy")
    steps = batches(len(data), batch_size, epochs, settings.get("seed"))
    start = run.networks[0]

    def controls():
        found = {n: settings[n] for n in ("weight_decay", "l1", "schedule") if n in settings}
        if "dropout" in settings:
            found["dropout"] = Dropout(settings["dropout"], start.hidden, settings.get("seed", 0))
        if "class_weight" in settings:
            found["row_weights"] = compute_sample_weight("balanced", data.y)
        return found

    expected = train_in_torch(start, data.X, data.y, steps, optimizer, lr, loss, **controls())
    assert np.abs(expected - flat(start)).max() > 1e-4
    *_, (_, plain) = reference_steps(
        start,
        data.X,
        data.y,
        loss_named(loss, data.task),
        optimizers.OPTIMIZERS[optimizer](lr),
        epochs,
        len(data) if batch_size == "full" else batch_size,
        np.random.default_rng([settings["seed"], 0]) if settings["shuffle"] else None,
        **controls(),
    )
    assert_allclose(flat(plain), expected, rtol=0, atol=1e-10)
    assert_allclose(flat(run.networks[-1]), flat(plain), rtol=0, atol=1e-10)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("activation", [name for name in FUNCTIONS if name != "softmax"])
def test_every_activation_optimiser_and_task(path, activation, optimizer):
    lr = 0.0005 if optimizer == "rmsprop" else 0.005  # Its first steps are ten times the rate.
    for task in TASKS:
        assert_matches(noise(task), activation=activation, optimizer=optimizer, lr=lr)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize(
    "penalties", [{"weight_decay": 0.1}, {"l1": 0.03}, {"weight_decay": 0.1, "l1": 0.03}], ids=str
)
def test_penalties(path, optimizer, penalties):
    assert_matches(noise("binary"), optimizer=optimizer, **penalties)


def uneven(classes, rows=23):
    return mv.Dataset(noise("binary", rows).X, np.minimum(np.arange(rows) % 6, classes - 1))


# Snapshots inside an epoch make the fast paths pause there.
@pytest.mark.parametrize("every", [7, 0.6])
@pytest.mark.parametrize("schedule", SCHEDULES)
def test_schedules(path, schedule, every):
    assert_matches(noise("binary"), epochs=7, schedule=schedule, every=every)


@pytest.mark.parametrize("every", [3, 0.6])
@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "relu", "gelu", "linear"])
def test_dropout_with_the_same_masks(path, activation, every):
    for task in TASKS:
        settings = {"activation": activation, "every": every, "shuffle": True, "seed": 2}
        assert_matches(noise(task), optimizer="sgd", lr=0.005, dropout=0.4, **settings)


@pytest.mark.parametrize("loss", ["cross-entropy", "squared"])
@pytest.mark.parametrize("classes", [2, 3])
def test_class_weights(path, classes, loss):
    settings = {"loss": loss, "shuffle": True, "seed": 4}
    assert_matches(uneven(classes), optimizer="sgd", class_weight="balanced", **settings)


def test_all_controls_together_in_several_blocks():
    data, settings = uneven(3, rows=700), {"hidden": [300], "init_std": 0.1, "batch_size": 650}
    assert not Descent(data, mv.Trainer(data, **settings).plan).uses_kernel
    settings |= {"dropout": 0.2, "class_weight": "balanced", "schedule": "cosine"}
    assert_matches(data, 2, optimizer="rmsprop", lr=0.001, shuffle=True, seed=3, **settings)


@pytest.mark.parametrize("loss", ["squared", "half-squared"])
@pytest.mark.parametrize("task", TASKS)
def test_squared_losses(path, task, loss):
    assert_matches(noise(task), optimizer="sgd", loss=loss)


@pytest.mark.parametrize("loss", ["cross-entropy", "squared", "half-squared"])
def test_tanh_output(path, loss):
    assert_matches(noise("binary"), optimizer="sgd", loss=loss, output_activation="tanh")


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    "settings",
    [
        {"hidden": []},
        {"hidden": [5, 1, 4], "activation": ["sine", "gelu", "leaky_relu:0.3"]},
        {"batch_size": "full"},
        {"batch_size": 1000},
        {"batch_size": 22},
        {"shuffle": True, "seed": 7},
    ],
    ids=str,
)
def test_shapes_and_batches(path, task, settings):
    assert_matches(noise(task), optimizer="momentum", lr=0.005, **settings)


@pytest.mark.parametrize(("classes", "last"), [(2, "softmax"), (3, "linear"), (3, "sigmoid")])
def test_given_networks_with_one_output_for_each_class(path, classes, last):
    rng = np.random.default_rng(0)
    weights = [rng.normal(size=(3, 4)), rng.normal(size=(4, classes))]
    start = mv.Network(weights, [np.zeros(4), np.zeros(classes)], ["tanh", last])
    data = noise("binary" if classes == 2 else "multi-class")
    assert_matches(data, optimizer="sgd", weights=start)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_one_row_a_step(optimizer):
    assert_matches(noise("multi-class"), batch_size=1, optimizer=optimizer, shuffle=True, seed=1)


@pytest.mark.parametrize(
    "settings", [{"batch_size": "full"}, {"batch_size": 600, "shuffle": True, "seed": 3}], ids=str
)
def test_large_batches_go_through_blas_in_blocks(settings):
    data = noise("multi-class", rows=1_300)
    settings |= {"hidden": [300], "init_std": 0.1}
    assert not Descent(data, mv.Trainer(data, **settings).plan).uses_kernel
    assert_matches(data, optimizer="momentum", lr=0.005, **settings)


def test_scaling_and_derived_inputs_come_before_the_same_steps(path):
    data = noise("regression", features=2)
    settings = {"optimizer": "sgd", "lr": 0.05, "batch_size": 5, "shuffle": False, "epochs": 3}
    run = mv.train(data, inputs="x1,x1*x2,sin(x2)", **settings)
    start = mv.Trainer(data, inputs="x1,x1*x2,sin(x2)").plan.start

    x1, x2 = data.X.T
    derived = np.column_stack([x1, x1 * x2, np.sin(x2)])
    X, y = ((v - v.mean(axis=0)) / v.std(axis=0) for v in (derived, data.y))
    expected = train_in_torch(start, X, y, batches(23, 5, 3), "sgd", 0.05, "squared")
    first, last, first_biases, last_bias = np.split(expected, [24, 32, 40])
    standard = np.tanh(X @ first.reshape(3, 8) + first_biases) @ last + last_bias
    assert_allclose(run.networks[-1].predict(data.X), standard * data.y.std() + data.y.mean())


@pytest.mark.parametrize("loss", [None, "squared", "half-squared"])
@pytest.mark.parametrize("task", TASKS)
def test_a_networks_gradients_are_those_of_the_loss_that_a_run_reports(task, loss):
    data = noise(task)
    run = mv.train(data, hidden=[4, 3], activation=["gelu", "tanh"], loss=loss, epochs=5, frames=1)
    net, name = run.networks[-1], run.settings["loss"]
    found, inputs, rows = net.gradients(data.X, data.y, loss), net.input_map(data.X), np.arange(23)
    assert [g.shape for g in (*found.weights, *found.biases)] == [
        p.shape for p in (*net.weights, *net.biases)
    ]
    stepped = train_in_torch(net, inputs, data.y, [rows], "sgd", 1, name)
    assert_allclose(flat(found), flat(net) - stepped, rtol=0, atol=1e-12)

    def loss_after(shift):
        weights = [w + shift * g for w, g in zip(net.weights, found.weights, strict=True)]
        moved = mv.Network(weights, net.biases, net.activations, net.input_map)
        return mv.Run(data, [0], [moved], settings=run.settings).metrics["loss"][0]

    slope = (loss_after(1e-6) - loss_after(-1e-6)) / 2e-6
    assert slope == pytest.approx(sum((g**2).sum() for g in found.weights), rel=1e-4)


@pytest.mark.parametrize("y", [["a"] * 23, [2] * 23, [0.5] * 23, [0]])
def test_gradients_refuse_targets_that_are_not_class_numbers(y):
    data = noise("binary")
    with pytest.raises(mv.MlpvizError, match="target"):
        mv.train(data, epochs=0).networks[0].gradients(data.X, y)
