"""Which rows to hold out, so that a score on them is a fair score on new rows.

Two rules keep a held-out row from giving its answer to the training rows. Identical rows stay on
one side. Rows that are in date order are held out from the latest date back.
"""

import numpy as np

from mlpviz.base.arrays import Array

# A table that has at least this share of its columns' possible combinations, each about this
# many times, repeats its rows by nature.
_SHARE_OF_COMBINATIONS, _REPEATS = 0.1, 3


def identical_rows(X: Array) -> Array:
    """For each row, the number of the first row that it is a copy of, or else its own number.

    Some tables have few possible rows: two columns of yes or no have only four. New rows will
    then repeat the old ones too, so there the repeats are separate observations and not copies.
    """
    own = np.arange(len(X))
    if len(np.unique(X[:, 0])) == len(X):  # This spares most tables the sorting of whole rows.
        return own
    rows = np.ascontiguousarray(X + 0.0)  # Adding zero turns -0.0 into 0.0.
    as_bytes = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, firsts, copies = np.unique(as_bytes, return_index=True, return_inverse=True)
    is_repetitive = len(X) >= _REPEATS * len(firsts)
    if is_repetitive and _share_of_combinations(rows[firsts]) >= _SHARE_OF_COMBINATIONS:
        return own
    return np.asarray(firsts[copies])


def _share_of_combinations(distinct: Array) -> float:
    """About what share of the combinations of the columns' values these distinct rows hold."""
    log_chances = np.zeros(len(distinct))
    for column in distinct.T:
        _, values, counts = np.unique(column, return_inverse=True, return_counts=True)
        log_chances += np.log(counts[values] / len(distinct))
    return float(np.exp(log_chances).sum())


def random_share(classes: list[Array], firsts: Array, share: float, seed: int) -> Array:
    """A mask of a share of each class's rows. `firsts` is as `identical_rows` gives it."""
    rng, copies = np.random.default_rng(seed), np.bincount(firsts, minlength=len(firsts))
    classes = [rows[copies[rows] > 0] for rows in classes]
    # Rounding the running total keeps the overall share exact.
    totals = np.cumsum([copies[rows].sum() for rows in classes])
    quotas = np.diff(np.round(totals * share), prepend=0)
    held = np.zeros(len(firsts), dtype=bool)
    for rows, quota in zip(classes, quotas, strict=True):
        drawn = rng.permutation(rows)[:-1]  # Each class keeps a row to train on.
        held[drawn[np.cumsum(copies[drawn]) <= quota]] = True
        # The next row may have too many copies to fit. Rows without copies fill what is left.
        singles = drawn[~held[drawn] & (copies[drawn] == 1)]
        held[singles[: int(quota - copies[drawn[held[drawn]]].sum())]] = True
    return np.asarray(held[firsts])


def random_folds(classes: list[Array], firsts: Array, count: int) -> list[Array]:
    """Masks that hold out each row once, with a like share of each class in every one."""
    rng, turns = np.random.default_rng(0), np.zeros(len(firsts), dtype=int)
    drawn = np.concatenate([rng.permutation(rows[firsts[rows] == rows]) for rows in classes])
    turns[drawn] = np.arange(len(drawn)) % count
    return [turns[firsts] == fold for fold in range(min(count, len(drawn)))]


def latest_share(dates: Array, firsts: Array, share: float) -> Array:
    """A mask of the latest rows. Rows of one date stay together, and so do identical rows."""
    cut = np.sort(dates)[::-1][min(round(share * len(dates)), len(dates) - 1)]
    earliest = dates.copy()
    np.minimum.at(earliest, firsts, dates)
    return np.asarray(earliest[firsts] > cut)
