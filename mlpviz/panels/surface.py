"""The network's output, or one neuron's, as a surface above the data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.contours import Area
from mlpviz.geometry.relief import Relief, meshed, relief_of
from mlpviz.network.contributions import weighted_sum
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.neuron import check_neuron
from mlpviz.panels.parts.axes import boundary_line, empty_line, pixel_axes
from mlpviz.panels.parts.dots import Dots, Rings
from mlpviz.panels.parts.framing import Framing, ScreenMap, best_camera, height_samples
from mlpviz.panels.parts.lit_surface import OVER_ALL, LitSurface, SurfaceColors
from mlpviz.panels.parts.shading import Fill
from mlpviz.panels.parts.space_axes import SpaceAxes, upward_ticks
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.slot import POINTS, UNDERLINE, Slot, reword

_PIXELS_PER_SQUARE = 10
_MOST_SQUARES = 84
_MOST_FLOOR_PIECES = 1_000  # More creases would wash out the floor's colours.
_RISES = (0.42, 0.66)  # The range of heights takes this many sides of the floor, as there is room.


@dataclass(frozen=True)
class Surface(BasePanel):
    """The output as a lit surface. With `layer` and `unit`, from 1, it is that neuron's value."""

    layer: int | None = None
    unit: int | None = None

    name, alt = "surface", "the network's output as a surface above the data"
    widest = 1.1
    shows_points = rings_wrong = has_camera = yields_caption = True

    @classmethod
    def named(cls, name: str) -> Self | None:
        match = re.fullmatch(r"surface(?:-(\d{1,4})-(\d{1,5}))?", name)
        return match and (cls(int(match[1]), int(match[2])) if match[1] else cls())

    def check(self, view: View) -> None:
        if view.data.X.shape[1] == 1:
            raise MlpvizError(
                "A surface needs two features, and over one it is a curve. Use "
                f"{option('panels', ['decision', 'sum'])}."
            )
        if (self.layer, self.unit) != (None, None):
            view.run.require_weights("A neuron's surface")
            check_neuron(view, "surface", self.layer or 0, self.unit or 0)

    def uses_plane(self, view: View) -> bool:
        return True

    def caption(self, view: View) -> str:
        if self.layer:
            return f"The height is the value of neuron {self.layer}.{self.unit}."
        if view.data.is_regression:
            return "The surface is the prediction, and the points are the targets."
        if len(view.class_names) > 2:
            return "The height is the winning class's score. Boundaries are where two scores tie."
        return "The boundary is where the surface crosses zero."

    def notes(self, views: Sequence[View]) -> list[str]:
        return ["The surface hides the points under it."] * self._has_targets(views[0])

    def mount(self, slot: Slot, view: View) -> Update:
        view, look = view.unwidened(), slot.look
        title = f"Neuron {self.layer}.{self.unit}" if self.layer else "Output surface"
        ax = pixel_axes(slot, self._label, slot.under_title(title).box)
        is_ticked = min(ax.bbox.size) >= 15 * look.text
        framing, floor = self._framed(ax, slot, view, is_ticked)
        ends = framing.low, framing.high
        axes = (
            SpaceAxes(ax, slot, view, floor, ends, self._height_name(view)) if is_ticked else None
        )
        order = POINTS - 0.5 if self._has_targets(view) else OVER_ALL
        surface = LitSurface(ax, slot, view, self._colors(view), not self.layer, order)
        ground = _Floor(ax, slot, view, floor, is_filled=not self._has_targets(view))
        on_plane = (view.places - view.plane.limits[::2]) / np.diff(view.plane.limits)[::2]
        on_plane[((on_plane < 0) | (on_plane > 1)).any(axis=1)] = np.nan
        heights = view.points.y if self._has_targets(view) else np.full(len(on_plane), floor)
        points = np.column_stack([on_plane, heights])
        screen = framing.at(-1)
        dots = Dots(ax, slot, view, screen(points)[:, :2], rounds=5, crowding=2.8)
        rings = Rings(ax, look, dots)
        if axes:
            axes.place(screen)
        count = slot.write(
            ax.bbox.x1,
            slot.figure.bbox.height - ax.bbox.y1 + look.text,
            align="right",
            ax=ax,
            color=view.theme.muted,
        )
        side = min(round(min(ax.bbox.size) / _PIXELS_PER_SQUARE), _MOST_SQUARES)

        def update(frame: Frame) -> None:
            relief, screen = self._relief(view, frame.position, side), framing.at(frame.position)
            surface.show(relief, screen)
            ground.show(relief, screen, self._floor_colors(view), with_boundary=not self.layer)
            if view.picture.orbit and axes:
                axes.place(screen)
            if self._has_targets(view):
                places = screen(points)
                places[~surface.seen_points(places, dots.size / 2)] = np.nan
                dots.move(places[:, :2])
            elif view.picture.orbit:
                dots.move(screen(points)[:, :2])
            rings.show(frame.wrong)
            pieces = len(np.unique(relief.keys)) if relief.is_exact and is_ticked else 0
            reword(count, words.count(pieces, "flat piece") if pieces else "")

        return update

    @property
    def _label(self) -> str:
        return f"{self.name}-{self.layer}-{self.unit}" if self.layer else self.name

    def _has_targets(self, view: View) -> bool:
        """Whether the points stand in space, and not on the floor."""
        return view.data.is_regression and not self.layer

    def _height_name(self, view: View) -> str:
        if self.layer or view.data.is_regression:
            return "value" if self.layer else view.data.label_name
        kind = "score" if view.final.network else "probability"
        if len(view.class_names) > 2:
            return f"winning {kind}"
        return f"{'score for' if view.final.network else 'lead of'} {view.class_phrase(1)}"

    def _colors(self, view: View) -> SurfaceColors:
        if self._has_targets(view):
            return SurfaceColors(view.theme, view.scale_colors, view.target_range)
        if self.layer:
            return SurfaceColors(view.theme, [view.theme.negative, view.theme.positive])
        return SurfaceColors(view.theme, [swatch.color for swatch in view.swatches])

    def _floor_colors(self, view: View) -> list[Color]:
        if self.layer:
            return [color.mix(view.theme.background, view.theme.neutral, 0.4)] * 2
        return [swatch.tint for swatch in view.swatches]

    def _relief(self, view: View, position: int, side: int) -> Relief:
        snapshot = view.run.snapshots[position]
        if network := snapshot.network:
            if self.layer and self.unit:
                network = weighted_sum(network, self.layer - 1, [self.unit - 1], np.ones(1))
            return relief_of(network, view.plane, side)
        shape = (side + 1, side + 1)
        return meshed(snapshot.outputs_at(view.plane, view.plane.grid(shape)), shape, view.plane)

    def _samples(self, view: View, positions: Sequence[int]) -> Array:
        plain = view.unwidened()
        found = [height_samples(self._relief(plain, position, 24)) for position in positions]
        if self._has_targets(view):
            found.append(np.array([(0.5, 0.5, end) for end in view.target_range]))
        return np.concatenate(found)

    def _framed(self, ax: Axes, slot: Slot, view: View, is_ticked: bool) -> tuple[Framing, float]:
        """The runs of a comparison share one scale. It is as tall as suits the panel."""
        samples, finals = (
            np.concatenate(
                [
                    peer.cached(
                        (self, most),
                        partial(self._samples, peer, peer.sample_positions(most)[-most:]),
                    )
                    for peer in view.peers
                ]
            )
            for most in (16, 1)
        )
        look = slot.look
        numbers = upward_ticks(samples[:, 2].min(), samples[:, 2].max()).widest(look)
        left, right, below, above = (
            (numbers + 1.9 * look.text, 1.5 * look.text, 1.6 * look.text, 0.8 * look.text)
            if is_ticked
            else (3, 3, 3, 3)
        )
        size = np.maximum(np.array(ax.bbox.size) - (left + right, below + above), 1)
        for rise in np.linspace(_RISES[1], _RISES[0], 7):
            framing = Framing(view, samples, rise, best_camera(view))
            floor = framing.low if self._has_targets(view) else framing.floor_below(finals)
            if framing.aspect([floor]) >= 0.85 * size[0] / size[1]:
                break
        framing.fit(left, below, size, [floor])
        return framing, floor


class _Floor:
    """The plane below a surface: each class's region, the boundary, and the creases above it."""

    def __init__(self, ax: Axes, slot: Slot, view: View, height: float, is_filled: bool) -> None:
        theme, unit = view.theme, slot.look.unit
        self._height = height
        self._fills = [Fill(ax) for _ in range(max(len(view.swatches), 2))] if is_filled else []
        self._creases = empty_line(ax, theme.background, max(1.4 * unit, 0.6), UNDERLINE)
        self._creases.set_solid_capstyle("butt")
        self._border = empty_line(ax, theme.rule, max(unit, 0.8), UNDERLINE, label="floor")
        self._boundary = boundary_line(ax, slot)
        self._boundary.set(label="floor boundary", linewidth=0.7 * self._boundary.get_linewidth())

    def show(
        self, relief: Relief, screen: ScreenMap, colors: Sequence[Color], with_boundary: bool
    ) -> None:
        def flat(line: Array) -> Array:
            return screen.level(line[:, :2], self._height)[:, :2]

        self._border.set_data(flat(relief.border()).T)
        if not self._fills:
            return
        for index, (fill, shade) in enumerate(zip(self._fills, colors, strict=False)):
            vertices, codes = relief.cells.area(np.where(relief.classes == index, 1, -1))
            fill.show(Area(flat(vertices), codes), shade)
        is_plain = not relief.is_exact or len(relief.keys) > _MOST_FLOOR_PIECES
        self._creases.set_data(([], []) if is_plain else flat(relief.creases()).T)
        if with_boundary:
            self._boundary.set_data(flat(relief.boundary()).T)
