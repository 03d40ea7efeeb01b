"""Far values: a few that lie so far from the rest that they would flatten every scale.

A long tail is ordinary data. A value is far only if a wide gap separates it from the rest.
"""

import numpy as np

from mlpviz.base.arrays import Array

_GAP = 3  # In spans of the bulk.


def far_values(values: Array, classes: Array | None = None) -> Array:
    """A mask of the far values. With each row's class given, no class is mostly taken for far."""
    low, high = bulk_range(values, _GAP)
    far = (values < low) | (values > high)
    if classes is not None and far.any():
        far &= ~(np.bincount(classes, far) > np.bincount(classes) / 2).any()
    return np.asarray(far)


def far_rows(X: Array, classes: Array) -> Array:
    """A mask of the rows with a far value in any column."""
    far = np.zeros(len(X), dtype=bool)
    for column in X.T:
        far |= far_values(column, classes)
    # Among very many columns, most rows may have one. Then they are the rule.
    return far if far.mean() < 0.5 else np.zeros_like(far)


def bulk(values: Array) -> Array:
    """The values that are not far."""
    return np.asarray(values[~far_values(values)])


@np.errstate(over="ignore", invalid="ignore")  # Values too large to train on are refused later.
def bulk_range(values: Array, gap: float) -> tuple[float, float]:
    """Grow a range from the middle, nearest values first, until the next lies `gap` spans away."""
    distinct, counts = np.unique(values, return_counts=True)
    # At each end, a few different values may be far. A code for a missing value may fill a
    # quarter of the rows.
    few = min(max(3, len(distinct) // 20), len(values) // 10, (len(distinct) - 1) // 2)
    quartiles = np.searchsorted(counts.cumsum(), np.array([0.25, 0.75]) * len(values))
    first, last = min(few, quartiles[0]), max(len(distinct) - 1 - few, quartiles[1])
    outer = np.concatenate([distinct[:first], distinct[last + 1 :]])
    outer = outer[np.argsort(np.maximum(distinct[first] - outer, outer - distinct[last]))]
    lows = np.minimum.accumulate(np.append(distinct[first], outer))
    highs = np.maximum.accumulate(np.append(distinct[last], outer))
    spans = highs - lows
    gaps = np.flatnonzero((spans[:-1] > 0) & (np.diff(spans) / gap > spans[:-1]))
    end = gaps[0] if len(gaps) else -1
    return float(lows[end]), float(highs[end])
