"""The record of one training: data, snapshots, metrics and the settings that made it."""

from __future__ import annotations

import copy
import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

import mlpviz
from mlpviz.base import limits, words
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.files import PathLike
from mlpviz.base.settings import parsed
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network, task_mismatch
from mlpviz.run.diagnosis import is_improving
from mlpviz.run.estimate import Estimate
from mlpviz.run.file import RunParts, reading_run_file, write_run_file
from mlpviz.run.layers import faults
from mlpviz.run.metrics import Metrics
from mlpviz.run.objective import Objective
from mlpviz.run.schedule import SLACK, Schedule, cumulative_change, evenly
from mlpviz.run.snapshot import Snapshot, snapshot_for
from mlpviz.run.verdict import LEARNED, Verdict, judge

_WIDE_GAP = 0.08


class Run:
    """The record of one training. `networks[i]` is the model as it stood after `epochs[i]`.

    `snapshots` holds the same states behind one interface, with or without weights. Metrics are
    measured if none are given, which only weights allow. `estimate` is of the last snapshot.
    `mismatch` says why a recorded model seems to have been misread, and stops the run being drawn.
    """

    def __init__(
        self,
        data: Dataset,
        epochs: Sequence[float],
        networks: Sequence[Network | Snapshot],
        metrics: Metrics | None = None,
        settings: Mapping[str, Any] | None = None,
        stopped: str = "",
        estimate: Estimate | None = None,
        mismatch: str = "",
    ) -> None:
        if not 0 < len(epochs) == len(networks):
            raise MlpvizError("A run needs at least one snapshot, and one epoch for each.")
        limits.FRAMES.check(len(epochs))
        if not np.isfinite(epochs).all() or any(a >= b for a, b in pairwise(epochs)):
            raise MlpvizError("The epochs of a run must be finite numbers that rise.")
        self.snapshots = [snapshot_for(model, data) for model in networks]
        for snapshot in self.snapshots:
            check_fit(snapshot, data)
            if _structure(snapshot) != _structure(self.snapshots[0]):
                raise MlpvizError("The snapshots of a run must all have the same layers.")
        self.data = data
        self.epochs: list[float] = [int(e) if e == int(e) else float(e) for e in epochs]
        self.networks = [snapshot.network or snapshot for snapshot in self.snapshots]
        self.settings = dict(settings or {})
        self.stopped, self.estimate, self.mismatch = stopped, estimate, mismatch
        self.metrics = metrics or Metrics.from_readings(
            {
                epoch: snapshot.measure(data, self.settings.get("loss"))
                for epoch, snapshot in zip(self.epochs, self.snapshots, strict=True)
            }
        )

    def __len__(self) -> int:
        return len(self.epochs)

    @property
    def unit(self) -> str:
        """What `epochs` counts."""
        return str(self.settings.get("unit", "epoch"))

    @property
    def loss_name(self) -> str:
        """Plain "loss" is the one that was trained on. Of a recorded model, that may be unknown."""
        if self.settings.get("loss") == "mistakes":
            return "error rate"
        if self.settings.get("class_weight") == "balanced":
            return "unweighted loss"
        if "loss" in self.metrics.logged or "framework" not in self.settings:
            return "loss"
        return self.measured_loss_name

    @property
    def measured_loss_name(self) -> str:
        """The name of the loss that mlpviz measures for a recorded model."""
        return "MSE" if "loss" in self.settings else self.data.task.usual_loss_name

    def clock_text(self, epoch: float) -> str:
        """As in "epoch 12" or "step 1,200"."""
        return f"{self.unit} {words.epoch_text(epoch)}"

    @cached_property
    def verdict(self) -> Verdict | None:
        """Whether it learned. Weights that were never trained get no verdict."""
        if len(self) == 1 and not self.epochs[0]:
            return None
        reading = self.metrics.at(self.epochs[-1])
        verdict = judge(self.snapshots[-1], self.data, reading, self.estimate)
        if verdict.fits_training_rows:
            return verdict
        cause = next(iter(self.faults.values()), "")
        return verdict._replace(cause=cause, is_improving=is_improving(self.metrics))

    @cached_property
    def objective(self) -> Objective:
        return Objective(self.data, self.settings)

    @cached_property
    def faults(self) -> dict[str, str]:
        """Vanishing or exploding gradients and saturated layers, each in words."""
        networks = [snapshot.network for snapshot in self.snapshots if snapshot.network]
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

    def remarks(self, class_names: Sequence[str] = ()) -> list[str]:
        """What a reader must know before trusting the last score, as clauses."""
        found = []
        if self.verdict and self.needs_verdict:
            found.append(self.verdict.text(class_names or self.data.class_names))
        if self.estimate and self.estimate.column:
            found.append(self.estimate.column_text(self.data))
        return found

    def result_text(self, position: int = -1, class_names: Sequence[str] = ()) -> str:
        """A snapshot's accuracy, followed by any remarks on the run."""
        scores, remarks = self.score_and_estimate_text(position), self.remarks(class_names)
        when = "" if position in (-1, len(self) - 1) else "in the end "
        return f"{scores}; {when}{'; '.join(remarks)}" if remarks else scores

    def nearest(self, epoch: float) -> int:
        """The position of the snapshot closest to an epoch."""
        return int(np.abs(np.array(self.epochs) - epoch).argmin())

    def keeping(self, positions: Sequence[int]) -> Run:
        """The same run with only these snapshots."""
        epochs = [self.epochs[i] for i in positions]
        snapshots = [self.snapshots[i] for i in positions]
        estimate = self.estimate if epochs[-1:] == self.epochs[-1:] else None
        about = self.settings, self.stopped, estimate, self.mismatch
        return Run(self.data, epochs, snapshots, self.metrics, *about)

    def with_class_names(self, names: Sequence[str] | Mapping[str, str] | None) -> Run:
        """The same run, with other names for its classes."""
        if not names:
            return self
        named = copy.copy(self)
        named.data = self.data.with_class_names(names)
        return named

    def in_steps(self) -> Run:
        """The same run on a clock that counts updates."""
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
        return Run(
            self.data, moments, self.snapshots, metrics, settings, self.stopped, self.estimate
        )

    def thinned(self, every: float | None = None, frames: int | None = None) -> Run:
        """Keep the multiples of `every`, or `frames` snapshots that move evenly, and both ends."""
        every, frames = parsed("every", every), parsed("frames", frames)
        if frames is not None and Schedule.of(every, frames).frames < len(self):
            change = cumulative_change(self.epochs, self.snapshots, self.data)
            return self.keeping(evenly(change, frames))
        if every is None:
            return self
        # Where a multiple was not recorded, the first snapshot after it stands in.
        periods = np.floor(np.array(self.epochs) / every + SLACK)
        return self.keeping(sorted({0, *(np.flatnonzero(np.diff(periods)) + 1), len(self) - 1}))

    def require_weights(self, purpose: str) -> list[Network]:
        """The snapshots as networks, for a purpose that sampled values cannot serve."""
        networks = [snapshot.network for snapshot in self.snapshots if snapshot.network]
        if not networks:
            raise MlpvizError(
                f"{purpose} needs weights, and this run holds sampled values: its model is not a "
                "plain chain of dense layers."
            )
        return networks

    def save(self, path: PathLike) -> None:
        """Write the run as one .npz file. The file contains the data."""
        parts = (self.data, self.epochs, self.snapshots, self.metrics, self.settings, self.stopped)
        write_run_file(path, RunParts(*parts, self.estimate, self.mismatch))

    def score_text(self, position: int = -1) -> str:
        """A snapshot's accuracy in words."""
        reading, score = self.metrics.at(self.epochs[position]), self.data.task.score
        is_sample = self.metrics.sample_rows and self.epochs[position] < self.metrics.epochs[-1]
        keys = {"train": score.key, "test": score.test_key}
        texts = []
        for (name, key), part in zip(keys.items(), self.data.parts, strict=False):
            value = reading[key]
            text = score.text(value) if is_sample else score.full_text(value, len(part))
            texts.append(f"{name} {score.name} {text}")
        return ", ".join(texts) + (" (of a sample)" if is_sample else "")

    def __repr__(self) -> str:
        span = f"{words.count(len(self), 'snapshot')} to {self.clock_text(self.epochs[-1])}"
        return f"<Run: {span}, {self.score_text()}>"

    def _repr_html_(self) -> str:
        return mlpviz.Scene(self)._repr_html_()

    def _repr_png_(self) -> bytes:
        return mlpviz.Scene(self)._repr_png_()


def load(path: PathLike) -> Run:
    """Open a run file. It holds no code, and needs none of the framework that made it."""
    with reading_run_file(path) as parts:
        return Run(*parts)


def _structure(snapshot: Snapshot) -> object:
    network = snapshot.network
    return (network.sizes, network.input_map.terms) if network else snapshot.hidden


class Diverged(MlpvizError):
    """The error of a training that blew up. `run` holds any snapshots from before."""

    run: Run | None = None


def check_fit(model: Network | Snapshot, data: Dataset) -> None:
    """Refuse a model whose inputs or outputs do not match the data."""
    if model.features != data.X.shape[1]:
        raise MlpvizError(
            f"The network takes {words.count(model.features, 'feature')}, but the data has "
            f"{data.X.shape[1]}. Choose matching columns with {option('features')}."
        )
    network = model.network if isinstance(model, Snapshot) else model
    if network and (coding := network.input_map.coding) and data.coding:
        for name, own, theirs in zip(coding.names, coding.categories, data.categories, strict=True):
            if own[: len(theirs)] != theirs:
                raise MlpvizError(
                    f"For {name!r} the network knows {listing(own) or 'numbers'}, but the data has "
                    f"{listing(theirs)}. Drop the rows of other categories, or train anew."
                )
    if model.task != data.task:
        raise task_mismatch(model.task, data.task)
