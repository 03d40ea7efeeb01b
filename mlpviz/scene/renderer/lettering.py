"""Paint changing text from the typesetter's lines."""

import math

from matplotlib.colors import to_rgba
from matplotlib.text import Text

from mlpviz.scene.renderer.canvas import Canvas
from mlpviz.scene.renderer.sprite import Glaze
from mlpviz.scene.renderer.typesetting import Typesetter

_ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}

Placed = tuple[tuple[slice, slice], Glaze]


class Letterer:
    """It remembers where unchanged text goes, so it lasts only as long as the axes' limits do."""

    def __init__(self, artist: Text, typesetter: Typesetter) -> None:
        self._artist, self._typesetter = artist, typesetter
        self._placed: Placed | None = None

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
        box, glaze = self._placed
        canvas.pixels[box] = glaze.over(canvas.pixels[box])
        return True

    def _place(self, height: int, width: int) -> Placed | None:
        artist = self._artist
        red, green, blue, opacity = to_rgba(artist.get_color(), artist.get_alpha())
        x, y = artist.get_transform().transform(artist.get_unitless_position()).tolist()
        y = height - y
        if opacity < 1 or not math.isfinite(x + y) or abs(y - round(y)) > 0.01:
            return None
        share, font = _ALIGNMENTS[artist.get_horizontalalignment()], artist.get_fontproperties()
        text, ink = artist.get_text(), (red, green, blue)
        glaze, left, top = self._typesetter.lettering(text, font, ink, share, x % 1)
        left, top = left + math.floor(x), top + round(y)
        bottom, right = top + glaze.kept.shape[0], left + glaze.kept.shape[1] // 4
        if min(left, top) < 0 or bottom > height or right > width:
            return None
        if artist.get_clip_on() and (clip := artist.get_clip_box()):
            x0, y0, x1, y1 = clip.extents
            if left < x0 or right > x1 or height - bottom < y0 or height - top > y1:
                return None
        return (slice(top, bottom), slice(left, right)), glaze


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
