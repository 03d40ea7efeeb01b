"""The state of one gradient descent, stepped by the compiled kernel or by BLAS."""

import copy
import math
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.machine import keep_freed_memory
from mlpviz.data.dataset import Dataset
from mlpviz.network.losses import Mistakes, SquaredError, balanced_weights, loss_named
from mlpviz.network.network import Network, layers_in
from mlpviz.training.dropout import Dropout
from mlpviz.training.fast import kernel
from mlpviz.training.fast.blocks import Blocks
from mlpviz.training.optimizers import OPTIMIZERS, rate_factor
from mlpviz.training.plan import Plan

# Costs are in multiply-adds. Past this much for a step, matrix products are faster than the kernel.
_KERNEL_STEP_COST = 120_000
_SLICE_COST = 100_000_000  # The work between two checks for Ctrl-C.
_RUNAWAY = 1e8
_CONSTANT = np.ones(1)


class Descent:
    """The parameters, optimiser state and row order of one training. Pausing changes no weight."""

    def __init__(self, data: Dataset, plan: Plan, beside_others: bool = False) -> None:
        """If it runs `beside_others` on threads, it prefers the kernel, which releases the GIL."""
        self.plan, self.start = plan, plan.start
        self.X = self.start.input_map(data.X)
        self.y = (data.y - plan.target_center) / plan.target_scale
        self._first_target = np.ascontiguousarray(data.task.columns(self.y)[0])
        self.batch = (
            len(data) if plan.batch_size == "full" else min(int(plan.batch_size), len(data))
        )
        self.steps_per_epoch = plan.steps_per_epoch(len(data))
        self.step = 0
        self.streak = 0

        cost = self.batch * plan.row_cost
        self.uses_kernel = self.batch == 1 or cost <= _KERNEL_STEP_COST * (
            3 if beside_others else 1
        )
        real = np.float32 if plan.precision == "single" and not self.uses_kernel else np.float64
        self.X = self.X.astype(real, copy=False)

        self.parameters = self.start.flat().astype(real, copy=False)
        self._gradient = np.zeros_like(self.parameters)
        self._moments = np.zeros((2, len(self.parameters)), real)
        self._ceiling = _RUNAWAY * max(1.0, float(np.abs(self.parameters).max()))
        self._rule = (list(OPTIMIZERS).index(plan.optimizer), plan.lr, plan.weight_decay, plan.l1)
        self._activations = self.start.trained_activations()
        loss = loss_named(plan.loss, data.task)
        # The kernel takes the factor on (a - target) of a squared error, or 0 for cross-entropy.
        self._squared = 2 * loss.factor if isinstance(loss, SquaredError) else 0.0
        self._squared = kernel.PERCEPTRON if isinstance(loss, Mistakes) else self._squared
        self._row_weights = balanced_weights(data.y) if plan.class_weight == "balanced" else None
        self._dropout = (
            Dropout(plan.dropout, self.start.hidden, plan.seed) if plan.dropout else None
        )
        self._layout = kernel.layout_of(self.start.sizes, [a.family for a in self._activations])
        self._leaks = np.array([a.leak for a in self._activations])
        self._units = np.zeros((3, sum(self.start.sizes)))

        self._blocks = Blocks(
            self.X, self.y, self.start.sizes, self._activations, loss, self._row_weights
        )
        keep_freed_memory()
        self._slice = max(1, _SLICE_COST // cost)
        self._rng = np.random.default_rng([plan.seed, 0])
        self._shuffles = plan.shuffle and self.steps_per_epoch > 1
        self._order = np.arange(len(data))[None]

    @property
    def epoch(self) -> float:
        whole, part = divmod(self.step, self.steps_per_epoch)
        return self.step / self.steps_per_epoch if part else whole

    @property
    def solved(self) -> bool:
        return 0 < self.plan.until_solved <= self.streak

    @property
    def diverged(self) -> bool:
        return not np.abs(self.parameters).max() <= self._ceiling

    def threads(self) -> AbstractContextManager[object]:
        return self._blocks.threads(self.batch, len(self.parameters))

    def network(self) -> Network:
        """Call it only if `diverged` is False. The weights are then finite, and need no check."""
        parameters, network = self.parameters.astype(np.float64), copy.copy(self.start)
        parameters.flags.writeable = False
        network.weights, network.biases = layers_in(parameters, network.sizes)
        return self.plan.in_target_units(network)

    def advance(self, until: int) -> None:
        """Go a short way towards the step `until`."""
        until = min(until, self.step + self._slice)
        if not self.uses_kernel:
            until = min(until, (self.step // self.steps_per_epoch + 1) * self.steps_per_epoch)
        orders = self._orders(until)
        if self.uses_kernel:
            self._advance_in_kernel(orders, until)
        else:
            with np.errstate(over="ignore", invalid="ignore"):
                self._advance_on_blas(orders[0], until)

    def _orders(self, until: int) -> Array:
        """The row order of each epoch from this one to that of `until`."""
        if not self._shuffles:
            return self._order
        begun = math.ceil(self.step / self.steps_per_epoch)
        new = math.ceil(until / self.steps_per_epoch) - begun
        if not new:
            return self._order
        orders = self._rng.permuted(np.tile(np.arange(len(self.X)), (new, 1)), axis=1)
        if self.step % self.steps_per_epoch:
            orders = np.concatenate([self._order, orders])
        self._order = orders[-1:]
        return orders

    def _rate_factors(self, until: int) -> Array:
        """For each epoch from this one to that of `until`."""
        if self.plan.schedule == "constant":
            return _CONSTANT
        epochs = np.arange(self.step // self.steps_per_epoch, until // self.steps_per_epoch + 1)
        return rate_factor(self.plan.schedule, epochs, self.plan.epochs)

    def _rows_before(self, step: int) -> int:
        epochs, steps = divmod(step, self.steps_per_epoch)
        return epochs * len(self.X) + steps * self.batch

    def _advance_in_kernel(self, orders: Array, until: int) -> None:
        masks = None
        if self._dropout:
            masks = self._dropout.masks(self._rows_before(until) - self._rows_before(self.step))
        self.step, self.streak = kernel.descend(
            self.parameters,
            self._gradient,
            self._moments,
            self._units,
            self._layout,
            self._leaks,
            self.X,
            self._first_target,
            self.y if self.y.ndim == 2 else None,
            orders,
            self.batch,
            self._rule,
            self._rate_factors(until),
            masks,
            self._row_weights,
            self._squared,
            self._ceiling,
            self.step,
            until,
            self.streak,
            self.plan.until_solved,
        )

    def _advance_on_blas(self, order: Array, until: int) -> None:
        rows = order if self._shuffles else range(len(order))
        optimizer, rate, *penalties = self._rule
        rule: Any = (optimizer, rate * self._rate_factors(until)[0], *penalties)
        while self.step < until:
            start = self.step % self.steps_per_epoch * self.batch
            batch = rows[start : start + self.batch]
            masks = self._dropout.by_layer(self._dropout.masks(len(batch))) if self._dropout else []
            self._blocks.add_gradient(self.parameters, batch, masks, self._gradient)
            self.step += 1
            kernel.apply_step(
                self.parameters, self._gradient, self._moments, rule, self.step, len(batch)
            )
        if self.plan.until_solved and not self.step % self.steps_per_epoch and not self.diverged:
            layers = layers_in(self.parameters, self.start.sizes)
            unscaled = Network(*layers, self.start.activations, task=self.start.task)
            self.streak = self.streak + 1 if (unscaled.predict(self.X) == self.y).all() else 0
