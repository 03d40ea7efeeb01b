"""Numbers and names as people read them."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal

# Control characters, those that reverse the direction of text, and bytes that were not text.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LEAST_PLAIN_POWER = -5  # With more zeros than this, a reader would have to count them.
_LARGE_NUMBERS = {2: "million", 3: "billion", 4: "trillion"}  # By their power of 1,000.
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def escaped(text: str, keep: str = "") -> str:
    r"""Text that is safe to print: a character that a terminal would obey is spelled, as \x1b."""
    return _UNSAFE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def joined(names: Sequence[str]) -> str:
    """As in "a, b and c", or "a, b and 4 more"."""
    *earlier, last = names if len(names) <= 3 else [*names[:2], f"{len(names) - 2:,} more"]
    return f"{', '.join(earlier)} and {last}" if earlier else names[0]


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def neurons(widths: Sequence[int]) -> str:
    noun = "neurons" if sum(widths) > 1 else "neuron"
    return f"{' + '.join(f'{width:,}' for width in widths)} {noun}"


def epoch_text(epoch: float) -> str:
    if epoch == int(epoch):
        return f"{int(epoch):,}"
    return f"{epoch:.2g}" if abs(epoch) < 0.1 else f"{epoch:,.2f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    """A share that reads 100% only when it is whole."""
    return "100%" if share >= 1 else f"{min(share, 0.999):.1%}"


def short(value: float) -> str:
    """About three digits, whatever the magnitude."""
    if math.isnan(size := abs(value)):
        return "–"
    if size >= 1e6 or 0 < size < 1e-3:
        return rounded(value, 2)
    return f"{value:,.0f}" if size >= 100 else f"{value:.{3 if size < 10 else 1}f}"


def rounded(value: float, digits: int = 3) -> str:
    """To that many digits, as a person writes it: 0.00021, 1,500, 21 million or 2.1×10⁻⁹."""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "−∞"
    leading, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    size, power, sign = Decimal(leading).normalize(), int(exponent), "−" if value < 0 else ""
    if _LEAST_PLAIN_POWER <= power < 6:
        return f"{sign}{size.scaleb(power):,f}"
    if word := _LARGE_NUMBERS.get(power // 3):
        return f"{sign}{size.scaleb(power % 3):f} {word}"
    factor = "" if size == 1 else f"{size}×"
    return f"{sign}{factor}10{str(power).translate(_SUPERSCRIPTS)}"


def signed(value: float) -> str:
    """A weight in about two digits."""
    size = abs(value)
    digits = (
        "0" if not size else short(size) if not 0.05 <= size < 100 else f"{size:.{int(size < 10)}f}"
    )
    return ("−" if value < 0 else "") + digits


def byte_size(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(size / 1e3, 1):.0f} kB"


def brief_names(names: Sequence[str], most: int) -> list[str]:
    """Names that are too long lose what does not tell them apart: asides, shared words, endings."""
    plain = [re.sub(r"\s*\(.*?\)", "", name).split() for name in names]
    shared = set.intersection(*map(set, plain)) if plain else set()
    own = [[word for word in name if word not in shared] for name in plain]
    forms = [
        list(names),
        *([" ".join(n) for n in form] for form in (plain, own, (n[:1] for n in own))),
    ]
    distinct = [form for form in forms if all(form) and len({*form}) == len(names)] or forms[:1]
    return next((form for form in distinct if max(map(len, form), default=0) <= most), distinct[-1])


def capitalised(text: str) -> str:
    """A symbol such as "t" keeps its case."""
    return text[0].upper() + text[1:] if text[:3].isalpha() else text


def followed_by(text: str, sentences: Sequence[str]) -> str:
    """A text that lacks a full stop gets one, if any sentence follows it."""
    if not sentences:
        return text
    return " ".join([text if text.endswith(".") else f"{text}.", *sentences])
