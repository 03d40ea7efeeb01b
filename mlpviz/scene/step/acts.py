"""One step of backpropagation in four acts, as a film and as a sheet."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.settings import PictureSettings
from mlpviz.geometry.fields import grid_shape
from mlpviz.panels import Decision, View
from mlpviz.panels.parts.axes import boundary_line, empty_line, plane_axes, plane_box
from mlpviz.panels.parts.dots import Dots, dot_style
from mlpviz.panels.parts.nodes import node_names
from mlpviz.panels.parts.shading import OutputShading
from mlpviz.run.clock import NO_TIME, Clock
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.run.worked_step import WorkedStep
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.decorations import above_notes
from mlpviz.scene.legend import EVERYTHING, Legend
from mlpviz.scene.notes import NO_REGION, figure_notes
from mlpviz.scene.step.equations import ACTS, equations, figure
from mlpviz.scene.step.flow import Flow
from mlpviz.scene.step.working import mount_tabs, mount_working
from mlpviz.style.look import is_upright
from mlpviz.style.slot import BADGES, LINES, Slot

_SIZE, _SHEET_SIZE = (1280, 800), (2200, 1400)
_LEAST_ACT = (540, 380)  # The pixels that one act needs on a sheet.
_ACT_FRAMES, _MOVING_FRAMES, _ACT_SECONDS = 75, 30, 5  # After the motion, there is time to read.
_SIDE_BY_SIDE_FROM = 44  # In text sizes.
_TITLE = "One step of backpropagation"


class _Unmarked(Decision):
    """The region as a step shows it, for its notes: only the one row has a ring."""

    marks_mistakes = False


class StepFilm(Composition):
    """The four acts in turn, or one of them. Its clock counts the acts that have passed."""

    part_count = 7

    def __init__(self, step: WorkedStep, picture: PictureSettings) -> None:
        if picture.panels or picture.demonstration or picture.without:
            raise MlpvizError(
                f"A step draws its own panels. Drop {option('panels')}, "
                f"{option(picture.demonstration or 'morph', True)} and {option('without')}."
            )
        self._step, self.acts = step, ACTS if step.act == "all" else (step.act,)
        self._shares = np.linspace(0, 1, _MOVING_FRAMES // 2 + 1).tolist()
        self._moved = list(map(step.moved, self._shares))
        networks = list(map(step.objective.in_target_units, self._moved))
        moving = SnapshotSequence(
            Clock("share of the update", self._shares), networks, step.run.data
        )
        self._view = View(moving, replace(picture, hollow=False))
        super().__init__([self._view], _SIZE, _TITLE)
        if is_upright(self.size) or picture.say:  # Its many words leave the pictures little room.
            self.look = self.look.scaled(0.8 if is_upright(self.size) else 0.9)

        count = _ACT_FRAMES * len(self.acts)
        self.clock = Clock("act", (np.arange(1, count + 1) / _ACT_FRAMES).tolist())
        self.stops = range(_ACT_FRAMES - 1, count, _ACT_FRAMES)
        ends = zip(self.acts, self.stops, strict=True)
        self.spans = {act: range(stop + 1 - _ACT_FRAMES, stop + 1) for act, stop in ends}
        self.seconds = _ACT_SECONDS * len(self.acts)
        self._equations = equations(step, self._name)
        sentences = {act: self._in_words(act) for act in self.acts}
        self.captions = [sentences[act] for act in self.acts for _ in range(_ACT_FRAMES)]
        self.alt = f"{self.title}, on {self._about()}. {' '.join(sentences.values())}"

    def mount(self, slot: Slot) -> Show:
        return self.mount_acts(self.mount_heading(slot))

    def mount_heading(self, slot: Slot) -> Slot:
        about = self._about()
        slot, _ = self.decorated(slot, remarks=[f"{about[0].upper()}{about[1:]}."])
        if self._view.plane_is_faithful:
            slot = Legend(self._view, slot.look, slot.box.width, EVERYTHING).draw_above(slot)
        return above_notes(slot, self._notes())

    def mount_acts(self, slot: Slot) -> Show:
        look, (box, show_tabs) = slot.look, mount_tabs(slot)
        is_wide = box.width >= _SIDE_BY_SIDE_FROM * look.text and box.aspect > 1
        has_plane = self._view.plane_is_faithful and (is_wide or box.height > 42 * look.text)
        explanations = {act: self._explanation(act, has_plane) for act in self.acts}
        box, show_working = mount_working(slot.at(box), self._equations, explanations)
        show_plane: Callable[[int], None] | None = None
        if has_plane:
            split, shares = (box.columns, [5.0, 3.0]) if is_wide else (box.rows, [1.15, 1.0])
            box, beside = split(shares, look.text)
            show_plane = self._mount_plane(replace(slot, box=beside, titled=True))
        flow = Flow(slot.at(box), self._view, self._step)
        shown: list[object] = []

        def show(position: int) -> None:
            act = self.acts[position // _ACT_FRAMES]
            share = min(position % _ACT_FRAMES / _MOVING_FRAMES, 1)
            if [act, share] == shown:
                return
            shown[:] = act, share
            moment = round(share * (len(self._moved) - 1)) if act == "update" else 0
            show_tabs(act)
            show_working(act, share == 1 or act in ("loss", "update"))
            forward, backward = share if act == "forward" else 1, share * (act == "backward")
            flow.show(self._moved[moment], forward, backward)
            if show_plane:
                show_plane(moment)

        return show

    def result(self, position: int) -> str:
        step = self._step
        losses = f"{figure(step.loss)} to {figure(step.loss_of(self._moved[-1]))}"
        return f"row {step.row}, weight {step.weight}, rate {step.lr:g}, loss {losses}"

    def still(self, epochs: Sequence[float], is_paged: bool) -> tuple[Composition, list[int]]:
        if epochs:
            raise MlpvizError(f"A step's stills are its acts. Choose one with {option('act')}.")
        if is_paged or len(self.acts) == 1:
            return self, list(self.stops)
        width, height = self.picture.size or _SHEET_SIZE
        columns = _sheet_columns(width / height)
        if width / columns < _LEAST_ACT[0] or height * columns / len(ACTS) < _LEAST_ACT[1]:
            return self, [self.stops[ACTS.index("backward")]]
        return _StepSheet(self), [0]

    def _mount_plane(self, slot: Slot) -> Callable[[int], None]:
        look, step = slot.look, self._step
        view = self._view.shaped(float(np.clip(plane_box(slot, self._view).aspect, 0.7, 1.6)))
        theme = view.theme
        ax = plane_axes(slot, view, "decision", "The row, ringed")
        dots = Dots(ax, slot.look, view, view.places, faint=True)
        shading = None if view.is_curve else OutputShading(ax, view, view.picture.shading)
        old = empty_line(ax, theme.gradient, max(2.4 * look.unit, 1), LINES, linestyle="--")
        new, shape = boundary_line(ax, slot), grid_shape(step.network, *ax.bbox.size)

        row = step.run.data.with_rows(np.array([step.row]))
        place = view.plane.project(row.X)[0]
        place[1] = row.y[0] if row.X.shape[1] == 1 else place[1]
        shades, swatches = view.targets.point_groups()
        own = shades[np.abs(view.points.y - row.y[0]).argmin()]
        size = max(1.6 * dots.size, 12 * look.unit)
        ax.plot(*place, zorder=BADGES, **dot_style(swatches[int(own)], theme, size))
        (ring,) = ax.plot(*place, "o", markersize=2.2 * size, zorder=BADGES, label="row")
        ring.set(mfc="none", mec=theme.ink, mew=max(2.4 * look.unit, 1))

        old.set_data(_line(view, 0, shape))
        shown: list[int] = []

        def show(moment: int) -> None:
            if [moment] != shown:
                shown[:] = [moment]
                new.set_data(_line(view, moment, shape))
                if shading:
                    shading.show(view.frame(moment).field(shape))

        return show

    def _name(self, column: int, unit: int) -> str:
        sizes = self._step.network.sizes
        if column == len(sizes) - 1 and sizes[-1] == 1:
            return "the output"
        if column == len(sizes) - 1:
            return f"output {self._view.class_names[unit]}"
        if column:
            number = f"{column}.{unit + 1}" if len(sizes) > 3 else unit + 1
            return self._view.given_name((column - 1, unit)) or f"neuron {number}"
        return node_names(self._view, self._step.network, [[unit], [0]])[0][0]

    def _about(self) -> str:
        step, run = self._step, self._step.run
        y = run.data.y[step.row]
        truth = self._view.targets.target_text(y, figure(y))
        moment = f", at {run.clock.text(run.epochs[step.position])}" if len(run) > 1 else ""
        return f"row {step.row:,} ({truth}){moment}"

    def _explanation(self, act: str, has_plane: bool) -> str:
        layer, source, unit = self._step.weight
        own, view = self._name(layer + 1, unit), self._view
        has_line = has_plane and _line(view, 0, (60, 60)).size > 0
        weight = f"the weight from {self._name(layer, source)} to" if source >= 0 else "the bias of"
        return {
            "forward": "Each neuron weighs its inputs, adds its bias and applies its activation.",
            "loss": "The loss says how far the output is from the target.",
            "backward": f"Errors flow back along the edges. The chain rule for {weight} {own}:",
            "update": "Every weight and bias takes a step against its gradient."
            + (" Dashed: the line before." if has_line else ""),
        }[act]

    def _in_words(self, act: str) -> str:
        lines = (" ".join(term.text for term in line) for line in self._equations[act])
        return f"{act.title()}: {'; '.join(lines)}."

    def _notes(self) -> list[str]:
        step, view, inputs = self._step, self._view, self._step.network.input_map
        notes = [f"{view.theme.negative_name.title()} edges are negative."]
        notes = [] if view.theme.name == "print" else notes
        if len(step.run) > 1:
            notes.append(
                "This is plain gradient descent on one row, not the run's own next update."
            )
        if step.rate_is_chosen:
            notes.append("The rate is chosen so that the move shows.")
        scaled = {
            "Inputs": bool(inputs.center.any() or (inputs.scale != 1).any()),
            "Targets": step.objective.scales_targets,
        }
        if kinds := [kind for kind, is_scaled in scaled.items() if is_scaled]:
            notes.append(
                f"{' and '.join(kinds).capitalize()} are scaled, as the network sees them."
            )
        plain = _Unmarked(lines=False)
        return [*notes, *(figure_notes([view], [plain]) if view.plane_is_faithful else [NO_REGION])]


def _line(view: View, moment: int, shape: tuple[int, int]) -> Array:
    """The boundary or the fitted curve, as x and y."""
    frame = view.frame(moment)
    if view.is_curve:
        return np.column_stack(frame.curves()).T
    return view.targets.boundary(frame.field(shape)).T


def _sheet_columns(aspect: float) -> int:
    return 2 if aspect > 0.8 else 1


class _StepSheet(Composition):
    """The end of every act, in one picture."""

    def __init__(self, film: StepFilm) -> None:
        super().__init__(film.views, _SHEET_SIZE, _TITLE)
        self._film, self.alt, self.clock, self.captions = film, film.alt, NO_TIME, [""]
        self.look = self.look.scaled(0.5)

    def mount(self, slot: Slot) -> Show:
        slot, gap = self._film.mount_heading(slot), 2 * slot.look.text
        columns = _sheet_columns(self.size[0] / self.size[1])
        bands = slot.box.rows([1] * (len(ACTS) // columns), gap)
        boxes = [box for band in bands for box in band.columns([1] * columns, 1.5 * gap)]
        for box, stop in zip(boxes, self._film.stops, strict=True):
            self._film.mount_acts(slot.at(box))(stop)
        return lambda position: None
