"""`mv.sweep`."""

from collections.abc import Mapping
from typing import Any, Unpack

from mlpviz.base.progress import log
from mlpviz.base.settings import DataSettings, SweepSettings, TrainingSettings, check_known
from mlpviz.base.signatures import with_settings
from mlpviz.data.dataset import Dataset
from mlpviz.experiments.sweep import Sweep
from mlpviz.keywords import SweepKeywords
from mlpviz.planning.planner import Kind, Planner
from mlpviz.planning.request import Request


@with_settings(SweepKeywords)
def sweep(
    data: Dataset,
    vary: Mapping[str, Any] | None = None,
    *,
    quiet: bool = False,
    **settings: Unpack[SweepKeywords],
) -> Sweep:
    """Train every combination in `vary` from many seeds. `train` with a seed repeats that run.

    It runs through joblib, so `joblib.parallel_config(backend="dask")` moves it to a cluster.
    Ctrl-C keeps the seeds that have finished.
    """
    check_known(settings, SweepSettings, DataSettings, TrainingSettings)
    request = Request.of_call(data, settings, vary)
    outcome = Planner(quiet).plan(request, False, Kind.SWEEP).carry_out()
    if outcome.interruption:
        log.warning(outcome.interruption)
    assert isinstance(outcome.result, Sweep)
    return outcome.result
