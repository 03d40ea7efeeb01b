"""Snapshots as they come in: when one is due, and how they become a Run in bounded memory."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError
from mlpviz.base.progress import progress
from mlpviz.data.dataset import Dataset
from mlpviz.run import pacing
from mlpviz.run.metrics import Metrics, measure_snapshot
from mlpviz.run.run import Run, Snapshot

DEFAULT_FRAMES = 120
_SPARE_VALUES = 32_000_000  # Memory for candidates beyond the frames asked for: 256 MB.


class Take(NamedTuple):
    """A snapshot. Sampled values bring their reading; weights are measured later, if kept."""

    epoch: float
    snapshot: Snapshot
    reading: Mapping[str, float] | None = None


class Reel:
    """Keeps every multiple of `every`, or else candidates from which `frames` are chosen.

    The end of training is not known, so candidates are spaced in proportion to the time gone by.
    Once there are enough of them, they come `spacing` times as far apart. The `required` epochs
    are always taken and kept.
    """

    def __init__(
        self,
        data: Dataset,
        every: float | None = None,
        frames: int | None = None,
        spacing: float = 1,
        required: Sequence[float] = (),
    ) -> None:
        pacing.check_one_pace(every, frames)
        self.data = data
        self.every = every
        self.frames = frames or DEFAULT_FRAMES
        self.spacing = spacing
        self.required = required
        limits.FRAMES.check(self.frames)
        self.takes: list[Take] = []
        self.readings: dict[float, Mapping[str, float]] = {}

    def due_after(self, epoch: float) -> float:
        """The next epoch worth a snapshot, when the last was taken at `epoch`."""
        later = [required for required in self.required if required > epoch + pacing.SLACK]
        return min([self._paced_after(epoch), *later])

    def _paced_after(self, epoch: float) -> float:
        if self.every is not None:
            return pacing.next_multiple(epoch, self.every)
        spacing = self.spacing if len(self.takes) >= self.frames else 1
        return epoch + (epoch - self.takes[0].epoch) * spacing / self.frames

    def next_due(self) -> float:
        """The least epoch at which another snapshot is due."""
        return (
            self.due_after(self.takes[-1].epoch) * (1 - pacing.SLACK) if self.takes else -math.inf
        )

    def add(self, take: Take) -> None:
        size = take.snapshot.parameter_count
        kept = len(self.takes) + 1 if self.every is not None else min(len(self.takes), self.frames)
        limits.FRAMES.check(kept)
        limits.STORED_VALUES.check(kept * size)
        self.takes.append(take)
        room = self.frames + max(min(3 * self.frames, _SPARE_VALUES // size), self.frames // 4, 8)
        if self.every is None and len(self.takes) > room:
            self.takes = self._evenly(self.takes, (self.frames + room) // 2)

    def drop_spares(self) -> None:
        """Keep no more candidates than there are frames, and both ends."""
        if self.every is None:
            self.takes = self._evenly(self.takes, max(self.frames, 2))

    def to_run(
        self,
        last: Take | None = None,
        settings: Mapping[str, Any] | None = None,
        stopped: str = "",
        quiet: bool = True,
    ) -> Run:
        """The run so far. `last` is the newest state, where that was not due."""
        takes = list(self.takes)
        if last is not None and (not takes or last.epoch > takes[-1].epoch):
            takes.append(last)
        if not takes:
            raise MlpvizError("Nothing is recorded yet. Call the recorder as rec(epoch, model).")
        if self.every is None:
            takes = self._evenly(takes, self.frames)
        loss = (settings or {}).get("loss")
        readings = {e: reading for e, reading in self.readings.items() if e <= takes[-1].epoch}
        with progress("Measuring", len(takes), "snapshots", quiet) as show:
            for done, (epoch, snapshot, reading) in enumerate(takes, 1):
                if epoch not in readings:
                    readings[epoch] = reading or measure_snapshot(snapshot, self.data, loss)
                show(done)
        epochs, snapshots = [take.epoch for take in takes], [take.snapshot for take in takes]
        return Run(self.data, epochs, snapshots, Metrics.from_readings(readings), settings, stopped)

    def _evenly(self, takes: list[Take], count: int) -> list[Take]:
        if len(takes) <= count:
            return takes
        # Where candidates are costly, so is comparing them: the way between a few is filled in.
        marks = [*takes[: -1 : math.ceil(self.spacing)], takes[-1]]
        epochs, snapshots = [take.epoch for take in marks], [take.snapshot for take in marks]
        travelled = pacing.journey(epochs, snapshots, self.data)
        all_epochs = [take.epoch for take in takes]
        chosen = pacing.evenly(np.interp(all_epochs, epochs, travelled), count)
        return [takes[i] for i in pacing.including(chosen, all_epochs, self.required)]
