"""Turn a framework's epochs and batches into the recorder's epochs, over one fit or several."""

from __future__ import annotations

import math
from typing import Any, Protocol

from mlpviz.run.schedule import Schedule


class RecorderLike(Protocol):
    """The part of a Recorder that a framework's callback uses."""

    epoch: float | None
    schedule: Schedule

    def __call__(self, epoch: float, model: Any) -> None: ...


class FitClock:
    """A converter from a framework's epochs to the recorder's. A later fit counts on."""

    def __init__(self, recorder: RecorderLike) -> None:
        self.inside = False  # Whether batches are worth a call.
        self._recorder = recorder
        self._offset = self._share = 0.0

    def begin(self, epoch: int, last_epoch: float, model: Any) -> None:
        recorder = self._recorder
        self._offset, self._share = max((recorder.epoch or 0) - epoch, 0), 0.0
        self.inside = recorder.schedule.looks_inside(self._offset + last_epoch)
        if recorder.epoch is None or epoch > recorder.epoch:
            recorder(epoch, model)

    def batch_done(self, epoch: int, done: int, batches: float | None) -> float | None:
        """The epoch at which to call the recorder, if this batch is worth it."""
        known = batches is not None and 0 < batches < math.inf
        self._share = min(done / batches, 1) if batches and known else 0.0
        return self._offset + epoch + self._share if self.inside and 0 < self._share < 1 else None

    def epoch_done(self, epoch: int, model: Any) -> None:
        """A fit that was stopped early has done only a share of its last epoch."""
        self.record(self._offset + epoch + (self._share or 1), model)
        self._share = 0.0

    def end(self, model: Any) -> None:
        """Early stopping may have put the best weights back since the last epoch."""
        self.record(self._recorder.epoch or 0, model)

    def record(self, epoch: float, model: Any) -> None:
        self._recorder(epoch, model)
