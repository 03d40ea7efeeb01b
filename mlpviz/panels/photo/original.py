"""The photo itself, with earlier paintings of it and the sizes of the photo and the network."""

from dataclasses import dataclass

import numpy as np
from matplotlib.patches import Rectangle

from mlpviz.panels.base import Update, combined
from mlpviz.panels.photo.base import PhotoPanel, mount_picture, painting_at, photo_of
from mlpviz.panels.view import Frame, View
from mlpviz.run.painting import color_bytes
from mlpviz.style.slot import Box, Slot, reword

_LABEL, _FACT, _GAP = 1.45, 3.75, 0.5  # Heights in text sizes, and so are the next two.
_NARROWEST_FACTS, _SMALLEST_MOMENT = 9.5, 1.9
_NAME = "the photo"
_MOMENTS = (0.08, 0.25, 0.6)  # As shares of the film.
_PICTURE_SHARE = 0.45  # Of the height. The facts give way before the picture gets less.


@dataclass(frozen=True)
class Original(PhotoPanel):
    """The photo that a network learns to paint, at the size that it was given to the network.

    Where there is room, it also shows three earlier paintings, and how many numbers the photo and
    the network each hold. Its name is "photo".

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("photo", resolution=16), hidden=[8], epochs=5)
    >>> scene = mv.Scene(run, panels=["painting", mv.panels.Original()])
    """

    name, alt = "photo", "the photo"
    needs_network = needs_one_shape = False

    def mount(self, slot: Slot, view: View) -> Update:
        box, text, aspect = slot.box, slot.look.text, photo_of(view).aspect
        label, gap = _LABEL * text, _GAP * text
        name_width = slot.look.width(_NAME, slot.look.small, bold=True)
        has_facts = view.has_network and view.final.network and box.width >= _NARROWEST_FACTS * text
        facts = 2 * _FACT * text if has_facts else 0
        picture = _top_left(box.inset(bottom=label), aspect)
        if not view.has_network:
            picture = box.inset(bottom=label).fitted(aspect)
        rest = box.inset(left=max(picture.width, name_width) + 2 * gap)
        is_beside = rest.width >= _NARROWEST_FACTS * text
        if not is_beside:
            if box.height - label - facts >= _PICTURE_SHARE * box.height:
                picture = _top_left(box.inset(bottom=label + facts), aspect)
            rest = box.inset(top=picture.height + label)
        _draw_photo(slot.at(picture), view)
        if not view.has_network:
            return lambda frame: None
        if facts and rest.height >= facts - 1:
            _draw_facts(slot.at(rest.inset(top=rest.height - facts)), view)
            rest = rest.inset(bottom=facts)
        in_a_row = rest.inset(top=0 if is_beside else gap / 2).columns(
            [1] * len(_MOMENTS), gap / 1.5
        )
        beside = Box(picture.right + 2 * gap, box.top, box.right - picture.right - 2 * gap, 0)
        in_a_column = beside._replace(height=picture.height + label).rows([1] * len(_MOMENTS), 0)
        places = [[_top_left(c.inset(bottom=label), aspect) for c in in_a_row]]
        if not is_beside:
            places.append([_top_left(c.inset(bottom=label), aspect) for c in in_a_column])
        return _mount_moments(slot, view, max(places, key=lambda own: own[0].width), in_a_row[0])


def _top_left(box: Box, aspect: float) -> Box:
    return box.fitted(aspect)._replace(left=box.left)


def _draw_photo(slot: Slot, view: View) -> None:
    look, box, photo = slot.look, slot.box, photo_of(view)
    mount_picture(slot, view, "photo").show(color_bytes(photo.picture(*view.data.all_rows())))
    baseline, size = box.bottom + 1.15 * look.text, f"{photo.width} × {photo.height}"
    slot.write(box.left, baseline, _NAME, look.small, bold=True)
    if look.width(f"{_NAME}   {size}", look.small, bold=True) <= box.width:
        slot.write(box.right, baseline, size, look.small, look.theme.muted, align="right")


def _draw_facts(slot: Slot, view: View) -> None:
    """Two bars on one scale: the numbers that the network was shown, and those that it has."""
    look, data, network = slot.look, view.data, view.frame(-1).network
    pixels = f"{len(data):,} training pixels" if data.test else f"{len(data):,} pixels"
    is_grey = not np.ptp(data.y, axis=1).any()  # Then each pixel is one number, and not three.
    facts = [
        (
            len(data) if is_grey else data.y.size,
            [f"numbers in {pixels}", f"in {pixels}", "numbers"],
            look.theme.rule,
        ),
        (network.parameter_count, ["weights and biases"], look.theme.ink),
    ]
    most = max(count for count, *_ in facts)
    for box, (count, wordings, shade) in zip(slot.box.rows([1, 1], 0), facts, strict=True):
        slot.write(
            box.left, box.bottom - 1.95 * look.text, f"{count:,}", 1.2 * look.text, bold=True
        )
        wording = look.fitting(wordings, box.width, look.small)
        slot.write(box.left, box.bottom - 0.85 * look.text, wording, look.small, look.theme.muted)
        left, bottom = slot.fraction(box.left, box.bottom)
        right, top = slot.fraction(
            box.left + box.width * count / most, box.bottom - 0.45 * look.text
        )
        bar = Rectangle((left, bottom), right - left, top - bottom, color=shade, linewidth=0)
        slot.figure.add_artist(bar)


def _mount_moments(slot: Slot, view: View, boxes: list[Box], cell: Box) -> Update:
    """Each small painting appears when the film has come to it."""
    look, clock = slot.look, view.sequence.clock
    positions = [round(share * (len(clock) - 1)) for share in _MOMENTS]
    texts = [clock.text(clock.values[position]) for position in positions]
    room = cell.width if boxes[0].top == boxes[1].top else slot.box.right - boxes[0].left
    usual = max(round(0.88 * look.small), look.smallest)
    size = min(usual, int(room / max(look.width(text, 1) for text in texts)))
    is_legible = min(boxes[0].width, boxes[0].height) >= _SMALLEST_MOMENT * look.text
    is_legible &= size >= max(0.8 * usual, look.smallest)
    if not (is_legible and view.shows_training) or len(set(positions)) < len(positions):
        return lambda frame: None
    blank = color_bytes(np.full((1, 1, 3), look.theme.faint))

    def mount(box: Box, position: int, text: str) -> Update:
        show, was_reached = mount_picture(slot.at(box), view, "moment").show, None
        label = slot.write(box.left, box.bottom + 1.25 * size, "", size, look.theme.muted)

        def update(frame: Frame) -> None:
            nonlocal was_reached
            if (is_reached := frame.position % len(clock) >= position) != was_reached:
                show(painting_at(view, position).pixels if is_reached else blank)
                reword(label, text if is_reached and view.shows("clock") else "")
            was_reached = is_reached

        return update

    return combined(list(map(mount, boxes, positions, texts)))
