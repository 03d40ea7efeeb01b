"""A trained network bending input space into each of its layers in turn. It is not training."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.contours import NO_LINE, grid_lines
from mlpviz.geometry.planes import Limits
from mlpviz.panels import View
from mlpviz.panels.hidden_space import layer_space
from mlpviz.panels.parts.axes import boundary_line, grid_line, limited_axes
from mlpviz.panels.parts.dots import Dots
from mlpviz.scene.captions import data_phrase, point_notes
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.decorations import Legend, mount_decorations
from mlpviz.scene.single import SQUARE
from mlpviz.style.slot import Slot

_FRAMES = 120
_PAUSE = 0.12  # The share of a step spent resting at each end.


class Morph(Composition):
    """A film of input space moving into each layer of the trained network in turn."""

    def __init__(self, view: View) -> None:
        self._view, self._network = view, view.run.require_weights(option("morph", True))[-1]
        depth = len(self._network.hidden)
        if not depth or not view.has_data or view.picture.panels:
            raise MlpvizError(
                f"{option('morph', True)} needs data and a hidden layer, and draws its own panel. "
                f"Give those, without {option('panels')}."
            )
        super().__init__([view], SQUARE, "How the trained network bends space")
        self.epochs = np.linspace(0, depth, max(_FRAMES, 30 * depth)).tolist()
        names = ["input space", *(f"layer {layer + 1}" for layer in range(depth))]
        moves = [self._move(at) for at in self.epochs]
        self.captions = [
            "transformation, not training: "
            + (f"{names[step]} → {names[step + 1]}" if 0 < share < 1 else names[step + int(share)])
            for step, share in moves
        ]
        self.alt = (
            f"{self.title}. {data_phrase(view)} move from input space through "
            f"{' and '.join(names[1:])} of a trained network. The weights do not change."
        )

    def mount(self, slot: Slot) -> Show:
        view = self._view
        notes = []
        if max(self._network.hidden) > 2 or view.plane.description:
            notes.append("Layers of more than two neurons are shown in one fixed flat view.")
        notes += point_notes([view], on_plane=True, in_layers=True, rims=False)
        shorter = [[caption.replace("transformation, ", "")] for caption in self.captions]
        decorations = self.decorations(
            notes,
            "The weights are fixed. Points slide from layer to layer.",
            readouts=[[[caption] for caption in self.captions], shorter],
            legend=partial(Legend, view, slot.look, wrong=False),
        )
        body, show_decorations = mount_decorations(slot, decorations, 0)
        ax = limited_axes(slot, "morph", body, (0, 1, 0, 1))

        on_plane = view.has_grid
        lines = grid_lines(view.plane.limits) if on_plane else NO_LINE
        edge = NO_LINE
        if on_plane and self._network.class_count:
            edge = view.frame(-1).field((200, 200)).boundary()
        places = np.concatenate([view.places, lines, edge])
        inputs = np.concatenate(
            [view.points.X, view.plane.lift(np.nan_to_num(places[len(view.points) :]))]
        )
        stages, ends = self._stages(places, inputs), np.cumsum([len(view.points), len(lines)])
        dots = Dots(ax, slot, view, stages[0][: len(view.points)], rounds=5)
        mesh, boundary = grid_line(ax, slot), boundary_line(ax, slot)

        def show(position: int) -> None:
            step, share = self._move(self.epochs[position])
            points, grid, line = np.split(
                (1 - share) * stages[step] + share * stages[step + 1], ends
            )
            show_decorations(position)
            dots.move(points)
            mesh.set_data(grid.T)
            boundary.set_data(line.T)

        return show

    def strip(self, epochs: Sequence[float]) -> Composition:
        raise has_no_epochs("morph")

    def _move(self, at: float) -> tuple[int, float]:
        """Which step is under way, and how far, easing in and out."""
        step = min(int(at), len(self._network.hidden) - 1)
        along = float(np.clip((at - step - _PAUSE) / (1 - 2 * _PAUSE), 0, 1))
        return step, along * along * (3 - 2 * along)

    def _stages(self, places: Array, inputs: Array) -> list[Array]:
        """Each layer's places in the unit square, flipped so as to travel least."""
        stages = [_in_unit_square(places, self._view.plane.limits)]
        for layer, values in enumerate(self._network.forward(inputs).values[:-1]):
            space = layer_space(self._view, layer)
            flat = np.where(np.isnan(places), np.nan, space.project(values))
            flat = _in_unit_square(
                flat, _around(np.delete(flat, np.flatnonzero(self._view.is_far), 0))
            )
            turns = [
                np.abs(np.array(flip) - flat[:, ::order])
                for flip in ((0, 0), (0, 1), (1, 0), (1, 1))
                for order in (1, -1)
            ]
            stages.append(min(turns, key=partial(_travel, stages[-1])))
        return stages


def has_no_epochs(demonstration: str) -> MlpvizError:
    kind = demonstration.replace("_", "-")
    return MlpvizError(f"A {kind} has no epochs. Drop {option('at_epoch')}.")


def _travel(before: Array, after: Array) -> float:
    return float(np.nansum((after - before) ** 2))


def _around(places: Array) -> Limits:
    low, high = np.nanmin(places, axis=0), np.nanmax(places, axis=0)
    margin = 0.06 * np.where(high > low, high - low, 1)
    (left, bottom), (right, top) = low - margin, high + margin
    return left, right, bottom, top


def _in_unit_square(places: Array, limits: Limits) -> Array:
    left, right, bottom, top = limits
    return np.asarray((places - (left, bottom)) / (right - left, top - bottom))
