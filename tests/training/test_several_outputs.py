"""A regression with several targets, held to PyTorch and to scikit-learn's R²."""

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics import mean_squared_error, r2_score
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler

import mlpviz as mv

X = np.random.default_rng(0).uniform(-2, 2, (120, 2))
Y = np.column_stack([X[:, 0] * X[:, 1], 500 + 100 * np.sin(X[:, 0]), X[:, 1] ** 2 / 50])
STANDARD = (Y - Y.mean(axis=0)) / Y.std(axis=0)


def in_torch(network):
    weights = [torch.tensor(own, requires_grad=True) for own in (*network.weights, *network.biases)]
    first, second, first_bias, second_bias = weights
    return weights, lambda rows: torch.tanh(rows @ first + first_bias) @ second + second_bias


@pytest.mark.parametrize("outputs", [2, 3])
def test_the_gradients_are_those_of_pytorch(outputs):
    targets = Y[:, :outputs]
    network = mv.train(mv.Dataset(X, targets), hidden=[4], epochs=3).networks[-1].unscaled()
    weights, model = in_torch(network)
    torch.nn.functional.mse_loss(model(torch.tensor(X)), torch.tensor(targets)).backward()
    found = network.gradients(X, targets)
    for own, theirs in zip((*found.weights, *found.biases), weights, strict=True):
        np.testing.assert_allclose(own, theirs.grad, rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize("width", [4, 200], ids=["row by row", "matrix products"])
def test_training_follows_pytorch_on_targets_that_are_each_standardised(width):
    data = mv.Dataset(X, Y, task="regression")
    run = mv.train(data, hidden=[width], optimizer="sgd", lr=0.01, epochs=5)
    weights, model = in_torch(run.objective.as_trained(run.networks[0]))
    rows, stepper = torch.tensor(run.networks[0].input_map(X)), torch.optim.SGD(weights, lr=0.01)
    for _ in range(5):
        stepper.zero_grad()
        torch.nn.functional.mse_loss(model(rows), torch.tensor(STANDARD)).backward()
        stepper.step()
    wanted = model(rows).detach().numpy() * Y.std(axis=0) + Y.mean(axis=0)
    np.testing.assert_allclose(run.networks[-1].predict(X), wanted, rtol=1e-8, atol=1e-10)


def test_the_score_is_the_mean_r2_and_says_so():
    data = mv.Dataset(X, Y, task="regression").with_holdout(0.25)
    run = mv.train(data, hidden=[8], epochs=400, cross_validate=True)
    predicted = run.networks[-1].predict(data.test.X)
    assert run.metrics["test_r2"][-1] == pytest.approx(r2_score(data.test.y, predicted))
    assert run.metrics["test_loss"][-1] == pytest.approx(mean_squared_error(data.test.y, predicted))
    assert "test mean R²" in run.score_text()
    assert run.verdict.kind == "learned"
    assert 0.8 < run.estimate.score < 1


def test_run_files_and_weights_files_keep_the_outputs(tmp_path):
    frame = pd.DataFrame({"u": X[:, 0], "v": X[:, 1], "a": Y[:, 0]})
    frame["price"] = [f"${value:.2f}" for value in Y[:, 1]]
    run = mv.train(mv.read_table(frame, label="a,price", holdout=0.2), hidden=[3], epochs=5)
    run.save(tmp_path / "run.npz")
    run.networks[-1].save(tmp_path / "weights.json")
    again = mv.load(tmp_path / "run.npz")
    assert again.data.target_names == ["a", "price"]
    assert [form.prefix for form in again.data.target_formats] == ["", "$"]
    np.testing.assert_array_equal(again.data.test.y, run.data.test.y)
    for network in (again.networks[-1], mv.Network.load(tmp_path / "weights.json")):
        np.testing.assert_allclose(network.predict(X), run.networks[-1].predict(X))


@pytest.mark.parametrize("is_chain", [True, False])
def test_a_recorded_model_gives_its_own_predictions(is_chain):
    torch.manual_seed(0)
    middle = torch.nn.Tanh() if is_chain else torch.nn.LayerNorm(5)
    model = torch.nn.Sequential(torch.nn.Linear(2, 5), middle, torch.nn.Linear(5, 3))
    scaler, rows = StandardScaler().fit(Y), torch.tensor(X).float()
    recorder = mv.Recorder(mv.Dataset(X, Y, task="regression"), every=1, target_scale=scaler)
    recorder(0, model)
    run = recorder.run
    wanted = scaler.inverse_transform(model(rows).detach().numpy().astype(float))
    np.testing.assert_allclose(run.networks[-1].predict(X), wanted, rtol=1e-4, atol=1e-5)
    assert (run.snapshots[-1].network is not None) == is_chain
    assert not run.objective.is_rescaled


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_record_fit_ends_with_the_fitted_model():
    inner = MLPRegressor(hidden_layer_sizes=[5], max_iter=5, random_state=0)
    model = TransformedTargetRegressor(inner, transformer=StandardScaler())
    run = mv.record_fit(model, X, Y)
    np.testing.assert_allclose(run.networks[-1].predict(X), model.predict(X))
    assert run.metrics["r2"][-1] == pytest.approx(model.score(X, Y))


def test_a_model_of_standardised_targets_is_noticed():
    run = mv.train(mv.Dataset(X, STANDARD), hidden=[8], epochs=400)
    with pytest.raises(mv.MlpvizError, match=r"mean R².*target_scale"):
        mv.Scene(run.networks[-1].predict, data=mv.Dataset(X, Y))


TABLE = pd.DataFrame({"u": X[:, 0], "a": Y[:, 0], "mass, kg": Y[:, 1], "kind": ["p", "q"] * 60})


@pytest.mark.parametrize(
    ("label", "names"),
    [
        ("mass, kg", ["mass, kg"]),
        ("a,mass, kg", ["a", "mass, kg"]),
        (["mass, kg", "a"], ["mass, kg", "a"]),
        ("3, 2", ["mass, kg", "a"]),
    ],
)
def test_a_comma_parts_labels_unless_it_is_in_a_heading(label, names):
    data = mv.read_table(TABLE, label=label, test=TABLE[TABLE.columns[::-1]])
    assert data.target_names == names
    assert not set(names) & set(data.feature_names)
    for part in data.parts:
        np.testing.assert_allclose(part.y, TABLE[names].to_numpy().squeeze())


def test_a_row_that_lacks_one_target_is_dropped():
    data = mv.read_table(TABLE.assign(a=TABLE["a"].mask(TABLE.index == 3)), label="mass, kg,a")
    np.testing.assert_allclose(data.y, np.delete(Y[:, [1, 0]], 3, axis=0))


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: mv.read_table(TABLE, label="a,kind"), "'kind' holds categories"),
        (lambda: mv.read_table(TABLE, label="a,a"), "'a' twice"),
        (lambda: mv.read_table(TABLE, label="u,a", task="classification"), "make a regression"),
        (lambda: mv.Dataset(X, TABLE[["a", "kind"]], task="regression"), "'kind' starts p, q"),
        (lambda: mv.Dataset(X, Y > 0), "To predict a number for each column"),
        (lambda: mv.Dataset(X, Y, test=(X, Y[:, :2])), "Expected 3 targets"),
        (lambda: mv.Dataset(X, Y, label_name=["a", "b"]), "2 names for 3 targets"),
    ],
)
def test_bad_targets_are_refused(make, said):
    with pytest.raises(mv.MlpvizError, match=said):
        make()
