"""`mv.step`."""

from typing import Any, Unpack

from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import PictureSettings, StepSettings, parsed
from mlpviz.base.signatures import with_settings
from mlpviz.data.dataset import Dataset
from mlpviz.keywords import LossName, StepKeywords
from mlpviz.network.network import Network
from mlpviz.recording.trained import ModelOptions, TrainedModel
from mlpviz.run.run import Run
from mlpviz.run.worked_step import WorkedStep
from mlpviz.scene.scene import Scene, scene_of


@with_settings(StepKeywords, ModelOptions)
def step(
    subject: Any,
    data: Dataset | None = None,
    *,
    lr: float | None = None,
    loss: LossName | None = None,
    at_epoch: float | None = None,
    **settings: Unpack[StepKeywords],
) -> Scene:
    """Film one step of backpropagation on one row: forward, loss, backward and update.

    `subject` is a Run, or a Network or any dense model with `data`. Without `lr`, the rate is one
    that makes the move show. The loss is the run's own, or else the usual one for the task.
    """
    if isinstance(subject, Run) == isinstance(data, Dataset):
        raise MlpvizError("step takes a Run alone, or a network or model with a Dataset(X, y).")
    given = dict(settings)
    if isinstance(subject, Run):
        run = subject
    elif isinstance(subject, Network) and data is not None:
        run = Run(data.as_read_by(subject.input_map.coding), [0], [subject])
    else:
        assert data is not None
        with TrainedModel(subject, data, ModelOptions.taken_from(given)).at_hand() as live:
            run = Run(live.data, [0], live.require_weights("A step"), None, live.settings)
    if loss is not None:
        changed = run.settings | {"loss": parsed("loss", loss)}
        about = run.stopped, run.estimate, run.mismatch
        run = Run(run.data, run.epochs, run.snapshots, run.metrics, changed, *about)
    chosen = StepSettings.among(given)
    picture = PictureSettings.of({k: v for k, v in given.items() if k not in chosen.names()})
    return scene_of(
        WorkedStep(run, chosen, parsed("lr", lr), parsed("at_epoch", at_epoch)), picture
    )
