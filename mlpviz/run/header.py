"""The run file's JSON header, and the check that each of its fields has the right form."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from mlpviz.base.errors import MlpvizError
from mlpviz.run.run import STOPS

FORMAT = "mlpviz-run"
VERSION = 1

Header = dict[str, Any]
Test = Callable[[Any], bool]


class NewerFile(Exception):
    """Its argument is the file's version."""


def _is(*kinds: type) -> Test:
    return lambda value: type(value) in kinds


def _whole(least: int) -> Test:
    return lambda value: type(value) is int and value >= least


def _list_of(test: Test, least: int = 0, most: float = np.inf) -> Test:
    return lambda value: (
        type(value) is list and least <= len(value) <= most and all(map(test, value))
    )


_TEXT = _is(str)
_COMMON: Header = {
    "data": {
        "name": _TEXT,
        "rows": _whole(1),
        "test_rows": _whole(0),
        "feature_names": _list_of(_TEXT, 1),
        "label_name": _TEXT,
        "classes": _list_of(_is(str, int, float, bool)),
        "image_shape": lambda value: value is None or _list_of(_whole(1), 2, 2)(value),
        "equal_scale": _is(bool),
    },
    "activations": _list_of(_list_of(_TEXT), 1),
    "settings": _is(dict),
    "stopped": lambda value: value in STOPS,
}
_KINDS: Header = {
    "networks": {"sizes": _list_of(_whole(1), 2), "inputs": _list_of(_TEXT)},
    "sampled": {"hidden": _list_of(_whole(1)), "labels": _list_of(_TEXT, 2, 2), "plane": _TEXT},
}


def encode(fields: Header) -> bytes:
    header = {"format": FORMAT, "version": VERSION} | fields
    return json.dumps(header, default=_plain).encode()


def decode(content: bytes) -> Header:
    header = json.loads(content)
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise MlpvizError("its header is not one that mlpviz writes")
    # The version comes first: a newer file may differ in everything else.
    _check(header, {"version": _whole(1)})
    if header["version"] > VERSION:
        raise NewerFile(header["version"])
    kind = "sampled" if "sampled" in header else "networks"
    _check(header, _COMMON | {kind: _KINDS[kind]})
    return header


def _check(fields: Header, form: Header, within: str = "") -> None:
    for key, wanted in form.items():
        if key not in fields:
            raise MlpvizError(f"its header lacks {within + key!r}")
        if isinstance(wanted, dict) and isinstance(fields[key], dict):
            _check(fields[key], wanted, f"{key}.")
        elif isinstance(wanted, dict) or not wanted(fields[key]):
            raise MlpvizError(f"its header's {within + key!r} has the wrong form")


def _plain(value: object) -> object:
    """Settings that a user attached may be NumPy values, paths or anything else."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
