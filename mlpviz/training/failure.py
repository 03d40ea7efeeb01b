"""Notice a training that wrecked itself while its weights stayed finite."""

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.points import Points
from mlpviz.network.network import Network, decide
from mlpviz.run.run import Run

_EXPLOSION = 5.0


def find_failure(run: Run) -> tuple[float, str] | None:
    """The epoch from which the run is ruined, and how. None for a run that is merely poor."""
    networks, loss = run.weighted("Training"), run.metrics["loss"]
    X = Points.sample(run.data, 500).X
    # Given weights may start near zero loss, so the bar is never below that of guessing.
    guessing = run.data.y.var() if run.data.is_regression else np.log(len(run.data.classes))
    usual = max(loss[0], guessing)
    if _is_blank(networks[-1], X) and not _is_blank(networks[0], X):
        if _dead_share(networks[-1], X) >= max(0.5, _dead_share(networks[0], X) + 0.25):
            since = len(networks) - 1
            while _is_blank(networks[since - 1], X):
                since -= 1
            return run.epochs[since], "its ReLU neurons died, and every point gets one answer"
        if loss[-1] > 1.5 * usual:
            return _first_above(
                run, 1.5 * usual
            ), "the loss shot up, and every point gets one answer"
    if loss[-1] > _EXPLOSION * usual:
        return _first_above(run, _EXPLOSION * usual), "the loss shot up and never came back"
    return None


def _first_above(run: Run, loss: float) -> float:
    return float(run.metrics.epochs[np.argmax(run.metrics["loss"] > loss)])


def _is_blank(network: Network, X: Array) -> bool:
    """Whether nearly every point gets the very same output, or one class with full confidence."""
    outputs = network.outputs(X)
    same = np.isclose(outputs, np.median(outputs, axis=0), rtol=1e-9, atol=1e-9).all(axis=1)
    one_class = network.class_count > 0 and np.ptp(decide(outputs)) == 0
    return bool(same.mean() >= 0.9 or (one_class and same.mean() >= 0.5))


def _dead_share(network: Network, X: Array) -> float:
    """In the worst layer, the share of rectifying neurons that fire for hardly any point."""
    sums = network.forward(X).sums[:-1]
    shares = [
        float(np.mean((z > 0).mean(axis=0) < 0.1))
        for z, name in zip(sums, network.activations, strict=False)
        if name in ("relu", "gelu", "silu")
    ]
    return max(shares, default=0.0)
