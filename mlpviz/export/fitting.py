"""Shrink a film until it fits in so many bytes, giving up as little as a few passes allow."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.parsers import SMALLEST_SIDE
from mlpviz.base.words import byte_size, count
from mlpviz.export.take import Take
from mlpviz.export.written import Written

_LEGIBLE_SIDE = 400
_FEWEST_TO_MOVE = 10
_AIM = 0.96  # Of the limit: a little under, since sizes are only forecast.
_FULL_ENOUGH = 0.75
_HOPELESS = 1.3  # A take forecast at this many times the limit is not worth a pass.
_CAUTION = 1.12  # Probes tend to miss a film's busiest frames.
_PROBES = 6
_MOST_BYTES_A_PIXEL = 0.2  # Several times what a figure takes in any format.

# Writes a take and returns what it made, but keeps the file only if it is within so many bytes.
Attempt = Callable[[Take, int], Written]


def fit(best: Take, costs: Sequence[float], limit: int, attempt: Attempt) -> Written:
    """Each attempt's size corrects the forecast for the next. The last one that fitted stands."""

    def cost(take: Take) -> float:
        # Bytes go to edges more than to areas, and frames further apart differ more.
        return float(costs[take.loss] * max(take.size) * len(take) ** 0.7)

    def likely(known: Take, byte_count: float) -> list[Take]:
        allowance = _AIM * limit / byte_count * cost(known)
        return [take for take in untried if cost(take) <= allowance]

    untried = list(_sacrifices(best, len(costs)))
    choices = [best]
    in_doubt = limit < _MOST_BYTES_A_PIXEL * len(best) * best.size[0] * best.size[1]
    worth_probing = in_doubt and len(best) > 8 * _PROBES
    if worth_probing and (forecast := _forecast(best, attempt)) > _HOPELESS * limit:
        choices = likely(best, _CAUTION * forecast)
    fitted: list[tuple[Take, Written]] = []
    while untried and (choices or not fitted):
        take = choices[0] if choices else untried[-1]
        written = attempt(take, limit)
        if written.byte_count > limit:
            untried = untried[untried.index(take) + 1 :]
        else:
            untried = untried[: untried.index(take)]
            fitted.append((take, written))
            full = written.byte_count > _FULL_ENOUGH * limit
            if len(fitted) > 1 or (full and len(take) == len(best)):
                break
        choices = likely(take, written.byte_count)
    if not fitted:
        raise MlpvizError(
            f"The film cannot fit in {limit:,} bytes: even {count(len(take), 'frame')} at "
            f"{take.size[0]}x{take.size[1]} came to {written.byte_count:,}. "
            f"Raise {option('max_bytes')}."
        )
    take, written = fitted[-1]
    return replace(written, notes=[*_confession(best, take, limit), *written.notes])


def _forecast(take: Take, attempt: Attempt) -> float:
    """Write a few scattered frames, then the same with the next two after each.

    The difference is what a frame adds to the one before, which is nearly all of a film's size.
    """
    starts = [(2 * part + 1) * len(take) // (2 * _PROBES) for part in range(_PROBES)]

    def byte_count(run: int) -> int:
        positions = [take.positions[start + step] for start in starts for step in range(run)]
        timing = replace(take.timing, seconds=len(positions) / take.rate, hold=Fraction(0))
        return attempt(replace(take, positions=positions, timing=timing), 0).byte_count

    scattered = byte_count(1)
    each = max(byte_count(3) - scattered, 0) / (2 * _PROBES)
    return scattered / 2 + each * len(take)


def _sacrifices(best: Take, losses: int) -> Iterator[Take]:
    """Ever smaller takes. Quality goes first, then resolution, and only then snapshots."""
    for loss in range(losses):
        take = replace(best, loss=loss)
        yield take
    for side, frames in ((_LEGIBLE_SIDE, _FEWEST_TO_MOVE), (SMALLEST_SIDE, 2)):
        while max(take.size) > side:
            scale = max(0.93 * max(take.size), side) / max(best.size)
            width, height = (2 * max(round(length * scale / 2), 1) for length in best.size)
            take = replace(take, size=(width, height))
            yield take
        while len(take) > frames:
            fewer = best.thinned(max(int(0.85 * len(take)), frames))
            take = replace(take, positions=fewer.positions)
            yield take


def _confession(best: Take, take: Take, limit: int) -> list[str]:
    changes = {
        "the quality was lowered": take.loss > 0,
        "{}x{} became {}x{}".format(*best.size, *take.size): take.size != best.size,
        f"{len(take):,} of {len(take.film):,} snapshots were kept": len(take) < len(best),
    }
    made = [change for change, happened in changes.items() if happened]
    return [f"To fit in {byte_size(limit)}, {'; '.join(made)}."] if made else []
