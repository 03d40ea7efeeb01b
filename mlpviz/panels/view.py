"""What panels read: the View, which is fixed for a film, and a Frame for each snapshot."""

from __future__ import annotations

import copy
import math
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.caption import PlaceTarget, RowTarget
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.base.number_format import PLAIN, NumberFormat
from mlpviz.base.settings import PictureSettings
from mlpviz.data.dataset import Dataset
from mlpviz.data.points import DrawnPoints
from mlpviz.data.task import Task
from mlpviz.geometry.camera import Camera
from mlpviz.geometry.fields import Field
from mlpviz.geometry.planes import Plane, data_plane, held_columns, plane_named
from mlpviz.network.backprop import Pass
from mlpviz.network.network import Network, check_names, decide
from mlpviz.panels.names import Names
from mlpviz.panels.targets import target_style
from mlpviz.run.diagnosis import NeuronIndex, NeuronStatus, training_rows
from mlpviz.run.layers import faulty_neurons
from mlpviz.run.rows_only import plane_refusal
from mlpviz.run.run import Run
from mlpviz.run.sequence import ONLY_LOGGED, SnapshotSequence
from mlpviz.run.slicing import (
    FAITHFUL,
    Slice,
    agreement,
    choose_slice,
    is_plain,
    matched_columns,
    may_be_plain,
)
from mlpviz.run.snapshot import Snapshot
from mlpviz.style.text import one_line
from mlpviz.style.theme import THEMES, Swatch, Theme

_LONGEST_CLASS_WORD = 12
Value = TypeVar("Value")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class View:
    """Everything that stays the same from frame to frame. A panel's `mount` receives one.

    The Scene makes the view, so you do not need to make one yourself.

    Parameters
    ----------
    sequence
        The snapshots to show, usually a `Run`. It may lack data or snapshots. A panel that needs
        the missing part is refused before it is mounted.
    picture
        The Scene's picture settings.
    like
        Another view of the same data, whose plane this view shares.
    theme
        The colours to use, in place of the theme that `picture` names.

    Attributes
    ----------
    run : Run
        The training run.
    data : Dataset
        The training rows, with any test rows.
    points : DrawnPoints
        The rows that are drawn. For a large dataset, they are a sample.
    places : ndarray
        The position of each of those points on the plane.
    plane : Plane
        The part of input space that the figure shows.
    class_names : list of str
        The name of each class, as the figure writes it.
    theme : Theme
        The colours of the figure.
    swatches : list of Swatch
        The colours and the marker of each class.
    targets : TargetStyle
        The colours, marks and words that differ between a classification and a regression.
    aspect : float
        The width divided by the height of every panel that shows the plane. It is shared, so that
        a line has the same slope in all of them.
    peers : list of View
        The views of all the runs in a comparison, including this one. They share their scales.

    Examples
    --------
    >>> class Scatter:
    ...     def mount(self, slot, view):
    ...         colors = [view.swatches[k].color for k in view.points.y]
    ...         slot.axes("scatter").scatter(*view.places.T, color=colors)
    ...         return lambda frame: None
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> figure = mv.Scene(run, panels=[Scatter()], size=(400, 400)).figure()
    """

    def __init__(
        self,
        sequence: SnapshotSequence,
        picture: PictureSettings,
        like: View | None = None,
        theme: Theme | None = None,
    ) -> None:
        if isinstance(sequence, Run) and sequence.mismatch:
            raise MlpvizError(sequence.mismatch)
        self.sequence = _without(sequence, picture.without) if picture.without else sequence
        self.picture, self.theme = picture, theme or THEMES[picture.theme]
        self.has_data, self.has_network = sequence.has_data, bool(sequence.snapshots)
        self.hidden = self.final.hidden if self.has_network else []
        self.aspect = 1.0
        self.peers = [self]
        self.whole: View | None = None  # The view that has this one among its `parts`.
        self.neuron_order: list[int] = []  # In a build-up, that of the last hidden layer.
        self._like = None if self._fixed_plane else like
        self._cache: dict[Hashable, Any] = {}
        if not sequence.has_task:
            if picture.plane or picture.limits or picture.group_by or picture.neuron_names:
                raise MlpvizError(ONLY_LOGGED)
            self.names = Names([], "", [], [])
            self.class_names: list[str] = []
            self.swatches: list[Swatch] = []
            return
        self.names = Names.of_data(self.data) if self.has_data else Names.of_network(self._network)
        self.class_names = self.names.shown_classes(picture.class_names)
        style = target_style(self.task, len(self.names.features))
        y = self.points.y if self.has_data else np.empty(0)
        form = self.data.target_format if self.has_data else PLAIN
        self.targets = style(
            self.names.label, y, form, self.class_names, self.theme, picture.colors
        )
        self.swatches = self.targets.swatches
        network = self.final.network if self.has_network else None
        check_names(picture.neuron_names or (), self.hidden, network.sizes[-1] if network else 0)
        if self.has_data and (picture.plane or picture.limits):
            self.slice  # noqa: B018  A bad plane is refused now, not when drawing.

    @property
    def data(self) -> Dataset:
        """The training rows, with any test rows."""
        return self.sequence.data

    @property
    def task(self) -> Task:
        """What is predicted."""
        return self.data.task if self.has_data else self.final.task

    @cached_property
    def points(self) -> DrawnPoints:
        """The rows that are drawn: their `X`, `y` and `is_test`."""
        return self.final.points(self.data) if self.has_network else DrawnPoints.drawn(self.data)

    @property
    def final(self) -> Snapshot:
        """The last snapshot."""
        if not self.has_network:
            alone = "Data alone has no network to show. Train first."
            raise MlpvizError(alone if self.has_data else ONLY_LOGGED)
        return self.sequence.snapshots[-1]

    @property
    def shows_training(self) -> bool:
        """Whether its snapshots are those of a run."""
        return isinstance(self.sequence, Run)

    @property
    def run(self) -> Run:
        """The run that is shown. In a build-up, the run whose last network is shown."""
        if isinstance(self.sequence, Run):
            return self.sequence
        if self._like is None:
            raise MlpvizError("This needs a training run. Give a Run, or a network with its data.")
        return self._like.run

    @property
    def _network(self) -> Network:
        return self.sequence.require_weights("A picture without data")[-1]

    @property
    def _fixed_plane(self) -> Plane | None:
        """The only plane on which sampled values are known."""
        return self.final.fixed_plane if self.has_network else None

    def shaped(self, aspect: float) -> View:
        """This view for panels of another shape."""
        view = copy.copy(self)
        view.aspect = aspect
        if self.picture.equal_scale and self.sequence.has_task and not self._may_widen:
            left, right, bottom, top = self.slice.plane.limits
            view.aspect = (right - left) / (top - bottom)
        view.__dict__.pop("plane", None)
        return view

    @property
    def parts(self) -> list[View]:
        """A view of each stretch of snapshots that have the same layers, all on one plane."""

        def cut() -> list[View]:
            parts = [copy.copy(self) for _ in self.sequence.stretches]
            for part, stretch in zip(parts, self.sequence.stretches, strict=True):
                part.sequence = self.sequence.keeping(stretch)
                part.hidden, part.peers, part._cache = part.final.hidden, parts, {}
                part.whole = part._like = self
            return parts

        return [self] if self.sequence.has_one_shape else self.cached("parts", cut)

    def unwidened(self) -> View:
        """This view on a plane that no layout changes, for what is counted or measured on it."""
        view, plane = copy.copy(self), self.slice.plane
        left, right, bottom, top = plane.limits
        view.__dict__["plane"] = plane
        view.aspect = (right - left) / (top - bottom) if self.is_equal else self.aspect
        return view

    def gap_notes(self) -> list[str]:
        """The note on missing values, for a panel that draws rows."""
        count = self.data.filled_rows()
        return [f"Missing values filled in {words.count(count, 'row')}"] if count else []

    def shows(self, part: str) -> bool:
        """Whether a part of the picture, such as "points" or "score", is left in by `hide`."""
        hidden = self.picture.hide or ()
        return part not in hidden and not (part == "mistakes" and "points" in hidden)

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Compute something about the run once, however often the figure is built."""
        if key not in self._cache:
            self._cache[key] = compute()
        value: Value = self._cache[key]
        return value

    def frame(self, position: int) -> Frame:
        return Frame(self, position)

    def sample_positions(self, most: int = 9) -> list[int]:
        """Positions spread over the run, the last included, from which to fix a scale."""
        count = len(self.sequence)
        return sorted(
            {count - 1, *np.linspace(0, count - 1, min(most, count)).astype(int).tolist()}
        )

    def camera_at(self, position: int, start: Camera | None = None) -> Camera:
        """The view of 3-D panels. `start` stands in where the user chose none."""
        start = Camera(*self.picture.camera) if self.picture.camera else start or Camera()
        share = position % len(self.sequence) / max(len(self.sequence) - 1, 1)
        return start.turned((self.picture.orbit or 0) * share)

    def cameras(self, start: Camera | None = None) -> list[Camera]:
        """Views from all along the orbit, from which to fix a scale."""
        first, orbit = self.camera_at(0, start), np.clip(self.picture.orbit or 0, -360, 360)
        return list(map(first.turned, np.linspace(0, orbit, 1 + math.ceil(abs(orbit) / 15))))

    @property
    def slice(self) -> Slice:
        def choose() -> Slice:
            if not self.has_network:
                asked = self.picture.plane
                return Slice(plane_named(self.data, asked) if asked else data_plane(self.data), 1.0)
            if self._like is None:
                return choose_slice(self.sequence, self.points, self.picture.plane)
            plane = self._like.slice.plane
            return Slice(plane, agreement(self.sequence, plane, self.points))

        return self.cached("slice", lambda: self._within_limits(choose()))

    def _within_limits(self, chosen: Slice) -> Slice:
        asked = self.picture.limits
        if asked is None:
            return chosen
        if self.has_network and self.final.rows_only:
            raise plane_refusal("A plane", f"Remove {option('limits')}.")
        if self._fixed_plane:
            known = self._fixed_plane.limits
            if (np.subtract(asked, known) * (-1, 1, -1, 1) > 0).any():
                raise MlpvizError(
                    f"This run holds values sampled within {listing(f'{e:.4g}' for e in known)}. "
                    f"Keep {option('limits')} inside that."
                )
        ends = np.array(asked, dtype=float).reshape(2, 2)
        for pair, bands in zip(ends, chosen.plane.bands, strict=True):
            if bands:  # A band is shown whole.
                pair[:] = np.clip(np.round(pair + np.array([0.01, -0.01])), bands[0], bands[-1])
                pair += (-0.5, 0.5)
        return chosen._replace(plane=replace(chosen.plane, limits=tuple(ends.ravel().tolist())))

    @property
    def outside_count(self) -> int:
        """How many rows, drawn or not, lie beyond the plane's limits."""

        def count() -> int:
            (X, y), (left, right, bottom, top) = self.data.all_rows(), self.slice.plane.limits
            across, up = self.slice.plane.project(X).T
            up = y if X.shape[1] == 1 else up
            is_outside = (across < left) | (across > right) | (up < bottom) | (up > top)
            if self.data.filled_rows():  # Those with no place at all are counted apart.
                gaps = np.concatenate([part.filled_mask() for part in self.data.parts])
                is_outside &= ~gaps[:, self.slice.plane.reader.any(axis=1)].any(axis=1)
            return int(is_outside.sum())

        return self.cached("outside", count)

    @property
    def row_counts(self) -> Array:
        """How many of all the rows each point stands for. A sample has more of a rare class."""

        def count() -> Array:
            points = self.points
            if len(self.class_names) < 2:
                return np.asarray(points.weights * points.total / points.weights.sum())
            rows = np.bincount(np.concatenate([part.y for part in self.data.parts]))
            drawn = np.bincount(points.y, points.weights, len(rows))
            return np.asarray(points.weights * (rows / np.maximum(drawn, 1))[points.y])

        return self.cached("row counts", count)

    @property
    def is_far(self) -> Array:
        """Which points hold an outlier. They are left out when a scale is chosen."""
        return self.cached("far", lambda: self.data.far_rows(self.points.X, self.points.y))

    @property
    def _may_widen(self) -> bool:
        """Wider limits could override the user's, or take in points that are said to be outside."""
        is_free = not self._fixed_plane and not self.picture.limits
        return is_free and not self.outside_count

    @property
    def is_equal(self) -> bool:
        """Whether both axes are to have one scale."""
        return self.data.equal_scale or self.picture.equal_scale

    @cached_property
    def plane(self) -> Plane:
        """The part of input space that the figure shows."""
        plane, is_equal = self.slice.plane, self.is_equal
        if self.shows_weight_vector and self.final.network and not is_equal:
            # The vector meets the boundary at a right angle only in the units that it learns in.
            across, up = self.final.network.input_map.scale
            return plane.widened(self.aspect * across / up) if self._may_widen else plane
        return plane.widened(self.aspect) if is_equal and self._may_widen else plane

    @property
    def shows_weight_vector(self) -> bool:
        if self.sequence.settings.get("optimizer") != "perceptron":
            return False
        network = self.final.network
        if not (network and network.features == 2):
            return False
        return not (
            network.input_map.terms or network.input_map.has_categories or self.picture.plane
        )

    @property
    def plane_is_faithful(self) -> bool:
        """Whether the plane was asked for, or shows what the model does to nearly every point."""
        return bool(self.picture.plane) or self.slice.agreement >= FAITHFUL

    @property
    def is_table(self) -> bool:
        """Whether the default picture shows the rows themselves, and not a plane through them."""
        picture = self.picture
        if picture.group_by or any(
            peer.has_network and peer.final.rows_only for peer in self.peers
        ):
            return True
        if self.data.X.shape[1] <= 2 or self.data.image_shape:
            return False
        points_at_plane = any(
            isinstance(c.target, RowTarget | PlaceTarget) for c in picture.say or ()
        )
        if picture.plane or picture.limits or points_at_plane or "plane" in self.sequence.settings:
            return False
        return not all(peer._has_plain_slice for peer in self.peers)

    @property
    def _has_plain_slice(self) -> bool:
        def judge() -> bool:
            sequence, points = self.sequence, self.points
            return may_be_plain(sequence, points) and is_plain(sequence, self.slice.plane, points)

        return self.cached("plain", judge)

    @cached_property
    def has_numbered_classes(self) -> bool:
        """Bare numbers need the word "class" before them."""
        return all(name.lstrip("-").isdigit() for name in self.class_names)

    def brief_class_names(self, letters: int = 9) -> list[str]:
        """For where there is room for about that many letters."""
        return words.brief_names(self.class_names, letters)

    @cached_property
    def class_order(self) -> list[int]:
        """The classes as a reader expects them listed, with "kind 2" before "kind 10"."""
        names = list(map(str, self.names.classes))
        if names != sorted(names):  # The order was chosen.
            return list(range(len(names)))
        padded = [re.sub(r"(?<![\d.-])\d+", lambda run: run[0].zfill(20), name) for name in names]
        return sorted(range(len(names)), key=padded.__getitem__)

    def class_phrase(self, index: int) -> str:
        """A class's name. A bare number follows a word, as in "class 3" or "quality 3"."""
        if not self.has_numbered_classes:
            return self.class_names[index]
        is_word = self.names.has_named_label and len(self.names.label) <= _LONGEST_CLASS_WORD
        return f"{one_line(self.names.label) if is_word else 'class'} {self.class_names[index]}"

    @property
    def has_grid(self) -> bool:
        """Whether a square grid over all of input space would stay in one piece in a layer."""
        return not (self.plane.description or self.plane.has_bands or self.final.has_steps)

    @property
    def is_curve(self) -> bool:
        return self.targets.is_curve

    @property
    def places(self) -> Array:
        """The (points, 2) array of the positions at which the points are drawn.

        A position is NaN if it depends on a missing value that was filled in. With one feature, the
        height is the target, or the class. Points in one class or category are spread a little at
        random, so that they do not hide each other.
        """
        places = self.plane.project(self.points.X)
        if self.data.X.shape[1] == 1:
            scatter = np.random.default_rng(0).uniform(-0.3, 0.3, len(places))
            places[:, 1] = self.points.y + (0 if self.is_curve else scatter)
        bands = [axis for axis, found in enumerate(self.plane.categories) if found]
        if len(bands) == 1:  # The model is the same all across a band.
            places[:, bands[0]] += np.random.default_rng(1).uniform(-0.3, 0.3, len(places))
        places[self.points.filled_in(self.plane.reader) | ~self.is_on_slice] = np.nan
        return places

    @property
    def held_categories(self) -> list[int]:
        """The columns in which a row must have the slice's category, to be drawn on it."""
        if not self.has_network or self.data.X.shape[1] <= 2:
            return []
        asked = held_columns(self.data, self.picture.plane or ())
        return self.cached(
            "held", lambda: matched_columns(self.sequence, self.slice, self.points, asked)
        )

    @property
    def is_on_slice(self) -> Array:
        """Which points have the categories that the slice holds."""
        held = self.held_categories
        return np.asarray((self.points.X[:, held] == self.slice.plane.origin[held]).all(axis=1))

    @property
    def axis_formats(self) -> tuple[NumberFormat, NumberFormat]:
        """How the numbers on each axis of the plane are written. Its axes are never logarithmic."""
        across, up = (
            self.data.formats[axis.argmax()] if np.count_nonzero(axis) == 1 == axis.max() else PLAIN
            for axis in self.slice.plane.reader.T
        )
        return across, replace(self.data.target_format, is_log=False) if self.is_curve else up

    @property
    def training_rows(self) -> Array:
        return self.cached("training rows", lambda: training_rows(self.data)[0])

    def most_influential(self, layer: int, count: int) -> list[int]:
        """The units that matter most in the last snapshot, in their own order."""
        if count >= self.final.known_widths[layer]:
            return list(range(self.final.known_widths[layer]))
        ranked = np.argsort(-self.cached("influence", self._influence)[layer], kind="stable")
        return sorted(ranked[:count].tolist())

    def _influence(self) -> list[Array]:
        if self.has_data:
            return self.final.influence(self.points.X[~self.is_far])
        # Without rows, a neuron is judged by the sizes of its weights in and out.
        pairs = pairwise(self._network.weights)
        return [np.linalg.norm(into, axis=0) * np.linalg.norm(out, axis=1) for into, out in pairs]

    def given_name(self, neuron: NeuronIndex) -> str:
        """The user's name for a hidden or output neuron, if any."""
        names = self.picture.neuron_names or ()
        index = sum(self.final.hidden[: neuron[0]]) + neuron[1]
        return one_line(names[index]) if index < len(names) else ""

    def is_removed(self, neuron: NeuronIndex) -> bool:
        return f"{neuron[0] + 1}.{neuron[1] + 1}" in (self.picture.without or ())


def fullest(views: Sequence[View]) -> View:
    """The part with the most neurons. It sets the layout for all, so that their panels match."""
    return max((part for view in views for part in view.parts), key=lambda part: sum(part.hidden))


def display_name(feature: str) -> str:
    """A feature's name as typed. Only the stand-ins x1, x2, … get subscripts."""
    return feature.translate(SUBSCRIPTS) if re.fullmatch(r"x\d+", feature) else one_line(feature)


def _without(sequence: SnapshotSequence, neurons: tuple[str, ...]) -> SnapshotSequence:
    if sequence.has_data and not sequence.snapshots:
        raise MlpvizError(f"Data alone has no neurons. Remove {option('without')}.")
    networks = sequence.require_weights(option("without"))
    for neuron in neurons:
        layer, unit = map(int, neuron.split("."))
        networks = [network.without(layer, unit) for network in networks]
    return sequence.with_networks(networks)


class Frame:
    """The model at one moment of a film. A panel's update function receives one.

    Each value is computed when it is first read, and only once. Arrays have one row for each of
    `view.points`. Layers and neurons count from 0.

    Parameters
    ----------
    view
        The view that this frame belongs to.
    position
        The index of the snapshot that the frame shows.

    Attributes
    ----------
    time : float
        The frame's value on the film's clock. In a film of training, it is the epoch.

    Examples
    --------
    >>> class FirstNeuron:
    ...     def mount(self, slot, view):
    ...         dots = slot.axes("first").scatter(*view.places.T, c=view.points.y)
    ...         return lambda frame: dots.set_array(frame.values(0)[:, 0])
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> figure = mv.Scene(run, panels=[FirstNeuron()], size=(400, 400)).figure()
    """

    def __init__(self, view: View, position: int) -> None:
        self.view = view
        self.position = position
        self.time = view.sequence.clock.values[position]
        self._fields: dict[tuple[tuple[int, int], bool, bool], Field] = {}
        self._curves: dict[int, tuple[Array, Array]] = {}

    @property
    def epoch(self) -> float:
        """The epoch at which the run had these weights. In a build-up, its last epoch."""
        return self.time if self.view.shows_training else self.view.run.epochs[-1]

    @cached_property
    def snapshot(self) -> Snapshot:
        """The model in this frame, with or without weights."""
        return (
            self.view.sequence.snapshots[self.position]
            if self.view.has_network
            else self.view.final
        )

    @cached_property
    def network(self) -> Network:
        """The network with this frame's weights.

        A run that holds sampled values has no weights, and raises an `MlpvizError` here.
        """
        return (
            self.snapshot.network or self.view.sequence.require_weights("This panel")[self.position]
        )

    @cached_property
    def arrays(self) -> dict[str, Array]:
        """Each logged array as it was in this frame, by name."""
        return {name: values[self.position] for name, values in self.view.sequence.arrays.items()}

    @cached_property
    def metrics(self) -> dict[str, float]:
        """Each metric's value in this frame, by name. They cover all rows, drawn or not."""
        return self.view.sequence.metrics.at(self.time)

    @cached_property
    def outputs(self) -> Array:
        """The (points, classes) array of probabilities, or (points, 1) values in a regression."""
        return self._evaluated[1]

    @cached_property
    def predictions(self) -> Array:
        """The index of each point's predicted class, or its predicted value in a regression."""
        return decide(self.outputs, self.snapshot.task)

    @cached_property
    def wrong(self) -> Array:
        """For each point, whether it is misclassified. In a regression, no point is."""
        return self.snapshot.task.is_wrong(self.predictions, self.view.points.y)

    @property
    def is_undecided(self) -> bool:
        """Whether no class leads at any point."""
        return self.view.targets.is_undecided(self.outputs)

    def sums(self, layer: int) -> Array:
        """Give a hidden layer's weighted sums, before its activation function.

        Parameters
        ----------
        layer
            The hidden layer, counting from 0.

        Returns
        -------
        ndarray
            An array with a row for each point and a column for each neuron.
        """
        return self._evaluated[0].sums[layer]

    def peak_sums(self, layer: int) -> Array:
        """Each neuron's largest sum over the points that are not outliers."""
        return self._peaks[layer]

    def values(self, layer: int) -> Array:
        """Give a hidden layer's values, after its activation function.

        Parameters
        ----------
        layer
            The hidden layer, counting from 0.

        Returns
        -------
        ndarray
            An array with a row for each point and a column for each neuron.
        """
        return self._evaluated[0].values[layer]

    def field(self, shape: tuple[int, int], neurons: bool = False, exact: bool = True) -> Field:
        """Evaluate the model on a grid that covers the plotted plane.

        Parameters
        ----------
        shape
            The grid's number of rows and columns. A run of sampled values uses the grid on which it
            was recorded, so read the actual shape from the result's `mesh.shape`.
        neurons
            A run of sampled values has one grid for outputs and another for hidden neurons. Give
            True for the second. It makes no difference for a run with weights.
        exact
            Whether the lines of a piecewise-linear network follow its exact pieces. With False,
            they are traced on the grid.

        Returns
        -------
        Field
            The outputs on the grid, and the boundary between the classes.
        """
        key = (shape, neurons and not self.snapshot.network, exact)
        if key not in self._fields:
            self._fields[key] = self.snapshot.field(self.view.plane, shape, neurons, exact)
        return self._fields[key]

    def curves(self, layer: int = -1) -> tuple[Array, Array]:
        """For a single feature: x, and a hidden layer's (places, units) values or the output's."""
        if layer not in self._curves:
            self._curves[layer] = self.snapshot.curves(self.view.plane, layer)
        return self._curves[layer]

    @cached_property
    def statuses(self) -> dict[NeuronIndex, NeuronStatus]:
        """Dead, saturated and duplicate neurons, judged on the training rows."""
        network, view = self.snapshot.network, self.view
        return (
            faulty_neurons(network, view.training_rows, view.sequence.objective) if network else {}
        )

    def is_dead(self, neuron: NeuronIndex) -> bool:
        return neuron in self.statuses and self.statuses[neuron].kind == "dead"

    @cached_property
    def _peaks(self) -> list[Array]:
        far = self.view.is_far
        return [(sums[~far] if far.any() else sums).max(axis=0) for sums in self._evaluated[0].sums]

    @cached_property
    def _evaluated(self) -> tuple[Pass, Array]:
        return self.snapshot.at_points(self.view.points)
