"""The pixels that frames are drawn on. A frame is its canvas, so it is never copied."""

import weakref
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure

from mlpviz.base.arrays import Array


class Canvas(NamedTuple):
    agg: RendererAgg
    pixels: Array  # Agg's own memory, as one uint32 for each pixel with red in its low byte.

    @classmethod
    def like(cls, figure: Figure) -> "Canvas":
        agg = RendererAgg(*figure.canvas.get_width_height(), figure.dpi)
        return cls(agg, np.asarray(agg.buffer_rgba()).view(np.uint32)[..., 0])


class Canvases:
    """A canvas is used again once nothing refers to the frame that was drawn on it."""

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self._free: list[Canvas] = []

    def frame(self, draw: Callable[[Canvas], None]) -> Array:
        """A (height, width, 4) array that the caller may keep."""
        canvas = self._free.pop() if self._free else Canvas.like(self._figure)
        draw(canvas)
        frame = np.asarray(canvas.agg.buffer_rgba())
        weakref.finalize(frame.base, self._free.append, canvas)  # Slices keep the base alive too.
        return frame
