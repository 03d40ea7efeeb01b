"""The test rows that a table names itself, as the points saved from a playground do."""

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.table.cells import fold
from mlpviz.data.table.choice import Choice


def marked_test_rows(choice: Choice, kept: Array) -> Array | None:
    """Which kept rows are for testing, if a column `split` says train or test for each of them."""
    for column in choice.label.table.named("split"):
        if column is choice.label or column in choice.features:
            continue
        spellings, codes = column.spellings
        marks = np.array(list(map(fold, spellings)))[codes[kept]]
        if set(marks) == {"train", "test"}:
            return np.asarray(marks == "test")
    return None
