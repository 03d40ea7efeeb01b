"""Notice a model that was trained on other units, or other class numbers, than its Dataset's."""

import numpy as np

from mlpviz.base import words
from mlpviz.base.errors import listing
from mlpviz.data.points import Points
from mlpviz.network.inputs import InputMap
from mlpviz.network.network import Network
from mlpviz.run.run import Run

_TRAINED = 0.85
_CLEAR_GAIN = 0.2


def mismatch(run: Run, is_scaled: bool) -> str:
    """A warning if the last snapshot scores poorly, but would score well when read another way."""
    data, final = run.data, run.networks[-1]
    if data.is_regression or len(run) < 3:
        return ""
    accuracy = run.metrics.at(run.epochs[-1])["accuracy"]
    bar = max(_TRAINED, accuracy + _CLEAR_GAIN)
    # An untrained model can be neatly wrong by chance, so only one that has changed is doubted.
    if bar > 1 or abs(run.metrics["loss"][-1] - run.metrics["loss"][0]) < 0.3:
        return ""
    points = Points.sample(data) if isinstance(final, Network) else final.sites.points
    found = f"The model gets {words.percent(accuracy)} of the Dataset right, but "

    counts = np.zeros((len(data.classes),) * 2)
    np.add.at(counts, (final.predict(points.X), points.y), 1)
    if (better := counts.max(axis=1).sum() / len(points)) >= bar:
        order = [data.classes[index] for index in counts.argmax(axis=1)]
        return found + (
            f"{words.percent(better)} if its outputs stand for {listing(order)}, in that order. "
            "Text labels are sorted: give Dataset(X, y, classes=[...]) in the model's order."
        )
    if isinstance(final, Network) and not is_scaled:
        standardised = InputMap.standardising(data.X)(points.X)
        if (better := np.mean(final.predict(standardised) == points.y)) >= bar:
            return found + (
                f"{words.percent(float(better))} of it once standardised. If it was trained on "
                "scaled inputs, give Recorder(data, scale=your_scaler)."
            )
    return ""
