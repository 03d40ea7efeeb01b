"""The adapter for PyTorch modules."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mlpviz.base.arrays import Array
from mlpviz.base.random_states import random_states_kept
from mlpviz.data.dataset import Dataset
from mlpviz.recording.adapter import Observation, Observer
from mlpviz.recording.chain import Chain, DenseLayer
from mlpviz.recording.rows import InputFormSearch, among_results, integer_shapes, row_shapes
from mlpviz.recording.torch.hooks import hooks_paused
from mlpviz.recording.torch.operations import tensor_numbers, transposed_numbers
from mlpviz.recording.torch.state import (
    Copier,
    State,
    as_it_was,
    set_for_prediction,
    without_compiler,
)
from mlpviz.recording.torch.tracer import Tracer

_DEFAULT = torch.empty(0)  # What a model without weights is fed like.
_REMEDY = (
    "Give the Dataset the rows that forward takes, or record a function that calls the model: "
    "rec(epoch, lambda X: ...)."
)

# The shape of one row, and its type if that is not the type of the weights.
TensorForm = tuple[tuple[int, ...], torch.dtype | None]


class TorchAdapter:
    """The adapter for PyTorch modules."""

    framework = "PyTorch"

    def __init__(self, module: nn.Module, data: Dataset) -> None:
        self.module, self._data = _unwrapped(module), data
        self._forms = InputFormSearch[TensorForm](
            [(shape, None) for shape in row_shapes(data)],
            _REMEDY,
            integer_forms=[(shape, torch.long) for shape in integer_shapes(data)],
        )
        self.is_compiled = any(map(_is_compiled, module.modules()))
        self._copier: Copier | None = None
        self._parameter_map: ParameterMap | None = None
        self._gives_one_tensor = False  # If so, its outputs can be had without a trace.

    def copy_state(self) -> State:
        while self._copier is None or (state := self._copier.copy()) is None:
            self._copier = Copier(self.module)
        return state

    @contextmanager
    def eval_mode(self, state: Any = None) -> Iterator[Observer]:
        with ExitStack() as undo:
            if torch.is_inference_mode_enabled():
                undo.enter_context(torch.inference_mode(False))
            undo.enter_context(torch.no_grad())
            undo.enter_context(without_compiler())
            undo.enter_context(random_states_kept())
            if state is not None:
                undo.enter_context(as_it_was(state))
            found = set_for_prediction(self.module, undo)
            like = next(filter(torch.is_floating_point, found.tensors), _DEFAULT)
            kind = like.device.type
            if torch.amp.is_autocast_available(kind) and torch.is_autocast_enabled(kind):
                undo.enter_context(torch.autocast(kind, enabled=False))
            if kind not in ("cpu", "cuda"):
                undo.enter_context(torch.random.fork_rng([like.device], device_type=kind))
            yield partial(self._observe, like, found.tensors)

    def has_finite_weights(self) -> bool:
        return all(parameter.isfinite().all() for parameter in self.module.parameters())

    def classes(self) -> None:
        return None

    def inputs_for(self, X: Array) -> Tensor:
        """The rows in the form that the model has accepted before."""
        like = next(filter(torch.is_floating_point, self.module.parameters()), _DEFAULT)
        return _in_form(X, self._forms.found, like)

    def _observe(
        self, like: torch.Tensor, tensors: list[torch.Tensor], X: Array, wanted: str
    ) -> Observation:
        rounding = torch.finfo(like.dtype).eps

        def attempt(form: TensorForm) -> Observation:
            inputs = _in_form(X, form, like)
            known = self._parameter_map if wanted == "likely chain" else None
            if known or (not wanted and self._gives_one_tensor):
                if isinstance(result := self.module(inputs), torch.Tensor):
                    seen = Observation(tensor_numbers(result), rounding=rounding, assumed=True)
                    return (
                        seen._replace(ending=known.ending, chain=known.chain()) if known else seen
                    )
                self._parameter_map, self._gives_one_tensor = None, False
                return attempt(form)
            trace = Tracer(inputs, wanted)
            with hooks_paused(), trace:
                result = self.module(inputs)
            self._gives_one_tensor = single = isinstance(result, torch.Tensor)
            if not single:
                # Of (hidden values, logits), the logits lie behind more layers.
                parts = among_results(result, self._data)
                result = max(parts, key=lambda t: len(getattr(trace.value_of(t), "layers", ())))
            value = trace.value_of(result)
            ending, chain = (value.ending, value.chain) if value else (None, None)
            if "chain" in wanted:
                self._parameter_map = ParameterMap.of(chain, ending, tensors) if single else None
            seen = Observation(tensor_numbers(result), ending, chain, trace.hidden(), rounding)
            return seen._replace(has_batch_norm=trace.has_batch_norm)

        return self._forms.feed(X, attempt)


def _is_compiled(module: nn.Module) -> bool:
    """Every way to compile a module, Lightning's too, leaves a compiled function on it."""
    functions = filter(inspect.isfunction, vars(module).values())
    return any(hasattr(function, "get_compiler_config") for function in functions)


def _in_form(X: Array, form: TensorForm, like: Tensor) -> Tensor:
    rows = torch.from_numpy(X.reshape(len(X), *form[0]))
    return rows.to(like.device, form[1] or like.dtype, copy=True)


def _unwrapped(module: nn.Module) -> nn.Module:
    """The model inside a compiled or parallel wrapper, or a Lightning module without a forward."""
    children = dict(module.named_children())
    if "_orig_mod" in children:
        return _unwrapped(children["_orig_mod"])
    if isinstance(module, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return _unwrapped(module.module)
    weighted = [child for child in children.values() if any(True for _ in child.parameters())]
    home = getattr(module.forward, "__module__", None) or ""
    inherited = home.endswith(("lightning.pytorch.core.module", "pytorch_lightning.core.module"))
    return _unwrapped(weighted[0]) if inherited and len(weighted) == 1 else module


class ParameterMap(NamedTuple):
    """Each layer's weights (out, in), bias and activation, as tensors of the model.

    Reading them is quicker than a trace, but only a guess, which is checked like any other.
    """

    layers: list[tuple[Tensor, Tensor, str]]
    ending: str | None

    @classmethod
    def of(
        cls, chain: Chain | None, ending: str | None, tensors: Sequence[Tensor]
    ) -> ParameterMap | None:
        """None unless every layer of the chain is a pair of these tensors, just as they are."""
        if chain is None or chain.inputs or chain.loose or not chain.layers:
            return None

        def source(values: Array) -> Tensor | None:
            alike = (tensor for tensor in tensors if tensor.shape == values.shape)
            return next((t for t in alike if np.array_equal(tensor_numbers(t), values)), None)

        layers = []
        for layer in chain.layers:
            weights, bias = source(layer.weights.T), source(layer.bias)
            if weights is None or bias is None:
                return None
            layers.append((weights, bias, layer.activation))
        return cls(layers, ending)

    def chain(self) -> Chain:
        layers = [
            DenseLayer(transposed_numbers(w), tensor_numbers(b), name) for w, b, name in self.layers
        ]
        return Chain(None, tuple(layers))
