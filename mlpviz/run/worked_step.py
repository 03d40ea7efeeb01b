"""One step of gradient descent on one row, with every number that it involves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import HUGE, Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.settings import StepSettings
from mlpviz.data.points import thin
from mlpviz.network import backprop
from mlpviz.network.activations import sigmoid
from mlpviz.network.losses import SquaredError
from mlpviz.network.network import Network, decide
from mlpviz.run.run import Run

_CANDIDATES, _MOMENTS = 2_000, 30

_RATES = [float(f"{digit}e{power}") for power in range(-12, 1) for digit in (1, 2, 5)][:-2]
_LOSS_KEPT, _ENOUGH_WRONG = 0.5, 0.1


class Weight(NamedTuple):
    """Where a weight is, all counted from 0. A `source` of -1 is the bias."""

    layer: int
    source: int
    unit: int

    def __str__(self) -> str:
        return ".".join(str(index + 1) for index in self)


class WorkedStep:
    """The forward pass, the loss, the errors and the update, for one training row.

    `values` has a vector for each column of the network, the inputs first. `sums`, `slopes` and
    `errors` (dLoss/dz) have one for each layer. `network` has the weights as they were trained.
    """

    def __init__(
        self, run: Run, settings: StepSettings, lr: float | None, at_epoch: Sequence[float] | None
    ) -> None:
        networks = run.require_weights("A step")
        run.data.task.require_one_target("A step")
        run.objective.require_real_gradients("A step")
        if len(at_epoch or ()) > 1:
            raise MlpvizError(
                f"A step starts from one snapshot. Give {option('at_epoch')} one epoch."
            )
        if run.mismatch:
            raise MlpvizError(run.mismatch)
        if "step" in networks[-1].activations:
            raise MlpvizError(
                "A step neuron is flat on both sides, so no error flows back through it. "
                f"Use a smooth one, such as {option('activation', ['sigmoid'])}."
            )
        self.run, self.act, self.objective = run, settings.act, run.objective
        self.position = _moment(run, networks) if not at_epoch else run.clock.nearest(at_epoch[0])
        self.row = _checked_row(run, settings.row, networks[self.position])
        self.network = network = self.objective.as_trained(networks[self.position])
        self.activations = network.trained_activations()
        self._inputs = network.input_map(run.data.X[[self.row]])
        y = self.objective.targets(run.data.y[[self.row]])
        self.targets = _targets(y[0], network.sizes[-1], self.activations[-1].name)

        with np.errstate(all="ignore"):
            result = self._forward(network)
            last = self.activations[-1], result.sums[-1], result.values[-1]
            delta = self.objective.loss.delta(*last, y)
            errors = backprop.deltas(network.weights, self.activations, result, delta)
            self.loss = self.loss_of(network)
        if not np.abs(np.hstack([*result.sums, *errors, [[self.loss]]])).max() < HUGE:
            raise MlpvizError(
                f"At {run.clock.text(run.epochs[self.position])} the numbers overflow. "
                f"Choose an earlier moment with {option('at_epoch')}."
            )
        self.sums, self.errors = [z[0] for z in result.sums], [error[0] for error in errors]
        self.values = self.values_of(network)
        self.slopes = [
            f.slope(z, a).astype(float)
            for f, z, a in zip(self.activations, self.sums, self.values[1:], strict=True)
        ]
        self.gradients = list(map(np.outer, self.values, self.errors))
        self.weight = self._checked_weight(settings.weight)
        self.rate_is_chosen, self.lr = lr is None, lr or self._visible_rate()

    def moved(self, share: float = 1, lr: float | None = None) -> Network:
        """The network after this share of the update."""
        rate, old = share * (lr or self.lr), self.network
        weights = [w - rate * g for w, g in zip(old.weights, self.gradients, strict=True)]
        biases = [b - rate * g for b, g in zip(old.biases, self.errors, strict=True)]
        return old.with_layers(weights, biases)

    def values_of(self, network: Network) -> list[Array]:
        return [a[0] for a in (self._inputs, *self._forward(network).values)]

    def loss_of(self, network: Network) -> float:
        """The loss of the row. Logarithms are taken from the sums, so that none is infinite."""
        result, loss, name = self._forward(network), self.objective.loss, self.activations[-1].name
        z, a = result.sums[-1][0], result.values[-1][0]
        if isinstance(loss, SquaredError):
            return loss.factor * float(np.sum((a - self.targets) ** 2))
        if name == "softmax":
            return float(np.logaddexp.reduce(z - z[self.targets.argmax()]))
        return float(np.logaddexp(0, -self._log_odds(z)).sum())

    @property
    def chances(self) -> Array:
        """The probability that is given to the right answer, by each output that is judged."""
        if self.activations[-1].name == "softmax":
            return self.values[-1][[self.targets.argmax()]]
        return sigmoid(self._log_odds(self.sums[-1]))

    def weight_in(self, network: Network) -> float:
        layer, source, unit = self.weight
        return float(
            (network.weights[layer][source] if source >= 0 else network.biases[layer])[unit]
        )

    @property
    def gradient(self) -> float:
        layer, source, unit = self.weight
        return float((self.gradients[layer][source] if source >= 0 else self.errors[layer])[unit])

    def ranked(self, column: int) -> list[int]:
        """A column's units, from the one that matters most to the chosen weight."""
        layer, source, unit = self.weight
        sizes = np.abs(self.errors[column - 1] if column else self.values[0])
        if column == layer:
            sizes = np.abs(self.values[column] * self.network.weights[layer][:, unit])
        elif column == layer + 2:
            sizes = np.abs(self.errors[layer + 1] * self.network.weights[layer + 1][unit])
        first = []
        if column == layer and source >= 0:  # A bias has no source.
            first.append(source)
        if column == layer + 1:
            first.append(unit)
        if column == len(self.errors):
            first.append(int(self.targets.argmax()))
        return list(dict.fromkeys([*first, *np.argsort(-sizes, kind="stable").tolist()]))

    def _forward(self, network: Network) -> backprop.Pass:
        return backprop.forward(network.weights, network.biases, self.activations, self._inputs)

    def _log_odds(self, z: Array) -> Array:
        """Of the right answer. tanh(z) is 2 sigmoid(2z) - 1."""
        gain = 2 if self.activations[-1].name == "tanh" else 1
        return np.asarray(np.where(self.targets == 1, gain, -gain) * z)

    def _checked_weight(self, name: str | None) -> Weight:
        """By default, the one that moves most in the first layer that moves at all."""
        if name is None:
            layer = next((n for n, g in enumerate(self.gradients) if g.any()), 0)
            sizes = np.abs(self.gradients[layer])
            return Weight(layer, *divmod(int(sizes.argmax()), sizes.shape[1]))
        weight, widths = Weight(*(int(part) - 1 for part in name.split("."))), self.network.sizes
        ends = widths[weight.layer : weight.layer + 2]
        if len(ends) < 2 or weight.source >= ends[0] or weight.unit >= ends[1]:
            raise MlpvizError(
                f"A {'-'.join(map(str, widths))} network has no weight {name}. Give the layer, the "
                "input or neuron that it comes from (0 for the bias) and the neuron that it feeds."
            )
        return weight

    def _visible_rate(self) -> float:
        """The largest round rate up to which the loss falls steadily, and by half at most."""
        best, loss = _RATES[0], self.loss
        for rate in _RATES:
            with np.errstate(all="ignore"):
                after = self.loss_of(self.moved(lr=rate))
            if not _LOSS_KEPT * self.loss <= after <= loss * (1 + 1e-12):
                break
            best, loss = rate, after
        return best


def _targets(y: float, outputs: int, activation: str) -> Array:
    targets = np.array([y] if outputs == 1 else np.arange(outputs) == y, dtype=float)
    return 2 * targets - 1 if activation == "tanh" else targets


def _moment(run: Run, networks: list[Network]) -> int:
    """A late snapshot with much still to learn, since there a step moves the boundary visibly."""
    if run.stopped == "diverged":
        return 0
    rows = thin(run.data.groups(), _CANDIDATES)
    X, y = run.data.X[rows], run.data.y[rows]
    positions = np.unique(np.linspace(0, len(run) - 1, _MOMENTS).round().astype(int))[::-1]
    wrong = [min(np.mean(networks[at].predict(X) != y), _ENOUGH_WRONG) for at in positions]
    return int(positions[np.argmax(wrong)])


def _checked_row(run: Run, row: int | None, network: Network) -> int:
    """By default a wrong one, without gaps or far values."""
    data = run.data
    if row is not None:
        if row >= len(data):
            raise MlpvizError(
                f"There is no row {row:,}: the training rows are numbered from 0 to "
                f"{len(data) - 1:,}. Lower {option('row')}."
            )
        return row
    rows = thin(data.groups(), _CANDIDATES)
    X, y = data.X[rows], data.y[rows]
    outputs = network.outputs(X)
    unfit, is_right = data.task.distance_from_example(outputs, y), decide(outputs) == y
    is_unusual = data.far_rows(X, y) | data.filled_mask()[rows].any(axis=1)
    return int(rows[np.lexsort((unfit, is_unusual, is_right))[0]])
