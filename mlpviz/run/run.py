"""The record of one training: data, snapshots, metrics and the settings that made it."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np

import mlpviz
from mlpviz.base import limits, words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.base.files import PathLike
from mlpviz.base.settings import parsed
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network
from mlpviz.run.arrays import as_array, wrong_length
from mlpviz.run.clock import Clock
from mlpviz.run.diagnosis import is_improving, is_unchanged
from mlpviz.run.estimate import Estimate
from mlpviz.run.file import RunParts, reading_run_file, write_run_file
from mlpviz.run.finding import Diagnosis, Finding
from mlpviz.run.layer_record import LayerRecord
from mlpviz.run.layers import faults, recorded_faults
from mlpviz.run.metrics import Metrics
from mlpviz.run.schedule import SLACK, Schedule, cumulative_change, evenly, logged_change
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.run.snapshot import Snapshot
from mlpviz.run.verdict import LEARNED, Verdict, judge

_WIDE_GAP = 0.08


class Run(SnapshotSequence):
    """The record of one training: its data, its snapshots and its metrics.

    You usually get a run from `train`, `load`, `record_fit` or a Recorder. Each parameter is also
    an attribute: `run.networks[i]` is the model as it stood after `run.epochs[i]`.

    Parameters
    ----------
    data : Dataset or None
        The rows that the model was trained on, and any test rows. A run that holds only logged
        arrays and numbers has no data and no networks.
    epochs : list of float
        The epoch of each snapshot, in rising order.
    networks : list of Network
        The model at each of those epochs. In the run of a recorded model that is not a plain chain
        of dense layers, these are sampled values, which can only predict.
    metrics : Metrics, optional
        The loss and the score over time. By default they are measured at each snapshot.
    settings : dict, optional
        The settings that made the run.
    stopped : str, optional
        Why training ended early: "solved", "stopped", "interrupted" or "diverged".
    estimate : Estimate, optional
        The score to expect from the last snapshot on new rows.
    mismatch : str, optional
        Why a recorded model seems to have been misread. A run with a mismatch is not drawn until
        `reread` mends or accepts it.
    arrays : dict of arrays, optional
        The arrays that were logged, by name. The first axis of each counts the snapshots. For a
        recorded PyTorch or Keras model, "gradients" has the root mean square of each layer's
        weight gradient.
    layers : LayerRecord, optional
        What each layer of such a model did in the last training step before each snapshot.
    diagnosis : Diagnosis, optional
        The run's `findings` and `observations`.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[4], epochs=20, every=10)
    >>> run.epochs
    [0, 10, 20]
    >>> run.networks[-1].predict_proba([[0, 1]]).shape
    (1, 2)
    """

    def __init__(
        self,
        data: Dataset | None,
        epochs: Sequence[float],
        networks: Sequence[Network | Snapshot],
        metrics: Metrics | None = None,
        settings: Mapping[str, Any] | None = None,
        stopped: str = "",
        estimate: Estimate | None = None,
        mismatch: str = "",
        arrays: Mapping[str, Array] | None = None,
        layers: LayerRecord | None = None,
        diagnosis: Diagnosis | None = None,
    ) -> None:
        if data is None and len(networks):
            raise MlpvizError("A run with networks needs their data. Give a Dataset first.")
        if not len(epochs) or (data is not None and len(epochs) != len(networks)):
            raise MlpvizError("A run needs at least one snapshot, and one epoch for each.")
        unit = str((settings or {}).get("unit", "epoch"))
        self.epochs: list[float] = [int(e) if float(e).is_integer() else float(e) for e in epochs]
        super().__init__(Clock(unit, self.epochs), networks, data, metrics, settings, arrays)
        self.layers = layers
        # Finding a cause can take a second or two, so a trainer leaves a function that does it.
        self.diagnose: Callable[[Run], Diagnosis] | None = None
        if diagnosis:
            self.diagnosis = diagnosis
        # Without weights, a snapshot stands in for its network. It can only predict.
        self.networks = cast(list[Network], [own.network or own for own in self.snapshots])
        self.stopped, self.estimate, self.mismatch = stopped, estimate, mismatch
        if metrics is None:
            self.metrics = self.measured() if self.has_task else Metrics(self.epochs, {})
        if not (self.has_task or self.arrays or self.metrics):
            raise MlpvizError(
                "This run has nothing to show. Log an array or a number by name, as in "
                "rec(step, loss=loss) or Run.from_arrays(times, x=paths)."
            )

    @classmethod
    def from_arrays(cls, values: Any, unit: str = "step", **arrays: Any) -> Run:
        """Make a run of arrays that you have already, on any clock.

        Parameters
        ----------
        values : array
            The clock's value for each snapshot. The values must only rise or only fall.
        unit : str, default "step"
            The clock's name, such as "t" or "layer".
        **arrays : array
            Arrays of any framework, or lists of them, whose first axis counts the snapshots. One
            with a single number for each snapshot becomes a series of `run.metrics`.

        Returns
        -------
        Run
            A run without data or a model.

        Examples
        --------
        >>> times, start = np.linspace(0, 1, 5), np.random.default_rng(0).normal(size=(100, 2))
        >>> run = mv.Run.from_arrays(times, unit="t", x=[start * (1 + t) for t in times])
        >>> run.arrays["x"].shape
        (5, 100, 2)
        """
        times = as_array("values", values)
        if times.ndim != 1 or not isinstance(unit, str) or not unit.strip():
            raise MlpvizError(
                "Run.from_arrays takes a list of the clock's values first, and a word as the unit, "
                'as in Run.from_arrays(times, unit="t", x=paths).'
            )
        stacks, numbers = {name: as_array(name, given) for name, given in arrays.items()}, {}
        for name in [name for name, stack in stacks.items() if stack.ndim < 2]:
            if (series := stacks.pop(name)).shape != times.shape:
                raise wrong_length(name, series, len(times))
            if np.isfinite(series).any():
                numbers[name] = np.where(np.isfinite(series), series.astype(float), np.nan)
        limits.LOGGED.check(len(arrays))
        # Through text, the single-precision 0.1 stays 0.1.
        epochs = [float(str(time)) for time in times + 0]
        metrics = Metrics(epochs, {}, logged=numbers)
        return cls(None, epochs, [], metrics, {"unit": words.escaped(unit)}, arrays=stacks)

    @property
    def unit(self) -> str:
        """What `epochs` counts."""
        return self.clock.name

    @property
    def arrays(self) -> dict[str, Array]:
        """The logged arrays by name, and "gradients" if the layers were recorded."""
        return ({"gradients": self.layers.gradients} if self.layers else {}) | self.logged_arrays

    @cached_property
    def diagnosis(self) -> Diagnosis:
        return self.diagnose(self) if self.diagnose else Diagnosis()

    def __getstate__(self) -> dict[str, Any]:
        """Another process gets the diagnosis itself, since its function cannot be pickled."""
        return vars(self) | {"diagnosis": self.diagnosis, "diagnose": None}

    def __copy__(self) -> Run:
        """Unlike pickling, it leaves the diagnosis until that is needed."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    @property
    def findings(self) -> list[Finding]:
        """What is wrong with the training, each with a `kind` and a `message`."""
        return list(self.diagnosis.findings)

    @property
    def observations(self) -> list[str]:
        """Sentences on what is unusual but may be meant, such as a frozen layer."""
        return list(self.diagnosis.observations)

    @cached_property
    def verdict(self) -> Verdict | None:
        """Whether the run learned, as a Verdict. It is None without a task, or without training."""
        if not self.has_task or (len(self) == 1 and not self.epochs[0]):
            return None
        reading = self.metrics.at(self.epochs[-1])
        # Given weights may have nothing left to learn, and other clocks do not count training.
        is_fresh = self.unit in ("epoch", "step") and "weights" not in self.settings
        is_untrained = is_fresh and is_unchanged(self.metrics)
        verdict = judge(self.snapshots[-1], self.data, reading, self.estimate, is_untrained)
        if verdict.fits_training_rows:
            return verdict
        # Beside a mistake in the user's loop, dead or saturated layers are only its symptom.
        cause = "" if self.layers and self.findings else next(iter(self.faults.values()), "")
        return verdict._replace(cause=cause, is_improving=is_improving(self.metrics))

    @cached_property
    def faults(self) -> dict[str, str]:
        """A sentence for each fault found, such as vanishing gradients or a saturated layer."""
        if self.layers:
            return recorded_faults(self.layers)
        shown = self.snapshots if self.has_one_shape else self.snapshots[-1:]
        networks = [snapshot.network for snapshot in shown if snapshot.network]
        return faults(networks, self.objective) if networks else {}

    @property
    def has_failed(self) -> bool:
        """Whether it failed on its training rows, or on new ones."""
        return self.verdict is not None and self.verdict.kind != LEARNED

    @property
    def is_stuck(self) -> bool:
        """Whether it failed even on its training rows."""
        return self.verdict is not None and not self.verdict.fits_training_rows

    @property
    def needs_verdict(self) -> bool:
        """Whether its score would mislead without it: it failed, or it found a rare class."""
        return self.has_failed or bool(self.verdict and self.verdict.training.least_recall)

    @property
    def overstates_score(self) -> bool:
        """Whether the training score is well above what to expect on new rows."""
        if self.estimate is None or self.verdict is None:
            return False
        return (
            not self.estimate.beats_guessing or self.verdict.score - self.estimate.score > _WIDE_GAP
        )

    def score_and_estimate_text(self, position: int = -1) -> str:
        """A snapshot's accuracy and, for the last, what to expect on new rows."""
        if self.estimate is None or position not in (-1, len(self) - 1):
            return self.score_text(position)
        return f"{self.score_text(position)}, {self.estimate.text(self.data)}"

    def remarks(self, class_names: Sequence[str] = (), who: str = "The model") -> list[str]:
        """What a reader must know before trusting the last score, as sentences."""
        found = []
        for name in () if self.has_task else self.metrics:
            if (time := self.metrics.missing_from(name)) is not None:
                when = self.clock.text(time)
                found.append(f"The logged {words.escaped(name)} is NaN or infinite from {when} on.")
        if self.verdict and self.needs_verdict:
            found.append(self.verdict.text(class_names or self.data.class_names, who))
        if self.estimate and self.estimate.column:
            found.append(self.estimate.column_text(self.data))
        return found

    def result_text(self, position: int = -1, class_names: Sequence[str] = ()) -> str:
        """A snapshot's accuracy, followed by any remarks on the run."""
        who = "The model" if position in (-1, len(self) - 1) else "In the end, the model"
        return words.followed_by(
            self.score_and_estimate_text(position), self.remarks(class_names, who)
        )

    def keeping(self, positions: Sequence[int]) -> Run:
        """The same run with only these snapshots."""
        epochs = [self.epochs[i] for i in positions]
        snapshots = [self.snapshots[i] for i in positions if self.has_task]
        arrays = {name: values[list(positions)] for name, values in self.logged_arrays.items()}
        estimate = self.estimate if epochs[-1:] == self.epochs[-1:] else None
        about = self.settings, self.stopped, estimate, self.mismatch
        layers = self.layers and self.layers.keeping(positions)
        return self._passing_on(
            Run(self._data, epochs, snapshots, self.metrics, *about, arrays, layers)
        )

    def _passing_on(self, part: Run) -> Run:
        """A part or another view of this training has the same diagnosis."""
        if "diagnosis" in vars(self):
            part.diagnosis = self.diagnosis
        part.diagnose = self.diagnose
        return part

    def with_class_names(self, names: Sequence[str] | Mapping[str, str] | None) -> Run:
        """The same run, with other names for its classes."""
        if names is None or not len(names):
            return self
        named = copy.copy(self)
        named.data = self.data.with_class_names(names)
        return named

    def in_steps(self) -> Run:
        """Return the same run with its time counted in weight updates, and not in epochs."""
        if self.unit != "epoch":
            return self
        if "batch_size" not in self.settings:
            raise MlpvizError(
                "The batch size of a recorded run is not known. Record it with unit='step'."
            )
        batch = self.settings["batch_size"]
        steps = 1 if batch == "full" else math.ceil(len(self.data) / batch)
        own, settings = self.metrics, self.settings | {"unit": "step"}
        if "diverged_at" in settings:
            settings["diverged_at"] *= steps
        metrics = Metrics((own.epochs * steps).round(), own.measured, own.sample_rows, own.logged)
        moments = [round(epoch * steps) for epoch in self.epochs]
        about = settings, self.stopped, self.estimate, self.mismatch, self.logged_arrays
        run = Run(self._data, moments, self.snapshots, metrics, *about, self.layers)
        return self._passing_on(run)

    def thinned(self, every: float | None = None, frames: int | None = None) -> Run:
        """Return the same run with fewer snapshots.

        Parameters
        ----------
        every : float, optional
            Keep the snapshots at the multiples of this many epochs, and the first and the last.
        frames : int, optional
            Keep this many snapshots, chosen so that the picture changes evenly.
        """
        every, frames = parsed("every", every), parsed("frames", frames)
        if frames is not None and Schedule.of(every, frames).frames < len(self):
            changes = [logged_change(self.epochs, values) for values in self.logged_arrays.values()]
            if self.has_task:
                changes.append(cumulative_change(self.epochs, self.snapshots, self.data))
            change = np.mean(changes or [np.linspace(0, 1, len(self))], axis=0)
            return self.keeping(evenly(change, frames))
        if every is None:
            return self
        # Where a multiple was not recorded, the first snapshot after it stands in.
        periods = np.floor(np.array(self.epochs) / every + SLACK)
        return self.keeping(sorted({0, *(np.flatnonzero(np.diff(periods)) + 1), len(self) - 1}))

    def with_networks(self, networks: Sequence[Network]) -> Run:
        """The same run with changed networks, whose scores are measured again."""
        return Run(self.data, self.epochs, networks, None, self.settings, self.stopped)

    def save(self, path: PathLike) -> None:
        """Write the run as one file, which `load` opens. The file contains the data.

        Parameters
        ----------
        path : str or Path
            The file to write. Its name ends in .npz.
        """
        parts = (self._data, self.epochs, self.snapshots, self.metrics, self.settings, self.stopped)
        about = self.estimate, self.mismatch, self.logged_arrays, self.layers, self.diagnosis
        write_run_file(path, RunParts(*parts, *about))

    def __repr__(self) -> str:
        span = f"{words.count(len(self), 'snapshot')} to {self.clock.text(self.epochs[-1])}"
        return f"<Run: {span}, {self.score_text()}>"

    def _repr_html_(self) -> str:
        return mlpviz.Scene(self)._repr_html_()

    def _repr_png_(self) -> bytes:
        return mlpviz.Scene(self)._repr_png_()


def load(path: PathLike) -> Run:
    """Open a run file.

    The file holds no code, and it opens without the framework that trained the model.

    Parameters
    ----------
    path : str or Path
        A .npz file, as `Run.save` writes it.

    Returns
    -------
    Run
        The saved run, with its data.

    Examples
    --------
    >>> mv.train(mv.datasets.load("xor"), epochs=10, every=5).save("xor.npz")
    >>> mv.load("xor.npz").epochs
    [0, 5, 10]
    """
    with reading_run_file(path) as parts:
        return Run(*parts)


class Diverged(MlpvizError):
    """The error that is raised when the weights or the loss grow without limit.

    Attributes
    ----------
    run : Run or None
        The snapshots from before that happened, if there are any.

    Examples
    --------
    >>> try:
    ...     mv.train(mv.datasets.load("wave"), optimizer="sgd", lr=1000)
    ... except mv.Diverged as error:
    ...     print(error.run.stopped)
    diverged
    """

    run: Run | None = None
