"""What panels read: one snapshot's values, each computed once and only on demand."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from mlpviz.base.arrays import Array
from mlpviz.network.activations import activation
from mlpviz.network.network import Network, Pass, decide, undecided
from mlpviz.panels.field import Field
from mlpviz.panels.sweeping import sweep
from mlpviz.run import diagnosis
from mlpviz.run.diagnosis import Ailment, Neuron
from mlpviz.run.sampled import Sampled

if TYPE_CHECKING:
    from mlpviz.panels.view import View


class Frame:
    """Arrays have one row for each of `view.points`. Layers and units count from 0."""

    def __init__(self, view: View, position: int) -> None:
        self.view = view
        self.epoch = view.run.epochs[position]
        self.snapshot = view.run.networks[position]
        self.position = position
        self._fields: dict[tuple[tuple[int, int], bool, bool], Field] = {}

    @cached_property
    def network(self) -> Network:
        """The weights. A run of sampled values has none, and says so."""
        if isinstance(self.snapshot, Network):
            return self.snapshot
        return self.view.run.weighted("This panel")[self.position]

    @cached_property
    def metrics(self) -> dict[str, float]:
        """Loss and accuracy over all rows, drawn or not."""
        return self.view.run.metrics.at(self.epoch)

    @cached_property
    def outputs(self) -> Array:
        """(points, classes) probabilities, or (points, 1) values for a regression."""
        if isinstance(self.snapshot, Sampled):
            return self.snapshot.point_outputs
        return self.snapshot.read_out(self._pass)

    @cached_property
    def predictions(self) -> Array:
        return decide(self.outputs)

    @cached_property
    def wrong(self) -> Array:
        """Which points are misclassified. In a regression, none is."""
        return (self.predictions != self.view.points.y) & (not self.view.data.is_regression)  # type: ignore[no-any-return]

    @property
    def is_undecided(self) -> bool:
        """Whether no class leads at any point."""
        return not self.view.data.is_regression and bool(undecided(self.outputs).all())

    def sums(self, layer: int) -> Array:
        """A hidden layer's (points, units) values before its activation."""
        return self._pass.sums[layer]

    def peak_sums(self, layer: int) -> Array:
        """Each unit's largest sum over the points, far ones apart."""
        return self._peaks[layer]

    def values(self, layer: int) -> Array:
        """A hidden layer's (points, units) values."""
        return self._pass.values[layer]

    def field(self, shape: tuple[int, int], neurons: bool = False, exact: bool = True) -> Field:
        """The snapshot across the plotted plane, on a grid of (rows, columns).

        Sampled values come on their own grids, one for outputs and one for `neurons`. Step neurons
        come on their exact cells, unless `exact` is off.
        """
        key = (shape, neurons and isinstance(self.snapshot, Sampled), exact)
        if key not in self._fields:
            self._fields[key] = sweep(self.snapshot, self.view.plane, shape, neurons, exact)
        return self._fields[key]

    @cached_property
    def ailments(self) -> dict[Neuron, Ailment]:
        """Dead, saturated and duplicate neurons, judged on the training rows."""
        if isinstance(self.snapshot, Sampled):
            return {}
        return diagnosis.ailments(self.snapshot, self.view.training_rows)

    def is_dead(self, neuron: Neuron) -> bool:
        return neuron in self.ailments and self.ailments[neuron].kind == "dead"

    @cached_property
    def _peaks(self) -> list[Array]:
        far = self.view.is_far
        return [(sums[~far] if far.any() else sums).max(axis=0) for sums in self._pass.sums]

    @cached_property
    def _pass(self) -> Pass:
        if isinstance(self.snapshot, Network):
            return self.snapshot.forward(self.view.points.X)
        sums = self.snapshot.by_layer(self.snapshot.point_sums)
        pairs = zip(sums, self.snapshot.activations, strict=True)
        return Pass(sums, [activation(name).value(z) for z, name in pairs])
