"""The words above a neuron: its name, and its vote or what ails it."""

from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from mlpviz.base import words
from mlpviz.look.color import Color
from mlpviz.look.look import shortened
from mlpviz.look.slot import Slot, reword
from mlpviz.panels.frame import Frame
from mlpviz.panels.panel import Update
from mlpviz.panels.parts.firing import Vote, vote
from mlpviz.panels.view import View
from mlpviz.run.diagnosis import Neuron

CAPTION_HEIGHT = 1.45  # In text sizes.
_LONGEST_NAME = 15
_CLASS = "\0"  # Where a wording takes the class's name.


def mount_caption(
    ax: Axes, slot: Slot, view: View, neuron: Neuron, size: float, with_layer: bool
) -> Update:
    look, room, (layer, unit) = slot.look, ax.bbox.width, neuron
    prefix = f"{layer + 1}." if with_layer and len(view.final.hidden) > 1 else ""
    classes = [shortened(name, _LONGEST_NAME) for name in view.class_names]
    # Wordings are judged with the widest number and class, so that neighbours are worded alike
    # and stay so through the film.
    longest = max(classes or ["weight"], key=look.width)
    widest = f"{prefix}{view.final.hidden[layer]}"
    least_note = look.width(f"{'class ' * view.has_numbered_classes}{longest} ×0.0", size)
    name = f"{prefix}{unit + 1}"
    if given := view.given_name(neuron):
        name = widest = look.elided(f"{name} {given}", room, size, bold=True)
    elif look.width(f"Neuron {widest}", size, bold=True) + least_note + 0.8 * size <= room:
        name, widest = f"Neuron {name}", f"Neuron {widest}"

    baseline = slot.figure.bbox.height - ax.bbox.y1 - 0.42 * size
    slot.write(ax.bbox.x0, baseline, name, size, bold=True, ax=ax)
    taken = look.width(widest, size, bold=True) + 0.5 * size
    # After a bare number the note follows closely, or it would seem to belong to the next one.
    x, align = (ax.bbox.x1, "right") if " " in name else (ax.bbox.x0 + taken, "left")
    note = slot.write(x, baseline, "", size, align=align, ax=ax)
    # Clipped to its own column, it is known never to touch the neighbours.
    column = Bbox.from_bounds(ax.bbox.x0, ax.bbox.y1 - size, room + 3, 3 * size)
    note.set(clip_box=column, clip_on=True)

    def fits(wording: str) -> bool:
        return look.width(wording.replace(_CLASS, longest), size) <= room - taken

    def update(frame: Frame) -> None:
        cast = vote(frame, neuron)
        wordings, shade = _notes(frame, neuron, cast)
        voted = classes[cast.choice] if cast and classes else ""
        reword(note, next(filter(fits, wordings), "").replace(_CLASS, voted), shade)

    return update


def _notes(frame: Frame, neuron: Neuron, cast: Vote | None) -> tuple[list[str], Color]:
    """Wordings from the fullest to the shortest, and their colour."""
    view, ailment = frame.view, frame.ailments.get(neuron)
    if view.is_removed(neuron):
        return ["removed", "off"], view.theme.ink
    if ailment and (ailment.kind != "saturated" or cast is None or view.data.is_regression):
        return ailment.phrases(), view.theme.ink
    if not view.is_curve and frame.peak_sums(neuron[0])[neuron[1]] < 0:
        # It still matters, but with nothing shaded a vote would mislead.
        return ["stays below its threshold", "stays low", "low"], view.theme.ink
    if cast is None:
        return [], view.theme.muted
    amount = _amount(abs(cast.weight))
    if view.data.is_regression:
        signed = ("+" if cast.weight >= 0 else "−") + amount
        return [f"weight {signed}", signed], view.theme.muted
    times, shade = f"×{amount}", view.swatches[cast.choice].text
    who = f"class {_CLASS}" if view.has_numbered_classes else _CLASS
    if ailment:
        return [f"saturated, {who} {times}", f"saturated {times}", "saturated", times], shade
    return [f"votes {who} {times}", f"{who} {times}", who, times], shade


def _amount(size: float) -> str:
    if not 0.05 <= size < 100:
        return words.short(size)
    return f"{size:.1f}" if size < 10 else f"{size:.0f}"
