"""Which networks a sweep keeps for its pictures, and whether a picture suits the sweep."""

from collections.abc import Sequence
from typing import NamedTuple

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, listing, on_command_line, option
from mlpviz.base.settings import PictureSettings, setting_name
from mlpviz.experiments.variants import Variant
from mlpviz.run.ensemble import MEMBERS
from mlpviz.training.trainer import Trainer, most_snapshots

_SHEET = limits.Limit(60, "settings on one sheet", "Try fewer values, or draw no picture.")
_CLOCK = limits.Limit(500, "values on a clock", "Try fewer values.")
_SHEET_SEEDS = 24
_KEPT_VALUES = 100_000_000


class KeptSeeds(NamedTuple):
    """How many of each setting's first seeds keep all their snapshots, and how many their last."""

    filmed: int = 0
    finished: int = 0

    def joined(self, other: "KeptSeeds") -> "KeptSeeds":
        return KeptSeeds(*map(max, self, other))


def kept_for(picture: PictureSettings, trainers: Sequence[Trainer], seeds: int) -> KeptSeeds:
    """What this picture draws. `trainers` has one for each setting."""
    if picture.clock:
        finished = seeds if picture.overlay else 1
        limits.STORED_VALUES.check(finished * sum(t.plan.start.parameter_count for t in trainers))
        return KeptSeeds(finished=finished)
    return KeptSeeds(filmed=seeds if picture.overlay else sheet_seeds(trainers))


def kept_for_any_picture(trainers: Sequence[Trainer], seeds: int) -> KeptSeeds:
    """As much as any picture draws, or fewer seeds where that would take too much memory."""
    can_overlay = len(trainers) * seeds <= MEMBERS.most
    filmed = min(seeds, _affordable(trainers, True)) if can_overlay else sheet_seeds(trainers)
    has_clock = 1 < len(trainers) <= _CLOCK.most
    return KeptSeeds(filmed, min(MEMBERS.most, _affordable(trainers, False)) if has_clock else 0)


def sheet_seeds(trainers: Sequence[Trainer]) -> int:
    """How many seeds of each setting a sheet shows."""
    return min(_SHEET_SEEDS, _SHEET.most // len(trainers), _affordable(trainers, True))


def _affordable(trainers: Sequence[Trainer], is_filmed: bool) -> int:
    """How many seeds of each setting fit in memory. Each may have rows of its own."""
    size = sum(
        trainer.plan.start.parameter_count * (most_snapshots(trainer) if is_filmed else 2)
        + trainer.data.X.size
        for trainer in trainers
    )
    return max(_KEPT_VALUES // size, 1)


def check_sweep_picture(picture: PictureSettings, tried: Sequence[Variant], seeds: int) -> None:
    """Refuse a picture that these settings and seeds cannot make."""
    if picture.clock:
        _check_clock(setting_name(picture.clock), tried)
    elif not picture.overlay:
        _SHEET.check(len(tried))
    if picture.overlay:
        count = seeds * (1 if picture.clock else len(tried))
        MEMBERS.check(count)
        if count < 2:
            raise MlpvizError(f"An overlay needs several runs. Give {option('seeds', 20)}.")


def _check_clock(name: str, tried: Sequence[Variant]) -> None:
    first = tried[0].varied
    varied = [own for own in first if any(other.varied[own] != first[own] for other in tried)]
    if name not in varied:
        example = "--vary hidden=1..64" if on_command_line.get() else 'vary={"hidden": "1..64"}'
        remedy = f"Choose from: {listing(varied)}" if varied else f"Vary one, as in {example}"
        raise MlpvizError(
            f"{option('clock')} must be a setting that is varied, but this sweep does not vary "
            f"{name!r}. {remedy}."
        )
    if others := [own for own in varied if own != name]:
        raise MlpvizError(
            f"{option('clock')} needs a sweep over one setting, but this one also varies "
            f"{listing(others)}. Vary only {name}."
        )
    if any(own.varied[name] is None for own in tried):
        raise MlpvizError(
            f"None stands for the default {name}, but {option('clock')} needs real values to "
            "put on its axis. Replace None with a value."
        )
    _CLOCK.check(len(tried))
