"""Where a neuron fires, how strongly, and for which class."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import NO_AREA, NO_LINE
from mlpviz.geometry.fields import Field
from mlpviz.network.activations import activation
from mlpviz.panels.parts.shading import Fill, Heatmap, is_hard
from mlpviz.panels.view import Frame, View
from mlpviz.run.diagnosis import NeuronIndex
from mlpviz.style import color
from mlpviz.style.color import Color

_ramp = lru_cache(maxsize=128)(color.ramp)


class Vote(NamedTuple):
    """The class that a neuron of the last hidden layer favours, and by how much."""

    choice: int
    weight: float


def vote(frame: Frame, neuron: NeuronIndex) -> Vote | None:
    """For a regression, `choice` is -1 and the weight is signed."""
    network, (layer, unit) = frame.snapshot.network, neuron
    if network is None or layer != len(network.weights) - 2:
        return None
    onward = network.weights[-1][unit]
    if frame.view.data.is_regression:
        return Vote(-1, float(onward[0]))
    scores = [0.0, float(onward[0])] if len(onward) == 1 else onward.tolist()
    best = max(scores)
    lead = best - (sum(scores) - best) / (len(scores) - 1)
    # A bounded neuron with next to no weight favours no class.
    least = 0.05 if activation(network.activations[layer]).bounds else 1e-12
    return Vote(scores.index(best), lead) if lead >= least else None


def signed_firing(frame: Frame, field: Field, neuron: NeuronIndex) -> Array:
    """A value that is positive where the neuron fires. A sine fires in stripes."""
    sums = field.sums[neuron[0]][:, neuron[1]]
    return np.sin(sums) if frame.snapshot.activations[neuron[0]] == "sine" else sums


def threshold(frame: Frame, field: Field, neuron: NeuronIndex) -> Array:
    """The line at which the neuron starts to fire. A dead one has none."""
    return NO_LINE if frame.is_dead(neuron) else field.outline(signed_firing(frame, field, neuron))


def strength(frame: Frame, field: Field, neuron: NeuronIndex) -> Array:
    """From 0 at the threshold towards 1. An unbounded neuron is scaled by its usual peak."""
    name, values = frame.snapshot.activations[neuron[0]], signed_firing(frame, field, neuron)
    if frame.is_dead(neuron):
        return np.zeros_like(values)
    if name in ("sine", "step"):
        return values if name == "sine" else np.asarray(values >= 0, dtype=np.float32)
    layer, unit = neuron
    steepness = {"sigmoid": 0.5, "tanh": 1.0}.get(name) or 3 / _usual_peaks(frame.view)[layer][unit]
    return np.asarray(np.tanh(values * float(steepness)))


def tint(frame: Frame, neuron: NeuronIndex) -> Color:
    cast = vote(frame, neuron)
    if cast is None or cast.choice < 0:
        return frame.view.theme.neutral
    return frame.view.swatches[cast.choice].tint


def firing_pixels(frame: Frame, field: Field, neuron: NeuronIndex) -> Array:
    ramp = _ramp(frame.view.theme.background, tint(frame, neuron))
    return np.asarray(ramp.take(color.level(strength(frame, field, neuron))))


class FiringShading:
    """The shading of where one neuron fires."""

    def __init__(self, ax: Axes, view: View, neuron: NeuronIndex, shading: str) -> None:
        self._neuron = neuron
        self._paint = Fill(ax) if is_hard(view, shading) else Heatmap(ax)

    def show(self, frame: Frame, field: Field) -> None:
        neuron = self._neuron
        if isinstance(self._paint, Heatmap):
            self._paint.show(field, firing_pixels(frame, field, neuron))
        elif frame.is_dead(neuron):
            self._paint.show(NO_AREA, tint(frame, neuron))
        else:
            self._paint.show(field.area(signed_firing(frame, field, neuron)), tint(frame, neuron))


def _usual_peaks(view: View) -> list[Array]:
    """Each neuron's usual largest sum, fixed for the run, so that a weak one still shows."""

    def measure() -> list[Array]:
        frames = [view.frame(position) for position in view.sample_positions(5)]
        usual_peaks = []
        for layer in range(len(view.final.hidden)):
            peaks = np.array([frame.peak_sums(layer) for frame in frames])
            usual = np.where(peaks[-1] > 0, peaks[-1], peaks.max(axis=0))
            usual_peaks.append(np.where(usual > 1e-30, usual, 1.0))
        return usual_peaks

    return view.cached("usual_peaks", measure)
