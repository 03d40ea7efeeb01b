"""A PyTorch module's state: a quick copy at every step, and a loan that leaves no trace."""

import random
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from operator import call
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.modules.module import register_module_forward_pre_hook

from mlpviz.base.errors import MlpvizError
from mlpviz.recording import attributes

_REGISTRIES = ("_modules", "_parameters", "_buffers")
_BUILT_IN = frozenset(vars(nn.Module()))
_GENERATORS = (torch.Generator, np.random.Generator, np.random.RandomState, random.Random)
_LARGEST_LOOSE_TENSOR = 10_000  # A larger one on `self`, if no parameter or buffer, is data.


class State(NamedTuple):
    containers: Sequence[Any]
    contents: Sequence[Any]
    tensors: Sequence[Tensor]
    values: Sequence[Any]


class Inventory:
    """Every place where a module keeps something that its outputs may depend on."""

    def __init__(self, module: nn.Module) -> None:
        self.modules = list(module.modules())
        self.namespaces = [vars(part) for part in self.modules]
        self.registries = [
            names[key]
            for names in self.namespaces
            for key in _REGISTRIES
            if type(names[key]) is dict
        ]
        containers: dict[int, Any] = {}
        others: dict[int, Any] = {}
        own = [names[key] for names in self.namespaces for key in names.keys() - _BUILT_IN]
        attributes.search(own, containers, others)
        self.containers = list(containers.values())
        self.generators = [other for other in others.values() if isinstance(other, _GENERATORS)]
        registered = [
            tensor
            for part in self.modules
            for _, tensor in chain(part._parameters.items(), part._buffers.items())
            if tensor is not None
        ]
        if any(map(nn.parameter.is_lazy, registered)):
            raise MlpvizError(
                "The model has lazy layers without weights yet. Call it on one batch first."
            )
        loose = [other for other in others.values() if _is_loose_state(other)]
        found = {id(tensor): tensor for tensor in registered + loose}
        self.tensors = [tensor for tensor in found.values() if tensor.layout is torch.strided]


class Copier:
    """Copies a module's state in a few microseconds, by doing all the searching beforehand."""

    def __init__(self, module: nn.Module) -> None:
        found = Inventory(module)
        changing = found.namespaces + [c for c in found.containers if len(c) <= attributes.SMALL]
        self._registries, self._tensors = found.registries, found.tensors
        self._containers = found.registries + changing
        self._registered = [registry.copy() for registry in found.registries]
        self._filled = [registry for registry in found.registries if registry]
        self._members = self._member_ids()
        self._addresses = list(map(Tensor.data_ptr, found.tensors))
        self._copy_containers = [
            c.copy if type(c) is dict else lambda c=c: attributes.copy_of(c) for c in changing
        ]
        self._copy_tensors = [_copier_of(tensor) for tensor in found.tensors]

    def copy(self) -> State | None:
        """None if a layer or a parameter has been replaced, which takes a new Copier."""
        if self._member_ids() != self._members:
            return None
        if list(map(Tensor.data_ptr, self._tensors)) == self._addresses:
            values = list(map(call, self._copy_tensors))
        else:  # The values have moved, as they do with `p.data = p.data - lr * p.grad`.
            values = [tensor.detach().clone() for tensor in self._tensors]
        contents = self._registered + list(map(call, self._copy_containers))
        return State(self._containers, contents, self._tensors, values)

    def _member_ids(self) -> list[int]:
        members = chain.from_iterable(map(dict.values, self._filled))
        return [sum(map(len, self._registries)), *map(id, members)]


@contextmanager
def as_it_was(state: State) -> Iterator[None]:
    values = [torch.as_tensor(value) for value in state.values]
    with (
        attributes.contents_kept(state.containers, state.contents),
        _holding(state.tensors, values),
    ):
        yield


@contextmanager
def for_prediction(module: nn.Module) -> Iterator[Inventory]:
    """The module in eval mode. Whatever its forward pass changes is undone afterwards."""
    found = Inventory(module)
    with ExitStack() as undo:
        for part in found.modules:
            if isinstance(part, torch.jit.ScriptModule):  # Its flag is kept outside Python.
                undo.callback(setattr, part, "training", part.training)
        for generator in found.generators:
            _rewind_later(generator, undo)
        undo.enter_context(
            attributes.contents_kept(found.namespaces + found.registries + found.containers)
        )
        undo.enter_context(_holding(found.tensors, [t.data.clone() for t in found.tensors]))
        for names in found.namespaces:
            names.pop("_compiled_call_impl", None)  # The plain forward pass, not a recompiled one.
        module.eval()
        yield found


@contextmanager
def lending_on_call() -> Iterator[None]:
    """Set every module that this thread calls for prediction, until the block ends."""
    thread, lent = threading.get_ident(), set[int]()

    def lend(module: nn.Module, inputs: Any) -> None:
        # A Keras layer is a module too, but has no train mode and guards its attributes.
        if threading.get_ident() == thread and id(module) not in lent and not _is_keras(module):
            lent.update(map(id, undo.enter_context(for_prediction(module)).modules))

    with torch.no_grad(), ExitStack() as undo, register_module_forward_pre_hook(lend):
        yield


def _is_keras(module: nn.Module) -> bool:
    return "keras" in sys.modules and isinstance(module, sys.modules["keras"].Layer)


@contextmanager
def _holding(tensors: Sequence[Tensor], values: Sequence[Tensor]) -> Iterator[None]:
    """Swapping `.data` spares the real storage, and any backward pass that is still to come."""
    real = [tensor.data for tensor in tensors]
    try:
        for tensor, value in zip(tensors, values, strict=True):
            tensor.data = value
        yield
    finally:
        for tensor, value in zip(tensors, real, strict=True):
            tensor.data = value


def _copier_of(tensor: Tensor) -> Any:
    """NumPy copies a small array several times faster than PyTorch does."""
    values = tensor.detach()
    if values.is_cpu and values.dtype in (torch.float32, torch.float64, torch.int64):
        return np.from_dlpack(values).copy
    return values.clone


def _is_loose_state(value: Any) -> bool:
    if not isinstance(value, Tensor) or value.grad_fn is not None or value.is_inference():
        return False
    return value.requires_grad or value.numel() <= _LARGEST_LOOSE_TENSOR


def _rewind_later(generator: Any, undo: ExitStack) -> None:
    if isinstance(generator, np.random.Generator):
        undo.callback(setattr, generator.bit_generator, "state", generator.bit_generator.state)
    elif isinstance(generator, random.Random):
        undo.callback(generator.setstate, generator.getstate())
    else:
        undo.callback(generator.set_state, generator.get_state())
