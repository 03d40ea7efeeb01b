"""The score and the verdict of a chosen network are true of that network, on new rows."""

import logging
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import r2_score

import mlpviz as mv
from tests.cli.shell import run as command
from tests.drawing import words_of


def write_table(path, **columns):
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    Path(path).write_text("\n".join([",".join(columns), *rows]))


def test_random_labels_with_every_row_twice_are_not_learned():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 6)), rng.integers(2, size=150)
    run = mv.train(mv.Dataset(np.vstack([X, X]), np.tile(y, 2)), frames=1)
    assert run.estimate.score == pytest.approx(0.5, abs=0.1)
    assert "learn" not in words_of(mv.Scene(run).figure())


def test_unrelated_walks_in_date_order_are_scored_on_the_latest_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    a, b, c, price = np.random.default_rng(0).normal(size=(4, 240)).cumsum(axis=1).round(3)
    days = np.datetime64("2020-01-01") + np.arange(240)
    write_table("walks.csv", date=days, a=a, b=b, c=c, price=price)
    line = command("train walks.csv --label price -o run.npz").stdout
    run, X = mv.load("run.npz"), np.column_stack([a, b, c])
    chosen = {name: run.settings[name] for name in ("hidden", "weight_decay")}
    earlier = mv.train(mv.Dataset(X[:180], price[:180], task="regression"), frames=1, **chosen)
    expected = r2_score(price[180:], earlier.networks[-1].predict(X[180:]))
    assert run.estimate.score == pytest.approx(expected, rel=1e-3)
    assert expected < 0
    assert "on the latest 60 rows" in line
    text = words_of(mv.Scene(run).figure())
    assert "train to predict price" in text  # The drawn network has seen the later rows.
    assert "from another training" in " ".join(text.split())


def xor_blobs():
    rng = np.random.default_rng(0)
    corners = rng.integers(2, size=(200, 2))
    return mv.Dataset(corners + 0.1 * rng.normal(size=(200, 2)), corners[:, 0] ^ corners[:, 1])


def test_a_fit_that_is_worse_than_its_folds_is_trained_again(caplog):
    from mlpviz.base.settings import TrainingSettings
    from mlpviz.run.estimate import Estimate
    from mlpviz.training.selection import unstuck_seed

    data = xor_blobs()
    scores = [mv.train(data, hidden=2, seed=s, frames=1).metrics["accuracy"][-1] for s in range(8)]
    stuck = next(seed for seed in range(4) if scores[seed] < 0.9)
    folds = Estimate(score=1.0, rows=200, beats_guessing=True, gain=1.0, training_score=1.0)
    with caplog.at_level(logging.INFO, "mlpviz"):
        seed = unstuck_seed(data, TrainingSettings(hidden=(2,), seed=stuck), folds)
    assert scores[seed] == 1
    assert f"From seed {stuck}, training got stuck at {scores[stuck]:.1%}" in caplog.text


def test_the_printed_score_is_never_far_above_what_the_drawn_network_gets():
    data = xor_blobs()
    runs = [mv.train(data, hidden=2, seed=s, cross_validate=True, frames=1) for s in range(8)]
    assert any(run.estimate and run.settings["seed"] != seed for seed, run in enumerate(runs))
    for run in runs:
        right = np.mean(run.networks[-1].predict(data.X) == data.y)
        assert run.estimate is None or run.estimate.score <= right + 0.04
        again = mv.train(data, hidden=2, seed=run.settings["seed"], frames=1)
        assert np.array_equal(again.networks[-1].weights[0], run.networks[-1].weights[0])


@pytest.mark.parametrize("is_regression", [False, True])
def test_a_column_that_gives_the_label_away_is_named(tmp_path, monkeypatch, is_regression):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    a, b, size = rng.normal(size=(3, 150)).round(3)
    label = size if is_regression else np.where(size > 0, "yes", "no")
    refund = size + 0.05 * b if is_regression else np.where(size > 0, rng.uniform(5, 50, 150), 0)
    write_table("t.csv", a=a, b=b, refund=refund.round(2), label=label)
    line = command("render t.csv -o a.png -o run.npz").stdout
    shown = words_of(mv.Scene(mv.load("run.npz")).figure())
    for text in (line, shown, command("info run.npz").stdout):
        assert "column refund alone scores about as well" in text


def test_no_column_is_named_where_two_are_needed():
    assert mv.train(xor_blobs(), frames=1).estimate.column == ""


def rare_fraud(rows, seed, learnable=True):
    rng = np.random.default_rng(seed)
    X, is_fraud = rng.normal(size=(rows, 3)), rng.random(rows) < 0.05
    X[:, :2] += is_fraud[:, None] * learnable
    return X, np.where(is_fraud, "fraud", "ok")


def test_a_rare_class_that_can_be_learned_is_found():
    run = mv.train(mv.Dataset(*rare_fraud(1000, 0)), frames=1)
    X, labels = rare_fraud(20_000, 1)
    said = np.array(run.data.classes)[run.networks[-1].predict(X)]
    assert min(np.mean(said[labels == name] == name) for name in ("fraud", "ok")) > 0.65
    assert run.settings["class_weight"] == "balanced"
    assert "learn to tell" in mv.Scene(run).alt or "learns to tell" in mv.Scene(run).alt
    assert "of every class" in words_of(mv.Scene(run).figure())


def test_a_rare_class_that_is_only_noise_is_not_claimed():
    run = mv.train(mv.Dataset(*rare_fraud(1000, 0, learnable=False)), frames=1)
    assert (run.verdict.kind, run.settings.get("class_weight")) == ("class never predicted", None)


def test_class_weights_can_be_turned_down():
    run = mv.train(mv.Dataset(*rare_fraud(1000, 0)), class_weight="none", frames=1)
    assert run.settings.get("class_weight") != "balanced"


def test_held_out_rows_of_a_rare_class_are_judged_as_training_rows_are():
    data = mv.datasets.load("rare")
    for run in (
        mv.train(data, class_weight="balanced", cross_validate=True, frames=1),
        mv.train(data.with_holdout(0.4), class_weight="balanced", frames=1),
    ):
        assert run.verdict.kind == "learned"
        assert "not new ones" not in mv.Scene(run).alt


def test_a_run_that_fails_on_its_test_rows_has_not_learned():
    x = np.linspace(0, 3, 60)[:, None]
    data = mv.Dataset(x, np.sin(x[:, 0]), test=(x + 3, np.sin(x[:, 0] + 9)), task="regression")
    run = mv.train(data, hidden=4, frames=1)
    assert run.metrics["r2"][-1] > 0.9 > 0 > run.metrics["test_r2"][-1]
    assert run.verdict.kind == "overfitted"
    assert "learn" not in words_of(mv.Scene(run).figure()) + mv.Scene(run).alt


def test_a_few_test_rows_prove_nothing_either_way():
    X = np.linspace(-1, 1, 40)[:, None]
    test = ([[-0.9], [-0.5], [-0.2], [0.2], [0.5], [0.9]], [0, 0, 1, 0, 1, 1])
    run = mv.train(mv.Dataset(X, (X[:, 0] > 0).astype(int), test=test), hidden=2, frames=1)
    shown = words_of(mv.Scene(run).figure())
    assert run.verdict.kind == "unproven"
    assert "may be luck" in shown
    assert "learn" not in shown
    assert "not new ones" not in shown


def test_one_neuron_is_said_to_be_enough(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 6))
    np.savez("line.npz", X=X, y=X.sum(axis=1) + rng.normal(size=300) > 0)
    assert "One neuron is enough" in command("train line.npz -o run.npz").stdout
    assert mv.load("run.npz").networks[-1].hidden == [1]


def test_an_outlier_among_the_targets_of_arrays_is_asked_about():
    x = np.linspace(0, 1, 100)[:, None]
    y = np.where(np.arange(100) == 12, 5000, x[:, 0])
    with pytest.raises(mv.MlpvizError, match=r"y\[12\] = 5000 .*keep_outliers=True to Dataset"):
        mv.train(mv.Dataset(x, y, task="regression"))
    kept = mv.train(mv.Dataset(x, y, task="regression", keep_outliers=True), hidden=2, epochs=1)
    assert kept.data.y[12] == 5000
