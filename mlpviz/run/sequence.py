"""What a scene draws: snapshots along a clock, with data and metrics if there are any."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import Any

import numpy as np

from mlpviz.base import limits, words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network, task_mismatch
from mlpviz.run.arrays import checked_arrays
from mlpviz.run.clock import Clock
from mlpviz.run.metrics import Metrics
from mlpviz.run.objective import Objective
from mlpviz.run.snapshot import Snapshot, WeightSnapshot, snapshot_for

_MOST_NUMBERS = 4
NEEDS_DATA = (
    "Weights alone make only a plain diagram. Give data too: Scene(net, data=data), "
    "or mlpviz render DATA --weights FILE.json."
)
ONLY_LOGGED = (
    "This run holds only logged arrays and numbers, and this needs a model with its data. Draw the "
    "run by itself, or record it with Recorder(Dataset(X, y)) and rec(epoch, model)."
)


class SnapshotSequence:
    """A snapshot for each value of a clock. Their layers may differ in size.

    A training run is one kind of sequence. Others are the frames of a build-up or of a worked step,
    weights without data, and data without any snapshots. With neither data nor snapshots, it has
    no task, and holds only what the user logged.

    `metrics` are read at the clock's values. `settings` says how the networks were made.
    Each of `arrays` has an entry for each value of the clock.
    """

    def __init__(
        self,
        clock: Clock,
        networks: Sequence[Network | Snapshot],
        data: Dataset | None = None,
        metrics: Metrics | None = None,
        settings: Mapping[str, Any] | None = None,
        arrays: Mapping[str, Array] | None = None,
    ) -> None:
        limits.FRAMES.check(len(clock))
        if networks and len(networks) != len(clock):
            raise MlpvizError(f"Give one {clock.name} for each snapshot.")
        steps = np.diff(clock.values) * (1 if networks else clock.direction)
        if not np.isfinite(clock.values).all() or (steps <= 0).any():
            wanted = "rise" if networks else "only rise or only fall"
            raise MlpvizError(f"The values of {clock.name} must be finite numbers that {wanted}.")
        self.logged_arrays = checked_arrays(arrays or {}, len(clock))
        self.clock, self.settings = clock, dict(settings or {})
        self._data, self._metrics = data, metrics
        self.snapshots = [_checked(model, data) for model in networks]

    def __len__(self) -> int:
        return len(self.clock)

    @property
    def arrays(self) -> dict[str, Array]:
        return self.logged_arrays

    @property
    def has_task(self) -> bool:
        """Whether it has data or a model. Without both, it holds only logged values."""
        return self.has_data or bool(self.snapshots)

    @property
    def has_data(self) -> bool:
        return self._data is not None

    @property
    def data(self) -> Dataset:
        """The rows, with their targets."""
        if self._data is None:
            raise MlpvizError(NEEDS_DATA if self.has_task else ONLY_LOGGED)
        return self._data

    @data.setter
    def data(self, data: Dataset) -> None:
        self._data = data

    @property
    def has_metrics(self) -> bool:
        return self._metrics is not None

    @property
    def metrics(self) -> Metrics:
        """The loss and the score over time, by name."""
        if self._metrics is None:
            raise MlpvizError("No scores were measured for this picture. Draw a run instead.")
        return self._metrics

    @metrics.setter
    def metrics(self, metrics: Metrics) -> None:
        self._metrics = metrics

    @cached_property
    def has_one_shape(self) -> bool:
        """Whether all the snapshots have the same layers, so that a neuron can be followed."""
        return len(self.stretches) <= 1

    @cached_property
    def stretches(self) -> list[range]:
        """The positions of the snapshots, cut wherever the layers change."""
        return stretches_of(map(shape_of, self.snapshots))

    def keeping(self, positions: Sequence[int]) -> SnapshotSequence:
        """The same sequence with only these snapshots."""
        clock = replace(self.clock, values=[self.clock.values[i] for i in positions])
        snapshots = [self.snapshots[i] for i in positions if self.snapshots]
        arrays = {name: values[list(positions)] for name, values in self.arrays.items()}
        return SnapshotSequence(clock, snapshots, self._data, self._metrics, self.settings, arrays)

    @cached_property
    def objective(self) -> Objective:
        return Objective(self.data, self.settings)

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

    def require_weights(self, purpose: str) -> list[Network]:
        """The snapshots as networks, for a purpose that sampled values cannot serve."""
        networks = [snapshot.network for snapshot in self.snapshots if snapshot.network]
        if not self.has_task:
            raise MlpvizError(ONLY_LOGGED)
        if not networks:
            raise MlpvizError(
                f"{purpose} needs weights, and this run holds sampled values: its model is not a "
                "plain chain of dense layers."
            )
        return networks

    def with_networks(self, networks: Sequence[Network]) -> SnapshotSequence:
        """The same sequence with changed networks, whose scores are measured again."""
        changed = SnapshotSequence(self.clock, networks, self._data, None, self.settings)
        if self.has_metrics:
            changed.metrics = changed.measured()
        return changed

    def measured(self) -> Metrics:
        """A reading of each snapshot on all the rows."""
        loss, timed = self.settings.get("loss"), zip(self.clock.values, self.snapshots, strict=True)
        return Metrics.from_readings({time: own.measure(self.data, loss) for time, own in timed})

    def numbers_text(self, time: float) -> str:
        """The first few logged numbers at one moment, in words."""
        reading = self.metrics.at(time)
        texts = (
            f"{name} {words.short(value)}" for name, value in reading.items() if not np.isnan(value)
        )
        return listing(texts, _MOST_NUMBERS)

    def score_text(self, position: int = -1) -> str:
        """A snapshot's score in words. Without a task, it is what was logged."""
        if not self.has_task:
            return self.numbers_text(self.clock.values[position]) or listing(self.arrays)
        time, score = self.clock.values[position], self.data.task.score
        is_sample = self.metrics.sample_rows and time < self.metrics.epochs[-1]
        keys = {"train": score.key, "test": score.test_key}
        texts = []
        for (name, key), part in zip(keys.items(), self.data.parts, strict=False):
            value = self.metrics.at(time)[key]
            text = score.text(value) if is_sample else score.full_text(value, len(part))
            texts.append(f"{name} {score.name} {text}")
        return ", ".join(texts) + (" (of a sample)" if is_sample else "")


def stretches_of(keys: Iterable[object]) -> list[range]:
    """The positions of each unbroken stretch of equal keys."""
    ends = accumulate(len(list(equal)) for _, equal in groupby(keys))
    return [range(start, end) for start, end in pairwise([0, *ends])]


def _checked(model: Network | Snapshot, data: Dataset | None) -> Snapshot:
    if data is None:
        return model if isinstance(model, Snapshot) else WeightSnapshot(model)
    snapshot = snapshot_for(model, data)
    check_fit(snapshot, data)
    return snapshot


def shape_of(snapshot: Snapshot) -> object:
    """Something that is equal for snapshots with the same layers."""
    network = snapshot.network
    return (network.sizes, network.input_map.terms) if network else snapshot.hidden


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
                    f"{listing(theirs)}. Remove the rows of other categories, or train again."
                )
    if model.task != data.task:
        raise task_mismatch(model.task, data.task)
