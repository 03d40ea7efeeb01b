"""The gradient of a large batch, summed over blocks of rows that fit in the processor's cache."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise, starmap

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.machine import blas_threads, one_blas_thread, shared_map
from mlpviz.network.activations import Activation
from mlpviz.network.in_place import activate, scale_by_slope
from mlpviz.network.losses import LossFunction
from mlpviz.network.network import MOST_DOUBLES, layers_in

_BLOCK_BYTES = 640_000  # Of the widest layer's values.
_FEWEST_ROWS = 256
_THREADED_PRODUCT = 4_000_000  # Multiply-adds. Below this, BLAS is faster on one thread.


class Blocks:
    """The gradient of a large batch, in blocks that add up alike on any number of cores."""

    def __init__(
        self,
        X: Array,
        y: Array,
        sizes: Sequence[int],
        activations: Sequence[Activation],
        loss: LossFunction,
        row_weights: Array | None,
    ) -> None:
        self._X, self._y, self._sizes = X, y, sizes
        self._activations, self._loss, self._row_weights = activations, loss, row_weights
        self._most_rows = max(_FEWEST_ROWS, _BLOCK_BYTES // X.itemsize // max(sizes))
        self._map: Callable[..., Iterable[Array]] = map

    @contextmanager
    def threads(self, batch: int, parameters: int) -> Iterator[None]:
        """Each core takes whole blocks, unless the network is large enough for BLAS's threads."""
        cores = blas_threads()
        by_blocks = cores > 1 and batch > self._most_rows and parameters <= MOST_DOUBLES
        with ExitStack() as stack:
            if by_blocks:
                self._map = stack.enter_context(shared_map(cores))
            elif batch * parameters <= _THREADED_PRODUCT:
                stack.enter_context(one_blas_thread())
            yield

    def add_gradient(
        self, parameters: Array, rows: Array | range, masks: Sequence[Array], total: Array
    ) -> None:
        """`masks` has dropout's for each hidden layer, or is empty."""
        count = math.ceil(len(rows) / self._most_rows)
        blocks = list(starmap(slice, pairwise(len(rows) * n // count for n in range(count + 1))))
        gradient_of = partial(self._gradient, parameters)
        own_masks = [[mask[block] for mask in masks] for block in blocks]
        for part in self._map(gradient_of, [rows[block] for block in blocks], own_masks):
            total += part

    def _gradient(self, parameters: Array, rows: Array | range, masks: Sequence[Array]) -> Array:
        """Summed over the rows."""
        chosen = slice(rows.start, rows.stop) if isinstance(rows, range) else rows
        gradient, activations = np.empty_like(parameters), self._activations
        weights, biases = layers_in(parameters, self._sizes)
        weight_gradients, bias_gradients = layers_in(gradient, self._sizes)
        sums, values, inputs = [], [], [self._X[chosen]]
        with np.errstate(over="ignore", invalid="ignore"):  # Divergence is noticed afterwards.
            for index in range(len(weights)):
                sums.append(inputs[-1] @ weights[index])  # (rows, out)
                values.append(a := activate(activations[index], sums[-1], biases[index]))
                inputs.append((a * masks[index]).astype(a.dtype) if index < len(masks) else a)

            delta = self._loss.delta(activations[-1], sums[-1], values[-1], self._y[chosen])
            if self._row_weights is not None:
                delta *= self._row_weights[chosen, None]
            for index in reversed(range(len(weights))):
                np.matmul(inputs[index].T, delta, out=weight_gradients[index])
                np.matmul(np.ones(len(delta), delta.dtype), delta, out=bias_gradients[index])
                if index:
                    delta = delta @ weights[index].T  # (rows, in)
                    scale_by_slope(
                        activations[index - 1], delta, sums[index - 1], values[index - 1]
                    )
                    if masks:
                        delta *= masks[index - 1]
        return gradient
