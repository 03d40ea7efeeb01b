"""From a table and the user's choices to a Dataset."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.progress import log
from mlpviz.base.settings import DataSettings, TrainingSettings
from mlpviz.data.dataset import Dataset
from mlpviz.data.labels import Label
from mlpviz.data.table.choice import Choice, choose, same_columns
from mlpviz.data.table.examples import examples
from mlpviz.data.table.source import is_standard_input, open_table, stem


def read_table(
    source: Any,
    *,
    features: Sequence[str | int] | str | int | None = None,
    label: str | int | None = None,
    task: str | None = None,
    classes: Sequence[Label] | str | None = None,
    test: Any = None,
    holdout: float | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    seed: int = 0,
) -> Dataset:
    """Read a text table or a workbook, standard input ("-"), or a pandas or Polars frame.

    `features` and `label` are column names, in any case, or numbers from 1. Without them the
    label is taken where it is plain, and the features are the other columns of numbers, IDs
    apart. `classes` keeps only those labels. Test rows come from a second table, `test`, or
    from a `holdout` share of each class, which `seed` picks.
    """
    settings = DataSettings.of(
        {"features": features, "label": label, "task": task, "classes": classes}
        | {"test": test, "holdout": holdout, "encoding": encoding, "sheet": sheet}
    )
    seed = TrainingSettings(seed=seed).seed
    _refuse_conflicts(source, settings)
    choice = choose(open_table(source, settings.encoding, settings.sheet), settings)
    data = Dataset(
        *examples(choice, settings),
        task="classification" if settings.classes else settings.task,
        feature_names=_feature_names(choice),
        label_name=choice.label.name,
        name=stem(source),
    )
    if settings.test is not None:
        table = open_table(settings.test, settings.encoding, settings.sheet, role="test")
        data.test = Dataset(
            *examples(same_columns(choice, table), settings, data.classes),
            task=settings.task,
            classes=data.classes,
            feature_names=data.feature_names,
            label_name=data.label_name,
            name=data.name,
        )
    elif settings.holdout is not None:
        data = data.with_holdout(settings.holdout, seed)
    log.info(_summary(choice, data))
    return data


def _refuse_conflicts(source: object, settings: DataSettings) -> None:
    if settings.test is not None and settings.holdout is not None:
        raise MlpvizError(f"Give {option('test')} or {option('holdout')}, not both.")
    if settings.classes and settings.task == "regression":
        raise MlpvizError(f"Regression has no classes. Drop {option('classes')}.")
    if is_standard_input(source) and is_standard_input(settings.test):
        raise MlpvizError(f"Standard input holds one table. Give {option('test')} a file.")


def _feature_names(choice: Choice) -> list[str]:
    """Headings, made different where they repeat. Without one, column 3 is x3."""
    uses = Counter(column.heading for column in choice.features)
    return [
        f"{c.heading} ({c.number})"
        if c.heading and uses[c.heading] > 1
        else c.heading or f"x{c.number}"
        for c in choice.features
    ]


def _summary(choice: Choice, data: Dataset) -> str:
    table = choice.label.table
    rows = words.count(len(data) + len(data.test or ()), "row")
    if data.test:
        rows += f" ({len(data):,} to train on, {len(data.test):,} to test)"
    kind = "regression" if data.is_regression else f"{len(data.classes)} classes"
    parts = [
        f"{table.name}: {rows}",
        f"features {listing(column.name for column in choice.features)}",
        f"label {choice.label.name} ({kind})",
    ]
    if choice.left_out:
        reasons = (f"{column.name} ({why})" for column, why in choice.left_out.items())
        parts.append(f"left out {listing(reasons)}")
    if table.title_lines:
        parts.append(f"skipped {words.count(table.title_lines, table.row_word)} above the table")
    return "; ".join(parts) + "."
