"""Exact lines, and the panel of linear pieces."""

import numpy as np
import pytest
from matplotlib.path import Path

import mlpviz as mv
from tests.drawing import awkward, axes_of, blobs, color_at, line_of, pixels_of, still, words_of
from tests.network.test_regions import random_network

DATA = mv.Dataset(*blobs(2))


def partition(run, panel="partition", **settings):
    return axes_of(mv.Scene(run, panels=panel, **settings).figure())["partition"]


@pytest.mark.parametrize("name", ["deep relu", "dead neuron"])
def test_a_relu_networks_boundary_is_exact(name):
    run = awkward(name)
    line = line_of(axes_of(mv.Scene(run).figure())["decision"], "boundary")
    second, best = np.sort(run.networks[-1].predict_proba(line))[:, -2:].T
    assert len(line) > 2
    np.testing.assert_allclose(best, second, atol=1e-10)


@pytest.mark.parametrize("activations", ["relu,relu", "step,step", "relu,step", "step,tanh"])
def test_hard_regions_hold_exactly_the_places_of_their_class(activations):
    rng = np.random.default_rng(3)
    weights = [rng.normal(size=shape) for shape in [(2, 9), (9, 6), (6, 3)]]
    biases = [rng.normal(0, 0.5, size) for size in (9, 6, 3)]
    run = still(mv.Dataset(*blobs(3)), weights, biases, [*activations.split(","), "softmax"])
    ax = axes_of(mv.Scene(run, panels="decision", shading="hard").figure())["decision"]
    places = rng.uniform(*ax.viewLim.get_points(), (20_000, 2))
    answers = run.networks[0].predict(places)
    assert len(set(answers)) > 1
    for index, fill in enumerate(ax.patches):
        loops = [Path(loop).contains_points(places) for loop in fill.get_path().to_polygons()]
        np.testing.assert_array_equal(np.sum(loops, axis=0) % 2, answers == index)


def test_each_layers_hinges_are_exact_and_the_count_is_the_networks():
    run = awkward("deep relu")
    ax, network = partition(run), run.networks[-1]
    for layer in range(3):
        sums = network.forward(line_of(ax, f"layer {layer + 1}")).sums[layer]
        assert np.abs(sums).min(axis=1).max() < 1e-9
    limits = (*ax.get_xlim(), *ax.get_ylim())
    assert f"{len(network.regions(limits))} linear pieces" in words_of(ax.figure)
    first = partition(run, "partition-1")
    assert f"{len(network.regions(limits, 1))} linear pieces after layer 1" in words_of(
        first.figure
    )


@pytest.mark.parametrize(("apart", "has_sliver"), [(0.001, True), (0.5, False)])
def test_the_count_says_how_many_pieces_are_too_small_to_find(apart, has_sliver):
    weights = [np.array([[1, 1], [0, 0]]), np.ones((2, 1))]
    run = still(DATA, weights, [[0, apart], [0]], ["relu", "sigmoid"])
    said = words_of(partition(run).figure)
    assert "3 linear pieces" in said
    assert ("3 linear pieces, 1 of them tiny" in said) == ("tiny" in said) == has_sliver


def test_the_metric_counts_the_pieces_of_every_snapshot():
    run = awkward("deep relu")
    axes = axes_of(mv.Scene(run, panels="partition,metric-pieces", size="slide").figure())
    limits = (*axes["partition"].get_xlim(), *axes["partition"].get_ylim())
    expected = [(e, len(n.regions(limits))) for e, n in zip(run.epochs, run.networks, strict=True)]
    np.testing.assert_array_equal(axes["metric-pieces"].lines[0].get_xydata(), expected)


def test_a_piece_keeps_its_colour_while_others_come_and_go():
    def network(offset):
        first = [[1, 0, 1], [0, 1, 1]], [0, 0, offset]
        return mv.Network([first[0], np.ones((3, 1))], [first[1], [9]], ["relu", "sigmoid"])

    scene = mv.Scene(mv.Run(DATA, [0, 1], [network(-99), network(-1)]), panels="partition")
    ax = axes_of(scene.figure())["partition"]
    places = 0.97 * np.array([(x, y) for x in ax.get_xlim() for y in ax.get_ylim()])
    before, after = ([tuple(color_at(f, ax, place)) for place in places] for f in scene.frames())
    assert before[:3] == after[:3]
    assert before[3] != after[3]
    assert before[0] not in before[1:3]


def test_too_many_pieces_are_sampled_and_the_figure_says_so():
    wide = random_network([400], bias=0.1)
    run = still(DATA, wide.weights, wide.biases, ["relu", "sigmoid"])
    scene = mv.Scene(run, panels="partition")
    figure = scene.figure()
    assert "Over 20,000 pieces, sampled" in words_of(figure)
    assert "Past 20,000 pieces, the picture is sampled" in scene.alt
    assert len(np.unique(pixels_of(figure)[300:700, 300:700].reshape(-1, 3), axis=0)) > 100
    with pytest.raises(mv.MlpvizError, match="counted up to 20,000"):
        mv.Scene(run, panels="metric-pieces")


def test_pieces_and_boundary_are_vectors_in_an_svg(tmp_path):
    mv.Scene(awkward("deep relu"), panels="partition").save(tmp_path / "pieces.svg")
    assert "<image" not in (tmp_path / "pieces.svg").read_text()


def test_a_comparison_of_shapes_states_the_parameters():
    runs = {name: mv.train(DATA, hidden=name, epochs=1) for name in ("8", "3,3")}
    text = words_of(mv.compare(runs).figure())
    assert "33 parameters" in text
    assert "25 parameters" in text
    assert "parameters" not in words_of(mv.compare({"a": runs["8"], "b": runs["8"]}).figure())


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_hinges_are_grey_so_that_they_look_like_no_class(theme):
    ax = partition(awkward("deep relu"), theme=theme)
    hinges = [line.get_color() for line in ax.lines if line.get_label().startswith("layer")]
    assert len(hinges) == 3
    assert np.ptp(hinges, axis=1).max() < 0.1


@pytest.mark.parametrize("panel", ["partition", "partition-1"])
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_each_piece_has_the_hue_of_the_class_that_the_network_predicts_there(theme, panel):
    run = awkward("deep relu")
    ax = partition(run, panel, theme=theme)
    (pieces,) = (found for found in ax.collections if found.get_label() == "pieces")
    hues = {}
    for path, shade in zip(pieces.get_paths(), pieces.get_facecolor(), strict=True):
        centres = [corners[:-1].mean(axis=0) for corners in path.to_polygons()]
        (answer,) = set(run.networks[-1].predict(centres))
        tint = shade[:3] - ax.figure.get_facecolor()[:3]
        hues.setdefault(answer, set()).add(tuple(np.round(tint / np.linalg.norm(tint), 2)))
    assert [len(own) for own in hues.values()] == [1] * 3
    assert len(set.union(*hues.values())) == 3


def test_hidden_lines_take_the_hinges_and_their_key_away():
    ax = partition(awkward("deep relu"), hide="lines")
    assert not any(line.get_visible() for line in ax.lines if line.get_label().startswith("layer"))
    assert "layer" not in words_of(ax.figure).split()
