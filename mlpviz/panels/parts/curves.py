"""With one input, the network and each neuron are curves."""

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.network.activations import activation
from mlpviz.network.network import Network
from mlpviz.panels.frame import Frame
from mlpviz.run.diagnosis import Neuron

_PLACES = 600


def curve_along(frame: Frame, neuron: Neuron | None = None) -> tuple[Array, Array]:
    """The output, or a neuron's value, from one end of the axis to the other."""
    snapshot, (left, right, _, _) = frame.snapshot, frame.view.plane.limits
    if isinstance(snapshot, Network):
        x = np.linspace(left, right, _PLACES)
        layer, unit = neuron or (-1, 0)
        return x, snapshot.forward(x).values[layer][:, unit]
    left, right, _, _ = snapshot.sites.plane.limits
    if neuron is None:
        values = snapshot.grid_outputs[0, :, 0]
    else:
        sums = snapshot.by_layer(snapshot.grid_sums[0])[neuron[0]][:, neuron[1]]
        values = activation(snapshot.activations[neuron[0]]).value(sums)
    return np.linspace(left, right, len(values)), values
