"""One training of a sweep. It measures and keeps no more than the sweep needs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network, decide
from mlpviz.run.buffer import SnapshotBuffer, TimedSnapshot
from mlpviz.run.metrics import Metrics, measure, scored_sample
from mlpviz.run.run import Run
from mlpviz.run.schedule import Schedule
from mlpviz.run.stacked import outputs_of_each
from mlpviz.training.callbacks import Callback, SnapshotCallback, SparseCallback
from mlpviz.training.divergence import find_divergence
from mlpviz.training.record import with_rate
from mlpviz.training.trainer import Trainer

ENDS_ONLY = Schedule(epochs=(0,))
_ROUNDING = 1e-12
_WAITING_VALUES = 100_000


class Trial(NamedTuple):
    """What came of one training.

    `reading` has the scores of its last snapshot. `solved_at` is the epoch from which the target
    held, if it did. `taken` has the snapshots that a picture needs, which may be none.
    """

    variant: int
    seed: int
    reading: Mapping[str, float]
    solved_at: float | None
    stopped: str
    diverged_at: int | None
    taken: Sequence[TimedSnapshot]


class _Scores(SparseCallback):
    """The training score as it changes. Small networks wait, and are then scored together."""

    def __init__(self, data: Dataset) -> None:
        self._rows, self._task = scored_sample(data), data.task
        self._waiting: dict[float, Network] = {}
        self._scores: dict[float, float] = {}

    def __call__(self, epoch: float, network: Network) -> None:
        self._waiting[epoch] = network
        if len(self._waiting) * network.parameter_count > _WAITING_VALUES:
            self.by_epoch()

    def by_epoch(self) -> dict[float, float]:
        answers = outputs_of_each(list(self._waiting.values()), self._rows.X)
        for epoch, outputs in zip(self._waiting, answers, strict=True):
            self._scores[epoch] = self._task.score.of(decide(outputs, self._task), self._rows.y)
        self._waiting.clear()
        return self._scores


def run_trial(
    variant: int, trainer: Trainer, target: float | None, schedule: Schedule, kept: int | None
) -> Trial:
    """Train, and keep this many of the schedule's last snapshots, or all of them for None."""
    data, plan, score = trainer.data, trainer.plan, trainer.data.task.score
    buffer, scores = SnapshotBuffer(data, schedule), _Scores(data)
    listeners: list[Callback] = [SnapshotCallback(buffer)]
    if target is not None:
        listeners.append(scores)
    stopped = ""
    if plan.epochs:
        stopped = trainer.fit(listeners, True)
    else:
        listeners[0](0, plan.in_target_units(plan.start))
    end, last = buffer.taken[-1].epoch, buffer.taken[-1].snapshot
    reading = last.measure(data, plan.loss)
    taken = buffer.taken[0 if kept is None else len(buffer.taken) - kept :]

    assert last.network
    onset = trainer.epoch if stopped == "diverged" else None
    if plan.epochs and not stopped and plan.optimizer != "perceptron":
        onset, _ = find_divergence(trainer, last.network) or (None, "")
    if onset is not None:
        return Trial(variant, plan.seed, reading, None, "diverged", max(math.ceil(onset), 1), taken)
    solved_at = None
    if stopped == "solved" and target == 1:
        solved_at = end - plan.until_solved + 1
    elif target is not None:
        solved_at = _held_from(scores.by_epoch() | {end: reading[score.key]}, target)
    return Trial(variant, plan.seed, reading, solved_at, stopped, None, taken)


def _held_from(scores: dict[float, float], target: float) -> float | None:
    """The epoch from which the score stayed on target."""
    since = None
    for epoch, score in reversed(scores.items()):
        if score < target - _ROUNDING:
            break
        since = float(epoch)
    return since


def unmeasured_run(trial: Trial, trainer: Trainer, first: int = 0) -> Run:
    """Its snapshots from the `first` on, with the scores of the last one alone."""
    taken, settings = trial.taken[first:], trainer.plan.settings(trainer.asked)
    if trial.diverged_at:
        settings["diverged_at"] = trial.diverged_at
    epochs, snapshots = [own.epoch for own in taken], [own.snapshot for own in taken]
    metrics = Metrics.from_readings({epochs[-1]: trial.reading})
    return Run(trainer.data, epochs, snapshots, metrics, settings, trial.stopped)


def measured_run(run: Run, trainer: Trainer) -> Run:
    """The same run, with the scores of every snapshot."""
    buffer = SnapshotBuffer(run.data, replace(ENDS_ONLY, epochs=run.epochs))
    buffer.taken = list(map(TimedSnapshot, run.epochs, run.snapshots))
    networks, last = run.networks[:-1], run.networks[-1].activations[-1]
    answers = zip(*(outputs_of_each(networks, part.X) for part in buffer.scored.parts), strict=True)
    for epoch, outputs in zip(run.epochs, answers, strict=False):
        buffer.readings[epoch] = measure(outputs, buffer.scored, trainer.plan.loss, last)
    return with_rate(buffer.to_run(run.settings, run.stopped), trainer.plan)
