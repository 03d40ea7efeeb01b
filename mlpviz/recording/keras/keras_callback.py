"""Call a recorder from Keras's `fit`."""

import inspect
import math
import sys
from typing import Any

import keras
import numpy as np

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError
from mlpviz.base.progress import log
from mlpviz.recording.fit_clock import FitClock


class RecordingCallback(keras.callbacks.Callback):  # type: ignore[misc]
    """A Keras callback that calls a recorder, with Keras's own logs."""

    def __init__(self, clock: FitClock) -> None:
        super().__init__()
        self._clock = clock
        self._epoch: int | None = None
        self._steps_before = self._done = self._stride = 0

    def on_train_begin(self, logs: Any = None) -> None:
        self._epoch, self._steps_before = None, 0
        self._stride = self.model.steps_per_execution
        self._hold_out_validation_rows()

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        if self._epoch is None:  # Only now is `initial_epoch` known.
            self._clock.begin(epoch, self.params["epochs"], self.model)
        self._epoch, self._done = epoch, 0

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        # A call covers `steps_per_execution` batches, and Keras's versions number it differently.
        batches = self.params.get("steps")
        self._done = min(self._done + self._stride, batches or sys.maxsize)
        steps = self._steps_before + self._done
        if moment := self._clock.batch_done(self._epoch or 0, self._done, batches, steps):
            self._clock.record(moment, self.model, logs or {})

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self._steps_before += self._done
        self._clock.epoch_done(epoch, self.model, logs or {})

    def on_train_end(self, logs: Any = None) -> None:
        self._clock.end(self.model)

    def _hold_out_validation_rows(self) -> None:
        """`validation_split` keeps the last rows out of training, so they become test rows."""
        recorder, given = self._clock.recorder, _fit_arguments()
        share, data = given.get("validation_split"), recorder.data
        trained = math.floor(len(data) * (1 - share)) if share else len(data)
        if trained == len(data) or keras.tree.flatten(given["x"])[0].shape[0] != trained:
            return
        if recorder.epoch:
            raise MlpvizError(
                "validation_split holds out rows that this Recorder has counted as training rows. "
                "Make a new Recorder for this fit."
            )
        split = data.split(np.arange(len(data)) >= trained)
        split.test = data.test or split.test
        fate = "left out" if data.test else "the test rows"
        log.warning(
            f"The last {words.count(len(data) - trained, 'row')} are {fate}: Keras holds them out."
        )
        recorder._restart(split)


def _fit_arguments() -> dict[str, Any]:
    """Those of the running `fit`, which tells its callbacks nothing of them."""
    frame = inspect.currentframe()
    while frame and not (frame.f_code.co_name == "fit" and "validation_split" in frame.f_locals):
        frame = frame.f_back
    return dict(frame.f_locals) if frame else {}
