"""The words of each act: its place on the progress bar, its explanation and its equations."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.lines import Line2D

from mlpviz.scene.step.equations import ACTS, Equation, Term
from mlpviz.style.look import Look
from mlpviz.style.measures import LINE_HEIGHT
from mlpviz.style.slot import Box, Slot, reword
from mlpviz.style.wrapping import wrap

_FOOT_HEIGHT = 2.3  # In text sizes, as are the next five.
_BAR_RAISED = 1.25  # From the names' baseline up to the bar.
_BAR_GAP = 0.4
_ABOVE_WORKING = 0.6
_LARGE_EQUATIONS = 1.35
_LARGE_FROM = 40  # The least width for large equations.
_BAR_WIDTH = 3  # In `Look.unit`.
_TERM_GAP, _LONGEST_LABEL = 1.1, 20  # In small text sizes.
_EQUATION_GAP, _EQUATION_LINE = 2.5, 1.35  # In the equations' text size.


class _Words(NamedTuple):
    """Text at a place, measured from the top left of the working."""

    x: float
    baseline: float
    text: str
    style: dict[str, Any]
    is_equation: bool = True


def mount_act_bar(slot: Slot) -> tuple[Box, Callable[[str], None]]:
    """A step's progress bar, along the foot, in four named parts. It gives the box that is left."""
    look, box, theme = slot.look, slot.box, slot.look.theme
    parts = box.columns([1] * len(ACTS), _BAR_GAP * look.text)
    height, bars, labels = round(box.bottom - _BAR_RAISED * look.text), [], []
    for part in parts:
        ends = slot.fraction(part.left, height), slot.fraction(part.right, height)
        bars.append(Line2D(*zip(*ends, strict=True), solid_capstyle="butt", label="act"))
        bars[-1].set_linewidth(max(round(_BAR_WIDTH * look.unit), 2))
        slot.figure.add_artist(bars[-1])
        labels.append(slot.write(part.left, box.bottom, size=look.small))

    def show(act: str) -> None:
        at = ACTS.index(act)
        for index, (name, bar, label) in enumerate(zip(ACTS, bars, labels, strict=True)):
            bar.set_color(theme.ink if index == at else theme.quiet if index < at else theme.rule)
            reword(label, name, theme.ink if index == at else theme.muted)

    return box.inset(bottom=_FOOT_HEIGHT * look.text), show


class Working:
    """Each act's explanation over its equations, all in the room that the longest act needs.

    An act need not have an explanation. `is_labelled` says whether each term has its name below.
    """

    def __init__(
        self,
        look: Look,
        width: float,
        equations: Mapping[str, list[Equation]],
        explanations: Mapping[str, str],
        is_labelled: bool = True,
    ) -> None:
        self._acts = {}
        for act, own in equations.items():
            lines = look.wrapped(explanations.get(act, ""), width)
            said = [
                _Words(0, (1 + LINE_HEIGHT * row) * look.text, line, {}, is_equation=False)
                for row, line in enumerate(lines)
            ]
            top = said[-1].baseline + 0.4 * look.text if said else 0
            self._acts[act] = said + _lay_out(own, look, width, top, is_labelled)
        lowest = max(words[-1].baseline for words in self._acts.values())
        self.height = _ABOVE_WORKING * look.text + lowest + 0.3 * look.text

    def mount(self, slot: Slot) -> Callable[[str, bool], None]:
        """Write it at the bottom. The function takes an act, and whether its equations show yet."""
        left, top = slot.box.left, slot.box.bottom - self.height + _ABOVE_WORKING * slot.look.text
        written = [
            (act, words, slot.write(left + words.x, top + words.baseline, **words.style))
            for act, own in self._acts.items()
            for words in own
        ]

        def show(act: str, is_worked: bool) -> None:
            for own, words, artist in written:
                is_shown = own == act and (is_worked or not words.is_equation)
                reword(artist, words.text if is_shown else "")

        return show


def _lay_out(
    equations: Sequence[Equation], look: Look, room: float, top: float, is_labelled: bool
) -> list[_Words]:
    """Each term over its label. Equations share a line where they fit, and wrap where not."""
    theme, gap = look.theme, _TERM_GAP * look.small
    size = round(look.text * (_LARGE_EQUATIONS if room > _LARGE_FROM * look.text else 1))
    drop = LINE_HEIGHT * look.small if is_labelled else 0

    def label(term: Term) -> str:
        longest = min(room, _LONGEST_LABEL * look.small)
        return look.elided(term.label, longest, look.small) if is_labelled else ""

    def width(term: Term) -> float:
        return max(look.width(term.text, size, bold=True), look.width(label(term), look.small))

    def full_width(equation: Equation) -> float:
        return sum(map(width, equation)) + gap * (len(equation) - 1)

    def split(equation: Equation) -> list[Equation]:
        return wrap(equation, width, room, gap)

    results, between = [equation[-1] for equation in equations], _EQUATION_GAP * size
    small = {"size": look.small, "color": theme.muted, "align": "center"}
    words = []
    for row, line in enumerate(wrap(equations, full_width, room, between, split)):
        x, baseline = 0.0, top + size + row * (_EQUATION_LINE * size + drop)
        for equation in line:
            for term in equation:
                shade = theme.gradient if term.is_error else theme.ink
                is_result = any(term is result for result in results)
                style = {"size": size, "color": shade, "bold": is_result, "align": "center"}
                words.append(_Words(x + width(term) / 2, baseline, term.text, style))
                words.append(_Words(x + width(term) / 2, baseline + drop, label(term), small))
                x += width(term) + gap
            x += between - gap
    return words
