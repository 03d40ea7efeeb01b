"""Train each network once, however many chapters show it."""

import copy
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cache

from mlpviz.base.settings import DataSettings, TrainingSettings
from mlpviz.cli.sources import data_maker
from mlpviz.data.dataset import Dataset
from mlpviz.experiments.variants import DataMaker
from mlpviz.run.buffer import SnapshotBuffer
from mlpviz.run.run import Diverged, Run
from mlpviz.run.schedule import Schedule
from mlpviz.training.callbacks import SnapshotCallback
from mlpviz.training.train import record, with_rate
from mlpviz.training.trainer import Trainer


@dataclass
class _Training:
    """One training, and the epochs that are required of each way to take its snapshots."""

    trainer: Trainer
    required: dict[Schedule, set[float]] = field(default_factory=dict)
    runs: dict[Schedule, Run] = field(default_factory=dict)
    failure: Diverged | None = None

    def record(self, quiet: bool) -> None:
        """All the schedules watch the one training."""
        first, *others = buffers = [
            SnapshotBuffer(self.trainer.data, replace(schedule, required=sorted(required)))
            for schedule, required in self.required.items()
        ]
        try:
            run = record(self.trainer, first, list(map(SnapshotCallback, others)), quiet)
        except Diverged as failure:
            assert failure.run
            run, self.failure = failure.run, failure
        if run.stopped == "interrupted":
            raise KeyboardInterrupt
        for schedule, buffer in zip(self.required, buffers, strict=True):
            self.runs[schedule] = run
            if buffer is not first:
                buffer.readings = first.readings
                own = buffer.to_run(run.settings, run.stopped, quiet)
                self.runs[schedule] = with_rate(own, self.trainer.plan)


class SharedRuns:
    """The data and the trainings of one story. Ask for every run before calling for any."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._trainings: dict[Hashable, _Training] = {}
        self.data_maker: Callable[[str], DataMaker] = cache(lambda name: cache(data_maker(name)))
        self._trainer: Callable[[str, DataSettings, TrainingSettings], Trainer] = cache(
            lambda source, data, asked: Trainer(self.data(source, data, asked.seed), asked)
        )

    def data(self, source: str, chosen: DataSettings, seed: int) -> Dataset:
        return self.data_maker(source)(chosen, seed)

    def trainer(self, source: str, data: DataSettings, asked: TrainingSettings) -> Trainer:
        """The trials that choose a network are made once too."""
        trainer = copy.copy(self._trainer(source, data, replace(asked, every=None, frames=None)))
        trainer.asked = replace(trainer.asked, every=asked.every, frames=asked.frames)
        return trainer

    def ask(
        self, source: str, data: DataSettings, trainer: Trainer, schedule: Schedule, may_fail: bool
    ) -> Callable[[], Run]:
        """A function that gives the run. One that `may_fail` is a result even if it diverges."""
        plan = trainer.plan
        # A rate that was typed and one that was chosen make the same training, if they are equal.
        start = [array.tobytes() for array in (*plan.start.weights, *plan.start.biases)]
        settings = plan.settings(replace(trainer.asked, every=None, frames=None))
        scaling = plan.start.input_map.center.tobytes(), plan.start.input_map.scale.tobytes()
        key = (source, data, repr(settings), *plan.start.activations, *start, *scaling)
        training = self._trainings.setdefault(key, _Training(trainer))
        rule = replace(schedule, required=(), epochs=tuple(schedule.epochs))
        training.required.setdefault(rule, set()).update(schedule.required)

        def run() -> Run:
            if not training.runs:
                training.record(self._quiet)
            if training.failure and not may_fail:
                raise training.failure
            own = copy.copy(training.runs[rule])
            own.estimate = trainer.estimate_for(own)
            return own

        return run
