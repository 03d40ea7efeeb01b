"""A film must show what the model itself answers, or stop with the remedy."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import mlpviz as mv
from tests.drawing import axes_of, blobs
from tests.passengers import passengers

FRAME = passengers(gaps=False)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def recorded(model, X, y):
    recorder = mv.Recorder(mv.Dataset(X, y))
    recorder(1, model)
    return recorder.run


def pipeline(coded):
    columns = (OneHotEncoder(handle_unknown="ignore"), [coded]), (StandardScaler(), ["age"])
    mlp = MLPClassifier([6], learning_rate_init=0.05, max_iter=40, random_state=0)
    return make_pipeline(make_column_transformer(*columns), mlp)


@pytest.mark.parametrize("labels", [[1, 2], [1.0, 2.0], [0, 1, 2], ["ash", "elm", "oak"]])
def test_a_function_may_return_labels(labels):
    X, y = blobs(len(labels))
    y = np.array(labels)[y]
    model = LogisticRegression().fit(X, y)
    for function in (model.predict, lambda rows: model.predict(rows)):
        run = recorded(function, X, y)
        assert_array_equal(np.array(labels)[run.networks[-1].predict(X)], model.predict(X))


def test_a_tie_goes_where_the_model_sends_it():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
    model = Perceptron().fit(X, y)
    model.coef_, model.intercept_ = np.array([[1.0, 1.0]]), np.array([-1.0])
    run = recorded(model, X, y)
    assert run.metrics["accuracy"][-1] == model.score(X, y) == 1
    assert run.verdict.kind == "learned"


@pytest.mark.parametrize(
    "model", [FixedThresholdClassifier(LogisticRegression(C=0.01), threshold=0.6), SVC()]
)
def test_a_models_own_predict_decides(model):
    X, y = FRAME[["age", "fare"]].to_numpy(), FRAME.saved.to_numpy()
    run = recorded(model.fit(X, y), X, y)
    assert_array_equal(run.networks[-1].predict(X), model.predict(X))


@pytest.mark.parametrize("classes", [3, 4])
@pytest.mark.parametrize(
    "fitted",
    [
        lambda svc, X, y: svc.fit(X, y),
        lambda svc, X, y: svc.fit(X, y).decision_function,
        lambda svc, X, y: make_pipeline(StandardScaler(), svc).fit(X, y),
        lambda svc, X, y: GridSearchCV(SVC(), {"decision_function_shape": ["ovo"]}).fit(X, y),
    ],
)
def test_scores_for_pairs_of_classes_are_not_taken_for_the_classes(classes, fitted):
    X, y = blobs(classes)
    model = fitted(SVC(decision_function_shape="ovo"), X, y)
    snapshot = recorded(model, X, y).snapshots[-1]
    grid = snapshot.fixed_plane.grid(snapshot.grid_outputs.shape[:2])
    wanted = np.eye(classes)[getattr(model, "__self__", model).predict(grid)]
    assert_allclose(snapshot.grid_outputs.reshape(-1, classes), wanted, atol=1e-6)


def test_a_model_that_answers_at_random_is_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(mv.MlpvizError, match="same rows differently each time"):
        recorded(lambda X: X[:, 0] * (rng.random(len(X)) > 0.3), *blobs(2))


def test_a_pipeline_gets_its_text_columns_as_text():
    X, model = FRAME[["sex", "age"]], pipeline("sex")
    run = mv.record_fit(model, X, FRAME.saved, every=20)
    assert_allclose(run.networks[-1].predict_proba(run.data.X), model.predict_proba(X), atol=1e-5)
    ax = axes_of(mv.Scene(run).figure())["decision"]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["female", "male"]


def test_a_model_that_knows_only_exact_codes_is_refused():
    X = FRAME[["age"]].assign(zone=FRAME.index % 3)
    with pytest.raises(mv.MlpvizError, match="Make such columns categories"):
        mv.record_fit(pipeline("zone"), X, FRAME.saved)
    model, X = pipeline("zone"), X.assign(zone=X.zone.astype("category"))
    assert mv.record_fit(model, X, FRAME.saved, every=20).metrics["accuracy"][-1] == model.score(
        X, FRAME.saved
    )


@pytest.mark.parametrize("kind", [str, "category", bool, lambda zone: str(zone > 0)])
def test_codes_reach_the_model_as_the_frame_holds_them(kind):
    zones = FRAME.index.to_series() % 3
    X = FRAME[["age"]].assign(
        zone=zones.astype(kind) if kind in (str, "category", bool) else zones.map(kind)
    )
    model = pipeline("zone").fit(X, zones > 0)
    run = recorded(model, X, zones > 0)
    assert_allclose(run.networks[-1].predict_proba(run.data.X), model.predict_proba(X), atol=1e-9)


def test_many_numbers_as_text_are_refused():
    X = FRAME[["age"]].assign(zone=(FRAME.index % 40).astype(str))
    with pytest.raises(mv.MlpvizError, match="'zone' holds numbers as text"):
        mv.record_fit(pipeline("zone"), X, FRAME.saved)


@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: lambda rows: model(rows)])
def test_of_two_outputs_the_first_takes_a_tie_as_with_argmax(wrap):
    (X, y), model = blobs(2), torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.ReLU())
    model[0].weight.data, model[0].bias.data = torch.tensor([[9.0, 0], [0, 0]]), -torch.ones(2)
    run = recorded(wrap(model), X, y)
    assert run.metrics["accuracy"][-1] == 0.5 and not run.networks[-1].predict(X).any()


def test_a_traced_module_keeps_its_weights():
    layers = torch.nn.Linear(2, 3), torch.nn.Tanh(), torch.nn.Linear(3, 1)
    run = recorded(torch.fx.symbolic_trace(torch.nn.Sequential(*layers)), *blobs(2))
    assert_allclose(run.networks[-1].weights[0], layers[0].weight.detach().T)


def test_a_model_whose_answer_depends_on_the_batch_is_refused():
    with pytest.raises(mv.MlpvizError, match="other rows of its batch"):
        recorded(lambda X: (X[:, 0] - X[:, 0].mean()) / X[:, 0].std(), *blobs(2))


def test_a_threshold_that_no_row_comes_near_is_drawn_where_predict_has_it():
    X, y = np.array([[-3.0, 0], [-2.9, 1], [2.9, 0], [3, 1]]), [0, 0, 1, 1]
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.8).fit(X, y)
    snapshot = recorded(model, X, y).snapshots[-1]
    grid = snapshot.fixed_plane.grid(snapshot.grid_outputs.shape[:2])
    assert_array_equal(snapshot.grid_outputs.argmax(axis=2).ravel(), model.predict(grid))


def test_a_function_that_wants_float32_gets_it():
    layer, (X, y) = torch.nn.Linear(2, 2), blobs(2)
    run = recorded(lambda rows: layer(torch.from_numpy(rows)), X, y)
    wanted = layer(torch.tensor(X).float()).softmax(1).detach()
    assert_allclose(run.networks[-1].predict_proba(X), wanted, atol=1e-6)


class RoundingLinear(torch.nn.Linear):
    """Its inputs keep 10 bits, as in TF32, where no tracer can see it."""

    def forward(self, x):
        x.data = (x.data.view(torch.int32) + 0x1000 & ~0x1FFF).view(torch.float32)
        return super().forward(x)


def test_products_that_are_rounded_to_10_bits_keep_their_weights():
    torch.manual_seed(0)
    layers = [torch.nn.Linear(2, 16), torch.nn.Tanh(), RoundingLinear(16, 2)]
    layers[2].weight.data *= 10
    model, (X, y) = torch.nn.Sequential(*layers), blobs(2)
    network = recorded(model, X, y).require_weights("")[-1]
    errors = np.abs(
        network.predict_proba(X) - model(torch.tensor(X).float()).softmax(1).numpy(force=True)
    )
    assert 2e-5 < errors.max() < 2e-3


def test_a_true_difference_as_small_as_that_rounding_is_not_taken_for_it():
    model = torch.nn.Sequential(torch.nn.Linear(2, 16), torch.nn.Tanh(), torch.nn.Linear(16, 2))
    model[1].register_forward_hook(lambda _, z, a: setattr(a, "data", a.data * 1.001))
    assert recorded(model, *blobs(2)).snapshots[-1].network is None


def test_labels_that_do_not_suit_a_fitted_model_get_a_message():
    X, y = np.arange(12.0).reshape(6, 2), np.array([0, 1] * 3)
    names = np.array(["cat", "dog"], dtype=object)[y]
    model = KNeighborsClassifier(1).fit(X, names)
    names[3] = None
    with pytest.raises(mv.MlpvizError, match="label of row 4 is missing"):
        mv.plot(model, X, names)
    with pytest.raises(mv.MlpvizError, match="model"):
        mv.plot(KNeighborsClassifier(1).fit(X, np.eye(2)[y]), X, np.eye(2)[y])
