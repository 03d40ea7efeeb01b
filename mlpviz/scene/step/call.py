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

    Parameters
    ----------
    subject : Run, Network, or a trained model of dense layers
        The network that takes the step.
    data : Dataset, optional
        The rows for a Network or a trained model. A Run has its own.
    lr : float, optional
        The learning rate of the step. The default is one that makes the change easy to see.
    loss : {"cross-entropy", "squared", "half-squared"}, optional
        The loss. The default is the run's own, or else the usual one for the task.
    at_epoch : float, optional
        For a Run, start from the snapshot nearest to this epoch. By default mlpviz chooses one.
    **settings

    Returns
    -------
    Scene
        The step, to save as a film or as slides.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[2], epochs=5)
    >>> scene = mv.step(run, row=0, lr=0.5)
    >>> scene.save("step.mp4")  # doctest: +SKIP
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
