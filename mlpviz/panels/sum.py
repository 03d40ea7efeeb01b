"""The last hidden layer's weighted neurons, on one scale, and their total."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.geometry.fields import is_flat
from mlpviz.geometry.planes import UNIT_SQUARE
from mlpviz.geometry.relief import relief_of
from mlpviz.network.contributions import score_weights, weighted_sum
from mlpviz.network.network import Network
from mlpviz.panels.base import BasePanel, Tiles, Update, combined, typed_name
from mlpviz.panels.parts.axes import cover_between_bands, limited_axes, pixel_axes
from mlpviz.panels.parts.framing import Framing, best_camera, height_samples
from mlpviz.panels.parts.lit_surface import LitSurface, SurfaceColors
from mlpviz.panels.parts.neuron_curves import MEASURED_FRAMES, CurveTile, Scale, beside_ticks
from mlpviz.panels.parts.neuron_name import name_width, write_neuron_name
from mlpviz.panels.parts.tile_grid import TileGrid
from mlpviz.panels.view import Frame, View
from mlpviz.style.look import Look
from mlpviz.style.slot import FIELD, Box, Slot, reword

_SMALLEST_TILE = 44.0  # The square root of its area, in pixels.
_RISE = 0.52  # The range of heights, in sides of a tile's square.
_LEAST_CURVE, _LEAST_SURFACE = 2.6, 4.6  # The square root of a tile's area, in text sizes.
_CURVE_ASPECT, _SURFACE_ASPECT = 1.5, 1.25
_SURFACE_WORTH = 0.6  # A surface fills less of its tile than a curve, so it needs a larger one.
_SURFACE_PADDING = 0.04  # As a share of its tile.
_PIXELS_PER_SQUARE, _MOST_SQUARES = 8, 36  # Of a surface's mesh.
_CAPTION_RAISED = 0.73  # From a tile up to the baseline of its caption, in that text's size.
_SIGN_SIZE = 1.3  # In text sizes.
_FEWEST_TILES = 3
_LONGEST_CLASS = 15  # In letters.


class _Term(NamedTuple):
    """What one tile shows: one neuron, the neurons without a tile, or all with the bias."""

    units: list[int]
    is_total: bool = False


# The flag marks a row's first tile. Every tile's first update comes before any second one.
_MountTile = Callable[[_Term, Box, bool], tuple[Axes, Update, Update]]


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
        if folds and len(view.final.hidden) == 1 and not _has_curves(view):
            if len(view.class_names) == 2:
                return "Each neuron folds the plane once. Their total is zero at the boundary."
            return "Each neuron folds the plane once, and the network adds them up."
        which = "Each neuron" if len(view.final.hidden) == 1 else "Each last-layer neuron"
        return f"{which} is multiplied by its weight, and all are added up."

    def notes(self, views: Sequence[View]) -> list[str]:
        view = views[0]
        if len(view.class_names) > 2:
            name = view.brief_class_names(_LONGEST_CLASS)[self._class(view)]
            name = f"class {name}" if view.has_numbered_classes else name
            if view.theme.name == "print":
                return [f"The total is the score for {name}"]
            return [f"Here blue raises the score for {name}, and orange lowers it"]
        return ["A neuron's colour shows only its sign"] if view.targets.words.term_colors else []

    def details(self, views: Sequence[View]) -> list[str]:
        whose = "The" if len(views) == 1 else "Each picture's"
        scale = f"{whose} tiles share one scale, and the total includes the output's bias."
        return list(filter(None, [scale, views[0].targets.words.term_colors]))

    def tiles(self, view: View, box: Box, look: Look, aspect: float) -> Tiles:
        count = len(self._terms(view, self.option("neurons", view)))
        grid = TileGrid.best(count, box, look, _tile_aspect(view))
        is_complete = count > view.final.hidden[-1] and grid.side >= _least_side(view, look)
        side = max(grid.side, 0.8 * _least_side(view, look))
        spare = grid.columns * grid.rows - count
        worth = 1 if _has_curves(view) else _SURFACE_WORTH
        return Tiles(grid.size, worth * side, spare, is_complete)

    def mount(self, slot: Slot, view: View) -> Update:
        view, most = view.unwidened(), self.option("neurons", view)
        while True:
            terms = self._terms(view, most)
            box = beside_ticks(slot, [self._scale(view, terms)]) if _has_curves(view) else slot.box
            grid = TileGrid.best(len(terms), box, slot.look, _tile_aspect(view))
            if grid.side >= _least_side(view, slot.look) or len(terms) <= _FEWEST_TILES:
                break
            most = len(terms) - _FEWEST_TILES  # That makes one tile fewer.
        mount_tile = self._curve_tiles if _has_curves(view) else self._surface_tiles
        mount, updates, endings = mount_tile(slot, view, terms), [], []
        for index, term in enumerate(terms):
            tile, is_first = grid.place(index, box), index % grid.columns == 0
            ax, show, finish = mount(term, tile, is_first)
            endings.append(finish)
            updates += [show, self._mount_caption(ax, slot, view, term, tile, grid.text)]
            if grid.has_signs and not is_first:
                between = tile.left - grid.gap / 2, tile.top + tile.height / 2
                sign, size = "=" if term.is_total else "+", _SIGN_SIZE * slot.look.text
                slot.write_centred(*between, sign, size=size, color=view.theme.muted)
        return combined(updates + endings)

    def _class(self, view: View) -> int:
        if self.of is None:
            return 0
        for names in (view.class_names, map(str, view.data.classes)):
            if (wanted := typed_name(str(self.of))) in (typed := list(map(typed_name, names))):
                return typed.index(wanted)
        raise unknown("class", str(self.of), view.class_names)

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
        added = bias if term.is_total else 0.0
        return weighted_sum(network, last, term.units, weights[term.units], added)

    def _curve(self, term: _Term, frame: Frame) -> tuple[Array, Array]:
        x, values = frame.curves(len(frame.view.final.hidden) - 1)
        weights, bias = score_weights(frame.network, self._class(frame.view))
        return x, values[:, term.units] @ weights[term.units] + (bias if term.is_total else 0.0)

    def _scale(self, view: View, terms: list[_Term]) -> Scale:
        def measure() -> Scale:
            frames = map(view.frame, view.sample_positions(MEASURED_FRAMES))
            return Scale.holding(self._curve(term, frame)[1] for frame in frames for term in terms)

        return view.cached((self, "scale", len(terms)), measure)

    def _curve_tiles(self, slot: Slot, view: View, terms: list[_Term]) -> _MountTile:
        scale = self._scale(view, terms)

        def mount(term: _Term, box: Box, is_first: bool) -> tuple[Axes, Update, Update]:
            ax = limited_axes(slot, _label(term), box, view.plane.limits)
            ax.spines[:].set_visible(False)
            cover_between_bands(ax, view, (*view.plane.limits[:2], *scale))
            tile = CurveTile(ax, slot, view, scale, view.targets.sign_colors, is_first)
            return ax, lambda frame: tile.show(*self._curve(term, frame)), lambda frame: None

        return mount

    def _surface_tiles(self, slot: Slot, view: View, terms: list[_Term]) -> _MountTile:
        def sampled() -> Array:
            networks = (self._network(view, p, t) for t in terms for p in view.sample_positions(6))
            return np.concatenate([height_samples(relief_of(n, view.plane, 12)) for n in networks])

        samples = view.cached((self, len(terms)), sampled)
        framing = Framing(view, samples, _RISE, best_camera(view))
        parts = SurfaceColors(view.theme, view.targets.sign_colors)
        # The total is the model's answer, so it has the colours that the figure's key explains.
        total = SurfaceColors(view.theme, *view.targets.height_colors(view.targets.sign_colors))

        def mount(term: _Term, box: Box, is_first: bool) -> tuple[Axes, Update, Update]:
            ax = pixel_axes(slot, _label(term), box)
            ax.axhspan(0, ax.bbox.height, color=view.theme.faint, linewidth=0, zorder=FIELD)
            size = np.array(ax.bbox.size)
            left, bottom = _SURFACE_PADDING * size
            framing.fit(left, bottom, (1 - 2 * _SURFACE_PADDING) * size, [0])
            is_cut = term.is_total and len(view.class_names) == 2
            surface = LitSurface(ax, slot, view, total if term.is_total else parts, is_cut)

            side = min(box.width / _PIXELS_PER_SQUARE, _MOST_SQUARES)
            shown: object = None

            def update(frame: Frame) -> None:
                """In a build-up, most tiles stay as they are."""
                nonlocal shown
                screen, network = (
                    framing.at(frame.position),
                    self._network(view, frame.position, term),
                )
                numbers = b"".join(own.tobytes() for own in (*network.weights, *network.biases))
                wanted = numbers, network.input_map, screen.camera
                if wanted != shown:
                    shown = wanted
                    guide = screen.level(UNIT_SQUARE[[0, 1, 2, 3, 0]], 0)
                    surface.start(relief_of(network, view.plane, round(side)), screen, guide)

            return ax, update, lambda frame: surface.finish()

        return mount

    def _mount_caption(
        self, ax: Axes, slot: Slot, view: View, term: _Term, tile: Box, size: float
    ) -> Update:
        """What the tile shows, and then its weight or the bias where there is room."""
        look, baseline = slot.look, tile.top - _CAPTION_RAISED * size
        small, unit = max(round(0.9 * size), look.smallest), term.units[0]
        if term.is_total or len(term.units) > 1:
            count = f"{len(term.units):,}"
            others = [f"{count} other neurons", f"{count} others", "rest"]
            name = look.fitting(["total"] if term.is_total else others, tile.width, size, True)
            slot.write(tile.left, baseline, name, size, bold=True, ax=ax)
            if not term.is_total:
                return lambda frame: None
            taken, forms = (
                look.width(name, size, bold=True) + 0.4 * size,
                ("with bias {}", "bias {}"),
            )
        else:
            # Wordings are judged by the widest numbers, so that neighbours are worded alike and
            # stay so through the film.
            most, forms = view.final.hidden[-1], ("× {}", "×{}")
            spare = tile.width - name_width(look, "", most, size) - look.width("× −0.0", small)
            given = view.given_name((len(view.final.hidden) - 1, unit))
            word = look.fitting([given or "neuron"], spare - 0.3 * size, size, bold=True)
            write_neuron_name(ax, slot, tile.left, baseline, word, unit + 1, size)
            taken = name_width(look, word, most, size)
        room = tile.width - taken
        form = next((own for own in forms if look.width(own.format("−0.0"), small) <= room), "")
        note = slot.write(tile.left + taken, baseline, "", small, view.theme.muted, ax=ax)

        def update(frame: Frame) -> None:
            weights, bias = score_weights(frame.network, self._class(view))
            number = words.signed(bias if term.is_total else weights[unit])
            reword(note, look.fitting([form.format(number)], room + 0.4 * size, small))

        return update


def _label(term: _Term) -> str:
    if term.is_total:
        return "sum"
    return f"sum-{term.units[0] + 1}" if len(term.units) == 1 else "sum-others"


def _has_curves(view: View) -> bool:
    return bool(view.data.X.shape[1] == 1)


def _least_side(view: View, look: Look) -> float:
    return max(_SMALLEST_TILE, (_LEAST_CURVE if _has_curves(view) else _LEAST_SURFACE) * look.text)


def _tile_aspect(view: View) -> float:
    return _CURVE_ASPECT if _has_curves(view) else _SURFACE_ASPECT
