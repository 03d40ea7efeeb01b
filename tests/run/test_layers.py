"""Gradients, faults of whole layers and recall."""

import numpy as np
import pytest

import mlpviz as mv
from mlpviz.run import layers
from mlpviz.run.summary import summary, summary_text

MOONS = mv.datasets.load("moons", samples=120)
DEEP = {"hidden": [12] * 6, "optimizer": "sgd", "epochs": 30, "frames": 8}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("moons", {"activation": "tanh"}),
        ("moons", {"activation": "sigmoid", "loss": "squared"}),
        ("iris", {"activation": "relu"}),
        ("rare", {"activation": "silu", "class_weight": "balanced"}),
        ("wave", {"activation": "tanh"}),
    ],
)
def test_the_loss_and_gradients_match_pytorch(name, settings):
    torch = pytest.importorskip("torch")
    functional, data = torch.nn.functional, mv.datasets.load(name)
    run = mv.train(data, hidden=[5, 4], epochs=2, frames=2, **settings)
    objective, network = run.objective, run.objective.as_trained(run.networks[-1])
    weights, biases = (
        [torch.tensor(part, requires_grad=True) for part in parts]
        for parts in (network.weights, network.biases)
    )
    values, y = torch.tensor((data.X - data.X.mean(0)) / data.X.std(0)), torch.tensor(data.y)
    for matrix, bias in zip(weights, biases, strict=True):
        sums = values @ matrix + bias
        values = getattr(functional, settings["activation"])(sums)
    if name == "iris":
        loss = functional.cross_entropy(sums, y.long())
    elif name == "wave":
        loss = functional.mse_loss(sums[:, 0], (y - y.mean()) / y.std(correction=0))
    elif "loss" in settings:
        loss = functional.mse_loss(sums[:, 0].sigmoid(), y.double())
    else:
        balanced = torch.tensor(len(y) / 2 / np.bincount(data.y)[data.y])
        loss = functional.binary_cross_entropy_with_logits(sums[:, 0], y.double(), balanced)
    loss.backward()

    value = objective.value(network.read_out(network.forward(data.X)), network.activations[-1])
    assert value == pytest.approx(loss.item(), abs=1e-10)
    found = objective.gradients(run.networks[-1])
    for ours, theirs in zip(found.weights + found.biases, weights + biases, strict=True):
        np.testing.assert_allclose(ours, theirs.grad, rtol=0, atol=1e-10)


def test_saturated_values_and_dead_neurons_are_counted():
    sums = np.array([[-9.0, -1, 3, -4], [9, -2, -3, 0.1]])
    assert (layers.idle_kind("sigmoid"), layers.idle_share("sigmoid", sums)) == ("saturated", 2 / 8)
    assert (layers.idle_kind("tanh"), layers.idle_share("tanh", sums)) == ("saturated", 5 / 8)
    assert (layers.idle_kind("relu"), layers.idle_share("relu", sums)) == ("dead", 1 / 4)
    assert (layers.idle_kind("leaky_relu"), layers.idle_share("leaky_relu", sums)) == ("", 0)


def test_the_error_that_reaches_layer_1_is_the_product_along_a_chain():
    network = mv.Network([[[1], [1]], [[0.5]], [[0.01]]], [[0]] * 3, ["linear"] * 2 + ["sigmoid"])
    run = mv.Run(MOONS, [0], [network])
    assert layers.error_passed(network, run.objective) == pytest.approx(0.005)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        *[({"activation": "sigmoid", "seed": seed}, "are vanishing") for seed in range(3)],
        ({"activation": "sigmoid", "batch_size": "full", "epochs": 200}, "are vanishing"),
        ({"init_std": 0.01}, "are vanishing"),
        ({"activation": "relu", "init_std": 3, "lr": 1e-12}, "are exploding"),
        ({"init_std": 10, "lr": 1e-9}, "layers 1, 2, 3, 4, 5, 6 are mostly saturated"),
    ],
)
def test_info_and_the_verdict_name_the_fault(settings, named):
    run = mv.train(MOONS, **DEEP | settings)
    assert named in run.verdict.text(run.data.class_names).lower()
    lines = summary_text(run).splitlines()
    assert [line.split()[0] for line in lines if named in line.lower()] == ["Verdict", "Layers"]


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_a_healthy_run_has_no_fault(activation):
    run = mv.train(MOONS, **DEEP, activation=activation)
    assert (run.verdict.kind, run.verdict.cause, run.faults) == ("learned", "", {})
    assert "Layers" not in summary_text(run)


def test_tiny_gradients_at_a_minimum_are_not_vanishing():
    settings = {"optimizer": "sgd", "batch_size": "full", "lr": 0.5, "epochs": 2000, "frames": 2}
    run = mv.train(MOONS, hidden=[2], activation="linear", **settings)
    sizes = layers.gradient_sizes(run.networks[-1], run.objective)
    assert sizes.max() < 1e-9
    assert layers.gradient_fault(sizes, run.networks[-1], run.objective) == ("", "")


def test_recall_matches_scikit_learn():
    metrics = pytest.importorskip("sklearn.metrics")
    data = mv.datasets.load("iris").with_holdout(0.4)
    run = mv.train(data, hidden=[2], epochs=3, frames=2)
    recall = summary(run)["recall"]
    for name, part in (("train", data), ("test", data.test)):
        theirs = metrics.recall_score(part.y, run.networks[-1].predict(part.X), average=None)
        assert 0 < theirs.mean() < 1
        assert recall[name] == pytest.approx(dict(zip(data.class_names, theirs, strict=True)))
    assert "Test recall  setosa " in summary_text(run)
