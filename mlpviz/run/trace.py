"""The table of what a network makes of each row, neuron by neuron."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.settings import parsed
from mlpviz.base.words import escaped
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network, check_names, decide
from mlpviz.run.run import Run
from mlpviz.run.sequence import check_fit

_MOST_CELLS = 5_000_000
_FORMULA = re.compile(r"[=+\-@\t\r](?![\d.]+$)")
_MARKUP = re.compile(r"([\\`*_|<>\[\]$&~])")

TraceValue = float | str


@dataclass(frozen=True)
class Trace:
    """The table that `trace` returns. It prints as text, and a notebook shows it as a table.

    Attributes
    ----------
    columns : list of str
        The headings: the features, the neurons, the output and the target.
    rows : list of list
        The values under those headings, for each row of the data.

    Examples
    --------
    >>> both = mv.Network([[[1], [1]]], [[-1.5]], ["step"])
    >>> mv.trace(both, mv.datasets.load("xor")).columns[:3]
    ['x1', 'x2', 'output']
    """

    columns: list[str]
    rows: list[list[TraceValue]]

    def text(self) -> str:
        """Return the table as plain text, in aligned columns."""
        table = self._cells()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join("  ".join(map(str.rjust, row, widths)) for row in table)

    def markdown(self) -> str:
        """Return the table as Markdown."""
        head, *body = ([_MARKUP.sub(r"\\\1", cell) for cell in row] for row in self._cells())
        return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---:"] * len(head), *body))

    def csv(self) -> str:
        """Return the table as CSV, with every digit.

        Text that a spreadsheet would run as a formula gets an apostrophe in front.
        """

        def safe(cell: TraceValue) -> str:
            if isinstance(cell, str):
                return "'" + cell if _FORMULA.match(cell) else cell
            return repr(cell + 0.0).removesuffix(".0")

        stream = io.StringIO()
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerows(map(safe, row) for row in self._lines())
        return stream.getvalue().rstrip("\n")

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def _lines(self) -> list[Sequence[TraceValue]]:
        return [self.columns, *self.rows]

    def _cells(self) -> list[list[str]]:
        return [[escaped(_shown(cell)) for cell in row] for row in self._lines()]


def trace(
    subject: Run | Network,
    data: Dataset | None = None,
    *,
    at_epoch: float | None = None,
    neuron_names: Sequence[str] | None = None,
    rows: int | None = None,
) -> Trace:
    """Make a table of each row's inputs, neuron values, output and target.

    Parameters
    ----------
    subject : Run or Network
        The network to follow, or the run that holds it.
    data : Dataset, optional
        The rows to follow. A Network needs them. For a Run, the default is its training rows.
    at_epoch : float, optional
        For a Run, use the snapshot nearest to this epoch. The default is the last one.
    neuron_names : list of str, optional
        Names for the neurons, layer by layer, then the output.
    rows : int, optional
        Follow only this many rows, from the first.

    Returns
    -------
    Trace
        The table, which you can print or turn into Markdown or CSV.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[2], epochs=10)
    >>> mv.trace(run).columns
    ['x1', 'x2', 'h1', 'h2', 'output', 'prediction', 'target']
    """
    if not isinstance(subject, Run | Network):
        raise MlpvizError(f"A trace follows a Run or a Network; got {type(subject).__name__}.")
    rows, moments = parsed("rows", rows), parsed("at_epoch", at_epoch) or ()
    if len(moments) > 1:
        raise MlpvizError(f"A trace shows one snapshot. Give {option('at_epoch')} one epoch.")
    if isinstance(subject, Run):
        if subject.mismatch:
            raise MlpvizError(subject.mismatch)
        position = subject.clock.nearest(moments[0]) if moments else -1
        data, subject = data or subject.data, subject.require_weights("A trace")[position]
    if not isinstance(data, Dataset):
        raise MlpvizError("A trace needs rows to follow. Call trace(network, data).")
    data = data.as_read_by(subject.input_map.coding)
    subject = subject.matched_to(data.classes)
    check_fit(subject, data)
    X, y = data.X[:rows], data.y[:rows]
    if len(X) * sum(subject.sizes) > _MOST_CELLS:
        raise MlpvizError(
            f"The trace would pass the limit of {_MOST_CELLS:,} cells. Add {option('rows', 100)}."
        )

    deep = len(subject.hidden) > 1
    given = parsed("neuron_names", neuron_names or None) or ()
    check_names(given, subject.hidden, subject.sizes[-1])
    neurons = [
        f"h{layer + 1}.{unit + 1}" if deep else f"h{unit + 1}"
        for layer, width in enumerate(subject.hidden)
        for unit in range(width)
    ]
    kinds = data.class_names or data.target_names
    neurons += ["output"] if subject.sizes[-1] == 1 else [f"output {name}" for name in kinds]
    neurons[: len(given)] = given
    result = subject.forward(X)
    table: list[list[TraceValue]] = np.hstack([X, *result.values]).tolist()
    for column, categories in enumerate(data.categories):
        for row in table if categories else ():
            row[column] = categories[int(row[column])]
    for column, form in enumerate(data.formats):
        for row in table if form.is_date else ():
            row[column] = form.text(float(row[column]))
    for number, column in np.argwhere(data.filled[:rows]) if data.filled is not None else ():
        table[number][column] = f"{_shown(table[number][column])} (filled)"

    task, names, verdicts = data.task, data.class_names, {}
    if not task.gives_predictions(subject.activations[-1], names):
        verdicts["prediction"] = task.decoded(decide(subject.read_out(result)), names).tolist()
    for name, targets in zip(data.target_names, task.columns(task.decoded(y, names)), strict=True):
        verdicts[f"target {name}" if task.target_count > 1 else "target"] = targets.tolist()
    whole = [[*row, *ends] for row, *ends in zip(table, *verdicts.values(), strict=True)]
    return Trace([*data.feature_names, *neurons, *verdicts], whole)


def _shown(cell: TraceValue) -> str:
    if isinstance(cell, str):
        return " ".join(cell.split())
    return f"{cell:z.4g}" if 1e-3 <= abs(cell) < 1e3 or not cell else _outsized(cell)


def _outsized(value: float) -> str:
    return f"{value:.1e}" if abs(value) < 1 else f"{value:.10g}"
