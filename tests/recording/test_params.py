"""A function and its arrays, in the ways that people write them. The function is the oracle."""

import random
from itertools import pairwise

import numpy as np
import pytest
from micrograd.nn import MLP
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, log_softmax, softmax

import mlpviz as mv
from tests.drawing import blobs

X, Y = blobs(2)
THREE = mv.Dataset(*blobs(3))
normal = np.random.default_rng(0).normal


def relu(z):
    return np.maximum(z, 0)


def in_rows():
    p = {
        "W1": normal(size=(2, 3)),
        "b1": normal(size=(1, 3)),
        "W2": normal(size=(3, 2)),
        "b2": normal(size=(1, 2)),
    }
    return (lambda x: softmax(np.tanh(x.dot(p["W1"]) + p["b1"]).dot(p["W2"]) + p["b2"], axis=1)), p


def in_columns():
    def forward(X, parameters):
        a1 = relu(np.dot(parameters["W1"], X) + parameters["b1"])
        a2 = np.tanh(np.dot(parameters["W2"], a1) + parameters["b2"])
        return expit(np.dot(parameters["W3"], a2) + parameters["b3"]), {"a1": a1}

    shapes = {"b1": (2, 1), "b2": (2, 1), "b3": (1, 1), "W3": (1, 2), "W2": (2, 2), "W1": (2, 2)}
    return forward, {name: normal(size=shape) for name, shape in shapes.items()}


def list_of_pairs():
    def predict(params, inputs):
        for w, b in params[:-1]:
            inputs = np.where((z := inputs @ w.T + b) > 0, z, 0.2 * z)
        return log_softmax(inputs @ params[-1][0].T + params[-1][1], axis=1)

    sizes = [2, *[5] * 11, 2]
    return predict, [(normal(0, 0.7, (n, m)), normal(size=n)) for m, n in pairwise(sizes)]


def bias_in_the_matrix():
    thetas = [normal(size=(4, 3)), normal(size=(1, 5))]

    def predict(x):
        for theta in thetas:
            x = expit(np.column_stack([np.ones(len(x)), x]) @ theta.T)
        return x

    return predict, thetas


def without_biases():
    first, second = normal(size=(2, 4)), normal(size=4)
    return (lambda x: expit(expit(x @ first) @ second)), (first, second)


class Handwritten:
    """It keeps gradients of the same shapes, and the values of its last pass."""

    def __init__(self):
        self.gradients = [normal(size=(2, 4)), normal(size=(4, 1))]
        self.weights = [normal(size=(2, 4)), normal(size=(4, 1))]
        self.biases, self.rate = [normal(size=4), normal(size=1)], 0.1

    def forward(self, x):
        self.hidden = np.sin(x @ self.weights[0] + self.biases[0])
        return self.hidden @ self.weights[1] + self.biases[1]


def an_object():
    model = Handwritten()
    return model, model


def weights_before_biases():
    p = [normal(size=(2, 8)), normal(size=(8, 1)), normal(size=(1, 8)), normal(size=(1, 1))]
    return (lambda x: expit(np.tanh(x @ p[0] + p[2]) @ p[1] + p[3])), p


def ones_in_the_first_layer_only():
    p = normal(size=(3, 4)), normal(size=(4, 1))
    return (lambda x: expit(expit(np.column_stack([x, np.ones(len(x))]) @ p[0]) @ p[1])), p


def one_point_at_a_time():
    p = normal(size=(3, 2)), normal(size=(1, 3))
    return (lambda x: expit(p[1] @ relu(p[0] @ x.reshape(2, 1)))), p


def perceptron():
    p = {"w": normal(size=2), "b": 0.3}
    return (lambda x: np.where(x @ p["w"] + p["b"] >= 0, 1, 0)), p


# Each case's activations, and its probabilities of the second class.
CASES = {
    in_rows: (("tanh", "softmax"), lambda f, p: f(X)[:, 1]),
    in_columns: (("relu", "tanh", "sigmoid"), lambda f, p: f(X.T, p)[0][0]),
    list_of_pairs: (("leaky_relu:0.2",) * 11 + ("softmax",), lambda f, p: np.exp(f(p, X))[:, 1]),
    bias_in_the_matrix: (("sigmoid", "sigmoid"), lambda f, p: f(X)[:, 0]),
    without_biases: (("sigmoid", "sigmoid"), lambda f, p: f(X)),
    an_object: (("sine", "sigmoid"), lambda f, p: expit(f.forward(X))[:, 0]),
    weights_before_biases: (("tanh", "sigmoid"), lambda f, p: f(X)[:, 0]),
    ones_in_the_first_layer_only: (("sigmoid", "sigmoid"), lambda f, p: f(X)[:, 0]),
    one_point_at_a_time: (("relu", "sigmoid"), lambda f, p: [f(x).item() for x in X]),
    perceptron: (("step",), lambda f, p: f(X)),
}


def last_network(function, params, data=None):
    rec = mv.Recorder(data or mv.Dataset(X, Y))
    rec(0, function, params=params)
    return rec.run.snapshots[-1].network


@pytest.mark.filterwarnings("error:No chain", "ignore:This model seems")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_the_chain_is_found(case):
    (function, params), (activations, own) = case(), CASES[case]
    network = last_network(function, params)
    assert network.activations == activations
    assert_allclose(network.predict_proba(X)[:, 1], own(function, params), atol=1e-9)


def test_each_snapshot_has_its_own_weights_though_they_change_in_place():
    (function, params), rec, wanted = in_rows(), mv.Recorder(mv.Dataset(X, Y), every=3), {}
    params["b1"] *= 0
    for epoch in range(8):
        rec(epoch, function, params=params)
        wanted[epoch] = function(X)
        for array in params.values():
            array += normal(0, 0.1, array.shape)
    assert rec.run.epochs == [0, 3, 6, 7]
    for epoch, network in zip(rec.run.epochs, rec.run.require_weights(""), strict=True):
        assert_allclose(network.predict_proba(X), wanted[epoch], atol=1e-9)


def test_tiny_starting_weights_still_show_their_activation():
    function, params = in_rows()
    for array in params.values():
        array *= 0.01
    assert last_network(function, params).activations[0] == "tanh"


def test_the_values_of_the_last_pass_are_left_for_the_backward_pass():
    model = Handwritten()
    model.forward(X)
    hidden = model.hidden
    last_network(model.forward, vars(model))
    assert model.hidden is hidden


@pytest.mark.parametrize(
    "change", [lambda f: lambda x: f(x * x), lambda f: lambda x: f(x).argmax(axis=1)]
)
def test_a_function_that_is_not_its_chain_is_sampled_and_that_is_said(change):
    function, params = in_rows()
    with pytest.warns(UserWarning, match="No chain of dense layers"):
        assert last_network(change(function), params) is None


def test_weights_that_blow_up_are_a_divergence():
    (function, params), rec = in_rows(), mv.Recorder(mv.Dataset(X, Y), every=1)
    rec(0, function, params=params)
    params["W1"] *= np.nan
    with pytest.raises(mv.Diverged, match="At epoch 1"):
        rec(1, function, params=params)


@pytest.mark.parametrize("widths", [[16, 16, 1], [3, 1], [4, 5, 4, 3]])
def test_micrograd(widths):
    random.seed(1)
    model, data = MLP(2, widths), THREE if widths[-1] == 3 else mv.Dataset(X, 2 * Y - 1)
    for value in model.parameters():
        value.data += 0.1
    own = np.array([[v.data for v in np.atleast_1d(model(list(row)))] for row in data.X[:20]])
    for params in (None, model.parameters()):
        network = last_network(model, params, data)
        assert network.sizes == [2, *widths]
        assert_allclose(network.forward(data.X[:20]).sums[-1], own, atol=1e-9)


def test_a_network_takes_biases_as_a_row_or_a_column():
    net = mv.Network([np.eye(2), np.ones((2, 1))], [[[1], [2]], [[3]]], ["relu", "linear"])
    assert_array_equal(net.predict([[0, 0]]), [6])


@pytest.mark.parametrize(
    ("attempt", "hint"),
    [
        (lambda: mv.Dataset(X.T, Y), r"give X\.T\."),
        (lambda: mv.Dataset(X.T, Y[None]), r"give X\.T and y\.T"),
        (lambda: mv.Dataset(np.zeros((2, 5000)), np.arange(5000) % 2), r"give X\.T"),
        (lambda: last_network(*in_rows()).predict(X.T), r"give X\.T"),
        (
            lambda: mv.Network([np.ones((4, 2)), np.ones((1, 4))], [[0] * 4, [0]], ["relu"] * 2),
            r"W\.T",
        ),
    ],
)
def test_transposed_arrays_get_a_hint(attempt, hint):
    with pytest.raises(mv.MlpvizError, match=hint):
        attempt()
