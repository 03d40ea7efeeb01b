"""Dead, saturated and duplicate neurons, how much each matters, and where the loss is going."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.dataset import Dataset
from mlpviz.data.outliers import bulk
from mlpviz.data.points import thin
from mlpviz.geometry.planes import padded
from mlpviz.network.network import Network, decide
from mlpviz.run.metrics import Metrics

MOST_ROWS = 20_000
_SCREENED_ROWS = 64
FLAT_BEYOND = {"sigmoid": 5.3, "tanh": 2.65}  # Where the slope is under 2% of its peak.
SILENT_BELOW = {"relu": 0.0, "gelu": -3.0, "silu": -7.0}
_ALIKE = 0.9995
_READINGS_FOR_A_TURN = 3
_LEAST_FALL = 0.001  # As a share of the loss. Less may be the noise of batches.
_LEAST_CHANGE = 0.01  # As a share of the starting loss, over a whole training.

NeuronIndex = tuple[int, int]  # Layer and unit, both from 0.


class NeuronStatus(NamedTuple):
    """A neuron's fault. `twin` is the earlier unit that a duplicate or mirror follows."""

    kind: str  # dead, always on, always off, constant, duplicate, mirror or saturated
    twin: int = -1

    def phrases(self) -> list[str]:
        """Plain words for it, from the fullest to the shortest."""
        twin = self.twin + 1
        return {
            "dead": ["dead: never fires", "dead"],
            "always on": ["saturated: always on", "always on", "stuck"],
            "always off": ["saturated: always off", "always off", "stuck"],
            "constant": ["constant", "flat"],
            "duplicate": [f"duplicate of {twin}", f"same as {twin}", f"like {twin}"],
            "mirror": [f"mirror image of {twin}", f"mirrors {twin}", f"flips {twin}"],
            "saturated": ["saturated"],
        }[self.kind]


def training_rows(data: Dataset) -> tuple[Array, Array]:
    """The training rows that diagnosis reads: all of them, up to a bound."""
    rows = thin(data.groups(), MOST_ROWS)
    return data.X[rows], data.y[rows]


def neuron_statuses(network: Network, X: Array) -> dict[NeuronIndex, NeuronStatus]:
    """The neurons that are not working normally."""
    # A neuron that works on a few rows works on all, and most networks have no faulty one.
    found = _statuses_on(network, X[:: max(len(X) // _SCREENED_ROWS, 1)], strictness=0.9)
    return _statuses_on(network, X, strictness=1) if found else found


def _statuses_on(network: Network, X: Array, strictness: float) -> dict[NeuronIndex, NeuronStatus]:
    result = network.forward(X)
    found: dict[NeuronIndex, NeuronStatus] = {}
    for layer, name in enumerate(network.activations[:-1]):
        z, a = result.sums[layer], result.values[layer]
        flat_rows = (np.abs(z) > FLAT_BEYOND.get(name, np.inf)).sum(axis=0)
        facts = (z.min(axis=0), z.max(axis=0), flat_rows >= 0.99 * strictness * len(z))
        kinds = list(map(partial(_kind, name), *(fact.tolist() for fact in facts)))
        found |= {(layer, unit): NeuronStatus(kind) for unit, kind in enumerate(kinds) if kind}
        varying = [unit for unit, kind in enumerate(kinds) if kind in ("", "saturated")]
        least = _ALIKE - (1 - strictness) * 0.01
        around = partial(_sums_around, network, X, layer, varying)
        for later, earlier, kind in _twins(z[:, varying], a[:, varying], around, least):
            found[layer, varying[later]] = NeuronStatus(kind, varying[earlier])
    return found


def _kind(name: str, low: float, high: float, is_mostly_flat: bool) -> str:
    """The status of a neuron whose sums run from `low` to `high`; nothing if it works."""
    if name == "step" and (low >= 0 or high < 0):
        return "always on" if low >= 0 else "dead"
    if high <= SILENT_BELOW.get(name, -np.inf):
        return "dead"
    if max(low, -high) > FLAT_BEYOND.get(name, np.inf):
        return "always on" if low > 0 else "always off"
    if is_mostly_flat:
        return "saturated"
    return "constant" if low == high else ""


def _sums_around(network: Network, X: Array, layer: int, units: list[int]) -> Array:
    """Sums at places all over the rows' box. Lines can agree on the rows and differ off them."""
    sample = X[:: len(X) // 200 + 1].astype(np.float64)
    return network.forward(_places_around(sample.tobytes(), len(sample))).sums[layer][:, units]


@lru_cache(maxsize=4)  # Every frame of a film asks about the same rows.
def _places_around(rows: bytes, count: int) -> Array:
    columns = np.frombuffer(rows).reshape(count, -1).T
    low, high = np.transpose([padded(bulk(column)) for column in columns])
    return np.random.default_rng(0).uniform(low, high, (_SCREENED_ROWS, len(low)))


def _twins(
    z: Array, a: Array, around: Callable[[], Array], least: float
) -> Iterator[tuple[int, int, str]]:
    """Twins put their thresholds in the same place, and also rise and fall together."""
    aligned = np.abs(_cosines(z)) > least
    np.fill_diagonal(aligned, False)
    if not aligned.any():
        return
    likeness = np.tril(_cosines(a - a.mean(axis=0)), -1)
    alike = aligned & (np.abs(likeness) > least) & (np.abs(_cosines(around())) > least)
    for later in np.flatnonzero(alike.any(axis=1)).tolist():
        earlier = int(alike[later].argmax())
        yield later, earlier, "duplicate" if likeness[later, earlier] > 0 else "mirror"


def _cosines(columns: Array) -> Array:
    lengths = np.sqrt(np.maximum(np.einsum("ij,ij->j", columns, columns), 1e-150))
    directions = (columns / lengths).astype(np.float32)
    return np.asarray(directions.T @ directions)


def influence(network: Network, X: Array) -> list[Array]:
    """For each hidden neuron, how far it moves the next layer's sums over these rows."""
    values = network.forward(X).values[:-1]
    pairs = zip(values, network.weights[1:], strict=True)
    return [a.std(axis=0) * np.linalg.norm(onward, axis=1) for a, onward in pairs]


def score_drops(network: Network, data: Dataset, neurons: list[NeuronIndex]) -> list[float]:
    """How much training accuracy (R² for a regression) falls without each of these neurons."""
    X, y = training_rows(data)
    whole = network.forward(X)

    def score(outputs: Array) -> float:
        return data.task.score.of(decide(outputs, data.task), y)

    def without(layer: int, unit: int) -> Array:
        share = np.outer(whole.values[layer][:, unit], network.weights[layer + 1][unit])
        return network.read_out(network.forward_from(layer + 1, whole.sums[layer + 1] - share))

    full = score(network.read_out(whole))
    return [full - score(without(*neuron)) for neuron in neurons]


def is_improving(metrics: Metrics) -> bool:
    """Whether a tenth or more of the loss's fall came in the last quarter of the training."""
    loss, epochs = metrics.measured["loss"], metrics.epochs
    late = loss[epochs <= epochs[0] + 0.75 * np.ptp(epochs)].min() - loss[-1]
    return bool(late > max(0.1 * (loss[0] - loss[-1]), _LEAST_FALL * loss[-1]))


def is_unchanged(metrics: Metrics) -> bool:
    """Whether the loss was measured before any training, and hardly moved from there."""
    loss = metrics.measured["loss"]
    return bool(len(loss) > 1 and not metrics.epochs[0] and np.ptp(loss) < _LEAST_CHANGE * loss[0])


def overfitting_epoch(metrics: Metrics) -> float | None:
    """Where test loss turns up for good while training loss goes on falling."""
    if "test_loss" not in metrics.measured:
        return None
    train, test = metrics.measured["loss"], metrics.measured["test_loss"]
    best = int(test.argmin())
    # Medians of the last readings, so that the noise of small batches is not taken for a turn.
    tail = slice(max(best + 1, len(test) - 9), None)
    if len(test) - best <= _READINGS_FOR_A_TURN or np.median(train[tail]) >= train[best]:
        return None
    risen = np.median(test[tail]) - test[best]
    return float(metrics.epochs[best]) if risen > max(0.2 * test[best], 0.03 * test[0]) else None
