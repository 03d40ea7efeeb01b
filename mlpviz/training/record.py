"""Train a network and return the record of it."""

import math
from collections.abc import Sequence

from mlpviz.base.errors import option
from mlpviz.run.buffer import SnapshotBuffer
from mlpviz.run.run import Diverged, Run
from mlpviz.training.callbacks import (
    Callback,
    MetricsCallback,
    SnapshotCallback,
)
from mlpviz.training.divergence import find_divergence
from mlpviz.training.plan import Plan
from mlpviz.training.trainer import Trainer, estimate_for

_CHEAP_READING = 3_000_000  # Rows × parameters.


def starting_run(trainer: Trainer) -> Run:
    """The run of a training that has not taken a step yet: one snapshot, at epoch 0."""
    plan = trainer.plan
    start, settings = plan.in_target_units(plan.start), plan.settings(trainer.asked)
    return with_rate(Run(trainer.data, [0], [start], settings=settings), plan)


def record(
    trainer: Trainer, buffer: SnapshotBuffer, callbacks: Sequence[Callback], quiet: bool
) -> Run:
    """Train, and take snapshots into a buffer."""
    data, plan = trainer.data, trainer.plan
    if not plan.epochs:
        for callback in callbacks:
            callback(0, plan.in_target_units(plan.start))
        return starting_run(trainer)
    listeners: list[Callback] = [SnapshotCallback(buffer), *callbacks]
    # A photo's metrics come from the pass that paints its snapshots.
    if len(data) * plan.start.parameter_count <= _CHEAP_READING and not data.photo:
        listeners.append(MetricsCallback(buffer, plan.loss))
    try:
        stopped = trainer.fit(listeners, quiet)
    except KeyboardInterrupt:
        if not buffer.taken:
            raise
        stopped = "interrupted"

    settings = plan.settings(trainer.asked)
    try:
        run = buffer.to_run(settings, stopped, quiet)
    except KeyboardInterrupt:  # Measuring a large network takes a good share of the time.
        if stopped:
            raise
        buffer.drop_unmeasured()
        stopped = "interrupted"
        run = buffer.to_run(settings, stopped, quiet)
    run = with_rate(run, plan)
    divergence = (
        (trainer.epoch, "the weights grew without limit") if stopped == "diverged" else None
    )
    if stopped == "" and plan.optimizer != "perceptron":
        divergence = find_divergence(trainer, run.require_weights("Training")[-1])
    if divergence:
        raise _diverged(run, plan, *divergence)
    run.estimate = estimate_for(trainer, run)
    return run


def with_rate(run: Run, plan: Plan) -> Run:
    run.metrics = run.metrics.with_logged({"lr": plan.rates(run.metrics.epochs)})
    return run


def _diverged(run: Run, plan: Plan, epoch: float, how: str) -> Diverged:
    gentler = float(f"{min(plan.lr / 10, 0.03):.1g}")
    remedy = f"Lower the learning rate, for example to {option('lr', gentler)}"
    if run.settings.get("scale") is False:
        remedy += f", or remove {option('scale', False)}"
    run.stopped, run.settings["diverged_at"] = "diverged", max(math.ceil(epoch), 1)
    error = Diverged(
        f"Training diverged at epoch {run.settings['diverged_at']:,}: {how}. {remedy}."
    )
    error.run = run
    return error
