"""The panels that draw any array: Points, Arrows, Image and Curves."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mlpviz as mv
from mlpviz.panels import Arrows, Curves, Image, Points
from mlpviz.panels.arrays.choice import panel_for
from tests.drawing import (
    assert_same_picture,
    assert_text_is_legible,
    line_of,
    pixels_of,
    shown_texts,
    words_of,
)

RNG = np.random.default_rng(0)
GROWTH = np.array([0.1, 0.3, 0.5, 0.7, 0.9, 1])
CLOUD, CLASSES, XS = RNG.normal(size=(200, 2)), np.arange(200) % 5, np.linspace(-3, 3, 40)
W = np.array([[1.0, 0.0], [0.0, 2.0], [-1.5, -0.5]])
TILES = RNG.random((10, 8, 8))


def growing(array):
    return np.multiply.outer(GROWTH, array)


def run_of(**arrays):
    return mv.Run.from_arrays(np.arange(6), unit="step", **arrays)


@cache
def run():
    arrays = {"z": CLOUD, "W": W, "f": np.sin(XS), "tiles": TILES, "size": CLOUD[:, 0]}
    arrays |= {"wide": RNG.normal(size=(23, 32)), "photo": RNG.random((12, 16, 3))}
    return run_of(**{name: growing(array) for name, array in arrays.items()})


def figure_of(panel, step=5, of=None, **settings):
    scene = mv.Scene(of or run(), panels=[panel], **{"size": (600, 600)} | settings)
    return scene.figure(at_epoch=step)


def plot_of(figure):
    kinds = ("points", "arrows", "image", "curves")
    return next(ax for ax in figure.axes if ax.get_label().startswith(kinds))


def cells_of(figure):
    return np.asarray(plot_of(figure).images[0].get_array())[..., :3].astype(int)


VARIED = {
    "classes": Points("z", color=CLASSES, limits="follow"),
    "values": Points("z", color="size", trail=2, behind={"data": CLOUD}),
    "labels": Points("wide", labels=True, join=True, trail=True),
    "long names": Points("z", color=[f"a long name, number {n % 20}" for n in range(200)]),
    "arrows": Arrows("W", trail=True, join=True, color=["a", "b", "a"]),
    "matrix": Image("W", labels=["first", "second", "third"]),
    "large matrix": Image("wide"),
    "sheet": Image("tiles", reference={"in": TILES}, labels=True),
    "photo": Image("photo", reference=np.zeros((12, 16, 3))),
    "curve": Curves("f", x=XS, reference=np.sin(XS), behind=CLOUD, xlabel="x"),
    "curves": Curves("W"),
    "over time": Curves(GROWTH[:, None]),
}


@pytest.mark.parametrize(("index", "name"), list(enumerate(VARIED)))
def test_frames_are_legible_and_match_a_full_redraw_in_any_order(index, name):
    theme = ("light", "dark", "print")[index % 3]
    scene = mv.Scene(run(), panels=[VARIED[name]], size=(400, 400), theme=theme)
    last, first, middle = scene.film.draw([5, 0, 2])
    figure = scene.figure(at_epoch=2)
    assert_same_picture(middle, pixels_of(figure))
    assert (first != last)[100:300].any()
    assert_text_is_legible(figure)


@pytest.mark.parametrize("size", [(400, 400), (900, 500)])
def test_four_panels_in_one_figure_are_legible(size):
    panels = [VARIED[name] for name in ("labels", "matrix", "sheet", "curve")]
    assert_text_is_legible(mv.Scene(run(), panels=panels, size=size).figure(at_epoch=0))


def test_points_keep_one_scale_on_both_axes_and_in_every_frame():
    early, late = (line_of(plot_of(figure_of("points-z", step)), "points") for step in (2, 5))
    scale = np.ptp(late[:, 0]) / np.ptp(CLOUD[:, 0])
    assert_allclose(late - late[0], scale * (CLOUD - CLOUD[0]), atol=1e-6)
    assert_allclose(early - early[0], (late - late[0]) / 2, atol=1e-6)


def test_ticks_stand_at_their_values_while_the_limits_follow():
    corners = run_of(z=np.multiply.outer(10.0 ** np.arange(6), [[0, 0], [1, 1]]))
    for step in (0, 5):
        figure = figure_of(Points("z", limits="follow"), step, corners)
        ax = plot_of(figure)
        zero, one = ax.transData.transform(line_of(ax, "points"))[:, 0]
        ticks = [t for t in ax.texts if t.get_text() and t.get_horizontalalignment() == "center"]
        values = [float(tick.get_text().replace(",", "").replace("−", "-")) for tick in ticks]
        places = [tick.get_position()[0] * 600 for tick in ticks]
        assert len(ticks) > 1
        assert_allclose(places, zero + (one - zero) * np.array(values) / 10**step, atol=1.5)
    assert "The axes follow the points" in words_of(figure)


def test_whatever_is_left_out_is_said():
    far = np.vstack([CLOUD, [[500, 0]]])
    assert "1 lies outside" in words_of(figure_of(Points(far)))
    many = words_of(figure_of(Points(RNG.random((6000, 2)), trail=True)))
    assert "5,000 of 6,000 points drawn" in many
    assert "60 of the points have trails" in many
    assert "32 columns on one fixed plane" in words_of(figure_of("points-wide"))
    assert "labels hidden" in words_of(figure_of(Points(np.ones((30, 2)), labels=True)))
    assert "The first 100 of 150 tiles" in words_of(figure_of(Image(np.ones((150, 5, 5)))))
    assert "900 × 900, thinned" in words_of(figure_of(Image(np.eye(900))))
    assert "Values are cut to 0 to 1" in words_of(figure_of(Image("W", limits=(0, 1))))
    assert "Some values lie outside" in words_of(figure_of(Curves("f", limits=(0, 1))))


def test_a_flat_cloud_in_many_columns_keeps_its_distances():
    turn = np.linalg.qr(RNG.normal(size=(7, 7)))[0][:2]
    figure = figure_of(Points(growing(CLOUD @ turn)))
    places = line_of(plot_of(figure), "points")
    ratios = np.hypot(*(places[1:] - places[0]).T) / np.hypot(*(CLOUD[1:] - CLOUD[0]).T)
    assert_allclose(ratios, ratios[0])
    assert "100% of the last spread" in words_of(figure)


def test_classes_and_titles_are_shown_as_typed():
    panel = Points("z", color=np.array(["$$", "_other"])[CLASSES % 2], title="cost $5-$10")
    figure = figure_of(panel)
    assert {"$$", "_other", "cost $5-$10"} <= {text.get_text() for text in shown_texts(figure)}
    lines = [line for line in plot_of(figure).lines if line.get_label() == "points"]
    assert [len(line.get_xydata()) for line in lines] == [120, 80]


def test_arrows_reach_from_zero_to_their_rows():
    ax = plot_of(figure_of("arrows-W"))
    zero = line_of(ax, "arrows")[0]
    tips = np.array([path.vertices[0] for path in ax.collections[0].get_paths()]) - zero
    assert_allclose(tips / tips[0, 0], W, atol=1e-9)


def test_a_small_matrix_prints_its_numbers_on_a_scale_centred_on_zero():
    figure = figure_of(Image([[-1.0, 0.0, 2.5]]))
    assert [text.get_text() for text in plot_of(figure).texts] == ["−1.0", "0.0", "2.5"]
    cells = cells_of(figure)
    negative, zero, positive = cells[5, [5, cells.shape[1] // 2, -5]]
    assert negative[0] > negative[2]
    assert positive[0] < positive[2]
    assert zero.min() > 235


def test_a_colour_image_is_upright_and_in_its_own_colours():
    photo = np.zeros((8, 9, 3), np.uint8)
    photo[0, 0] = 255, 128, 0
    cells = cells_of(figure_of(Image(photo)))
    assert_array_equal([cells[0, 0], cells[-1, 0]], [(255, 128, 0), (0, 0, 0)])
    assert_array_equal(cells_of(figure_of(Image(photo.transpose(2, 0, 1) / 255, rgb=True))), cells)


def test_a_constant_image_as_high_as_the_run_is_long_stays_whole():
    for panel in (Image(RNG.random((6, 20))), Image(RNG.random((6, 20, 3)), fixed=True)):
        assert_array_equal(cells_of(figure_of(panel, 0)), cells_of(figure_of(panel, 5)))


def test_flattened_rows_make_the_same_sheet():
    flat = Image(growing(TILES.reshape(10, 64)), tile=(8, 8), title="tiles")
    assert_array_equal(cells_of(figure_of(flat, 2)), cells_of(figure_of("image-tiles", 2)))


def test_curves_follow_x_in_rising_order_beside_their_reference():
    ax = plot_of(figure_of(Curves("f", x=-XS, reference=XS), 2))
    assert_allclose(line_of(ax, "curves"), np.column_stack([XS, -np.sin(XS) / 2]), atol=1e-12)
    assert_allclose(line_of(ax, "reference"), np.column_stack([XS, -XS]), atol=1e-12)


@pytest.mark.parametrize("kind", [Points, Arrows, Image, Curves])
@pytest.mark.parametrize("array", [0 * W, 1e-30 * W, 1e30 * W, 1e9 + W, W > 0, W.astype(np.int8)])
def test_odd_values_are_drawn_without_a_warning(kind, array):
    assert_text_is_legible(figure_of(kind(array), size=(400, 400)))


@pytest.mark.parametrize(
    ("panel", "remedy"),
    [
        ("points-Z", "Did you mean 'z'"),
        ("points-f", "use Curves"),
        ("arrows-tiles", "use Image"),
        (Points(np.ones((6, 2))), r"array\[None\]"),
        (Points(np.ones((4, 9, 2))), "one entry for each snapshot"),
        (Points([[1, 2], [3]]), "rows of equal length"),
        (Points([[1, np.nan]]), "NaN"),
        (Points("z", color=[1, 2]), "one value for each row"),
        (Points("z", color="red"), "name of a logged array"),
        (Points("z", labels=True), "at most 100 can have labels"),
        (Points("W", labels=["a"]), "one label for each row"),
        (Points("z", trail=-1), "number of snapshots"),
        (Points("z", behind=np.ones((4, 3))), "with 2 columns"),
        (Points("z", limits="grow"), '"follow"'),
        (Points("z", title=3), "must be text"),
        (Image(np.ones((6, 20, 3))), "fixed=True"),
        (Image("tiles", tile=(5, 5)), "rows of 25 values"),
        (Image("tiles", reference=TILES[:3]), "shape of one snapshot"),
        (Image("W", rgb=True), "leave out rgb"),
        (Curves("z", x=np.arange(200)), "transpose"),
        (Curves("f", reference=[1, 2]), "Give 40 values"),
        (Curves(GROWTH), r"array\[:, None\]"),
    ],
)
def test_bad_input_gets_its_remedy(panel, remedy):
    with pytest.raises(mv.MlpvizError, match=remedy):
        mv.Scene(run(), panels=[panel])


def test_a_typed_name_keeps_its_case_and_underscores():
    figure = figure_of("Image-W_in", of=run_of(W_in=growing(W), w_in=growing(XS)))
    assert plot_of(figure).get_label() == "image-W_in"


@pytest.mark.parametrize(
    ("kind", "shapes"),
    [
        (Points, [(2,), (1000, 2), (500, 3), (1000, 16)]),
        (Arrows, [(5, 2)]),
        (Image, [(5, 5), (23, 32), (32, 32, 3), (10, 8, 8), (4, 3, 8, 8), (4, 6, 3, 3)]),
        (Curves, [(1,), (50,), (50, 1), (3, 100)]),
    ],
)
def test_a_panel_is_chosen_from_the_shape_and_can_draw_it(kind, shapes):
    for shape in shapes:
        values = RNG.random((6, *shape))
        assert type(panel := panel_for("a", values)) is kind
        assert plot_of(figure_of(panel, of=run_of(a=values))).get_label().endswith("-a")


@pytest.mark.parametrize("kind", [Arrows, Curves, Image, Points])
def test_labels_from_a_generator_serve_a_second_layout(kind):
    panel = kind("W", labels=(f"row {letter}" for letter in "abc"))
    scene = mv.Scene(run(), panels=[panel]).restyled(size=(700, 700))
    assert "row c" in words_of(scene.figure())
