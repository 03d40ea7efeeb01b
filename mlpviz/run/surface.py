"""The loss across a plane in weight space, and the paths that runs take on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import HUGE, Array
from mlpviz.network import backprop
from mlpviz.network.network import Network, layers_in
from mlpviz.run.objective import Objective
from mlpviz.run.run import Run

_BUDGET = 1_500_000_000  # Multiply-adds for a whole surface.
_SIDES, _ROWS = (15, 41), (64, 600)
_FINE_SIDE = 81  # With no hidden layer, the loss is quick to compute and has narrow valleys.
_MARGIN = 0.22
_MOST_SNAPSHOTS = 600  # From which the plane is chosen.


class LossSurface(NamedTuple):
    """The loss at each place of a grid. `paths` has each run's (snapshots, 2) places.

    `held` is the share of the paths' variance that lies in the plane, and `error` how far the
    surface is from the true loss, at most, under any snapshot.
    """

    across: Array
    up: Array
    losses: Array  # (up, across)
    paths: list[Array]
    labels: tuple[str, str]
    is_exact: bool
    held: float
    error: float
    objective: Objective


def share_surface(first: Run, second: Run) -> bool:
    """Whether two runs set out from one start, to minimise one loss.

    A run that diverged shares with none: beside its path, the others would be dots.
    """
    a, b = first.networks[0], second.networks[0]
    return (
        isinstance(a, Network)
        and isinstance(b, Network)
        and "diverged_at" not in first.settings | second.settings
        and (a.sizes, a.activations) == (b.sizes, b.activations)
        and all(first.settings.get(n) == second.settings.get(n) for n in ("loss", "class_weight"))
        and np.array_equal(first.data.X, second.data.X)
        and np.array_equal(first.data.y, second.data.y)
        and np.array_equal(a.input_map.scale, b.input_map.scale)
        and np.array_equal(a.flat(), b.flat())
    )


def loss_surface(runs: Sequence[Run]) -> LossSurface:
    template = runs[0].require_weights("The landscape panel")[-1]
    per_row = template.parameter_count + 25 * sum(template.sizes[1:])
    rows = int(np.clip(_BUDGET / per_row / _SIDES[1] ** 2, *_ROWS))
    finest = _SIDES[1] if template.sizes[2:] else _FINE_SIDE
    side = int(np.clip((_BUDGET / per_row / rows) ** 0.5, _SIDES[0], finest))
    objective = Objective(runs[0].data, runs[0].settings, rows)
    points = [
        np.array(
            [_behind(objective.as_trained(n), template).flat() for n in run.require_weights("")]
        )
        for run in runs
    ]
    everything = np.concatenate(points)
    origin, basis, labels, is_exact = _plane_of(everything, template)
    paths = [(own - origin) @ basis.T for own in points]
    places = np.concatenate(paths)

    inputs, activations = template.input_map(objective.X), template.trained_activations()

    def loss_at(parameters: Array) -> float:
        result = backprop.forward(*layers_in(parameters, template.sizes), activations, inputs)
        if template.activations[-1] != activations[-1].name:  # The loss sees another activation.
            result = template.forward_from(len(activations) - 1, result.sums[-1])
        return objective.value(template.read_out(result), template.activations[-1])

    spans = np.maximum(np.ptp(places, axis=0), 0.35 * np.ptp(places, axis=0).max() or 1)
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    across, up = (middle + np.outer(np.linspace(-1, 1, side), (0.5 + _MARGIN) * spans)).T
    with np.errstate(all="ignore"):
        losses = np.array([[loss_at(origin + (u, v) @ basis) for u in across] for v in up])
        pairs = zip(places, everything, strict=True)
        errors = [abs(loss_at(origin + place @ basis) - loss_at(own)) for place, own in pairs]
    error = float(np.nan_to_num(errors, nan=HUGE, posinf=HUGE).max())
    held = places.var(axis=0).sum() / everything.var(axis=0).sum() if not is_exact else 1.0
    losses = np.nan_to_num(losses, nan=HUGE, posinf=HUGE)
    return LossSurface(across, up, losses, paths, labels, is_exact, held, error, objective)


def _behind(network: Network, template: Network) -> Network:
    """The same function behind the template's scaling, which a recorded model's may have left."""
    own, wanted = network.input_map, template.input_map
    if np.array_equal(own.scale, wanted.scale) and np.array_equal(own.center, wanted.center):
        return network
    plain = network.unscaled()
    first = (
        plain.weights[0] * wanted.scale[:, None],
        plain.biases[0] + wanted.center @ plain.weights[0],
    )
    weights, biases = [first[0], *plain.weights[1:]], [first[1], *plain.biases[1:]]
    return Network(weights, biases, plain.activations, wanted, task=plain.task)


def _plane_of(points: Array, template: Network) -> tuple[Array, Array, tuple[str, str], bool]:
    """Two parameters, if no others vary; else the paths' two main directions."""
    varies = np.ptp(points, axis=0) > 1e-12 * np.abs(points).max()
    if varies.sum() <= 2:
        chosen = np.sort(np.argsort(~varies, kind="stable")[:2])
        basis, origin = np.zeros((2, points.shape[1])), points[-1].copy()
        basis[(0, 1), chosen], origin[chosen] = 1, 0
        return origin, basis, (_name(template, chosen[0]), _name(template, chosen[1])), True
    centred = points - points.mean(axis=0)
    # A path has far fewer snapshots than a large network has parameters.
    some = centred[:: -(-len(centred) // _MOST_SNAPSHOTS)]
    mixes = np.linalg.eigh(some @ some.T)[1][:, :-3:-1]
    sideways = np.random.default_rng(0).normal(size=(points.shape[1], 2))  # For a straight path.
    basis = np.linalg.qr(some.T @ mixes + 1e-12 * np.abs(centred).max() * sideways)[0].T
    basis *= np.where(basis @ (points[-1] - points[0]) < 0, -1, 1)[:, None]
    return (
        points[0] - (centred[0] - centred[0] @ basis.T @ basis),
        basis,
        ("main direction", "second direction"),
        False,
    )


def _name(network: Network, index: int) -> str:
    """A parameter as `mlpviz step` names it, or more simply for a lone neuron."""
    for layer, matrix in enumerate(network.weights, 1):
        source, unit = divmod(index, matrix.shape[1])
        if source <= len(matrix):
            if network.sizes[1:] == [1]:
                return "bias" if source == len(matrix) else f"weight {source + 1}"
            return (
                f"bias {layer}.{unit + 1}"
                if source == len(matrix)
                else f"weight {layer}.{source + 1}.{unit + 1}"
            )
        index -= matrix.size + matrix.shape[1]
    raise AssertionError
