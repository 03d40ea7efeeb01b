"""For a table: a tile for each first-layer neuron, with the real rows at that neuron's value."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from mlpviz.base.errors import MlpvizError, option
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.table.headings import HEADING_HEIGHT, ignores_inputs, mount_heading, response
from mlpviz.panels.table.inputs import neuron_columns
from mlpviz.panels.table.lanes import has_many_small_classes
from mlpviz.panels.table.margins import LABEL_GAP, TICKS_HEIGHT, beside_labels
from mlpviz.panels.table.tiles import (
    ColumnTile,
    LaneTile,
    has_votes,
    quantity,
    shared_ends,
    tile_points,
)
from mlpviz.panels.view import View
from mlpviz.style.look import Look
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import Slot

_TILE, _TALLEST = 5.4, 12  # In text sizes.


@dataclass(frozen=True)
class RowNeurons(BasePanel):
    """The form that the "neurons" panel takes beside "predictions"."""

    neurons: int | None = None

    name, alt, shape = "neurons", "each neuron's value for the real rows", "band"
    shows_points = shows_rows = True

    def check(self, view: View) -> None:
        if self.is_empty(view):
            raise MlpvizError(
                f"This model has no hidden neurons. Leave neurons out of {option('panels')}."
            )

    def is_empty(self, view: View) -> bool:
        return not view.hidden

    def caption(self, view: View) -> str:
        return f"Each dot is a row, placed by the neuron's {quantity(view)} for it."

    def notes(self, views: Sequence[View]) -> list[str]:
        view = views[0]
        if not has_votes(view) or len(view.swatches) == 2 or view.theme.name == "print":
            return []
        return ["A heading says when its neuron fires. Then it adds (blue) or subtracts (orange)"]

    def details(self, views: Sequence[View]) -> list[str]:
        view = views[0]
        units = view.most_influential(0, 8) if view.final.network else []
        return [_in_words(view, unit) for unit in units]

    def needs_legend(self, slot: Slot, view: View) -> set[str]:
        return {"classes"} if view.class_names and not has_many_small_classes(view) else set()

    def label_width(self, view: View, look: Look) -> float:
        return look.width("4 of 16, 600 rows", look.small) + LABEL_GAP * look.text

    def height(self, view: View, look: Look) -> float:
        return (HEADING_HEIGHT + _TILE + TICKS_HEIGHT) * look.text

    def mount(self, slot: Slot, view: View) -> Update:
        look = slot.look
        box, margin = beside_labels(slot, self.label_width(view, look))
        box = box.inset(top=HEADING_HEIGHT * look.text, bottom=TICKS_HEIGHT * look.text)
        box = box._replace(height=min(box.height, _TALLEST * look.text))
        columns = neuron_columns(view, box, look, self.option("neurons", view))
        _write_title(slot.at(box), view, len(columns), margin)
        kind = LaneTile if view.class_names else ColumnTile
        ends = shared_ends(view, list(columns), is_symmetric=has_votes(view) and kind is LaneTile)
        updates: list[Update] = []
        for index, (unit, cell) in enumerate(columns.items()):
            tile = kind(slot.at(cell), view, unit, ends, 0 if index else margin)
            updates += [tile.show, mount_heading(tile.ax, slot.at(cell), view, unit)]
        if has_votes(view) and len(columns) == view.hidden[0]:
            for before, after in pairwise(columns.values()):
                between = (before.right + after.left) / 2, box.top + box.height / 2
                slot.write_centred(*between, "+", size=1.2 * look.text, color=look.theme.muted)
        return combined(updates)


def _in_words(view: View, unit: int) -> str:
    if ignores_inputs(view.frame(-1), unit):
        return f"The weights of neuron {unit + 1} are near 0."
    inputs = " and ".join(wordings[0] for wordings in response(view, unit))
    return f"Neuron {unit + 1} responds to {inputs}."


def _write_title(slot: Slot, view: View, shown: int, margin: float) -> None:
    """In the margin, say which neurons have tiles, and how many rows, where those are not all."""
    look, width, rows = slot.look, view.hidden[0], len(tile_points(view))
    title = "layer 1" if len(view.hidden) > 1 else "neurons" if width > 1 else "neuron"
    parts = [f"{shown} of {width:,}"] if shown < width else []
    parts += [f"{rows:,} rows"] if rows < view.points.total else []
    left, room = slot.box.left - margin, margin - 0.15 * look.text
    middle = slot.box.top - HEADING_HEIGHT * look.text / 2
    baseline = middle + (-0.2 if parts else HALF_DIGIT) * look.text
    slot.write(left, baseline, look.fitting([title], room, bold=True), bold=True)
    size = look.small if look.width(", ".join(parts), look.small) <= room else look.smallest
    note = look.fitting([", ".join(parts), *parts], room, size)
    slot.write(left, baseline + 0.9 * look.text, note, size, look.theme.muted)
