"""Runs laid over each other. The oracle is each member's own prediction."""

import numpy as np
import pytest
from PIL import Image

import mlpviz as mv
from mlpviz.cli import outputs
from mlpviz.run.ensemble import ensemble_of
from tests.cli.shell import attempt, interrupt_training, refusal, run, write_birds
from tests.drawing import (
    assert_same_picture,
    assert_text_is_legible,
    awkward,
    axes_of,
    blobs,
    line_of,
    pixels_of,
    words_of,
)

MOONS = mv.datasets.load("moons", samples=80, noise=0.25).with_holdout(0.25)
QUICK = "--hidden 2 --epochs 2 --seeds 2 --workers 1"


def members(data, count=4, **settings):
    settings = {"hidden": [3], "epochs": 40, "every": 20, "lr": 0.05} | settings
    return [mv.train(data, seed=seed, **settings) for seed in range(count)]


def answers(runs, X, position=-1):
    return np.array([run.networks[position].outputs(X) for run in runs])


@pytest.fixture
def subjects(monkeypatch):
    found = []
    monkeypatch.setattr(outputs, "write_pictures", lambda job, runs, *_: found.append(runs))
    return found


def test_each_boundary_is_thin_and_the_dark_one_is_that_of_the_mean():
    runs = members(MOONS)
    scene = mv.compare(runs, overlay=True)
    for position, epoch in ((1, 20), (2, 40)):
        ax = axes_of(scene.figure(epoch))["decision"]
        misses = np.abs(answers(runs, line_of(ax, "members"), position)[..., 1] - 0.5)
        assert misses.min(axis=0).max() < 0.01 and set(misses.argmin(axis=0)) == {0, 1, 2, 3}
        mean = answers(runs, line_of(ax, "boundary"), position).mean(axis=0)
        assert mean == pytest.approx(0.5, abs=0.01)


def test_a_curve_has_its_members_their_mean_and_a_band():
    runs = members(mv.datasets.load("wave", samples=40))
    ax = axes_of(mv.compare(runs, overlay=True).figure())["decision"]
    x, mean = line_of(ax, "boundary").T
    curves = answers(runs, x)[..., 0]
    assert line_of(ax, "members")[:, 1] == pytest.approx(curves.ravel(), abs=1e-4)
    assert mean == pytest.approx(curves.mean(axis=0), abs=1e-4)
    [band] = [patch.get_path().vertices for patch in ax.patches if patch.get_label() == "band"]
    assert band[: len(x), 1] == pytest.approx(mean - 2 * curves.std(axis=0), abs=1e-4)


def test_the_ensemble_is_scored_beside_its_median_member():
    runs = members(MOONS, 5)
    chances = answers(runs, MOONS.test.X).mean(axis=0)
    loss = -np.log(chances[np.arange(len(chances)), MOONS.test.y]).mean()
    typical = np.median([run.metrics["test_loss"][-1] for run in runs])
    scene = mv.compare(runs, overlay=True)
    for said in (scene.result(), scene.alt, words_of(scene.figure())):
        assert f"Ensemble of 5: test loss {loss:.3f}" in said
        assert f"member: loss {typical:.3f}" in said


@pytest.mark.parametrize(
    "differ",
    [{}, {"hidden": [[2], [3, 3]]}, {"inputs": ["x1,radius"] * 2}, {"scale": [True, False]}],
)
def test_the_mean_is_right_for_members_of_any_shape_and_scaling(differ):
    runs = {
        str(n): mv.train(
            mv.Dataset(*blobs(3, 30, seed=n)),
            **{"hidden": [3], "epochs": 5} | {name: own[n] for name, own in differ.items()},
        )
        for n in range(2)
    }
    X = blobs(3, seed=9)[0]
    mean = ensemble_of(runs, [5]).run.snapshots[0].outputs(X)
    assert mean == pytest.approx(answers(runs.values(), X).mean(axis=0), abs=1e-9)


@pytest.mark.parametrize(
    "name", ["step xor", "deep relu", "curve", "surface", "one feature", "images", "sampled"]
)
def test_awkward_runs_are_drawn_and_match_a_redraw(name):
    scene = mv.compare([awkward(name)] * 2, overlay=True, size=(400, 400))
    *_, frame = scene.frames()
    assert_same_picture(frame, pixels_of(figure := scene.figure()))
    assert_text_is_legible(figure)


def test_a_run_that_diverged_is_left_out_and_counted():
    wild = {"optimizer": "sgd", "activation": "relu", "hidden": [3], "epochs": 9, "frames": 3}
    scene = mv.compare(MOONS, {"lr": [0.1, 0.2, 1e30]}, overlay=True, **wild)
    said = words_of(scene.figure())
    assert "2 networks" in said and "1 of 3 runs diverged" in said and "differ in lr" in said
    assert "1 of 3 runs diverged" in words_of(scene.figure([0, 9]))
    assert "Every run diverged" in mv.compare(MOONS, {"lr": [1e29, 1e30]}, overlay=True, **wild).alt


def test_rows_that_some_member_trained_on_give_no_test_score():
    whole = mv.datasets.load("moons", samples=40)
    result = mv.sweep(whole, holdout=0.3, seeds=3, epochs=3, frames=2, workers=1)
    scene = result.scene(overlay=True)
    assert "No test score" in scene.alt and "test" not in scene.result()


@pytest.mark.parametrize(
    ("source", "redrawn"), [("birds.csv --label species", False), ("y=x --noise 0.1", True)]
)
def test_a_command_holds_out_the_same_rows_from_every_member(subjects, source, redrawn):
    write_birds()
    run(f"sweep {source} --holdout 0.3 {QUICK} --overlay -o a.png")
    first, second = (own.data for own in subjects[0][""].values())
    assert np.array_equal(first.test.X, second.test.X)
    assert np.array_equal(first.y, second.y) != redrawn
    assert "test loss" in mv.Scene(subjects[0], overlay=True).result()


def test_it_takes_a_hundred_runs(subjects):
    run("compare xor --vary seed=1..100 --hidden 2 --epochs 1 --overlay -o a.png")
    assert "100 networks" in mv.Scene(subjects[0], overlay=True).alt
    result = mv.sweep(mv.datasets.load("xor"), seeds=30, epochs=1, workers=1)
    assert "Ensemble of 30" in result.scene(overlay=True).alt


def test_ctrl_c_keeps_the_members_that_finished(monkeypatch):
    interrupt_training(monkeypatch, lambda plan: plan.seed == 3)
    ended = attempt("sweep xor --epochs 2 --workers 1 --overlay --size 400x400 -o a.png")
    assert ended.exit_code and "Ensemble of 3" in ended.stdout


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("render moons", "draws several runs"),
        ("sweep moons --seeds 101", "past the limit of 100"),
        ("sweep moons --seeds 1", "needs several runs"),
        ("compare moons --vary seed=0..100", "2 to 100 runs"),
        ("sweep moons --panels neurons", "shows one network"),
        ("sweep moons --without 1.1", "changes one network"),
        ("compare moons --vary features=1 --vary features=2", "other features"),
    ],
)
def test_an_overlay_that_cannot_be_drawn_is_refused_before_training(line, reason):
    assert reason in refusal(f"{line} --hidden 2 --overlay -o a.mp4")


def test_paintings_are_not_laid_over_each_other():
    Image.new("RGB", (8, 8), "teal").save("photo.png")
    assert "side by side" in refusal(f"sweep photo.png {QUICK} --overlay -o a.png")


def test_a_member_that_did_not_learn_is_not_hidden_by_a_good_mean():
    X = np.random.default_rng(0).normal(size=(200, 2))
    data = mv.Dataset(X, X[:, 0] * X[:, 1] > 0)
    runs = [mv.train(data, hidden=[8], lr=lr, epochs=200, frames=2) for lr in (1e-9, 0.05)]
    text = words_of(mv.compare(runs, overlay=True).figure())
    assert "1 of the 2 trainings failed" in text
    assert "networks learn" not in text


def test_an_untrained_network_that_beats_guessing_by_luck_has_not_learned():
    data = mv.datasets.load("moons")
    lucky, *others = (
        mv.train(data, hidden=[4], lr=lr, epochs=50, seed=4, frames=2) for lr in (1e-9, 0.03, 0.1)
    )
    assert lucky.verdict.training.beats_guessing
    alone = mv.Scene(lucky).alt
    assert "4 neurons are stuck" in alone and "Training hardly changed its loss." in alone
    text = words_of(mv.compare([lucky, *others], overlay=True).figure())
    assert "1 of the 3 trainings failed" in text
    assert "networks learn" not in text


def test_given_weights_that_have_nothing_left_to_learn_are_not_stuck():
    data = mv.datasets.load("moons")
    weights = mv.train(data, epochs=50, frames=1).networks[-1]
    assert mv.train(data, weights=weights, lr=1e-9, epochs=5).verdict.kind == "learned"


def test_a_member_that_overfits_has_failed_in_an_overlay_as_it_has_alone():
    X = np.random.default_rng(0).normal(size=(200, 2))
    y = X[:, 0] > 0
    runs = [
        mv.train(mv.Dataset(X, y, test=(X + 0.01, held)), hidden=[2], epochs=50, frames=2)
        for held in (y, ~y)
    ]
    assert [run.verdict.kind for run in runs] == ["learned", "overfitted"]
    assert "networks learn" not in words_of(mv.compare(runs, overlay=True).figure())
