"""The columns to learn from, and why each of the others is left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.number_format import DATE, NumberFormat
from mlpviz.base.progress import log
from mlpviz.base.settings import DataSettings
from mlpviz.data.labels import looks_continuous
from mlpviz.data.table.cells import fold
from mlpviz.data.table.classes import class_key
from mlpviz.data.table.dates import FEWEST_DATES, holds_dates
from mlpviz.data.table.kinds import (
    CATEGORIES,
    NUMBERS,
    TINY_TABLE,
    counts_rows,
    is_id,
    kind_of_column,
    marks_a_split,
)
from mlpviz.data.table.label import given_labels, named_label, plain_label
from mlpviz.data.table.table import Column, Table

_FEWEST_TICKS = 3


@dataclass(frozen=True)
class Choice:
    """The chosen columns, and the reason for each that the default left out."""

    features: list[Column]
    forms: list[NumberFormat | None]  # None for a feature of categories.
    labels: list[Column]  # Only a regression can have more than one.
    is_regression: bool
    left_out: dict[Column, str] = field(default_factory=dict)

    @property
    def label(self) -> Column:
        """The first label."""
        return self.labels[0]


def choose(table: Table, settings: DataSettings) -> Choice:
    features = [table.find(name) for name in settings.features or ()]
    for index, column in enumerate(features):
        if column in features[:index]:
            raise MlpvizError(f"{option('features')} names {column.name!r} twice. Name it once.")
    given = given_labels(table, settings)
    named = given[0] if given else named_label(table, features)
    label = named or plain_label(table, features, settings)
    labels = given or [label]
    if both := next((column for column in labels if column in features), None):
        raise MlpvizError(
            f"{both.name!r} is both a feature and the label. Take it out of {option('features')}."
        )
    is_continuous = label.is_numeric and looks_continuous(label.distinct, len(table))
    may_be_curve = is_continuous and not settings.task and not settings.classes
    is_regression = settings.task == "regression" or (may_be_curve and named is not None)
    is_regression |= len(labels) > 1
    left_out: dict[Column, str] = {}
    if not features:
        features, left_out = _default_features(table, labels, is_regression, settings.classes)
    limits.COLUMNS.check(len(features))
    limits.CELLS.check(len(features) * len(table))
    may_be_dates = bool(settings.features) or len(features) == 1
    forms = [_form(column, may_be_dates) for column in features]
    is_regression |= may_be_curve and forms == [DATE]
    return Choice(features, forms, labels, is_regression, left_out)


def same_columns(choice: Choice, test: Table) -> Choice:
    """By name where both tables have a header, and otherwise by position."""
    training, chosen = choice.label.table, [*choice.features, *choice.labels]
    if training.headings and test.headings:
        found = [_namesake(column, test) for column in chosen]
    else:
        own, theirs = ([c for c in t.columns if not c.is_empty] for t in (training, test))
        if len(test.columns) == len(training.columns):
            own, theirs = training.columns, test.columns
        elif len(theirs) == len(chosen):
            own = sorted(chosen, key=lambda column: column.number)
        if len(theirs) != len(own):
            raise MlpvizError(
                f"{test.name} has {len(theirs)} columns and {training.name} has {len(own)}. "
                "Give both the same columns, or give both a header."
            )
        found = [theirs[own.index(column)] for column in chosen]
    found = [column.read_like(model) for column, model in zip(found, chosen, strict=True)]
    count = len(choice.features)
    return Choice(found[:count], choice.forms, found[count:], choice.is_regression)


def _namesake(column: Column, test: Table) -> Column:
    heading = column.heading
    if column.table.first_index is not None and test.first_index is not None and heading != "label":
        heading = f"x{column.number + column.table.first_index - test.first_index}"
    found = test.named(heading) or [level for level in test.index if level.heading == heading]
    if len(found) == 1:
        return found[0]
    if test.first_index is not None and not found:
        return Column(test, column.number, column.heading, np.zeros(len(test)))
    # Blank and repeated headings can only be told apart by their place.
    in_place = test.columns[column.number - 1 : column.number]
    if in_place and in_place[0].heading == column.heading:
        return in_place[0]
    raise MlpvizError(
        f"{test.name} needs one column named {column.name!r}, as in {column.table.name}. "
        f"It has {listing(other.name for other in test.columns)}. Rename or add the column."
    )


def _form(column: Column, may_be_dates: bool) -> NumberFormat | None:
    """Other text that the user names is taken for categories, however varied."""
    kind = kind_of_column(column)
    if (may_be_dates or kind == CATEGORIES) and holds_dates(column):
        is_series = kind != CATEGORIES or len(column.distinct) >= FEWEST_DATES
        return DATE if is_series else None
    is_numbers = kind != CATEGORIES and column.is_numeric
    return column.form if is_numbers or column.is_empty else None


def _default_features(
    table: Table, labels: list[Column], is_regression: bool, classes: Sequence[str] | None
) -> tuple[list[Column], dict[Column, str]]:
    label = labels[0]
    own = {*labels, *(table.one_hot.get(label, ()) if label not in table.columns else ())}
    others = [c for c in table.columns if c not in own and (c.heading or not c.is_empty)]
    left_out = {column: why for column in others if (why := _unfit(column))}
    features = [column for column in others if column not in left_out]
    counters = _counters(features, label, is_regression)
    features = [column for column in features if column not in counters]
    left_out |= dict.fromkeys(counters, "row numbers")
    if len(table) > TINY_TABLE:
        rows = _rows_of(label, classes) if classes else ~label.gaps
        leaks = {
            c: why
            for c in features
            for one in labels
            if (why := _leak(c, one, is_regression, rows))
        }
        if len(leaks) < len(features):
            features, left_out = [c for c in features if c not in leaks], left_out | leaks
    if not features and (dated := list(filter(holds_dates, [*left_out, *table.index]))):
        features = [max(dated, key=lambda column: len(column.distinct))]
        left_out.pop(features[0], None)
    if not features:
        reasons = listing(f"{column.name} ({why})" for column, why in left_out.items())
        raise MlpvizError(
            f"{table.name} has no column of numbers or categories to predict {label.name!r} from"
            f"{reasons and ', only ' + reasons}. Add one, or name the columns with "
            f"{option('features')} and {option('label')}."
        )
    return features, {column: left_out[column] for column in others if column in left_out}


def _counters(features: list[Column], label: Column, is_regression: bool) -> list[Column]:
    """x = 0, 1, 2 … is a true input if it is the only one, of a curve or of a tiny table."""
    counters = list(filter(counts_rows, features))
    if not counters or any(len(c.distinct) > 1 for c in features if c not in counters):
        return counters
    is_curve = is_regression or looks_continuous(label.distinct, len(label.table))
    return counters[:-1] if is_curve or len(label.table) <= TINY_TABLE else counters


def _rows_of(label: Column, classes: Sequence[str]) -> Array:
    spellings, codes = label.spellings
    wanted = set(map(class_key, classes))
    return np.asarray(np.array([class_key(text) in wanted for text in spellings])[codes])


def _unfit(column: Column) -> str:
    """Why a column is no feature, whatever the label."""
    if column.is_empty:
        return "empty"
    if is_id(column):
        return "IDs"
    if marks_a_split(column):
        return "marks a split"
    if (kind := kind_of_column(column)) not in (NUMBERS, CATEGORIES):
        return kind
    if column.is_tick_box and len(column.table) > TINY_TABLE:
        return "nearly one value" if np.bincount(_codes(column)).min() < _FEWEST_TICKS else ""
    return "one value" if not column.is_numeric and len(column.distinct) == 1 else ""


def _leak(column: Column, label: Column, is_regression: bool, rows: Array) -> str:
    """Why a model that was given this column would only seem to have learned, or could not."""
    if not is_regression and column.gaps.any() and _gaps_follow(column, label, rows):
        return "its missing values reveal the label"
    if column.gaps[rows].sum() > rows.sum() / 2:
        return "mostly missing"
    if is_regression:
        return "repeats the label" if _is_rescaled(column, label) else ""
    is_sibling = label.is_flag and any(
        column in flags and label in flags for flags in column.table.one_hot.values()
    )
    is_paired = _pairs_off(column, label)
    if is_paired and _may_be_a_cause(column, label):
        log.warning(
            f"{column.table.name}: {column.name!r} alone gives the label in every row. If it only "
            f"repeats the label, choose the other columns with {option('features')}."
        )
        return ""
    return "repeats the label" if is_sibling or is_paired else ""


def _gaps_follow(column: Column, label: Column, rows: Array) -> bool:
    """Whether some classes nearly always have a gap, and the others hardly ever."""
    classes = _codes(label)[rows]
    sizes = np.bincount(classes)
    shares = (np.bincount(classes, column.gaps[rows]) / np.maximum(sizes, 1))[sizes >= 3]
    always, seldom = shares >= 0.9, shares <= 0.1
    return bool(always.any() and seldom.any() and (always | seldom).all())


def _pairs_off(column: Column, label: Column) -> bool:
    """Whether each of its values goes with one class, and each class with one value."""
    if len(column.distinct) != len(label.distinct) or len(label.distinct) > limits.CLASSES.most:
        return False
    known = ~column.gaps & ~label.gaps
    pairs = np.unique(_codes(column)[known] * len(column.table) + _codes(label)[known])
    return len(pairs) == len(label.distinct)


def _may_be_a_cause(column: Column, label: Column) -> bool:
    """`alive`, yes or no, respells `survived`, 0 or 1. `sex` could truly decide it."""
    is_respelled = (column.is_flag and label.is_flag) or set(column.distinct) == set(label.distinct)
    return len(label.distinct) == 2 and not is_respelled


def _is_rescaled(column: Column, label: Column) -> bool:
    if not column.is_numeric or not label.is_numeric:
        return False
    known = np.isfinite(column.values) & np.isfinite(label.values)
    if known.sum() <= TINY_TABLE:
        return False
    with np.errstate(all="ignore"):  # A constant column correlates with nothing.
        return bool(abs(np.corrcoef(column.values[known], label.values[known])[0, 1]) > 0.999999)


def _codes(column: Column) -> Array:
    """A number for each row, shared by the spellings of one value."""
    if column.is_numeric:
        return np.asarray(np.unique(column.values, return_inverse=True)[1])
    spellings, codes = column.spellings
    return np.asarray(np.unique(list(map(fold, spellings)), return_inverse=True)[1][codes])
