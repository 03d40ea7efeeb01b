"""A layer's coordinates laid out on a flat panel, the same way for the whole run."""

from dataclasses import dataclass

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.plane import Limits, principal_directions
from mlpviz.network.activations import activation
from mlpviz.network.network import Network
from mlpviz.panels import projection
from mlpviz.panels.cube import CUBE_CORNERS, cube_view
from mlpviz.panels.projection import Projection
from mlpviz.panels.sweeping import rough_values
from mlpviz.panels.view import View

_SURVEY_WORK = 400_000_000  # Frames × points × parameters, spent on finding the limits.


@dataclass(frozen=True, eq=False)
class LayerSpace:
    """`low` and `high` bound each unit's values. `exact` means that nothing is projected away."""

    project: Projection
    limits: Limits
    low: Array
    high: Array
    exact: bool

    @property
    def units(self) -> int:
        return len(self.low)


def layer_space(view: View, layer: int) -> LayerSpace:
    return view.remember(("layer space", layer), lambda: _fit(view, layer))


def output_direction(view: View, layer: int, position: int = -1) -> Array | None:
    """The weights from this layer to the output, where they come down to one direction."""
    network = view.run.networks[position]
    if not isinstance(network, Network) or layer != len(network.hidden) - 1:
        return None
    weights = network.weights[-1]
    if weights.shape[1] > 2:
        return None
    return np.asarray(weights[:, 0] if weights.shape[1] == 1 else weights[:, 1] - weights[:, 0])


def _surveyed(view: View, position: int, layer: int) -> Array:
    snapshot = view.run.networks[position]
    if isinstance(snapshot, Network):
        return rough_values(snapshot, view.points.X, layer)
    return view.frame(position).values(layer)


def _fit(view: View, layer: int) -> LayerSpace:
    affordable = _SURVEY_WORK // (len(view.points) * view.final.parameter_count)
    positions = view.survey(max(affordable, 8))
    final = view.frame(-1)
    usual, direction = ~view.is_far, output_direction(view, layer)
    values = final.values(layer)[usual].astype(np.float64)
    units, bounds = values.shape[1], activation(view.final.activations[layer]).bounds

    if units <= 3:
        project = Projection(np.zeros(units), np.eye(units))
    elif direction is not None:
        project = projection.along_direction(values, direction)
    elif view.data.is_regression:
        origin = values.mean(axis=0)
        project = Projection(origin, principal_directions(values - origin, 2))
    else:
        project = projection.keeping_answers(values, final.outputs[usual])

    if units <= 3 and bounds:
        low, high = np.full(units, float(bounds[0])), np.full(units, float(bounds[1]))
    else:
        seen = (project(_surveyed(view, position, layer)[usual]) for position in positions)
        extremes = np.concatenate([(places.min(axis=0), places.max(axis=0)) for places in seen])
        low, high = extremes.min(axis=0), extremes.max(axis=0)
        high = np.where(high - low > 1e-9, high, low + 1)

    corners, margin = np.array([low, high]), 0.25 if "step" in view.final.activations else 0.06
    if units == 1:
        project = Projection(np.zeros(1), np.array([[1.0, 0.0]]))
        corners = np.column_stack([corners, (-1, 1)])
    elif units == 3:
        project = cube_view(low, high, direction)
        corners, margin = project(low + CUBE_CORNERS * (high - low)), 0.1
    (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
    across, up = margin * (right - left), margin * (top - bottom)
    limits = (left - across, right + across, bottom - up, top + up)
    if units > 3:
        low, high = values.min(axis=0), values.max(axis=0)
    return LayerSpace(project, limits, low, high, exact=units <= 2)
