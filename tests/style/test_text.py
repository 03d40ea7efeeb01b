import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager

import mlpviz as mv
from mlpviz.base.words import brief_names
from mlpviz.style import text as fonts
from mlpviz.style.ticks import round_ticks
from tests.drawing import assert_same_picture, awkward, pixels_of


@pytest.mark.filterwarnings("error:Glyph")
def test_japanese_and_chinese_use_an_installed_font():
    if not os.environ.get("CI") and not any("CJK" in f for f in font_manager.findSystemFonts()):
        pytest.skip("no CJK font is installed")
    scene = mv.Scene(awkward("dead neuron"), class_names=["ねこ", "狗"], title="神经网络")
    assert_same_picture(next(scene.frames()), pixels_of(scene.figure(0)))


def test_without_such_a_font_it_says_which_to_install(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", list)
    with pytest.raises(mv.MlpvizError, match=r"猫.*Noto Sans CJK"):
        mv.Scene(awkward("dead neuron"), class_names=["猫", "dog"])


def test_a_chosen_font_is_used():
    figure = mv.Scene(awkward("one frame"), font="dejavu serif").figure()
    assert figure.texts[0].get_fontname() == "DejaVu Serif"


@given(st.floats(-1e4, 1e4), st.floats(0.5, 10), st.integers(-12, 14))
def test_tick_labels_read_as_their_places(offset, span, power):
    low, high = offset * 10.0**power, (offset + span) * 10.0**power
    ticks = round_ticks(low, high, 6)
    assert len(ticks.places) >= 2
    for place, label in zip(ticks.places, ticks.labels, strict=True):
        assert abs(read(label) - place) < 1e-3 * (high - low)


def read(label):
    plain = label.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ","))
    if re.search("[⁰¹²³⁴⁵⁶⁷⁸⁹]", label):
        return float(plain.replace("×10", "e") if "×" in label else plain.replace("10", "1e", 1))
    return float(
        plain.replace(" million", "e6").replace(" billion", "e9").replace(" trillion", "e12")
    )


@pytest.mark.parametrize(
    ("names", "brief"),
    [
        (
            ["Gentoo penguin (Pygoscelis papua)", "Adelie penguin (P. adeliae)"],
            ["Gentoo", "Adelie"],
        ),
        (["survived = 0", "survived = 1"], ["0", "1"]),
        (
            ["has heart disease", "has no heart disease"],
            ["has heart disease", "has no heart disease"],
        ),
        (["cat (tame)", "cat (wild)"], ["cat (tame)", "cat (wild)"]),
    ],
)
def test_long_names_lose_only_what_does_not_tell_them_apart(names, brief):
    assert brief_names(names, 9) == brief
