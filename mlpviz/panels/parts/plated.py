"""Labels on small plates of background, so that they can lie over lines."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from mlpviz.base.arrays import Array
from mlpviz.look.color import Color
from mlpviz.look.slot import BADGES, Slot, reword

SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


class Plated:
    """For axes whose units are the figure's pixels."""

    def __init__(self, ax: Axes, slot: Slot, places: Array, size: float, color: Color) -> None:
        self._places, self._look, self._size = places, slot.look, size
        shade = (*slot.look.theme.background, 0.92)
        self._plates = PolyCollection([], facecolors=[shade], linewidths=0, zorder=BADGES)
        ax.add_collection(self._plates, autolim=False)
        self._labels = [slot.write_centred(x, y, size=size, color=color, ax=ax) for x, y in places]

    def show(self, texts: Sequence[str]) -> None:
        plates, size = [], self._size
        for label, place, text in zip(self._labels, self._places, texts, strict=True):
            reword(label, text)
            plates.append(
                place + SQUARE * (self._look.width(text, size) / 2 + 0.28 * size, 0.58 * size)
            )
        self._plates.set_verts(plates)
