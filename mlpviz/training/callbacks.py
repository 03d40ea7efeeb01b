"""Callbacks: the functions that a trainer calls as it goes."""

from collections.abc import Callable, Iterable
from typing import Any

from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import parsed
from mlpviz.network.network import Network
from mlpviz.run.buffer import SnapshotBuffer, TimedSnapshot
from mlpviz.run.schedule import next_multiple
from mlpviz.run.snapshot import WeightSnapshot

CallbackFunction = Callable[[float, Network], Any]


class Callback:
    """A function that is called at epoch 0, at regular epochs, and at the end of training.

    Give it a function, or subclass it and define `__call__(self, epoch, network)`.

    Parameters
    ----------
    function : function, optional
        It takes the epoch and the Network, and stops the training by returning True.
    every : float, default 1
        The number of epochs from one call to the next.

    Examples
    --------
    >>> stop = mv.Callback(lambda epoch, network: epoch >= 10, every=5)
    >>> run = mv.train(mv.datasets.load("xor"), epochs=100, callbacks=[stop])
    >>> run.stopped, run.epochs[-1]
    ('stopped', 10)
    """

    every: float = 1

    def __init__(
        self, function: CallbackFunction | None = None, every: float | None = None
    ) -> None:
        self._function = function
        self.every = parsed("every", every) or self.every

    def __call__(self, epoch: float, network: Network) -> Any:
        if self._function is None:
            raise MlpvizError("Give Callback a function, or subclass it and define __call__.")
        return self._function(epoch, network)

    def due_after(self, epoch: float) -> float:
        """Return the next epoch at which to be called. Override this for an uneven schedule.

        Parameters
        ----------
        epoch : float
            The epoch of the call that has just been made.
        """
        return next_multiple(epoch, self.every)


def as_callbacks(given: Iterable[CallbackFunction], every: float | None) -> list[Callback]:
    """Wrap what is not a Callback. A recorder has its own `every`; a function takes this one."""
    listeners = list(given) if isinstance(given, Iterable) else [None]
    if not all(map(callable, listeners)):
        raise MlpvizError(
            f"callbacks takes a list of Callbacks or functions of (epoch, network); got {given!r}."
        )
    return [
        listener
        if isinstance(listener, Callback)
        else Callback(listener, getattr(listener, "every", every))
        for listener in listeners
    ]


class SparseCallback(Callback):
    """A callback that is called at whole epochs about 2% apart."""

    def due_after(self, epoch: float) -> float:
        return epoch + 1 + epoch // 50


class SnapshotCallback(Callback):
    """A callback that fills a buffer, whenever its schedule says."""

    def __init__(self, buffer: SnapshotBuffer) -> None:
        self.buffer = buffer

    def __call__(self, epoch: float, network: Network) -> None:
        self.buffer.add(TimedSnapshot(epoch, WeightSnapshot(network)))

    def due_after(self, epoch: float) -> float:
        return self.buffer.next_due


class MetricsCallback(SparseCallback):
    """A callback that reads the metrics, for curves finer than the snapshots."""

    def __init__(self, buffer: SnapshotBuffer, loss: str) -> None:
        self.buffer, self.loss = buffer, loss

    def __call__(self, epoch: float, network: Network) -> None:
        self.buffer.readings[epoch] = WeightSnapshot(network).measure(self.buffer.scored, self.loss)
