"""Split a figure's drawing order into cached layers and moving artists.

Matplotlib marks an artist stale when it is changed, so panels need not say what moves. Each run of
artists that have never moved is drawn once onto a clear canvas and kept as a sprite.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.text import Text

from mlpviz.base.arrays import Array
from mlpviz.scene.renderer.lettering import Letterer
from mlpviz.scene.renderer.pasting import Paster
from mlpviz.scene.renderer.sprite import Sprite
from mlpviz.scene.renderer.stroking import Stroker


class Renderer:
    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        width, height = figure.canvas.get_width_height()
        self._agg = RendererAgg(width, height, figure.dpi)
        self._pixels: Array = np.asarray(self._agg.buffer_rgba()).view(np.uint32)[..., 0]
        self._letterer = Letterer(self._agg, self._pixels)
        self._moving: set[Artist] = set()
        self._still = list(_drawing_order(figure))
        self._structure: list[object] = []
        self._underlay = self._pixels
        self._steps: list[Callable[[], object]] = []
        self._settle()

    def draw(self) -> Array:
        """The figure as it stands, as a new (height, width, 4) array."""
        structure = self._measure()
        if structure != self._structure or any(artist.stale for artist in self._still):
            artists = list(_drawing_order(self._figure))
            self._moving = {artist for artist in artists if artist.stale or artist in self._moving}
            self._still = [artist for artist in artists if artist not in self._moving]
            self._plan(artists)
            self._structure = self._measure()
        self._pixels[:] = self._underlay
        for step in self._steps:
            step()
        return self._pixels.copy().view(np.uint8).reshape(*self._pixels.shape, 4)

    def _measure(self) -> list[object]:
        """What can change the picture without marking any artist: new ones, limits and order."""
        figure = self._figure
        boxes = [
            (ax.viewLim.get_points().tobytes(), ax.bbox.get_points().tobytes())
            for ax in figure.axes
        ]
        children = [parent.get_children() for parent in (figure, *figure.axes)]
        shown = [(ax.get_visible(), ax.axison) for ax in figure.axes]
        return [boxes, children, shown, [artist.zorder for artist in self._moving]]

    def _settle(self) -> None:
        for artist in self._still:
            artist.stale = False

    def _plan(self, artists: list[Artist]) -> None:
        for ax in self._figure.axes:
            ax.apply_aspect()
            if any(ax.get_title(side) for side in ("left", "center", "right")):
                ax.get_tightbbox(self._agg)  # This puts the titles in their places.
        self._steps, self._stroker, self._paster = [], Stroker(self._agg), Paster(self._pixels)
        self._letterer.forget_places()
        self._underlay = np.zeros_like(self._pixels)
        for index, (moves, run) in enumerate(groupby(artists, self._moving.__contains__)):
            if moves:
                self._steps += [partial(self._paint, artist) for artist in run]
                continue
            self._pixels[:] = 0
            for artist in run:
                artist.draw(self._agg)
            if index == 0:
                self._underlay = self._pixels.copy()
            elif sprite := Sprite.lifted_from(self._pixels):
                self._steps.append(partial(sprite.blend_onto, self._pixels))
        self._settle()

    def _paint(self, artist: Artist) -> None:
        """The quick ways decline what they cannot match, and matplotlib draws that."""
        if type(artist) is Line2D and self._stroker.paint(artist):
            return
        if type(artist) is Text and self._letterer.paint(artist):
            return
        if type(artist) is AxesImage and self._paster.paint(artist):
            return
        artist.draw(self._agg)


def _drawing_order(parent: Figure | Axes) -> Iterator[Artist]:
    """The order in which Figure.draw and Axes.draw go through their artists."""
    skipped: set[Artist] = {parent.patch}
    if isinstance(parent, Axes) and not (parent.axison and parent.get_frame_on()):
        skipped |= {
            *parent.spines.values(),
            *(() if parent.axison else (parent.xaxis, parent.yaxis)),
        }
    else:
        yield parent.patch
    for child in sorted(parent.get_children(), key=Artist.get_zorder):
        if type(child) is Axes and child.get_visible() and child.get_axes_locator() is None:
            yield from _drawing_order(child)
        elif child not in skipped:
            yield child
