"""What the recorder needs from a model, whatever its framework."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from mlpviz.base.arrays import Array
from mlpviz.recording.chain import Chain


class Hidden(NamedTuple):
    sums: Array  # (rows, units), as they enter the activation
    activation: str = "linear"


class Observation(NamedTuple):
    """One forward pass."""

    outputs: Array  # As the model gave them.
    ending: str | None = None  # The last activation ("linear" for none), where it could be seen.
    chain: Chain | None = None
    hidden: Sequence[Hidden] = ()
    rounding: float = 2.0**-52  # The relative precision that the model works in.
    assumed: bool = False  # Whether `ending` and `chain` follow an earlier pass, not this one.


# Takes rows, and the part that is wanted beside the outputs: "chain", "hidden" or "". Asked for
# a "likely chain", an adapter may assume that the model is built as it was the last time.
Observer = Callable[[Array, str], Observation]


class Model(Protocol):
    """An adapter round a user's model. None of its methods leaves a trace on that model."""

    framework: str

    def remember(self) -> Any:
        """The present state. This runs at every step of a loop, so it only copies."""

    def lend(self, state: Any = None) -> AbstractContextManager[Observer | None]:
        """The model set for prediction, as it is or as remembered; None if that state is lost."""

    def has_finite_weights(self) -> bool:
        """Asked while the model is lent."""

    def classes(self) -> list[Any] | None:
        """The label of each output column, if the model knows labels."""
