"""Shrink a film until it fits in so many bytes, giving up as little as a few passes allow."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.parsers import SMALLEST_SIDE
from mlpviz.base.words import byte_size, count
from mlpviz.export.film import EncodePlan, SaveResult, Timing

_LEGIBLE_SIDE = 400
_FEWEST_TO_MOVE, _SMOOTH_RATE = 10, 7
_AIM = 0.96  # Of the limit: a little under, since sizes are only forecast.
_FULL_ENOUGH = 0.75
_HOPELESS = 1.3  # A plan forecast at this many times the limit is not worth a pass.
_CAUTION = 1.12  # Probes tend to miss a film's busiest frames.
_PROBES = 4


class SizeSearch:
    """The search for the best plan that fits. Each attempt's size corrects the next forecast.

    `plan` is the one to try, or None at the end. `costs` has each quality level's relative size.
    A film that `keeps_size` is to be shown at its width, and gives up snapshots first.
    """

    def __init__(
        self, best: EncodePlan, costs: Sequence[float], limit: int, keeps_size: bool = False
    ) -> None:
        self._best, self._costs, self.limit, self._keeps_size = best, costs, limit, keeps_size
        self._untried = list(_reductions(best, len(costs), keeps_size))
        self._fitted: list[tuple[EncodePlan, SaveResult]] = []
        self.plan: EncodePlan | None = best

    def probe(self, byte_count: Callable[[EncodePlan], int]) -> None:
        """Start further down, if a few frames show that the best plan has no hope."""
        if len(self._best) <= 12 * _PROBES:
            return
        forecast = _forecast(self._best, byte_count)
        if forecast > (_AIM if self._keeps_size else _HOPELESS) * self.limit:
            self.plan = (self._likely(self._best, _CAUTION * forecast) or self._untried[-1:])[0]

    def fits(self, result: SaveResult) -> bool:
        """Take the outcome of `plan`, and choose the next."""
        plan, fits = self.plan, result.byte_count <= self.limit
        assert plan is not None
        place = self._untried.index(plan)
        self._untried = self._untried[:place] if fits else self._untried[place + 1 :]
        if fits:
            self._fitted.append((plan, result))
        elif not self._untried and not self._fitted:
            raise MlpvizError(
                f"The film cannot fit in {self.limit:,} bytes: even {count(len(plan), 'frame')} at "
                f"{plan.size[0]}x{plan.size[1]} came to {result.byte_count:,}. "
                f"Raise {option('max_bytes')}."
            )
        is_full = result.byte_count > _FULL_ENOUGH * self.limit and len(plan) == len(self._best)
        is_done = fits and (is_full or self._keeps_size or len(self._fitted) > 1)
        choices = self._likely(plan, result.byte_count) or (
            [] if self._fitted else self._untried[-1:]
        )
        self.plan = choices[0] if choices and not is_done else None
        return fits

    def outcome(self) -> tuple[EncodePlan, SaveResult]:
        """The last attempt that fitted."""
        plan, result = self._fitted[-1]
        notes = _change_notes(self._best, plan, self.limit)
        return plan, replace(result, notes=[*notes, *result.notes])

    def _likely(self, known: EncodePlan, byte_count: float) -> list[EncodePlan]:
        def cost(plan: EncodePlan) -> float:
            # Bytes go to edges more than to areas, and frames further apart differ more.
            return float(self._costs[plan.level] * max(plan.size) * len(plan) ** 0.7)

        allowance = _AIM * self.limit / byte_count * cost(known)
        return [plan for plan in self._untried if cost(plan) <= allowance]


def _forecast(plan: EncodePlan, byte_count: Callable[[EncodePlan], int]) -> float:
    """Write a few scattered frames, then the same with the next one after each.

    The difference is what a frame adds to the one before, which is nearly all of a film's size.
    """
    starts = [(2 * part + 1) * len(plan) // (2 * _PROBES) for part in range(_PROBES)]

    def runs_of(length: int) -> int:
        positions = [plan.positions[start + step] for start in starts for step in range(length)]
        timing = Timing(len(positions) / plan.rate, Fraction(0))
        return byte_count(replace(plan, positions=positions, timing=timing))

    scattered = runs_of(1)
    each = max(runs_of(2) - scattered, 0) / _PROBES
    return scattered / 2 + each * len(plan)


def _reductions(best: EncodePlan, levels: int, keeps_size: bool) -> Iterator[EncodePlan]:
    """Ever smaller plans. Quality goes first, then size, and only then snapshots."""
    for level in range(best.level, levels):
        plan = replace(best, level=level)
        yield plan
    stages = [(_LEGIBLE_SIDE, _FEWEST_TO_MOVE), (SMALLEST_SIDE, 2)]
    smooth = max(round(_SMOOTH_RATE * best.timing.seconds), _FEWEST_TO_MOVE)
    for side, frames in [(min(best.size), smooth), *stages] if keeps_size else stages:
        while (shorter := min(plan.size)) > side:
            scale = max(0.93 * shorter, side) / min(best.size)
            width, height = (2 * max(round(length * scale / 2), 1) for length in best.size)
            plan = replace(plan, size=(width, height))
            yield plan
        while len(plan) > max(frames, len(plan.essential)):
            fewer = best.thinned(max(int(0.85 * len(plan)), frames))
            plan = replace(plan, positions=fewer.positions)
            yield plan


def _change_notes(best: EncodePlan, plan: EncodePlan, limit: int) -> list[str]:
    changes = {
        "the quality was lowered": plan.level > best.level,
        "{}x{} became {}x{}".format(*best.size, *plan.size): plan.size != best.size,
        f"{len(plan):,} of {len(plan.film):,} snapshots were kept": len(plan) < len(best),
    }
    made = [change for change, happened in changes.items() if happened]
    return [f"To fit in {byte_size(limit)}, {'; '.join(made)}."] if made else []
