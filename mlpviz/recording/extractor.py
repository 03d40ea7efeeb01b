"""Turn a model into a snapshot: weights that are checked against it, or else sampled values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.machine import one_blas_thread
from mlpviz.data.dataset import Dataset
from mlpviz.data.points import DrawnPoints
from mlpviz.network.network import Network
from mlpviz.recording.adapter import Adapter, Observation, Observer
from mlpviz.recording.checking import (
    CHECKED_ROWS,
    TF32_ROUNDING,
    check_fit_to_sample,
    check_places,
    confirmed,
    is_rounding,
)
from mlpviz.recording.plain_adapters import FunctionAdapter, NetworkAdapter
from mlpviz.recording.probabilities import (
    as_columns,
    class_order,
    in_unit_range,
    kind_of,
    parse_kind,
    read_as,
)
from mlpviz.recording.reconcile import ProvisionalReading
from mlpviz.recording.scalers import Scaler, TargetScaler, check_scaler
from mlpviz.recording.unsupervised import matching
from mlpviz.recording.watching import ModelRows
from mlpviz.recording.whole_numbers import takes_whole_numbers
from mlpviz.run.buffer import TimedSnapshot
from mlpviz.run.metrics import measure
from mlpviz.run.rows_only import plane_refusal
from mlpviz.run.run import Diverged
from mlpviz.run.sequence import check_fit
from mlpviz.run.snapshot import Probe, SampledSnapshot, SampleSites, WeightSnapshot, in_blocks

_FAR = (10, 1000)  # Multiples of the data's spread, at which logits tend to leave [0, 1].


class SnapshotExtractor:
    """The maker of one run's snapshots, from whatever adapter it is given.

    `output`, `scale` and `target_scale` are those of Recorder. `classes` lists the labels in the
    order of the model's outputs, for a model that does not know them. `unit` names the clock in
    messages.
    """

    def __init__(
        self,
        data: Dataset,
        plane: tuple[str, ...] | None,
        output: str | None = None,
        scale: Any = None,
        target_scale: Any = None,
        classes: Sequence[Any] | None = None,
        unit: str = "epoch",
    ) -> None:
        check_scaler("scale", scale)
        check_scaler("target_scale", target_scale)
        self.data, self.sites = data, SampleSites.of(data, plane)
        self.places = check_places(data, self.sites.plane)
        self._row_count = min(CHECKED_ROWS, len(self.sites.points))
        self.output, self.scale, self.target_scale = parse_kind(output, data), scale, target_scale
        self._unit = unit
        self._classes = None if classes is None else np.asarray(classes).tolist()
        # Set once a lone column of unknown meaning has left [0, 1].
        self.found_logits = False
        self.assumed_one_logit = False  # It could be a score that is trained towards 0 and 1.
        self.takes_gaps: bool | None = None if data.filled_rows() else False
        self._has_own_plane, self._knows_inputs = bool(plane), False
        self._activations: list[str] = []  # Of the hidden layers, in the latest probe.
        self.facts: dict[str, Any] = {}  # About the model, for the run's settings.

    def extract(
        self, epoch: float, model: Adapter, state: Any, weights: bool
    ) -> TimedSnapshot | None:
        """The model as it is, or in a copied state; None if that state is lost.

        Without `weights`, even a chain is sampled.
        """
        # A model that has blown up gets one message, and no warnings from the arithmetic.
        with np.errstate(all="ignore"), model.eval_mode(state) as observe:
            if observe is None:
                return None
            observe = self._matched(model, observe)
            network, kind = self._network_and_kind(epoch, model, observe, weights)
            if network:
                return TimedSnapshot(epoch, WeightSnapshot(network))
            return self._sampled(
                epoch, observe, kind, class_order(self.labels_of(model), self.data)
            )

    @contextmanager
    def asking(self, model: Adapter, weights: bool) -> Iterator[Network | Probe]:
        """The model as it is: a network if that is wanted and possible, or else a function."""
        with np.errstate(all="ignore"), model.eval_mode() as observe:
            assert observe is not None
            observe = self._matched(model, observe)
            network, kind = self._network_and_kind(None, model, observe, weights)
            if network:
                yield network
                return
            if kind is None:
                at_points = self._columns(observe, self.rows_of(self.sites.points))
                kind = self._settled_kind(observe, [at_points]) or "probabilities"
            yield partial(self._probe, observe, kind, class_order(self.labels_of(model), self.data))

    def labels_of(self, model: Adapter) -> list[Any] | None:
        return self.data.classes if _groups_of(model) else self._classes or model.classes()

    def rows_of(self, points: DrawnPoints) -> Array:
        """The rows as the model gets them: with their gaps, if it has its own way with those."""
        return points.with_gaps if self.takes_gaps else points.X

    def model_rows(self) -> ModelRows:
        """The training rows and their targets, in the model's own units."""
        targets: Array | None = self.data.task.encoded(self.data.y)
        if scaler := self._target_scaler:
            targets = scaler.affine and (targets - scaler.affine.shift) / scaler.affine.gain
        output = self.facts.get("output", self.output or "logits")
        return ModelRows(self._scaled(self.data.X), targets, output)

    @cached_property
    def _scaler(self) -> Scaler | None:
        return None if self.scale is None else Scaler(self.scale, self.data, self.places)

    @cached_property
    def _target_scaler(self) -> TargetScaler | None:
        return None if self.target_scale is None else TargetScaler(self.target_scale, self.data)

    def _matched(self, model: Adapter, observe: Observer) -> Observer:
        """An outlier detector or a clusterer is made to answer with the data's classes."""
        if not (groups := _groups_of(model)):
            return observe
        rows = self._scaler(self.data.X) if self._scaler else self.data.X
        read, facts = matching(groups, observe(rows, "").outputs, self.data, self._classes)
        self.facts |= facts
        return lambda X, wanted: Observation(read(observe(X, "").outputs), "softmax")

    def _network_and_kind(
        self, epoch: float | None, model: Adapter, observe: Observer, weights: bool
    ) -> tuple[Network | None, str | None]:
        if isinstance(model, NetworkAdapter) and self.scale is None:
            check_fit(model.network, self.data)
            if weights and self.target_scale is None:
                return model.network, None
        if not self._knows_inputs:
            self._try_whole_numbers(model, observe)
        weights = weights and not self.sites.rows_only
        if self.takes_gaps is None:
            self._try_gaps(observe)
        order = class_order(self.labels_of(model), self.data)
        for wanted in ("likely chain", "chain") if weights else ("ending",):
            seen = self._look(observe, self.places, wanted)
            if seen.has_batch_norm or (seen.chain and seen.chain.is_rescaled):
                self.facts["rescaled_layers"] = True
            kind = self.output or kind_of(seen.outputs, seen.ending)
            if kind and kind != "values" and model.framework not in ("scikit-learn", "mlpviz"):
                self.facts["output"] = kind
            self.assumed_one_logit = (self.output, kind, seen.outputs.shape[1]) == (
                None,
                "logits",
                1,
            )
            if kind and (network := self._converted(observe, seen, kind, order)):
                return network, kind
            if not seen.assumed:
                break
        rows = read_as(kind or "logits", seen.outputs[: self._row_count])
        if not (model.has_finite_weights() and np.isfinite(rows).all()):
            raise Diverged(
                f"{self._subject(epoch)} weights or outputs are NaN or infinite. Lower the "
                "learning rate, or scale the inputs."
            )
        if kind == "probabilities" and not in_unit_range(seen.outputs[: self._row_count], 1):
            raise MlpvizError(
                f"{self._subject(epoch)} outputs lie far outside 0 to 1, so they are not "
                f"probabilities. Try {option('output', 'logits')}."
            )
        known = slice(self._row_count)
        check_fit_to_sample(
            partial(self._columns, observe),
            self.data,
            self.places[known],
            seen.outputs[known],
            self.sites.rows_only,
        )
        if kind == "logits" and seen.ending is None:
            self.found_logits = True
        return None, kind

    def _subject(self, epoch: float | None) -> str:
        if epoch is None:
            return "The model's"
        return f"At {self._unit} {words.epoch_text(epoch)} the model's"

    def _try_whole_numbers(self, model: Adapter, observe: Observer) -> None:
        """From here on, a model that takes whole numbers is asked only about real rows."""
        look = partial(self._look, observe, wanted="hidden")
        if takes_whole_numbers(look, model.framework, self.data, self.sites.points, self.places):
            if self._has_own_plane:
                raise plane_refusal("A plane", f"Remove {option('plane')}.")
            self.sites = replace(self.sites, rows_only=True)
            # The array is changed in place, because the model's adapter holds it too.
            self.places[:] = np.resize(self.places[: self._row_count], self.places.shape)
        self._knows_inputs = True

    def _scaled(self, X: Array) -> Array:
        if not self._scaler:
            return X
        may_be_whole = self.sites.rows_only or not self._knows_inputs
        return self._scaler(X, exactly=may_be_whole)

    def _try_gaps(self, observe: Observer) -> None:
        """A model that answers for rows with gaps is asked, and checked, on those as they are."""
        X = np.concatenate([part.coded_rows().X for part in self.data.parts])
        gaps = np.isnan(X)
        rows = X[np.unique(gaps, axis=0, return_index=True)[1][-CHECKED_ROWS:]]
        rows = np.vstack([rows, X[gaps.any(axis=1)][:CHECKED_ROWS]])
        self._columns(observe, self.places)  # Any other failure is the user's to see.
        try:
            self.takes_gaps = bool(np.isfinite(self._columns(observe, rows)).all())
        except MlpvizError:
            self.takes_gaps = False
        if self.takes_gaps:
            self.places = np.vstack([self.places, rows])

    def _look(self, observe: Observer, X: Array, wanted: str) -> Observation:
        seen = observe(self._scaled(X), wanted)
        seen = Observation(as_columns(seen.outputs, self.data), *seen[1:])
        return self._target_scaler.undone(seen) if self._target_scaler else seen

    def _columns(self, observe: Observer, X: Array) -> Array:
        # Some models pay more for each call than for its rows.
        size = 4_096 if X.shape[1] > 50 else 16_384
        return in_blocks(lambda rows: self._look(observe, rows, "").outputs, X, size)

    def _converted(
        self, observe: Observer, seen: Observation, kind: str, order: list[int] | None
    ) -> Network | None:
        chain, X, columns = seen.chain, self.places, seen.outputs
        if chain is None or not chain.layers or (self._scaler and not self._scaler.affine):
            return None
        if self._scaler and self._scaler.affine:
            chain = chain.behind(self._scaler.affine)
        try:
            network = chain.network(self.data.task, kind, order)
            if network is None:
                return None
            check_fit(network, self.data)
        except ValueError:  # It is too large for a Network, not finite, or of no known form.
            return None
        if "step" in network.activations:  # Any row may sit exactly on a threshold.
            X = np.vstack([X, self.sites.points.X])
            columns = self._columns(observe, X)
        wanted = read_as(kind, columns, order)
        with one_blas_thread():  # NumPy's idle threads would slow the user's next steps.
            if exact := confirmed(network, X, wanted, seen.rounding):
                return exact
        rough = None if seen.assumed else confirmed(network, X, wanted, TF32_ROUNDING)
        if rough and is_rounding(
            rough, X, lambda X: read_as(kind, self._columns(observe, X), order)
        ):
            return rough
        return None

    def _sampled(
        self, epoch: float, observe: Observer, kind: str | None, order: list[int] | None
    ) -> TimedSnapshot:
        if self.data.photo and kind:  # The grid is its rows, so they need not be asked again.
            snapshot = self._captured(observe, kind, order)
            return TimedSnapshot(epoch, snapshot, snapshot.measure(self.data, None))
        columns = partial(self._columns, observe)
        # Every row is asked once, whichever way its outputs are read.
        at_rows = [
            columns(part.coded_rows().X if self.takes_gaps else part.X) for part in self.data.parts
        ]

        def reading(kind: str) -> dict[str, float]:
            return measure((self._read(kind, order, own) for own in at_rows), self.data)

        kind = kind or self._settled_kind(observe, at_rows)
        measured = (
            reading(kind)
            if kind
            else ProvisionalReading(reading("probabilities"), reading("logits"))
        )
        return TimedSnapshot(
            epoch, self._captured(observe, kind or "probabilities", order), measured
        )

    def _captured(self, observe: Observer, kind: str, order: list[int] | None) -> SampledSnapshot:
        probe = partial(self._probe, observe, kind, order)
        snapshot = SampledSnapshot.capture(probe, self.sites, (), self.rows_of(self.sites.points))
        return replace(snapshot, activations=tuple(self._activations))

    def _settled_kind(self, observe: Observer, at_rows: list[Array]) -> str | None:
        """For a lone column of unknown meaning: None for as long as it stays within [0, 1]."""
        if not self.found_logits:
            found = list(at_rows)
            if not self.sites.rows_only:
                coarse = self.sites.plane.lift(self.sites.plane.grid((16, 16)))
                found += [self._columns(observe, coarse), *self._far_outputs(observe)]
            self.found_logits = not all(map(in_unit_range, found))
        self.assumed_one_logit = self.found_logits
        return "logits" if self.found_logits else None

    def _probe(
        self, observe: Observer, kind: str, order: list[int] | None, X: Array, with_hidden: bool
    ) -> tuple[Array, Sequence[Array]]:
        if not with_hidden:
            return self._read(kind, order, self._columns(observe, X)), []
        seen = self._look(observe, X, "hidden")
        self._activations = [layer.activation for layer in seen.hidden]
        sums = [layer.sums for layer in seen.hidden]
        sums = [own if np.isfinite(own).all() else np.nan_to_num(own) for own in sums]
        return self._read(kind, order, seen.outputs), sums

    def _read(self, kind: str, order: list[int] | None, columns: Array) -> Array:
        """Where the model is undefined, as past the end of a logarithm, it favours nothing."""
        values = read_as(kind, columns, order)
        if np.isfinite(values).all():
            return values
        neutral = self.data.task.guess(self.data.y)
        return np.where(np.isfinite(values).all(axis=1, keepdims=True), values, neutral)

    def _far_outputs(self, observe: Observer) -> list[Array]:
        middle = np.nanmean(self.places, axis=0)
        try:
            far = np.vstack([middle + (self.places - middle) * times for times in _FAR])
            return [self._look(observe, far, "").outputs]
        except MlpvizError:
            return []  # The model need not work so far from its data.


def _groups_of(model: Adapter) -> str:
    return model.groups if isinstance(model, FunctionAdapter) else ""
