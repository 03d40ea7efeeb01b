"""Labels of any kind, turned into class indices or regression targets."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option, unknown
from mlpviz.data.columns import column_names, is_missing, to_numpy

Label = str | int | float | bool


def label_vector(values: Any, rows: int) -> Array:
    """One label for each row. A single column is unwrapped, and one-hot rows become indices."""
    labels = to_numpy(values)
    if labels.dtype.kind == "U" and isinstance(values, list | tuple) and "nan" in labels:
        labels = np.array(values, dtype=object)  # Among text, NumPy spells a gap as a word.
    if labels.shape in ((rows, 1), (1, rows)):
        labels = labels.reshape(-1)
    elif labels.ndim == 2 and np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all():
        labels = labels.argmax(axis=1)
    if labels.shape != (rows,):
        hint = f" To predict a number for each column, add {option('task', 'regression')}."
        raise MlpvizError(
            f"Expected one label for each of the {rows:,} rows, but y has shape {labels.shape}."
            + (hint if labels.ndim == 2 and len(labels) == rows else "")
        )
    if labels.dtype.kind in "biuU":
        return labels
    if labels.dtype.kind == "f" and not np.isnan(labels).any():
        return labels.astype(np.float64)
    cells = labels.tolist()
    for row, cell in enumerate(cells):
        if is_missing(cell):
            raise MlpvizError(f"The label of row {row + 1} is missing. Remove or fill such rows.")
    if all(isinstance(cell, int | float | np.number | np.bool_) for cell in cells):
        numbers = np.array(cells)
        if numbers.dtype.kind in "biuf":
            return numbers
    return np.array([c.decode(errors="replace") if isinstance(c, bytes) else str(c) for c in cells])


def regression_targets(labels: Array) -> Array:
    if labels.dtype.kind not in "biuf" or not np.isfinite(labels).all():
        raise MlpvizError(
            f"Regression needs finite numbers as labels, but they start {listing(labels[:3])}. "
            f"Choose another label or remove {option('task', 'regression')}."
        )
    return labels.astype(np.float64)


def target_count(values: Any, rows: int, task: str | None) -> int:
    """How many targets y holds. Without a task, its columns may be the chances of classes."""
    y = to_numpy(values)
    if y.ndim != 2 or len(y) != rows or y.shape[1] < 2 or task == "classification":
        return 1
    if task is None:
        is_measured = y.dtype.kind in "iuf" and all(
            looks_continuous(np.unique(column), rows) for column in y.T
        )
        if not is_measured or np.allclose(y.sum(axis=1), 1, atol=1e-3):
            return 1
    limits.WIDTH.check(y.shape[1])
    return int(y.shape[1])


def target_names(given: str | Sequence[str] | None, y: Any, count: int) -> list[str]:
    """A name for each target: the user's, those of a data frame, or y1, y2 and so on."""
    if given is None or not np.ndim(given):
        if count == 1:
            return [str(given or (column_names(y) or ["y"])[0])]
        numbered = [f"{given or 'y'}{number}" for number in range(1, count + 1)]
        return numbered if given else column_names(y) or numbered
    names = [str(name) for name in given]
    if len(names) != count:
        raise MlpvizError(
            f"label_name gives {len(names)} names for {count} targets. Give one for each."
        )
    return names


def target_matrix(values: Any, rows: int, names: Sequence[str]) -> Array:
    """The checked (rows, targets) numbers of a regression with several targets."""
    y, own = to_numpy(values), column_names(values)
    if y.shape != (rows, len(names)):
        raise MlpvizError(
            f"Expected {len(names)} targets for each of the {rows:,} rows, but y has shape "
            f"{y.shape}. Give the training rows and the test rows the same targets."
        )
    if own and own != list(names) and sorted(own) == sorted(names):
        y = y[:, [own.index(name) for name in names]]
    columns = [label_vector(column, rows) for column in y.T]
    for name, column in zip(names, columns, strict=True):
        if column.dtype.kind not in "biuf" or not np.isfinite(column).all():
            raise MlpvizError(
                f"Several targets must all be finite numbers, but {name!r} starts "
                f"{listing(column[:3])}. Leave it out of y, or predict it alone."
            )
    return np.column_stack(columns).astype(np.float64)


def given_classes(classes: Any) -> list[Label]:
    """Classes in the user's own order, as plain values."""
    listed = to_numpy(classes)
    found: list[Label] = label_vector(listed, len(listed)).tolist() if listed.ndim == 1 else []
    if not found or len(set(found)) < len(found):
        raise MlpvizError(f"classes must list each label once, as in ['a', 'b']; got {classes!r}.")
    limits.CLASSES.check(len(found))
    return found


def find_classes(labels: Array, name: str, task_given: bool) -> list[Label]:
    """The distinct labels in order. Numbers sort as numbers, also when they come as text."""
    found = np.unique(labels)
    if not task_given and looks_continuous(found, len(labels)):
        raise MlpvizError(
            f"The label {name!r} looks continuous: {len(found):,} different numbers in "
            f"{len(labels):,} rows. To fit a curve to it, add {option('task', 'regression')}."
        )
    limits.CLASSES.check(len(found))
    classes: list[Label] = found.tolist()
    if found.dtype.kind == "f" and ((found == found.round()) & (np.abs(found) < 2**53)).all():
        return [int(value) for value in found]
    try:
        return sorted(classes, key=lambda label: float(np.asarray_chkfinite(float(label))))
    except ValueError:
        return classes


def looks_continuous(distinct: Array, rows: int) -> bool:
    """Whether these distinct labels are measurements and not classes."""
    if distinct.dtype.kind not in "iuf":
        return False
    if len(distinct) > limits.CLASSES.most:
        return True
    seldom_repeat = len(distinct) > rows / 2
    if (distinct != distinct.round()).any():
        return len(distinct) > 12 or (len(distinct) > 3 and seldom_repeat)
    return len(distinct) > 12 and seldom_repeat


def class_indices(labels: Array, classes: Sequence[Label]) -> Array:
    index = {label: position for position, label in enumerate(classes)}
    found, inverse = np.unique(labels, return_inverse=True)
    strangers = [label for label in found.tolist() if label not in index]
    if strangers:
        raise MlpvizError(
            f"The label {strangers[0]!r} is not among the training classes ({listing(classes)}). "
            "Use the same labels in the training and test rows."
        )
    return np.array([index[label] for label in found.tolist()], dtype=np.int64)[inverse]


def renamed(
    classes: Sequence[Label], usual: Sequence[str], names: Sequence[str] | Mapping[str, str] | None
) -> list[str]:
    """A name for each class. `names` are in the classes' order or by label, and replace `usual`."""
    labels = [str(label) for label in classes]
    if isinstance(names, Mapping):
        names = {str(label): name for label, name in names.items()}
        if strangers := [label for label in names if label not in labels]:
            raise unknown("class", strangers[0], labels)
        names = [names.get(label, name) for label, name in zip(labels, usual, strict=True)]
    names = [] if names is None else list(names)
    if names and len(names) != len(labels):
        raise MlpvizError(
            f"{option('class_names')} gives {len(names)} names for {len(labels)} classes "
            f"({listing(labels)}). Give one for each, in that order."
        )
    return [str(name) for name in names or usual]
