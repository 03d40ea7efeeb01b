"""Mark an artist stale after the changes that matplotlib itself does not mark."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import Collection, LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import ConnectionPatch, Patch, PathPatch, Polygon
from matplotlib.spines import Spine
from matplotlib.table import Table
from matplotlib.text import Annotation, Text

_BEST_PLACE = 0  # A legend's code for loc="best".


class Watcher:
    """A change to any part of an artist, such as a legend's text, counts for the whole."""

    def __init__(self, figure: Figure, artists: Iterable[Artist] = ()) -> None:
        usual = [transform for ax in figure.axes for transform in (ax.transData, ax.transAxes)]
        self._usual_transforms = set(map(id, [figure.transFigure, *usual]))
        self._states: dict[tuple[Artist, Artist], list[object]] = {}
        for whole in filter(Artist.get_visible, artists):
            for part in whole.findobj():
                if part is not whole:
                    part.stale_callback = partial(_mark, whole)
                if state := self._unmarked_state(whole, part):
                    self._states[whole, part] = state

    def mark_changes(self) -> None:
        for (whole, part), before in self._states.items():
            state = self._states[whole, part] = self._unmarked_state(whole, part)
            if state != before:
                whole.stale = True

    def _unmarked_state(self, whole: Artist, part: Artist) -> list[object]:
        if _is_restless(part):
            return [object()]  # Unlike any earlier state.
        arrays: list[object] = []
        if isinstance(part, Collection):
            arrays += [part.get_array(), part.get_offsets()]
        if isinstance(part, LineCollection | PolyCollection):
            arrays += [path.vertices for path in part.get_paths()]
        if isinstance(part, PathPatch | Polygon):
            arrays.append(part.get_path().vertices)
        if part is whole and _is_placed_by_user(part):
            transform = Artist.get_transform(part)
            if id(transform) not in self._usual_transforms:
                arrays.append(transform.get_affine().get_matrix())
        return [None if array is None else np.asanyarray(array).tobytes() for array in arrays]


def _mark(whole: Artist, part: Artist, is_stale: bool) -> None:
    whole.stale = True


def _is_restless(artist: Artist) -> bool:
    """Whether it follows other artists, or hides its parts."""
    if isinstance(artist, Legend):
        return getattr(artist, "_loc", _BEST_PLACE) == _BEST_PLACE
    return isinstance(artist, Annotation | ConnectionPatch | Table)


def _is_placed_by_user(artist: Artist) -> bool:
    """Every axes has spines and empty titles, whose transforms are not worth watching."""
    if isinstance(artist, Text):
        return bool(artist.get_text())
    return isinstance(artist, Line2D | Patch) and not isinstance(artist, Spine)
