import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import torch
from numpy.testing import assert_array_equal

import mlpviz as mv

X = np.arange(8.0).reshape(4, 2)
Y = [0, 1, 1, 0]


@pytest.mark.parametrize(
    "pair",
    [(99, 100), (-1, 1), ("cat", "dog"), (False, True), ("2", "10"), ("$$", "_other"), (0.5, 1.5)],
    ids=str,
)
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series])
def test_labels_of_any_kind_index_the_same_way(pair, container):
    data = mv.Dataset(X, container([pair[i] for i in Y]))
    assert data.y.tolist() == Y
    assert [(type(label), label) for label in data.classes] == [(type(p), p) for p in pair]
    assert data.labels.tolist() == [pair[i] for i in Y]


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ([1.0, 2.0, 2.0, 1.0], ["1", "2"]),
        (["None", "nan", "nan", "None"], ["None", "nan"]),
        ([b"caf\xc3\xa9", b"tea", b"tea", b"caf\xc3\xa9"], ["café", "tea"]),
        (np.array([1, "a", "a", 1], dtype=object), ["1", "a"]),
        (pd.Series([(1, 2), (3,), (3,), (1, 2)]), ["(1, 2)", "(3,)"]),
        (pd.Categorical(["a", "b", "b", "a"]), ["a", "b"]),
        (np.eye(2)[Y], ["0", "1"]),
        (np.array(Y)[:, None], ["0", "1"]),
        (torch.tensor(Y), ["0", "1"]),
        ([1.0, 1e30, 1e30, 1.0], ["1.0", "1e+30"]),
    ],
    ids=str,
)
def test_labels_in_other_forms(labels, names):
    data = mv.Dataset(X, labels)
    assert (data.y.tolist(), data.class_names) == (Y, names)


def test_eleven_classes_sort_as_numbers_also_when_they_are_text():
    labels = [str(n) for n in range(10, -1, -1)]
    data = mv.Dataset(np.arange(11), labels)
    assert (data.classes, data.y.tolist()) == (labels[::-1], list(range(10, -1, -1)))


def test_given_classes_fix_the_order_and_may_lack_rows():
    data = mv.Dataset(X, ["a", "b", "b", "a"], classes=["b", "unseen", "a"])
    assert data.y.tolist() == [2, 0, 0, 2]
    assert mv.train(data, epochs=1).networks[-1].predict_proba(X).shape == (4, 3)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_bring_their_names_and_test_columns_are_matched_by_them(frame):
    table = frame({"age": [1, 2, 3, 4], "cost $5-$10": [0.5, 1, 2, 4], "kind": list("abba")})
    swapped = table[["cost $5-$10", "age"]]
    data = mv.Dataset(table[["age", "cost $5-$10"]], table["kind"], test=(swapped, table["kind"]))
    assert (data.feature_names, data.label_name) == (["age", "cost $5-$10"], "kind")
    assert data.X.tolist() == data.test.X.tolist() == [[1, 0.5], [2, 1], [3, 2], [4, 4]]
    with pytest.raises(mv.MlpvizError, match="Column 3 is not numeric"):
        mv.Dataset(table.to_numpy(), Y)


def test_features_in_any_container_are_copied():
    for given in (X.tolist(), X.astype(np.uint8), torch.tensor(X), scipy.sparse.csr_matrix(X), X):
        data = mv.Dataset(given, Y)
        assert_array_equal(data.X, X, strict=True)
        assert not np.shares_memory(data.X, X)


@pytest.mark.parametrize("shape", [(4, 3, 5), (4, 1, 3, 5), (4, 3, 5, 1)])
def test_pictures_are_flattened_and_keep_their_shape(shape):
    data = mv.Dataset(np.zeros(shape), Y)
    assert (data.X.shape, data.image_shape) == ((4, 15), (3, 5))


def test_a_continuous_label_is_pointed_to_regression():
    heights = np.linspace(150, 190, 200)
    with pytest.raises(mv.MlpvizError, match=r"looks continuous.*task='regression'"):
        mv.Dataset(heights, heights)
    data = mv.Dataset(heights, heights, task="regression")
    assert (data.classes, data.y.tolist()) == ([], heights.tolist())


def test_holdout_takes_the_same_share_of_every_class():
    data = mv.Dataset(np.arange(1001), np.repeat([0, 1, 2, 3], [700, 250, 50, 1]))
    split = data.with_holdout(0.2, seed=1)
    assert np.bincount(split.test.y).tolist() == [140, 50, 10]
    assert np.bincount(split.y).tolist() == [560, 200, 40, 1]
    assert sorted([*split.X[:, 0], *split.test.X[:, 0]]) == list(range(1001))
    assert_array_equal(split.test.y, data.y[split.test.X[:, 0].astype(int)])
    assert_array_equal(split.test.X, data.with_holdout(0.2, seed=1).test.X)
    assert not np.array_equal(split.test.X, data.with_holdout(0.2, seed=2).test.X)
    assert data.test is None


def test_holdout_of_a_regression_and_of_too_few_rows():
    assert len(mv.Dataset(range(50), range(50), task="regression").with_holdout(0.1).test) == 5
    with pytest.raises(mv.MlpvizError, match="leaves no test rows"):
        mv.Dataset(X, Y).with_holdout(0.01)


def test_subsets_reach_the_test_part():
    data = mv.Dataset(X, list("abcc"), test=(X[:3], list("cba")), feature_names=["Left", "Right"])
    subset = data.with_classes(["C", "a"]).with_features(["right"])
    assert (subset.classes, subset.feature_names) == (["a", "c"], ["Right"])
    assert (subset.X.tolist(), subset.y.tolist()) == ([[1], [5], [7]], [0, 1, 1])
    assert (subset.test.X.tolist(), subset.test.y.tolist()) == ([[1], [5]], [1, 0])
    with pytest.raises(mv.MlpvizError, match="at least two different classes"):
        data.with_classes(["a", "A"])


def repeated(*shape):
    """A large array that takes no memory."""
    return np.broadcast_to(0.0, shape)


@pytest.mark.parametrize(
    ("features", "labels", "keywords", "message"),
    [
        ([], [], {}, "no rows"),
        ([[1, 2], [3]], [0, 1], {}, "differ in length"),
        ([[1, 2], [3, None]], [0, 1], {}, "Row 2, column 2 is nan"),
        ([[1, np.inf], [3, 4]], [0, 1], {}, "Row 1, column 2 is inf"),
        (X * 1j, Y, {}, "complex"),
        (X, [0, 1], {}, "one label for each of the 4 rows"),
        (X, [7] * 4, {}, "Every row has the same label, 7"),
        (X, [0, 1, np.nan, 1], {}, "label of row 3 is missing"),
        (X, ["a", "b", np.nan, "b"], {}, "label of row 3 is missing"),
        (X, pd.array(["a", "b", None, "b"]), {}, "label of row 3 is missing"),
        (X, list("abab"), {"task": "regression"}, "needs finite numbers"),
        (X, Y, {"task": "regresion"}, "Did you mean 'regression'"),
        (X, Y, {"classes": [0, 1, 1]}, "each label once"),
        (X, Y, {"classes": []}, "each label once"),
        (X, Y, {"classes": 2}, "each label once"),
        (X, Y, {"feature_names": ["a"]}, "1 feature names for 2 columns"),
        (X, Y, {"image_shape": (2, 2)}, "do not fit rows of 2"),
        (X, Y, {"image_shape": (-1, -2)}, "height, width"),
        (X, Y, {"test": X}, r"takes \(X, y\)"),
        (X, Y, {"test": (X[:, :1], Y)}, "Give both the same columns"),
        (X, Y, {"test": (X, [0, 1, 2, 0])}, "label 2 is not among the training classes"),
        (repeated(2_000_001, 1), Y, {}, "rows is past the limit of 2,000,000"),
        (repeated(4, 3073), Y, {}, "columns is past the limit of 3,072"),
        (repeated(400_000, 600), Y, {}, "past the limit of 200,000,000"),
        (range(51), [f"c{n}" for n in range(51)], {}, "51 classes is past the limit of 50"),
        (X, Y, {"classes": range(51)}, "51 classes is past the limit of 50"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_data_is_refused_with_the_cause(features, labels, keywords, message):
    with pytest.raises(mv.MlpvizError, match=message):
        mv.Dataset(features, labels, **keywords)


@pytest.mark.parametrize("names", [np.array(["a", "b"]), pd.Index(["a", "b"]), {0: "a", 1: "b"}])
def test_class_names_may_be_an_array_or_have_numbers_as_keys(names):
    assert mv.Dataset(X, Y).with_class_names(names).class_names == ["a", "b"]


def test_an_image_shape_may_be_an_array():
    assert mv.Dataset(np.eye(4), Y, image_shape=np.array([2, 2])).image_shape == (2, 2)
