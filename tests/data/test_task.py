"""The task is stated by the data and carried along, and its scores agree with scikit-learn's."""

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, r2_score, recall_score

import mlpviz as mv
from mlpviz.data.score import ACCURACY, R_SQUARED
from mlpviz.data.task import Classification, Regression
from mlpviz.run.snapshot import SampleSites

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 2))
LABELS, GUESSES = RNG.integers(0, 3, (2, 60))
CASES = [
    (mv.Dataset(X, LABELS > 0), Classification(2)),
    (mv.Dataset(X, LABELS), Classification(3)),
    (mv.Dataset(X, LABELS).with_classes([0, 2]), Classification(2)),
    (mv.Dataset(X, X[:, 0], task="regression"), Regression()),
]


@pytest.mark.parametrize(("data", "task"), CASES)
def test_the_task_goes_from_the_data_to_every_snapshot_and_file(data, task, tmp_path):
    run = mv.train(data.with_holdout(0.2), hidden=[2], epochs=2)
    run.save(tmp_path / "run.npz")
    run.networks[-1].save(tmp_path / "weights.json")
    loaded = mv.load(tmp_path / "run.npz")
    sampled = run.snapshots[-1].sampled(SampleSites.of(run.data))
    holders = [run.data, run.data.test, loaded.data, sampled, *run.snapshots, *loaded.networks]
    holders.append(mv.Network.load(tmp_path / "weights.json"))
    assert {holder.task for holder in holders} == {task}
    assert task.score.key in run.metrics


def test_a_network_refuses_a_task_that_its_last_layer_cannot_do():
    with pytest.raises(mv.MlpvizError, match="predicts 2 classes, but the data has one number"):
        mv.Network([[[1.0], [1.0]]], [[0.0]], ["sigmoid"], task=Regression())


@pytest.mark.parametrize(
    ("score", "oracle", "predictions", "y"),
    [
        (ACCURACY, accuracy_score, GUESSES, LABELS),
        (R_SQUARED, r2_score, X[:, 0] + 0.5 * X[:, 1], X[:, 0]),
    ],
)
def test_scores_agree_with_scikit_learn(score, oracle, predictions, y):
    assert score.of(predictions, y) == pytest.approx(oracle(y, predictions))
    assert score.of_each_row(predictions, y).mean() == pytest.approx(oracle(y, predictions))


def test_recalls_agree_with_scikit_learn():
    expected = dict(enumerate(recall_score(LABELS, GUESSES, average=None)))
    assert Classification(3).recalls(GUESSES, LABELS) == pytest.approx(expected)
