import socket

import pytest

import mlpviz as mv
from mlpviz.cli.link import is_link, read_link
from tests.cli.shell import WEIGHTS, refusal, run

SITE = "https://playground.tensorflow.org/#"
AS_THE_SITE_WRITES_IT = (
    f"{SITE}activation=relu&regularization=L2&batchSize=7&dataset=spiral&regDataset=reg-plane"
    "&learningRate=0.1&regularizationRate=0.003&noise=25&networkShape=8,4&seed=0.41233"
    "&showTestData=false&discretize=true&percTrainData=80&x=true&y=false&xTimesY=true"
    "&xSquared=true&ySquared=true&cosX=false&sinX=true&cosY=false&sinY=true&collectStats=false"
    "&problem=classification&initZero=false&hideText=false&noise_hide=true"
)


def settings_of(fragment):
    return read_link(SITE + fragment).settings


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("the network was used"))


def test_every_key_is_read(caplog):
    assert read_link(AS_THE_SITE_WRITES_IT).sources == ["playground-spiral"]
    assert settings_of(AS_THE_SITE_WRITES_IT.removeprefix(SITE)) == {
        "hidden": (8, 4),
        "activation": ("relu",),
        "output_activation": "tanh",
        "inputs": ("x1", "x1^2", "x2^2", "x1*x2", "sin(x1)", "sin(x2)"),
        "init_std": 0.29,
        "scale": False,
        "optimizer": "sgd",
        "loss": "half-squared",
        "lr": 0.1,
        "batch_size": 7,
        "weight_decay": 0.003,
        "epochs": 500,
        "noise": 0.25,
        "holdout": 0.2,
        "seed": 41233,
        "shading": "hard",
    }
    assert not caplog.records


@pytest.mark.parametrize(
    ("fragment", "name", "value"),
    [
        ("", "hidden", (4, 2)),
        ("", "holdout", 0.5),
        ("networkShape=", "hidden", ()),
        ("networkShape=3%2C2", "hidden", (3, 2)),
        ("noise=5&amp;batchSize=3", "batch_size", 3),
        ("regularization=L1&regularizationRate=0.1", "l1", 0.1),
        ("regularizationRate=0.1", "weight_decay", None),
        ("initZero=true", "init_std", 0),
        ("percTrainData=100", "holdout", None),
        ("problem=regression", "output_activation", None),
    ],
)
def test_one_key(fragment, name, value):
    assert settings_of(fragment).get(name) == value


@pytest.mark.parametrize(
    "fragment",
    [f"dataset={name}" for name in ("circle", "xor", "gauss", "spiral")]
    + [f"problem=regression&regDataset=reg-{name}" for name in ("plane", "gauss")],
)
def test_each_set_trains_and_the_draws_are_said_to_differ(fragment):
    result = run(f"train '{SITE}{fragment}' --epochs 1 -o a.npz")
    assert "so they differ" in result.stderr
    data = mv.load("a.npz").data
    assert data.is_regression == ("regression" in fragment)
    assert fragment[-3:] in data.name
    assert len(data) == len(data.test)


def test_the_sites_opening_page_is_learned():
    run("train playground.tensorflow.org -o a.npz")
    assert mv.load("a.npz").metrics["test_accuracy"][-1] > 0.97


def test_flags_override_a_link_in_a_recipe_or_alone():
    run(f"train '{SITE}networkShape=8' --weights {WEIGHTS}/pets-start.json --epochs 1 -o a.npz")
    assert mv.load("a.npz").networks[0].hidden == [3]
    assert "is varied" not in run(f"sweep '{SITE}' --vary lr=0.1 --seeds 1 --epochs 1").stderr


@pytest.mark.parametrize(
    ("link", "error"),
    [
        (f"{SITE}activation=gelu", "activation must be one of tanh, relu, sigmoid, linear"),
        (f"{SITE}x=false&y=false", "every input off"),
        (f"{SITE}networkShape=9999", "limit of 4,096"),
        ("https://playground.tensorflow.org/?dataset=xor", "follow a #"),
        ("https://playground.tensorflow.org.invalid/#dataset=xor", "Only links to"),
        ("https://example.invalid/?to=https://playground.tensorflow.org/", "Only links to"),
    ],
)
def test_bad_links(link, error):
    assert is_link(link)
    assert error in refusal(f"render '{link}' -o a.gif")


def test_a_key_that_the_site_lacks_is_named(caplog):
    read_link(f"{SITE}learningrate=1")
    assert "learningrate" in caplog.text
