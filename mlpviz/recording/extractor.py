"""Turn a model into a snapshot: weights that are checked against it, or else sampled values."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network
from mlpviz.recording.adapter import (
    Adapter,
    InputForm,
    InputFormSearch,
    Observation,
    Observer,
    as_floats,
    copied,
    forms_for,
    in_form,
    where_defined,
)
from mlpviz.recording.chain import affine_of
from mlpviz.recording.checking import CHECKED_ROWS, check_fit_to_sample, check_places, confirmed
from mlpviz.recording.plain_adapters import NetworkAdapter
from mlpviz.recording.probabilities import as_columns, class_order, in_unit_range, kind_of, read_as
from mlpviz.recording.reconcile import ProvisionalReading
from mlpviz.run.buffer import TimedSnapshot
from mlpviz.run.metrics import measure
from mlpviz.run.run import Diverged, check_fit
from mlpviz.run.snapshot import SampledSnapshot, SampleSites, WeightSnapshot, in_blocks

_FAR = (10, 1000)  # Multiples of the data's spread, at which logits tend to leave [0, 1].


class SnapshotExtractor:
    """The maker of one run's snapshots, from whatever adapter it is given."""

    def __init__(
        self, data: Dataset, plane: tuple[str, ...] | None, output: str | None, scale: Any
    ) -> None:
        self.data, self.sites = data, SampleSites.of(data, plane)
        self.places = check_places(data, self.sites.plane)
        self._row_count = min(CHECKED_ROWS, len(self.sites.points))
        self._output, self._scale = output, scale
        # Set once a lone column of unknown meaning has left [0, 1].
        self.found_logits = False

    def extract(
        self, epoch: float, model: Adapter, state: Any, weights: bool
    ) -> TimedSnapshot | None:
        """The model as it is, or in a copied state; None if that state is lost.

        Without `weights`, even a chain is sampled.
        """
        if isinstance(model, NetworkAdapter) and self._scale is None:
            check_fit(model.network, self.data)
            if weights:
                return TimedSnapshot(epoch, WeightSnapshot(model.network))
        # A model that has blown up gets one message, and no warnings from the arithmetic.
        with np.errstate(all="ignore"), model.eval_mode(state) as observe:
            if observe is None:
                return None
            order = class_order(model.classes(), self.data)
            for wanted in ("likely chain", "chain") if weights else ("",):
                seen = self._look(observe, self.places, wanted)
                kind = self._output or kind_of(seen.outputs, seen.ending)
                if kind and (network := self._converted(observe, seen, kind, order)):
                    return TimedSnapshot(epoch, WeightSnapshot(network))
                if not seen.assumed:
                    break
            rows = read_as(kind or "logits", seen.outputs[: self._row_count])
            if not (model.has_finite_weights() and np.isfinite(rows).all()):
                raise Diverged(
                    f"At epoch {words.epoch_text(epoch)} the model's weights or outputs are NaN or "
                    "infinite. Lower the learning rate, or scale the inputs. The run up to there "
                    "is kept."
                )
            if kind == "logits" and seen.ending is None:
                self.found_logits = True
            return self._sampled(epoch, observe, kind, order)

    @cached_property
    def _scaler(self) -> Scaler | None:
        return None if self._scale is None else Scaler(self._scale, self.data, self.places)

    def _look(self, observe: Observer, X: Array, wanted: str) -> Observation:
        seen = observe(self._scaler(X) if self._scaler else X, wanted)
        return Observation(as_columns(seen.outputs, self.data), *seen[1:])

    def _converted(
        self, observe: Observer, seen: Observation, kind: str, order: list[int] | None
    ) -> Network | None:
        chain, X, columns = seen.chain, self.places, seen.outputs
        if chain is None or not chain.layers or (self._scaler and not self._scaler.affine):
            return None
        if self._scaler and self._scaler.affine:
            chain = chain.behind(self._scaler.affine)
        try:
            network = chain.network(self.data.is_regression, order)
            if network is None:
                return None
            check_fit(network, self.data)
        except ValueError:  # It is too large for a Network, not finite, or of no known form.
            return None
        if "step" in network.activations:  # Any row may sit exactly on a threshold.
            X = np.vstack([X, self.sites.points.X])
            columns = self._look(observe, X, "").outputs
        return confirmed(network, X, read_as(kind, columns, order), seen.rounding)

    def _sampled(
        self, epoch: float, observe: Observer, kind: str | None, order: list[int] | None
    ) -> TimedSnapshot:
        def columns(X: Array) -> Array:
            return in_blocks(lambda rows: self._look(observe, rows, "").outputs, X)

        check_fit_to_sample(columns, self.data, self.places[: self._row_count])
        # Every row is asked once, whichever way its outputs are read.
        at_rows = {id(part.X): columns(part.X) for part in self.data.parts}

        def reading(kind: str) -> dict[str, float]:
            return measure(lambda X: self._read(kind, order, at_rows[id(X)]), self.data)

        if kind == "probabilities" and not in_unit_range(at_rows[id(self.data.X)], 1):
            raise MlpvizError(
                f"At epoch {words.epoch_text(epoch)} the model's outputs lie far outside 0 to 1, "
                f"so they are no probabilities. Try {option('output', 'logits')}."
            )
        if kind is None and not self.found_logits:
            coarse = self.sites.plane.lift(self.sites.plane.grid((16, 16)))
            found = [*at_rows.values(), columns(coarse), *self._far_outputs(observe)]
            self.found_logits = not all(map(in_unit_range, found))
        guessed = kind is None and not self.found_logits
        kind = kind or ("probabilities" if guessed else "logits")
        read = partial(self._read, kind, order)

        def probe(X: Array) -> tuple[Array, Sequence[Array]]:
            seen = self._look(observe, X, "hidden")
            return read(seen.outputs), [np.nan_to_num(layer.sums) for layer in seen.hidden]

        names = [layer.activation for layer in self._look(observe, self.places, "hidden").hidden]
        snapshot = SampledSnapshot.capture(probe, self.sites, names, lambda X: read(columns(X)))
        measured = (
            ProvisionalReading(reading(kind), reading("logits")) if guessed else reading(kind)
        )
        return TimedSnapshot(epoch, snapshot, measured)

    def _read(self, kind: str, order: list[int] | None, columns: Array) -> Array:
        """Where the model is undefined, as past the end of a logarithm, it favours nothing."""
        values = read_as(kind, columns, order)
        neutral = self.data.y.mean() if self.data.is_regression else 1 / values.shape[1]
        return np.where(np.isfinite(values).all(axis=1, keepdims=True), values, neutral)

    def _far_outputs(self, observe: Observer) -> list[Array]:
        middle = self.places.mean(axis=0)
        try:
            far = np.vstack([middle + (self.places - middle) * times for times in _FAR])
            return [self._look(observe, far, "").outputs]
        except MlpvizError:
            return []  # The model need not work so far from its data.


def check_scaler(scale: Any) -> None:
    if scale is not None and (
        isinstance(scale, type) or not (hasattr(scale, "transform") or callable(scale))
    ):
        raise MlpvizError(
            f"{option('scale')} must be a fitted scaler with transform, or a function from raw "
            f"rows to the model's inputs; got {scale!r}."
        )


class Scaler:
    """The user's scaler, between the Dataset's units and the model's.

    `affine` is the scaler as numbers, or None if it is not affine.
    """

    def __init__(self, scale: Any, data: Dataset, places: Array) -> None:
        self._scale, self._data = copied(scale), data
        remedy = "Fit the scaler first, on the Dataset's columns."
        self._forms = InputFormSearch(forms_for(data), remedy, "scaler")
        self._transform(data.X[:8])
        self.affine = affine_of(self._transform, places)

    def __call__(self, X: Array) -> Array:
        return self.affine(X) if self.affine else where_defined(self._transform, X, self._data.X)

    def _transform(self, X: Array) -> Array:
        def attempt(form: InputForm) -> Observation:
            rows = in_form(form, self._scale, X, self._data)
            scaled = as_floats(getattr(self._scale, "transform", self._scale)(rows))
            return Observation(scaled.reshape(len(scaled), -1))

        return self._forms.feed(X, attempt).outputs
