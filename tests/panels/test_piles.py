"""Rows that coincide or crowd are never hidden behind others."""

import numpy as np
import pytest
from matplotlib.colors import to_rgb

import mlpviz as mv
from mlpviz.geometry.piles import find_piles
from tests.drawing import assert_text_is_legible, axes_of, pixels_of, still, words_of

COLORS = ["#ff0000", "#0000ff"]
SPOTS = np.indices((5, 5)).reshape(2, -1).T


def sample_positions(each=60):
    """At spot k, the second class has k of every 30 rows. Everything is called the first class."""
    y = np.concatenate([np.arange(each) < k * each // 30 for k in range(25)])
    data = mv.Dataset(np.repeat(SPOTS, each, axis=0), y.astype(int))
    return still(data, [np.eye(2), [[0], [0]]], [[-2, -2], [-9]], ["linear", "sigmoid"])


def round_about(pixels, ax, place, radius):
    """The colours on a circle about a place."""
    x, y = ax.transData.transform(place)
    angles = np.linspace(0, 2 * np.pi, 360, endpoint=False)
    rows, columns = len(pixels) - y + radius * np.sin(angles), x + radius * np.cos(angles)
    return pixels[rows.astype(int), columns.astype(int) % pixels.shape[1]].astype(int)


def share_of(colors, wanted):
    return (np.abs(colors - 255 * np.array(to_rgb(wanted))).sum(axis=-1) < 200).mean()


@pytest.mark.parametrize("each", [60, 600])
@pytest.mark.parametrize("panel", ["decision", "hidden-space", "data", "neuron-1-1"])
def test_a_pile_shows_its_count_its_classes_and_its_wrong_share(panel, each):
    figure = mv.Scene(sample_positions(each), panels=panel, colors=COLORS, lines=False).figure()
    ax, pixels = axes_of(figure)[panel], pixels_of(figure)
    assert [text.get_text() for text in ax.texts].count(str(each)) == 25
    assert "are drawn" not in words_of(figure)
    assert_text_is_legible(figure)
    for k, spot in enumerate(SPOTS - (2 if panel == "hidden-space" else 0)):
        circles = [round_about(pixels, ax, spot, radius) for radius in range(18, 85)]
        disc = max(circles, key=lambda colors: sum(share_of(colors, c) for c in COLORS))
        assert share_of(disc, COLORS[1]) == pytest.approx(k / 30, abs=0.03)
        if panel in ("decision", "hidden-space"):
            rim = max(share_of(colors, "#1f2328") for colors in circles[12:])
            assert rim == pytest.approx(k / 30, abs=0.04)


def test_piles_in_a_neurons_tile_show_both_classes():
    figure = mv.Scene(sample_positions(), colors=COLORS).figure()
    colors = round_about(pixels_of(figure), axes_of(figure)["neuron-1-1"], SPOTS[15], 6)
    assert (colors[:, 2] > colors[:, 0]).mean() == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_no_repeated_row_is_left_as_a_single_point(seed):
    rng = np.random.default_rng(seed)
    pixels = np.repeat(rng.normal(300, 40, (80, 2)), rng.integers(1, 30, 80), axis=0)
    piles = find_piles(pixels, np.ones(len(pixels)), np.full(len(pixels), 200), 10, 90)
    singles = pixels[piles.owners < 0]
    assert len(np.unique(singles, axis=0)) == len(singles)
    assert piles.counts.sum() + len(singles) == len(pixels)


def crowd():
    """Two classes in one dense clump, all called the first. Four corners hold the limits open."""
    X = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    X[:4] = (-6, -6), (-6, 6), (6, -6), (6, 6)
    X[4:204] *= 6
    data = mv.Dataset(X, np.arange(2000) >= 1000)
    return still(data, [np.eye(2), [[0], [0]]], [[0, 0], [-9]], ["linear", "sigmoid"])


@pytest.mark.parametrize("panel", ["decision", "hidden-space"])
def test_in_a_crowd_no_class_lies_on_top(panel):
    figure = mv.Scene(
        crowd(), panels=panel, colors=COLORS, hide="lines,mistakes", size="600x600"
    ).figure()
    ax, pixels = axes_of(figure)[panel], pixels_of(figure)
    inside = np.concatenate([round_about(pixels, ax, (0, 0), radius) for radius in range(3, 33)])
    first, second = (share_of(inside, color) for color in COLORS)
    assert second / (first + second) == pytest.approx(0.55, abs=0.12)


@pytest.mark.parametrize("wrong_class", [0, 1])
def test_a_mistake_lies_on_top_of_the_points_around_it(wrong_class):
    X = np.random.default_rng(0).normal(0, 0.03, (300, 2))
    X[:5] = (0, 0), (-3, -3), (3, 3), (-3, 3), (3, -3)
    data = mv.Dataset(X, np.where(np.arange(300), 1 - wrong_class, wrong_class))
    run = still(data, [[[0], [0]]], [[9 - 18 * wrong_class]], ["sigmoid"])
    figure = mv.Scene(run, colors=COLORS).figure()
    middle = round_about(pixels_of(figure), axes_of(figure)["decision"], (0, 0), 1)
    assert share_of(middle, COLORS[wrong_class]) == 1


def test_rows_that_are_near_but_distinct_stay_single_points():
    pixels = np.array([(100, 100), (100.01, 100), (100, 100.3), (200, 200), (200, 200), (201, 200)])
    piles = find_piles(pixels, np.ones(6), np.full(6, 50), 10, 90)
    assert piles.owners.tolist() == [-1, -1, -1, 0, 0, -1] and piles.counts.tolist() == [2]


def test_a_pile_of_one_class_keeps_its_marker_shape():
    data = mv.Dataset(np.repeat([(0, 0), (1, 1)], 30, axis=0), np.repeat([0, 1], 30))
    ax = axes_of(mv.Scene(data).figure())["data"]
    shapes = next(own for own in ax.collections if own.get_label() == "piles").get_paths()
    reaches = [np.hypot(*shape.vertices[1:-1].T) for shape in shapes]
    # A circle is equally far from its middle all round. A triangle's corners are twice as far.
    assert sorted({round(reach.max() / reach.min()) for reach in reaches}) == [1, 2]


def test_the_automatic_plane_prefers_columns_that_spread_the_points():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 300)
    spread = rng.normal(0, 1, (300, 2)) + 5 * y[:, None]
    X = np.column_stack([y, rng.integers(0, 2, 300), spread])
    data = mv.Dataset(X, y, feature_names=["flag", "coin", "a", "b"])
    run = still(data, [[[1], [0], [1], [1]]], [[-5.5]], ["sigmoid"])
    ax = axes_of(mv.Scene(run).figure())["decision"]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("a", "b")
