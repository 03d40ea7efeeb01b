"""A regression's targets: their skew, and outliers, of which a few can decide the whole fit."""

from collections.abc import Callable

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.number_format import NumberFormat
from mlpviz.base.progress import log
from mlpviz.data.outliers import bulk, bulk_range

_GAP = 2  # In spans of the bulk.
_TAIL_GAPS = 4  # About one true tail in fifty ends in a gap this many times the usual one.
_HARMLESS = 0.1  # The share that outliers may add to the variance.
_MOST_CODES = 3
_FEWEST_MEASURED = 8  # Fewer different values are steps on a scale, which may lie far apart.
# Where the median lies, as a share of the range: at most this far up a linear scale, and at least
# this far up a logarithmic one.
_CROWDED, _SPREAD = 0.1, 0.25


def needs_log_scale(targets: Array) -> bool:
    """Whether the targets are positive, and half of them crowd at the foot of a linear scale."""
    if targets.min() <= 0 or len(np.unique(targets)) < _FEWEST_MEASURED:
        return False
    usual = bulk(targets)
    middle, low, high = float(np.median(usual)), float(usual.min()), float(usual.max())
    is_crowded = NumberFormat().share_of(middle, low, high) <= _CROWDED
    return bool(is_crowded and NumberFormat(is_log=True).share_of(middle, low, high) >= _SPREAD)


def check_targets(
    targets: Array,
    training_rows: int,
    quote: Callable[[int], str] | None = None,
    remedy: Callable[[str], str] | None = None,
    are_real: bool = False,
    column: int | None = None,
) -> None:
    """Stop and ask about an outlier, or only say what it does if the values `are_real`.

    `targets` holds the training rows, followed by any test rows. `quote` says where a row's target
    is and what it says. `remedy` says how to declare a given code to be a gap. Without these two,
    the message is worded for arrays. `column` is the target's place among several.
    """
    far = outlying_targets(targets, training_rows)
    if not far.any():
        return
    row, usual, others = int(far.argmax()), targets[~far], int(far.sum()) - 1
    also = f", like {words.count(others, 'more value')}" if others else ""
    code = f"{targets[row]:.15g}"
    within = "" if column is None else f", {column}"
    place = f"y[{row}{within}]"
    if row >= training_rows:
        place = f"The test rows' y[{row - training_rows}{within}]"
    cell = quote(row) if quote else f"{place} = {code}"
    fact = f"{cell} is far from the other targets ({usual.min():g} to {usual.max():g}){also}"
    if are_real:
        log.warning(f"{fact}. Such rows are kept, and weigh far more than others in loss and R².")
        return
    for_a_gap = remedy(code) if remedy else "leave such rows out"
    raise MlpvizError(
        f"{fact}, and would distort the fit and its score. Is it a real value? If it is a typo, "
        f"correct it. If it means a missing value, {for_a_gap}. If it is real, add "
        f"{option('keep_outliers', True)}{'' if quote else ' to Dataset(...)'}."
    )


@np.errstate(all="ignore")  # Values too large to train on are refused later.
def outlying_targets(targets: Array, training_rows: int) -> Array:
    """A mask of the outliers. Test rows follow the training rows, and are judged beside them."""
    far = np.zeros(len(targets), dtype=bool)
    for start, end in {(0, training_rows), (training_rows, len(targets))}:
        if start < end:
            far[start:end] = _outliers(targets[:end], start)
    return far


def _outliers(values: Array, start: int) -> Array:
    """Among the values from `start` on, gap codes and far values that add much to the variance."""
    codes = _gap_codes(values)
    far = np.zeros_like(codes)
    far[~codes] = _past_the_tail(values[~codes])
    usual = values[~codes & ~far]
    added = ((values[start:][far[start:]] - usual.mean()) ** 2).sum()
    is_harmless = added < _HARMLESS * usual.var() * (len(values) - start)
    return np.asarray(codes if is_harmless else codes | far)[start:]


def _past_the_tail(values: Array) -> Array:
    """A long tail has wide gaps of its own, so the longer it is, the wider the gap must be."""
    low, high = bulk_range(values, _GAP)
    far = (values < low) | (values > high)
    while far.any():
        distinct = np.unique(values[~far])
        in_tail = far & (values >= -_reach(-distinct)) & (values <= _reach(distinct))
        if not in_tail.any():
            break
        far &= ~in_tail
    return np.asarray(far)


def _reach(distinct: Array) -> float:
    """How high the next value of these values' upper tail could be."""
    middle = np.median(distinct)
    heights = distinct[distinct >= middle] - middle
    # On a log scale, this is the usual gap between the last two values of such a tail.
    usual_gap = np.log(heights.max() / np.median(heights)) / np.log(len(distinct))
    return float(middle + heights.max() * np.exp(_TAIL_GAPS * usual_gap))


def _gap_codes(values: Array) -> Array:
    """Repeated values that stand apart at either end. They may fill any share of the rows."""
    distinct, counts = np.unique(values, return_counts=True)
    codes: list[float] = []
    for ordered, uses in ((distinct, counts), (distinct[::-1], counts[::-1])):
        for size in range(1, min(_MOST_CODES, len(distinct) - _FEWEST_MEASURED) + 1):
            ends, rest = ordered[:size], ordered[size:]
            gap, span = abs(rest[0] - ends[-1]), abs(rest[-1] - rest[0])
            # Where no other value is negative, a smaller gap is enough: -200 among 2 to 1,500.
            is_lone_negative = ends.max() < 0 <= rest.min() and gap > 5 * span / len(rest)
            is_apart = gap > span * (0.1 if is_lone_negative else 1)
            if is_apart and uses[:size].min() > 1:
                codes += ends.tolist()
    return np.isin(values, codes)
