"""The diagnosis of one of mlpviz's own trainings. They are quick, so each remedy is tried."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mlpviz.base.errors import listing, option
from mlpviz.base.settings import TrainingSettings
from mlpviz.data.dataset import Dataset
from mlpviz.data.targets import outlying_targets
from mlpviz.findings.evidence import LEAST_SKILL, Evidence
from mlpviz.findings.mistakes import mistakes
from mlpviz.findings.remedies import FAR_OFF, Remedy, Search, are_unscaled, search
from mlpviz.run.finding import Diagnosis, Finding
from mlpviz.run.run import Run
from mlpviz.run.verdict import OVERFITTED
from mlpviz.training.replay import TrainerReplay
from mlpviz.training.selection import ESTIMATE_HOLDS_FOR
from mlpviz.training.trainer import Trainer, trainer_of

_AS_IN_THE_TRIALS = (ESTIMATE_HOLDS_FOR | {"seed"}) - {"scale"}
_SEEDS = 10
_FEW_EPOCHS = 100
_GOOD_SKILL, _LEAST_GAIN = 0.7, 0.05  # The skill that ends the search, and the least gain in it.
# These remedies also raise the training score on labels that are pure noise.
_MAY_MEMORISE = {"too-short", "too-small", "unlucky-start", "penalty-high"}

# Gives the data for another seed, where the seed also makes the data.
Reseeded = Callable[[int], Dataset]


def diagnose_training(trainer: Trainer, reseeded: Reseeded | None, run: Run) -> Diagnosis:
    """The change that helps this training most, or else the changes that did not help."""
    if run.stopped not in ("", "diverged") or not (run.verdict or run.stopped):
        return Diagnosis()
    typed = trainer.asked.given().keys() - trainer.chosen.keys()
    if trainer.chosen.get("hidden") == (1,) and not run.has_failed:
        return _note(
            "One neuron is enough: in a larger network, all the neurons became copies of one."
        )
    if "hidden" in trainer.chosen and typed <= _AS_IN_THE_TRIALS and not run.stopped:
        result = "Other networks did no better on held-out rows."
        return _note(f"{result} {_last_resort(run)}") if run.has_failed else Diagnosis()
    if run.verdict and run.verdict.kind == OVERFITTED:
        return _note(f"More rows may help, or fewer neurons, or a larger {option('weight_decay')}.")
    seen, found = Evidence(run), Search(None, [], [])
    if run.is_stuck or (typed & {"lr", "scale"} and seen.has_failed) or run.stopped:
        found = _search(seen, trainer, reseeded)
    if found.best:
        remedy, trial = found.best
        flags = " ".join(option(*pair) for pair in remedy.change.items() if pair[1] is not None)
        evidence = f"Try {remedy.words}: with {flags} it reaches {trial.score_text}."
        if remedy.kind in _MAY_MEMORISE and seen.reachable_skill < LEAST_SKILL:
            return _note(
                f"{evidence} But it may only memorise the rows: nearest neighbours and a linear "
                "model do little better than guessing."
            )
        return Diagnosis((Finding(remedy.kind, evidence),))
    if direct := mistakes(seen):
        return Diagnosis(tuple(direct))
    if found.tried or found.untried:
        return _note(_in_vain(found, run, typed))
    is_poor = run.verdict and run.verdict.score < run.data.task.score.poor_below
    if is_poor and not trainer.asked.given().keys() & {"hidden", "weights", "epochs"}:
        return _note(
            f"For a closer fit, try {option('hidden', [16, 16])} {option('epochs', 2000)}."
        )
    return Diagnosis()


def _note(sentence: str) -> Diagnosis:
    return Diagnosis((), (sentence,))


def _search(seen: Evidence, trainer: Trainer, reseeded: Reseeded | None) -> Search:
    run, asked = seen.run, trainer.asked

    def trainer_for(change: Mapping[str, Any]) -> Trainer:
        changed = replace(asked, **change)
        return trainer_of(reseeded(changed.seed) if reseeded else trainer.data, changed, False)

    # A run that was cut short would fail with any other change alone.
    longer = _more_epochs(run, asked) if 0 < (asked.epochs or 0) < _FEW_EPOCHS else {}
    remedies = (own._replace(change={**own.change, **longer}) for own in _remedies(run, trainer))
    # Where a class is never predicted, finding it is worth some skill.
    is_any_gain = run.stopped or (run.verdict and run.verdict.never_predicted)
    least = -np.inf if is_any_gain else seen.skill + _LEAST_GAIN
    return search(remedies, TrainerReplay(trainer_for), least, _GOOD_SKILL)


def _in_vain(found: Search, run: Run, typed: set[str]) -> str:
    tried = f"Tried without success: {listing(found.tried)}. " if found.tried else ""
    if found.untried:
        return f"{tried}It may help to try: {listing(found.untried)}."
    if limiting := [option(name) for name in ("epochs", "lr") if name in typed]:
        return f"{tried}It may do better without {' and '.join(limiting)}."
    return tried + _last_resort(run)


def _last_resort(run: Run) -> str:
    if run.data.formula:
        return f"The function may jump, or rise and fall too often, over this {option('range')}."
    if run.data.task.allows("keep_outliers") and any(
        outlying_targets(y, len(y)).any() for y in run.data.task.columns(run.data.y)
    ):
        return "The outliers in the target decide the score. Try it without their rows."
    if run.estimate and run.estimate.date_name:
        return "What holds for the earlier rows may not hold for the later ones."
    if run.verdict and run.verdict.never_predicted:
        return "More rows of what is never predicted, or other features, may help."
    return "The features may say too little about the label."


def _remedies(run: Run, trainer: Trainer) -> Iterator[Remedy]:
    """First come the settings that look wrong, and then the smallest changes."""
    asked, hidden, verdict = trainer.asked, run.settings["hidden"], run.verdict
    is_drawn, activations = asked.weights is None, run.settings.get("activation", ())
    usual = trainer_of(trainer.data, replace(asked, lr=None), False).plan.lr
    unscaled = Remedy("unscaled", "standardised features", {"scale": True})
    if is_drawn and asked.init_std == 0:
        yield Remedy("constant-init", "a random start", {"init_std": 0.5})
    if is_drawn and "linear" in activations:
        yield Remedy("no-activation", "an activation that is not linear", {"activation": ("tanh",)})
    if is_drawn and not asked.scale and are_unscaled(run.data.X):
        yield unscaled
    if asked.lr and (asked.lr >= FAR_OFF * usual or (run.stopped and asked.lr > usual)):
        yield Remedy("rate-high", "a lower rate", {"lr": usual})
    if asked.lr and asked.lr <= usual / FAR_OFF:
        yield Remedy("rate-low", "a higher rate", {"lr": usual})
    if is_drawn and run.faults and "sigmoid" in activations:
        yield Remedy("vanishing", "an activation with larger gradients", {"activation": ("tanh",)})
    if run.faults and asked.init_std:
        change = {"init": "xavier", "init_std": None}
        yield Remedy("init-size", "starting weights that suit the layers' widths", change)
    if verdict and verdict.never_predicted and asked.class_weight != "balanced" and not run.faults:
        counts = np.bincount(run.data.y)
        if counts.max() > 3 * counts[list(verdict.never_predicted)].min():
            yield Remedy("imbalanced", "class weights", {"class_weight": "balanced"})
    if not run.stopped:
        yield Remedy("too-short", "more epochs", _more_epochs(run, asked))
    if is_drawn and hidden and asked.init_std != 0 and not run.stopped:
        for step in range(1, _SEEDS + 1):
            yield Remedy("unlucky-start", "another seed", {"seed": asked.seed + step})
    if is_drawn and not asked.scale and not are_unscaled(run.data.X):
        yield unscaled
    if asked.lr and asked.lr > usual / FAR_OFF:
        yield Remedy("rate-high", "a lower rate", {"lr": float(f"{asked.lr / 10:.2g}")})
    if asked.lr and asked.lr < FAR_OFF * usual:
        yield Remedy("rate-low", "a higher rate", {"lr": float(f"{asked.lr * 10:.2g}")})
    for penalty in ("weight_decay", "l1"):
        if getattr(asked, penalty):
            yield Remedy("penalty-high", "no penalty", {penalty: 0})
    if asked.optimizer == "perceptron":
        yield Remedy("too-small", "a hidden layer", {"optimizer": "adam", "hidden": (8,)})
    elif is_drawn:
        more = "more neurons" if hidden else "a hidden layer"
        yield Remedy("too-small", more, {"hidden": _larger(hidden)})
    if is_drawn and len(hidden) < 2:
        yield Remedy("too-small", "two hidden layers", {"hidden": (16, 16)})


def _more_epochs(run: Run, asked: TrainingSettings) -> dict[str, Any]:
    epochs = 10 * run.settings["epochs"]
    return {"epochs": max(epochs, _FEW_EPOCHS) if asked.epochs else epochs}


def _larger(hidden: list[int]) -> tuple[int, ...]:
    return tuple(max(2 * width, 8) for width in hidden) or (8,)
