"""Snapshots as they come in, and how they become a Run in bounded memory."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError
from mlpviz.base.progress import progress
from mlpviz.data.dataset import Dataset
from mlpviz.run.metrics import Metrics, scored_sample
from mlpviz.run.run import Run
from mlpviz.run.schedule import Schedule, cumulative_change, evenly, including
from mlpviz.run.snapshot import Snapshot

_SPARE_VALUES = 32_000_000  # Memory for candidates beyond the frames asked for: 256 MB.


class TimedSnapshot(NamedTuple):
    """A snapshot and its epoch. Sampled values bring their metrics; weights are measured later."""

    epoch: float
    snapshot: Snapshot
    reading: Mapping[str, float] | None = None
    logged: Mapping[str, float] | None = None  # The latest of each of the user's own numbers.


class SnapshotBuffer:
    """The snapshots of a run in progress. Candidates are thinned when too many pile up."""

    def __init__(self, data: Dataset, schedule: Schedule) -> None:
        self.data, self.schedule = data, schedule
        self.scored = scored_sample(data)
        self.taken: list[TimedSnapshot] = []
        self.readings: dict[float, Mapping[str, float]] = {}
        self.next_due = -math.inf

    def add(self, new: TimedSnapshot) -> None:
        size, frames = new.snapshot.stored_values, self.schedule.frames
        kept = len(self.taken) + 1 if self.schedule.keeps_all else min(len(self.taken), frames)
        limits.FRAMES.check(kept)
        limits.STORED_VALUES.check(kept * size)
        self.taken.append(new)
        room = frames + max(min(3 * frames, _SPARE_VALUES // size), frames // 4, 8)
        if len(self.taken) > room:
            self.taken = self._thinned((frames + room) // 2)
        self.next_due = self.schedule.due_after(new.epoch, self.taken[0].epoch, len(self.taken))

    def drop_spares(self) -> None:
        """Keep no more candidates than there are frames, and both ends."""
        self.taken = self._thinned(max(self.schedule.frames, 2))

    def to_run(
        self, settings: Mapping[str, Any] | None = None, stopped: str = "", quiet: bool = True
    ) -> Run:
        if not self.taken:
            raise MlpvizError("Nothing is recorded yet. Call the recorder as rec(epoch, model).")
        kept, loss = self._thinned(self.schedule.frames), (settings or {}).get("loss")
        network = kept[-1].snapshot.network
        data = self.data.as_read_by(network.input_map.coding if network else None)
        scored = self.scored if data is self.data else scored_sample(data)
        readings = {e: reading for e, reading in self.readings.items() if e <= kept[-1].epoch}
        with progress("Measuring", len(kept), "snapshots", quiet) as show:
            for done, (epoch, snapshot, reading, _) in enumerate(kept, 1):
                if epoch not in readings:
                    readings[epoch] = reading or snapshot.measure(scored, loss)
                show(done)
        epochs, snapshots, *_ = zip(*kept, strict=True)
        sample_rows = 0
        if scored is not data and not kept[-1].reading:
            readings[epochs[-1]] = snapshots[-1].measure(data, loss)
            sample_rows = len(scored)
        logs = [timed.logged or {} for timed in kept]
        logged = {name: np.array([log.get(name, np.nan) for log in logs]) for name in logs[-1]}
        logged = {name: values for name, values in logged.items() if np.isfinite(values).any()}
        metrics = Metrics.from_readings(readings, sample_rows).with_logged(logged)
        return Run(data, epochs, snapshots, metrics, settings, stopped)

    def resume(self, run: Run) -> None:
        """Go on from a recorded run."""
        self.taken = []
        for index, (epoch, snapshot) in enumerate(zip(run.epochs, run.snapshots, strict=True)):
            reading, logged = (
                {name: float(values[index]) for name, values in series.items()}
                for series in (run.metrics.measured, run.metrics.logged)
            )
            self.add(TimedSnapshot(epoch, snapshot, None if snapshot.network else reading, logged))

    def _thinned(self, count: int) -> list[TimedSnapshot]:
        taken, schedule = self.taken, self.schedule
        if len(taken) <= count or schedule.keeps_all:
            return taken
        # Where candidates are costly, so is comparing them: the change between a few is filled in.
        compared, snapshots, *_ = zip(
            *taken[: -1 : math.ceil(schedule.spacing)], taken[-1], strict=True
        )
        epochs = [timed.epoch for timed in taken]
        change = np.interp(epochs, compared, cumulative_change(compared, snapshots, self.data))
        return [taken[i] for i in including(evenly(change, count), epochs, schedule.required)]
