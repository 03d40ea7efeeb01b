"""Turn what a model gives into one probability for each class of the data."""

from typing import Any

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option, unknown
from mlpviz.data.dataset import Dataset
from mlpviz.network.activations import sigmoid, softmax
from mlpviz.network.network import as_probabilities
from mlpviz.recording.conventions import conventions_for

KINDS = ("logits", "probabilities", "log-probabilities")
_ONE_COLUMN = {"log_sigmoid": "log-probabilities", "tanh": "signed"}
_SLACK = 1e-2  # Probabilities in half precision add up to 1 only this closely.


def parse_kind(output: Any, data: Dataset) -> str | None:
    if output is None:
        return conventions_for(data.task).only_output
    kind = str(output).strip().lower().replace("_", "-").replace(" ", "-")
    if kind not in KINDS:
        raise unknown("output", output, KINDS)
    if not data.task.allows("output"):
        raise MlpvizError(f"A {data.task.name} has no {kind}. Remove {option('output')}.")
    return kind


def as_columns(outputs: Array, data: Dataset) -> Array:
    columns = outputs.reshape(len(outputs), -1)
    if columns.shape[1] in data.task.output_widths:
        return columns
    gives = f"The model gives {words.count(columns.shape[1], 'output')} for each row"
    usual = conventions_for(data.task)
    has_text_labels = any(isinstance(label, str) for label in data.classes)
    error = usual.width_error if columns.shape[1] != 1 or has_text_labels else usual.task_error
    targets = words.count(data.task.target_count, "target")
    reason = error.format(count=len(data.classes), classes=listing(data.classes), targets=targets)
    raise MlpvizError(f"{gives}, but {reason}")


def kind_of(columns: Array, ending: str | None) -> str | None:
    """What the outputs are, or None for one column in [0, 1], which may still be logits."""
    if ending in ("sigmoid", "step", "softmax"):
        return "probabilities"
    if columns.shape[1] > 1:
        # Log-probabilities are logits too, and softmax gives their probabilities back.
        if ending == "linear" or not in_unit_range(columns):
            return "log-probabilities" if ending == "log_sigmoid" else "logits"
        # Scores that stay within 0 and 1 for no visible reason are sigmoids, one for each class.
        is_shared = (np.abs(columns.sum(axis=1) - 1) <= _SLACK).all()
        return "probabilities" if is_shared or ending is None else "logits"
    if ending is not None:
        return _ONE_COLUMN.get(ending, "logits")
    return None if in_unit_range(columns) else "logits"


def in_unit_range(values: Array, slack: float = 1e-6) -> bool:
    return not (np.abs(values - 0.5) > 0.5 + slack).any()


def read_as(kind: str, columns: Array, order: list[int] | None = None) -> Array:
    """(rows, classes) probabilities; a regression's values stay as they are."""
    if kind == "values":
        return columns
    if kind == "logits":
        shares = sigmoid(columns) if columns.shape[1] == 1 else softmax(columns)
    elif kind == "log-probabilities":
        shares = np.exp(np.minimum(columns, 0))
    else:
        shares = np.clip((columns + 1) / 2 if kind == "signed" else columns, 0, 1)
    return as_probabilities(shares)[:, slice(None) if order is None else order]


def class_order(labels: list[Any] | None, data: Dataset) -> list[int] | None:
    """The model's column for each class of the data, or None where the two orders agree."""
    if labels is None or not data.task.allows("classes") or labels == data.classes:
        return None
    if set(labels) == set(data.classes):
        return [labels.index(label) for label in data.classes]
    if labels == list(range(len(data.classes))):
        return None  # It was fitted on class numbers, such as data.y.
    raise MlpvizError(
        f"The model knows the classes {listing(map(repr, labels))}, but the data has "
        f"{listing(map(repr, data.classes))}. Build the Dataset from the labels that you fit on."
    )
