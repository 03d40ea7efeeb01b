"""Settings × seeds, in parallel: how well does each setting do, and how often is it right?"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, on_command_line, option
from mlpviz.base.progress import log, progress
from mlpviz.base.settings import PictureSettings, SweepSettings, setting_name
from mlpviz.base.signatures import with_settings
from mlpviz.base.workers import in_parallel
from mlpviz.experiments.alignment import shared_schedule, thinned_together
from mlpviz.experiments.keeping import KeptSeeds, check_sweep_picture, sheet_seeds
from mlpviz.experiments.tally import Tally, tally, tally_table
from mlpviz.experiments.trial import ENDS_ONLY, Trial, measured_run, run_trial, unmeasured_run
from mlpviz.experiments.variants import DataMaker, Variant
from mlpviz.keywords import PictureKeywords
from mlpviz.run.differences import unstated
from mlpviz.run.run import Run
from mlpviz.run.schedule import Schedule
from mlpviz.run.swept import SweptSetting, SweptValue
from mlpviz.training.record import starting_run
from mlpviz.training.trainer import Trainer

if TYPE_CHECKING:
    from mlpviz.scene.scene import Scene

SweepSubject = SweptSetting | dict[str, dict[str, Run]]
# In multiply-adds. A small sweep takes up to about three seconds.
_COST_OF_A_RUN, _SMALL_SWEEP = 20_000_000, 2_000_000_000


class SweepPlan:
    """A sweep that has been checked, and what its pictures need of it.

    Making a trainer for the first seed of each variant checks every setting.
    """

    def __init__(
        self, make_data: DataMaker, tried: Sequence[Variant], chosen: SweepSettings
    ) -> None:
        if "seed" in tried[0].varied:
            raise MlpvizError(f"A sweep varies the seed by itself. Set {option('seeds')} instead.")
        limits.TRIALS.check(len(tried) * chosen.seeds)
        self.tried, self.chosen = tried, chosen
        self.trainers = [variant.trainer(make_data) for variant in tried]
        can_be_perfect = all(own.data.task.score.can_be_perfect for own in self.trainers)
        # No regression is exact, so one counts as solved only against a target that was given.
        self.target = chosen.target if chosen.target < 1 or can_be_perfect else None
        self.kept, self.required_epochs = KeptSeeds(), set[float]()

    @property
    def details(self) -> list[str]:
        """For each variant, the settings that differ from the others' without being varied."""
        chosen = [trainer.plan.settings(trainer.asked) for trainer in self.trainers]
        return unstated([variant.name for variant in self.tried], chosen)

    @property
    def workers(self) -> int | None:
        """A command trains a small sweep by itself, in less time than workers need to start.

        In Python, workers are kept from call to call, and may be those of a cluster.
        """
        work = sum(own.plan.cost(len(own.data)) + _COST_OF_A_RUN for own in self.trainers)
        is_small = on_command_line.get() and work * self.chosen.seeds < _SMALL_SWEEP
        return self.chosen.workers or (1 if is_small else None)

    def schedule(self) -> Schedule:
        """For the seeds that are filmed."""
        runs = max(min(self.kept.filmed, self.chosen.seeds) * len(self.tried), 1)
        return shared_schedule(self.trainers, runs, sorted(self.required_epochs))

    def start(self, picture: PictureSettings) -> SweepSubject:
        """What the picture would show of the first seed before any training, to check it on."""
        runs = list(map(starting_run, self.trainers))
        if not picture.clock:
            return {own.name: {"": run} for own, run in zip(self.tried, runs, strict=True)}
        name = setting_name(picture.clock)
        values = [
            SweptValue(variant.varied[name], "", 1, [run.metrics.at(0)], {"seed": run})
            for variant, run in zip(self.tried, runs, strict=True)
        ]
        return SweptSetting(name, values)


class Sweep(list[Tally]):
    """What `sweep` returns: a list with a dictionary for each combination of settings.

    It prints as a table. Each dictionary has these keys:

    - "settings": the values of the settings that were varied.
    - "loss" and "accuracy": the mean final loss and accuracy on the training rows. In a regression,
      the accuracy is R². Seeds that diverged are left out, and with none left a mean is None.
    - "test_loss" and "test_accuracy": the same on the test rows, or None if there are none.
    - "seeds", "solved" and "diverged": how many runs there were, and how many ended in that way.
      For a regression without a `target`, "solved" and "interval" are None.
    - "solved_seeds": the seeds that solved the task.
    - "interval": the 95% confidence interval of the share that solves it.
    - "median_epochs": the median number of epochs that those runs needed, or None.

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
        plan: SweepPlan,
        trials: Sequence[Trial],
        trainers: Mapping[tuple[int, int], Trainer],
        interruption: str,
    ) -> None:
        self._plan, self._trainers = plan, trainers
        pairs = zip((variant.name for variant in plan.tried), plan.details, strict=True)
        self._names = [", ".join(filter(None, pair)) for pair in pairs]
        self._trials: list[list[Trial]] = [[] for _ in plan.tried]
        for trial in sorted(trials, key=lambda trial: trial.seed):
            self._trials[trial.variant].append(trial)
        self._score = plan.trainers[0].data.task.score
        self.interruption, self.interrupted = interruption, bool(interruption)
        super().__init__(
            tally(variant.varied, own, trainer.data.task.score, plan.target is not None)
            for variant, own, trainer in zip(plan.tried, self._trials, plan.trainers, strict=True)
        )

    @with_settings(PictureKeywords)
    def scene(self, **settings: Unpack[PictureKeywords]) -> Scene:
        """Draw the sweep. By default it is a sheet with a small picture for each seed.

        With `clock`, the film has one frame for each value of that varied setting, beside a chart
        of the scores. With `overlay`, the seeds are drawn on one panel. The two can be combined.

        Parameters
        ----------
        **settings

        Returns
        -------
        Scene
            The picture, to save as a film or a still.

        Examples
        --------
        >>> xor = mv.datasets.load("xor")
        >>> result = mv.sweep(xor, vary={"hidden": "1..4"}, seeds=2, epochs=20, workers=1)
        >>> result.scene(clock="hidden").epochs
        [1, 2, 3, 4]
        """
        from mlpviz.scene.scene import Scene

        return Scene(self.subject(PictureSettings.of(settings)), **settings)

    def subject(self, picture: PictureSettings) -> SweepSubject:
        """What a picture with these settings shows of it."""
        plan, seeds = self._plan, self._plan.chosen.seeds
        check_sweep_picture(picture, plan.tried, seeds)
        if not any(self._drawn(picture)):
            raise MlpvizError("No seed has finished, so there is nothing to draw. Sweep again.")
        if picture.overlay and (kept := self._seeds_for(picture)) < seeds:
            log.warning(f"Only the first {kept} of {seeds} seeds were kept, to save memory.")
        return self._swept(picture) if picture.clock else self._groups(picture)

    @property
    def has_pictures(self) -> bool:
        """Whether any run that a picture could show has finished."""
        return any(trial.taken for trials in self._trials for trial in trials)

    def _seeds_for(self, picture: PictureSettings) -> int:
        """How many of each setting's first seeds it can show."""
        kept = self._plan.kept
        if picture.clock:
            return max(kept)
        return kept.filmed if picture.overlay else sheet_seeds(self._plan.trainers)

    def _drawn(self, picture: PictureSettings) -> list[list[Trial]]:
        end = self._plan.trainers[0].plan.seed + self._seeds_for(picture)
        return [[own for own in trials if own.taken and own.seed < end] for trials in self._trials]

    def _trainer(self, trial: Trial) -> Trainer:
        return self._trainers[trial.variant, trial.seed]

    def _swept(self, picture: PictureSettings) -> SweptSetting:
        plan, name, values = self._plan, setting_name(picture.clock or ""), []
        parts = plan.tried, plan.details, self._trials, self._drawn(picture)
        for variant, details, trials, drawn in zip(*parts, strict=True):
            runs = {f"seed {t.seed}": unmeasured_run(t, self._trainer(t), -1) for t in drawn}
            readings = [trial.reading for trial in trials if not trial.diverged_at]
            if runs:
                values.append(
                    SweptValue(variant.varied[name], details, len(trials), readings, runs)
                )
        return SweptSetting(name, values, self.interruption)

    def _groups(self, picture: PictureSettings) -> dict[str, dict[str, Run]]:
        """Snapshots are measured only now, and only those that become frames."""
        plan, drawn, groups = self._plan, self._drawn(picture), {}
        runs = [unmeasured_run(own, self._trainer(own)) for trials in drawn for own in trials]
        thinned = iter(thinned_together(runs, plan.schedule()))
        for name, found, trials in zip(self._names, self, drawn, strict=True):
            shown = {
                f"seed {t.seed}": measured_run(next(thinned), self._trainer(t)) for t in trials
            }
            if plan.target is not None:
                for run in shown.values():  # The sheet marks the seeds that fall short of it.
                    run.settings["target"] = plan.target
            heading = self._heading(found)
            if len(shown) < found["seeds"]:
                heading += f" (the first {len(shown)} are shown)"
            if shown:
                heading = name if picture.overlay else ": ".join(filter(None, (name, heading)))
                groups[heading] = shown
        return groups

    def _heading(self, found: Tally) -> str:
        if found["solved"] is not None:
            return f"{found['solved']:,} of {found['seeds']:,} seeds solve it"
        scores = (("test", found["test_accuracy"]), ("training", found["accuracy"]))
        without = f", without {found['diverged']:,} that diverged" if found["diverged"] else ""
        for rows, value in scores:
            if value is not None:
                return f"mean {rows} {self._score.name} {self._score.figure_text(value)}{without}"
        return "every seed diverged"

    def __repr__(self) -> str:
        return tally_table(self._names, self, self._score)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def run_sweep(plan: SweepPlan, make_data: DataMaker, quiet: bool) -> Sweep:
    """Train every seed of every variant.

    The first seed of all the variants comes first, so that Ctrl-C leaves something of each.
    """
    from joblib import delayed

    chosen, kept, schedule = plan.chosen, plan.kept, plan.schedule()
    total = len(plan.tried) * chosen.seeds
    # Workers send back no data. The trainers of the kept seeds stay here, where they share it.
    trainers: dict[tuple[int, int], Trainer] = {}

    def tasks() -> Iterator[Any]:
        for count in range(chosen.seeds):
            seed = plan.trainers[0].plan.seed + count
            keeping = (
                (schedule, None) if count < kept.filmed else (ENDS_ONLY, int(count < max(kept)))
            )
            for index, variant in enumerate(plan.tried):
                trainer = variant.trainer(make_data, seed=seed)
                if count < max(kept):
                    trainers[index, seed] = trainer
                yield delayed(run_trial)(index, trainer, plan.target, *keeping)

    trials: list[Trial] = []
    interruption = ""
    try:
        with (
            progress("Sweeping", total, "runs", quiet) as show,
            in_parallel(tasks(), total, plan.workers, f"Try {option('workers', 1)}.") as finished,
        ):
            for trial in finished:
                trials.append(trial)
                show(len(trials))
    except KeyboardInterrupt:
        interruption = f"The sweep was interrupted. {len(trials):,} of {total:,} runs are counted."
    return Sweep(plan, trials, trainers, interruption)
