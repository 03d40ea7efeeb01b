"""Numbers and buttons show whole, and as a person would write them."""

import numpy as np
import pytest

import mlpviz as mv
from tests.playground.lab import Lab, in_chromium

pytestmark = in_chromium
IS_CLIPPED = "each => each.scrollWidth > each.clientWidth"
WRITTEN_ON_CURVES = """canvas => {
    const texts = [];
    canvas.getContext("2d").fillText = (text) => texts.push(text);
    const {session, draw} = canvas.closest(".mlpviz-playground").playground;
    session.step(2);
    draw();
    return texts;
}"""


def network_on(features, hidden, weight=0.5):
    X = np.random.default_rng(0).normal(size=(40, features))
    weights = [np.full((features, hidden), weight), np.ones((hidden, 1))]
    network = mv.Network(weights, [np.zeros(hidden), [0.0]], ["tanh", "sigmoid"])
    return network, mv.Dataset(X, np.where(X[:, 0] > 0, "survived the voyage", "lost at sea"))


@pytest.fixture
def sized(visit, tmp_path):
    def open_lab(size, *subject):
        html = mv.Playground(*subject).save(tmp_path / "lab.html").read_text()
        page = Lab(visit(html, *size, has_touch=size[0] < 500), tmp_path)
        page.wait_for_layout()
        return page

    return open_lab


@pytest.mark.parametrize("size", [(1280, 800), (1366, 650), (375, 667)])
def test_the_buttons_that_page_long_columns_show_whole_and_cover_nothing(sized, size):
    page = sized(size, *network_on(20, 20))
    room = page.part("diagram").locator("..").bounding_box()
    others = [own.bounding_box() for own in page.root.locator(".neuron, .layer").all()]
    pagers = [own.bounding_box() for own in page.button("1–16 of 20 ▸").all()]
    assert len(pagers) == 2

    def overlap(first, second):
        return [
            min(first[at] + first[side], second[at] + second[side]) - max(first[at], second[at])
            for at, side in (("x", "width"), ("y", "height"))
        ]

    for box in pagers:
        assert overlap(box, room) == pytest.approx([box["width"], box["height"]])
        assert all(min(overlap(box, own)) <= 0 for own in others + pagers if own is not box)


def test_a_year_has_no_comma_and_keeps_the_digits_that_its_sum_needs(lab):
    years = np.arange(1949, 1961, 1 / 12)
    data = mv.Dataset(years[:, None], years + 30, task="regression", feature_names=["date"])
    page = lab(mv.train(data, hidden=[2], epochs=1, quiet=True))
    page.ask("s.show({probe: {spot: [0, 0], point: s.data.points[75]}, selected: [0, 0]})")
    assert page.text("nodes").startswith("date = 1955.25")
    assert "date: (1955.25 − 1954.96) / 3.464 = 0.084" in page.text("about")
    assert not page.root.locator(".input > :first-child").evaluate(IS_CLIPPED)
    page.ask("s.show({selected: [1, 0]})")
    assert "," not in page.text("nodes") + page.part("tip").text_content() + page.text("result")


def test_a_change_within_an_epoch_has_a_whole_tick(lab, moons):
    page = lab(moons)
    page.ask("(s.set({batch_size: 1}), s.setTraining(true), s.advance(0.1, Infinity))")
    assert page.ask("(s.setTraining(false), s.edit(s.network, 'weight'), s.time % 1)")
    texts = page.part("curves").evaluate(WRITTEN_ON_CURVES)
    assert "60" in texts and not [text for text in texts if text.startswith("60.")]


def test_on_a_phone_every_digit_of_a_weight_and_of_an_answer_shows(sized):
    page = sized((375, 667), *network_on(3, 2, weight=-0.00004567))
    page.click("Neuron 1.1")
    fields = page.part("formula").locator("input").all()
    assert fields[0].input_value() == "-0.00004567"
    assert not any(own.evaluate(IS_CLIPPED) for own in [*fields, page.part("tip")])
