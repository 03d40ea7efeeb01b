"""A view of a run, of weights, or of data. A missing half gets a stand-in that is never drawn."""

import numpy as np

from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import PictureSettings
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network
from mlpviz.panels import View
from mlpviz.run.run import Run

_TYPICAL_ROWS = 200


def view_of(subject: object, data: Dataset | None, picture: PictureSettings) -> View:
    if data is not None and not (isinstance(subject, Network) and isinstance(data, Dataset)):
        raise MlpvizError("data= takes a Dataset, and goes only with a Network: a run has its own.")
    if isinstance(subject, Run):
        return View(subject, picture)
    if isinstance(subject, Network):
        run = Run(data or _typical_inputs(subject), [0], [subject])
        return View(run, picture, has_data=data is not None)
    if isinstance(subject, Dataset):
        return View(Run(subject, [0], [_undecided(subject)]), picture, has_network=False)
    raise MlpvizError(
        f"A Scene shows a Run, a Network, a Dataset or runs by name; got {type(subject).__name__}. "
        "To film your own model, record it with Recorder or record_fit."
    )


def _typical_inputs(network: Network) -> Dataset:
    X = np.random.default_rng(0).normal(size=(_TYPICAL_ROWS, network.features))
    if not network.input_map.terms:
        X = X * network.input_map.scale + network.input_map.center
    y = np.arange(_TYPICAL_ROWS) % (network.class_count or _TYPICAL_ROWS)
    return Dataset(X, y, task="classification" if network.class_count else "regression")


def _undecided(data: Dataset) -> Network:
    outputs = len(data.classes) or 1
    return Network([np.zeros((data.X.shape[1], outputs))], [np.zeros(outputs)], ["linear"])
