"""Train a network and return the record of it."""

import math
from collections.abc import Sequence
from typing import Any

from mlpviz.base import words
from mlpviz.base.errors import option
from mlpviz.base.progress import log
from mlpviz.base.settings import TrainingSettings, parsed, takes
from mlpviz.data.dataset import Dataset
from mlpviz.run.buffer import SnapshotBuffer
from mlpviz.run.live import LiveView
from mlpviz.run.run import Diverged, Run
from mlpviz.training.callbacks import (
    Callback,
    CallbackFunction,
    MetricsCallback,
    SnapshotCallback,
    as_callbacks,
)
from mlpviz.training.divergence import find_divergence
from mlpviz.training.plan import Plan
from mlpviz.training.trainer import Trainer

_CHEAP_READING = 3_000_000  # Rows × parameters.


@takes(TrainingSettings)
def train(
    data: Dataset,
    *,
    callbacks: Sequence[CallbackFunction] = (),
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
    buffer = SnapshotBuffer(trainer.data, trainer.schedule(parsed("at_epoch", at_epoch) or ()))
    listeners = as_callbacks(callbacks, trainer.asked.every)
    if live:
        view = LiveView(buffer.to_run)
        listeners.append(Callback(lambda *_: view.tick(), max(trainer.plan.epochs // 500, 1)))
    run = record(trainer, buffer, listeners, quiet or live)
    warn_if_interrupted(run)
    return run


def warn_if_interrupted(run: Run) -> None:
    if run.stopped == "interrupted":
        epoch = words.epoch_text(run.epochs[-1])
        log.warning(f"Training was interrupted. The snapshots up to epoch {epoch} are kept.")


def record(
    trainer: Trainer, buffer: SnapshotBuffer, callbacks: Sequence[Callback], quiet: bool
) -> Run:
    """Train, and take snapshots into a buffer."""
    data, plan = trainer.data, trainer.plan
    remembered = plan.settings(trainer.asked)
    if not plan.epochs:
        start = plan.in_target_units(plan.start)
        for callback in callbacks:
            callback(0, start)
        return with_rate(Run(data, [0], [start], settings=remembered), plan)
    listeners: list[Callback] = [SnapshotCallback(buffer), *callbacks]
    if len(data) * plan.start.parameter_count <= _CHEAP_READING:
        listeners.append(MetricsCallback(buffer, plan.loss))
    try:
        stopped = trainer.fit(listeners, quiet)
    except KeyboardInterrupt:
        if not buffer.taken:
            raise
        stopped = "interrupted"

    run = with_rate(buffer.to_run(settings=remembered, stopped=stopped, quiet=quiet), plan)
    divergence = (trainer.epoch, "the weights ran away") if stopped == "diverged" else None
    if stopped == "" and plan.optimizer != "perceptron":
        divergence = find_divergence(trainer, run.require_weights("Training")[-1])
    if divergence:
        raise _diverged(run, plan, *divergence)
    run.estimate = trainer.estimate_for(run)
    return run


def with_rate(run: Run, plan: Plan) -> Run:
    run.metrics = run.metrics.with_logged({"lr": plan.rates(run.metrics.epochs)})
    return run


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
