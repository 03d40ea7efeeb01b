import numpy as np
import pytest

import mlpviz as mv
from tests.drawing import blobs

X, y = blobs(3)
NAMES = np.array(["robin", "finch", "wren"])


def replayed(data, **settings):
    """Record a network that was trained on standardised rows, with classes in the order of y."""
    standardised = (X - X.mean(axis=0)) / X.std(axis=0)
    trained = mv.train(mv.Dataset(standardised, y), scale=False, frames=4)
    recorder = mv.Recorder(data, every=1, **settings)
    for epoch, network in enumerate(trained.networks):
        recorder(epoch, network)
    return recorder.run


def test_a_forgotten_scaler_is_pointed_out():
    with pytest.warns(UserWarning, match="scale=your_scaler"):
        replayed(mv.Dataset(X + 50, y))


def test_classes_in_another_order_are_pointed_out():
    with pytest.warns(UserWarning, match="robin, finch, wren, in that order"):
        replayed(mv.Dataset(X, NAMES[y]))


@pytest.mark.filterwarnings("error")
def test_the_remedies_silence_it():
    data = mv.Dataset(X + 50, NAMES[y], classes=NAMES)
    run = replayed(data, scale=lambda rows: (rows - 50 - X.mean(axis=0)) / X.std(axis=0))
    assert run.metrics["accuracy"][-1] > 0.9
