"""Mark an artist stale after the changes that matplotlib itself does not mark."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import Collection
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import ConnectionPatch, Patch, PathPatch, Polygon
from matplotlib.spines import Spine
from matplotlib.table import Table
from matplotlib.text import Annotation, Text

_BEST_PLACE = 0  # A legend's code for loc="best".


class Watcher:
    """A change to any part of an artist, such as a legend's text, counts for the whole."""

    def __init__(self, artists: Iterable[Artist] = ()) -> None:
        self._states: dict[tuple[Artist, Artist], list[object]] = {}
        for whole in filter(Artist.get_visible, artists):
            for part in whole.findobj():
                if part is not whole:
                    part.stale_callback = partial(_mark, whole)
                if state := _unmarked_state(part, is_whole=part is whole):
                    self._states[whole, part] = state

    def mark_changes(self) -> None:
        for (whole, part), before in self._states.items():
            state = self._states[whole, part] = _unmarked_state(part, is_whole=part is whole)
            if state != before:
                whole.stale = True


def _mark(whole: Artist, part: Artist, is_stale: bool) -> None:
    whole.stale = True


def _unmarked_state(artist: Artist, is_whole: bool) -> list[object]:
    if isinstance(artist, Annotation | ConnectionPatch | Table) or (
        isinstance(artist, Legend) and getattr(artist, "_loc", _BEST_PLACE) == _BEST_PLACE
    ):
        return [object()]  # These follow other artists, or hide their parts: they always differ.
    arrays: list[object] = []
    if isinstance(artist, Collection):
        arrays += [artist.get_array(), artist.get_offsets()]
    if isinstance(artist, PathPatch | Polygon):
        arrays.append(artist.get_path().vertices)
    if is_whole and _has_own_transform(artist):
        arrays.append(Artist.get_transform(artist).get_affine().get_matrix())
    return [None if array is None else np.asanyarray(array).tobytes() for array in arrays]


def _has_own_transform(artist: Artist) -> bool:
    if not isinstance(artist, Line2D | Patch | Text) or isinstance(artist, Spine):
        return False
    if isinstance(artist, Text) and not artist.get_text():
        return False
    usual = [getattr(artist.axes, name, None) for name in ("transData", "transAxes")]
    return Artist.get_transform(artist) not in [*usual, getattr(artist.figure, "transFigure", None)]
