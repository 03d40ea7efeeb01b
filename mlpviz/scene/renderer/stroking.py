"""Draw a line's new points with the pens that matplotlib set up for its old ones.

Most of the time in Line2D.draw goes into preparing the same graphics contexts again.
"""

from collections.abc import Callable
from operator import is_, itemgetter
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.lines import Line2D
from matplotlib.path import Path

from mlpviz.base.arrays import Array
from mlpviz.scene.renderer.canvas import Canvas

# All that set_data assigns. Were these renamed, lines would be slow again, but never wrong.
_DATA = frozenset(("_xorig", "_yorig", "_invalidx", "_invalidy", "_stale"))

Pen = Callable[[RendererAgg, Path], object]


class Stroker:
    """Its pens hold the axes' limits, so it lasts only as long as they do."""

    def __init__(self, line: Line2D) -> None:
        self._line = line
        self._style_in = itemgetter(*vars(line).keys() - _DATA)
        self._style: tuple[object, ...] = ()
        self._pens: list[Pen] = []
        self._is_straight = True

    def paint(self, canvas: Canvas) -> bool:
        """Paint it and say so, or say that it is not a plain line through plain numbers."""
        line = self._line
        points = _plain_points(*line.get_data())
        if points is None:
            return False
        if not len(points):
            return True
        if not self._style or not all(map(is_, self._style, self._style_in(vars(line)))):
            if not _is_plain(line):
                return False
            recorder = _PenRecorder(canvas.agg)
            line.draw(recorder)
            self._pens, self._style = recorder.pens, self._style_in(vars(line))
            self._is_straight = line.get_transform().is_affine
        if not self._is_straight:
            points = np.asarray(line.get_transform().transform_non_affine(points))
        path = Path(points)
        for pen in self._pens:
            pen(canvas.agg, path)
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
        self.pens.append(lambda agg, new: agg.draw_path(kept, new, *rest))

    def draw_markers(
        self, gc: GraphicsContextBase, marker: Path, sizing: Any, path: Path, *rest: Any
    ) -> None:
        kept = self._copied(gc)
        self.pens.append(lambda agg, new: agg.draw_markers(kept, marker, sizing, new, *rest))

    def _copied(self, gc: GraphicsContextBase) -> GraphicsContextBase:
        copy = self.new_gc()
        copy.copy_properties(gc)
        return copy


def _plain_points(x: Any, y: Any) -> Array | None:
    """(points, 2), unless there are masks, dates, words or units for matplotlib to convert."""
    if type(x) is list is type(y) and all(isinstance(value, int | float) for value in x + y):
        x, y = np.array(x, float), np.array(y, float)
    is_plain = (
        type(x) is np.ndarray is type(y)
        and x.dtype.kind == "f" == y.dtype.kind
        and x.shape == y.shape == (x.size,)
    )
    return np.array([x, y]).T if is_plain else None


def _is_plain(line: Line2D) -> bool:
    return (
        line.axes is not None
        and line.get_transform() is line.axes.transData
        and line.get_drawstyle() == "default"
        and line.get_markevery() is None
        and not line.get_path_effects()
    )
