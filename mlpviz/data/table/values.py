"""The chosen columns as rows and labels. Rows with gaps are dropped, unless that costs much."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.number_format import NumberFormat
from mlpviz.base.progress import log
from mlpviz.base.settings import DataSettings
from mlpviz.data.coding import Categories, CodedRows, check_category_count, in_order
from mlpviz.data.labels import Label
from mlpviz.data.outliers import far_values
from mlpviz.data.table.choice import Choice
from mlpviz.data.table.classes import (
    Labels,
    check_count,
    check_wanted,
    in_training_terms,
    read_labels,
    text_labels,
)
from mlpviz.data.table.dates import years_of
from mlpviz.data.table.table import Column, measurements

_USUAL_CLASS_ROWS = 10
_MOST_WARNINGS = 5
_MOST_DROPPED = 0.05


class Examples(NamedTuple):
    """Rows and their labels. `kept` marks them among the rows of the table."""

    rows: CodedRows
    labels: Array
    kept: Array


def examples(
    choice: Choice, settings: DataSettings, trained: Sequence[Label] | None = None
) -> Examples:
    """For test rows, `trained` gives the classes that their labels must be among."""
    pairs = list(zip(choice.features, choice.forms, strict=True))
    features = (_feature(*pair, is_test=trained is not None) for pair in pairs)
    values, categories = zip(*features, strict=True)
    gaps = {c: np.isnan(v) for c, v in zip(choice.features, values, strict=True)}
    label, measured = choice.label, [column for column, form in pairs if form and not form.is_date]
    if choice.is_regression:
        columns = [measurements(own, f"choose another {option('label')}") for own in choice.labels]
        targets = np.column_stack(columns) if len(columns) > 1 else columns[0]
        everything = np.ones(len(targets), dtype=bool)
        unlabelled = dict(zip(choice.labels, map(np.isnan, columns), strict=True))
        kept = _kept_rows(gaps, unlabelled, np.zeros(len(targets), dtype=int), everything)
        _warn_of_far_values(measured, kept, None)
        return Examples(_stacked(values, categories, kept), targets[kept], kept)

    labels = read_labels(label, trained or settings.classes or ())
    wanted = np.ones(len(label.table), dtype=bool)
    if trained:
        labels = in_training_terms(label, labels, trained)
    elif settings.classes:
        check_wanted(labels, settings.classes)
    if settings.classes:
        wanted = labels.rows_of(settings.classes)
    kept = _kept_rows(gaps, {label: labels.codes < 0}, labels.codes, wanted)
    if trained:
        _refuse_strangers(label, kept & ~labels.rows_of(trained), trained)
    else:
        _check_classes(label, labels, kept)
    used, codes = np.unique(labels.codes[kept], return_inverse=True)
    _warn_of_far_values(measured, kept, codes)
    names = np.array([labels.names[code] for code in used])
    return Examples(_stacked(values, categories, kept), names[codes], kept)


def _feature(column: Column, form: NumberFormat | None, is_test: bool) -> tuple[Array, Categories]:
    if is_test and column.is_empty and not column.is_tick_box:
        return np.full(len(column.table), np.nan), ()
    if form and form.is_date:
        return years_of(column), ()
    if form:
        return measurements(column, f"choose columns with {option('features')}"), ()
    if not column.is_numeric:
        check_category_count(column.name, len(column.distinct))
    names, codes = text_labels(column)
    categories = in_order(map(str, names))
    return np.array([*(categories.index(str(name)) for name in names), np.nan])[codes], categories


def _stacked(columns: Sequence[Array], categories: Sequence[Categories], kept: Array) -> CodedRows:
    """The kept rows, and the categories that are left among them."""
    rows, left = np.empty((len(columns), int(kept.sum()))), []
    for row, values, names in zip(rows, columns, categories, strict=True):
        row[:] = values[kept]
        if names:
            known = ~np.isnan(row)
            used, row[known] = np.unique(row[known], return_inverse=True)
            names = tuple(names[int(code)] for code in used)
        left.append(names)
    return CodedRows(rows.T, left)


def _kept_rows(
    gaps: dict[Column, Array], unlabelled: dict[Column, Array], classes: Array, wanted: Array
) -> Array:
    """A row that lacks a label always goes. `unlabelled` has the gaps of each label."""
    table = next(iter(unlabelled)).table
    labelled = wanted & ~np.any(list(unlabelled.values()), axis=0)
    if not wanted.any():
        raise MlpvizError(f"{table.name} has no rows of the chosen {option('classes')}. Add some.")
    whole = labelled.copy()
    for rows in gaps.values():
        whole &= ~rows
    loses_a_class = len(np.unique(classes[whole])) < len(np.unique(classes[labelled]))
    if loses_a_class or whole.sum() < (1 - _MOST_DROPPED) * labelled.sum():
        saved = words.count(int((labelled & ~whole).sum()), "row")
        log.warning(
            f"{table.name}: filled the missing values in {_gap_counts(gaps, labelled)} with the "
            f"training rows' median or most common value, to keep {saved}."
        )
        gaps, whole = {}, labelled
    kept, where = whole, _gap_counts(gaps | unlabelled, wanted)
    if not kept.any():
        raise MlpvizError(
            f"Every row of {table.name} has a missing value in {where}. "
            f"Fill them, or choose other columns with {option('features')} and {option('label')}."
        )
    if len(dropped := np.flatnonzero(wanted & ~kept)):
        log.warning(
            f"{table.name}: dropped {len(dropped):,} of {words.count(int(wanted.sum()), 'row')} "
            f"for missing values in {where}; "
            f"the first is {table.row_word} {table.lines[dropped[0]]}."
        )
    return np.asarray(kept)


def _gap_counts(gaps: dict[Column, Array], rows: Array) -> str:
    counts = {column.name: int((found & rows).sum()) for column, found in gaps.items()}
    return listing((f"{name} ({count:,})" for name, count in counts.items() if count), 6)


def _warn_of_far_values(columns: list[Column], kept: Array, classes: Array | None) -> None:
    def judged(column: Column) -> tuple[Column, Array, Array]:
        known = ~column.gaps[kept]
        rows, own = np.flatnonzero(kept)[known], None if classes is None else classes[known]
        return column, rows, far_values(column.values[rows], own) if len(rows) else known[:0]

    found = (triple for triple in map(judged, columns) if triple[2].any())
    for column, rows, far in islice(found, _MOST_WARNINGS):
        usual, others = column.values[rows[~far]], int(far.sum()) - 1
        also = f", like {words.count(others, 'more cell')} below" if others else ""
        log.warning(
            f"{column.quote(rows[far.argmax()])} is far from the rest of its column "
            f"({usual.min():g} to {usual.max():g}){also}. Such rows are kept, outside the "
            "picture. If it is a typo, correct it. If it means a missing value, list it in "
            f"{option('na_values')}."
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
