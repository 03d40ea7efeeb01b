"""An artist that shades a whole plane with washes."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import BboxTransformTo

from mlpviz.geometry.contours import NO_LINE, Area, Grid
from mlpviz.geometry.fields import Field, FieldValues, grid_of
from mlpviz.geometry.planes import Plane, stretched
from mlpviz.style.color import Color
from mlpviz.style.slot import FIELD
from mlpviz.style.washes import Washes

_SIDE_CELLS = 64  # Only the cell with the edge is painted pixel by pixel.


class WashMap(Artist):
    """Washes over the grid of a field. In a still they are shapes, so they are sharp at any size.

    The renderer of films paints the same washes straight onto its pixels.
    """

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self.field: Field | None = None
        self.layers: Sequence[Washes] = ()
        self._ground = to_rgba(ax.figure.get_facecolor())
        self.set(zorder=FIELD, label="washes", in_layout=False)
        ax.add_artist(self)

    @property
    def grid_shape(self) -> tuple[int, int]:
        return cast(Grid, cast(Field, self.field).mesh).shape

    def show(self, field: Field, layers: Sequence[Washes]) -> None:
        self.field, self.layers, self.stale = field, layers, True

    def draw(self, renderer: RendererBase) -> None:
        if self.field and self.get_visible():
            context = renderer.new_gc()
            context.set_linewidth(0)
            context.set_snap(False)
            context.set_clip_rectangle(self.get_clip_box())
            # A class that is thinner than a cell leaves gaps, which a transparent still would show.
            box = BboxTransformTo(cast(Axes, self.axes).bbox)
            renderer.draw_path(context, Path.unit_rectangle(), box, self._ground)
            for area, shade in wash_areas(self.field, self.layers):
                renderer.draw_path(context, Path(*area), self.get_transform(), shade)
            context.restore()
        self.stale = False


class SideBySide:
    """Flat shading of axes, in one colour up to an edge and in another beyond it."""

    def __init__(self, ax: Axes, is_upright: bool = False) -> None:
        self._map, limits = WashMap(ax), (*ax.get_xlim(), *ax.get_ylim())
        plane = Plane(np.zeros(2), np.eye(2), np.eye(2), limits, ("", ""))
        grid = grid_of((_SIDE_CELLS, 2) if is_upright else (2, _SIDE_CELLS))
        self._values = stretched(grid.places, limits)[:, int(is_upright)]
        self._field = Field(plane, grid, FieldValues([], NO_LINE, NO_LINE))

    def show(self, edge: float, below: Color, above: Color) -> None:
        self._map.show(self._field, [Washes(self._values - edge, (-np.inf, 0), (below, above))])


def wash_areas(field: Field, layers: Sequence[Washes]) -> Iterator[tuple[Area, Color]]:
    """Each wash as an area, from the bottom one up. An area goes on under the later ones."""
    for values, steps, colors in layers:
        for step, shade in zip(steps, colors, strict=True):
            area = field.area(values - step if np.isfinite(step) else np.ones_like(values))
            if len(area.codes):
                yield area, shade
