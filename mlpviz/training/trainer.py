"""The training loop. It knows nothing about its observers: it calls callbacks."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mlpviz.base.errors import MlpvizError
from mlpviz.base.progress import progress
from mlpviz.base.settings import TrainingSettings
from mlpviz.data.dataset import Dataset
from mlpviz.training.callbacks import Watcher, as_callbacks
from mlpviz.training.plan import check_trainable, make_plan


class Trainer:
    """Seeded gradient descent that records nothing by itself. It takes the settings of `train`."""

    def __init__(self, data: Dataset, **settings: Any) -> None:
        if not isinstance(data, Dataset):
            raise MlpvizError(
                f"Training takes a Dataset, as in Dataset(X, y); got {type(data).__name__}."
            )
        self.data = data
        self.asked = TrainingSettings.of(settings)
        self.plan = make_plan(data, self.asked)
        self.epoch: float = 0

    def fit(self, callbacks: Sequence[Watcher], quiet: bool = False) -> str:
        """Train, and say why it ended early: "solved", "stopped" or "diverged"; else ""."""
        from mlpviz.training.compiling import announcing_compilation
        from mlpviz.training.descent import Descent

        check_trainable(self.plan.start)
        watchers = as_callbacks(callbacks, self.asked.every)
        descent = Descent(self.data, self.plan)
        last = self.plan.epochs * descent.steps_per_epoch
        due = [0] * len(watchers)  # The step at which each callback wants its next call.
        bar = progress("Training", self.plan.epochs, "epochs", quiet)
        with announcing_compilation(), descent.threads(), bar as show:
            while True:
                self.epoch = descent.epoch
                if descent.diverged:
                    return "diverged"
                ending = descent.step == last or descent.solved
                called = [i for i, step in enumerate(due) if ending or step <= descent.step]
                network = descent.network() if called else self.plan.start
                answers = [watchers[i](self.epoch, network) for i in called]
                if ending:
                    return "solved" if descent.solved else ""
                # Only True stops it: a logger may well hand back a count or a loss.
                if any(answer is True or answer is np.True_ for answer in answers):
                    for i in sorted(set(range(len(watchers))) - set(called)):
                        watchers[i](self.epoch, network)
                    return "stopped"
                for i in called:
                    wanted = watchers[i].due_after(self.epoch) * descent.steps_per_epoch
                    due[i] = max(math.ceil(min(wanted, last) - 1e-6), descent.step + 1)
                descent.advance(min(due, default=last))
                show(descent.epoch)
