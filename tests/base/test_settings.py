import numpy as np
import pytest

from mlpviz.base import limits, words
from mlpviz.base.errors import MlpvizError, on_command_line, option, unknown
from mlpviz.base.settings import DECLARED, GROUPS, TrainingSettings, parsed


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("hidden", " 8, 4 ", (8, 4)),
        ("hidden", "None", ()),
        ("hidden", np.array([8, 4]), (8, 4)),
        ("hidden", np.array(8), (8,)),
        ("batch_size", "FULL", "full"),
        ("epochs", "2e5", 200_000),
        ("shuffle", "off", False),
        ("size", "820X700", (820, 700)),
        ("size", "slide", (1920, 1080)),
        ("max_bytes", "1.5 MB", 1_500_000),
        ("max_bytes", "500k", 500_000),
        ("class_names", "0 = cat, 1=dog", {"0": "cat", "1": "dog"}),
        ("class_names", "<=50K,>50K", ("<=50K", ">50K")),
        ("panels", "decision,loss/neurons", (("decision", "loss"), ("neurons",))),
    ],
)
def test_values_as_typed(name, typed, value):
    assert parsed(name, typed) == value


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("lr", 0),
        ("lr", True),
        ("lr", "inf"),
        ("epochs", 10**400),
        ("seed", 2**53 + 1),
        ("hidden", [4, 0]),
        ("features", {"a": 1}),
        ("features", ","),
        ("shuffle", "maybe"),
        ("size", "159x400"),
        ("size", "200x200x200"),
        ("max_bytes", "0.1"),
        ("max_bytes", "9" * 400),
        ("without", "0.1"),
        ("panels", "loss/"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_values_name_the_setting_and_the_value(name, typed):
    with pytest.raises(MlpvizError, match=f"^{name} must be .*; got "):
        parsed(name, typed)


def test_each_name_is_declared_once_and_none_means_the_default():
    assert len(DECLARED) == sum(len(group.names()) for group in GROUPS)
    assert TrainingSettings.of({"optimizer": None, "lr": "0.5"}).given() == {"lr": 0.5}


def test_a_setting_is_spelled_as_its_user_types_it():
    cases = [("batch_size", 4), ("shuffle", False), ("hidden", [8, 4]), ("title", "a b")]
    assert option(*cases[0]) == "batch_size=4"
    token = on_command_line.set(True)
    spelled = [option(*case) for case in cases]
    on_command_line.reset(token)
    assert spelled == ["--batch-size 4", "--no-shuffle", "--hidden 8,4", "--title 'a b'"]


def test_an_unknown_name_gets_the_nearest_and_the_choices():
    assert str(unknown("theme", "Drak", ["light", "dark"])) == (
        "Unknown theme 'Drak'. Did you mean 'dark'? Choose from: light, dark."
    )


def test_a_limit_is_allowed_and_one_more_is_not():
    limits.CLASSES.check(50)
    with pytest.raises(MlpvizError, match="51 classes is past the limit of 50"):
        limits.CLASSES.check(51)


def test_numbers_in_words():
    assert list(map(words.percent, (0.99999, 1, 0.5))) == ["99.9%", "100%", "50.0%"]
    assert list(map(words.epoch_text, (2000.0, 1.5, 0.034))) == ["2,000", "1.5", "0.034"]
    assert list(map(words.short, (1.5e-5, 0.25, 1234.5, 2e7))) == [
        "0.000015",
        "0.250",
        "1,234",
        "20 million",
    ]
    assert list(map(words.byte_size, (10, 1_250_001))) == ["1 kB", "1.3 MB"]
    assert words.count(1, "row") + words.count(1000, "row") == "1 row1,000 rows"
