"""Train a network and return the record of it."""

import math
from collections.abc import Sequence
from typing import Any

import mlpviz
from mlpviz.base import limits, words
from mlpviz.base.errors import option
from mlpviz.base.progress import log
from mlpviz.base.settings import OutputSettings, TrainingSettings, takes
from mlpviz.data.dataset import Dataset
from mlpviz.run.pacing import snapshot_count
from mlpviz.run.reel import DEFAULT_FRAMES, Reel
from mlpviz.run.run import Diverged, Run
from mlpviz.training.callbacks import Callback, Meter, Snapshots, Watcher, as_callbacks
from mlpviz.training.failure import find_failure
from mlpviz.training.plan import Plan
from mlpviz.training.trainer import Trainer

_CHEAP_READING = 3_000_000  # Rows × parameters.


@takes(TrainingSettings)
def train(
    data: Dataset,
    *,
    callbacks: Sequence[Watcher] = (),
    at_epoch: float | Sequence[float] | None = None,
    live: bool = False,
    quiet: bool = False,
    **settings: Any,
) -> Run:
    """Train a multilayer perceptron, taking snapshots. Settings left out are chosen for the data.

    A callback is a `Callback`, a `Recorder`, or a function of (epoch, network), which is called
    as often as `every` says and may return True to stop. `at_epoch` lists epochs that must have a
    snapshot. `live` shows progress in a notebook. Ctrl-C returns what was recorded, with
    `run.stopped == "interrupted"`.
    """
    trainer = Trainer(data, **settings)
    reel = reel_for(trainer, OutputSettings.of({"at_epoch": at_epoch}).at_epoch or ())
    watchers = as_callbacks(callbacks, trainer.asked.every)
    if live:
        view = mlpviz.LiveView(reel.to_run)
        watchers.append(Callback(lambda *_: view.tick(), max(trainer.plan.epochs // 500, 1)))
    run = record(trainer, reel, watchers, quiet or live)
    warn_if_interrupted(run)
    return run


def warn_if_interrupted(run: Run) -> None:
    if run.stopped == "interrupted":
        epoch = words.epoch_text(run.epochs[-1])
        log.warning(f"Training was interrupted. The snapshots up to epoch {epoch} are kept.")


def record(trainer: Trainer, reel: Reel, callbacks: Sequence[Callback], quiet: bool) -> Run:
    """Train onto a reel."""
    data, plan = trainer.data, trainer.plan
    remembered = plan.settings(trainer.asked)
    if not plan.epochs:
        start = plan.in_target_units(plan.start)
        for callback in callbacks:
            callback(0, start)
        return Run(data, [0], [start], settings=remembered)
    watchers: list[Callback] = [Snapshots(reel, plan.epochs), *callbacks]
    if len(data) * plan.start.parameter_count <= _CHEAP_READING:
        watchers.append(Meter(reel, plan.loss))
    try:
        stopped = trainer.fit(watchers, quiet)
    except KeyboardInterrupt:
        if not reel.takes:
            raise
        stopped = "interrupted"

    run = reel.to_run(settings=remembered, stopped=stopped, quiet=quiet)
    failure = (trainer.epoch, "the weights ran away") if stopped == "diverged" else None
    if stopped == "":
        failure = find_failure(trainer, run.weighted("Training")[-1])
    if failure:
        raise _diverged(run, plan, *failure)
    return run


def reel_for(trainer: Trainer, required: Sequence[float] = ()) -> Reel:
    """An empty reel, once it is certain that the snapshots will fit."""
    plan, asked = trainer.plan, trainer.asked
    size, frames = plan.start.parameter_count, asked.frames
    if asked.every is None:
        frames = frames or min(DEFAULT_FRAMES, limits.STORED_VALUES.most // size // 2)
        count = frames
    else:
        count = snapshot_count(plan.epochs, asked.every)
    limits.FRAMES.check(count)
    limits.STORED_VALUES.check(count * size)
    return Reel(trainer.data, asked.every, frames, required=required)


def most_snapshots(trainer: Trainer) -> int:
    """How many snapshots the training can give, before any that are required."""
    plan, reel = trainer.plan, reel_for(trainer)
    wanted = snapshot_count(plan.epochs, reel.every) if reel.every else reel.frames
    return min(wanted, plan.epochs * plan.steps_per_epoch(len(trainer.data)) + 1)


def _diverged(run: Run, plan: Plan, epoch: float, how: str) -> Diverged:
    gentler = float(f"{min(plan.lr / 10, 0.03):.1g}")
    remedy = f"Lower the learning rate, for example to {option('lr', gentler)}"
    if run.settings.get("scale") is False:
        remedy += f", or drop {option('scale', False)}"
    run.stopped, run.settings["diverged_at"] = "diverged", max(math.ceil(epoch), 1)
    error = Diverged(
        f"Training diverged at epoch {run.settings['diverged_at']:,}: {how}. {remedy}."
    )
    error.run = run
    return error
