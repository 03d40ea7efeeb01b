"""A row of maps for each hidden layer: what a few of its neurons give all over the photo."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.network.activations import activation
from mlpviz.panels.base import Update, combined
from mlpviz.panels.photo.base import PhotoPanel, mapped_units, mount_picture, painting_at, photo_of
from mlpviz.panels.view import View
from mlpviz.run.painting import PaintedPhoto, color_bytes
from mlpviz.style import color
from mlpviz.style.look import Look
from mlpviz.style.slot import Box, Slot

_GAP, _LOWEST_ROW, _HEADING = 0.36, 1.5, 1.4  # In text sizes.
_FEWEST_COLUMNS = 3
_PALEST = 0.06  # The share of the colour that the lowest value has, so that a map has an edge.

_ShowMap = Callable[[PaintedPhoto], None]


class _Rows(NamedTuple):
    """Where the maps go. The labels are on their left, or else above them."""

    layers: list[int]
    cells: list[list[Box]]
    has_labels_above: bool
    left: float  # Of the labels.

    @property
    def area(self) -> float:
        return sum(cell.width * cell.height for row in self.cells for cell in row)


@dataclass(frozen=True)
class NeuronMaps(PhotoPanel):
    """What the panel "neurons" shows of a photo."""

    neurons: int | None = None

    name, alt = "neurons", "maps of some neurons of each layer"
    widest = 4.0

    def check(self, view: View) -> None:
        super().check(view)
        if self.is_empty(view):
            raise MlpvizError(
                f"This model has no hidden neurons to map. Change {option('panels')}."
            )

    def is_empty(self, view: View) -> bool:
        return not view.hidden

    def notes(self, views: Sequence[View]) -> list[str]:
        view, notes = views[0], []
        if not view.final.network:
            notes.append("Maps: the first neurons of each dense layer")
        else:
            notes.append("The maps of layer 1 go from smooth to rough")
            notes += ["Other layers show their smoothest maps"] if len(view.hidden) > 1 else []
        high = "bright" if view.theme.is_dark else "dark"
        is_bounded = all(
            activation(name).bounds for name in view.final.activations[: len(view.hidden)]
        )
        notes.append(
            f"{high.capitalize()} is high" + ("" if is_bounded else ", on each map's own scale")
        )
        return [*notes, *super().notes(views)]

    def mount(self, slot: Slot, view: View) -> Update:
        look = slot.look
        rows = self._largest_rows(slot, view)
        theme, last = view.theme, painting_at(view, -1)
        ramp = color.ramp(color.mix(theme.background, theme.positive, _PALEST), theme.positive)
        updates = list[_ShowMap]()

        def mount_map(box: Box, layer: int, index: int) -> _ShowMap:
            label = f"neuron-{layer + 1}-{last.units[layer][index] + 1}"
            show = mount_picture(slot.at(box), view, label, ramp).show
            low, high = _value_range(view.final.activations[layer], last.maps[layer][index])

            def show_map(painting: PaintedPhoto) -> None:
                show(
                    color_bytes(
                        (painting.maps[layer][index].astype(np.float32) - low) / (high - low)
                    )
                )

            return show_map

        for layer, cells in zip(rows.layers, rows.cells, strict=True):
            # The first layer's neurons were chosen for their range, so both its ends are shown.
            end = len(last.units[0]) if view.final.network and not layer else len(cells)
            indices = np.linspace(0, end - 1, len(cells)).round().astype(int).tolist()
            updates += map(mount_map, cells, [layer] * len(cells), indices)
            name, count = _labels(view, layer, len(cells), len(rows.layers))
            left, top, middle = rows.left, cells[0].top, cells[0].top + cells[0].height / 2
            places = [(left, middle - 0.25 * look.small), (left, middle + look.small)]
            if rows.has_labels_above or cells[0].height < 2.3 * look.small:
                baseline = (
                    top - 0.4 * look.small if rows.has_labels_above else middle + 0.35 * look.small
                )
                after = left + look.width(name, look.small, bold=True) + 0.5 * look.small
                places = [(left, baseline), (after, baseline)]
            slot.write(*places[0], name, look.small, bold=True)
            slot.write(*places[1], count, look.small, theme.muted)
        show_maps = combined(updates)
        return lambda frame: show_maps(painting_at(view, frame.position))

    def used(self, slot: Slot, view: View) -> tuple[float, float]:
        """The width and the height that the maps and their labels would take of this slot."""
        rows = self._largest_rows(slot, view)
        right = max(row[-1].right for row in rows.cells)
        return right - rows.left, rows.cells[-1][0].bottom - slot.box.top

    def _largest_rows(self, slot: Slot, view: View) -> _Rows:
        return max((self._rows(slot, view, above) for above in (False, True)), key=lambda r: r.area)

    def _rows(self, slot: Slot, view: View, has_labels_above: bool) -> _Rows:
        """As many layers as can be seen, the first and the last among them."""
        look, box, aspect = slot.look, slot.box, photo_of(view).aspect
        gap, heading = _GAP * look.text, _HEADING * look.text * has_labels_above
        most = int((box.height + gap) / (_LOWEST_ROW * look.text + heading + gap))
        count = min(max(most, 1), len(view.hidden), self.option("neurons", view))
        layers = np.linspace(0, len(view.hidden) - 1, count).round().astype(int).tolist()
        tallest = max((box.height + gap) / count - gap - heading, 1)
        kept = [
            min(len(mapped_units(view)[layer]), self.option("neurons", view) // count)
            for layer in layers
        ]
        room = box
        if not has_labels_above:
            room = box.inset(_label_width(view, look, count, tallest < 2.6 * look.small))
        fitting = (room.width + gap) / (tallest * aspect + gap)
        columns = min(max(int(np.ceil(fitting - 0.15)), _FEWEST_COLUMNS), max(kept))
        width = min(max((room.width + gap) / columns - gap, 1), tallest * aspect)
        left = (
            room.left
            if has_labels_above or columns < 5
            else room.right + gap - columns * (width + gap)
        )
        step = width / aspect + gap + heading
        cells = [
            [
                Box(
                    left + column * (width + gap),
                    box.top + heading + row * step,
                    width,
                    width / aspect,
                )
                for column in range(min(columns, own))
            ]
            for row, own in enumerate(kept)
        ]
        return _Rows(layers, cells, has_labels_above, box.left + max(left - room.left, 0))


def _labels(view: View, layer: int, maps: int, layers: int) -> tuple[str, str]:
    of_all = f" of {len(view.hidden)}" if layers < len(view.hidden) else ""
    return f"layer {layer + 1}{of_all}", f"{maps} of {view.hidden[layer]:,}"


def _label_width(view: View, look: Look, layers: int, is_one_line: bool) -> float:
    labels = [_labels(view, layer, 0, layers) for layer in range(len(view.hidden))]
    name, count = (
        max(look.width(t, look.small, True) for t in own) for own in zip(*labels, strict=True)
    )
    return (name + count if is_one_line else max(name, count)) + look.small


def _value_range(name: str, last: Array) -> tuple[float, float]:
    """The ends of a map's colours: those of its activation, or else of its last values."""
    low, high = activation(name).bounds or (float(last.min()), float(last.max()))
    return low, high if high > low else low + 1
