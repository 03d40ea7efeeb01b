"""Pipelines with text columns, imputers and target transformers, against their own answers."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import mlpviz as mv
from tests.drawing import blobs, words_of
from tests.passengers import passengers

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
FRAME = passengers()
X = FRAME[["sex", "age", "fare"]].assign(
    deck=np.array(["A", "B", "C", np.nan, "B"], object)[FRAME.index % 5]
)
SETTINGS = {"learning_rate_init": 0.05, "max_iter": 20, "random_state": 0}


def pipeline(numbers, words):
    words, numbers = make_pipeline(words, OneHotEncoder()), make_pipeline(numbers, StandardScaler())
    columns = make_column_transformer((words, ["sex", "deck"]), (numbers, ["age", "fare"]))
    return make_pipeline(columns, MLPClassifier([5], **SETTINGS))


@pytest.mark.parametrize(
    ("numbers", "words", "has_weights"),
    [
        (SimpleImputer(), SimpleImputer(strategy="most_frequent"), True),
        (
            SimpleImputer(strategy="constant"),
            SimpleImputer(strategy="constant", fill_value="C"),
            True,
        ),
        (SimpleImputer(add_indicator=True), SimpleImputer(strategy="most_frequent"), False),
        (KNNImputer(), SimpleImputer(strategy="constant"), False),
    ],
)
def test_gaps_are_filled_as_the_pipeline_fills_them(numbers, words, has_weights, tmp_path):
    model, y = pipeline(numbers, words), FRAME.saved
    run = mv.record_fit(model, X[:-60], y[:-60], every=20, test=(X[-60:], y[-60:]))
    run.save(tmp_path / "run.npz")
    for found in (run, mv.load(tmp_path / "run.npz")):
        view = mv.Scene(found)._composition.views[0]
        assert (view.final.network is not None) == has_weights
        assert_allclose(view.frame(-1).outputs, model.predict_proba(X), atol=1e-5)
        assert found.metrics["accuracy"][-1] == model.score(X[:-60], y[:-60])
        assert found.metrics["test_accuracy"][-1] == model.score(X[-60:], y[-60:])
    if has_weights:
        assert_allclose(run.networks[-1].predict_proba(X), model.predict_proba(X), atol=1e-9)
        assert "deck = C" in words_of(mv.Scene(run, panels=["diagram"]).figure())


@pytest.mark.parametrize("step", ["expression", "encoder", "ignoring encoder"])
def test_a_pipeline_that_is_fitted_on_polars_gets_polars(step):
    """pandas is imported here too."""
    deck = [cell if isinstance(cell, str) else None for cell in X.deck]
    frame = pl.DataFrame({"age": X.age.to_numpy(), "deck": deck}, nan_to_null=True)
    if step == "expression":
        first = FunctionTransformer(
            lambda rows: rows.select(pl.col("age").fill_null(30) / 20, pl.col("deck").is_null())
        )
    else:
        words = OneHotEncoder(handle_unknown="error" if step == "encoder" else "ignore")
        numbers = make_pipeline(SimpleImputer(), StandardScaler())
        first = make_column_transformer((words, ["deck"]), (numbers, ["age"]))
    model, y = make_pipeline(first, MLPClassifier([5], **SETTINGS)), FRAME.saved.to_numpy()
    run = mv.record_fit(model, frame, y, every=20)
    outputs = mv.Scene(run)._composition.views[0].frame(-1).outputs
    assert_allclose(outputs, model.predict_proba(frame), atol=1e-5)


def test_an_array_may_have_gaps():
    rows, y = blobs(2)
    rows[::7, 1] = np.nan
    model = make_pipeline(SimpleImputer(), MLPClassifier([4], **SETTINGS))
    run = mv.record_fit(model, rows, y)
    assert_allclose(run.networks[-1].predict_proba(run.data.X), model.predict_proba(rows))


def test_a_column_transformer_as_the_scale_of_another_framework():
    model = pipeline(SimpleImputer(), SimpleImputer(strategy="most_frequent")).fit(X, FRAME.saved)
    net = mv.Network(model[-1].coefs_, model[-1].intercepts_, ["relu", "sigmoid"])
    rec = mv.Recorder(mv.Dataset(X, FRAME.saved), scale=model[0])
    rec(1, net)
    assert_allclose(rec.run.networks[-1].predict_proba(rec.run.data.X), model.predict_proba(X))


@pytest.mark.parametrize("is_outermost", [True, False])
@pytest.mark.parametrize("transformer", [StandardScaler(), FunctionTransformer(np.log, np.exp)])
def test_targets_are_shown_in_their_own_units(transformer, is_outermost):
    rows = blobs(2)[0]
    y, mlp = (
        300 + 50 * rows[:, 0] * rows[:, 1] / 3,
        MLPRegressor(hidden_layer_sizes=[6], **SETTINGS),
    )
    if is_outermost:
        model = TransformedTargetRegressor(
            make_pipeline(StandardScaler(), mlp), transformer=transformer
        )
    else:
        model = make_pipeline(
            StandardScaler(), TransformedTargetRegressor(mlp, transformer=transformer)
        )
    plain = clone(model).fit(rows, y)
    for _ in range(2):
        run = mv.record_fit(model, rows, y, every=10)
        assert run.epochs == [0, 10, 20] and not run.mismatch
        assert_array_equal(model.predict(rows), plain.predict(rows))
        assert_allclose(run.networks[-1].predict(rows), plain.predict(rows), rtol=1e-5)
        assert (run.snapshots[-1].network is not None) == isinstance(transformer, StandardScaler)
    assert vars(mlp).keys() == vars(clone(mlp)).keys()


def test_after_a_warm_start_the_best_epoch_is_of_this_fit():
    rows, y = blobs(3, 300)
    model = MLPClassifier(
        [4],
        early_stopping=True,
        warm_start=True,
        max_iter=8,
        random_state=0,
        learning_rate_init=0.005,
    )
    for _ in range(3):
        run = mv.record_fit(model, rows, y, every=1)
        scores = model.validation_scores_[-int(run.epochs[-1]) :]
        if best := run.settings.get("best_epoch"):
            assert scores[best - 1] == model.best_validation_score_
        else:  # The weights are those of an earlier fit.
            assert max(scores) < model.best_validation_score_
