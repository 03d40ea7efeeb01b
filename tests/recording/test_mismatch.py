"""A misread model is not drawn, and is mended without training it again."""

import warnings
from functools import cache

import numpy as np
import pytest
import torch
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_diabetes, make_moons, make_regression
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    PowerTransformer,
    StandardScaler,
)
from torch import nn
from torch.nn import functional as F

import mlpviz as mv
from tests.drawing import blobs, words_of
from tests.recording import models

X, Y = make_moons(200, noise=0.2, random_state=0)
RAW = X * (20, 3) + (100, -5)
TARGETS = 500 + 80 * np.sin(2 * X[:, 0]) + 40 * X[:, 1]
SX, SY = StandardScaler().fit(RAW), StandardScaler().fit(TARGETS[:, None])
KINDS = pytest.mark.parametrize("activation", [nn.Tanh, nn.ELU], ids=["weights", "sampled"])


def trained(data, inputs, targets, loss, activation=nn.Tanh, outputs=1, wrap=None, **settings):
    """The run, and the model's own outputs for the rows."""
    model = models.sequential(12, activation(), outputs)
    model = wrap(model) if wrap else model
    optimizer = torch.optim.Adam(model.parameters(), 0.05)
    inputs, targets = models.tensor(inputs), torch.tensor(targets)
    rec = mv.Recorder(data, every=50, **settings)
    for epoch in range(201):
        rec(epoch, model, lr=0.05)
        optimizer.zero_grad()
        loss(model(inputs).squeeze(1), targets if outputs > 1 else targets.float()).backward()
        if epoch < 200:
            optimizer.step()
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        run = rec.run
    assert [str(w.message) for w in said] == ([run.mismatch] if run.mismatch else [])
    return run, model(inputs).squeeze(1).numpy(force=True)


def stopped(run, remedy, tmp_path):
    """The run after a trip through a file, where it still may not be drawn."""
    run.save(tmp_path / "run.npz")
    run = mv.load(tmp_path / "run.npz")
    with pytest.raises(mv.MlpvizError, match=rf"mlpviz.reread\(run, {remedy}\)"):
        mv.Scene(run.thinned(frames=2))
    return run


@KINDS
def test_a_linear_output_that_is_trained_towards_0_and_1(activation, tmp_path):
    run, own = trained(mv.Dataset(X, Y), X, Y, F.mse_loss, activation)
    run = mv.reread(stopped(run, 'output="probabilities"', tmp_path), output="probabilities")
    direct, _ = trained(mv.Dataset(X, Y), X, Y, F.mse_loss, activation, output="probabilities")
    for mended in (run, direct):
        assert (mended.snapshots[-1].network is not None) == (activation is nn.Tanh)
        assert_allclose(mended.networks[-1].predict_proba(X)[:, 1], own.clip(0, 1), atol=1e-5)
        assert mended.metrics["accuracy"][-1] == np.mean((own > 0.5) == Y) > 0.9
        assert list(mended.metrics["lr"]) == [0.05] * 5
        assert "learn" in words_of(mv.Scene(mended).figure())


@KINDS
@pytest.mark.parametrize(
    "scaler", [StandardScaler(), MinMaxScaler(), FunctionTransformer(np.log, np.exp)]
)
def test_scaled_targets(activation, scaler, tmp_path):
    data, scaled = mv.Dataset(X, TARGETS, task="regression"), scaler.fit_transform(TARGETS[:, None])
    run, own = trained(data, X, scaled[:, 0], F.mse_loss, activation)
    run = mv.reread(stopped(run, "target_scale=target_scaler", tmp_path), target_scale=scaler)
    direct, _ = trained(data, X, scaled[:, 0], F.mse_loss, activation, target_scale=scaler)
    for mended in (run, direct):
        wanted = scaler.inverse_transform(own[:, None])[:, 0]
        assert_allclose(mended.networks[-1].predict(X), wanted, rtol=1e-5)
        assert mended.metrics["r2"][-1] == pytest.approx(
            1 - np.mean((wanted - TARGETS) ** 2) / TARGETS.var(), abs=1e-4
        )


def test_targets_in_thousands():
    run, _ = trained(mv.Dataset(X, 9 * TARGETS, task="regression"), X, 0.009 * TARGETS, F.mse_loss)
    assert "on targets divided by 1,000. " in run.mismatch


def test_scaled_inputs_and_targets_together(tmp_path):
    data, scaled = mv.Dataset(RAW, TARGETS, task="regression"), SY.transform(TARGETS[:, None])[:, 0]
    run, own = trained(data, SX.transform(RAW), scaled, F.mse_loss)
    run = stopped(run, "scale=scaler, target_scale=target_scaler", tmp_path)
    run = mv.reread(run, scale=SX, target_scale=lambda y: (y - TARGETS.mean()) / TARGETS.std())
    assert_allclose(run.networks[-1].predict(RAW), own * TARGETS.std() + TARGETS.mean(), rtol=1e-5)


@pytest.mark.parametrize("scaler", [StandardScaler(), MinMaxScaler(), PowerTransformer()])
def test_a_forgotten_scaler(scaler, tmp_path):
    run, own = trained(mv.Dataset(RAW, Y), scaler.fit_transform(RAW), Y, F.cross_entropy, outputs=2)
    run = mv.reread(stopped(run, "scale=scaler", tmp_path), scale=scaler)
    assert_array_equal(run.networks[-1].predict(RAW), own.argmax(axis=1))
    assert run.metrics["accuracy"][-1] == np.mean(own.argmax(axis=1) == Y)


def test_samples_at_unscaled_rows_cannot_be_mended(tmp_path):
    run, _ = trained(mv.Dataset(RAW, Y), SX.transform(RAW), Y, F.cross_entropy, nn.ELU, outputs=2)
    with pytest.raises(mv.MlpvizError, match=r"Scene\(model, data=data, scale=scaler\)"):
        mv.Scene(run)
    with pytest.raises(mv.MlpvizError, match="sampled at unscaled rows"):
        mv.reread(run, scale=SX)


@KINDS
def test_classes_in_another_order(activation, tmp_path):
    (rows, y), names = blobs(3), np.array(["robin", "wren", "finch"])
    run, own = trained(mv.Dataset(rows, names[y]), rows, y, F.cross_entropy, activation, outputs=3)
    run = mv.reread(stopped(run, r"classes=\['robin', 'wren', 'finch'\]", tmp_path), classes=names)
    found = np.array(run.data.classes)[run.networks[-1].predict(rows)]
    assert_array_equal(found, names[own.argmax(axis=1)])


@pytest.mark.parametrize(
    ("cut", "remedy"), [(0.5, 'output="probabilities"'), (0.9, "model.predict")]
)
def test_a_modules_own_predict_is_the_judge(cut, remedy):
    def wrap(model):
        model.predict = lambda x: (model.eval()(x) > cut).long()
        return model

    run, _ = trained(mv.Dataset(X, Y), X, Y, F.mse_loss, wrap=wrap)
    assert "own predict differs" in run.mismatch and remedy in run.mismatch


def test_a_run_can_be_taken_as_it_is():
    run, _ = trained(mv.Dataset(X, Y), X, Y, F.mse_loss)
    assert mv.Scene(mv.reread(run)).result() == run.score_text()


def test_a_sampled_run_of_many_rows_keeps_those_that_it_has_outputs_for(caplog):
    x = np.linspace(0, 1, 5000)[:, None]
    rec = mv.Recorder(mv.Dataset(x, 100 + 30 * x[:, 0], task="regression").with_holdout(0.2))
    rec(1, lambda rows: rows[:, 0])
    with pytest.warns(UserWarning, match="misread"):
        run = mv.reread(rec.run, target_scale=lambda y: (y - 100) / 30)
    assert len(run.data) + len(run.data.test) == 2000 and "keeps only those" in caplog.text
    assert run.metrics["r2"][-1] == pytest.approx(1) == run.metrics["test_r2"][-1]


@cache
def honest(name):
    return mv.datasets.load(name)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["moons", "blobs", "iris", "wave"])
@pytest.mark.parametrize(("gain", "shift"), [(1, 0), (1e-3, 0), (300, 0), (1, 50)])
@pytest.mark.parametrize("epochs", [1, 40])
def test_a_run_that_is_only_poor_is_drawn(name, gain, shift, epochs):
    data = honest(name)
    data = mv.Dataset(data.X * gain + shift, data.y, task=None if data.classes else "regression")
    run = mv.train(data, hidden=[6], scale=False, epochs=epochs, frames=6, lr=0.01, quiet=True)
    rec = mv.Recorder(data, every=0.001)
    for epoch, network in zip(run.epochs, run.networks, strict=True):
        rec(epoch, network)
    assert not rec.run.mismatch


LINE = make_regression(200, 2, noise=10, random_state=1)
TABLES = {
    "line": LINE,
    "centred line": (LINE[0] - LINE[0].mean(axis=0), LINE[1] - LINE[1].mean()),
    "diabetes": tuple(part[:200] for part in load_diabetes(return_X_y=True)),
}


def slow_mlp(epochs, activation="tanh"):
    about = {"activation": activation, "learning_rate_init": 0.01, "random_state": 0}
    return MLPRegressor(hidden_layer_sizes=[32], max_iter=epochs, **about)


@pytest.mark.filterwarnings("error::UserWarning", "ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_an_undertrained_regression_is_drawn_with_its_own_score(name, activation):
    (rows, y), model = TABLES[name], slow_mlp(1, activation)
    rec = mv.Recorder(mv.Dataset(rows, y, task="regression"), every=1)
    for epoch in range(41):
        model.partial_fit(rows, y)
        rec(epoch, lambda X: model.predict(X))  # A function tells nothing of its own loss.
        if epoch and epoch % 5 == 0:
            assert not rec.run.mismatch
    assert rec.run.metrics["r2"][-1] == pytest.approx(model.score(rows, y))
    assert model.score(rows, y) < 0.3


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_models_own_loss_tells_an_undertrained_one_from_a_misread_one():
    rows, y = TABLES["centred line"]
    early = slow_mlp(38).fit(rows, y)
    # By luck, ten times its outputs fit as well as any multiple does.
    assert np.polyfit(10 * early.predict(rows), y, 1)[0] == pytest.approx(1, abs=0.1)
    scene = mv.Scene(early, data=mv.Dataset(rows, y, task="regression"))
    assert f"{early.score(rows, y):.3f}" in scene.result()
    assert not mv.record_fit(slow_mlp(38), rows, y, frames=2).mismatch
    with pytest.raises(mv.MlpvizError, match="on targets divided by 10"):
        mv.plot(slow_mlp(200).fit(rows, y / 10), rows, y, ax=Figure().subplots())


def test_rereading_keeps_derived_inputs():
    run = mv.train(mv.Dataset(X, Y), hidden=[3], inputs="x1,x2,x1*x2", epochs=5, frames=3)
    expected = run.networks[-1].predict_proba(X)
    assert_allclose(mv.reread(run).networks[-1].predict_proba(X), expected)
    assert_allclose(
        mv.reread(run, classes=[1, 0]).snapshots[-1].outputs(X), 1 - expected, atol=1e-6
    )


def test_a_reading_that_cannot_be_made_is_refused_and_not_ignored():
    run = mv.train(mv.Dataset(X, Y), hidden=[3], epochs=1)
    with pytest.raises(mv.MlpvizError, match="Record it again"):
        mv.reread(run, output="log-probabilities")


def test_a_misread_run_has_no_trace():
    run = mv.train(mv.Dataset(X, Y), hidden=[3], epochs=1)
    run.mismatch = "This model seems to be misread."
    with pytest.raises(mv.MlpvizError, match="misread"):
        mv.trace(run)
