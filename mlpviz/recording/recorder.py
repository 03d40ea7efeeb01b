"""Film any training loop with two added lines."""

import copy
import math
import sys
import warnings
from typing import Any

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import parsed
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network
from mlpviz.recording.adapter import Adapter
from mlpviz.recording.extractor import SnapshotExtractor, check_scaler
from mlpviz.recording.fit_clock import FitClock
from mlpviz.recording.mismatch import mismatch
from mlpviz.recording.plain_adapters import FunctionAdapter, NetworkAdapter
from mlpviz.recording.probabilities import parse_kind
from mlpviz.recording.reconcile import as_logits, matched
from mlpviz.run.buffer import SnapshotBuffer
from mlpviz.run.live import LiveView
from mlpviz.run.run import Diverged, Run
from mlpviz.run.schedule import SLACK, Schedule

# Each candidate for `frames` costs a forward pass, so once there are enough they come more seldom.
_SPACING = 5


class Recorder:
    """The recorder of a model that you train yourself.

    Call it as `rec(epoch, model)` on every epoch or step, and read `rec.run` at any time.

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
        self.data, self.every, self.frames = data, parsed("every", every), parsed("frames", frames)
        self.schedule = Schedule.of(self.every, self.frames, spacing=_SPACING)
        self.epoch: float | None = None  # Of the latest call.
        self._buffer = SnapshotBuffer(data, self.schedule)
        plane = parsed("plane", plane)
        self._extractor = SnapshotExtractor(data, plane, parse_kind(output, data), scale)
        self._source: Any = None
        self._model: Adapter | None = None
        # The latest call, if no snapshot was due: its epoch, its model and that model's state.
        self._waiting: tuple[float, Adapter, Any] | None = None
        self._stopped = ""
        self._run: Run | None = None
        self._view = LiveView(lambda: self.run) if live else None

    def __call__(self, epoch: float, model: Any) -> None:
        if self._model is None or model is not self._source:
            self._model, self._source = adapt(model, self.data, self._extractor.places), model
        if type(epoch) is not int:
            epoch = _as_epoch(epoch)
        if self.epoch is not None and epoch <= self.epoch and not self._may_repeat(epoch):
            return
        self._run = None
        if epoch < self._buffer.next_due * (1 - SLACK):
            self._waiting = epoch, self._model, self._model.copy_state()
        else:
            self._take(epoch, self._model)
        self.epoch = epoch
        if self._view is not None:
            self._view.tick()

    @property
    def run(self) -> Run:
        """Everything so far, up to the latest call."""
        if self._run is None:
            buffer, stopped = copy.copy(self._buffer), self._stopped
            buffer.taken = list(buffer.taken)
            try:
                if self._waiting is not None and not self._add(buffer, *self._waiting):
                    warnings.warn(_lost(self._waiting[0], buffer.taken[-1].epoch), stacklevel=2)
            except Diverged as error:
                if not stopped:
                    warnings.warn(str(error), stacklevel=2)
                stopped = "diverged"
            settings = {"framework": self._model.framework} if self._model else {}
            self._run = buffer.to_run(settings=settings, stopped=stopped)
            if doubt := mismatch(self._run, self._is_scaled):
                warnings.warn(doubt, stacklevel=2)
        return self._run

    def keras_callback(self) -> Any:
        """For `model.fit(X, y, callbacks=[rec.keras_callback()])`."""
        from mlpviz.recording.keras.keras_callback import RecordingCallback

        return RecordingCallback(FitClock(self))

    def lightning_callback(self) -> Any:
        """For `lightning.Trainer(callbacks=[rec.lightning_callback()])`."""
        from mlpviz.recording.torch.lightning_callback import recording_callback

        return recording_callback(FitClock(self))

    def __repr__(self) -> str:
        reached = "nothing yet" if self.epoch is None else f"epoch {words.epoch_text(self.epoch)}"
        pace = f"every {self.every:g}" if self.every else f"{self.schedule.frames} frames"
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
        return epoch != self._buffer.taken[0].epoch

    def _take(self, epoch: float, model: Adapter) -> None:
        try:
            self._add(self._buffer, epoch, model, None)
        except Diverged as error:
            self._stopped = "diverged"
            error.run = self.run if self._buffer.taken else None
            raise
        self._waiting, self._stopped = None, ""

    def _add(self, buffer: SnapshotBuffer, epoch: float, model: Adapter, state: Any) -> bool:
        weights = not buffer.taken or buffer.taken[0].snapshot.network is not None
        new, sites = self._extractor.extract(epoch, model, state, weights), self._extractor.sites
        if new is None:
            return False
        if buffer.taken and buffer.taken[-1].epoch == epoch:
            buffer.taken.pop()
        if self._extractor.found_logits:
            buffer.taken = [as_logits(earlier, sites) for earlier in buffer.taken]
        buffer.add(matched(buffer, new, sites))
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


def adapt(model: Any, data: Dataset, places: Array) -> Adapter:
    if isinstance(model, Network):
        return NetworkAdapter(model)
    # On the torch back end a Keras model is a PyTorch module too, so Keras comes first.
    if "keras" in sys.modules and isinstance(model, sys.modules["keras"].Layer):
        from mlpviz.recording.keras.adapter import KerasAdapter

        return KerasAdapter(model, data)
    if "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module):
        from mlpviz.recording.torch.adapter import TorchAdapter

        return TorchAdapter(model, data)
    if "sklearn.neural_network" in sys.modules:
        from mlpviz.recording.sklearn.adapter import SklearnAdapter, is_mlp

        if isinstance(model, SklearnAdapter):  # record_fit makes its own.
            return model
        if is_mlp(model):
            return SklearnAdapter(model, data)
    return FunctionAdapter(model, data, places)
