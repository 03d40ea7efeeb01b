"""A run as a figure sees it: all that stays the same from frame to frame."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option, unknown
from mlpviz.base.settings import PictureSettings
from mlpviz.data.outliers import bulk
from mlpviz.data.plane import Plane, padded
from mlpviz.data.points import Points
from mlpviz.look.color import Color, parse
from mlpviz.look.look import one_line
from mlpviz.look.theme import THEMES
from mlpviz.network.network import Network, check_names
from mlpviz.panels.frame import Frame
from mlpviz.run import diagnosis
from mlpviz.run.diagnosis import Neuron
from mlpviz.run.run import Run
from mlpviz.run.sampled import Sampled, kept_widths
from mlpviz.run.slicing import FAITHFUL, Slice, agreement, choose_slice

Value = TypeVar("Value")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class View:
    """`points` are the rows that are drawn, and `swatches` holds each class's colours and marker.

    `aspect` is the shape of every panel that shows the plane, so that a line has one slope in all.
    `like` is another view of the same data, whose plane this one shares. A scene of weights alone
    or data alone fills in the other half with a stand-in that is never drawn.
    """

    def __init__(
        self,
        run: Run,
        picture: PictureSettings,
        like: View | None = None,
        has_data: bool = True,
        has_network: bool = True,
    ) -> None:
        self.picture, self.has_data, self.has_network = picture, has_data, has_network
        self.run = _without(run, picture.without) if picture.without else run
        self.data, self.final = run.data, self.run.networks[-1]
        sampled = self.final if isinstance(self.final, Sampled) else None
        self.points = sampled.sites.points if sampled else Points.drawn(self.data)
        self.theme = THEMES[picture.theme]
        self.swatches = self.theme.swatches(len(self.data.classes), picture.colors)
        self.class_names = _class_names(self.data.class_names, picture.class_names)
        self.aspect = 1.0
        self._like = None if sampled else like
        self._remembered: dict[Hashable, Any] = {}
        outputs = self.final.sizes[-1] if isinstance(self.final, Network) else 0
        check_names(picture.neuron_names or (), self.final.hidden, outputs)
        if picture.plane or picture.limits:
            self.slice  # noqa: B018  A plane that cannot be had is refused now, not when drawing.

    def shaped(self, aspect: float) -> View:
        """This view for panels of another shape."""
        view = copy.copy(self)
        view.aspect = aspect
        if self.picture.equal_scale and not self._may_widen:
            left, right, bottom, top = self.slice.plane.limits
            view.aspect = (right - left) / (top - bottom)
        view.__dict__.pop("plane", None)
        return view

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Compute something about the run once, however often the figure is built."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        value: Value = self._remembered[key]
        return value

    def frame(self, position: int) -> Frame:
        return Frame(self, position)

    def survey(self, most: int = 9) -> list[int]:
        """Positions spread over the run, the last included, from which to fix a scale."""
        count = len(self.run)
        return sorted(
            {count - 1, *np.linspace(0, count - 1, min(most, count)).astype(int).tolist()}
        )

    @property
    def slice(self) -> Slice:
        def choose() -> Slice:
            if not self.has_network and self.data.X.shape[1] > 2:
                return choose_slice(self.run, self.points, self.picture.plane or ("lda",))
            if self._like is None:
                return choose_slice(self.run, self.points, self.picture.plane)
            plane = self._like.slice.plane
            return Slice(plane, agreement(self.final, plane, self.points))

        return self.remember("slice", lambda: self._within_limits(choose()))

    def _within_limits(self, chosen: Slice) -> Slice:
        asked = self.picture.limits
        if asked is None:
            return chosen
        if isinstance(self.final, Sampled):
            known = self.final.sites.plane.limits
            if (np.subtract(asked, known) * (-1, 1, -1, 1) > 0).any():
                raise MlpvizError(
                    f"This run holds values sampled within {listing(f'{e:.4g}' for e in known)}. "
                    f"Keep {option('limits')} inside that."
                )
        return chosen._replace(plane=replace(chosen.plane, limits=asked))

    @property
    def outside_count(self) -> int:
        """How many rows, drawn or not, lie beyond the plane's limits."""

        def count() -> int:
            (X, y), (left, right, bottom, top) = self.data.all_rows(), self.slice.plane.limits
            across, up = self.slice.plane.project(X).T
            up = y if X.shape[1] == 1 else up
            return int(((across < left) | (across > right) | (up < bottom) | (up > top)).sum())

        return self.remember("outside", count)

    @property
    def is_far(self) -> Array:
        """Which points hold a far value. They are left out when a scale is fixed."""
        return self.remember("far", lambda: self.data.far_rows(self.points.X, self.points.y))

    @property
    def _may_widen(self) -> bool:
        """Wider limits could override the user's, or take in points that are said to be outside."""
        is_free = isinstance(self.final, Network) and not self.picture.limits
        return is_free and not self.outside_count

    @cached_property
    def plane(self) -> Plane:
        plane = self.slice.plane
        is_equal = self.data.equal_scale or self.picture.equal_scale
        return plane.widened(self.aspect) if is_equal and self._may_widen else plane

    @property
    def plane_is_telling(self) -> bool:
        """Whether the plane was asked for, or shows what the model does to nearly every point."""
        return bool(self.picture.plane) or self.slice.agreement >= FAITHFUL

    @cached_property
    def has_numbered_classes(self) -> bool:
        """Bare numbers need the word "class" before them."""
        return all(name.lstrip("-").isdigit() for name in self.class_names)

    @property
    def is_curve(self) -> bool:
        return self.data.is_regression and self.data.X.shape[1] == 1

    @property
    def places(self) -> Array:
        """Where each point is drawn. One feature leaves the height to the target, or its class."""
        places = self.plane.project(self.points.X)
        if self.data.X.shape[1] == 1:
            scatter = np.random.default_rng(0).uniform(-0.3, 0.3, len(places))
            places[:, 1] = self.points.y + (0 if self.data.is_regression else scatter)
        return places

    @cached_property
    def target_range(self) -> tuple[float, float]:
        usual = bulk(self.points.y) if self.data.is_regression else self.points.y
        low, high = float(usual.min()), float(usual.max())
        return (low, high) if low < high else padded(usual)

    @property
    def scale_colors(self) -> tuple[Color, ...]:
        """The colours from a low target to a high one."""
        colors = self.picture.colors or ()
        return tuple(map(parse, colors)) if len(colors) > 1 else self.theme.scale

    @property
    def training_rows(self) -> Array:
        return self.remember("training rows", lambda: diagnosis.training_rows(self.data)[0])

    @property
    def available(self) -> list[int]:
        """How many neurons of each hidden layer can be drawn."""
        hidden = self.final.hidden
        return kept_widths(hidden) if isinstance(self.final, Sampled) else hidden

    def most_influential(self, layer: int, count: int) -> list[int]:
        """The units that matter most in the last snapshot, in their own order."""
        if count >= self.available[layer]:
            return list(range(self.available[layer]))

        def measure() -> list[Array]:
            if isinstance(self.final, Network):
                return diagnosis.influence(self.final, self.points.X[~self.is_far])
            return [sums.std(axis=0) for sums in self.final.by_layer(self.final.point_sums)]

        ranked = np.argsort(-self.remember("influence", measure)[layer], kind="stable")
        return sorted(ranked[:count].tolist())

    def given_name(self, neuron: Neuron) -> str:
        """The user's name for a hidden or output neuron, if any."""
        names = self.picture.neuron_names or ()
        index = sum(self.final.hidden[: neuron[0]]) + neuron[1]
        return one_line(names[index]) if index < len(names) else ""

    def is_removed(self, neuron: Neuron) -> bool:
        return f"{neuron[0] + 1}.{neuron[1] + 1}" in (self.picture.without or ())


def display_name(feature: str) -> str:
    """A feature's name as typed. Only the stand-ins x1, x2, … get subscripts."""
    return feature.translate(SUBSCRIPTS) if re.fullmatch(r"x\d+", feature) else one_line(feature)


def _without(run: Run, neurons: tuple[str, ...]) -> Run:
    networks = run.weighted(option("without"))
    for neuron in neurons:
        layer, unit = map(int, neuron.split("."))
        networks = [network.without(layer, unit) for network in networks]
    return Run(run.data, run.epochs, networks, None, run.settings, run.stopped)


def _class_names(labels: list[str], asked: tuple[str, ...] | dict[str, str] | None) -> list[str]:
    if isinstance(asked, dict):
        for label in asked.keys() - labels:
            raise unknown("class", label, labels)
        asked = tuple(asked.get(label, label) for label in labels)
    if asked and len(asked) != len(labels):
        raise MlpvizError(
            f"{option('class_names')} gives {len(asked)} names for {len(labels)} classes "
            f"({listing(labels)}). Give one for each, in that order."
        )
    return [one_line(name) for name in asked or labels]
