"""Files and links that leave the page."""

import base64
import csv
import json
import shlex

import numpy as np
import pytest
from playwright.sync_api import expect

import mlpviz as mv
from tests.cli.shell import run as run_command
from tests.drawing import words_of
from tests.passengers import passengers
from tests.playground.lab import flat, in_chromium

pytestmark = in_chromium
STATE = "[s.time, s.settings, s.selected, s.data.points, s.network, s.data.fields.name]"


def film(page):
    """Each run that is on offer, with its command."""
    page.click("Make this a film")
    commands = [box.input_value() for box in page.part("shared").get_by_label("Command").all()]
    runs = [mv.load(page.download(f"Save {shlex.split(line)[2]}")) for line in commands]
    page.page.keyboard.press("Escape")
    return runs, commands


def test_the_film_is_of_what_the_reader_did(lab, moons, monkeypatch):
    page = lab(moons, colors="teal,#884400")
    page.click("Add class 0")
    page.page.mouse.click(*page.pixel(1, 1))
    page.click("Step", "Neuron 1.1", "Switch off")
    page.choose(activation="sigmoid")
    page.click("Step")
    before = page.network()
    page.click("Add a neuron to layer 1", "Step", "Step")
    (first, second), commands = film(page)
    assert (first.epochs, second.epochs) == ([*moons.epochs, 61, 62], [62, 63, 64])
    assert np.allclose(flat(first.networks[7]), flat(moons.networks[7]), 0, 1e-6)
    assert np.allclose(flat(first.networks[-1].unscaled()), flat(before))
    assert np.allclose(flat(second.networks[-1].unscaled()), flat(page.network()))
    assert "changed by hand at epoch 60, 61." in words_of(mv.Scene(first).figure())
    assert (len(first.data), len(first.data.test)) == (61, 20)
    measured = mv.Run(first.data, first.epochs, first.networks).metrics
    assert all(np.allclose(first.metrics[name], measured[name]) for name in measured)

    monkeypatch.chdir(page.folder)
    assert "3 frames" in run_command(commands[1].removeprefix("mlpviz ") + " --size 240x240").stdout


@pytest.mark.parametrize("label", ["last", "age"])
def test_categories_gaps_and_regression_survive_every_file(lab, label):
    frame = passengers()
    label = frame.columns[-1] if label == "last" else label
    frame = frame.dropna(subset=[label])
    task = "regression" if label == "age" else None
    data = mv.Dataset(frame.drop(columns=label), frame[label], task=task)
    run = mv.train(data, hidden=[3], epochs=2, frames=2, quiet=True)
    page = lab(run)
    page.click("Step")
    outputs = page.outputs(data.coded_rows().X)
    assert np.allclose(page.network().outputs(frame.drop(columns=label)), outputs)
    (saved,), _ = film(page)
    assert np.allclose(saved.networks[-1].outputs(data.X), outputs)
    assert (saved.data.coding, saved.data.filled_rows()) == (data.coding, data.filled_rows())
    table = mv.read_table(page.download("Save points"), label=label, task=task)
    assert np.array_equal(table.coded_rows().X, data.coded_rows().X, equal_nan=True)
    assert np.array_equal(table.y, data.y)


def test_dates_and_units_survive_the_run_file(lab):
    days = np.arange("2024-01-01", "2024-02-01", dtype="datetime64[D]")
    frame = passengers(len(days)).assign(day=days, pay=lambda f: "$" + f.fare.astype(str))
    data = mv.read_table(frame[["day", "pay"]], label="pay")
    page = lab(mv.train(data, hidden=[3], epochs=2, frames=2, quiet=True))
    page.click("Step")
    (saved,), _ = film(page)
    assert np.allclose(saved.networks[-1].outputs(data.X), page.outputs(data.X))
    assert (saved.data.formats[0].is_date, saved.data.target_format.prefix) == (True, "$")


def test_users_text_stays_text(lab):
    text = '</script><img src=x onerror="throw 1"><!--{{ x }} {n} $id ${x} 猫'
    names, labels = ["=SUM(A1)", "a'; $(b) c"], [text, "-1", "@cmd,x"] * 2
    X = np.arange(12).reshape(6, 2) ** 2
    data = mv.Dataset(X, labels, feature_names=names, label_name=text, name=f"../{text}")
    page = lab(mv.train(data, hidden=[2], epochs=1, quiet=True), title=text, plane=names)
    page.click("Neuron 1.1")
    assert page.page.title() == page.text("title") == text and text in page.text("legend")
    assert "{{" not in (page.folder / "lab.html").read_text()
    expect(page.page.locator("img")).to_have_count(0)

    saved = page.download("Save points")
    header, *rows = csv.reader(saved.read_text("utf-8-sig").splitlines())
    assert header == ["'=SUM(A1)", names[1], text]
    assert [row[2] for row in rows[:3]] == [text, "-1", "'@cmd,x"]
    _, (command,) = film(page)
    words = shlex.split(command)
    assert words[3] == f"--title={text}" and f"--plane={','.join(names)}" in words
    assert len(words) == 9 and "/" not in words[2]


def test_a_link_restores_the_state(lab, moons):
    page = lab(moons)
    for data, neuron in (("moons", "Neuron 3.1"), ("blobs", "Neuron 4.2")):
        if data != "moons":
            page.choose(data=data)
        page.choose(lr="0.1", optimizer="RMSprop", activation="GELU")
        page.click("Erase")
        page.page.mouse.click(*page.pixel(*page.ask("s.data.points[5].x")))
        page.click("Add")
        page.page.mouse.click(*page.pixel(1, 1))
        page.click("Add a layer", "Step", neuron, "Switch off")
        state, link = page.ask(f"JSON.stringify({STATE})"), page.link()
        page.follow(link)
        assert page.ask(f"JSON.stringify({STATE})") == state
    assert len(link) < 3_000


def test_a_bad_link_changes_nothing_and_says_so(lab, moons):
    page = lab(moons)
    link, state = page.link(), page.ask(f"JSON.stringify({STATE})")
    address, _, text = link.partition("=")
    sound = json.loads(base64.urlsafe_b64decode(text + "=="))
    network = sound["network"]
    changes = [
        {"data": 99},
        {"time": "<img src=x>"},
        {"points": [[0, 79]] * 2},
        {"points": [{"x": [1, 2], "y": 7, "jitter": 0}]},
        {"settings": sound["settings"] | {"optimizer": "<b>"}},
        {"network": network | {"sizes": [2, 10**9, 1]}},
        {"network": network | {"activations": ["constructor", "tanh", "sigmoid"]}},
        {"network": network | {"inputs": network["inputs"] | {"terms": ["toString", "x1"]}}},
    ]
    texts = [base64.urlsafe_b64encode(json.dumps(sound | c).encode()).decode() for c in changes]
    for bad in [text[:-20], "%%", *texts]:
        page.ask("s.show({notice: null})")
        page.page.evaluate("(link) => location.assign(link)", f"{address}={bad}")
        page.wait_for("s.notice?.key === 'bad_link'")
        assert page.ask(f"JSON.stringify({STATE})") == state
    page.follow(f"{address[:-10]}00000000-0={text}")
    assert "another playground" in page.text("notice")


def test_the_film_ends_on_the_moment_and_the_view_that_the_page_shows(lab, monkeypatch):
    frame = passengers(gaps=False)
    data = mv.Dataset(frame.iloc[:, :-1], frame.iloc[:, -1])
    run = mv.train(data, hidden=[3], epochs=6, every=1, quiet=True)
    page = lab(run, theme="dark")
    monkeypatch.chdir(page.folder)
    page.ask("s.seek(3)")

    def scene():
        (saved,), (command,) = film(page)
        assert saved.epochs == [0, 1, 2, 3]
        run_command(command.removeprefix("mlpviz ").replace(".mp4", ".png"))
        flags = dict(word[2:].split("=", 1) for word in shlex.split(command) if word[:2] == "--")
        return mv.Scene(saved, **{name.replace("-", "_"): text for name, text in flags.items()})

    page.click("Predictions")
    figure = scene().figure()
    assert page.text("title") in words_of(figure) and "Each dot" in words_of(figure)
    assert max(figure.get_facecolor()[:3]) < 0.2
    page.click("Map")
    page.choose(**{"map-across": "fare", "map-up": "age"})
    assert "Each dot" in words_of(scene().figure())  # This slice would mislead.
    page.click("Shade anyway")
    figure = scene().figure()
    assert "Each dot" not in words_of(figure)
    (ax,) = [ax for ax in figure.axes if ax.get_label() == "decision"]
    assert [*ax.get_xlim(), *ax.get_ylim()] == pytest.approx(page.ask("s.data.plane.limits"), 1e-3)


def test_saved_points_and_weights_come_with_commands_that_work(lab, moons, monkeypatch):
    page = lab(moons)
    monkeypatch.chdir(page.folder)
    for name, output, epochs in (
        ("Save points", ".mp4", " --epochs 1"),
        ("Save weights", ".png", ""),
    ):
        page.download(name)
        command = page.part("notice").get_by_label("Command").input_value()
        run_command(command.removeprefix("mlpviz ").replace(output, ".npz") + epochs)
        assert (len(mv.load("moons.npz").data), len(mv.load("moons.npz").data.test)) == (60, 20)
    assert np.allclose(
        mv.load("moons.npz").networks[-1].outputs(moons.data.X), page.outputs(moons.data.X)
    )
