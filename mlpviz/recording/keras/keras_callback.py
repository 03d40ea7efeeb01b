"""Call a recorder from Keras's `fit`."""

from typing import Any

import keras

from mlpviz.recording.fit_clock import FitClock


class RecordingCallback(keras.callbacks.Callback):  # type: ignore[misc]
    """A Keras callback that calls a recorder."""

    def __init__(self, clock: FitClock) -> None:
        super().__init__()
        self._clock = clock
        self._epoch: int | None = None

    def on_train_begin(self, logs: Any = None) -> None:
        self._epoch = None

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        if self._epoch is None:  # Only now is `initial_epoch` known.
            self._clock.begin(epoch, self.params["epochs"], self.model)
        self._epoch = epoch

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if epoch := self._clock.batch_done(self._epoch or 0, batch + 1, self.params.get("steps")):
            self._clock.record(epoch, self.model)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self._clock.epoch_done(epoch, self.model)

    def on_train_end(self, logs: Any = None) -> None:
        self._clock.end(self.model)
