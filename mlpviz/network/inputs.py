"""What happens to a point before the first layer: derived inputs or categories, then scaling."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.data.coding import Coding
from mlpviz.data.columns import deviations

_CATEGORY_SCALE = 0.5  # The deviation of an even split.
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
    """The map x -> (terms(x) - center) / scale. With no terms, features are taken as they are.

    With a `coding`, categories become inputs of 0 or 1 first.
    """

    center: Array
    scale: Array
    terms: tuple[str, ...] = ()
    coding: Coding | None = None

    def __post_init__(self) -> None:
        for term in self.terms:
            if term not in TERMS:
                raise unknown("input", term, TERMS)
        if self.terms and self.has_categories:
            raise MlpvizError(
                f"{option('inputs')} needs features that are numbers, not categories."
            )
        if self.coding and not self.terms and len(self.coding.inputs) != len(self.center):
            raise MlpvizError("The features do not match the inputs of the first layer.")
        if not (np.isfinite([self.center, self.scale]).all() and self.scale.all()):
            raise MlpvizError("The input scaling holds a zero scale or a value that is not finite.")

    @classmethod
    def identity(
        cls, features: int, terms: Sequence[str] = (), coding: Coding | None = None
    ) -> "InputMap":
        width = len(terms) or (len(coding.inputs) if coding else features)
        return cls(np.zeros(width), np.ones(width), tuple(terms), coding)

    def standardised(self, X: Array, together: bool = False) -> "InputMap":
        """Mean 0 and deviation 1 on `X`. Pixels are scaled `together`, to keep their contrast."""
        values = self.derive(X)
        scale = deviations(values, together)
        if self.coding and not self.terms:
            # Standardised, a rare category would be a huge input, and easy to memorise.
            scale[[bool(category) for _, category in self.coding.inputs]] = _CATEGORY_SCALE
        return replace(self, center=values.mean(axis=0), scale=scale)

    @property
    def features(self) -> int:
        """How many numbers a point has before the map."""
        if self.terms:
            return 2
        return len(self.coding.names) if self.coding else len(self.center)

    @property
    def has_categories(self) -> bool:
        return self.coding is not None and any(self.coding.categories)

    @property
    def is_affine(self) -> bool:
        return set(self.terms) <= {"x1", "x2"}

    def derive(self, X: Array) -> Array:
        if not self.terms:
            return self.coding.expanded(X) if self.coding and self.has_categories else X
        if X.shape[1] != 2:
            raise MlpvizError(
                f"{option('inputs')} needs exactly two features, and the data has "
                f"{X.shape[1]}. Choose two with {option('features')}."
            )
        return np.column_stack([TERMS[term](X[:, 0], X[:, 1]) for term in self.terms])

    def __call__(self, X: Array) -> Array:
        scaled: Array = self.derive(X) - self.center
        scaled /= self.scale
        return scaled
