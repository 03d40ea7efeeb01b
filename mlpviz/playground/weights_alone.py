"""The axes of a playground that has weights and no rows. They show what the network expects."""

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.geometry.planes import Plane, padded
from mlpviz.network.network import Network
from mlpviz.panels.view import View

_DEVIATIONS = 3  # How far an axis reaches on each side of the mean that the inputs were scaled for.
_GRID = (15, 15)


def expected_plane(view: View, network: Network) -> Plane:
    """Two features, with the others at their means or commonest categories."""
    names, coding = view.names.features, network.input_map.coding
    categories = list(coding.categories) if coding else [()] * len(names)
    centres, spreads = _feature_scaling(network)
    shown = _shown_columns(view)
    ends = [
        (-0.5, len(categories[n]) - 0.5)
        if categories[n]
        else (centres[n] - _DEVIATIONS * spreads[n], centres[n] + _DEVIATIONS * spreads[n])
        for n in shown
    ]
    origin, basis = centres.copy(), np.zeros((2, len(names)))
    origin[shown], basis[range(len(shown)), shown] = 0, 1
    if len(shown) == 1:  # The height shows the answer.
        places = (
            np.arange(len(categories[0]))
            if categories[0]
            else np.linspace(ends[0][0], ends[0][1], _GRID[0])
        )
        answers = network.predict(places[:, None])
        ends.append(view.task.target_limits or padded(answers))
    across, up = [*(names[n] for n in shown), view.names.label][:2]
    bands = (categories[shown[0]], categories[shown[1]] if shown[1:] else ())
    description = "a slice with the other features at typical values" if names[2:] else ""
    limits = view.picture.limits or (*ends[0], *ends[1])
    return Plane(origin, basis, basis.T, limits, (across, up), description, bands)


def expected_answers(network: Network, plane: Plane) -> tuple[float, float]:
    """The lowest and the highest answer across the plane, for a colour scale."""
    answers = network.predict(plane.lift(plane.grid(_GRID)))
    low, high = float(answers.min()), float(answers.max())
    return (low, high) if low < high else padded(answers)


def _feature_scaling(network: Network) -> tuple[Array, Array]:
    """Each feature's centre and spread. Derived inputs do not tell them, so there it is 0 and 1."""
    inputs = network.input_map
    if inputs.terms:
        return np.zeros(network.features), np.ones(network.features)
    if inputs.coding is None:
        return inputs.center, inputs.scale
    input_names = [name for name, _ in inputs.coding.inputs]
    firsts = [input_names.index(name) for name in inputs.coding.names]
    is_category = [bool(found) for found in inputs.coding.categories]
    return np.where(is_category, inputs.coding.fills, inputs.center[firsts]), inputs.scale[firsts]


def _shown_columns(view: View) -> list[int]:
    names, asked = view.names.features, view.picture.plane
    if not asked:
        return list(range(min(len(names), 2)))
    known = {name.casefold(): n for n, name in enumerate(names)}
    known = {str(n + 1): n for n in range(len(names))} | known
    shown = [known.get(name.casefold(), -1) for name in asked]
    if len(shown) != 2 or min(shown) < 0 or shown[0] == shown[1]:
        raise MlpvizError(
            f"Without data, {option('plane')} takes two of the features: {listing(names)}."
        )
    return shown
