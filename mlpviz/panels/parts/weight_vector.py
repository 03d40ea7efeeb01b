"""The perceptron's weight vector, and the point that has just moved it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Affine2D

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import NO_LINE, joined
from mlpviz.network.network import Network
from mlpviz.panels.base import Update
from mlpviz.panels.parts.axes import empty_line
from mlpviz.panels.view import Frame, View
from mlpviz.style.slot import BADGES, LINES, Slot

_REACH = 0.45  # Of the panel, for the longest vector of the run.
_ARROW_WIDTH, _BARB, _RING_WIDTH, _RING_GAP = 3.2, 16, 3.4, 10  # In `Look.unit`.
_BARB_TURN = 2.65  # From the arrow's direction, in radians.
_RING = 2.2  # In diameters of a point.


def mount_weight_vector(ax: Axes, slot: Slot, view: View, dot_size: float) -> Update:
    """The vector starts from the origin of the units that it learns in, at one scale throughout."""
    look, theme, networks = slot.look, view.theme, view.sequence.require_weights("The perceptron")
    inputs, to_pixels = networks[-1].input_map, Affine2D(ax.transData.get_matrix())
    low, high = np.reshape(view.plane.limits, (2, 2)).T
    # Far from its data, the origin is out of view. A direction can be shown from anywhere.
    is_in_view = ((low < inputs.center) & (inputs.center < high)).all()
    foot = to_pixels.transform(inputs.center if is_in_view else (low + high) / 2)
    vectors = (
        np.array([n.weights[0][:, 0] for n in networks])
        * inputs.scale
        * to_pixels.get_matrix().diagonal()[:2]
    )
    vectors *= _REACH * min(ax.bbox.size) / (np.linalg.norm(vectors, axis=1).max() or 1)

    def arrow(vector: Array) -> Array:
        tip = complex(*vector)
        turns = np.angle(tip) + np.array([_BARB_TURN, -_BARB_TURN])
        barbs = tip + _BARB * look.unit * np.exp(1j * turns)
        corners = [np.array([0, tip]), np.array([barbs[0], tip, barbs[1]])]
        line = (
            joined([part.view(float).reshape(-1, 2) + foot for part in corners]) if tip else NO_LINE
        )
        return np.asarray(to_pixels.inverted().transform(line))

    before, now = (
        empty_line(ax, shade, max(_ARROW_WIDTH * look.unit, 2), LINES + 0.4, label=label)
        for shade, label in ((theme.quiet, "earlier weights"), (theme.ink, "weights"))
    )
    # The ringed point gives the direction of the update, so its ring has the gradients' colour.
    (ring,) = ax.plot([], [], "o", markerfacecolor="none", zorder=BADGES, label="current point")
    ring.set(
        markeredgecolor=theme.gradient,
        markersize=_RING * dot_size + _RING_GAP * look.unit,
        markeredgewidth=max(_RING_WIDTH * look.unit, 2.4),
    )

    def update(frame: Frame) -> None:
        at = frame.position
        row = _mover(networks[at - 1], networks[at], view) if at else NO_LINE
        now.set_data(arrow(vectors[at]).T)
        before.set_data((arrow(vectors[at - 1]) if len(row) else NO_LINE).T)
        ring.set_data(row.T)

    return update


def _mover(before: Network, after: Network, view: View) -> Array:
    """The row that caused the change between two networks, if that was a single update.

    An update adds a multiple of the row to the weights, and the same multiple of 1 to the bias.
    """
    change = after.biases[0][0] - before.biases[0][0]
    if not change:
        return NO_LINE
    wanted = (after.weights[0] - before.weights[0])[:, 0] / change
    rows = view.cached("inputs", lambda: after.input_map(view.data.X))
    is_match = np.isclose(rows, wanted, 1e-7, 1e-9).all(axis=1) & (view.data.y == (change > 0))
    return np.asarray(view.data.X[is_match][:1])
