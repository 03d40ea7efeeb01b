"""Carry a film's frames through celluloid's Camera."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from celluloid import Camera
from matplotlib.animation import AbstractMovieWriter
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from mlpviz.base.arrays import Array
from mlpviz.export.film import Film

_DPI = 64  # A power of two, so that pixels turn into inches and back exactly.
_FRAMES_PER_CAMERA = 4  # A Camera keeps every frame's artists, so each one takes only this many.


def through_camera(film: Film) -> Film:
    def draw(positions: Sequence[int]) -> Iterator[Array]:
        figure = Figure((film.size[0] / _DPI, film.size[1] / _DPI), _DPI)
        figure.set_layout_engine("none")
        collector = _FrameCollector(FigureCanvasAgg(figure))
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        frames = iter(film.draw(positions))
        while group := list(islice(frames, _FRAMES_PER_CAMERA)):
            camera = Camera(figure)
            for frame in group:
                # A Camera sees only artists that are new since its last snap.
                axes.imshow(frame, origin="upper", interpolation="nearest", aspect="auto")
                camera.snap()
            camera.animate().save("unused", writer=collector, dpi=_DPI)
            for picture in list(axes.images):
                picture.remove()
                picture.set_data([[0]])  # Its pixels would otherwise wait for the collector.
            yield from collector.frames

    return replace(film, draw=draw)


class _FrameCollector(AbstractMovieWriter):
    """A movie writer that collects the frames as arrays."""

    def __init__(self, canvas: FigureCanvasAgg) -> None:
        super().__init__()
        self._canvas: Any = canvas
        self.frames: list[Array] = []

    def setup(self, fig: Figure, outfile: Any, dpi: float | None = None) -> None:
        self.frames = []

    def grab_frame(self, **savefig_kwargs: Any) -> None:
        self._canvas.draw()
        self.frames.append(np.array(self._canvas.buffer_rgba()))

    def finish(self) -> None:
        pass
