"""The adapter for PyTorch modules."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import nn

from mlpviz.base.arrays import Array
from mlpviz.data.dataset import Dataset
from mlpviz.recording import torch_state
from mlpviz.recording.feeding import Feeder, among_results, row_shapes
from mlpviz.recording.model import Observation, Observer
from mlpviz.recording.randomness import RandomStatesKept
from mlpviz.recording.torch_ops import numbers
from mlpviz.recording.torch_recipe import Recipe
from mlpviz.recording.torch_trace import Trace

_DEFAULT = torch.empty(0)  # What a model without weights is fed like.
_REMEDY = (
    "Give the Dataset the rows that forward takes, or record a function that calls the model: "
    "rec(epoch, lambda X: ...)."
)


class TorchModel:
    framework = "PyTorch"

    def __init__(self, module: nn.Module, data: Dataset) -> None:
        self._module, self._data = _unwrapped(module), data
        self._feeder = Feeder(row_shapes(data), _REMEDY)
        self._copier: torch_state.Copier | None = None
        self._recipe: Recipe | None = None

    def remember(self) -> torch_state.State:
        while self._copier is None or (state := self._copier.copy()) is None:
            self._copier = torch_state.Copier(self._module)
        return state

    @contextmanager
    def lend(self, state: Any = None) -> Iterator[Observer]:
        with ExitStack() as undo:
            if torch.is_inference_mode_enabled():
                undo.enter_context(torch.inference_mode(False))
            undo.enter_context(torch.no_grad())
            undo.enter_context(RandomStatesKept())
            if state is not None:
                undo.enter_context(torch_state.as_it_was(state))
            found = torch_state.set_for_prediction(self._module, undo)
            like = next(filter(torch.is_floating_point, found.tensors), _DEFAULT)
            kind = like.device.type
            if torch.amp.is_autocast_available(kind) and torch.is_autocast_enabled(kind):
                undo.enter_context(torch.autocast(kind, enabled=False))
            if kind not in ("cpu", "cuda"):
                undo.enter_context(torch.random.fork_rng([like.device], device_type=kind))
            yield partial(self._observe, like, found.tensors)

    def has_finite_weights(self) -> bool:
        return all(parameter.isfinite().all() for parameter in self._module.parameters())

    def classes(self) -> None:
        return None

    def _observe(
        self, like: torch.Tensor, tensors: list[torch.Tensor], X: Array, wanted: str
    ) -> Observation:
        rounding = torch.finfo(like.dtype).eps

        def attempt(shape: tuple[int, ...]) -> Observation:
            inputs = torch.from_numpy(X.reshape(len(X), *shape)).to(like, copy=True)
            if wanted == "likely chain" and (recipe := self._recipe):
                if isinstance(result := self._module(inputs), torch.Tensor):
                    outputs = numbers(result)
                    return Observation(outputs, recipe.ending, recipe.chain(), (), rounding, True)
                self._recipe = None
                return attempt(shape)
            trace = Trace(inputs, wanted)
            with trace:
                result = self._module(inputs)
            single = isinstance(result, torch.Tensor)
            if not single:
                # Of (hidden values, logits), the logits lie behind more layers.
                parts = among_results(result, self._data)
                result = max(parts, key=lambda t: len(getattr(trace.value_of(t), "layers", ())))
            value = trace.value_of(result)
            ending, chain = (value.ending, value.chain) if value else (None, None)
            if "chain" in wanted:
                self._recipe = Recipe.of(chain, ending, tensors) if single else None
            return Observation(numbers(result), ending, chain, trace.hidden(), rounding)

        return self._feeder.feed(X, attempt)


def _unwrapped(module: nn.Module) -> nn.Module:
    """The model inside a compiled or parallel wrapper, or a Lightning module without a forward."""
    children = dict(module.named_children())
    if "_orig_mod" in children:
        return _unwrapped(children["_orig_mod"])
    if isinstance(module, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return _unwrapped(module.module)
    weighted = [child for child in children.values() if any(True for _ in child.parameters())]
    inherited = getattr(module.forward, "__module__", "").endswith("lightning.pytorch.core.module")
    inherited |= getattr(module.forward, "__module__", "") == "pytorch_lightning.core.module"
    return _unwrapped(weighted[0]) if inherited and len(weighted) == 1 else module
