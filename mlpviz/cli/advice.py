"""What to change when a run did not learn. Small trainings are quick, so each remedy is tried."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.settings import TrainingSettings
from mlpviz.cli.job import Job
from mlpviz.data.targets import outlying_targets
from mlpviz.experiments.variants import DataMaker, Variant
from mlpviz.run.buffer import SnapshotBuffer
from mlpviz.run.run import Run
from mlpviz.run.schedule import Schedule
from mlpviz.run.verdict import LEARNED, OVERFITTED, UNPROVEN
from mlpviz.training.record import record
from mlpviz.training.selection import ESTIMATE_HOLDS_FOR

_BUDGET = 1_500_000_000  # Multiply-adds for all trials together: a second or two.
_AS_IN_THE_TRIALS = (ESTIMATE_HOLDS_FOR | {"seed"}) - {"scale"}
_SEEDS = 10
_FEW_EPOCHS = 100
# Shares of the errors of guessing: the gain that ends the search, and the least that counts.
_GOOD_GAIN, _CLEAR_STEP = 0.75, 0.1


def advice(run: Run, make_data: DataMaker, job: Job) -> str:
    """The change that best mends this training, or else what was tried in vain."""
    if run.stopped or not run.verdict:
        return ""
    if job.chosen.get("hidden") == (1,) and not run.has_failed:
        return "One neuron is enough: in a larger network, all the neurons became copies of one."
    if "hidden" in job.chosen and job.training.given().keys() <= _AS_IN_THE_TRIALS:
        finding = "Other networks did no better on held-out rows."
        return f"{finding} {_last_resort(run)}" if run.has_failed else ""
    if run.verdict.kind == OVERFITTED:
        return f"More rows may help, or fewer neurons, or a larger {option('weight_decay')}."
    if not run.is_stuck:
        is_poor = run.verdict.score < run.data.task.score.poor_below
        larger = f"{option('hidden', [16, 16])} {option('epochs', 2000)}"
        is_open = not (job.settings | job.chosen).keys() & {"hidden", "weights", "epochs"}
        return f"For a closer fit, try {larger}." if is_poor and is_open else ""
    asked = job.training.changed(job.chosen)
    budget, tried, untried = _BUDGET, list[str](), list[str]()
    # Where a class is never predicted, finding it is worth some accuracy.
    best, to_beat = "", -np.inf if run.verdict.never_predicted else run.verdict.training.gain
    # A run that was cut short would fail with any other change alone.
    longer = _more_epochs(run, asked) if 0 < (asked.epochs or 0) < _FEW_EPOCHS else {}
    for remedy, own in _remedies(run, asked):
        change = own | longer
        try:
            trainer = Variant("", {}, job.data, asked).trainer(make_data, **change)
            # A remedy gets a share of the budget, so that the first ones leave some for the rest.
            cost = trainer.plan.cost(len(trainer.data))
            if cost * (1 + tried.count(remedy)) > budget / 2:
                untried.append(remedy)
                continue
            budget -= cost
            trial = record(
                trainer, SnapshotBuffer(trainer.data, Schedule(trainer.plan.epochs)), [], quiet=True
            )
        except MlpvizError:  # It diverged, or is past a limit.
            continue
        if (
            trial.verdict
            and trial.verdict.kind in (LEARNED, UNPROVEN)
            and trial.verdict.training.gain > to_beat
        ):
            flags = " ".join(
                option(name, value) for name, value in change.items() if value is not None
            )
            best = f"Try {remedy}: with {flags} it reaches {trial.score_text()}."
            to_beat = trial.verdict.training.gain + _CLEAR_STEP
            if trial.verdict.training.gain >= _GOOD_GAIN or "class_weight" in change:
                break
        tried.append(remedy)
    if best:
        return best
    sentences = []
    if tried:
        sentences.append(f"Tried without success: {listing(dict.fromkeys(tried))}.")
    if untried := [remedy for remedy in dict.fromkeys(untried) if remedy not in tried]:
        sentences.append(f"It may help to try: {listing(untried)}.")
    elif limiting := [option(name) for name in ("epochs", "lr") if name in job.settings]:
        sentences.append(f"It may do better without {' and '.join(limiting)}.")
    else:
        sentences.append(_last_resort(run))
    return " ".join(sentences)


def _last_resort(run: Run) -> str:
    if run.data.formula:
        return f"The function may jump or wind too much over this {option('range')}."
    if run.data.task.allows("keep_outliers") and any(
        outlying_targets(y, len(y)).any() for y in run.data.task.columns(run.data.y)
    ):
        return "The outliers in the target decide the score. Try it without their rows."
    if run.estimate and run.estimate.date_name:
        return "What holds for the earlier rows may not hold for the later ones."
    if run.verdict and run.verdict.never_predicted:
        return "More rows of what is never predicted, or other features, may help."
    return "The features may say too little about the label."


def _remedies(run: Run, asked: TrainingSettings) -> Iterator[tuple[str, dict[str, Any]]]:
    """The smallest changes come first."""
    hidden, is_drawn = run.settings["hidden"], asked.weights is None
    if is_drawn and run.faults and "sigmoid" in run.settings.get("activation", ()):
        yield "an activation that passes gradients on", {"activation": ("tanh",)}
    if run.faults and asked.init_std:
        yield "a start that suits the layers' widths", {"init": "xavier", "init_std": None}
    if (
        run.verdict
        and run.verdict.never_predicted
        and asked.class_weight != "balanced"
        and not run.faults
    ):
        counts = np.bincount(run.data.y)
        if counts.max() > 3 * counts[list(run.verdict.never_predicted)].min():
            yield "class weights", {"class_weight": "balanced"}
    yield "more epochs", _more_epochs(run, asked)
    if is_drawn and asked.init_std == 0:
        yield "a random start", {"init_std": 0.5}
    elif is_drawn and hidden:
        for step in range(1, _SEEDS + 1):
            yield "another seed", {"seed": asked.seed + step}
    if is_drawn and not asked.scale:
        yield "standardised features", {"scale": True}
    if asked.lr:
        yield "a lower rate", {"lr": float(f"{asked.lr / 10:.2g}")}
        yield "a higher rate", {"lr": float(f"{asked.lr * 10:.2g}")}
    for penalty in ("weight_decay", "l1"):
        if getattr(asked, penalty):
            yield "no penalty", {penalty: 0}
    if is_drawn and "linear" in run.settings.get("activation", ()):
        yield "an activation that bends", {"activation": ("tanh",)}
    if asked.optimizer == "perceptron":
        yield "a hidden layer", {"optimizer": "adam", "hidden": (8,)}
    elif is_drawn:
        yield "more neurons" if hidden else "a hidden layer", {"hidden": _larger(hidden)}
    if is_drawn and len(hidden) < 2:
        yield "two hidden layers", {"hidden": (16, 16)}


def _more_epochs(run: Run, asked: TrainingSettings) -> dict[str, Any]:
    epochs = 10 * run.settings["epochs"]
    return {"epochs": max(epochs, _FEW_EPOCHS) if asked.epochs else epochs}


def _larger(hidden: list[int]) -> tuple[int, ...]:
    return tuple(max(2 * width, 8) for width in hidden) or (8,)
