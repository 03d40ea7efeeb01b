"""A typed function, such as y = sin(3*x). It is parsed as arithmetic and never run as code."""

import ast
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing

_LONGEST = 500
_CONSTANTS = {"pi": np.pi, "e": np.e}
_FUNCTIONS: dict[str, Callable[..., Array]] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "exp": np.exp,
    "log": np.log,
    "ln": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sign": np.sign,
    "floor": np.floor,
    "ceil": np.ceil,
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "min": np.minimum,
    "max": np.maximum,
}
_OF_TWO = ("min", "max")
_OPERATORS: dict[type, Callable[..., Array]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_VARIABLES = (("x",), ("x1",), ("x1", "x2"), ("x", "y"))
_AS_TYPED = {"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "π": " pi ", "²": "^2", "³": "^3"}
_PLAIN = str.maketrans(_AS_TYPED | {"₁": "1", "₂": "2"})
_SLIPS = {
    r"\|": "Write abs(x) for |x|.",
    r"(sin|cos|tan)h?\s*[\^²]": "Write sin(x)^2 for sin^2(x).",
    r"\b(xy|yx|x1x2)\b": "Write a product of variables with *, as in x*y.",
    r"^(?!.*m(in|ax)).*\d,\d": "Write decimals with a point, as in 0.5.",
}
_TOKEN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|[a-z][a-z0-9]*|\*\*|\S")


def is_formula(source: str) -> bool:
    """An equation, or arithmetic in x. A path may hold an equals sign too, as in lr=0.1.csv."""
    text = source.lower().translate(_PLAIN)
    if re.search(r"\.[a-z]\w{1,6}$", text) and " = " not in text:
        return False
    is_arithmetic = re.search(r"(?<![a-z_])x[12]?\b", text) and re.search(r"[*^(+]", text)
    return bool(re.match(r"[^/\\]*=", text) or is_arithmetic)


@dataclass(frozen=True)
class Formula:
    """A function of one or two variables. `text` is its equation."""

    text: str
    output: str
    variables: tuple[str, ...]
    tree: ast.expr

    @classmethod
    def parse(cls, typed: str) -> "Formula":
        if len(typed) > _LONGEST:
            raise MlpvizError(f"A formula may have {_LONGEST} characters; this has {len(typed):,}.")
        head, _, body = (part.strip() for part in typed.rpartition("="))
        tokens = _TOKEN.findall(body.lower().translate(_PLAIN))
        if not re.fullmatch(r"(\w+\s*(\([\w\s,]*\))?)?", head):
            raise _refusal(typed, "only a name may stand before its one equals sign")
        names = (
            {token for token in tokens if token[0].isalpha()}
            - _FUNCTIONS.keys()
            - _CONSTANTS.keys()
        )
        for token in tokens:
            is_variable = any(token in variables for variables in _VARIABLES)
            if not (
                is_variable
                or _is_number(token)
                or token in {*_FUNCTIONS, *_CONSTANTS, *"+-*/^%(),", "**"}
            ):
                known = f". It knows {listing(_FUNCTIONS, 30)}" * token[0].isalpha()
                raise _refusal(
                    typed, f"{token!r} is not a part of arithmetic in x, or x1 and x2{known}"
                )
        variables = next((own for own in _VARIABLES if names and names <= {*own}), None)
        output = re.split(r"\W", head)[0] or ("z" if variables == ("x", "y") else "y")
        if variables is None or output.lower() in variables:
            raise _refusal(typed, "its right side must be a function of x, or of x1 and x2")
        try:
            tree = ast.parse(" ".join(_with_products(tokens, typed)), mode="eval").body
            formula = cls(f"{head or output} = {' '.join(body.split())}", output, variables, tree)
            formula(np.zeros((1, len(variables))))
        except (SyntaxError, RecursionError, MemoryError):
            raise _refusal(
                typed, "a bracket, an operator or an argument is missing or misplaced"
            ) from None
        return formula

    @classmethod
    def named(cls, name: str, features: list[str]) -> "Formula | None":
        """The formula that a data set of this name and these features was sampled from."""
        with suppress(MlpvizError):
            if " = " in name and list((formula := cls.parse(name)).variables) == features:
                return formula
        return None

    def __call__(self, X: Array) -> Array:
        """Its value for each row, which is not finite where it is not defined."""
        with np.errstate(all="ignore"):
            return _value(self.tree, dict(zip(self.variables, X.T, strict=True)) | _CONSTANTS)


def _value(node: ast.expr, names: Mapping[str, Any]) -> Array:
    match node:
        case ast.Constant(value=float(number)):
            return np.array(number)
        case ast.Name(id=name) if name in names:
            return np.asarray(names[name])
        case ast.UnaryOp(op=op, operand=operand):
            return _OPERATORS[type(op)](_value(operand, names))
        case ast.BinOp(left=left, op=op, right=right):
            return _OPERATORS[type(op)](_value(left, names), _value(right, names))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if (
            name in _FUNCTIONS and len(arguments) == 1 + (name in _OF_TWO)
        ):
            return _FUNCTIONS[name](*(_value(argument, names) for argument in arguments))
    raise SyntaxError


def _with_products(tokens: list[str], typed: str) -> list[str]:
    """In Python's spelling, with the multiplication in 3x or 2(x + 1) written out."""
    spelled = []
    for before, (token, after) in zip(["", *tokens], pairwise([*tokens, ""]), strict=False):
        spelled.append(
            repr(min(float(token), 1e308)) if _is_number(token) else token.replace("^", "**")
        )
        ends_value = token == ")" or (token[-1].isalnum() and token not in _FUNCTIONS)
        if ends_value and (after[:1].isalpha() or after == "("):
            if before in ("/", "^", "**"):
                raise _refusal(
                    typed, f"{before}{token}{after} can be read two ways, so add brackets"
                )
            spelled.append("*")
    return spelled


def _is_number(token: str) -> bool:
    return bool(re.match(r"\.?[0-9]", token))


def _refusal(typed: str, why: str) -> MlpvizError:
    hints = (hint for slip, hint in _SLIPS.items() if re.search(slip, typed.lower()))
    remedy = next(hints, "An example is 'y = sin(3*x)'.")
    return MlpvizError(f"Cannot read the formula {typed!r}: {why}. {remedy}")
