"""Film any training loop with two added lines."""

import copy
import math
import warnings
from typing import Any

import mlpviz
from mlpviz.base import words
from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import PictureSettings, TrainingSettings
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network
from mlpviz.recording import recasting
from mlpviz.recording.adapters import adapt
from mlpviz.recording.camera import Camera
from mlpviz.recording.fit_clock import FitClock
from mlpviz.recording.mismatch import mismatch
from mlpviz.recording.model import Model
from mlpviz.recording.outputs import parse_kind
from mlpviz.recording.scaler import check_scaler
from mlpviz.run.reel import Reel
from mlpviz.run.run import Diverged, Run

# Each candidate for `frames` costs a forward pass, so once there are enough they come more seldom.
_SPACING = 5


class Recorder:
    """Call it as `rec(epoch, model)` on every epoch or step, and read `rec.run` at any time.

    It keeps the multiples of `every`, or `frames` snapshots that move evenly (120 by default), and
    always the first and the last call. `output` says whether the model gives "logits",
    "probabilities" or "log-probabilities". `scale` is the scaler or function between the data's
    units and the model's. `plane` is where a model that is no chain of dense layers is sampled.
    `live` shows the run in a notebook as it grows.
    """

    def __init__(
        self,
        data: Dataset,
        every: float | None = None,
        frames: int | None = None,
        *,
        output: str | None = None,
        scale: Any = None,
        plane: Any = None,
        live: bool = False,
    ) -> None:
        if not isinstance(data, Dataset):
            raise MlpvizError(
                f"Recorder takes a Dataset first; got {type(data).__name__}. "
                "Write Recorder(Dataset(X, y))."
            )
        check_scaler(scale)
        self._is_scaled = scale is not None
        pace = TrainingSettings(every=every, frames=frames)
        self.data, self.every, self.frames = data, pace.every, pace.frames
        self.epoch: float | None = None  # Of the latest call.
        self._reel = Reel(data, pace.every, pace.frames, _SPACING)
        plane = PictureSettings(plane=plane).plane
        self._camera = Camera(data, plane, parse_kind(output, data), scale)
        self._source: Any = None
        self._model: Model | None = None
        # The latest call, if no snapshot was due: its epoch, its model and that model's state.
        self._waiting: tuple[float, Model, Any] | None = None
        self._next = -math.inf
        self._stopped = ""
        self._run: Run | None = None
        self._view = mlpviz.LiveView(lambda: self.run) if live else None

    def __call__(self, epoch: float, model: Any) -> None:
        if self._model is None or model is not self._source:
            self._model, self._source = adapt(model, self.data, self._camera.places), model
        if type(epoch) is not int:
            epoch = _as_epoch(epoch)
        if self.epoch is not None and epoch <= self.epoch and not self._may_repeat(epoch):
            return
        self._run = None
        if epoch < self._next:
            self._waiting = epoch, self._model, self._model.remember()
        else:
            self._take(epoch, self._model)
        self.epoch = epoch
        if self._view is not None:
            self._view.tick()

    @property
    def run(self) -> Run:
        """Everything so far, up to the latest call."""
        if self._run is None:
            reel, stopped = copy.copy(self._reel), self._stopped
            reel.takes = list(reel.takes)
            try:
                if self._waiting is not None and not self._add(reel, *self._waiting):
                    warnings.warn(_lost(self._waiting[0], reel.takes[-1].epoch), stacklevel=2)
            except Diverged as error:
                if not stopped:
                    warnings.warn(str(error), stacklevel=2)
                stopped = "diverged"
            settings = {"framework": self._model.framework} if self._model else {}
            self._run = reel.to_run(settings=settings, stopped=stopped)
            if doubt := mismatch(self._run, self._is_scaled):
                warnings.warn(doubt, stacklevel=2)
        return self._run

    def keras_callback(self) -> Any:
        """For `model.fit(X, y, callbacks=[rec.keras_callback()])`."""
        from mlpviz.recording.keras_callback import RecordingCallback

        return RecordingCallback(FitClock(self))

    def lightning_callback(self) -> Any:
        """For `lightning.Trainer(callbacks=[rec.lightning_callback()])`."""
        from mlpviz.recording.lightning_callback import recording_callback

        return recording_callback(FitClock(self))

    def __repr__(self) -> str:
        reached = "nothing yet" if self.epoch is None else f"epoch {words.epoch_text(self.epoch)}"
        pace = f"every {self.every:g}" if self.every else f"{self._reel.frames} frames"
        return f"<Recorder: {pace}, {reached}>"

    def _may_repeat(self, epoch: float) -> bool:
        """A second call at one epoch replaces the first, unless that was the start of the run."""
        assert self.epoch is not None
        if epoch < self.epoch:
            raise MlpvizError(
                f"The epochs go backwards, from {words.epoch_text(self.epoch)} to "
                f"{words.epoch_text(epoch)}. If the loop was run again, make a new Recorder for "
                f"it, or count on from {words.epoch_text(self.epoch)}."
            )
        return epoch != self._reel.takes[0].epoch

    def _take(self, epoch: float, model: Model) -> None:
        try:
            self._add(self._reel, epoch, model, None)
        except Diverged as error:
            self._stopped = "diverged"
            error.run = self.run if self._reel.takes else None
            raise
        self._waiting, self._stopped, self._next = None, "", self._reel.next_due()

    def _add(self, reel: Reel, epoch: float, model: Model, state: Any) -> bool:
        weights = not reel.takes or isinstance(reel.takes[0].snapshot, Network)
        take = self._camera.take(epoch, model, state, weights)
        if take is None:
            return False
        if reel.takes and reel.takes[-1].epoch == epoch:
            reel.takes.pop()
        if self._camera.found_logits:
            reel.takes = [recasting.as_logits(earlier) for earlier in reel.takes]
        reel.add(recasting.matched(reel, take, self._camera.sites))
        return True


def _as_epoch(given: Any) -> float:
    try:
        if not isinstance(given, str) and math.isfinite(epoch := float(given)):
            return epoch
    except (TypeError, ValueError, RuntimeError):
        pass
    raise MlpvizError(f"Call rec(epoch, model) with a finite number as the epoch; got {given!r}.")


def _lost(epoch: float, kept: float) -> str:
    return (
        f"The function has changed since its call at epoch {words.epoch_text(epoch)}, so the run "
        f"ends at epoch {words.epoch_text(kept)}. Read rec.run before you change the model."
    )
