"""Fill in the arguments that a JAX model takes beside its rows, with the values for prediction."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

# The usual names of the flags that choose between training and prediction.
_FOR_PREDICTION = {
    **dict.fromkeys(("train", "training", "is_train", "is_training", "enable_dropout"), False),
    **dict.fromkeys(("deterministic", "inference", "use_running_average"), True),
}
_NAMES_OF_KEYS = ("key", "rng", "rng_key", "prng_key")


def prediction_flags(model: Any) -> dict[str, bool]:
    """The keywords that set a call of this model for prediction, such as `train=False`."""
    return {name: _FOR_PREDICTION[name] for name in _parameters(model) if name in _FOR_PREDICTION}


def required_key(model: Any) -> str | None:
    """The name of the argument for a random key, if the model cannot be called without one."""
    required = (name for name, found in _parameters(model).items() if found.default is found.empty)
    return next((name for name in required if name in _NAMES_OF_KEYS), None)


def applied(apply: Callable[..., Any], variables: Any) -> Callable[..., Any]:
    """A function of rows alone, from the `apply` method of a Flax Linen module."""
    return partial(apply, variables, **prediction_flags(getattr(apply, "__self__", None)))


def _parameters(model: Any) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(type(model).__call__).parameters) if callable(model) else {}
