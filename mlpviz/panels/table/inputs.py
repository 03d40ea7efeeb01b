"""The first layer's inputs and weights in the table's own words, and a column for each neuron."""

from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.network.network import Network
from mlpviz.panels.names import are_bare
from mlpviz.panels.table.columns import short_names
from mlpviz.panels.view import View
from mlpviz.style.look import Look
from mlpviz.style.slot import Box
from mlpviz.style.text import one_line

# In text sizes: a neuron's column may be narrow if that lets all of them be shown.
_WIDTHS, _GAP = (5.0, 6.9), 1.25
_ALIKE = 0.85  # Two inputs with a higher correlation say nearly the same.
_SECOND_SHARE = 0.5  # A second input is named if it counts at least this much beside the first.


class Input(NamedTuple):
    """An input of the first layer, and its column.

    Its name, and the words for its high and its low values, go from the fullest to the shortest.
    """

    names: list[str]
    high: list[str]
    low: list[str]
    column: int


def inputs_of(view: View) -> list[Input]:
    def find() -> list[Input]:
        if terms := view.frame(-1).network.input_map.terms:
            return [_number([term], int("x1" not in term)) for term in terms]
        return [own for pair in enumerate(_categories(view)) for own in _inputs(view, *pair)]

    return view.cached("named inputs", find)


def _inputs(view: View, column: int, categories: tuple[str, ...]) -> list[Input]:
    """The inputs that one column makes. Three or more categories make one each."""
    names, form = short_names(view, column), view.data.formats[column]

    def wordings(value: str, negation: str = "") -> list[str]:
        """A word such as "female" can stand alone. A number or "yes" needs its column."""
        value = one_line(value)
        is_word = len(value) > 2 and value.replace(" ", "").isalpha() and not are_bare([value])
        named = [f"{name}: {negation}{value}" for name in names]
        return [*named, negation + value] if is_word else named

    if len(categories) > 2:
        return [
            Input(wordings(own), wordings(own), wordings(own, "not "), column) for own in categories
        ]
    if categories:
        return [
            Input(
                wordings(categories[-1]), wordings(categories[-1]), wordings(categories[0]), column
            )
        ]
    if len(values := np.unique(view.points.X[:, column])) == 2:
        return [
            Input(names, wordings(form.text(values[1])), wordings(form.text(values[0])), column)
        ]
    return [_number(names, column, ("later", "earlier") if form.is_date else ("high", "low"))]


def _number(names: list[str], column: int, ends: tuple[str, str] = ("high", "low")) -> Input:
    high, low = (
        [f"{word} {name}" for word in (end, arrow) for name in names]
        for end, arrow in zip(ends, "↑↓", strict=True)
    )
    return Input(names, high, low, column)


def _categories(view: View) -> list[tuple[str, ...]]:
    """As the network knows them. One that takes a category's position as a number has none."""
    coding = view.frame(-1).network.input_map.coding
    return list(coding.categories) if coding else [()] * view.data.X.shape[1]


def standard_weights(view: View, network: Network) -> Array:
    """The first layer's (inputs, neurons) weights, as they would be for standardised inputs."""

    def measure() -> Array:
        data = view.data
        usual = data.X[~data.far_rows(data.X, data.y)]
        return view.frame(-1).network.input_map.standardised(usual).scale

    scales = view.cached("input scales", measure)
    return np.asarray(network.weights[0] * (scales / network.input_map.scale)[:, None])


def effects(view: View, network: Network) -> Array:
    """Each weight times the spread of its input. A rare category has little effect."""
    spreads = view.cached("input spreads", lambda: _usual_inputs(view).std(axis=0))
    return np.asarray(network.weights[0] * (spreads / network.input_map.scale)[:, None])


def _usual_inputs(view: View) -> Array:
    """The first layer's inputs at the points, before any scaling, and without far rows."""
    return view.frame(-1).network.input_map.derive(view.points.X[~view.is_far])


def leading_inputs(view: View, unit: int) -> list[int]:
    """The one or two inputs that a trained neuron responds to most. The second adds something."""

    def find() -> list[int]:
        network, inputs = view.frame(-1).network, inputs_of(view)
        sizes, values = np.abs(effects(view, network)[:, unit]), _usual_inputs(view)
        first, *others = np.argsort(-sizes, kind="stable").tolist()
        for other in others:
            if sizes[other] <= _SECOND_SHARE * sizes[first]:
                break
            likeness = abs(np.corrcoef(values[:, first], values[:, other])[0, 1])
            if inputs[other].column != inputs[first].column and likeness < _ALIKE:
                return [first, other]
        return [first]

    return view.cached(("leading inputs", unit), find)


def neuron_columns(view: View, box: Box, look: Look, most: int) -> dict[int, Box]:
    """A column of the box for each of the most influential first-layer neurons that fit."""
    gap = _GAP * look.text
    tight, roomy = (max(int((box.width + gap) / (own * look.text + gap)), 1) for own in _WIDTHS)
    fitting = tight if tight >= view.hidden[0] else roomy
    units = view.most_influential(0, min(fitting, most))
    return dict(zip(units, box.columns([1] * len(units), gap), strict=True))
