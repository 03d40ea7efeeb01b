"""One hidden neuron: where it fires, or its curve, or its weights as an image; and its caption."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.errors import listing
from mlpviz.data.columns import as_images, image_sides
from mlpviz.geometry.fields import grid_shape
from mlpviz.panels.base import Update, combined
from mlpviz.panels.parts.axes import cover_between_bands, empty_line, limited_axes
from mlpviz.panels.parts.dots import Dots
from mlpviz.panels.parts.firing import FiringShading, is_linear, is_two_sided, threshold, vote
from mlpviz.panels.parts.neuron_curves import mount_neuron_curve
from mlpviz.panels.parts.shading import repaint
from mlpviz.panels.targets import CLASS_NAME, Vote
from mlpviz.panels.view import Frame, View
from mlpviz.run.diagnosis import NeuronIndex
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.slot import LINES, Box, Slot, reword
from mlpviz.style.text import shortened

CAPTION_HEIGHT = 1.45  # In text sizes.
_LONGEST_NAME = 15
_TALL = (-1e4, 1e4)  # A curve's tile has its own height.


def shows_weights(view: View, layer: int = 0) -> bool:
    return bool(view.data.image_shape) and layer == 0 and view.final.network is not None


def cell_aspect(view: View) -> float:
    rows, columns = image_sides(view.data.image_shape)
    return columns / rows if shows_weights(view) else view.aspect


def reading_hint(view: View, layer: int | None = None) -> str:
    """For the tiles of all layers, or for one neuron of this layer."""
    layers = range(len(view.final.hidden)) if layer is None else [layer]
    linear = [own + 1 for own in layers if is_linear(view, own)]
    others = [view.final.activations[own] for own in layers if not is_linear(view, own)]
    which = "Each" if layer is None else "The"
    if not linear:
        return _usual_hint(view, which, others)
    if others:
        who = f"Layers {listing(linear)} have" if linear[1:] else f"Layer {linear[0]} has"
        return (
            f"{who} no activation, and so no threshold. {_usual_hint(view, 'Each other', others)}"
        )
    opening = f"{which} neuron is linear: it has no activation"
    if shows_weights(view):
        return f"{opening}. {_usual_hint(view, which, others)}"
    return f"{opening}, so it has no threshold and adds no bend."


def _usual_hint(view: View, which: str, activations: Sequence[str]) -> str:
    if shows_weights(view) and len(view.data.image_shape or ()) == 3:
        return "Each tile shows the colours that excite a neuron; mid-grey has no effect."
    if shows_weights(view):
        return f"Ink on a neuron's {_signs(view)[0]} pixels excites it; ink elsewhere calms it."
    if view.is_curve:
        if view.final.network is None or len(view.final.hidden) > 1:
            weighted = " The last layer's are times their weights." if view.final.network else ""
            return f"{which} neuron makes one curve.{weighted}"
        adds = "; the network adds them up" if which == "Each" else ""
        return f"{which} neuron makes one simple curve, drawn times its weight{adds}."
    adds = view.targets.words.votes if which == "Each" else ""
    if view.final.network is None:
        adds = ""
    elif adds and len(view.final.hidden) > 1:
        adds = "; the last layer votes"
    if "linear" in activations:  # Sampled sums, whose activation is unknown.
        return f"{which} neuron's weighted sum changes sign at its dashed line."
    if all(map(is_two_sided, activations)):
        if view.final.network is None or which != "Each":
            return f"{which} neuron changes sign at its dashed line."
        if len(view.final.hidden) > 1:
            return "Strong grey is +1 and faint grey is −1. The last layer votes on both sides."
        return view.targets.words.two_sided
    return f"{which} neuron fires on the shaded side of its dashed line{adds}."


def mount_neuron(
    slot: Slot,
    view: View,
    neuron: NeuronIndex,
    box: Box,
    size: float,
    shading: str,
    with_layer: bool = False,
    is_first: bool = True,
) -> Update:
    """A neuron's picture in `box`, with its caption above it in text of `size` (0 for none)."""
    if shows_weights(view, neuron[0]):
        ax = slot.blank_axes(tile_label(neuron), box)
        picture = _mount_weights(ax, view, neuron[1])
    else:
        ax = limited_axes(slot, tile_label(neuron), box, view.plane.limits)
        cover_between_bands(
            ax, view, (*view.plane.limits[:2], *_TALL) if view.is_curve else view.plane.limits
        )
        picture = (
            mount_neuron_curve(ax, slot, view, neuron, is_first)
            if view.is_curve
            else mount_map(ax, slot, view, neuron, shading)
        )
    if not size:
        return picture
    return combined([picture, mount_caption(ax, slot, view, neuron, size, with_layer)])


def tile_label(neuron: NeuronIndex) -> str:
    return f"neuron-{neuron[0] + 1}-{neuron[1] + 1}"


def mount_map(
    ax: Axes, slot: Slot, view: View, neuron: NeuronIndex, style: str, faint: bool = True
) -> Update:
    shape = grid_shape(view.final.network, *ax.bbox.size)
    shading = FiringShading(ax, view, neuron, style)
    if view.targets.has_faint_points or not faint:
        Dots(ax, slot.look, view, view.places, faint)
    width = float(np.clip(min(ax.bbox.size) / 70, 1.4, 3.2 * slot.look.unit))
    line = empty_line(ax, view.theme.ink, width, LINES, dashes=(4 * width, 2.2 * width))

    def update(frame: Frame) -> None:
        field = frame.field(shape, neurons=True)
        shading.show(frame, field)
        line.set_data(threshold(frame, field, neuron).T)

    return update


def _signs(view: View) -> tuple[str, tuple[Color, Color, Color]]:
    """The word for positive weights, and the colours from negative through zero to positive."""
    theme = view.theme
    if theme.name == "print":
        return "dark", (theme.background, theme.rule, theme.ink)
    return "pale" if theme.is_dark else "dark", (theme.negative, theme.background, theme.positive)


def _mount_weights(ax: Axes, view: View, unit: int) -> Update:
    shape, ramp = view.data.image_shape or (), color.ramp(*_signs(view)[1])
    final = view.frame(-1).network.weights[0][:, unit]
    reach = float(np.quantile(np.abs(final), 0.99)) or 1.0
    blank = np.zeros((*image_sides(shape), 4), np.uint8)
    image = ax.imshow(blank, interpolation="nearest", aspect="auto")

    def update(frame: Frame) -> None:
        shares = as_images(0.5 + frame.network.weights[0][:, unit] / reach / 2, shape)
        repaint(image, color.opaque(shares) if len(shape) == 3 else ramp.take(color.level(shares)))

    return update


def mount_caption(
    ax: Axes, slot: Slot, view: View, neuron: NeuronIndex, size: float, with_layer: bool
) -> Update:
    look, room, (layer, unit) = slot.look, ax.bbox.width, neuron
    prefix = f"{layer + 1}." if with_layer and len(view.final.hidden) > 1 else ""
    classes = [shortened(name, _LONGEST_NAME) for name in view.brief_class_names(_LONGEST_NAME)]
    # Wordings are judged with the widest number and class, so that neighbours are worded alike
    # and stay so through the film.
    longest = max(classes or ["weight"], key=look.width)
    widest = f"{prefix}{view.final.hidden[layer]}"
    least_note = look.width(
        f"class {longest} ×0.0" if view.has_numbered_classes else f"{longest} ×0.0", size
    )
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

    def fits(wording: str) -> bool:
        return look.width(wording.replace(CLASS_NAME, longest), size) <= room - taken

    def update(frame: Frame) -> None:
        cast = vote(frame, neuron)
        wordings, shade = _notes(frame, neuron, cast)
        voted = classes[cast.choice] if cast and cast.choice >= 0 else ""
        reword(note, next(filter(fits, wordings), "").replace(CLASS_NAME, voted), shade)

    return update


def _notes(frame: Frame, neuron: NeuronIndex, cast: Vote | None) -> tuple[list[str], Color]:
    """Wordings from the fullest to the shortest, and their colour."""
    view, status = frame.view, frame.statuses.get(neuron)
    if view.is_removed(neuron):
        return ["removed", "off"], view.theme.ink
    if status and (cast is None or status.kind not in view.targets.minor_faults):
        return status.phrases(), view.theme.ink
    has_threshold = not view.is_curve and view.final.activations[neuron[0]] != "linear"
    if has_threshold and frame.peak_sums(neuron[0])[neuron[1]] < 0:
        # It still matters, but with nothing shaded a vote would mislead.
        return ["stays below its threshold", "stays low", "low"], view.theme.ink
    if cast is None:
        return [], view.theme.muted
    fault = status.kind if status else ""
    return view.targets.vote_notes(cast, fault, view.has_numbered_classes)
