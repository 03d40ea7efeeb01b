"""Small models of the kinds that people write, and the data to train them on."""

import numpy as np
import torch
from sklearn.datasets import make_blobs, make_moons
from torch import nn
from torch.nn import functional as F

from mlpviz.data.dataset import Dataset

torch.set_num_threads(1)


def moons():
    X, y = make_moons(120, noise=0.15, random_state=0)
    return Dataset(X[:100], y[:100], test=(X[100:], y[100:]))


def blobs(features=2):
    X, y = make_blobs(90, n_features=features, centers=3, center_box=(-3, 3), random_state=1)
    return Dataset(X, y)


def tensor(X):
    return torch.tensor(X, dtype=torch.float32)


class Written(nn.Module):
    """A hand-written forward pass over a fixed stock of parts, declared out of order."""

    def __init__(self, forward, outputs=1):
        super().__init__()
        torch.manual_seed(0)
        self.out, self.mid, self.first = nn.Linear(6, outputs), nn.Linear(6, 6), nn.Linear(2, 6)
        self.skip, self.norm, self.batch = nn.Linear(2, outputs), nn.LayerNorm(6), nn.BatchNorm1d(6)
        self.gate = nn.Parameter(torch.zeros(1))
        self.written = forward

    def forward(self, x):
        return self.written(self, x)


class Switched(nn.Module):
    """Sigmoid or step by an attribute. It runs its first layer twice, and keeps values on self."""

    def __init__(self, hidden=5):
        super().__init__()
        torch.manual_seed(0)
        self.first, self.second = nn.Linear(2, hidden), nn.Linear(hidden, 1)
        self.activation = "sigmoid"

    def forward(self, x):
        act = torch.sigmoid if self.activation == "sigmoid" else lambda z: (z >= 0).float()
        self.sums = self.first(x)
        self.values = act(self.first(x))
        return act(self.second(self.values))


def sequential(*parts):
    """Numbers stand for the widths of dense layers over two inputs."""
    torch.manual_seed(0)
    layers, width = [], 2
    for part in parts:
        layers.append(nn.Linear(width, part) if isinstance(part, int) else part)
        width = part if isinstance(part, int) else width
    return nn.Sequential(*layers)


def shares(outputs, kind="logits"):
    """(rows, classes) probabilities, by PyTorch's own arithmetic."""
    outputs = outputs.reshape(len(outputs), -1)
    if kind == "logits":
        outputs = outputs.sigmoid() if outputs.shape[1] == 1 else outputs.softmax(1)
    elif kind == "log":
        outputs = outputs.exp()
    return torch.cat([1 - outputs, outputs], 1) if outputs.shape[1] == 1 else outputs


def predictions(model, X, kind="logits"):
    training = model.training
    model.eval()
    with torch.no_grad():
        result = shares(model(torch.tensor(X).to(next(model.parameters()).dtype)).double(), kind)
    model.train(training)
    return result.numpy()


def stepper(model, data, kind="logits", lr=0.03):
    """A function that takes one full-batch step."""
    optimizer = torch.optim.Adam(model.parameters(), lr=lr)
    X, y = tensor(data.X).to(next(model.parameters()).dtype), torch.tensor(data.y)

    def step():
        optimizer.zero_grad()
        F.nll_loss(shares(model(X), kind).clamp_min(1e-7).log(), y).backward()
        optimizer.step()

    return step


def assert_close(found, wanted, within=1e-5):
    np.testing.assert_allclose(found, wanted, rtol=0, atol=within)
