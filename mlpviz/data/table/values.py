"""The chosen columns as arrays X and y, without the rows that have gaps in them."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.progress import log
from mlpviz.base.settings import DataSettings
from mlpviz.data.labels import Label
from mlpviz.data.outliers import far_values
from mlpviz.data.table.choice import Choice
from mlpviz.data.table.classes import (
    Labels,
    check_count,
    check_wanted,
    in_training_terms,
    read_labels,
)
from mlpviz.data.table.table import Column, measurements

_USUAL_CLASS_ROWS = 10
_MOST_WARNINGS = 5


def examples(
    choice: Choice, settings: DataSettings, trained: Sequence[Label] | None = None
) -> tuple[Array, Array]:
    """For test rows, `trained` gives the classes that their labels must be among."""
    way_out = f"choose columns with {option('features')}"
    values = [measurements(column, way_out) for column in choice.features]
    gaps = {c: np.isnan(v) for c, v in zip(choice.features, values, strict=True)}
    label = choice.label
    if settings.task == "regression":
        targets = measurements(label, f"choose another {option('label')}")
        kept = _without_gaps(gaps | {label: np.isnan(targets)}, np.ones(len(targets), dtype=bool))
        _warn_of_far_values([*choice.features, label], kept, None)
        return _stacked(values, kept), targets[kept]

    labels = read_labels(label, trained or settings.classes or ())
    wanted = np.ones(len(label.table), dtype=bool)
    if trained:
        labels = in_training_terms(label, labels, trained)
    elif settings.classes:
        check_wanted(labels, settings.classes)
    if settings.classes:
        wanted = labels.rows_of(settings.classes)
    kept = _without_gaps(gaps | {label: labels.codes < 0}, wanted)
    if trained:
        _refuse_strangers(label, kept & ~labels.rows_of(trained), trained)
    else:
        _check_classes(label, labels, kept)
    used, codes = np.unique(labels.codes[kept], return_inverse=True)
    _warn_of_far_values(choice.features, kept, codes)
    return _stacked(values, kept), np.array([labels.names[code] for code in used])[codes]


def _stacked(columns: list[Array], kept: Array) -> Array:
    rows = np.empty((len(columns), int(kept.sum())))
    for row, values in zip(rows, columns, strict=True):
        row[:] = values[kept]
    return rows.T


def _without_gaps(gaps: dict[Column, Array], wanted: Array) -> Array:
    table = next(iter(gaps)).table
    if not wanted.any():
        raise MlpvizError(f"{table.name} has no rows of the chosen {option('classes')}. Add some.")
    counts = {column: int((rows & wanted).sum()) for column, rows in gaps.items() if rows.any()}
    kept = wanted.copy()
    for column in counts:
        kept &= ~gaps[column]
    where = listing((f"{column.name} ({count:,})" for column, count in counts.items() if count), 6)
    if not kept.any():
        raise MlpvizError(
            f"Every row of {table.name} has a gap in {where}. "
            f"Fill them, or choose other columns with {option('features')} and {option('label')}."
        )
    if len(dropped := np.flatnonzero(wanted & ~kept)):
        log.warning(
            f"{table.name}: dropped {len(dropped):,} of {words.count(int(wanted.sum()), 'row')} "
            f"for gaps in {where}; the first is {table.row_word} {table.lines[dropped[0]]}."
        )
    return kept


def _warn_of_far_values(columns: list[Column], kept: Array, classes: Array | None) -> None:
    rows = np.flatnonzero(kept)
    masks = ((column, far_values(column.values[rows], classes)) for column in columns)
    for column, far in islice((pair for pair in masks if pair[1].any()), _MOST_WARNINGS):
        usual, others = column.values[rows[~far]], int(far.sum()) - 1
        also = f", like {words.count(others, 'more cell')} below" if others else ""
        log.warning(
            f"{column.quote(rows[far.argmax()])} is far from the rest of its column "
            f"({usual.min():g} to {usual.max():g}){also}. Such rows are kept, outside the "
            "picture. If it is a typo or stands for a gap, correct it or leave it blank."
        )


def _check_classes(column: Column, labels: Labels, kept: Array) -> None:
    sizes = np.bincount(labels.codes[kept])
    if isinstance(labels.names[0], str):  # for numbers, Dataset suggests regression
        check_count(column, int(np.count_nonzero(sizes)))
    # A typo or an unnamed total shows as a class of one among large ones.
    if sizes.max() >= _USUAL_CLASS_ROWS and 0 < (sizes == 1).sum() <= 3:
        for row in np.flatnonzero(kept & np.isin(labels.codes, np.flatnonzero(sizes == 1))):
            log.warning(
                f"{column.quote(int(row))} is the only row of its class. "
                "If it is a typo or a total, correct or remove it."
            )


def _refuse_strangers(column: Column, strangers: Array, trained: Sequence[Label]) -> None:
    if strangers.any():
        raise MlpvizError(
            f"{column.quote(int(strangers.argmax()))} is not among the training classes "
            f"({listing(trained)}). Use the same labels in both tables, or keep the shared ones "
            f"with {option('classes')}."
        )
