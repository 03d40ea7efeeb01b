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

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import NO_LINE, Cells
from mlpviz.geometry.fields import MOST_DRAWN_PIECES, grid_shape, is_flat
from mlpviz.geometry.patterns import (
    HUES,
    SHADES,
    cutting_layers,
    keyed_pieces,
    pattern_keys,
    piece_count,
)
from mlpviz.geometry.planes import stretched
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.axes import empty_line, plane_axes
from mlpviz.panels.parts.dots import Dots
from mlpviz.panels.parts.piece_counts import check_has_pieces
from mlpviz.panels.parts.shading import Heatmap, mount_boundary
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.slot import FIELD, UNDERLINE, Slot, reword
from mlpviz.style.theme import Theme

_FEW_PIECES = 60  # With more, the lines grow thinner.
_LAYER_COLORS = (3, 2, 7, 4, 6)  # Places in the palette, for the layers after the first.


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
            return "The same neurons fire all over each patch of one colour."
        kind = "constant" if view.final.has_steps else "linear"
        who = f"layer {self.layer} is" if self.layer else "the network's sums are"
        return f"Thin lines are the neurons' hinges. Between them, {who} {kind}."

    def notes(self, views: Sequence[View]) -> list[str]:
        notes = [
            "The pieces' colours only tell them apart, and do not stand for classes or values."
        ]
        for view in views:
            network, plane = view.frame(-1).network, view.slice.plane
            if not is_flat(network, plane):
                notes.append(
                    "With categories or derived inputs, pieces are sampled and not counted."
                )
            elif not self._is_exact(view):
                notes.append(f"Past {MOST_DRAWN_PIECES:,} pieces, the picture is sampled.")
        return notes

    def mount(self, slot: Slot, view: View) -> Update:
        view, network = view.unwidened(), view.frame(-1).network
        ax = plane_axes(replace(slot, titled=True), view, self.name, "")
        layers = cutting_layers(network, self.layer)
        crowding = (self._final_count(view) or MOST_DRAWN_PIECES) / _FEW_PIECES
        width = 1.9 * slot.look.unit * min(crowding**-0.2, 1)
        hinges = [
            empty_line(
                ax,
                _layer_color(view.theme, rank),
                max(width * 0.72 ** min(rank, 3), 0.45),
                UNDERLINE - rank / 100,
                label=f"layer {layer + 1}",
                solid_capstyle="butt",
            )
            for rank, layer in enumerate(layers)
        ]
        show_count = self._mount_heading(ax, slot, view, hinges)
        exact, sampled = _ExactPieces(ax, view, hinges), Heatmap(ax)
        shape = grid_shape(network, 2 * ax.bbox.width, 2 * ax.bbox.height)

        def update(frame: Frame) -> None:
            found = keyed_pieces(frame.network, view.plane, self.layer)
            exact.show(found)
            sampled.image.set_visible(not found)
            show_count(piece_count(found[1]) if found else None)
            if not found:
                field = frame.field(shape)
                keys = pattern_keys(frame.network, field.sums, layers)
                sampled.show(field, color.opaque(_colors(view.theme)[_color_indices(keys)]))

        dots = Dots(ax, slot.look, view, view.places)
        show = combined([mount_boundary(ax, slot, view, dots), update])
        return lambda frame: show(view.frame(frame.position))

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
    ) -> Callable[[int | None], None]:
        """The count of pieces and, where there is room, a key to the layers' lines."""
        look, room = slot.look, ax.bbox.width
        baseline = slot.figure.bbox.height - ax.bbox.y1 - 0.5 * look.text
        label = slot.write(ax.bbox.x0, baseline, bold=True, ax=ax)
        after = f" after layer {self.layer}" if self.layer else ""
        is_straight = is_flat(view.frame(-1).network, view.plane)
        why = f"Over {MOST_DRAWN_PIECES:,} pieces" if is_straight else "Pieces"
        size, muted = look.small, look.theme.muted
        step = look.width("0", size) + 1.8 * size
        key_width = look.width("layer", size) + step * len(hinges)
        if (
            len(hinges) > 1
            and self._is_exact(view)
            and look.width("0,000 pieces", bold=True) + size < room - key_width
        ):
            slot.write(ax.bbox.x1 - key_width, baseline, "layer", size, muted)
            for rank, hinge in enumerate(reversed(hinges), 1):
                left = ax.bbox.x1 - rank * step + 0.5 * size
                ends = [slot.fraction(left + x * size, baseline - 0.35 * size) for x in (0, 0.9)]
                sample = Line2D(*zip(*ends, strict=True), color=hinge.get_color())
                sample.set_linewidth(2.2 * hinge.get_linewidth())
                slot.figure.add_artist(sample)
                slot.write(
                    left + 1.2 * size, baseline, str(hinge.get_label()).split()[-1], size, muted
                )
            room -= key_width + size

        def show(count: int | None) -> None:
            wordings = [f"{why}{after}, sampled", f"{why}, sampled", "Sampled"]
            if count:
                brief = words.count(count, "piece")
                wordings = [words.count(count, "linear piece") + after, brief + after, brief]
            reword(label, look.fitting(wordings, room, bold=True))

        return show


class _ExactPieces:
    """The pieces as polygons, with a line of hinges for each layer."""

    def __init__(self, ax: Axes, view: View, hinges: list[Line2D]) -> None:
        self._view, self._hinges = view, hinges
        # Without smoothing, no background shows between two pieces.
        self._fills = PathCollection([], linewidths=0, antialiaseds=False, zorder=FIELD)
        self._fills.set(transform=ax.transData, snap=False, label="pieces")
        ax.add_collection(self._fills, autolim=False)

    def show(self, found: tuple[Cells, Array] | None) -> None:
        if found is None:
            self._fills.set_paths([])
            for hinge in self._hinges:
                hinge.set_data(NO_LINE.T)
            return
        (cells, keys), limits = found, self._view.plane.limits
        areas = cells.areas(_color_indices(keys))
        self._fills.set_paths([Path(stretched(v, limits), codes) for v, codes in areas.values()])
        self._fills.set_facecolor(_colors(self._view.theme)[list(areas)].tolist())
        places, earlier = stretched(cells.regions.corners[:, :2], limits), np.empty(0, int)
        for hinge, own in zip(self._hinges, keys, strict=True):
            edges = cells.edges_between(own)
            hinge.set_data(cells.segments(np.setdiff1d(edges, earlier, True), places).T)
            earlier = edges


def _color_indices(keys: Array) -> Array:
    """The first layer sets the hue and the later ones the shade, so a piece keeps its colour."""
    later = (keys[-1] - keys[0]) % SHADES if len(keys) > 1 else SHADES // 2
    return np.asarray(keys[0] % HUES * SHADES + later)


@cache
def _colors(theme: Theme) -> Array:
    shades = []
    for hue, shade in np.ndindex(HUES, SHADES):
        apart = shade / (SHADES - 1) - 0.5
        if theme.name == "print":
            shades.append((0.98 - 0.013 * hue + 0.08 * (apart - 0.5),) * 3)
            continue
        lightness, chroma = (0.35, 0.06) if theme.is_dark else (0.925, 0.042)
        turn = hue / HUES + 0.13 * (shade * 3 % SHADES / (SHADES - 1) - 0.5)
        turn = 0.45 + 0.55 * turn if theme.is_dark else turn  # Dark yellows would be muddy.
        shades.append(color.from_hue(turn, lightness + 0.085 * apart, chroma * (1 - 0.6 * apart)))
    return np.array(shades)


def _layer_color(theme: Theme, rank: int) -> Color:
    if not rank or not theme.palette:
        return color.mix(theme.muted, theme.background, 0.12 * min(rank, 4))
    shade = theme.palette[_LAYER_COLORS[(rank - 1) % len(_LAYER_COLORS)]]
    return color.relit(shade, 0.72 if theme.is_dark else 0.58, 0.13)
