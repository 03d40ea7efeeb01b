"""The pictures of a regression with several outputs."""

from functools import cache

import numpy as np
import pytest
from sklearn.metrics import r2_score

import mlpviz as mv

NAMES = ["height", "price"]


@cache
def trained(features, outputs=2):
    X = np.random.default_rng(0).uniform(-2, 2, (80, features))
    Y = np.column_stack([100**n * np.sin(X[:, n % features] + n) for n in range(outputs)])
    data = mv.Dataset(X, Y, task="regression", label_name=NAMES if outputs == 2 else None)
    return mv.train(data, hidden=[3], epochs=100, frames=3)


def texts(figure):
    return [text.get_text() for owner in (figure, *figure.axes) for text in owner.texts]


def labelled(figure, label):
    return [ax for ax in figure.axes if ax.get_label() == label]


@pytest.mark.parametrize("features", [1, 2, 5])
def test_each_output_has_its_name_and_its_own_score(features):
    run = trained(features)
    written = texts(mv.Scene(run).figure())
    scores = r2_score(run.data.y, run.networks[-1].predict(run.data.X), multioutput="raw_values")
    for name, score in zip(NAMES, scores, strict=True):
        assert written[written.index(name) + 1] == f"R² {min(score, 0.99):.2f}"
    assert any("mean R²" in text for text in written)


@pytest.mark.parametrize("has_weights", [True, False])
def test_each_curve_is_the_models_own_output(has_weights):
    run = trained(1)
    network = run.networks[-1]
    scene = mv.Scene(run) if has_weights else mv.Scene(network.predict, data=run.data)
    axes = labelled(scene.figure(), "decision")
    assert len(axes) == 2
    for index, ax in enumerate(axes):
        x, y = max((line.get_data() for line in ax.lines), key=lambda both: len(both[0]))
        np.testing.assert_allclose(y.ravel(), network.predict(x)[:, index], atol=1e-4 * 100**index)
        assert np.ptp(ax.get_ylim()) < 3 * 100**index


def test_the_neurons_are_drawn_once_and_without_a_weight():
    figure = mv.Scene(trained(2)).figure()
    assert len(labelled(figure, "neuron-1-1")) == 1
    assert not [text for text in texts(figure) if text == "+" or text.startswith("weight")]


def test_a_small_figure_says_how_many_outputs_it_leaves_out():
    figure = mv.Scene(trained(2, 5), size=(300, 300)).figure()
    assert f"{len(labelled(figure, 'decision'))} of 5 outputs drawn" in texts(figure)


def test_an_output_that_is_not_learned_is_named():
    X, noise = np.random.default_rng(0).normal(size=(2, 600))
    data = mv.Dataset(X, np.column_stack([X, noise]), label_name=["signal", "noise"])
    alt = mv.Scene(mv.train(data, hidden=[1], epochs=30)).alt
    assert "trains to predict signal and noise" in alt
    assert "For noise, it ends little" in alt


def test_a_filmstrip_has_every_output_at_every_moment():
    figure = mv.Scene(trained(2)).figure(at_epoch=[0, 100])
    assert len(labelled(figure, "decision")) == 4
    assert {"Epoch 0", "Epoch 100", *NAMES} <= set(texts(figure))


def test_a_film_ends_on_the_still():
    scene = mv.Scene(trained(2), size=(600, 600))
    figure = scene.figure()
    figure.canvas.draw()
    still = np.asarray(figure.canvas.buffer_rgba())[..., :3].astype(int)
    first, *_, last = scene.frames()
    assert np.abs(last - still).mean() < 1 < np.abs(first - still).mean()


@pytest.mark.parametrize(
    "draw",
    [
        lambda run: mv.Scene(run, panels=["sum"]),
        lambda run: mv.Scene(run, morph=True),
        lambda run: mv.Scene(run, build_up=True),
        lambda run: mv.Scene({"a": run, "b": run}),
        lambda run: mv.plot(run.networks[-1], run.data),
        mv.Playground,
        mv.step,
    ],
)
def test_what_shows_one_output_names_the_remedy(draw):
    with pytest.raises(mv.MlpvizError, match=r"shows one output, and this model has 2.*label"):
        draw(trained(2))
