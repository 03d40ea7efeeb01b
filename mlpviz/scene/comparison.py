"""Put several runs on one clock."""

from collections.abc import Mapping

import numpy as np

from mlpviz.base.errors import MlpvizError, on_command_line, option
from mlpviz.base.settings import PictureSettings
from mlpviz.panels import View
from mlpviz.run.run import Run
from mlpviz.scene import wording
from mlpviz.scene.cells import Cell, Cells

MOST_RUNS = 9
MOST_SHEET_CELLS = 120


def comparison(runs: Mapping[str, Run], picture: PictureSettings) -> Cells:
    check_run_count(len(runs))
    cells, epochs = _aligned({"": runs}, picture)
    subjects = {wording.subject(cell.view) for cell in cells}
    title = f"{len(runs)} networks learn {subjects.pop() if len(subjects) == 1 else 'side by side'}"
    return Cells(cells, epochs, title, with_loss=True)


def sheet(groups: Mapping[str, Mapping[str, Run]], picture: PictureSettings) -> Cells:
    count = sum(map(len, groups.values()))
    if count > MOST_SHEET_CELLS:
        raise MlpvizError(
            f"{count} runs is past a sheet's limit of {MOST_SHEET_CELLS}. Show fewer."
        )
    cells, epochs = _aligned(groups, picture)
    return Cells(cells, epochs, f"Networks from many seeds learn {wording.subject(cells[0].view)}")


def check_run_count(count: int) -> None:
    if not 2 <= count <= MOST_RUNS:
        more = f"Give {option('vary')} one value for each run, as in {_two_widths()}."
        remedy = "For more, use a sweep." if count > MOST_RUNS else more
        raise MlpvizError(f"A comparison takes 2 to {MOST_RUNS} runs; got {count}. {remedy}")


def _two_widths() -> str:
    return "--vary hidden=2 --vary hidden=8" if on_command_line.get() else '{"hidden": [2, 8]}'


def _aligned(
    groups: Mapping[str, Mapping[str, Run]], picture: PictureSettings
) -> tuple[list[Cell], list[float]]:
    """In each frame a run shows its latest snapshot, so one that has ended is held."""
    named = [(str(g), str(name), run) for g, runs in groups.items() for name, run in runs.items()]
    for _, name, run in named:
        if not isinstance(run, Run):
            raise MlpvizError(f"{name!r} must be a Run; got {type(run).__name__}.")
    epochs = _timeline([run for _, _, run in named])
    cells: list[Cell] = []
    for group, name, run in named:
        like = next((c.view for c in cells if _has_same_points(c.view.run, run)), None)
        positions = np.maximum(np.searchsorted(run.epochs, epochs, side="right") - 1, 0)
        cells.append(Cell(name, View(run, picture, like), positions.tolist(), group))
    return cells, epochs


def _timeline(runs: list[Run]) -> list[float]:
    """Every run's epochs, thinned where they would make the film far longer than any one run."""
    epochs = sorted({epoch for run in runs for epoch in run.epochs})
    most = max(2 * max(map(len, runs)), 120)
    if len(epochs) <= most:
        return epochs
    spread = {epochs[i] for i in np.linspace(0, len(epochs) - 1, most // 2).round().astype(int)}
    return sorted(spread | {run.epochs[-1] for run in runs[:MOST_RUNS]})


def _has_same_points(first: Run, second: Run) -> bool:
    return first.data is second.data or (
        np.array_equal(first.data.X, second.data.X)
        and first.data.feature_names == second.data.feature_names
        and np.array_equal(first.data.y, second.data.y)
    )
