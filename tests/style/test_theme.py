from itertools import combinations

import numpy as np
import pytest

from mlpviz.style.theme import THEMES

# Machado, Oliveira and Fernandes (2009), at full severity, acting on linear RGB.
VISION = {
    "typical": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0178, 0.1095, 0.8727]])


def linear(color):
    return np.array([c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in color])


def lab(color, vision="typical"):
    xyz = TO_XYZ @ np.clip(VISION[vision] @ linear(color), 0, 1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def closest(colors, vision="typical"):
    return min(np.linalg.norm(lab(a, vision) - lab(b, vision)) for a, b in combinations(colors, 2))


def contrast(first, second):
    dark, light = sorted(TO_XYZ[1] @ linear(color) + 0.05 for color in (first, second))
    return light / dark


@pytest.mark.parametrize("vision", VISION)
@pytest.mark.parametrize("name", ["light", "dark"])
def test_classes_stay_apart_under_colour_blindness(name, vision):
    swatches = THEMES[name].swatches(10)
    assert closest([swatch.color for swatch in swatches[:2]], vision) > 50
    assert closest([swatch.tint for swatch in swatches[:2]], vision) > 15
    assert closest([swatch.color for swatch in swatches[:7]], vision) > 15
    assert closest([swatch.color for swatch in swatches], vision) > 10


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_all_text_meets_wcag_aa(theme):
    own = theme.swatches(2, ["yellow", "navy"])
    texts = [theme.ink, theme.muted, *(swatch.text for swatch in theme.swatches(50) + own)]
    assert min(contrast(text, theme.background) for text in texts) >= 4.5
    assert min(contrast(theme.ink, swatch.tint) for swatch in theme.swatches(50)) >= 4.5


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_points_stand_out_from_their_own_region(theme):
    assert min(contrast(swatch.color, swatch.tint) for swatch in theme.swatches(10)) > 2.2


def test_a_class_keeps_its_look_however_many_follow_and_no_two_share_one():
    theme = THEMES["light"]
    assert theme.swatches(50)[:11] == theme.swatches(11)
    assert len({swatch.color for swatch in theme.swatches(50)}) == 50
    assert len({swatch.marker for swatch in theme.swatches(11)}) == 11


def test_print_is_grey_and_tells_classes_apart_by_lightness():
    swatches = THEMES["print"].swatches(4)
    assert all(len(set(shade)) == 1 for s in swatches for shade in (s.color, s.tint))
    assert closest([swatch.tint for swatch in swatches]) > 5


@pytest.mark.parametrize("vision", VISION)
@pytest.mark.parametrize("name", ["light", "dark"])
def test_nine_runs_stay_apart_from_each_other_and_from_four_classes(name, vision):
    theme = THEMES[name]
    swatches = theme.swatches(4)
    runs = theme.run_colors(9, swatches)
    assert closest(runs, vision) > 12
    assert closest([*runs, *(swatch.color for swatch in swatches), theme.warning]) > 15
