"""The first layer's inputs and weights in the table's own words, and a column for each neuron."""

from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.network.network import Network
from mlpviz.panels.table.columns import column_name, named_value
from mlpviz.panels.view import View
from mlpviz.style.look import Look
from mlpviz.style.slot import Box
from mlpviz.style.text import one_line

_NARROWEST, _GAP = 5.4, 1.25  # Of the neurons' columns, in text sizes.
_SECOND_SHARE = 0.5  # A second input is named if it counts at least this much beside the first.


class Input(NamedTuple):
    """An input of the first layer: its name, the words for its high and low values, its column."""

    name: str
    high: str
    low: str
    column: int


def inputs_of(view: View) -> list[Input]:
    return view.cached("named inputs", lambda: _inputs(view))


def _inputs(view: View) -> list[Input]:
    terms = view.frame(-1).network.input_map.terms
    if terms:
        return [Input(term, f"high {term}", f"low {term}", int("x1" not in term)) for term in terms]
    found = []
    for column, categories in enumerate(_categories(view)):
        name = column_name(view, column)
        values = [named_value(name, one_line(category)) for category in categories]
        if len(values) > 2:
            found += [Input(value, value, f"not {value}", column) for value in values]
        elif values:
            found.append(Input(values[-1], values[-1], values[0], column))
        elif len(two := np.unique(view.points.X[:, column])) == 2:
            low, high = (f"{name}: {view.data.formats[column].text(value)}" for value in two)
            found.append(Input(name, high, low, column))
        else:
            high, low = (
                ("later", "earlier") if view.data.formats[column].is_date else ("high", "low")
            )
            found.append(Input(name, f"{high} {name}", f"{low} {name}", column))
    return found


def _categories(view: View) -> list[tuple[str, ...]]:
    """As the network knows them. One that takes a category's position as a number has none."""
    coding = view.frame(-1).network.input_map.coding
    return list(coding.categories) if coding else [()] * view.data.X.shape[1]


def standard_weights(view: View, network: Network) -> Array:
    """The first layer's (inputs, neurons) weights, as they would be for standardised inputs."""
    scales = view.cached(
        "input scales", lambda: view.frame(-1).network.input_map.standardised(view.data.X).scale
    )
    return np.asarray(network.weights[0] * (scales / network.input_map.scale)[:, None])


def effects(view: View, network: Network) -> Array:
    """Each weight times the spread of its input. A rare category has little effect."""
    spreads = view.cached(
        "input spreads", lambda: view.frame(-1).network.input_map.derive(view.points.X).std(axis=0)
    )
    return np.asarray(network.weights[0] * (spreads / network.input_map.scale)[:, None])


def leading_inputs(view: View, unit: int) -> list[int]:
    """The one or two inputs that a trained neuron responds to most, from different columns."""
    sizes, inputs = np.abs(effects(view, view.frame(-1).network)[:, unit]), inputs_of(view)
    first, *others = np.argsort(-sizes, kind="stable").tolist()
    others = [n for n in others if inputs[n].column != inputs[first].column]
    return [first, *(n for n in others[:1] if sizes[n] >= _SECOND_SHARE * sizes[first])]


def neuron_columns(view: View, box: Box, look: Look, most: int) -> dict[int, Box]:
    """A column of the box for each of the most influential first-layer neurons that fit."""
    gap = _GAP * look.text
    fitting = max(int((box.width + gap) / (_NARROWEST * look.text + gap)), 1)
    units = view.most_influential(0, min(fitting, most))
    return dict(zip(units, box.columns([1] * len(units), gap), strict=True))
