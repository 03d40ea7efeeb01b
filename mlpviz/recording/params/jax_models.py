"""Flax and Equinox models, as a function and its arrays."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from mlpviz.base.errors import MlpvizError
from mlpviz.recording.adapter import Adapter, Observer
from mlpviz.recording.params.arguments import applied, prediction_flags, required_key
from mlpviz.recording.params.donation import SafeCopies

FunctionAndParams = tuple[Any, Any]
Splitter = Callable[[Any, SafeCopies], FunctionAndParams]


def splitter_for(model: Any) -> Splitter | None:
    """For a JAX model, the function that gives a copy of it that is set for prediction."""
    for module, name, split in _KINDS:
        if isinstance(model, getattr(sys.modules.get(module), name, ())):
            return split
    return None


def _nnx(model: Any, copies: SafeCopies) -> FunctionAndParams:
    from flax import nnx

    structure, state = nnx.split(model)
    twin = nnx.merge(structure, copies.of(state))
    twin.eval()
    params = nnx.to_pure_dict(nnx.state(twin, (nnx.Param, nnx.BatchStat)))
    return lambda X: twin(X, **prediction_flags(twin)), params


def _equinox(model: Any, copies: SafeCopies) -> FunctionAndParams:
    import equinox
    import jax

    twin = copies.of(model)

    def predict(X: Any) -> Any:
        of_one_row = partial(equinox.nn.inference_mode(twin), **prediction_flags(twin))
        if (name := required_key(twin)) is None:
            return jax.vmap(of_one_row)(X)
        # Each row has its own key, so a model that is random even in prediction is noticed.
        return jax.vmap(of_one_row)(X, **{name: jax.random.split(jax.random.key(0), len(X))})

    return predict, twin


def _linen(model: Any, copies: SafeCopies) -> FunctionAndParams:
    if model.scope is None:
        raise MlpvizError("A Flax Linen module holds no weights. Add params=variables.")
    module, variables = model.unbind()
    variables = copies.of(variables)
    return applied(module.apply, variables), variables


def _train_state(state: Any, copies: SafeCopies) -> FunctionAndParams:
    variables = state.params if "params" in state.params else {"params": state.params}
    if statistics := getattr(state, "batch_stats", None):
        variables = {**variables, "batch_stats": statistics}
    variables = copies.of(variables)
    return applied(state.apply_fn, variables), variables


_KINDS = (
    ("flax.nnx", "Module", _nnx),
    ("equinox", "Module", _equinox),
    ("flax.linen", "Module", _linen),
    ("flax.training.train_state", "TrainState", _train_state),
)


class JaxAdapter:
    """The adapter for these models. Its state is an adapter for a copy of the model."""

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
