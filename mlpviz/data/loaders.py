"""The rows of a PyTorch DataLoader, or of a PyTorch dataset."""

import copy
import sys
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.base.random_states import random_states_kept
from mlpviz.data.columns import to_numpy

_BATCH_ROWS = 1024
_WAY_OUT = "gather the rows yourself and write Dataset(X, y)"


def is_loader(source: object) -> bool:
    module = sys.modules.get("torch.utils.data")
    return module is not None and isinstance(source, module.DataLoader | module.Dataset)


def loader_rows(source: Any) -> tuple[Array, Array]:
    """X and y, with every row once. It draws no random number that training would have had."""
    inputs, labels, rows = [], [], 0
    with random_states_kept():
        for batch in _batches(source):
            parts = list(batch.values()) if isinstance(batch, Mapping) else batch
            if not isinstance(parts, list | tuple) or len(parts) != 2:
                raise MlpvizError(
                    f"The loader must give pairs of inputs and labels. Otherwise, {_WAY_OUT}."
                )
            inputs.append(to_numpy(parts[0]))
            labels.append(to_numpy(parts[1]))
            rows += len(inputs[-1])
            limits.ROWS.check(rows)
            limits.CELLS.check(rows * inputs[-1][0].size)
    if not rows:
        raise MlpvizError("The loader has no rows.")
    return np.concatenate(inputs), np.concatenate(labels)


def _batches(source: Any) -> Iterator[Any]:
    """The sampler's rows, without the loader's shuffling, workers or dropped last batch."""
    from torch.utils.data import DataLoader, IterableDataset

    loader = source if isinstance(source, DataLoader) else DataLoader(source)
    # Without a batch sampler, the dataset makes its own batches.
    is_batched = loader.batch_sampler is not None
    keys = None
    if not isinstance(loader.dataset, IterableDataset):
        keys = _keys(loader.batch_sampler if is_batched else loader.sampler, loader, is_batched)
    size = _BATCH_ROWS if is_batched else None
    return iter(DataLoader(loader.dataset, size, sampler=keys, collate_fn=loader.collate_fn))


def _keys(sampler: Any, loader: Any, gives_batches: bool) -> list[Any]:
    """Each key that the sampler may give, once. One pass of PyTorch's own may miss some."""
    from torch.utils import data

    if gives_batches and type(sampler) is data.BatchSampler:
        return _keys(sampler.sampler, loader, False)
    if type(sampler) in (data.SequentialSampler, data.RandomSampler):
        return list(range(len(sampler.data_source)))
    if type(sampler) is data.DistributedSampler:
        return list(range(len(loader.dataset)))
    if type(sampler) is data.WeightedRandomSampler:
        return list(np.flatnonzero(to_numpy(sampler.weights)).tolist())
    if type(sampler) is data.SubsetRandomSampler:
        return list(dict.fromkeys(map(_plain, sampler.indices)))
    try:
        # A pass over a copy leaves the sampler's own generator where it was.
        drawn = copy.deepcopy(sampler, {id(loader.dataset): loader.dataset})
    except TypeError:
        raise MlpvizError(
            f"The loader's sampler cannot be copied, and reading it would use it up. Give the "
            f"loader a list of rows as its sampler, or {_WAY_OUT}."
        ) from None
    drawn = chain.from_iterable(drawn) if gives_batches else drawn
    keys = list(map(_plain, islice(drawn, limits.ROWS.most + 1)))  # It may never end.
    return keys if keys and isinstance(keys[0], list) else sorted(set(keys))


def _plain(key: Any) -> Any:
    return key.tolist() if hasattr(key, "tolist") else key
