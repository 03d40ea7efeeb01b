"""Read a TensorFlow Playground link as settings. Nothing is fetched."""

import hashlib
import re
from typing import Any
from urllib.parse import parse_qsl

from mlpviz.base import parsers
from mlpviz.base.errors import MlpvizError, listing
from mlpviz.base.progress import log
from mlpviz.cli.job import Job

LINK_NOTICE = (
    "Using the link's settings. The points and starting weights are random, "
    "so they differ from the site's."
)
_HOST = "playground.tensorflow.org"
_SWITCHES = {
    "x": "x1",
    "y": "x2",
    "xSquared": "x1^2",
    "ySquared": "x2^2",
    "xTimesY": "x1*x2",
    "sinX": "sin(x1)",
    "sinY": "sin(x2)",
}
# Each key with the site's default and its parser.
_KEYS: dict[str, tuple[str, parsers.Parser]] = {
    "activation": ("tanh", parsers.choice("tanh", "relu", "sigmoid", "linear")),
    "regularization": ("none", parsers.choice("none", "l1", "l2")),
    "regularizationRate": ("0", parsers.number(0)),
    "batchSize": ("10", parsers.whole(1)),
    "dataset": ("circle", parsers.choice("circle", "xor", "gauss", "spiral")),
    "regDataset": ("reg-plane", parsers.choice("reg-plane", "reg-gauss")),
    "problem": ("classification", parsers.choice("classification", "regression")),
    "learningRate": ("0.03", parsers.number(0, above=True)),
    "noise": ("0", parsers.number(0, 100)),
    "networkShape": ("4,2", parsers.widths),
    "seed": ("0", parsers.text),
    "percTrainData": ("50", parsers.number(1, 100)),
    "discretize": ("false", parsers.switch),
    "initZero": ("false", parsers.switch),
    **{key: (str(key in ("x", "y")), parsers.switch) for key in _SWITCHES},
}
# The site writes these too, and they change nothing that it learns.
_PAGE_KEYS = ("showTestData", "collectStats", "tutorial", "hideText", "cosX", "cosY")
_SITE_WEIGHT_STD = 0.29  # That of its uniform draws from -0.5 to 0.5.
_EPOCHS = 500


def is_link(source: str) -> bool:
    return source.strip().lower().startswith(("http://", "https://", _HOST, f"www.{_HOST}"))


def read_link(link: str) -> Job:
    typed, site = _pairs(link), {}
    for key, (default, parser) in _KEYS.items():
        try:
            site[key] = parser(typed.get(key, default))
        except ValueError as wanted:
            raise MlpvizError(f"In the link, {key} must be {wanted}; got {typed[key]!r}.") from None
    inputs = [term for key, term in _SWITCHES.items() if site[key]]
    if not inputs:
        raise MlpvizError("The link switches every input off. Switch on at least one, such as x.")

    is_regression, penalty = site["problem"] == "regression", site["regularization"]
    settings: dict[str, Any] = {
        "hidden": site["networkShape"],
        "activation": site["activation"],
        "output_activation": None if is_regression else "tanh",
        "inputs": inputs if inputs != ["x1", "x2"] else None,
        "init_std": 0 if site["initZero"] else _SITE_WEIGHT_STD,
        "scale": False,
        "optimizer": "sgd",
        "loss": "half-squared",
        "lr": site["learningRate"],
        "batch_size": site["batchSize"],
        "l1": site["regularizationRate"] if penalty == "l1" else None,
        "weight_decay": site["regularizationRate"] if penalty == "l2" else None,
        "epochs": _EPOCHS,
        "noise": site["noise"] / 100,
        "holdout": round(1 - site["percTrainData"] / 100, 6) or None,
        "seed": _seed(site["seed"]),
        "shading": "hard" if site["discretize"] else None,
    }
    surface = {"reg-plane": "plane", "reg-gauss": "gaussians"}[site["regDataset"]]
    source = f"playground-{surface if is_regression else site['dataset']}"
    return Job.of([source], {name: value for name, value in settings.items() if value is not None})


def _pairs(link: str) -> dict[str, str]:
    address, _, fragment = link.strip().replace("&amp;", "&").partition("#")
    host = re.split("[/?]", re.sub("^https?://", "", address.lower()))[0]
    if host.removeprefix("www.") != _HOST:
        raise MlpvizError(
            f"Only links to {_HOST} are read, and nothing is downloaded. "
            "Save the table, and give its path."
        )
    if not fragment and any(f"{key}=" in address for key in _KEYS if len(key) > 1):
        raise MlpvizError("A link's settings follow a #. Copy it again from the address bar.")
    pairs = dict(parse_qsl(fragment, keep_blank_values=True))
    strange = [k for k in pairs if k not in (*_KEYS, *_PAGE_KEYS) and not k.endswith("_hide")]
    if strange:
        log.warning(f"Skipped these unknown keys in the link: {listing(strange)}.")
    return pairs


def _seed(text: str) -> int:
    """The site's seeds look like 0.12345, but any text will do."""
    digits = text.removeprefix("0.")
    if digits.isascii() and digits.isdecimal() and len(digits) < 10:
        return int(digits)
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:4])
