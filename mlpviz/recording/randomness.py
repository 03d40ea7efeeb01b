"""Keep a look at a model from drawing on the random numbers of its training."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


@contextmanager
def random_states_kept() -> Iterator[None]:
    """Put the global generators of Python, NumPy and (if it is loaded) PyTorch back afterwards."""
    sources = [(random.getstate, random.setstate), (np.random.get_state, np.random.set_state)]  # type: ignore[var-annotated]
    if torch := sys.modules.get("torch"):
        sources.append((torch.get_rng_state, torch.set_rng_state))
        if torch.cuda.is_initialized():
            sources.append((torch.cuda.get_rng_state_all, torch.cuda.set_rng_state_all))
    states = [(put, get()) for get, put in sources]
    try:
        yield
    finally:
        for put, state in states:
            put(state)
