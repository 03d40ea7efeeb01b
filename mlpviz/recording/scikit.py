"""Film scikit-learn's own `fit`."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import is_regressor

from mlpviz.base.errors import MlpvizError
from mlpviz.data.dataset import Dataset
from mlpviz.recording.fit_clock import looks_inside
from mlpviz.recording.recorder import Recorder
from mlpviz.recording.scikit_hooks import FitWatcher
from mlpviz.recording.scikit_model import ScikitModel, is_mlp, split
from mlpviz.run.run import Run


def record_fit(
    estimator: Any,
    X: Any,
    y: Any,
    every: float | None = None,
    frames: int | None = None,
    *,
    test: Any = None,
    plane: Any = None,
    live: bool = False,
    **fit_params: Any,
) -> Run:
    """Run `estimator.fit(X, y, **fit_params)` and return its snapshots.

    The estimator is an MLPClassifier or MLPRegressor, alone or at the end of a Pipeline. It comes
    out just as it would from a plain fit, and the last snapshot is that fitted model. `test` is
    `(X, y)` for rows that are only measured. The other settings are those of Recorder.
    """
    mlp = split(estimator)[1]
    if not is_mlp(estimator):
        raise MlpvizError(
            "record_fit takes an MLPClassifier or MLPRegressor, alone or at the end of a Pipeline; "
            f"got {type(mlp).__name__}. For any other model, call a Recorder from your own loop."
        )
    data = Dataset(X, y, test=test, task="regression" if is_regressor(mlp) else "classification")
    recorder = Recorder(data, every, frames, plane=plane, live=live)
    model = ScikitModel(estimator, data, settled=True)
    inside = looks_inside(recorder.every, recorder.frames or 0, mlp.max_iter)
    watcher = FitWatcher(mlp, lambda epoch: recorder(epoch, model), inside)
    try:
        with watcher.watching():
            estimator.fit(X, y, **fit_params)
    except KeyboardInterrupt:
        if recorder.epoch is None:
            raise
        watcher.abandon()
        warnings.warn("Training interrupted by user.", stacklevel=2)  # As the other solvers do.
    recorder(watcher.epoch, model)
    run = recorder.run
    run.settings["solver"] = mlp.solver
    if mlp.solver != "lbfgs" and mlp.early_stopping and mlp.validation_scores_:
        run.settings["best_epoch"] = int(np.argmax(mlp.validation_scores_)) + 1
    if watcher.interrupted:
        run.stopped = "interrupted"
    return run
