"""The model's side of a Recorder: its data, its snapshots, its layers and its diagnosis."""

import warnings
from functools import partial
from typing import Any

from mlpviz.base.errors import MlpvizError
from mlpviz.data.dataset import Dataset
from mlpviz.findings.diagnose import diagnose
from mlpviz.findings.mistakes import no_update
from mlpviz.recording.adapter import Adapter
from mlpviz.recording.extractor import SnapshotExtractor
from mlpviz.recording.frameworks import adapt, watcher_for
from mlpviz.recording.judging import judged
from mlpviz.recording.params.wiring import WiringSearch
from mlpviz.recording.reconcile import as_logits, matched
from mlpviz.recording.watching import StepWatcher
from mlpviz.run.buffer import Buffer, SnapshotBuffer, TimedSnapshot
from mlpviz.run.layer_record import LayerRecord
from mlpviz.run.run import Run

_REREAD = "run = mlpviz.reread(run, {})"
_NO_CHAIN = (
    "No chain of dense layers in params gives this function's outputs, so it is recorded without "
    "neurons. Usual causes: it returns labels, scales its rows, or has other kinds of layer."
)


# The model at one call: its adapter, its state if that was copied, and its last step.
Moment = tuple[Adapter, Any, Any]


class RecordedModel:
    """`reading` is the Recorder's plane, output, scale and target_scale."""

    def __init__(self, data: Dataset, reading: tuple[Any, ...], unit: str) -> None:
        plane, output, scale, target_scale = reading
        self.data, self._plane = data, plane
        self._extractor = SnapshotExtractor(data, plane, output, scale, target_scale, unit=unit)
        self._search = WiringSearch()
        self._source = self._params = None
        self._adapter: Adapter | None = None
        self.watcher = StepWatcher(self._extractor.model_rows)
        self._summaries: dict[float, LayerRecord | None] = {}  # By epoch.
        self._warned: set[str] = set()

    def moment(self, model: Any, params: Any, is_copied: bool) -> Moment:
        """The model that a call has given, which is the same object in most calls."""
        if model is not self._source or params is not self._params or self._adapter is None:
            self._adapter = self._adapted(model, params)
        adapter = self._adapter
        return adapter, adapter.copy_state() if is_copied else None, self.watcher.latest_step()

    def add(self, buffer: SnapshotBuffer, own: TimedSnapshot, moment: Moment) -> bool:
        """Add a snapshot with the logged values of `own`. False if the model's state is lost."""
        weights = not buffer.taken or buffer.taken[0].snapshot.network is not None
        extractor, (adapter, state, step) = self._extractor, moment
        if (new := extractor.extract(own.epoch, adapter, state, weights)) is None:
            return False
        buffer.discard(own.epoch)
        if extractor.found_logits:
            buffer.taken = [as_logits(earlier, extractor.sites) for earlier in buffer.taken]
        if weights and self._params is not None and not new.snapshot.network:
            warnings.warn(_NO_CHAIN, stacklevel=5)
            self._search.found = None
        buffer.add(
            matched(buffer, new._replace(logged=own.logged, arrays=own.arrays), extractor.sites)
        )
        self._summaries[own.epoch] = self.watcher.summary(step, state)
        if len(self._summaries) > 2 * len(buffer.taken) and state is None:
            self._summaries = {kept.epoch: self._summaries.get(kept.epoch) for kept in buffer.taken}
        return True

    def settings(self, buffer: Buffer) -> dict[str, Any]:
        settings: dict[str, Any] = {"framework": self._adapter.framework} if self._adapter else {}
        settings |= self._extractor.facts
        if (count := self.watcher.parameter_count()) is not None:
            settings["parameters"] = count
        if self._plane:
            settings["plane"] = list(self._plane)
        if self._extractor.target_scale is not None:
            settings["scaled_targets"] = True
        if buffer.taken and buffer.taken[-1].snapshot.activations[-1:] == ("clip",):
            settings["loss"] = "squared"  # Its cross-entropy has no bound.
        return settings

    def add_layers(self, run: Run) -> None:
        run.layers = self.watcher.record([self._summaries.get(epoch) for epoch in run.epochs])

    def examine(self, run: Run) -> list[str]:
        """Find any mismatch and the run's findings. Return the warnings that are new."""
        if self._adapter is None:
            return []
        seen, watcher = self.watcher.evidence(run), self.watcher
        judge = partial(
            judged,
            run,
            self._extractor,
            self._adapter,
            self._source,
            _REREAD,
            watcher.ends_in_logits(),
        )
        # The scores of a model that was never updated say nothing about how to read it.
        is_judged = not run.stopped and not no_update(seen)
        # Finding the loop's rows takes time, so that is only done to settle a doubt.
        if is_judged and judge() and (found := judge(watcher.gets_recorded_rows())):
            run.mismatch = f"{found} If the run is right as it is, mlpviz.reread(run) accepts it."
        if len(run) > 1 or run.stopped:
            run.diagnosis = diagnose(seen)
        new = [finding for finding in run.findings if finding.kind not in self._warned]
        self._warned.update(finding.kind for finding in new)
        return [*(finding.message for finding in new), *filter(None, [run.mismatch])]

    def resume(self, run: Run) -> None:
        """Go on from a recorded run."""
        layers = run.layers
        self._summaries = {e: layers and layers.keeping([n]) for n, e in enumerate(run.epochs)}

    def _adapted(self, model: Any, params: Any) -> Adapter:
        if model is None:
            raise MlpvizError(
                "This Recorder has data, so it needs the model: rec(epoch, model). To log only "
                "your own arrays and numbers, make it with Recorder()."
            )
        adapter = adapt(model, params, self.data, self._extractor.places, self._search)
        if type(adapter) is not type(self._adapter):
            self.watcher.stop()
            self.watcher = watcher_for(adapter)(self._extractor.model_rows)
        self.watcher.follow(adapter)
        self._source, self._params = model, params
        return adapter
