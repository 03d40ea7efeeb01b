"""Record scikit-learn's own `fit`, which has no callbacks.

A loop over `partial_fit` would train a different model, so private methods are wrapped instead: on
the one instance, and only for the length of the fit.
"""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import sklearn
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.keywords import Columns
from mlpviz.recording.checking import CHECKED_ROWS
from mlpviz.recording.conventions import conventions_for
from mlpviz.recording.datasets import dataset_for
from mlpviz.recording.probabilities import class_order, read_as
from mlpviz.recording.recorder import Recorder
from mlpviz.recording.rows import as_fitted, as_floats
from mlpviz.recording.sklearn.adapter import SklearnAdapter, is_mlp, split, target_transformer
from mlpviz.run.run import Run

_WRAPPED = ("_fit_stochastic", "_backprop", "_loss_grad_lbfgs")
_USED = ("_unpack",)


def record_fit(
    estimator: Any,
    X: Any,
    y: Any,
    every: float | None = None,
    frames: int | None = None,
    *,
    test: Any = None,
    plane: Columns | None = None,
    live: bool = False,
    **fit_params: Any,
) -> Run:
    """Fit a scikit-learn network, and take snapshots of it as it learns.

    The estimator comes out just as it would from its own `fit`. The last snapshot is that fitted
    model.

    Parameters
    ----------
    estimator : object
        An MLPClassifier or MLPRegressor. It may be alone, at the end of a Pipeline, or inside a
        TransformedTargetRegressor.
    X : array or data frame
        The features, as `fit` takes them.
    y : array or series
        The targets, as `fit` takes them.
    every : float, optional
        Take a snapshot each time this many epochs have passed.
    frames : int, optional
        Keep this many snapshots, chosen so that the picture changes evenly. The default is 120,
        unless `every` is given.
    test : (X, y), optional
        Rows that are measured and drawn, but not trained on.
    plane : str or list, optional
        With more than two features, where to sample a pipeline that cannot be kept as weights:
        "pca", "lda" (the default), or two features.
    live : bool, default False
        If True, a notebook shows the run while it grows.
    **fit_params
        Any other keywords are passed to the estimator's `fit`.

    Returns
    -------
    Run
        The snapshots and the metrics, to draw with Scene.

    Examples
    --------
    >>> from sklearn.neural_network import MLPClassifier
    >>> data = mv.datasets.load("moons", samples=50)
    >>> model = MLPClassifier([4], learning_rate_init=0.1, tol=0.01, random_state=0)
    >>> mv.record_fit(model, data.X, data.y, every=5).epochs[:3]
    [0, 5, 10]
    """
    mlp = split(estimator)[1]
    if not is_mlp(estimator):
        raise MlpvizError(
            "record_fit takes an MLPClassifier or MLPRegressor, alone or at the end of a Pipeline; "
            f"got {type(mlp).__name__}. After a search, give its best_estimator_. For any other "
            "model, use plot, or call a Recorder from your own loop."
        )
    data = dataset_for(estimator, X, y, test=test, classes=None)
    recorder = Recorder(data, every, frames, plane=plane, live=live)
    model = SklearnAdapter(estimator, data, settled=True)
    inside = bool(every or frames) and recorder.schedule.looks_inside(mlp.max_iter)
    try:
        with _as_trained(estimator) as mlp:
            hooks = SolverHooks(mlp, lambda epoch: recorder(epoch, model), inside)
            with hooks.installed():
                estimator.fit(X, y, **fit_params)
    except KeyboardInterrupt:
        if recorder.epoch is None:
            raise
        hooks.abandon()
        warnings.warn("Training interrupted by user.", stacklevel=2)  # As the other solvers do.
    hooks.finish()
    recorder(hooks.epoch, model)
    run = recorder.run
    if not run.stopped:
        _check_last_snapshot(run, estimator)
    run.settings["solver"] = mlp.solver
    if target_transformer(estimator) is not None:
        run.settings["scaled_targets"] = True
    if mlp.solver != "lbfgs" and mlp.early_stopping and mlp.validation_scores_:
        # With `warm_start`, the scores of earlier fits come first.
        scores = mlp.validation_scores_[-max(int(hooks.epoch), 1) :]
        if max(scores) >= mlp.best_validation_score_:
            run.settings["best_epoch"] = int(np.argmax(scores)) + 1
    if hooks.interrupted:
        run.stopped = "interrupted"
    return run


@contextmanager
def _as_trained(estimator: Any) -> Iterator[Any]:
    """Yield the MLP that `fit` will train. A TransformedTargetRegressor trains a clone."""
    last = estimator
    while isinstance(last, Pipeline):
        last = last.steps[-1][1]
    if not isinstance(last, TransformedTargetRegressor):
        yield last
        return
    given = split(last.regressor)[1]
    twin = clone(given)
    given.__sklearn_clone__ = lambda: twin
    try:
        yield twin
    finally:
        del given.__sklearn_clone__


def _check_last_snapshot(run: Run, estimator: Any) -> None:
    final = run.snapshots[-1]
    X, _ = final.known_rows(run.data, test=False, most=CHECKED_ROWS)
    rows = as_fitted(estimator, X.copy(), run.data)
    usual = conventions_for(run.data.task)
    answers = as_floats(getattr(estimator, usual.methods[0])(rows)).reshape(len(X), -1)
    labels = estimator.classes_.tolist() if hasattr(estimator, "classes_") else None
    # With one-hot labels, the probabilities do not add up to 1 until they are read as a run's are.
    theirs = read_as(usual.only_output or "probabilities", answers, class_order(labels, run.data))
    if not np.allclose(final.outputs(X), theirs, rtol=0, atol=1e-3 * np.abs(theirs).max()):
        raise _cannot_watch("fitted model is not the last one that mlpviz saw")


def _cannot_watch(reason: str) -> MlpvizError:
    return MlpvizError(
        f"record_fit cannot watch scikit-learn {sklearn.__version__}, whose {reason}. "
        "Upgrade mlpviz, or call a Recorder from a loop over partial_fit."
    )


def _is_on_ray(start: Array, through: Array, point: Array) -> bool:
    """Whether a point lies ahead of `start` on the line through `through`, within rounding."""
    direction, offset = through - start, point - start
    along = direction @ offset / (direction @ direction or 1)
    rounding = 1e-14 * np.linalg.norm(start) * (1 + abs(along))
    return bool(
        along > 0
        and np.linalg.norm(offset - along * direction) <= rounding + 1e-9 * np.linalg.norm(offset)
    )


class SolverHooks:
    """Wrappers on one MLP's solver, which call `record(epoch)` at the start and after each epoch.

    With `inside`, they call it after each batch too. An epoch of L-BFGS is one iteration.
    """

    def __init__(self, mlp: Any, record: Callable[[float], None], inside: bool) -> None:
        for name in (*_WRAPPED, *_USED):
            if not hasattr(mlp, name):
                raise _cannot_watch(f"MLP has no {name}")
        self.epoch: float = 0
        self.interrupted = False
        self._mlp, self._record, self._inside = mlp, record, inside
        self._real = {name: getattr(mlp, name) for name in _WRAPPED}
        self._rows_per_epoch = self._rows_seen = 0
        # For L-BFGS: the parameters and loss of its last step, and of its last trial since.
        self._accepted: tuple[Array, float] | None = None
        self._trial: tuple[Array, float] | None = None

    @contextmanager
    def installed(self) -> Iterator[None]:
        vars(self._mlp).update(
            _fit_stochastic=self._fit_stochastic, _loss_grad_lbfgs=self._loss_grad_lbfgs
        )
        try:
            yield
        finally:
            for name in _WRAPPED:
                vars(self._mlp).pop(name, None)

    def abandon(self) -> None:
        """After Ctrl-C, L-BFGS is left at a trial of its line search. Go back to its last step."""
        self.interrupted = True
        if self._accepted is not None:
            self._mlp._unpack(self._accepted[0])

    def finish(self) -> None:
        """Settle the last epoch, and make sure that the solver really went through the hooks."""
        if self.interrupted:
            return
        if self._accepted is not None:
            self.epoch = max(self.epoch, self._mlp.n_iter_)
        elif not self.epoch:
            raise _cannot_watch("solver took no step through the methods that mlpviz wraps")

    def _fit_stochastic(self, X: Any, *args: Any, **kwargs: Any) -> None:
        mlp = self._mlp
        held_out = math.ceil(mlp.validation_fraction * X.shape[0]) if mlp.early_stopping else 0
        self._rows_per_epoch = X.shape[0] - held_out
        mlp._backprop = self._backprop
        self._real["_fit_stochastic"](X, *args, **kwargs)
        # The solver swallows Ctrl-C, so it shows only in having no other reason to stop.
        converged = mlp._no_improvement_count > mlp.n_iter_no_change
        self.interrupted = mlp.n_iter_ < mlp.max_iter and not converged

    def _backprop(self, X: Any, *args: Any, **kwargs: Any) -> Any:
        """Each batch begins here, with the weights as the batch before left them."""
        if self._inside or self._rows_seen % self._rows_per_epoch == 0:
            self._record(self.epoch)
        result = self._real["_backprop"](X, *args, **kwargs)
        self._rows_seen += X.shape[0]
        self.epoch = self._rows_seen / self._rows_per_epoch
        return result

    def _loss_grad_lbfgs(self, packed: Array, *args: Any, **kwargs: Any) -> Any:
        """L-BFGS tries steps along one line. When it leaves it, its last trial was a step."""
        parameters = np.array(packed, dtype=np.float64)
        accepted, trial = self._accepted, self._trial
        if accepted is None:
            self._record(0)
        elif (
            trial and trial[1] <= accepted[1] and not _is_on_ray(accepted[0], trial[0], parameters)
        ):
            self._accepted, self.epoch = trial, self.epoch + 1
            self._mlp._unpack(trial[0])
            self._record(self.epoch)
        loss, gradient = self._real["_loss_grad_lbfgs"](packed, *args, **kwargs)
        if accepted is None:
            self._accepted = parameters, loss
        else:
            self._trial = parameters, loss
        return loss, gradient
