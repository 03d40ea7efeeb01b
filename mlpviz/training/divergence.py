"""Notice a training that diverged while its weights stayed finite."""

from collections.abc import Callable

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.network.losses import loss_named
from mlpviz.network.network import Network, decide
from mlpviz.training.callbacks import SparseCallback
from mlpviz.training.trainer import Trainer

_EXAMINED_ROWS = 1_000
# A loss is judged as a multiple of the loss at the start, or of guessing if that is higher.
_WORSE = 1.5
_EXPLODED = 5.0


def find_divergence(trainer: Trainer, final: Network) -> tuple[float, str] | None:
    """The epoch at which the run was ruined, and how. None for a run that is merely poor."""
    for how, shows in _Symptoms(trainer).tests().items():
        if shows(final):
            return _onset(trainer, shows), how
    return None


def _onset(trainer: Trainer, shows: Callable[[Network], bool]) -> float:
    """Snapshots can lie far apart, so the seeded training is replayed until the symptom shows."""
    trainer.fit([SparseCallback(lambda epoch, network: shows(network))], quiet=True)
    return trainer.epoch


class _Symptoms:
    """Tests that compare a network with the start of its training, on a sample of the rows."""

    def __init__(self, trainer: Trainer) -> None:
        plan, asked = trainer.plan, trainer.asked
        self.has_default_steps = not asked.lr and asked.scale
        self.sample = trainer.data.sample(_EXAMINED_ROWS)
        self.start, self.loss = plan.in_target_units(plan.start), plan.loss

    def tests(self) -> dict[str, Callable[[Network], bool]]:
        return {
            "its ReLU neurons died, and every point gets one answer": self._died,
            "the loss jumped, and every point gets one answer": self._stuck_on_one_answer,
            "the loss jumped and stayed high": self._exploded,
        }

    def _died(self, network: Network) -> bool:
        # At our own rate and scale, dead ReLUs mean an unlucky start. The verdict says so.
        if self.has_default_steps:
            return False
        return self._went_blank(network) and (
            self._dead_share(network) >= max(0.5, self._dead_share(self.start) + 0.25)
            or (self._silent_share(network) >= 0.8 and self._loss_ratio(network, None) > 1.01)
        )

    def _stuck_on_one_answer(self, network: Network) -> bool:
        # Cross-entropy is large for confident wrong answers, whichever loss was trained on.
        return self._went_blank(network) and self._loss_ratio(network, None) > _WORSE

    def _exploded(self, network: Network) -> bool:
        # The squared error of probabilities is bounded, so it cannot rise fivefold.
        bounded = self.loss in self.sample.task.bounded_losses
        return self._loss_ratio(network, self.loss) > (_WORSE if bounded else _EXPLODED)

    def _loss_ratio(self, network: Network, loss: str | None) -> float:
        task = self.sample.task
        guess = np.full((len(self.sample), task.outputs), task.guess(self.sample.y))
        outputs = network.outputs(self.sample.X), self.start.outputs(self.sample.X), guess
        now, *usual = (loss_named(loss, task).value(own, self.sample.y) for own in outputs)
        return now / (max(usual) or 1.0)

    def _went_blank(self, network: Network) -> bool:
        return self._is_blank(network) and not self._is_blank(self.start)

    def _is_blank(self, network: Network) -> bool:
        """Whether nearly every row gets the very same output, or one class with full confidence."""
        outputs = network.outputs(self.sample.X)
        unit = network.task.output_unit(self.sample.y.std())
        same = (np.abs(outputs - np.median(outputs, axis=0)) <= 1e-9 * unit).all(axis=1)
        one_answer = np.ptp(decide(outputs, network.task), axis=0).max() == 0
        return bool(same.mean() >= 0.9 or (one_answer and same.mean() >= 0.2))

    def _dead_share(self, network: Network) -> float:
        """In the worst layer, the share of rectifying neurons that fire for hardly any row."""
        rare = [firing.mean(axis=0) < 0.1 for firing in self._firing(network)]
        return float(max(map(np.mean, rare), default=0))

    def _silent_share(self, network: Network) -> float:
        """In the worst layer, the share of rows for which no rectifying neuron fires."""
        silent = [~firing.any(axis=1) for firing in self._firing(network)]
        return float(max(map(np.mean, silent), default=0))

    def _firing(self, network: Network) -> list[Array]:
        layers = zip(network.forward(self.sample.X).sums[:-1], network.activations, strict=False)
        return [z > 0 for z, name in layers if name in ("relu", "gelu", "silu")]
