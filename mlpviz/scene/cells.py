"""Several small figures in one: a comparison, a sheet of seeds, or a filmstrip."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from matplotlib.lines import Line2D

from mlpviz.base import words
from mlpviz.look import color
from mlpviz.look.box import Box
from mlpviz.look.slot import Slot, reword
from mlpviz.panels import Loss, Neurons, View
from mlpviz.panels.choice import panels_for, traits
from mlpviz.panels.loss import Curve, mount_charts, run_curves
from mlpviz.panels.neuron import cell_aspect
from mlpviz.panels.neurons import legible_arrangement
from mlpviz.panels.parts.plane_axes import has_ticks
from mlpviz.scene import wording
from mlpviz.scene.chrome import mount_trim
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.layout import Layout, arrange, indent
from mlpviz.scene.legend import Legend

_LEAST_NEURON_SIDE = 2.3  # In text sizes.
_HEADING_HEIGHT = 1.7


@dataclass(frozen=True)
class Cell:
    """`positions` has the snapshot to show in each frame. A new `group` starts a titled row."""

    name: str
    view: View
    positions: Sequence[int]
    group: str = ""


class Cells(Composition):
    def __init__(
        self,
        cells: Sequence[Cell],
        epochs: Sequence[float],
        title: str,
        columns: int | None = None,
        with_loss: bool = False,
    ) -> None:
        self._cells, self.epochs, self._columns = cells, epochs, columns
        self._groups = [list(members) for _, members in groupby(cells, lambda cell: cell.group)]
        views = list(dict.fromkeys(cell.view for cell in cells))
        names = [text for cell in cells for text in (cell.name, cell.group)]
        super().__init__(views, self._default_size(), title, names)
        self.look = self.look.scaled(0.85)
        # The run with the most neurons sets the layout for all, so that their panels match.
        self._fullest = max(views, key=lambda view: sum(view.final.hidden))
        asked = self.picture.panels
        panels, _ = panels_for(self._fullest, asked)
        self._panels = [p for p in panels if not isinstance(p, Loss) or not with_loss]
        self._with_loss = with_loss and (not asked or len(self._panels) < len(panels))
        if not asked and not any(traits(panel).shows_plane for panel in panels[:1]):
            self._panels = panels[:1]
        for view in views:
            panels_for(view, [p for p in self._panels if not isinstance(p, Neurons)] or ["loss"])
        self._one_key = len({(*v.class_names, *v.target_range) for v in views}) == 1
        first_end = min(view.run.epochs[-1] for view in views)
        self.captions = [
            f"{'up to ' * (epoch > first_end)}epoch {words.epoch_text(epoch)}" for epoch in epochs
        ]
        scores = self.result(-1) or "; ".join(group[0].group for group in self._groups)
        what = wording.panel_phrase(self._panels or [Loss()])
        self.alt = f"{self.title}. {len(cells)} panels side by side show {what}. {scores}."

    def mount(self, slot: Slot) -> Show:
        about = [traits(panel) for panel in self._panels]
        legend = partial(Legend, self.views[0], slot.look, wrong=any(a.rings_wrong for a in about))
        curves = (
            run_curves([cell.view.run for cell in self._cells], self.views[0])
            if self._with_loss
            else []
        )
        tested = ["Dashed curves are the test rows."] * any(curve.prefix for curve in curves)
        trim = self.trim(
            wording.disclosures(self.views, self._panels) + tested,
            "",
            readouts=[] if self._columns else [[[caption] for caption in self.captions]],
            legend=legend if self._one_key and any(a.shows_points for a in about) else None,
        )
        body, show_trim = mount_trim(slot, trim, 0)
        shows = [show_trim]
        if curves:
            body, below = body.rows([2.4 if self._panels else 0.3, 1], slot.look.text)
            show_charts = mount_charts(slot.at(below), curves)
            shows.append(lambda position: show_charts(self.epochs[position]))

        boxes = self._place(slot, body)
        look = slot.look.scaled(min(1, max(boxes[0].width / slot.look.text / 22, 0.7)))
        first = Slot(slot.figure, boxes[0], look)
        keys = (
            [] if self._one_key else [Legend(v, look, first.box.width, False) for v in self.views]
        )
        head = _HEADING_HEIGHT * look.text * (1.75 if self._is_two_line(first) else 1)
        layout = self._layout(
            first.at(first.box.inset(top=head + max((k.height for k in keys), default=0)))
        )
        for index, (cell, box) in enumerate(zip(self._cells, boxes, strict=True)):
            placed = layout.moved(box.left - boxes[0].left, box.top - boxes[0].top)
            if not cell.view.final.hidden:
                placed = placed._replace(
                    placed=[p for p in placed.placed if not isinstance(p[0], Neurons)]
                )
            here = first.at(_over_picture(box, placed, cell.view))
            if keys:
                keys[self.views.index(cell.view)].draw(
                    here, here.box.left, box.top + head + look.text
                )
            shows.append(
                self._mount_cell(
                    here, cell, placed, curves[index] if curves else None, self._is_two_line(first)
                )
            )

        def show(position: int) -> None:
            for one in shows:
                one(position)

        return show

    def result(self, position: int) -> str:
        named = (f"{cell.name}: {self._status(cell, position)[0]}" for cell in self._cells)
        return "" if self._cells[0].group else "; ".join(named)

    def strip(self, epochs: Sequence[float]) -> Composition:
        frames = dict.fromkeys(
            min(range(len(self.epochs)), key=lambda i: abs(self.epochs[i] - e)) for e in epochs
        )
        cells = [
            Cell(
                f"Epoch {words.epoch_text(cell.view.run.epochs[at])}",
                cell.view,
                [at],
                f"{cell.group} {cell.name}".strip(),
            )
            for cell in self._cells
            for at in (cell.positions[frame] for frame in frames)
        ]
        return Cells(cells, self.epochs[-1:], self.title, columns=min(len(frames), 5))

    def _default_size(self) -> tuple[int, int]:
        if self._columns:
            rows = sum(math.ceil(len(group) / self._columns) for group in self._groups)
            width = min(560 * max(self._columns, 2), 1920)
            return width, min(round(rows * (width / self._columns + 20) / 2) * 2 + 140, 4096)
        return (
            (1600, 1080) if len(self._cells) < 3 else (1920, 1080 if len(self._cells) < 7 else 1440)
        )

    def _place(self, slot: Slot, body: Box) -> list[Box]:
        """Equal boxes, in the number of columns that makes them largest."""
        text = slot.look.text
        headed = _HEADING_HEIGHT * text if self._groups[0][0].group else 0
        gap = text * (1.3 if len(self._cells) < 10 else 0.5)

        def cell_size(columns: int) -> tuple[float, float]:
            rows = sum(math.ceil(len(group) / columns) for group in self._groups)
            height = (body.height - headed * len(self._groups) + gap) / rows - gap
            return max((body.width + gap) / columns - gap, 1), max(height, 1)

        def merit(columns: int) -> float:
            width, height = cell_size(columns)
            return min(width, 1.25 * (height - 2 * text))

        columns = max(range(1, max(map(len, self._groups)) + 1), key=merit)
        if self._columns and (headed or not self.picture.size):
            columns = self._columns
        (width, height), boxes, top = cell_size(columns), [], body.top
        for group in self._groups:
            heading = slot.look.elided(group[0].group, body.width, bold=True)
            slot.write(body.left, top + 1.2 * text, heading, bold=True)
            for index in range(len(group)):
                down, across = divmod(index, columns)
                boxes.append(
                    Box(
                        body.left + across * (width + gap),
                        top + headed + down * (height + gap),
                        width,
                        height,
                    )
                )
            top = boxes[-1].bottom + gap
        return boxes

    def _layout(self, slot: Slot) -> Layout:
        """The panels of one cell. Neurons that were not asked for are shown only where they fit."""
        view, panels = self._fullest, self._panels
        if not panels:
            return Layout([], 1)
        one_plane = len({v.slice.plane.limits for v in self.views}) == 1
        slot = replace(slot, bare=one_plane and not has_ticks(slot))
        layout = arrange(slot, view, panels)
        if self.picture.panels or not isinstance(panels[-1], Neurons):
            return layout
        aspect = cell_aspect(view.shaped(layout.aspect))
        plan = legible_arrangement(view, layout.placed[-1][1].box, slot.look, aspect)
        fits = plan.cell_side >= _LEAST_NEURON_SIDE * slot.look.text and len(self._cells) < 10
        return (
            layout
            if fits and sum(plan.counts) == sum(view.final.hidden)
            else arrange(slot, view, panels[:1])
        )

    def _is_two_line(self, slot: Slot) -> bool:
        """Whether a cell's status needs a line of its own."""
        needed = max(
            slot.look.width(cell.name, bold=True) + slot.look.width(self._status(cell, -1)[-2])
            for cell in self._cells
        )
        return len(self._cells) < 10 and needed + 6 * slot.look.text > slot.box.width

    def _mount_cell(
        self, slot: Slot, cell: Cell, layout: Layout, curve: Curve | None, two_line: bool
    ) -> Show:
        look, box = slot.look, slot.box
        left, baseline = box.left, box.top + 1.15 * look.text
        if curve:
            ends = [
                slot.fraction(left + x * look.text, baseline - 0.35 * look.text) for x in (0.1, 1.2)
            ]
            slot.figure.add_artist(Line2D(*zip(*ends, strict=True), **curve.style(4 * look.unit)))
            left += 1.7 * look.text
        name = look.elided(cell.name, box.right - left, bold=not cell.group)
        slot.write(left, baseline, name, bold=not cell.group)
        room = (
            box.width
            if two_line
            else box.right - left - look.width(name, bold=True) - 0.4 * look.text
        )
        where = (box.left, baseline + 1.3 * look.text) if two_line else (box.right, baseline)
        status = slot.write(*where, color=look.theme.muted, align="left" if two_line else "right")
        alarm = color.readable(look.theme.negative, look.theme.background, look.theme.ink)
        update, view = layout.mount(cell.view), cell.view.shaped(layout.aspect)

        def show(position: int) -> None:
            frame = view.frame(cell.positions[position])
            # On a sheet, the runs that fall short stand out.
            is_short = cell.group and not self._columns and frame.metrics.get("accuracy", 1) < 1
            shade = alarm if is_short and position == len(self.epochs) - 1 else look.theme.muted
            reword(status, look.fitting(self._status(cell, position), room), shade)
            update(frame)

        return show

    def _status(self, cell: Cell, position: int) -> list[str]:
        """Its score, and its own epoch where that is not the frame's, from fullest to shortest."""
        run, at = cell.view.run, cell.positions[position]
        metrics, epoch = run.metrics.at(run.epochs[at]), run.epochs[at]
        full, brief = (", ".join(wording.scores(metrics, brevity)) for brevity in (2, 3))
        if (
            at == len(run) - 1
            and (run.stopped or epoch < self.epochs[position])
            and not self._columns
        ):
            held = wording.ending(run)
            last = "diverged" if run.stopped == "diverged" else brief
            return [
                f"{held}, {full}",
                f"{held}, {brief}",
                held,
                f"{run.stopped or 'ended'}, {brief}",
                last,
            ]
        own = f"epoch {words.epoch_text(epoch)}, " * (
            epoch != self.epochs[position] and not self._columns
        )
        return [own + full, own + brief, brief][bool(cell.group and not self._columns) :]


def _over_picture(box: Box, layout: Layout, view: View) -> Box:
    """A cell's box, narrowed to line its heading up with its first picture."""
    if not layout.placed:
        return box
    panel, slot = layout.placed[0]
    return box.inset(indent(slot, view, panel))
