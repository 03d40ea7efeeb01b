"""A neuron's name in a heading: a word and its circled number."""

from matplotlib.axes import Axes

from mlpviz.style.look import Look
from mlpviz.style.measures import HALF_DIGIT
from mlpviz.style.slot import Slot, circle_diameter

_NUMBER_SIZE, _GAP = 0.9, 0.3  # In the heading's text size.


def name_width(look: Look, word: str, number: int, size: float) -> float:
    """The room that `write_neuron_name` takes, with a gap after it."""
    circle = circle_diameter(look, number, _number_size(look, size)) + _GAP * size
    return circle + (look.width(word, size, bold=True) + _GAP * size if word else 0)


def write_neuron_name(
    ax: Axes, slot: Slot, left: float, baseline: float, word: str, number: int, size: float
) -> None:
    """Write a word such as "neuron", or none, and then the number in a circle."""
    look, small = slot.look, _number_size(slot.look, size)
    if word:
        slot.write(left, baseline, word, size, bold=True, ax=ax)
    right = left + name_width(look, word, number, size) - _GAP * size
    x = right - circle_diameter(look, number, small) / 2
    slot.circle_number(x, baseline - HALF_DIGIT * size, number, small, ax)


def _number_size(look: Look, size: float) -> float:
    return max(round(_NUMBER_SIZE * size), look.smallest)
