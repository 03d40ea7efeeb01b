import threading

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

import mlpviz as mv
from mlpviz.training.fast import blocks
from tests.drawing import blobs
from tests.training.oracle import flat, train_in_torch

SETTINGS = {"hidden": [200, 20], "batch_size": "full", "epochs": 4, "lr": 0.01, "scale": False}


@pytest.fixture
def data():
    return mv.Dataset(*blobs(3, rows=1_700))


def test_compiled_tanh_and_sigmoid_are_pytorchs():
    sizes = np.concatenate([np.linspace(0, 45, 20_001), 10.0 ** np.arange(-300, 300), [np.inf]])
    z = np.array([[*sizes, *-sizes, np.nan]])
    tanh, sigmoid = z.copy(), z.copy()
    blocks.activate_in_place(tanh, np.zeros(z.size), True)
    blocks.activate_in_place(sigmoid, np.zeros(z.size), False)
    assert_allclose(tanh, torch.tanh(torch.tensor(z)), rtol=2e-15)
    assert_allclose(sigmoid, torch.sigmoid(torch.tensor(z)), rtol=0, atol=1e-15)


def test_weights_do_not_depend_on_the_number_of_cores(data, monkeypatch):
    backpropagate, threads, runs = blocks.Blocks._gradient, set(), []

    def watched(*arguments):
        threads.add(threading.current_thread())
        return backpropagate(*arguments)

    monkeypatch.setattr(blocks.Blocks, "_gradient", watched)
    for cores in (1, 3):
        monkeypatch.setattr(blocks, "blas_threads", lambda cores=cores: cores)
        runs.append(mv.train(data, **SETTINGS))
        assert (len(threads) > 1) == (cores > 1)
    alone, shared = (flat(run.networks[-1]) for run in runs)
    assert_array_equal(shared, alone)
    start, steps = runs[0].networks[0], [np.arange(len(data))] * 4
    expected = train_in_torch(start, data.X, data.y, steps, "adam", 0.01, "cross-entropy")
    assert_allclose(shared, expected, rtol=0, atol=1e-10)


def test_an_interrupted_step_keeps_the_run_and_leaves_no_thread(data, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(blocks, "blas_threads", lambda: 2)
    monkeypatch.setattr(blocks.Blocks, "_gradient", interrupt)
    assert mv.train(data, **SETTINGS).stopped == "interrupted"
    assert not [thread for thread in threading.enumerate() if "mlpviz" in thread.name]


@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "relu"])
def test_single_precision_stays_close_to_double(data, activation):
    double, single = (
        flat(
            mv.train(
                data, activation=activation, optimizer="sgd", precision=p, **SETTINGS
            ).networks[-1]
        )
        for p in ("double", "single")
    )
    assert 0 < np.abs(single - double).max() < 1e-6
