"""The training controls in comparisons and sweeps, and comparisons by steps."""

import numpy as np
import pytest

import mlpviz as mv
from tests.drawing import words_of
from tests.experiments.planned import compared

RARE = mv.datasets.load("rare", samples=60)
BATCHES = {"batch_size": [7, 20, "full"]}  # 9, 3 and 1 steps an epoch.


def trained(vary, by_steps=False, required=(), **settings):
    align = "steps" if by_steps else None
    return compared(RARE, vary, align=align, at_epoch=required or None, **settings)


def final(run):
    return run.networks[-1].weights[-1].tobytes()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("dropout", [0, 0.5]),
        ("schedule", ["constant", "cosine", "step", "exponential"]),
        ("init", ["xavier", "he"]),
        ("class_weight", ["none", "balanced"]),
        ("optimizer", ["rmsprop", "perceptron", "adam"]),
        ("optimizer", ["perceptron", "sgd"]),
    ],
)
def test_each_control_varies_and_gives_the_run_that_it_gives_alone(name, values):
    runs = trained({name: values}, epochs=6, frames=4)
    alone = [mv.train(RARE, epochs=6, frames=2, **{name: value}) for value in values]
    assert list(map(final, runs.values())) == list(map(final, alone))
    assert len(set(map(final, alone))) == len(values)
    assert not any("(" in heading for heading in runs)
    swept = mv.sweep(RARE, {name: values}, seeds=1, workers=1, epochs=6, quiet=True)
    accuracies = [run.metrics["accuracy"][-1] for run in alone]
    assert [found["accuracy"] for found in swept] == pytest.approx(accuracies)


@pytest.mark.parametrize("names", [["sgd", "perceptron"], ["perceptron", "sgd"]])
def test_the_perceptron_is_spared_the_network_chosen_for_the_others(names):
    data = mv.Dataset(RARE.X, RARE.X[:, 0] > 0)
    runs = compared(data, {"optimizer": names}, epochs=2).values()
    hidden = {run.settings["optimizer"]: run.settings["hidden"] for run in runs}
    assert hidden == {"sgd": list(mv.Trainer(data).chosen["hidden"]), "perceptron": []}


def test_by_steps_all_take_about_as_many_and_share_their_frames():
    small, middle, full = trained(BATCHES, True, frames=10).values()
    assert {run.unit for run in (small, middle, full)} == {"step"}
    assert [run.epochs[-1] for run in (small, middle, full)] == [63, 60, 60]
    assert set(small.epochs) >= set(middle.epochs[:-1]) == set(full.epochs[:-1])


def test_a_frame_by_steps_holds_the_weights_after_that_many_updates():
    small, *_ = trained(BATCHES, True, epochs=4, frames=8).values()
    alone = mv.train(RARE, batch_size=7, epochs=4, every=1 / 9)
    for step, network in zip(small.epochs, small.networks, strict=True):
        assert np.array_equal(network.weights[0], alone.networks[int(step)].weights[0])
        assert small.metrics.at(step)["loss"] == pytest.approx(alone.metrics.at(step / 9)["loss"])


def test_by_steps_every_and_required_moments_count_steps():
    small, middle, full = trained(BATCHES, True, epochs=4, every=10).values()
    assert (small.epochs, middle.epochs, full.epochs) == ([0, 10, 20, 30, 36], [0, 10, 12], [0, 4])
    assert all(37 in run.epochs for run in trained(BATCHES, True, [37], frames=4).values())


def test_the_figure_counts_steps_for_new_and_for_finished_runs():
    runs = {str(n): mv.train(RARE, batch_size=n, epochs=2, frames=3) for n in (7, 20)}
    for scene in (
        mv.compare(runs, align="steps"),
        mv.compare(RARE, vary={"batch_size": [7, 20]}, epochs=2, align="steps"),
    ):
        text = words_of(scene.figure()).lower()
        assert "step 18" in text
        assert "epoch" not in text


def test_steps_need_a_known_batch_size():
    start = mv.train(RARE, epochs=0).networks[0]
    runs = {name: mv.Run(RARE, [0, 1], [start, start]) for name in "ab"}
    with pytest.raises(mv.MlpvizError, match="batch size"):
        mv.compare(runs, align="steps")
