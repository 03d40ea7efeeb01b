"""The activations, gradients and landscape panels, and the perceptron's weight vector."""

import re
from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner

import mlpviz as mv
from mlpviz.cli.main import main
from mlpviz.run.layers import gradient_sizes
from tests.drawing import assert_text_is_legible, axes_of, line_of, still, words_of

MOONS = mv.datasets.load("moons", samples=80)
INSIDE = "activations,gradients,landscape"


@cache
def six_layers(activation):
    settings = {"optimizer": "sgd", "epochs": 10, "frames": 4}
    return mv.train(MOONS, hidden=[12] * 6, activation=activation, **settings)


def surfaces_of(figure):
    return [ax for ax in figure.axes if ax.get_label() == "landscape"]


def bar_tops(ax):
    return np.array([path.vertices[:, 1].max() for path in ax.collections[0].get_paths()])


def test_runs_from_one_start_share_a_surface_with_every_path_in_view():
    runs = {
        name: mv.train(MOONS, hidden=[4], optimizer=name, epochs=20, frames=6)
        for name in ("sgd", "momentum", "adam")
    }
    runs["other"] = mv.train(MOONS, hidden=[4], seed=1, epochs=20, frames=6)
    figure = mv.compare(runs, panels="landscape").figure()
    found = surfaces_of(figure)
    paths = [[line for line in ax.lines if line.get_label() == "path"] for ax in found]
    assert list(map(len, paths)) == [3, 1]
    for ax, own in zip(found, paths, strict=True):
        for line in own:
            np.testing.assert_allclose(line.get_xydata()[0], 0, atol=1e-9)
            assert all(ax.viewLim.fully_contains(*place) for place in line.get_xydata())
    assert "% of the paths' spread" in words_of(figure)


def test_a_diverged_run_leaves_the_others_their_scale_and_surface():
    settings = {"hidden": [8, 8], "activation": "relu", "optimizer": "sgd", "epochs": 5}
    figure = mv.compare(MOONS, vary={"lr": [0.1, 500]}, panels=INSIDE, **settings).figure()
    assert len(surfaces_of(figure)) == 2
    assert axes_of(figure)["activations"].get_ylim()[1] < 20
    assert "exploding" in words_of(figure)


def test_bars_are_the_gradients_on_one_scale_and_vanishing_is_named():
    runs = {name: six_layers(name) for name in ("sigmoid", "tanh")}
    figure = mv.compare(runs, panels="gradients").figure()
    bars = [ax for ax in figure.axes if ax.get_label() == "gradients"]
    assert bars[0].get_ylim() == bars[1].get_ylim()
    for ax, run in zip(bars, runs.values(), strict=True):
        sizes = gradient_sizes(run.networks[-1], run.objective)
        np.testing.assert_allclose(10 ** bar_tops(ax), sizes)
    assert words_of(figure).count("vanishing") == 1


def test_the_dead_share_is_printed():
    run = still(
        MOONS, [np.ones((2, 4)), np.ones((4, 1))], [[0, -99, -99, -99], [0]], ["relu", "sigmoid"]
    )
    words = words_of(mv.Scene(run, panels="activations").figure())
    assert "% dead" in words and "75%" in words


def halves(ax):
    """The outlines below zero and above it."""
    return [[path.vertices for path in half.get_paths()] for half in ax.collections]


def test_a_shape_is_widest_where_most_values_lie_and_takes_the_colour_of_their_sign():
    x = np.random.default_rng(0).normal(size=(500, 1))
    data = mv.Dataset(x, x[:, 0] > 0)
    run = still(data, [[[0.5]], [[1.0]], [[1.0]]], [[1], [0], [0]], ["linear", "relu", "sigmoid"])
    ax = axes_of(mv.Scene(run, panels="activations").figure())["activations"]
    below, above = halves(ax)
    assert (len(below), len(above)) == (1, 2)  # A ReLU has no values below zero.
    assert above[0][above[0][:, 0].argmax(), 1] == pytest.approx(1, abs=0.2)
    orange, blue = (half.get_facecolor()[0] for half in ax.collections)
    assert orange[0] > orange[2] and blue[0] < blue[2]


@pytest.mark.parametrize("gain", [0.5, 2])
def test_every_layer_of_a_deep_network_has_a_shape_and_its_true_size(gain):
    weights = [gain * np.eye(2)] * 30 + [np.ones((2, 1))]
    run = still(MOONS, weights, [[0, 0]] * 30 + [[0]], ["linear"] * 30 + ["sigmoid"])
    figure = mv.Scene(run, panels="activations", size=(640, 400)).figure()
    axes = axes_of(figure)
    assert [round(shape[:, 1].max()) for shape in halves(axes["activations"])[1]] == [1] * 30
    expected = np.abs(MOONS.X).max() * gain ** np.arange(1, 31)
    np.testing.assert_allclose(10 ** line_of(axes["largest-values"], "largest")[:, 1], expected)
    assert_text_is_legible(figure)


def test_a_vanishing_gradient_is_measured_in_ordinary_words():
    weights = [0.1 * np.eye(2)] * 8 + [np.ones((2, 1))]
    run = still(MOONS, weights, [[1, 1]] * 8 + [[0]], ["linear"] * 8 + ["sigmoid"])
    words = words_of(mv.Scene(run, panels="gradients").figure())
    assert re.search(r"vanishing: layer 1 gets [\d.]+ million times less than layer 8", words)


def test_paths_are_named_near_their_ends():
    varied = {"optimizer": ["sgd", "adam"]}
    scene = mv.compare(MOONS, vary=varied, hidden=[4], epochs=20, frames=6, panels="landscape")
    (ax,) = surfaces_of(scene.figure())
    texts = {text.get_text(): text.get_window_extent() for text in ax.texts}
    paths = [line.get_xydata() for line in ax.lines if line.get_label() == "path"]
    for name, place in (("sgd", paths[0][-1]), ("adam", paths[1][-1]), ("start", paths[0][0])):
        assert texts[name].padded(60).contains(*ax.transData.transform(place))


def test_hidden_axes_leave_no_ticks():
    scene = mv.Scene(six_layers("tanh"), panels=f"{INSIDE},loss,confusion", hide="axes")
    assert not any(ax.xaxis.get_visible() or ax.yaxis.get_visible() for ax in scene.figure().axes)


@pytest.mark.parametrize("size", [(375, 800), (1280, 720)])
def test_text_is_legible(size):
    assert_text_is_legible(mv.Scene(six_layers("sigmoid"), panels=INSIDE, size=size).figure())


def test_a_recorded_pytorch_run_shows_pytorchs_gradients():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    nn, X, y = torch.nn, torch.tensor(MOONS.X), torch.tensor(MOONS.y).long()
    model = nn.Sequential(nn.Linear(2, 5), nn.Tanh(), nn.Linear(5, 2)).double()
    optimizer, recorder = torch.optim.Adam(model.parameters(), 0.1), mv.Recorder(MOONS, every=1)
    for epoch in range(6):
        optimizer.step()
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(X), y).backward()
        recorder(epoch, model)
    axes = axes_of(mv.Scene(recorder.run, panels=INSIDE).figure())
    theirs = [model[n].weight.grad.square().mean().sqrt().item() for n in (0, 2)]
    np.testing.assert_allclose(10 ** bar_tops(axes["gradients"]), theirs, rtol=1e-9)
    assert len(line_of(axes["landscape"], "path")) == 6


def test_the_perceptrons_arrow_is_square_to_its_boundary_and_the_ringed_point_was_wrong():
    data = mv.Dataset(MOONS.X * (1, 30), MOONS.y)
    run = mv.train(data, optimizer="perceptron", epochs=1)
    ax = axes_of(mv.Scene(run).figure(at_epoch=run.epochs[3]))["decision"]
    (point,) = line_of(ax, "current point")
    row = np.flatnonzero((point == data.X).all(axis=1))
    assert run.networks[2].predict(data.X[row]) != data.y[row]

    ends, weights = line_of(ax, "weights")[:2], run.networks[3].unscaled().weights[0][:, 0]
    assert (ends[1] - ends[0]) @ weights > 0
    boundary = np.array([[0, 0], [weights[1], -weights[0]]])
    arrow, along = (np.diff(ax.transData.transform(pair), axis=0)[0] for pair in (ends, boundary))
    assert abs(arrow @ along) < 0.01 * np.linalg.norm(arrow) * np.linalg.norm(along)
    with pytest.raises(mv.MlpvizError, match="step activation has none"):
        mv.Scene(run, panels="gradients")


def test_the_advice_for_stuck_sigmoid_layers_is_another_activation(tmp_path):
    options = "--samples 80 --hidden 8,8,8,8,8,8 --activation sigmoid --optimizer sgd --epochs 30"
    result = CliRunner().invoke(
        main, ["train", "moons", *options.split(), "-o", tmp_path / "a.npz"]
    )
    assert "vanishing" in result.output
    assert "--activation tanh" in result.output
