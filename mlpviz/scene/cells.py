"""Several small figures in one. Comparisons, sheets and filmstrips are kinds of this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from matplotlib.lines import Line2D

from mlpviz.base import words
from mlpviz.look.color import Color
from mlpviz.look.slot import Slot, reword
from mlpviz.panels import Loss, Neurons, Panel, View
from mlpviz.panels.choice import panels_for, traits
from mlpviz.panels.loss import Curve, mount_charts
from mlpviz.panels.neuron import cell_aspect
from mlpviz.panels.neuron_grid import legible_arrangement
from mlpviz.panels.panel import together
from mlpviz.panels.parts.plane_axes import has_ticks
from mlpviz.scene import wording
from mlpviz.scene.cell_grid import HEADING_HEIGHT, place_cells
from mlpviz.scene.chrome import mount_trim
from mlpviz.scene.composition import Composition, Show
from mlpviz.scene.layout import Layout, arrange, indent
from mlpviz.scene.legend import Legend

_LEAST_NEURON_SIDE = 2.3  # In text sizes.
_MOST_ROOMY_CELLS = 9
_MOST_NAME_LINES = 4
_LINE_HEIGHT = 1.275  # In text sizes, as is the next.
_SAMPLE_WIDTH = 1.7  # The sample of a run's curve, before its name.


@dataclass(frozen=True)
class Cell:
    """`positions` has the snapshot to show in each frame. A new `group` starts a titled row."""

    name: str
    view: View
    positions: Sequence[int]
    group: str = ""
    details: str = ""  # The settings that set it apart, where its name does not give them.

    @property
    def heading(self) -> str:
        return ", ".join(filter(None, (self.name, self.details)))

    def scores(self, frame: int) -> list[str]:
        """Its accuracy in a frame, in full and in brief."""
        run = self.view.run
        metrics = run.metrics.at(run.epochs[self.positions[frame]])
        return [", ".join(wording.scores(metrics, brevity)) for brevity in (2, 3)]


class Cells(Composition):
    """Each cell has a name, a status, and the same panels in the same layout."""

    columns: int | None = None
    shows_epoch = True
    curves: Sequence[Curve] = ()  # If any, the first are the cells' own, in order.

    def __init__(
        self, cells: Sequence[Cell], epochs: Sequence[float], title: str, size: tuple[int, int]
    ) -> None:
        self.cells, self.epochs = cells, epochs
        views = list(dict.fromkeys(cell.view for cell in cells))
        super().__init__(views, size, title, [t for c in cells for t in (c.heading, c.group)])
        self.look = self.look.scaled(0.85)
        # The run with the most neurons sets the layout for all, so that their panels match.
        self._fullest = max(views, key=lambda view: sum(view.final.hidden))
        self.panels = self._checked_panels()
        first_end = min(view.run.epochs[-1] for view in views)
        self.captions = [
            f"{'up to ' * (epoch > first_end)}epoch {words.epoch_text(epoch)}" for epoch in epochs
        ]
        scores = self.result(-1) or "; ".join(dict.fromkeys(cell.group for cell in cells))
        what = wording.panel_phrase(self.panels)
        self.alt = f"{self.title}. {len(cells)} panels side by side show {what}. {scores}."

    def status(self, cell: Cell, frame: int) -> list[str]:
        """Wordings for a cell's state, from the fullest to the shortest."""
        return cell.scores(frame)

    def status_color(self, cell: Cell, frame: int) -> Color:
        return self.look.theme.muted

    def result(self, position: int) -> str:
        named = (
            f"{cell.name}: {self.status(cell, position)[0]}"
            + (f" ({cell.details})" if cell.details else "")
            for cell in self.cells
        )
        return "" if self.cells[0].group else "; ".join(named)

    def mount(self, slot: Slot) -> Show:
        panels = [panel for panel in self.panels if not (self.curves and isinstance(panel, Loss))]
        about = [traits(panel) for panel in panels]
        one_key = len({(*view.class_names, *view.target_range) for view in self.views}) == 1
        legend = partial(Legend, self.views[0], slot.look, wrong=any(a.rings_wrong for a in about))
        tested = ["Dashed curves are the test rows."] * any(curve.prefix for curve in self.curves)
        trim = self.trim(
            wording.disclosures(self.views, panels) + tested,
            caption="",
            readouts=[[[caption] for caption in self.captions]] * self.shows_epoch,
            legend=legend if one_key and any(a.shows_points for a in about) else None,
        )
        body, show_trim = mount_trim(slot, trim, 0)
        shows = [show_trim]
        if self.curves:
            body, below = body.rows([2.4 if panels else 0.3, 1], slot.look.text)
            show_charts = mount_charts(slot.at(below), self.curves)
            shows.append(lambda frame: show_charts(self.epochs[frame]))
        shows += self._mount_cells(slot.at(body), panels, own_keys=not one_key)
        return together(shows)

    def _checked_panels(self) -> list[Panel]:
        panels, _ = panels_for(self._fullest, self.picture.panels)
        if not self.picture.panels and not traits(panels[0]).shows_plane:
            panels = panels[:1]
        # A run without hidden layers just leaves the neurons' place empty.
        needed = [panel for panel in panels if not isinstance(panel, Neurons)]
        for view in self.views if needed else ():
            panels_for(view, needed)
        return panels

    def _mount_cells(self, slot: Slot, panels: list[Panel], own_keys: bool) -> list[Show]:
        groups = [(name, len(list(run))) for name, run in groupby(c.group for c in self.cells)]
        boxes = place_cells(slot, groups, self.columns)
        first = boxes[0]
        look = slot.look.scaled(min(1, max(first.width / slot.look.text / 22, 0.7)))
        slot = Slot(slot.figure, first, look)
        one_plane = len({view.slice.plane.limits for view in self.views}) == 1
        keys = {view: Legend(view, look, first.width, False) for view in self.views if own_keys}
        margin = indent(_bared(slot, one_plane), self._fullest, panels[0]) if panels else 0
        name_lines = self._name_lines(slot.at(first.inset(margin)))
        head = (HEADING_HEIGHT + _LINE_HEIGHT * name_lines) * look.text
        key_height = max((key.height for key in keys.values()), default=0)
        layout = self._layout(
            _bared(slot.at(first.inset(top=head + key_height)), one_plane), panels
        )

        shows = []
        for index, (cell, box) in enumerate(zip(self.cells, boxes, strict=True)):
            placed = layout.moved(box.left - first.left, box.top - first.top)
            if placed.placed:  # The heading lines up with the first picture.
                lead, place = placed.placed[0]
                box = box.inset(indent(place, cell.view, lead))
            if keys:
                keys[cell.view].draw(slot, box.left, box.top + head + look.text)
            curve = self.curves[index] if self.curves else None
            shows += [
                self._mount_heading(slot.at(box), cell, curve, name_lines),
                _mounted(placed, cell),
            ]
        return shows

    def _layout(self, slot: Slot, panels: list[Panel]) -> Layout:
        """The panels of one cell. Neurons that were not asked for are shown only where they fit."""
        if not panels:
            return Layout([], 1)
        view = self._fullest
        layout = arrange(slot, view, panels)
        if self.picture.panels or not isinstance(panels[-1], Neurons):
            return layout
        aspect = cell_aspect(view.shaped(layout.aspect))
        plan = legible_arrangement(view, layout.placed[-1][1].box, slot.look, aspect)
        is_whole = sum(plan.counts) == sum(view.final.hidden)
        is_legible = plan.cell_side >= _LEAST_NEURON_SIDE * slot.look.text
        if is_whole and is_legible and len(self.cells) <= _MOST_ROOMY_CELLS:
            return layout
        return arrange(slot, view, panels[:1])

    def _name_lines(self, slot: Slot) -> int:
        """The lines that names take above the scores; 0 where both fit on one line."""
        look = slot.look
        room = slot.box.width - _SAMPLE_WIDTH * look.text * bool(self.curves)
        if len(self.cells) > _MOST_ROOMY_CELLS or all(
            look.width(cell.heading, bold=True) + look.width(self.status(cell, -1)[0]) + look.text
            <= room
            for cell in self.cells
        ):
            return 0
        needed = max(len(look.wrapped(cell.heading, room, bold=True)) for cell in self.cells)
        return max(min(needed, _MOST_NAME_LINES, int(slot.box.height / look.text / 5)), 1)

    def _mount_heading(self, slot: Slot, cell: Cell, curve: Curve | None, name_lines: int) -> Show:
        look, box = slot.look, slot.box
        left, baseline = box.left, box.top + 1.15 * look.text
        if curve:
            middle = baseline - 0.35 * look.text
            ends = [slot.fraction(left + x * look.text, middle) for x in (0.1, 1.2)]
            slot.figure.add_artist(Line2D(*zip(*ends, strict=True), **curve.style(4 * look.unit)))
            left += _SAMPLE_WIDTH * look.text
        name_room, bold, step = box.right - left, not cell.group, _LINE_HEIGHT * look.text
        if name_lines:
            lines = look.wrapped(cell.heading, name_room, bold=bold, most=name_lines)
            status, room = slot.write(box.left, baseline + name_lines * step), box.width
        else:
            # The name gives way to the shortest form of the score.
            score = look.width(self.status(cell, -1)[-1]) + 0.4 * look.text
            lines = [look.elided(cell.heading, name_room - score, bold=bold)]
            status = slot.write(box.right, baseline, align="right")
            room = name_room - look.width(lines[0], bold=bold) - 0.4 * look.text
        for index, line in enumerate(lines):
            slot.write(left, baseline + index * step, line, bold=bold)
        return lambda frame: reword(
            status, look.fitting(self.status(cell, frame), room), self.status_color(cell, frame)
        )


def _bared(slot: Slot, one_plane: bool) -> Slot:
    """Axis labels that would only repeat are dropped once there is no room for ticks."""
    return replace(slot, bare=one_plane and not has_ticks(slot))


def _mounted(layout: Layout, cell: Cell) -> Show:
    if not cell.view.final.hidden:
        kept = [(panel, slot) for panel, slot in layout.placed if not isinstance(panel, Neurons)]
        layout = Layout(kept, layout.aspect)
    show = layout.mount(cell.view)
    return lambda frame: show(cell.positions[frame])
