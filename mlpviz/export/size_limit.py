"""Shrink a film until it fits in so many bytes, giving up as little as a few passes allow."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.parsers import SMALLEST_SIDE
from mlpviz.base.words import byte_size, count
from mlpviz.export.film import EncodePlan, SaveResult

_LEGIBLE_SIDE = 400
_FEWEST_TO_MOVE = 10
_AIM = 0.96  # Of the limit: a little under, since sizes are only forecast.
_FULL_ENOUGH = 0.75
_HOPELESS = 1.3  # A plan forecast at this many times the limit is not worth a pass.
_CAUTION = 1.12  # Probes tend to miss a film's busiest frames.
_PROBES = 6
_MOST_BYTES_A_PIXEL = 0.2  # Several times what a figure takes in any format.

# Writes a plan and returns what it made, but keeps the file only if it is within so many bytes.
Attempt = Callable[[EncodePlan, int], SaveResult]


def fit(best: EncodePlan, costs: Sequence[float], limit: int, attempt: Attempt) -> SaveResult:
    """Each attempt's size corrects the forecast for the next. The last one that fitted stands."""

    def cost(plan: EncodePlan) -> float:
        # Bytes go to edges more than to areas, and frames further apart differ more.
        return float(costs[plan.level] * max(plan.size) * len(plan) ** 0.7)

    def likely(known: EncodePlan, byte_count: float) -> list[EncodePlan]:
        allowance = _AIM * limit / byte_count * cost(known)
        return [plan for plan in untried if cost(plan) <= allowance]

    untried = list(_reductions(best, len(costs)))
    choices = [best]
    in_doubt = limit < _MOST_BYTES_A_PIXEL * len(best) * best.size[0] * best.size[1]
    worth_probing = in_doubt and len(best) > 8 * _PROBES
    if worth_probing and (forecast := _forecast(best, attempt)) > _HOPELESS * limit:
        choices = likely(best, _CAUTION * forecast)
    fitted: list[tuple[EncodePlan, SaveResult]] = []
    while untried and (choices or not fitted):
        plan = choices[0] if choices else untried[-1]
        result = attempt(plan, limit)
        if result.byte_count > limit:
            untried = untried[untried.index(plan) + 1 :]
        else:
            untried = untried[: untried.index(plan)]
            fitted.append((plan, result))
            full = result.byte_count > _FULL_ENOUGH * limit
            if len(fitted) > 1 or (full and len(plan) == len(best)):
                break
        choices = likely(plan, result.byte_count)
    if not fitted:
        raise MlpvizError(
            f"The film cannot fit in {limit:,} bytes: even {count(len(plan), 'frame')} at "
            f"{plan.size[0]}x{plan.size[1]} came to {result.byte_count:,}. "
            f"Raise {option('max_bytes')}."
        )
    plan, result = fitted[-1]
    return replace(result, notes=[*_change_notes(best, plan, limit), *result.notes])


def _forecast(plan: EncodePlan, attempt: Attempt) -> float:
    """Write a few scattered frames, then the same with the next two after each.

    The difference is what a frame adds to the one before, which is nearly all of a film's size.
    """
    starts = [(2 * part + 1) * len(plan) // (2 * _PROBES) for part in range(_PROBES)]

    def byte_count(run: int) -> int:
        positions = [plan.positions[start + step] for start in starts for step in range(run)]
        timing = replace(plan.timing, seconds=len(positions) / plan.rate, hold=Fraction(0))
        return attempt(replace(plan, positions=positions, timing=timing), 0).byte_count

    scattered = byte_count(1)
    each = max(byte_count(3) - scattered, 0) / (2 * _PROBES)
    return scattered / 2 + each * len(plan)


def _reductions(best: EncodePlan, levels: int) -> Iterator[EncodePlan]:
    """Ever smaller plans. Quality goes first, then resolution, and only then snapshots."""
    for level in range(levels):
        plan = replace(best, level=level)
        yield plan
    for side, frames in ((_LEGIBLE_SIDE, _FEWEST_TO_MOVE), (SMALLEST_SIDE, 2)):
        while max(plan.size) > side:
            scale = max(0.93 * max(plan.size), side) / max(best.size)
            width, height = (2 * max(round(length * scale / 2), 1) for length in best.size)
            plan = replace(plan, size=(width, height))
            yield plan
        while len(plan) > frames:
            fewer = best.thinned(max(int(0.85 * len(plan)), frames))
            plan = replace(plan, positions=fewer.positions)
            yield plan


def _change_notes(best: EncodePlan, plan: EncodePlan, limit: int) -> list[str]:
    changes = {
        "the quality was lowered": plan.level > 0,
        "{}x{} became {}x{}".format(*best.size, *plan.size): plan.size != best.size,
        f"{len(plan):,} of {len(plan.film):,} snapshots were kept": len(plan) < len(best),
    }
    made = [change for change, happened in changes.items() if happened]
    return [f"To fit in {byte_size(limit)}, {'; '.join(made)}."] if made else []
