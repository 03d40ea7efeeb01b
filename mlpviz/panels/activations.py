"""The distribution of each hidden layer's values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.collections import PolyCollection

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.network.activations import activation
from mlpviz.panels.base import BasePanel, Update
from mlpviz.panels.parts.layer_axes import layer_axes
from mlpviz.panels.view import Frame, View
from mlpviz.run.layers import idle_share
from mlpviz.style import color
from mlpviz.style.slot import POINTS, Slot, reword
from mlpviz.style.ticks import round_ticks

_BINS = 41
_HALF_WIDTH, _THINNEST = 0.42, 0.015


@dataclass(frozen=True)
class Activations(BasePanel):
    """The distribution of each hidden layer's values over the drawn points.

    The number above a layer is the share of its values that are saturated, or of its neurons that
    are dead. The name of this panel is "activations".

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Activations()])
    """

    name, alt = "activations", "the spread of each layer's values"

    def is_empty(self, view: View) -> bool:
        return not view.final.hidden

    def check(self, view: View) -> None:
        if self.is_empty(view):
            view.sequence.require_weights("The activations panel")
            raise MlpvizError(
                f"The activations panel needs a hidden layer. Add {option('hidden')}."
            )

    def caption(self, view: View) -> str:
        return "Each shape is widest where most of its layer's values lie."

    def notes(self, views: Sequence[View]) -> list[str]:
        notes = []
        if any(view.sequence.objective.is_rescaled for view in views):
            notes.append("With BatchNorm, these are the values at prediction, not in training.")
        if any(_range(view)[2] for view in views):
            notes.append("The most extreme values are counted at the ends of the scale.")
        return notes

    def mount(self, slot: Slot, view: View) -> Update:
        look, theme, depth = slot.look, view.theme, len(view.final.hidden)
        low, high, _ = _range(view)
        up = round_ticks(low, high, max(int(slot.box.height / look.text / 4), 2))
        left = up.widest(look) + 0.5 * look.text
        # The activations of the layers whose idle share is known to hold in training.
        names = () if view.sequence.objective.is_rescaled else view.final.activations[:depth]
        kinds = list(
            dict.fromkeys(filter(None, (idle_share(n, np.zeros((1, 1)))[0] for n in names)))
        )
        titled = Slot(slot.figure, slot.box, look, titled=True)
        pitch = (slot.box.width - left) / (depth + 0.2)
        sign = "%" * (pitch > look.width("100% ", look.small))
        about = [f"{'share' if sign else '%'} {' or '.join(kinds)}:", "% idle:"] if kinds else []
        inner = titled.under_title("Values", left, about).box
        box = inner.inset(left, 1.2 * look.small * bool(kinds), bottom=2.5 * look.small)
        ax = layer_axes(slot, self.name, box, [str(n + 1) for n in range(depth)], up)
        margin, edges = 0.03 * (high - low), np.linspace(low, high, _BINS + 1)
        ax.set_ylim(low - margin, high + margin)
        shade = color.mix(theme.muted, theme.background, 0.2)
        shapes = PolyCollection([], facecolors=[shade], linewidths=0, zorder=POINTS, snap=False)
        ax.add_collection(shapes, autolim=False)

        stride = int(np.ceil(look.width("100", look.small) / max(pitch, 1)))
        shares = {
            layer: slot.write(
                box.left + (layer + 0.6) * pitch,
                box.top - 0.35 * look.small,
                "",
                look.small,
                align="center",
            )
            for layer in range(0, len(names), stride)
        }
        alarm = theme.warning

        def update(frame: Frame) -> None:
            shapes.set_verts([_outline(frame.values(n), edges, n) for n in range(depth)])
            for layer, label in shares.items():
                kind, share = idle_share(names[layer], frame.sums(layer))
                text = f"{100 * share:.0f}{sign}" if kind else ""
                reword(label, text, alarm if share > 0.5 else theme.muted)

        return update


def _outline(values: Array, edges: Array, middle: float) -> Array:
    """Widths go with the root of the counts, so that a spike at 0 leaves the rest in view."""
    bins = np.clip((values.ravel() - edges[0]) / (edges[1] - edges[0]), 0, _BINS - 1)
    counts = np.bincount(np.nan_to_num(bins).astype(np.intp), minlength=_BINS)
    widths = np.maximum(_HALF_WIDTH * np.sqrt(counts / counts.max()), _THINNEST * (counts > 0))
    x, y = widths.repeat(2), edges.repeat(2)[1:-1]
    return np.column_stack(
        [np.concatenate([middle + x, middle - x[::-1]]), np.concatenate([y, y[::-1]])]
    )


def _range(view: View) -> tuple[float, float, bool]:
    """One scale for all layers, moments and peers, and whether some values lie beyond it."""

    def own(peer: View) -> Array:
        ends = []
        for frame in map(peer.frame, peer.sample_positions()):
            for layer, name in enumerate(peer.final.activations[: len(peer.final.hidden)]):
                values, bounds = frame.values(layer), activation(name).bounds
                quantiles = bounds * 2 if bounds else np.quantile(values, (0.005, 0.995, 0, 1))
                ends.append(np.asarray(quantiles))
        return np.reshape(ends, (-1, 4))

    each = [peer.cached("value range", partial(own, peer)) for peer in view.peers]
    # On the scale of a run that diverged, the others would be flat lines.
    sound = [
        e for e, p in zip(each, view.peers, strict=True) if "diverged_at" not in p.sequence.settings
    ]
    ends, fitted = np.concatenate(each), np.concatenate(sound or each)
    low, high = float(min(fitted[:, 0].min(), 0)), float(fitted[:, 1].max())
    high = high if high > low else low + 1
    return low, high, bool(ends[:, 2].min() < low or ends[:, 3].max() > high)
