"""Watch the solver of a scikit-learn MLP, which has no callbacks.

A loop over `partial_fit` would train a different model, so private methods are wrapped instead:
on the one instance, and only for the length of the fit.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import scipy.optimize
import sklearn

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError

_WRAPPED = ("_fit_stochastic", "_fit_lbfgs", "_backprop")
_USED = ("_loss_grad_lbfgs", "_unpack")


class FitWatcher:
    """Calls `record(epoch)` at the start, after each epoch, and `inside` epochs after each batch.

    An epoch of L-BFGS is one iteration.
    """

    def __init__(self, mlp: Any, record: Callable[[float], None], inside: bool) -> None:
        for name in (*_WRAPPED, *_USED):
            if not hasattr(mlp, name):
                raise MlpvizError(
                    f"record_fit cannot watch scikit-learn {sklearn.__version__}, whose MLP has no "
                    f"{name}. Upgrade mlpviz, or call a Recorder from a loop over partial_fit."
                )
        self.epoch: float = 0
        self.interrupted = False
        self._mlp, self._record, self._inside = mlp, record, inside
        self._real = {name: getattr(mlp, name) for name in _WRAPPED}
        self._rows_per_epoch = self._rows_seen = 0
        self._accepted: Array | None = None

    @contextmanager
    def watching(self) -> Iterator[None]:
        vars(self._mlp).update(_fit_stochastic=self._fit_stochastic, _fit_lbfgs=self._fit_lbfgs)
        try:
            yield
        finally:
            for name in _WRAPPED:
                vars(self._mlp).pop(name, None)

    def abandon(self) -> None:
        """After Ctrl-C, L-BFGS is left at a trial of its line search. Go back to its last step."""
        self.interrupted = True
        if self._accepted is not None:
            self._mlp._unpack(self._accepted)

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

    def _fit_lbfgs(self, *args: Any, **kwargs: Any) -> None:
        """The loss is also asked at trial steps. Only SciPy's callback knows the accepted ones."""
        minimize = scipy.optimize.minimize

        def watched(loss: Any, start: Array, *args: Any, **kwargs: Any) -> Any:
            if loss == self._mlp._loss_grad_lbfgs:
                patch.stop()
                self._accepted, kwargs["callback"] = start.copy(), self._accept
            return minimize(loss, start, *args, **kwargs)

        self._record(0)
        patch = mock.patch.object(scipy.optimize, "minimize", watched)
        patch.start()
        try:
            self._real["_fit_lbfgs"](*args, **kwargs)
        finally:
            patch.stop()

    def _accept(self, parameters: Array) -> None:
        self._accepted, self.epoch = parameters.copy(), self.epoch + 1
        self._mlp._unpack(self._accepted)
        self._record(self.epoch)
