"""Share a box among panels. The layout reflows to the shape; it does not shrink."""

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from mlpviz.panels import BasePanel, View
from mlpviz.panels.base import Update, checked_update, combined
from mlpviz.panels.parts.axes import fitted_plane, plane_box
from mlpviz.panels.registry import PanelRows, is_built_in
from mlpviz.panels.table.margins import WIDEST_LABELS
from mlpviz.panels.view import fullest
from mlpviz.scene.composition import Show, StyledFigure
from mlpviz.scene.decorations import notes_height, write_notes
from mlpviz.scene.remounting import mount_in_turn
from mlpviz.style.slot import Box, Slot

_WIDE = 1.35
_ASPECTS = (0.8, 2.3)  # The plane is never stretched further than this.
_PLEASING_ASPECT = 1.5
_COMPLETE = 1.5  # The merit of having room for every tile.
_TALLEST_CELL = 0.85
_BANDS_BESIDE_FROM = 1.7  # The width of a box over its height.
_BANDS_SHARE = 0.56  # The most of the height that bands may take from the panel above them.
_BAND_GAP, _NARROWEST_BAND = 0.5, 18  # In text sizes.
_SMALLEST_LEAD = 16  # The square root of its area, in text sizes.
_ROOMY_TILE = 4.6  # In text sizes. Up to here, a tile needs room more than the region.

Placed = list[tuple[BasePanel, Slot]]
Notes = Sequence[Sequence[str]]
RoomFor = Callable[[BasePanel, Box], Box]  # The part of a box that is above a panel's notes.


class Layout(NamedTuple):
    """Panels in their slots, the aspect of the plane in all of them, and each panel's notes."""

    placed: Placed
    aspect: float
    notes: Notes = ()

    def needs_legend(self, view: View) -> set[str]:
        """What no panel explains by itself. A panel that names the classes does so for all."""
        return set().union(*(self._unexplained(part.shaped(self.aspect)) for part in view.parts))

    def _unexplained(self, view: View) -> set[str]:
        needs = [
            (panel, panel.needs_legend(slot, view))
            for panel, slot in self.placed
            if panel.shows_points and not panel.is_empty(view)
        ]
        if not needs:
            return set()
        marked = [own for panel, own in needs if panel.shape not in ("tiles", "band")]
        missing = {"classes"} if all("classes" in own for _, own in needs) else set()
        return missing | ({"marks"} if marked and all("marks" in own for own in marked) else set())

    def mount(self, view: View) -> Show:
        view = view.shaped(self.aspect)
        update = combined([mounted(panel, slot, view) for panel, slot in self.placed])
        for (panel, slot), notes in zip(self.placed, self.notes, strict=False):
            spare = 0.0
            if panel.shape == "plane":
                spare = plane_box(slot, view).bottom - fitted_plane(slot, view).bottom
            write_notes(slot.at(slot.box._replace(top=slot.box.bottom - spare)), notes)
        return lambda position: update(view.frame(position))

    def without_empty(self, view: View) -> "Layout":
        """Without the panels that have nothing to show of this view."""
        kept = [
            index
            for index, (panel, _) in enumerate(self.placed)
            if not all(map(panel.is_empty, view.parts))
        ]
        notes = [self.notes[index] for index in kept] if self.notes else ()
        return Layout([self.placed[index] for index in kept], self.aspect, notes)

    def moved(self, across: float, down: float) -> "Layout":
        def shifted(box: Box) -> Box:
            return box._replace(left=box.left + across, top=box.top + down)

        return self._replace(placed=[(p, slot.at(shifted(slot.box))) for p, slot in self.placed])


def arrange(
    slot: Slot,
    view: View,
    panels: list[BasePanel],
    rows: PanelRows | None = None,
    notes: Notes = (),
) -> Layout:
    """`notes` has a list for each panel, for which room is kept under that panel."""
    view = fullest([view])
    others = [panel for panel in panels if panel.shape not in ("tiles", "band")]
    slot = replace(slot, titled=len(others) > 1, bare=slot.bare or not view.shows("axes"))
    by_panel = {id(panel): own for panel, own in zip(panels, notes, strict=False)}

    def room_for(panel: BasePanel, box: Box) -> Box:
        return box.inset(bottom=notes_height(by_panel.get(id(panel), ()), slot.look, box.width))

    if rows and [len(row) for row in rows] == [1, 1] and panels[1].shape == "tiles":
        placed = _with_tiles(slot, view, panels[0], panels[1], False, room_for)
    elif not rows and len(panels) > 1 and all(panel.shape == "band" for panel in panels[1:]):
        placed = _with_bands(slot, view, panels, room_for)
    elif rows:
        shares = [
            0.6 if all(p.shape in ("strip", "tiles", "band") for p in row) else 1.0 for row in rows
        ]
        placed = _in_rows(slot, rows, shares)
    else:
        spare = spare_height(slot.at(room_for(panels[0], slot.box)), view, panels)
        slot = slot.at(slot.box.inset(top=0.45 * spare, bottom=0.55 * spare))
        placed = _flowed(slot, view, panels, room_for)
    placed = [(panel, place.at(room_for(panel, place.box))) for panel, place in placed]
    planes = [plane_box(place, view).aspect for panel, place in placed if panel.shape == "plane"]
    aspect = _clipped_aspect(planes[0]) if planes else _PLEASING_ASPECT
    return Layout(placed, aspect, [by_panel.get(id(panel), ()) for panel, _ in placed])


def spare_height(slot: Slot, view: View, panels: list[BasePanel]) -> float:
    """How much of a tall box a lone panel of the plane would leave empty."""
    if [panel.shape for panel in panels] != ["plane"]:
        return 0.0
    room = plane_box(replace(slot, titled=not panels[0].widens_plane), view)
    shaped = view.shaped(_clipped_aspect(room.aspect))
    return (
        room.height
        - room.fitted((shaped if panels[0].widens_plane else shaped.unwidened()).aspect).height
    )


def indent(slot: Slot, view: View, lead: BasePanel) -> float:
    """How far the lead panel's picture starts from the left, which the tiles line up with."""
    if lead.shape != "plane":
        return 0.0
    return plane_box(slot, view).left - slot.box.left


def _flowed(slot: Slot, view: View, panels: list[BasePanel], room_for: RoomFor) -> Placed:
    """The first panel and any small tiles take a block, and the rest go in a grid beside it."""
    tiled = next((panel for panel in panels if panel.shape == "tiles"), None)
    lead, *rest = [panel for panel in panels if panel is not tiled] or panels
    if tiled is None or tiled is lead:
        return _in_grid(slot, panels)
    if not rest:
        placed = _with_tiles(slot, view, lead, tiled, slot.box.aspect > _WIDE, room_for)
        main = room_for(lead, placed[0][1].box)
        # Default tiles are left out where they would make the main panel tiny.
        is_crowded = math.sqrt(main.width * main.height) < _SMALLEST_LEAD * slot.look.text
        return [(lead, slot)] if is_crowded and not view.picture.panels else placed
    gap = slot.look.text
    if slot.box.aspect > _WIDE:
        share = (0.75, 1.0, 1.3)[min(len(rest), 3) - 1]
        share *= float(np.interp(sum(view.final.hidden), (6, 10, 20), (1, 0.85, 0.72)))
        block, side = slot.box.columns([1, share], 1.6 * gap)
    else:
        block, side = slot.box.rows([1, 0.42 if len(rest) < 3 else 1.0], gap)
    beside = block.aspect > _WIDE
    return _with_tiles(slot.at(block), view, lead, tiled, beside, room_for) + _in_grid(
        slot.at(side), rest
    )


def _in_grid(slot: Slot, panels: list[BasePanel]) -> Placed:
    """Near-square cells, with any strips below them or beside a single one."""
    box = slot.box
    strips: list[BasePanel] = [panel for panel in panels if panel.shape == "strip"]
    cells = [panel for panel in panels if panel.shape != "strip"]
    if len(cells) == 1 == len(strips) and box.aspect > _WIDE:
        parts = box.columns([1.7, 1], 1.6 * slot.look.text)
        return [(cells[0], slot.at(parts[0])), (strips[0], slot.at(parts[1]))]
    if box.aspect > 2.2 or not cells:
        cells, strips = panels, []
    height = box.height * (0.64 if strips else 1)

    def useful_area(columns: int) -> float:
        across, down = box.width / columns, height / math.ceil(len(cells) / columns)
        shapes = (min(panel.widest, 1.6) for panel in cells)
        return sum(min(across, most * down) * min(down, across / (0.6 * most)) for most in shapes)

    columns = max(range(1, len(cells) + 1), key=useful_area)
    count = math.ceil(len(cells) / columns)
    # Where the rows are uneven, the first panel gets the roomier row.
    ends = [len(cells) - columns * later for later in reversed(range(count))]
    rows = [cells[max(end - columns, 0) : end] for end in ends]
    shares = [1.0] * count + ([0.56 * count**0.5] if strips else [])
    # Cells are not stretched to fill a tall box. They sit in its middle.
    tallest = _TALLEST_CELL * min(1, *(panel.widest / 1.6 for panel in cells))
    is_tall = len(cells) > 1 and not strips
    spare = max(height - count * box.width / columns / tallest, 0) if is_tall else 0
    slot = slot.at(box.inset(top=0.4 * spare, bottom=0.6 * spare))
    return _in_rows(slot, [*rows, strips] if strips else rows, shares)


def _in_rows(slot: Slot, rows: PanelRows, shares: list[float]) -> Placed:
    gap = slot.look.text
    return [
        (panel, slot.at(box))
        for row, band in zip(rows, slot.box.rows(shares, gap), strict=True)
        for panel, box in zip(row, band.columns([1] * len(row), 1.4 * gap), strict=True)
    ]


def _with_tiles(
    slot: Slot, view: View, lead: BasePanel, tiled: BasePanel, beside: bool, room_for: RoomFor
) -> Placed:
    """Try the divisions of the box, for the one where both parts are large and little is empty."""
    box, look = slot.box, slot.look
    on_plane = lead.shape == "plane"
    roomy = _ROOMY_TILE * (1.6 if view.is_curve else 1)  # A curve needs less room than a region.

    def divided(share: float) -> tuple[Box, Box]:
        if beside:
            main, side = box.columns([share, 1 - share], 1.2 * look.text)
            inner = slot.at(room_for(lead, main))
            below = main.bottom - plane_box(inner, view).bottom if on_plane else 0
            return main, side.inset(bottom=below)
        main, side = box.rows([share, 1 - share], 0.9 * look.text)
        return main, side.inset(indent(slot.at(main), view, lead))

    def merit(share: float) -> float:
        main, side = map(room_for, (lead, tiled), divided(share))
        room = plane_box(slot.at(main), view) if on_plane else main
        drawn = room.fitted(min(_clipped_aspect(room.aspect), lead.widest))
        aspect = drawn.aspect if on_plane else _PLEASING_ASPECT
        plan = tiled.tiles(view, side, look, aspect)
        tile_side = plan.tile_side
        main_side = math.sqrt(drawn.width * drawn.height)
        whole = room.width * room.height + side.width * side.height
        empty = whole - main_side**2 - math.prod(plan.size)
        gaps = plan.empty_cells * tile_side**2
        return (
            3 * math.log(main_side)
            + math.log(min(tile_side, 0.4 * main_side))
            + 2 * math.log(min(tile_side, roomy * look.text))
            + _COMPLETE * plan.is_complete
            - 5 * (empty + gaps) / (box.width * box.height)
            - 1.2 * math.log(drawn.aspect / min(_PLEASING_ASPECT, lead.widest)) ** 2
        )

    rough = max(np.arange(lead.least_share, 0.85, 0.02).tolist(), key=merit)
    main, side = divided(max((rough + np.arange(-0.018, 0.019, 0.002)).tolist(), key=merit))
    margin = 0 if beside else side.left - box.left
    return [(lead, slot.at(main)), (tiled, replace(slot, box=side, margin=margin))]


def _with_bands(slot: Slot, view: View, panels: list[BasePanel], room_for: RoomFor) -> Placed:
    """Bands go under the first panel, or in a wide box beside it. Their marks start on one line.

    Bands that nobody asked for are left out, the last first, where they would crowd that panel.
    """
    box, look, (lead, *bands) = slot.box, slot.look, panels
    gap, is_beside = _BAND_GAP * look.text, box.aspect > _BANDS_BESIDE_FROM
    main, side = (
        box.columns([1, 0.45 + 0.375 * len(bands)], 1.5 * look.text) if is_beside else (box, box)
    )

    def height(band: BasePanel) -> float:
        return band.height(view, look) + side.height - room_for(band, side).height + gap

    spare = room_for(lead, box).height - lead.height(view, look)
    room = side.height + gap if is_beside else min(_BANDS_SHARE * box.height, spare)
    is_narrow = side.width < _NARROWEST_BAND * look.text
    while bands and not view.picture.panels and (is_narrow or sum(map(height, bands)) > room):
        bands.pop()
    if not bands:
        return [(lead, slot)]
    if not is_beside:
        taken = min(sum(map(height, bands)), max(room, 0.6 * box.height))
        main, side = box.inset(bottom=taken), box.inset(top=box.height - taken + gap)

    def indented(stack: list[BasePanel], boxes: list[Box]) -> Placed:
        wanted = max(panel.label_width(view, look) for panel in stack)
        margin = round(min(wanted, WIDEST_LABELS * side.width))
        return [
            (panel, replace(slot, box=own.inset(margin), margin=margin))
            for panel, own in zip(stack, boxes, strict=True)
        ]

    boxes = side.rows([height(band) - gap for band in bands], gap)
    if is_beside or not lead.label_width(view, look):
        return [(lead, slot.at(main)), *indented(bands, boxes)]
    return indented([lead, *bands], [main, *boxes])


def mounted(panel: BasePanel, slot: Slot, view: View) -> Update:
    """A panel that follows neurons is mounted on each of the view's parts in turn."""
    if view.sequence.has_one_shape or not panel.needs_one_shape:
        return _mounted_once(panel, slot, view)

    def mount(index: int) -> Show:
        part = view.parts[index].shaped(view.aspect)
        if panel.is_empty(part):
            return lambda position: None
        update = _mounted_once(panel, slot, part)
        return combined([lambda position: update(part.frame(position))])

    show = mount_in_turn(slot, view.sequence.stretches, mount)
    return lambda frame: show(frame.position)


def _mounted_once(panel: BasePanel, slot: Slot, view: View) -> Update:
    is_ours = is_built_in(panel) or panel.holds_panels
    with nullcontext() if is_ours else cast(StyledFigure, slot.figure).adding_foreign():
        return checked_update(panel, panel.mount(slot, view))


def _clipped_aspect(aspect: float) -> float:
    return float(np.clip(aspect, *_ASPECTS))
