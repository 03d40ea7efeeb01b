"""The diagram of a worked step, with values flowing forward and errors flowing back."""

import numpy as np
from matplotlib.collections import LineCollection

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import NO_LINE
from mlpviz.network.network import Network
from mlpviz.panels import View
from mlpviz.panels.parts.axes import limited_axes
from mlpviz.panels.parts.nodes import BoxedLabels, NodeColumn, NodeLayout, label_places, node_names
from mlpviz.run.worked_step import WorkedStep
from mlpviz.scene.step.equations import figure
from mlpviz.style import color
from mlpviz.style.look import SMALLEST_TEXT, Look
from mlpviz.style.slot import BADGES, LINES, UNDERLINE, Slot, reword

_MOST_NODES, _LABELLED_EDGES = 6, 12
_WIDEST_VALUE = "−0.00"
_TEXT_SPAN = 1.75  # Of a value in its node, in radii.


class Flow:
    """Nodes hold values, with errors beneath. The chosen weight's edge is outlined."""

    def __init__(self, slot: Slot, view: View, step: WorkedStep) -> None:
        look, theme, box = slot.look, view.theme, slot.box.snapped()
        self._step, self._theme = step, theme
        self._wiring = wiring = _wire(slot, view, step)
        radius, columns = wiring.radius, wiring.columns
        ax = limited_axes(slot, "flow", box, (box.left, box.right, box.bottom, box.top))
        ax.set_axis_off()

        self._ends = wiring.edges(radius)
        layers = [np.full(w.shape, n) for n, w in enumerate(step.network.weights)]
        self._layers = wiring.of_edges(layers)
        chosen = [np.zeros(w.shape, bool) for w in step.network.weights]
        layer, source, unit = step.weight
        chosen[layer][source, unit] = source >= 0
        self._is_chosen = wiring.of_edges(chosen)
        self._widest = min(6 * look.unit, radius / 4)
        halo = color.mix(theme.gradient, theme.background, 0.72)
        for ends in wiring.edges()[self._is_chosen]:
            ax.plot(*ends.T, color=halo, linewidth=self._widest + 11 * look.unit, zorder=UNDERLINE)
        self._edges = LineCollection(list(self._ends), zorder=UNDERLINE + 0.5, snap=False)
        ax.add_collection(self._edges, autolim=False)
        (self._dots,) = ax.plot(
            [], [], "o", markersize=10 * look.unit, zorder=BADGES + 2, snap=False
        )
        self._dots.set_markeredgewidth(0)

        centres = np.concatenate([column.centres for column in columns])
        own = columns[layer + 1].centres[[columns[layer + 1].units.index(unit)]]
        for places, edge, width in ((centres, theme.ink, 1.6), (own, theme.gradient, 3.4)):
            (discs,) = ax.plot(*places.T, "o", markersize=2 * radius, zorder=LINES)
            discs.set(mfc=theme.background, mec=edge, mew=max(width * look.unit, 1))
        size = min(look.text, _TEXT_SPAN * radius / look.width(_WIDEST_VALUE, 1, bold=True)) // 1
        self._values = [
            [slot.write_centred(x, y, size=size, bold=True, ax=ax) for x, y in column.centres]
            for column in columns
            if size >= SMALLEST_TEXT
        ]
        under = centres[len(columns[0].units) :] + np.array([0, radius + 0.8 * look.small])
        self._errors = BoxedLabels(ax, slot, under, look.small, theme.gradient)
        self._error_texts = _error_texts(look, step, wiring)

        has_room = wiring.spacing - 2 * radius > 7 * look.small and wiring.pitch > 4.5 * look.small
        self._is_labelled = self._is_chosen | (has_room and wiring.edge_count <= _LABELLED_EDGES)
        self._is_labelled &= wiring.spacing - 2 * radius > 4 * look.small
        places = NO_LINE
        if self._is_labelled.any():
            room = 4.4 * look.small, 1.3 * look.small
            avoid = np.concatenate(
                [under + np.array([side * 2 * look.small, 0]) for side in (-1, 1)]
            )
            places = label_places(wiring.edges()[self._is_labelled], radius, room, avoid)
        self._weights = BoxedLabels(ax, slot, places, look.small, theme.ink)
        _write_names(slot, step, wiring)

    def show(self, network: Network, forward: float, backward: float) -> None:
        """`forward` and `backward` are the shares of the way that values and errors have come."""
        step, wiring, theme = self._step, self._wiring, self._theme
        depth, weights = len(step.errors), wiring.weights(network)
        shares = np.abs(weights) / (np.abs(weights).max() or 1)
        shades = np.where(weights[:, None] < 0, theme.negative, theme.positive)
        alphas = np.where(self._is_chosen, 1, 0.25 + 0.45 * shares)
        self._edges.set(
            color=np.column_stack([shades, alphas]), linewidth=0.8 + shares * self._widest
        )
        if theme.name == "print":
            self._edges.set(linestyle=["--" if weight < 0 else "-" for weight in weights])
        self._weights.show(list(map(figure, weights[self._is_labelled])))

        rows = zip(self._values, wiring.columns, step.values_of(network), strict=False)
        for n, (labels, column, values) in enumerate(rows):
            for label, unit in zip(labels, column.units, strict=True):
                reword(label, _node_text(values[unit]) if n <= forward * depth else "")
        self._errors.show(
            [
                text if backward and depth - 1 - n <= backward * depth else ""
                for n, texts in enumerate(self._error_texts)
                for text in texts
            ]
        )
        self._dots.set_color(theme.gradient if backward else theme.ink)
        self._dots.set_data(self._under_way((1 - backward if backward else forward) * depth).T)

    def _under_way(self, front: float) -> Array:
        """A place on each edge of the layer that is being crossed."""
        layer, along = divmod(front, 1)
        ends = self._ends[(self._layers == layer) & (along > 0)]
        return np.asarray(ends[:, 0] + along * (ends[:, 1] - ends[:, 0]))


def _error_texts(look: Look, step: WorkedStep, wiring: NodeLayout) -> list[list[str]]:
    """For each layer's shown units, in the fullest form that fits between the columns."""
    errors = [own[c.units] for own, c in zip(step.errors, wiring.columns[1:], strict=True)]
    for word, digits in (("error ", 3), ("", 3), ("", 2), ("", 1)):
        texts = [[word + figure(error, digits) for error in own] for own in errors]
        if max(look.width(t, look.small) for own in texts for t in own) < 0.92 * wiring.spacing:
            return texts
    return [[""] * len(own) for own in errors]


def _node_text(value: float) -> str:
    forms = (f"{value:z.{decimals}f}" for decimals in (2, 1, 0))
    fitting = (text for text in forms if len(text) <= len(_WIDEST_VALUE))
    return next(fitting, figure(value, 1)).replace("-", "−")


def _wire(slot: Slot, view: View, step: WorkedStep) -> NodeLayout:
    look, box, sizes = slot.look, slot.box.inset(bottom=1.6 * slot.look.small), step.network.sizes
    least = look.width(_WIDEST_VALUE, SMALLEST_TEXT, bold=True) * 2 / _TEXT_SPAN + 1  # A diameter.
    most = int(
        np.clip(box.height / (max(least, 3.5 * look.small) + 1.7 * look.small), 2, _MOST_NODES)
    )
    units = [sorted(step.ranked(column)[:most]) for column in range(len(sizes))]
    names = node_names(view, step.network, units)
    room = min(box.width / 6, 9 * look.small)
    for side in (0, -1):
        names[side] = [look.elided(name, room, look.small) for name in names[side]]
    left, right = (max(look.width(n, look.small) for n in names[side]) for side in (0, -1))
    right = max(right, look.width(_target_text(step.targets.min()), look.small))

    pitch = box.height / max(map(len, units))
    across = (box.width - left - right) / len(units)
    radius = max(min((pitch - 1.7 * look.small) / 2, 0.36 * across, 2.1 * look.text), 3)
    inset = radius + 0.6 * look.small
    xs = np.linspace(box.left + left + inset, box.right - right - inset, len(units))
    middle, columns = box.top + box.height / 2 - 0.7 * look.small, []
    for x, shown, total, labels in zip(xs, units, sizes, names, strict=True):
        ys = middle + (np.arange(len(shown)) - (len(shown) - 1) / 2) * pitch
        columns.append(NodeColumn(shown, total, np.column_stack([np.full(len(ys), x), ys]), labels))
    return NodeLayout(columns, radius, pitch, None, False)


def _target_text(target: float) -> str:
    return f"target {figure(target)}"


def _write_names(slot: Slot, step: WorkedStep, wiring: NodeLayout) -> None:
    look, size, muted = slot.look, slot.look.small, slot.look.theme.muted
    first, last, reach = wiring.columns[0], wiring.columns[-1], wiring.radius + size / 2
    for (x, y), name in zip(first.centres, first.names, strict=True):
        slot.write(x - reach, y + 0.36 * size, name, size, align="right")
    for (x, y), name, unit in zip(last.centres, last.names, last.units, strict=True):
        slot.write(x + reach, y - 0.25 * size, name, size)
        slot.write(x + reach, y + size, _target_text(step.targets[unit]), size, muted)
    for column in wiring.columns[1:-1] if wiring.spacing > 2 * wiring.radius + 3 * size else ():
        for (x, y), name, unit in zip(column.centres, column.names, column.units, strict=True):
            corner = x + 0.9 * wiring.radius + 2, y - 0.6 * wiring.radius
            slot.write(*corner, name or str(unit + 1), size, muted)
    kinds = ["inputs", *(f.family.replace("_", " ") for f in step.activations)]
    for column, kind in zip(wiring.columns, kinds, strict=True):
        share = f"{len(column.units)} of {column.total:,}"
        choices = [f"{share} {kind}", share] if len(column.units) < column.total else [kind]
        note = look.fitting(choices, wiring.spacing - size / 2, size)
        slot.write(
            column.centres[0, 0], slot.box.bottom - 0.3 * size, note, size, muted, align="center"
        )
