"""Which columns are the features, and the same columns in a table of test rows."""

from dataclasses import dataclass

import numpy as np

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.settings import DataSettings
from mlpviz.data.table import names
from mlpviz.data.table.label_column import plain_label
from mlpviz.data.table.table import Column, Table

_SHORTEST_COUNT = 5


@dataclass(frozen=True)
class Choice:
    """`left_out` gives the reason for each column that the default passed over."""

    features: list[Column]
    label: Column
    left_out: dict[Column, str]


def choose(table: Table, settings: DataSettings) -> Choice:
    features = [table.find(name) for name in settings.features or ()]
    for index, column in enumerate(features):
        if column in features[:index]:
            raise MlpvizError(f"{option('features')} names {column.name!r} twice. Name it once.")
    if settings.label is not None:
        label = table.find(settings.label)
    else:
        rest = [c for c in table.columns if c not in features and not c.is_empty]
        usable = [column for column in rest if not _is_id(column) or _is_class_id(column)]
        label = plain_label(table, usable, settings)
    if label in features:
        raise MlpvizError(
            f"{label.name!r} is both a feature and the label. Take it out of {option('features')}."
        )
    choice = Choice(features, label, {}) if features else _default_features(table, label)
    limits.COLUMNS.check(len(choice.features))
    limits.CELLS.check(len(choice.features) * len(table))
    return choice


def same_columns(choice: Choice, test: Table) -> Choice:
    """By name where both tables have a header, and otherwise by position."""
    training, chosen = choice.label.table, [*choice.features, choice.label]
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
    return Choice(found[:-1], found[-1], {})


def _namesake(column: Column, test: Table) -> Column:
    found = test.named(column.heading)
    if len(found) == 1:
        return found[0]
    # Blank and repeated headings can only be told apart by their place.
    in_place = test.columns[column.number - 1 : column.number]
    if in_place and in_place[0].heading == column.heading:
        return in_place[0]
    raise MlpvizError(
        f"{test.name} needs one column named {column.name!r}, as in {column.table.name}. "
        f"It has {listing(other.name for other in test.columns)}. Rename or add the column."
    )


def _default_features(table: Table, label: Column) -> Choice:
    features, left_out = [], {}
    for column in table.columns:
        if column is label or (column.is_empty and not column.heading):
            continue
        if column.is_empty:
            left_out[column] = "empty"
        elif _is_id(column):
            left_out[column] = "IDs"
        elif column.is_numeric or column.has_units:  # the units are refused later, by line
            features.append(column)
        else:
            left_out[column] = "text"
    if len(features) > 2 and _counts_rows(features[0]):
        left_out[features.pop(0)] = "row numbers"
    if not features:
        raise MlpvizError(
            f"{table.name} has no column of numbers to predict {label.name!r} from. "
            f"Add one, or name the columns with {option('features')} and {option('label')}."
        )
    return Choice(features, label, left_out)


def _is_id(column: Column) -> bool:
    if column.heading:
        return names.says_id(column.heading) and not _has_fractions(column)
    if column.table.headings is None or column.number > 1:
        return False
    return not _has_fractions(column)


def _is_class_id(column: Column) -> bool:
    """`species_id` is no feature, but its values repeat, so it may be the label."""
    is_last = column is column.table.columns[-1]
    named = is_last or names.says_label(column.heading) or names.says_class(column.heading)
    return named and len(column.distinct) <= len(column.table) / 2


def _has_fractions(column: Column) -> bool:
    return column.is_numeric and bool((column.distinct % 1).any())


def _counts_rows(column: Column) -> bool:
    values = column.values
    counts = bool((values == values[0] + np.arange(len(values))).all()) and values[0] in (0, 1)
    return column.number == 1 and len(values) >= _SHORTEST_COUNT and counts
