"""Flax and Equinox models, as a function and its arrays."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from mlpviz.base.errors import MlpvizError
from mlpviz.recording.adapter import Adapter, Observer

FunctionAndParams = tuple[Any, Any]


def splitter_for(model: Any) -> Callable[[Any], FunctionAndParams] | None:
    """For a JAX model, the function that gives a copy of it that is set for prediction."""
    for module, name, split in _KINDS:
        if isinstance(model, getattr(sys.modules.get(module), name, ())):
            return split
    return None


def _nnx(model: Any) -> FunctionAndParams:
    from flax import nnx

    twin = nnx.clone(model)
    twin.eval()
    return twin.__call__, nnx.to_pure_dict(nnx.state(twin, (nnx.Param, nnx.BatchStat)))


def _equinox(model: Any) -> FunctionAndParams:
    import equinox
    import jax

    return jax.vmap(equinox.nn.inference_mode(model)), model


def _linen(model: Any) -> FunctionAndParams:
    if model.scope is None:
        raise MlpvizError("A Flax Linen module holds no weights. Add params=variables.")
    module, variables = model.unbind()
    return partial(module.apply, variables), variables


def _train_state(state: Any) -> FunctionAndParams:
    variables = state.params if "params" in state.params else {"params": state.params}
    if statistics := getattr(state, "batch_stats", None):
        variables = {**variables, "batch_stats": statistics}
    return partial(state.apply_fn, variables), variables


_KINDS = (
    ("flax.nnx", "Module", _nnx),
    ("equinox", "Module", _equinox),
    ("flax.linen", "Module", _linen),
    ("flax.training.train_state", "TrainState", _train_state),
)


class JaxAdapter:
    """The adapter for these models. JAX arrays never change, so a copy is a whole state."""

    framework = "JAX"

    def __init__(self, copy: Callable[[], Adapter]) -> None:
        self._copy = copy

    def copy_state(self) -> Adapter:
        return self._copy()

    def eval_mode(self, state: Any = None) -> AbstractContextManager[Observer | None]:
        self._current: Adapter = state or self._copy()
        return self._current.eval_mode()

    def has_finite_weights(self) -> bool:
        return self._current.has_finite_weights()

    def classes(self) -> None:
        return None
