"""Refusing a table that is past a limit before the time is spent on parsing it."""

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError

_NOT_FEATURES = 2  # a label and an ID may come on top of the feature columns


def check_size(rows: int, width: int, has_id: bool = True) -> None:
    features = width - _NOT_FEATURES + (not has_id)
    limits.ROWS.check(rows)
    limits.COLUMNS.check(features)
    limits.CELLS.check(rows * features)


def check_size_so_far(rows: int, width: int) -> None:
    """For a file that is still being read. `rows` is an estimate, so it is given some slack."""
    features = width - _NOT_FEATURES
    if features > limits.COLUMNS.most:
        limits.COLUMNS.check(width - 1)
    for limit, count in ((limits.ROWS, rows), (limits.CELLS, rows * features)):
        if count > 1.002 * limit.most:
            raise MlpvizError(
                f"The table is past the limit of {limit.most:,} {limit.unit}. {limit.remedy}"
            )
