"""Add up what the watched steps of a PyTorch loop have shown."""

from __future__ import annotations

import statistics
from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.findings.evidence import LoopFacts, LossFacts
from mlpviz.recording.torch.operations import tensor_numbers
from mlpviz.recording.torch.step import Layers, WatchedStep, size_of

_KEPT_ROWS = 100  # Of the latest batches, to be compared with the Dataset.


class LoopTally:
    """Layers are known by name, so the tally goes on when the user makes a new model."""

    def __init__(self) -> None:
        self.facts = LoopFacts()
        self.loss: LossFacts | None = None
        self.optimizer: tuple[type, dict[str, Any]] | None = None  # Its class, and its settings.
        self.batch_rows = 0
        self.batches = deque[tuple[Array, Array | None]]()  # Inputs and targets.
        self.order: dict[str, bool] = {}  # Layers as they ran, and whether ever outside no_grad.
        self.moved: set[str] = set()
        self._reached: set[str] = set()
        self._passes: list[int] = []

    def add(self, step: WatchedStep, optimizer: Any, gradients: list[Any]) -> None:
        facts, names = self.facts, step.layers.names
        for layer, is_recorded in step.ran.items():
            self.order[names[layer]] = is_recorded or self.order.get(names[layer], False)
        moved = [layer for layer, update in enumerate(step.updates) if update > 0]
        self.moved.update(names[layer] for layer in moved)
        self._reached.update(names[layer] for layer in step.arrivals)
        self.batch_rows = max(self.batch_rows, step.batch_rows)
        facts.backward_passes += step.has_backward
        facts.has_gradient |= step.has_gradient
        if step.follows_update and (trained := [n for n in moved if step.arrivals[n]]):
            uncleared = [n for n in trained if step.additions[n] == step.arrivals[n]]
            facts.checked_steps += 1
            facts.uncleared_steps += 2 * len(uncleared) >= len(trained)
            self._passes.append(1 if uncleared else step.passes[trained[0]])
        if optimizer is not None:
            self._add_optimizer(optimizer, gradients)
        elif moved and gradients[moved[-1]] is not None and step.loss:
            # By hand, the rate is the size of the change divided by that of the gradient.
            facts.rates.append(step.changes[moved[-1]] / (size_of(gradients[moved[-1]]) or np.inf))
        if step.loss:
            self.loss = step.loss.facts or self.loss
        if step.loss and step.batch is not None:
            self._add_batch(
                step.batch, step.loss.targets if step.loss.backward_calls == 1 else None
            )

    def loop_facts(self, layers: Layers, held: set[int], **known: Any) -> LoopFacts:
        """`held` are the layers that some optimiser holds."""
        frozen, strays, not_held, cut_off = [], [], [], []
        for layer, (name, weight) in enumerate(zip(layers.names, layers.weights, strict=True)):
            if not weight.requires_grad:
                frozen.append(name)
            elif name in self._reached and name not in self.moved and layers.strays[layer]:
                strays.append(name)
            elif held and layer not in held:
                not_held += [name] if name in self._reached and name not in self.moved else []
            elif name in self.order and name not in self._reached:
                cut_off.append(name)
        first, is_recorded = next(iter(self.order.items()), ("", False))
        return replace(
            self.facts,
            accumulated_passes=statistics.median_low(self._passes or [1]),
            frozen=frozen,
            unregistered=strays if self.moved else [],
            not_optimized=not_held,
            cut_off=cut_off,
            is_input_cut_off=first in cut_off and is_recorded,
            **known,
        )

    def _add_optimizer(self, optimizer: Any, gradients: list[Any]) -> None:
        facts, group = self.facts, optimizer.param_groups[0]
        facts.optimizer_steps += 1
        if not facts.rates and "initial_lr" in group:  # A scheduler may have changed it already.
            facts.rates.append(float(group["initial_lr"]))
        facts.rates.append(max(float(own.get("lr") or 0) for own in optimizer.param_groups))
        if not facts.has_gradient_at_step:
            facts.has_gradient_at_step = any(own is not None and own.any() for own in gradients)
            parameters = (p for own in optimizer.param_groups for p in own["params"])
            facts.holds_other_weights = any(p.grad is None and p.requires_grad for p in parameters)
        if self.optimizer is None or self.optimizer[0] is not type(optimizer):
            self.optimizer = type(optimizer), {key: group[key] for key in optimizer.defaults}

    def _add_batch(self, inputs: Array, targets: Any) -> None:
        given = None if targets is None else tensor_numbers(targets[: len(inputs)])
        is_paired = given is not None and len(given) == len(inputs)
        self.batches.append((inputs.reshape(len(inputs), -1), given if is_paired else None))
        while sum(len(rows) for rows, _ in self.batches) - len(self.batches[0][0]) >= _KEPT_ROWS:
            self.batches.popleft()
