"""Exact linear pieces, against the formulas, the network itself and regioncam."""

from itertools import pairwise

import numpy as np
import pytest
import regioncam

import mlpviz as mv

BOX = (-1, 1, -1, 1)


def random_network(hidden, activation="relu", seed=0, features=2, bias=0.3):
    rng, sizes = np.random.default_rng(seed), [features, *hidden, 1]
    weights = [rng.normal(0, (2 / shape[0]) ** 0.5, shape) for shape in pairwise(sizes)]
    biases = [rng.normal(0, bias, size) for size in sizes[1:]]
    return mv.Network(weights, biases, [*[activation] * len(hidden), "linear"])


def lines(*rows):
    """A ReLU for each line a x + b y + c = 0."""
    a, b, c = np.array(rows, dtype=float).T
    return mv.Network([[a, b], np.ones((len(a), 1))], [c, [0]], ["relu", "linear"])


def area(polygon):
    x, y = polygon.T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


@pytest.mark.parametrize("count", [1, 2, 5, 12])
def test_lines_in_general_position_cut_as_many_pieces_as_the_formula_says(count):
    pieces = random_network([count]).regions((-1e4, 1e4, -1e4, 1e4))
    assert len(pieces) == len(pieces.polygons) == 1 + count + count * (count - 1) // 2


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(1, 0, -0.5), (1, 0, 0), (-2, 0, -1)], 4),  # Parallel.
        ([(0.3, 0.7, 0.1), (0.9, 2.1, 0.3), (-0.3, -0.7, -0.1)], 2),  # Coincident.
        ([(1, 0, 0), (0, 1, 0), (1, 1, 0), (1, -1, 0)], 8),  # Through one point, and the corners.
        ([(1, 1, -9), (0, 0, 0), (0, 0, 1), (1, 0, 0)], 2),  # Dead, zero and always on.
        ([(1, 0, -1), (1, 1, -2)], 1),  # Along an edge, and touching a corner.
    ],
)
def test_degenerate_neurons(rows, expected):
    polygons = lines(*rows).regions(BOX).polygons
    assert len(polygons) == expected
    assert min(map(area, polygons)) > 0.4


@pytest.mark.parametrize("activation", ["relu", "leaky_relu:0.2", "step"])
@pytest.mark.parametrize("hidden", [[7], [6, 5, 6]])
def test_the_pieces_tile_the_box_and_the_network_is_linear_on_each(hidden, activation):
    network = random_network(hidden, activation)
    polygons = network.regions((-2, 3, -1, 1)).polygons
    assert sum(map(area, polygons)) == pytest.approx(10)
    corners = [[tuple(corner) for corner in polygon.round(9) + 0] for polygon in polygons]
    edges = {frozenset(edge) for own in corners for edge in pairwise([*own, own[0]])}
    assert len({corner for own in corners for corner in own}) - len(edges) + len(polygons) == 1
    patterns = set()
    for polygon in polygons:
        inside = 0.99 * polygon + 0.01 * polygon.mean(axis=0)
        values = network.predict(inside)
        assert network.predict(inside.mean(axis=0))[0] == pytest.approx(values.mean(), abs=1e-9)
        patterns.add((np.hstack(network.forward(inside[0]).sums[:-1]) > 0).tobytes())
    assert len(patterns) == len(polygons)


@pytest.mark.parametrize(("hidden", "leak"), [([16] * 3, 0), ([10, 30], 0.1), ([5] * 6, 0)])
def test_regioncam_finds_the_same_pieces(hidden, leak):
    network, theirs = random_network(hidden, f"leaky_relu:{leak}"), regioncam.Regioncam(1.0)
    for weights, biases in zip(network.weights[:-1], network.biases, strict=False):
        theirs.linear(weights.astype(np.float32), biases.astype(np.float32))
        theirs.leaky_relu(leak)
    places = theirs.vertex_inputs.astype(float)
    expected = sorted(abs(area(places[face.vertex_ids])) for face in theirs.faces)
    np.testing.assert_allclose(
        sorted(map(area, network.regions(BOX).polygons)), expected, atol=1e-5
    )


@pytest.mark.parametrize(("depth", "published"), [(3, 1801), (5, 5005)])
def test_a_plane_through_784_inputs_has_about_half_the_square_of_the_neurons(depth, published):
    def count(seed):
        across, up = np.linalg.qr(np.random.default_rng(99 + seed).normal(size=(784, 2)))[0].T
        network = random_network([20] * depth, seed=seed, features=784, bias=0.001)
        return len(network.regions(BOX, plane=[np.zeros(784), across, up]))

    assert np.mean(list(map(count, range(10)))) == pytest.approx(published, rel=0.1)


def test_it_stops_at_a_layer_and_works_in_the_datas_units():
    data = mv.Dataset(
        np.random.default_rng(0).normal((500, 3), (80, 0.1), (60, 2)), np.arange(60) % 2
    )
    network = mv.train(data, hidden=[4, 4], activation="relu,tanh", epochs=0).networks[0]
    for polygon in network.regions((300, 700, 2.7, 3.3), layer=1).polygons:
        sums = network.forward(polygon).sums[0]
        assert ((sums > -1e-9).all(axis=0) | (sums < 1e-9).all(axis=0)).all()
    with pytest.raises(mv.MlpvizError, match="Only relu"):
        network.regions(BOX)


def test_one_feature_gives_strips_and_no_hidden_layer_one_piece():
    network = mv.Network([[[1, -1]], [[1], [1]]], [[-0.5, 0], [0]], ["relu", "linear"])
    assert sorted(p[:, 0].min() for p in network.regions(BOX).polygons) == [-1, 0, 0.5]
    assert len(random_network([]).regions(BOX)) == 1


@pytest.mark.parametrize(
    ("network", "given", "message"),
    [
        (random_network([3], features=4), {}, "Give the plane"),
        (random_network([3]), {"layer": 2}, "no hidden layer 2"),
        (random_network([3]), {"limits": (1, 0, 0, 1)}, "rising"),
        (random_network([250], bias=0.01), {}, "over 9,000 pieces"),
    ],
)
def test_refusals(network, given, message, monkeypatch):
    monkeypatch.setattr("mlpviz.network.network.MOST_PIECES", 9000)
    with pytest.raises(mv.MlpvizError, match=message):
        network.regions(**{"limits": BOX} | given)
