"""Choose a network for the user's data by cross-validation on its training rows."""

from typing import Any, NamedTuple

import numpy as np

from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.progress import log
from mlpviz.base.settings import TrainingSettings
from mlpviz.data.dataset import Dataset
from mlpviz.run.diagnosis import influence
from mlpviz.run.estimate import CLEARLY_WORSE, Estimate
from mlpviz.training.one_column import sufficient_column
from mlpviz.training.plan import make_plan, usual_batch_size, usual_epochs, usual_hidden
from mlpviz.training.validation import FOLDS, Validation, trained, training_score, validate

_FEWEST_ROWS, _MOST_ROWS = 20, 4_000
_BUDGET = 6_000_000_000  # Multiply-adds for all trials together: a second or two.
_STEADY_BATCH = 128  # Small networks can afford it, and end nearer to their best with it.
_LEAST_DIFFERENCE = 0.002  # In accuracy or R².
_ERRORS_LEFT = 0.1  # Of those that guessing makes, in a candidate that fits its rows.
_RARE = 0.25  # A rare class has at most this many rows for each row of the commonest class.
_FOUND = 0.5  # The recall past which a class counts as found.
_ALIKE = 0.99  # The correlation past which two neurons are copies.
_IDLE = 0.02  # A neuron with less than this share of the largest influence does nothing.
_SAME_SCORE = 0.01  # One neuron may fall this far short of its copies.
_RESTARTS = 5
# Any of these says that the user has a network in mind.
NETWORK_SETTINGS = {"hidden", "activation", "output_activation", "inputs", "init_std", "weights"}
NETWORK_SETTINGS |= {"weight_decay", "l1", "until_solved", "init", "dropout"}
# The trials are run with the user's values of these, or do not depend on them.
ESTIMATE_HOLDS_FOR = {"scale", "class_weight", "every", "frames", "precision"}


class Selection(NamedTuple):
    """The settings that were chosen, if any, and the score to expect on new rows, if known."""

    settings: dict[str, Any]
    estimate: Estimate | None


class _Trial(NamedTuple):
    """A candidate's settings, and how it did."""

    settings: dict[str, Any]
    result: Validation


def select(data: Dataset, asked: TrainingSettings) -> Selection:
    if not _is_open(data, asked):
        if asked.cross_validate and asked.weights is not None:
            raise MlpvizError(
                f"Given weights may have seen every row, so {option('cross_validate', True)} would "
                "give too high a score. Remove it."
            )
        return Selection({}, estimate_of(data, asked) if asked.cross_validate else None)
    trial, chosen = _choose(data, asked)
    others = asked.given().keys() - ESTIMATE_HOLDS_FOR
    if others - {"seed"}:
        return Selection(chosen, estimate_of(data, asked.changed(chosen)))
    result = trial.result if trial else None
    if result and others:
        result = validate(result.folds, asked.changed(chosen))
    return Selection(chosen, _estimate(result) if result else None)


def chosen_settings(data: Dataset, asked: TrainingSettings) -> dict[str, Any]:
    """The settings that `select` chooses, without its estimate."""
    return _choose(data, asked)[1] if _is_open(data, asked) else {}


def _choose(data: Dataset, asked: TrainingSettings) -> tuple[_Trial | None, dict[str, Any]]:
    """The best trial, and those of its settings that the user left open."""
    base = TrainingSettings(scale=asked.scale, class_weight=asked.class_weight)
    sample = data.sample(_MOST_ROWS)
    if _is_curve_over_time(sample):
        # Past its last date no candidate knows the curve, so the latest rows cannot rank them.
        # They are ranked on dates in between, and the winner is then scored on the latest rows.
        # The first candidate is left out, since its strong penalty flattens the ends of a trend.
        trial = _best_trial(sample.without_dates(), _candidates(data)[1:], base)
        result = trial and validate(sample.folds(FOLDS), base.changed(trial.settings))
        trial = _Trial(trial.settings, result) if trial and result else None
    else:
        trial = _best_trial(sample, _candidates(data), base)
    settings = trial.settings if trial else _candidates(data)[0]
    chosen = {name: value for name, value in settings.items() if name not in asked.given()}
    flags = " ".join(option(name, value) for name, value in chosen.items())
    log.info(f"Chose {flags} by cross-validation. Give {option('hidden')} to choose yourself.")
    return trial, chosen


def _is_curve_over_time(data: Dataset) -> bool:
    """Whether the only feature is the date itself."""
    if data.dates is None or data.X.shape[1] > 1:
        return False
    known = ~data.filled_mask()[:, 0]
    return bool((np.diff(data.X[known, 0][data.dates[known].argsort()]) >= 0).all())


def estimate_of(data: Dataset, settings: TrainingSettings) -> Estimate | None:
    """The held-out score of a training from a random start, if it is asked for or is quick."""
    plan = make_plan(data, settings)
    is_wanted = settings.cross_validate or FOLDS * plan.cost(len(data)) <= _BUDGET
    if not (is_wanted and plan.epochs and len(data) >= FOLDS) or settings.weights is not None:
        return None
    result = validate(data.folds(FOLDS), settings)
    return _estimate(result) if result else None


def unstuck_seed(data: Dataset, settings: TrainingSettings, estimate: Estimate) -> int:
    """The seed to train with: the user's own, unless it ends clearly worse than the folds did."""
    scores: dict[int, float] = {}
    affordable = _BUDGET // make_plan(data, settings).cost(len(data))
    for seed in range(settings.seed, settings.seed + min(1 + _RESTARTS, affordable)):
        network = trained(settings.changed({"seed": seed}), data)
        if network is None:  # The real training will report that it diverges.
            break
        scores[seed] = training_score(network, data)
        if scores[seed] >= estimate.training_score - CLEARLY_WORSE:
            break
    best = max(scores, key=lambda seed: scores[seed], default=settings.seed)
    if best == settings.seed or scores[best] < scores[settings.seed] + CLEARLY_WORSE / 2:
        return settings.seed
    score = data.task.score
    first, usual = (
        score.made_clear(score.rough_text(value))
        for value in (scores[settings.seed], estimate.training_score)
    )
    log.info(
        f"From seed {settings.seed}, training got stuck at {first}, where the cross-validated "
        f"networks reached {usual}. So the network starts from seed {best}."
    )
    return best


def _is_open(data: Dataset, asked: TrainingSettings) -> bool:
    """Whether the network is left to be chosen. A few rows cannot tell candidates apart."""
    is_own_table = not (data.is_built_in or data.suggested or data.image_shape)
    is_fixed = bool(asked.given().keys() & NETWORK_SETTINGS) or asked.epochs == 0
    is_fixed |= asked.optimizer == "perceptron"
    return is_own_table and len(data) >= _FEWEST_ROWS and not is_fixed


def _estimate(result: Validation) -> Estimate:
    found = result.standing()
    scores = result.score, len(result.y), found.beats_guessing, found.gain, result.training_score
    column = sufficient_column(result) or ("", 0.0)
    return Estimate(*scores, result.folds[0].date_name, *column)


def _candidates(data: Dataset) -> list[dict[str, Any]]:
    """The candidates, from the smallest network to the largest."""
    (width,), batch = usual_hidden(data), usual_batch_size(data)
    is_noisy = batch != "full" and int(batch) < _STEADY_BATCH and width <= 16
    steady = {"batch_size": _STEADY_BATCH} if is_noisy else {}
    deep = max(width, 16)
    return [
        {"hidden": (width // 2,), "weight_decay": 0.05, **steady},
        {"hidden": (width // 2,), "weight_decay": 0.001, **steady},
        {"hidden": (width,), "weight_decay": 0.0003, **steady},
        {"hidden": (deep, deep), "weight_decay": 0.0001},
        {"hidden": (deep, deep), "weight_decay": 0.0001, "epochs": usual_epochs(data, batch, 3)},
    ]


def _best_trial(
    data: Dataset, candidates: list[dict[str, Any]], base: TrainingSettings
) -> _Trial | None:
    """The candidate to train. None if every one diverges, or no rows can be held out."""
    costs = np.cumsum([make_plan(data, base.changed(own)).cost(len(data)) for own in candidates])
    # Very wide data can afford fewer folds, and then fewer candidates.
    folds = data.folds(FOLDS)[: max(_BUDGET // costs[-1], 1)]
    candidates = candidates[: max(int((costs <= _BUDGET).sum()), 2)]
    best = _smallest_good(_trials(folds, candidates, base))
    if best and data.task.allows("class_weight") and base.class_weight is None:
        best = _with_class_weights(data, best, candidates, base) or best
    return best and (_with_one_neuron(data, best, base) or best)


def _trials(
    folds: list[Dataset], candidates: list[dict[str, Any]], base: TrainingSettings
) -> list[_Trial]:
    trials: list[_Trial] = []
    for index, candidate in enumerate(candidates):
        if result := validate(folds, base.changed(candidate)):
            trials.append(_Trial(candidate, result))
            # Past a perfect score, or a deep network that fits its rows, there is nothing to gain.
            is_fitted = len(candidate["hidden"]) > 1 and result.training_score > 0.995
            if is_fitted or (index and result.merits.mean() >= 1 - _LEAST_DIFFERENCE):
                break
    return trials


def _smallest_good(trials: list[_Trial]) -> _Trial | None:
    """The smallest candidate that is about as good as the best."""
    if not trials:
        return None
    best = max(trials, key=lambda trial: trial.result.merits.mean()).result
    found = best.standing()
    if found.beats_guessing:
        good = [trial for trial in trials if trial.result.matches(best, _LEAST_DIFFERENCE)]
        # Of one size, the candidate with the least squared error.
        return min(good, key=lambda t: (sum(t.settings["hidden"]), t.result.squared_error))
    closest = max(trials, key=lambda trial: trial.result.training_score)
    fits = 1 - closest.result.training_score <= _ERRORS_LEFT * (1 - found.baseline)
    # As with two spirals, the fit itself may be what there is to see.
    return closest if fits and best.folds[0].X.shape[1] <= 2 else trials[0]


def _with_class_weights(
    data: Dataset, plain: _Trial, candidates: list[dict[str, Any]], base: TrainingSettings
) -> _Trial | None:
    """A candidate that finds the rare classes which the plain one misses, if there is one."""
    sizes = np.bincount(data.y, minlength=len(data.classes))
    missed = (sizes <= _RARE * sizes.max()) & (plain.result.recalls() < _FOUND)
    if not missed.any():
        return None
    # Deep networks would learn a rare class's few rows by heart.
    shallow = [own | {"class_weight": "balanced"} for own in candidates if len(own["hidden"]) == 1]
    best = _smallest_good(_trials(plain.result.folds, shallow, base))
    if best is None or not best.result.standing().beats_guessing:
        return None
    recalls = best.result.recalls()
    is_better = np.nanmean(recalls) > np.nanmean(plain.result.recalls()) + CLEARLY_WORSE
    return best if is_better and (recalls[missed] > _FOUND).all() else None


def _with_one_neuron(data: Dataset, trial: _Trial, base: TrainingSettings) -> _Trial | None:
    """One neuron, if the candidate's neurons end as copies of one, and one does as well."""
    if len(trial.settings["hidden"]) > 1 or not trial.result.standing().beats_guessing:
        return None
    network = trained(base.changed(trial.settings), data)
    if network is None:
        return None
    (sizes,) = influence(network, data.X)
    working = network.forward(data.X).values[0][:, sizes > _IDLE * sizes.max()]
    if working.shape[1] > 1 and np.abs(np.corrcoef(working.T)).min() < _ALIKE:
        return None
    # Copies share the work, so each has small weights. Alone, one may need a weaker penalty.
    for decay in (trial.settings["weight_decay"], trial.settings["weight_decay"] / 5):
        single = trial.settings | {"hidden": (1,), "weight_decay": decay}
        result = validate(trial.result.folds, base.changed(single))
        if result and result.matches(trial.result, _SAME_SCORE):
            return _Trial(single, result)
    return None
