"""Where a neuron fires, how strongly, and for which class."""

from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import NO_AREA, NO_LINE, Cells, Grid
from mlpviz.geometry.fields import Field, is_flat
from mlpviz.geometry.planes import stretched
from mlpviz.network.activations import activation
from mlpviz.panels.parts.shading import Fill, Heatmap, is_hard
from mlpviz.panels.targets import Vote
from mlpviz.panels.view import Frame, View
from mlpviz.run.diagnosis import NeuronIndex
from mlpviz.style import color
from mlpviz.style.color import Color

_ramp = lru_cache(maxsize=128)(color.ramp)


def vote(frame: Frame, neuron: NeuronIndex) -> Vote | None:
    """What the neuron does to the answer. Only a neuron of the last hidden layer has a vote."""
    network, (layer, unit) = frame.snapshot.network, neuron
    if network is None or layer != len(network.weights) - 2:
        return None
    is_bounded = activation(network.activations[layer]).bounds is not None
    return frame.view.targets.vote(network.weights[-1][unit], is_bounded)


def is_two_sided(name: str) -> bool:
    """Whether such a neuron is as strong below zero as above."""
    return name == "linear" or activation(name).bounds == (-1, 1)


def is_linear(view: View, layer: int) -> bool:
    """Whether a hidden layer has no activation, so that its neurons have no threshold.

    Sampled values call a layer linear also if its activation is unknown, and then hold its sums.
    """
    return view.final.network is not None and view.final.activations[layer] == "linear"


def signed_firing(frame: Frame, field: Field, neuron: NeuronIndex) -> Array:
    """A value that is positive where the neuron fires. A sine fires in stripes."""
    sums, name = field.sums[neuron[0]][:, neuron[1]], frame.snapshot.activations[neuron[0]]
    if isinstance(field.mesh, Cells) and name != "step":
        return np.where((np.sin(sums) if name == "sine" else sums) > 0, 1, -1)
    return np.sin(sums) if name == "sine" else sums


def threshold(frame: Frame, field: Field, neuron: NeuronIndex) -> Array:
    """The line at which the neuron starts to fire. A dead or linear one has none."""
    if frame.is_dead(neuron) or is_linear(frame.view, neuron[0]):
        return NO_LINE
    network, (layer, unit) = frame.snapshot.network, neuron
    is_straight = (
        network and not layer and network.activations[0] != "sine" and is_flat(network, field.plane)
    )
    if is_straight and isinstance(field.mesh, Grid):
        return stretched(field.mesh.straight_outline(field.sums[0][:, unit]), field.plane.limits)
    field = field.for_lines
    return field.outline(signed_firing(frame, field, neuron))


def strength(frame: Frame, field: Field, neuron: NeuronIndex) -> Array:
    """From 0 at the threshold towards 1. An unbounded neuron is scaled by its usual peak."""
    name, values = frame.snapshot.activations[neuron[0]], signed_firing(frame, field, neuron)
    if frame.is_dead(neuron):
        return np.zeros_like(values)
    if name in ("sine", "step"):
        return values if name == "sine" else np.asarray(values >= 0, dtype=np.float32)
    layer, unit = neuron
    if is_linear(frame.view, layer):  # One even slope, on which zero is no special place.
        return np.asarray(values / _usual_peaks(frame.view)[layer][unit])
    steepness = {"sigmoid": 0.5, "tanh": 1.0}.get(name) or 3 / _usual_peaks(frame.view)[layer][unit]
    return np.asarray(np.tanh(values * float(steepness)))


def tints(frame: Frame, neuron: NeuronIndex) -> tuple[Color, Color]:
    """The colours of a neuron's far side and of the side where it fires."""
    view, cast = frame.view, vote(frame, neuron)
    theme = view.theme
    if cast:
        far, near = view.targets.vote_tints(cast)
    else:
        far, near = theme.background if is_linear(view, neuron[0]) else theme.faint, theme.neutral
    return far if is_two_sided(frame.snapshot.activations[neuron[0]]) else theme.background, near


def firing_pixels(frame: Frame, field: Field, neuron: NeuronIndex) -> Array:
    far, near = tints(frame, neuron)
    middle = () if is_linear(frame.view, neuron[0]) else (frame.view.theme.background,)
    ramp = _ramp(far, *middle, near)
    return np.asarray(ramp.take(color.level(0.5 + 0.5 * strength(frame, field, neuron))))


class FiringShading:
    """The shading of a neuron's two sides."""

    def __init__(self, ax: Axes, view: View, neuron: NeuronIndex, shading: str) -> None:
        self._neuron = neuron
        # An edge between two flat colours would pass for a threshold.
        has_edge = is_hard(view, shading) and not is_linear(view, neuron[0])
        self._heatmap = None if has_edge else Heatmap(ax)
        sides = (1, -1) if is_two_sided(view.final.activations[neuron[0]]) else (1,)
        self._fills = {} if self._heatmap else {side: Fill(ax) for side in sides}

    def show(self, frame: Frame, field: Field) -> None:
        neuron = self._neuron
        if self._heatmap:
            self._heatmap.show(field, firing_pixels(frame, field, neuron))
        for side, fill in self._fills.items():
            lines = field.for_lines
            area = lines.area(side * signed_firing(frame, lines, neuron))
            fill.show(NO_AREA if frame.is_dead(neuron) else area, tints(frame, neuron)[side > 0])


def _usual_peaks(view: View) -> list[Array]:
    """Each neuron's usual largest sum, fixed for the run, so that a weak one still shows."""

    def measure() -> list[Array]:
        frames = [view.frame(position) for position in view.sample_positions(5)]
        usual_peaks = []
        for layer in range(len(view.final.hidden)):
            peaks = np.array([frame.peak_sums(layer) for frame in frames])
            if is_linear(view, layer):
                peaks = np.array([np.abs(f.sums(layer)[~view.is_far]).max(axis=0) for f in frames])
            usual = np.where(peaks[-1] > 0, peaks[-1], peaks.max(axis=0))
            usual_peaks.append(np.where(usual > 1e-30, usual, 1.0))
        return usual_peaks

    return view.cached("usual_peaks", measure)
