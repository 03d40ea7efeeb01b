"""The causes that only show when a failed training is tried again with one change."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.findings.evidence import Evidence, Replay, ReplayResult, Training
from mlpviz.run.diagnosis import is_improving
from mlpviz.run.finding import Finding

# Gains in skill: the least by which a later remedy must win, and by which a cause is proved.
_CLEAR_STEP, _PROOF = 0.1, 0.25
_GOOD = 0.7  # The share of the reachable skill that ends the search.
_ADAPTIVE_RATES, _PLAIN_RATES = (0.01, 0.001, 0.0001), (0.1, 0.5, 0.01, 0.001, 0.0001)
_SIGMOID_RATE = 3.0  # Small sigmoid networks need this much from plain SGD.
_DEFAULT_RATE = 0.001  # That of most optimisers.
_SHORT_TRAINING = 200  # In steps. At a default rate, it is the length that is at fault.
# A replay takes at least the usual number of steps if it can, and is left out below the fewest.
USUAL_REPLAYED, FEWEST_REPLAYED, REPLAYED_ROWS = 500, 100, 2_000
_SLOW_BELOW = 0.45  # As a share of the reachable skill. A model above it is merely unfinished.
FAR_OFF = 30  # A rate that is this many times the usual one is the likeliest cause.
_HOPELESS = 0.005  # As a share of the usual rate.
_LARGE_INPUTS, _SMALL_INPUTS = 8, 0.05


class Remedy(NamedTuple):
    """One change to a training, and the kind of mistake that it would show if it helped."""

    kind: str
    words: str
    change: Mapping[str, Any]


class Search(NamedTuple):
    """The remedy that helped most, if any, and the words for those that did not or were skipped."""

    best: tuple[Remedy, ReplayResult] | None
    tried: list[str]
    untried: list[str]


def search(remedies: Iterable[Remedy], replay: Replay, least: float, good: float) -> Search:
    """Try each remedy until one reaches the skill `good`. Less than `least` is no help."""
    best, tried, untried = None, list[str](), list[str]()
    for remedy in remedies:
        if (trial := replay(remedy.change)) is None:
            untried.append(remedy.words)
            continue
        tried.append(remedy.words)
        # Class weights find a rare class at some cost in skill.
        is_found = remedy.kind == "imbalanced"
        if trial.has_learned and (trial.skill > least or is_found):
            best, least = (remedy, trial), trial.skill + _CLEAR_STEP
            if trial.skill >= good or is_found:
                break
    return Search(
        best, [*dict.fromkeys(tried)], [*dict.fromkeys(w for w in untried if w not in tried)]
    )


def replayed_cause(seen: Evidence, training: Training) -> Finding | None:
    """Unscaled inputs or a wrong rate, in a user's own training that has failed.

    A copy cannot repeat all that the user's loop does. So a change counts only if the copy fails
    without it.
    """
    reachable = seen.reachable_skill
    if finding := _fast_schedule(seen, training):
        return finding
    remedies = [*_scaling(training), *_lower_rates(seen, training), *_higher_rates(seen, training)]
    if not remedies:
        return None
    own_skill = 0 if seen.run.stopped == "diverged" else max(seen.skill, 0)
    # At a rate that is far too high a copy learns only by chance, and at one far too low never.
    usual = _rates(training)[0]
    if (
        _HOPELESS * usual <= training.rate * _shortening(training)
        and training.rate < FAR_OFF * usual
    ):
        if (plain := training.replay(_equal_progress(training, remedies))) is None:
            return None
        own_skill = max(own_skill, plain.skill)
    least = own_skill + _PROOF * reachable
    if not (best := search(remedies, training.replay, least, _GOOD * reachable).best):
        return None
    (remedy, trial), steps = best, words.count(training.replayed_steps, "step")
    evidence = (
        f"With {remedy.words}, a copy of the model reaches {trial.score_text} within {steps}."
    )
    if remedy.kind == "unscaled":
        sizes = np.abs(training.inputs)
        evidence = f"The largest input is {words.rounded(sizes.max(), 2)}. {evidence}"
        return Finding(remedy.kind, evidence, "Standardise the inputs, as StandardScaler does.")
    own = f"{training.rate_name}={training.rate:.3g}"
    if seen.loop.optimizer_steps and 3 * (first := seen.loop.rates[0]) < training.rate:
        own += f", to which a scheduler raised it from {first:.3g}"
    return Finding(remedy.kind, f"It was trained with {own}. {evidence}", f"Use {remedy.words}.")


def _fast_schedule(seen: Evidence, training: Training) -> Finding | None:
    if seen.fallen_rate is None or (held := training.replay({})) is None:
        return None
    if held.skill < max(seen.skill, 0) + _PROOF * seen.reachable_skill:
        return None
    return Finding(
        "rate-low",
        f"It soon fell from {training.rate:.3g} to {seen.fallen_rate:.2g}. When it does not fall, "
        f"a copy of the model reaches {held.score_text} within {training.replayed_steps:,} steps.",
        "Let it fall more slowly. Most schedulers need one step() for each epoch, not each batch.",
    )


def _equal_progress(training: Training, remedies: list[Remedy]) -> dict[str, Any]:
    """A replay that is shorter than the real training makes up for that with a higher rate."""
    is_slow = all(remedy.kind == "rate-low" for remedy in remedies)
    return {"lr": training.rate * _shortening(training)} if is_slow else {}


def _shortening(training: Training) -> float:
    return max(training.steps / training.replayed_steps, 1)


def are_unscaled(inputs: Array) -> bool:
    sizes = np.sqrt(np.mean(inputs**2, axis=0))
    return bool(sizes.max() > _LARGE_INPUTS or inputs.std(axis=0).max() < _SMALL_INPUTS)


def _scaling(training: Training) -> Iterator[Remedy]:
    if are_unscaled(training.inputs):
        yield Remedy("unscaled", "standardised inputs", {"scale": True})
        # The user may have lowered the rate to keep large inputs from diverging.
        if training.rate < (usual := _rates(training)[0]):
            change = {"scale": True, "lr": usual}
            yield Remedy(
                "unscaled", f"standardised inputs and {training.rate_name}={usual}", change
            )


def _lower_rates(seen: Evidence, training: Training) -> Iterator[Remedy]:
    loss = seen.run.metrics.measured["loss"]
    is_calm = loss.max() <= 1.05 * loss[0] and seen.skill > -1 and is_improving(seen.run.metrics)
    has_diverged = seen.run.stopped == "diverged"
    if has_diverged or (not is_calm and training.rate > _DEFAULT_RATE):
        rates = [rate for rate in _rates(training) if rate <= training.rate / 3]
        if has_diverged and len(rates) < 2:
            rates.append(float(f"{training.rate / 100:.1g}"))
        yield from _with_rates("rate-high", rates, training)


def _higher_rates(seen: Evidence, training: Training) -> Iterator[Remedy]:
    is_short = training.steps < _SHORT_TRAINING and training.rate >= _DEFAULT_RATE
    if not is_short and seen.skill < _SLOW_BELOW * seen.reachable_skill and not seen.run.stopped:
        least = 5 * training.rate * _shortening(training)
        rates = [*_rates(training), *([] if training.is_adaptive else [_SIGMOID_RATE])]
        yield from _with_rates("rate-low", [r for r in rates if r >= least][:3], training)


def _rates(training: Training) -> tuple[float, ...]:
    return _ADAPTIVE_RATES if training.is_adaptive else _PLAIN_RATES


def _with_rates(kind: str, rates: Iterable[float], training: Training) -> Iterator[Remedy]:
    return (Remedy(kind, f"{training.rate_name}={rate}", {"lr": rate}) for rate in rates)
