"""A theme at a size: how large text and lines are, and how much room words take."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from cycler import cycler

from mlpviz.style.text import one_line, shortened, text_width
from mlpviz.style.theme import Theme
from mlpviz.style.wrapping import wrap

SMALLEST_TEXT = 12.0
_TEXT_AT_1080 = 22.0
_SMALL_TEXT = 0.86  # In text sizes.
_LINE_WIDTH, _DASH, _DASH_GAP = 2.5, 9, 6  # In `Look.unit`, as are the next two.
_LABEL_PAD, _TICK_PAD = 5, 6
# An upright figure has the text size of a square one that is this many times as wide. Its width is
# then 27 text sizes, which makes the text 14 pixels high on a phone.
_UPRIGHT_REACH = 1.85
# Digits are equally wide, so numbers that change share one measurement.
_ALL_ZEROS = str.maketrans("123456789", "0" * 9)


def is_upright(size: tuple[int, int]) -> bool:
    """Whether it has the shape of a phone's screen, which is about 375 CSS pixels wide."""
    return 1.7 <= size[1] / size[0] <= 2.25


@dataclass(frozen=True)
class Look:
    """The theme, the fonts and the text size of a figure. It is `slot.look`.

    Text and lines grow with the figure. A panel that takes its sizes from here matches the other
    panels at every figure size. Sizes are in pixels, and one matplotlib point is one pixel.

    Parameters
    ----------
    theme
        The colours of the figure.
    families
        The font families, in the order in which they are tried for each letter.
    text
        The size of ordinary text.
    smallest
        The smallest size at which text is still legible.

    Attributes
    ----------
    small : float
        The size of small text, such as tick labels and notes.
    unit : float
        The factor for line widths and gaps. It is 1 in a figure of 1080 by 1080 pixels.

    Examples
    --------
    >>> class Note:
    ...     def mount(self, slot, view):
    ...         slot.axes("note").text(0.1, 0.5, "A note", fontsize=slot.look.small)
    ...         return lambda frame: None
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> figure = mv.Scene(run, panels=[Note()], size=(400, 400)).figure()
    """

    theme: Theme
    families: tuple[str, ...]
    text: float
    smallest: float = SMALLEST_TEXT

    @classmethod
    def for_size(cls, size: tuple[int, int], theme: Theme, families: tuple[str, ...]) -> "Look":
        width, height = size
        reach = min(math.sqrt(width * height), 1.45 * min(size))
        if is_upright(size):
            reach = _UPRIGHT_REACH * width
        return cls(theme, families, _TEXT_AT_1080).scaled(reach / 1080)

    def scaled(self, factor: float) -> "Look":
        return replace(self, text=max(round(self.text * factor), self.smallest))

    @property
    def small(self) -> float:
        """The size of small text, such as tick labels and notes."""
        return max(round(self.text * _SMALL_TEXT), self.smallest)

    @property
    def unit(self) -> float:
        """The factor for line widths and gaps. It is 1 in a figure of 1080 by 1080 pixels."""
        return self.text / _TEXT_AT_1080

    def width(self, text: str, size: float | None = None, bold: bool = False) -> float:
        return text_width(text.translate(_ALL_ZEROS), self.families, bold) * (size or self.text)

    def fitting(
        self, choices: Iterable[str], room: float, size: float | None = None, bold: bool = False
    ) -> str:
        """The first wording that fits, or nothing."""
        return next((text for text in choices if self.width(text, size, bold) <= room), "")

    def elided(self, text: str, room: float, size: float | None = None, bold: bool = False) -> str:
        """The text on one line, cut short with … if it does not fit."""
        whole = text = one_line(text)
        while len(text) > 2 and (needed := self.width(text, size, bold)) > room:
            text = shortened(whole, max(min(int(len(text) * room / needed), len(text) - 1), 2))
        return text

    def wrapped(
        self, text: str, room: float, size: float | None = None, bold: bool = False, most: int = 0
    ) -> list[str]:
        """The text in lines. Past `most` lines, the last is cut short."""
        space = self.width("| |", size, bold) - self.width("||", size, bold)

        def width(word: str) -> float:
            return self.width(word, size, bold)

        def cut(word: str) -> list[str]:
            """Some scripts have no spaces, so a word that is too long is cut anywhere."""
            letters = max(int(len(word) * room / width(word)), 1)
            return [word[start : start + letters] for start in range(0, len(word), letters)]

        lines = [" ".join(line) for line in wrap(one_line(text).split(), width, room, space, cut)]
        if len(lines) > most > 0:
            lines[most - 1 :] = [self.elided(" ".join(lines[most - 1 :]), room, size, bold)]
        return lines

    def rc(self) -> dict[str, Any]:
        """Matplotlib's settings for this look, which users' own panels inherit."""
        theme, unit = self.theme, self.unit
        settings = {
            "font.family": [*self.families, "sans-serif"],
            "font.size": self.small,
            "text.color": theme.ink,
            "text.parse_math": False,
            "text.hinting": "no_hinting",
            "figure.facecolor": theme.background,
            "axes.facecolor": "none",
            "axes.edgecolor": theme.rule,
            "axes.linewidth": max(round(unit), 1),
            "axes.labelcolor": theme.muted,
            "axes.labelsize": self.small,
            "axes.labelpad": _LABEL_PAD * unit,
            "axes.prop_cycle": cycler(color=[swatch.color for swatch in theme.swatches(8)]),
            "grid.color": theme.rule,
            "legend.frameon": False,
            "lines.linewidth": _LINE_WIDTH * unit,
            "lines.scale_dashes": False,
            "lines.dashed_pattern": (_DASH * unit, _DASH_GAP * unit),
            "lines.solid_capstyle": "round",
            "svg.hashsalt": "mlpviz",
            "svg.fonttype": "none",
            "pdf.fonttype": 42,
            "image.composite_image": False,
        }
        for axis in ("xtick", "ytick"):
            settings |= {
                f"{axis}.color": theme.muted,
                f"{axis}.major.size": 0,
                f"{axis}.minor.size": 0,
                f"{axis}.major.pad": _TICK_PAD * unit,
            }
        return settings
