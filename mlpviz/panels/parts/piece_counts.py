"""Whether a run has linear pieces, how many it has at each snapshot, and how to say so."""

from collections.abc import Sequence

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.geometry.patterns import cutting_layers, keyed_pieces, piece_count
from mlpviz.network.regions import Regions, is_piecewise
from mlpviz.panels.view import View

_TINY = 3  # In pixels. The lines round a piece narrower than this hide most or all of it.


def check_has_pieces(view: View, who: str, depth: int | None = None) -> None:
    network = view.sequence.require_weights(who)[-1]
    if depth is not None and not 0 < depth <= len(network.hidden):
        raise MlpvizError(
            f"There is no hidden layer {depth}: this model has {len(network.hidden)}. "
            f"Change {option('panels')}."
        )
    if not cutting_layers(network, depth) or not is_piecewise(network.activations[:-1][:depth]):
        names = dict.fromkeys(network.activations[:-1][:depth])
        kind = f"a network of {listing(names)} neurons" if names else "one without hidden layers"
        raise MlpvizError(
            f"{who} shows linear pieces, and {kind} has none. "
            f"Train hidden layers with {option('activation', 'relu')}."
        )


def piece_counts(view: View) -> Array:
    """On the plotted plane, with NaN where they are too many to count."""

    def count(position: int) -> float:
        found = keyed_pieces(view.frame(position).network, view.slice.plane, None)
        return piece_count(found[1]) if found else np.nan

    return view.cached(
        "pieces", lambda: np.array(list(map(count, range(len(view.sequence)))), float)
    )


def can_be_seen(regions: Regions, size: Sequence[float]) -> Array:
    """Which polygons are not tiny, in a picture of this width and height.

    A polygon's width is taken to be 4 × area / perimeter. For a square, that is its side. For a
    triangle, it is the diameter of the largest circle that fits inside.
    """
    x, y, firsts = regions.corners[:, 0], regions.corners[:, 1], regions.starts[:-1]
    dx, dy = x[regions.following] - x, y[regions.following] - y
    areas = np.add.reduceat(x * dy - y * dx, firsts) * (size[0] * size[1] / 2)
    perimeters = np.add.reduceat(np.sqrt((size[0] * dx) ** 2 + (size[1] * dy) ** 2), firsts)
    return np.asarray(4 * areas >= _TINY * perimeters)


def count_wordings(count: int, seen: int, after: str) -> list[str]:
    """Ways to write the count, the longest first. `seen` pieces are large enough to see."""
    full, brief = words.count(count, "linear piece"), words.count(count, "piece")
    if seen == count:
        return [full + after, brief + after, brief]
    tiny = f"{after}, {count - seen:,}"
    return [f"{full}{tiny} of them tiny", f"{brief}{tiny} tiny", brief + after, brief]
