"""Call a recorder from Lightning's `Trainer`."""

import math
import sys
from importlib import import_module
from typing import Any

from mlpviz.recording.fit_clock import FitClock
from mlpviz.recording.handover import Handover

_PACKAGES = ("lightning.pytorch", "pytorch_lightning")


class RecordingHooks:
    """The methods of the Lightning callback. The loss is the mean over the epoch so far.

    Lightning calls a callback's `on_train_epoch_end` before the module's, which may log more
    numbers. So an epoch is recorded in the next hook: when the next epoch starts, or training ends.
    """

    def __init__(self, clock: FitClock, handover: Handover) -> None:
        self._clock, self._handover = clock, handover
        self._first_step = self._batches = 0
        self._loss_sum: Any = 0.0
        self._finished_epoch: int | None = None  # The epoch that waits to be recorded.

    @staticmethod
    def callback(clock: FitClock, handover: Handover) -> Any:
        """Lightning has two names, each with its own Callback. This is one of each in use."""
        packages = [name for name in _PACKAGES if name in sys.modules] or _PACKAGES[:1]
        bases = [import_module(name).Callback for name in packages]
        return type("RecordingCallback", (RecordingHooks, *bases), {})(clock, handover)

    def __reduce__(self) -> tuple[Any, ...]:
        return RecordingHooks.callback, (self._clock, self._handover)

    def on_train_start(self, trainer: Any, module: Any) -> None:
        planned = trainer.max_epochs if (trainer.max_epochs or -1) > 0 else math.inf
        if trainer.max_steps > 0:
            steps = trainer.max_steps * trainer.accumulate_grad_batches
            planned = min(planned, steps / max(trainer.num_training_batches, 1))
        self._first_step, self._finished_epoch = trainer.global_step, None
        # This callback goes first, so that it records an epoch before any other callback has
        # logged numbers or changed weights for the next one.
        trainer.callbacks = sorted(trainer.callbacks, key=lambda other: other is not self)
        self._clock.recorder._catch_up()
        self._clock.begin(trainer.current_epoch, planned, module)

    def on_train_epoch_start(self, trainer: Any, module: Any) -> None:
        self._record_finished_epoch(trainer, module)
        self._loss_sum, self._batches = 0.0, 0

    def on_train_batch_end(
        self, trainer: Any, module: Any, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        if (loss := (outputs or {}).get("loss")) is not None:
            # Lightning has divided the loss by the number of batches in one step. The sum is kept
            # in float32, because a sum in 16 bits soon stops growing.
            self._loss_sum += loss.detach().float() * trainer.accumulate_grad_batches
            self._batches += 1
        batches, steps = trainer.num_training_batches, trainer.global_step - self._first_step
        if moment := self._clock.batch_done(trainer.current_epoch, batch_idx + 1, batches, steps):
            self._clock.record(moment, module, self._logs(trainer))

    def on_train_epoch_end(self, trainer: Any, module: Any) -> None:
        self._finished_epoch = trainer.current_epoch

    def on_train_end(self, trainer: Any, module: Any) -> None:
        self._record_finished_epoch(trainer, module)

    def on_fit_end(self, trainer: Any, module: Any) -> None:
        """By this time, every other callback has made its last change to the weights."""
        self._clock.end(module)
        if self._handover.is_away and trainer.is_global_zero:
            self._handover.send(self._clock.recorder.run)

    def _record_finished_epoch(self, trainer: Any, module: Any) -> None:
        epoch, self._finished_epoch = self._finished_epoch, None
        if epoch is not None:
            self._clock.epoch_done(epoch, module, self._logs(trainer))

    def _logs(self, trainer: Any) -> dict[str, Any]:
        loss = {"loss": self._loss_sum / self._batches} if self._batches else {}
        return dict(trainer.callback_metrics) | loss
