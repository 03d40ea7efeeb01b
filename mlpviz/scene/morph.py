"""A trained network bending input space into each of its layers in turn. It is not training."""

from functools import partial

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.contours import NO_LINE, grid_lines
from mlpviz.panels import View
from mlpviz.panels.hidden_space import layer_space
from mlpviz.panels.parts.axes import boundary_line, grid_line, limited_axes
from mlpviz.panels.parts.dots import Dots
from mlpviz.run.clock import Clock
from mlpviz.scene.captions import data_phrase
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.decorations import above_notes
from mlpviz.scene.legend import EVERYTHING, Legend
from mlpviz.scene.notes import point_notes
from mlpviz.scene.progress import Progress
from mlpviz.scene.single import SQUARE
from mlpviz.style.slot import Slot

_FRAMES, _FRAMES_A_LAYER = 120, 30
_MARGIN = 0.09
_PAUSE = 0.12  # The share of a step spent resting at each end.


class Morph(Composition):
    """A film of input space moving into each layer of the trained network in turn."""

    def __init__(self, view: View) -> None:
        self._view, self._network = view, view.sequence.require_weights(option("morph", True))[-1]
        depth = len(self._network.hidden)
        if not depth or not view.has_data or view.picture.panels:
            raise MlpvizError(
                f"{option('morph', True)} needs data and a hidden layer, and draws its own panel. "
                f"Give those, without {option('panels')}."
            )
        super().__init__([view], SQUARE, "How the trained network bends space")
        frames = max(_FRAMES, _FRAMES_A_LAYER * depth)
        self.clock = Clock("layer", np.linspace(0, depth, frames).tolist())
        names = ["input space", *(f"layer {layer + 1}" for layer in range(depth))]
        moves = [self._move(at) for at in self.clock.values]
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
        notes += point_notes([view], on_plane=True, in_layers=True)
        moves = [caption.partition(": ")[2] for caption in self.captions]
        slot, show_decorations = self.decorated(
            slot,
            remarks=[
                "This is not training. The weights are fixed, and the view follows the points."
            ],
            progress=Progress(self.clock.values, moves),
        )
        slot = Legend(view, slot.look, slot.box.width, EVERYTHING).draw_above(slot)
        body = above_notes(slot, notes).box
        ax = limited_axes(slot, "morph", body, (0, 1, 0, 1))

        on_plane = view.has_grid
        lines = grid_lines(view.plane.limits) if on_plane else NO_LINE
        edge = view.targets.boundary(view.frame(-1).field((200, 200))) if on_plane else NO_LINE
        places = np.concatenate([view.places, lines, edge])
        inputs = np.concatenate(
            [view.points.X, view.plane.lift(np.nan_to_num(places[len(view.points) :]))]
        )
        stages, ends = self._stages(places, inputs), np.cumsum([len(view.points), len(lines)])
        dots = Dots(ax, slot.look, view, stages[0][: len(view.points)], rounds=5)
        mesh, boundary = grid_line(ax, slot), boundary_line(ax, slot)

        def show(position: int) -> None:
            step, share = self._move(self.clock.values[position])
            between = (1 - share) * stages[step] + share * stages[step + 1]
            points, grid, line = np.split(self._around_points(between), ends)
            show_decorations(position)
            dots.move(points)
            mesh.set_data(grid.T)
            boundary.set_data(line.T)

        return show

    def _move(self, at: float) -> tuple[int, float]:
        """Which step is under way, and how far, easing in and out."""
        step = min(int(at), len(self._network.hidden) - 1)
        return step, float(eased(at - step))

    def _stages(self, places: Array, inputs: Array) -> list[Array]:
        """Each layer's places in the unit square, flipped so as to travel least."""
        stages = [self._around_points(places)]
        for layer, values in enumerate(self._network.forward(inputs).values[:-1]):
            space = layer_space(self._view, layer)
            flat = np.where(np.isnan(places), np.nan, space.project(values))
            flat = self._around_points(flat)
            turns = [
                np.abs(np.array(flip) - flat[:, ::order])
                for flip in ((0, 0), (0, 1), (1, 0), (1, 1))
                for order in (1, -1)
            ]
            stages.append(min(turns, key=partial(_travel, stages[-1])))
        return stages

    def _around_points(self, places: Array) -> Array:
        """Moved and stretched so that the points, which come first, fill the unit square."""
        points = places[: len(self._view.points)][~self._view.is_far]
        low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
        # Points that lie on one line are not pulled apart.
        span = np.where(high - low > 1e-9 * np.abs(high), high - low, 1)
        return np.asarray(0.5 + (1 - 2 * _MARGIN) * (places - (low + high) / 2) / span)


def eased(along: Array | float) -> Array:
    """From 0 to 1, with a rest at each end."""
    moving = np.clip((along - _PAUSE) / (1 - 2 * _PAUSE), 0, 1)
    return np.asarray(moving * moving * (3 - 2 * moving))


def _travel(before: Array, after: Array) -> float:
    return float(np.nansum((after - before) ** 2))
