"""Held-out rows must not give their answers to the training rows."""

import numpy as np
import pytest

import mlpviz as mv


def shared_rows(data):
    return {row.tobytes() for row in data.X} & {row.tobytes() for row in data.test.X}


def with_copies(columns, task, seed=0):
    """200 different rows, drawn with replacement 600 times."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(200, columns)).round(3), rng.integers(2, size=200)
    drawn = rng.integers(200, size=600)
    return mv.Dataset(X[drawn], y[drawn], task=task)


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("columns", [2, 13])
def test_identical_rows_stay_on_one_side_of_every_split(columns, task):
    data = with_copies(columns, task)
    held, folds = data.with_holdout(0.25, seed=3), data.folds(4)
    assert not any(map(shared_rows, [held, *folds]))
    assert len(held.test) == pytest.approx(150, abs=6)
    assert sum(len(fold.test) for fold in folds) == 600


def test_one_feature_with_every_row_twice_is_kept_together_too():
    x = np.random.default_rng(0).normal(size=(50, 1))
    assert not shared_rows(mv.Dataset(np.vstack([x, x]), np.arange(100) % 2).with_holdout(0.3))


def test_a_table_with_few_possible_rows_is_split_row_by_row():
    """New rows of two flags repeat the old ones, so XOR on them can be learned and tested."""
    X = np.random.default_rng(0).integers(2, size=(200, 2))
    run = mv.train(mv.Dataset(X, X[:, 0] ^ X[:, 1]).with_holdout(0.25), frames=1)
    assert len(shared_rows(run.data)) == 4
    assert (run.estimate.score, run.verdict.kind) == (1, "learned")


@pytest.mark.parametrize("direction", [1, -1])
def test_the_latest_rows_are_held_out_and_a_date_is_not_cut(direction):
    days = (np.arange(90) // 3)[::direction]
    noise = np.random.default_rng(0).normal(size=90)
    data = mv.Dataset(np.column_stack([days, noise]), noise > 0).with_dates("day", days)
    held, (fold,) = data.with_holdout(0.25), data.folds(4)
    (inner,) = held.folds(4)
    for split in (held, fold, inner):
        assert split.X[:, 0].max() < split.test.X[:, 0].min()
    assert len(held.test) == 21


def test_a_holdout_by_date_that_leaves_one_class_is_refused():
    data = mv.Dataset(np.arange(40.0)[:, None], np.arange(40) > 35).with_dates("day", np.arange(40))
    with pytest.raises(mv.MlpvizError, match="only one class to train on"):
        data.with_holdout(0.2)
