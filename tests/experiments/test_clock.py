"""Films whose clock is a setting of a sweep."""

import logging
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mlpviz as mv
from mlpviz.cli import commands
from mlpviz.scene.swept.chosen import telling_positions
from tests.cli.shell import attempt, interrupt_training, refusal, run
from tests.drawing import (
    assert_same_picture,
    assert_text_is_legible,
    axes_of,
    line_of,
    pixels_of,
    points_of,
    words_of,
)

DATA = mv.datasets.load("moons", samples=80, noise=0.2).with_holdout(0.25)
WIDTHS, SEEDS, EPOCHS = [1, 2, 4, 8], 3, 30
QUICK = "--samples 40 --epochs 5 --seeds 2 --workers 1"


@pytest.fixture(scope="module")
def result():
    return mv.sweep(DATA, {"hidden": [8, 1, 4, 2]}, seeds=SEEDS, seed=5, epochs=EPOCHS, workers=1)


@pytest.fixture(scope="module")
def alone():
    """The same trainings, one at a time, by width and then by seed."""
    seeds = range(5, 5 + SEEDS)
    return {
        width: [mv.train(DATA, hidden=[width], seed=s, epochs=EPOCHS, frames=2) for s in seeds]
        for width in WIDTHS
    }


@pytest.fixture
def outcomes(monkeypatch):
    """What each command's sweep gave. Nothing is drawn."""
    found = []
    monkeypatch.setattr(commands, "_write_alone", lambda job, work, own, *_: found.append(own))
    return found


def test_the_scores_are_means_over_the_seeds(result, alone):
    for found in result:
        runs = alone[found["settings"]["hidden"][0]]
        for key in ("loss", "accuracy", "test_loss", "test_accuracy"):
            assert found[key] == pytest.approx(np.mean([run.metrics[key][-1] for run in runs]))
    assert "Test loss" in repr(result)


def test_a_regression_needs_no_target_and_no_test_rows():
    wave = mv.datasets.load("wave", samples=30)
    [found] = result = mv.sweep(wave, seeds=1, epochs=5, frames=2, workers=1)
    assert found["loss"] == pytest.approx(mv.train(wave, epochs=5).metrics["loss"][-1])
    assert found["solved"] is found["test_loss"] is found["test_accuracy"] is None
    assert "Solved" not in repr(result) and "solve" not in result.scene().alt


def test_each_frame_is_the_first_seeds_network_at_that_value(result, alone):
    scene = result.scene(clock="hidden")
    assert scene.epochs == WIDTHS
    assert [own.partition(".")[0] for own in scene.film.captions][:2] == ["1 neuron", "2 neurons"]
    for width in (1, 8):
        figure, first = scene.figure(width), alone[width][0]
        boundary = line_of(axes_of(figure)["decision"], "boundary")
        assert np.abs(first.networks[-1].predict_proba(boundary) - 0.5).max() < 0.01
        assert f"Seed 5: training loss {first.metrics['loss'][-1]:.3f}" in words_of(figure)
        assert f"{first.networks[-1].parameter_count} parameters" in words_of(figure)


def test_the_chart_has_the_median_the_middle_half_and_a_cursor(result, alone):
    chart = axes_of(result.scene(clock="hidden").figure(4))["swept-loss"]
    for name, key in (("training", "loss"), ("test", "test_loss")):
        scores = [[run.metrics[key][-1] for run in alone[width]] for width in WIDTHS]
        low, median, high = np.quantile(scores, (0.25, 0.5, 0.75), axis=1)
        places, heights = line_of(chart, name).T
        assert 10**places == pytest.approx(WIDTHS) and heights == pytest.approx(median)
        [band] = [own for own in chart.collections if own.get_label() == f"{name} spread"]
        assert np.unique(band.get_paths()[0].vertices[:, 1]) == pytest.approx(
            np.unique([low, high])
        )
    assert 10 ** line_of(chart, "cursor")[:, 0] == pytest.approx(4)


@pytest.mark.parametrize("settings", [{"panels": "decision,neurons,loss"}, {"overlay": True}])
def test_frames_in_any_order_match_a_redraw(result, settings):
    scene, order = result.scene(clock="hidden", size=(800, 450), **settings), [2, 0, 3]
    for position, frame in zip(order, scene.film.draw(order), strict=True):
        assert_same_picture(frame, pixels_of(scene.figure(WIDTHS[position])))


@pytest.mark.parametrize(
    "panel",
    ["hidden-space", "diagram", "confusion", "activations", "surface", "predictions", "loss"],
)
def test_the_usual_panels_show_the_trained_network(result, panel):
    axes = axes_of(result.scene(clock="hidden", panels=[panel], size=(800, 450)).figure(2))
    others = [label for label in axes if not label.startswith(("swept", "chosen"))]
    assert "swept-loss" in axes and bool(others) == (panel != "loss")


@pytest.mark.parametrize("size", [(1600, 900), (400, 400), (360, 640)])
def test_its_text_is_legible(result, size):
    assert_text_is_legible(result.scene(clock="hidden", size=size).figure())


def test_a_still_has_a_few_values_which_can_be_chosen(result):
    scene = result.scene(clock="hidden")
    assert sum(ax.get_label() == "chosen" for ax in scene.figure().axes) == 4
    strip = scene.figure([1, 8])
    assert sum(ax.get_label() == "chosen" for ax in strip.axes) == 2
    assert "swept-loss" in axes_of(strip) and "8 neurons test loss" in words_of(strip)
    assert "their losses are of seed 5" in words_of(strip)


def test_an_overlay_charts_the_variance_of_the_seeds(result, alone):
    axes = axes_of(result.scene(clock="hidden", overlay=True).figure())
    chances = [[run.networks[-1].predict_proba(DATA.test.X) for run in alone[n]] for n in WIDTHS]
    assert line_of(axes["swept-variance"], "variance")[:, 1] == pytest.approx(
        np.var(chances, axis=1).mean(axis=(1, 2))
    )
    right = np.mean(chances, axis=1)[:, np.arange(len(DATA.test)), DATA.test.y]
    assert line_of(axes["swept-loss"], "ensemble")[:, 1] == pytest.approx(
        -np.log(right).mean(axis=1)
    )


def test_each_frame_has_its_own_rows_on_one_plane(outcomes):
    run("sweep moons --vary samples=20..80:3 --clock samples --epochs 2 --seeds 1 -o a.png")
    scene = mv.Scene(outcomes[0].subject, clock="samples")
    planes = [axes_of(scene.figure(rows))["decision"] for rows in (20, 80)]
    assert [len(points_of(ax)) for ax in planes] == [20, 80]
    assert planes[0].axis() == planes[1].axis()


def test_values_that_are_not_numbers_keep_their_order_and_are_not_joined():
    vary = {"activation": ["tanh", "relu"]}
    scene = mv.sweep(DATA, vary, seeds=1, epochs=2, workers=1).scene(clock="activation")
    assert scene.result(1).startswith("activation tanh") and len(scene) == 2
    lines = axes_of(scene.figure())["swept-loss"].lines
    assert {line.get_linestyle() for line in lines if line.get_label() == "test"} == {"None"}


def test_a_value_that_diverges_is_marked_and_the_film_goes_on():
    wild = {"optimizer": "sgd", "activation": "relu", "seeds": 2, "epochs": 9, "workers": 1}
    result = mv.sweep(DATA, {"lr": [0.1, 1e30]}, **wild)
    assert (result[1]["diverged"], result[1]["test_loss"]) == (2, None)
    scene = result.scene(clock="lr", size=(800, 450))
    assert len(list(scene.frames())) == 2 and "2 of 4 runs diverged" in scene.alt
    figure = scene.figure(1e30)
    assert "Seed 0 diverged" in words_of(figure) and "decision" not in axes_of(figure)
    assert len(line_of(axes_of(figure)["swept-loss"], "diverged")) == 1
    assert "decision" in axes_of(scene.figure())
    for overlay in (False, True):
        ruined = mv.sweep(DATA, {"lr": [1e29, 1e30]}, **wild).scene(clock="lr", overlay=overlay)
        assert "Every run diverged" in words_of(ruined.figure())


def test_the_score_clears_the_mark_of_a_seed_that_diverged():
    scene = mv.sweep(
        DATA, {"lr": [0.1, 1e30]}, optimizer="sgd", activation="relu", seeds=1, epochs=9, workers=1
    ).scene(clock="lr")
    figure = scene.figure(0.1)
    ax = axes_of(figure)["swept-loss"]
    (cross,) = (line for line in ax.lines if line.get_label() == "diverged")
    texts = [text for text in figure.texts if re.fullmatch(r"0\.\d{3}", text.get_text())]
    (score,) = (text.get_window_extent() for text in texts)
    assert score.y0 > ax.bbox.y1 + cross.get_markersize() / 2


def test_no_room_is_kept_for_charts_when_every_run_diverged():
    wild = {"optimizer": "sgd", "activation": "relu", "seeds": 1, "epochs": 9, "workers": 1}
    figure = mv.sweep(DATA, {"lr": [1e29, 1e30]}, **wild).scene(clock="lr").figure()
    (said,) = (text for text in figure.texts if text.get_text() == "Seed 0 diverged")
    assert said.get_window_extent().containsx(figure.bbox.width / 2)


@pytest.mark.parametrize("size", [(400, 400), "slide"])
@pytest.mark.parametrize(
    ("name", "values", "title"),
    [
        ("hidden", [[8, 8], [32, 16, 16, 16, 12, 12, 8, 8, 4]], "Networks of 16 to 124"),
        ("activation", ["tanh", ["leaky_relu", "sigmoid"] * 3], "Networks that differ"),
    ],
)
def test_long_values_leave_room_for_the_title(name, values, title, size):
    others = {} if name == "hidden" else {"hidden": [2] * 6}
    swept = mv.sweep(DATA, {name: values}, seeds=1, epochs=1, workers=1, **others)
    figure = swept.scene(clock=name, size=size).figure()
    assert title in words_of(figure)
    assert_text_is_legible(figure)


def test_the_note_about_the_small_pictures_goes_with_them(result):
    for size, has_tiles in (("slide", True), ((400, 400), False)):
        figure = result.scene(clock="hidden", size=size).figure()
        assert ("chosen" in axes_of(figure)) == ("The pictures" in words_of(figure)) == has_tiles


def test_ctrl_c_keeps_the_values_that_finished(monkeypatch, caplog):
    interrupt_training(monkeypatch, lambda plan: plan.start.hidden == [3])
    line = f"sweep moons --vary hidden=1..4 --clock hidden {QUICK} --size 480x270"
    with caplog.at_level(logging.WARNING):
        ended = attempt(f"{line} --say '4:The widest' -o a.gif")
    assert ended.exit_code and "Error" not in ended.stderr
    assert Image.open("a.gif").n_frames == 2


@pytest.mark.parametrize(
    ("picture", "kept"),
    [
        ("", [0, 0]),
        ("--clock hidden -o a.mp4", [1, 0]),
        ("--clock hidden --overlay -o a.mp4", [1, 1]),
    ],
)
def test_a_command_keeps_only_the_networks_that_it_draws(outcomes, picture, kept):
    run(f"sweep moons --vary hidden=1..3 {QUICK} {picture}")
    assert [[len(own.taken) for own in trials] for trials in outcomes[0].result._trials] == [
        kept
    ] * 3


def test_a_story_and_a_bundle_take_both():
    Path("a.toml").write_text(
        'source = "moons"\nsamples = 40\nepochs = 5\nframes = 3\nseeds = 2\nworkers = 1\n'
        'size = "480x320"\noverlay = true\n'
        '[[chapter]]\npanels = ["data"]\n'
        '[[chapter]]\nclock = "hidden"\nvary.hidden = "1..3"\nsay = "2@0,0.5:Two neurons."\n'
        "[[chapter]]\nhidden = 3\n"
    )
    assert "3 chapters" in run("render a.toml -o a.html").stdout
    assert "2 neurons. Ensemble of 2" in Path("a.html").read_text()
    run(f"sweep moons --vary hidden=1..2 --clock hidden {QUICK} --size 480x320 --bundle post")
    assert "Networks of 1 to 2 neurons" in Path("post/alt.txt").read_text()
    assert 'clock = "hidden"' in Path("post/recipe.toml").read_text()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("render moons --clock hidden", "is for a sweep"),
        ("compare moons --vary hidden=1..2 --hidden 2 --clock hidden", "is for a sweep"),
        ("sweep moons --clock hidden", "does not vary 'hidden'"),
        ("sweep moons --vary hidden=1..2 --clock lr", "Choose from: hidden"),
        ("sweep moons --vary hidden=1..2 --vary lr=0.1..1:2 --clock lr", "also varies hidden"),
        (
            "sweep moons --vary hidden=1..2 --clock hidden --panels gradients",
            "epochs of a training",
        ),
        ("sweep moons --vary hidden=1..2 --clock hidden --morph", "one run at a time"),
        ("sweep moons --vary hidden=1..2 --clock hidden --say 9:Late", "after the last frame"),
    ],
)
def test_a_clock_that_cannot_be_drawn_is_refused_before_training(line, reason):
    assert reason in refusal(f"{line} -o a.mp4")


def test_an_overlay_tests_its_seeds_on_the_same_rows_as_their_mean(outcomes):
    noisy = "y=x --noise 0.5 --samples 20 --holdout 0.5 --epochs 20 --seeds 3 --workers 1"
    run(f"sweep {noisy} --vary hidden=1..2 --clock hidden --overlay -o a.png")
    swept = outcomes[0].subject
    runs = list(swept.values[-1].runs.values())
    test = runs[0].data.test
    errors = [np.mean((own.networks[-1].predict(test.X) - test.y) ** 2) for own in runs]
    chart = axes_of(mv.Scene(swept, clock="hidden", overlay=True).figure())["swept-loss"]
    assert line_of(chart, "test")[-1, 1] == pytest.approx(np.median(errors))


def test_a_square_still_has_its_chosen_values_too(result):
    figure = result.scene(clock="hidden", size=(1080, 1080)).figure()
    assert sum(ax.get_label() == "chosen" for ax in figure.axes) == 4
    assert_text_is_legible(figure)


def test_dashed_lines_are_mentioned_only_if_every_frame_has_them(result):
    assert "Dashed" not in words_of(result.scene(clock="hidden").figure(2))


def test_the_chosen_values_lie_where_the_loss_changes():
    losses = np.array([1, 1, 1, 1, 1, 3, 9, 9, 9.0])
    assert telling_positions(losses, range(9), 3) == [0, 5, 8]


@pytest.mark.parametrize(
    ("name", "values", "said"), [("epochs", [1, 2], "2 epochs"), ("lr", [1, 2], "learning rate 2")]
)
def test_a_value_is_named_in_plain_words(name, values, said):
    settings = {} if name == "epochs" else {"epochs": 1}
    scene = mv.sweep(DATA, {name: values}, seeds=1, workers=1, **settings).scene(clock=name)
    assert scene.result().startswith(f"{said}.")


def test_a_default_has_no_place_on_a_clock():
    result = mv.sweep(mv.datasets.load("xor"), {"hidden": [None, 2]}, seeds=1, epochs=1, workers=1)
    with pytest.raises(mv.MlpvizError, match="None stands for the default hidden"):
        result.scene(clock="hidden")


@pytest.mark.parametrize(
    ("rates", "finding"),
    [([1e-8, 1e-7], "fails with every value"), ([0.03, 0.0300001], "about the same")],
)
def test_no_winner_is_named_if_all_fail_or_tie(rates, finding):
    X = np.random.default_rng(0).normal(size=(200, 1))
    data = mv.Dataset(X, np.sin(3 * X[:, 0]), task="regression").with_holdout(0.3)
    result = mv.sweep(data, {"lr": rates}, seeds=1, hidden=[8], epochs=200, workers=1)
    text = words_of(result.scene(clock="lr").figure())
    assert finding in text
    assert "is lowest" not in text


def test_a_list_of_layers_that_does_not_fit_the_header_is_added_up():
    vary = {"hidden": [[2], [30, 30, 30]]}
    result = mv.sweep(mv.datasets.load("xor"), vary=vary, seeds=1, epochs=1, workers=1)
    text = words_of(result.scene(clock="hidden", size=(400, 500)).figure())
    assert "90 neurons" in text
    assert "…" not in text
