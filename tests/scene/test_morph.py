"""The film of a network bending input space."""

from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import mlpviz as mv
from mlpviz.cli.main import main
from mlpviz.scene.drawing import figure_at
from mlpviz.scene.shown import layout_of
from tests.drawing import (
    assert_same_picture,
    awkward,
    axes_of,
    pixels_of,
    points_of,
    still,
    words_of,
)

MOONS = mv.datasets.load("moons", samples=100)
SMALL = {"morph": True, "size": (300, 300)}


@cache
def trained(*hidden):
    return mv.train(MOONS, hidden=hidden, activation="relu", epochs=40, every=10)


def panel_at(scene, layer):
    morph = layout_of(scene).figure
    return axes_of(figure_at(morph, morph.clock.nearest(layer)))["morph"]


def drawn(ax, label):
    return [line for line in ax.lines if line.get_label() == label and len(line.get_xdata())]


def test_it_says_that_it_is_not_training_and_names_no_epoch_for_given_weights():
    words = words_of(mv.Scene(awkward("step xor"), morph=True).figure())
    assert "not training" in words and "epoch" not in words


def test_the_points_stay_across_the_panel():
    scene = mv.Scene(trained(8, 6), **SMALL)
    for layer in (0, 0.5, 1, 1.5, 2):
        assert np.ptp(points_of(panel_at(scene, layer)), axis=0).min() > 0.6


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_only_equal_rows_are_piled_and_they_are_from_the_start(activation):
    data = mv.Dataset(np.vstack([MOONS.X, MOONS.X[:1]]), np.r_[MOONS.y, MOONS.y[0]])
    weights, biases = [[[90.0, 0], [0, 90]], [[1.0], [-1]]], [[-40, -20], [0]]
    run = still(data, weights, biases, [activation, "sigmoid"])
    assert len(np.unique(run.networks[0].forward(data.X).values[0], axis=0)) < 90
    scene = mv.Scene(run, **SMALL)
    assert [len(points_of(panel_at(scene, layer))) for layer in (0, 0.5, 1)] == [99] * 3


def test_the_mesh_is_carried_only_through_narrow_layers():
    assert drawn(panel_at(mv.Scene(trained(2), **SMALL), 1), "mesh")
    wide = mv.Scene(trained(8, 6), **SMALL)
    assert drawn(panel_at(wide, 0), "mesh")
    assert not drawn(middle := panel_at(wide, 1), "mesh") + drawn(middle, "boundary")


@pytest.mark.parametrize("hidden", [(3,), (8, 6)])
def test_a_wide_last_layer_ends_with_the_true_straight_boundary(hidden):
    run = trained(*hidden)
    ax = axes_of(mv.Scene(run, **SMALL).figure())["morph"]
    (line,) = (own.get_xydata() for own in drawn(ax, "boundary"))
    across = np.nanstd(line, axis=0).argmin()
    assert np.nanstd(line[:, across]) < 1e-4
    beyond = (points_of(ax)[:, across] > np.nanmean(line[:, across])).sum()
    assert beyond in np.bincount(run.networks[-1].predict(MOONS.X))


def test_at_epoch_chooses_the_snapshot_for_stills_films_and_chapters(tmp_path):
    run = trained(2)
    scene, early = mv.Scene(run, **SMALL), mv.Scene(run.keeping([1]), **SMALL)
    assert "at epoch 40" in words_of(scene.figure())
    figure = scene.figure(at_epoch=11)
    assert "at epoch 10" in words_of(figure)
    expected = pixels_of(early.figure())
    np.testing.assert_array_equal(pixels_of(figure), expected)
    scene.save(tmp_path / "still.png", at_epoch=10)
    np.testing.assert_array_equal(Image.open(tmp_path / "still.png"), expected)
    story = mv.Story([(scene, {"at_epoch": 10})])
    assert len(story) == len(scene)
    assert_same_picture(next(story.film.draw([len(story) - 1])), expected)
    scene.save(tmp_path / "film.html", at_epoch=10)
    assert "at epoch 10" in (tmp_path / "film.html").read_text()
    with pytest.raises(mv.MlpvizError, match="one snapshot"):
        scene.figure(at_epoch=[0, 10])


def test_a_recipes_epoch_is_recorded_and_morphed(tmp_path):
    recipe, film = tmp_path / "morph.toml", tmp_path / "film.html"
    lines = ['source = "xor"', "hidden = [2]", "epochs = 30", "morph = true", "at_epoch = 7"]
    recipe.write_text("\n".join([*lines, 'size = "240x240"']))
    result = CliRunner().invoke(main, ["render", str(recipe), "-o", str(film)])
    assert result.exit_code == 0, result.output
    assert "at epoch 7." in film.read_text()
