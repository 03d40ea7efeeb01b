"""Films of a trained network that are not its training."""

import re

import numpy as np
import pytest

import mlpviz as mv
from tests.drawing import awkward, axes_of, line_of, still, words_of

X = np.linspace(-1, 1, 41)
FIRST, BIASES, ONWARD = [[2, 3, 1]], [1, -1, 0], np.array([[0.1], [2], [-0.6]])
TARGETS = np.tanh(X[:, None] * FIRST + BIASES) @ ONWARD[:, 0] + 0.5
RUN = still(
    mv.Dataset(X, TARGETS, task="regression"), [FIRST, ONWARD], [BIASES, [0.5]], ["tanh", "linear"]
)


def test_neurons_join_one_at_a_time_the_most_useful_first():
    scene = mv.Scene(RUN, build_up=True)
    assert all("not training" in caption for caption in scene.film.captions)
    for count, units in enumerate([[], [1], [1, 2], [1, 2, 0]]):
        frame = 40 * count
        x, y = line_of(axes_of(scene.figure(at_epoch=count))["decision"], "boundary").T

        def answer(x, units=units):
            return np.tanh(x[:, None] * FIRST + BIASES)[:, units] @ ONWARD[units, 0] + 0.5

        np.testing.assert_allclose(y, answer(x), atol=1e-12)
        caption = scene.film.captions[frame]
        shown = float(re.search(r"R² (\S+)", caption)[1].replace("−", "-"))
        assert f"{count} of 3 neurons" in caption
        assert shown == pytest.approx(
            1 - np.mean((answer(X) - TARGETS) ** 2) / TARGETS.var(), abs=1e-3
        )


def test_a_deep_network_builds_its_last_layer_under_a_surface():
    figure = mv.Scene(awkward("deep relu"), build_up=True).figure()
    assert {"surface", "sum"} <= axes_of(figure).keys()
    assert "3 trained neurons of layer 3" in words_of(figure)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("no hidden layer", {}, "hidden layer"),
        ("sampled", {}, "needs weights"),
        ("curve", {"morph": True}, "not both"),
        ("curve", {"panels": "decision,loss"}, "epochs of a training"),
    ],
)
def test_refusals(name, settings, message):
    with pytest.raises(mv.MlpvizError, match=message):
        mv.Scene(awkward(name), build_up=True, **settings)


def test_a_caption_counts_the_neurons_that_have_joined():
    captions = mv.Scene(RUN, build_up=True, say="2:Two are in").film.captions
    assert "2 of 3 neurons" in next(text for text in captions if "Two are in" in text)
