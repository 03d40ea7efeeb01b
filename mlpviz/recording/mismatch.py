"""Notice a recorded model that would score far better if it were read in another way."""

import numpy as np

from mlpviz.base import words
from mlpviz.base.errors import listing
from mlpviz.network.activations import sigmoid
from mlpviz.network.inputs import InputMap
from mlpviz.run.run import Run

_TRAINED = 0.85
_CLEAR_GAIN = 0.2


def mismatch(run: Run, is_scaled: bool) -> str:
    """A warning if the last snapshot scores poorly, but would score well when read another way."""
    data, final = run.data, run.snapshots[-1]
    if len(run) < 3:
        return ""
    if data.is_regression:
        return _standardised_targets(run)
    accuracy = run.metrics.at(run.epochs[-1])["accuracy"]
    bar = max(_TRAINED, accuracy + _CLEAR_GAIN)
    if bar > 1:
        return ""
    points = final.points(data)
    found = f"The model gets {words.percent(accuracy)} of the Dataset right, but "

    if len(data.classes) == 2:
        is_second = final.outputs(points.X)[:, 1] > sigmoid(np.array([0.5]))
        if (better := float(np.mean(is_second == points.y))) >= bar:
            return found + (
                f"{words.percent(better)} if its output is cut at a half, not at 0. If it is "
                "trained towards 0 and 1, give Recorder(data, output='probabilities')."
            )
    # An untrained model can be neatly wrong by chance, so only one that has changed is doubted.
    if abs(run.metrics["loss"][-1] - run.metrics["loss"][0]) < 0.3:
        return ""

    counts = np.zeros((len(data.classes),) * 2)
    np.add.at(counts, (final.predict(points.X), points.y), 1)
    if (better := counts.max(axis=1).sum() / len(points)) >= bar:
        order = [data.classes[index] for index in counts.argmax(axis=1)]
        return found + (
            f"{words.percent(better)} if its outputs stand for {listing(order)}, in that order. "
            "Text labels are sorted: give Dataset(X, y, classes=[...]) in the model's order."
        )
    if final.network and not is_scaled:
        standardised = InputMap.standardising(data.X)(points.X)
        if (better := np.mean(final.predict(standardised) == points.y)) >= bar:
            return found + (
                f"{words.percent(float(better))} of it once standardised. If it was trained on "
                "scaled inputs, give Recorder(data, scale=your_scaler)."
            )
    return ""


def _standardised_targets(run: Run) -> str:
    final, score = run.snapshots[-1], run.metrics["r2"][-1]
    points = final.points(run.data)
    wanted = InputMap.standardising(points.y[:, None])(points.y[:, None])
    better = 1 - np.mean((final.outputs(points.X) - wanted) ** 2)
    if better < max(_TRAINED, score + _CLEAR_GAIN):
        return ""
    return (
        f"The model has R² {score:.3g} on the Dataset, but {better:.3f} on standardised targets. "
        "Give the Dataset the targets that the model is trained on."
    )
