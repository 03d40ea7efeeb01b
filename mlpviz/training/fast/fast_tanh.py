"""tanh and sigmoid for a batch of rows, each in one compiled pass.

NumPy takes five passes, and without AVX-512 it finds each exponential by itself. The sigmoid is
tanh at half the size: 1/2 + tanh(z/2) / 2.
"""

from mlpviz.base.arrays import Array
from mlpviz.training.fast.compiling import compiled

FAST_ACTIVATIONS = ("tanh", "sigmoid")
_SATURATED = 20.0  # From here on, tanh rounds to 1.


@compiled
def rational_tanh(z: float) -> float:
    """To the last digit or two, by arithmetic alone, which lets a loop over it vectorise."""
    x = max(min(z, _SATURATED), -_SATURATED) / 8
    s = x * x
    # Ten levels of Lambert's continued fraction give tanh(x) as p / q.
    p = x * (654729075 + s * (91891800 + s * (2837835 + s * (25740 + s * 55))))
    q = 654729075 + s * (310134825 + s * (18918900 + s * (315315 + s * (1485 + s))))
    for _ in range(3):  # tanh(2x) = 2 tanh(x) / (1 + tanh(x)²)
        p, q = 2 * p * q, p * p + q * q
    return p / q


@compiled
def activate_in_place(z: Array, biases: Array, is_tanh: bool) -> None:
    """Replace z with f(z + b)."""
    middle, size = (0.0, 1.0) if is_tanh else (0.5, 0.5)
    for row in range(z.shape[0]):
        for unit in range(z.shape[1]):
            z[row, unit] = middle + size * rational_tanh(size * (z[row, unit] + biases[unit]))


@compiled
def scale_by_slope(delta: Array, a: Array, is_tanh: bool) -> None:
    lowest = -1.0 if is_tanh else 0.0
    for row in range(a.shape[0]):
        for unit in range(a.shape[1]):
            delta[row, unit] *= (1 - a[row, unit]) * (a[row, unit] - lowest)
