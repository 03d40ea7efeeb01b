"""Break a caption into lines of words and maths."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser, VectorParse

from mlpviz.base.errors import MlpvizError
from mlpviz.scene.story.spoken import spoken
from mlpviz.style.look import Look
from mlpviz.style.text import DPI
from mlpviz.style.wrapping import wrap

# A formula has no space just inside its dollar signs, and no letter or digit just outside them.
# So "$5-$10", "$$" and "cost ($) and price ($)" are text.
_MATHS = re.compile(r"((?<![\\$A-Za-z0-9])\$[^\s$)\],.;:/](?:[^$]*[^\s$\\])?\$(?![$A-Za-z0-9]))")
MATHS_FONT = "stixsans"  # Of those that come with matplotlib, it is the most like our typeface.
_MEASURED_SIZE = 100
_FORMULA_GAP = 0.1


class Span(NamedTuple):
    """A stretch of words, or one formula, with its room about the baseline in text sizes."""

    text: str
    is_maths: bool
    width: float
    above: float = 1.02
    below: float = 0.33


def plain_text(caption: str) -> str:
    """For screen readers and subtitles, which cannot show formulas."""
    return "".join(spoken(text) if is_maths else text for text, is_maths in _parts(caption))


def lines_of(caption: str, look: Look, room: float) -> list[list[Span]]:
    """The fewest lines of `room` text sizes, made about equally long."""
    words = _words(caption, look, room)
    lines = _filled(words, room)
    for share in range(95, 45, -5) if len(lines) > 1 else ():
        if len(narrower := _filled(words, room * share / 100)) > len(lines):
            break
        lines = narrower
    return [_joined(line, look) for line in lines]


def _parts(caption: str) -> list[tuple[str, bool]]:
    return [
        (text, True) if index % 2 else (text.replace(r"\$", "$"), False)
        for index, text in enumerate(_MATHS.split(caption))
        if text
    ]


def _words(caption: str, look: Look, room: float) -> list[list[Span]]:
    """What stays on one line: a word with its space, or a formula with the marks beside it."""
    words: list[list[Span]] = [[]]
    for part, is_maths in _parts(caption):
        for text in [part] if is_maths else re.findall(r"\S+ ?| ", part):
            span = _formula(text) if is_maths else _span(text, look)
            if span.width > room and not is_maths:  # Scripts without spaces break anywhere.
                words += [[_span(letter, look)] for letter in text]
            else:
                words[-1].append(span)
            if text.endswith(" "):
                words.append([])
    return list(filter(None, words))


def _filled(words: list[list[Span]], room: float) -> list[list[Span]]:
    """The spans of each line."""
    lines = wrap(words, lambda word: sum(span.width for span in word), room)
    return [[span for word in line for span in word] for line in lines]


def _joined(line: list[Span], look: Look) -> list[Span]:
    """With neighbouring words as one span, which is set with the font's own spacing."""
    spans: list[Span] = []
    for span in line:
        is_more = spans and not (span.is_maths or spans[-1].is_maths)
        spans.append(_span(spans.pop().text + span.text, look) if is_more else span)
    if not spans[-1].is_maths:
        spans[-1] = _span(spans[-1].text.rstrip(), look)
    return spans


def _span(text: str, look: Look) -> Span:
    """Between two bars, spaces at the ends are measured too."""
    return Span(text, False, look.width(f"|{text}|", 1) - look.width("||", 1))


@lru_cache(maxsize=256)
def _formula(formula: str) -> Span:
    font = FontProperties(size=_MEASURED_SIZE, math_fontfamily=MATHS_FONT)
    try:
        parsed = _parser().parse(formula, DPI, font)
    except (ValueError, RecursionError) as error:
        reason = re.search(r"Exception: ([^\n]*?)(?:, found| +\(at char)", str(error))
        raise MlpvizError(
            f"The formula {formula} cannot be read{f' ({reason[1]})' if reason else ''}. Write it "
            r"as in $\frac{1}{2} w_1^2$, or type \$ for a dollar sign."
        ) from None
    width, height, depth = (float(length) / _MEASURED_SIZE for length in parsed[:3])
    return Span(formula, True, width, height - depth + _FORMULA_GAP, depth + _FORMULA_GAP)


@cache
def _parser() -> "MathTextParser[VectorParse]":
    return MathTextParser("path")
