"""Choose a network for the user's data by cross-validation on its training rows."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.machine import blas_threads, one_blas_thread
from mlpviz.base.progress import log
from mlpviz.base.settings import TrainingSettings
from mlpviz.data.columns import deviations
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network, decide
from mlpviz.run.metrics import Estimate
from mlpviz.training.plan import make_plan, usual_batch_size, usual_epochs, usual_hidden

_FOLDS = 4
_FEWEST_ROWS, _MOST_ROWS = 20, 4_000
_BUDGET = 6_000_000_000  # Multiply-adds for all trials together: a second or two.
_STEADY_BATCH = 128  # Small networks can afford it, and end nearer to their best with it.
_LEAST_DIFFERENCE = 0.002  # In accuracy or R².
_ERRORS_LEFT = 0.1  # Of those that guessing makes, in a candidate that fits its rows.
# Any of these says that the user has a network in mind.
NETWORK_SETTINGS = {"hidden", "activation", "output_activation", "inputs", "init_std", "weights"}
NETWORK_SETTINGS |= {"weight_decay", "l1", "until_solved", "init", "dropout"}
ESTIMATE_HOLDS_FOR = {"scale", "seed", "every", "frames", "precision"}


class Selection(NamedTuple):
    """The settings that were chosen, if any, and the score to expect on new rows, if known."""

    settings: dict[str, Any]
    estimate: Estimate | None


class _Validation(NamedTuple):
    """One candidate's results. Each array has a value for every held-out row."""

    scores: Array  # Their mean is the accuracy, or R².
    gains: Array  # Over guessing the commonest class, or the mean.
    squared_error: float
    training_score: float

    def beats_guessing(self, standard_errors: float) -> bool:
        return bool(self.gains.mean() > standard_errors * _standard_error(self.gains))

    def fits(self) -> bool:
        guessing = (self.scores - self.gains).mean()
        return bool(1 - self.training_score <= _ERRORS_LEFT * (1 - guessing))

    def matches(self, best: "_Validation") -> bool:
        behind = best.scores - self.scores
        return bool(behind.mean() <= max(_standard_error(behind), _LEAST_DIFFERENCE))

    def estimate(self) -> Estimate:
        return Estimate(float(self.scores.mean()), len(self.scores), self.beats_guessing(1))


def _is_open(data: Dataset, asked: TrainingSettings) -> bool:
    """Whether the network is left to be chosen. A few rows cannot tell candidates apart."""
    is_own_table = not (data.is_built_in or data.suggested or data.image_shape)
    is_fixed = bool(asked.given().keys() & NETWORK_SETTINGS) or asked.epochs == 0
    is_fixed |= asked.optimizer == "perceptron"
    return is_own_table and len(data) >= _FEWEST_ROWS and not is_fixed


def select(data: Dataset, asked: TrainingSettings) -> Selection:
    chosen: dict[str, Any] = {}
    if _is_open(data, asked):
        rung, estimate = _best_rung(data.sample(_MOST_ROWS), asked.scale)
        given = asked.given()
        chosen = {name: v for name, v in list(_ladder(data))[rung].items() if name not in given}
        flags = " ".join(option(name, value) for name, value in chosen.items())
        log.info(f"Chose {flags} by cross-validation. Give {option('hidden')} to choose yourself.")
        if not given.keys() - ESTIMATE_HOLDS_FOR:
            return Selection(chosen, estimate)
    elif not asked.cross_validate:
        return Selection({}, None)
    elif asked.weights is not None:
        raise MlpvizError(
            f"Given weights may have seen every row, so {option('cross_validate', True)} would "
            "flatter them. Drop it."
        )
    return Selection(chosen, estimate_of(data, asked.changed(chosen)))


def estimate_of(data: Dataset, settings: TrainingSettings) -> Estimate | None:
    """The held-out score of a training from a random start, if it is asked for or is quick."""
    plan = make_plan(data, settings)
    is_wanted = settings.cross_validate or _FOLDS * plan.cost(len(data)) <= _BUDGET
    if not (is_wanted and plan.epochs and len(data) >= _FOLDS) or settings.weights is not None:
        return None
    validation = _validate(_folds(data), settings.changed({"seed": 0}))
    return validation.estimate() if validation else None


def _ladder(data: Dataset) -> Iterator[dict[str, Any]]:
    """The candidates, from the smallest network to the largest."""
    (width,), batch = usual_hidden(data), usual_batch_size(data)
    is_noisy = batch != "full" and int(batch) < _STEADY_BATCH and width <= 16
    steady = {"batch_size": _STEADY_BATCH} if is_noisy else {}
    yield {"hidden": (width // 2,), "weight_decay": 0.05, **steady}
    yield {"hidden": (width // 2,), "weight_decay": 0.001, **steady}
    yield {"hidden": (width,), "weight_decay": 0.0003, **steady}
    deep = max(width, 16)
    yield {"hidden": (deep, deep), "weight_decay": 0.0001}
    yield {"hidden": (deep, deep), "weight_decay": 0.0001, "epochs": usual_epochs(data, batch, 3)}


def _best_rung(data: Dataset, scale: bool) -> tuple[int, Estimate | None]:
    """The smallest candidate that is about as good as the best."""
    ladder = [TrainingSettings(scale=scale).changed(rung) for rung in _ladder(data)]
    costs = np.cumsum([make_plan(data, rung).cost(len(data)) for rung in ladder])
    # Very wide data can afford fewer folds, and then fewer candidates.
    folds = _folds(data)[: max(_BUDGET // costs[-1], 1)]
    results: dict[int, _Validation] = {}
    for rung, settings in enumerate(ladder[: max(int((costs <= _BUDGET).sum()), 2)]):
        if validation := _validate(folds, settings):
            results[rung] = validation
            # Past a perfect score, or a deep network that fits its rows, there is nothing to gain.
            is_fitted = len(settings.hidden or ()) > 1 and validation.training_score > 0.995
            if is_fitted or (rung and validation.scores.mean() >= 1 - _LEAST_DIFFERENCE):
                break
    if not results:
        return 0, None

    best = max(results.values(), key=lambda result: result.scores.mean())
    closest = max(results, key=lambda rung: results[rung].training_score)
    if best.beats_guessing(2):
        good = [rung for rung, result in results.items() if result.matches(best)]
        # Of one size, the candidate whose confidence is best placed.
        rung = min(good, key=lambda n: (sum(ladder[n].hidden or ()), results[n].squared_error))
    elif data.X.shape[1] <= 2 and results[closest].fits():
        rung = closest  # As with two spirals, the fit itself is what there is to see.
    else:
        rung = min(results)
    return rung, results[rung].estimate()


def _folds(data: Dataset) -> list[Dataset]:
    """The training rows split four ways, with a like share of each class held out every time."""
    rng, turns = np.random.default_rng(0), np.empty(len(data), dtype=int)
    turns[np.concatenate([rng.permutation(rows) for rows in data.groups()])] = range(len(data))
    return [data.split(turns % _FOLDS == fold) for fold in range(_FOLDS)]


def _validate(folds: list[Dataset], settings: TrainingSettings) -> _Validation | None:
    """None if a training diverges."""
    workers = ThreadPoolExecutor(blas_threads(), "mlpviz-folds")
    try:
        with one_blas_thread():
            networks = list(filter(None, workers.map(partial(_trained, settings), folds)))
    finally:
        workers.shutdown(cancel_futures=True)
    if len(networks) < len(folds):
        return None
    pairs = list(zip(networks, folds, strict=True))
    outputs = np.concatenate([network.outputs(fold.parts[1].X) for network, fold in pairs])
    y, rows = np.concatenate([fold.parts[1].y for fold in folds]), folds[0].all_rows()[1]
    if folds[0].is_regression:
        guess, targets = rows.mean(), y[:, None]
    else:
        guess, targets = np.bincount(rows).argmax(), np.eye(outputs.shape[1])[y]
    scores = partial(_row_scores, folds[0])
    fits = [scores(network.predict(fold.X), fold.y).mean() for network, fold in pairs]
    held_out, error = scores(decide(outputs), y), float(np.mean((outputs - targets) ** 2))
    return _Validation(held_out, held_out - scores(guess, y), error, float(np.mean(fits)))


def _trained(settings: TrainingSettings, data: Dataset) -> Network | None:
    from mlpviz.training.fast.descent import Descent

    descent = Descent(data, make_plan(data, settings), beside_others=True)
    last = descent.plan.epochs * descent.steps_per_epoch
    while descent.step < last and not descent.diverged and not descent.solved:
        descent.advance(last)
    return None if descent.diverged else descent.network()


def _row_scores(data: Dataset, predictions: Any, y: Array) -> Array:
    if not data.is_regression:
        return np.asarray(predictions == y, dtype=float)
    return np.asarray(1 - ((predictions - y) / deviations(data.all_rows()[1][:, None])) ** 2)


def _standard_error(values: Array) -> float:
    return float(values.std()) / math.sqrt(len(values))
