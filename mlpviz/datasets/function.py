"""Points sampled from a typed function, with more neurons for a function that turns often."""

import numpy as np

from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.dataset import Dataset
from mlpviz.data.formula import Formula

_USUAL_RANGE = (-3.0, 3.0)
_MOST_NEURONS = 96
_STEPS = 2_000
_MOST_WHOLE_ROWS = 2_000


def function(
    formula: Formula,
    samples: int = 0,
    noise: float = 0.0,
    range: tuple[float, ...] = _USUAL_RANGE,
    seed: int = 0,
) -> Dataset:
    """One input is sampled evenly, and two at random."""
    inputs, rng = len(formula.variables), np.random.default_rng(seed)
    if len(range) > 2 * inputs:
        raise MlpvizError(f"This function has one input, so give {option('range')} two ends.")
    low, high = np.resize(range, (inputs, 2)).T
    X = (
        np.linspace(low, high, samples or 200)
        if inputs == 1
        else rng.uniform(low, high, (samples or 600, 2))
    )
    y = formula(X)
    if not np.isfinite(y).all():
        row = X[~np.isfinite(y)][0]
        place = ", ".join(
            f"{name} = {x:.3g}" for name, x in zip(formula.variables, row, strict=True)
        )
        raise MlpvizError(
            f"{formula.text} has no value at {place}. Choose another range, such as "
            f"{option('range', [0.1, 1])}."
        )
    suggested = {"hidden": [32, 16], "epochs": max(200_000 // len(X), 3)}
    if inputs == 1:
        slopes = np.sign(np.diff(y))
        turns = int(np.count_nonzero(np.diff(slopes[slopes != 0])))
        width = min(max(4 * ((8 * turns + 11) // 12), 8), _MOST_NEURONS)
        suggested = {"hidden": [width], "epochs": _STEPS, "batch_size": "full"}
        if len(X) > _MOST_WHOLE_ROWS:
            suggested |= {"epochs": max(_STEPS * 256 // len(X), 3), "batch_size": 256}
    return Dataset(
        X,
        y + rng.normal(0, noise, len(y)),
        task="regression",
        feature_names=formula.variables,
        label_name=formula.output,
        suggested=suggested,
    )
