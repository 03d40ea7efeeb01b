"""A DataLoader gives the rows that its sampler gives, and reading it changes nothing."""

import random

import jax.numpy as jnp
import numpy as np
import pytest
import torch
from torch.utils.data import BatchSampler, DataLoader, TensorDataset, WeightedRandomSampler

import mlpviz as mv

ROWS = TensorDataset(torch.arange(200.0)[:, None], torch.arange(200) % 2)


class Shuffled:
    def __init__(self, rows):
        self.rows, self.rng = rows, np.random.default_rng(0)

    def __iter__(self):
        return iter(self.rng.permutation(self.rows))


@pytest.mark.parametrize(
    "settings",
    [
        {"sampler": range(150, 200)},
        {"sampler": torch.arange(150, 200), "batch_size": 16, "drop_last": True},
        {"sampler": Shuffled(range(150, 200))},
        {"sampler": WeightedRandomSampler([0] * 150 + [1] * 50, 20)},
        {"batch_sampler": [range(170, 200), range(150, 180)]},
        {"sampler": BatchSampler(range(150, 200), 16, False), "batch_size": None},
    ],
)
def test_only_the_rows_of_the_sampler_are_read(settings):
    assert mv.Dataset(DataLoader(ROWS, **settings)).X[:, 0].tolist() == list(range(150, 200))


def test_a_sampler_that_can_be_read_only_once_is_left_whole():
    loader = DataLoader(ROWS, sampler=(row for row in range(50)))
    with pytest.raises(mv.MlpvizError, match="list of rows"):
        mv.Dataset(loader)
    assert sum(1 for _ in loader) == 50


def test_reading_moves_no_random_state():
    class Noisy(TensorDataset):
        def __getitem__(self, row):
            noise = np.random.rand() + random.random() + torch.rand(1)  # noqa: NPY002
            return ROWS[row][0] + noise, ROWS[row][1]

    def epoch(is_read_first):
        for seed in (np.random.seed, random.seed, torch.manual_seed):
            seed(0)
        loader = DataLoader(Noisy(*ROWS.tensors), 50, sampler=Shuffled(range(50)))
        if is_read_first:
            mv.Dataset(loader)
        return [X.tolist() for X, _ in loader]

    assert epoch(True) == epoch(False)


def test_bfloat16_keeps_its_values():
    X, y = [[0.5], [1.25], [2.0**100], [-3.0]], [0, 1, 1, 0]
    for convert, dtype in ((torch.tensor, torch.bfloat16), (jnp.array, jnp.bfloat16)):
        data = mv.Dataset(convert(X, dtype=dtype), convert(y, dtype=dtype))
        assert (data.X.tolist(), data.labels.tolist(), data.classes) == (X, y, [0, 1])
