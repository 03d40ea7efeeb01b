"""The network's output, or one neuron's, as a surface above the data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.relief import Relief, meshed, relief_of
from mlpviz.network.contributions import weighted_sum
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.neuron import check_neuron
from mlpviz.panels.parts.axes import pixel_axes
from mlpviz.panels.parts.dots import Dots, WrongDots
from mlpviz.panels.parts.floor import Floor
from mlpviz.panels.parts.framing import Framing, best_camera, height_samples
from mlpviz.panels.parts.lit_surface import OVER_ALL, LitSurface, SurfaceColors
from mlpviz.panels.parts.neuron_name import write_neuron_name
from mlpviz.panels.parts.space_axes import SpaceAxes, upward_ticks
from mlpviz.panels.view import Frame, View
from mlpviz.style.color import Color
from mlpviz.style.slot import POINTS, Slot, reword

_PIXELS_PER_SQUARE = 10
_MOST_SQUARES = 84
_MOST_UNLIKE = 4  # The ratio of ranges of height past which two surfaces share no scale.
_RISES = (0.42, 0.66)  # The range of heights takes this many sides of the floor, as there is room.
_TICKS_FROM = 15  # The least width and height of a panel with ticks, in text sizes, as is the next.
_TICK_MARGINS = (1.9, 1.5, 1.6, 0.8)  # On the left, the right, the bottom and the top.
_BARE_MARGIN = 3  # In pixels.
_MEASURED_SNAPSHOTS, _MEASURED_SQUARES = 16, 24  # For fixing the scale of heights.
_LEAST_FILL = 0.85  # The share of the panel's width that a surface should take.
_SWARM = 2.8  # Points on the floor are as close as on a plane this many times smaller.


@dataclass(frozen=True)
class Surface(BasePanel):
    """The network's output as a 3-D surface above the data.

    The data needs at least two features. The Scene's `camera` and `orbit` set the view. The name
    of this panel is "surface", and "surface-1-3" stands for `Surface(1, 3)`.

    Parameters
    ----------
    layer
        To show one neuron's value in place of the output, give its hidden layer, counting
        from 1. Give `unit` too.
    unit
        That neuron's number in its layer, counting from 1.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Surface(), mv.panels.Surface(1, 3)])
    """

    layer: int | None = None
    unit: int | None = None

    name, alt = "surface", "the network's output as a surface above the data"
    widest = 1.1
    shows_points = marks_mistakes = has_camera = yields_caption = True

    @classmethod
    def named(cls, name: str) -> Self | None:
        match = re.fullmatch(r"surface(?:-(\d{1,4})-(\d{1,5}))?", name)
        return match and (cls(int(match[1]), int(match[2])) if match[1] else cls())

    def check(self, view: View) -> None:
        if view.data.X.shape[1] == 1:
            raise MlpvizError(
                "A surface needs two features, and this data has one. Use "
                f"{option('panels', ['decision', 'sum'])}."
            )
        if (self.layer, self.unit) != (None, None):
            view.sequence.require_weights("A neuron's surface")
            check_neuron(view, "surface", self.layer or 0, self.unit or 0)

    def uses_plane(self, view: View) -> bool:
        return True

    def caption(self, view: View) -> str:
        if self.layer:
            return "The height is the neuron's value."
        if self._has_targets(view):
            return "The surface is the prediction, and the points are the targets."
        if len(view.class_names) > 2:
            return "The height is the winning score. Two scores tie at a boundary."
        return "The boundary is where the surface crosses zero."

    def notes(self, views: Sequence[View]) -> list[str]:
        hides = self._has_targets(views[0]) and views[0].shows("points")
        return ["The surface hides the points under it"] if hides else []

    def mount(self, slot: Slot, view: View) -> Update:
        view, look = view.unwidened(), slot.look
        ax = self._titled_axes(slot, view)
        is_ticked = min(ax.bbox.size) >= _TICKS_FROM * look.text and view.shows("axes")
        framing, floor = self._framed(ax, slot, view, is_ticked)
        ends = framing.low, framing.high
        names = self._height_names(view)
        axes = SpaceAxes(ax, slot, view, floor, ends, names) if is_ticked else None
        order = POINTS - 0.5 if self._has_targets(view) else OVER_ALL
        surface = LitSurface(ax, slot, view, self._colors(view), not self.layer, order)
        ground = Floor(ax, slot, view, floor, is_filled=not self._has_targets(view))
        points = _points(view, view.points.y if self._has_targets(view) else floor)
        screen = framing.at(-1)
        dots = Dots(ax, slot.look, view, screen(points)[:, :2], rounds=5, crowding=_SWARM)
        mistakes = WrongDots(ax, look, dots)
        if axes:
            axes.place(screen)
        baseline = slot.figure.bbox.height - ax.bbox.y1 + look.text
        count = slot.write(
            ax.bbox.x1, baseline, "", look.small, view.theme.muted, align="right", ax=ax
        )
        is_counted = is_ticked and view.shows("lines")
        side = min(round(min(ax.bbox.size) / _PIXELS_PER_SQUARE), _MOST_SQUARES)

        def update(frame: Frame) -> None:
            relief, screen = self._relief(view, frame.position, side), framing.at(frame.position)
            surface.start(relief, screen)
            ground.show(relief, screen, self._floor_colors(view), with_boundary=not self.layer)
            if view.picture.orbit and axes:
                axes.place(screen)
            if self._has_targets(view):
                places = screen(points)
                places[~surface.seen_points(places, dots.size / 2)] = np.nan
                dots.move(places[:, :2])
            elif view.picture.orbit:
                dots.move(screen(points)[:, :2])
            mistakes.show(frame.wrong)
            surface.finish()
            pieces = len(np.unique(relief.keys)) if relief.is_exact and is_counted else 0
            reword(count, words.count(pieces, "linear piece") if pieces else "")

        return update

    def _titled_axes(self, slot: Slot, view: View) -> Axes:
        """A neuron is named even where it is the only panel."""
        if not (self.layer and self.unit):
            return pixel_axes(slot, self._label, slot.under_title("Output surface").box)
        look, box = slot.look, slot.box
        ax = pixel_axes(slot, self._label, box.inset(top=replace(slot, titled=True).title_height))
        word = f"layer {self.layer}, neuron" if len(view.final.hidden) > 1 else "neuron"
        word = view.given_name((self.layer - 1, self.unit - 1)) or word
        word = look.elided(word, box.width - 2 * look.text, bold=True)
        write_neuron_name(ax, slot, box.left, box.top + look.text, word, self.unit, look.text)
        return ax

    @property
    def _label(self) -> str:
        return f"{self.name}-{self.layer}-{self.unit}" if self.layer else self.name

    def _has_targets(self, view: View) -> bool:
        """Whether the points stand in space, and not on the floor."""
        return view.targets.has_heights and not self.layer

    def _height_names(self, view: View) -> list[str]:
        """From the fullest to the shortest."""
        if self.layer or self._has_targets(view):
            return ["value" if self.layer else view.data.label_name]
        kind = "score" if view.final.network else "probability"
        if len(view.class_names) > 2:
            return [f"winning {kind}"]
        opening = "score for" if view.final.network else "lead of"
        return [f"{opening} {name}" for name in (view.class_phrase(1), view.brief_class_names()[1])]

    def _colors(self, view: View) -> SurfaceColors:
        if self.layer:
            return SurfaceColors(view.theme, (view.theme.negative, view.theme.positive))
        by_class = [swatch.color for swatch in view.swatches]
        return SurfaceColors(view.theme, *view.targets.height_colors(by_class))

    def _floor_colors(self, view: View) -> list[Color]:
        if self.layer:
            return [view.theme.faint] * 2
        return [swatch.tint for swatch in view.swatches]

    def _relief(self, view: View, position: int, side: int) -> Relief:
        snapshot = view.sequence.snapshots[position]
        if network := snapshot.network:
            if self.layer and self.unit:
                network = weighted_sum(network, self.layer - 1, [self.unit - 1], np.ones(1))
            return relief_of(network, view.plane, side)
        shape = (side + 1, side + 1)
        return meshed(snapshot.outputs_at(view.plane, view.plane.grid(shape)), shape, view.plane)

    def _samples(self, view: View, snapshots: int) -> Array:
        """Points that bound the surfaces of that many snapshots, up to the last."""

        def find() -> Array:
            plain, positions = view.unwidened(), view.sample_positions(snapshots)[-snapshots:]
            found = [
                height_samples(self._relief(plain, position, _MEASURED_SQUARES))
                for position in positions
            ]
            # A passing spike may leave the picture, or it would flatten every other frame.
            usual = max(_span(found[0]), _span(found[-1]))
            found = [own for own in found if _span(own) <= _MOST_UNLIKE * usual]
            if self._has_targets(view):
                targets = _points(plain, np.clip(view.points.y, *view.targets.range))
                found.append(targets[~np.isnan(targets).any(axis=1)])
            return np.concatenate(found)

        return view.cached((self, snapshots), find)

    def _framed(self, ax: Axes, slot: Slot, view: View, is_ticked: bool) -> tuple[Framing, float]:
        """As tall as suits the panel. Runs share one scale, unless one has blown up."""
        sound = [
            peer for peer in view.peers if not (peer.shows_training and peer.run.is_stuck)
        ] or view.peers
        most = _MOST_UNLIKE * max(_span(self._samples(peer, _MEASURED_SNAPSHOTS)) for peer in sound)
        peers = [
            peer for peer in view.peers if _span(self._samples(peer, _MEASURED_SNAPSHOTS)) <= most
        ]
        peers = peers if _span(self._samples(view, _MEASURED_SNAPSHOTS)) <= most else [view]
        samples = np.concatenate([self._samples(peer, _MEASURED_SNAPSHOTS) for peer in peers])
        finals = np.concatenate([self._samples(peer, 1) for peer in peers])
        look = slot.look
        numbers = upward_ticks(samples[:, 2].min(), samples[:, 2].max()).widest(look)
        left = right = below = above = float(_BARE_MARGIN)
        if is_ticked:
            left, right, below, above = (margin * look.text for margin in _TICK_MARGINS)
            left += numbers
        size = np.maximum(np.array(ax.bbox.size) - (left + right, below + above), 1)
        for rise in np.linspace(_RISES[1], _RISES[0], 7):
            framing = Framing(view, samples, rise, best_camera(view))
            floor = framing.low if self._has_targets(view) else framing.floor_below(finals)
            if framing.aspect([floor]) >= _LEAST_FILL * size[0] / size[1]:
                break
        framing.fit(left, below, size, [floor])
        return framing, floor


def _points(view: View, heights: Array | float) -> Array:
    """Rows of (u, v, height), with NaN for a point that has no place on the plane."""
    places = (view.places - view.plane.limits[::2]) / np.diff(view.plane.limits)[::2]
    places[((places < 0) | (places > 1)).any(axis=1)] = np.nan
    return np.column_stack([places, np.broadcast_to(heights, len(places))])


def _span(samples: Array) -> float:
    return float(np.ptp(samples[:, 2]))
