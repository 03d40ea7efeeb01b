"""A network bending input space into each of its layers in turn. It is not training."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.contours import NO_AREA, NO_LINE, Area
from mlpviz.geometry.projections import Projection
from mlpviz.panels import Frame, View
from mlpviz.panels.base import combined
from mlpviz.panels.parts.axes import boundary_line, grid_line, limited_axes
from mlpviz.panels.parts.dots import Dots, WrongDots
from mlpviz.panels.parts.plane_labels import PlaneLabels, Space
from mlpviz.panels.parts.shading import Fill
from mlpviz.run.clock import Clock
from mlpviz.run.run import Run
from mlpviz.scene.captions import data_phrase
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.decorations import above_notes
from mlpviz.scene.legend import Legend
from mlpviz.scene.morph_stages import Move, ShadedSheet, Stages, Track
from mlpviz.scene.notes import point_notes
from mlpviz.scene.progress import Progress
from mlpviz.scene.single import SQUARE
from mlpviz.style import color
from mlpviz.style.slot import Slot

_FRAMES, _FRAMES_A_LAYER = 120, 30
_PAUSE = 0.12  # The share of a step spent resting at each end.
_FADE = 0.25  # The share of a move in which a sheet fades out or in.
_FADE_STEPS = 6  # Few, since each adds colours to a GIF.
_UNIT_SQUARE = (0.0, 1.0, 0.0, 1.0)


class _Names(NamedTuple):
    """The size of the classes' names, and their middles as x + iy, in pixels from bottom left."""

    track: Track
    size: float


class Morph(Composition):
    """A film of input space moving into each layer of one snapshot: by default the last."""

    def __init__(self, view: View, epoch: float | None = None) -> None:
        sequence = view.sequence
        sequence.require_weights(option("morph", True))
        if not view.hidden or not view.has_data:
            lack = "data" if view.hidden else "a hidden layer"
            raise MlpvizError(f"{option('morph', True)} needs {lack}. Give that, or remove it.")
        if view.picture.panels:
            raise MlpvizError(f"A morph draws its own panel. Remove {option('panels')}.")
        times, depth = sequence.clock.values, len(view.hidden)
        position = len(times) - 1 if epoch is None else sequence.clock.nearest(epoch)
        if isinstance(sequence, Run):
            view = View(sequence.keeping([position]), view.picture)
        # Weights that were never trained have no moment to name.
        when = "" if list(times) == [0] else f" at {sequence.clock.text(times[position])}"
        super().__init__([view], SQUARE, "How the network bends space")
        self._view, self._remark = view, f"This is not training: the weights{when} stay fixed."
        frames = max(_FRAMES, _FRAMES_A_LAYER * depth)
        self.clock = Clock("layer", np.linspace(0, depth, frames).tolist())
        starts = [min(int(at), depth - 1) for at in self.clock.values]
        self._moves = [
            Move(n, float(eased(at - n))) for n, at in zip(starts, self.clock.values, strict=True)
        ]
        names = ["input space", *(f"layer {layer + 1}" for layer in range(depth))]
        self._move_names = [
            f"{names[stage]} → {names[stage + 1]}" if 0 < share < 1 else names[stage + int(share)]
            for stage, share in self._moves
        ]
        self.captions = [f"transformation, not training: {name}" for name in self._move_names]
        self.alt = (
            f"{self.title}. {data_phrase(view)} move from input space through "
            f"{' and '.join(names[1:])} of the network{when}. The weights do not change, and the "
            "view follows the points."
        )

    def mount(self, slot: Slot) -> Show:
        view, progress = self._view, Progress(self.clock.values, self._move_names)
        slot, show_decorations = self.decorated(slot, remarks=[self._remark], progress=progress)
        stages = view.cached("morph stages", lambda: Stages(view))
        slot = above_notes(slot, self._notes())
        names = _class_names(slot, view, stages, self._moves)
        if names is None:
            slot = Legend(view, slot.look, slot.box.width, {"classes"}).draw_above(slot)
        ax = limited_axes(slot, "morph", slot.box, _UNIT_SQUARE)
        ax.set_axis_off()
        dots = Dots(ax, slot.look, view, stages.points[0], rounds=5)
        mistakes, wrong = WrongDots(ax, slot.look, dots), view.frame(-1).wrong
        sheets = [_mount_sheet(ax, slot, view, sheet) for sheet in stages.sheets]
        show_names = _mount_names(ax, slot, view, names) if names else lambda move: None

        def show(position: int) -> None:
            move = self._moves[position]
            fit = stages.fit_at(move)
            dots.move(fit(move.along(stages.points)))
            mistakes.show(wrong)
            for show_sheet in sheets:
                show_sheet(move, fit)
            show_names(move)

        return combined([show_decorations, show])

    def _notes(self) -> list[str]:
        view, notes = self._view, []
        if max(view.hidden) > 2 or view.plane.description:
            notes.append("A flat view of more than two dimensions")
        if view.shows("points"):
            notes += point_notes([view], on_plane=True, in_layers=False)
            if view.shows("mistakes") and view.frame(-1).wrong.any():
                notes.append("Mistakes are outlined")
            if view.data.test and view.picture.hollow:
                notes.append("Test points are hollow")
        return notes


def _mount_sheet(
    ax: Axes, slot: Slot, view: View, sheet: ShadedSheet
) -> Callable[[Move, Projection], None]:
    """It fades out on the way to a stage where it would be folded over itself."""
    fills, background = [Fill(ax) for _ in sheet.areas], view.theme.background
    mesh, boundary = grid_line(ax, slot), boundary_line(ax, slot)
    mesh.set(visible=view.shows("lines"), label="mesh")
    boundary.set_visible(view.shows("boundary"))

    def show(move: Move, fit: Projection) -> None:
        was_shown, will_be_shown = sheet.is_shown[move.stage : move.stage + 2]
        opacity = 1.0
        if not (was_shown and will_be_shown):
            distance = move.share if was_shown else 1 - move.share if will_be_shown else 1
            opacity = round(_FADE_STEPS * max(1 - distance / _FADE, 0)) / _FADE_STEPS
        for fill, (track, codes), swatch in zip(fills, sheet.areas, view.swatches, strict=False):
            area = Area(fit(move.along(track)), codes) if opacity else NO_AREA
            fill.show(area, color.mix(background, swatch.tint, opacity))
        for line, track in ((mesh, sheet.mesh), (boundary, sheet.boundary)):
            line.set_data((fit(move.along(track)) if opacity else NO_LINE).T)
            line.set_alpha(opacity)

    return show


def _class_names(slot: Slot, view: View, stages: Stages, moves: Sequence[Move]) -> _Names | None:
    """Names that travel with their classes, if they have room at each stage and never meet."""

    def boundaries(stage: int, last: Frame) -> list[Array]:
        return [sheet.boundary[stage] for sheet in stages.sheets if sheet.is_shown[stage]]

    track, sizes = [], []
    for stage, places in enumerate(stages.points):
        space = Space(f"morph {stage}", slot.box, _UNIT_SQUARE, places, lambda position: None)
        found = PlaneLabels(slot, view, False, partial(boundaries, stage), space).names
        if not found:
            return None
        track.append(np.array([name.centre for name in found]))
        sizes.append(found[0].size)
    size, middles = min(sizes), np.array([move.along(track) for move in moves]).T
    widths = [slot.look.width(view.class_phrase(k), size, bold=True) for k in range(len(middles))]
    for first, second in combinations(range(len(middles)), 2):
        gaps, reach = middles[first] - middles[second], (widths[first] + widths[second]) / 2
        if ((np.abs(gaps.real) < reach) & (np.abs(gaps.imag) < 1.2 * size)).any():
            return None
    return _Names(track, size)


def _mount_names(ax: Axes, slot: Slot, view: View, names: _Names) -> Callable[[Move], None]:
    style = {"size": names.size, "bold": True, "ax": ax}
    texts = [
        slot.write_centred(0, 0, view.class_phrase(index), color=swatch.text, **style)
        for index, swatch in enumerate(view.swatches)
    ]

    def show(move: Move) -> None:
        for text, middle in zip(texts, move.along(names.track), strict=True):
            slot.centre(text, slot.box.left + middle.real, slot.box.bottom - middle.imag)

    return show


def eased(along: Array | float) -> Array:
    """From 0 to 1, with a rest at each end."""
    moving = np.clip((along - _PAUSE) / (1 - 2 * _PAUSE), 0, 1)
    return np.asarray(moving * moving * (3 - 2 * moving))
