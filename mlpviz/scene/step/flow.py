"""The diagram of a worked step, with values flowing forward and errors flowing back."""

from collections.abc import Sequence

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.network.network import Network
from mlpviz.panels import View
from mlpviz.panels.parts import nodes
from mlpviz.panels.parts.edges import BoxedLabels, Edges, label_places
from mlpviz.panels.parts.nodes import HEADING_HEIGHT, LABEL_HEIGHT, NodeLayout, NodeRoom
from mlpviz.run.worked_step import WorkedStep
from mlpviz.scene.step.equations import figure
from mlpviz.style.look import Look
from mlpviz.style.slot import BADGES, FIELD, Box, Slot, reword

_MOST_NODES, _LABELLED_EDGES = 6, 12
_NODE_SHARES = (0.92, 0.68)  # Of the height of a node's row, and of the width of its column.
_WIDEST_VALUE = "−0.00"
_TEXT_SPAN = 1.7  # Of a value in its node, in radii.
_ROOMY_NODE = 3.2  # The diameter, in small text sizes, below which fewer nodes are shown.
_ERROR_SHARE = 0.9  # Of the distance between two columns.
_HALO_WIDTH, _CHOSEN_RING, _DOT = 18, 3.6, 10  # In `Look.unit`.


def flow_height(look: Look, rows: int) -> float:
    """The height in which so many rows of nodes can show their values."""
    legible = 2 * look.width(_WIDEST_VALUE, look.smallest, bold=True) / _TEXT_SPAN + 1
    diameter = max(legible, _ROOMY_NODE * look.small) / _NODE_SHARES[0]
    return rows * (diameter + LABEL_HEIGHT * look.small) + HEADING_HEIGHT * look.small


class Flow:
    """Nodes hold values, with errors beneath. The chosen weight's edge has a grey backing."""

    def __init__(self, slot: Slot, view: View, step: WorkedStep) -> None:
        look, theme = slot.look, view.theme
        self._step, self._theme = step, theme
        self._layout, self._error_texts, given = _lay_out(slot.box, look, view, step)
        layout = self._layout
        ax, radius, columns = layout.axes(slot, "flow"), layout.radius, layout.columns

        self._ends = layout.edges(radius)
        layers = [np.full(w.shape, n) for n, w in enumerate(step.network.weights)]
        self._layers = layout.of_edges(layers)
        chosen = [np.zeros(w.shape, bool) for w in step.network.weights]
        layer, source, unit = step.weight
        chosen[layer][source, unit] = source >= 0
        is_chosen = layout.of_edges(chosen)
        for ends in layout.edges()[is_chosen]:
            width = min(_HALO_WIDTH * look.unit, radius)
            ax.plot(*ends.T, color=theme.rule, linewidth=width, zorder=FIELD)
        self._edges = Edges(ax, look, layout)
        (self._dots,) = ax.plot([], [], "o", zorder=BADGES + 2, snap=False)
        self._dots.set(markersize=_DOT * look.unit, markeredgewidth=0)

        nodes.draw_discs(ax, look, layout)
        own = columns[layer + 1].centres[columns[layer + 1].units.index(unit)]
        (ring,) = ax.plot(*own, **nodes.disc_style(look, radius))
        ring.set_markeredgewidth(max(_CHOSEN_RING * look.unit, 2))
        size = min(look.text, _TEXT_SPAN * radius / look.width(_WIDEST_VALUE, 1, bold=True)) // 1
        self._values = [
            [slot.write_centred(x, y, size=size, ax=ax) for x, y in column.centres]
            for column in columns
            if size >= look.smallest
        ]
        self._errors = BoxedLabels(ax, slot, layout.under_neurons, theme.gradient)

        names = nodes.names_above(look, layout, given)
        others = [*nodes.rim_numbers(look, layout).values(), *(box for _, box in names)]
        places = _weight_places(layout, look, step, is_chosen, others)
        self._is_labelled = ~np.isnan(places[:, 0])
        self._weights = BoxedLabels(ax, slot, places[self._is_labelled], theme.ink)
        nodes.write_names_above(ax, slot, names)
        nodes.write_rim_numbers(ax, slot, layout)
        nodes.write_side_names(ax, slot, layout, with_note=True)
        inputs = "scaled inputs" if scales_inputs(step) else "inputs"
        nodes.write_headings(ax, slot, layout, step.network.activations, inputs)

    def show(self, network: Network, forward: float, backward: float) -> None:
        """`forward` and `backward` are the shares of the way that values and errors have come."""
        step, layout, theme = self._step, self._layout, self._theme
        depth, weights = len(step.errors), layout.weights(network)
        self._edges.show(weights, np.abs(weights).max())
        self._weights.show(list(map(figure, weights[self._is_labelled])))

        rows = zip(self._values, layout.columns, step.values_of(network), strict=False)
        for n, (labels, column, values) in enumerate(rows):
            for label, unit in zip(labels, column.units, strict=True):
                reword(label, _node_text(values[unit]) if n <= forward * depth else "")
        self._errors.show(
            [
                text if backward and depth - 1 - layer <= backward * depth else ""
                for (layer, _), text in zip(layout.neurons, self._error_texts, strict=True)
            ]
        )
        self._dots.set_color(theme.gradient if backward else theme.ink)
        self._dots.set_data(self._under_way((1 - backward if backward else forward) * depth).T)

    def _under_way(self, front: float) -> Array:
        """A place on each edge of the layer that is being crossed."""
        layer, along = divmod(front, 1)
        ends = self._ends[(self._layers == layer) & (along > 0)]
        return np.asarray(ends[:, 0] + along * (ends[:, 1] - ends[:, 0]))


def scales_inputs(step: WorkedStep) -> bool:
    inputs = step.network.input_map
    return bool(inputs.center.any() or (inputs.scale != 1).any())


def _lay_out(
    box: Box, look: Look, view: View, step: WorkedStep
) -> tuple[NodeLayout, list[str], dict[tuple[int, int], str]]:
    """The places of the nodes, the text of each neuron's error, and the user's names for them."""
    network, sizes = step.network, step.network.sizes
    most = max(n for n in range(1, _MOST_NODES + 1) if n == 1 or flow_height(look, n) <= box.height)
    units = [sorted(step.ranked(column)[:most]) for column in range(len(sizes))]
    row, label = nodes.row_height(box, look, units), LABEL_HEIGHT * look.small
    left = nodes.name_lines([nodes.input_names(view, network)[u] for u in units[0]], look, box, row)
    outputs = [nodes.output_names(view, network)[unit] for unit in units[-1]]
    right = [
        [*lines, f"target {figure(step.targets[unit])}"]
        for lines, unit in zip(
            nodes.name_lines(outputs, look, box, row / 2), units[-1], strict=True
        )
    ]
    hidden = [(layer, unit) for layer, shown in enumerate(units[1:-1]) for unit in shown]
    given = {neuron: name for neuron in hidden if (name := view.given_name(neuron))}
    has_room = flow_height(look, max(map(len, units))) + label * max(map(len, units)) <= box.height
    room = NodeRoom(*_NODE_SHARES, left, right, label if given and has_room else 0, label)

    # The errors take their fullest form that fits between the columns.
    for word, digits in (("error ", 3), ("", 3), ("", 2), ("", 1)):
        errors = (step.errors[n][unit] for n, shown in enumerate(units[1:]) for unit in shown)
        texts = [word + figure(error, digits) for error in errors]
        width = max(look.width(text, look.small) for text in texts)
        layout = nodes.place_nodes(box, look, units, sizes, room._replace(under_width=width))
        if width <= _ERROR_SHARE * layout.spacing:
            return layout, texts, given
    return nodes.place_nodes(box, look, units, sizes, room), [""] * len(texts), given


def _weight_places(
    layout: NodeLayout, look: Look, step: WorkedStep, is_chosen: Array, others: Sequence[Box]
) -> Array:
    """A place for every weight if all of them fit, or else for the chosen one. The rest get NaN."""
    weights = np.array([layout.weights(step.network), layout.weights(step.moved())])
    texts = list(map(figure, weights.ravel()))
    if layout.edge_count <= _LABELLED_EDGES:
        places = label_places(layout, np.ones_like(is_chosen), texts, look, others)
        if not np.isnan(places).any():
            return places
    own = list(map(figure, weights[:, is_chosen].ravel()))
    return label_places(layout, is_chosen, own or texts, look, others)


def _node_text(value: float) -> str:
    """With fewer decimals, or in thousands or millions, until it fits."""
    forms = [f"{value:z.{decimals}f}" for decimals in (2, 1, 0)]
    forms += [f"{value / 1e3:.0f}k", f"{value / 1e6:.0f}M"]
    return next((text for text in forms if len(text) <= len(_WIDEST_VALUE)), "huge").replace(
        "-", "−"
    )
