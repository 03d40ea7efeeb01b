"""A model at one moment: its weights, or else the values that it gave on the plotted plane.

The rest of the package asks both kinds the same questions. What only weights can answer goes
through `snapshot.network`.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.dataset import Dataset
from mlpviz.data.photo import Photo
from mlpviz.data.points import DrawnPoints, thin
from mlpviz.data.task import Task
from mlpviz.geometry.fields import Field, FieldValues, evaluate_on_plane, grid_of, rough_values
from mlpviz.geometry.planes import Plane, data_plane, plane_named
from mlpviz.network.activations import activation
from mlpviz.network.backprop import Pass
from mlpviz.network.network import Network, as_rows, decide
from mlpviz.run.diagnosis import influence
from mlpviz.run.importance import COMPARED_ROWS, importance, mean_changes, shuffled_outputs
from mlpviz.run.metrics import measure
from mlpviz.run.painting import (
    PaintedPhoto,
    Units,
    in_half_precision,
    map_counts,
    paint,
    painted,
    smoothest_units,
)
from mlpviz.run.rows_only import plane_refusal

# Takes points in the user's units, and whether the hidden layers are wanted. Gives (rows, classes)
# probabilities or (rows, 1) values, and each hidden layer's (rows, units) sums.
Probe = Callable[[Array, bool], tuple[Array, Sequence[Array]]]

OUTPUT_GRID = (128, 160)
NEURON_GRID = (48, 64)
KEPT_NEURONS = 64
_SHUFFLED_ROWS, _FEWEST_SHUFFLED = 5_000, 30  # Over all the columns, and for each one.
_BLOCK_ROWS = 4_096
CURVE_PLACES = 600


class Snapshot(ABC):
    """One recorded state of a model. Layers and units count from 0."""

    network: Network | None = None
    fixed_plane: Plane | None = None  # If it is known on one plane only.
    rows_only = False  # If the model takes whole numbers, and so has no answers on a plane.
    hidden: list[int]  # The widths of the hidden layers.
    activations: tuple[str, ...]  # At least those of the hidden layers.
    features: int
    task: Task
    stored_values: int  # Its size, in values of 8 bytes.

    @property
    def has_steps(self) -> bool:
        return "step" in self.activations

    @property
    def known_widths(self) -> list[int]:
        """How many neurons of each hidden layer can be drawn."""
        return self.hidden

    @abstractmethod
    def outputs(self, X: Any) -> Array:
        """(rows, classes) probabilities, or (rows, 1) values for a regression."""

    def predict(self, X: Any) -> Array:
        return decide(self.outputs(X), self.task)

    @abstractmethod
    def points(self, data: Dataset) -> DrawnPoints:
        """The rows that a figure shows."""

    @abstractmethod
    def known_rows(self, data: Dataset, test: bool, most: int) -> tuple[Array, Array]:
        """X and y of up to `most` training or test rows for which it has outputs."""

    @abstractmethod
    def at_points(self, points: DrawnPoints) -> tuple[Pass, Array]:
        """The hidden layers' sums and values at its own points, and the outputs there."""

    def rough_values(self, points: DrawnPoints, layer: int) -> Array:
        """A hidden layer's values at its own points, exact enough to place them on a panel."""
        return self.at_points(points)[0].values[layer]

    @abstractmethod
    def outputs_at(self, plane: Plane, places: Array) -> Array:
        """The outputs at places on a plane."""

    @abstractmethod
    def field(self, plane: Plane, shape: tuple[int, int], neurons: bool, exact: bool) -> Field:
        """Its outputs across a plane or, with `neurons`, at least its hidden sums."""

    @abstractmethod
    def curves(self, plane: Plane, layer: int) -> tuple[Array, Array]:
        """For a single feature: x, and a layer's (places, units) values. -1 is the output."""

    @abstractmethod
    def probe_outputs(self, probes: Array) -> Array:
        """Outputs at these rows or at places of its own, to compare with another snapshot's."""

    @abstractmethod
    def influence(self, X: Array) -> list[Array]:
        """For each hidden layer, a measure of how much each neuron matters."""

    @abstractmethod
    def sampled(self, sites: SampleSites) -> SampledSnapshot:
        """The same model as sampled values."""

    def mapped_units(self, photo: Photo) -> Units:
        """The neurons to map in a film of a photo that ends with this snapshot."""
        return tuple(tuple(range(width)) for width in self.known_widths)

    def painting(self, photo: Photo, units: Units) -> PaintedPhoto:
        """Its picture of a photo, with maps of these neurons."""
        return painted(self.pixel_outputs(photo, ()).reshape(photo.height, photo.width, 3), (), [])

    def pixel_outputs(self, photo: Photo, units: Units) -> Array:
        """Its (pixels, 3) outputs. The same pass serves a later `painting` of these neurons."""
        return in_blocks(self.outputs, photo.positions().reshape(-1, 2))

    def importance(
        self, points: DrawnPoints, columns: Sequence[int], weights: Array | None = None
    ) -> Array | None:
        """How far the outputs move when each of these columns is shuffled, if that is known."""
        return importance(self.outputs, points.X, columns, weights)

    def measure(self, data: Dataset, loss: str | None, units: Units = ()) -> dict[str, float]:
        """`units` are the neurons that a film of a photo will map."""
        if photo := data.photo:
            outputs = self.pixel_outputs(photo, units).astype(np.float64)
            return measure((outputs[photo.pixel_numbers(p.X)] for p in data.parts), data, loss)
        last = self.network.activations[-1] if self.network else ""
        return measure((self.outputs(part.X) for part in data.parts), data, loss, last)


class WeightSnapshot(Snapshot):
    """A snapshot that holds the weights, and so can answer anywhere."""

    network: Network

    def __init__(self, network: Network) -> None:
        self.network, self.hidden, self.activations = network, network.hidden, network.activations
        self.features, self.task = network.features, network.task
        self.stored_values = network.parameter_count
        self._paintings: dict[Photo, PaintedPhoto] = {}

    def outputs(self, X: Any) -> Array:
        return self.network.outputs(X)

    def points(self, data: Dataset) -> DrawnPoints:
        return DrawnPoints.drawn(data)

    def known_rows(self, data: Dataset, test: bool, most: int) -> tuple[Array, Array]:
        part = data.parts[test]
        rows = thin(part.groups(), most) if len(part) > most else slice(None)
        return part.X[rows], part.y[rows]

    def at_points(self, points: DrawnPoints) -> tuple[Pass, Array]:
        result = self.network.forward(points.X)
        return result, self.network.read_out(result)

    def rough_values(self, points: DrawnPoints, layer: int) -> Array:
        return rough_values(self.network, points.X, layer)

    def outputs_at(self, plane: Plane, places: Array) -> Array:
        return self.network.outputs(plane.lift(places))

    def field(self, plane: Plane, shape: tuple[int, int], neurons: bool, exact: bool) -> Field:
        return evaluate_on_plane(self.network, plane, shape, exact)

    def curves(self, plane: Plane, layer: int) -> tuple[Array, Array]:
        x = np.linspace(*plane.limits[:2], CURVE_PLACES)
        return x, self.network.forward(plane.lift(np.column_stack([x, x]))).values[layer]

    def probe_outputs(self, probes: Array) -> Array:
        return self.network.outputs(probes)

    def influence(self, X: Array) -> list[Array]:
        return influence(self.network, X)

    def mapped_units(self, photo: Photo) -> Units:
        return smoothest_units(self.network, photo)

    def painting(self, photo: Photo, units: Units) -> PaintedPhoto:
        if photo not in self._paintings or self._paintings[photo].units != units:
            self.pixel_outputs(photo, units)
        return self._paintings[photo]

    def pixel_outputs(self, photo: Photo, units: Units) -> Array:
        outputs, self._paintings[photo] = paint(self.network, photo, units)
        return outputs

    def sampled(self, sites: SampleSites) -> SampledSnapshot:
        def probe(X: Array, with_hidden: bool) -> tuple[Array, list[Array]]:
            return self.outputs(X), self.network.forward(X).sums[:-1] if with_hidden else []

        return SampledSnapshot.capture(probe, sites, self.activations[:-1])


@dataclass(frozen=True, eq=False)
class SampleSites:
    """The plane and the points at which every snapshot of a run is sampled, and the run's task."""

    plane: Plane
    points: DrawnPoints
    task: Task
    shuffled_rows: int = 0  # How many of the points are also sampled with each column shuffled.
    rows_only: bool = False  # If so, nothing is sampled on the plane.
    photo: Photo | None = None  # If there is one, the grids are its pixels, with the top row first.

    @classmethod
    def of(cls, data: Dataset, plane: tuple[str, ...] | None = None) -> SampleSites:
        chosen = plane_named(data, plane) if plane else data_plane(data)
        features = data.X.shape[1]
        shuffled = min(_SHUFFLED_ROWS // features, COMPARED_ROWS)
        is_table = features > 2 and not data.image_shape and shuffled >= _FEWEST_SHUFFLED
        shuffled = shuffled if is_table else 0
        return cls(chosen, DrawnPoints.drawn(data), data.task, shuffled, photo=data.photo)

    @property
    def grids(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """The shapes of the grid of outputs and of the grid of neurons."""
        if self.photo:
            return (self.photo.height, self.photo.width), self.photo.map_shape
        return ((0, 0), (0, 0)) if self.rows_only else (OUTPUT_GRID, NEURON_GRID)

    def grid_places(self) -> tuple[Array, Array]:
        """The places of those two grids on the plane, as (rows × columns, 2)."""
        if not self.photo:
            return self.plane.grid(OUTPUT_GRID), self.plane.grid(NEURON_GRID)
        pixels, stride = self.photo.positions(), self.photo.map_stride
        fine, coarse = (
            self.plane.project(at.reshape(-1, 2)) for at in (pixels, pixels[::stride, ::stride])
        )
        return fine, coarse

    def kept_widths(self, hidden: Sequence[int]) -> list[int]:
        """How many of each hidden layer's first neurons are sampled."""
        if self.photo:
            return map_counts(hidden)
        return [min(width, max(KEPT_NEURONS // len(hidden), 1)) for width in hidden]

    @cached_property
    def row_numbers(self) -> dict[bytes, int]:
        """A row with a gap is found by its filled values too, unless another row has those."""
        forms = self.points.X, self.points.with_gaps
        return {row.tobytes(): number for rows in forms for number, row in enumerate(rows)}


@dataclass(eq=False)
class SampledSnapshot(Snapshot):
    """A snapshot without weights: what a model gave on one plane, and at the drawn points.

    `hidden` has the layers' true widths; the arrays keep only their first few neurons.
    """

    sites: SampleSites
    hidden: list[int]
    activations: tuple[str, ...]  # One for each hidden layer; "linear" where it is not known.
    grid_outputs: Array  # (rows, columns, outputs)
    point_outputs: Array  # (points, outputs)
    grid_sums: Array  # (rows, columns, kept neurons), layer after layer
    point_sums: Array  # (points, kept neurons)
    shuffled_outputs: Array  # (features, the sites' shuffled rows, outputs)

    def __post_init__(self) -> None:
        self.fixed_plane, self.features = self.sites.plane, len(self.sites.plane.origin)
        self.task, self.rows_only = self.sites.task, self.sites.rows_only
        arrays = (self.grid_outputs, self.point_outputs, self.grid_sums, self.point_sums)
        self.stored_values = sum(own.nbytes for own in (*arrays, self.shuffled_outputs)) // 8

    @classmethod
    def capture(
        cls,
        probe: Probe,
        sites: SampleSites,
        activations: Sequence[str] = (),
        rows: Array | None = None,
    ) -> SampledSnapshot:
        """`rows` stand in for the sites' points, where the model takes those with their gaps."""
        plane, rows = sites.plane, sites.points.X if rows is None else rows
        point_outputs, point_sums = probe(rows, True)
        shuffled = np.empty((rows.shape[1], 0, point_outputs.shape[1]))
        if sites.shuffled_rows:
            columns = range(rows.shape[1])
            shuffled = shuffled_outputs(
                lambda X: probe(X, False)[0], rows, columns, sites.shuffled_rows
            )
        hidden = [sums.shape[1] for sums in point_sums]
        fine, coarse = sites.grids
        grid_outputs = point_outputs[:0]
        grid_sums: Sequence[Array] = [sums[:0] for sums in point_sums]
        if not sites.rows_only:
            for_outputs, for_neurons = sites.grid_places()
            grid_outputs = in_blocks(lambda at: probe(plane.lift(at), False)[0], for_outputs)
            grid_sums = probe(plane.lift(for_neurons), True)[1] if hidden else []
        kept = sites.kept_widths(hidden)

        def packed(layers: Sequence[Array], rows: int) -> Array:
            parts = [sums[:, :n] for sums, n in zip(layers, kept, strict=True)]
            return in_half_precision(np.hstack([np.empty((rows, 0), np.float32), *parts]))

        return cls(
            sites,
            hidden,
            tuple(activations) or ("linear",) * len(hidden),
            np.array(grid_outputs, dtype=np.float32).reshape(*fine, point_outputs.shape[1]),
            np.array(point_outputs, dtype=np.float32),
            packed(grid_sums, math.prod(coarse)).reshape(*coarse, sum(kept)),
            packed(point_sums, len(sites.points)),
            np.array(shuffled, dtype=np.float32),
        )

    @property
    def known_widths(self) -> list[int]:
        return self.sites.kept_widths(self.hidden)

    def outputs(self, X: Any) -> Array:
        """The recorded outputs. They exist only for the recorded rows, and are never guessed."""
        numbers = [self.sites.row_numbers.get(row.tobytes()) for row in as_rows(X, self.features)]
        if None in numbers:
            raise MlpvizError(
                "This snapshot holds sampled values, not weights, so it knows only the "
                f"{len(self.sites.points):,} rows that are drawn. Ask your own model for others."
            )
        return np.asarray(self.point_outputs[np.array(numbers, dtype=int)], dtype=np.float64)

    predict_proba = outputs

    def points(self, data: Dataset) -> DrawnPoints:
        return self.sites.points

    def known_rows(self, data: Dataset, test: bool, most: int) -> tuple[Array, Array]:
        points = self.sites.points
        rows = np.flatnonzero(points.is_test == test)[:most]
        return points.with_gaps[rows], points.y[rows]

    def at_points(self, points: DrawnPoints) -> tuple[Pass, Array]:
        sums = self._by_layer(self.point_sums)
        values = [activation(f).value(z) for z, f in zip(sums, self.activations, strict=True)]
        return Pass(sums, values), self.point_outputs

    def outputs_at(self, plane: Plane, places: Array) -> Array:
        self._require_grids()
        across, up = self.sites.plane.axes(OUTPUT_GRID)
        rows = np.abs(places[:, 1:] - up).argmin(axis=1)
        return np.asarray(self.grid_outputs[rows, np.abs(places[:, :1] - across).argmin(axis=1)])

    def field(self, plane: Plane, shape: tuple[int, int], neurons: bool, exact: bool) -> Field:
        """On the recorded grids, of which there is one for outputs and one for neurons."""
        self._require_grids()
        if neurons:
            sums = self._by_layer(self.grid_sums.reshape(math.prod(NEURON_GRID), -1))
            values = FieldValues(sums, np.empty((0, 0)), np.empty((0, 0)))
        else:
            outputs = np.asfortranarray(self.grid_outputs.reshape(math.prod(OUTPUT_GRID), -1))
            values = FieldValues([], outputs, np.log(np.maximum(outputs, 1e-30)))
        return Field(self.sites.plane, grid_of(NEURON_GRID if neurons else OUTPUT_GRID), values)

    def curves(self, plane: Plane, layer: int) -> tuple[Array, Array]:
        self._require_grids()
        values = self.grid_outputs[0]
        if layer >= 0:
            sums = self._by_layer(self.grid_sums[0])[layer]
            values = activation(self.activations[layer]).value(sums)
        return np.linspace(*self.sites.plane.limits[:2], len(values)), values

    def probe_outputs(self, probes: Array) -> Array:
        if self.rows_only:
            return self.point_outputs
        return self.grid_outputs[::6, ::6].reshape(-1, self.grid_outputs.shape[-1])

    def influence(self, X: Array) -> list[Array]:
        return [sums.std(axis=0) for sums in self._by_layer(self.point_sums)]

    def painting(self, photo: Photo, units: Units) -> PaintedPhoto:
        """Only the neurons that were recorded have maps."""
        pairs = zip(self._by_layer(self.grid_sums), self.activations, strict=True)
        values = [activation(name).value(sums) for sums, name in pairs]
        return painted(self.grid_outputs, self.mapped_units(photo), values)

    def pixel_outputs(self, photo: Photo, units: Units) -> Array:
        return self.grid_outputs.reshape(-1, 3)

    def importance(
        self, points: DrawnPoints, columns: Sequence[int], weights: Array | None = None
    ) -> Array | None:
        if not self.shuffled_outputs.size:
            return None
        return mean_changes(self.point_outputs, self.shuffled_outputs[list(columns)], weights)

    def with_outputs(self, change: Callable[[Array], Array]) -> SampledSnapshot:
        """The same samples, with every (rows, outputs) array of outputs changed."""

        def again(outputs: Array) -> Array:
            flat = outputs.reshape(-1, outputs.shape[-1]).astype(np.float64)
            return change(flat).astype(np.float32).reshape(outputs.shape) if len(flat) else outputs

        return replace(
            self,
            grid_outputs=again(self.grid_outputs),
            point_outputs=again(self.point_outputs),
            shuffled_outputs=again(self.shuffled_outputs),
        )

    def sampled(self, sites: SampleSites) -> SampledSnapshot:
        return self

    def _require_grids(self) -> None:
        if self.rows_only:
            raise plane_refusal("This picture")
        if self.sites.photo:
            raise MlpvizError("This run was sampled at a photo's pixels. Draw its painting panel.")

    def _by_layer(self, sums: Array) -> list[Array]:
        ends = np.cumsum(self.known_widths, dtype=int)
        return np.split(sums.astype(np.float32), ends, axis=-1)[:-1]

    def __repr__(self) -> str:
        grid = "" if self.rows_only else " and on a grid"
        return f"<Sampled values at {len(self.sites.points):,} points{grid}>"


def in_blocks(function: Callable[[Array], Array], rows: Array, size: int = _BLOCK_ROWS) -> Array:
    """Ask about a few rows at a time, so that wide data and wide layers fit in memory."""
    return np.concatenate([function(rows[at : at + size]) for at in range(0, len(rows), size)])


def snapshot_for(model: Network | Snapshot, data: Dataset) -> Snapshot:
    """The model as a snapshot whose network, if it has one, names the classes as the data does."""
    if isinstance(model, Network):
        return WeightSnapshot(model.matched_to(data.classes))
    if model.network and model.network.classes != tuple(data.classes):
        return snapshot_for(model.network, data)
    return model
