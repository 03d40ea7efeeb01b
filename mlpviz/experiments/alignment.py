"""Train and thin several runs alike, so that their frames line up."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlpviz.base import limits
from mlpviz.experiments.variants import DataMaker, Variant
from mlpviz.run.metrics import latest
from mlpviz.run.run import Run
from mlpviz.run.schedule import Schedule, cumulative_change, evenly, including, snapshot_count
from mlpviz.training.selection import estimate_of
from mlpviz.training.trainer import Trainer, schedule_for

_SPARE_VALUES = 64_000_000
_PACING_RUNS = 9  # At most this many runs are used to choose the frames.


def shared_schedule(
    trainers: Sequence[Trainer], runs: int, required: Sequence[float], by_steps: bool = False
) -> Schedule:
    """One schedule for all, within the memory that this many runs may take."""
    # The perceptron's own schedule follows its updates, which no other run shares.
    schedule, *_ = (schedule_for(trainer, required, by_updates=False) for trainer in trainers)
    size = runs * max(trainer.plan.start.parameter_count for trainer in trainers)
    last = max(t.plan.epochs * (steps_of(t) if by_steps else 1) for t in trainers)
    frames = schedule.frames
    if schedule.every is not None:
        limits.FRAMES.check(snapshot_count(last, schedule.every))
        limits.STORED_VALUES.check(size * snapshot_count(last, schedule.every))
        return schedule
    count = min(max(frames, min(4 * frames, _SPARE_VALUES // size)), limits.FRAMES.most - 1)
    limits.STORED_VALUES.check(size * count)
    # Runs whose epochs have different numbers of steps meet only at whole epochs.
    steps = set(map(steps_of, trainers))
    return schedule.shared(count, last, steps.pop() if len(steps) == 1 and not by_steps else 1)


def in_epochs_of(trainer: Trainer, in_steps: Schedule) -> Schedule:
    each = steps_of(trainer)
    epochs, required = ([n / each for n in steps] for steps in (in_steps.epochs, in_steps.required))
    every = in_steps.every and in_steps.every / each
    return replace(in_steps, every=every, epochs=epochs, required=required)


def steps_of(trainer: Trainer) -> int:
    return trainer.plan.steps_per_epoch(len(trainer.data))


def thinned_together(runs: Sequence[Run], schedule: Schedule) -> list[Run]:
    """Keep the epochs between which the runs, taken together, move evenly, and each run's end."""
    timeline = sorted({epoch for run in runs for epoch in run.epochs})
    moving = [run for run in runs if len(run) > 1]
    if schedule.every is not None or len(timeline) <= schedule.frames or not moving:
        return list(runs)
    changes = [
        np.interp(timeline, run.epochs, cumulative_change(run.epochs, run.snapshots, run.data))
        for run in moving[:: math.ceil(len(moving) / _PACING_RUNS)]
    ]
    even = evenly(np.mean(changes, axis=0), schedule.frames)
    chosen = [timeline[index] for index in including(even, timeline, schedule.required)]
    return [
        run.keeping(sorted({*latest(run.epochs, chosen).tolist(), len(run) - 1})) for run in runs
    ]


def matched_trainers(
    make_data: DataMaker, tried: Sequence[Variant], was_chosen: bool = False, by_steps: bool = False
) -> dict[str, Trainer]:
    """Trainers that differ only in what is varied: what is left open is settled once for all."""
    plans = [variant.trainer(make_data).plan for variant in tried]
    shared: dict[str, Any] = {"epochs": max(plan.epochs for plan in plans)}
    optimizers = {plan.optimizer for plan in plans}
    if "perceptron" not in optimizers:  # It takes one row at a time.
        shared["batch_size"] = plans[0].batch_size
    if len(optimizers) == 1:
        shared["lr"] = min(plan.lr for plan in plans)
    shared = {name: value for name, value in shared.items() if name not in tried[0].varied}
    trainers = {variant.name: variant.trainer(make_data, **shared) for variant in tried}
    if by_steps and tried[0].training.epochs is None and "epochs" in shared:
        # All take about as many steps as the one that would take the fewest by itself.
        each = list(map(steps_of, trainers.values()))
        steps = max(min(plan.epochs * own for plan, own in zip(plans, each, strict=True)), *each)
        trainers = {
            variant.name: variant.trainer(make_data, **shared | {"epochs": -(-steps // own)})
            for variant, own in zip(tried, each, strict=True)
        }
    for trainer in trainers.values():
        if was_chosen or trainer.asked.cross_validate:
            trainer.estimate = estimate_of(trainer.data, trainer.asked)
    return trainers
