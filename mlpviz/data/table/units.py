"""Numbers with a unit typed beside them, such as 8.9%, $2.39 or 12 kg."""

import re
from collections import Counter
from collections.abc import Mapping

from mlpviz.base.number_format import PLAIN, NumberFormat
from mlpviz.data.table.cells import NUMBER, is_gap, is_number, tidy

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪₫₱฿₦]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?|kr\.?|zł)"
_WORD = r"°?[^\W\d_]{1,8}(?:/[^\W\d_]{1,4})?|°"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+−]?)(?P<prefix>(?:{_CURRENCY} ?)?)(?P<digits>{NUMBER}|[-–])"
    rf"(?P<suffix>(?: ?(?:%|{_CURRENCY}|{_WORD}))?)"
)
_IN_BRACKETS = re.compile(r"([^\d()]*)\( ?([^()]*\d[^()]*?) ?\)([^\d()]*)")
_FEWEST_WITH_A_WORD = 6  # Fewer different cells, such as 36 months and 60 months, are categories.
_SHARED = 0.9  # Of the cells that are not plain numbers, this share must have the same unit.


def split_amount(cell: str) -> tuple[str, NumberFormat] | None:
    """A cell's digits and its unit, if it is a number with at most one unit."""
    text = tidy(cell)
    if brackets := _IN_BRACKETS.fullmatch(text):  # Accounts write a loss as ($5.00).
        text = "-" + "".join(brackets.groups())
    match = _AMOUNT.fullmatch(text)
    if not match or (match["prefix"] and match["suffix"]):
        return None
    form = NumberFormat(match["prefix"], match["suffix"])
    if (brackets or match["digits"] in "-–") and not is_sign(form):
        return None
    # Accounts also write zero as "$ -".
    return ("0" if match["digits"] in "-–" else match["sign"] + match["digits"]), form


def is_money(form: NumberFormat) -> bool:
    return re.fullmatch(_CURRENCY, form.unit) is not None


def is_sign(form: NumberFormat) -> bool:
    """Whether the unit is % or a currency. A word after digits may be part of a code instead."""
    return form.unit == "%" or is_money(form)


def has_sign(cell: str) -> bool:
    amount = split_amount(cell)
    return amount is not None and is_sign(amount[1])


def shared_unit(cells: Mapping[str, int]) -> NumberFormat:
    """The unit of a column that has these cells so many times each. Most columns have none."""
    words = {cell: n for cell, n in cells.items() if not is_number(cell) and not is_gap(cell)}
    amounts = {cell: amount[1] for cell in words if (amount := split_amount(cell))}
    forms = Counter(form for cell, form in amounts.items() for _ in range(words[cell]))
    if not forms:
        return PLAIN
    ((form, _),) = forms.most_common(1)
    uses = [words[cell] for cell, own in amounts.items() if own.unit == form.unit]
    is_measured = len(uses) >= _FEWEST_WITH_A_WORD and sum(uses) > sum(cells.values()) / 2
    is_shared = sum(uses) >= min(_SHARED * sum(words.values()), max(sum(words.values()) - 1, 2))
    return form if is_shared and (is_sign(form) or is_measured) else PLAIN


def without_unit(cell: str, form: NumberFormat) -> str:
    """The digits of a cell that has this unit. Any other cell stays as it is."""
    amount = split_amount(cell)
    return amount[0] if amount and amount[1].unit == form.unit else cell
