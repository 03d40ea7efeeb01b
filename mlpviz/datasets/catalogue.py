"""The names of the built-in sets, and the one way to load them."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Unpack

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.settings import DataSettings, parsed
from mlpviz.base.signatures import with_settings
from mlpviz.data.dataset import Dataset
from mlpviz.data.formula import Formula, is_formula
from mlpviz.datasets import classic, measured, playground
from mlpviz.datasets.function import function
from mlpviz.keywords import BuiltInKeywords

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
        measured.photo,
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
    """List the built-in data sets.

    Returns
    -------
    dict
        A one-line description for each name that `load` takes.

    Examples
    --------
    >>> "moons" in mv.datasets.catalogue()
    True
    """
    return {name: (maker.__doc__ or "").splitlines()[0] for name, maker in _MAKERS.items()}


def is_known(name: str) -> bool:
    return name.strip().lower() in _MAKERS or is_formula(name)


def is_random(name: str) -> bool:
    """Whether the seed changes the set's rows."""
    return "seed" in inspect.signature(_maker(name)[1]).parameters


@with_settings(BuiltInKeywords)
def load(name: str, seed: int = 0, **settings: Unpack[BuiltInKeywords]) -> Dataset:
    """Load a built-in data set, or make points from a function that you type.

    Generated sets take `samples` and `noise`, the checkerboard takes `board`, the photo takes
    `resolution`, and a function takes `range`. Any set takes `features`, `classes` and `holdout`.

    Parameters
    ----------
    name : str
        A name from `catalogue`, or a function such as "y = sin(3*x)".
    seed : int, default 0
        The random seed for the points and for `holdout`.
    **settings

    Returns
    -------
    Dataset
        The rows, with training settings that suit them.

    Examples
    --------
    >>> mv.datasets.load("moons", samples=100, noise=0.2).X.shape
    (100, 2)
    """
    name, maker = _maker(str(name))
    chosen = DataSettings.of(settings)
    seed = parsed("seed", seed)
    shaping = {key: value for key, value in chosen.given().items() if key not in _FOR_ANY_SET}
    accepted = inspect.signature(maker).parameters
    if unused := [key for key in shaping if key not in accepted]:
        knobs = " and ".join(option(knob) for knob in accepted if knob != "seed")
        hint = f", which takes {knobs}" if knobs else ""
        raise MlpvizError(f"{option(unused[0])} does not apply to the built-in set {name}{hint}.")
    limits.ROWS.check(chosen.samples or (chosen.board or 0) ** 2)
    data = maker(**shaping, **({"seed": seed % 2**32} if "seed" in accepted else {}))
    data.name, data.is_built_in = name, True
    if chosen.samples and "epochs" in data.suggested and name in _MAKERS:
        # More rows make more steps in each epoch, though in larger batches.
        share = min(accepted["samples"].default / chosen.samples, 1) ** 0.5
        data.suggested["epochs"] = max(round(data.suggested["epochs"] * share), 3)
    if chosen.task and chosen.task != data.task.name:
        raise MlpvizError(f"{name} is not a {chosen.task} set. Remove {option('task')}.")
    return data.narrowed(chosen, seed)


def _maker(typed: str) -> tuple[str, Callable[..., Dataset]]:
    """A set's proper name, and the function that makes it."""
    if is_formula(typed):
        formula = Formula.parse(typed)
        return formula.text, partial(function, formula)
    if (name := typed.strip().lower()) not in _MAKERS:
        raise unknown("data set", name, _MAKERS)
    return name, _MAKERS[name]
