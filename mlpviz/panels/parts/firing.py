"""Where a neuron fires, how strongly, and for which class."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.look import color
from mlpviz.look.color import Color
from mlpviz.network.activations import activation
from mlpviz.network.network import Network
from mlpviz.panels.field import Field
from mlpviz.panels.frame import Frame
from mlpviz.panels.mesh import NO_AREA, NO_LINE
from mlpviz.panels.parts.shading import Fill, Wash, is_hard
from mlpviz.panels.view import View
from mlpviz.run.diagnosis import Neuron

_ramp = lru_cache(maxsize=128)(color.ramp)


class Vote(NamedTuple):
    """The class that a neuron of the last hidden layer favours, and by how much."""

    choice: int
    weight: float


def vote(frame: Frame, neuron: Neuron) -> Vote | None:
    """For a regression, `choice` is -1 and the weight is signed."""
    network, (layer, unit) = frame.snapshot, neuron
    if not isinstance(network, Network) or layer != len(network.weights) - 2:
        return None
    onward = network.weights[-1][unit]
    if frame.view.data.is_regression:
        return Vote(-1, float(onward[0]))
    scores = [0.0, float(onward[0])] if len(onward) == 1 else onward.tolist()
    best = max(scores)
    lead = best - (sum(scores) - best) / (len(scores) - 1)
    # A bounded neuron with next to no weight has not made up its mind.
    least = 0.05 if activation(network.activations[layer]).bounds else 1e-12
    return Vote(scores.index(best), lead) if lead >= least else None


def drive(frame: Frame, field: Field, neuron: Neuron) -> Array:
    """A value that is positive where the neuron fires. A sine fires in stripes."""
    sums = field.sums[neuron[0]][:, neuron[1]]
    return np.sin(sums) if frame.snapshot.activations[neuron[0]] == "sine" else sums


def threshold(frame: Frame, field: Field, neuron: Neuron) -> Array:
    """The line at which the neuron starts to fire. A dead one has none."""
    return NO_LINE if frame.is_dead(neuron) else field.outline(drive(frame, field, neuron))


def strength(frame: Frame, field: Field, neuron: Neuron) -> Array:
    """From 0 at the threshold towards 1. A neuron without a ceiling is judged by its own reach."""
    name, values = frame.snapshot.activations[neuron[0]], drive(frame, field, neuron)
    if frame.is_dead(neuron):
        return np.zeros_like(values)
    if name in ("sine", "step"):
        return values if name == "sine" else np.asarray(values >= 0, dtype=np.float32)
    layer, unit = neuron
    steepness = {"sigmoid": 0.5, "tanh": 1.0}.get(name) or 3 / _reaches(frame.view)[layer][unit]
    return np.asarray(np.tanh(values * float(steepness)))


def tint(frame: Frame, neuron: Neuron) -> Color:
    cast = vote(frame, neuron)
    if cast is None or cast.choice < 0:
        return frame.view.theme.neutral
    return frame.view.swatches[cast.choice].tint


def firing_pixels(frame: Frame, field: Field, neuron: Neuron) -> Array:
    ramp = _ramp(frame.view.theme.background, tint(frame, neuron))
    return np.asarray(ramp.take(color.level(strength(frame, field, neuron))))


class FiringShading:
    def __init__(self, ax: Axes, view: View, neuron: Neuron) -> None:
        self._neuron = neuron
        self._paint = Fill(ax) if is_hard(view) else Wash(ax)

    def show(self, frame: Frame, field: Field) -> None:
        neuron = self._neuron
        if isinstance(self._paint, Wash):
            self._paint.show(field, firing_pixels(frame, field, neuron))
        else:
            area = NO_AREA if frame.is_dead(neuron) else field.area(drive(frame, field, neuron))
            self._paint.show(area, tint(frame, neuron))


def _reaches(view: View) -> list[Array]:
    """Each neuron's usual largest sum, fixed for the run, so that a weak one still shows."""

    def measure() -> list[Array]:
        frames = [view.frame(position) for position in view.survey(5)]
        reaches = []
        for layer in range(len(view.final.hidden)):
            peaks = np.array([frame.peak_sums(layer) for frame in frames])
            usual = np.where(peaks[-1] > 0, peaks[-1], peaks.max(axis=0))
            reaches.append(np.where(usual > 1e-30, usual, 1.0))
        return reaches

    return view.remember("reaches", measure)
