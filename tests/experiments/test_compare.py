import re

import numpy as np
import pytest
from PIL import Image

import mlpviz as mv
from mlpviz.base.settings import DataSettings, TrainingSettings
from mlpviz.experiments.variants import checked_vary, variants
from tests.cli.shell import (
    FIRST_TUTORIAL,
    SMALL,
    WEIGHTS,
    attempt,
    contents,
    interrupt_training,
    run,
)
from tests.drawing import assert_text_is_legible, words_of
from tests.experiments.planned import compared

MOONS = mv.datasets.load("moons", samples=80)


def trained(vary, source=MOONS, **settings):
    return compared(source, vary, **settings)


def test_runs_share_the_split_and_the_start():
    slow, fast = trained({"lr": [0.01, 0.1]}, holdout=0.25, seed=5, epochs=3).values()
    assert np.array_equal(slow.data.test.X, fast.data.test.X)
    assert np.array_equal(slow.networks[0].weights[0], fast.networks[0].weights[0])
    alone = mv.train(MOONS.with_holdout(0.25, 5), lr=0.1, seed=5, epochs=3)
    assert np.array_equal(alone.networks[-1].weights[0], fast.networks[-1].weights[0])


def test_a_wider_network_starts_with_the_narrower_ones_neurons_and_rate():
    narrow, wide = trained({"hidden": [[2], [200]]}, epochs=1).values()
    assert np.array_equal(narrow.networks[0].weights[0], wide.networks[0].weights[0][:, :2])
    assert narrow.settings["lr"] == wide.settings["lr"]


@pytest.mark.parametrize("vary", [{"lr": [0.001, 0.3]}, {"batch_size": [7, "full"]}])
def test_frames_are_aligned_by_epoch(vary):
    first, second = trained(vary, epochs=40, frames=12).values()
    assert first.epochs == second.epochs
    assert (len(first), first.epochs[0], first.epochs[-1]) == (12, 0, 40)


def test_a_run_that_stopped_is_held():
    scene = mv.compare(MOONS, {"epochs": [4, 10]}, every=2)
    assert list(scene.epochs) == [0, 2, 4, 6, 8, 10]
    assert scene.result().startswith("epochs 4: ended at epoch 4")
    assert "ended" not in scene.result(at_epoch=2)


def test_a_run_that_diverged_is_a_result():
    result = run(
        f"compare moons --vary lr=0.1 --vary lr=1e6 --activation relu --optimizer sgd {SMALL} "
        "-o a.gif"
    )
    assert re.search(r"lr 0.1: accuracy [\d.]+%; lr 1 million: diverged at epoch", result.stdout)


def test_the_first_tutorials_faster_rate_pulls_ahead():
    result = run(
        f"compare pets --vary lr=0.001 --vary lr=0.005 --weights {WEIGHTS}/pets-start.json "
        f"{FIRST_TUTORIAL} --epochs 200 --every 50 --size 480x320 -o rates.gif"
    )
    slow, fast = map(float, re.findall(r"lr 0.00[15]: \D*([\d.]+)%", result.stdout))
    assert fast > slow + 2
    assert Image.open("rates.gif").n_frames == 5


def test_saved_runs_of_different_data_and_the_same_name():
    run("train moons --epochs 20 --every 1 -o a/run.npz")
    run("train blobs --epochs 20 --every 1 -o b/run.npz")
    result = run("compare a/run.npz b/run.npz --frames 4 --size 480x320 -o both.gif")
    assert re.search(r"4 frames.*run \(1\): accuracy.*run \(2\): accuracy", result.stdout)
    figure = mv.compare([mv.load("a/run.npz"), mv.load("b/run.npz")], panels="decision").figure()
    moons, blobs = (np.ptp(ax.get_xlim()) for ax in figure.axes if "decision" in ax.get_label())
    assert blobs > 3 * moons


def test_a_data_setting_is_varied():
    runs = trained({"samples": [20, 200]}, "moons", epochs=2)
    assert {name: len(run.data) for name, run in runs.items()} == {
        "samples 20": 20,
        "samples 200": 200,
    }


def test_every_combination_gets_a_name_of_its_own_without_folders():
    vary = checked_vary({"weights": ["a/w.json", "b/w.json"], "batch-size": np.array([1, 1])})
    tried = variants(vary, DataSettings(), TrainingSettings())
    assert [variant.name for variant in tried] == [
        "weights w.json, batch size 1 (1)",
        "weights w.json, batch size 1 (2)",
    ]


def test_ctrl_c_between_runs_keeps_the_finished_one(monkeypatch):
    interrupt_training(monkeypatch, lambda plan: plan.lr == 0.2)
    result = attempt(f"compare xor --vary lr=0.1 --vary lr=0.2 {SMALL} -o a.gif")
    assert result.exit_code == 130
    assert "1 of 2 runs are kept" in result.stderr
    assert contents().keys() == {"a.gif"}


@pytest.mark.parametrize(
    ("vary", "settings", "error"),
    [
        ({"lr": [0.1, 0.2]}, {"panels": "decison"}, "Did you mean 'decision'"),
        ({"lr": [0.1, 0.2]}, {"epoch": 3}, "Did you mean 'epochs'"),
        ({"lr": 0.1}, {}, "a list of values"),
        (["lr"], {}, "lists by name"),
        ({"noise": [0.1, 0.2]}, {}, "made already"),
        ({"lr": [0.1]}, {}, "2 to 9 runs"),
    ],
)
def test_mistakes_in_python_come_before_training(vary, settings, error, monkeypatch):
    monkeypatch.setattr(mv.Trainer, "fit", lambda *_: pytest.fail("training began"))
    with pytest.raises(mv.MlpvizError, match=error):
        mv.compare(MOONS, vary, **settings)


def test_every_setting_that_differs_is_named_defaults_too():
    data = mv.datasets.load("pets")
    vary = {"optimizer": ["sgd", "adam"]}
    shown = words_of(mv.compare(data, vary, epochs=2).figure())
    assert "optimizer sgd lr 0.2" in shown
    assert "optimizer adam lr 0.01" in shown
    assert "optimizer sgd, lr 0.2" in repr(mv.sweep(data, vary, epochs=2, seeds=1, workers=1))
    runs = {"a": mv.train(data, epochs=2), "b": mv.train(data, epochs=2, activation="relu")}
    assert "(activation tanh); b: " in mv.compare(runs).alt


@pytest.mark.parametrize("count", [2, 9])
@pytest.mark.parametrize("size", [None, "blog", "600x600"])
def test_a_long_name_never_pushes_out_the_test_score(count, size):
    run = mv.train(mv.datasets.load("pets"), frames=2)
    runs = {f"a very long name for run {n}, which goes on " * 3: run for n in range(count)}
    figure = mv.compare(runs, size=size).figure()
    assert words_of(figure).count("97%") == count
    assert "of test points right" in words_of(figure)
    assert_text_is_legible(figure)
