"""The words of each act: its tab, its equations and its explanation."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.lines import Line2D

from mlpviz.scene.step.equations import ACTS, Equation, Term
from mlpviz.style.look import Look
from mlpviz.style.measures import LINE_HEIGHT
from mlpviz.style.slot import Box, Slot, reword
from mlpviz.style.wrapping import wrap

_TERM_GAP = 1.1  # In small text sizes.
_EQUATION_GAP, _FIRST_BASELINE = 3, 1.4  # In the equations' text size.


class _Words(NamedTuple):
    """Text at a place, measured from the top left of the working."""

    x: float
    baseline: float
    text: str
    style: dict[str, Any]


def mount_tabs(slot: Slot) -> tuple[Box, Callable[[str], None]]:
    """The acts in a row, with the present one underlined. It gives the box that is left."""
    look, box, theme = slot.look, slot.box, slot.look.theme
    names = [f"{n} {act.title()}" for n, act in enumerate(ACTS, 1)]
    widths = [look.width(name, bold=True) for name in names]
    gap = min(1.6 * look.text, (box.width - sum(widths)) / (len(ACTS) - 1))
    lefts = [box.left + sum(widths[:n]) + n * gap for n in range(len(ACTS))]
    labels = [slot.write(left, box.top + look.text, bold=True) for left in lefts]
    line = Line2D([], [], color=theme.gradient, linewidth=3.5 * look.unit, solid_capstyle="butt")
    slot.figure.add_artist(line)

    def show(act: str) -> None:
        at = ACTS.index(act)
        for n, (label, name) in enumerate(zip(labels, names, strict=True)):
            reword(label, name, theme.gradient if n == at else theme.muted)
        ends = (slot.fraction(lefts[at] + x, box.top + 1.45 * look.text) for x in (0, widths[at]))
        line.set_data(*zip(*ends, strict=True))

    return box.inset(top=2.2 * look.text), show


def mount_working(
    slot: Slot, equations: Mapping[str, list[Equation]], explanations: Mapping[str, str]
) -> tuple[Box, Callable[[str, bool], None]]:
    """At the bottom, in room for the longest act. It gives the box that is left.

    The function takes an act, and whether its equations show yet.
    """
    look, box = slot.look, slot.box
    size = round(look.text * (1.2 if box.width > 40 * look.text else 1))
    sentences = {
        act: look.wrapped(text, box.width, look.text) for act, text in explanations.items()
    }
    said = LINE_HEIGHT * look.text * max(map(len, sentences.values()))
    laid = {act: _lay_out(equations[act], look, size, box.width) for act in explanations}
    height = said + max(words[-1].baseline for words in laid.values()) + 0.4 * look.small
    top, parts = box.bottom - height, []
    for act, lines in sentences.items():
        for n, line in enumerate(lines):
            parts.append(
                (act, False, line, slot.write(box.left, top + (1 + LINE_HEIGHT * n) * look.text))
            )
        for x, baseline, text, style in laid[act]:
            artist = slot.write(box.left + x, top + said + baseline, align="center", **style)
            parts.append((act, True, text, artist))

    def show(act: str, is_worked: bool) -> None:
        for own, is_equation, text, artist in parts:
            reword(artist, text if own == act and (is_worked or not is_equation) else "")

    return box.inset(bottom=height + 0.5 * look.text), show


def _lay_out(equations: Sequence[Equation], look: Look, size: float, room: float) -> list[_Words]:
    """Each term over its label. Equations share a line where they fit, and wrap where not."""
    theme, gap, pitch = look.theme, _TERM_GAP * look.small, 1.5 * size + 1.3 * look.small

    def label(term: Term) -> str:
        return look.elided(term.label, min(room, 22 * look.small), look.small)

    def width(term: Term) -> float:
        return max(look.width(term.text, size, bold=True), look.width(label(term), look.small))

    def full_width(equation: Equation) -> float:
        return sum(width(term) + gap for term in equation)

    def split(equation: Equation) -> list[Equation]:
        return wrap(equation, width, room, gap)

    results, between = [equation[-1] for equation in equations], _EQUATION_GAP * size
    small = {"size": look.small, "color": theme.muted}
    words = []
    for index, line in enumerate(wrap(equations, full_width, room, between, split)):
        x, baseline = 0.0, _FIRST_BASELINE * size + index * pitch
        for equation in line:
            for term in equation:
                shade = theme.gradient if term.is_error else theme.ink
                is_result = any(term is result for result in results)
                style = {"size": size, "color": shade, "bold": is_result}
                middle, below = x + width(term) / 2, baseline + LINE_HEIGHT * look.small
                words.append(_Words(middle, baseline, term.text, style))
                words.append(_Words(middle, below, label(term), small))
                x += width(term) + gap
            x += between
    return words
