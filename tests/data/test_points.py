import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import mlpviz as mv
from mlpviz.data.points import DrawnPoints, thin


def test_few_rows_are_all_drawn_with_the_test_rows_last():
    points = DrawnPoints.sample(mv.datasets.load("pets"))
    assert (len(points), points.total) == (1000, 1000)
    assert points.is_test.tolist() == [False] * 900 + [True] * 100


def test_many_rows_are_thinned_by_class_and_a_rare_class_stays():
    y = np.repeat([0, 1, 2], [75_000, 25_000, 7])
    data = mv.Dataset(np.arange(len(y)), y, test=([-1, -2], [0, 2]))
    points = DrawnPoints.sample(data)
    assert (len(points), points.total, points.is_test.sum()) == (2000, 100_009, 2)
    trained = ~points.is_test
    assert np.bincount(points.y[trained]).tolist() == [1483, 508, 7]
    assert_array_equal(points.X[trained, 0], points.rows[trained])
    assert_array_equal(points.y[trained], y[points.rows[trained]])
    assert_array_equal(points.rows, DrawnPoints.sample(data).rows)


@given(st.lists(st.integers(1, 500), min_size=1, max_size=100), st.integers(100, 3000))
def test_thinning_fills_its_quota_and_loses_no_group(sizes, most):
    groups = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    rows = thin(groups, most)
    assert len(set(rows)) == len(rows) == min(most, sum(sizes))
    assert all(np.isin(group, rows).any() for group in groups)
