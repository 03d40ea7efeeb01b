"""Keep a look at a model from drawing on the random numbers of its training."""

import ctypes
import random
import sys
from functools import lru_cache
from typing import Any

import numpy as np

_TWISTER_BYTES = 625 * 4  # 624 words and a position.


class RandomStatesKept:
    """Puts the global generators of Python, NumPy and (if it is loaded) PyTorch back on exit."""

    def __enter__(self) -> None:
        self._states: list[tuple[Any, Any]] = [(random.setstate, random.getstate())]
        if torch := sys.modules.get("torch"):
            self._states.append((torch.set_rng_state, torch.get_rng_state()))
            if torch.cuda.is_initialized():
                self._states.append((torch.cuda.set_rng_state_all, torch.cuda.get_rng_state_all()))
        # NumPy takes longer to get and set its state than a small model takes to predict. So it is
        # asked only when its generator has moved, or holds a spare number to give without moving.
        self._mark = _numpy_mark()
        self._numpy = _numpy_state_at(self._mark)
        if self._mark is None or self._numpy["has_gauss"]:
            self._mark, self._numpy = None, _numpy_state_at.__wrapped__(None)

    def __exit__(self, *error: object) -> None:
        for put, state in self._states:
            put(state)
        if self._mark is None or _numpy_mark() != self._mark:
            np.random.set_state(self._numpy)  # noqa: NPY002


def _numpy_mark() -> bytes | None:
    generator = np.random.mtrand.get_bit_generator()
    if type(generator) is not np.random.MT19937:
        return None
    return ctypes.string_at(generator.ctypes.state_address, _TWISTER_BYTES)


@lru_cache(maxsize=1)
def _numpy_state_at(mark: bytes | None) -> Any:
    return np.random.get_state(legacy=False)  # noqa: NPY002
