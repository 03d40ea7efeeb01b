"""How well the label can be predicted from one column alone.

If that is as good as the network, the column may reveal the label, or be all that matters.
"""

import math

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.dataset import Dataset
from mlpviz.network.losses import balanced_weights
from mlpviz.training.validation import Validation

_TOLERANCE = 0.02  # In accuracy or R².
_MOST_BINS = 32
_FINALISTS = 8  # The columns that are tried on every fold. The first fold picks them.


def sufficient_column(network: Validation) -> tuple[str, float] | None:
    """The name and held-out score of the best column, if it does about as well as the network."""
    folds, data = network.folds, network.folds[0]
    if data.X.shape[1] < 2 or data.image_shape:
        return None

    def validated(column: int, on: list[Dataset]) -> Validation:
        outputs = [_outputs_from(column, fold, network.is_balanced) for fold in on]
        return Validation(on, np.concatenate(outputs), is_balanced=network.is_balanced)

    columns = list(range(data.X.shape[1]))
    if len(columns) > _FINALISTS:
        columns.sort(key=lambda column: -validated(column, folds[:1]).merits.mean())
    results = {column: validated(column, folds) for column in columns[:_FINALISTS]}
    column, best = max(results.items(), key=lambda entry: entry[1].merits.mean())
    if best.matches(network, _TOLERANCE) and best.standing().beats_guessing:
        return data.feature_names[column], best.score
    return None


def _outputs_from(column: int, fold: Dataset, is_balanced: bool) -> Array:
    """Predict a fold's held-out rows from the training rows that have a similar value.

    The training rows are put in bins of about equal size, or one bin for each category. A line
    joins the bins' mean targets, or their shares of each class.
    """
    values = fold.X[:, column]
    _, bins, counts = np.unique(values, return_inverse=True, return_counts=True)
    most = min(math.isqrt(len(values)), _MOST_BINS)
    if len(counts) > most and not fold.categories[column]:
        # Equal values share their middle rank, so a very common value gets a bin to itself.
        ranks = (counts.cumsum() - counts / 2) / len(values)
        bins = np.unique((ranks * most).astype(int), return_inverse=True)[1][bins]
    weights = balanced_weights(fold.y) if is_balanced else np.ones(len(values))
    sizes = np.bincount(bins, weights)
    centres = np.bincount(bins, weights * values) / sizes
    held_out = fold.parts[1].X[:, column]

    def along_the_bins(targets: Array) -> Array:
        return np.asarray(
            np.interp(held_out, centres, np.bincount(bins, weights * targets) / sizes)
        )

    # The line is flat past the outer bins, so a straight trend is taken out first and put back.
    def predicted(targets: Array) -> Array:
        slope = fold.task.slope(values, targets)
        return along_the_bins(targets - slope * values) + slope * held_out

    return np.column_stack(list(map(predicted, fold.task.encoded(fold.y).T)))
