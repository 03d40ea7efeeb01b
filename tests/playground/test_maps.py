"""What the maps say: their colours, their lines and the words beside them."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

import mlpviz as mv
from mlpviz.style.color import contrast
from tests.export.browsers import pixels
from tests.playground.lab import in_chromium

pytestmark = in_chromium
GRID = np.array([(u, v) for u in np.linspace(-1, 1, 5) for v in np.linspace(-1, 1, 5)])


def large_map(page):
    """Its pixels, without the points and handles that lie over it."""
    address = page.part("map").evaluate("canvas => canvas.toDataURL()")
    picture = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
    return np.array(picture.convert("RGB")).astype(int)


def at_place(page, picture, u, v):
    """The row and column of a place, in a picture of the large map."""
    left, right, bottom, top = page.ask("s.data.plane.limits")
    height, width, _ = picture.shape
    return int((top - v) / (top - bottom) * height), int((u - left) / (right - left) * width)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_regression_has_the_colours_of_its_bar_and_its_points_show(lab, theme):
    perfect = mv.Network([[[1.0], [0.0]]], [[0.0]], ["linear"])
    page = lab(perfect, mv.Dataset(GRID, GRID[:, 0], task="regression"), theme=theme)
    gradient = page.part("legend").locator(".scale").evaluate("bar => bar.style.background")
    bar = np.array(re.findall(r"rgb\((\d+), (\d+), (\d+)\)", gradient), dtype=int)
    values = np.linspace(*page.ask("s.data.fields.targetRange"), len(bar))
    shading, seen = large_map(page), pixels(page.part("plot"))
    for u, v in GRID[GRID[:, 1] == 0.5]:
        expected = np.array([np.interp(u, values, channel) for channel in bar.T])
        assert np.abs(shading[at_place(page, shading, u, v)] - expected).max() <= 4
        row, column = at_place(page, seen, u, v)
        around = seen[row - 8 : row + 9, column - 8 : column + 9].reshape(-1, 3)
        assert max(contrast(own / 255, expected / 255) for own in around) > 2


def test_a_linear_neuron_has_no_threshold_in_its_map_or_in_the_words(lab):
    weights, biases = [[[1.0], [0.0]], [[3.0]]], [[0.2], [0.0]]
    network = mv.Network(weights, biases, ["linear", "sigmoid"])
    page = lab(network, mv.Dataset(GRID, GRID[:, 0] > -0.2))
    page.click("Neuron 1.1", "Enlarge")

    def unevenness():
        """How far the colours across the map are from one even change."""
        across = large_map(page)[2]
        assert np.abs(across[0] - across[-1]).max() > 20
        return np.abs(across - np.linspace(across[0], across[-1], len(across))).max()

    def shown():
        return [page.part(name).is_visible() for name in ("line", "fires-key", "linear-key")]

    assert unevenness() <= 3 and shown() == [False, False, True]
    assert "no threshold" in page.text("about") and "dashed" not in page.text("about")

    page.part("activation").select_option("relu")
    assert unevenness() > 50 and shown() == [True, True, False]
    assert "no threshold" not in page.text("about") and "dashed" in page.text("about")
