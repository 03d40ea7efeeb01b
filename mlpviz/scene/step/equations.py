"""A worked step's arithmetic, written so that the printed numbers give the printed results."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mlpviz.base import words
from mlpviz.network.losses import SquaredError
from mlpviz.run.worked_step import WorkedStep

ACTS = ("forward", "loss", "backward", "update")
_DIGITS, _MOST_DIGITS = 3, 12
_MOST_PRODUCTS = 3

Namer = Callable[[int, int], str]  # Takes a column and a unit.


class Term(NamedTuple):
    """A number in its `form`, such as "× {}", with what it is. Errors have their own colour."""

    form: str
    value: float
    label: str
    is_error: bool = False
    digits: int = _DIGITS

    @property
    def text(self) -> str:
        number = figure(self.value, self.digits)
        follows_sign = self.value < 0 and self.form.startswith(("+ ", "− "))
        return self.form.format(f"({number})" if follows_sign else number)


Equation = list[Term]


def figure(value: float, digits: int = _DIGITS) -> str:
    """To so many significant digits."""
    return words.rounded(value, digits)


def equations(step: WorkedStep, name: Namer) -> dict[str, list[Equation]]:
    parts = _forward(step, name), _loss(step), _backward(step, name), _update(step)
    return dict(zip(ACTS, parts, strict=True))


def _forward(step: WorkedStep, name: Namer) -> list[Equation]:
    layer, _, unit = step.weight
    weights, values = step.network.weights[layer][:, unit], step.values[layer]
    products = {
        n: [Term("+ {}", values[n], name(layer, n)), Term("× {}", weights[n], "weight")]
        for n in step.ranked(layer)
    }
    bias, z = Term("+ {}", step.network.biases[layer][unit], "bias"), step.sums[layer][unit]
    own, f = name(layer + 1, unit), step.activations[layer]
    lines = [_exact([*_listed(products, "inputs"), bias], Term("= {}", z, f"sum of {own}"))]
    if f.name not in ("linear", "softmax"):
        value = Term("= {}", step.values[layer + 1][unit], f"value of {own}")
        applied = Term(f"{f.family.replace('_', ' ')}({{}})", z, "activation")
        lines.append(_exact([applied], value, lambda z: float(f.value(np.array(z))[0])))
    return lines


def _loss(step: WorkedStep) -> list[Equation]:
    loss = step.objective.loss
    if not isinstance(loss, SquaredError):
        label = "chance given to the truth"
        if len(step.chances) > 1:
            label += ", over all outputs"
        chance = Term("−ln({})", step.chances.prod(), label)
        result = Term("= {}", step.loss, "cross-entropy loss")
        if not chance.value:  # It is too small for a float.
            return [[chance._replace(form="−ln(nearly 0)"), result]]
        return [_exact([chance], result, lambda p: -math.log(p[0]))]
    result, half = Term("= {}", step.loss, "squared loss"), "" if loss.factor == 1 else "½ "
    if len(step.targets) > 1:
        label = "(output − target)², summed"
        return [[Term(half + "× {}" if half else "{}", step.loss / loss.factor, label), result]]
    terms = [
        Term(half + "({}", step.values[-1][0], "output"),
        Term("− {})²", step.targets[0], "target"),
    ]
    return [_exact(terms, result, lambda pair: loss.factor * (pair[0] - pair[1]) ** 2)]


def _backward(step: WorkedStep, name: Namer) -> list[Equation]:
    (layer, source, unit), last = step.weight, len(step.errors) - 1
    own, lines = name(layer + 1, unit), []
    if layer == last:
        factors = [Term("{}", step.errors[last][unit], f"error of {own}", True)]
    else:
        weights, errors = step.network.weights[layer + 1][unit], step.errors[layer + 1]
        paths = {
            n: [
                Term("+ {}", errors[n], f"error of {name(layer + 2, n)}", True),
                Term("× {}", weights[n], "weight"),
            ]
            for n in step.ranked(layer + 2)
        }
        factors = _listed(paths, "paths")
        if len(paths) > 1:
            total = Term("= {}", weights @ errors, "sum over paths", True)
            lines, factors = [_exact(factors, total)], [total._replace(form="{}")]
        factors.append(Term("× {}", step.slopes[layer][unit], f"slope of {own}"))
    feed = (
        (step.values[layer][source], name(layer, source)) if source >= 0 else (1, "a bias's input")
    )
    gradient = Term("= {}", step.gradient, "gradient", True)
    return [*lines, _exact([*factors, Term("× {}", *feed)], gradient)]


def _update(step: WorkedStep) -> list[Equation]:
    after = step.moved()
    kind = "weight" if step.weight.source >= 0 else "bias"
    old, new = step.weight_in(step.network), step.weight_in(after)
    terms = [
        Term("{}", old, kind),
        Term("− {}", step.lr, "learning rate"),
        Term("× {}", step.gradient, "gradient", True),
    ]
    losses = step.loss, step.loss_of(after)
    digits = _digits_apart(*losses)
    return [
        _exact(terms, Term("= {}", new, f"new {kind}", digits=_digits_apart(old, new))),
        [
            Term("{}", losses[0], "this row's loss", digits=digits),
            Term("→ {}", losses[1], "after the step", digits=digits),
        ],
    ]


def _listed(products: dict[int, list[Term]], plural: str) -> list[Term]:
    """A sum of products, given from the largest. All but the first few become one term."""
    units = list(products)
    kept = _MOST_PRODUCTS if len(units) <= _MOST_PRODUCTS else _MOST_PRODUCTS - 1
    terms = [term for unit in sorted(units[:kept]) for term in products[unit]]
    if rest := [math.prod(term.value for term in products[unit]) for unit in units[kept:]]:
        terms.append(Term("+ {}", sum(rest), f"{len(rest):,} more {plural}"))
    return [terms[0]._replace(form="{}"), *terms[1:]]


def _exact(
    terms: list[Term], result: Term, work: Callable[[list[float]], float] | None = None
) -> Equation:
    """With the fewest digits from which a reader gets the result as it is printed."""
    wanted = _rounded(result.value, result.digits)
    for digits in range(result.digits, _MOST_DIGITS + 1):
        printed = [_rounded(term.value, digits) for term in terms]
        found = work(printed) if work else _sum_of_products(terms, printed)
        if _rounded(found, result.digits) == wanted:
            break
    return [*(term._replace(digits=digits) for term in terms), result]


def _sum_of_products(terms: Sequence[Term], values: Sequence[float]) -> float:
    products: list[float] = []
    for term, value in zip(terms, values, strict=True):
        if term.form.startswith("×"):
            products[-1] *= value
        else:
            products.append(-value if term.form.startswith("−") else value)
    return sum(products)


def _digits_apart(first: float, second: float) -> int:
    """Enough to show that two numbers differ."""
    differing = (n for n in range(_DIGITS, 9) if _rounded(first, n) != _rounded(second, n))
    return next(differing, _DIGITS)


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:z.{digits}g}")
