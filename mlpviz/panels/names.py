"""What a figure calls the features, the label and the classes."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from mlpviz.data.dataset import Dataset
from mlpviz.data.labels import Label, renamed
from mlpviz.network.network import Network
from mlpviz.style.text import one_line

_MOST_PREFIXED, _LONGEST_PREFIX = 4, 20


class Names(NamedTuple):
    """The names that the data gives or, without data, those that the weights hold."""

    features: list[str]
    label: str
    classes: list[Label]
    class_names: list[str]
    has_named_label: bool = False  # Whether `label` says what is predicted.

    @classmethod
    def of_data(cls, data: Dataset) -> Self:
        own = data.feature_names, data.label_name, data.classes, data.class_names
        return cls(*own, data.has_named_label)

    @classmethod
    def of_network(cls, network: Network) -> Self:
        coding, numbers = network.input_map.coding, range(1, network.features + 1)
        features = list(coding.names) if coding else [f"x{number}" for number in numbers]
        classes = list(network.classes or range(network.task.class_count))
        return cls(features, "y", classes, list(map(str, classes)))

    def shown_classes(self, given: Sequence[str] | Mapping[str, str] | None) -> list[str]:
        """A few bare numbers, or Yes and No, say more after their column's name."""
        names = list(map(one_line, renamed(self.classes, self.class_names, given)))
        label = one_line(self.label)
        is_short = len(names) <= _MOST_PREFIXED and len(label) <= _LONGEST_PREFIX
        if are_bare(names) and is_short and self.has_named_label:
            return [f"{label}: {name}" for name in names]
        return names


def are_bare(names: Sequence[str]) -> bool:
    """Whether these names say nothing without the question that they answer."""
    return all(re.fullmatch(r"-?\d+|true|false|yes|no|[tfyn]", name.lower()) for name in names)
