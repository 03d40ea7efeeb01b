"""Paint changing text from cached pieces. Laying out and rasterising it anew costs 30 times more.

Words and single digits are rasterised by matplotlib once for each sub-pixel position, and then
placed side by side.
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

from mlpviz.base.arrays import Array
from mlpviz.scene.renderer.sprite import Blend, Canvas
from mlpviz.style.color import Color

# Before 3.11, each piece would be moved to a whole pixel, and digits would hop.
PLACES_TEXT_EXACTLY = matplotlib.__version_info__ >= (3, 11)
_PHASES = 8
_SIMPLE_SCRIPT = re.compile("[ -~×−²]*")  # Other scripts may join, or run right to left.
_ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}

_Placed = tuple[tuple[slice, slice], Blend]


class GlyphMask(NamedTuple):
    """A mask of alphas, and the place of its top left corner relative to the pen."""

    alpha: Array
    left: int
    top: int


class TextCache:
    """The rasterised words, digits and lines of one figure."""

    def __init__(self, dpi: float) -> None:
        self._ruler = RendererAgg(1, 1, dpi)
        self._fonts: dict[int, FontProperties] = {}
        self._inked = lru_cache(maxsize=64)(self._ink_line)
        self._piece = lru_cache(maxsize=4096)(self._rasterise)
        self._width = lru_cache(maxsize=4096)(self._measure)

    def line(
        self, text: str, properties: FontProperties, ink: Color, share: float, x: float
    ) -> tuple[Blend, int, int]:
        """The line in its colour, then the place of its top left corner relative to the pen.

        `share` of the line lies to the left of the pen, which is `x` into its pixel.
        """
        font = hash(properties)
        if font not in self._fonts:
            self._fonts[font] = properties.copy()
        return self._inked(text, font, ink, share, round(x, 2))

    def _ink_line(
        self, text: str, font: int, ink: Color, share: float, x: float
    ) -> tuple[Blend, int, int]:
        alpha, left, top = self._set_line(text, font, share, x)
        packed = sum(round(channel * 255) << 8 * index for index, channel in enumerate(ink))
        return Blend.of(np.full(alpha.shape, packed, np.uint32), alpha), left, top

    def _set_line(self, text: str, font: int, share: float, x: float) -> GlyphMask:
        pieces = re.findall(r"\d|\D+", text) if _SIMPLE_SCRIPT.fullmatch(text) else [text]
        advances = [self._advance(piece, font) for piece in pieces]
        if share:
            # Matplotlib aligns by the ink, which only the two end pieces can overhang.
            ends = pieces[0] + (pieces[-1] if len(pieces) > 1 else "")
            x -= share * (self._width(ends, font) + sum(advances[1:-1]))
        masks = []
        for piece, advance in zip(pieces, advances, strict=True):
            whole, phase = divmod(round(x * _PHASES), _PHASES)
            alpha, left, top = self._piece(piece, font, phase)
            masks.append(GlyphMask(alpha, left + whole, top))
            x += advance
        left, top = min(mask.left for mask in masks), min(mask.top for mask in masks)
        right = max(mask.left + mask.alpha.shape[1] for mask in masks)
        line = np.zeros((max(s.top + len(s.alpha) for s in masks) - top, right - left), np.uint16)
        for alpha, across, down in masks:
            line[down - top :, across - left :][: len(alpha), : alpha.shape[1]] += alpha
        return GlyphMask(np.minimum(line, 255), left, top)

    def _advance(self, piece: str, font: int) -> float:
        return self._width(f"|{piece}|", font) - self._width("||", font)

    def _measure(self, text: str, font: int) -> float:
        return float(self._ruler.get_text_width_height_descent(text, self._fonts[font], False)[0])

    def _rasterise(self, piece: str, font: int, phase: int) -> GlyphMask:
        dpi = self._ruler.dpi
        pad = math.ceil(self._fonts[font].get_size_in_points() * dpi / 72)
        scratch = RendererAgg(math.ceil(self._advance(piece, font)) + 2 * pad, 3 * pad, dpi)
        pen = (pad + phase / _PHASES, 2 * pad)
        scratch.draw_text(scratch.new_gc(), *pen, piece, self._fonts[font], 0)
        alpha = np.asarray(scratch.buffer_rgba())[..., 3]
        rows, columns = np.flatnonzero(alpha.any(axis=1)), np.flatnonzero(alpha.any(axis=0))
        if not len(rows):
            return GlyphMask(np.zeros((0, 0), np.uint16), 0, 0)
        inked = alpha[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return GlyphMask(inked.astype(np.uint16), int(columns[0]) - pad, int(rows[0]) - 2 * pad)


class FastText:
    """A quick painter of one Text. It keeps unchanged text's place while the limits hold."""

    def __init__(self, artist: Text, cache: TextCache) -> None:
        self._artist, self._text_cache = artist, cache
        self._placed: _Placed | None = None

    def paint(self, canvas: Canvas) -> bool:
        """Paint it and say so, or say that it is not plain, level text on one line."""
        artist = self._artist
        if not artist.get_text() or not artist.get_visible():
            return True
        if artist.stale or self._placed is None:
            self._placed = self._place(*canvas.pixels.shape) if _is_plain(artist) else None
            artist.stale = False
        if self._placed is None:
            return False
        box, blend = self._placed
        canvas.pixels[box] = blend.over(canvas.pixels[box])
        return True

    def _place(self, height: int, width: int) -> _Placed | None:
        artist = self._artist
        red, green, blue, opacity = to_rgba(artist.get_color(), artist.get_alpha())
        x, y = artist.get_transform().transform(artist.get_unitless_position()).tolist()
        y = height - y
        if opacity < 1 or not math.isfinite(x + y) or abs(y - round(y)) > 0.01:
            return None
        share, font = _ALIGNMENTS[artist.get_horizontalalignment()], artist.get_fontproperties()
        text, ink = artist.get_text(), (red, green, blue)
        blend, left, top = self._text_cache.line(text, font, ink, share, x % 1)
        left, top = left + math.floor(x), top + round(y)
        bottom, right = top + blend.kept.shape[0], left + blend.kept.shape[1] // 4
        if min(left, top) < 0 or bottom > height or right > width:
            return None
        if artist.get_clip_on() and (clip := artist.get_clip_box()):
            x0, y0, x1, y1 = clip.extents
            if left < x0 or right > x1 or height - bottom < y0 or height - top > y1:
                return None
        return (slice(top, bottom), slice(left, right)), blend


def _is_plain(artist: Text) -> bool:
    return not (
        "\n" in artist.get_text()
        or artist.get_verticalalignment() != "baseline"
        or artist.get_rotation()
        or artist.get_bbox_patch()
        or artist.get_path_effects()
        or artist.get_parse_math()
        or artist.get_usetex()
        or artist.get_wrap()
        or artist.get_clip_path()
    )
