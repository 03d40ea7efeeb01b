"""Match a network's classes to those of some data by name, whatever their order."""

from collections.abc import Sequence

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing
from mlpviz.data.labels import Label
from mlpviz.data.table.classes import class_key


def positions_by_name(own: Sequence[Label], wanted: Sequence[Label]) -> list[int]:
    """For each wanted class, its position among the network's own."""
    # As in a table, 1 and "1.0" are one class, and so are Yes and yes, unless both are present.
    for key in (str, class_key):
        positions = {key(label): position for position, label in enumerate(own)}
        order = [positions.get(key(label), -1) for label in wanted]
        if sorted(order) == list(range(len(own))):
            return order
    raise MlpvizError(
        f"The weights are for the classes {listing(own)}, but the data has {listing(wanted)}. "
        'Use data with the same labels, or change the names under "classes" in the weights file '
        "(in Python, use network.with_classes)."
    )


def reordered_outputs(
    weights: Array, biases: Array, activation: str, order: list[int]
) -> tuple[Array, Array]:
    """An output layer that gives each class the same score as before, in another order."""
    if len(biases) > 1 or order == [0, 1]:
        columns = order if len(biases) > 1 else [0]
        return weights[:, columns], biases[columns]
    # One neuron scores the second class, so it must now give the opposite answer.
    if activation == "clip":
        return -weights, 1 - biases
    if activation == "step":  # A sum of exactly 0 fired before, so now it must not.
        return -weights, np.nextafter(-biases, -np.inf)
    return -weights, -biases
