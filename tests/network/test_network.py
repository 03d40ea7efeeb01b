import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

import mlpviz as mv
from mlpviz.network.inputs import InputMap
from tests.network.published import published

X = np.random.default_rng(0).normal(size=(7, 2))


def random_network(outputs=3, last="softmax", input_map=None):
    rng = np.random.default_rng(1)
    inputs = len(input_map.center) if input_map else 2
    weights = [rng.normal(size=shape) for shape in [(inputs, 4), (4, 3), (3, outputs)]]
    biases = [rng.normal(size=matrix.shape[1]) for matrix in weights]
    return mv.Network(weights, biases, ["tanh", "relu", last], input_map)


def output_sums(net, silenced=None):
    first = np.tanh(X @ net.weights[0] + net.biases[0])
    if silenced is not None:
        first[:, silenced] = 0
    return np.maximum(first @ net.weights[1] + net.biases[1], 0) @ net.weights[2] + net.biases[2]


@pytest.mark.parametrize("last", ["softmax", "linear"])
def test_several_outputs_give_softmax_probabilities(last):
    net = random_network(last=last)
    exps = np.exp(output_sums(net))
    assert_allclose(net.predict_proba(X), exps / exps.sum(axis=1, keepdims=True))
    assert_array_equal(net.predict(X), exps.argmax(axis=1))
    assert (net.sizes, net.hidden, net.parameter_count) == ([2, 4, 3, 3], [4, 3], 39)


@pytest.mark.parametrize(("last", "steepness"), [("sigmoid", 1), ("tanh", 2)])
def test_one_output_gives_two_probabilities(last, steepness):
    net = random_network(1, last)
    second = 1 / (1 + np.exp(-steepness * output_sums(net)))
    assert_allclose(net.predict_proba(X), np.hstack([1 - second, second]), atol=1e-15)


def test_one_linear_output_is_a_regression():
    net = random_network(1, "linear")
    assert_allclose(net.predict(X), output_sums(net)[:, 0])
    with pytest.raises(mv.MlpvizError, match="Call predict"):
        net.predict_proba(X)


def test_step_outputs_tie_where_none_fires():
    net = mv.Network([np.eye(3)], [[-0.5] * 3], ["step"])
    assert_allclose(net.predict_proba([[0, 0, 0], [0, 1, 0]]), [[1 / 3] * 3, [0, 1, 0]], atol=1e-99)


@pytest.mark.parametrize(
    ("gate", "truth"), [("and", [0, 0, 0, 1]), ("or", [0, 1, 1, 1]), ("nand", [1, 1, 1, 0])]
)
def test_gates(gate, truth):
    assert published(f"{gate}-gate").predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == truth


def test_points_come_in_any_container():
    net = random_network()
    expected = net.predict_proba(X)
    for given in (X.tolist(), pd.DataFrame(X), torch.tensor(X, requires_grad=True), X[:, None]):
        assert_allclose(net.predict_proba(given), expected)
    assert_allclose(net.predict_proba(X[0]), expected[:1])
    assert net.predict_proba([]).shape == (0, 3)
    line = mv.Network([[[2.0]]], [[1.0]], ["linear"])
    assert (line.predict([1, 2]).tolist(), line.predict(3).tolist()) == ([3, 5], [7])


def test_many_rows_go_through_in_blocks_to_the_same_result():
    net, many = random_network(), np.random.default_rng(2).normal(size=(120_001, 2))
    assert_allclose(net.outputs(many), net.forward(many).values[-1])


def test_weights_are_copied_and_frozen():
    matrix = np.ones((2, 1))
    net = mv.Network([matrix], [[0]], ["sigmoid"])
    matrix[:] = 5
    assert net.weights[0].tolist() == [[1], [1]]
    with pytest.raises(ValueError, match="read-only"):
        net.weights[0][0] = 2


def test_without_silences_one_neuron():
    net = random_network(1, "linear")
    assert_allclose(net.without(1, 3).predict(X), output_sums(net, silenced=2)[:, 0])
    for missing in [(0, 1), (1, 5), (3, 1)]:
        with pytest.raises(mv.MlpvizError, match="There is no neuron"):
            net.without(*missing)


@pytest.mark.parametrize("terms", [(), ("x1", "x1*x2", "angle")])
def test_unscaled_is_the_same_function(terms):
    net = random_network(input_map=InputMap.identity(2, terms).standardised(3 * X + 5))
    assert (net.unscaled().input_map.scale == 1).all()
    assert_allclose(net.unscaled().predict_proba(X), net.predict_proba(X))


@pytest.mark.parametrize(
    ("weights", "biases", "activations", "message"),
    [
        ([], [], [], "one entry for each layer"),
        (5, None, ["step"], "one entry for each layer"),
        ([[[1]]], [[0]], "a", "one entry for each layer"),
        ([[[1, 2]]], [[0]], ["step"], r"need shape \(2, 1\).*got \(1, 2\). Give W.T"),
        ([[[1], [1, 2]]], [[0]], ["step"], "weights of layer 1 must be a table"),
        ([[[np.nan]]], [[0]], ["step"], "finite numbers"),
        ([[[1]]], [["a"]], ["step"], "biases of layer 1 must be a list"),
        ([[[1]]], [[0]], ["softmax"], "Try sigmoid"),
        ([[[1]]] * 34, [[0]] * 34, ["tanh"] * 34, "33 hidden layers is past the limit of 32"),
    ],
)
def test_malformed_networks_are_refused(weights, biases, activations, message):
    with pytest.raises(mv.MlpvizError, match=message):
        mv.Network(weights, biases, activations)


@pytest.mark.parametrize(
    ("points", "message"),
    [([[1, 2, 3]], "takes 2 features, but the points have 3"), ([["a", 1]], "not all numbers")],
)
def test_wrong_points_are_refused(points, message):
    with pytest.raises(mv.MlpvizError, match=message):
        random_network().predict(points)


@pytest.mark.parametrize(("hidden", "tolerance"), [([4], 1e-12), ([256, 128], 1e-5)])
def test_many_wide_rows_give_the_same_answers_as_a_few(hidden, tolerance):
    rng = np.random.default_rng(0)
    X = rng.normal(5, 2, (3000, 300))
    net = mv.train(mv.Dataset(X, X[:, 0] > 5), hidden=hidden, epochs=1, frames=1).networks[-1]
    np.testing.assert_allclose(net.predict_proba(X)[-9:], net.predict_proba(X[-9:]), atol=tolerance)
