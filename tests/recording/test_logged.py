"""The user's own numbers, the name of the loss, and the clock's unit."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from numpy.testing import assert_array_equal

import mlpviz as mv
from mlpviz.run.summary import summary
from tests.drawing import assert_text_is_legible, axes_of, words_of
from tests.recording import models

DATA = models.moons()
NETWORKS = mv.train(DATA, hidden=[3], epochs=9, every=1, quiet=True).networks


def recorded(logs, **settings):
    rec = mv.Recorder(DATA, every=2, **settings)
    for step, network in enumerate(NETWORKS):
        rec(step, network, **(logs(step) if step else {}))
    return rec.run


def everything(step):
    logs = {"loss": torch.tensor([7.0 / step], requires_grad=True), "accuracy": 0.25}
    return logs | {"Grad_Norm": np.float32(-step), "lr": 10.0**-step, "never": float("nan")}


def test_logged_values_are_those_of_each_snapshots_call_and_survive_a_file(tmp_path):
    run, plain = recorded(everything), recorded(lambda step: {})
    run.save(tmp_path / "run.npz")
    for found in (run, mv.load(tmp_path / "run.npz")):
        metrics = found.metrics
        assert_array_equal(metrics["Grad_Norm"], [np.nan, -2, -4, -6, -8, -9])
        assert metrics["loss"][2] == 1.75 and metrics["logged_accuracy"][2] == 0.25
        assert_array_equal(metrics["measured_loss"], plain.metrics["loss"])
        assert_array_equal(metrics["accuracy"], plain.metrics["accuracy"])
        assert "never" not in metrics
        json.dumps(summary(found.keeping([0])), allow_nan=False)


def test_a_logged_loss_is_the_one_shown_beside_the_measured_test_loss():
    figure = mv.Scene(recorded(everything), panels=["loss"]).figure(4)
    assert "loss 1.750" in words_of(figure)
    lines = {line.get_label(): line for line in axes_of(figure)["loss"].lines}
    measured = recorded(lambda step: {}).metrics["test_loss"]
    assert_array_equal(lines["test (cross-entropy)"].get_ydata(), measured)
    run = recorded(lambda step: {"loss": 1 / step, "val_loss": 2 / step})
    assert "validation" in words_of(mv.Scene(run, panels=["loss"]).figure())
    assert "loss –" in words_of(mv.Scene(run).figure(0))


def test_a_measured_loss_is_named():
    words = words_of(mv.Scene(recorded(lambda step: {}), panels=["loss"]).figure())
    assert "cross-entropy 0." in words and "Cross-entropy" in words


@pytest.mark.parametrize("name", ["Grad_Norm", "lr", "logged_accuracy"])
def test_a_metric_panel_draws_its_series_alone_and_in_a_comparison(name):
    run = recorded(everything)
    for subject in (run, {"a": run, "b": run}):
        figure = mv.Scene(subject, panels=["decision", f"metric-{name}"]).figure()
        ax = axes_of(figure)[f"metric-{name.lower().replace('_', '-')}"]
        assert_array_equal(ax.lines[0].get_ydata(), run.metrics[name])
        assert_text_is_legible(figure)


def test_steps_reword_every_clock():
    run = recorded(everything, unit="step")
    scenes = [
        mv.Scene(subject, panels=["decision", "loss"]) for subject in (run, {"a": run, "b": run})
    ]
    texts = [repr(run), scenes[0].alt, words_of(scenes[0].figure([0, 9]))]
    for text in texts + [words_of(scene.figure()) for scene in scenes]:
        assert "step" in text.lower() and "epoch" not in text.lower()


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: recorded(lambda step: {"loss": [1, 2]}), "If you meant one number, give its mean"),
        (lambda: recorded(lambda step: {"note": "0.5"}), "note= must be a number, an array"),
        (lambda: recorded(lambda step: {f"n{step}{n}": 0 for n in range(20)}), "logged names"),
        (lambda: mv.Recorder(DATA, unit=" "), "unit must be a word"),
        (lambda: mv.Scene(recorded(everything), panels=["metric-lrr"]), "Did you mean 'lr'"),
        (
            lambda: mv.Scene({"a": recorded(everything, unit="step"), "b": recorded(everything)}),
            "different units",
        ),
    ],
)
def test_bad_input_gets_a_remedy(attempt, message):
    with pytest.raises(mv.MlpvizError, match=message):
        attempt()


def test_version_3_files_go_on_opening():
    run = mv.load(Path(__file__).parents[1] / "fixtures" / "logged-v3.npz")
    assert (run.unit, run.epochs) == ("step", [0, 2, 4, 6, 8, 9])
    assert_array_equal(run.metrics["Grad_Norm"], [np.nan, -2, -4, -6, -8, -9])
