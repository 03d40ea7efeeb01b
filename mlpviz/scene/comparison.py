"""Put several runs on one clock."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, listing, on_command_line, option
from mlpviz.base.settings import PictureSettings
from mlpviz.panels import Loss, View
from mlpviz.panels.parts.curves import run_curves, with_run_names
from mlpviz.run.differences import unstated
from mlpviz.run.metrics import latest
from mlpviz.run.run import Run
from mlpviz.run.verdict import NEVER_PREDICTED, classes_phrase
from mlpviz.scene.captions import ending_phrase, group_title
from mlpviz.scene.cell_grid import Cell, CellGrid, Filmstrip
from mlpviz.scene.composition import Composition
from mlpviz.style.color import Color

MOST_RUNS = 9
MOST_SHEET_CELLS = 120


class _Runs(CellGrid):
    """A grid with a cell for each run, all on one clock."""

    def status(self, cell: Cell, frame: int) -> list[str]:
        """Its score, with its own epoch where that is not the frame's."""
        run, position = cell.view.run, cell.positions[frame]
        (full, brief), epoch = cell.scores(frame), run.epochs[position]
        if position == len(run) - 1 and (run.stopped or epoch < self.clock.values[frame]):
            held, why = ending_phrase(run), run.stopped or "ended"
            wordings = [f"{how}, {score}" for score in (full, brief) for how in (held, why)]
            return [*wordings, why if why == "diverged" else brief]
        if position == len(run) - 1 and run.verdict and run.is_stuck and not cell.group:
            verdict = run.verdict.word
            if verdict == NEVER_PREDICTED:
                missing = classes_phrase(run.verdict.never_predicted, cell.view.class_names)
                verdict = f"never predicts {missing}"
            return [f"{verdict}, {full}", f"{verdict}, {brief}", brief]
        if position == len(run) - 1 and run.estimate and not run.data.test:
            held = f"held-out {run.data.task.score.rough_text(run.estimate.score)}"
            return [f"{full}, {held}", f"{brief}, {held}", held]
        own = f"{run.clock.text(epoch)}, " if epoch != self.clock.values[frame] else ""
        return [own + (brief if cell.group else full), own + brief, brief]

    def strip(self, epochs: Sequence[float]) -> Composition:
        frames = dict.fromkeys(map(self.position_at, epochs))
        rows = [
            (f"{cell.group} {cell.heading}".strip(), cell.view, [cell.positions[f] for f in frames])
            for cell in self.cells
        ]
        return Filmstrip(rows, self.title)


class Comparison(_Runs):
    """A few runs over one loss panel."""

    def __init__(self, runs: Mapping[str, Run], picture: PictureSettings) -> None:
        check_run_count(len(runs))
        cells, epochs = _aligned({"": runs}, picture)
        facts = [run.settings | _data_facts(run) for run in runs.values()]
        if picture.align == "steps":  # The clock says how long each ran.
            facts = [{name: own[name] for name in own if name != "epochs"} for own in facts]
        details = unstated([cell.name for cell in cells], facts)
        cells = [
            replace(cell, details=", ".join(filter(None, own)))
            for cell, *own in zip(cells, details, _parameters(cells), strict=True)
        ]
        title = group_title(f"{len(runs)} networks", [cell.view for cell in cells])
        super().__init__(cells, epochs, title, _size(len(runs)))
        self.joined = (
            [panel for panel in self.panels if panel.joins_runs] if picture.panels else [Loss()]
        )
        if self.joined:
            curves = run_curves([cell.view for cell in cells])
            self.curves = with_run_names(curves, [cell.name for cell in cells])


class Sheet(_Runs):
    """Many runs in titled groups. At the end, those that fall short stand out."""

    def __init__(self, groups: Mapping[str, Mapping[str, Run]], picture: PictureSettings) -> None:
        count = sum(map(len, groups.values()))
        if not 0 < count <= MOST_SHEET_CELLS:
            raise MlpvizError(f"A sheet takes 1 to {MOST_SHEET_CELLS} runs; got {count}.")
        cells, epochs = _aligned(groups, picture)
        cells = [
            replace(cell, group=" · ".join(filter(None, (cell.group, own))))
            for cell, own in zip(cells, _parameters(cells), strict=True)
        ]
        title = group_title("Networks from many seeds", [cell.view for cell in cells])
        super().__init__(cells, epochs, title, _size(count))

    def status_color(self, cell: Cell, frame: int) -> Color:
        run, theme = cell.view.run, self.look.theme
        score, is_last = run.data.task.score, frame == len(self.clock) - 1
        if is_last and score.can_be_perfect and run.metrics.at(run.epochs[-1])[score.key] < 1:
            return theme.warning
        return theme.muted


def _parameters(cells: Sequence[Cell]) -> list[str]:
    """Each network's size, where their shapes differ."""
    networks = [cell.view.final.network for cell in cells]
    differ = len({tuple(network.sizes) for network in networks if network}) > 1
    return [words.count(n.parameter_count, "parameter") if n and differ else "" for n in networks]


def _data_facts(run: Run) -> dict[str, object]:
    data = run.data
    return {"data": data.name, "rows": len(data), "features": listing(data.feature_names, 4)}


def _size(cells: int) -> tuple[int, int]:
    return 1600 if cells < 3 else 1920, 1080 if cells < 7 else 1440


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
    listed = [(str(g), str(name), run) for g, runs in groups.items() for name, run in runs.items()]
    for _, name, run in listed:
        if not isinstance(run, Run):
            raise MlpvizError(f"{name!r} must be a Run; got {type(run).__name__}.")
    if picture.align == "steps":
        listed = [(group, name, run.in_steps()) for group, name, run in listed]
    if len(units := sorted({run.unit for _, _, run in listed})) > 1:
        raise MlpvizError(
            f"These runs count in different units ({listing(units)}), so they share no clock. "
            "Record them with one unit."
        )
    epochs = _timeline([run for _, _, run in listed])
    cells: list[Cell] = []
    for group, name, run in listed:
        like = next((c.view for c in cells if _has_same_points(c.view.run, run)), None)
        positions = latest(run.epochs, epochs)
        cells.append(Cell(name, View(run, picture, like), positions.tolist(), group))
    for cell in cells:
        cell.view.peers = [other.view for other in cells]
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
