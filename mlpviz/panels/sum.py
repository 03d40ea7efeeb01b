"""The last hidden layer's weighted neurons, on one scale, and their total."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.geometry.fields import is_flat
from mlpviz.geometry.planes import UNIT_SQUARE
from mlpviz.geometry.relief import Relief, relief_of
from mlpviz.network.contributions import score_weights, weighted_sum
from mlpviz.network.network import Network
from mlpviz.panels.base import BasePanel, Tiles, Update, combined, typed_name
from mlpviz.panels.parts.axes import cover_between_bands, limited_axes, pixel_axes
from mlpviz.panels.parts.framing import Framing, best_camera, height_samples
from mlpviz.panels.parts.lit_surface import LitSurface, SurfaceColors
from mlpviz.panels.parts.neuron_curves import beside_ticks, mount_signed_curve, shared_ends
from mlpviz.panels.parts.tile_grid import TileGrid
from mlpviz.panels.view import Frame, View
from mlpviz.style.color import Color
from mlpviz.style.look import Look
from mlpviz.style.slot import Box, Slot, reword

_SMALLEST_TILE = 44.0  # The square root of its area, in pixels.
_RISE = 0.52  # The range of heights, in sides of a tile's square.


class _Term(NamedTuple):
    """What one tile shows: one neuron, the neurons without a tile, or all with the bias."""

    units: list[int]
    is_total: bool = False


_MountTile = Callable[[_Term, Box, bool], Update]  # The flag marks the first of a row.


@dataclass(frozen=True)
class Sum(BasePanel):
    """Each neuron of the last hidden layer times its weight, and their total.

    This shows how the network builds its output by adding simple shapes. The name of this panel
    is "sum", and "sum-cat" stands for `Sum(of="cat")`.

    Parameters
    ----------
    of
        With more than two classes, each class has its own sum. This names the class to show.
        The default is the first class.
    neurons
        The greatest number of neurons to show. The most influential ones are chosen.
        By default, the Scene's setting is used.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Sum(neurons=2)])
    """

    of: str | None = None
    neurons: int | None = None

    name, alt, shape = "sum", "each weighted neuron, and their total", "tiles"
    has_camera = True

    @classmethod
    def named(cls, name: str) -> Self | None:
        kind, _, of = name.partition("-")
        return cls(of or None) if kind == cls.name else None

    def check(self, view: View) -> None:
        view.sequence.require_weights("The sum panel")
        if self.is_empty(view):
            raise MlpvizError(
                f"This model has no hidden neurons. Leave sum out of {option('panels')}."
            )
        if self.of is not None and len(view.class_names) <= 2:
            raise MlpvizError(f"This network has one score. Write sum, not sum-{self.of}.")
        self._class(view)

    def is_empty(self, view: View) -> bool:
        return not view.final.hidden

    def uses_plane(self, view: View) -> bool:
        return True

    def caption(self, view: View) -> str:
        network = view.frame(-1).network
        folds = "relu" in network.activations[0] and is_flat(network, view.slice.plane)
        if folds and len(view.final.hidden) == 1 and view.data.X.shape[1] > 1:
            has_one_score = len(view.class_names) == 2
            ending = " The boundary is where their sum crosses zero." if has_one_score else ""
            return f"Each neuron folds the plane once.{ending}"
        which = "Each neuron" if len(view.final.hidden) == 1 else "Each neuron of the last layer"
        return f"{which} is multiplied by its weight, and the network adds them up."

    def notes(self, views: Sequence[View]) -> list[str]:
        view, whose = views[0], "The" if len(views) == 1 else "Each picture's"
        scale = f"{whose} tiles share one scale"
        if meaning := view.targets.words.term_colors:
            return [f"{scale}. {meaning}"]
        if len(view.class_names) <= 2:
            return [f"{scale}."]
        return [f"{scale}, and add up to the score for {view.class_phrase(self._class(view))}."]

    def tiles(self, view: View, box: Box, look: Look, aspect: float) -> Tiles:
        count = len(self._terms(view, self.option("neurons", view)))
        grid = TileGrid.best(count, box, look, _tile_aspect(view))
        is_complete = count > view.final.hidden[-1] and grid.side >= _least_side(view, look)
        side = max(grid.side, 0.8 * _least_side(view, look))
        spare = grid.columns * grid.rows - count
        if view.data.X.shape[1] == 1:
            return Tiles(grid.size, side, spare, is_complete)
        # Surfaces have no frames, so room around them is not waste; and they fill less of a tile.
        return Tiles((box.width, box.height), 0.55 * side, spare, is_complete)

    def mount(self, slot: Slot, view: View) -> Update:
        view, most = view.unwidened(), self.option("neurons", view)
        box = beside_ticks(slot) if view.data.X.shape[1] == 1 else slot.box
        while True:
            terms = self._terms(view, most)
            grid = TileGrid.best(len(terms), box, slot.look, _tile_aspect(view))
            if grid.side >= _least_side(view, slot.look) or len(terms) <= 3:
                break
            most = len(terms) - 3
        mount_tile = self._curve_tiles if view.data.X.shape[1] == 1 else self._surface_tiles
        mount, updates = mount_tile(slot, view, terms), []
        for index, term in enumerate(terms):
            tile = grid.place(index, box)
            updates.append(mount(term, tile, not index % grid.columns))
            updates.append(self._mount_caption(slot, view, term, index, tile, grid.text))
        return combined(updates)

    def _class(self, view: View) -> int:
        for names in (view.class_names, map(str, view.data.classes)) if self.of else ():
            if (wanted := typed_name(str(self.of))) in (typed := list(map(typed_name, names))):
                return typed.index(wanted)
        if self.of:
            raise unknown("class", self.of, view.class_names)
        return 0

    def _terms(self, view: View, most: int) -> list[_Term]:
        everyone = view.neuron_order or list(range(view.final.hidden[-1]))
        shown = everyone
        if len(everyone) > most + 1:
            last = len(view.final.hidden) - 1
            shown = view.neuron_order[:most] or view.most_influential(last, most)
        others = [] if shown is everyone else [_Term(sorted({*everyone} - {*shown}))]
        return [*(_Term([unit]) for unit in shown), *others, _Term(everyone, is_total=True)]

    def _network(self, view: View, position: int, term: _Term) -> Network:
        network = view.frame(position).network
        weights, bias = score_weights(network, self._class(view))
        last = len(network.hidden) - 1
        return weighted_sum(network, last, term.units, weights[term.units], bias * term.is_total)

    def _colors(self, view: View) -> Sequence[Color]:
        if len(view.swatches) > 2:
            return view.theme.muted, view.swatches[self._class(view)].color
        return view.targets.sign_colors

    def _curve_tiles(self, slot: Slot, view: View, terms: list[_Term]) -> _MountTile:
        def curve(term: _Term, frame: Frame) -> tuple[Array, Array]:
            x, values = frame.curves(len(view.final.hidden) - 1)
            weights, bias = score_weights(frame.network, self._class(view))
            return x, values[:, term.units] @ weights[term.units] + bias * term.is_total

        frames = list(map(view.frame, view.sample_positions(40)))
        ends = shared_ends(curve(term, frame)[1] for frame in frames for term in terms)
        tints = list(map(view.theme.tint, self._colors(view)))

        def mount(term: _Term, box: Box, is_first: bool) -> Update:
            ax = limited_axes(slot, _label(term), box, view.plane.limits)
            cover_between_bands(ax, view, (*view.plane.limits[:2], *ends))
            show = mount_signed_curve(ax, slot, view, ends, tints, is_first)
            return lambda frame: show(*curve(term, frame))

        return mount

    def _surface_tiles(self, slot: Slot, view: View, terms: list[_Term]) -> _MountTile:
        def relief(term: _Term, position: int, side: float) -> Relief:
            return relief_of(self._network(view, position, term), view.plane, round(side))

        def sampled() -> Array:
            positions = view.sample_positions(6)
            return np.concatenate(
                [height_samples(relief(t, p, 12)) for t in terms for p in positions]
            )

        samples = view.cached((self, len(terms)), sampled)
        framing = Framing(view, samples, _RISE, best_camera(view))
        parts = SurfaceColors(view.theme, self._colors(view))
        # The total is the model's answer, so it has the colours that the figure's key explains.
        total = SurfaceColors(view.theme, *view.targets.height_colors(self._colors(view)))

        def mount(term: _Term, box: Box, is_first: bool) -> Update:
            ax = pixel_axes(slot, _label(term), box)
            framing.fit(2, 2, np.maximum(np.subtract(ax.bbox.size, 4), 1), [0])
            is_cut = term.is_total and len(view.class_names) == 2
            surface = LitSurface(ax, slot, view, total if term.is_total else parts, is_cut)

            def update(frame: Frame) -> None:
                screen = framing.at(frame.position)
                shown = relief(term, frame.position, min(box.width / 6, 48))
                surface.show(shown, screen, screen.level(UNIT_SQUARE[[0, 1, 2, 3, 0]], 0))

            return update

        return mount

    def _total_name(self, view: View) -> str:
        if len(view.swatches) <= 2:
            return "total"
        if view.has_numbered_classes:  # A bare number after "=" would read as the sum's value.
            return view.class_phrase(self._class(view))
        return view.brief_class_names()[self._class(view)]

    def _mount_caption(
        self, slot: Slot, view: View, term: _Term, index: int, tile: Box, size: float
    ) -> Update:
        look, unit, plus = slot.look, term.units[0], "+ " if index else ""
        middle, baseline = tile.left + tile.width / 2, tile.top - 0.45 * size
        label = slot.write(middle, baseline, "", size, bold=term.is_total, align="center")
        total, room = self._total_name(view), tile.width + size / 2
        # Neighbours are worded alike, and stay so through the film.
        last, count = len(view.final.hidden) - 1, view.final.hidden[-1]
        is_roomy = look.width(f"+ neuron {count} × −00.0", size) <= tile.width + size
        gap = " " * (look.width(f"#{count} × −0.0", size) <= room)
        has_weight = look.width(f"#{count}{gap}×{gap}−0.0", size) <= room

        def wordings(frame: Frame) -> list[str]:
            weights, bias = score_weights(frame.network, self._class(view))
            if term.is_total:
                number = words.signed(bias)
                added = f"{'−' if bias < 0 else '+'} {words.signed(abs(bias))}"
                full = [f"+ bias {number} = {total}", f"{added} = {total}"]
                return [*full, f"sum {added}", "total"]
            if len(term.units) > 1:
                others = f"{len(term.units):,}"
                return [f"+ {others} other neurons", f"+ {others} others", f"{others} more", "rest"]
            name = view.given_name((last, unit))
            names = [f"{plus}{name}"] * bool(name) + [f"{plus}neuron {unit + 1}"] * is_roomy
            times = f"{gap}×{gap}{words.signed(weights[unit])}" * has_weight
            return [*(who + times for who in (*names, f"#{unit + 1}")), f"#{unit + 1}"]

        return lambda frame: reword(label, look.fitting(wordings(frame), room, size, term.is_total))


def _label(term: _Term) -> str:
    if term.is_total:
        return "sum"
    return f"sum-{term.units[0] + 1}" if len(term.units) == 1 else "sum-others"


def _least_side(view: View, look: Look) -> float:
    return max(_SMALLEST_TILE, (2.6 if view.data.X.shape[1] == 1 else 4.6) * look.text)


def _tile_aspect(view: View) -> float:
    return 1.5 if view.data.X.shape[1] == 1 else 1.15
