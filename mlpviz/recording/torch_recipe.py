"""Build a chain again from the parameters that it came from, which is quicker than a trace."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor

from mlpviz.base.arrays import Array
from mlpviz.recording.chain import Chain, Layer
from mlpviz.recording.torch_ops import numbers


class Recipe(NamedTuple):
    """Each layer's weights (out, in), bias and activation. What it gives is only a guess."""

    layers: list[tuple[Tensor, Tensor, str]]
    ending: str | None

    @classmethod
    def of(
        cls, chain: Chain | None, ending: str | None, tensors: Sequence[Tensor]
    ) -> Recipe | None:
        """None unless every layer of the chain is a pair of these tensors, just as they are."""
        if chain is None or chain.inputs or chain.loose or not chain.layers:
            return None

        def source(values: Array) -> Tensor | None:
            alike = (tensor for tensor in tensors if tensor.shape == values.shape)
            return next((t for t in alike if np.array_equal(numbers(t), values)), None)

        layers = []
        for layer in chain.layers:
            weights, bias = source(layer.weights.T), source(layer.bias)
            if weights is None or bias is None:
                return None
            layers.append((weights, bias, layer.activation))
        return cls(layers, ending)

    def chain(self) -> Chain:
        layers = [Layer(numbers(w).T, numbers(b), name) for w, b, name in self.layers]
        return Chain(None, tuple(layers))
