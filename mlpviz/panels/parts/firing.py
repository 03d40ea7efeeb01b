"""Where a neuron fires, how strongly, and for which class."""

from bisect import bisect

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import NO_AREA, NO_LINE, Cells, Grid, inside_of
from mlpviz.geometry.fields import Field, is_flat
from mlpviz.geometry.planes import UNIT_SQUARE, stretched
from mlpviz.network.activations import activation
from mlpviz.panels.parts.shading import Fill, is_hard
from mlpviz.panels.parts.wash_map import WashMap
from mlpviz.panels.targets import Vote
from mlpviz.panels.view import Frame, View
from mlpviz.run.diagnosis import NeuronIndex
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.washes import LOG_ODDS, Washes, everywhere, on_both_sides, wash_colors

_LINEAR_STEPS = np.linspace(-1, 1, 25)[1:-1].tolist()  # So many that none looks like an edge.
_PALENESS = (0.5, 0.25, 0.0)  # Of a tile whose vote alone gives under 70%, under 90%, or more.
_STEEP = 40  # In log odds, for a neuron that jumps.


def vote(frame: Frame, neuron: NeuronIndex) -> Vote | None:
    """What the neuron does to the answer. Only a neuron of the last hidden layer has a vote."""
    network, (layer, unit) = frame.snapshot.network, neuron
    if network is None or layer != len(network.weights) - 2 or not frame.view.targets.has_votes:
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


def log_odds(frame: Frame, field: Field, neuron: NeuronIndex) -> Array:
    """How strongly a neuron fires, on the scale of the washes. It is 0 at the threshold.

    A sigmoid or a tanh reaches each wash at that share of its range. An unbounded neuron is scaled
    by its usual peak.
    """
    name, values = frame.snapshot.activations[neuron[0]], signed_firing(frame, field, neuron)
    if name == "step":
        return np.where(values >= 0, _STEEP, -_STEEP)
    if name == "sine":
        return np.asarray(2 * np.arctanh(0.999 * values))
    peak = _usual_peaks(frame.view)[neuron[0]][neuron[1]]
    return np.asarray(values * float({"sigmoid": 1, "tanh": 2}.get(name) or 6 / peak))


def tints(frame: Frame, neuron: NeuronIndex) -> tuple[Color, Color]:
    """The colours of a neuron's far side and of the side where it fires."""
    theme, cast = frame.view.theme, vote(frame, neuron)
    far, near = frame.view.targets.vote_tints(cast) if cast else (theme.faint, theme.neutral)
    return far if is_two_sided(frame.snapshot.activations[neuron[0]]) else theme.faint, near


def firing_washes(frame: Frame, field: Field, neuron: NeuronIndex) -> list[Washes]:
    view, (layer, unit), (far, near) = frame.view, neuron, tints(frame, neuron)
    theme = view.theme
    if frame.is_dead(neuron):
        return [everywhere(field.sums[layer], theme.faint)]
    if is_linear(view, layer):  # One even slope, on which zero is no special place.
        shares = np.linspace(0, 1, len(_LINEAR_STEPS) + 1).tolist()
        values = field.sums[layer][:, unit] / _usual_peaks(view)[layer][unit]
        return [
            Washes(values, [-np.inf, *_LINEAR_STEPS], [color.mix(far, near, s) for s in shares])
        ]
    odds, cast = log_odds(frame, field, neuron), vote(frame, neuron)
    if cast and cast.choice >= 0 and activation(frame.snapshot.activations[layer]).bounds:
        paleness = _PALENESS[bisect(LOG_ODDS[1:3], cast.weight)]
        far = far if far == theme.faint else color.mix(far, theme.background, paleness)
        near = color.mix(near, theme.background, paleness)
    if far == theme.faint:  # The firing side starts darker than the other, so that it stands out.
        return [on_both_sides(odds, [far] * 4, wash_colors(near, color.mix(far, near, 0.25)))]
    return [on_both_sides(odds, *(wash_colors(side, theme.background) for side in (far, near)))]


class FiringShading:
    """The shading of a neuron's two sides."""

    def __init__(self, ax: Axes, view: View, neuron: NeuronIndex, shading: str) -> None:
        self._neuron = neuron
        # A linear neuron has no threshold, and an edge between two colours would look like one.
        has_edge = is_hard(view, shading) and not is_linear(view, neuron[0])
        self._washes = None if has_edge else WashMap(ax)
        self._fills = [Fill(ax), Fill(ax)] if has_edge else []

    def show(self, frame: Frame, field: Field) -> None:
        neuron = self._neuron
        if self._washes:
            self._washes.show(field, firing_washes(frame, field, neuron))
            return
        (far, near), lines = tints(frame, neuron), field.for_lines
        whole = inside_of(stretched(UNIT_SQUARE, field.plane.limits))
        firing = (
            NO_AREA if frame.is_dead(neuron) else lines.area(signed_firing(frame, lines, neuron))
        )
        self._fills[0].show(whole, far)
        self._fills[1].show(firing, near)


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
