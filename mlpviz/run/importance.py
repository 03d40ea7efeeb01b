"""Which columns a model relies on: how far its outputs move when one column is shuffled.

This is permutation importance. It is measured on the outputs and not on a score, so it is never
negative, and it also works for a model that has not learned.
"""

from collections.abc import Callable, Sequence

import numpy as np

from mlpviz.base.arrays import Array

COMPARED_ROWS = 300
_VALUES_AT_ONCE = 2_000_000

Outputs = Callable[[Array], Array]


def spread_rows(count: int, wanted: int) -> Array:
    """`wanted` row numbers, spread evenly over `count` rows. A few rows are each used again."""
    return np.arange(wanted) * count // wanted


def shuffled_outputs(outputs: Outputs, X: Array, columns: Sequence[int], rows: int) -> Array:
    """The (columns, rows, outputs) for `spread_rows`, each with one value from another row."""
    own = X[spread_rows(len(X), rows)]
    donors = own[np.random.default_rng(0).permutation(rows)]
    step, found = max(_VALUES_AT_ONCE // own.size, 1), []
    for block in (list(columns[at : at + step]) for at in range(0, len(columns), step)):
        changed = np.repeat(own[None], len(block), axis=0)
        changed[range(len(block)), :, block] = donors[:, block].T
        found.append(outputs(changed.reshape(-1, X.shape[1])).reshape(len(block), rows, -1))
    return np.concatenate(found)


def mean_changes(usual: Array, shuffled: Array, weights: Array | None = None) -> Array:
    """For each column, the mean change of the prediction, or of the chance that changes class.

    `usual` has the outputs of all the rows as they are, and `weights` says how much each counts.
    """
    rows = spread_rows(len(usual), shuffled.shape[1])
    # What one class loses, the others gain, so the sum counts each change twice.
    changes = np.abs(shuffled - usual[rows]).sum(axis=2) / min(usual.shape[1], 2)
    return np.asarray(
        np.average(changes, axis=1, weights=None if weights is None else weights[rows])
    )


def importance(
    outputs: Outputs, X: Array, columns: Sequence[int], weights: Array | None = None
) -> Array:
    """How much each of these columns matters, among the rows X."""
    return mean_changes(outputs(X), shuffled_outputs(outputs, X, columns, COMPARED_ROWS), weights)


def correlations(X: Array, outputs: Array) -> Array:
    """A rough stand-in for importance: each column's strongest correlation with an output."""
    centred = (part - part.mean(axis=0) for part in (X, np.nan_to_num(outputs)))
    columns, answers = (own / np.maximum(np.linalg.norm(own, axis=0), 1e-300) for own in centred)
    return np.asarray(np.abs(columns.T @ answers).max(axis=1))
