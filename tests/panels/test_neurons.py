import numpy as np
import pytest

import mlpviz as mv
from mlpviz.style.theme import THEMES
from tests.drawing import around, awkward, axes_of, blobs, color_at, dashed_line, still, words_of

DATA = mv.Dataset(*blobs(2))


def one_layer(first, biases, onward, activation="tanh"):
    return still(DATA, [first, np.array(onward)[:, None]], [biases, [0]], [activation, "sigmoid"])


def caption(ax):
    return " ".join(text.get_text() for text in ax.texts)


def test_vertical_absent_and_distant_lines():
    run = one_layer([[1, 0, 1], [0, 0, 1]], [-0.5, 0, 1e6], [1, 1, 1])
    axes = axes_of(mv.Scene(run).figure())
    np.testing.assert_allclose(dashed_line(axes["neuron-1-1"])[:, 0], 0.5, atol=1e-5)
    assert not len(dashed_line(axes["neuron-1-2"]))
    assert not len(dashed_line(axes["neuron-1-3"]))
    assert len({ax.viewLim.bounds for ax in axes.values()}) == 1


def test_a_deep_neurons_line_is_where_its_sum_is_zero():
    run = mv.train(mv.datasets.load("moons"), hidden=[5, 3], frames=1)
    axes = axes_of(mv.Scene(run).figure())
    for unit in range(3):
        ax = axes[f"neuron-2-{unit + 1}"]
        sums = run.networks[-1].forward(around(ax, dashed_line(ax), 2)).sums[1][:, unit]
        assert len(sums) > 200
        assert np.ptp(np.sign(sums.reshape(-1, 8)), axis=1).all()


def test_a_neuron_is_shaded_on_each_side_in_the_colour_that_it_votes_for_there():
    scene = mv.Scene(one_layer([[0, 0], [9, -9]], [0, -0.5], [2.5, -4]))
    axes, pixels = axes_of(scene.figure()), next(scene.frames())
    cat, dog = (255 * np.array(swatch.tint) for swatch in THEMES["light"].swatches(2))
    top, bottom = (0, 0.98 * DATA.X[:, 1].max()), (0, 0.98 * DATA.X[:, 1].min())
    assert np.abs(color_at(pixels, axes["neuron-1-1"], top) - dog).max() <= 1
    assert np.abs(color_at(pixels, axes["neuron-1-1"], bottom) - cat).max() <= 1
    assert np.abs(color_at(pixels, axes["neuron-1-2"], bottom) - cat).max() <= 1
    assert caption(axes["neuron-1-1"]) == "neuron 1 votes up to ±2.5"
    assert caption(axes["neuron-1-2"]) == "neuron 2 votes up to ±4.0"


@pytest.mark.parametrize(("activation", "largest"), [("sigmoid", 1), ("relu", DATA.X[:, 1].max())])
def test_a_neuron_that_fires_on_one_side_names_its_class_and_its_largest_vote(activation, largest):
    axes = axes_of(mv.Scene(one_layer([[0], [1]], [0], [-3], activation)).figure())
    assert caption(axes["neuron-1-1"]) == f"neuron 1 votes up to {3 * largest:.1f} for class 0"


def test_a_dead_neuron_has_no_line_and_a_weak_one_does_not_look_dead():
    corner = np.abs(DATA.X).sum(axis=1).max() + 0.01  # Its line crosses the panel, past all rows.
    run = one_layer([[1, 0, 0], [1, 1e-6, 3]], [-corner, 0, 0], [1, 1, 1], "relu")
    scene = mv.Scene(run)
    axes, pixels = axes_of(scene.figure()), next(scene.frames())
    assert "dead" in caption(axes["neuron-1-1"])
    assert not len(dashed_line(axes["neuron-1-1"]))
    assert "dead" not in caption(axes["neuron-1-2"])
    assert color_at(pixels, axes["neuron-1-2"], (0, DATA.X[:, 1].max())).min() < 225


def test_saturated_and_duplicate_neurons_are_named():
    run = one_layer([[1, 1, 0.1], [0.5, 0.5, 0]], [0, 0, 30], [1, 1, 1])
    axes = axes_of(mv.Scene(run, size="slide").figure())
    assert "duplicate of 1" in caption(axes["neuron-1-2"])
    assert "always on" in caption(axes["neuron-1-3"])


def test_a_neuron_that_is_never_shaded_claims_no_vote():
    axes = axes_of(mv.Scene(one_layer([[0.1], [0.1]], [-1], [4.6])).figure())
    assert "stays" in caption(axes["neuron-1-1"])
    assert "votes" not in caption(axes["neuron-1-1"])


def test_past_32_it_shows_the_most_influential_and_says_so():
    first = np.random.default_rng(0).normal(size=(2, 100))
    onward = np.where(np.arange(100) % 3 == 0, 1.0, 1e-4)
    figure = mv.Scene(one_layer(first, np.zeros(100), onward)).figure()
    units = [int(label.split("-")[2]) for label in axes_of(figure) if label != "decision"]
    assert len(units) == 32
    assert all(unit % 3 == 1 for unit in units)
    assert "32 of 100 neurons" in words_of(figure)


@pytest.mark.parametrize("size", ["square", "slide", "phone"])
def test_all_panels_share_one_aspect_and_neurons_move_with_the_shape(size):
    axes = axes_of(mv.Scene(awkward("deep relu"), size=size).figure())
    main = axes.pop("decision").bbox
    assert len(axes) == 10
    for ax in axes.values():
        assert ax.bbox.width / ax.bbox.height == pytest.approx(main.width / main.height, rel=0.03)
        assert ax.bbox.x0 > main.x1 if size == "slide" else ax.bbox.y1 < main.y0


def test_an_image_neuron_shows_its_weights():
    run = awkward("images")
    image = axes_of(mv.Scene(run, panels="neuron-1-2").figure())["neuron-1-2"].images[0]
    weights = run.networks[-1].weights[0][:, 1].reshape(8, 8)
    red, _, blue = np.moveaxis(np.asarray(image.get_array())[..., :3].astype(int), 2, 0)
    strong = np.abs(weights) > 0.1 * np.abs(weights).max()
    assert ((red > blue) == (weights < 0))[strong].all()


def test_a_missing_neuron_is_refused_with_the_widths():
    with pytest.raises(mv.MlpvizError, match="4, 3, 3 neurons"):
        mv.Scene(awkward("deep relu"), panels="neuron-2-4")
