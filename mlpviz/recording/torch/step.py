"""One watched step of a PyTorch loop: each layer's values, gradients and update."""

from __future__ import annotations

import math
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mlpviz.base.arrays import Array
from mlpviz.recording.side_effects import SMALL_CONTAINER
from mlpviz.recording.torch.loss_call import LossCall, node_name
from mlpviz.recording.watching import MOST_ROWS, LayerValues, sampled

_KINDS = (
    *(nn.Linear, nn.Conv1d, nn.Conv2d, nn.Conv3d),
    *(nn.ConvTranspose1d, nn.ConvTranspose2d, nn.ConvTranspose3d),
)
_SMALL_TENSOR = 10_000  # Up to this size, NumPy is several times quicker than PyTorch.
_SAFE_SIZES = (1e-12, 1e18)  # Within these, float32 is exact enough, and is far quicker.
_DEEPEST_NESTING = 2
_ACTIVATIONS = ("Relu", "Tanh", "Sigmoid")


class Layers:
    """A model's dense and convolutional layers, in the order in which it declares them."""

    def __init__(self, model: nn.Module) -> None:
        self.model, registered = model, dict(model.named_modules())
        self.parts = set(registered.values())
        strays = {n: own for n, own in _in_containers(registered) if own not in self.parts}
        self.parts |= set(strays.values())
        named = {n: own for n, own in (registered | strays).items() if isinstance(own, _KINDS)}
        named = {name: own for name, own in named.items() if any(True for _ in own.parameters())}
        self.names = [name or type(model).__name__ for name in named]
        self.modules, self.strays = list(named.values()), [name in strays for name in named]
        self.positions: dict[nn.Module, int] = {
            module: index for index, module in enumerate(self.modules)
        }
        # Reading `.weight` would run any parametrization, and a spectral norm changes when it runs.
        self.weights = [max(module.parameters(), key=_weight_rank) for module in self.modules]

    def is_current(self) -> bool:
        """Whether the model still has these weights."""
        present = set(map(id, self.model.parameters()))
        pairs = zip(self.weights, self.strays, strict=True)
        return all(is_stray or id(weight) in present for weight, is_stray in pairs)


def _weight_rank(parameter: Tensor) -> tuple[bool, int]:
    return parameter.ndim > 1, parameter.numel()


def _in_containers(modules: dict[str, nn.Module]) -> Iterator[tuple[str, nn.Module]]:
    """The modules in plain lists, tuples and dicts, where PyTorch does not look for them."""
    for prefix, module in modules.items():
        for key, value in vars(module).items():
            if key[0] != "_":
                yield from _modules_in(value, f"{prefix}.{key}".lstrip("."), _DEEPEST_NESTING)


def _modules_in(value: Any, name: str, depth: int) -> Iterator[tuple[str, nn.Module]]:
    if isinstance(value, nn.Module):
        yield from value.named_modules(prefix=name)
    elif depth and type(value) in (list, tuple, dict) and len(value) <= SMALL_CONTAINER:
        for place, own in value.items() if type(value) is dict else enumerate(value):
            yield from _modules_in(own, f"{name}[{place!r}]", depth - 1)


def size_of(tensor: Tensor) -> float:
    """The length of a tensor as a vector. In float32, the squares of tiny gradients would be 0."""
    if tensor.is_cpu and tensor.dtype is torch.float32 and tensor.numel() <= _SMALL_TENSOR:
        return _length(tensor.numpy(force=True))
    if tensor.dtype is torch.float32:
        size = float(torch.linalg.vector_norm(tensor.detach()))
        if _SAFE_SIZES[0] < size < _SAFE_SIZES[1]:
            return size
    exact = torch.float32 if tensor.is_mps else torch.float64
    return float(torch.linalg.vector_norm(tensor.detach(), dtype=exact))


def _length(values: Array) -> float:
    flat = values.astype(np.float64).ravel()
    return math.sqrt(flat @ flat)


class WatchedStep:
    """It collects what the hooks report. Layers are given by their positions in `layers`.

    A step `follows_update` if it is watched from the end of the step before. Only then does it
    show whether the gradients were cleared. `loss` is there if the loss is inspected too.
    """

    def __init__(self, layers: Layers, follows_update: bool, inspects_loss: bool) -> None:
        self.layers, self.follows_update = layers, follows_update
        self.loss = LossCall() if inspects_loss else None
        self.ran: dict[int, bool] = {}  # In order, with whether gradients were being recorded.
        self.values: dict[int, LayerValues] = {}
        self.batch: Array | None = None  # The inputs of the latest pass, if the loss is inspected.
        self.batch_rows = 0
        self.arrivals, self.additions = Counter[int](), Counter[int]()  # Of gradients, by layer.
        self.passes = Counter[int]()  # Since each layer's gradient was last cleared.
        self.has_gradient = False  # One that is not 0. It is only asked if the loss is inspected.
        self.has_found_gradients = False  # Whether any `.grad` was there before, even with zeros.
        self.changes: dict[int, float] = {}  # The size of each layer's update.
        self.updates = [math.nan] * len(layers.weights)  # The same, divided by that of its weights.
        self._before: list[Tensor] = []
        self._inputs: list[weakref.ref[Tensor]] = []
        self._open: tuple[int, Tensor] | None = None  # A layer whose values are still to come.

    @property
    def has_backward(self) -> bool:
        return bool(self.arrivals or (self.loss and self.loss.backward_calls))

    def after_module(self, module: nn.Module, args: tuple[Any, ...], output: Any) -> None:
        layer, is_recorded = self.layers.positions.get(module), torch.is_grad_enabled()
        if layer is not None:
            self.ran[layer] = is_recorded or self.ran.get(layer, False)
        given = args[0] if args and type(args[0]) is Tensor else None
        if given is None or type(output) is not Tensor or not given.ndim:
            return
        if layer is not None and self.loss and (is_recorded or module.training):
            self.loss.after_layer(output)
        # A pass after the backward pass is for validation, or belongs to a later batch.
        if not is_recorded or self.arrivals:
            return
        with suppress(RuntimeError):  # Inside torch.func's transforms, tensors hold no numbers.
            self._keep_values(layer, given, output)
            is_first = layer == next(iter(self.ran), -1)
            if is_first or module is self.layers.model:
                self.batch_rows, self._open = len(given), self._open if is_first else None
                self.batch = _numbers(given[:MOST_ROWS]) if self.loss else None

    def on_gradient(self, layer: int, gradient: Tensor, earlier: Tensor | None) -> None:
        """`earlier` is the layer's `.grad` before the new gradient is added to it."""
        if not self.arrivals:
            self._before = [weight.data.clone() for weight in self.layers.weights]
            self._open = None
        self.has_found_gradients |= earlier is not None and not self.arrivals[layer]
        self.has_gradient = self.has_gradient or bool(self.loss and gradient.any())
        self.arrivals[layer] += 1
        is_added = earlier is not None and bool(earlier.any())
        self.additions[layer] += is_added
        self.passes[layer] = 1 + is_added * self.passes[layer]

    def has_moved(self) -> bool:
        """Measure the updates so far, and say whether there are any."""
        for layer, (before, now) in enumerate(zip(self._before, self.layers.weights, strict=False)):
            if before.shape == now.shape and before.device == now.device:
                change, size = size_of(now.data - before), size_of(before)
                self.changes[layer] = change
                self.updates[layer] = change / size if size else math.inf if change else 0.0
        return any(update > 0 for update in self.updates)

    def finish(self) -> None:
        self._before, self._open = [], None
        if self.loss:
            self.loss.leave()

    def _keep_values(self, layer: int | None, given: Tensor, output: Tensor) -> None:
        """A layer's values are those after its activation, or else those that the next one gets."""
        if self._open:
            earlier, own = self._open
            name = node_name(given.grad_fn)
            if layer is not None and any(given is seen() for seen in self._inputs):
                self._note(earlier, own, "")  # The two layers stand side by side.
            elif name in _ACTIVATIONS:
                self._note(earlier, given, name.lower())
            elif layer is not None and layer != next(iter(self.ran)):
                self._note(earlier, given, "")
        if layer is not None:
            self._inputs.append(weakref.ref(given))
            self._open = layer, output.data

    def _note(self, layer: int, values: Tensor, activation: str) -> None:
        values, self._open = values.data, None
        if values.ndim > 2 and not isinstance(self.layers.modules[layer], nn.Linear):
            values = values.movedim(1, -1)  # A convolution's neurons are its channels.
        if values.numel():
            table = values if values.ndim == 2 else values.reshape(-1, values.shape[-1])
            self.values[layer] = LayerValues(_numbers(sampled(table)), activation)


def _numbers(tensor: Tensor) -> Array:
    return np.array(tensor.float().numpy(force=True))
