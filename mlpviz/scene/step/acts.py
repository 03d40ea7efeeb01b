"""One step of backpropagation in four acts, as a film and as a sheet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.settings import PictureSettings
from mlpviz.export.film import Tab
from mlpviz.panels import View
from mlpviz.panels.parts.edges import sign_words
from mlpviz.panels.parts.nodes import input_names, output_names
from mlpviz.run.clock import NO_TIME, Clock
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.run.worked_step import WorkedStep
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.decorations import above_notes, notes_height
from mlpviz.scene.header import LargeScore
from mlpviz.scene.notes import NO_REGION, alt_notes
from mlpviz.scene.step.equations import ACTS, equations, figure
from mlpviz.scene.step.flow import Flow, flow_height, scales_inputs
from mlpviz.scene.step.region import UnmarkedRegion, answer_line, fits_region, mount_region
from mlpviz.scene.step.working import Working, mount_act_bar
from mlpviz.style.look import is_upright
from mlpviz.style.slot import Box, Slot

_SIZE, _SHEET_SIZE = (1280, 800), (2200, 1400)
_LEAST_ACT = (540, 380)  # The pixels that one act needs on a sheet.
_ACT_FRAMES, _MOVING_FRAMES, _ACT_SECONDS = 75, 30, 5  # After the motion, there is time to read.
_SIDE_BY_SIDE_FROM = 44  # The least width for a plane beside the diagram, in text sizes.
_BESIDE_GAP, _STACKED_GAP = 1.5, 0.8  # In text sizes.
_BESIDE, _STACKED = [5.0, 3.0], [1.0, 1.15]  # Shares, from the left and from the top.
_UPRIGHT_TEXT, _NARRATED_TEXT = 0.8, 0.9  # Smaller text leaves room for the pictures.
_SHEET_HEADER_TEXT, _SHEET_ACT_TEXT = 0.75, 0.5
_SHEET_HEADING = 1.3  # In text sizes.
_TITLE = "One step of backpropagation"


class StepFilm(Composition):
    """The four acts in turn, or one of them. Its clock counts the acts that have passed."""

    part_count = 7

    def __init__(self, step: WorkedStep, picture: PictureSettings) -> None:
        for name in ("panels", "morph", "build_up", "without"):
            if getattr(picture, name):
                raise MlpvizError(f"A step draws its own panels. Remove {option(name)}.")
        self._step, self.acts = step, ACTS if step.act == "all" else (step.act,)
        self._shares = np.linspace(0, 1, _MOVING_FRAMES // 2 + 1).tolist()
        self._moved = list(map(step.moved, self._shares))
        networks = list(map(step.objective.in_target_units, self._moved))
        moving = SnapshotSequence(
            Clock("share of the update", self._shares), networks, step.run.data
        )
        self._view = View(moving, replace(picture, hollow=False))
        super().__init__([self._view], _SIZE, _TITLE)
        if is_upright(self.size) or picture.say:
            self.look = self.look.scaled(_UPRIGHT_TEXT if is_upright(self.size) else _NARRATED_TEXT)

        count = _ACT_FRAMES * len(self.acts)
        self.clock = Clock("act", (np.arange(1, count + 1) / _ACT_FRAMES).tolist())
        self.stops = range(_ACT_FRAMES - 1, count, _ACT_FRAMES)
        ends = zip(self.acts, self.stops, strict=True)
        self.spans = {act: range(stop + 1 - _ACT_FRAMES, stop + 1) for act, stop in ends}
        self.seconds = _ACT_SECONDS * len(self.acts)
        self._equations = {
            a: own for a, own in equations(step, self._name).items() if a in self.acts
        }
        sentences = {act: self._in_words(act) for act in self.acts}
        self.captions = [sentences[act] for act in self.acts for _ in range(_ACT_FRAMES)]
        opening = f"{self.title}, on {self._about()}."
        self.alt = " ".join([opening, *sentences.values(), *self._details()])

    def mount(self, slot: Slot) -> Show:
        losses = [figure(self._step.loss_of(network)) for network in self._moved]
        scores = [
            LargeScore("", [""])
            if act == "forward"  # The loss is not known yet.
            else LargeScore(losses[moment], ["loss on this row", "loss"])
            for act, _, moment in map(self._stage, range(len(self.clock)))
        ]
        foot = slot.box.bottom
        slot, show_header = self.mount_header(slot, scores)
        show_bar = None
        if self._view.shows("clock"):
            box, show_bar = mount_act_bar(slot.at(slot.box._replace(height=foot - slot.box.top)))
            slot = slot.at(box)
            bar = box._replace(top=box.bottom, height=foot - box.bottom)
            if self.acts == ACTS:
                boxes = bar.columns([1] * len(ACTS), 0)
                self.tabs = list(map(Tab, map(str.title, ACTS), self.stops, boxes))
        show_acts, shown = self.mount_acts(slot), None

        def show(position: int) -> None:
            nonlocal shown
            if (stage := self._stage(position)) != shown:
                shown = stage
                show_header(position)
                show_acts(position)
                if show_bar:
                    show_bar(stage[0])

        return show

    def mount_header(self, slot: Slot, scores: Sequence[LargeScore] = ()) -> tuple[Slot, Show]:
        remark = f"Plain gradient descent on {self._about()}."
        return self.decorated(slot, remarks=[remark], scores=scores)

    def mount_acts(self, slot: Slot) -> Show:
        """The diagram and the plane, over the working."""
        look, box, view = slot.look, slot.box, self._view
        working = self._working(slot, view.plane_is_faithful)
        is_wide = box.width >= _SIDE_BY_SIDE_FROM * look.text and box.aspect > 1

        def split(whole: Box) -> Sequence[Box]:
            """The diagram's box and the plane's. A phone shows the diagram with its equations."""
            if is_wide:
                return whole.columns(_BESIDE, _BESIDE_GAP * look.text)
            return whole.rows(_STACKED, _STACKED_GAP * look.text)[::-1]

        has_plane = view.plane_is_faithful and fits_region(
            slot.at(split(box.inset(bottom=working.height))[1]), view
        )
        if not has_plane:
            working = self._working(slot, has_plane=False)
        show_working, box = working.mount(slot), box.inset(bottom=working.height)
        show_plane = None
        if has_plane:
            box, beside = split(box)
            show_plane = mount_region(slot.at(beside), view, self._step)
        notes = self._notes()
        if box.height - notes_height(notes, look, box.width) >= flow_height(look, 3):
            box = above_notes(slot.at(box), notes).box
        flow = Flow(slot.at(box), view, self._step) if box.height >= flow_height(look, 1) else None

        def show(position: int) -> None:
            act, share, moment = self._stage(position)
            show_working(act, share == 1 or act in ("loss", "update"))
            if flow:
                forward = share if act == "forward" else 1
                flow.show(self._moved[moment], forward, share if act == "backward" else 0)
            if show_plane:
                show_plane(moment)

        return show

    def _stage(self, position: int) -> tuple[str, float, int]:
        """A frame's act, the share of its motion that is done, and the network along the update."""
        act = self.acts[position // _ACT_FRAMES]
        share = min(position % _ACT_FRAMES / _MOVING_FRAMES, 1)
        return act, share, round(share * (len(self._moved) - 1)) if act == "update" else 0

    def _working(self, slot: Slot, has_plane: bool) -> Working:
        """The fullest working that leaves room for the diagram. The equations always stay."""
        look, box = slot.look, slot.box
        explanations = {act: self._explanation(act, has_plane) for act in self.acts}
        explained = Working(look, box.width, self._equations, explanations)
        if box.height - explained.height >= flow_height(look, 2):
            return explained
        labelled = Working(look, box.width, self._equations, {})
        if box.height - labelled.height >= flow_height(look, 1):
            return labelled
        return Working(look, box.width, self._equations, {}, is_labelled=False)

    def result(self, position: int) -> str:
        step = self._step
        losses = f"{figure(step.loss)} to {figure(step.loss_of(self._moved[-1]))}"
        return f"row {step.row}, weight {step.weight}, rate {step.lr:g}, loss {losses}"

    def still(self, epochs: Sequence[float], is_paged: bool) -> tuple[Composition, list[int]]:
        if epochs:
            raise MlpvizError(
                f"A step has no epochs. Choose which part of it to show with {option('act')}."
            )
        if is_paged or len(self.acts) == 1:
            return self, list(self.stops)
        width, height = self.picture.size or _SHEET_SIZE
        columns = _sheet_columns(width / height)
        if width / columns < _LEAST_ACT[0] or height * columns / len(ACTS) < _LEAST_ACT[1]:
            return self, [self.stops[ACTS.index("backward")]]
        return _StepSheet(self), [0]

    def _name(self, column: int, unit: int) -> str:
        sizes = self._step.network.sizes
        if column == len(sizes) - 1 and sizes[-1] == 1:
            return "the output"
        if column == len(sizes) - 1:
            return f"output {output_names(self._view, self._step.network)[unit]}"
        if column:
            number = f"{column}.{unit + 1}" if len(sizes) > 3 else unit + 1
            return self._view.given_name((column - 1, unit)) or f"neuron {number}"
        return input_names(self._view, self._step.network)[unit]

    def _about(self) -> str:
        step, run = self._step, self._step.run
        y = run.data.y[step.row]
        truth = self._view.targets.target_text(y, f"{self._view.names.label} = {figure(y)}")
        moment = f", at {run.clock.text(run.epochs[step.position])}" if len(run) > 1 else ""
        return f"row {step.row:,} ({truth}){moment}"

    def _explanation(self, act: str, has_plane: bool) -> str:
        layer, source, unit = self._step.weight
        own, view = self._name(layer + 1, unit), self._view
        has_line = has_plane and view.shows("boundary") and answer_line(view, 0, (60, 60)).size > 0
        weight = f"the weight from {self._name(layer, source)} to" if source >= 0 else "the bias of"
        return {
            "forward": "Each neuron weighs its inputs, adds its bias and applies its activation.",
            "loss": "The loss says how far the output is from the target.",
            "backward": f"Errors flow back along the edges. The chain rule for {weight} {own}:",
            "update": "Every weight and bias takes a step against its gradient."
            + (" The grey line is from before." if has_line else ""),
        }[act]

    def _in_words(self, act: str) -> str:
        lines = (" ".join(term.text for term in line) for line in self._equations[act])
        return f"{act.title()}: {'; '.join(lines)}."

    def _notes(self) -> list[str]:
        notes = [f"{sign_words(self._view.theme)[1].title()} edges are negative"]
        if self._step.objective.scales_targets:
            notes.append("The target is scaled")
        return notes if self._view.plane_is_faithful else [*notes, NO_REGION]

    def _details(self) -> list[str]:
        """For the alt text, which also has the notes that a small figure leaves out."""
        step, view = self._step, self._view
        details = [f"{note}." for note in self._notes()]
        if scales_inputs(step):
            details.append("The inputs are scaled, as the network sees them.")
        if len(step.run) > 1:
            details.append(
                "This is plain gradient descent on one row, not the run's own next update."
            )
        if step.rate_is_chosen:
            details.append("The learning rate is chosen so that the move shows.")
        return details + (alt_notes([view], [UnmarkedRegion()]) if view.plane_is_faithful else [])


def _sheet_columns(aspect: float) -> int:
    return 2 if aspect > 0.8 else 1


class _StepSheet(Composition):
    """The end of every act, in one picture."""

    def __init__(self, film: StepFilm) -> None:
        super().__init__(film.views, _SHEET_SIZE, _TITLE)
        self._film, self.alt, self.clock, self.captions = film, film.alt, NO_TIME, [""]
        self._act_look = self.look.scaled(_SHEET_ACT_TEXT)
        self.look = self.look.scaled(_SHEET_HEADER_TEXT)

    def mount(self, slot: Slot) -> Show:
        slot = replace(self._film.mount_header(slot)[0], look=self._act_look)
        gap, size = 2 * slot.look.text, round(_SHEET_HEADING * slot.look.text)
        columns = _sheet_columns(self.size[0] / self.size[1])
        bands = slot.box.rows([1] * (len(ACTS) // columns), gap)
        boxes = [box for band in bands for box in band.columns([1] * columns, 1.5 * gap)]
        for index, (box, stop) in enumerate(zip(boxes, self._film.stops, strict=True)):
            slot.write(
                box.left, box.top + size, f"{index + 1}. {ACTS[index].title()}", size, bold=True
            )
            self._film.mount_acts(slot.at(box.inset(top=1.6 * size)))(stop)
        return lambda position: None
