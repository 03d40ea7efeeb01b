"""What happens to a point before the first layer: derived features, then scaling."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.data.columns import deviations

# A fixed list: a term is looked up, never evaluated as code.
TERMS: dict[str, Callable[[Array, Array], Array]] = {
    "x1": lambda x1, x2: x1,
    "x2": lambda x1, x2: x2,
    "x1^2": lambda x1, x2: x1 * x1,
    "x2^2": lambda x1, x2: x2 * x2,
    "x1*x2": lambda x1, x2: x1 * x2,
    "sin(x1)": lambda x1, x2: np.sin(x1),
    "sin(x2)": lambda x1, x2: np.sin(x2),
    "radius": lambda x1, x2: np.hypot(x1, x2),
    "angle": lambda x1, x2: np.arctan2(x2, x1),
}


@dataclass(frozen=True, eq=False)
class InputMap:
    """The map x -> (terms(x) - center) / scale. With no terms, features are taken as they are."""

    center: Array
    scale: Array
    terms: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for term in self.terms:
            if term not in TERMS:
                raise unknown("input", term, TERMS)
        if not (np.isfinite([self.center, self.scale]).all() and self.scale.all()):
            raise MlpvizError("The input scaling holds a zero scale or a value that is not finite.")

    @classmethod
    def identity(cls, features: int, terms: Sequence[str] = ()) -> "InputMap":
        width = len(terms) or features
        return cls(np.zeros(width), np.ones(width), tuple(terms))

    @classmethod
    def standardising(
        cls, X: Array, terms: Sequence[str] = (), together: bool = False
    ) -> "InputMap":
        """Mean 0 and deviation 1 on `X`. Pixels are scaled `together`, to keep their contrast."""
        values = cls.identity(X.shape[1], terms).derive(X)
        return cls(values.mean(axis=0), deviations(values, together), tuple(terms))

    @property
    def features(self) -> int:
        """How many numbers a point has before the map."""
        return 2 if self.terms else len(self.center)

    @property
    def is_affine(self) -> bool:
        return set(self.terms) <= {"x1", "x2"}

    def derive(self, X: Array) -> Array:
        if not self.terms:
            return X
        if X.shape[1] != 2:
            raise MlpvizError(
                f"{option('inputs')} derives its terms from two features, and the data has "
                f"{X.shape[1]}. Choose two with {option('features')}."
            )
        return np.column_stack([TERMS[term](X[:, 0], X[:, 1]) for term in self.terms])

    def __call__(self, X: Array) -> Array:
        scaled: Array = self.derive(X) - self.center
        scaled /= self.scale
        return scaled
