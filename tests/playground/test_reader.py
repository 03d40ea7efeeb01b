"""What a reader can do on the page."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import mlpviz as mv
from mlpviz.base import words
from mlpviz.style.theme import THEMES
from tests.export.browsers import pixels
from tests.playground.lab import flat, given_weights, in_chromium

pytestmark = in_chromium


def test_scrub_train_pause_step_restart_and_branch(lab, moons):
    page, final, rate = lab(moons), moons.metrics.at(60), moons.settings["lr"]
    assert page.text("scores") == (
        f"epoch 60 loss {words.short(final['loss'])} train {words.percent(final['accuracy'])} "
        f"test {words.percent(final['test_accuracy'])}"
    )
    page.page.mouse.click(*page.middle("chart"))
    rewound = page.ask("s.time")
    assert 26 <= rewound <= 32
    assert np.allclose(flat(page.network()), flat(moons.networks[rewound // 2].unscaled()), 0, 1e-5)

    page.choose(speed="Fast", lr="0.1")
    page.train_until("s.time > 100")
    page.click("Pause")
    paused = page.ask("s.time")
    page.click("Step")
    assert page.ask("s.time") == int(paused) + 1
    assert page.ask("s.history.moments.filter((m) => m.isRecorded).at(-1).time") == rewound
    assert page.text("branches") == f"Run 1: {words.short(final['loss'])} at epoch 60, rate {rate}"
    other_run = np.round(np.array(THEMES["light"].runs[0]) * 255)
    assert (np.abs(pixels(page.part("chart")) - other_run).sum(axis=2) < 70).sum() > 20

    page.click("Rewind")
    assert np.allclose(flat(page.network()), flat(moons.networks[0].unscaled()))
    page.click("New weights")
    assert not np.allclose(flat(page.network()), flat(moons.networks[0].unscaled()), 0, 0.1)
    page.part("branches").get_by_role("button", name="Run 1").click()
    assert np.allclose(flat(page.network()), flat(moons.networks[-1].unscaled()))


def test_the_default_speed_can_be_watched_and_a_long_history_is_thinned(lab, moons):
    page = lab(moons)
    second = "(s.setTraining(true), s.advance(1, Infinity), s.setTraining(false), s.time)"
    assert 65 <= page.ask(second) <= 80
    page.click("Rewind")
    page.choose(speed="Fast")
    page.ask(second)  # However much one frame trains, the curve keeps the early fall.
    assert page.ask("s.history.moments.filter(({time}) => time < 20).length") > 8
    page.part("branches").get_by_role("button", name="Run 1").click()
    times = page.ask("(Array(900).fill().map(() => s.step()), s.history.moments.map(m => m.time))")
    assert times[:31] == moons.epochs and times == sorted(set(times)) and len(times) == 531


def test_changes_keep_the_clock_and_what_was_learned(lab, moons):
    page, X = lab(moons), moons.data.X
    learned = page.outputs(X)
    page.click("Add a neuron to layer 1", "Add a neuron to layer 2")
    page.toggle_more()
    page.root.get_by_label("x₁ × x₂").check()
    page.toggle_more()
    assert np.allclose(page.outputs(X), learned)
    page.click("Add a layer")
    assert (page.outputs(X).argmax(1) == learned.argmax(1)).mean() > 0.95
    page.click("Remove a layer", "Remove a neuron from layer 2")
    assert np.allclose(page.outputs(X), learned)
    page.choose(activation="ReLU")

    network = page.network()
    assert (network.sizes, network.activations) == ([3, 5, 3, 1], ("relu", "relu", "sigmoid"))
    assert network.input_map.terms == ("x1", "x2", "x1*x2")
    assert np.allclose(network.outputs(X), page.outputs(X))
    assert (page.text("title"), page.ask("s.time")) == (
        "8 neurons in 2 layers on the moons data",
        60,
    )
    page.click("Rewind")
    assert page.ask("[s.time, s.network.sizes]") == [0, [3, 5, 3, 1]]


def test_the_settings_act_at_once_as_in_python(lab, moons):
    page = lab(moons)
    page.choose(optimizer="momentum", lr="0.003", batch_size="4", loss="squared", shuffle="fixed")
    page.choose(weight_decay="0.01", l1="0.001")
    page.click("Step")
    settings = {"optimizer": "momentum", "lr": 0.003, "batch_size": 4, "loss": "squared"}
    settings |= {"shuffle": False, "weight_decay": 0.01, "l1": 0.001, "epochs": 1}
    expected = mv.train(moons.data, weights=moons.networks[-1], quiet=True, **settings)
    assert np.allclose(flat(page.network()), flat(expected.networks[-1].unscaled()), 0, 1e-9)


def test_the_probe_and_the_formula_show_pythons_numbers(lab, moons):
    page, network = lab(moons), moons.networks[-1]
    page.click("Neuron 2.3")
    page.page.mouse.move(*page.pixel(1.0, 0.25))
    left, right, bottom, top = page.ask("s.data.plane.limits")
    across, down = page.ask("s.probe.spot")
    x = [left + across * (right - left), top - down * (top - bottom)]
    assert x == pytest.approx([1.0, 0.25], abs=0.01)
    result, chances = network.forward(x), network.outputs(x)[0]
    assert page.text("tip") == f"class {chances.argmax()}: {words.percent(chances.max())}"
    shown = page.root.locator(".neuron > .value").all_inner_texts()
    assert numbers(" ".join(shown)) == pytest.approx(np.hstack(result.values[:2])[0], abs=0.0051)

    weights = [float(field.input_value()) for field in page.part("formula").locator("input").all()]
    assert weights == pytest.approx([*network.weights[1][:, 2], network.biases[1][2]], rel=1e-3)
    *factors, total = numbers(re.sub(r"Neuron \S+", "", page.text("formula")))
    assert np.dot(weights, [*factors, 1]) == pytest.approx(total, abs=0.01)
    expected = [result.sums[1][0, 2], result.values[1][0, 2]]
    assert numbers(page.text("result")) == pytest.approx(expected, abs=0.001)


def numbers(text):
    return [float(found) for found in re.findall(r"-?\d+\.\d+(?:e-\d)?", text.replace("−", "-"))]


def test_enlarge_switch_off_and_edit_a_neuron(lab, moons):
    page, network, X = lab(moons), moons.networks[-1], moons.data.X
    answer = pixels(page.part("plot"))
    page.click("Neuron 2.2", "Enlarge")
    assert page.text("answer-title") == "Neuron 2.2"
    assert (pixels(page.part("plot")) != answer).any(axis=2).mean() > 0.2

    page.click("Switch off")
    assert np.allclose(page.outputs(X), network.without(2, 2).outputs(X))
    assert np.allclose(page.network().outputs(X), network.without(2, 2).outputs(X))
    page.click("Step", "Switch on")
    assert page.network().weights[2][1] == network.weights[2][1]
    page.root.get_by_label("Weight from Neuron 1.3").fill("-2.5")
    assert page.network().weights[1][2, 1] == -2.5


def test_a_line_goes_where_it_is_dragged(lab, moons):
    page = lab(moons)
    page.click("Neuron 1.2")
    page.drag(page.middle("shift"), page.pixel(0.2, 0.1))
    page.drag(page.middle("turn"), page.pixel(1.2, 0.6))
    network = page.network()
    sums = network.forward([[0.2, 0.1], [1.2, 0.6], [0.2, 1.1]]).sums[0][:, 1]
    assert np.abs(sums[:2]).max() < 0.03 * abs(sums[2])
    others = moons.networks[-1].unscaled().weights[0][:, [0, 2, 3]]
    assert np.allclose(network.weights[0][:, [0, 2, 3]], others)
    page.part("time").press("ArrowLeft")  # A whole drag is one moment, so this undoes it.
    assert np.allclose(flat(page.network()), flat(moons.networks[-1].unscaled()))


def test_the_maps_have_pythons_colours_in_the_right_places(lab):
    data = mv.datasets.load("blobs", samples=40)
    run = mv.train(data, hidden=[6], epochs=150, lr=0.05, frames=2, quiet=True)
    page = lab(run)
    page.ask("s.setPoints([])")
    for scheme in ("dark", "light"):
        page.page.emulate_media(color_scheme=scheme)
        page.settle()
        picture, box = pixels(page.part("plot")), page.part("plot").bounding_box()
        for k, place in enumerate([(-5, 1), (-1, -3), (1, 3), (5, -1)]):
            x, y = page.pixel(*place)
            tint = np.array(THEMES[scheme].swatches(4)[k].tint) * 255
            assert picture[int(y - box["y"]), int(x - box["x"])] == pytest.approx(tint, abs=4)


def test_each_neurons_map_is_shaded_where_it_fires(lab):
    page = lab(given_weights("xor-gates"), mv.datasets.load("xor"))
    for name, shaded in (("Neuron 1.1", [False, True]), ("Neuron 1.2", [True, False])):
        picture = pixels(page.button(name))
        assert [bool(picture[y, x].min() < 245) for y, x in ((-6, 6), (6, -6))] == shaded


def test_add_move_and_erase_points_while_it_trains(lab, moons):
    page = lab(moons)
    page.train_until("s.time > 60")
    page.click("Add class 1")
    page.page.mouse.click(*page.pixel(1.9, 1.1))
    page.click("Move")
    page.drag(page.pixel(1.9, 1.1), page.pixel(-0.9, -0.4))
    added = page.ask("s.data.points.at(-1)")
    assert added["y"] == 1 and added["x"] == pytest.approx([-0.9, -0.4], abs=0.02)
    page.wait_for("s.history.now.time > s.history.moments.findLast((m) => m.change).time")
    assert page.ask("[s.isTraining, s.data.training.length]") == [True, 61]
    page.click("Erase")
    page.page.mouse.click(*page.pixel(-0.9, -0.4))
    assert page.ask("s.data.points.map(({x}) => x)") == moons.data.all_rows()[0].tolist()
    page.drag(page.pixel(*moons.data.X[0]), page.pixel(*moons.data.X[1]))
    assert page.ask("s.data.points.length") <= 78
    page.click("Reset points")
    assert page.ask("s.data.points.length") == 80


def test_each_built_in_set_is_pythons_and_trains(lab, moons):
    page = lab(moons)
    page.click("Neuron 1.4")
    for name in page.part("data").locator("option").all_inner_texts()[1:]:
        page.choose(data=name)
        data = mv.datasets.load(name)
        assert np.allclose(page.ask("s.data.points.map(({x}) => x)"), data.X, 0, 5e-4)
        losses = page.ask("(s.step(20), s.history.moments.map((m) => m.scores.train.squared))")
        assert losses[-1] < losses[0]
        assert page.text("title") == f"7 neurons in 2 layers on the {name} data"
    page.choose(data="moons")
    assert page.ask("s.settings.loss") == "cross-entropy"
    page.part("branches").get_by_role("button", name="Run 1").click()
    assert np.allclose(page.outputs(moons.data.X), moons.networks[-1].outputs(moons.data.X))


def test_points_of_a_regression_get_the_height_or_the_typed_value(lab):
    page = lab(mv.train(mv.datasets.load("wave", samples=20), epochs=1, quiet=True))
    page.click("Add")
    page.page.mouse.click(*page.pixel(2, -0.5))
    assert page.ask("[s.data.points.at(-1).x[0], s.data.y.at(-1)]") == pytest.approx(
        [2, -0.5], 0.03
    )
    page = lab(mv.train(mv.datasets.load("playground-plane", samples=20), epochs=1, quiet=True))
    page.click("Add")
    page.part("new-value").fill("-7")
    page.page.mouse.click(*page.pixel(2, 2))
    assert page.ask("s.data.y.at(-1)") == -7
    assert page.text("notes") == "1 target lies beyond the colour scale."


def test_many_features_are_shown_on_the_runs_plane(lab):
    run = mv.train(mv.datasets.load("iris"), hidden=[20], epochs=60, frames=2, quiet=True)
    page = lab(run, plane="3,4")
    view = mv.panels.View(run, mv.base.settings.PictureSettings(plane=("3", "4")))
    share = int(100 * view.slice.agreement + 1e-9)
    assert f"{view.plane.description}; it agrees with the network on {share}%" in page.text("slice")
    page.page.mouse.move(*page.pixel(6.9, 2.3))
    chance = run.networks[-1].outputs(run.data.X[118]).max()
    assert page.text("tip") == f"this row: virginica: {words.percent(chance)}"
    page.click("Move")
    page.drag(page.pixel(6.9, 2.3), page.pixel(6, 1))
    assert page.ask("s.data.points[118].x") == pytest.approx([7.7, 2.6, 6, 1], abs=0.02)
    page.click("1–16 of 20 ▸", "Neuron 1.20")
    assert page.part("formula").locator("input").count() == 5


def test_a_slice_that_misleads_is_drawn_only_on_request(lab):
    X = np.random.default_rng(0).normal(size=(200, 6))
    weights = [np.hstack([np.eye(6), -np.eye(6)]), np.ones((12, 1))]
    far_from_zero = mv.Network(weights, [np.zeros(12), [-4.8]], ["relu", "sigmoid"])
    page = lab(far_from_zero, mv.Dataset(X, far_from_zero.predict(X)))
    assert page.ask("s.data.showsRows") and "Each dot is one of 200 rows" in page.text("slice")
    page.click("Map")
    assert int(re.search(r"agrees with the network on (\d+)%", page.text("slice"))[1]) < 85

    def is_shaded():
        code = "map => map.getContext('2d').getImageData(0, 0, 99, 99).data.some(Boolean)"
        return page.part("map").evaluate(code)

    assert not is_shaded() and page.part("rows-key").is_visible()
    page.page.mouse.move(*page.middle("plot"))
    assert page.text("tip").startswith("this row")
    page.click("Shade anyway")
    assert is_shaded() and not page.part("rows-key").is_visible()
    page.follow(page.link())
    assert is_shaded()
    page.part("map-up").select_option(index=5)
    assert not is_shaded()
    page = lab(far_from_zero, mv.Dataset(X, far_from_zero.predict(X)), plane="1,2")
    assert is_shaded()


def test_the_map_of_a_table_opens_on_a_true_slice_if_there_is_one(lab):
    X = np.random.default_rng(0).normal(size=(200, 6))
    summing = mv.Network([np.ones((6, 1))], [[0.0]], ["sigmoid"])
    page = lab(summing, mv.Dataset(X, summing.predict(X)))
    page.click("Map")
    assert page.ask("s.data.showsSlice") and not page.part("ask-slice").is_visible()


def test_step_neurons_and_missing_points_are_explained(lab):
    page = lab(given_weights("xor-gates"), neuron_names="OR,NAND,AND")
    page.click("NAND", "Train")
    assert "cannot be trained" in page.text("notice")
    page.click("Use sigmoid in its place", "Train")
    assert "no training points" in page.text("notice")
    page.click("Add")
    page.page.mouse.click(*page.pixel(2, 2))
    page.train_until("s.time > 0")


def test_the_page_refuses_to_grow_past_a_limit(lab):
    page = lab(mv.train(mv.datasets.load("xor"), hidden=[2] * 12, epochs=0))
    page.click("Add a layer")
    assert "limit of 12 hidden layers" in page.text("notice")
    assert page.ask("s.network.hidden.length") == 12


def test_a_teacher_offers_only_some_controls(lab, moons):
    page = lab(moons, controls="lr,hidden")
    page.click("Neuron 1.1")
    page.settle()
    shown = page.root.locator("button:visible:not(.neuron), select:visible, summary:visible")
    names = shown.evaluate_all("all => all.map((each) => each.ariaLabel ?? each.textContent)")
    layers = {name for name in names if "layer" in name}
    assert len(layers) == 6 and set(names) - layers == {
        *("Train", "Step", "Rewind", "New weights", "Learning rate"),
        *("Enlarge", "Close the formula"),
        *("Watch it learn from the start", "Undo", "Redo"),
    }
    expect(page.root.get_by_label("bias")).not_to_be_editable()
    assert "Optimiser: Adam" in page.text("fixed")
    page.drag(start := page.middle("line"), (start[0] + 40, start[1] + 40))
    assert page.ask("[s.history.now.isRecorded, s.datasets.length]") == [True, 1]
