"""The gradient of a large batch, summed over blocks of rows that fit in the processor's cache."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.machine import blas_threads, one_blas_thread
from mlpviz.network.activations import Activation
from mlpviz.network.network import MOST_DOUBLES
from mlpviz.training.backprop import backpropagate, layers_in

_BLOCK_VALUES = 80_000
_FEWEST_ROWS = 256
_THREADED_PRODUCT = 4_000_000  # Multiply-adds. Below this, BLAS's own threads only get in the way.


class Blocks:
    """Blocks are cut and added up the same way however many cores share them."""

    def __init__(
        self, X: Array, y: Array, sizes: Sequence[int], activations: Sequence[Activation], loss: str
    ) -> None:
        self._X, self._y, self._sizes = X, y, sizes
        self._activations, self._loss = activations, loss
        self._most_rows = max(_FEWEST_ROWS, _BLOCK_VALUES // max(sizes))
        self._map: Callable[..., Iterator[Array]] = map

    @contextmanager
    def threads(self, batch: int, parameters: int) -> Iterator[None]:
        """Each core takes whole blocks, unless the network is so large that products are all."""
        cores = blas_threads()
        by_blocks = cores > 1 and batch > self._most_rows and parameters <= MOST_DOUBLES
        with ExitStack() as stack:
            if by_blocks or batch * parameters <= _THREADED_PRODUCT:
                stack.enter_context(one_blas_thread())
            if by_blocks:
                workers = ThreadPoolExecutor(cores, "mlpviz-trainer")
                stack.callback(workers.shutdown, cancel_futures=True)
                self._map = workers.map
            yield

    def add_gradient(self, parameters: Array, rows: Array | range, total: Array) -> None:
        count = math.ceil(len(rows) / self._most_rows)
        edges = [len(rows) * block // count for block in range(count + 1)]
        gradient_of = partial(self._gradient, parameters.astype(self._X.dtype, copy=False))
        for part in self._map(gradient_of, [rows[first:end] for first, end in pairwise(edges)]):
            total += part

    def _gradient(self, parameters: Array, rows: Array | range) -> Array:
        chosen = slice(rows.start, rows.stop) if isinstance(rows, range) else rows
        gradient = np.empty_like(parameters)
        layers, gradients = layers_in(parameters, self._sizes), layers_in(gradient, self._sizes)
        X, y = self._X[chosen], self._y[chosen]
        with np.errstate(over="ignore", invalid="ignore"):  # Divergence is noticed afterwards.
            backpropagate(layers, self._activations, X, y, self._loss, gradients)
        return gradient
