"""The heading of a neuron's tile: its number, and what it responds to in the table's own words."""

import numpy as np
from matplotlib.axes import Axes

from mlpviz.panels.base import Update
from mlpviz.panels.parts.firing import vote
from mlpviz.panels.table.inputs import effects, inputs_of, leading_inputs
from mlpviz.panels.table.margins import first_fitting
from mlpviz.panels.view import Frame, View
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import Slot, circle_diameter, reword

HEADING_HEIGHT = 2.15  # In text sizes.
_STILL_LEADING = 0.7  # A named input must count at least this much beside the largest.
_LEAST_EFFECT = 0.005  # The weights panel writes a smaller weight as 0.00.


def ignores_inputs(frame: Frame, unit: int) -> bool:
    """Whether all its weights are near 0. A step neuron works with weights of any size."""
    largest = np.abs(effects(frame.view, frame.network)[:, unit]).max()
    return bool(largest <= (0 if frame.network.activations[0] == "step" else _LEAST_EFFECT))


def response(view: View, unit: int) -> list[list[str]]:
    """What makes a trained neuron fire, such as "high age": wordings for one or two inputs."""
    if ignores_inputs(view.frame(-1), unit):
        return [["weights near 0", "near 0"]]
    inputs, signs = inputs_of(view), effects(view, view.frame(-1).network)[:, unit]
    return [inputs[n].high if signs[n] > 0 else inputs[n].low for n in leading_inputs(view, unit)]


def mount_heading(ax: Axes, slot: Slot, view: View, unit: int) -> Update:
    """Write above the slot. The words are those of the trained neuron, and appear once true."""
    look, box = slot.look, slot.box
    size, middle = (
        max(round(0.8 * look.text), look.smallest),
        box.top - HEADING_HEIGHT * look.text / 2,
    )
    circle = circle_diameter(look, view.hidden[0], look.small)
    slot.circle_number(box.left + circle / 2, middle, unit + 1, look.small, ax)
    left = box.left + circle + 0.3 * look.text
    room = box.right - left + 0.4 * look.text  # It may reach a little into the gap.
    phrases, start = [[view.given_name((0, unit))]], 0
    if not phrases[0][0] and view.final.network:
        phrases, start = response(view, unit), _true_from(view, unit)
    whole = ", ".join(wordings[0] for wordings in phrases)
    lines = [first_fitting(look, wordings, room, size, bold=True) for wordings in phrases]
    if look.width(whole, look.small, bold=True) <= room:
        lines, size = [whole], look.small
    first = middle + (HALF_DIGIT - 0.55 * (len(lines) - 1)) * size
    texts = [
        slot.write(left, first + 1.1 * size * n, "", size, bold=True, ax=ax)
        for n in range(len(lines))
    ]

    def update(frame: Frame) -> None:
        shown, shade = lines, _vote_color(frame, unit)
        if view.is_removed((0, unit)):
            shown, shade = ["removed", ""], view.theme.ink
        elif frame.is_dead((0, unit)):
            shown, shade = ["dead", ""], view.theme.warning
        elif frame.position % len(view.sequence) < start:
            shown = ["", ""]
        for text, line in zip(texts, shown, strict=False):
            reword(text, line, shade)

    return update


def _true_from(view: View, unit: int) -> int:
    """The first frame from which the neuron always responds as it does in the end."""
    leading, ends_near_zero = leading_inputs(view, unit), ignores_inputs(view.frame(-1), unit)
    last = effects(view, view.frame(-1).network)[leading, unit]

    def is_true(frame: Frame) -> bool:
        if ends_near_zero:
            return ignores_inputs(frame, unit)
        own = effects(view, frame.network)[:, unit]
        is_led = np.abs(own[leading]).max() >= _STILL_LEADING * np.abs(own).max()
        return bool(is_led and not (own[leading] * last < 0).any())

    positions = reversed(range(len(view.sequence)))
    return next((at + 1 for at in positions if not is_true(view.frame(at))), 0)


def _vote_color(frame: Frame, unit: int) -> Color:
    """That of the class that the neuron favours when it fires, or of up or down."""
    view, cast = frame.view, vote(frame, (0, unit))
    if cast is None:
        return view.theme.ink
    if cast.choice >= 0:
        return view.swatches[cast.choice].text
    shades = view.cached(
        "sign text",
        lambda: [
            color.readable(s, view.theme.background, view.theme.ink)
            for s in view.targets.sign_colors
        ],
    )
    return shades[cast.weight >= 0]
