"""The training loop. It knows nothing about its observers: it calls callbacks."""

import math
from collections.abc import Iterable, Sequence
from typing import Unpack

import numpy as np

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.progress import log, progress
from mlpviz.base.settings import TrainingSettings
from mlpviz.base.signatures import with_settings
from mlpviz.data.dataset import Dataset
from mlpviz.data.targets import check_targets
from mlpviz.keywords import TrainingKeywords
from mlpviz.network.network import Network
from mlpviz.run.estimate import Estimate
from mlpviz.run.painting import stored_values
from mlpviz.run.run import Run
from mlpviz.run.schedule import DEFAULT_FRAMES, Schedule, snapshot_count
from mlpviz.training.callbacks import Callback, CallbackFunction, as_callbacks
from mlpviz.training.plan import check_trainable, make_plan
from mlpviz.training.selection import Selection, select, unstuck_seed

_FILMED_UPDATES, _WATCHED_STEPS = 100, 20_000


def loaded_weights(given: object) -> Network:
    """The network that the `weights` setting stands for."""
    if isinstance(given, str):
        return Network.load(given)
    if not isinstance(given, Network):
        raise MlpvizError(f"{option('weights')} takes a Network or a JSON file; got {given!r}.")
    return given


@with_settings(TrainingKeywords)
class Trainer:
    """Training that records nothing by itself. It only calls your callbacks.

    It takes the same settings as `train`, and trains the same network.

    Parameters
    ----------
    data : Dataset
        The rows to train on.
    **settings

    Examples
    --------
    >>> seen = []
    >>> trainer = mv.Trainer(mv.datasets.load("xor"), epochs=10, every=5)
    >>> trainer.fit([lambda epoch, network: seen.append(int(epoch))])
    ''
    >>> seen
    [0, 5, 10]
    """

    def __init__(self, data: Dataset, **settings: Unpack[TrainingKeywords]) -> None:
        if not isinstance(data, Dataset):
            raise MlpvizError(
                f"Training takes a Dataset, as in Dataset(X, y); got {type(data).__name__}."
            )
        self._prepare(data, TrainingSettings.of(settings), validates=True)

    def _prepare(self, data: Dataset, asked: TrainingSettings, validates: bool) -> None:
        self.asked = asked
        if self.asked.weights is not None:
            self.asked = self.asked.changed({"weights": loaded_weights(self.asked.weights)})
            data = data.as_read_by(self.asked.weights.input_map.coding)
        is_trusted = data.keep_outliers or data.is_built_in or data.formula
        if data.task.allows("keep_outliers") and not is_trusted:
            columns = data.task.columns(data.all_rows()[1])
            for index, targets in enumerate(columns):
                check_targets(targets, len(data), column=index if len(columns) > 1 else None)
        self.data = data
        self.plan = make_plan(data, self.asked)  # Bad settings are refused before any trial.
        self.chosen, self.estimate = select(data, self.asked) if validates else Selection({}, None)
        self.asked = self.asked.changed(self.chosen)
        if self.estimate:
            self.asked = self.asked.changed({"seed": unstuck_seed(data, self.asked, self.estimate)})
        if self.chosen or self.estimate:
            self.plan = make_plan(data, self.asked)
        self.epoch: float = 0

    def fit(self, callbacks: Iterable[CallbackFunction], quiet: bool = False) -> str:
        """Train the network from its starting weights.

        Parameters
        ----------
        callbacks : list
            Callbacks, Recorders, or functions of (epoch, network). Any of them stops the training
            by returning True.
        quiet : bool, default False
            If True, no progress is shown.

        Returns
        -------
        str
            Why training ended early: "solved", "stopped" or "diverged". It is empty if all the
            epochs were run.
        """
        from mlpviz.training.fast.descent import Descent

        check_trainable(self.plan.start, self.plan.optimizer)
        listeners = as_callbacks(callbacks, self.asked.every)
        descent = Descent(self.data, self.plan)
        last = self.plan.epochs * descent.steps_per_epoch
        due = [0] * len(listeners)  # The step at which each callback wants its next call.
        bar = progress("Training", self.plan.epochs, "epochs", quiet)
        with descent.threads(), bar as show:
            while True:
                self.epoch = descent.epoch
                if descent.diverged:
                    return "diverged"
                ending = descent.step == last or descent.solved
                called = [i for i, step in enumerate(due) if ending or step <= descent.step]
                network = descent.network() if called else self.plan.start
                answers = [listeners[i](self.epoch, network) for i in called]
                if ending:
                    return "solved" if descent.solved else ""
                # Only True stops it: a logger may well hand back a count or a loss.
                if any(answer is True or answer is np.True_ for answer in answers):
                    for i in sorted(set(range(len(listeners))) - set(called)):
                        listeners[i](self.epoch, network)
                    return "stopped"
                for i in called:
                    wanted = listeners[i].due_after(self.epoch) * descent.steps_per_epoch
                    due[i] = max(math.ceil(min(wanted, last) - 1e-6), descent.step + 1)
                descent.advance(min(due, default=last))
                show(descent.epoch)


def trainer_of(data: Dataset, checked: TrainingSettings, validates: bool = True) -> Trainer:
    """A trainer for settings that are checked already. `validates` allows cross-validation."""
    trainer = Trainer.__new__(Trainer)
    trainer._prepare(data, checked, validates)
    return trainer


def estimate_for(trainer: Trainer, run: Run) -> Estimate | None:
    """The held-out score, if it is fair to the network that this training ended with."""
    if trainer.estimate is None or run.stopped not in ("", "solved"):
        return None
    score = run.metrics[trainer.data.task.score.key][-1]
    if trainer.estimate.holds_for(score):
        return trainer.estimate
    log.warning(
        "This training ended clearly worse than the cross-validated ones, so their held-out "
        f"score does not hold for it and is not shown. Try another {option('seed')}."
    )
    return None


def schedule_for(
    trainer: Trainer, required: Sequence[float] = (), by_updates: bool = True
) -> Schedule:
    """When to take a trainer's snapshots, once it is certain that they will fit."""
    size, every, frames = (
        trainer.plan.start.parameter_count,
        trainer.asked.every,
        trainer.asked.frames,
    )
    by_updates &= trainer.plan.optimizer == "perceptron" and not (every or frames)
    if by_updates and trainer.plan.epochs:
        return Schedule(epochs=sorted({*_update_epochs(trainer), *required}))
    if every is None:
        usual = TrainingSettings.of(trainer.data.suggested).frames or DEFAULT_FRAMES
        frames = frames or min(usual, limits.STORED_VALUES.most // size // 2)
    schedule = Schedule.of(every, frames, required=required, last_epoch=trainer.plan.epochs)
    count = snapshot_count(trainer.plan.epochs, every) if every else schedule.frames
    limits.FRAMES.check(count)
    photo = trainer.data.photo
    limits.STORED_VALUES.check(count * (size + (stored_values(photo) if photo else 0)))
    if photo and not every and count > 1 and trainer.plan.epochs:
        # A painting changes about as much each time that the steps double, so it needs no spares.
        steps = trainer.plan.steps_per_epoch(len(trainer.data))
        return schedule.shared(count - 1, trainer.plan.epochs, steps)
    return schedule


def _update_epochs(trainer: Trainer) -> list[float]:
    """When the perceptron's first updates come, by a seeded trial; then ever fewer moments."""
    found: list[float] = []
    steps, latest = trainer.plan.steps_per_epoch(len(trainer.data)), trainer.plan.start

    def note(epoch: float, network: Network) -> bool:
        nonlocal latest
        now, before = (np.append(n.weights[0], n.biases[0]) for n in (network, latest))
        if not np.array_equal(now, before):
            found.append(epoch)
        latest = network
        is_settled = epoch - (found[-1] if found else 0) > 2
        return len(found) >= _FILMED_UPDATES or is_settled or epoch * steps >= _WATCHED_STEPS

    trainer.fit([Callback(note, every=1 / steps)], quiet=True)
    if len(found) < _FILMED_UPDATES and trainer.epoch * steps < _WATCHED_STEPS:
        return found
    return [*found, *np.ceil(np.geomspace(max(trainer.epoch, 1), trainer.plan.epochs, 20)).tolist()]


def most_snapshots(trainer: Trainer) -> int:
    """How many snapshots a trainer can give, before any that are required."""
    epochs, every = trainer.plan.epochs, trainer.asked.every
    wanted = (
        snapshot_count(epochs, every) if every else schedule_for(trainer, by_updates=False).frames
    )
    return min(wanted, epochs * trainer.plan.steps_per_epoch(len(trainer.data)) + 1)
