import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    PolynomialFeatures,
    PowerTransformer,
    StandardScaler,
)
from sklearn.svm import SVC

import mlpviz as mv
from mlpviz.run.snapshot import SampledSnapshot
from tests.recording import models
from tests.recording.models import assert_close

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
DATA = models.blobs(3)
X, y = DATA.X, DATA.y
NEWER = pytest.mark.skipif(
    "loss" not in MLPRegressor().get_params(), reason="needs scikit-learn 1.7"
)


def mlp(kind=MLPClassifier, **settings):
    usual = {"max_iter": 9, "batch_size": 30, "learning_rate_init": 0.02, "random_state": 0}
    return kind(hidden_layer_sizes=(5, 4), **usual | settings)


@pytest.mark.parametrize("solver", ["adam", "sgd", "lbfgs"])
@pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
def test_each_snapshot_is_the_model_that_a_shorter_fit_gives(kind, solver):
    model, minimize = mlp(kind, solver=solver, activation="tanh"), scipy.optimize.minimize
    plain = clone(model).fit(X, y)
    run = mv.record_fit(model, X, y, every=4)
    assert run.epochs == [0, 4, 8, 9]
    for epoch, network in zip(run.epochs[1:], run.networks[1:], strict=True):
        shorter = clone(model).set_params(max_iter=epoch).fit(X, y)
        assert all(map(np.array_equal, network.weights, shorter.coefs_))
    wanted = model.predict_proba(X) if kind is MLPClassifier else model.predict(X)[:, None]
    assert_close(run.networks[-1].outputs(X), wanted)
    assert vars(model).keys() == vars(plain).keys()
    assert all(map(np.array_equal, pickle.loads(pickle.dumps(model)).coefs_, plain.coefs_))
    assert (run.stopped, scipy.optimize.minimize) == ("", minimize)


@pytest.mark.parametrize(
    ("steps", "kind"),
    [
        ([StandardScaler()], mv.Network),
        ([MinMaxScaler(), "passthrough", PCA(2)], mv.Network),
        ([make_column_transformer((StandardScaler(), ["c", "a"]))], mv.Network),
        ([StandardScaler().set_output(transform="pandas")], mv.Network),
        ([], mv.Network),
        ([MinMaxScaler(clip=True)], SampledSnapshot),
        ([StandardScaler(), PolynomialFeatures(2)], SampledSnapshot),
        ([FunctionTransformer(np.log)], SampledSnapshot),
        ([PowerTransformer("box-cox")], SampledSnapshot),
    ],
)
@pytest.mark.filterwarnings("error::UserWarning")
def test_pipelines_over_data_frames_stay_in_the_users_units(steps, kind):
    frame = pd.DataFrame((X - X.min(axis=0) + 0.01) * [1, 10, 0.1], columns=["a", "b", "c"])
    labels = pd.Series(np.array(["cat", "dog", "eel"])[y], name="pet")
    pipeline = make_pipeline(*steps, mlp())
    run = mv.record_fit(pipeline, frame, labels, every=5, test=(frame[:9], labels[:9]))
    assert isinstance(run.networks[-1], kind)
    assert (run.data.feature_names, run.data.label_name) == (["a", "b", "c"], "pet")
    assert_close(run.networks[-1].predict_proba(frame), pipeline.predict_proba(frame))
    assert run.metrics.at(9)["test_accuracy"] == pipeline.score(frame[:9], labels[:9])


def test_a_scaler_becomes_the_input_map():
    pipeline = make_pipeline(StandardScaler(), make_pipeline(mlp()))
    network = mv.record_fit(pipeline, X, y).networks[-1]
    assert np.array_equal(network.weights[0], pipeline[-1][-1].coefs_[0])
    assert_close(network.input_map.center, pipeline[0].mean_, 1e-12)
    assert_close(network.input_map.scale, pipeline[0].scale_, 1e-12)


@pytest.mark.parametrize("names", [["2", "10", "10"], ["2", "10", "9"]])
@pytest.mark.parametrize("step", [StandardScaler(), PolynomialFeatures(2)])
def test_columns_follow_the_datas_order_of_classes(names, step):
    labels, pipeline = np.array(names)[y], make_pipeline(step, mlp())
    run = mv.record_fit(pipeline, X, labels, every=9)
    assert run.data.classes == sorted(set(names), key=int) != pipeline.classes_.tolist()
    assert isinstance(run.networks[-1], mv.Network) == isinstance(step, StandardScaler)
    predicted = np.array(run.data.classes)[run.networks[-1].predict(X)]
    assert predicted.tolist() == pipeline.predict(X).tolist()


@pytest.mark.parametrize("every", [1, 0.5, 100])
def test_after_early_stopping_the_last_snapshot_is_the_fitted_model(every):
    model = mlp(early_stopping=True, n_iter_no_change=3, max_iter=99, validation_fraction=0.25)
    run = mv.record_fit(model, X, y, every=every)
    assert run.settings["best_epoch"] < run.epochs[-1] == model.n_iter_ < 99
    assert all(map(np.array_equal, run.networks[-1].weights, model.coefs_))
    assert run.stopped == ""


def test_fractional_epochs_come_when_asked_for():
    assert mv.record_fit(mlp(max_iter=2), X, y).epochs == [0, 1, 2]
    thirds = pytest.approx(np.arange(7) / 3)
    assert mv.record_fit(mlp(max_iter=2), X, y, every=1 / 3).epochs == thirds
    assert mv.record_fit(mlp(max_iter=2), X, y, frames=7).epochs == thirds


@NEWER
def test_fit_parameters_and_a_warm_start_reach_the_real_fit():
    model, plain = mlp(warm_start=True).fit(X, y), mlp(warm_start=True).fit(X, y)
    start, weights = model.predict_proba(X), np.linspace(0.1, 2, len(X))
    run = mv.record_fit(model, X, y, sample_weight=weights)
    assert_close(run.networks[0].predict_proba(X), start)
    assert np.array_equal(model.coefs_[0], plain.fit(X, y, sample_weight=weights).coefs_[0])


@NEWER
def test_poisson_regression_is_sampled():
    model = mlp(MLPRegressor, loss="poisson")
    assert_close(mv.record_fit(model, X, y, every=9).networks[-1].predict(X), model.predict(X))


@pytest.mark.parametrize("solver", ["adam", "lbfgs"])
def test_ctrl_c_gives_the_run_so_far(solver, monkeypatch):
    real, calls = MLPClassifier._backprop, iter(range(7))

    def interrupted(self, *args):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return real(self, *args)

    monkeypatch.setattr(MLPClassifier, "_backprop", interrupted)
    model = mlp(solver=solver)
    with pytest.warns(UserWarning, match="interrupted"):
        run = mv.record_fit(model, X, y, every=1)
    assert run.stopped == "interrupted"
    assert run.epochs[-1] == 7 / 3 if solver == "adam" else 0 < run.epochs[-1] < 7
    assert_close(run.networks[-1].outputs(X), pickle.loads(pickle.dumps(model)).predict_proba(X))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_fit_that_blows_up_names_the_epoch_and_keeps_the_run():
    model = mlp(MLPRegressor, solver="sgd", learning_rate_init=1e6, activation="identity")
    with pytest.raises(mv.MlpvizError, match=r"At epoch \d.* Lower the learning rate") as error:
        mv.record_fit(model, X, y)
    assert error.value.run.epochs[0] == 0
    pickle.dumps(model)


def test_mistakes_get_a_remedy(monkeypatch):
    with pytest.raises(mv.MlpvizError, match=r"got SVC.*your own loop"):
        mv.record_fit(make_pipeline(StandardScaler(), SVC()), X, y)
    with pytest.raises(mv.MlpvizError, match=r"no weights yet.*record_fit"):
        mv.Recorder(DATA)(0, mlp())
    with pytest.raises(mv.MlpvizError, match="task='regression'"):
        mv.Recorder(DATA)(0, mlp(MLPRegressor).fit(X, y))
    with pytest.raises(mv.MlpvizError, match="knows the classes 5, 6, 7"):
        mv.Recorder(DATA)(0, mlp().fit(X, y + 5))
    monkeypatch.delattr(MLPClassifier.__mro__[2], "_unpack")
    with pytest.raises(mv.MlpvizError, match=r"cannot watch scikit-learn.*partial_fit"):
        mv.record_fit(mlp(), X, y)


@pytest.mark.parametrize("activation", ["relu", "logistic"])
@pytest.mark.parametrize("seed", range(3))
def test_lbfgs_is_followed_however_scikit_learn_reaches_scipy(monkeypatch, activation, seed):
    steps, minimize = [], scipy.optimize.minimize

    def counted(*arguments, **options):
        return minimize(*arguments, **options, callback=lambda x: steps.append(x[0]))

    # Here scikit-learn holds its own reference to the function, as after `from ... import`.
    own = SimpleNamespace(optimize=SimpleNamespace(minimize=counted))
    monkeypatch.setattr("sklearn.neural_network._multilayer_perceptron.scipy", own)
    model = mlp(solver="lbfgs", activation=activation, max_iter=150, random_state=seed)
    run = mv.record_fit(model, X, y, every=1)
    assert [network.weights[0][0, 0] for network in run.networks[1:]] == steps


def test_a_fit_that_bypasses_the_hooks_is_an_error(monkeypatch):
    fit = MLPClassifier.fit
    monkeypatch.setattr(
        MLPClassifier, "fit", lambda self, X, y: vars(self).update(vars(fit(clone(self), X, y)))
    )
    with pytest.raises(mv.MlpvizError, match="cannot watch scikit-learn"):
        mv.record_fit(mlp(), X, y)


def test_a_fit_on_one_hot_labels_is_recorded():
    model = mlp()
    run = mv.record_fit(model, X, np.eye(3)[y])
    assert run.networks[-1].predict(X).tolist() == model.predict_proba(X).argmax(axis=1).tolist()
