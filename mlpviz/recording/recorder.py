"""Film any training loop with two added lines."""

import copy
import math
import warnings
from collections.abc import Mapping
from typing import Any

from mlpviz.base import limits, words
from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import parsed
from mlpviz.data.dataset import Dataset
from mlpviz.data.loaders import is_loader
from mlpviz.keywords import Columns, OutputKind, Scaling
from mlpviz.recording.datasets import dataset_for
from mlpviz.recording.fit_clock import FitClock
from mlpviz.recording.handover import Handover
from mlpviz.recording.logged import evaluated, held, logged_snapshot
from mlpviz.recording.recorded_model import Moment, RecordedModel
from mlpviz.recording.rows import as_number
from mlpviz.run.arrays import BadValue
from mlpviz.run.buffer import Buffer, SnapshotBuffer
from mlpviz.run.live import LiveView
from mlpviz.run.run import Diverged, Run
from mlpviz.run.schedule import SLACK, Schedule

# Each candidate for `frames` costs a forward pass, so once there are enough they come more seldom.
_SPACING = 5
_LOG_SPACING = 2  # Without a model, a candidate usually costs less.
_OTHER_CLOCKS = "For a clock that counts down, use Run.from_arrays."
_RUN_IS_KEPT = "The run up to there is kept."
_CALL_EARLIER = "To see how it happened, call the recorder once before the first step too."
_GIVE_DATA = "To record a model, make it with Recorder(Dataset(X, y))."


class Recorder:
    """Takes snapshots of a model that you train yourself, and of any arrays that you log.

    Call it as `recorder(epoch, model)` on every epoch or step, and read `recorder.run` at any time.
    Without `data`, call it as `recorder(epoch, name=array)`.
    The first and the last call are always kept.

    Parameters
    ----------
    data : Dataset, optional
        The rows to draw and to measure the model on. A PyTorch DataLoader works too. Leave it out
        to record only your own arrays and numbers.
    every : float, optional
        Keep the calls at the multiples of this number.
    frames : int, optional
        Keep this many snapshots, chosen so that the picture changes evenly. The default is 120,
        unless `every` is given.
    unit : str, default "epoch"
        What the number in each call counts: "step", or any other word, such as "width".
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
    >>> recorder = mv.Recorder(unit="step")
    >>> for step in range(3):
    ...     recorder(step, loss=1 / (step + 1), W=step * np.eye(2))
    >>> recorder.run.arrays["W"].shape
    (3, 2, 2)
    """

    def __init__(
        self,
        data: Any = None,
        every: float | None = None,
        frames: int | None = None,
        *,
        unit: str = "epoch",
        output: OutputKind | None = None,
        scale: Scaling | None = None,
        target_scale: Scaling | None = None,
        plane: Columns | None = None,
        live: bool = False,
    ) -> None:
        if data is not None and not isinstance(data, Dataset) and not is_loader(data):
            raise MlpvizError(
                f"Recorder takes a Dataset first; got {type(data).__name__}. "
                "Write Recorder(Dataset(X, y)), or Recorder() to log only your own arrays."
            )
        if not isinstance(unit, str) or not unit.strip():
            raise MlpvizError(f'unit must be a word, such as "step" or "width"; got {unit!r}.')
        self.every, self.frames = parsed("every", every), parsed("frames", frames)
        self.unit = words.escaped(unit.strip())
        spacing = _LOG_SPACING if data is None else _SPACING
        self.schedule = Schedule.of(self.every, self.frames, spacing=spacing)
        self._reading = parsed("plane", plane), output, scale, target_scale
        self._view = LiveView(self._so_far) if live else None
        self._handover: Handover | None = None
        if data is None and any(given is not None for given in self._reading):
            raise MlpvizError(
                f"output, scale, target_scale and plane are for a model. {_GIVE_DATA}"
            )
        is_ready = data is None or isinstance(data, Dataset)
        self._restart(data if is_ready else dataset_for(None, data, None))

    @property
    def data(self) -> Dataset:
        """The rows on which the model is recorded."""
        if self._model is None:
            raise MlpvizError(f"This Recorder has no data. {_GIVE_DATA}")
        return self._model.data

    def _restart(self, data: Dataset | None) -> None:
        """Forget all calls, and record on these rows."""
        self.epoch: float | None = None  # Of the latest call.
        self._model = None if data is None else RecordedModel(data, self._reading, self.unit)
        self._buffer = (
            Buffer(self.schedule) if data is None else SnapshotBuffer(data, self.schedule)
        )
        self._logged: Mapping[str, Any] = {}  # The latest value or function of each name.
        self._waiting: tuple[float, Moment | None] | None = None  # A call that was not due.
        self._stopped, self._warnings = "", list[str]()
        self._run: Run | None = None

    def __call__(
        self, epoch: float, model: Any = None, /, params: Any = None, **logged: Any
    ) -> None:
        """Show the recorder how things stand. It takes a snapshot if one is due.

        Parameters
        ----------
        epoch : float
            How many epochs (or other units) have passed. It must not go down from call to call.
        model : object, optional
            A PyTorch, Keras, scikit-learn or JAX model, or a function from rows to outputs. Give
            it if, and only if, the Recorder has data.
        params : dict or list of arrays, optional
            For a model that is a plain function, the arrays that it uses. They let mlpviz draw its
            neurons.
        **logged : number, array or function
            Your own values. Numbers, such as `loss=0.3`, go to `run.metrics`. Arrays are copied,
            and go to `run.arrays`. A function without arguments is called only for a snapshot,
            without gradients, and what it returns is logged.
        """
        if type(epoch) is not int:
            epoch = _as_epoch(epoch)
        is_due, moment = epoch >= self._buffer.next_due * (1 - SLACK), None
        if self._model:
            moment = self._model.moment(model, params, is_copied=not is_due)
        elif model is not None or params is not None:
            raise MlpvizError(
                f"This Recorder has no data, so it takes no model and no params. {_GIVE_DATA} "
                "To log an array, give it a name of your own, as in rec(step, W=W)."
            )
        previous = epoch if self.epoch is None else self.epoch
        if self.epoch is None or epoch > previous or self._may_repeat(epoch):
            values = self._logged
            if logged:
                values = {**values, **{name: held(name, given) for name, given in logged.items()}}
                limits.LOGGED.check(len(values))
            self._run = None
            if is_due:
                self._take(epoch, moment, values)
            else:
                self._waiting, self._logged = (epoch, moment), values
            self.epoch = epoch
        if self._model:
            self._model.watcher.expect(2 * epoch - previous >= self._buffer.next_due * (1 - SLACK))
        if self._view is not None:
            self._view.tick()

    @property
    def run(self) -> Run:
        """The Run of everything that has been recorded, up to the latest call.

        Reading it removes the recorder's hooks from PyTorch, and the next call puts them back.
        Each new finding is given once as a warning.
        """
        self._catch_up()
        run = self._examined()
        while self._warnings:
            warnings.warn(self._warnings.pop(0), stacklevel=2)
        return run

    def keras_callback(self) -> Any:
        """Return a callback for Keras: `model.fit(X, y, callbacks=[rec.keras_callback()])`."""
        from mlpviz.recording.keras.keras_callback import RecordingCallback

        self.data  # noqa: B018  Without data, it is refused now and not inside the fit.
        return RecordingCallback(FitClock(self))

    def lightning_callback(self) -> Any:
        """Return a callback for Lightning: `Trainer(callbacks=[rec.lightning_callback()])`."""
        from mlpviz.recording.torch.lightning_callback import RecordingHooks

        self.data  # noqa: B018  Without data, it is refused now and not inside the fit.
        self._handover = self._handover or Handover()
        return RecordingHooks.callback(FitClock(self), self._handover)

    def _catch_up(self) -> None:
        """Take over what a copy of this recorder has recorded in another process."""
        if self._handover and (run := self._handover.receive()):
            self._restart(self.data)
            assert isinstance(self._buffer, SnapshotBuffer)
            assert self._model is not None
            self._buffer.resume(run)
            self._model.resume(run)
            self.epoch, self._run = run.epochs[-1], run
            self._logged = {**self._buffer.taken[-1].logged, **self._buffer.taken[-1].arrays}

    def __repr__(self) -> str:
        at = "nothing yet" if self.epoch is None else f"{self.unit} {words.epoch_text(self.epoch)}"
        pace = f"every {self.every:g}" if self.every else f"{self.schedule.frames} frames"
        return f"<Recorder: {pace}, {at}>"

    def _stop_watching(self) -> None:
        if self._model:
            self._model.watcher.stop()

    def _examined(self) -> Run:
        self._stop_watching()
        if self._run is None:
            self._warnings = []
            self._run = run = self._so_far()
            self._warnings += self._model.examine(run) if self._model else _doubts(run)
        return self._run

    def _so_far(self) -> Run:
        """The run up to the latest call, without its diagnosis."""
        buffer, stopped = copy.copy(self._buffer), self._stopped
        if stopped and not buffer.taken:
            raise Diverged(f"The training diverged before the first snapshot. {_CALL_EARLIER}")
        buffer.taken = list(buffer.taken)
        try:
            if self._waiting is not None:
                self._logged = evaluated(self._logged)
                if not self._add(buffer, *self._waiting, self._logged):
                    self._warnings.append(
                        _lost(self.unit, self._waiting[0], buffer.taken[-1].epoch)
                    )
        except (Diverged, BadValue) as error:
            if not stopped:
                self._warnings.append(str(error))
            stopped = "diverged" if isinstance(error, Diverged) else stopped
        if self._model is None:
            return buffer.to_run({"unit": self.unit}, stopped)
        unit = {} if self.unit == "epoch" else {"unit": self.unit}
        run = buffer.to_run(self._model.settings(buffer) | unit, stopped)
        self._model.add_layers(run)
        return run

    def _may_repeat(self, epoch: float) -> bool:
        """A second call at one epoch replaces the first, unless that was the start of the run."""
        assert self.epoch is not None
        if epoch < self.epoch:
            raise MlpvizError(
                f"The {self.unit}s go backwards, from {words.epoch_text(self.epoch)} to "
                f"{words.epoch_text(epoch)}. If the loop was run again, make a new Recorder for "
                f"it, or count on from {words.epoch_text(self.epoch)}."
                + (f" {_OTHER_CLOCKS}" if self._model is None else "")
            )
        return epoch != self._buffer.taken[0].epoch

    def _take(self, epoch: float, moment: Moment | None, values: Mapping[str, Any]) -> None:
        if any(map(callable, self._logged.values())):
            self._waiting = None  # Its functions would now give the values of this later call.
        try:
            values = evaluated(values)
            self._add(self._buffer, epoch, moment, values)
        except Diverged as error:
            self._stopped = "diverged"
            error.run = self._examined() if self._buffer.taken else None
            causes = [own.message for own in error.run.findings[:1]] if error.run else []
            outcome = _RUN_IS_KEPT if error.run else _CALL_EARLIER
            error.args = (" ".join([str(error), outcome, *causes]),)
            raise
        self._waiting, self._stopped, self._logged = None, "", values

    def _add(
        self, buffer: Buffer, epoch: float, moment: Moment | None, values: Mapping[str, Any]
    ) -> bool:
        own = logged_snapshot(epoch, values, buffer.taken[0] if buffer.taken else None, self.unit)
        if self._model and moment and isinstance(buffer, SnapshotBuffer):
            return self._model.add(buffer, own, moment)
        buffer.discard(epoch)
        buffer.add(own)
        return True


def _doubts(run: Run) -> list[str]:
    """A warning about a run of logged values, if one of them ends as NaN."""
    remarks = [] if run.stopped else run.remarks()[:1]
    return [f"{remark} Training may have diverged." for remark in remarks]


def _as_epoch(given: Any) -> float:
    if (epoch := as_number(given)) is None or not math.isfinite(epoch):
        raise MlpvizError(
            f"Call rec(epoch, model) with a finite number as the epoch; got {given!r}."
        )
    return epoch


def _lost(unit: str, epoch: float, kept: float) -> str:
    return (
        f"The function has changed since its call at {unit} {words.epoch_text(epoch)}, so the run "
        f"ends at {unit} {words.epoch_text(kept)}. Read rec.run before you change the model."
    )
