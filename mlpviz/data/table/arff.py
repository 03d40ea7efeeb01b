"""Weka's ARFF files. SciPy's reader takes no text columns, sparse rows, comments or accents."""

import re
from dataclasses import replace

import numpy as np

from mlpviz.base.errors import MlpvizError
from mlpviz.base.progress import log
from mlpviz.data.table.structure import check_table_size
from mlpviz.data.table.table import Table
from mlpviz.data.table.typed import from_columns

# Quoted text, a comment, a brace or a plain word. Commas and spaces only separate these.
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}%]+""")
_NUMERIC = ("numeric", "real", "integer")


def read_arff(text: str, name: str) -> Table:
    lines = (
        (number, tokens)
        for number, line in enumerate(text.split("\n"), 1)
        if (tokens := [token for token in _TOKEN.findall(line) if token[0] != "%"])
    )
    headings, declared, omitted = [], {}, []
    for number, (keyword, *rest) in lines:
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@attribute":
            if len(rest) < 2 or rest[1].lower() == "relational":
                raise MlpvizError(
                    f"{name}, line {number}: give this attribute a name and one of the types "
                    "numeric, string, date or {a,b}."
                )
            headings.append(_value(rest[0]))
            categories = tuple(map(_value, rest[2:-1])) if rest[1] == "{" else ()
            declared[len(headings)] = categories
            # What a sparse row means when it leaves this column out.
            omitted.append("0" if rest[1].lower().startswith(_NUMERIC) else (*categories, "")[0])

    rows, numbers, weights = [], [], set()
    for number, tokens in lines:
        has_weight = len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}"
        weights.add(tokens[-2] if has_weight else "1")
        rows.append(
            _cells(tokens[:-3] if has_weight else tokens, omitted, f"{name}, line {number}")
        )
        numbers.append(number)
        check_table_size(len(rows), len(headings))
    if len(weights) > 1:
        log.warning(f"{name} gives its rows weights. They are not used: every row counts once.")
    table = from_columns(name, headings, list(zip(*rows, strict=True)))
    return replace(table, declared=declared, lines=np.array(numbers), row_word="line")


def _cells(tokens: list[str], omitted: list[str], where: str) -> list[str]:
    if tokens[0] != "{":
        if len(tokens) != len(omitted):
            raise MlpvizError(
                f"{where} has {len(tokens)} values for {len(omitted)} attributes. Write ? for a "
                "missing value, and put quotes around a value that holds a space or a comma."
            )
        return list(map(_value, tokens))
    cells, indices, values = omitted.copy(), tokens[1:-1:2], tokens[2:-1:2]
    are_columns = all(index.isdecimal() and int(index) < len(cells) for index in indices)
    if tokens[-1] != "}" or len(indices) != len(values) or not are_columns:
        raise MlpvizError(
            f"{where} is not a sparse row such as {{0 1.5, 3 yes}}, with attributes numbered "
            f"from 0 to {len(cells) - 1}. Correct or remove it."
        )
    for index, value in zip(indices, values, strict=True):
        cells[int(index)] = _value(value)
    return cells


def _value(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "nrt" else match[1], token[1:-1])
