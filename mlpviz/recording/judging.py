"""Check a recorded run for a mismatch, with the help of the model itself."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.network.network import Network, decide
from mlpviz.recording.adapter import Adapter
from mlpviz.recording.conventions import conventions_for
from mlpviz.recording.extractor import SnapshotExtractor
from mlpviz.recording.mismatch import Doubts, disagreement, mismatch
from mlpviz.recording.plain_adapters import FunctionAdapter
from mlpviz.run.sequence import SnapshotSequence

# Their `predict` is what is recorded, or has been compared with it already.
_SELF_JUDGED = ("Keras", "scikit-learn", "mlpviz")


def judged(
    run: SnapshotSequence,
    extractor: SnapshotExtractor,
    model: Adapter,
    source: Any,
    call: str,
    knows_logits: bool = False,
    knows_scale: bool = False,
) -> str:
    """Why the run should not be drawn, or "". `source` is the user's object behind the adapter."""
    if source is model:  # record_fit brings its own adapter, and has fitted on these very rows.
        return ""
    data = run.data
    knows_order = extractor.labels_of(model) is not None or (
        len(run) == 1 and data.classes == list(range(len(data.classes)))
    )
    is_plain = extractor.scale is None and not extractor.sites.rows_only
    doubts = Doubts(
        is_plain and not knows_scale,
        extractor.target_scale is None and not _own_loss_agrees(run, source),
        extractor.assumed_one_logit and not knows_logits,
        not knows_order,
        model.framework != "scikit-learn",
    )

    def ask(X: Array) -> Array:
        with extractor.asking(model, weights=False) as probe:
            assert not isinstance(probe, Network)
            return probe(X, False)[0]

    gives_labels = conventions_for(data.task).gives_labels
    if is_plain and gives_labels and model.framework not in _SELF_JUDGED:
        with suppress(MlpvizError):  # Its `predict` may take other arguments.
            if found := _against_predict(extractor, source, ask, doubts, call):
                return found
    return mismatch(run, doubts, ask, call)


def _own_loss_agrees(run: SnapshotSequence, source: Any) -> bool:
    """Whether a regression's logged loss, or scikit-learn's `loss_`, is in the targets' units."""
    if not run.data.task.allows("target_scale"):
        return False
    estimator = getattr(source, "steps", [(0, source)])[-1][1] if hasattr(source, "fit") else None
    logged = run.metrics.logged.get("loss") if run.has_metrics else None
    own = getattr(estimator, "loss_", None) if logged is None else logged[-1]
    if not isinstance(own, float):
        return False
    X, y = run.snapshots[-1].known_rows(run.data, test=False, most=len(run.data))
    error = np.mean((run.snapshots[-1].outputs(X) - run.data.task.encoded(y)) ** 2)
    # The margin allows for a factor of a half, and for the noise of one batch.
    return bool(error / 4 < own < 2 * error)


def _against_predict(
    extractor: SnapshotExtractor,
    source: Any,
    ask: Callable[[Array], Array],
    doubts: Doubts,
    call: str,
) -> str:
    if not callable(getattr(source, "predict", None)):
        return ""
    X = extractor.sites.points.X[:: len(extractor.sites.points) // 200 + 1]
    with FunctionAdapter(source.predict, extractor.data, X).eval_mode() as observe:
        assert observe is not None
        own = observe(X, "").outputs
    is_labels = own.ndim == 2 and own.shape[1] > 1 and np.isin(own, (0, 1)).all()
    return disagreement(ask(X), decide(own), doubts, call) if is_labels else ""
