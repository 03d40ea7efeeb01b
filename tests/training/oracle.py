"""The same training, written with PyTorch's own losses, optimisers and gradients."""

from functools import partial

import numpy as np
import torch
from torch.nn import functional

FUNCTIONS = {
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": torch.relu,
    "leaky_relu": functional.leaky_relu,
    "leaky_relu:0.3": partial(functional.leaky_relu, negative_slope=0.3),
    "gelu": functional.gelu,
    "silu": functional.silu,
    "sine": torch.sin,
    "linear": torch.clone,
    "softmax": partial(torch.softmax, dim=1),
}
OPTIMIZERS = {
    "sgd": torch.optim.SGD,
    "momentum": partial(torch.optim.SGD, momentum=0.9),
    "adam": torch.optim.Adam,
}


def flat(network):
    return np.concatenate([part.ravel() for part in (*network.weights, *network.biases)])


def train_in_torch(start, X, y, batches, optimizer, lr, loss, weight_decay=0.0, l1=0.0):
    """The parameters, as `flat` orders them, after a step on each batch of row numbers."""
    weights = [torch.tensor(matrix, requires_grad=True) for matrix in start.weights]
    biases = [torch.tensor(bias, requires_grad=True) for bias in start.biases]
    stepper = OPTIMIZERS[optimizer](weights + biases, lr=lr, weight_decay=weight_decay)
    X, y = torch.tensor(X), torch.tensor(y)
    for rows in batches:
        a = X[rows]
        for matrix, bias, name in zip(weights, biases, start.activations, strict=True):
            z = a @ matrix + bias
            a = FUNCTIONS[name](z)
        penalty = l1 * sum(parameter.abs().sum() for parameter in weights + biases)
        stepper.zero_grad()
        (_loss(loss, start.activations[-1], z, a, y[rows]) + penalty).backward()
        stepper.step()
    return np.concatenate([part.detach().numpy().ravel() for part in weights + biases])


def _loss(name, last, z, a, y):
    wide = a.shape[1] > 1
    target = (functional.one_hot(y, a.shape[1]) if wide else y[:, None]).double()
    if name != "cross-entropy":
        error = functional.mse_loss(
            a, 2 * target - 1 if last == "tanh" else target, reduction="sum"
        )
        return error / len(a) / (2 if name == "half-squared" else 1)
    if last in ("softmax", "linear"):
        return functional.cross_entropy(z, y)
    share = (a + 1) / 2 if last == "tanh" else a
    return functional.binary_cross_entropy(share, target, reduction="sum") / len(a)
