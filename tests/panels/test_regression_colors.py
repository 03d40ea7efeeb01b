"""A regression's shading is read against its key, so both must give a value the same colour."""

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.style import context

import mlpviz as mv
from mlpviz.style.color import contrast
from tests.drawing import around, axes_of, color_at, pixels_of

# The target is x1, from 0 to 1, and the network predicts it exactly.
VALUES = np.linspace(0, 1, 9)
X = np.array([(value, height) for value in VALUES for height in (0.0, 1.0)])
DATA = mv.Dataset(X, X[:, 0], task="regression")
PERFECT = mv.Network([[[1.0], [0.0]]], [[0.0]], ["linear"])
LOOKS = [{"theme": name} for name in ("light", "dark", "print")] + [{"colors": ["black", "white"]}]


def bar_of(figure, pixels):
    """The colour bar's own pixels, from left to right."""
    box = axes_of(figure)["scale"].bbox
    return pixels[int(len(pixels) - box.y0 - box.height / 2), round(box.x0) : round(box.x1)]


def reading(bar, shade):
    """Where a reader would find this colour on the bar, and how far off the nearest colour is."""
    gaps = np.abs(bar.astype(int) - shade).max(axis=1)
    return gaps.argmin() / (len(bar) - 1), gaps.min()


def assert_points_stand_out(pixels, ax):
    """Some pixel of each point contrasts with the shading beside it."""
    for place in X:
        ground = tuple(color_at(pixels, ax, (place[0], 0.5)) / 255)
        near = np.vstack([around(ax, place[None], radius) for radius in np.arange(1, 16, 0.5)])
        assert max(contrast(tuple(color_at(pixels, ax, p) / 255), ground) for p in near) > 2


@pytest.mark.parametrize("look", LOOKS, ids=str)
@pytest.mark.parametrize("shading", ["soft", "hard"])
def test_a_scenes_shading_reads_as_the_prediction(look, shading):
    figure = mv.Scene(PERFECT, data=DATA, panels=["decision"], shading=shading, **look).figure()
    pixels, ax = pixels_of(figure), axes_of(figure)["decision"]
    for value in VALUES:
        found, gap = reading(bar_of(figure, pixels), color_at(pixels, ax, (value, 0.5)))
        assert found == pytest.approx(value, abs=0.02) and gap <= 5
    assert_points_stand_out(pixels, ax)


@pytest.mark.parametrize("look", LOOKS, ids=str)
@pytest.mark.parametrize("value", [0.0, 0.25, 1.0])
def test_a_lit_surface_reads_as_the_prediction(look, value):
    level = mv.Network([[[0.0], [0.0]]], [[value]], ["linear"])
    figure = mv.Scene(level, data=DATA, panels=["surface"], **look).figure()
    pixels, ax = pixels_of(figure), axes_of(figure)["surface"]
    labels = [line.get_label() for line in ax.lines]
    border = ax.lines[labels.index("creases") + 1].get_xydata()
    near = around(ax, np.nanmean(border, axis=0)[None], 17)
    shade = np.median([color_at(pixels, ax, place) for place in near], axis=0)
    assert reading(bar_of(figure, pixels), shade)[0] == pytest.approx(value, abs=0.05)


@pytest.mark.parametrize("style", ["default", "dark_background", "grayscale"])
@pytest.mark.parametrize("name", ["gray", "viridis"])
def test_a_plots_shading_is_the_users_colour_map_and_its_legend(style, name):
    with context([style, {"image.cmap": name}]):
        figure = Figure(dpi=200)
        FigureCanvasAgg(figure)
        ax = mv.plot(PERFECT, DATA, ax=figure.subplots())
        legend = ax.get_legend()
        legend.set_visible(False)
        pixels = pixels_of(figure)
    bar = matplotlib.colormaps[name](np.linspace(0, 1, 256), bytes=True)[:, :3]
    for value in np.linspace(0, 1, 14):
        found, gap = reading(bar, color_at(pixels, ax, (value, 0.5)))
        assert found == pytest.approx(value, abs=0.025) and gap <= 2
    for text, key in zip(legend.get_texts(), legend.legend_handles, strict=True):
        shade = color_at(pixels, ax, (float(text.get_text()), 0.5))
        assert np.abs(shade - 255 * np.array(to_rgb(key.get_markerfacecolor()))).max() <= 2
    assert_points_stand_out(pixels, ax)
