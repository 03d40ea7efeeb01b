"""Name an activation by its values, however it was written."""

from functools import lru_cache

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.network.activations import activation

# Exact in float32, and long enough to show a clamp far from zero.
_HALF = np.array([2**-10, 0.25, 0.75, 1.5, 2.5, 4, 8, 32, 4096])
RAMP = np.concatenate([-_HALF[::-1], _HALF]).reshape(-1, 1)

_NAMES = ("linear", "relu", "leaky_relu", "tanh", "sigmoid", "step", "gelu", "silu", "sine")


def identify_activation(z: Array, a: Array) -> str | None:
    """The activation that turns the sums z into the values a, if a Network knows it.

    `log_sigmoid` is named too, since a model may end in it.
    """

    def fits(name: str, values: Array) -> bool:
        return np.allclose(values, activation(name).value(z), rtol=1e-6, atol=1e-6)

    if z.shape != a.shape or not np.isfinite(z).all():
        return None
    lowest = z.argmin()
    leak = np.nan_to_num(a.flat[lowest] / z.flat[lowest]) if z.flat[lowest] < 0 else 0.0
    for name in (*_NAMES, f"leaky_relu:{leak:.7g}"):
        if fits(name, a):
            return activation(name).name
    return "log_sigmoid" if (a <= 1e-6).all() and fits("sigmoid", np.exp(a)) else None


def identify_on_ramp(values: Array) -> str | None:
    """The activation that gives these values for RAMP."""
    return _named(values.astype(np.float64).tobytes()) if values.shape == RAMP.shape else None


@lru_cache(maxsize=256)
def _named(values: bytes) -> str | None:
    return identify_activation(RAMP, np.frombuffer(values).reshape(RAMP.shape))
