"""Outliers and clusters are drawn as the classes that they stand for, or the call says why not."""

from itertools import permutations

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal
from sklearn.cluster import DBSCAN, AgglomerativeClustering, Birch, KMeans, MiniBatchKMeans
from sklearn.covariance import EllipticEnvelope
from sklearn.ensemble import IsolationForest
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM

import mlpviz as mv
from tests.drawing import blobs, in_order, words_of

_rng = np.random.default_rng(0)
X = np.vstack([_rng.normal(0, 1, (108, 2)), _rng.uniform(-7, 7, (12, 2))])
IS_OUTLIER = np.arange(120) >= 108
DETECTORS = {
    "forest": lambda: IsolationForest(n_estimators=10, contamination=0.1, random_state=0),
    "svm": lambda: OneClassSVM(nu=0.1, gamma=0.05),
    "neighbours": lambda: LocalOutlierFactor(novelty=True, contamination=0.1),
    "ellipse": lambda: EllipticEnvelope(random_state=0),
    "pipeline": lambda: make_pipeline(StandardScaler(), EllipticEnvelope(random_state=0)),
}


def recorded(model, X, y, **settings):
    rec = mv.Recorder(mv.Dataset(X, y), **settings)
    rec(1, model)
    return rec.run


def assert_drawn_as(model, X, y, wanted, **settings):
    """In a plot, a Scene and a recorded run, the model gives these labels to the rows."""
    ax = mv.plot(model, X, y, ax=Figure().subplots(), **settings)
    rings = [line.get_xydata() for line in ax.lines if line.get_gid() == "wrong"]
    wrong = {tuple(row) for row in X[wanted != y]}
    assert {tuple(row) for ring in rings for row in in_order(ring)} <= wrong
    assert bool(rings) == bool(wrong)
    scene = mv.Scene(model, data=mv.Dataset(X, y), **settings)
    assert f"({np.sum(wanted == y)} of {len(y)})" in scene.result()
    if "classes" not in settings:
        run = recorded(model, X, y, **settings)
        assert_array_equal(np.array(run.data.classes)[run.networks[-1].predict(X)], wanted)
    return " ".join(words_of(figure) for figure in (ax.figure, scene.figure()))


@pytest.mark.parametrize("name", DETECTORS)
def test_a_detectors_outliers_are_the_rare_class(name):
    model = DETECTORS[name]().fit(X)
    said = assert_drawn_as(model, X, 1 * IS_OUTLIER, 1 * (model.predict(X) == -1))
    assert said.count("outliers are drawn as class 1") == 2


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (1, -1), (True, False), ("odd", "fine")])
def test_any_labels_may_mark_the_outliers(labels):
    model = DETECTORS["ellipse"]().fit(X)
    wanted = np.where(model.predict(X) == -1, *labels)
    assert_drawn_as(model, X, np.where(IS_OUTLIER, *labels), wanted)


@pytest.mark.parametrize("method", ["predict", "decision_function"])
def test_a_detectors_method_is_read_as_the_detector_is(method):
    model = DETECTORS["ellipse"]().fit(X)
    assert_drawn_as(getattr(model, method), X, 1 * IS_OUTLIER, 1 * (model.predict(X) == -1))


@pytest.mark.parametrize("start", [96, 104], ids=["as many outliers", "more outliers"])
def test_where_the_labels_do_not_tell_the_outliers_it_asks(start):
    model, rows, y = DETECTORS["ellipse"]().fit(X), X[start:], 1 * IS_OUTLIER[start:]
    with pytest.raises(mv.MlpvizError, match="-1 for outliers"):
        mv.plot(model, rows, y, ax=Figure().subplots())
    with pytest.raises(mv.MlpvizError, match="-1 for outliers"):
        recorded(model, rows, y)
    assert_drawn_as(model, rows, 1 - 2 * y, model.predict(rows))
    assert_drawn_as(model, rows, y, 1 * (model.predict(rows) == -1), classes=[1, 0])


CLUSTERERS = {
    "k-means": lambda: KMeans(3, random_state=0),
    "birch": lambda: Birch(n_clusters=3),
    "mixture": lambda: GaussianMixture(3, random_state=0),
    "pipeline": lambda: make_pipeline(StandardScaler(), KMeans(3, random_state=0)),
}


def best_labels(clusters, y):
    """By trying every way to pair clusters with classes."""
    trials = (np.array(labels)[clusters] for labels in permutations(np.unique(y)))
    return max(trials, key=lambda trial: np.sum(trial == y))


@pytest.mark.parametrize("name", CLUSTERERS)
def test_each_cluster_is_the_class_that_it_matches(name):
    rows, _ = blobs(3)
    model = CLUSTERERS[name]().fit(rows)
    y = (model.predict(rows) + 1) % 3  # No cluster has the number of its class.
    y[:5] = (y[:5] + 1) % 3
    said = assert_drawn_as(model, rows, y, best_labels(model.predict(rows), y))
    assert said.count("Each cluster is drawn as the class") == 2


def test_clusters_may_be_fewer_or_more_than_the_classes():
    rows, numbers = blobs(3)
    y = np.array(["oak", "ash", "elm"])[numbers]
    few, many = KMeans(2, random_state=0).fit(rows), GaussianMixture(5, random_state=0).fit(rows)
    assert_drawn_as(few, rows, y, best_labels(few.predict(rows), y))
    clusters = many.predict(rows)
    commonest = [max(sorted(set(y)), key=list(y[clusters == k]).count) for k in range(5)]
    assert_drawn_as(many, rows, y, np.array(commonest)[clusters])


def test_clusters_are_matched_on_scaled_rows_and_may_be_named():
    rows, y = blobs(3)
    scaler = StandardScaler().fit(raw := 50 * rows + 900)
    model = KMeans(3, random_state=0).fit(scaler.transform(raw))
    assert_drawn_as(model, raw, y, best_labels(model.labels_, y), scale=scaler)
    assert_drawn_as(model, raw, y, (model.labels_ + 1) % 3, scale=scaler, classes=[1, 2, 0])
    with pytest.raises(mv.MlpvizError, match="one label for each"):
        mv.plot(model, raw, y, ax=Figure().subplots(), scale=scaler, classes=[1, 2])


def test_a_film_of_clusters_keeps_its_note(tmp_path):
    (rows, y), model = blobs(3), MiniBatchKMeans(3, random_state=0)
    rec, wanted = mv.Recorder(mv.Dataset(rows, y), every=2), []
    for epoch in range(4):
        rec(epoch, model.partial_fit(rows[epoch::4]))
        wanted.append(np.mean(best_labels(model.predict(rows), y) == y))
    rec.run.save(tmp_path / "run.npz")
    run = mv.load(tmp_path / "run.npz")
    assert list(run.metrics["accuracy"]) == [wanted[epoch] for epoch in (0, 2, 3)]
    assert "Each cluster is drawn" in words_of(mv.Scene(run).figure())


@pytest.mark.parametrize(
    ("model", "y", "reason"),
    [
        (DBSCAN(), IS_OUTLIER, "only the rows that it was fitted on"),
        (AgglomerativeClustering(), IS_OUTLIER, "only the rows that it was fitted on"),
        (LocalOutlierFactor(), IS_OUTLIER, "novelty=True"),
        (EllipticEnvelope(), np.arange(120) % 3, "two classes"),
    ],
)
def test_what_cannot_be_drawn_says_why(model, y, reason):
    with pytest.raises(mv.MlpvizError, match=reason):
        mv.plot(model.fit(X), X, y, ax=Figure().subplots())


def test_clusters_are_not_compared_with_amounts():
    with pytest.raises(mv.MlpvizError, match="needs classes as y"):
        mv.Scene(KMeans(2, random_state=0).fit(X), data=mv.Dataset(X, X[:, 0], task="regression"))
