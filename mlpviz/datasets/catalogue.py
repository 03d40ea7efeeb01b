"""The names of the built-in sets, and the one way to load them."""

import inspect
from collections.abc import Callable
from typing import Any

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.settings import DataSettings, parsed
from mlpviz.data.dataset import Dataset
from mlpviz.datasets import classic, measured, playground

_MAKERS: dict[str, Callable[..., Dataset]] = {
    maker.__name__.replace("_", "-"): maker
    for maker in (
        classic.pets,
        classic.xor,
        classic.checkerboard,
        classic.moons,
        classic.circles,
        classic.spirals,
        classic.blobs,
        classic.rare,
        classic.wave,
        measured.iris,
        measured.wine,
        measured.digits,
        measured.mnist,
        playground.playground_circle,
        playground.playground_xor,
        playground.playground_gauss,
        playground.playground_spiral,
        playground.playground_plane,
        playground.playground_gaussians,
    )
}
_FOR_ANY_SET = ("features", "classes", "holdout", "task")


def catalogue() -> dict[str, str]:
    """Each set's name and a line about it."""
    return {name: (maker.__doc__ or "").splitlines()[0] for name, maker in _MAKERS.items()}


def is_random(name: str) -> bool:
    """Whether the seed changes the set's rows."""
    return "seed" in inspect.signature(_MAKERS[name.strip().lower()]).parameters


def load(name: str, seed: int = 0, **settings: Any) -> Dataset:
    """A built-in set.

    Generated sets take `samples` and `noise`, and the checkerboard takes `board`. Any set takes
    `features`, `classes` and `holdout`.
    """
    name = str(name).strip().lower()
    if name not in _MAKERS:
        raise unknown("data set", name, _MAKERS)
    chosen = DataSettings.of(settings)
    seed = parsed("seed", seed)
    shaping = {key: value for key, value in chosen.given().items() if key not in _FOR_ANY_SET}
    accepted = inspect.signature(_MAKERS[name]).parameters
    for key in shaping.keys() - accepted:
        knobs = " and ".join(option(knob) for knob in accepted if knob != "seed")
        hint = f", which takes {knobs}" if knobs else ""
        raise MlpvizError(f"{option(key)} does not apply to the built-in set {name}{hint}.")
    limits.ROWS.check(chosen.samples or (chosen.board or 0) ** 2)
    data = _MAKERS[name](**shaping, **({"seed": seed % 2**32} if is_random(name) else {}))
    data.name, data.is_built_in = name, True
    if chosen.samples and "epochs" in data.suggested:
        # More rows make more steps in each epoch, though in larger batches.
        share = min(accepted["samples"].default / chosen.samples, 1) ** 0.5
        data.suggested["epochs"] = max(round(data.suggested["epochs"] * share), 3)
    if chosen.task and (chosen.task == "regression") != data.is_regression:
        raise MlpvizError(f"{name} is not a {chosen.task} set. Drop {option('task')}.")
    return data.narrowed(chosen, seed)
