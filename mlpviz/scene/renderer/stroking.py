"""Draw a line's new points with the pens that matplotlib set up for its old ones.

Most of the time in Line2D.draw goes into preparing the same graphics contexts again.
"""

from collections.abc import Callable
from operator import is_
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.lines import Line2D
from matplotlib.path import Path

# All that set_data assigns. Were these renamed, lines would be slow again, but never wrong.
_DATA = frozenset(("_xorig", "_yorig", "_invalidx", "_invalidy", "_stale"))

Pen = Callable[[Path], object]


class Stroker:
    """Its pens hold the axes' limits, so it lasts only as long as they do."""

    def __init__(self, agg: RendererAgg) -> None:
        self._agg = agg
        self._known: dict[Line2D, tuple[list[object], list[Pen]]] = {}

    def paint(self, line: Line2D) -> bool:
        """Paint it and say so, or say that it is not a plain line through plain numbers."""
        x, y = line.get_data()
        if not (
            type(x) is np.ndarray is type(y)
            and x.dtype.kind == "f" == y.dtype.kind
            and x.shape == y.shape == (x.size,)
            and line.get_drawstyle() == "default"
            and line.get_markevery() is None
            and not line.get_path_effects()
        ):
            return False
        if not x.size:
            return True
        style, pens = self._known.get(line, ((), []))
        if not style or not all(map(is_, style, _style_of(line))):
            recorder = _PenRecorder(self._agg)
            line.draw(recorder)
            pens = recorder.pens
            self._known[line] = (_style_of(line), pens)
        path = line.get_transform().transform_path_non_affine(Path(np.array([x, y]).T))
        for pen in pens:
            pen(path)
        return True


class _PenRecorder(RendererBase):
    def __init__(self, agg: RendererAgg) -> None:
        super().__init__()
        self._agg = agg
        self.pens: list[Pen] = []

    def points_to_pixels(self, points: Any) -> Any:
        return self._agg.points_to_pixels(points)

    def draw_path(self, gc: GraphicsContextBase, path: Path, *rest: Any) -> None:
        kept = self._copied(gc)
        self.pens.append(lambda new: self._agg.draw_path(kept, new, *rest))

    def draw_markers(
        self, gc: GraphicsContextBase, marker: Path, sizing: Any, path: Path, *rest: Any
    ) -> None:
        kept = self._copied(gc)
        self.pens.append(lambda new: self._agg.draw_markers(kept, marker, sizing, new, *rest))

    def _copied(self, gc: GraphicsContextBase) -> GraphicsContextBase:
        copy = self.new_gc()
        copy.copy_properties(gc)
        return copy


def _style_of(line: Line2D) -> list[object]:
    return [value for name, value in vars(line).items() if name not in _DATA]
