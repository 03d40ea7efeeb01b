"""The health of whole layers: the size of their gradients, and their saturated and dead shares."""

from collections.abc import Sequence

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing
from mlpviz.network.network import Network
from mlpviz.run.diagnosis import (
    FLAT_BEYOND,
    SILENT_BELOW,
    NeuronIndex,
    NeuronStatus,
    neuron_statuses,
)
from mlpviz.run.objective import Objective

_LOPSIDED = 100  # Between the gradients of the first and the last hidden layer.
_TINY, _HUGE = 1e-5, 1e3
_LITTLE = 1e-3  # Of the error, at the first layer.
MOSTLY = 0.5  # A layer is at fault when more than this share of it is idle.
_EXAMINED = 7
_TWINS = ("duplicate", "mirror")


def gradient_sizes(network: Network, objective: Objective) -> Array:
    """The root mean square of each layer's weight gradient, the output layer's last."""
    with np.errstate(over="ignore"):
        sizes = [np.sqrt(np.mean(g**2)) for g in objective.gradients(network).weights]
    return np.nan_to_num(sizes, nan=1e100, posinf=1e100)


def error_passed(snapshot: Network, objective: Objective) -> float:
    """The size of the rows' errors at layer 1, as a share of their size at the output."""
    errors = objective.errors(snapshot, slice(None, None, len(objective.y) // 100 + 1))
    with np.errstate(all="ignore"):
        return float(np.linalg.norm(errors[0]) / np.linalg.norm(errors[-1]))


def gradient_fault(sizes: Array, network: Network, objective: Objective) -> tuple[str, str]:
    """Whether they are "vanishing" or "exploding", if either, and the evidence."""
    first, last, depth = sizes[0], sizes[-2:][0], len(sizes) - 1
    if sizes.max() > _HUGE:
        return "exploding", f"they reach {_rounded(sizes.max())}"
    if depth > 1 and first * _LOPSIDED < last and first:
        return "vanishing", f"layer 1 gets {_rounded(last / first)} times less than layer {depth}"
    if depth > 1 and first > _LOPSIDED * last and last:
        return "exploding", f"layer 1 gets {_rounded(first / last)} times more than layer {depth}"
    # Gradients are tiny at a minimum too. There the rows' errors arrive, and cancel.
    if depth and first < _TINY and 0 < (passed := error_passed(network, objective)) < _LITTLE:
        return "vanishing", f"the error is {_rounded(1 / passed)} times smaller at layer 1"
    return "", ""


def idle_kind(activation: str) -> str:
    """How neurons with this activation can stop learning: "saturated", "dead" or not at all."""
    return (
        "saturated" if activation in FLAT_BEYOND else "dead" if activation in SILENT_BELOW else ""
    )


def idle_share(activation: str, sums: Array) -> float:
    """The share of a layer's values that are saturated, or of its neurons that are dead."""
    if activation in FLAT_BEYOND:
        return float(np.mean(np.abs(sums) > FLAT_BEYOND[activation]))
    return float(np.mean(sums.max(axis=0) <= SILENT_BELOW.get(activation, -np.inf)))


def faulty_neurons(
    network: Network, X: Array, objective: Objective
) -> dict[NeuronIndex, NeuronStatus]:
    """With BatchNorm, a neuron that is idle at prediction may work well in training."""
    found = neuron_statuses(network, X)
    return {n: own for n, own in found.items() if own.kind in _TWINS or not objective.is_rescaled}


def faults(networks: Sequence[Network], objective: Objective) -> dict[str, str]:
    """What holds for most of a run's gradients, and for its last snapshot's layers."""
    if objective.is_rescaled:
        return {}
    found, final = {}, networks[-1]
    picks = np.unique(np.linspace(0, len(networks) - 1, _EXAMINED).round().astype(int))
    try:
        sizes = np.median([gradient_sizes(networks[at], objective) for at in picks], axis=0)
        kind, evidence = gradient_fault(sizes, networks[len(networks) // 2], objective)
    except MlpvizError:  # Its output has no gradient.
        kind = ""
    if kind and "step" not in final.activations:
        found["gradients"] = f"its gradients are {kind} (typically {evidence})"
    with np.errstate(all="ignore"):
        shares = list(map(idle_share, final.activations, final.forward(objective.X).sums[:-1]))
    for kind in ("saturated", "dead"):
        pairs = enumerate(zip(final.activations, shares, strict=False), 1)
        layers = [n for n, (name, share) in pairs if idle_kind(name) == kind and share > MOSTLY]
        if layers:
            which = f"layers {listing(layers)} are" if layers[1:] else f"layer {layers[0]} is"
            found[kind] = f"{which} mostly {kind}"
    # Layers that pass nothing back explain the gradients, so they come first.
    return dict(sorted(found.items(), key=lambda entry: entry[0] == "gradients"))


def _rounded(ratio: float) -> str:
    return words.rounded(ratio, 2)
