"""What watches a training."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import TrainingSettings
from mlpviz.network.network import Network
from mlpviz.run.metrics import measure_snapshot
from mlpviz.run.pacing import next_multiple
from mlpviz.run.reel import Reel, Take

WHOLE_EPOCHS_FROM = 20

Watcher = Callable[[float, Network], Any]


class Callback:
    """Called at epoch 0, then every `every` epochs, and at the end. Return True to stop the run.

    Subclass it, or wrap a function: `Callback(function, every=10)`.
    """

    every: float = 1

    def __init__(self, function: Watcher | None = None, every: float | None = None) -> None:
        self._function = function
        self.every = TrainingSettings(every=every).every or self.every

    def __call__(self, epoch: float, network: Network) -> Any:
        if self._function is None:
            raise MlpvizError("Give Callback a function, or subclass it and define __call__.")
        return self._function(epoch, network)

    def due_after(self, epoch: float) -> float:
        """The next epoch at which to be called. Override it for an uneven schedule."""
        return next_multiple(epoch, self.every)


def as_callbacks(given: Iterable[Watcher], every: float | None) -> list[Callback]:
    """Wrap what is not a Callback. A recorder has its own `every`; a function takes this one."""
    watchers = list(given) if isinstance(given, Iterable) else [None]
    if not all(map(callable, watchers)):
        raise MlpvizError(
            f"callbacks takes a list of Callbacks or functions of (epoch, network); got {given!r}."
        )
    return [
        watcher
        if isinstance(watcher, Callback)
        else Callback(watcher, getattr(watcher, "every", every))
        for watcher in watchers
    ]


class Snapshots(Callback):
    """Fills a reel. It looks inside the first epochs, where most of the learning can be over."""

    def __init__(self, reel: Reel, epochs: int) -> None:
        self.reel, self.epochs = reel, epochs

    def __call__(self, epoch: float, network: Network) -> None:
        self.reel.add(Take(epoch, network))

    def due_after(self, epoch: float) -> float:
        due = self.reel.due_after(epoch)
        # Later captions read better in whole epochs, if enough are left to make up the frames.
        enough = len(self.reel.takes) + self.epochs - epoch >= self.reel.frames
        if self.reel.every is None and due > WHOLE_EPOCHS_FROM and enough:
            whole = max(math.floor(due), math.floor(epoch) + 1)
            return min([whole, *(later for later in self.reel.required if later > epoch)])
        return due


class Sparse(Callback):
    """Called at whole epochs about 2% apart."""

    def due_after(self, epoch: float) -> float:
        return epoch + 1 + epoch // 50


class Meter(Sparse):
    """Reads the metrics, for curves finer than the snapshots."""

    def __init__(self, reel: Reel, loss: str) -> None:
        self.reel, self.loss = reel, loss

    def __call__(self, epoch: float, network: Network) -> None:
        self.reel.readings[epoch] = measure_snapshot(network, self.reel.data, self.loss)
