"""Settings × seeds, in parallel: how often does each setting solve the task?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.progress import progress
from mlpviz.base.settings import SweepSettings
from mlpviz.base.signatures import with_settings
from mlpviz.base.workers import in_parallel
from mlpviz.experiments.alignment import shared_schedule, thinned_together
from mlpviz.experiments.tally import Tally, Trial, final_score, tally, tally_table
from mlpviz.experiments.variants import DataMaker, Variant
from mlpviz.keywords import PictureKeywords
from mlpviz.run.buffer import SnapshotBuffer
from mlpviz.run.differences import unstated
from mlpviz.run.run import Diverged, Run
from mlpviz.run.schedule import DEFAULT_FRAMES, Schedule
from mlpviz.training.record import record
from mlpviz.training.trainer import Trainer

if TYPE_CHECKING:
    from mlpviz.scene.scene import Scene

_SHEET = limits.Limit(60, "settings on one sheet", "Vary fewer, or leave the picture out.")
_SHOWN_SEEDS = 24
_SHOWN_VALUES = 100_000_000


class Sweep(list[Tally]):
    """What `sweep` returns: a list with a dictionary for each combination of settings.

    It prints as a table. Each dictionary has these keys:

    - "settings": the values of the settings that were varied.
    - "seeds", "solved" and "diverged": how many runs there were, and how many ended in that way.
    - "solved_seeds": the seeds that solved the task.
    - "interval": the 95% confidence interval of the share that solves it.
    - "median_epochs": the median number of epochs that those runs needed, or None.
    - "accuracy": the mean final training accuracy or R², or None.

    Attributes
    ----------
    interrupted : bool
        Whether Ctrl-C cut the sweep short.

    Examples
    --------
    >>> result = mv.sweep(mv.datasets.load("xor"), hidden="none", seeds=2, epochs=20, workers=1)
    >>> result[0]["solved"]
    0
    """

    def __init__(
        self,
        tried: Sequence[Variant],
        trials: Sequence[Trial],
        trainers: Sequence[Trainer],
        interruption: str,
        schedule: Schedule,
    ) -> None:
        first, chosen = trainers[0], [trainer.plan.settings(trainer.asked) for trainer in trainers]
        names = [variant.name for variant in tried]
        pairs = zip(names, unstated(names, chosen), strict=True)
        self._names = [", ".join(filter(None, pair)) for pair in pairs]
        self._trials: list[list[Trial]] = [[] for _ in tried]
        for trial in sorted(trials, key=lambda trial: trial.seed):
            self._trials[trial.variant].append(trial)
        self._score = first.data.task.score
        self.interruption, self.interrupted = interruption, bool(interruption)
        self._schedule = schedule
        super().__init__(map(tally, (variant.varied for variant in tried), self._trials))

    @with_settings(PictureKeywords)
    def scene(self, **settings: Unpack[PictureKeywords]) -> Scene:
        """Draw a sheet with the decision boundary of each seed.

        A still shows the final boundaries. A film shows them all learning at once.

        Parameters
        ----------
        **settings

        Returns
        -------
        Scene
            The sheet, to save.
        """
        from mlpviz.scene.scene import Scene

        return Scene(self.sheet(), **settings)

    def sheet(self) -> dict[str, dict[str, Run]]:
        """The runs that were kept, by setting and by seed."""
        _SHEET.check(len(self))
        runs = [trial.run for trials in self._trials for trial in trials if trial.run]
        if not runs:
            raise MlpvizError("No seed has finished, so there is nothing to draw. Sweep again.")
        thinned, groups = iter(thinned_together(runs, self._schedule)), {}
        for name, found, trials in zip(self._names, self, self._trials, strict=True):
            shown = {f"seed {trial.seed}": next(thinned) for trial in trials if trial.run}
            heading = f"{found['solved']:,} of {found['seeds']:,} seeds solve it"
            if len(shown) < len(trials):
                heading += f" (the first {len(shown)} are shown)"
            if shown:
                groups[f"{name}: {heading}" if name else heading] = shown
        return groups

    @property
    def has_pictures(self) -> bool:
        return any(trial.run for trials in self._trials for trial in trials)

    def __repr__(self) -> str:
        return tally_table(self._names, self, self._score)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def check_sheet_size(settings: int) -> None:
    _SHEET.check(settings)


def sweep_trainers(
    make_data: DataMaker, tried: Sequence[Variant], chosen: SweepSettings
) -> list[Trainer]:
    """A trainer for the first seed of each variant. Making them checks every setting."""
    if "seed" in tried[0].varied:
        raise MlpvizError(f"A sweep varies the seed by itself. Set {option('seeds')} instead.")
    limits.TRIALS.check(len(tried) * chosen.seeds)
    trainers = [variant.trainer(make_data) for variant in tried]
    if chosen.target == 1 and not all(t.data.task.score.can_be_perfect for t in trainers):
        raise MlpvizError(f"No regression is exact. Say what solves it: {option('target', 0.95)}.")
    return trainers


def run_sweep(
    make_data: DataMaker,
    tried: Sequence[Variant],
    trainers: Sequence[Trainer],
    chosen: SweepSettings,
    quiet: bool,
    required: Sequence[float],
) -> Sweep:
    """Train every seed of every variant. `required` lists the epochs that need a snapshot."""
    from joblib import delayed

    total = len(tried) * chosen.seeds
    # The first seeds keep their snapshots, for the sheet.
    size = max(t.plan.start.parameter_count * DEFAULT_FRAMES + t.data.X.size for t in trainers)
    shown = min(
        _SHOWN_SEEDS, min(_SHEET.most, max(_SHOWN_VALUES // size, len(tried))) // len(tried)
    )
    schedule = shared_schedule(trainers, max(min(shown, chosen.seeds) * len(tried), 1), required)

    def tasks() -> Iterator[Any]:
        for count in range(chosen.seeds):
            for index, variant in enumerate(tried):
                trainer = variant.trainer(make_data, seed=trainers[0].plan.seed + count)
                yield delayed(_trial)(index, trainer, schedule, chosen.target, count < shown)

    trials: list[Trial] = []
    interruption = ""
    try:
        with (
            progress("Sweeping", total, "runs", quiet) as show,
            in_parallel(tasks(), total, chosen.workers, f"Try {option('workers', 1)}.") as finished,
        ):
            for trial in finished:
                trials.append(trial)
                show(len(trials))
    except KeyboardInterrupt:
        interruption = f"The sweep was interrupted. {len(trials):,} of {total:,} runs are counted."
    return Sweep(tried, trials, trainers, interruption, schedule)


def _trial(variant: int, trainer: Trainer, schedule: Schedule, target: float, keep: bool) -> Trial:
    sparse = replace(schedule, epochs=schedule.epochs[::16])  # Enough for counting.
    try:
        run = record(trainer, SnapshotBuffer(trainer.data, schedule if keep else sparse), [], True)
    except Diverged as failure:  # In a sweep, that is a result.
        assert failure.run
        run = failure.run
    if run.stopped == "interrupted":
        raise KeyboardInterrupt
    score, solved_at = final_score(run, target)
    diverged = run.stopped == "diverged"
    run.settings["target"] = target  # The sheet marks the seeds that fall short of it.
    return Trial(variant, trainer.plan.seed, score, solved_at, diverged, run if keep else None)
