"""`mv.train`."""

from collections.abc import Iterable
from typing import Unpack

from mlpviz.base.progress import log
from mlpviz.base.settings import TrainingSettings
from mlpviz.base.signatures import with_settings
from mlpviz.data.dataset import Dataset
from mlpviz.keywords import TrainingKeywords
from mlpviz.planning.planner import Kind, Planner
from mlpviz.planning.request import Request
from mlpviz.run.buffer import SnapshotBuffer
from mlpviz.run.live import LiveView
from mlpviz.run.run import Run
from mlpviz.training.callbacks import Callback, CallbackFunction, as_callbacks
from mlpviz.training.trainer import Trainer


@with_settings(TrainingKeywords)
def train(
    data: Dataset,
    *,
    callbacks: Iterable[CallbackFunction] = (),
    at_epoch: float | Iterable[float] | None = None,
    live: bool = False,
    quiet: bool = False,
    **settings: Unpack[TrainingKeywords],
) -> Run:
    """Train a multilayer perceptron, taking snapshots. Settings left out are chosen for the data.

    A callback is a `Callback`, a `Recorder`, or a function of (epoch, network), which is called
    as often as `every` says and may return True to stop. `at_epoch` lists epochs that must have a
    snapshot. `live` shows progress in a notebook. Ctrl-C returns what was recorded, with
    `run.stopped == "interrupted"`.
    """
    listeners = as_callbacks(callbacks, TrainingSettings.of(settings).every)
    request = Request.of_call(data, {**settings, "at_epoch": at_epoch})

    def watcher(trainer: Trainer, buffer: SnapshotBuffer) -> list[Callback]:
        if not live:
            return listeners
        view = LiveView(buffer.to_run)
        return [*listeners, Callback(lambda *_: view.tick(), max(trainer.plan.epochs // 500, 1))]

    outcome = Planner(quiet or live, watcher).plan(request, False, Kind.RUN).carry_out()
    if outcome.interruption:
        log.warning(outcome.interruption)
    assert isinstance(outcome.result, Run)
    return outcome.result
