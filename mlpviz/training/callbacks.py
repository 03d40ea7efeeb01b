"""What watches a training."""

import math
from collections.abc import Callable
from typing import Any

from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import TrainingSettings
from mlpviz.network.network import Network
from mlpviz.run.metrics import measure
from mlpviz.run.reel import Reel, Take

WHOLE_EPOCHS_FROM = 20


class Callback:
    """Called at epoch 0, then every `every` epochs, and at the end. Return True to stop the run.

    Subclass it, or wrap a function: `Callback(function, every=10)`.
    """

    every: float = 1

    def __init__(
        self, function: Callable[[float, Network], Any] | None = None, every: float | None = None
    ) -> None:
        self._function = function
        self.every = TrainingSettings(every=every).every or self.every

    def __call__(self, epoch: float, network: Network) -> Any:
        if self._function is None:
            raise MlpvizError("Give Callback a function, or subclass it and define __call__.")
        return self._function(epoch, network)

    def due_after(self, epoch: float) -> float:
        """The next epoch at which to be called. Override it for an uneven schedule."""
        return (math.floor(epoch / self.every + 1e-9) + 1) * self.every


class Snapshots(Callback):
    """Fills a reel. It looks inside the first epochs, where most of the learning can be over."""

    def __init__(self, reel: Reel) -> None:
        self.reel = reel

    def __call__(self, epoch: float, network: Network) -> None:
        self.reel.add(Take(epoch, network))

    def due_after(self, epoch: float) -> float:
        due = self.reel.due_after(epoch)
        if self.reel.every is None and due > WHOLE_EPOCHS_FROM:
            return max(math.floor(due), math.floor(epoch) + 1)
        return due


class Meter(Callback):
    """Reads the metrics at whole epochs about 2% apart, for curves finer than the snapshots."""

    def __init__(self, reel: Reel, loss: str) -> None:
        self.reel, self.loss = reel, loss

    def __call__(self, epoch: float, network: Network) -> None:
        self.reel.readings[epoch] = measure(network.outputs, self.reel.data, self.loss)

    def due_after(self, epoch: float) -> float:
        return epoch + 1 + epoch // 50
