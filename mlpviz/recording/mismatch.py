"""Notice a model that does not do what its run shows, because it is fed or read in the wrong way.

The run's reading is tried against the usual other ones. Its errors are compared with theirs, and
a better reading counts only if training has made it good.

The outputs of an undertrained regression are too small, so almost any enlargement improves them.
There a reading counts only if it fits so well that no further shift or stretch would help.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.columns import deviations
from mlpviz.data.dataset import Dataset
from mlpviz.data.task import Regression
from mlpviz.network.network import as_probabilities, decide
from mlpviz.recording.affine import Transform
from mlpviz.run.metrics import latest
from mlpviz.run.sequence import SnapshotSequence

_MOST_ROWS = 500
# Skill is the share of a constant guess's squared error that a model removes.
_LUCKY_SKILL = 0.45
_MOST_DISAGREEMENT = 0.02
_MOST_MISFIT = 0.02  # In skill.
_SCALE = "scale=scaler"


class Reading(NamedTuple):
    """A change to the inputs or to the outputs, in words, and the setting that makes it."""

    apply: Transform
    phrase: str = ""
    remedy: str = ""


class Doubts(NamedTuple):
    """What the user and the model have left open."""

    scale: bool
    target_scale: bool
    one_logit: bool
    class_order: bool
    training: bool  # Whether it may be untrained, and good only by luck.


class Bar(NamedTuple):
    """What another reading must reach."""

    skill: float
    gain: float  # In skill, since the start.
    errors: float  # The share of the plain reading's errors that may remain.
    accuracy: float  # The least rise.


AS_IT_IS = Reading(lambda values: values)


def mismatch(run: SnapshotSequence, doubts: Doubts, ask: Transform | None, call: str) -> str:
    """Why the run should not be drawn, or "". `call` has a {} for the settings that fix it.

    `ask` gives the last snapshot's outputs for any rows, where the run itself holds only samples.
    """
    data, final = run.data, run.snapshots[-1]
    X, y = final.known_rows(data, test=False, most=len(data) if final.fixed_plane else _MOST_ROWS)
    X, y = X[:: -(-len(y) // _MOST_ROWS)], y[:: -(-len(y) // _MOST_ROWS)]
    plain = final.outputs(X)
    is_regression = isinstance(data.task, Regression)
    if _skill(plain, y) > (0.95 if is_regression else 0.85):
        return ""
    # The start, and then late snapshots, so that a lucky moment of a wild run does not count.
    moments = sorted({round(share * (len(run) - 1)) for share in (0, 0.8, 0.9, 1)})
    worsened = len(run) == 1 or _skill(plain, y) < _skill(run.snapshots[0].outputs(X), y)
    bar, found = _bar(plain, y, len(run) > 1, worsened), []
    must_fit = is_regression and _may_be_undertrained(run, X, y)
    for inputs in _input_readings(data) if doubts.scale else [AS_IT_IS]:
        history = []
        if inputs is AS_IT_IS or not final.fixed_plane:
            earlier = [run.snapshots[at].outputs(inputs.apply(X)) for at in moments[:-1]]
            history = [*earlier, plain if inputs is AS_IT_IS else final.outputs(inputs.apply(X))]
        elif ask and not (must_fit and len(run) > 1):  # One moment may fit only in passing.
            with suppress(MlpvizError):  # The model need not work so far from its data.
                history = [ask(inputs.apply(X))]
        if not history:
            continue
        may_reorder = doubts.class_order and worsened
        for outputs in _output_readings(data, doubts, history[-1], y, may_reorder):
            read = list(map(outputs.apply, history))
            if must_fit and not all(_misfit(own, y) <= _MOST_MISFIT for own in read[1:] or read):
                continue
            luck = _skill(read[0], y) if len(read) > 1 else _LUCKY_SKILL * doubts.training
            least = np.clip(luck, 0, _LUCKY_SKILL) + bar.gain
            if _is_better(read[1:] or read, plain, y, bar._replace(skill=max(least, bar.skill))):
                changes = [change for change in (inputs, outputs) if change.remedy]
                found.append((_skill(read[-1], y) - 0.02 * len(changes), read[-1], changes))
    if not found:
        return ""
    _, best, changes = max(found, key=lambda entry: entry[0])
    problem = (
        f"This model seems to be misread: it has {_score(plain, y)} as it is, but "
        f"{_score(best, y)} {' and '.join(change.phrase for change in changes)}."
    )
    settings = ", ".join(change.remedy for change in changes)
    if final.fixed_plane and changes[0].remedy == _SCALE:
        return (
            f"{problem} Its samples are of unscaled rows, so a film needs Recorder(data, "
            f"{settings}). Scene(model, data=data, {settings}) draws the trained model."
        )
    return f"{problem} To fix that, write {call.format(settings)}."


def disagreement(outputs: Array, own: Array, doubts: Doubts, call: str) -> str:
    """The same, where the model's own `predict` gives other classes than its outputs do."""
    differing = float(np.mean(decide(outputs) != own))
    if differing <= _MOST_DISAGREEMENT:
        return ""
    problem = (
        f"The model's own predict differs from its outputs on {words.percent(differing)} of rows"
    )
    if doubts.one_logit and np.mean(decide(_CUT.apply(outputs)) != own) <= _MOST_DISAGREEMENT:
        return f"{problem}, but not {_CUT.phrase}. To fix that, write {call.format(_CUT.remedy)}."
    return f"{problem}. Give model.predict in place of the model."


def as_clipped(shares: Array) -> Array:
    """Probabilities that were read from one logit, read again as that number within 0 and 1."""
    logits = np.diff(np.log(np.maximum(shares, 1e-30)), axis=1)
    return as_probabilities(np.clip(logits, 0, 1))


_CUT = Reading(as_clipped, "with a threshold of 0.5 on its output", 'output="probabilities"')


def _input_readings(data: Dataset) -> Iterator[Reading]:
    yield AS_IT_IS
    if any(data.categories):
        return
    X = data.X
    for together in (False, True) if data.image_shape else (False,):
        mean, spread = X.mean(axis=None if together else 0), deviations(X, together)
        yield Reading(_line(1 / spread, -mean / spread), "on standardised rows", _SCALE)
    low, high = (end(axis=None if data.image_shape else 0) for end in (X.min, X.max))
    span = np.where(high > low, high - low, 1)
    yield Reading(_line(1 / span, -low / span), "on rows scaled to 0 to 1", _SCALE)


def _output_readings(
    data: Dataset, doubts: Doubts, outputs: Array, y: Array, may_reorder: bool
) -> Iterator[Reading]:
    yield AS_IT_IS
    if doubts.target_scale and data.task.allows("target_scale"):
        remedy, targets = "target_scale=target_scaler", data.y
        spread, mean = targets.std(axis=0), targets.mean(axis=0)
        yield Reading(_line(spread, mean), "on standardised targets", remedy)
        span, low = np.ptp(targets, axis=0), targets.min(axis=0)
        yield Reading(_line(span, low), "on targets scaled to 0 to 1", remedy)
        for divisor in (np.abs(targets).max(), *10.0 ** np.arange(1, 7)):
            yield Reading(_line(divisor, 0), f"on targets divided by {divisor:,.6g}", remedy)
        if targets.min() >= 0:
            yield Reading(lambda z: np.exp(np.minimum(z, 99)), "on the targets' logarithm", remedy)
    if doubts.one_logit:
        yield _CUT
    if may_reorder and data.task.allows("classes"):
        counts = np.zeros((len(data.classes),) * 2)
        np.add.at(counts, (decide(outputs), y), 1)
        meant = counts.argmax(axis=1).tolist()
        if sorted(meant) == list(range(len(meant))) != meant:
            order = [data.classes[index] for index in meant]
            phrase = "with its classes in another order"
            yield Reading(lambda p: p[:, np.argsort(meant)], phrase, f"classes={order!r}")


def _line(gain: Array | float, shift: Array | float) -> Callable[[Array], Array]:
    return lambda values: values * gain + shift


def _bar(plain: Array, y: Array, has_history: bool, worsened: bool) -> Bar:
    """Less is asked of another reading if the plain one does not look trained."""
    if not has_history:
        return Bar(0, 0.15, 0.7, 0.1)
    if _is_calibrated(plain, y):  # Training first makes the mean output correct.
        return Bar(0.6, 0.15, 0.7, 0.02)
    is_bad = worsened or _skill(plain, y) < -0.1
    return Bar(0, 0.04, 0.95, 0.02) if is_bad else Bar(0, 0.15, 0.7, 0.02)


def _may_be_undertrained(run: SnapshotSequence, X: Array, y: Array) -> bool:
    """Whether its outputs lie between zero and the targets, and are not known to have settled."""
    times = run.clock.values
    moments = (0, int(latest(times, times[0] + 0.75 * (times[-1] - times[0]))), -1)
    first, earlier, last = (_skill(run.snapshots[at].outputs(X), y) for at in moments)
    is_on_the_way = 1 - last <= 1.1 * (1 - _skill(np.zeros((len(y), run.data.task.outputs)), y))
    return is_on_the_way and (len(run) == 1 or last - earlier > 0.1 * abs(last - first))


def _misfit(outputs: Array, y: Array) -> float:
    """The skill that the best shift and stretch of these outputs would add."""
    if y.ndim == 2:
        return _mean_over_targets(_misfit, outputs, y)
    with np.errstate(all="ignore"):
        return float(np.corrcoef(outputs[:, 0], y)[0, 1] ** 2 - _skill(outputs, y))


def _is_better(late: list[Array], plain: Array, y: Array, bar: Bar) -> bool:
    if not all(_skill(outputs, y) >= max(bar.skill, _skill(plain, y) + 0.05) for outputs in late):
        return False
    if _are_numbers(plain, y):
        return 1 - _skill(late[-1], y) <= bar.errors * (1 - _skill(plain, y))
    before, after = (np.mean(decide(outputs) != y) for outputs in (plain, late[-1]))
    return bool(after <= min(bar.errors * before, before - bar.accuracy))


def _is_calibrated(outputs: Array, y: Array) -> bool:
    targets = _targets(outputs, y)
    offsets = np.abs((outputs - targets).mean(axis=0))
    return _skill(outputs, y) > -0.02 and bool((offsets <= 0.08 * targets.std(axis=0)).all())


def _are_numbers(outputs: Array, y: Array) -> bool:
    return outputs.shape[1] == 1 or y.ndim == 2


def _mean_over_targets(measure: Callable[[Array, Array], float], outputs: Array, y: Array) -> float:
    return float(np.mean([measure(outputs[:, [n]], own) for n, own in enumerate(y.T)]))


def _targets(outputs: Array, y: Array) -> Array:
    return y.reshape(outputs.shape) if _are_numbers(outputs, y) else np.eye(outputs.shape[1])[y]


def _skill(outputs: Array, y: Array) -> float:
    if y.ndim == 2:
        return _mean_over_targets(_skill, outputs, y)
    targets = _targets(outputs, y)
    with np.errstate(all="ignore"):
        error = np.nan_to_num(((outputs - targets) ** 2).mean(), nan=np.inf)
        return float(1 - error / (targets.var(axis=0).mean() or 1))


def _score(outputs: Array, y: Array) -> str:
    if _are_numbers(outputs, y):
        return f"{'mean ' if y.ndim == 2 else ''}R² {_skill(outputs, y):.3g}"
    return f"accuracy {words.percent(float(np.mean(decide(outputs) == y)))}"
