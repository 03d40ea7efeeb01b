"""Bring together the steps of a frame that cannot touch one another.

Sixteen panels then blend one sprite, not sixteen, and like work runs back to back.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.text import Text

from mlpviz.scene.renderer.sprite import Sprite

Layer = Sprite | Artist
_EVERYWHERE = (-np.inf, -np.inf, np.inf, np.inf)


def batched(layers: Sequence[Layer], shape: tuple[int, ...]) -> Iterator[Layer]:
    """An order that paints the same picture: of two layers that may overlap, the first stays so."""
    reaches = np.array([_reach(layer, *shape) for layer in layers]).reshape(-1, 2, 2)
    turns = np.zeros(len(layers), int)
    for index, (low, high) in enumerate(reaches):
        under = ((reaches[:index, 0] < high) & (low < reaches[:index, 1])).all(axis=1)
        turns[index] = turns[:index][under].max(initial=-1) + 1
    for turn in np.unique(turns):
        batch = [layers[index] for index in np.flatnonzero(turns == turn).tolist()]
        if sprites := [layer for layer in batch if isinstance(layer, Sprite)]:
            yield Sprite.joined(sprites)
        artists = [layer for layer in batch if isinstance(layer, Artist)]
        yield from sorted(artists, key=lambda artist: type(artist).__name__)


def _reach(layer: Layer, height: int, width: int) -> tuple[float, ...]:
    """The left, bottom, right and top of all that it could ever paint."""
    if isinstance(layer, Sprite):
        rows, columns = np.divmod(np.concatenate([layer.solid_places, layer.glazed_places]), width)
        return columns.min(), height - 1 - rows.max(), columns.max() + 1, height - rows.min()
    clip = layer.get_clip_box()
    # Other kinds of artist may have parts that ignore their clipping.
    if type(layer) in (Line2D, AxesImage, Text) and layer.get_clip_on() and clip is not None:
        return tuple(clip.padded(1).extents)
    return _EVERYWHERE
