"""The order of a feature's categories. A wrong order would make a steady trend look like a zigzag.

A declared order comes first, then one that the names have by nature, and then that of the targets.
"""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mlpviz.base.arrays import Array

# Each scale runs from its lowest step to its highest, and "|" joins the names of one step.
_SCALES = (
    "xxs, xs|tiny, s|small|little, m|med|medium|mid|middle|average|regular, l|large|big, xl|huge, "
    "xxl|2xl, xxxl|3xl",
    "lowest, low|lower|short|light|weak|slow|cheap|young|less|few, below average, "
    "med|medium|mid|middle|moderate|average|normal, above average, "
    "high|higher|upper|long|tall|heavy|strong|fast|expensive|old|more|many, highest|vhigh|extreme",
    "minimal, mild|minor|slight, moderate, severe|major|serious, critical|extreme",
    "terrible|awful, bad|poor, below average, fair, average|ok|okay|neutral, above average, good, "
    "great|vgood, excellent",
    "hate, disagree|dislike|oppose|negative|dissatisfied|unsatisfied|unhappy|unlikely|unimportant, "
    "neutral|neither|undecided, agree|like|support|positive|satisfied|happy|likely|important, love",
    "never, rarely|seldom, occasionally, sometimes, often|frequently, usually, always",
    "freezing, cold, cool, mild, warm, hot",
    "jan|january, feb|february, mar|march, apr|april, may, jun|june, jul|july, aug|august, "
    "sep|sept|september, oct|october, nov|november, dec|december",
    "mon|monday, tue|tues|tuesday, wed|wednesday, thu|thur|thurs|thursday, fri|friday, "
    "sat|saturday, sun|sunday",
)
# A word before a step multiplies its distance from the middle of the scale.
_DEGREES = {"": 1.0, "not at all": -1.1, "not": -1.0, "not very": -0.9, "slightly": 0.8}
_DEGREES |= dict.fromkeys(["somewhat", "fairly", "moderately", "mildly"], 0.9)
_DEGREES |= dict.fromkeys(["very", "strongly", "highly", "extra", "x"], 1.1)
_DEGREES |= dict.fromkeys(["extremely", "completely", "totally", "xx"], 1.2)
# These are no step of any scale. Those that mean nothing at all go first, and others last.
_ASIDE = {"none", "no", "zero", "other", "unknown", "missing", "don't know", "not sure", "unsure"}
_ASIDE |= {"prefer not to say", "not applicable"}
_NOTHING = re.compile(r"(?:none|no|never|zero|free|unemployed)\b(?! answer)")

_BELOW = re.compile(r"^(?:[<≤]|under|below|less|fewer|up to)|(?:less|fewer|under|below|younger)$")
_ABOVE = re.compile(r"^(?:[>≥]|over|above|more|at least)|\+|(?:more|over|above|up|older|plus)$")
_RANGE_WORDS = {"under", "below", "less", "fewer", "younger", "over", "above", "more", "older"}
_RANGE_WORDS |= {"than", "up", "to", "at", "least", "plus", "and", "or", "between", "from", "x"}
_RANGE_WORDS |= {"st", "nd", "rd", "th", "inf"}
_SIZES = {"k": 1e3, "m": 1e6, "million": 1e6}
_SIZES |= {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 360}
_NUMBER = re.compile(
    rf"((?:(?<![^\s(\[<>=≤≥])-)?\d+(?:[.,]\d+)*)\+? ?(?:({'|'.join(_SIZES)})s?\b)?"
)
_NUMBERED_STEP = re.compile(r"(\d+) ?[-.):=] ?[^\d]+")

Span = tuple[float, float]


def category_order(
    names: Sequence[str], declared: Sequence[str], codes: Array, y: Array, are_classes: bool
) -> tuple[str, ...]:
    """`names` are in alphabetical order. `codes` has each row's place in them, or NaN."""
    # A list in alphabetical order is what a library makes when the user declares no order.
    is_chosen = list(declared) != sorted(declared) or len(declared) == 2
    if not is_chosen and (natural := _natural_order(names)):
        return natural
    if declared:
        places = {name: place for place, name in enumerate(declared)}
        return tuple(sorted(names, key=lambda name: places.get(name, len(places))))
    known = ~np.isnan(codes)
    if len(names) < 3 or not known.any():  # Two categories cannot zigzag.
        return tuple(names)
    codes, y = codes[known].astype(int), y[known]
    sizes = np.bincount(codes, minlength=len(names))
    targets = [y == number for number in range(y.max() + 1)] if are_classes else [y]
    means = np.array([np.bincount(codes, t, len(names)) / np.maximum(sizes, 1) for t in targets])
    if not _beats_chance(targets, means, codes):  # Sorting would make noise look like a trend.
        return tuple(names)
    # Categories that have the same commonest class stay side by side.
    mean_target = np.bincount(codes, y, len(names)) / np.maximum(sizes, 1)
    return tuple(names[code] for code in np.lexsort((mean_target, means.argmax(0), sizes == 0)))


@np.errstate(all="ignore")  # Values too large to train on are refused later.
def _beats_chance(targets: list[Array], means: Array, codes: Array) -> bool:
    """Whether the F ratio of the categories' means is two standard errors above that of chance."""
    within = sum(((y - own[codes]) ** 2).sum() for y, own in zip(targets, means, strict=True))
    between = sum(y.var() * len(y) for y in targets) - within
    count = len(np.unique(codes))
    by_chance = count - 1 + 2 * math.sqrt(2 * (count - 1))
    return bool(between * (len(codes) - count) >= by_chance * within)


def _natural_order(names: Sequence[str]) -> tuple[str, ...]:
    """The order of ranges or of the steps of a scale. It is empty for other names."""
    texts = {name: name.casefold().replace("−", "-").replace("’", "'").strip() for name in names}
    numbered = [name for name in names if re.search(r"\d", name)]
    are_ranges = len(numbered) > len(names) / 2 and bool(_range_spans([texts[n] for n in numbered]))
    steps = numbered if are_ranges else [name for name in names if texts[name] not in _ASIDE]
    wording = [texts[name] for name in steps]
    levels = (_levels(wording, scale) for scale in _SCALES)
    places = _range_spans(wording) or next(filter(None, levels), [])
    if len(places) < 2:
        return ()
    first = [name for name in names if name not in steps and _NOTHING.match(texts[name])]
    last = [name for name in names if name not in steps + first]
    return (*first, *(name for _, name in sorted(zip(places, steps, strict=True))), *last)


def _range_spans(texts: list[str]) -> list[Span]:
    """Either mark may be the one for thousands, as in "500-1,000" and "500-1.000"."""
    return _spans(texts, thousands=",") or _spans(texts, thousands=".")


def _levels(texts: list[str], scale: str) -> list[Span]:
    """Each name's place on this scale, or nothing if some name is not on it."""
    steps = scale.split(", ")
    known = {
        f"{degree} {name}".strip(): factor * (place - (len(steps) - 1) / 2)
        for degree, factor in _DEGREES.items()
        for place, step in enumerate(steps)
        for name in step.split("|")
    }
    keys = [re.sub(r"[\s_-]+", " ", re.sub(r"(?<=^neither).*", "", text)) for text in texts]
    return [(known[key], known[key]) for key in keys] if known.keys() >= set(keys) else []


def _spans(texts: list[str], thousands: str) -> list[Span]:
    """The numbers that each name covers, or nothing unless they are like ranges of one thing."""
    if all(found := [_NUMBERED_STEP.fullmatch(text) for text in texts]):
        texts = [match[1] for match in found if match]  # As in "1 - poor" and "2 - fair".
    other_words = {
        frozenset(
            word.removesuffix("s")
            for word in re.findall(r"[^\W\d_]+", _NUMBER.sub(" ", text))
            if word not in _RANGE_WORDS
        )
        for text in texts
    }
    if len(other_words - {frozenset()}) > 1:
        return []
    try:
        spans = [_span(text, thousands) for text in texts]
    except (ValueError, IndexError):  # A name has no number, or one such as 1.2.3.
        return []
    ends = [end for span in sorted(spans) for end in span]
    return spans if all(low <= high for low, high in pairwise(ends)) else []


def _span(text: str, thousands: str) -> Span:
    numbers: list[float] = []
    size = 1.0
    for digits, word in reversed(_NUMBER.findall(text)):  # In "10-20k", the k is for both.
        size = _SIZES.get(word, size)
        plain = re.sub(rf"[{thousands}](?=\d{{3}}\b)", "", digits).replace(",", ".")
        numbers.insert(0, size * float(plain))
    low, high = numbers[0], numbers[-1]
    if len(numbers) == 1 and (_BELOW.search(text) or "-inf" in text):
        return -math.inf, high
    return (low, math.inf) if len(numbers) == 1 and _ABOVE.search(text) else (low, high)
