import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import scale

import mlpviz as mv
from mlpviz.geometry.planes import input_plane, padded, plane_named

IRIS = mv.datasets.load("iris")
SETS = {
    "iris": IRIS,
    "two classes": IRIS.with_classes(["versicolor", "virginica"]),
    "images": mv.datasets.load("digits"),
    "regression": mv.Dataset(IRIS.X[:, :3], IRIS.X[:, 3], task="regression"),
    "held out": IRIS.with_holdout(0.5),
    "wild units": mv.Dataset(IRIS.X * [1e-6, 1, 1e6, 1], IRIS.y),
    "constant and twin columns": mv.Dataset(np.c_[IRIS.X, IRIS.X[:, 0], np.full(150, 0.1)], IRIS.y),
}


@pytest.mark.parametrize("choice", [("pca",), ("lda",), ("3", "1")], ids=str)
@pytest.mark.parametrize("name", SETS)
def test_every_place_lifts_to_an_input_that_is_drawn_there(name, choice):
    data = SETS[name]
    plane = plane_named(data, choice)
    places = plane.grid((5, 7))
    inputs = plane.lift(places)
    assert inputs.shape == (35, data.X.shape[1])
    assert_allclose(plane.project(inputs), places, atol=1e-8)
    left, right, bottom, top = plane.limits
    for part in filter(None, (data, data.test)):
        u, v = plane.project(part.X).T
        assert left < u.min() <= u.max() < right
        assert bottom < v.min() <= v.max() < top


@pytest.mark.parametrize("method", ["pca", "lda"])
@pytest.mark.parametrize(
    "X",
    [np.ones((6, 3)), np.outer(range(6), [1, 2, 3]), np.c_[range(6), np.full((6, 2), 0.1)]],
    ids=["one place", "a line", "one varying column"],
)
def test_data_that_spans_no_plane_still_gets_an_honest_one(X, method):
    plane = plane_named(mv.Dataset(X, [0, 0, 0, 1, 1, 1]), (method,))
    places = plane.grid((3, 3))
    assert np.ptp(places, axis=0).min() > 0.1
    assert_allclose(plane.project(plane.lift(places)), places, atol=1e-8)
    assert_allclose(plane.lift(plane.project(X)), X, atol=1e-8)


def test_pca_is_scikit_learns_on_standardised_columns():
    expected = PCA(2).fit_transform(scale(IRIS.X))
    assert_allclose(
        np.abs(plane_named(IRIS, ("PCA",)).project(IRIS.X)), np.abs(expected), atol=1e-9
    )


def test_lda_follows_scikit_learns():
    expected = LinearDiscriminantAnalysis().fit_transform(IRIS.X, IRIS.y)
    places = plane_named(IRIS, ("lda",)).project(IRIS.X)
    for axis in (0, 1):
        assert abs(np.corrcoef(places[:, axis], expected[:, axis])[0, 1]) > 0.99


def test_other_columns_are_held_at_their_medians_or_as_asked():
    plane = plane_named(IRIS, ("Petal Length (cm)", "4", "sepal width (cm)=2.5"))
    assert plane.lift(np.array([[1.0, 2.0]])).tolist() == [[5.8, 2.5, 1, 2]]
    assert plane.labels == ("petal length (cm)", "petal width (cm)")
    assert plane.description == (
        "a slice with sepal width (cm) at 2.5 and the other features at their medians"
    )


def test_two_features_are_their_own_plane_in_any_units():
    moons = mv.datasets.load("moons")
    usual, small = input_plane(moons), input_plane(mv.Dataset(moons.X * 0.001, moons.y))
    assert usual.description == ""
    assert_allclose(usual.project(moons.X), moons.X)
    assert_allclose(small.limits, np.array(usual.limits) * 0.001)


def test_the_grid_starts_at_the_bottom_left_and_widening_keeps_the_middle():
    plane = input_plane(mv.datasets.load("xor"))
    assert plane.grid((2, 2)).tolist() == [[-0.5, -0.5], [1.5, -0.5], [-0.5, 1.5], [1.5, 1.5]]
    assert plane.widened(2).limits == (-1.5, 2.5, -0.5, 1.5)


def test_the_margin_does_not_depend_on_the_order_of_the_rows():
    assert padded(np.repeat(np.arange(101.0), 1000)) == (-6, 106)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        (("1",), "two different columns"),
        (("1", "1"), "two different columns"),
        (("1", "2", "2=0"), "two different columns"),
        (("1", "2", "3=nan"), "needs a number after ="),
        (("1", "petal"), "Unknown feature 'petal'"),
    ],
)
def test_bad_choices_are_refused(choice, message):
    with pytest.raises(mv.MlpvizError, match=message):
        plane_named(IRIS, choice)
