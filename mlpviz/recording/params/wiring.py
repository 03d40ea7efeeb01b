"""Find the chain of dense layers that explains a function's outputs, by trying the likely ones."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.network.activations import activation, sigmoid, softmax
from mlpviz.recording.adapter import HiddenLayer, Observation
from mlpviz.recording.chain import Chain
from mlpviz.recording.params.arrays import NamedArrays
from mlpviz.recording.params.layouts import BatchNorm, Layout, batch_norms, layouts

_COMMON = ("tanh", "relu", "sigmoid", "leaky_relu", "linear")
_LEAKY = tuple(f"leaky_relu:{leak}" for leak in (0.1, 0.2, 0.3))
_HIDDEN = (*_COMMON, *_LEAKY, "gelu", "silu", "sine", "step")
_MOST_MIXED_LAYERS, _MOST_MIXED_LAYOUTS = 3, 24
# Each way to end: the layer's activation, and what the function gives for its sums.
_ENDINGS: dict[str, tuple[str, Callable[[Array], Array]]] = {
    "linear": ("linear", lambda z: z),
    "sigmoid": ("sigmoid", sigmoid),
    "softmax": ("softmax", softmax),
    "log_softmax": ("softmax", lambda z: z - np.logaddexp.reduce(z, axis=1, keepdims=True)),
    "tanh": ("tanh", np.tanh),
    "step": ("step", activation("step").value),
}


class Wiring(NamedTuple):
    """Which arrays make up each layer, and what lies between the layers."""

    layout: Layout
    hidden: tuple[str, ...]  # Each hidden layer's activation.
    norms: tuple[BatchNorm, ...] = ()  # For the first hidden layers, one each.
    norms_come_last: bool = False  # After the activation, and not before it.
    ending: str = "linear"

    def chain(self, arrays: NamedArrays) -> Chain:
        chain = Chain()
        for index, name in enumerate([*self.hidden, _ENDINGS[self.ending][0]]):
            norm = self.norms[index].read(arrays) if index < len(self.norms) else None
            chain = chain.dense(*self.layout[index].read(arrays))
            chain = chain.scaled(*norm) if norm and not self.norms_come_last else chain
            chain = chain.activated(name) or chain
            chain = chain.scaled(*norm) if norm and self.norms_come_last else chain
        return chain

    def sums(self, arrays: NamedArrays, X: Array) -> list[Array]:
        sums, values = [], X.reshape(len(X), -1)
        for weights, bias, name in self.chain(arrays).layers:
            sums.append(values @ weights + bias)
            values = activation(name).value(sums[-1])
        return sums

    def observe(self, arrays: NamedArrays, X: Array, wanted: str) -> Observation:
        """As the function would answer."""
        *sums, last = self.sums(arrays, X)
        hidden = list(map(HiddenLayer, sums, self.hidden))
        ending = None if self.ending == "log_softmax" else self.ending
        return Observation(_ENDINGS[self.ending][1](last), ending, self.chain(arrays), hidden)


class WiringSearch:
    """The search for a run's wiring. It keeps to the last one for as long as that fits."""

    def __init__(self) -> None:
        self.found: Wiring | None = None

    def best(self, arrays: NamedArrays, X: Array, seen: Observation) -> Wiring | None:
        """The first that fits, or else the nearest, for the caller to judge."""
        outputs = seen.outputs.reshape(len(X), -1)
        if not np.isfinite(outputs).all():
            return None
        # Outputs that barely vary must still tell one wiring from another.
        close = 1e-5 * np.ptp(outputs, axis=0).max() + 8 * seen.rounding * np.abs(outputs).max()
        least, best = math.inf, None
        for group in self._candidates(arrays, X[0].size, outputs.shape[1]):
            for wiring in group:
                for error, ended in _errors(wiring, arrays, X, outputs):
                    if error < least:
                        least, best = error, ended
            if least <= close:
                break
        is_near = least <= max(close, 0.05 * np.ptp(outputs))
        self.found = best if is_near else self.found
        return best if is_near else None

    def _candidates(self, arrays: NamedArrays, inputs: int, outputs: int) -> Iterator[list[Wiring]]:
        """In groups, within which the nearest wins."""
        yield [self.found] if self.found else []
        found = layouts(arrays, inputs, (1, 2) if outputs == 2 else (outputs,))
        norms = tuple(batch_norms(arrays))
        places = (False, True) if norms else (False,)
        for layout, last in product(found, places):
            yield [Wiring(layout, (name,) * (len(layout) - 1), norms, last) for name in _HIDDEN]
        for layout, last in product(found[:_MOST_MIXED_LAYOUTS], places):
            if 2 <= len(layout) - 1 <= _MOST_MIXED_LAYERS:
                mixes = product(_COMMON, repeat=len(layout) - 1)
                yield [Wiring(layout, names, norms, last) for names in mixes]


def _errors(
    wiring: Wiring, arrays: NamedArrays, X: Array, outputs: Array
) -> Iterator[tuple[float, Wiring]]:
    """The wiring with each ending, and how far that is from the outputs."""
    try:
        sums = wiring._replace(ending="linear").sums(arrays, X)[-1]
    except (KeyError, ValueError):  # An array is gone, or is of another size.
        return
    for ending, (name, function) in _ENDINGS.items():
        # Labels alone cannot tell one smooth activation from another.
        is_unknowable = name == "step" and set(wiring.hidden) - {"step"}
        if not is_unknowable and not (name == "softmax" and sums.shape[1] == 1):
            error = np.abs(function(sums) - outputs[:, -sums.shape[1] :]).max()
            yield float(error), wiring._replace(ending=ending)
