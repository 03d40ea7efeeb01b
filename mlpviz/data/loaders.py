"""The rows of a PyTorch DataLoader, or of a PyTorch dataset."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.data.columns import to_numpy

_BATCH_ROWS = 1024


def is_loader(source: object) -> bool:
    module = sys.modules.get("torch.utils.data")
    return module is not None and isinstance(source, module.DataLoader | module.Dataset)


def loader_rows(source: Any) -> tuple[Array, Array]:
    """X and y, with every row once. It draws no random number that training would have had."""
    import torch

    inputs, labels, rows = [], [], 0
    with torch.random.fork_rng(devices=[]):
        for batch in _batches(source):
            parts = list(batch.values()) if isinstance(batch, Mapping) else batch
            if not isinstance(parts, list | tuple) or len(parts) != 2:
                raise MlpvizError(
                    "The loader must give pairs of inputs and labels. Otherwise, gather the rows "
                    "yourself and write Dataset(X, y)."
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
    """In the dataset's own order, without the loader's shuffling, workers or dropped last batch."""
    from torch.utils.data import DataLoader, IterableDataset

    loader = source if isinstance(source, DataLoader) else DataLoader(source)
    if loader.batch_sampler is None:  # The dataset makes its own batches.
        return iter(DataLoader(loader.dataset, None))
    chosen = getattr(getattr(loader.batch_sampler, "sampler", None), "indices", None)
    order = None if isinstance(loader.dataset, IterableDataset) else chosen
    return iter(
        DataLoader(loader.dataset, _BATCH_ROWS, sampler=order, collate_fn=loader.collate_fn)
    )
