"""Say how many points lie on one spot, where they would pass for a single one."""

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.look.slot import Slot, reword

_MOST_LABELS = 9
_SPOT_PIXELS = 0.5
_LEAST_SHARE = 0.04


class PileCounts:
    def __init__(self, ax: Axes, slot: Slot, points: int, dot_size: float) -> None:
        self._ax, self._slot = ax, slot
        self._least = max(2, _LEAST_SHARE * points)
        self._offset = 0.55 * dot_size + 0.5 * slot.look.small
        self._labels = [
            slot.write_centred(0, 0, size=slot.look.small, bold=True, ax=ax)
            for _ in range(min(_MOST_LABELS, points // 2))
        ]

    def show(self, places: Array) -> None:
        look, box = self._slot.look, self._ax.bbox
        pixels = self._ax.transData.transform(places)
        spots = np.round(pixels / _SPOT_PIXELS) @ (1, 100_000)
        found, counts = np.unique(spots, return_counts=True)
        crowded = np.flatnonzero(counts >= self._least)
        piles: list[tuple[Array, int]] = []
        for index in sorted(crowded, key=lambda index: -counts[index])[: len(self._labels)]:
            spot = pixels[np.argmax(spots == found[index])]
            if all(np.abs(spot - other).max() > 6 * look.small for other, _ in piles):
                piles.append((spot, counts[index]))
        for label in self._labels[len(piles) :]:
            reword(label, "")
        for label, ((x, y), count) in zip(self._labels, piles, strict=False):
            text = f"{count:,} points"
            reach = self._offset + look.width(text, look.small, bold=True) / 2
            x += reach if x + 2 * reach < box.x1 else -reach
            y += self._offset if y + 2 * self._offset < box.y1 else -self._offset
            reword(label, text)
            self._slot.centre(label, x, self._slot.figure.bbox.height - y)
