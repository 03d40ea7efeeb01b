"""Draw a line or markers whose points move, without working out their style in every frame."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform

from mlpviz.base.arrays import Array
from mlpviz.scene.renderer.blending import stamp_copies
from mlpviz.scene.renderer.fast_strokes import can_stroke, stroker
from mlpviz.scene.renderer.sprite import Canvas

Call = Callable[[Canvas, Array], None]  # It takes the line's points.
_MITRE = 2  # How far a sharp corner of a marker's edge may reach, in widths of that edge.


class _Calls(RendererBase):
    """A renderer that draws nothing, and keeps each call so as to repeat it with other points."""

    def __init__(self, like: RendererAgg) -> None:
        super().__init__()
        self._like = like
        self.kept: list[Call] = []

    def points_to_pixels(self, points: Any) -> Any:
        return self._like.points_to_pixels(points)

    def draw_path(self, gc: Any, path: Path, transform: Any, rgbFace: Any = None) -> None:
        if can_stroke(gc, width := self.points_to_pixels(gc.get_linewidth())):
            stroke, matrix = stroker(gc, width, self._clip(gc, 0)), transform.get_matrix()[:2].T
            scale, shift = matrix[:2] * (1, -1), matrix[2] * (1, -1) + (0, self._like.height)
            self.kept.append(lambda canvas, points: stroke(canvas, points @ scale + shift))
            return
        if clip := gc.get_clip_rectangle():
            gc.set_clip_rectangle(clip.frozen())
        self.kept.append(lambda canvas, points: canvas.agg.draw_path(gc, Path(points), transform))

    def draw_markers(
        self,
        gc: Any,
        marker_path: Path,
        marker_trans: Any,
        path: Path,
        trans: Any,
        rgbFace: Any = None,
    ) -> None:
        """Agg centres every marker on a pixel, so one picture of it serves for all."""
        height, box, clip = self._like.height, gc.get_clip_rectangle(), self._clip(gc, 1)
        size = np.abs(marker_trans.transform(marker_path.vertices)).max(initial=0)
        reach = math.ceil(size + _MITRE * self.points_to_pixels(gc.get_linewidth())) + 1
        scratch = RendererAgg(2 * reach + 1, 2 * reach + 1, self._like.dpi)
        gc.set_clip_rectangle(None)
        middle = Path([(reach, reach + 1)]), IdentityTransform()
        scratch.draw_markers(gc, marker_path, marker_trans, *middle, rgbFace)
        gc.set_clip_rectangle(box)
        picture = np.array(scratch.buffer_rgba()).view(np.uint32)[..., 0]

        matrix = trans.get_matrix()[:2].T * (1, -1)
        scale, shift = matrix[:2], matrix[2] + (0.5 - reach, height + 0.5 - reach)
        self.kept.append(
            lambda canvas, points: stamp_copies(
                canvas.pixels, picture, points @ scale + shift, clip
            )
        )

    def _clip(self, gc: Any, extra: int) -> Array:
        """Left, top, right and bottom. Agg lets a marker reach one pixel further than a line."""
        width, height = map(int, self._like.get_canvas_width_height())
        box = gc.get_clip_rectangle()
        left, bottom, right, top = box.extents if box else (0, 0, width, height)
        clip = np.floor(np.add((left, height - top, right + extra, height - bottom + extra), 0.5))
        return np.asarray(clip.clip(0, (width, height) * 2), np.int64)


class FastLine:
    """A quick painter of one of our own lines, for fixed axis limits and dashes."""

    def __init__(self, line: Line2D) -> None:
        self._line, self._scaled = line, line.get_transform().transform_non_affine
        self._style: object = None
        self._points: Array | None = None
        self._calls: list[Call] = []

    def paint(self, canvas: Canvas) -> bool:
        """Paint it and say so, or say that it is not of the simple kind."""
        line = self._line
        if line.stale or self._points is None:
            is_partly_marked = line.get_markevery() is not None and line.get_linestyle() != "None"
            if is_partly_marked or line.get_clip_path():
                return False
            self._points, line.stale = self._read(canvas), False
        for call in self._calls if len(self._points) else ():
            call(canvas, self._points)
        return True

    def _read(self, canvas: Canvas) -> Array:
        """Note the line's style, and give the points that it shows."""
        line = self._line
        x, y = line.get_data()
        if not ((count := np.size(x)) and line.get_visible()):
            return np.empty((0, 2))
        marked: Any = line.get_markevery()  # Ours are lists of indices.
        style = (
            (line.get_color(), line.get_alpha(), line.get_linewidth(), line.get_linestyle()),
            (line.get_marker(), line.get_markersize(), line.get_markeredgewidth()),
            (line.get_markerfacecolor(), line.get_markeredgecolor()),
        )
        if style != self._style:
            line.draw(calls := _Calls(canvas.agg))
            self._style, self._calls = style, calls.kept
        points = np.empty((count, 2))
        points[:, 0], points[:, 1] = x, np.ravel(y)
        return np.asarray(self._scaled(points if marked is None else points[marked]))
