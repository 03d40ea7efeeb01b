"""Put several runs on one clock."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, listing, on_command_line, option
from mlpviz.base.settings import PictureSettings
from mlpviz.data.dataset import Dataset
from mlpviz.geometry.planes import input_plane
from mlpviz.panels import Loss, View
from mlpviz.panels.parts.curves import run_curves, with_run_names
from mlpviz.run.differences import unstated
from mlpviz.run.ensemble import MEMBERS
from mlpviz.run.metrics import latest
from mlpviz.run.run import Run
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.run.verdict import NEVER_PREDICTED, classes_phrase
from mlpviz.scene.captions import ending_phrase, group_title
from mlpviz.scene.cell import Cell, State
from mlpviz.scene.cell_grid import CellGrid, Filmstrip
from mlpviz.scene.cell_places import CROWD
from mlpviz.scene.cell_view import CellView
from mlpviz.scene.composition import Composition

MOST_RUNS = 9
MOST_SHEET_CELLS = 120


class _Runs(CellGrid):
    """A grid with a cell for each run, all on one clock."""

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
        check_run_count(len(runs), picture)
        cells, epochs = _aligned({"": runs}, picture, _verdict_word)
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
        self.charts = (
            [panel for panel in self.panels if panel.joins_runs] if picture.panels else [Loss()]
        )
        if self.charts:
            self.curves = with_run_names(run_curves(self.views), [cell.name for cell in cells])


class Sheet(_Runs):
    """Many runs in titled groups. At the end, those that fall short stand out."""

    def __init__(self, groups: Mapping[str, Mapping[str, Run]], picture: PictureSettings) -> None:
        count = sum(map(len, groups.values()))
        if not 0 < count <= MOST_SHEET_CELLS:
            raise MlpvizError(f"A sheet takes 1 to {MOST_SHEET_CELLS} runs; got {count}.")
        cells, epochs = _aligned(groups, picture, _shortfall_word)
        cells = [
            replace(cell, group=" · ".join(filter(None, (cell.group, own))), brief_group=cell.group)
            for cell, own in zip(cells, _parameters(cells), strict=True)
        ]
        title = group_title(
            f"{count} networks" if count > 1 else "Networks", [cell.view for cell in cells]
        )
        super().__init__(cells, epochs, title, _size(count))

    def hint(self, is_roomy: bool) -> str:
        run = self.views[0].run
        if "target" not in run.settings:
            return super().hint(is_roomy)
        score = run.data.task.score
        goal = score.made_clear(score.rough_text(run.settings["target"]).replace(".0%", "%"))
        return f"Each picture is one seed. To solve it, a seed must reach {goal} in training."


def _state(view: View, position: int, time: float, fault: str) -> State:
    """A run's `fault` shows with its last snapshot. Its epoch is given if it is not the frame's."""
    run, is_last = view.run, position == len(view.run) - 1
    if is_last and run.stopped == "diverged":
        return State((ending_phrase(run), "diverged"), is_fault=True)
    when: tuple[str, ...] = ()
    if view.shows("clock") and is_last and (run.stopped or run.epochs[-1] < time):
        when = ending_phrase(run), run.stopped or "ended"
    elif view.shows("clock") and run.epochs[position] != time:
        when = (run.clock.text(run.epochs[position]),)
    if not (is_last and fault):
        return State(when)
    return State((*(f"{own}, {fault}" for own in when[:1]), fault), is_fault=True)


def _verdict_word(view: View) -> str:
    """How a run failed, if it did."""
    verdict = view.run.verdict
    if verdict is None or not view.run.has_failed:
        return ""
    if verdict.kind == NEVER_PREDICTED:
        return (
            f"never predicts {classes_phrase(verdict.never_predicted, view.brief_class_names(12))}"
        )
    return verdict.word


def _shortfall_word(view: View) -> str:
    """Whether a seed missed its sweep's target. Without a sweep, the verdict counts."""
    run = view.run
    if "target" not in run.settings:
        return _verdict_word(view)
    final = run.metrics[run.data.task.score.key][-1]
    return "unsolved" if final < run.settings["target"] - 1e-12 else ""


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


def check_run_count(count: int, picture: PictureSettings) -> None:
    most, kind = (MEMBERS.most, "An overlay") if picture.overlay else (MOST_RUNS, "A comparison")
    if 2 <= count <= most:
        return
    remedy = f"Give {option('vary')} one value for each run, as in {_two_widths()}."
    if count > most:
        more = f"For more, use a sweep, or {option('overlay', True)}."
        remedy = "Use fewer." if picture.overlay else more
    raise MlpvizError(f"{kind} takes 2 to {most} runs; got {count}. {remedy}")


def _two_widths() -> str:
    return "--vary hidden=2 --vary hidden=8" if on_command_line.get() else '{"hidden": [2, 8]}'


def _aligned(
    groups: Mapping[str, Mapping[str, Run]],
    picture: PictureSettings,
    fault_of: Callable[[View], str],
) -> tuple[list[Cell], list[float]]:
    """In each frame a run shows its latest snapshot, so one that has ended is held."""
    listed = [(str(g), str(name), run) for g, runs in groups.items() for name, run in runs.items()]
    runs, epochs = on_one_clock([(name, run) for _, name, run in listed], picture)
    kind = CellView if len(runs) >= CROWD and not picture.panels else View
    views, cells = shared_views(runs, picture, any(groups), kind), []
    for (group, name, _), run, view in zip(listed, runs, views, strict=True):
        positions, fault = latest(run.epochs, epochs).tolist(), fault_of(view)
        states = [_state(view, *moment, fault) for moment in zip(positions, epochs, strict=True)]
        cells.append(Cell(name, view, positions, group, states=states))
    return cells, epochs


def on_one_clock(
    named: Sequence[tuple[str, Run]], picture: PictureSettings
) -> tuple[list[Run], list[float]]:
    """The runs as the picture counts their time, and the epoch of each frame."""
    for name, run in named:
        if not isinstance(run, Run):
            raise MlpvizError(f"{name!r} must be a Run; got {type(run).__name__}.")
    runs = [run.in_steps() if picture.align == "steps" else run for _, run in named]
    if len(units := sorted({run.unit for run in runs})) > 1:
        raise MlpvizError(
            f"These runs count time in different units ({listing(units)}), so they cannot be "
            "shown together. Record them with one unit."
        )
    return runs, _timeline(runs)


def shared_views(
    runs: Sequence[SnapshotSequence],
    picture: PictureSettings,
    is_sheet: bool,
    kind: type[View] = View,
) -> list[View]:
    """Runs on data from one source share a plane, which has room for the points of all."""
    planes: dict[int, View] = {}
    views = []
    for run in runs:
        first = next(n for n, other in enumerate(runs) if is_akin(run.data, other.data, is_sheet))
        if first not in planes:
            kin = [other for other in runs if is_akin(run.data, other.data, is_sheet)]
            planes[first] = _covering(kin, picture)
        views.append(kind(run, picture, planes[first]))
    for view in views:
        view.peers = views
    return views


def _covering(runs: Sequence[SnapshotSequence], picture: PictureSettings) -> View:
    """The first run's view. Points of one or two features may be drawn anew for each seed."""
    first = View(runs[0], picture)
    is_fixed = picture.limits or any(run.snapshots[-1].fixed_plane for run in runs)
    if is_fixed or picture.plane or first.data.X.shape[1] > 2:
        return first
    limits = np.array([input_plane(run.data).limits for run in runs])
    widest = np.where([True, False, True, False], limits.min(axis=0), limits.max(axis=0))
    return View(runs[0], replace(picture, limits=tuple(widest.tolist())))


def _timeline(runs: list[Run]) -> list[float]:
    """Every run's epochs, thinned where they would make the film far longer than any one run."""
    epochs = sorted({epoch for run in runs for epoch in run.epochs})
    most = max(2 * max(map(len, runs)), 120)
    if len(epochs) <= most:
        return epochs
    spread = {epochs[i] for i in np.linspace(0, len(epochs) - 1, most // 2).round().astype(int)}
    return sorted(spread | {run.epochs[-1] for run in runs[:MOST_RUNS]})


def is_akin(first: Dataset, second: Dataset, is_sheet: bool) -> bool:
    """Whether two sets are from one source. Without a name, only a sheet's are taken to be."""
    kinds = [(d.feature_names, d.categories, d.class_names) for d in (first, second)]
    if kinds[0] != kinds[1]:
        return False
    if first.name == second.name and (first.name or is_sheet):
        return True
    return np.array_equal(first.X, second.X) and np.array_equal(first.y, second.y)
