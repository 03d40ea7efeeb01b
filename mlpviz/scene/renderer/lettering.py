"""Set changing text from cached pieces. Laying out and rasterising it anew costs 30 times more.

Words and single digits are rasterised by matplotlib once for each sub-pixel position, and then
placed side by side.
"""

import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

from mlpviz.base.arrays import Array
from mlpviz.scene.renderer.sprite import out_of_256, stencil

_PHASES = 8
_ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}
_SIMPLE_SCRIPT = re.compile("[ -~×−²]*")  # Other scripts may join, or run right to left.


class Stamp(NamedTuple):
    """A coverage mask, and the place of its top left corner relative to the pen."""

    cover: Array
    left: int
    top: int


class Letterer:
    def __init__(self, agg: RendererAgg, canvas: Array) -> None:
        self._agg, self._canvas = agg, canvas
        self._fonts: dict[int, FontProperties] = {}
        self._unchanged: dict[Text, Callable[[], None]] = {}
        self._line = lru_cache(maxsize=512)(self._set_line)
        self._piece = lru_cache(maxsize=4096)(self._rasterise)
        self._width = lru_cache(maxsize=4096)(self._measure)

    def paint(self, artist: Text) -> bool:
        """Paint it and say so, or say that it is not plain, level text on one line."""
        text = artist.get_text()
        if not text or not artist.get_visible():
            return True
        if not artist.stale and artist in self._unchanged:
            self._unchanged[artist]()
            return True
        self._unchanged.pop(artist, None)
        red, green, blue, alpha = to_rgba(artist.get_color(), artist.get_alpha())
        if (
            "\n" in text
            or alpha < 1
            or artist.get_verticalalignment() != "baseline"
            or artist.get_rotation()
            or artist.get_bbox_patch()
            or artist.get_path_effects()
            or artist.get_parse_math()
            or artist.get_usetex()
            or artist.get_wrap()
            or (artist.get_clip_on() and artist.get_clip_box())
        ):
            return False
        x, y = artist.get_transform().transform(artist.get_unitless_position()).tolist()
        y = len(self._canvas) - y
        if not math.isfinite(x + y) or abs(y - round(y)) > 0.01:
            return False
        font = hash(artist.get_fontproperties())
        if font not in self._fonts:
            self._fonts[font] = artist.get_fontproperties().copy()
        share = _ALIGNMENTS[artist.get_horizontalalignment()]
        cover, left, top = self._line(text, font, share, round(x % 1, 2))
        left, top = left + math.floor(x), top + round(y)
        region = self._canvas[max(top, 0) : top + len(cover), max(left, 0) : left + cover.shape[1]]
        if region.shape != cover.shape:
            return False
        ink = np.uint32(sum(round(c * 255) << 8 * i for i, c in enumerate((red, green, blue))))
        self._unchanged[artist], artist.stale = stencil(region, cover, ink), False
        self._unchanged[artist]()
        return True

    def forget_places(self) -> None:
        self._unchanged.clear()

    def _set_line(self, text: str, font: int, share: float, x: float) -> Stamp:
        pieces = re.findall(r"\d|\D+", text) if _SIMPLE_SCRIPT.fullmatch(text) else [text]
        advances = [self._advance(piece, font) for piece in pieces]
        if share:
            # Matplotlib aligns by the ink, which only the two end pieces can overhang.
            ends = pieces[0] + (pieces[-1] if len(pieces) > 1 else "")
            x -= share * (self._width(ends, font) + sum(advances[1:-1]))
        stamps = []
        for piece, advance in zip(pieces, advances, strict=True):
            whole, phase = divmod(round(x * _PHASES), _PHASES)
            stamp = self._piece(piece, font, phase)
            stamps.append(stamp._replace(left=stamp.left + whole))
            x += advance
        left, top = min(stamp.left for stamp in stamps), min(stamp.top for stamp in stamps)
        right = max(stamp.left + stamp.cover.shape[1] for stamp in stamps)
        line = np.zeros((max(s.top + len(s.cover) for s in stamps) - top, right - left), np.uint32)
        for cover, across, down in stamps:
            line[down - top :, across - left :][: len(cover), : cover.shape[1]] += cover
        return Stamp(np.minimum(line, 256), left, top)

    def _advance(self, piece: str, font: int) -> float:
        return self._width(f"|{piece}|", font) - self._width("||", font)

    def _measure(self, text: str, font: int) -> float:
        return float(self._agg.get_text_width_height_descent(text, self._fonts[font], False)[0])

    def _rasterise(self, piece: str, font: int, phase: int) -> Stamp:
        pad = math.ceil(self._fonts[font].get_size_in_points() * self._agg.dpi / 72)
        scratch = RendererAgg(
            math.ceil(self._advance(piece, font)) + 2 * pad, 3 * pad, self._agg.dpi
        )
        pen = (pad + phase / _PHASES, 2 * pad)
        scratch.draw_text(scratch.new_gc(), *pen, piece, self._fonts[font], 0)
        alpha = np.asarray(scratch.buffer_rgba())[..., 3]
        rows, columns = np.flatnonzero(alpha.any(axis=1)), np.flatnonzero(alpha.any(axis=0))
        if not len(rows):
            return Stamp(np.zeros((0, 0), np.uint32), 0, 0)
        inked = alpha[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return Stamp(out_of_256(inked), int(columns[0]) - pad, int(rows[0]) - 2 * pad)
