"""The header, the progress bar, the labels on the plane, and `hide`."""

import io
import re
from base64 import b64decode
from functools import cache

import numpy as np
import pytest
from fontTools.ttLib import TTFont
from matplotlib.figure import Figure

import mlpviz as mv
from mlpviz.style.theme import THEMES
from tests.drawing import axes_of, blobs, color_at, pixels_of, shown_texts, still, words_of


@cache
def pets():
    return mv.train(mv.datasets.load("pets"), hidden=[3], epochs=30, frames=40)


def header_of(figure):
    return [text.get_text() for text in figure.texts]


def live(scene):
    """The scene's figure at each frame in turn."""
    figure, show = scene._composition.build()
    for position in range(len(scene)):
        with figure.styled():
            show(position)
        yield figure


def test_the_large_score_is_each_frames_own_on_the_test_rows():
    run, test = pets(), pets().data.test
    for network, figure in zip(run.networks, live(mv.Scene(run)), strict=True):
        share = np.mean(network.predict(test.X) == test.y)
        assert {f"{share:.0%}", "of test points right"} <= set(header_of(figure))


def test_a_cross_validated_score_comes_only_with_the_trained_network():
    data = mv.Dataset(*blobs(3, 90))
    run = mv.train(data, hidden=[3], epochs=20, frames=3, cross_validate=True)
    *earlier, last = (" ".join(header_of(figure)) for figure in live(mv.Scene(run)))
    assert all("training points" in said and "cross-validated" not in said for said in earlier)
    assert f"{run.estimate.score:.1%} of unseen rows right (cross-validated)" in last


def test_the_progress_bar_follows_the_loss_up_to_the_frame():
    run = pets()
    bars = []
    for epoch in (run.epochs[-8], 30):
        figure = mv.Scene(run).figure(at_epoch=epoch)
        bars += [line.get_xydata() for line in figure.artists if line.get_label() == "progress"]
    part, whole = bars
    assert np.ptp(part[:, 0]) / np.ptp(whole[:, 0]) == pytest.approx(run.epochs[-8] / 30)
    epochs = 30 * (whole[:, 0] - whole[0, 0]) / np.ptp(whole[:, 0])
    losses = np.interp(epochs, run.metrics.epochs, run.metrics["loss"])
    assert np.corrcoef(losses, whole[:, 1])[0, 1] > 0.9999


@pytest.mark.parametrize("classes", [2, 5])
def test_each_class_is_named_on_its_own_region_and_hides_no_point(classes):
    X, y = blobs(classes)
    run = mv.train(mv.Dataset(X, np.array(list("ABCDE"))[y]), hidden=[8], frames=4)
    figure = mv.Scene(run).figure()
    figure.draw_without_rendering()
    ax, boxes = axes_of(figure)["decision"], {}
    for text in shown_texts(figure):
        if text.get_text() in run.data.classes:
            assert text.axes is ax  # There is no legend.
            boxes[text.get_text()] = text.get_window_extent()
    assert sorted(boxes) == run.data.classes
    for index, name in enumerate(run.data.classes):
        corners = ax.transData.inverted().transform(boxes[name].corners())
        assert (run.networks[-1].predict_proba(corners).argmax(axis=1) == index).all()
        assert not boxes[name].count_contains(ax.transData.transform(X))


def test_a_class_without_a_region_is_named_by_a_legend():
    run = still(
        mv.Dataset(blobs(2)[0], np.array(["cat", "dog"])[blobs(2)[1]]),
        [[[0], [0]]],
        [[5]],
        ["sigmoid"],
    )
    figure = mv.Scene(run).figure()
    assert {"cat", "dog"} <= set(header_of(figure))
    assert not {"cat", "dog"} & {text.get_text() for text in axes_of(figure)["decision"].texts}


def test_names_stand_still_and_numbers_move_smoothly_as_a_line_turns():
    angles = np.linspace(0, 2 * np.pi, 200)
    networks = [
        mv.Network([[[np.cos(a)], [np.sin(a)]], [[-4.0]]], [[0.0], [0.0]], ["tanh", "sigmoid"])
        for a in angles
    ]
    scene = mv.Scene(mv.Run(mv.Dataset(*blobs(2)), range(200), networks), hide="mistakes")
    places = {"class 0": [], "1": []}
    for figure in live(scene):
        texts = {text.get_text(): text for text in axes_of(figure)["decision"].texts}
        for name, own in places.items():
            own.append(np.multiply(texts[name].get_position(), 1080))
    assert np.ptp(places["class 0"], axis=0).max() == 0
    assert np.linalg.norm(np.diff(places["1"], axis=0), axis=1).max() < 150


def test_the_count_of_mistakes_is_that_of_the_outlined_points():
    run = pets()
    X, y = run.data.all_rows()
    for network, figure in list(zip(run.networks, map(words_of, live(mv.Scene(run))), strict=True))[
        ::9
    ]:
        assert f"{np.sum(network.predict(X) != y)} of 1,000 wrong" in figure


@pytest.mark.parametrize("is_film", [False, True])
def test_the_washes_step_at_70_90_and_99_percent(is_film):
    data = mv.Dataset([(-6, -1), (6, 1)], [0, 1])
    scene = mv.Scene(still(data, [[[1], [0]]], [[0]], ["sigmoid"]), hide="points,axes")
    figure = scene.figure()
    ax, pixels = axes_of(figure)["decision"], next(scene.frames()) if is_film else pixels_of(figure)

    def shade(chance):
        return tuple(color_at(pixels, ax, (np.log(chance / (1 - chance)), 1.7)))

    pairs = [(0.55, 0.68), (0.72, 0.89), (0.91, 0.989), (0.991, 0.9999)]
    for side in (np.array(pairs), 1 - np.array(pairs)):
        assert all(shade(low) == shade(high) for low, high in side)
        assert len({shade(low) for low, _ in side}) == 4
    assert (shade(0.999), shade(0.001)) == ((0xD9, 0xE7, 0xF9), (0xFD, 0xE9, 0xD1))


def parts_of(figure):
    ax, said = axes_of(figure)["decision"], words_of(figure)
    lines = [line for own in figure.axes for line in own.lines if line.get_visible()]
    drawn = [line for line in lines if np.isfinite(line.get_xydata()).any()]
    found = {
        "points": any(line.get_label() == "points" for line in drawn),
        "mistakes": any(line.get_label() == "wrong" for line in drawn) or "wrong" in said,
        "boundary": any(line.get_label() == "boundary" for line in drawn),
        "lines": any(line.is_dashed() for line in drawn),
        "score": "%" in said,
        "clock": "epoch" in said or "loss" in said,
        "axes": ax.xaxis.get_visible() or "x₁" in said,
    }
    return {part for part, is_there in found.items() if is_there}


PARTS = {"points", "mistakes", "boundary", "lines", "score", "clock", "axes"}


@pytest.mark.parametrize("part", sorted(PARTS))
def test_hide_leaves_out_that_part_and_no_other(part):
    gone = {"points", "mistakes"} if part == "points" else {part}
    assert parts_of(mv.Scene(pets(), hide=[part]).figure()) == PARTS - gone


def test_a_bare_picture_is_only_its_regions_and_their_names():
    figure = mv.Scene(pets(), panels="decision", hide=sorted(PARTS), title="").figure()
    assert sorted(words_of(figure).split()) == ["cat", "dog"]


def test_plot_hides_parts_too():
    ax = mv.plot(pets().networks[-1], pets().data, ax=Figure().subplots(), hide="mistakes,boundary")
    assert not {"wrong", "boundary"} & {line.get_gid() for line in ax.lines}
    assert "wrong" not in [text.get_text() for text in ax.get_legend().get_texts()]


def test_an_unknown_part_is_refused_with_the_choices():
    with pytest.raises(mv.MlpvizError, match="points"):
        mv.Scene(pets(), hide="point")


@pytest.mark.parametrize("name", ["light", "dark"])
def test_up_is_one_colour_and_down_another(name):
    theme = THEMES[name]
    down, up = (swatch.color for swatch in theme.swatches(2))
    assert (theme.negative, theme.positive) == (down, up)
    assert theme.scale[-1][2] > theme.scale[-1][0] and theme.scale[0][0] > theme.scale[0][2]
    assert not {theme.warning, theme.gradient, *theme.runs} & set(theme.palette)


def test_an_svg_carries_the_letters_of_its_text(tmp_path):
    mv.Scene(pets(), title="Ångström").save(tmp_path / "pets.svg")
    svg = (tmp_path / "pets.svg").read_text(encoding="utf-8")
    fonts = [
        TTFont(io.BytesIO(b64decode(found))) for found in re.findall(r"woff;base64,(.*?)\)", svg)
    ]
    assert ">Ångström<" in svg and len(fonts) == 2
    assert all({*map(ord, "Ångström±")} <= set(font.getBestCmap()) for font in fonts)
