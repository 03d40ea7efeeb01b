"""The panel that suits a logged array, when the user names none."""

from mlpviz.base.arrays import Array
from mlpviz.panels.arrays.arrows import Arrows
from mlpviz.panels.arrays.curves import Curves
from mlpviz.panels.arrays.image import Image
from mlpviz.panels.arrays.points import Points
from mlpviz.panels.base import BasePanel

_MOST_ARROWS, _MOST_CURVES = 12, 6
_LONG, _OBLONG = 30, 8  # A side is long from this length, and this many times the other side.


def panel_for(name: str, values: Array) -> BasePanel:
    """`values` has a first axis of snapshots, and the rest of its shape decides."""
    shape = values.shape[1:]
    if shape == (2,):
        return Points(name, trail=True)
    if len(shape) < 2:
        return Curves(name)
    if len(shape) > 2:
        return Image(name)
    rows, columns = shape
    if columns == 2:
        return Arrows(name, trail=True) if rows <= _MOST_ARROWS else Points(name)
    if columns == 1 or (rows <= _MOST_CURVES and columns >= max(_LONG, _OBLONG * rows)):
        return Curves(name)
    return Points(name) if rows >= max(_LONG, _OBLONG * columns) else Image(name)
