"""Follow the steps of a PyTorch loop at almost no cost, and watch a few of them closely.

Each step's gradients are kept by reference. A step is watched closely if it is likely to be the
last before a snapshot, and otherwise often enough that a watched one is never far behind.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from mlpviz.recording.torch.hooks import AFTER_MODULE, AFTER_STEP, allow_compiled_models
from mlpviz.recording.torch.step import Layers, WatchedStep
from mlpviz.recording.watching import LayerValues

_LONGEST_GAP = 0.05  # Between watched steps, as a share of the steps so far.
_INSPECTION_GAP, _SMALL_BATCH_GAP = 0.7, 0.1  # The same for the inspections of the loss.
_SMALL_BATCH = 16


# The last step's gradients, the last whole step that was watched closely, and the latest values.
# One is made at every call of the recorder, and a plain tuple is the quickest.
LatestStep = tuple[Layers, Sequence[Tensor | None], WatchedStep | None, Mapping[int, LayerValues]]


class Hooked:
    """All that has to be undone. It is apart from Steps, so that it can outlive it."""

    def __init__(self) -> None:
        self.gradient_handles: list[Any] = []
        self.step: WatchedStep | None = None
        self.keeps_module_hook = False

    def unwatch(self, keeps_gradient_hooks: bool) -> None:
        if not self.keeps_module_hook:
            AFTER_MODULE.remove(id(self))
        if self.step:
            self.step.finish()
        self.step = None
        while self.gradient_handles and not keeps_gradient_hooks:
            self.gradient_handles.pop().remove()

    def remove_all(self) -> None:
        self.keeps_module_hook = False
        self.unwatch(False)
        AFTER_STEP.remove(id(self))


class Steps:
    """The steps of one model. Each closely watched one is passed to `on_step` when it is over.

    Until an optimiser is seen, the loop is taken to change the weights by hand. A step then ends
    at the next forward pass.
    """

    def __init__(
        self,
        layers: Layers,
        is_compiled: bool,
        on_step: Callable[[WatchedStep, Any, list[Any]], None],
    ) -> None:
        self.layers, self._sees_modules, self._on_step = layers, not is_compiled, on_step
        self.count = self.idle_steps_of_others = 0
        self.first: LatestStep | None = None
        self.held: set[int] = set()  # The layers that some optimiser holds.
        self._optimizers = weakref.WeakKeyDictionary[Optimizer, list[int] | None]()
        self._last_optimizer: weakref.ref[Optimizer] | None = None
        self._last_read: list[int] = []
        self._gradients: list[Tensor | None] = [None] * len(layers.weights)
        self._watched: WatchedStep | None = None
        self._reuses_gradients = True  # If so, a gradient is cleared in place, and must be copied.
        self._next_watch = self._next_inspection = self._at_last_call = self._per_call = 0.0
        self._wanted = -1.0
        self._values: Mapping[int, LayerValues] = {}
        self._is_called_mid_step = False  # After the forward pass, and before the update.
        self._is_on, self._hooked = False, Hooked()
        weakref.finalize(self, self._hooked.remove_all)

    def latest(self) -> LatestStep | None:
        """At a call of the recorder. None if there has been no step, and there is no gradient."""
        if step := self._hooked.step:
            if step.loss:
                step.loss.leave()
            if self._is_called_mid_step and step.values:
                self._values = dict(step.values)
            if not self._last_optimizer and step.arrivals and step.has_moved():
                self._wanted = -1
                self._finish(step, None)
        weights, gradients = self.layers.weights, self._gradients
        # The recorder may be called between backward() and step(), or before it had any hooks.
        present = weights[-1].grad
        is_ahead = present is not None and (
            present.any() if self._reuses_gradients else present is not gradients[-1]
        )
        if (is_ahead or not self._is_on) and any(weight.grad is not None for weight in weights):
            gradients = [_copied(weight.grad) for weight in weights]
        elif not self.count and all(own is None for own in gradients):
            return None
        return self.layers, gradients.copy(), self._watched, self._values

    def expect(self, is_due: bool) -> None:
        if not self._is_on:
            self._is_on = True
            AFTER_STEP.add(id(self._hooked), self)
            allow_compiled_models()
            is_due, self._per_call = True, 1
        if (step := self._hooked.step) and step.loss:
            step.loss.resume()
        self._per_call = self.count - self._at_last_call or self._per_call
        self._at_last_call = self.count
        self._wanted = self.count + self._per_call if is_due else -1
        if self._last_optimizer:
            if is_due and self._per_call <= 1 and not self._hooked.step:
                self._watch(follows_update=False)
        elif not self._hooked.step:
            self.count += bool(self._hooked.gradient_handles)  # At least one step went unwatched.
            if is_due or self.count >= self._next_watch:
                self._watch(follows_update=False)

    def stop(self) -> None:
        if (step := self._hooked.step) and not self._last_optimizer and step.has_backward:
            self._finish(step, None)
        self._is_on = False
        self._hooked.remove_all()

    def _watch(self, follows_update: bool) -> None:
        hooked = self._hooked
        hooked.step = WatchedStep(self.layers, follows_update, self.count >= self._next_inspection)
        if self._sees_modules:
            AFTER_MODULE.add(id(hooked), self)
        if not hooked.gradient_handles:
            listener = weakref.ref(self)
            hooked.gradient_handles = [
                weight.register_hook(partial(_pass_on, listener, layer))  # type: ignore[no-untyped-call]
                for layer, weight in enumerate(self.layers.weights)
                if weight.requires_grad
            ]

    def after_module(self, module: nn.Module, args: tuple[Any, ...], output: Any) -> None:
        if module not in self.layers.parts or not (step := self._hooked.step):
            return
        if torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
            return
        if not self._last_optimizer and step.has_backward and self._starts_pass(step, module):
            self._finish(step, None)
            step = self._hooked.step
        if step:
            step.after_module(module, args, output)

    def _starts_pass(self, step: WatchedStep, module: nn.Module) -> bool:
        return self.layers.positions.get(module) == next(iter(step.ran), -1)

    def on_gradient(self, layer: int, gradient: Tensor) -> None:
        earlier = self.layers.weights[layer].grad
        if not self._last_optimizer:
            gradient = gradient.detach()
            self._gradients[layer] = gradient.clone() if earlier is None else earlier + gradient
        if self._hooked.step:
            self._hooked.step.on_gradient(layer, gradient, earlier)

    def after_step(self, optimizer: Optimizer, args: Any, kwargs: Any) -> None:
        # With several optimisers, the one that was met last ends each step.
        ends_step = self._last_optimizer is not None and self._last_optimizer() is optimizer
        read: list[int] | None = self._last_read
        if not ends_step:
            ends_step = optimizer not in self._optimizers
            read = self._meet(optimizer) if ends_step else self._optimizers[optimizer]
        if read is None:
            if not self._last_optimizer:
                self.idle_steps_of_others += all(p.grad is None for p in _parameters_of(optimizer))
            return
        weights, gradients = self.layers.weights, self._gradients
        for layer in read:
            gradient = weights[layer].grad
            gradients[layer] = _copied(gradient) if self._reuses_gradients else gradient
        if not ends_step:
            return
        if step := self._hooked.step:
            self._finish(step, optimizer)
        else:
            self.count += 1
            if self.count >= self._next_watch or self.count + 1 == self._wanted:
                self._watch(follows_update=True)

    def _meet(self, optimizer: Optimizer) -> list[int] | None:
        """The layers whose gradients are read at its steps, or None if it is of another model."""
        own = set(map(id, _parameters_of(optimizer)))
        held = {layer for layer, weight in enumerate(self.layers.weights) if id(weight) in own}
        read = None
        if held or not own.isdisjoint(map(id, self.layers.model.parameters())):
            read = [n for n in range(len(self._gradients)) if n in held or n not in self.held]
            self.held |= held
            self._last_optimizer, self._last_read = weakref.ref(optimizer), read
        self._optimizers[optimizer] = read
        return read

    def _finish(self, step: WatchedStep, optimizer: Optimizer | None) -> None:
        has_moved = step.has_moved()
        # A layer that ran unseen may be in compiled code. A change of hooks would recompile it.
        self._hooked.keeps_module_hook = bool(step.arrivals.keys() - step.ran.keys())
        self._is_called_mid_step |= self._sees_modules and not (step.follows_update or step.ran)
        self._hooked.unwatch(keeps_gradient_hooks=True)
        self.count += 1
        if step.follows_update and step.arrivals and optimizer:
            self._reuses_gradients = step.has_found_gradients
        is_empty = not (step.arrivals or step.follows_update or step.ran)
        if not is_empty:
            self._watched, self._values = step, step.values or self._values
            self.first = self.first or (self.layers, self._gradients.copy(), step, step.values)
            self._on_step(step, optimizer, self._gradients)
            self._next_watch = self.count * (1 + _LONGEST_GAP) - 1
            if step.loss:
                gap = _INSPECTION_GAP if step.batch_rows >= _SMALL_BATCH else _SMALL_BATCH_GAP
                self._next_inspection = self.count * (1 + gap) - 1
        # Without an optimiser the steps cannot be counted, so all are watched until the next call.
        goes_on = self.count + 1 == self._wanted or (not optimizer and self._wanted >= 0)
        goes_on |= self._is_called_mid_step and self.count == self._wanted
        if self.count >= self._next_watch or goes_on:
            self._watch(follows_update=bool(optimizer) or has_moved)
        else:
            self._hooked.unwatch(keeps_gradient_hooks=not optimizer)


def _pass_on(listener: weakref.ref[Steps], layer: int, gradient: Tensor | None) -> None:
    if gradient is not None and (steps := listener()):
        steps.on_gradient(layer, gradient)


def _copied(gradient: Tensor | None) -> Tensor | None:
    return None if gradient is None else gradient.detach().clone()


def _parameters_of(optimizer: Optimizer) -> list[Tensor]:
    return [parameter for group in optimizer.param_groups for parameter in group["params"]]
