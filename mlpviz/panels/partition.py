"""The linear pieces of a piecewise-linear network."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.path import Path

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import NO_LINE, Cells
from mlpviz.geometry.fields import MOST_DRAWN_PIECES, Field, grid_shape, is_flat
from mlpviz.geometry.patterns import (
    HUES,
    SHADES,
    cutting_layers,
    keyed_pieces,
    pattern_keys,
    piece_count,
)
from mlpviz.geometry.planes import Limits, stretched
from mlpviz.network.network import Network
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.axes import empty_line, plane_axes
from mlpviz.panels.parts.dots import Dots
from mlpviz.panels.parts.piece_counts import can_be_seen, check_has_pieces, count_wordings
from mlpviz.panels.parts.plane_labels import PlaneLabels
from mlpviz.panels.parts.shading import Heatmap, OutputShading, mount_boundary
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import FIELD, UNDERLINE, Slot, reword
from mlpviz.style.theme import Theme

_FEW_PIECES = 60  # With more, the lines grow thinner.
_HINGE_WIDTH, _THINNEST = 2.1, 0.45  # In `Look.unit`, and in pixels.
_THINNER, _PALER = 0.6, 0.17  # From one layer's hinges to the next layer's.
_MOST_STEPS = 3  # Later layers than this look alike.
_SHADE_SHARE = 0.3  # Of the range of shades, for the later layers. The rest is for the first.
_GREYS = (0.035, 0.23)  # The range of the pieces' greys, from the background to `Theme.muted`.
_COVERS = (0.7, 0.0)  # The range of how much of its class's tint a piece hides.
_KEY_LINE, _KEY_STEP = 1.1, 2.1  # In small text sizes.


@dataclass(frozen=True)
class Partition(BasePanel):
    """The pieces of input space on which the network is linear.

    A network of ReLU, leaky ReLU or step neurons cuts input space into pieces with straight edges.
    This panel draws those pieces exactly. Its name is "partition".

    Parameters
    ----------
    layer
        Draw only the cuts of the hidden layers up to this one, counting from 1. By default,
        every hidden layer is included.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3, 3], activation="relu", epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Partition(layer=1)])
    """

    layer: int | None = None

    name, alt, shape = "partition", "the network's linear pieces", "plane"
    shows_points = marks_mistakes = True
    widens_plane = False

    @classmethod
    def named(cls, name: str) -> Self | None:
        match = re.fullmatch(r"partition(?:-([1-9]\d?))?", name)
        return cls(int(match[1]) if match[1] else None) if match else None

    def check(self, view: View) -> None:
        check_has_pieces(view, "The partition panel", self.layer)

    def caption(self, view: View) -> str:
        if not self._is_exact(view):
            return "The same neurons fire all over each patch of one grey."
        kind = "constant" if view.final.has_steps else "linear"
        who = f"layer {self.layer} is" if self.layer else "all sums are"
        return f"Each thin line is a neuron's hinge. Between them, {who} {kind}."

    def notes(self, views: Sequence[View]) -> list[str]:
        return ["Paler and darker only tell the pieces apart"]

    def details(self, views: Sequence[View]) -> list[str]:
        details = []
        for view in views:
            if not is_flat(view.frame(-1).network, view.slice.plane):
                details.append(
                    "With categories or derived inputs, pieces are sampled, not counted."
                )
            elif not self._is_exact(view):
                details.append(f"Past {MOST_DRAWN_PIECES:,} pieces, the picture is sampled.")
        return details

    def needs_legend(self, slot: Slot, view: View) -> set[str]:
        return self._labels(replace(slot, titled=True), view.unwidened()).missing

    def mount(self, slot: Slot, view: View) -> Update:
        view, network = view.unwidened(), view.frame(-1).network
        slot = replace(slot, titled=True)  # The count of pieces is its title.
        ax = plane_axes(slot, view, self.name, "")
        layers = cutting_layers(network, self.layer)
        crowding = (self._final_count(view) or MOST_DRAWN_PIECES) / _FEW_PIECES
        width = _HINGE_WIDTH * slot.look.unit * min(crowding**-0.2, 1)
        hinges = [
            empty_line(
                ax,
                _layer_color(view.theme, rank),
                max(width * _THINNER ** min(rank, _MOST_STEPS), _THINNEST),
                UNDERLINE - rank / 100,
                label=f"layer {layer + 1}",
                solid_capstyle="butt",
                solid_joinstyle="bevel",
                visible=view.shows("lines"),
            )
            for rank, layer in enumerate(layers)
        ]
        show_count = self._mount_heading(ax, slot, view, hinges)
        regions = OutputShading(ax, view, "hard") if view.targets.is_pale else None
        region_shape = grid_shape(network, *ax.bbox.size)  # The boundary's own.
        exact, sampled = _ExactPieces(ax, view, layers, hinges), Heatmap(ax)
        shape = grid_shape(network, 2 * ax.bbox.width, 2 * ax.bbox.height)

        def update(frame: Frame) -> None:
            found = keyed_pieces(frame.network, view.plane, self.layer)
            field = frame.field(region_shape) if regions else None
            is_tinted = exact.show(found, frame.network, field)
            if regions and field:
                regions.set_visible(not is_tinted)
                if not is_tinted:
                    regions.show(field)
            sampled.image.set_visible(not found)
            show_count(found)
            if not found:
                field = frame.field(shape)
                keys = pattern_keys(frame.network, field.sums, layers)
                sampled.show(field, color.opaque(_colors(view.theme)[_color_indices(keys)]))

        dots = Dots(ax, slot.look, view, view.places)
        show_labels, _ = self._labels(slot, view).mount(ax, slot)
        show = combined([mount_boundary(ax, slot, view, dots), update, show_labels])
        return lambda frame: show(view.frame(frame.position))

    def _labels(self, slot: Slot, view: View) -> PlaneLabels:
        """They keep off the hinges, where those are few enough to leave room."""

        def hinges(last: Frame) -> list[Array]:
            found = keyed_pieces(last.network, view.plane, self.layer)
            is_few = found and piece_count(found[1]) <= _FEW_PIECES
            return _hinge_lines(*found, view.plane.limits) if found and is_few else []

        return PlaneLabels(slot, view, True, hinges if view.shows("lines") else None)

    def _is_exact(self, view: View) -> bool:
        return self._final_count(view) is not None

    def _final_count(self, view: View) -> int | None:
        """The pieces in the last frame, or None where the picture is sampled."""

        def count() -> int | None:
            found = keyed_pieces(view.frame(-1).network, view.slice.plane, self.layer)
            return piece_count(found[1]) if found else None

        return view.cached(self, count)

    def _mount_heading(
        self, ax: Axes, slot: Slot, view: View, hinges: list[Line2D]
    ) -> Callable[[tuple[Cells, Array] | None], None]:
        """The count of pieces and, where there is room, a key to the layers' lines."""
        look, room = slot.look, ax.bbox.width
        baseline = slot.box.top + look.text
        label = slot.write(ax.bbox.x0, baseline, bold=True, ax=ax)
        after = f" after layer {self.layer}" if self.layer else ""
        is_straight = is_flat(view.frame(-1).network, view.plane)
        why = f"Over {MOST_DRAWN_PIECES:,} pieces" if is_straight else "Pieces"
        size, muted = look.small, look.theme.muted
        step = look.width("0", size) + _KEY_STEP * size
        key_width = look.width("layer", size) + step * len(hinges)
        if (
            len(hinges) > 1
            and self._is_exact(view)
            and view.shows("lines")
            and look.width("000 pieces, 00 tiny", bold=True) + size < room - key_width
        ):
            slot.write(ax.bbox.x1 - key_width, baseline, "layer", size, muted)
            for rank, hinge in enumerate(reversed(hinges), 1):
                left = ax.bbox.x1 - rank * step + 0.6 * size
                ends = [
                    slot.fraction(left + x * size, baseline - HALF_DIGIT * size)
                    for x in (0, _KEY_LINE)
                ]
                sample = Line2D(*zip(*ends, strict=True), color=hinge.get_color())
                sample.set_linewidth(1.5 * hinge.get_linewidth())
                slot.figure.add_artist(sample)
                slot.write(
                    left + (_KEY_LINE + 0.35) * size,
                    baseline,
                    str(hinge.get_label()).split()[-1],
                    size,
                    muted,
                )
            room -= key_width + size

        def show(found: tuple[Cells, Array] | None) -> None:
            wordings = [f"{why}{after}, sampled", f"{why}, sampled", "Sampled"]
            if found:
                cells, keys = found
                seen = keys.compress(can_be_seen(cells.regions, ax.bbox.size), axis=1)
                wordings = count_wordings(piece_count(keys), piece_count(seen), after)
            reword(label, look.fitting(wordings, room, bold=True))

        return show


class _ExactPieces:
    """The pieces as polygons, with a line of hinges for each layer.

    Over the regions of classes, a piece hides some of the tint. Otherwise it is grey.
    """

    def __init__(self, ax: Axes, view: View, layers: list[int], hinges: list[Line2D]) -> None:
        self._view, self._layers, self._hinges = view, layers, hinges
        self._colors, self._tinted = _colors(view.theme), np.empty((0, 3))
        if view.targets.is_pale:
            page, opacities = view.theme.background, np.interp(_shares(), (0, 1), _COVERS)
            self._colors = np.array([(*page, own) for own in opacities])
            tints = [swatch.tint for swatch in view.swatches]
            self._tinted = np.array([color.mix(t, page, own) for t in tints for own in opacities])
        # Without smoothing, no background shows between two pieces.
        self._fills = PathCollection([], linewidths=0, antialiaseds=False, zorder=FIELD)
        self._fills.set(transform=ax.transData, snap=False, label="pieces")
        ax.add_collection(self._fills, autolim=False)

    def show(
        self, found: tuple[Cells, Array] | None, network: Network, field: Field | None
    ) -> bool:
        """Say whether the pieces have their classes' tints, and so need no regions under them.

        That needs an exact `field`. Such opaque pieces are drawn many times faster.
        """
        if found is None:
            self._fills.set_paths([])
            for hinge in self._hinges:
                hinge.set_data(NO_LINE.T)
            return False
        (cells, keys), limits = found, self._view.plane.limits
        for hinge, line in zip(self._hinges, _hinge_lines(cells, keys, limits), strict=True):
            hinge.set_data(line.T)
        if field and not field.is_undecided and isinstance(field.for_lines.mesh, Cells):
            cells, colors = field.for_lines.mesh, self._tinted
            indices = _color_indices(pattern_keys(network, field.for_lines.sums, self._layers))
            indices += HUES * SHADES * field.for_lines.scores.argmax(axis=1)
        else:
            colors, indices = self._colors, _color_indices(keys)
        areas = cells.areas(indices)
        self._fills.set_paths([Path(stretched(v, limits), codes) for v, codes in areas.values()])
        self._fills.set_facecolor(colors[list(areas)].tolist())
        return colors is self._tinted


def _hinge_lines(cells: Cells, keys: Array, limits: Limits) -> list[Array]:
    """For each layer, the edges between pieces that the layers before it did not make."""
    places, earlier = stretched(cells.regions.corners[:, :2], limits), np.empty(0, int)
    lines = []
    for own in keys:
        edges = cells.edges_between(own)
        lines.append(cells.segments(np.setdiff1d(edges, earlier, True), places))
        earlier = edges
    return lines


def _color_indices(keys: Array) -> Array:
    """A piece's shade depends only on which neurons fire there, so it stays through a film."""
    later = (keys[-1] - keys[0]) % SHADES if len(keys) > 1 else SHADES // 2
    return np.asarray(keys[0] % HUES * SHADES + later)


def _shares() -> Array:
    """How dark each piece is. The first layer makes large steps, and later layers small ones."""
    first, later = np.meshgrid(np.linspace(0, 1, HUES), np.linspace(0, 1, SHADES), indexing="ij")
    return np.asarray((1 - _SHADE_SHARE) * first + _SHADE_SHARE * later).ravel()


@cache
def _colors(theme: Theme) -> Array:
    greys = np.interp(_shares(), (0, 1), _GREYS)
    return np.array([color.mix(theme.background, theme.muted, grey) for grey in greys])


def _layer_color(theme: Theme, rank: int) -> Color:
    return color.mix(theme.muted, theme.background, _PALER * (1 + min(rank, _MOST_STEPS)) ** 0.8)
