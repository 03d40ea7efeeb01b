"""Pictures of categories and of filled values."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mlpviz as mv
from mlpviz.style.theme import THEMES
from tests.drawing import (
    assert_same_picture,
    assert_text_is_legible,
    axes_of,
    color_at,
    pixels_of,
    points_of,
    words_of,
)
from tests.passengers import passengers

FRAME = passengers()


def trained(features=None, label="saved", **settings):
    data = mv.read_table(FRAME, label=label, features=features)
    return mv.train(data, **{"hidden": 4, "lr": 0.05, "epochs": 150, "frames": 2} | settings)


def test_each_category_has_a_named_band_with_the_models_answer():
    run = trained("sex,age")
    figure = mv.Scene(run, shading="hard").figure()
    ax, pixels = axes_of(figure)["decision"], pixels_of(figure)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["female", "male"]
    tints = 255 * np.array([swatch.tint for swatch in THEMES["light"].swatches(2)])
    for age in (3, 35, 68):
        assert color_at(pixels, ax, (0.5, age)).tolist() == [255, 255, 255]
        for code, sex in enumerate(["female", "male"]):
            wanted = tints[run.networks[-1].predict([sex, age])[0]]
            for side in (-0.38, 0.38):
                assert_allclose(color_at(pixels, ax, (code + side, age)), wanted, atol=2)


def test_a_filled_value_is_not_drawn():
    figure = mv.Scene(trained("fare,age")).figure()
    drawn = points_of(axes_of(figure)["decision"])
    assert_allclose(np.sort(drawn[:, 1]), np.sort(FRAME.age.dropna()))
    assert "40 rows with missing values not drawn" in words_of(figure)


def test_a_plane_holds_a_category_by_name():
    run = trained()
    view = mv.Scene(run, plane="age,fare,sex=Female")._composition.views[0]
    wanted = run.networks[-1].predict_proba(["female", 30, 50, "Dover"])
    assert_allclose(run.networks[-1].predict_proba(view.plane.lift(np.array([[30, 50]]))), wanted)
    assert "sex at female and port at Dover" in view.plane.description
    with pytest.raises(mv.MlpvizError, match="Did you mean 'female'"):
        mv.Scene(run, plane="age,fare,sex=femal")


def test_a_fitted_plane_says_what_its_axes_are_made_of_and_holds_real_categories():
    scene = mv.Scene(trained(), plane="lda")
    assert axes_of(scene.figure())["decision"].get_xlabel().startswith("LDA 1: age")
    plane = scene._composition.views[0].plane
    rows = plane.lift(plane.grid((5, 5)))
    assert set(rows[:, 3]) == {1}
    assert set(rows[:, 0]) in ({0}, {1})


def test_a_diagram_names_each_category(tmp_path):
    trained(epochs=2).networks[-1].save(tmp_path / "w.json")
    words = words_of(mv.Scene(mv.Network.load(tmp_path / "w.json")).figure())
    assert all(name in words for name in ("sex = male", "port = Cork", "port = Hull", "fare"))


@pytest.mark.parametrize(
    ("features", "label", "settings"),
    [
        (None, "saved", {}),
        (None, "fare", {"plane": "port,age"}),
        ("sex,port", "saved", {"panels": "decision,neurons,hidden-space"}),
        ("age,port", "saved", {"panels": "partition,diagram", "node_maps": True}),
        ("age,port", "saved", {"morph": True}),
        ("port", "saved", {}),
        ("port", "fare", {}),
        ("age", "fare", {}),
        ("sex,port,age", "saved", {"panels": "data"}),
    ],
)
def test_films_match_a_full_redraw_and_can_be_read(features, label, settings):
    run = trained(features, label, epochs=5, activation="relu")
    scene = mv.Scene(run, size=(720, 720), **settings)
    figure = scene.figure()
    assert_same_picture(next(scene.film.draw([len(scene) - 1])), pixels_of(figure))
    assert_text_is_legible(figure)


def test_a_recorded_function_is_asked_only_about_real_categories(tmp_path):
    data, seen = mv.read_table(FRAME, label="saved", features="port,age"), set()

    def model(X):
        seen.update(X[:, 0].tolist())
        return (X[:, 0] == 1) * 0.8 + 0.1

    recorder = mv.Recorder(data, output="probabilities")
    recorder(0, model)
    recorder.run.save(tmp_path / "run.npz")
    ax = axes_of(mv.Scene(mv.load(tmp_path / "run.npz")).figure())["decision"]
    assert seen == {0, 1, 2}
    assert [label.get_text() for label in ax.get_xticklabels()] == ["Cork", "Dover", "Hull"]


def test_limits_keep_bands_whole_and_count_each_missing_point_once():
    figure = mv.Scene(trained("age,port", epochs=2), limits="30,60,0,1").figure()
    ax, measured = axes_of(figure)["decision"], FRAME.dropna()
    inside = (measured.age.between(30, 60) & (measured.port != "Hull")).sum()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["Cork", "Dover"]
    assert len(points_of(ax)) == inside
    assert f"{len(measured) - inside} points lie outside" in words_of(figure)


def test_a_band_without_training_rows_is_called_a_guess():
    data = mv.read_table(FRAME, features="age,port", label="saved", test=FRAME.assign(port="Brest"))
    run = mv.train(data, hidden=2, epochs=2)
    assert "No training row has port = Brest" in words_of(mv.Scene(run).figure())


def test_a_comparison_counts_the_gaps_of_a_later_run():
    runs = {"fare": trained("sex,fare", epochs=1), "age": trained("sex,age", epochs=1)}
    assert "40 rows with missing values not drawn" in words_of(mv.compare(runs).figure())


def test_a_category_that_no_font_can_show_is_refused():
    data = mv.read_table(FRAME.replace("Cork", "\U00018b00"), features="age,port", label="saved")
    with pytest.raises(mv.MlpvizError, match="No installed font"):
        mv.Scene(data)
