"""Settings × seeds, in parallel: how often does each setting solve the task?"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.progress import log, progress
from mlpviz.base.settings import (
    DataSettings,
    OutputSettings,
    SweepSettings,
    TrainingSettings,
    check_known,
    takes,
)
from mlpviz.data.dataset import Dataset
from mlpviz.experiments import tally
from mlpviz.experiments.clock import shared_clock, thinned_together, train_by_clock
from mlpviz.experiments.rehearsal import rehearse, untrained
from mlpviz.experiments.tally import Tally, Trial
from mlpviz.experiments.variants import DataMaker, Variant, from_dataset, variants
from mlpviz.experiments.workers import in_parallel
from mlpviz.run.differences import unstated
from mlpviz.run.reel import DEFAULT_FRAMES
from mlpviz.training.trainer import Trainer

if TYPE_CHECKING:
    from mlpviz.scene.scene import Scene

_SHEET = limits.Limit(60, "settings on one sheet", "Vary fewer, or leave the picture out.")
_SHOWN_SEEDS = 24
_SHOWN_VALUES = 100_000_000


class Sweep(list[Tally]):
    """One dictionary for each setting. It prints as a table; `scene()` draws the first seeds."""

    def __init__(
        self,
        tried: Sequence[Variant],
        trials: Sequence[Trial],
        trainers: Sequence[Trainer],
        interrupted: bool,
        required: Sequence[float],
    ) -> None:
        first, chosen = trainers[0], [trainer.plan.settings(trainer.asked) for trainer in trainers]
        names = [variant.name for variant in tried]
        pairs = zip(names, unstated(names, chosen), strict=True)
        self._names = [", ".join(filter(None, pair)) for pair in pairs]
        self._trials: list[list[Trial]] = [[] for _ in tried]
        for trial in sorted(trials, key=lambda trial: trial.seed):
            self._trials[trial.variant].append(trial)
        self._is_regression, self._asked = first.data.is_regression, first.asked
        self.interrupted, self._required = interrupted, required
        super().__init__(map(tally.tally, (variant.varied for variant in tried), self._trials))

    def scene(self, **settings: Any) -> Scene:
        """A sheet of boundaries: final as a still, or all learning at once as a film."""
        from mlpviz.scene.scene import Scene

        _SHEET.check(len(self))
        runs = [trial.run for trials in self._trials for trial in trials if trial.run]
        if not runs:
            raise MlpvizError("No seed has finished, so there is nothing to draw. Sweep again.")
        if self._asked.every is None:
            runs = thinned_together(runs, self._asked.frames or DEFAULT_FRAMES, self._required)
        thinned, groups = iter(runs), {}
        for name, found, trials in zip(self._names, self, self._trials, strict=True):
            shown = {f"seed {trial.seed}": next(thinned) for trial in trials if trial.run}
            heading = f"{found['solved']:,} of {found['seeds']:,} seeds solve it"
            heading += f" (the first {len(shown)} are shown)" * (len(shown) < len(trials))
            if shown:
                groups[f"{name}: {heading}" if name else heading] = shown
        return Scene(groups, **settings)

    @property
    def has_pictures(self) -> bool:
        return any(trial.run for trials in self._trials for trial in trials)

    def __repr__(self) -> str:
        return tally.table(self._names, self, self._is_regression)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


@takes(SweepSettings, TrainingSettings)
def sweep(
    data: Dataset, vary: Mapping[str, Any] | None = None, *, quiet: bool = False, **settings: Any
) -> Sweep:
    """Train every combination in `vary` from many seeds. `train` with a seed repeats that run.

    It runs through joblib, so `joblib.parallel_config(backend="dask")` moves it to a cluster.
    Ctrl-C keeps the seeds that have finished.
    """
    check_known(settings, SweepSettings, DataSettings, TrainingSettings)
    return run_sweep(from_dataset(data), vary, settings, quiet)


def run_sweep(
    make_data: DataMaker,
    vary: Mapping[str, Any] | None,
    settings: Mapping[str, Any],
    quiet: bool,
    picture: Mapping[str, Any] | None = None,
) -> Sweep:
    """`picture` holds the settings of a sheet that will follow, to be checked first."""
    from joblib import delayed

    chosen, tried = SweepSettings.among(settings), variants(vary, settings)
    if "seed" in tried[0].varied:
        raise MlpvizError(f"A sweep varies the seed by itself. Set {option('seeds')} instead.")
    total, required = len(tried) * chosen.seeds, OutputSettings.among(settings).at_epoch or ()
    limits.TRIALS.check(total)
    trainers = [variant.trainer(make_data) for variant in tried]
    if any(t.data.is_regression for t in trainers) and chosen.target == 1:
        raise MlpvizError(f"No regression is exact. Say what solves it: {option('target', 0.95)}.")
    # The first seeds keep their snapshots, for the sheet.
    size = max(t.plan.start.parameter_count * DEFAULT_FRAMES + t.data.X.size for t in trainers)
    shown = min(
        _SHOWN_SEEDS, min(_SHEET.most, max(_SHOWN_VALUES // size, len(tried))) // len(tried)
    )
    if picture is not None:
        _SHEET.check(len(tried))
        sheet = {v.name: {"": untrained(t)} for v, t in zip(tried, trainers, strict=True)}
        rehearse(sheet, picture)
    clock = shared_clock(trainers, max(min(shown, chosen.seeds) * len(tried), 1))

    def tasks() -> Iterator[Any]:
        for count in range(chosen.seeds):
            for index, variant in enumerate(tried):
                trainer = variant.trainer(make_data, seed=trainers[0].plan.seed + count)
                yield delayed(_trial)(index, trainer, clock, chosen.target, count < shown, required)

    trials: list[Trial] = []
    try:
        with (
            progress("Sweeping", total, "runs", quiet) as show,
            in_parallel(tasks(), total, chosen.workers) as finished,
        ):
            for trial in finished:
                trials.append(trial)
                show(len(trials))
    except KeyboardInterrupt:
        log.warning(f"The sweep was interrupted. {len(trials):,} of {total:,} runs are counted.")
    return Sweep(tried, trials, trainers, len(trials) < total, required)


def _trial(
    variant: int,
    trainer: Trainer,
    clock: list[float] | None,
    target: float,
    keep: bool,
    required: Sequence[float],
) -> Trial:
    # A run that is only counted needs few snapshots.
    run = train_by_clock(trainer, clock if keep or not clock else clock[::16], True, required)
    if run.stopped == "interrupted":
        raise KeyboardInterrupt
    score, solved_at = tally.judge(run, target)
    diverged = run.stopped == "diverged"
    return Trial(variant, trainer.plan.seed, score, solved_at, diverged, run if keep else None)
