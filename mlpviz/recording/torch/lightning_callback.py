"""Call a recorder from Lightning's `Trainer`."""

import math
import sys
from importlib import import_module
from typing import Any

from mlpviz.recording.fit_clock import FitClock

_PACKAGES = ("lightning.pytorch", "pytorch_lightning")


class Hooks:
    """The methods of the Lightning callback."""

    def __init__(self, clock: FitClock) -> None:
        self._clock = clock

    def on_train_start(self, trainer: Any, module: Any) -> None:
        planned = trainer.max_epochs if (trainer.max_epochs or -1) > 0 else math.inf
        if trainer.max_steps > 0:
            steps = trainer.max_steps * trainer.accumulate_grad_batches
            planned = min(planned, steps / max(trainer.num_training_batches, 1))
        self._clock.begin(trainer.current_epoch, planned, module)

    def on_train_batch_end(
        self, trainer: Any, module: Any, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        batches = trainer.num_training_batches
        if epoch := self._clock.batch_done(trainer.current_epoch, batch_idx + 1, batches):
            self._clock.record(epoch, module)

    def on_train_epoch_end(self, trainer: Any, module: Any) -> None:
        self._clock.epoch_done(trainer.current_epoch, module)

    def on_train_end(self, trainer: Any, module: Any) -> None:
        self._clock.end(module)


def recording_callback(clock: FitClock) -> Any:
    """Lightning comes under two names, each with its own Callback. This is one of each in use."""
    packages = [name for name in _PACKAGES if name in sys.modules] or _PACKAGES[:1]
    bases = [import_module(name).Callback for name in packages]
    return type("RecordingCallback", (Hooks, *bases), {})(clock)
