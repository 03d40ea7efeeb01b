"""Film any training loop with two added lines."""

import copy
import math
import warnings
from collections.abc import Mapping
from typing import Any, Literal

from mlpviz.base import limits, words
from mlpviz.base.errors import MlpvizError, unknown
from mlpviz.base.settings import parsed
from mlpviz.data.dataset import Dataset
from mlpviz.data.loaders import is_loader
from mlpviz.keywords import Columns, OutputKind, Scaling
from mlpviz.recording.adapter import Adapter
from mlpviz.recording.datasets import dataset_for
from mlpviz.recording.extractor import SnapshotExtractor
from mlpviz.recording.fit_clock import FitClock
from mlpviz.recording.frameworks import adapt
from mlpviz.recording.handover import Handover
from mlpviz.recording.judging import judged
from mlpviz.recording.params.wiring import WiringSearch
from mlpviz.recording.reconcile import as_logits, matched
from mlpviz.recording.rows import as_number
from mlpviz.run.buffer import SnapshotBuffer
from mlpviz.run.live import LiveView
from mlpviz.run.run import Diverged, Run
from mlpviz.run.schedule import SLACK, Schedule

# Each candidate for `frames` costs a forward pass, so once there are enough they come more seldom.
_SPACING = 5
_UNITS = ("epoch", "step", "iteration")
_NO_CHAIN = (
    "No chain of dense layers in params gives this function's outputs, so it is recorded without "
    "neurons. Usual causes: it returns labels, scales its rows, or has other kinds of layer."
)


class Recorder:
    """Takes snapshots of a model that you train yourself.

    Call it as `recorder(epoch, model)` on every epoch or step, and read `recorder.run` at any time.
    The first and the last call are always kept.

    Parameters
    ----------
    data : Dataset
        The rows to draw and to measure the model on. A PyTorch DataLoader works too.
    every : float, optional
        Keep the calls at the multiples of this number.
    frames : int, optional
        Keep this many snapshots, chosen so that the picture changes evenly. The default is 120,
        unless `every` is given.
    unit : {"epoch", "step", "iteration"}, default "epoch"
        What the number in each call counts.
    output : {"logits", "probabilities", "log-probabilities"}, optional
        What the model's outputs are. By default mlpviz works it out.
    scale : scaler or function, optional
        The fitted scaler, or the function, that turns rows of `data` into the model's inputs.
    target_scale : scaler or function, optional
        The scaler or function that was applied to the targets of a regression.
    plane : str or list, optional
        With more than two features, where to sample a model that is not a plain chain of dense
        layers: "pca", "lda" (the default), or two features.
    live : bool, default False
        If True, a notebook shows the run while it grows.

    Examples
    --------
    >>> recorder = mv.Recorder(mv.datasets.load("moons"), every=1)
    >>> for epoch, height in enumerate([1.0, 0.6, 0.25]):
    ...     recorder(epoch, lambda rows: 1 / (1 + np.exp(4 * (rows[:, 1] - height))))
    >>> recorder.run.epochs
    [0, 1, 2]
    """

    def __init__(
        self,
        data: Any,
        every: float | None = None,
        frames: int | None = None,
        *,
        unit: Literal["epoch", "step", "iteration"] = "epoch",
        output: OutputKind | None = None,
        scale: Scaling | None = None,
        target_scale: Scaling | None = None,
        plane: Columns | None = None,
        live: bool = False,
    ) -> None:
        if not isinstance(data, Dataset) and not is_loader(data):
            raise MlpvizError(
                f"Recorder takes a Dataset first; got {type(data).__name__}. "
                "Write Recorder(Dataset(X, y))."
            )
        if unit not in _UNITS:
            raise unknown("unit", unit, _UNITS)
        self.every, self.frames = parsed("every", every), parsed("frames", frames)
        self.unit: str = unit
        self.schedule = Schedule.of(self.every, self.frames, spacing=_SPACING)
        self._reading = parsed("plane", plane), output, scale, target_scale
        self._view = LiveView(lambda: self.run) if live else None
        self._handover: Handover | None = None
        self._restart(data if isinstance(data, Dataset) else dataset_for(None, data, None))

    def _restart(self, data: Dataset) -> None:
        """Forget all calls, and record on these rows."""
        self.data = data
        self.epoch: float | None = None  # Of the latest call.
        self._buffer = SnapshotBuffer(data, self.schedule)
        self._extractor, self._search = SnapshotExtractor(data, *self._reading), WiringSearch()
        self._source = self._params = None
        self._model: Adapter | None = None
        self._logged: Mapping[str, float] = {}
        # The latest call, if no snapshot was due: its epoch, its model and that model's state.
        self._waiting: tuple[float, Adapter, Any] | None = None
        self._stopped = ""
        self._run: Run | None = None

    def __call__(self, epoch: float, model: Any, /, params: Any = None, **logged: Any) -> None:
        """Show the recorder the model as it stands. It takes a snapshot if one is due.

        Parameters
        ----------
        epoch : float
            How many epochs (or other units) have passed. It must not go down from call to call.
        model : object
            A PyTorch, Keras, scikit-learn or JAX model, or a function from rows to outputs.
        params : dict or list of arrays, optional
            For a model that is a plain function, the arrays that it uses. They let mlpviz draw its
            neurons.
        **logged : float
            Your own numbers, such as `loss=0.3`. They become series of `run.metrics`.
        """
        if type(epoch) is not int:
            epoch = _as_epoch(epoch)
        if self._model is None or model is not self._source or params is not self._params:
            self._model = adapt(model, params, self.data, self._extractor.places, self._search)
            self._source, self._params = model, params
        if self.epoch is not None and epoch <= self.epoch and not self._may_repeat(epoch):
            return
        if logged:
            self._logged = {**self._logged, **{n: _as_logged(n, v) for n, v in logged.items()}}
            limits.LOGGED.check(len(self._logged))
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
        """The Run of everything that has been recorded, up to the latest call."""
        self._catch_up()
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
            self._run = run = buffer.to_run(self._settings(buffer), stopped)
            if self._model and not stopped:
                call = "run = mlpviz.reread(run, {})"
                if found := judged(run, self._extractor, self._model, self._source, call):
                    run.mismatch = (
                        f"{found} If the run is right as it is, mlpviz.reread(run) accepts it."
                    )
                    warnings.warn(run.mismatch, stacklevel=2)
        return self._run

    def keras_callback(self) -> Any:
        """Return a callback for Keras: `model.fit(X, y, callbacks=[rec.keras_callback()])`."""
        from mlpviz.recording.keras.keras_callback import RecordingCallback

        return RecordingCallback(FitClock(self))

    def lightning_callback(self) -> Any:
        """Return a callback for Lightning: `Trainer(callbacks=[rec.lightning_callback()])`."""
        from mlpviz.recording.torch.lightning_callback import RecordingHooks

        self._handover = self._handover or Handover()
        return RecordingHooks.callback(FitClock(self), self._handover)

    def _catch_up(self) -> None:
        """Take over what a copy of this recorder has recorded in another process."""
        if self._handover and (run := self._handover.receive()):
            self._restart(self.data)
            self._buffer.resume(run)
            self.epoch, self._run = run.epochs[-1], run
            self._logged = self._buffer.taken[-1].logged or {}

    def __repr__(self) -> str:
        at = "nothing yet" if self.epoch is None else f"{self.unit} {words.epoch_text(self.epoch)}"
        pace = f"every {self.every:g}" if self.every else f"{self.schedule.frames} frames"
        return f"<Recorder: {pace}, {at}>"

    def _settings(self, buffer: SnapshotBuffer) -> dict[str, Any]:
        settings: dict[str, Any] = {"framework": self._model.framework} if self._model else {}
        settings |= self._extractor.findings
        if plane := self._reading[0]:
            settings["plane"] = list(plane)
        if self._extractor.target_scale is not None:
            settings["scaled_targets"] = True
        if self.unit != "epoch":
            settings["unit"] = self.unit
        if buffer.taken and buffer.taken[-1].snapshot.activations[-1:] == ("clip",):
            settings["loss"] = "squared"  # Its cross-entropy has no bound.
        return settings

    def _may_repeat(self, epoch: float) -> bool:
        """A second call at one epoch replaces the first, unless that was the start of the run."""
        assert self.epoch is not None
        if epoch < self.epoch:
            raise MlpvizError(
                f"The {self.unit}s go backwards, from {words.epoch_text(self.epoch)} to "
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
        if weights and self._params is not None and not new.snapshot.network:
            warnings.warn(_NO_CHAIN, stacklevel=4)
            self._search.found = None
        buffer.add(matched(buffer, new._replace(logged=self._logged), sites))
        return True


def _as_epoch(given: Any) -> float:
    if (epoch := as_number(given)) is None or not math.isfinite(epoch):
        raise MlpvizError(
            f"Call rec(epoch, model) with a finite number as the epoch; got {given!r}."
        )
    return epoch


def _as_logged(name: str, given: Any) -> float:
    if (value := math.nan if given is None else as_number(given)) is None:
        raise MlpvizError(f"{name}= must be one number to log; got {type(given).__name__}.")
    return value if math.isfinite(value) else math.nan


def _lost(epoch: float, kept: float) -> str:
    return (
        f"The function has changed since its call at epoch {words.epoch_text(epoch)}, so the run "
        f"ends at epoch {words.epoch_text(kept)}. Read rec.run before you change the model."
    )
