import numpy as np
import pytest

import mlpviz as mv
from mlpviz.data.points import DrawnPoints
from mlpviz.run.slicing import FAITHFUL, choose_slice
from tests.run.runs import sampled


def chosen(run, asked=None):
    return choose_slice(run, DrawnPoints.sample(run.data), asked)


@pytest.fixture(scope="module")
def iris():
    return mv.train(mv.datasets.load("iris"), frames=1)


def test_agreement_is_the_models_own_answer_with_the_other_columns_at_their_medians(iris):
    X, final = iris.data.X, iris.networks[-1]
    flattened = X.copy()
    flattened[:, 2:] = np.median(X[:, 2:], axis=0)
    shown, answers = final.predict(flattened), final.predict(X)
    by_hand = min(np.mean(shown[answers == k] == k) for k in range(3))
    assert chosen(iris, ("1", "2")).agreement == by_hand < 0.7


def test_the_default_is_the_pair_of_columns_that_agrees_best_if_it_is_true_to_the_rows(iris):
    others = [("1", "2"), ("2", "3"), ("3", "4")]
    assert set(chosen(iris).plane.labels) <= set(iris.data.feature_names)
    assert chosen(iris).agreement >= max(0.95, *(chosen(iris, o).agreement for o in others))


def test_the_two_columns_that_a_model_reads_are_found_among_many():
    X = np.random.default_rng(0).normal(size=(200, 12))
    network = mv.Network([(np.eye(12)[3] - np.eye(12)[9])[:, None]], [[0]], ["sigmoid"])
    plane, agreement = chosen(mv.Run(mv.Dataset(X, network.predict(X)), [0], [network]))
    assert (plane.labels, agreement) == (("x4", "x10"), 1)


def test_no_plane_is_faithful_to_ten_digits():
    assert chosen(mv.train(mv.datasets.load("digits"), frames=1, epochs=5)).agreement < FAITHFUL


def test_a_regression_agrees_within_a_tenth_of_the_range():
    X = np.random.default_rng(0).uniform(size=(201, 3))
    data = mv.Dataset(X, X.sum(axis=1), task="regression")
    run = mv.Run(data, [0], [mv.Network([np.ones((3, 1))], [[0]], ["linear"])])
    by_hand = np.mean(np.abs(X[:, 2] - np.median(X[:, 2])) <= 0.1 * np.ptp(data.y))
    assert chosen(run, ("1", "2")).agreement == by_hand


def test_sampled_values_keep_their_plane(iris):
    run = sampled(iris)
    assert chosen(run).agreement == pytest.approx(chosen(iris, ("lda",)).agreement, abs=0.02)
    with pytest.raises(mv.MlpvizError, match="give it to the recorder"):
        chosen(run, ("pca",))
