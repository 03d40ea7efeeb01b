"""Hidden space, the diagram, the charts, and the panels for images."""

from unicodedata import normalize

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import NearestCentroid

import mlpviz as mv
from mlpviz.geometry.projections import dividing_walls
from mlpviz.panels.hidden_space import layer_space
from mlpviz.style.theme import MARKERS
from tests.drawing import (
    WEIGHTS,
    assert_text_is_legible,
    awkward,
    axes_of,
    blobs,
    in_order,
    line_of,
    points_of,
    words_of,
)


def panel(run, name, at_epoch=None, **settings):
    return axes_of(mv.Scene(run, panels=name, **settings).figure(at_epoch))[name]


class Spy:
    def mount(self, slot, view):
        self.view = view
        return lambda frame: None


def dots(ax, classes):
    return [points_of(ax, marker) for marker, _ in MARKERS[:classes]]


def test_one_line_cuts_xors_hidden_space_and_coinciding_points_are_counted():
    ax = panel(awkward("step xor"), "hidden-space")
    zeros, ones = dots(ax, 2)
    assert zeros.tolist() == [[0, 1], [1, 0]]
    assert not len(ones)
    [pile] = [found for found in ax.collections if found.get_label() == "piles"]
    np.testing.assert_allclose(pile.get_offsets()[-1], (1, 1))
    np.testing.assert_allclose(pile.get_paths()[-1].vertices[0], (0, 0))
    line = line_of(ax, "boundary")
    assert len(line) == 2
    np.testing.assert_allclose(line.sum(axis=1), 1.5)
    assert {"2", "class 0", "class 1"} <= {text.get_text() for text in ax.texts}
    assert "several rows on one spot" in words_of(ax.figure)


def test_two_hidden_units_are_drawn_at_their_own_values():
    run = mv.train(mv.datasets.load("pets"), hidden=[2], epochs=5, frames=3)
    net, X = run.networks[1], run.data.X
    by_hand = np.tanh((X - X.mean(axis=0)) / X.std(axis=0) @ net.weights[0] + net.biases[0])
    drawn = points_of(panel(run, "hidden-space", run.epochs[1]), "o", markeredgecolor=(1, 1, 1))
    np.testing.assert_allclose(drawn, in_order(by_hand[run.data.y == 0]), atol=1e-9)


@pytest.mark.parametrize("units", [3, 6])
def test_wider_layers_use_one_linear_view_for_the_whole_run(units):
    run = mv.train(mv.datasets.load("moons"), hidden=[units], frames=3)
    scene = mv.Scene(run, panels=[spy := Spy(), "hidden-space"])
    figures = [scene.figure(epoch) for epoch in run.epochs]
    project = layer_space(spy.view, 0).project
    for network, figure in zip(run.networks, figures, strict=True):
        expected = (network.forward(run.data.X).values[0] - project.origin) @ project.matrix
        drawn = points_of(axes_of(figure)["hidden-space"])
        assert len(drawn) > 150
        assert np.abs(drawn[:, None] - expected).sum(axis=2).min(axis=1).max() < 1e-6


def test_a_projected_boundary_is_drawn_only_when_it_is_true():
    run = mv.train(mv.datasets.load("moons"), hidden=[6], frames=3)
    assert not len(line_of(panel(run, "hidden-space", run.epochs[1]), "boundary"))
    ax = panel(run, "hidden-space")
    first, second = (places[:, 0] > line_of(ax, "boundary")[0, 0] for places in dots(ax, 2))
    wrong = run.networks[-1].predict(run.data.X) != run.data.y
    assert [first.sum(), (~second).sum()] == np.bincount(run.data.y, wrong).tolist()


def test_an_earlier_layer_of_a_two_class_network_fills_the_panel():
    run = mv.train(mv.datasets.load("moons"), hidden=[6, 4], frames=1)
    ax = axes_of(mv.Scene(run, panels="hidden-space-1").figure())["hidden-space"]
    assert abs(np.corrcoef(np.vstack(dots(ax, 2)).T)[0, 1]) < 0.01


def test_hidden_layer_0_is_refused_and_not_taken_for_the_last():
    run = mv.train(mv.datasets.load("xor"), hidden=[2, 3], epochs=0)
    with pytest.raises(mv.MlpvizError, match=r"no hidden layer 0 .* Layers count from 1"):
        mv.Scene(run, panels=[mv.panels.HiddenSpace(0)])


def test_walls_lie_where_the_two_best_scores_tie():
    weights, biases = np.random.default_rng(1).normal(size=(3, 4)), np.zeros(4)
    corners = np.vstack(dividing_walls(weights, biases, -np.ones(3), np.ones(3)))
    ranked = np.sort(corners @ weights, axis=1)
    np.testing.assert_allclose(ranked[:, -1], ranked[:, -2], atol=1e-9)
    assert np.abs(corners).max() == pytest.approx(1)


def test_digits_separate_in_hidden_space_as_the_network_learns():
    run = mv.train(mv.datasets.load("digits"), hidden=[64], frames=2)

    def separation(epoch):
        groups = dots(panel(run, "hidden-space", epoch), 10)
        X, y = np.vstack(groups), np.repeat(range(10), list(map(len, groups)))
        return NearestCentroid().fit(X, y).score(X, y)

    assert separation(run.epochs[-1]) > 0.85 > 0.6 > separation(0)


def test_a_diagram_needs_no_data_and_shows_every_weight_bias_and_name():
    net = mv.Network.load(WEIGHTS / "xor-gates.json")
    figure = mv.Scene(net, neuron_names=["OR", "NAND", "AND"]).figure()
    texts = [text.get_text() for text in axes_of(figure)["diagram"].texts]
    assert (texts.count("1"), texts.count("−1")) == (4, 2)
    assert {"OR", "NAND", "AND", "bias −0.5", "bias 1.5", "bias −1.5"} <= set(texts)
    assert "accuracy" not in words_of(figure)


def test_edges_are_thicker_for_larger_weights_and_coloured_by_sign():
    net = mv.Network.load(WEIGHTS / "checker-5-sigmoid.json")
    edges = axes_of(mv.Scene(net).figure())["diagram"].collections[0]
    weights = np.concatenate([matrix.ravel() for matrix in net.weights])
    assert (np.argsort(edges.get_linewidths()) == np.argsort(np.abs(weights))).all()
    assert ((edges.get_colors()[:, 0] > edges.get_colors()[:, 2]) == (weights < 0)).all()


def test_symbols_replace_numbers_and_wide_layers_are_summarised():
    symbolic = mv.Scene(mv.Network.load(WEIGHTS / "pets-start.json"), edge_labels="symbols")
    assert {"w₂₃", "v₁", "b₂"} <= set(words_of(symbolic.figure()).split())
    assert "12 of 64 inputs" in words_of(mv.Scene(awkward("images"), panels="diagram").figure())


def test_the_charts_plot_the_metrics_with_a_cursor_on_the_epoch():
    run = awkward("deep relu")
    axes = axes_of(mv.Scene(run, panels="loss").figure(run.epochs[2]))
    np.testing.assert_allclose(line_of(axes["loss"], "test")[:, 1], run.metrics["test_loss"])
    np.testing.assert_allclose(line_of(axes["accuracy"], "train")[:, 1], run.metrics["accuracy"])
    assert list(axes["loss"].lines[-1].get_xdata()) == [run.epochs[2]] * 2


def test_curves_are_named_at_their_ends_in_the_order_of_their_heights():
    data = mv.datasets.load("moons", samples=60).with_holdout(0.5)
    scene = mv.compare(data, vary={"lr": [0.001, 0.03]}, hidden=[3], epochs=20, frames=3)
    first, last = (axes_of(scene.figure(epoch))["loss"] for epoch in (0, 20))
    assert [t.get_position() for t in first.texts] == [t.get_position() for t in last.texts]
    names = ["lr 0.001", "lr 0.03", "lr 0.001, test", "lr 0.03, test"]
    assert [text.get_text() for text in last.texts] == names
    ends = [line.get_ydata()[-1] for line in last.lines[:4]]
    heights = [text.get_position()[1] for text in last.texts]
    assert np.argsort(heights).tolist() == np.argsort(ends).tolist()
    assert_text_is_legible(scene.restyled(size=(400, 300)).figure())


@pytest.mark.parametrize("theme", ["light", "dark", "print"])
def test_only_the_test_curves_of_a_comparison_are_dashed(theme):
    run = awkward("deep relu")
    lines = panel({"a": run, "b": run}, "loss", theme=theme).lines[:4]
    assert [line.is_dashed() for line in lines] == [False, False, True, True]
    assert lines[0].get_color() == lines[2].get_color() != lines[1].get_color()


def test_the_loss_axis_is_logarithmic_only_over_a_wide_range():
    assert panel(mv.train(mv.datasets.load("xor"), frames=2), "loss").get_yscale() == "log"
    assert panel(awkward("dead neuron"), "loss").get_yscale() == "linear"


def test_confusion_counts_match_scikit_learn():
    run = awkward("images")
    ax = panel(run, "confusion")
    counts = [int(text.get_text() or 0) for text in ax.texts]
    expected = confusion_matrix(run.data.y, run.networks[-1].predict(run.data.X))
    assert counts == expected.ravel().tolist()
    mistakes = [[column, row] for row, column in np.argwhere(expected).tolist() if row != column]
    assert line_of(ax, "wrong").tolist() == mistakes


def test_samples_carry_the_prediction_for_the_image_above():
    run = awkward("images")
    ax = panel(run, "samples")
    outlines = line_of(ax, "wrong").reshape(-1, 5, 2)
    assert len(ax.images) >= 20 and len(outlines)
    for image, text in zip(ax.images, ax.texts, strict=True):
        darkness = -np.asarray(image.get_array())[..., 0].ravel().astype(float)
        row = np.corrcoef(darkness, run.data.X)[0, 1:].argmax()
        guess = run.networks[-1].predict(run.data.X[row])[0]
        is_wrong = guess != run.data.y[row]
        assert text.get_text() == (f"{guess} (is {run.data.y[row]})" if is_wrong else str(guess))
        left, right, bottom, top = image.get_extent()
        middle = (left + right) / 2, (bottom + top) / 2
        assert any(np.allclose(box[:4].mean(axis=0), middle) for box in outlines) == is_wrong


def test_data_alone_needs_no_network():
    figure = mv.Scene(mv.datasets.load("pets")).figure()
    assert sum(len(line.get_xdata()) for line in axes_of(figure)["data"].lines) == 1000
    assert "accuracy" not in words_of(figure)
    with pytest.raises(mv.MlpvizError, match="Train first"):
        mv.Scene(mv.datasets.load("pets"), panels="decision")


@pytest.mark.parametrize(("center", "spread"), [(0.5, 0.5), (2000, 8), (9e4, 3e4), (0, 1e-4)])
def test_a_neuron_worked_by_hand_from_the_diagram_agrees_with_the_network(center, spread):
    X, y = blobs(2)
    run = mv.train(mv.Dataset(center + spread * X, y), hidden=[1], frames=2)
    ax = panel(run, "diagram")
    texts = [normalize("NFKC", text.get_text().replace("×10⁻", "e-")) for text in ax.texts]
    numbers = [text.replace("−", "-").replace(",", "") for text in texts]
    first, second, _, bias, _ = (float(text.removeprefix("bias ")) for text in numbers[-5:])
    by_hand = run.data.X @ (first, second) + bias
    np.testing.assert_allclose(
        by_hand, run.networks[-1].forward(run.data.X).sums[0][:, 0], atol=0.06
    )
