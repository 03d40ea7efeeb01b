"""Surfaces and sums, against the network's own answers along each line of sight."""

import re

import numpy as np
import pytest
from matplotlib.colors import to_hex

import mlpviz as mv
from mlpviz.base.settings import PictureSettings
from mlpviz.geometry.camera import Camera
from mlpviz.geometry.planes import stretched
from mlpviz.geometry.relief import Relief, relief_of
from mlpviz.panels import View
from tests.drawing import (
    assert_text_is_legible,
    awkward,
    axes_of,
    blobs,
    color_at,
    line_of,
    pixels_of,
    still,
    words_of,
)

DATA = mv.Dataset(*blobs(2))
LIMITS = (-2, 2, -2, 2)
# A ridge along x2, of height 1 at x1 = 0, that is above zero within |x1| < 1/4.
RIDGE = still(DATA, [[[1, -1], [0, 0]], [[-4], [-4]]], [[0, 0], [1]], ["relu", "sigmoid"])


def is_blue(pixels):
    return pixels[..., 2].astype(int) - pixels[..., 0] > 60


@pytest.mark.parametrize("name", ["deep relu", "dead neuron", "step xor", "surface", "one frame"])
def test_every_polygon_has_the_networks_score_and_class(name):
    view = View(awkward(name), PictureSettings())
    network, relief = view.final.network, relief_of(view.final.network, view.plane, 48)
    regions = relief.cells.regions
    rows = view.plane.lift(stretched(regions.centres, view.plane.limits))
    heights = np.add.reduceat(relief.heights, regions.starts[:-1]) / np.diff(regions.starts)
    expected = network.forward(rows).sums[-1].max(axis=1)
    assert relief.is_exact == (name in ("deep relu", "dead neuron", "step xor"))
    slack = 1e-9 if relief.is_exact else 0.01 * np.ptp(expected)
    np.testing.assert_allclose(heights, expected, atol=slack)
    if relief.is_exact:
        np.testing.assert_array_equal(relief.classes, network.predict(rows))


def test_a_ridge_hides_the_boundary_behind_it():
    def boundary(camera):
        figure = mv.Scene(RIDGE, panels="surface", camera=camera, limits=LIMITS).figure()
        return line_of(axes_of(figure)["surface"], "boundary")

    assert len(np.unique(boundary("0,40")[:, 0].round())) == 2  # Along the ridge, both show.
    # Seen from the side, only the end of the far line shows, where it meets the surface's edge.
    starts, ends = boundary("90,10").reshape(-1, 2, 2).transpose(1, 0, 2)
    assert len(np.unique(starts[np.abs(ends - starts)[:, 0] > 1.5, 1].round())) == 1


def test_each_pixel_shows_the_nearest_place_on_its_line_of_sight():
    network = mv.train(mv.datasets.load("circles"), hidden=[5], epochs=60, frames=1).networks[-1]
    scene = mv.Scene(network, data=DATA, panels="surface", camera="40,15", limits=LIMITS)
    figure, pixels = scene.figure(), next(scene.frames())
    ax, matrix = axes_of(figure)["surface"], Camera(40, 15).matrix
    # The floor's corners and the upright axis's ticks give the scales, as they do for a reader.
    floor = ax.lines[[line.get_label() for line in ax.lines].index("floor")].get_xydata()
    low, high = np.nanmin(floor, axis=0), np.nanmax(floor, axis=0)
    zoom = (high - low)[0] / np.abs(matrix[:2, 0]).sum()
    marks = line_of(ax, "axes")
    marks = marks[-10:-2:2, 1]
    values = [float(t.get_text().replace("−", "-")) for t in ax.texts[-5:-1]]
    per_unit, at_zero = np.polyfit(values, marks, 1)
    at_zero += ((low + high) / 2 - floor[np.nanargmin(floor[:, 0])])[1]

    places = np.random.default_rng(0).uniform(-0.5, 0.5, (400_000, 2))
    z = network.forward(4 * places).sums[-1][:, 0]
    across, up, depth = (zoom * places @ matrix[:2]).T
    x, y = ax.transData.transform(
        np.column_stack([across + (low + high)[0] / 2, up + at_zero + per_unit * z])
    ).T
    spots = np.column_stack([len(pixels) - y, x]).astype(int) // 6
    order = np.argsort(-(depth + per_unit * z * np.tan(np.radians(15))))
    spots, nearest = np.unique(spots[order], axis=0, return_index=True)
    seen, is_clear = pixels[tuple((6 * spots + 3).T)], np.abs(z[order][nearest]) > 1
    assert 0.05 < (z[order][nearest] > 0).mean() < 0.95
    assert (is_blue(seen) == (z[order][nearest] > 0))[is_clear].mean() > 0.98


def test_points_under_a_regressions_surface_are_hidden():
    X = np.random.default_rng(0).uniform(-0.3, 0.3, (40, 2))
    data = mv.Dataset(X, np.where(np.arange(40) < 10, 0.2, -0.2) + X[:, 0] / 99, task="regression")
    run = still(data, [np.zeros((2, 1)), [[0]]], [[0], [0]], ["tanh", "linear"])
    figure = mv.Scene(run, panels="surface", limits=LIMITS, camera="30,70").figure()
    lines = [line for line in axes_of(figure)["surface"].lines if line.get_label() == "points"]
    assert sum(len(line.get_xdata()) for line in lines) == 10
    assert "hides the points" in words_of(figure)


def test_an_orbit_turns_the_surface_and_the_hidden_space_alike():
    network = mv.train(DATA, hidden=[3], frames=1).networks[-1]
    settings = {"data": DATA, "panels": "surface,hidden-space", "size": "blog"}
    turning = mv.Scene(network, camera="10,30", orbit=360, **settings)
    first, middle, last = (frame.copy() for frame in turning.film.draw([0, 60, len(turning) - 1]))
    assert "not training" in turning.film.captions[0]
    for ax in axes_of(turning.figure()).values():
        x0, y0, x1, y1 = ax.bbox.extents.astype(int)
        part = np.s_[len(first) - y1 : len(first) - y0, x0:x1]
        assert (
            (first[part] != last[part]).mean() < 0.002 < 0.02 < (first[part] != middle[part]).mean()
        )


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_a_surface_goes_into_vector_stills(suffix, tmp_path):
    content = mv.Scene(RIDGE, panels="surface").save(tmp_path / f"a.{suffix}").path.read_bytes()
    assert (b"<image" if suffix == "svg" else b"/Image") in content


def test_dense_pixels_show_the_same_surface():
    plain, dense = (next(mv.Scene(RIDGE, panels="surface", pixel_ratio=n).frames()) for n in (1, 2))
    assert (is_blue(plain) != is_blue(dense[::2, ::2])).mean() < 0.004 < is_blue(plain).mean()


def curves_in(figure, prefix):
    tiles = {name: ax for name, ax in axes_of(figure).items() if name.startswith(prefix)}
    assert len({ax.get_ylim() for ax in tiles.values()}) == 1
    return {name: whole_curve(ax) for name, ax in tiles.items()}


def whole_curve(ax):
    """From its part above zero and its part below."""
    lines = {line.get_label(): line for line in ax.lines}
    above, below = (np.nan_to_num(lines[side].get_ydata()) for side in ("above", "below"))
    assert above.min() >= 0 >= below.max()
    return lines["above"].get_xdata(), above + below


@pytest.mark.parametrize("most", [32, 2])
def test_the_tiles_of_a_sum_add_up_to_the_networks_answer(most):
    run = awkward("curve")
    curves = curves_in(mv.Scene(run, panels="sum", neurons=most).figure(), "sum")
    x, total = curves.pop("sum")
    assert ("sum-others" in curves) == (most == 2)
    np.testing.assert_allclose(total, run.networks[-1].predict(x))
    np.testing.assert_allclose(
        sum(y for _, y in curves.values()) + run.networks[-1].biases[-1], total
    )


def test_neuron_curves_are_weighted_and_have_ticks():
    run = awkward("curve")
    figure = mv.Scene(run).figure()
    curves = list(curves_in(figure, "neuron").values())
    total = sum(y for _, y in curves) + run.networks[-1].biases[-1]
    np.testing.assert_allclose(total, run.networks[-1].predict(curves[0][0]))
    assert {"0", "0.0"} & {text.get_text() for text in axes_of(figure)["neuron-1-1"].texts}


def test_the_sum_of_class_0_is_not_that_of_the_first_class():
    data = mv.Dataset(np.arange(12.0).reshape(6, 2), [-1, 0, 1] * 2)
    scene = mv.Scene(mv.train(data, hidden=[2], epochs=0), panels=[mv.panels.Sum(of=0)])
    assert "the score for class 0" in scene.alt


def test_a_sum_of_many_classes_names_its_class():
    run = awkward("deep relu")
    text = words_of(mv.Scene(run, panels="sum-2").figure())
    assert "score for class 2" in text
    with pytest.raises(mv.MlpvizError, match="class"):
        mv.Scene(run, panels="sum-7")


@pytest.mark.parametrize("width", range(240, 420, 30))
def test_the_tiles_of_a_sum_are_worded_alike(width):
    weights = [np.ones((2, 4)), [[0.1], [-2.5], [3], [-0.4]]]
    run = still(DATA, weights, [[0, 1, 2, 3], [0.5]], ["relu", "sigmoid"])
    figure = mv.Scene(run, panels="decision,sum", size=(width, 300)).figure()
    tiles = [ax for name, ax in axes_of(figure).items() if re.fullmatch(r"sum-\d", name)]
    labels = [" ".join(text.get_text() for text in ax.texts) for ax in tiles]
    assert len({re.sub(r"[−\d.]", "", label) for label in labels}) == 1


def test_a_surfaces_axis_names_a_long_class():
    scene = mv.Scene(RIDGE, panels="surface", class_names=["stayed home", "went abroad"])
    assert "score for went abroad" in words_of(scene.figure())


def test_a_tile_of_a_sum_has_the_colour_of_its_sign():
    run = still(DATA, [[[1, 1], [0, 0]], [[3], [-3]]], [[0, 0], [0]], ["relu", "sigmoid"])
    figure = mv.Scene(run, panels="sum", camera="0,90").figure()
    axes, pixels = axes_of(figure), pixels_of(figure)
    right = [
        color_at(pixels, axes[f"sum-{n}"], np.multiply(axes[f"sum-{n}"].bbox.size, (0.7, 0.5)))
        for n in (1, 2)
    ]
    assert is_blue(np.array(right)).tolist() == [True, False]
    assert "neuron 2 × −3.0" in words_of(figure)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_curve_is_blue_above_zero_and_orange_below(classes):
    X, y = blobs(classes)
    run = mv.train(mv.Dataset(X[:, 0], y), hidden=[2], epochs=2)
    ax = axes_of(mv.Scene(run, panels="sum").figure())["sum"]
    colors = {line.get_label(): to_hex(line.get_color()) for line in ax.lines}
    assert (colors["above"], colors["below"]) == ("#1a5fb4", "#d16a08")
    assert not any(spine.get_visible() for spine in ax.spines.values())


def test_wide_ticks_of_curves_stay_in_their_panel():
    X = np.linspace(0, 1, 30)
    run = mv.train(mv.Dataset(X, 900_000 * np.sin(6 * X), task="regression"), hidden=[2], epochs=5)
    for panel in ("neurons", "sum"):
        figure = mv.Scene(run, panels=panel, size="400x300").figure()
        assert ",000" in words_of(figure)
        assert_text_is_legible(figure)


@pytest.mark.parametrize(
    ("part", "label"),
    [
        ("points", "points"),
        ("boundary", "boundary"),
        ("boundary", "floor boundary"),
        ("lines", "creases"),
        ("axes", "axes"),
    ],
)
def test_a_surface_leaves_out_what_is_hidden(part, label):
    def drawn(**settings):
        ax = axes_of(mv.Scene(RIDGE, panels="surface", size="600x600", **settings).figure())
        return {
            n.get_label() for n in ax["surface"].lines if n.get_visible() and len(n.get_xdata())
        }

    assert label in drawn() - drawn(hide=part)


def test_a_run_that_blew_up_does_not_flatten_its_neighbour():
    wild = still(DATA, [[[1, -1], [0, 0]], [[4e6], [4e6]]], [[0, 0], [1]], ["relu", "sigmoid"])
    good = mv.train(DATA, hidden=[2], activation="relu", frames=2)
    wild = mv.Run(DATA, [1], wild.networks, stopped="diverged")
    axes = mv.compare({"good": good, "wild": wild}, panels="surface").figure().axes
    highest = [ax.texts[-2].get_text() for ax in axes]
    assert len(highest[0]) < 4 < len(highest[1])


def test_layers_of_curves_never_share_a_rows_ticks():
    run = mv.train(mv.datasets.load("wave", samples=30), hidden=[2, 2, 2], epochs=1)
    axes = axes_of(mv.Scene(run, size="slide").figure())
    assert all(len(axes[f"neuron-{layer}-1"].texts) > 3 for layer in (1, 2, 3))


@pytest.mark.parametrize("line", ["creases", "border", "boundary"])
def test_a_smooth_surfaces_ready_made_lines_are_those_between_its_polygons(line):
    run = mv.train(mv.datasets.load("moons"), hidden=[4], epochs=40, frames=2)
    relief = relief_of(run.networks[-1], mv.Scene(run)._composition.views[0].plane, 24)
    traced = Relief(relief.cells.regions, relief.classes, relief.keys, True, "mesh")
    # The lines are cut into other pieces, so compare their lengths and their centres of mass.
    moments = []
    for points in (getattr(relief, line), getattr(traced, line)):
        lengths = np.linalg.norm(np.diff(points, axis=0), axis=1, keepdims=True)
        moments.append(np.nansum(np.hstack([lengths, lengths * (points[1:] + points[:-1])]), 0))
    assert moments[0][0] > 1
    np.testing.assert_allclose(*moments, rtol=1e-5)
