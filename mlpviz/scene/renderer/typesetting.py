"""Set a line of text from cached pieces. Laying out and rasterising it anew costs 30 times more.

Words and single digits are rasterised by matplotlib once for each sub-pixel position, and then
placed side by side.
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties

from mlpviz.base.arrays import Array
from mlpviz.look.color import Color
from mlpviz.scene.renderer.sprite import Glaze

_PHASES = 8
_SIMPLE_SCRIPT = re.compile("[ -~×−²]*")  # Other scripts may join, or run right to left.


class Stamp(NamedTuple):
    """A mask of alphas, and the place of its top left corner relative to the pen."""

    alpha: Array
    left: int
    top: int


class Typesetter:
    def __init__(self, dpi: float) -> None:
        self._ruler = RendererAgg(1, 1, dpi)
        self._fonts: dict[int, FontProperties] = {}
        self._inked = lru_cache(maxsize=64)(self._ink_line)
        self._piece = lru_cache(maxsize=4096)(self._rasterise)
        self._width = lru_cache(maxsize=4096)(self._measure)

    def lettering(
        self, text: str, properties: FontProperties, ink: Color, share: float, x: float
    ) -> tuple[Glaze, int, int]:
        """The line in its colour, then the place of its top left corner relative to the pen.

        `share` of the line lies to the left of the pen, which is `x` into its pixel.
        """
        font = hash(properties)
        if font not in self._fonts:
            self._fonts[font] = properties.copy()
        return self._inked(text, font, ink, share, round(x, 2))

    def _ink_line(
        self, text: str, font: int, ink: Color, share: float, x: float
    ) -> tuple[Glaze, int, int]:
        alpha, left, top = self._set_line(text, font, share, x)
        packed = sum(round(channel * 255) << 8 * index for index, channel in enumerate(ink))
        return Glaze.of(np.full(alpha.shape, packed, np.uint32), alpha), left, top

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
            alpha, left, top = self._piece(piece, font, phase)
            stamps.append(Stamp(alpha, left + whole, top))
            x += advance
        left, top = min(stamp.left for stamp in stamps), min(stamp.top for stamp in stamps)
        right = max(stamp.left + stamp.alpha.shape[1] for stamp in stamps)
        line = np.zeros((max(s.top + len(s.alpha) for s in stamps) - top, right - left), np.uint16)
        for alpha, across, down in stamps:
            line[down - top :, across - left :][: len(alpha), : alpha.shape[1]] += alpha
        return Stamp(np.minimum(line, 255), left, top)

    def _advance(self, piece: str, font: int) -> float:
        return self._width(f"|{piece}|", font) - self._width("||", font)

    def _measure(self, text: str, font: int) -> float:
        return float(self._ruler.get_text_width_height_descent(text, self._fonts[font], False)[0])

    def _rasterise(self, piece: str, font: int, phase: int) -> Stamp:
        dpi = self._ruler.dpi
        pad = math.ceil(self._fonts[font].get_size_in_points() * dpi / 72)
        scratch = RendererAgg(math.ceil(self._advance(piece, font)) + 2 * pad, 3 * pad, dpi)
        pen = (pad + phase / _PHASES, 2 * pad)
        scratch.draw_text(scratch.new_gc(), *pen, piece, self._fonts[font], 0)
        alpha = np.asarray(scratch.buffer_rgba())[..., 3]
        rows, columns = np.flatnonzero(alpha.any(axis=1)), np.flatnonzero(alpha.any(axis=0))
        if not len(rows):
            return Stamp(np.zeros((0, 0), np.uint16), 0, 0)
        inked = alpha[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return Stamp(inked.astype(np.uint16), int(columns[0]) - pad, int(rows[0]) - 2 * pad)
