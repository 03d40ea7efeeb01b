"""Rules for turning gradients into steps, with PyTorch's usual constants.

Each takes a list of parameter arrays and their gradients, and gives the new parameters.
"""

from dataclasses import dataclass, field

import numpy as np

from mlpviz.base.arrays import Array

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


@dataclass
class SGD:
    """Plain gradient descent: p - lr × g."""

    lr: float

    def step(self, parameters: list[Array], gradients: list[Array]) -> list[Array]:
        return [p - self.lr * g for p, g in zip(parameters, gradients, strict=True)]


@dataclass
class Momentum:
    """Gradient descent along a velocity, which keeps most of its past: v = 0.9 v + g."""

    lr: float
    velocities: list[Array] = field(default_factory=list)

    def step(self, parameters: list[Array], gradients: list[Array]) -> list[Array]:
        before = self.velocities or _zeros_like(gradients)
        self.velocities = [BETA1 * v + g for v, g in zip(before, gradients, strict=True)]
        return [p - self.lr * v for p, v in zip(parameters, self.velocities, strict=True)]


@dataclass
class Adam:
    """Steps of about lr in each parameter: its mean gradient over its root mean square."""

    lr: float
    steps: int = 0
    means: list[Array] = field(default_factory=list)
    squares: list[Array] = field(default_factory=list)

    def step(self, parameters: list[Array], gradients: list[Array]) -> list[Array]:
        if not self.steps:
            self.means, self.squares = _zeros_like(gradients), _zeros_like(gradients)
        self.steps += 1
        moved = []
        for i, (p, g) in enumerate(zip(parameters, gradients, strict=True)):
            self.means[i] = BETA1 * self.means[i] + (1 - BETA1) * g
            self.squares[i] = BETA2 * self.squares[i] + (1 - BETA2) * g**2
            # Both averages start at zero, so early on they are scaled up to make up for that.
            mean = self.means[i] / (1 - BETA1**self.steps)
            square = self.squares[i] / (1 - BETA2**self.steps)
            moved.append(p - self.lr * mean / (np.sqrt(square) + EPSILON))
        return moved


Optimizer = SGD | Momentum | Adam
OPTIMIZERS: dict[str, type[Optimizer]] = {"sgd": SGD, "momentum": Momentum, "adam": Adam}


def _zeros_like(arrays: list[Array]) -> list[Array]:
    return [np.zeros_like(array) for array in arrays]
