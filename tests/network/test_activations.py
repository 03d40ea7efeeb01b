import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from mlpviz.base.errors import MlpvizError
from mlpviz.network.activations import activation, softmax
from mlpviz.training.fast import kernel
from tests.training.oracle import FUNCTIONS

SUMS = np.array([-800, -30, -2.5, -0.011, -1e-9, 0, 1e-9, 0.009, 0.7, 30, 800])


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - {"softmax"}))
def test_values_and_slopes_match_pytorch_in_numpy_and_in_the_kernel(name):
    z = torch.tensor(SUMS, requires_grad=True)
    a = FUNCTIONS[name](z)
    a.sum().backward()
    expected = np.array([a.detach().numpy(), z.grad.numpy()])

    ours = activation(name)
    values = ours.value(SUMS)
    assert_allclose([values, ours.slope(SUMS, values)], expected, atol=1e-13)
    code = kernel.ACTIVATIONS.index(ours.family)
    compiled = [kernel.activate(code, ours.leak, value) for value in SUMS]
    assert_allclose(np.transpose(compiled), expected, atol=1e-13)


def test_a_step_fires_at_or_above_zero():
    assert activation("step").value(np.array([-1e-300, -0.0, 0.0, 2.0])).tolist() == [0, 1, 1, 1]


def test_softmax_does_not_overflow():
    assert softmax(np.array([[1e4, 0, 1e4]])).tolist() == [[0.5, 0, 0.5]]


@pytest.mark.parametrize(
    ("typed", "name"),
    [(" ReLU", "relu"), ("Leaky-ReLU:.2", "leaky_relu:0.2"), ("logistic", "sigmoid")],
)
def test_other_spellings(typed, name):
    assert activation(typed).name == name


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("rleu", "Did you mean 'relu'"),
        ("tanh:2", "Unknown activation"),
        ("leaky_relu:nan", "must be a number"),
        ("leaky_relu:x", "must be a number"),
    ],
)
def test_unknown_names_are_refused(typed, message):
    with pytest.raises(MlpvizError, match=message):
        activation(typed)
