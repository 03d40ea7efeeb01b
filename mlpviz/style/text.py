"""Fonts that can show the user's text, and how wide that text is."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Final

import font_source_sans_pro
from matplotlib import font_manager
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font

from mlpviz.base.errors import MlpvizError, listing, option, unknown

DPI = 72  # One point is one pixel.
TYPEFACE = "Source Sans Pro"  # Its digits are equally wide, so changing numbers do not jitter.
# The two weights in use. They are words, since matplotlib 3.10 writes no others to an SVG.
REGULAR: Final = "normal"
BOLD: Final = "bold"
TYPEFACE_FILES: dict[str, str] = {
    REGULAR: font_source_sans_pro.font_files_ttf["SourceSansPro"],
    BOLD: font_source_sans_pro.font_files_ttf["SourceSansProSemibold"],
}
_FALLBACK = "DejaVu Sans"  # It comes with matplotlib, and has many symbols.

# The semibold is listed as the bold, so that one weight suits every fallback font too.
font_manager.fontManager.ttflist[:0] = [
    font_manager.FontEntry(path, name=TYPEFACE, weight=weight, size="scalable")
    for weight, path in TYPEFACE_FILES.items()
]


def families_for(texts: Iterable[str], preferred: str | None) -> tuple[str, ...]:
    """The preferred family, our own two, and whichever installed ones have the other letters."""
    families = [_installed_family(preferred)] if preferred else []
    families += [TYPEFACE, _FALLBACK]
    missing = {letter for text in texts for letter in text if letter > "~" and letter.isprintable()}
    for family in families:
        with without_font_warnings():
            path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        missing -= _letters_in(path, missing)
    if missing:
        fonts = sorted(_installed(), key=lambda font: ("Sans" not in font.name, font.name))
        for font in fonts:
            found = _letters_in(font.fname, missing) if missing else set()
            if found and font.name not in families:
                families.append(font.name)
                missing -= found
    if missing:
        raise MlpvizError(
            f"No installed font has the characters {listing(sorted(missing), 6)}. Install one that "
            "does (Noto Sans CJK for Chinese, Japanese and Korean: apt install fonts-noto-cjk), "
            f"or reword with {option('title')} and {option('class_names')}."
        )
    return tuple(families)


def _installed_family(name: str) -> str:
    families = {font.name.casefold(): font.name for font in _installed()}
    if name.casefold() not in families:
        raise unknown("font", name, sorted(families.values()))
    return families[name.casefold()]


@cache
def _installed() -> list[font_manager.FontEntry]:
    """Matplotlib's list is cached on disk, so it lacks fonts that were installed since."""
    manager = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        try:
            manager.addfont(path)
        except (OSError, RuntimeError, TypeError):  # Bitmap fonts, and the Last Resort of macOS.
            continue
    # Last Resort claims every letter, and draws a box for each.
    return [font for font in manager.ttflist if "LastResort" not in font.name.replace(" ", "")]


def _letters_in(path: str, letters: set[str]) -> set[str]:
    if not letters:
        return set()
    font = FT2Font(path)
    return {letter for letter in letters if font.get_char_index(ord(letter))}


def shortened(text: str, letters: int) -> str:
    """Cut from the middle, because a name's end often holds its number or its unit."""
    if len(text) <= letters:
        return text
    tail = (letters - 1) * 2 // 5
    return f"{text[: letters - 1 - tail]}…{text[len(text) - tail :]}"


def one_line(text: str) -> str:
    """Users' text without control characters, which no font draws."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


@lru_cache(maxsize=4096)
def text_width(text: str, families: tuple[str, ...], bold: bool) -> float:
    text = one_line(text)
    font = FontProperties(family=list(families), weight=BOLD if bold else REGULAR, size=100)
    with without_font_warnings():
        return float(_ruler().get_text_width_height_descent(text, font, ismath=False)[0]) / 100


@contextmanager
def without_font_warnings() -> Iterator[None]:
    """A fallback font often has one weight only, and matplotlib would say so for every size."""

    def is_news(record: logging.LogRecord) -> bool:
        return "font weight" not in str(record.msg)

    logger = logging.getLogger(font_manager.__name__)
    logger.addFilter(is_news)
    try:
        yield
    finally:
        logger.removeFilter(is_news)


@cache
def _ruler() -> RendererAgg:
    return RendererAgg(1, 1, DPI)
