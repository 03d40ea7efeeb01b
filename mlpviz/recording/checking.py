"""Compare a converted network, or sampled values, with the model's own outputs."""

from collections.abc import Callable

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.columns import deviations
from mlpviz.data.dataset import Dataset
from mlpviz.data.points import DrawnPoints
from mlpviz.geometry.planes import Plane, stretched
from mlpviz.network.activations import activation
from mlpviz.network.network import Network

CHECKED_ROWS = 32
_TOLERANCE = 5e-6
_ROUNDING_MARGIN = 4
TF32_ROUNDING, _SMALL_MOVE = 2.0**-10, 2.0**-7
_HAIR, _LEAST_JUMP = 1e-4, 2e-3  # Of an input's spread, and of an output's.


def check_places(data: Dataset, plane: Plane) -> Array:
    """Some rows, then places without rows: all over the plotted plane, and beyond its corners."""
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    shares = np.vstack([np.random.default_rng(0).random((24, 2)), corners, 2 * corners - 0.5])
    places = plane.lift(stretched(shares, plane.limits))
    return np.vstack([DrawnPoints.sample(data, CHECKED_ROWS).X, places])


def confirmed(network: Network, X: Array, wanted: Array, rounding: float) -> Network | None:
    """The network, if it gives the wanted outputs as closely as the model's precision allows."""
    X = network.input_map.coding.numbers(X) if network.input_map.coding else X
    errors = np.abs(network.read_out(network.forward(X)) - wanted)
    allowed: Array | float = _TOLERANCE * network.task.output_unit(np.abs(wanted).max())
    if errors.max() <= allowed:
        return network
    noise = _rounding_noise(network, X, rounding)
    if network.activations[-1] != "step":
        allowed = allowed + noise[-1].max(axis=1, keepdims=True)
    if (errors <= allowed).all():
        return network
    return _with_ties_settled(network, X, wanted, allowed, noise)


def is_rounding(network: Network, X: Array, outputs: Callable[[Array], Array]) -> bool:
    """Whether the model differs from the network as rounding does: anew for every small move.

    Some graphics cards round float32 products to 10 bits, and no type says so. A true difference
    between two functions would barely change.
    """
    coding = network.input_map.coding
    is_number = [not found for found in coding.categories] if coding else 1
    moved = X + _SMALL_MOVE * deviations(np.nan_to_num(X)) * is_number
    here, there = (network.outputs(rows) - outputs(rows) for rows in (X, moved))
    return bool(np.abs(there - here).mean() > 0.3 * np.abs(here).mean())


def _rounding_noise(network: Network, X: Array, rounding: float) -> list[Array]:
    """How far rounding may have moved each layer's sums. Independent errors add as squares."""
    values = [network.input_map(X), *network.forward(X).values[:-1]]
    variance = (rounding * network.input_map.derive(X) / network.input_map.scale) ** 2
    noise = []
    for a, weights, bias, name in zip(
        values, network.weights, network.biases, network.activations, strict=True
    ):
        variance = (variance + (rounding * a) ** 2) @ weights**2 + (rounding * bias) ** 2
        noise.append(_ROUNDING_MARGIN * np.sqrt(variance))
        if activation(name).name == "step":
            variance = np.zeros_like(variance)
    return noise


def _with_ties_settled(
    network: Network, X: Array, wanted: Array, allowed: Array | float, noise: list[Array]
) -> Network | None:
    """Move the bias of a step unit slightly, where float32 and float64 break a tie differently."""

    def misses(trial: Network) -> float:
        errors = np.abs(trial.outputs(X) - wanted)
        return float(errors[~(errors <= allowed)].sum())

    for layer in (n for n, name in enumerate(network.activations) if name == "step"):
        tied = np.abs(network.forward(X).sums[layer]) <= noise[layer]
        for unit in np.flatnonzero(tied.any(axis=0)).tolist():
            hair = 2 * noise[layer][tied[:, unit], unit].max() + 1e-30
            trials = [network, *(_nudged(network, layer, unit, by) for by in (hair, -hair))]
            network = min(trials, key=misses)
    return network if misses(network) == 0 else None


def _nudged(network: Network, layer: int, unit: int, by: float) -> Network:
    biases = [bias.copy() for bias in network.biases]
    biases[layer][unit] += by
    return network.with_layers(network.weights, biases)


def check_fit_to_sample(
    outputs: Callable[[Array], Array], data: Dataset, rows: Array, earlier: Array, rows_only: bool
) -> None:
    """Refuse a model whose values on a grid would say nothing about its answers at the rows.

    `earlier` are its outputs for these rows as part of another batch. With `rows_only` there is no
    grid, and the model is not asked about places beside the rows.
    """
    hair = _HAIR * deviations(rows) * [not (found or rows_only) for found in data.categories]
    exact, again, above, below = np.split(
        outputs(np.vstack([rows, rows, rows + hair, rows - hair])), 4
    )
    least = _LEAST_JUMP * (np.abs(exact) + data.task.output_unit(data.y.std()))
    if (np.abs(again - exact) > least).any() or (np.abs(earlier - exact) > 10 * least).any():
        raise MlpvizError(
            "The model answers the same rows differently each time, so its picture would be noise. "
            "Set it for prediction, with no dropout. A row's answer must not depend on the other "
            "rows of its batch, as it does with BatchNorm in training or a softmax with dim=0."
        )
    above, below = above - exact, below - exact
    # A steep or stepped model also changes over a tiny move, but differently on the two sides.
    is_spike = (np.abs(above) > 10 * least) & (np.abs(above - below) < 0.1 * np.abs(above))
    if is_spike.any(axis=1).mean() > 0.25:
        raise MlpvizError(
            "The model knows only the exact values in the rows, and answers differently right "
            "beside them, as with OneHotEncoder on numbers. Make such columns categories, as "
            "in frame['zone'].astype('category')."
        )
