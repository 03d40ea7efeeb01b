"""One hidden neuron: where it fires, or its curve, or its weights as an image; and its caption."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.errors import listing
from mlpviz.data.columns import as_images, image_sides
from mlpviz.geometry.fields import grid_shape
from mlpviz.network.activations import activation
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
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import LINES, Box, Slot, circle_diameter, reword
from mlpviz.style.text import shortened

CAPTION_HEIGHT = 1.72  # In text sizes, as is the next.
_CAPTION_MIDDLE = 0.95  # Its height above the tile.
_LONGEST_NAME = 15
_MOST_WORDED = 12  # With more neurons, the word "neuron" on each would only be clutter.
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
    which = "Each" if layer is None and sum(view.final.hidden) > 1 else "The"
    if not linear and view.shows_training and view.run.is_stuck:
        return ""  # It would speak of lines and of votes that a stuck network may not have.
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
            weighted = " The last layer's curves are weighted." if view.final.network else ""
            return f"{which} neuron makes one curve.{weighted}"
        adds = ", and the network adds them up" if which == "Each" else ""
        return f"{which} neuron makes one simple curve{adds}."
    adds = view.targets.words.votes if which == "Each" else ""
    if view.final.network is None:
        adds = ""
    elif adds and len(view.final.hidden) > 1:
        adds = ". The last layer votes"
    if "linear" in activations:  # Sampled sums, whose activation is unknown.
        return f"{which} neuron's weighted sum changes sign at its dashed line."
    if all(map(is_two_sided, activations)):
        if view.final.network is None or which != "Each":
            return f"{which} neuron changes sign at its dashed line."
        if len(view.final.hidden) > 1:
            return "Each neuron is positive on one side of its dashed line. The last layer votes."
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
    """A neuron's picture in `box`, with its caption above it in text of `size`."""
    if shows_weights(view, neuron[0]):
        ax = slot.blank_axes(tile_label(neuron), box)
        picture = _mount_weights(ax, view, neuron[1])
    else:
        ax = limited_axes(slot, tile_label(neuron), box, view.plane.limits)
        ax.spines[:].set_visible(False)
        cover_between_bands(
            ax, view, (*view.plane.limits[:2], *_TALL) if view.is_curve else view.plane.limits
        )
        picture = (
            mount_neuron_curve(ax, slot, view, neuron, is_first)
            if view.is_curve
            else mount_map(ax, slot, view, neuron, shading)
        )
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
    width = float(np.clip(min(ax.bbox.size) / 85, 1.2, 2.8 * slot.look.unit))
    line = empty_line(ax, view.theme.ink, width, LINES, dashes=(3.6 * width, 2.6 * width))
    line.set_visible(view.shows("lines"))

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
    return "blue", (theme.negative, theme.background, theme.positive)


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
    ax: Axes,
    slot: Slot,
    view: View,
    neuron: NeuronIndex,
    size: float,
    with_layer: bool,
    above: float = 0,
) -> Update:
    """Write "neuron" and its circled number on the left, and what it does on the right.

    `above` is the height of anything else between the caption and the axes.
    """
    look, (layer, unit), left = slot.look, neuron, ax.bbox.x0
    middle = slot.figure.bbox.height - ax.bbox.y1 - above - _CAPTION_MIDDLE * size
    baseline, small = middle + HALF_DIGIT * size, max(round(0.9 * size), look.smallest)
    classes = [shortened(name, _LONGEST_NAME) for name in view.brief_class_names(_LONGEST_NAME)]
    # Wordings are judged with the widest number and class, so that neighbours are worded alike
    # and stay so through the film.
    longest = max(classes or [""], key=look.width)
    circle = circle_diameter(look, view.final.hidden[layer], small)
    given = view.given_name(neuron)
    word = f"layer {layer + 1}, neuron" if with_layer and len(view.final.hidden) > 1 else "neuron"
    taken = look.width(word, size, bold=True) + 0.3 * size
    usual = (
        "votes up to ±0.0"
        if is_two_sided(view.final.activations[layer])
        else f"up to 0.0 for class {longest}"
    )
    needed = look.width(usual, small) if layer == len(view.final.hidden) - 1 else 0
    is_one_of_few = sum(view.final.hidden) <= _MOST_WORDED
    if with_layer or (
        is_one_of_few and not given and taken + circle + needed + 0.6 * size <= ax.bbox.width
    ):
        slot.write(left, baseline, word, size, bold=True, ax=ax)
        left += taken
    slot.circle_number(left + circle / 2, middle, unit + 1, small, ax)
    left += circle + 0.3 * size
    if given:
        given = look.elided(given, ax.bbox.x1 - left, size, bold=True)
        slot.write(left, baseline, given, size, bold=True, ax=ax)
        left += look.width(given, size, bold=True) + 0.5 * size
    # After a bare number the note follows closely, or it would seem to belong to the next one.
    is_bare = left < ax.bbox.x0 + circle + 0.4 * size
    x, align = (left, "left") if is_bare else (ax.bbox.x1, "right")
    room: float = ax.bbox.x1 - left
    note = slot.write(x, baseline, "", small, align=align, ax=ax)

    def fits(wording: str) -> bool:
        return look.width(wording.replace(CLASS_NAME, longest), small) <= room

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
    if status and status.kind == "mirror" and cast:  # Its vote may be flipped back.
        return [f"same line as {status.twin + 1}", f"like {status.twin + 1}"], view.theme.ink
    if status and (cast is None or status.kind not in view.targets.minor_faults):
        return status.phrases(), view.theme.warning if status.kind == "dead" else view.theme.ink
    has_threshold = not view.is_curve and view.final.activations[neuron[0]] != "linear"
    if has_threshold and frame.peak_sums(neuron[0])[neuron[1]] < 0:
        # It still matters, but with nothing shaded a vote would mislead.
        return ["stays below its threshold", "stays low", "low"], view.theme.ink
    if cast is None:
        return [], view.theme.muted
    name = view.final.activations[neuron[0]]
    largest = 1 if activation(name).bounds else np.abs(frame.values(neuron[0])[:, neuron[1]]).max()
    cast = cast._replace(largest_value=float(largest), is_two_sided=is_two_sided(name))
    wordings, shade = view.targets.vote_notes(cast, view.has_numbered_classes)
    if status:
        return [
            *(f"{status.kind}, {wording}" for wording in wordings),
            status.kind,
            wordings[-1],
        ], shade
    return wordings, shade
