"""A neuron without an activation has no threshold, and must not be drawn as if it had one."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from torch import nn

import mlpviz as mv
from tests.drawing import axes_of, blobs, color_at, pixels_of, still, words_of
from tests.recording import models

X, Y = blobs(2)
DATA = mv.Dataset(X, Y)
FIRST = np.array([[1.0, 1.0], [0.0, 1.0]])
# The second neuron's sum is below zero at every point.
LINEAR = still(DATA, [FIRST, [[-2.0], [1.0]]], [[0, -9], [9]], ["linear", "sigmoid"])
MIXED = still(
    DATA, [FIRST, FIRST, [[-2.0], [1.0]]], [[0, 0], [0, 0], [0]], ["linear", "relu", "sigmoid"]
)


def is_dashed(ax):
    return any(line.is_dashed() and np.isfinite(line.get_xydata()).any() for line in ax.lines)


@pytest.mark.parametrize("panels", [None, ["decision"], ["neuron-1-1"], ["neuron-1-2"]])
def test_nothing_speaks_of_firing_or_draws_a_threshold(panels):
    figure = mv.Scene(LINEAR, panels=panels).figure()
    said = words_of(figure)
    assert "no activation" in said and "fire" not in said and "stays" not in said
    assert not any(map(is_dashed, figure.axes))


def test_a_plot_has_no_lines_for_them():
    assert not is_dashed(mv.plot(LINEAR.networks[0], DATA, ax=Figure().subplots()))


@pytest.mark.parametrize("run", [LINEAR, MIXED], ids=["voting", "inner"])
@pytest.mark.parametrize("theme", ["light", "dark", "print"])
@pytest.mark.parametrize("shading", ["soft", "hard"])
def test_the_shade_follows_the_value_evenly_on_both_sides_of_zero(run, theme, shading):
    figure = mv.Scene(run, panels=["neuron-1-1"], theme=theme, shading=shading).figure()
    ax = axes_of(figure)["neuron-1-1"]
    for line in ax.lines:
        line.set_visible(False)
    pixels, values = pixels_of(figure), np.linspace(-1.8, 1.8, 9)  # The neuron's value is x1.
    shades = np.array([color_at(pixels, ax, (value, 0)) for value in values])
    assert np.abs(shades[-1] - shades[0]).max() > 20
    assert np.abs(shades - np.linspace(shades[0], shades[-1], 9)).max() <= 2


def test_the_other_layers_keep_their_lines():
    figure = mv.Scene(MIXED).figure()
    axes = axes_of(figure)
    assert is_dashed(axes["neuron-2-1"]) and not is_dashed(axes["neuron-1-1"])
    assert "Layer 1 has no activation" in words_of(figure)
    assert "no activation" not in words_of(mv.Scene(MIXED, panels=["neuron-2-1"]).figure())


def test_an_unknown_activation_is_called_neither_linear_nor_firing():
    said = words_of(mv.Scene(models.sequential(3, nn.ELU(), 2), data=DATA, check=False).figure())
    assert "weighted sum changes sign" in said and "fire" not in said and "linear" not in said
