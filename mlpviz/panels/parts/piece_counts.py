"""Whether a run has linear pieces, and how many it has at each snapshot."""

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option
from mlpviz.geometry.patterns import cutting_layers, keyed_pieces, piece_count
from mlpviz.network.regions import is_piecewise
from mlpviz.panels.view import View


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
