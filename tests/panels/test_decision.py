"""The region is checked in pixels and lines against the network's own predictions."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import mlpviz as mv
from mlpviz.style.theme import THEMES
from tests.drawing import (
    WEIGHTS,
    around,
    awkward,
    axes_of,
    blobs,
    color_at,
    in_order,
    line_of,
    pixels_of,
    points_of,
    still,
    words_of,
)

SIZE = (600, 600)


def tints(count):
    return 255 * np.array([swatch.tint for swatch in THEMES["light"].swatches(count)])


def decision_of(run, **settings):
    scene = mv.Scene(run, size=SIZE, **settings)
    figure = scene.figure()
    figure.draw_without_rendering()
    return axes_of(figure)["decision"], list(scene.frames())[-1]


def clear_places(ax, run, count=400):
    """Random places in the panel, away from the points, the boundary and any words."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    places = np.random.default_rng(0).uniform(0.02, 0.98, (count, 2))
    places = places * (right - left, top - bottom) + (left, bottom)
    marks = ax.transData.transform(np.vstack([run.data.X, line_of(ax, "boundary")]))
    pixels = ax.transData.transform(places)
    is_clear = cdist(pixels, marks).min(axis=1) > 14
    for text in (
        *ax.texts,
        *ax.get_xticklabels(),
        *ax.get_yticklabels(),
        ax.xaxis.label,
        ax.yaxis.label,
    ):
        box = text.get_window_extent().padded(8)
        is_clear &= ~((box.min < pixels) & (pixels < box.max)).all(axis=1)
    return places[is_clear]


@pytest.mark.parametrize("classes", [2, 7, 11])
@pytest.mark.parametrize("shading", ["soft", "hard"])
def test_each_place_has_the_colour_of_the_predicted_class(classes, shading):
    run = mv.train(mv.Dataset(*blobs(classes, 220)), hidden=16, frames=1)
    ax, pixels = decision_of(run, shading=shading, lines=False)
    places = clear_places(ax, run)
    probabilities = run.networks[-1].predict_proba(places)
    sure = probabilities.max(axis=1) > (0.993 if shading == "soft" else 0)
    seen = np.array([color_at(pixels, ax, place) for place in places[sure]])
    assert sure.sum() > 60
    assert (cdist(seen, tints(classes)).argmin(axis=1) == probabilities[sure].argmax(axis=1)).all()


def test_the_prediction_changes_under_the_boundary_line():
    run = awkward("deep relu")
    ax, _ = decision_of(run)
    predictions = run.networks[-1].predict(around(ax, line_of(ax, "boundary"), 1)).reshape(-1, 8)
    assert np.ptp(predictions, axis=1).astype(bool).mean() > 0.98


def test_outlines_mark_exactly_the_wrong_rows():
    run = mv.train(mv.datasets.load("moons"), hidden=[1], frames=1)
    wrong = run.data.X[run.networks[-1].predict(run.data.X) != run.data.y]
    assert len(wrong) > 10
    np.testing.assert_allclose(in_order(line_of(decision_of(run)[0], "wrong")), in_order(wrong))


@pytest.mark.parametrize("labels", [(99, 100), (-1, 1), ("no", "yes"), (False, True)])
def test_labels_of_any_kind_give_the_same_region(labels):
    X, y = blobs(2)

    def region(names):
        ax, pixels = decision_of(mv.train(mv.Dataset(X, np.array(names)[y]), epochs=5, frames=1))
        return line_of(ax, "boundary"), color_at(pixels, ax, (1.9, 1.0))

    for plain, named in zip(region((0, 1)), region(labels), strict=True):
        np.testing.assert_allclose(plain, named, atol=0.02)


def test_classes_0_and_2_meet_in_one_line_with_no_sliver_of_class_1():
    run = still(mv.Dataset(*blobs(3)), [[[9, 0, -9], [0, 0, 0]]], [[0, -50, 0]], ["softmax"])
    ax, pixels = decision_of(run, shading="hard")
    boundary = line_of(ax, "boundary")
    np.testing.assert_allclose(boundary[:, 0], 0, atol=1e-4)
    np.testing.assert_allclose([boundary[:, 1].min(), boundary[:, 1].max()], ax.get_ylim())
    row = [color_at(pixels, ax, (x, ax.get_ylim()[1] - 0.03)) for x in np.linspace(-1, 1, 300)]
    assert cdist(row, tints(3))[:, 1].min() > 12
    # Class 1 is never predicted, and class 2 still has the third colour.
    assert np.abs(row[0] - tints(3)[2]).max() <= 1


def test_one_class_everywhere_is_one_colour_and_no_line():
    run = still(mv.Dataset(*blobs(2)), [[[0], [0]]], [[20]], ["sigmoid"])
    ax, pixels = decision_of(run)
    assert not len(line_of(ax, "boundary"))
    assert all(
        np.abs(color_at(pixels, ax, p) - tints(2)[1]).max() <= 1 for p in clear_places(ax, run)
    )


def test_an_undecided_network_is_pale():
    run = still(mv.Dataset(*blobs(2)), [[[0.02], [0]]], [[0]], ["sigmoid"])
    ax, pixels = decision_of(run)
    assert min(color_at(pixels, ax, place).min() for place in clear_places(ax, run)) >= 245


def test_a_class_in_the_top_right_is_there_in_every_panel():
    data = mv.Dataset([(0, 0), (0, 9), (9, 0), (9, 9)], [0, 0, 0, 1])
    run = still(data, [[[3], [3]], [[20]]], [[-40], [-10]], ["sigmoid", "sigmoid"])
    scene = mv.Scene(run, size=SIZE, lines=False)
    pixels = next(scene.frames())
    for ax in scene.figure().axes:
        (left, top), (right, bottom) = np.array(
            [(ax.bbox.x0, 600 - ax.bbox.y1), (ax.bbox.x1, 600 - ax.bbox.y0)], int
        )
        assert np.abs(pixels[top + 5, right - 5] - tints(2)[1]).max() <= 2
        assert np.abs(pixels[bottom - 5, left + 5] - tints(2)[1]).max() > 20


def test_the_size_of_the_units_changes_only_the_ticks():
    X, y = blobs(2)
    lines = []
    for scale in ((1, 1), (1e-3, 1e-3), (40, 60_000)):
        ax, _ = decision_of(mv.train(mv.Dataset(X * scale + 1e3 * np.array(scale), y), frames=1))
        boundary = line_of(ax, "boundary")
        lines.append(ax.transAxes.inverted().transform(ax.transData.transform(boundary)))
        assert ax.get_xlim()[0] < (X[:, 0].min() + 1e3) * scale[0] < ax.get_xlim()[1]
    assert all(cdist(line, lines[0]).min(axis=1).max() < 0.02 for line in lines)


def test_limits_are_the_same_in_every_frame():
    scene = mv.Scene(awkward("deep relu"), panels="decision,hidden-space,neurons")
    first, last = ([ax.viewLim.bounds for ax in scene.figure(e).axes] for e in (0, 1e9))
    assert first == last


def test_step_networks_have_exact_edges():
    run = mv.train(mv.datasets.load("checkerboard"), weights=WEIGHTS / "checker-4-step.json")
    net = run.networks[0]
    corners = line_of(decision_of(run)[0], "boundary")
    assert 8 <= len(corners) < 40
    assert np.abs(corners @ net.weights[0] + net.biases[0]).min(axis=1).max() < 1e-7


def test_thinning_is_stated_and_keeps_a_rare_class():
    X, y = blobs(2, 5000)
    y[:3] = 2
    figure = mv.Scene(mv.train(mv.Dataset(X, y), epochs=1, frames=1)).figure()
    assert len(points_of(figure.axes[0], "s")) == 3
    assert len(points_of(figure.axes[0])) == 2000
    assert "2,000 of 5,000 points" in words_of(figure)


def test_test_points_are_hollow():
    run = awkward("deep relu")
    ax, _ = decision_of(run)
    drawn = points_of(ax, markerfacecolor=(1, 1, 1))
    assert sorted(map(tuple, drawn)) == sorted(map(tuple, run.data.test.X))


def test_test_points_can_be_drawn_like_the_others():
    figure = mv.Scene(awkward("deep relu"), panels="data", hollow=False).figure()
    assert (1, 1, 1) not in [line.get_markerfacecolor() for line in figure.axes[0].lines]
    assert "test" not in words_of(figure)


def test_neither_of_two_points_on_one_spot_is_hidden():
    data = mv.Dataset([(1, 1), (1, 1), (-1, -1), (2, 2)], [0, 1, 0, 1])
    ax, pixels = decision_of(still(data, [[[5], [5]]], [[0]], ["sigmoid"]))
    places = np.vstack([around(ax, [(1, 1)], radius) for radius in range(2, 30, 2)])
    seen = {tuple(color_at(pixels, ax, place)) for place in places}
    assert {tuple(round(255 * c) for c in color) for color in THEMES["light"].palette[:2]} <= seen


def test_equal_scale_keeps_circles_round():
    ax, _ = decision_of(awkward("dead neuron"), equal_scale=True)
    across, up = np.diff(ax.transData.transform([(0, 0), (1, 1)]), axis=0)[0]
    assert across == pytest.approx(up, rel=0.01)


def test_a_fitted_curve_is_the_networks_prediction():
    run = awkward("curve")
    x, y = line_of(decision_of(run)[0], "boundary").T
    np.testing.assert_allclose(y, run.networks[-1].predict(x))


def test_without_a_neuron_the_region_and_score_change():
    run = awkward("step xor")
    figure = mv.Scene(run, without="1.2").figure()
    assert not len(line_of(axes_of(figure)["decision"], "boundary"))
    assert "2 of 4" in words_of(figure)
    assert "Without neuron 1.2" in words_of(figure)


def test_a_plane_through_many_features_is_named_with_its_agreement():
    run = mv.train(mv.datasets.load("iris"), frames=1)
    X, net = run.data.X, run.networks[-1]
    on_plane = np.column_stack([X[:, :2], np.full(150, 4.0), np.full(150, np.median(X[:, 3]))])
    agreement = min(np.mean(net.predict(on_plane)[net.predict(X) == k] == k) for k in range(3))
    figure = mv.Scene(run, plane="1,2,petal length (cm)=4").figure()
    assert "petal length (cm) at 4" in words_of(figure)
    assert f"on {int(100 * agreement)}% of points" in words_of(figure)


def test_where_no_plane_is_faithful_the_figure_leads_with_hidden_space():
    run = mv.train(mv.datasets.load("digits"), frames=1)
    labels = list(axes_of(mv.Scene(run).figure()))
    assert labels[0] == "hidden-space"
    assert "decision" not in labels


def test_sampled_values_draw_the_models_own_boundary():
    figure = mv.Scene(awkward("sampled")).figure()
    radius = np.hypot(*line_of(axes_of(figure)["decision"], "boundary").T)
    np.testing.assert_allclose(radius, 1, atol=0.005)
    assert pixels_of(figure).std() > 10


def test_a_rare_class_that_no_plane_shows_is_not_hidden_by_the_common_one():
    X = np.random.default_rng(0).normal(size=(1500, 8))
    X[np.arange(64), np.arange(64) % 8] += 9
    data = mv.Dataset(X, np.arange(1500) < 64)
    run = still(data, [np.eye(8), np.ones((8, 1))], [np.full(8, -4), [-1]], ["relu", "sigmoid"])
    assert "decision" not in axes_of(mv.Scene(run).figure())
    assert "on 25% of points in its worst class" in words_of(mv.Scene(run, plane="1,2").figure())
